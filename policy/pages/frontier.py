"""The visits that a crawl has yet to make, by route, and which of them are no longer worth making."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Literal

from policy.pages.listing import Listing
from policy.pages.visits import Visit
from policy.schema.showing import Place

MOST_WRONG_GUESSES = 24
MOST_WRONG_NAMES = 4  # in one slot of a template, with none right
MOST_EMPTY_DAYS = 30  # in a row
# Lists of names, the days of a schedule of everything, the pages of films or of theatres,
# and other views of a list that was read, which are needed only if all else leaves gaps.
Route = Literal["lists", "site", "movie", "theatre", "views"]


class Frontier:
    def __init__(self) -> None:
        self._waiting: dict[Route, list[tuple[str, bool, int, Visit]]] = defaultdict(list)
        self._added = 0
        self._right_slots: set[Hashable] = set()
        self._wrong_names: Counter[Hashable] = Counter()
        self._wrong_guesses = 0
        self._empty_days: Counter[Place] = Counter()

    def add(self, route: Route, visit: Visit) -> None:
        """Nearest days come first. So does what goes on from the open page, which saves finding it again."""
        self._added += 1
        goes_on = visit.purpose == "next" and (route != "lists" or bool(visit.way.moves))
        day = "" if route == "lists" else visit.place.date or (visit.after and f"{visit.after}+")
        order = -self._added if goes_on else self._added
        heapq.heappush(self._waiting[route], (day, visit.purpose == "guess", order, visit))

    def size(self, route: Route) -> int:
        return len(self._waiting[route])

    def is_empty(self) -> bool:
        return not any(self._waiting.values())

    def first(self, route: Route, days: bool = True) -> Visit | None:
        """Without `days`, only a subject's first page."""
        waiting = self._waiting[route]
        return waiting[0][-1] if waiting and (days or not waiting[0][0]) else None

    def drop_first(self, route: Route) -> None:
        heapq.heappop(self._waiting[route])

    def is_a_long_shot(self, visit: Visit) -> bool:
        """A guess whose like has not yet led to a film or a theatre. No coverage waits for it."""
        return visit.purpose == "guess" and visit.slot not in self._right_slots

    def is_hopeless(self, visit: Visit) -> bool:
        if visit.purpose == "day":
            return self._empty_days[Place(visit.place.movie, visit.place.theatre)] >= MOST_EMPTY_DAYS
        if visit.purpose == "name" and visit.slot not in self._right_slots:
            return self._wrong_names[visit.slot] >= MOST_WRONG_NAMES
        return self.is_a_long_shot(visit) and self._wrong_guesses >= MOST_WRONG_GUESSES

    def note(self, visit: Visit, listing: Listing | None) -> None:
        """What the visit found, if anything."""
        if visit.purpose == "day" and listing:
            subject = Place(visit.place.movie, visit.place.theatre)
            self._empty_days[subject] = 0 if listing.showings else self._empty_days[subject] + 1
        elif listing and listing.subject != Place():
            self._right_slots.add(visit.slot)
        elif listing and visit.purpose == "name":
            self._wrong_names[visit.slot] += 1
        elif not listing and self.is_a_long_shot(visit):
            self._wrong_guesses += 1
