"""Names and facts out of a labelled text, which may hold a caption and several values."""

import re
from collections.abc import Collection, Iterable

from policy.language.names import format_named
from policy.pages.labels import Label
from policy.pages.values import ANY_DAY, amounts_in, date_in, time_in, without_clock, without_date
from worker.page import Page

_SEPARATOR = re.compile(r"\s+[·•|/–—-]\s+|\s*[·•|]\s*")
_CAPTION = re.compile(r"^[A-Za-z'. ]{2,24}:\s+")
_FILM_CAPTION = re.compile(r"(?i)^(?:your )?(?:film|movie|title|feature|showing)(?: title)?\s*:\s+")
_THEATRE_CAPTION = re.compile(
    r"(?i)^(?:your )?(?:cinema|theat(?:re|er)|venue|location|where|house|hall)\s*:\s+"
)
# The words around a name that is not known yet; they must be ones that no title has.
_STOCK_WORDS = re.compile(
    r"^(?i:show ?times|show(?:ing)?s|screenings|times|tickets) for "
    r"|^(?i:what['’]s on|(?:now )?(?:showing|playing)|show ?times|showings|this week|films|movies) at "
    r"|^at | [-–—|·] (?i:show ?times|tickets|listings|programme)$"
)
_LOOSE_ENDS = re.compile(r"^(?:[-–—·•|/,:@]\s+)+|(?:\s+(?:[-–—·•|/@(]|at)|[,:])+$")
_NO_FORMAT = re.compile(
    r"(?:screen|auditorium|room|hall) \w{1,2}|[\W\d]*|(?:book|buy|sold|tickets?|full)\b.*|.{41,}"
    r"|.*\b(?:captions|wheelchair|audio description)\b.*"
)
SCREEN = re.compile(r"(?i)(?:screen|auditorium|room|hall) \w{1,2}(?:, .*)?")
# What stands beside showtimes as a name would.
NO_NAME = re.compile(
    rf"{SCREEN.pattern}|"
    r"(?:theat(?:re|er) )?\d{1,2}"
    r"|morning|afternoon|evening|matin[eé]es?|late|subtitled"
    r"|(?:show ?)?times:?|book(?: now)?|buy|(?:book |buy |get )?tickets|sold out|full"
    r"|.*\b(?:left|available|mins?)"
    r"|(?:ends|doors|starts)\b.*|G|PG|PG-13|R|U|12A|.{61,}"
)
SITE_WORDS = re.compile(
    r"(?i)(?:online )?box office|(?:about|contact|find) us|membership|gift (?:cards|vouchers)"
    r"|(?:all|both) (?:cinemas|theat(?:re|er)s|venues)"
)
LISTING_WORDS = re.compile(
    r"(?i)what.s on|now (?:showing|playing)|coming soon|show ?times|program(?:me)?|schedule|calendar"
    r"|(?:all |upcoming )?(?:films|movies|events)|listings|screenings|search results"
    r"|(?:book |buy |get )?tickets|book now"
)
VENUE_WORD = re.compile(
    r"(?i)\b(cinemas?|cine|theat(re|er)s?|screens?|picture ?houses?|kino|\w*plex|hall|venues?)\b"
)
_PROSE_WORD = re.compile(r" (?!(?:upon|the|del|los|las|sur|der|under) )[a-z]{3,}")
_STANDARD = re.compile(r"(?:(?:standard|regular|normal|digital|2d) ?)+")
_POSTCODE = re.compile(r"\s+(?:[A-Z]{2} )?\d{5}(?:-\d{4})?$|\s+[A-Z]{1,2}\d\w? \d[A-Z]{2}$")
# What a heading puts around a name: "Showtimes for X", "Book X", "X tickets".
_AROUND_A_NAME = re.compile(
    r"(?i)^(?:\W|\b(?:show ?times?|showings?|shows|screenings?|sessions?|times|tickets?|book|buy|get|see"
    r"|for|at|in|what's|on|now|playing|showing|films?|movies?|programme|listings|schedule|choose|select|pick"
    r"|a|your|cinemas?|theat(?:re|er)s?|date|day|time|about|more|details|info|view|welcome|to)\b)*$"
)
_YEAR_OR_RATING = re.compile(r"\s*[(\[](?:(?:19|20)\d\d|G|PG|PG-13|R|NC-17|NR|U|12A?|15|18)[)\]]$")
_CERTIFICATE = re.compile(r"\s*[(\[](?:G|PG|PG-13|R|NC-17|NR|U|12A?|15|18|TBC)\*?[)\]]$")
_POSTER = re.compile(
    r"(?i)^(?:(?:movie |film )?poster|image|still) (?:for|of|from) |\W+(?:movie |film )?poster$"
)
SOLD_OUT = re.compile(
    r"(?i)\bsold.?out\b|^\W*full\W*$|\bfully booked\b|\bhouse full\b|\bagotad|\bausverkauft"
    r"|^\W*(?:join (?:the )?)?wait(?:ing)?.?list\W*$"
)
_A_VIEW = re.compile(r"(?i)(?:by |this )?(?:day|week|month|year|list|grid|map|calendar)(?: view)?")
_FILLER = re.compile(r"(?i)\W*(?:at|on|from|to|[A-Z]{1,2}[SD]T|GMT)?\W*")
RATING = re.compile(r"(?<![\w-])(PG-13|NC-17|Not Rated|Unrated|PG|NR|12A|G|R|U)(?![\w-])", re.IGNORECASE)
RUNTIME = re.compile(
    r"(?i)\d+\s?h(?:(?:ou)?rs?)?\.?(?:,? ?\d+(?:\s?m(?:in(?:ute)?s?)?)?)?\b"
    r"|\d+\s?(?:m(?:in(?:ute)?s?)?\b|['′])"
)
_AGE = re.compile(r"\b(?:12|15|18)\b(?!\s?(?:m\b|min|h))")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
SCORE = re.compile(r"\d+(?:\.\d)?\s?(?:%|/\s?10+\b|/\s?5\b|out of \d+)|\b\d\.\d\b")
_LEAD_IN = re.compile(
    r"(?i)^(?:directed by|dir\.|a film by|from director|by|starring|with|featuring|stars)\s+"
)
_NOT_A_CITY = re.compile(r"(?i)^(?:all|any|every|choose|select|pick|show all|--)\b|^(?:any|every)where$")
_FACT_PATTERNS = {Label.RATING: RATING, Label.RUNTIME: RUNTIME, Label.RELEASED: YEAR, Label.SCORE: SCORE}


