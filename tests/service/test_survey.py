"""Instances share one crawl through a real Redis. The site is in this process, with its true labels."""

import json
import threading
import time
import uuid
from contextlib import closing
from functools import partial
from itertools import pairwise

import pytest
from redis import Redis

from policy.env.browser import InProcessBrowser
from policy.env.pages import true_labels
from policy.pages.labels import Label
from policy.pages.profile import SiteProfile
from policy.pages.programme import Programme
from policy.schema.showing import Place
from service.settings import Settings
from service.store import open_store
from service.store.profiles import Profiles
from service.survey import Surveyor
from tests.support.cinemas.base import NOW
from tests.support.marked import Pages, marked, showtime
from worker.site_rules import WELL_KNOWN, RequestRule, published_rules


class Cinema(Pages):
    """A site, the pool of browsers that reach it, and the model that reads it."""

    def __init__(self):
        super().__init__({})
        self.programme, self.on_read = Programme(), lambda: None
        self.sell("Heat")

    def sell(self, *titles):
        self.pages = {
            f"/{each}": marked(each, "movie", "h1") + marked("2027-06-09", "date") + showtime("19:30")
            for each in titles
        }
        self.pages["/"] = "".join(marked(each, "movie", href=f"/{each}") for each in titles)
        self.pages[WELL_KNOWN] = json.dumps({"version": 1, "listings_version": " ".join(titles)})

    def browser(self, name, epoch, rules):
        self.tab = InProcessBrowser(self, rules=rules)
        return self.tab

    def release(self, name):
        pass

    def published_rules(self):
        return published_rules(self.pages[WELL_KNOWN])

    def label(self, page, directory):
        self.on_read()
        return true_labels(self.tab, page)

    def now(self):
        return NOW


@pytest.fixture
def cinema():
    return Cinema()


@pytest.fixture
def instance(cinema, redis_url, tmp_path):
    settings = Settings(site_url=f"http://{uuid.uuid4().hex}.test", data_dir=tmp_path)
    with closing(open_store(settings)) as store, Redis.from_url(redis_url) as redis:
        profiles = Profiles(store.database, settings.site_url)
        yield partial(Surveyor, settings, cinema, redis, profiles, threading.Event())


def test_a_crawl_gives_way_to_a_rush_but_goes_on(cinema, instance, monkeypatch):
    monkeypatch.setattr("service.survey.LONGEST_PAUSE_SECONDS", 0.2)
    surveyor, moments = instance(), []
    cinema.on_read = lambda: (moments.append(time.monotonic()), surveyor.note_rush())
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme.finished
    assert min(later - earlier for earlier, later in pairwise(moments[:3])) >= 0.2


def test_instances_share_one_crawl(cinema, instance):
    first, second = instance(), instance()
    assert first.programme is None
    cinema.on_read = partial(second.crawl_if_due, cinema)  # it must not start a crawl beside the first
    first.crawl_if_due(cinema)
    requests = len(cinema.requests)
    second.crawl_if_due(cinema)
    assert len(cinema.requests) == requests and cinema.requests.count(("GET", "/Heat")) == 1
    assert second.programme == first.programme and first.programme.covers(Place())


def test_changed_listings_end_all_claims_at_once_and_are_read_again(cinema, instance):
    surveyor = instance()
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme.covers(Place("Up"))
    cinema.sell("Heat", "Up")
    assert not surveyor.programme.covers(Place("Up")) and "Heat" in surveyor.programme.directory.films
    restarted = instance()
    restarted.sync()
    assert not restarted.programme.covers(Place("Up"))
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme.within(Place("Up")) and surveyor.programme.covers(Place())


def test_a_crawl_that_the_listings_overtake_is_dropped(cinema, instance):
    surveyor = instance()
    cinema.on_read = partial(cinema.sell, "Up")
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme is None
    surveyor.crawl_if_due(cinema)
    assert list(surveyor.programme.directory.films) == ["Up"]


def test_a_new_profile_reaches_the_next_crawl(cinema, instance):
    surveyor = instance()
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme.can == "link"
    profile = SiteProfile(requests=(RequestRule("POST", "/buy", "purchase"),)).corrected("h2", (Label.MOVIE,))
    surveyor.profiles.change(lambda _: profile, "ada", "Imported")
    surveyor.sync()
    surveyor.crawl_if_due(cinema)
    assert surveyor.programme.can == "book"
    assert surveyor.programme.directory.examples == {"h2": {Label.MOVIE}}


def test_a_site_that_is_down_is_named_as_the_cause_and_its_last_programme_stays(cinema, instance):
    surveyor = instance()
    surveyor.crawl_if_due(cinema)
    cinema.pages["/"] = 503
    surveyor.ask_again()
    surveyor.crawl_if_due(cinema)
    assert "503" in surveyor.failure and surveyor.programme.within(Place("Heat"))
