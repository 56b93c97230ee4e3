import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.research.multiwoz.ontology import SLOTS
from policy.research.multiwoz.values import SAME, normalise, shown


@pytest.mark.parametrize(
    ("slot", "words", "value"),
    [
        ("time", "7", "19:00"),
        ("time", "7.30pm", "19:30"),
        ("time", "09:15", "09:15"),
        ("time", "seven thirty", "19:30"),
        ("time", "quarter to eight", "19:45"),
        ("time", "12 am", "00:00"),
        ("time", "25:00", None),
        ("people", "me and my sister", "2"),
        ("people", "Four", "4"),
        ("people", "400", None),
        ("stay", "two weeks", "14"),
        ("stay", "0", None),
        ("day", "wendesday", "wednesday"),
        ("day", "that same day", SAME),
        ("area", "city center", "centre"),
        ("price", "inexpensive", "cheap"),
        ("type", "B&B", "guesthouse"),
        ("food", "Itallian", "italian"),
        ("food", "welsh", "welsh"),
        ("name", "Jade Bowl restaurant", "the jade bowl"),
        ("name", "tamarind", "tamarind tree"),
        ("name", "The Ritz", "the ritz"),
    ],
)
def test_words_become_values(database, slot, words, value):
    assert normalise(slot, words, database) == value


@settings(derandomize=True, deadline=None, max_examples=200)
@given(slot=st.sampled_from(SLOTS), words=st.text() | st.text("0123456789:. apm"))
def test_any_value_that_is_accepted_can_be_shown(database, slot, words):
    value = normalise(slot, words, database)
    assert value in (None, SAME) or shown(slot, value)
