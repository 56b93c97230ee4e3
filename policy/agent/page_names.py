"""Names and facts out of a labelled text, which may hold a caption and several values."""

import re
from collections.abc import Collection, Iterable

from policy.agent.labels import Label
from policy.agent.page_values import ANY_DAY, amounts_in, date_in, time_in
from policy.language.names import format_named

_SEPARATOR = re.compile(r"\s+[·•|/–—-]\s+|\s*[·•|]\s*")
_CAPTION = re.compile(r"^[A-Za-z'. ]{2,24}:\s+")
_FILM_CAPTION = re.compile(r"(?i)^(?:your )?(?:film|movie|title|feature|showing)(?: title)?\s*:\s+")
# What a heading puts around a name: "Showtimes for X", "Book X", "X tickets".
_AROUND_A_NAME = re.compile(
    r"(?i)^(?:\W|\b(?:show ?times?|showings?|screenings?|sessions?|times|tickets?|book|buy|get|see|for|at|in"
    r"|what's|on|now|playing|showing|films?|movies?|programme|listings|schedule|choose|select|pick|a|your"
    r"|cinemas?|theat(?:re|er)s?|date|day|time|about|more|details|info|view|welcome|to)\b)*$"
)
_YEAR_OR_RATING = re.compile(r"\s*[(\[](?:(?:19|20)\d\d|G|PG|PG-13|R|NC-17|NR|U|12A?|15|18)[)\]]$")
_RATING = re.compile(r"(?<![\w-])(PG-13|NC-17|Not Rated|Unrated|PG|NR|12A|G|R|U)(?![\w-])", re.IGNORECASE)
_RUNTIME = re.compile(
    r"(?i)\d+\s?h(?:(?:ou)?rs?)?\.?(?:,? ?\d+(?:\s?m(?:in(?:ute)?s?)?)?)?\b|\d+\s?(?:m(?:in(?:ute)?s?)?\b|['′])"
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SCORE = re.compile(r"\d+(?:\.\d)?\s?(?:%|/\s?10+\b|/\s?5\b|out of \d+)|\b\d\.\d\b")
_LEAD_IN = re.compile(
    r"(?i)^(?:directed by|dir\.|a film by|from director|by|starring|with|featuring|stars)\s+"
)
_NOT_A_CITY = re.compile(r"(?i)^(?:all|any|every|choose|select|pick|show all|--)\b|^(?:any|every)where$")
_FACT_PATTERNS = {Label.RATING: _RATING, Label.RUNTIME: _RUNTIME, Label.RELEASED: _YEAR, Label.SCORE: _SCORE}


def _known_name_in(text: str, known: Collection[str], alone: bool) -> str:
    """The longest known name in the text. A text that shows nothing else may add only stock words."""
    for name in sorted((name for name in known if name in text), key=len, reverse=True):
        before, _, after = text.partition(name)
        if before[-1:].isalnum() or after[:1].isalnum():
            continue
        if alone:
            if _AROUND_A_NAME.match(before) and _AROUND_A_NAME.match(after):
                return name
        elif not re.match(r":|\s+(?:\d+\b(?![:.]\d|\s?[ap]m)|[A-Z])", after):  # "Heat 2" is not "Heat"
            return name
    return ""


def _is_a_value(piece: str) -> bool:
    if re.search(r"\d", piece) and (date_in(piece, ANY_DAY) or time_in(piece) or amounts_in(piece)):
        return True
    return piece.lower() in ("today", "tomorrow") or (len(piece.split()) <= 2 and bool(format_named(piece)))


def _wordy(pieces: Iterable[str]) -> list[str]:
    """The pieces of a line that are no date, time, price or format."""
    pieces = [piece.strip() for piece in pieces if piece.strip()]
    return [piece for piece in pieces if not _is_a_value(piece)] or pieces


def name_in(
    text: str, label: Label, labels: Collection[Label], known: Collection[str], others: Collection[str]
) -> str:
    """The film's or theatre's name in a text that shows what `labels` say. `others` are of the other kind."""
    if text in known:
        return text
    both = Label.MOVIE in labels and Label.THEATRE in labels
    other = max((name for name in others if name in text), key=len, default="") if both else ""
    if other and not any(other in name and name in text for name in known):
        text = re.sub(r"^(?:\W|at\b)+|(?:[\s:@·•|,–—-]|\bat)+$", "", text.replace(other, " · ", 1))
        text, both = text.replace(":  · ", " · ").replace("at  · ", "· "), False
    alone = not set(labels) - {label, Label.OPEN, Label.BOOK}
    uncaptioned = _CAPTION.sub("", text)
    # Titles have colons of their own.
    is_captioned = uncaptioned in known or (label is Label.THEATRE and not both)
    text = uncaptioned if is_captioned else _FILM_CAPTION.sub("", text)
    bare = _YEAR_OR_RATING.sub("", text)
    if name := _known_name_in(text, known, alone) or _known_name_in(bare, known, alone):
        return name
    if alone:
        return text
    pieces = _wordy(re.split(rf" at | @ |{_SEPARATOR.pattern}" if both else _SEPARATOR, text)) or [text]
    text = pieces[1 if both and label is Label.THEATRE and len(pieces) > 1 else 0]
    if label is Label.THEATRE and Label.CITY in labels:
        text = re.split(r", | in ", text)[0]
    return re.sub(r"\s*[(\[][^()]*[)\]]?$", "", text) or text


def city_in(text: str, labels: Collection[Label], known: Collection[str]) -> str:
    """The city in "Salem", "Roxy (Salem)" or "12 Main St, Salem, OR 97301"; "" for "All cities"."""
    text = _CAPTION.sub("", text)
    if text in known or _NOT_A_CITY.match(text):
        return text if text in known else ""
    if set(labels) == {Label.CITY}:
        return _known_name_in(text, known, alone=True) or re.sub(r"^(?:.* )?in |\s*\(\d+\)$", "", text)
    pieces = _wordy(re.split(rf"[(),]| in |{_SEPARATOR.pattern}", text))
    places = [piece for piece in pieces if not re.search(r"\d|^[A-Z]{2}$", piece)]
    return next((place for place in reversed(places) if place in known), places[-1] if places else "")


def fact_in(text: str, label: Label, labels: Collection[Label]) -> str:
    """One fact, without its caption or the other values on its line."""
    if label is Label.SYNOPSIS:
        return re.sub(r"(?i)^(?:synopsis|plot|story|about|summary)\s*:\s+", "", text)
    pattern = _FACT_PATTERNS.get(label)
    if len(labels) == 1:
        text = _LEAD_IN.sub("", _CAPTION.sub("", text))
        found = pattern.search(text) if pattern and not (label is Label.RELEASED and ", " in text) else None
        return found[0] if found and not text[:1].isdigit() else text.strip("()[]")
    if pattern:
        found = pattern.search(text)
        return found[0] if found else ""
    pieces = _SEPARATOR.split(text)
    if label is Label.ADDRESS:
        return _CAPTION.sub(
            "", next((piece for piece in pieces if re.match(r"(\D+: )?\d", piece)), pieces[-1])
        )
    if len(pieces) == 1:
        pieces = re.split(r"[,;()]\s*", text)
    hints = {
        Label.DIRECTOR: r"(?i)dir|\bby\b",
        Label.CAST: r"(?i)star|cast|with|featur",
        Label.GENRE: "(?i)genre",
    }
    plain = [piece for piece in pieces if piece and not re.search(r"\d", piece) and not _RATING.search(piece)]
    hinted = [piece for piece in plain if re.search(hints[label], piece)]
    chosen = hinted or (plain[1:] if Label.MOVIE in labels and len(plain) > 1 else plain)
    return _LEAD_IN.sub("", _CAPTION.sub("", chosen[0])).strip() if chosen else ""
