"""A bounded crawl of the site's own links, for its names and a few real showings."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from policy.agent.conversation import Labeller
from policy.agent.directory import Directory
from policy.agent.guard import judge
from policy.agent.labels import Label
from policy.agent.moves import HOME
from policy.agent.observe import listed_showings, take_in
from policy.agent.reading import Reading
from policy.agent.state import State
from worker.page import Action, Browser, Page

MOST_LIST_PAGES = 60
MOST_DETAIL_PAGES = 40
SAMPLED_PAGES = 4
SAMPLES_A_PAGE = 6
DEEPEST_SHOWTIMES = 3


class _Crawl:
    def __init__(self, browser: Browser, label: Labeller, now: datetime) -> None:
        self.browser, self.label = browser, label
        self.state = State(now, Directory())
        self.reading: Reading | None = None
        self.visited: set[str] = set()
        self.links: dict[Label, dict[str, str]] = {Label.MOVIE: {}, Label.THEATRE: {}}

    def read(self, action: Action | None, page: Page) -> Reading:
        state = self.state
        reading = self.reading = take_in(state, self.reading, action, page, self.label(page, state.directory))
        self.visited.add(page.url)
        for label, links in self.links.items():
            for index, names in reading.choices[label].items():
                if href := page.elements[index].href:
                    links.setdefault(next(iter(names)), href)
        return reading

    def open(self, url: str) -> Reading:
        self.state.position, self.reading = replace(self.state.position, url=""), None
        return self.read(Action("back"), self.browser.open(url))

    def click(self, reading: Reading, index: int) -> Reading:
        action = Action("click", reading.page.snapshot, index)
        return self.read(action, self.browser.act(action, judge(reading, action, None).permit))

    def lists(self) -> None:
        reading = self.read(HOME, self.browser.act(HOME))
        if banners := reading.usable(Label.DISMISS):
            reading = self.click(reading, banners[0])
        waiting: list[str] = []
        for _ in range(MOST_LIST_PAGES):
            indexes = [
                i
                for label in (Label.FILM_LIST, Label.THEATRE_LIST, Label.NEXT)
                for i in reading.usable(label)
            ]
            waiting += [reading.page.elements[i].href for i in indexes if i not in reading.later_dates]
            waiting = [url for url in waiting if url and url not in self.visited]
            if not waiting:
                return
            self.visited.add(waiting[0])
            reading = self.open(waiting[0])

    def details(self, label: Label, names: Iterable[str]) -> None:
        links = self.links[label]
        for url in [links[name] for name in names if name in links and links[name] not in self.visited][
            :MOST_DETAIL_PAGES
        ]:
            self.open(url)

    def sample(self, url: str, with_limit: bool) -> None:
        """Go down from a film's or a theatre's page to showtimes on a later day, which stay on sale."""
        reading = self.open(url)
        for _ in range(DEEPEST_SHOWTIMES):
            place, today = self.state.position.place, reading.today.isoformat()
            showings = {s: i for s, i in listed_showings(reading, place).items() if i is not None}
            later = [showing for showing in showings if showing.date > today]
            below = [Label.DATE] + [Label.THEATRE if place.movie else Label.MOVIE] * (not showings)
            onward = [
                index
                for label in below
                for index, values in reading.choices[label].items()
                if reading.page.elements[index].kind != "select"
                and (label is not Label.DATE or min(values) > today)
            ]
            if later or not onward:
                break
            reading = self.click(reading, onward[0])
        else:
            return
        found = [showing for showing in later or showings if showing.seats is None]
        picked = found[:: max(1, len(found) // SAMPLES_A_PAGE)]
        self.state.directory = replace(self.state.directory, samples=(*self.state.directory.samples, *picked))
        if with_limit and found:
            self.click(reading, showings[found[0]])


def survey(browser: Browser, label: Labeller, now: datetime) -> Directory:
    """Read the film and theatre lists, and open single pages for what the lists leave out."""
    crawl = _Crawl(browser, label, now)
    crawl.lists()
    directory = crawl.state.directory
    if not directory.films:
        crawl.details(Label.THEATRE, directory.theatres)
    if not directory.theatres or not directory.genres:
        crawl.details(Label.MOVIE, directory.films)
    if not crawl.state.directory.cities:
        crawl.details(Label.THEATRE, crawl.state.directory.theatres)
    starts = list((crawl.links[Label.MOVIE] or crawl.links[Label.THEATRE]).values()) or [crawl.state.home_url]
    for url in starts[:SAMPLED_PAGES]:
        crawl.sample(url, with_limit=crawl.state.directory.limit is None)
    return replace(crawl.state.directory, surveyed=now.isoformat())
