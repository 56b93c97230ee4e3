"""Gives the ages in a message to its guests, as in "my daughter and me, she's 7"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy.language.meaning import Guest
from policy.language.tagged import Span, Tagged
from policy.language.words import Words

_OLDEST = 110
_MY_OWN = re.compile(r"\b(?:im|i am)$")
_OF_SEVERAL = re.compile(r"\b(?:theyre|are|both|all|aged)(?: only| just)?$")


def with_ages(guests: Sequence[Guest], tagged: Tagged) -> list[Guest]:
    """Each age goes to the last guests who have none; with no such guest, it stands for one."""
    guests = list(guests)
    for lead, ages in _ages(tagged):
        for age in ages:
            fitting = [at for at, each in enumerate(guests) if each.age is None and _may_be(each, age)]
            at = -1 if not fitting or _MY_OWN.search(lead) else fitting[-1]
            if at < 0:
                guests.append(Guest(1, age=age))
            elif guests[at].count == 1 or (len(ages) == 1 and _OF_SEVERAL.search(lead)):
                guests[at] = replace(guests[at], age=age)
            else:
                rest = [replace(guests[at], count=guests[at].count - 1)] * bool(guests[at].count)
                guests[at : at + 1] = [*rest, replace(guests[at], count=1, age=age)]
    if any(_MY_OWN.search(lead) for lead, _ in _ages(tagged)) and Guest() in guests:
        guests.remove(Guest())  # the speaker, who is there again with an age
    return guests


def adds_the_speaker(tagged: Tagged, counted: Sequence[Span]) -> bool:
    """As "I'm 72" does after "for my grandson"."""
    is_named = any(re.search(r"\b(?:me|myself|i)\b", Words(tagged.words(span)).text) for span in counted)
    return not is_named and any(_MY_OWN.search(lead) for lead, _ in _ages(tagged))


def _ages(tagged: Tagged) -> Iterator[tuple[str, list[int]]]:
    """With the words before each run of them."""
    for span in tagged.spans:
        if span.slot == "age":
            numbers = map(int, re.findall(r"\d+", Words(tagged.words(span)).text))
            yield Words(tagged.text[: span.start]).text, [age for age in numbers if age <= _OLDEST]


def _may_be(guest: Guest, age: int) -> bool:
    return guest.kind == "" or guest.kind == ("child" if age < 18 else "senior")
