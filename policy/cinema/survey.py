"""Surveys a site: crawls it for its names, then looks up a few real showings and the ticket limit."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from policy.dialogue.observe import listed_showings, take_in
from policy.dialogue.state import State
from policy.pages.crawl import Crawl
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.name_votes import KINDS
from policy.pages.reading import Labeller, Reading
from policy.schema.showing import Showing
from worker.page import Action, Browser, BrowserUnavailableError, Page

SAMPLED_PAGES = 4
SAMPLES_A_PAGE = 6
DEEPEST_SHOWTIMES = 3
STEPS_IN_A_PICKER = 3  # the day, the time and the button


class _Sampler:
    """Goes down to showtimes as a conversation would."""

    def __init__(self, browser: Browser, label: Labeller, state: State, home: Page) -> None:
        self.browser, self.label, self.state, self.home = browser, label, state, home

    def _read(self, before: Reading | None, action: Action, page: Page) -> Reading:
        return take_in(self.state, before, action, page, self.label(page, self.state.directory))

    def _click(self, reading: Reading, index: int) -> Reading:
        action = Action("click", reading.page.snapshot, index)
        return self._read(reading, action, self.browser.act(action))

    def _book(self, reading: Reading, showing: Showing) -> Reading:
        """Goes no further than the page after the listings; the guard holds back any purchase."""
        for _ in range(STEPS_IN_A_PICKER):
            index = listed_showings(reading, self.state.position.place).get(showing)
            if index is None:
                break
            element = reading.page.elements[index]
            if element.form in reading.pickers and reading.page.forms[element.form].method != "get":
                break  # with a count on it, such a form might book
            if element.options:
                option = reading.pickers[element.form].option_for(index, showing)
                action = Action("select", reading.page.snapshot, index, option)
                reading = self._read(reading, action, self.browser.act(action))
            else:
                reading = self._click(reading, index)
        return reading

    def sample(self, url: str) -> None:
        """Note some showings of a later day, which stay on sale."""
        state = self.state
        reading = self._read(None, Action("back"), self.browser.open(url))
        for _ in range(DEEPEST_SHOWTIMES + 1):
            place, today = state.position.place, reading.today.isoformat()
            showings = {s: i for s, i in listed_showings(reading, place).items() if i is not None}
            later = [showing for showing in showings if showing.date > today]
            below = [Label.DATE] + [Label.THEATRE if place.movie else Label.MOVIE] * (not showings)
            onward = [
                index
                for label in below
                for index, values in reading.choices[label].items()
                if reading.page.elements[index].kind not in ("select", "field")
                and (label is not Label.DATE or min(values) > today)
            ] or ([] if showings else reading.usable(Label.NEXT))
            if later or not onward:
                break
            reading = self._click(reading, onward[0])
        else:
            return
        found = [showing for showing in later or showings if showing.seats is None] or later
        if found and state.directory.limit is None:
            count_page = self._book(reading, found[0])
            if count_page.stage != "browse":
                found[0] = replace(found[0], price=count_page.amount(Label.PRICE) or found[0].price)
            self._name_the_only_theatre(count_page)
        only = next(iter(state.directory.theatres), "")
        picked = [replace(each, theatre=each.theatre or only) for each in found]
        picked = picked[:: max(1, len(picked) // SAMPLES_A_PAGE)]
        state.directory = replace(state.directory, samples=(*state.directory.samples, *picked))

    def _name_the_only_theatre(self, count_page: Reading) -> None:
        """Listings that name no theatre are those of the one on the count page, or of the site's own name."""
        directory, page = self.state.directory, count_page.page
        mastheads = (
            each.text for each in self.home.elements[:2] if each.text and each.text in self.home.title
        )
        brand = next((text for text in mastheads if text in f"{page.title} {page.text}"), "")
        named = count_page.values(Label.THEATRE).items()
        name = next((name for index, name in named if Label.MOVIE not in count_page.labels[index]), brand)
        if name and not directory.theatres:
            city = count_page.first(Label.CITY) if name != brand else ""
            self.state.directory = directory.learn({}, {name: {"city": city} if city else {}})


def survey(browser: Browser, label: Labeller, now: datetime) -> Directory:
    """Raises BrowserUnavailableError if the site is down."""
    crawl = Crawl(browser, label, now)
    crawl.follow_lists(list(crawl.readings.values()))
    crawl.follow_unknown_links()
    crawl.follow_forms()
    crawl.follow_names()
    state = State(now, crawl.directory())
    links = crawl.name_votes().links
    starts = [
        url for kind in KINDS for url in links[kind].values() if url not in state.directory.blind_alleys
    ]
    starts = starts or [url for url, reading in crawl.readings.items() if reading.rows]
    sampler = _Sampler(browser, label, state, crawl.readings[crawl.home].page)
    for url in starts[:SAMPLED_PAGES]:
        with suppress(BrowserUnavailableError):
            sampler.sample(url)
    return replace(state.directory, surveyed=now.isoformat())
