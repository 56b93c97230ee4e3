"""From the words of a span to a slot's canonical value, and from a value back to words."""

import re
import string
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process

from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import ANY, DAYS

SAME = "same"  # as in the other domain: "on the same day"
NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen"),
)
RANGES = {"people": range(1, 21), "stay": range(1, 31), "stars": range(6)}
COUNT_PHRASES = {
    "people": {r"\b(couple|both)\b|\bmy \w+ and (i|me)\b|\b(me|myself) and my \w+$": 2, r"\b(me|myself)$": 1},
    "stay": {r"\bweekend|\bcouple": 2, r"\bfortnight": 14, r"\bweek": 7, r"night$|\bsingle": 1},
    "stars": {},
}
SPELLINGS: Mapping[str, Mapping[str, Sequence[str]]] = {
    "area": {
        "centre": ("centre", "center", "central", "downtown", "middle"),
        **{side: (side, f"{side}ern", f"{side}side") for side in ("north", "south", "east", "west")},
    },
    "price": {
        "cheap": ("cheap", "inexpensive", "budget", "affordable", "cheaper", "cheaply", "cheapest"),
        "moderate": ("moderate", "mid-range", "moderately", "midrange", "mid", "medium", "reasonably"),
        "expensive": ("expensive", "upscale", "fancy", "luxury", "pricey", "posh", "high-end", "upmarket"),
    },
    "type": {"guesthouse": ("guesthouse", "guest", "b&b", "bnb", "breakfast"), "hotel": ("hotel",)},
    "day": {
        **{day: (day, day[:3]) for day in DAYS},
        "today": ("today", "tonight"),
        "tomorrow": ("tomorrow",),
    },
}
DISHES = {"curry": "indian", "pizza": "italian", "pasta": "italian", "sushi": "japanese", "tapas": "spanish"}
CLOCK = re.compile(r"(?<!\d)(\d{1,2})(?:[:.h ]?(\d\d))?(?!\d)\s*(?:([ap])\.?m?\b)?")
FRACTIONS = {"half past": 30, "quarter past": 15, "quarter to": -15}
LOWEST_LIKENESS = 82


def normalise(slot: str, words: str, database: Database) -> str | None:
    """None where the words are no value of this slot. An unknown name or food stands as it was typed."""
    text = " ".join(words.lower().split())
    if slot == "name":
        found = database.resolve(text)
        return found[1] if found else text or None
    if re.search(r"\b(same|near|nearby|close)\b", text):
        return SAME
    if slot in ("parking", "internet"):
        return "yes"
    if slot == "food":
        return _closest(DISHES.get(text, text), database.foods) or text or None
    if slot == "time":
        return _time(_with_digits(text))
    if slot in RANGES:
        return _count(slot, _with_digits(text))
    meanings = {word: value for value, words in SPELLINGS.get(slot, {}).items() for word in words}
    found_words = (_closest(word, list(meanings)) for word in re.findall(r"[\w&-]+", text))
    return next((meanings[word] for word in found_words if word), None)


def _closest(word: str, known: Sequence[str]) -> str | None:
    close = process.extractOne(word, known, scorer=fuzz.ratio, score_cutoff=LOWEST_LIKENESS)
    return close[0] if close else None


def _with_digits(text: str) -> str:
    def digits(word: re.Match[str]) -> str:
        return str(NUMBER_WORDS.index(word[0])) if word[0] in NUMBER_WORDS else word[0]

    return re.sub(r"[a-z]+", digits, text)


def _count(slot: str, text: str) -> str | None:
    if number := re.search(r"\d{1,4}", text):
        count: int | None = int(number[0]) * (7 if slot == "stay" and "week" in text else 1)
    else:
        count = next((count for words, count in COUNT_PHRASES[slot].items() if re.search(words, text)), None)
    return str(count) if count in RANGES[slot] else None


def _time(text: str) -> str | None:
    if re.search(r"\b(noon|midday)", text):
        return "12:00"
    clock = CLOCK.search(text.replace("thirty", "30"))
    if not clock:
        return None
    hour, minute = int(clock[1]), int(clock[2] or 0)
    if hour > 23 or minute > 59:
        return None
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    elif 1 <= hour <= 9 and not clock[1].startswith("0"):
        hour += 12  # "a table at 7" is for dinner
    shift = next((minutes for words, minutes in FRACTIONS.items() if words in text), 0)
    hour, minute = divmod((hour * 60 + minute + shift) % (24 * 60), 60)
    return f"{hour:02}:{minute:02}"


def shown(slot: str, value: str) -> str:
    """A value as a reply prints it."""
    if value == ANY:
        return value
    if slot == "time":
        hour, minute = map(int, value.split(":"))
        return f"{hour % 12 or 12}:{minute:02} {'pm' if hour >= 12 else 'am'}"
    if slot == "postcode":
        return f"{value[:-3].strip()} {value[-3:]}".upper()
    if slot == "day" and value in DAYS:
        return value.capitalize()
    if slot in ("name", "address"):
        return re.sub(r"(?<= )(And|By|From|Of|The)\b", lambda word: word[0].lower(), string.capwords(value))
    if slot == "food":
        return re.sub(r"\b\w+(an|ese|ish|ch|ai|ek)\b", lambda word: word[0].capitalize(), value)
    return value
