"""Who is going, and which of the site's types of ticket each of them gets."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from policy.checkout.tickets import CHILDHOOD_ENDS, OLD_AGE_BEGINS
from policy.language.meaning import Guest
from policy.language.names import fold
from policy.schema.order import Line, Order, TicketType

# What sites call each kind of guest; a later pattern serves only where no type fits an earlier one.
_CONCESSION = r"concession|reduced|discount"
_TYPE_WORDS = {
    "adult": (r"adult|standard|general|full|regular|normal|ordinary",),
    "child": (r"child|kid|junior|youth|young|under(?![a-z])|infant|toddler|teen|minor",),
    "senior": (r"senior|older|elder|pension|oap|retire|silver|over.?[56]|[56]\d.?\+", _CONCESSION),
    "student": (r"stud(?:ent|y)|graduate|college|univers", _CONCESSION),
}
# Where the site gives no limits.
_USUAL_AGES = {"child": (0, 12), "senior": (65, 200)}


def ordinary_type(types: Sequence[TicketType]) -> TicketType:
    """An "older adult" or a "young adult" is none."""
    special = [each for kind in _TYPE_WORDS.keys() - {"adult"} for each in _called(kind, types)]
    plain = [each for each in types if each not in special] or types
    return next(iter(_called("adult", plain)), plain[0])


def _called(kind: str, types: Sequence[TicketType]) -> list[TicketType]:
    """An age limit outranks the words in a name, but for a student's."""
    aged = {each: _kind_by_ages(each) for each in types if kind != "student"}
    fitting = (
        [each for each in types if aged.get(each) == kind or (not aged.get(each) and _says(words, each))]
        for words in _TYPE_WORDS[kind]
    )
    return next(filter(None, fitting), [])


def _says(words: str, type: TicketType) -> bool:
    return bool(re.search(words, type.name, re.IGNORECASE))


def _kind_by_ages(type: TicketType) -> str:
    if not type.ages or _says(_TYPE_WORDS["student"][0], type):
        return ""
    return "child" if type.ages[1] <= CHILDHOOD_ENDS[-1] else "senior" * (type.ages[0] in OLD_AGE_BEGINS)


def _without_a_concession(types: Sequence[TicketType]) -> list[TicketType]:
    """The ordinary type, and beside it any cheaper one whose name does not say whom it is for."""
    ordinary, known = ordinary_type(types), {each for kind in _TYPE_WORDS for each in _called(kind, types)}
    unexplained = (each for each in types if each not in known and not each.ages)
    full = ordinary.price
    return [ordinary, *(each for each in unexplained if full and each.price and each.price < full)]


def types_for(guest: Guest, types: Sequence[TicketType]) -> list[TicketType]:
    """One type; or several, or none, where only the customer can say."""
    if guest.age is not None:
        by_limit = [each for each in types if each.ages and each.ages[0] <= guest.age <= each.ages[1]]
        usual = [kind for kind, (low, high) in _USUAL_AGES.items() if low <= guest.age <= high]
        by_custom = [each for kind in usual for each in _called(kind, types) if not each.ages]
        suited = [
            each
            for each in by_limit
            if each != ordinary_type(types) and each not in _called("student", types)
        ]
        if narrowest := min(suited, key=lambda each: len(range(*each.ages or (0,))), default=None):
            return [narrowest]
        if by_custom or guest.kind in ("", *_USUAL_AGES):
            return by_custom or [ordinary_type(types)]
    if named := [each for each in types if fold(each.name) == fold(guest.kind)]:
        return named
    if guest.kind in ("", "adult"):
        return [ordinary_type(types)]
    if guest.kind in _TYPE_WORDS:
        return _called(guest.kind, types) or _without_a_concession(types)
    return [each for each in types if fold(guest.kind).removesuffix("s") in fold(each.name)]


def lines_for(party: Sequence[Guest], total: int, types: Sequence[TicketType]) -> tuple[Line, ...] | None:
    """Whoever the party leaves out gets the ordinary type. None where a guest's type is in doubt."""
    if not types:
        return ()
    counts: Counter[TicketType] = Counter()
    ordinary = the_rest = ordinary_type(types)
    for guest in party:
        if len(fitting := types_for(guest, types)) != 1:
            return None
        counts[fitting[0]] += guest.count
        the_rest = the_rest if guest.count else fitting[0]  # "we're all students"
    counts[the_rest] += total - counts.total()
    return (
        None
        if counts[the_rest] < 0
        else tuple(Line(each, counts[each], each == ordinary == types[0]) for each in types if counts[each])
    )


def party_of(order: Order) -> tuple[Guest, ...]:
    return tuple(Guest(line.count, line.type.name) for line in order.lines if not line.is_ordinary)


def needs_concession(party: Sequence[Guest]) -> int:
    """How many of them are not plainly adults."""
    return sum(
        guest.count or 1 for guest in party if guest.kind not in ("", "adult") or guest.age is not None
    )


def without(party: Sequence[Guest], leaving: Sequence[Guest]) -> tuple[Guest, ...]:
    left, going = [], Counter[str]()
    for guest in leaving:
        going[_kind(guest)] += guest.count
    for guest in party:
        gone = min(going[_kind(guest)], guest.count)
        going[_kind(guest)] -= gone
        left += [replace(guest, count=guest.count - gone)] * (gone < guest.count)
    return tuple(left)


def restated(party: Sequence[Guest], said: Sequence[Guest]) -> tuple[Guest, ...]:
    """After "two of them are children": those replace the children so far."""
    kinds = set(map(_kind, said))
    return (*(guest for guest in party if _kind(guest) not in kinds), *said)


def _kind(guest: Guest) -> str:
    ages = (
        kind
        for kind, (low, high) in _USUAL_AGES.items()
        if guest.age is not None and low <= guest.age <= high
    )
    return guest.kind.lower() or next(ages, "adult")
