"""The notebook seen through a set of wishes: what matches, what nearly does, and what is still unread."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from policy.cached import cached_property
from policy.dialogue.films import meets, runtime_of
from policy.dialogue.notebook import Browsed
from policy.dialogue.state import State
from policy.dialogue.wishes import NO_WISH, Wishes, minutes
from policy.language.times import DAWN
from policy.pages.labels import Label
from policy.schema.showing import Place, Showing
from policy.schema.slots import SHOWING_SLOTS

MOST_THEATRES = 8
FILMS_AT_ONCE = 6
MOST_LOOKS = 4  # the page that was asked for, and three more for alternatives
NEARBY_MINUTES = 45
USUAL_RUNTIME = 150  # taken where the site gives none; few films are longer
# Which other wishes may be set aside, in turn, to find something to offer for a slot.
_GIVE_WAY = {
    "time": ("format",),
    "format": ("time",),
    "theatre": ("format", "time", "city", "date"),
    "city": ("theatre", "format", "time", "date"),
    "date": ("format", "time", "theatre", "city"),
}


def distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(value for value in values if value))


def _after(day: str) -> str:
    return (date.fromisoformat(day) + timedelta(1)).isoformat()


@dataclass(frozen=True)
class Query:
    state: State
    wishes: Wishes

    @cached_property
    def today(self) -> str:
        return self.state.now.date().isoformat()

    @cached_property
    def _earliest_day(self) -> str:
        """Last night is not over while its small hours last."""
        start, end = self.wishes["time"].between or ("", "")
        return (self.state.now.date() - timedelta(f"{self.state.now:%H:%M}" <= end < start)).isoformat()

    @cached_property
    def movie(self) -> str:
        return self.wishes["movie"].value

    @cached_property
    def tickets(self) -> int:
        """The count wished for; 0 while there is none that the site could sell."""
        return 0 if "tickets" in self.impossible else int(self.wishes["tickets"].value or 0)

    @cached_property
    def impossible(self) -> list[str]:
        """The wishes that no showing could meet: unknown names, past days, absurd counts."""
        found = [slot for slot, wish in self.wishes.items() if wish.unknown and slot != "code"]
        dates, count = self.wishes["date"].values, self.wishes["tickets"].value
        if dates and max(dates) < self._earliest_day:
            found.append("date")
        if count and not 1 <= int(count) <= (self.state.directory.limit or 99):
            found.append("tickets")
        return found

    def day_of(self, showing: Showing) -> str:
        """When they ask for a night, a showing in the small hours belongs to the day before."""
        start, end = self.wishes["time"].between or ("", "")
        is_past_midnight = showing.time <= end < start
        return (
            (date.fromisoformat(showing.date) - timedelta(1)).isoformat()
            if is_past_midnight
            else showing.date
        )

    def _ends_in_time(self, showing: Showing) -> bool:
        if not (limit := self.wishes["ends"].between):
            return True
        start, end = ((minutes(each) - minutes(DAWN)) % 1440 for each in (showing.time, limit[1]))
        return start + (runtime_of(self.state.directory.films.get(showing.movie, {})) or USUAL_RUNTIME) <= end

    def is_stated(self, slot: str) -> bool:
        """A time to be out by, and captions, are wishes about the showtime."""
        slots = (slot, "ends", "access") if slot == "time" else (slot,)
        return any(self.wishes[each].stated or self.wishes[each].excluded for each in slots)

    @cached_property
    def _narrowing(self) -> list[str]:
        return [
            each for each in SHOWING_SLOTS[1:] if self.wishes[each] != NO_WISH and each not in self.impossible
        ]

    def misses(self, showing: Showing) -> frozenset[str]:
        wishes = self.wishes
        missed = {
            slot
            for slot in self._narrowing
            if (value := self.day_of(showing) if slot == "date" else getattr(showing, slot))
            and not wishes[slot].allows(value)
        }
        if not (self._ends_in_time(showing) and set(wishes["access"].values) <= set(showing.access)):
            missed.add("time")
        if showing.sold_out:
            missed.add("sold_out")
        elif showing.seats is not None and showing.seats < self.tickets:
            missed.add("tickets")
        return frozenset(missed)

    @cached_property
    def _browsed(self) -> Browsed | None:
        return None if self.movie else self.state.notebook.browsed

    @cached_property
    def _pool(self) -> list[tuple[Showing, frozenset[str]]]:
        films = {self.movie} if self.movie else set(self.films_of_the_kind)
        known = self._browsed.showings if self._browsed else self.state.notebook.showings
        return [(each, self.misses(each)) for each in known if each.movie in films]

    def meeting_all_but(self, *slots: str) -> list[Showing]:
        aside = frozenset(slots)
        return [showing for showing, missed in self._pool if missed <= aside]

    @cached_property
    def day(self) -> str:
        """The day under discussion: the one wished for, else the first with something on."""
        if "date" not in self.impossible and self.wishes["date"].value:
            return self.wishes["date"].value
        fitting = self.meeting_all_but() or self.meeting_all_but("time", "format")
        return self.day_of(fitting[0]) if fitting else self.days_wished[0]

    @cached_property
    def days_wished(self) -> list[str]:
        return sorted(day for day in self.wishes["date"].values if day >= self._earliest_day) or [self.today]

    @cached_property
    def matches(self) -> list[Showing]:
        return [showing for showing in self.meeting_all_but() if self.day_of(showing) == self.day]

    def alternatives(self, slot: str) -> list[Showing]:
        """The showings that meet the most wishes apart from this one."""
        aside = [slot]
        for next_to_go in (*_GIVE_WAY.get(slot, ("time",)), ""):
            found = self.meeting_all_but(*aside)
            if slot != "date" and "date" not in aside:
                found = [showing for showing in found if self.day_of(showing) == self.day]
            if found:
                return found
            aside.append(next_to_go)
        return []

    @cached_property
    def theatres_in_reach(self) -> list[str]:
        """The site's theatres that the theatre and city wishes allow."""
        return self._in_reach(self.state.directory.theatres)

    def _in_reach(self, theatres: Iterable[str]) -> list[str]:
        theatre, city, directory = self.wishes["theatre"], self.wishes["city"], self.state.directory
        return [
            name
            for name in theatres
            if (theatre.unknown or theatre.allows(name))
            and (city.unknown or city.allows(directory.city_of(name)))
        ]

    @cached_property
    def venues(self) -> list[str]:
        """On a site that shows times only once a theatre is chosen: the theatres to choose from."""
        notebook = self.state.notebook
        if Place(self.movie) in notebook.dead_ends:
            return list(self.state.directory.theatres)
        return notebook.menu(Label.THEATRE, Place(self.movie, city=self.wishes["city"].value, date=self.day))

    @cached_property
    def theatres(self) -> list[str]:
        """The theatres where the wishes can, or may yet, be met."""
        city = self.wishes["city"].value
        unread = [
            name
            for name in self._in_reach(self.venues)
            if not self._is_read(
                Place(self.movie, name, city or self.state.directory.city_of(name), self.day)
            )
        ]
        # With no day named, a theatre that has nothing left today is still a choice.
        known = self.matches if self.wishes["date"].stated else self.meeting_all_but()
        return distinct([*(showing.theatre for showing in known), *unread])

    @cached_property
    def narrowed(self) -> list[Showing]:
        """The matches that are left once the bot has made the choices that it was told to make."""
        time, left = self.wishes["time"], self.matches
        if time.pick == "cheapest" and (prices := [each.price for each in left if each.price]):
            left = [showing for showing in left if showing.price == min(prices)]
            return (
                left
                if len({each.time for each in left}) > 1 or not self.wishes["theatre"].anything
                else left[:1]
            )
        if not left or (len(self.theatres) > 1 and not self.wishes["theatre"].anything):
            return left
        if time.pick in ("earliest", "latest"):
            wanted = left[0 if time.pick == "earliest" else -1].time
            left = [showing for showing in left if showing.time == wanted]
        elif time.pick == "nearest" and time.values:
            gaps = {s.time: min(abs(minutes(s.time) - minutes(each)) for each in time.values) for s in left}
            near = [clock for clock, gap in gaps.items() if gap == 0] or [
                clock for clock, gap in gaps.items() if gap <= NEARBY_MINUTES
            ]
            left = [showing for showing in left if showing.time in near] or left
        if self.wishes["theatre"].anything and len({showing.time for showing in left}) == 1:
            left = [showing for showing in left if showing.theatre == left[0].theatre]
        if self.wishes["format"].anything and len({showing.time for showing in left}) == 1:
            left = [showing for showing in left if showing.format == "standard"] or left[:1]
        return left

    @cached_property
    def has_city_choice(self) -> bool:
        state = self.state
        return not (self.wishes["city"].stated or state.home_city) and len(state.directory.cities) > 1

    @cached_property
    def spans_cities(self) -> bool:
        """Whether what is left lies in several cities, as when two theatres share a name."""
        return not self.wishes["theatre"].anything and len({showing.city for showing in self.narrowed}) > 1

    @cached_property
    def time_is_settled(self) -> bool:
        time, times = self.wishes["time"], {showing.time for showing in self.narrowed}
        if time.pick == "nearest" and time.values and len(times) == 1:
            return min(abs(minutes(each) - minutes(min(times))) for each in time.values) <= NEARBY_MINUTES
        return len(times) == 1 and bool(time.values or time.pick)

    @cached_property
    def theatre_is_settled(self) -> bool:
        """One was named, any will do, or everything was read and only one fits."""
        wish = self.wishes["theatre"]
        only_one = len(self.theatres) == 1 and (len(self.theatres_in_reach) <= 1 or not self.unread)
        only_one |= (
            self.wishes["time"].pick == "cheapest" and len({each.theatre for each in self.narrowed}) == 1
        )
        return bool(wish.value or wish.anything or only_one or not self.state.directory.theatres)

    @cached_property
    def date_is_settled(self) -> bool:
        wish = self.wishes["date"]
        return bool(wish.value or wish.anything or wish.pick)

    @cached_property
    def showing(self) -> Showing | None:
        """The one showing that the wishes come to."""
        settled = self.movie and self.date_is_settled and self.time_is_settled and self.theatre_is_settled
        possible = not set(self.impossible) - {"tickets"}
        return self.narrowed[0] if settled and possible and len(self.narrowed) == 1 else None

    @cached_property
    def films_of_the_kind(self) -> list[str]:
        movie = self.wishes["movie"]
        return [
            name
            for name, facts in self.state.directory.films.items()
            if (movie.unknown or movie.allows(name)) and meets(facts, self.wishes)
        ]

    @cached_property
    def browses_listings(self) -> bool:
        """Whether the film list alone cannot answer "what's on?", because a place or a day was named."""
        stated = [
            slot for slot in ("theatre", "city", "date", "format", "access") if self.wishes[slot].values
        ]
        stated += ["ends"] * self.wishes["ends"].stated
        return bool(set(stated) - set(self.impossible))

    @cached_property
    def films_read(self) -> list[str]:
        """The films that were seen to play where and when the customer wishes."""
        notebook = self.state.notebook
        menus = (
            notebook.menu(Label.MOVIE, Place(theatre=name, date=self.day)) for name in self.theatres_in_reach
        )
        seen = {showing.movie for showing in self.matches}
        # A list of titles says nothing of times or formats, and less than the programme does.
        if not (seen and (self._browsed or self.wishes["time"].stated or self.wishes["format"].values)):
            seen.update(name for menu in menus for name in menu)
        return [name for name in self.films_of_the_kind if name in seen]

    @cached_property
    def films(self) -> list[str]:
        return (self.films_read if self.browses_listings else []) or self.films_of_the_kind

    def _is_read(self, place: Place) -> bool:
        """One film's times at one theatre on one day stand together, even in a list with more pages."""
        is_one_theatre = bool(place.theatre) or len(self.state.directory.theatres) < 2
        seen = is_one_theatre and any(place.holds(showing) for showing, _ in self._pool)
        return seen or self.state.notebook.covers(place)

    @cached_property
    def is_covered(self) -> bool:
        """Whether what was read accounts for the film's showings where and when they were wished for."""
        state, theatre = self.state, self.wishes["theatre"].value
        city = self.wishes["city"].value or state.directory.city_of(theatre)
        each = [
            Place(self.movie, name, state.directory.city_of(name), self.day)
            for name in self.theatres_in_reach
        ]

        def is_read(place: Place) -> bool:
            """On a site that the bot was never shown, a page met in passing may be misread."""
            return (
                self._is_read(place)
                if state.rules.has("purchase")
                else any(each.holds(place) for each in state.notebook.vouched)
            )

        return is_read(Place(self.movie, theatre, city, self.day)) or (bool(each) and all(map(is_read, each)))

    @cached_property
    def unread(self) -> Place | None:
        """The part of the listings to read next for these wishes, if any."""
        return self._unread_for_film() if self.movie else self._unread_for_browsing()

    def _unread_for_film(self) -> Place | None:
        wishes = self.wishes
        candidates = self._in_reach(self.venues)
        if wishes["theatre"].value or (self.venues and len(candidates) == 1):
            theatres = [wishes["theatre"].value or candidates[0]]
        elif self.venues:
            theatres = candidates if wishes["theatre"].anything and not self.matches else []
        else:
            theatres = [""]
        if len(self.theatres) > MOST_THEATRES and not self.venues:
            return None
        for theatre in theatres:
            city = wishes["city"].value or self.state.directory.city_of(theatre)
            place = Place(self.movie, theatre, city, self.days_wished[0])
            if not self._is_read(place):
                return place
            if self._runs_past_midnight and not self._is_read(
                morrow := replace(place, date=_after(place.date))
            ):
                return morrow
            if len(theatres) == 1:
                return self._another_day(place)
        return None

    @cached_property
    def _runs_past_midnight(self) -> bool:
        """An evening's own showings will do, unless the small hours are all that is left of it."""
        start, end = self.wishes["time"].between or ("", "")
        return end < start and not self.matches

    def _another_day(self, place: Place) -> Place | None:
        """Where the wished day has nothing: the nearest day that is unread, unless a known one is nearer."""
        wish, start = self.wishes["date"], date.fromisoformat(place.date)

        def distance(day: str) -> float:
            return abs((date.fromisoformat(day) - start).days - 0.1)  # the later of two, for choice

        if wish.value:
            elsewhere = self.meeting_all_but("theatre", "city", "time", "format")
            if elsewhere and self.state.turn.changed != ["date"]:
                return None
            known = self.meeting_all_but("date", "time", "format")
        else:
            known = self.matches if self.date_is_settled else self.meeting_all_but("time")
        days = wish.values if len(wish.values) > 1 else self.state.notebook.menu(Label.DATE, place)
        unread = [day for day in days if day >= self.today and not self._is_read(replace(place, date=day))]
        nearest = min([*(showing.date for showing in known), *unread], key=distance, default="")
        return (
            replace(place, date=nearest) if nearest in unread and self.state.turn.looks < MOST_LOOKS else None
        )

    def _unread_for_browsing(self) -> Place | None:
        state = self.state
        named = state.talk.named if state.turn.more else ()
        enough = len([name for name in self.films_read if name not in named]) >= FILMS_AT_ONCE
        tired = state.turn.looks >= MOST_LOOKS * (1 if self.films_read else 2)
        if self._browsed or not self.browses_listings or enough or tired or not self.films_of_the_kind:
            return None
        days = self.days_wished[:1]
        if not self.wishes["date"].values and not self.films_read:
            days.append((state.now.date() + timedelta(1)).isoformat())
        for day in days:
            for theatre in self.theatres_in_reach[:MOST_THEATRES]:
                place = Place("", theatre, state.directory.city_of(theatre), day)
                if not state.notebook.covers(place) and not state.notebook.menu(Label.MOVIE, place):
                    return place
        return None

    @cached_property
    def browsed_everything(self) -> bool:
        """Whether every theatre in reach was read, so that finding no film means there is none."""
        if self._browsed:
            return self._browsed.complete
        directory, notebook = self.state.directory, self.state.notebook
        places = [Place("", name, directory.city_of(name), self.day) for name in self.theatres_in_reach]
        return bool(places) and all(map(notebook.covers, places))
