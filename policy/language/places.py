"""What people add to a city's name, or call it instead."""

_STATES = (
    "al alabama,ak alaska,az arizona,ar arkansas,ca california,co colorado,ct connecticut,de delaware,"
    "fl florida,ga georgia,hi hawaii,id idaho,il illinois,in indiana,ia iowa,ks kansas,ky kentucky,"
    "la louisiana,me maine,md maryland,ma massachusetts,mi michigan,mn minnesota,ms mississippi,mo missouri,"
    "mt montana,ne nebraska,nv nevada,nh new hampshire,nj new jersey,nm new mexico,ny new york,"
    "nc north carolina,nd north dakota,oh ohio,ok oklahoma,or oregon,pa pennsylvania,ri rhode island,"
    "sc south carolina,sd south dakota,tn tennessee,tx texas,ut utah,vt vermont,va virginia,wv west virginia,"
    "wa washington,wi wisconsin,wy wyoming,dc d c,on ontario,bc british columbia,qc quebec,uk england"
)
STATE_NAMES = {entry[:2]: entry[3:] for entry in _STATES.split(",")}
_CODES = {name: code for code, name in STATE_NAMES.items()} | {code: code for code in STATE_NAMES}
NICKNAMES = {
    **dict.fromkeys(("sf", "sfo", "san fran"), "san francisco"),
    **dict.fromkeys(("nyc", "ny", "new york city"), "new york"),
    **dict.fromkeys(("la", "l a", "lax"), "los angeles"),
    **dict.fromkeys(("slc", "salt lake"), "salt lake city"),
    "philly": "philadelphia",
    "vegas": "las vegas",
    "dc": "washington",
    "sj": "san jose",
    "sd": "san diego",
    "atl": "atlanta",
    "atx": "austin",
    "pdx": "portland",
    "nola": "new orleans",
    "okc": "oklahoma city",
    "chi town": "chicago",
}
_SHORT = {"saint": "st", "fort": "ft", "mount": "mt", "mountain": "mtn"}


def split_state(folded: str) -> tuple[str, str]:
    """The city in one standard spelling, and its state's code if there is one."""
    words = folded.removeprefix("downtown ").removeprefix("the ").removesuffix(" area").split()
    state = ""
    for size in (2, 1):
        if not state and len(words) > size and " ".join(words[-size:]) in _CODES:
            words, state = words[:-size], _CODES[" ".join(words[-size:])]
    city = " ".join(words)
    return "".join(_SHORT.get(word, word) for word in NICKNAMES.get(city, city).split()), state
