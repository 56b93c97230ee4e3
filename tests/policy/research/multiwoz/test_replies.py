import pytest

from policy.assistant import InvalidChoiceError
from policy.research.multiwoz.acts import Options, decode, encode
from policy.research.multiwoz.replies import compose
from policy.research.multiwoz.state import State

TABLE = {"day": "friday", "people": "2", "time": "18:30"}


def options(database, domain, venue="", go_ahead=False, **wishes):
    state = State("key", domain, go_ahead=go_ahead)
    state.topic.wishes, state.topic.venue = wishes, venue
    return Options(state, database)


def test_acts_are_flattened_in_sorted_order():
    acts = decode(["hotel", "request", "parking", "hotel", "inform", "price", "hotel", "inform", "address"])
    assert " ".join(encode(acts)) == "hotel inform address price request parking"


@pytest.mark.parametrize("tokens", ["", "hotel", "inform name", "hotel area", "general inform", "hotel sing"])
def test_ill_formed_tokens_are_refused(tokens):
    with pytest.raises(InvalidChoiceError):
        decode(tokens.split())


@pytest.mark.parametrize(
    ("tokens", "wishes", "text"),
    [
        (
            "hotel inform choice request price",
            {"area": "north"},
            "I found 3 places to stay in the north. Which price range would you like?",
        ),
        (
            "booking inform hotel recommend area name parking stars",
            {"price": "expensive"},
            "That's The Cedar Hotel. It is a 4-star hotel in the centre with free parking. Shall I book it?",
        ),
        (
            "general reqmore hotel inform phone postcode",
            {"venue": "elm view"},
            "For Elm View, the phone number is 01632960005 and the postcode is ZZ1 5AB. "
            "Is there anything else I can do for you?",
        ),
        (
            "hotel nooffer request area",
            {"area": "west", "type": "guesthouse"},
            "Sorry, I can't find any guesthouses in the west. Shall I try another area?",
        ),
        ("hotel select", {"stars": "4", "area": "north"}, "Would you prefer Birch Lodge or Fern Cottage?"),
    ],
)
def test_replies_read_as_sentences(database, tokens, wishes, text):
    now, acts = options(database, "hotel", **wishes), decode(tokens.split())
    assert not now.fault(acts)
    assert compose(acts, now).reply.text == text


@pytest.mark.parametrize(
    ("tokens", "state"),
    [
        ("restaurant nooffer", {"food": "thai"}),
        ("restaurant recommend name", {"food": "welsh"}),
        ("restaurant inform phone", {"food": "thai"}),
        ("restaurant request stars", {}),
        ("hotel request area", {}),
        ("booking book", {"venue": "luna rossa", **TABLE}),
        ("booking book", {"go_ahead": True, **TABLE}),
        ("booking book", {"venue": "luna rossa", "go_ahead": True, "day": "friday"}),
        ("booking book", {"venue": "luna rossa", "go_ahead": True, **TABLE, "time": "19:30"}),
        ("booking nobook", {"venue": "luna rossa", "go_ahead": True, **TABLE}),
    ],
)
def test_what_is_false_or_unwanted_cannot_be_said(database, tokens, state):
    assert options(database, "restaurant", **state).fault(decode(tokens.split()))


def test_a_booking_is_made_once_and_a_change_keeps_its_reference(database):
    state = options(database, "restaurant", "luna rossa", go_ahead=True, **TABLE).state

    def book():
        draft = compose(decode(["booking", "book"]), Options(state, database))
        draft.say(state)
        return draft.reply.acts[0]

    order = book()["order"]
    assert order.items() >= {"restaurant": "Luna Rossa", "people": "2", "time": "6:30 pm"}.items()
    assert book() == {"act": "inform", "slot": "code", "value": order["code"]}
    state.topic.wishes["people"], state.go_ahead = "5", True
    assert book()["order"] == order | {"people": "5"}
    assert len(state.topic.bookings) == 1
