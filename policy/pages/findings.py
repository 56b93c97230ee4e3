"""Adds up the pages of a crawl: the names, the showings, and how much of the site they account for."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from urllib.parse import urlsplit

from policy.pages.coverage import END, SLOTS, Coverage, Menu, Schedule, Slot, subjects_around
from policy.pages.directory import Directory, Facts
from policy.pages.listing import Listing
from policy.pages.onward import MOST_EMPTY_PAGES
from policy.pages.programme import Source
from policy.pages.visits import Visit
from policy.schema.showing import Place, Showing

EMPTY_DAYS_AT_THE_END = timedelta(weeks=7)  # an endless calendar counts as over after so long with nothing on
MOST_SOURCES = 60
Template = tuple[bool, bool]  # whether a page is about a film, and whether about a theatre


@dataclass
class Findings:
    today: date
    listings: list[Listing] = field(default_factory=list)
    open: dict[Hashable, Visit] = field(default_factory=dict)  # visits that are waiting, or that failed
    _days_read: set[Place] = field(default_factory=set)

    def add(self, page: Listing) -> None:
        self.listings.append(page)
        days = {page.day, *(each.date for each in page.showings)}
        self._days_read.update(replace(page.subject, date=day) for day in days)

    def is_another_view(self, page: Listing) -> bool:
        """Whether a page at the same path had all its booking links, or listed all its films."""
        alike = [each for each in self.listings if urlsplit(each.url)[:3] == urlsplit(page.url)[:3]]
        links = {each.url for each in page.showings} - {""}
        if links and links <= {showing.url for each in alike for showing in each.showings}:
            return True
        lists = [each for each in self.listings if each.lists["movie"] and not each.is_schedule]
        known = {name for each in lists for name in each.lists["movie"]}
        shown = {each.movie for each in page.showings} or (() if page.is_schedule else page.lists["movie"])
        return any(each in alike for each in lists) and known.issuperset(shown)

    def repeats(self, page: Listing) -> bool:
        keys = [each.key for each in page.showings]
        return any(
            (other.subject, other.offers) == (page.subject, page.offers)
            and [each.key for each in other.showings] == keys
            for other in self.listings
        )

    def has_read(self, place: Place) -> bool:
        return place in self._days_read

    def sources(self) -> tuple[Source, ...]:
        doubtful = [page for page in self.listings if not page.understood][:MOST_SOURCES]
        pages = {page.url: page for page in (*self.listings[:MOST_SOURCES], *doubtful)}
        return tuple(Source(url, len(page.showings), page.understood) for url, page in pages.items())

    def film_pages(self) -> dict[str, str]:
        """Those that a link leads to, read or not."""
        waiting = [(each.place, each.way) for each in self.open.values() if each.purpose == "name"]
        read = [
            (page.subject, page.visit.way) for page in reversed(self.listings) if page.visit.purpose == "name"
        ]
        return {place.movie: way.url for place, way in (*waiting, *read) if not (place.theatre or way.moves)}

    def names(self) -> Directory:
        """A name counts if it has showings, facts or a control, unless its link led to something else."""
        votes: dict[Slot, Counter[str]] = {slot: Counter() for slot in SLOTS}
        facts: dict[Slot, dict[str, Facts]] = {slot: {} for slot in SLOTS}
        for slot in SLOTS:
            sure: set[str] = set()
            disproved: dict[str, Hashable] = {}  # with its link's slot, where the page leaves room for doubt
            proved_slots = set()
            for page in self.listings:
                shown = {getattr(each, slot) for each in page.showings}
                described = {name for name, known in page.facts[slot].items() if known.keys() - {"synopsis"}}
                described &= {page.subject.get(slot)} if page.subject.get(slot) else described
                own = [page.subject.get(slot)] * (page.is_schedule or bool(page.leads_to))
                votes[slot].update(dict.fromkeys([*page.offers[slot], *own, *sorted(shown | described)], 1))
                sure |= shown.union(own)
                if page.visit.purpose == "name" and page.visit.place == Place(
                    **{slot: page.visit.place.get(slot)}
                ):
                    if (name := page.visit.place.get(slot)) == page.subject.get(slot):
                        proved_slots.add(page.visit.slot)
                    else:
                        may_have_times = bool(page.rest) or page.is_schedule or not page.understood
                        disproved[name] = may_have_times and not page.subject.get(slot) and page.visit.slot
                for name, known in page.facts[slot].items():
                    facts[slot][name] = known | facts[slot].get(name, {})
            # Where links like its own led to their names, it is more likely that its page was misread.
            sure.update(name for name, link in disproved.items() if link and link in proved_slots)
            for name in {"", *disproved.keys() - sure}:
                del votes[slot][name]
        for name in votes["movie"].keys() & votes["theatre"].keys():
            del votes["movie" if votes["movie"][name] < votes["theatre"][name] else "theatre"][name]
        for longer in _with_their_towns(facts["theatre"]).keys() & votes["theatre"].keys():
            del votes["theatre"][longer]
        films, theatres = (
            {name: facts[slot].get(name, {}) for name in _spellings(votes[slot]).values()}
            for slot in ("movie", "theatre")
        )
        formats = {each.format for page in self.listings for each in page.showings}
        return Directory(films, theatres, formats=tuple(sorted(formats)))

    def add_up(self, directory: Directory) -> tuple[list[Showing], Coverage, list[str]]:
        """The showings in order, what they cover, and why not more."""
        spell = _Speller(directory)
        by_subject: dict[Place, list[Listing]] = defaultdict(list)
        read: dict[Place, set[tuple[str, ...]]] = defaultdict(set)
        showings: dict[tuple[str, ...], Showing] = {}
        for page in self._without_undated_copies():
            by_subject[subject := spell.place(page.subject)].append(page)
            for showing in map(spell.showing, page.showings):
                read[subject].add((showing.date, showing.time, showing.movie))
                known = showings.setdefault(showing.key, showing)
                if known is not showing:
                    showings[showing.key] = _merged(known, showing)
        placed = {(each.movie, each.date, each.time) for each in showings.values() if each.theatre}
        ordered = [
            each
            for _, each in sorted(showings.items())
            if each.theatre or (each.movie, each.date, each.time) not in placed
        ]

        waiting = {spell.place(each.place) for each in self.open.values() if each.purpose == "name"}
        waiting |= {Place() for each in self.open.values() if each.purpose in ("list", "guess")}
        schedules = {subject: self._schedule(subject, pages) for subject, pages in by_subject.items()}
        trusted = {_template(subject) for subject, keys in read.items() if keys}
        if len(trusted) > 1 and not any(page.days or page.later for page in by_subject[Place()]):
            trusted.discard(_template(Place()))  # a front page's few times are a sample of the other pages'
        partial = dict(_partial_templates(schedules, read, ordered, self.today.isoformat()))
        for subject, schedule in schedules.items():
            is_menu = any(page.leads_to for page in by_subject[subject])
            if is_menu or subject in waiting or _template(subject) not in trusted - partial.keys():
                schedules[subject] = replace(schedule, until="")
        menus = self._menus(by_subject, waiting, spell, ordered) if ordered else ()
        problems = [
            f"{by_subject[subject][0].url} leaves out showings that another page lists."
            for template, subject in partial.items()
            if template in trusted
        ]
        return ordered, Coverage(tuple(schedules.values()), tuple(menus)), problems

    def _without_undated_copies(self) -> Iterator[Listing]:
        """Times with no date are not today's if other pages give their very links other days."""
        days: dict[tuple[str, str], set[str]] = defaultdict(set)
        for each in (each for page in self.listings if page.is_dated for each in page.showings if each.url):
            days[each.url, each.time].add(each.date)
        for page in self.listings:
            others = () if page.is_dated else (days[each.url, each.time] for each in page.showings)
            is_wrong = any(len(known) == 1 and str(self.today) not in known for known in others)
            yield replace(page, showings=[], understood=False) if is_wrong else page

    def _is_whole(self, page: Listing) -> bool:
        return page.understood and self.open.keys().isdisjoint(page.rest)

    def _schedule(self, subject: Place, pages: list[Listing]) -> Schedule:
        seen = {page.day for page in pages} | {each.date for page in pages for each in page.showings}
        days = seen.union(*(page.days for page in pages)) - {""}
        unread = (days - seen) | {page.day for page in pages if page.day and not self._is_whole(page)}
        ends = [page.visit.after for page in pages if not page.day and not self._is_whole(page)]
        followed = {page.until for page in pages if page.later and self.open.keys().isdisjoint(page.later)}
        last = date.fromisoformat(
            max((s.date for page in pages for s in page.showings), default=str(self.today))
        )
        for page in pages:
            gave_up = (
                page.visit.purpose == "later" and page.visit.depth >= MOST_EMPTY_PAGES and not page.showings
            )
            is_over = gave_up and page.until >= str(last + EMPTY_DAYS_AT_THE_END)
            if page.until and (gave_up or page.until not in followed) and not is_over:
                ends.append(page.until)
        return Schedule(subject, tuple(sorted(days)), frozenset(unread), min(ends, default=END))

    def _menus(
        self,
        by_subject: dict[Place, list[Listing]],
        waiting: set[Place],
        spell: "_Speller",
        showings: list[Showing],
    ) -> Iterator[Menu]:
        found: dict[tuple[Place, Slot], set[str]] = defaultdict(set)
        unfinished = set(waiting)
        for subject, pages in by_subject.items():
            for page in pages:
                is_list = subject == Place() or page.visit.purpose == "list"
                for slot in SLOTS:
                    if page.lists[slot] and (is_list or slot == page.leads_to):
                        owner = Place() if is_list else subject
                        found[owner, slot].update(spell.name(slot, name) for name in page.lists[slot])
                        unfinished |= set() if self.open.keys().isdisjoint(page.rest) else {owner}
                    elif page.visit.purpose == "guess" and subject.get(slot) and page.is_schedule:
                        found[Place(), slot].add(subject.get(slot))
                if is_list and not page.understood and not any(page.offers.values()):
                    unfinished.add(Place())  # its times may be of films that no list names
        for place in {Place(each.movie, each.theatre) for each in showings}:
            for subject in subjects_around(place):
                for slot in SLOTS:
                    if place.get(slot) not in found.get((subject, slot), [place.get(slot)]):
                        del found[subject, slot]
        for (subject, slot), names in found.items():
            if subject not in unfinished:
                yield Menu(
                    subject, slot, frozenset(spell.known(slot, names) if subject == Place() else names)
                )