def has_name(text: str, name: str) -> bool:
    """Whether the name is in the text as whole words."""
    return name in text and bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text))


def _known_name_in(text: str, known: Collection[str], alone: bool) -> str:
    """The longest known name in the text. A text that shows nothing else may add only stock words."""
    for name in sorted((name for name in known if name in text), key=len, reverse=True):
        before, _, after = text.partition(name)
        if before[-1:].isalnum() or after[:1].isalnum():
            continue
        if alone:
            if _AROUND_A_NAME.match(before) and _AROUND_A_NAME.match(after):
                return name
        elif not re.match(
            r":\s+[^\W\d]|\s+(?:\d+\b(?![:.]\d|\s?[ap]m)|[A-Z])", after
        ):  # "Heat 2" is not "Heat"
            return name
    return ""


def is_only_a_heading(text: str) -> bool:
    """Such as "Movie showtimes": the words that stand around a name, and no name among them."""
    return bool(LISTING_WORDS.search(text) and _AROUND_A_NAME.match(text))


def is_called_a_theatre(text: str) -> bool:
    """By the page's own caption, as in "Venue: Roxy"."""
    name = _THEATRE_CAPTION.sub("", text)
    return name != text and name[:1].isupper() and len(name) > 2 and not NO_NAME.fullmatch(name)


def in_the_chain(page: Page, town: str) -> str:
    """ "Roxy Salem", on a site whose masthead begins with "Roxy"."""
    return " ".join([*page.text.split()[:1], town])


def is_like_a_person(name: str) -> bool:
    return bool(re.fullmatch(r"(?!The )\D+ \D+", name)) and not VENUE_WORD.search(name)


def theatre_at_start(text: str, theatres: Iterable[str]) -> str:
    """The theatre in "Roxy, Salem" or "Roxy (Salem)"."""
    starts = (name for name in theatres if text.startswith(name))
    return max(
        (name for name in starts if re.match(r"[,.] | [-–—|·(]", text[len(name) :])), key=len, default=""
    )


def theatre_ending_in(text: str, theatres: Iterable[str]) -> str:
    """The one theatre of a chain that "Salem" is short for."""
    fitting = [name for name in theatres if name.endswith(f" {text}") and not VENUE_WORD.fullmatch(text)]
    return fitting[0] if len(fitting) == 1 and not text.isdecimal() else ""


