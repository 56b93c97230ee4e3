"""The hotels and restaurants, searched by wishes, and whether they have room."""

import re
import zlib
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process

from policy.research.multiwoz.ontology import ANY, DAYS, DOMAINS, RESTAURANT, SEARCH

Venue = Mapping[str, str]

GENERIC_WORDS = re.compile(r"\b(the|restaurant|hotel|guest ?house|bed and breakfast|b and b)\b")
LOWEST_LIKENESS = 84
# The corpus has no diary of bookings, so one sitting or stay in this many counts as full.
FULL_ONE_IN = 9


def fits(venue: Venue, wishes: Mapping[str, str]) -> bool:
    return all(value == ANY or venue.get(slot) == value for slot, value in wishes.items())


def has_room(name: str, details: Mapping[str, str]) -> bool:
    """Fixed by venue, day, and hour or length of stay. Neighbouring choices are never both full."""
    day = DAYS.index(details["day"]) if details["day"] in DAYS else len(details["day"])
    when = int(details.get("stay") or details["time"][:2])
    return (zlib.crc32(name.encode()) + day + when) % FULL_ONE_IN != 0


def _plain(name: str) -> str:
    return " ".join(re.sub(r"[^\w ]", "", re.sub(r"[-.]", " ", name.lower().replace("&", " and "))).split())


def _distinctive(name: str) -> str:
    return " ".join(GENERIC_WORDS.sub("", _plain(name)).split())


class Database:
    def __init__(self, venues: Mapping[str, Sequence[Venue]]) -> None:
        self.venues = venues
        self._named = {(domain, row["name"]): row for domain in DOMAINS for row in venues[domain]}
        self._keys = {key: _distinctive(key[1]) for key in self._named}
        self.foods = self.values(RESTAURANT, "food")

    def find(self, domain: str, wishes: Mapping[str, str]) -> list[Venue]:
        """Booking details among the wishes play no part."""
        found = list(self.venues[domain])
        for slot in ("name", *SEARCH[domain]):
            if (value := wishes.get(slot, ANY)) != ANY:
                found = [venue for venue in found if venue[slot] == value]
        return found

    def named(self, domain: str, name: str) -> Venue | None:
        return self._named.get((domain, name))

    def values(self, domain: str, slot: str) -> list[str]:
        return sorted({venue[slot] for venue in self.venues[domain]})

    def resolve(self, words: str) -> tuple[str, str] | None:
        """The domain and name of the venue that these words mean, forgiving typos and missing words."""
        wanted = _distinctive(words)
        if not wanted:
            return None
        if close := process.extractOne(wanted, self._keys, scorer=fuzz.ratio, score_cutoff=LOWEST_LIKENESS):
            return close[2]
        parts = set(wanted.split())
        holding = [key for key, name in self._keys.items() if parts <= set(name.split())]
        return holding[0] if len(holding) == 1 else None
