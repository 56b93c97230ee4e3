"""The shipped network books on sites that share no markup with the mirror."""

import pytest

from policy.assistant import Tools
from policy.cinema.conversation import MOST_STEPS, Conversation
from policy.cinema.decide import Policy
from policy.dialogue.state import State
from policy.env.browser import InProcessBrowser
from policy.env.episode import MemoryLedger
from policy.env.teacher import teach
from policy.language.meaning import Intent, Meaning, Mention
from policy.pages.crawl import crawl
from tests.support.cinemas import film_first, forms, house_first, schedules
from tests.support.cinemas.base import FILMS, NOW, WsgiCinema
from tests.support.plain_cinema import PlainCinema

SITES = [*schedules.SITES, *film_first.SITES, *house_first.SITES, *forms.SITES]
YES = Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)


@pytest.fixture(params=["teacher", "policy"])
def book(request, shipped):
    network = shipped[0]
    policy = Policy(network.decider)

    def choose(conversation):
        return teach(conversation) if request.param == "teacher" else policy.decide([conversation])[0].choice

    def book(site, **wishes):
        directory = crawl(InProcessBrowser(site), network.reader.label, NOW).directory
        conversation = Conversation(State(NOW, directory), network.reader.label)
        conversation.greet()
        tools = Tools(InProcessBrowser(site), MemoryLedger())
        mentions = tuple(Mention(slot, value, (value,)) for slot, value in wishes.items())
        for meaning in (Meaning(mentions, frozenset({Intent.BOOK})), YES):
            conversation.hear(meaning)
            assert any(conversation.do(choose(conversation), tools).reply for _ in range(MOST_STEPS))
        return conversation.state

    return book


@pytest.mark.parametrize("cinema", SITES)
def test_it_books_the_wished_showing(cinema, book):
    site = cinema()
    state = book(
        site, movie="2046", theatre="The Corn Exchange", date="2027-06-09", time="20:05", tickets="3"
    )
    assert set(state.directory.films) == set(FILMS)
    assert site.orders == [
        {"film": "2046", "house": "The Corn Exchange", "day": "2027-06-09", "time": "20:05", "n": "3"}
    ]
    (order,) = state.orders
    assert order.total.figure == "28.50"
    assert order.code in site.done(site.orders[0])


def test_it_books_on_a_site_of_tables_and_one_script(book):
    cinema = PlainCinema(lambda: NOW)
    wishes = {"movie": "Local Hero", "theatre": "Pier Head Screen", "date": "2027-06-09", "time": "19:40"}
    state = book(WsgiCinema(cinema.app), **wishes, tickets="2")
    (order,) = cinema.orders
    assert order.items() >= {**wishes, "tickets": 2, "code": state.orders[0].code}.items()


def test_it_gives_no_summary_where_the_checkout_needs_terms_accepted(book):
    class Strict(forms.RadioCinema):
        def check(self, q):
            return super().check(q).replace("<button>", '<input type="checkbox" required>I accept<button>')

    site = Strict()
    wishes = {"movie": "2046", "theatre": "The Corn Exchange", "date": "2027-06-09", "time": "20:05"}
    state = book(site, **wishes, tickets="3")
    assert (state.summary, site.orders) == (None, [])
    assert any("handoff" in said for said in state.talk.history)
