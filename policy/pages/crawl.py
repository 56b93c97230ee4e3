"""A bounded walk over the site's own links, for its names and the ways to its lists."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.name_votes import KINDS, LISTS, NameVotes, leads_on, runs_of_links
from policy.pages.names import in_the_chain
from policy.pages.reading import Labeller, Reading
from worker.page import Action, Browser, BrowserUnavailableError, Form, Page, Verb

MOST_PAGES = 250
MOST_LIST_PAGES = 120
MOST_UNKNOWN_LINKS = 24
MOST_DETAIL_PAGES = 40
MOST_DAYS = 7
MOST_OPTIONS = 12
TRIED_OF_A_KIND = 2  # pages opened to learn what such pages hold
# Files, and addresses that may do something though they are only fetched.
_LEFT_ALONE = re.compile(
    r"(?i)\.(pdf|jpe?g|png|gif|svg|ics|zip|mp[34]|csv|xml|rss)\b"
    r"|(?<![a-z])(log.?(out|off)|sign.?out|cancel|delete|remove|reset|clear|unsubscribe|admin|confirm|checkout)(?![a-z])"
)


def _only_fetches(form: Form) -> bool:
    return form.method == "get" and not _LEFT_ALONE.search(urlsplit(form.action).path)


def _form_choices(reading: Reading) -> Iterator[tuple[Label, str, int, str]]:
    """The places that GET forms offer: each one's kind, its value, the control, and a select's option."""
    page = reading.page
    for kind, choices in reading.choices.items():
        found = [
            (kind, value, index, option)
            for index, options in choices.items()
            if page.elements[index].kind in ("select", "field", "button") and page.elements[index].form >= 0
            if _only_fetches(page.forms[page.elements[index].form])
            for value, option in options.items()
        ]
        yield from found[: MOST_DAYS if kind is Label.DATE else MOST_OPTIONS]


def _one_spelling(names: list[str]) -> list[str]:
    """One page may write in capitals, or in running text, what another writes as a name."""
    best_first = sorted(names, key=lambda name: name.isupper() or name[:1].islower())
    kept = {name.casefold(): name for name in reversed(best_first)}
    return [name for name in names if kept[name.casefold()] == name]


class Crawl:
    """Reads every page first with no names known, so that an early mistake can't spread."""

    def __init__(self, browser: Browser, label: Labeller, now: datetime) -> None:
        self.browser, self.label, self.today = browser, label, now.date()
        self.known = Directory()
        home = self.read(browser.act(Action("home")))
        if banners := home.usable(Label.DISMISS):
            action = Action("click", home.page.snapshot, banners[0])
            browser.act(action)
            home = self.read(browser.act(Action("home")))
        self.home = home.page.url
        self.readings = {self.home: home}  # by the address that was asked for
        self._asked = {self.home}

    def read(self, page: Page) -> Reading:
        return Reading(page, self.label(page, self.known), self.known, self.today)

    def name_votes(self) -> NameVotes:
        return NameVotes(self.readings, self.home)

    def visit(self, urls: Iterable[str], most: int) -> list[Reading]:
        """The pages of the listings among the first few of these addresses that are new."""
        found = []
        new = [url for url in dict.fromkeys(urls) if url not in self._asked and self._is_page_of_site(url)]
        for url in new[: min(most, MOST_PAGES - len(self._asked))]:
            self._asked.add(url)
            if (page := self._fetch(url)) and (reading := self.read(page)).stage == "browse":
                self.readings[url] = reading
                found.append(reading)
        return found

    def _is_page_of_site(self, url: str) -> bool:
        address, is_fragment, _ = url.partition("#")
        return urlsplit(url)[:2] == urlsplit(self.home)[:2] and not (is_fragment and address in self._asked)

    def _fetch(self, url: str) -> Page | None:
        try:
            page = self.browser.open(url)
        except BrowserUnavailableError:
            self.browser.open(self.home)  # one broken page is no reason to stop, but a site that is down is
            return None
        return None if page.fault or page.status >= 400 else page

    def follow_lists(self, readings: list[Reading]) -> None:
        """Open the lists that these pages link to, and every further page of those."""
        left = MOST_LIST_PAGES
        while readings and left > 0:
            urls = [
                reading.page.elements[index].href
                for reading in readings
                for label in (*LISTS.values(), Label.NEXT)
                for index in reading.usable(label)
                if index not in reading.later_dates
            ]
            readings = self.visit(urls, left)
            left -= len(readings)

    def follow_unknown_links(self) -> None:
        """Links that the reader made nothing of, those in a list of names first."""
        runs = [run for reading in self.readings.values() for run in runs_of_links(reading)]
        runs.sort(key=lambda run: not any(link.vote for link in run))
        home = self.readings[self.home]
        is_a_menu = not any(home.having(label) for label in (*KINDS, Label.TIME))
        filters = {r.page.elements[i].href for r in self.readings.values() for i in r.usable(Label.CITY)}
        urls = [
            link.href
            for run in runs
            for link in run
            if not link.vote
            and (is_a_menu or link.href not in filters)
            and not _LEFT_ALONE.search(f"{link.name} {' '.join(urlsplit(link.href)[2:4])}")
        ]
        self.follow_lists(self.visit(urls, MOST_UNKNOWN_LINKS))

    def follow_forms(self) -> None:
        """Where no link leads to a film or a theatre, try the selects and buttons that may."""
        sent: set[tuple[Label, str]] = set()
        unread = list(self.readings.items())
        while unread and not any(self.name_votes().links.values()):
            known = set(self.readings)
            for url, reading in unread:
                for kind, value, index, option in _form_choices(reading):
                    if (kind, value) not in sent and len(self._asked) < MOST_PAGES:
                        sent.add((kind, value))
                        with suppress(BrowserUnavailableError):  # the next fetch tells if the site is down
                            self._send(url, reading, index, option)
            unread = [(url, each) for url, each in self.readings.items() if url not in known]

    def _send(self, url: str, reading: Reading, index: int, option: str) -> None:
        page = reading.page
        form = page.elements[index].form
        buttons = [each for each in reading.usable(Label.APPLY) if page.elements[each].form == form]
        opened = self._fetch(url) if buttons or not option else None
        if opened is None or opened.snapshot != page.snapshot:
            return
        if option:
            verb: Verb = "select" if page.elements[index].options else "type"
            opened = self.browser.act(Action(verb, page.snapshot, index, option))
        there = self.browser.act(Action("click", opened.snapshot, buttons[0] if option else index))
        self._asked.add(there.url)
        if not there.fault and (found := self.read(there)).stage == "browse":
            self.readings.setdefault(there.url, found)

    def follow_days(self, readings: Iterable[Reading]) -> None:
        """Films that are named only beside their showtimes may not play on the first day."""
        readings = list(readings)
        tabs = [
            [each.page.elements[i].href for i in each.usable(Label.DATE)][:MOST_DAYS] for each in readings
        ]
        self.follow_lists(self.visit((url for urls in tabs for url in urls), MOST_DETAIL_PAGES))
        one_by_one = [each for each, urls in zip(readings, tabs, strict=True) if not urls]
        for _ in range(MOST_DAYS):
            next_days = (each.page.elements[i].href for each in one_by_one for i in each.later_dates)
            one_by_one = self.visit(next_days, MOST_OPTIONS)

    def follow_names(self) -> None:
        """Open a few films' and theatres' own pages, or all if they tell what the lists leave out."""
        before = list(self.readings.values())
        listed = self.name_votes().links
        if not listed[Label.MOVIE]:
            self.follow_days(
                reading for reading in before if not reading.offered(Label.THEATRE) or reading.rows
            )
        for kind, other, fact in (
            (Label.THEATRE, Label.MOVIE, Label.CITY),
            (Label.MOVIE, Label.THEATRE, Label.GENRE),
        ):
            urls = list(listed[kind].values())
            tried = self.visit(urls, TRIED_OF_A_KIND)
            lacking = [label for label in (other, fact) if not any(each.having(label) for each in before)]
            tell_more = any(each.having(label) for each in tried for label in lacking)
            if tell_more or not any(leads_on(each, kind) for each in tried):
                tried += self.visit(urls, MOST_DETAIL_PAGES)
            if other in lacking:
                self.follow_lists(tried)
                self.follow_days(tried if other is Label.MOVIE or len(tried) < MOST_DAYS else ())
        kept = self.name_votes().links
        if any(listed[kind].keys() - kept[kind].keys() for kind in KINDS):
            self.follow_names()  # some were towns or the like, with the real names behind them

    def directory(self) -> Directory:
        """Settle the linked names, which are surest, then the others, reading again after each."""
        first = self.name_votes()
        self._learn(first.links if any(first.links.values()) else first.names)
        self.follow_lists([each for each in self._read_again() if not each.rows])
        second = self.name_votes()
        self._learn(second.names)
        self._read_again()
        last = self.name_votes()
        self.known = Directory({name: {} for name in self.known.films}, self.known.theatres)
        self._learn(last.names)
        decoys = {*first.decoys, *second.decoys, *last.decoys}.difference(
            self.known.films, self.known.theatres
        )
        return replace(
            self.known,
            decoys=tuple(sorted(decoys)),
            signposts=self._signposts(last),
            blind_alleys=self._blind_alleys(last),
        )

    def _read_again(self) -> list[Reading]:
        self.readings = {url: self.read(each.page) for url, each in self.readings.items()}
        return list(self.readings.values())

    def _learn(self, names: Mapping[Label, Collection[str]]) -> None:
        """Take these names, with all that the pages say of them."""
        settled = {*self.known.films, *self.known.theatres}
        home, in_full = self.readings[self.home].page, {*self.known.theatres, *names[Label.THEATRE]}
        new = ([name for name in names[kind] if name not in settled] for kind in KINDS)
        films, theatres = (
            _one_spelling([name for name in each if in_the_chain(home, name) not in in_full]) for each in new
        )
        known = self.known.learn({name: {} for name in films}, {name: {} for name in theatres})
        for reading in self.readings.values():
            known = known.learn(
                {name: facts for name, facts in reading.facts(Label.MOVIE).items() if name in known.films},
                {
                    name: facts
                    for name, facts in reading.facts(Label.THEATRE).items()
                    if name in known.theatres
                },
                [row.format for row, _ in reading.rows],
            )
        self.known = known

    def _signposts(self, name_votes: NameVotes) -> dict[str, Label]:
        """The home page's links that turned out to lead to more films or theatres."""
        home, found = self.readings[self.home], {}
        names = {href for links in name_votes.links.values() for href in links.values()}
        for index, element in enumerate(home.page.elements):
            there = self.readings.get(element.href)
            if there and element.href not in names and home.labels[index].isdisjoint(LISTS.values()):
                more = [kind for kind in KINDS if set(there.offered(kind)) - set(home.offered(kind))]
                if more or (there.rows and not home.rows):
                    found[element.href] = LISTS[more[0] if more and not there.rows else Label.MOVIE]
        return found

    def _blind_alleys(self, name_votes: NameVotes) -> tuple[str, ...]:
        """The films' or the theatres' own pages, on a site where none of those leads to showtimes."""
        found: list[str] = []
        for kind, links in name_votes.links.items():
            opened = [url for url in links.values() if url in self.readings]
            if not any(leads_on(self.readings[url], kind) for url in opened):
                found += opened
        return tuple(found)
