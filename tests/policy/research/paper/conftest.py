import json

import pytest

from policy.research.paper.customer import extract_templates


def sim_m_turn(before, slot="", value="", after="", act="INFORM"):
    start = len(before.split())
    spans = [{"slot": slot, "start": start, "exclusive_end": start + len(value.split())}] if slot else []
    return {
        "dialogue_state": [],
        "user_acts": [{"type": act}],
        "user_utterance": {"tokens": f"{before} {value} {after}".split(), "slots": spans},
    }


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    turns = [
        sim_m_turn("evening , we fancy a film", act="GREETING"),
        sim_m_turn("put us down for", "movie", "the long goodbye"),
        sim_m_turn("over at", "theatre_name", "the roxy", "ideally"),
        sim_m_turn("we are free on", "date", "sunday"),
        sim_m_turn("", "time", "8 pm", "suits us"),
        sim_m_turn("indeed", "time", "8 pm", "it is", act="AFFIRM"),
        sim_m_turn("there are", "num_tickets", "4", "of us"),
    ]
    folder = tmp_path_factory.mktemp("sim-m")
    (folder / "train.json").write_text(json.dumps([{"turns": turns}]))
    return folder


@pytest.fixture(scope="session")
def templates(corpus):
    return extract_templates(corpus)
