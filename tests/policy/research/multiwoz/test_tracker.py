import pytest

from policy.research.multiwoz.state import State
from policy.research.multiwoz.templates import parse_message
from policy.research.multiwoz.tracker import track


@pytest.fixture
def after(database):
    def after(*lines, asked=(), venue=""):
        """The state after these messages. The last one answers a reply that asked and named as given."""
        state = State("key")
        for line in lines[:-1]:
            track(state, parse_message(line), database)
        state.asked = list(asked)
        if venue:
            state.topic.discuss(venue)
        track(state, parse_message(lines[-1]), database)
        return state

    return after


def test_wishes_add_up_and_can_change(after):
    state = after("hotel | a [price cheap] room in the [area north]", " | the [area east] instead")
    assert (state.domain, state.topic.wishes) == ("hotel", {"price": "cheap", "area": "east"})
    assert state.words == ["the", "<area>", "instead"]


def test_one_message_can_serve_both_domains(after):
    state = after("hotel restaurant | a [price cheap] hotel and an [price expensive] restaurant")
    assert state.domain == "hotel"
    assert [topic.wishes for topic in state.topics.values()] == [{"price": "cheap"}, {"price": "expensive"}]


def test_the_same_area_and_day_come_from_the_other_domain(after):
    state = after(" | [name elm view] on [day friday]", "restaurant | a table [area nearby], [day same day]")
    assert state.topic.wishes == {"area": "south", "day": "friday"}


def test_not_minding_applies_to_the_slot_named_or_else_asked(after):
    assert after("hotel | a room", "any | whatever", asked=["area"]).topic.wishes == {"area": "any"}
    assert after("hotel | a room", "any | any price", asked=["area"]).topic.wishes == {"price": "any"}


def test_a_bare_number_answers_the_question(after):
    assert after("hotel | a room", " | [people 3]", asked=["stay"]).topic.wishes == {"stay": "3"}
    assert after("hotel | a room", " | [people 3] people", asked=["stay"]).topic.wishes == {"people": "3"}


def test_a_hotel_is_a_type_only_beside_a_guesthouse(after):
    assert after("hotel | I need a [type hotel]").topic.wishes == {}
    assert after("hotel | a room", "book | book the [type hotel]", venue="elm view").topic.venue == "elm view"
    state = after("hotel | a room", "hotel | I'd rather have a hotel", venue="elm view")
    assert (state.topic.wishes, state.topic.venue) == ({"type": "hotel"}, "")


def test_a_name_overrides_wishes_and_a_later_wish_overrides_the_name(after):
    lines = ["restaurant | [food thai] food", " | [name luna rossa]"]
    assert after(*lines).topic.wishes == {"name": "luna rossa"}
    state = after(*lines, " | [food french] then")
    assert (state.topic.wishes, state.topic.venue) == ({"food": "french"}, "")


def test_a_declined_venue_no_longer_matches(after, database):
    state = after("restaurant | [food italian]", "another | something else", venue="luna rossa")
    assert [venue["name"] for venue in state.matches("restaurant", database)] == ["porto fino"]


@pytest.mark.parametrize(
    ("line", "goes_ahead"),
    [
        ("affirm | yes", True),
        ("book | reserve it", True),
        ("deny | no, [day friday]", True),
        ("deny | no", False),
        ("affirm ask:phone | ok, and its phone?", False),
        ("book | don't book it for [day friday]", False),
        ("book | book me a taxi", False),
        ("affirm | yes, but wait", False),
    ],
)
def test_only_a_clear_wish_lets_a_booking_go_ahead(after, line, goes_ahead):
    assert after(" | [name elm view]", line, asked=["booking"]).go_ahead is goes_ahead
