"""Times of day as people write them. The patterns read `Words` text."""

import re

from policy.language.meaning import Mention
from policy.language.words import phrase

DAY_START, DAY_END = "00:00", "23:59"
# A night runs past midnight, and the next day's showings start at dawn.
NIGHT_END, DAWN = "03:59", "04:00"
PARTS = {
    "morning": (DAY_START, "11:59"),
    "afternoon": ("12:00", "16:59"),
    "evening": ("17:00", NIGHT_END),
    "late": ("21:00", NIGHT_END),
    "night": ("17:00", NIGHT_END),
    "matinee": (DAY_START, "16:59"),
    "daytime": (DAY_START, "16:59"),
    "lunchtime": ("11:30", "14:00"),
    "after lunch": ("13:00", "16:59"),
    "after school": ("15:30", DAY_END),
    "after work": ("17:30", DAY_END),
    "after dinner": ("19:30", DAY_END),
}

_HALF = r"(?:[ap]m|[ap] \. m(?: \.)?|p)"
_PART = "(?:morning|afternoon|evening|night)"
_IN_PART = rf"(?:in the|at|this) {_PART}"
_NO_COUNT = r"(?! (?:tickets|people|seats|adults?|kids?|of us|th\b|st\b|nd\b|rd\b|d\b|/))"
_HOUR = r"(?:\d\d?|noon|midday|midnight)"
_FACE = (
    rf"(?:(?:a )?quarter|half|(?:5|10|15|20|25)(?: minutes| mins?)?) "
    rf"(?:past|after|to|till|til|before|of) {_HOUR}"
    rf"|half \d\d?|\d\d? [:.h;] \d\d(?: : 00)?|\d\d? (?:- )?(?:[1-5][05]|[03]\d|oh? \d){_NO_COUNT}"
    rf"|\d\d? [1-5]\d(?= {_HALF}\b)|\d{{3,4}}|12 (?:noon|midnight)|{_HOUR}"
)
_CLOCK = (
    rf"(?:(?<!the )(?<!an )(?<!a )(?<!good ){_PART} (?:at )?)?"
    rf"(?:{_FACE}){_NO_COUNT}(?: oclock| o clock)?(?: {_HALF})?(?: {_IN_PART})?"
)
_FROM = r"(?:not|no|nothing) (?:before|earlier than)|after|from|later than|past"
_UNTIL = r"(?:not|no|nothing) (?:after|later than|past)|before|by|until|till|earlier than"
_ABOUT = r"around|round about|about|close to|closest to|nearest to|near|roughly|approximately|~"
_OPEN_END = r"or later|or after|onwards?|and later|or earlier|or before|at the latest|at the earliest"
_SHOW = "(?:show|showing|showtime|screening|time|session|slot|available)"
_EARLIEST = (
    rf"earliest|soonest|asap|as (?:soon|early) as possible|(?:1 th|1 st|next) {_SHOW}"
    r"|(?<=the )earl(?:y|ier) 1"
)
_LATEST = rf"latest|as late as possible|(?:last|final) {_SHOW}|(?<=the )later? 1"
_SHIFT = r"earlier|sooner|later(?! today| tonight)|too (?:late|early|soon)"
_BETWEEN = rf"(?:between|from) ({_CLOCK}) (?:and|to|till|until|-) ({_CLOCK})"
_DASHED = rf"(\d\d?(?: : \d\d)?(?: {_HALF})?) (?:-|to) ((?:1[0-2]|\d)(?: : \d\d)? {_HALF})"
_MINUTES_TO = r"(?:10|20|25) to \d"
_VAGUE = rf"(?:early |late )?(?:{_PART})s?|late at night|{'|'.join(PARTS)}|early"

PATTERN = phrase(
    rf"{_BETWEEN}|(?!{_MINUTES_TO}){_DASHED}|(?:{_FROM}|{_UNTIL}|(?<!\bhow )(?<!what )(?:{_ABOUT})) {_CLOCK}"
    rf"|{_CLOCK}(?:(?: -)? ish| or so| {_OPEN_END.replace('|', '| ')})?"
    rf"|{_EARLIEST}|{_LATEST}|{_SHIFT}|{_VAGUE}"
)
SURE = re.compile(
    r"\d : \d\d|\d (?:[ap]m|[ap] \. m|oclock)\b|(?:quarter|half) (?:past|to)|earliest|\bnoon|matinee"
    rf"|\d {_IN_PART}|{_PART} (?:at )?\d|(?:last|1 th) show"
)
LOOSE = phrase("1 th|1 st|last|next")