def _is_a_value(piece: str) -> bool:
    if re.search(r"\d", piece) and (date_in(piece, ANY_DAY) or time_in(piece) or amounts_in(piece)):
        return True
    is_a_day = piece.lower() in ("today", "tomorrow") or re.fullmatch(
        r"(?i)(mon|tues|wednes|thurs|fri|satur|sun)day", piece
    )
    return bool(is_a_day) or (len(piece.split()) <= 2 and bool(format_named(piece)))


def _wordy(pieces: Iterable[str]) -> list[str]:
    """The pieces of a line that are no date, time, price or format."""
    pieces = [piece.strip() for piece in pieces if piece.strip()]
    return [piece for piece in pieces if not _is_a_value(piece)] or pieces


def name_like_pieces(text: str) -> list[str]:
    """The parts of a line such as "19:30 - Heat - Roxy - $9" that could be names."""
    pieces = (
        _LOOSE_ENDS.sub("", piece.strip())
        for piece in re.split(rf" at | @ |{_SEPARATOR.pattern}", without_clock(text))
    )
    named = (piece for piece in pieces if piece[:1].isupper() or piece[:1].isdigit())
    return [piece for piece in named if not (_is_a_value(piece) or NO_NAME.fullmatch(piece))]


def name_in(
    text: str, label: Label, labels: Collection[Label], known: Collection[str], others: Collection[str]
) -> str:
    """The film's or theatre's name in a text that shows what `labels` say. `others` are of the other kind."""
    name = _cut_out(text, label, labels, known, others)
    return name if name in known else next((each for each in known if each.lower() == name.lower()), name)


def _cut_out(
    text: str, label: Label, labels: Collection[Label], known: Collection[str], others: Collection[str]
) -> str:
    if text in known or (text := _LOOSE_ENDS.sub("", text)) in known:
        return text
    both = Label.MOVIE in labels and Label.THEATRE in labels
    other = max((name for name in others if name in text), key=len, default="") if both else ""
    if other and not any(other in name and name in text for name in known):
        text = re.sub(r"^(?:\W|at\b)+|(?:[\s:@·•|,–—-]|\bat)+$", "", text.replace(other, " · ", 1))
        text, both = text.replace(":  · ", " · ").replace("at  · ", "· "), False
    alone = not set(labels) - {label, Label.OPEN, Label.BOOK}
    uncaptioned = _CAPTION.sub("", text)
    # Titles have colons of their own.
    caption = _THEATRE_CAPTION if label is Label.THEATRE else _FILM_CAPTION
    text = uncaptioned if uncaptioned in known else caption.sub("", text)
    bare = _YEAR_OR_RATING.sub("", text)
    if name := _known_name_in(text, known, alone) or _known_name_in(bare, known, alone):
        return name
    text = _STOCK_WORDS.sub("", text)
    if label is Label.THEATRE and (name := theatre_at_start(text, known)):
        return name
    if label is Label.THEATRE and " " in (name := text.partition(" ")[2]) and name in known:
        return name  # after one word for "programme" that no list could foresee
    if alone and label is Label.THEATRE:
        return theatre_ending_in(text, known) or text
    if alone:
        return _CERTIFICATE.sub("", _POSTER.sub("", text.partition(" · ")[0])) or text
    if both and len(named := name_like_pieces(text)) == 2 and Label.CITY not in labels:
        film, theatre = sorted(named, key=lambda piece: bool(VENUE_WORD.search(piece)))
        return _YEAR_OR_RATING.sub("", film if label is Label.MOVIE else theatre)
    text = without_clock(text) if Label.TIME in labels or Label.PRICE in labels else text
    text = without_date(text) if Label.DATE in labels else text
    pieces = _wordy(re.split(rf" at | @ |{_SEPARATOR.pattern}" if both else _SEPARATOR, text)) or [text]
    pieces = [
        piece for piece in pieces if not (NO_NAME.fullmatch(piece) or _FILLER.fullmatch(piece))
    ] or pieces
    if len(pieces) == 1 and (both or Label.DATE in labels):
        pieces = _wordy(re.split(r", |: | on ", pieces[0])) or pieces
    pieces = [_LOOSE_ENDS.sub("", piece).removeprefix("at ") for piece in pieces]
    text = pieces[1 if both and label is Label.THEATRE and len(pieces) > 1 else 0]
    if label is Label.THEATRE and Label.CITY in labels:
        text = re.split(r", | in ", text)[0]
    return re.sub(r"\s*[(\[][^()]*[)\]]?$", "", text) or text


