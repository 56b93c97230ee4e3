"""The stored state, and the tracker under any sequence of meanings."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.cinema.conversation import MOST_STEPS
from policy.cinema.features import SITUATION, observe
from policy.dialogue.notebook import Notebook
from policy.dialogue.storage import StateError, dump_state, load_state
from policy.env.episode import Episode, World
from policy.env.teacher import teach
from policy.language.meaning import FACTS, Intent, Meaning, Mention
from policy.schema.showing import Showing


def test_a_conversation_stored_in_format_1_goes_on(desk, visit):
    stored = json.loads((Path(__file__).parent / "state_v1.json").read_text(encoding="utf-8"))
    visit.dialogue = desk.assistant.open(stored)
    assert visit.dialogue.stage() == "summary"
    assert visit.say("make it three").order["total"] == "33.00"


def test_a_newer_or_damaged_state_is_refused_by_name(visit):
    stored = visit.dialogue.dump()
    with pytest.raises(StateError, match="format version 3"):
        load_state(stored | {"format_version": 3})
    with pytest.raises(StateError, match="damaged at wishes"):
        load_state(stored | {"wishes": 7})


def mentions(site):
    today = site.now().date().isoformat()
    values = {
        "movie": [film.title for film in site.films],
        "theatre": [theatre.name for theatre in site.theatres],
        "city": [theatre.city for theatre in site.theatres],
        "date": [today, "2001-01-01", *(each.day.isoformat() for each in site.showings(site.films[0].title))],
        "time": ["00:00", "23:59", *(f"{each.time:%H:%M}" for each in site.showings(site.films[0].title))],
        "format": ["standard", "imax"],
        "tickets": ["0", "1", "2", "40"],
        "genre": ["drama", "western"],
    }
    stated = [
        st.builds(
            Mention,
            st.just(slot),
            st.just("words"),
            st.lists(st.sampled_from(options), max_size=2, unique=True).map(tuple),
            negated=st.sampled_from([False] * 5 + [True]),
        )
        for slot, options in values.items()
    ]
    loose = [Mention(slot, anything=True) for slot in values]
    loose += [Mention(slot, shift=step) for slot in ("tickets", "date", "time") for step in (-1, 1)]
    loose += [Mention(slot, pick=pick) for slot in ("time", "date") for pick in ("earliest", "latest")]
    return st.one_of(*stated, st.sampled_from([*loose, Mention("time", between=("18:00", "23:59"))]))


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.integers(0, 20), st.data())
def test_any_meanings_get_a_valid_reply_and_a_state_that_round_trips(seed, data):
    episode = Episode(seed, World())
    conversation = episode.conversation
    meanings = st.builds(
        Meaning,
        st.lists(mentions(episode.site), max_size=4).map(tuple),
        st.frozensets(st.sampled_from(list(Intent)), max_size=2),
        st.lists(st.sampled_from(FACTS), max_size=1).map(tuple),
        st.sampled_from([None, None, None, 0, -1, 9]),
    )
    for meaning in data.draw(st.lists(meanings, min_size=3, max_size=6)):
        conversation.hear(meaning)
        for _ in range(MOST_STEPS * 2):
            assert observe(conversation).situation.shape == (len(SITUATION),)
            if reply := conversation.do(teach(conversation), episode.tools).reply:
                break
        assert reply and reply.text
        assert not conversation.state.under_way or reply.acts[-1]["act"] in (
            "request",
            "offer",
            "confirm",
            "handoff",
        )
    stored = json.loads(json.dumps(dump_state(conversation.state)))
    assert load_state(stored) == conversation.state
    assert episode.site.orders() == []


def test_a_showing_read_with_and_without_its_theatre_is_one():
    placed, notebook = Showing("Up", "Roxy", "Bath", "2027-06-09", "19:30"), Notebook()
    notebook.add([replace(placed, theatre="", city=""), placed])
    assert notebook.showings == [placed]
