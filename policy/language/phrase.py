"""Values in the words that a person would use."""

from collections.abc import Sequence
from datetime import date

_FORMATS = {"imax": "IMAX", "3d": "3D", "2d": "2D", "4dx": "4DX", "xd": "XD", "standard": "standard"}


def clock(time: str) -> str:
    hour = int(time[:2])
    return f"{hour % 12 or 12}:{time[3:5]} {'pm' if hour >= 12 else 'am'}"


def full_day(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when:%A}, {when:%B} {when.day}"


def _relative(day: str, today: date) -> str:
    return {0: "today", 1: "tomorrow"}.get((date.fromisoformat(day) - today).days, "")


def short_day(day: str, today: date) -> str:
    return _relative(day, today) or full_day(day)


def on_day(day: str, today: date) -> str:
    return _relative(day, today) or f"on {full_day(day)}"


def exact_day(day: str, today: date) -> str:
    """For a summary, where "today" alone would not do."""
    relative = _relative(day, today)
    return f"{relative}, {full_day(day)}" if relative else f"on {full_day(day)}"


def screen_format(name: str) -> str:
    return " ".join(_FORMATS.get(word, word.capitalize()) for word in name.split())


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], joiner: str = "and") -> str:
    comma = "; " if any("," in item for item in items) else ", "
    if len(items) < 3:
        return f" {joiner} ".join(items)
    return f"{comma.join(items[:-1])}{comma if comma == '; ' else ' '}{joiner} {items[-1]}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(words: str, longest: int = 60) -> str:
    return f"“{words if len(words) <= longest else words[:longest] + '…'}”"


def value_in_words(slot: str, value: str, today: date) -> str:
    match slot:
        case "time":
            return clock(value)
        case "date":
            return short_day(value, today)
        case "format":
            return screen_format(value)
        case "tickets":
            return counted(int(value), "ticket")
        case _:
            return value
