"""Readers for the wishes beside a showing and a count: seats, access, a person, a place, an age, a code."""

import re
from collections.abc import Callable

from policy.language import times
from policy.language.meaning import Mention
from policy.language.words import Words, phrase
from policy.schema.slots import SLOT

SEAT_NAMES = phrase(r"(?:seats? )?[a-z]{1,2} \d\d?(?: (?:, |and |- |to )*[a-z]{1,2} \d\d?)*")
_ZONES = {
    "wheelchair": r"wheel ?chairs?|accessible|disabled|handicap\w*|power chair|scooter",
    "front": "front|screen",
    "middle": "middle|cent(?:er|re|ral)",
    "back": "back|rear|last row",
    "aisle": "aisles?|end",
}
_YOUNGEST = {"toddler": 1, "preschool": 3, "tween": 9, "teen": 13}
_SEAT = re.compile(r"(?:(to|-) )?\b(?:(?!to |of |in |at )([a-z]{1,2}) (?:, )?(?:seats? )?)?(\d\d?)\b")
_POSTCODE = re.compile(r"\d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]?(?: ?\d[a-z][a-z\d])?", re.IGNORECASE)


def read(slot: str, text: str) -> Mention:
    if slot == "ends":
        end = times.limit(Words(text).text)
        return Mention(slot, text, between=(times.DAWN, end) if end else None)
    return Mention(slot, text, _READERS[slot](text))


def _seats(text: str) -> tuple[str, ...]:
    words = Words(text).text
    names: list[str] = []
    row, last = "", 0
    for through, letters, number in _SEAT.findall(words):
        first = last + 1 if through and letters in ("", row) else int(number)
        row, last = letters or row, int(number)
        names += [f"{row.upper()}{each}" for each in range(first, last + 1) if row]
    rows = [f"row {letters.upper()}" for letters in re.findall(r"\brow ([a-z]|\d\d?)\b", words)]
    zones = [zone for zone, pattern in _ZONES.items() if phrase(pattern).search(words)]
    return tuple(names or [*rows, *zones])


def _access(text: str) -> tuple[str, ...]:
    words = Words(text).text
    return tuple(value for value, pattern in SLOT["access"].words.items() if phrase(pattern).search(words))


def _age(text: str) -> tuple[str, ...]:
    words = Words(text).text
    ages = [int(age) for age in re.findall(r"\b\d\d?\b", words)]
    ages = ages or [age for group, age in _YOUNGEST.items() if group in words]
    return (str(min(ages)),) if ages else ()


_READERS: dict[str, Callable[[str], tuple[str, ...]]] = {
    "seats": _seats,
    "access": _access,
    "age": _age,
    "person": lambda text: (re.sub(r"['’]s?$", "", text),),
    "near": lambda text: (text.upper() if _POSTCODE.fullmatch(text) else text,),
    "code": lambda text: (text.upper(),),
}
SLOTS = (*_READERS, "ends")