def _template(subject: Place) -> Template:
    return bool(subject.movie), bool(subject.theatre)


def _partial_templates(
    schedules: dict[Place, Schedule],
    read: dict[Place, set[tuple[str, ...]]],
    showings: list[Showing],
    today: str,
) -> Iterator[tuple[Template, Place]]:
    """A page that lacks a showing which it should have casts doubt on all pages of its kind."""
    first = {subject: min(keys)[:2] for subject, keys in read.items() if keys}
    for each in showings:
        for subject in subjects_around(Place.of(each)):
            is_claimed = subject in first and schedules[subject].covers(each.date)
            if is_claimed and (each.date, each.time, each.movie) not in read[subject]:
                may_have_started = each.date <= today and (each.date, each.time) < first[subject]
                if not may_have_started:
                    yield _template(subject), subject


def _merged(one: Showing, other: Showing) -> Showing:
    return replace(
        one,
        price=one.price or other.price,
        sold_out=one.sold_out or other.sold_out,
        seats=one.seats or other.seats,
        url=one.url or other.url,
    )


def _spellings(names: Counter[str] | Mapping[str, Facts]) -> dict[str, str]:
    """One page may write in capitals, or in running text, what another writes as a name."""
    best: dict[str, str] = {}
    for name in names:
        known = best.setdefault(name.casefold(), name)
        if known.isupper() or known[:1].islower():
            best[name.casefold()] = known if name.isupper() or name[:1].islower() else name
    return best