def read(words: str, part: str = "") -> Mention:
    """`part` is the part of the day that the rest of the message names, which settles am or pm."""
    if ends := re.fullmatch(_BETWEEN, words) or (
        not re.match(_MINUTES_TO, words) and re.fullmatch(_DASHED, words)
    ):
        return _between(_readings(ends[1], ""), _readings(ends[2], part))
    if re.fullmatch(rf"{_EARLIEST}|earl(?:y|ier) 1|1 th|1 st|next", words):
        return Mention("time", pick="earliest")
    if re.fullmatch(rf"{_LATEST}|later? 1|last", words):
        return Mention("time", pick="latest")
    if re.fullmatch(_SHIFT, words):
        return Mention("time", shift=-1 if re.search("earlier|sooner|too late", words) else 1)
    if re.fullmatch(_VAGUE, words):
        return Mention("time", between=_part_of_day(words))
    clock = phrase(_CLOCK).search(words)
    readings = _readings(clock.group(), part) if clock else ()
    if not clock or not readings:
        return Mention("time")
    before, after = words[: clock.start()].strip(), words[clock.end() :]
    # A limit without am or pm is taken as pm, when most shows are.
    if re.fullmatch(_FROM, before) or re.search("later|after|onward|earliest", after):
        return Mention("time", between=(readings[-1], NIGHT_END if part == "night" else DAY_END))
    if re.fullmatch(_UNTIL, before) or re.search("earlier|before|latest", after):
        return Mention("time", between=(DAY_START, DAY_END if readings == (DAY_START,) else readings[-1]))
    return Mention("time", values=readings, pick="nearest" if before or after else "")


def limit(words: str) -> str:
    """The time in these words, taken as pm where they leave that open; empty if there is none."""
    clock = phrase(_CLOCK).search(words)
    return max(_readings(clock.group(), "") if clock else (), default="")


def from_dawn(time: str) -> tuple[bool, str]:
    """Sorts the small hours after the evening."""
    return time < DAWN, time


def part_named(words: str) -> str:
    found = re.findall(rf"(?<!good )(?<!movie )(?<!date )\b(?:to)?({_PART})\b", words)
    return str(found[-1]) if found else ""


def _part_of_day(words: str) -> tuple[str, str]:
    narrower = {
        "early": PARTS["daytime"],
        "early afternoon": ("12:00", "14:30"),
        "late afternoon": ("15:00", "17:30"),
        "early evening": ("17:00", "19:30"),
        "late evening": PARTS["late"],
    }
    return narrower.get(words) or next(hours for name, hours in PARTS.items() if name in words)


def _between(starts: tuple[str, ...], ends: tuple[str, ...]) -> Mention:
    if not starts or not ends:
        return Mention("time")
    end = DAY_END if ends[-1] < starts[0] else ends[-1]
    return Mention("time", between=(max(start for start in starts if start <= end), end))


def _readings(clock: str, part: str) -> tuple[str, ...]:
    half = re.search(r"\b([ap])(?:m| \. m)?$|\b([ap])(?:m| \. m)\b", clock)
    part = part_named(re.sub("midnight", "", clock)) or part
    face = re.sub(r"(?:12 )?\b(?:noon|midday)", "12", re.sub("(?:12 )?midnight", "24", clock))
    hour, minute = _face(face)
    if hour > 24 or minute > 59:
        return ()
    if hour > 12 or hour == 0:
        hours = [hour % 24]
    elif half:
        hours = [hour % 12 + (12 if "p" in half.groups() else 0)]
    elif re.search(r"\b(?:noon|midday)", clock):
        hours = [hour]
    elif part:
        small_hours = part in ("night", "evening") and hour in (12, 1, 2)
        hours = [hour % 12 + (0 if part == "morning" or small_hours else 12)]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return tuple(f"{each:02}:{minute:02}" for each in hours)


def _face(clock: str) -> tuple[int, int]:
    clock = re.sub(r"half (?=\d)", "half past ", clock).replace("quarter", "15").replace("half", "30")
    numbers = re.findall(r"\d+", clock)
    if len(numbers) == 1:
        return divmod(int(numbers[0]), 100) if len(numbers[0]) > 2 else (int(numbers[0]), 0)
    first, second = int(numbers[0]), int(numbers[1])
    if re.search(r"\b(?:past|after)\b", clock):
        return second, first
    if re.search(r"\b(?:to|till?|before|of)\b", clock):
        return (second - 1 if second > 1 else 12), 60 - first
    return first, second
