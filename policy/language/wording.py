"""The ways to write one value. The kind of each phrase decides what can surround it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from policy.language import extras
from policy.language.meaning import Context, Guest, Mention
from policy.language.names import NAME_SLOTS, resolve
from policy.language.places import NICKNAMES, STATE_NAMES
from policy.language.times import DAY_END, DAY_START, NIGHT_END, PARTS
from policy.language.tokens import plain
from policy.language.words import CARDINALS, MONTHS, ORDINALS, WEEKDAYS, listed
from policy.schema.slots import DETAILS, SLOT

_GENRES = {
    "comedy": ("funny", "comedies"),
    "horror": ("scary", "spooky"),
    "science fiction": ("sci-fi", "scifi", "sci fi"),
    "romance": ("romantic",),
    "romantic comedy": ("rom-com", "romcom"),
    "family": ("kids", "kids", "kids", "children", "children's", "family friendly", "kid-friendly"),
    "animation": ("animated", "cartoon"),
    "thriller": ("suspense", "thrillers"),
    "documentary": ("documentaries",),
    "drama": ("dramas",),
}
_FORMATS = {"standard": ("regular", "regular", "normal", "2D"), "imax": ("IMAX",), "3d": ("3D", "3D", "3-D")}
_DANGLING = re.compile(
    r"^(?:at|on|of|and|in|to|for) | (?:at|on|of|and|in|to|for|the|a)$|^the$", re.IGNORECASE
)
_PLURALS = {"child": ("children", "kids")}
_COMPANIONS = listed("wife husband friend partner son daughter mom dad sister brother girlfriend boyfriend")


@dataclass(frozen=True, slots=True)
class Phrase:
    kind: str
    slot: str
    text: str
    before: str = ""  # words that belong with it but outside its span
    others: tuple[str, ...] = ()  # alternatives, joined by "or"
    part: str = ""  # the part of the day that follows a date: "night"


def word(mention: Mention, context: Context, rng: random.Random) -> Phrase:
    slot = mention.slot
    if slot == "time":
        return _time(mention, rng)
    if slot == "ends" and mention.between:
        return Phrase(slot, slot, _clock(mention.between[1], rng))
    if slot in DETAILS:
        return Phrase(slot, slot, SLOT[slot].placeholder if mention.values else f"{{bad {slot}}}")
    if slot in extras.SLOTS and mention.values:
        is_named = slot == "seats" and mention.values[0][-1].isdigit()
        kind = "seat_names" if is_named else mention.values[0] if mention.values[0] == "wheelchair" else slot
        kind = "row" if mention.values[0].startswith("row ") else kind
        return Phrase(kind, slot, (" " if kind == "seats" else " and ").join(mention.values))
    if mention.shift:
        return _shift(mention, rng)
    if not mention.values:
        return Phrase(slot, slot, mention.text)
    if slot == "tickets":
        if mention.negated:
            return Phrase(slot, slot, _number(int(mention.values[0]), rng))
        return _tickets(int(mention.values[0]), rng)
    if slot == "date":
        return _dates([date.fromisoformat(value) for value in mention.values], context.now.date(), rng)
    if (
        mention.text
        and len(mention.values) > 1
        and resolve(slot, mention.text, context.lexicon) == mention.values
    ):
        return Phrase(slot, slot, mention.text)
    first, *others = (_name(slot, value, context, rng) for value in mention.values)
    return Phrase(slot, slot, first, others=tuple(others))


def people(party: Sequence[Guest], rng: random.Random) -> str:
    def one(guest: Guest) -> str:
        several = guest.count != 1
        if guest.age is not None:
            noun = f"{guest.age}{rng.choice(('-year-old', ' year old'))}" + "s" * several
        else:
            noun = (
                rng.choice(_PLURALS.get(guest.kind, (f"{guest.kind or 'friend'}s",)))
                if several
                else guest.kind
            )
        count = "a" if not several and rng.random() < 0.4 else _number(guest.count, rng)
        count = "an" if count == "a" and re.match("[aeiou8]|11", noun) else count
        spelled = CARDINALS[min(guest.count, 20)] if count.isdigit() and guest.age is not None else count
        return f"{spelled} {noun or 'friend'}" if guest.count else noun

    *others, last = map(one, party)
    return f"{', '.join(others)} and {last}" if others else last


def place(index: int, rng: random.Random) -> Phrase:
    if index < 0:
        return Phrase("ordinal", "ordinal", "last" if index == -1 else "second to last")
    if rng.random() < 0.15:
        return Phrase("numbered", "ordinal", _number(index + 1, rng))
    spelled = index + 1 < len(ORDINALS) and rng.random() < 0.8
    return Phrase("ordinal", "ordinal", ORDINALS[index + 1] if spelled else _nth(index + 1))


def mistype(text: str, rng: random.Random) -> str:
    """One slip of the fingers, inside a word of five letters or more."""
    words = list(re.finditer(r"[^\W\d_]{5,}", text))
    if not words:
        return text
    chosen = rng.choice(words)
    at = rng.randrange(chosen.start() + 1, chosen.end() - 1)
    slips = (
        text[at + 1],
        text[at + 1] + text[at],
        text[at] * 2 + text[at + 1],
        rng.choice("aeiou") + text[at + 1],
    )
    return text[:at] + rng.choice(slips) + text[at + 2 :]


def _name(slot: str, value: str, context: Context, rng: random.Random) -> str:
    if slot in NAME_SLOTS:
        varied = rng.choice(_shortenings(slot, value, rng)) if rng.random() < 0.35 else value
    else:
        varied = rng.choice((value, *(_GENRES if slot == "genre" else _FORMATS).get(value, ())))
    return varied if varied != value and resolve(slot, varied, context.lexicon) == (value,) else value


def _shortenings(slot: str, name: str, rng: random.Random) -> list[str]:
    words = name.split()
    ways = [mistype(name, rng), " ".join(map(plain, words)), re.sub(r"[^\w\s]", "", name)]
    if slot == "city":
        code, state = rng.choice(list(STATE_NAMES.items()))
        ways += [f"{name}{comma} {suffix}" for comma in (",", "") for suffix in (code.upper(), state.title())]
        return ways + [short for short, full in NICKNAMES.items() if full == name.lower()]
    ways += [name.removeprefix("The "), name.split(":")[0], " ".join(words[:2]), " ".join(words[-2:])]
    if slot == "theatre":
        ways += [name.rstrip("0123456789 "), " ".join(words[1:]), *words[:2], name.replace("tre", "ter")]
    return [
        way for way in ways if way == name or (re.fullmatch(r"\w.{2,}\w", way) and not _DANGLING.search(way))
    ]


def _number(value: int, rng: random.Random) -> str:
    return CARDINALS[value] if value < len(CARDINALS) and rng.random() < 0.45 else str(value)


def _nth(value: int) -> str:
    return f"{value}{'th' if 10 < value < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"


def _tickets(count: int, rng: random.Random) -> Phrase:
    if count == 2 and rng.random() < 0.05:
        return Phrase("tickets", "tickets", rng.choice(("a couple", "a pair")))
    if not 0 < count < 7 or rng.random() > 0.14:
        return Phrase("tickets", "tickets", _number(count, rng))
    one, rest, fewer = rng.choice(_COMPANIONS), _number(count - 1, rng), _number(max(count - 2, 0), rng)
    if count == 1:
        ways = ["just me", "only me", "myself", "just myself"]
    elif count == 2:
        ways = [
            f"me and my {one}",
            f"my {one} and I",
            f"my {one} and me",
            "me and a friend",
        ]
    else:
        ways = [f"me and my {rest} sons", f"me and {rest} friends", f"myself plus {rest} others"]
        ways += [f"me, my {one} and our {'son' if count == 3 else fewer + ' daughters'}"]
    return Phrase("party", "tickets", rng.choice(ways))


def _shift(mention: Mention, rng: random.Random) -> Phrase:
    if mention.slot == "date":
        later = ("the day after", "the next day", "a day later", "the following day")
        return Phrase(
            "day", "date", rng.choice(later if mention.shift > 0 else ("the day before", "a day earlier"))
        )
    count = _number(abs(mention.shift), rng)
    more = (f"{count} more", f"{count} more", f"{count} extra", f"add {count}", f"add {count} more")
    fewer = (f"{count} less", f"{count} fewer", f"remove {count}")
    ways = (*more, "another") if mention.shift == 1 else more if mention.shift > 0 else fewer
    return Phrase("extra", "tickets", rng.choice(ways))


def _dates(days: list[date], today: date, rng: random.Random) -> Phrase:
    if (
        [day.weekday() for day in days] == [5, 6]
        and all(0 <= (day - today).days < 7 for day in days)
        and days[0] < days[1]
    ):
        return Phrase("day", "date", "this weekend")
    first, *others = (_date(day, today, rng) for day in days)
    return replace(first, others=tuple(other.text for other in others))


def _date(day: date, today: date, rng: random.Random) -> Phrase:
    ahead = (day - today).days
    weekday, month, nth = WEEKDAYS[day.weekday()].title(), MONTHS[day.month - 1].title(), _nth(day.day)
    if 0 <= ahead < 2 and rng.random() < 0.75:
        ways = (("today",) * 5 + ("later today",), ("tomorrow",) * 7 + ("tmrw", "tomorow", "tommorow"))[ahead]
        return Phrase("day", "date", rng.choice(ways))
    if ahead == 2 and rng.random() < 0.3:
        return Phrase("day", "date", "day after tomorrow", rng.choice(("the ", "the ", "")))
    if 0 <= ahead < 7 and rng.random() < 0.65:
        if rng.random() < 0.25:
            return Phrase("day", "date", weekday, rng.choice(("this ", "this ", "this coming ")))
        return Phrase("date", "date", rng.choice((*[weekday] * 6, weekday[:3])))
    if 7 <= ahead + today.weekday() < 14 and rng.random() < 0.5:
        return Phrase(
            "day", "date", rng.choice((f"next {weekday}", f"next {weekday}", f"{weekday} next week"))
        )
    if not -30 < ahead < 300:
        return Phrase("date", "date", day.isoformat())
    if 1 < ahead < 15 and rng.random() < 0.06:
        return Phrase("day", "date", f"in {_number(ahead, rng)} days")
    if rng.random() < 0.15:
        return Phrase("date", "date", f"{nth} of {month}", "the ")
    written = [f"{month} {day.day}", f"{month} {nth}", f"{month[:3]} {day.day}", f"{day.day} {month}"]
    written += [
        f"{day.month}/{day.day}",
        f"{day.month}/{day.day}/{day.year}",
        f"{weekday}, {month} {day.day}",
    ]
    if 0 <= ahead < 27:
        written += [f"the {nth}", f"the {nth}", f"{weekday} the {nth}"]
        written += [f"the {ORDINALS[day.day]}"] if day.day < len(ORDINALS) else []
    return Phrase("date", "date", rng.choice(written))


def _time(mention: Mention, rng: random.Random) -> Phrase:
    if mention.shift:
        if rng.random() < 0.2:
            return Phrase("too", "time", "too early" if mention.shift > 0 else "too late")
        return Phrase("shift", "time", "later" if mention.shift > 0 else "earlier")
    if mention.pick in ("earliest", "latest"):
        return Phrase("pick", "time", mention.pick)
    if mention.between:
        return _window(*mention.between, rng)
    if not mention.values:
        return Phrase("time", "time", mention.text)
    values = mention.values
    either_half = (
        len(values) == 2 and int(values[1].replace(":", "")) - int(values[0].replace(":", "")) == 1200
    )
    first, *others = [_face(values[0], rng)] if either_half else [_clock(value, rng) for value in values]
    if mention.pick:
        return Phrase("window", "time", f"{rng.choice(('around', 'around', 'about', 'close to'))} {first}")
    return Phrase("time", "time", first, others=tuple(others))


def _window(start: str, end: str, rng: random.Random) -> Phrase:
    parts = [part for part in ("morning", "afternoon", "evening") if PARTS[part] == (start, end)]
    if parts:
        return Phrase("part", "time", parts[0])
    if named := [
        name for name, hours in PARTS.items() if hours == (start, end) and name.startswith("after ")
    ]:
        return Phrase("window", "time", named[0])
    first, last = (
        _face(at, rng) if at >= "13:00" and rng.random() < 0.5 else _clock(at, rng) for at in (start, end)
    )
    if end in (DAY_END, NIGHT_END):
        ways = [f"after {first}"] * 4 + [
            f"{first} or later",
            f"not before {first}",
            f"no earlier than {first}",
        ]
    elif start == DAY_START:
        ways = [f"before {last}"] * 4 + [f"by {last}", f"no later than {last}", f"{last} or earlier"]
    else:
        ways = [f"between {first} and {last}", f"between {first} and {last}", f"from {first} to {last}"]
    return Phrase("window", "time", rng.choice(ways))


def _face(value: str, rng: random.Random) -> str:
    """With nothing to say which half of the day it is in."""
    hour, minute = int(value[:2]) % 12 or 12, int(value[3:])
    spoken = _number(hour, rng)
    if minute == 0:
        return rng.choice((str(hour), spoken, spoken, f"{hour}:00", f"{spoken} o'clock"))
    ways = [f"{hour}:{minute:02}"] * 8 + [f"{hour}.{minute:02}", f"{hour}{minute:02}"]
    ways += {
        15: [f"quarter past {spoken}", f"{CARDINALS[hour]} fifteen"],
        30: [f"half past {spoken}", f"{CARDINALS[hour]} thirty", f"{hour} 30"],
        45: [f"quarter to {_number(hour % 12 + 1, rng)}", f"{CARDINALS[hour]} forty-five"],
    }.get(minute, [])
    return rng.choice(ways)


def _clock(value: str, rng: random.Random) -> str:
    hour = int(value[:2])
    if hour > 12 and rng.random() < 0.08:
        return value
    if value == "12:00" and rng.random() < 0.4:
        return "noon"
    face = _face(value, rng)
    if rng.random() < 0.15:
        return f"{face} in the {'morning' if hour < 12 else 'afternoon' if hour < 17 else 'evening'}"
    half = "am" if hour < 12 else "pm"
    glued = half if face[-1].isdigit() else f" {half}"
    return face + rng.choice(
        (f" {half}", f" {half}", f" {half}", glued, glued, f" {half.upper()}", f" {half[0]}.m.")
    )