def _with_their_towns(theatres: Mapping[str, Facts]) -> dict[str, str]:
    return {f"{name}, {facts['city']}": name for name, facts in theatres.items() if "city" in facts}


class _Speller:
    """Writes names as the directory does, and fills in what a page leaves unsaid."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._names = {"movie": _spellings(directory.films), "theatre": _spellings(directory.theatres)}
        longer = _with_their_towns(directory.theatres)
        self._names["theatre"] |= {spelling.casefold(): name for spelling, name in longer.items()}
        self._only_theatre = next(iter(directory.theatres)) if len(directory.theatres) == 1 else ""

    def name(self, slot: Slot, name: str) -> str:
        return self._names[slot].get(name.casefold(), name)

    def known(self, slot: Slot, names: set[str]) -> set[str]:
        return names.intersection(self._names[slot].values())

    def place(self, place: Place) -> Place:
        return Place(self.name("movie", place.movie), self.name("theatre", place.theatre))

    def showing(self, showing: Showing) -> Showing:
        movie = self.name("movie", showing.movie)
        theatre = self.name("theatre", showing.theatre) or self._only_theatre
        city = self._directory.city_of(theatre) or showing.city
        is_same = (movie, theatre, city) == (showing.movie, showing.theatre, showing.city)
        return showing if is_same else replace(showing, movie=movie, theatre=theatre, city=city)