def city_in(text: str, labels: Collection[Label], known: Collection[str]) -> str:
    """The city in "Salem", "Roxy (Salem)" or "12 Main St, Salem, OR 97301"; "" for "All cities"."""
    text = _LOOSE_ENDS.sub("", _CAPTION.sub("", text).strip())
    text = text[1:-1] if text[:1] + text[-1:] == "()" else text
    if text in known or text.endswith(" in") or _NOT_A_CITY.match(text) or _A_VIEW.fullmatch(text):
        return text if text in known else ""
    if len(labels) == 1 and "," not in text and " in " not in text and len(_PROSE_WORD.findall(text)) > 1:
        return ""
    if set(labels) <= {Label.CITY, Label.THEATRE_LIST, Label.FILM_LIST} and not re.search(
        r"\d,|, .* \d|, .*[a-z]\.$|the .*,", text
    ):
        return _known_name_in(text, known, alone=True) or re.sub(r"^(?:.* in|[Ii]n) |\s*\(\d+\)$", "", text)
    text = " · ".join(piece for piece in _SEPARATOR.split(text) if not SCREEN.fullmatch(piece.strip()))
    pieces = _wordy(re.split(rf"[(),]| in |{_SEPARATOR.pattern}", text))
    pieces = [_POSTCODE.sub("", piece.rstrip(".")).removeprefix("in ") for piece in pieces]
    places = [piece for piece in pieces if piece[:1].isupper() and not re.search(r"\d|^[A-Z]{2}$", piece)]
    return next((place for place in reversed(places) if place in known), places[-1] if places else "")


def format_in(text: str, labels: Collection[Label]) -> str:
    """A format as the site spells it, in lower case; "" for what can be none."""
    if not set(labels) <= {Label.FORMAT, Label.TIME, Label.BOOK}:
        return format_named(text) or ""
    text = _CAPTION.sub("", without_clock(text) if Label.TIME in labels else text).lower().strip(" ·•|/-–—,:")
    text = text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text
    text = re.sub(
        r"^[io]n | (?:format|showings?|screenings?)$", "", re.sub(r"\b([234])[ -]d\b", r"\1d", text)
    )
    if _STANDARD.fullmatch(text):
        return "standard"
    if _NO_FORMAT.fullmatch(text) or RATING.fullmatch(text) or _SEPARATOR.search(text):
        return format_named(text) or ""
    if ", " in text:
        return format_named(text) or text
    return text


def fact_in(text: str, label: Label, labels: Collection[Label]) -> str:
    """One fact, without its caption or the other values on its line."""
    if label is Label.SYNOPSIS:
        return re.sub(r"(?i)^(?:synopsis|plot|story|about|summary)\s*:\s+", "", text)
    pattern = _FACT_PATTERNS.get(label)
    if len(labels) == 1:
        text = _LEAD_IN.sub("", _CAPTION.sub("", _LOOSE_ENDS.sub("", text)))
        found = pattern.search(text) if pattern and not (label is Label.RELEASED and ", " in text) else None
        return found[0] if found and not text[:1].isdigit() else text.strip("()[]")
    if pattern:
        found = pattern.search(text) or (_AGE.search(text) if label is Label.RATING else None)
        return found[0] if found else ""
    pieces = _SEPARATOR.split(text)
    if label is Label.ADDRESS:
        return _CAPTION.sub(
            "", next((piece for piece in pieces if re.match(r"(\D+: )?\d", piece)), pieces[-1])
        )
    if len(pieces) == 1:
        pieces = re.split(r"[,;()]\s*|(?<=\w{3})(?<!Dir)\.(?:\s+|$)", text)
    hints = {
        Label.DIRECTOR: r"(?i)dir|\bby\b",
        Label.CAST: r"(?i)star|cast|with|featur",
        Label.GENRE: "(?i)genre",
    }
    plain = [
        piece
        for piece in pieces
        if piece and not re.search(r"(?i)\d|^(rated|cert)", piece) and not RATING.search(piece)
    ]
    hinted = [piece for piece in plain if label in hints and re.search(hints[label], piece)]
    chosen = hinted or (plain[1:] if Label.MOVIE in labels and len(plain) > 1 else plain)
    return _LEAD_IN.sub("", _CAPTION.sub("", chosen[0])).strip() if chosen else ""
