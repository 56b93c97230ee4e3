"""On sites that share no markup with the mirror and publish no rules, it books or gives the link."""

from dataclasses import replace
from itertools import count

import pytest

from policy.assistant import Choice, Tools
from policy.cinema.conversation import Conversation
from policy.cinema.decide import Policy
from policy.dialogue.state import Position, State
from policy.env.browser import InProcessBrowser
from policy.env.episode import MemoryLedger
from policy.language.meaning import Intent, Meaning, Mention
from policy.pages.crawl import crawl
from policy.pages.labels import Label
from policy.schema.showing import Place
from sitemirror.layouts import layout_named
from sitemirror.simulation import draw_site
from tests.support.cinemas import film_first, forms, house_first, schedules
from tests.support.cinemas.base import FILMS, NOW, WsgiCinema
from tests.support.plain_cinema import PlainCinema
from worker.page import Action

SITES = [*schedules.SITES, *film_first.SITES, *house_first.SITES, *forms.SITES]
YES = Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)


WISHES = {
    "movie": "2046",
    "theatre": "The Corn Exchange",
    "date": "2027-06-09",
    "time": "20:05",
    "tickets": "3",
}


@pytest.fixture
def book(shipped):
    """The acts of the replies to a full order and to a yes."""
    network = shipped[0]
    policy = Policy(network.decider)

    def book(site, **wishes):
        programme = crawl(InProcessBrowser(site), network.reader.label, NOW)
        conversation = Conversation(State(NOW, programme.directory), network.reader.label, programme)
        conversation.greet()
        tools, acts = Tools(InProcessBrowser(site), MemoryLedger()), {}
        mentions = tuple(Mention(slot, value, (value,)) for slot, value in wishes.items())
        for meaning in (Meaning(mentions, frozenset({Intent.BOOK})), YES):
            conversation.hear(meaning)
            steps = (conversation.do(policy.decide([conversation])[0].choice, tools) for _ in count())
            acts |= {act["act"]: act for act in next(step.reply for step in steps if step.reply).acts}
        return acts

    return book


@pytest.mark.parametrize("cinema", SITES)
def test_it_books_the_wished_showing_or_links_to_it(cinema, book):
    site = cinema()
    acts = book(site, **WISHES)
    assert "unavailable" not in acts
    if site.orders:
        assert site.orders == [
            {"film": "2046", "house": "The Corn Exchange", "day": "2027-06-09", "time": "20:05", "n": "3"}
        ]
        assert acts["confirm"]["order"]["total"] == "28.50"
        if cinema is schedules.DiaryCinema:  # its receipt speaks of no order and no code
            assert acts["handoff"]["reason"] == "unknown_outcome"
        else:
            assert acts["booked"]["order"]["code"] in site.done(site.orders[0])
    else:
        assert (
            acts["link"]["order"].items()
            >= {slot: WISHES[slot] for slot in ("movie", "date", "time")}.items()
        )
        assert InProcessBrowser(site).open(acts["link"]["url"]).status == 200


@pytest.mark.parametrize("cinema", film_first.SITES)
def test_the_crawl_finds_every_film_of_a_list(cinema, shipped):
    programme = crawl(InProcessBrowser(cinema()), shipped[0].reader.label, NOW)
    assert {each.movie for each in programme.showings} == set(programme.directory.films) == set(FILMS)


def test_on_a_site_that_it_cannot_read_it_denies_nothing_and_asks_for_staff(book):
    class Pictured(film_first.SingleScreenCinema):
        def times(self, q):
            return f'<h1>{q["film"]}</h1><img src="/times.png">'

    site = Pictured()
    acts = book(site, **WISHES)
    assert ("unavailable" in acts, "handoff" in acts, site.orders) == (False, True, [])


def test_it_books_on_a_site_of_tables_and_one_script(book):
    cinema = PlainCinema(lambda: NOW)
    wishes = {"movie": "Local Hero", "theatre": "Pier Head Screen", "date": "2027-06-09", "time": "19:40"}
    acts = book(WsgiCinema(cinema.app), **wishes, tickets="2")
    (order,) = cinema.orders
    assert order.items() >= {**wishes, "tickets": 2, "code": acts["booked"]["order"]["code"]}.items()


def test_it_gives_no_summary_where_the_checkout_needs_a_card(book):
    class Strict(forms.RadioCinema):
        def check(self, q):
            return super().check(q).replace("<button>", '<input aria-label="Card number"><button>')

    site = Strict()
    acts = book(site, **WISHES)
    assert ("confirm" in acts, "link" in acts, site.orders) == (False, True, [])


def test_a_film_behind_a_cookie_wall_is_not_taken_for_the_whole_programme(shipped):
    site = draw_site(3, replace(layout_named("classic"), cookies="modal"))
    label, browser = shipped[0].reader.label, InProcessBrowser(site)
    programme = crawl(InProcessBrowser(site), label, site.now())
    film, address = next(iter(programme.film_pages.items()))
    conversation = Conversation(State(site.now(), programme.directory), label)
    wall = conversation.read(Action("open"), browser.open(address), Position(place=Place(film)))
    assert (wall.rows, conversation.state.notebook.covered) == ([], [])
    accept = Action("click", wall.page.snapshot, wall.usable(Label.DISMISS)[0])
    conversation.read(accept, browser.act(accept))
    assert {place.movie for place in conversation.state.notebook.covered} == {film}


def test_a_search_that_keeps_coming_back_to_the_home_page_is_given_up(shipped):
    site, label = draw_site(3, "classic"), shipped[0].reader.label
    programme = crawl(InProcessBrowser(site), label, site.now())
    film, other = list(programme.film_pages)[:2]
    conversation = Conversation(State(site.now(), programme.directory), label)
    conversation.hear(Meaning((Mention("movie", film, (film,)),), frozenset({Intent.BOOK})))
    tools, searching = Tools(InProcessBrowser(site), MemoryLedger()), []
    for _ in range(3):
        conversation.read(None, tools.browser.open(programme.film_pages[other]))
        conversation.do(Choice(action=Action("home")), tools)
        searching.append(conversation.view.subgoal is not None)
    assert searching == [True, True, False]
