"""Decides which of the texts that a crawl met are films and which theatres.

One label can be wrong, so every page has a vote, and a link is judged by the page that it leads to.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from policy.pages.labels import Label
from policy.pages.names import SITE_WORDS, has_name, in_the_chain, is_like_a_person, theatre_at_start
from policy.pages.reading import Reading
from policy.pages.scopes import markup_of, shared_depth

KINDS = (Label.MOVIE, Label.THEATRE)
LISTS = {Label.MOVIE: Label.FILM_LIST, Label.THEATRE: Label.THEATRE_LIST}
# A vote is a number: positive for a film, negative for a theatre.
_SIGN = {Label.MOVIE: 1, Label.THEATRE: -1}
_OPTION_WEIGHT = 3  # a select is labelled by all its options at once, so it is seldom wrong
_VAGUE = frozenset({Label.CITY, Label.FILM_LIST, Label.THEATRE_LIST, Label.GENRE, Label.FORMAT})


@dataclass(frozen=True, slots=True)
class Link:
    name: str
    href: str
    vote: int  # by its own label; 0 without one


def leads_on(reading: Reading, kind: Label) -> bool:
    """Whether a film's or a theatre's page has showtimes, or a way to them."""
    other = Label.THEATRE if kind is Label.MOVIE else Label.MOVIE
    return bool(
        reading.rows or reading.offered(Label.DATE) or reading.offered(other) or reading.usable(Label.NEXT)
    )


def runs_of_links(reading: Reading) -> list[list[Link]]:
    """The links that may name a film or a theatre, list by list."""
    elements = reading.page.elements
    links = {
        index: Link(element.text, element.href, 0)
        for index, element in enumerate(elements)
        if element.href and element.text and reading.labels[index] <= _VAGUE
    }
    for kind in KINDS:
        for index, names in reading.choices[kind].items():
            if elements[index].href:
                links[index] = Link(next(iter(names)), elements[index].href, _SIGN[kind])
    by_markup: dict[object, list[list[int]]] = {}
    for index in sorted(links):
        runs = by_markup.setdefault(markup_of(elements[index]), [[]])
        if runs[-1] and _starts_another_list(reading, runs[-1], index):
            runs.append([])
        runs[-1].append(index)
    return [[links[index] for index in run] for runs in by_markup.values() for run in runs]


def _starts_another_list(reading: Reading, run: list[int], index: int) -> bool:
    elements, last = reading.page.elements, run[-1]
    if any(elements[between].heading and not reading.labels[between] for between in range(last + 1, index)):
        return True
    depth = shared_depth(elements[last], elements[index])
    return len(run) > 1 and depth < shared_depth(elements[run[0]], elements[last])


class NameVotes:
    def __init__(self, readings: Mapping[str, Reading], home: str) -> None:
        """`readings` are by the address that was asked for."""
        self._readings, self._home = readings, home
        self.links: dict[Label, dict[str, str]] = {kind: {} for kind in KINDS}
        self._subjects: dict[str, tuple[str, Label]] = {}  # by the address of their page
        self._on_home_page = {each.href for each in readings[home].page.elements}
        self._listed_as = self._votes_of_lists()
        for reading in readings.values():
            for run in runs_of_links(reading):
                self._judge(run)
        self._keep_one_kind_a_name()
        self.names = {kind: dict.fromkeys(self.links[kind]) for kind in KINDS}
        linked = [name for kind in KINDS for name in self.links[kind]]
        votes: Counter[str] = Counter()
        vouched: dict[str, None] = {}
        for url, reading in readings.items():
            for name, vote, has_evidence in self._mentions(url, reading):
                votes[name] += vote
                vouched |= {name: None} if has_evidence else {}
        if self._seldom_names_a_theatre() or self._has_directors_for_theatres():
            vouched = {name: None for name in vouched if votes[name] >= 0}
        places = [*self.links[Label.THEATRE], *(name for name in vouched if votes[name] < 0)]
        for name in vouched:
            if name not in linked and not (votes[name] < 0 and theatre_at_start(name, places)):
                self.names[Label.MOVIE if votes[name] >= 0 else Label.THEATRE][name] = None
        self.decoys = tuple(name for name in votes if not (name in vouched or name in linked))

    def _keep_one_kind_a_name(self) -> None:
        """A link to one film at one theatre can be taken for either, so all links with a name decide."""
        votes = Counter(self._subjects.values())
        for name in self.links[Label.MOVIE].keys() & self.links[Label.THEATRE].keys():
            films, theatres = (votes[name, kind] for kind in KINDS)
            if films != theatres:
                del self.links[Label.MOVIE if films < theatres else Label.THEATRE][name]

    def _seldom_names_a_theatre(self) -> bool:
        """Where no theatre is offered and few films' pages name one, those few were misread."""
        if self.links[Label.THEATRE] or any(each.offered(Label.THEATRE) for each in self._readings.values()):
            return False
        pages = {film: self._readings.get(url) for film, url in self.links[Label.MOVIE].items()}
        named = [
            any(row.theatre or not has_name(row.movie or film, film) for row, _ in page.rows)
            for film, page in pages.items()
            if page and page.rows
        ]
        return sum(named) * 2 < len(named)

    def _has_directors_for_theatres(self) -> bool:
        """Names like a person's, one to each film and never linked, are who made it."""
        pairs = {(row.movie, row.theatre) for each in self._readings.values() for row, _ in each.rows}
        films, names = ({pair[side] for pair in pairs} for side in (0, 1))
        one_each = len(films) == len(names) == len(pairs) > 2 and not self.links[Label.THEATRE]
        return one_each and all(map(is_like_a_person, names))

    def _votes_of_lists(self) -> Counter[str]:
        """For each address, a vote from the page that "Films" or "Theatres" leads to, if it links there."""
        home, votes = self._readings[self._home], Counter[str]()
        for kind, label in LISTS.items():
            for url in {home.page.elements[index].href for index in home.usable(label)} - {self._home}:
                if url in self._readings:
                    there = self._readings[url]
                    for href in {there.page.elements[i].href for each in KINDS for i in there.choices[each]}:
                        votes[href] += _SIGN[kind]
        return votes

    def _judge(self, run: list[Link]) -> None:
        links = [link for link in run if link.href != self._home and not SITE_WORDS.fullmatch(link.name)]
        votes = {link: self._vote(link) for link in links}
        cast = [vote for vote in votes.values() if vote]
        lean = fmean(cast) if cast else 0
        opened = [link for link in links if link.href in self._readings and votes[link]]
        for link, vote in votes.items():
            full_name = self._name_in_the_chain(link)
            kind = Label.MOVIE if (vote + 2 * lean or link.vote) > 0 and not full_name else Label.THEATRE
            if vote and link.href not in self._subjects and self._is_borne_out(link, kind, opened):
                name = full_name or link.name
                self._subjects[link.href] = name, kind
                self.links[kind].setdefault(name, link.href)

    def _name_in_the_chain(self, link: Link) -> str:
        """A chain's link may say "Salem" where the page that it leads to says "Roxy Salem"."""
        page = self._readings.get(link.href)
        if page is None:
            return ""
        full = in_the_chain(page.page, link.name).lower()
        return next((name for name in page.stated(Label.THEATRE).values() if name.lower() == full), "")

    def _vote(self, link: Link) -> float:
        page = self._readings.get(link.href)
        title = self._title(page, link.name) if page else None
        if page is None or title is None:
            return link.vote
        own = sum(_SIGN[kind] for kind in KINDS if kind in page.labels[title])
        films = {row.movie for row, _ in page.rows if row.movie and not has_name(row.movie, link.name)}
        theatres = {
            row.theatre for row, _ in page.rows if row.theatre and not has_name(row.theatre, link.name)
        }
        if not (link.vote or own):
            return float(bool(page.rows) and not films)  # showtimes are of some film
        # A film's page names theatres and a theatre's names films. The weights leave no ties.
        company = 1.5 * (bool(theatres) - bool(films)) if films or theatres else bool(page.rows) / 2
        return 1.1 * link.vote + own + company + 0.9 * self._listed_as[link.href]

    @staticmethod
    def _title(reading: Reading, name: str) -> int | None:
        """The element with which a page says that it is about this name."""
        for index, element in enumerate(reading.page.elements):
            is_named = not reading.labels[index].isdisjoint(KINDS)
            if not element.href and (element.text == name or (is_named and has_name(element.text, name))):
                return index
        return None

    def _is_borne_out(self, link: Link, kind: Label, opened: list[Link]) -> bool:
        page = self._readings.get(link.href)
        if page is None:
            return not opened or any(self._is_borne_out(each, kind, []) for each in opened)
        title = self._title(page, link.name)
        if title is None:
            listed_there = link.name in page.values(kind).values()
            return bool(page.rows) and (listed_there or not any(getattr(row, kind) for row, _ in page.rows))
        # A page that only lists theatres which the home page lacks is a town's.
        lists_more = set(page.offered(kind)) - {link.name, *self._readings[self._home].offered(kind)}
        is_a_town = kind is Label.THEATRE and lists_more and link.href in self._on_home_page
        return leads_on(page, kind) or (bool(link.vote) and kind in page.labels[title] and not is_a_town)

    def _mentions(self, url: str, reading: Reading) -> Iterator[tuple[str, int, bool]]:
        """Each name on the page, its vote, and whether showtimes or facts go with it."""
        subject, subject_kind = self._subjects.get(url, ("", None))
        for kind in KINDS:
            with_times = {getattr(row, kind) for row, _ in reading.rows}
            options = {
                name
                for index, names in reading.choices[kind].items()
                if not reading.page.elements[index].href
                for name in names
            }
            for name, facts in reading.facts(kind).items():
                if subject and has_name(name, subject) and kind is subject_kind:
                    continue
                vote = -2 * _SIGN[subject_kind] if subject_kind and name in with_times else 0
                has_facts = bool(facts.keys() - {"synopsis"})
                weight = _OPTION_WEIGHT if name in options else 1
                yield name, vote + weight * _SIGN[kind], name in with_times or name in options or has_facts
