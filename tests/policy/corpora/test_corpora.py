"""The corpus readers and the two commands that use them, on small corpora written here."""

import gzip
import json
import random

import pytest
from click.testing import CliRunner

from policy.corpora.sgd import read_sgd
from policy.corpora.sim_m import read_sim_m
from policy.training.tagger_corpora import corpus_messages
from usher.cli import main


def sim_m_turn(text, slots, state, system=(), act="INFORM"):
    spans = [{"slot": slot, "start": start, "exclusive_end": end} for slot, start, end in slots]
    return {
        "system_acts": list(system),
        "user_acts": [{"type": act}],
        "user_utterance": {"text": text, "tokens": text.split(), "slots": spans},
        "dialogue_state": [{"slot": slot, "value": value} for slot, value in state.items()],
    }


WISHES = {"num_tickets": "2", "date": "tomorrow"}
OFFER = {"type": "OFFER", "slot": "time", "value": "7.15 pm"}
SIM_M = [
    {
        "turns": [
            sim_m_turn("get me two seats for tomorrow", [("num_tickets", 2, 3), ("date", 5, 6)], WISHES),
            sim_m_turn("sure", [], {**WISHES, "time": "7:15 pm"}, [OFFER], "AFFIRM"),
            sim_m_turn("cheers", [], {**WISHES, "time": "9 pm"}, act="THANK_YOU"),
        ]
    }
]
FRAME = {
    "service": "Movies_1",
    "actions": [
        {"act": "INFORM", "slot": "movie_name", "values": ["Heat"]},
        {"act": "INFORM", "slot": "number_of_tickets", "values": ["3"]},
    ],
    "slots": [{"slot": "movie_name", "start": 23, "exclusive_end": 27}],
    "state": {"slot_values": {"movie_name": ["Heat"]}},
}
SGD = [{"turns": [{"speaker": "USER", "utterance": "Book three tickets for Heat", "frames": [FRAME]}]}]


@pytest.fixture
def corpora(tmp_path):
    (tmp_path / "train.json").write_text(json.dumps(SIM_M), encoding="utf-8-sig")
    (tmp_path / "sgd.json.gz").write_bytes(gzip.compress(json.dumps(SGD).encode()))
    return tmp_path


def usher(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def labelled(tagged):
    return [(span.slot, tagged.words(span)) for span in tagged.spans]


def test_sim_m_tokens_become_character_spans(corpora):
    ((first, second, _),) = read_sim_m(corpora)
    assert labelled(first.tagged) == [("tickets", "two"), ("date", "tomorrow")]
    assert (second.system[0].value, second.tagged.acts) == ("7.15 pm", ("AFFIRM",))


def test_sgd_turns_gain_a_count_span_and_swapped_titles(corpora):
    original, *swapped = (
        each for each, _, _ in corpus_messages(read_sgd(corpora / "sgd.json.gz"), random.Random(0))
    )
    assert (labelled(original), original.acts) == ([("tickets", "three"), ("movie", "Heat")], ("book",))
    assert any(each.text != original.text for each in swapped)
    assert all(each.text == "Book three tickets for " + labelled(each)[1][1] for each in swapped)


def test_evaluation_scores_spans_and_normalised_goals(corpora):
    figures = json.loads(
        usher("evaluate", "language", "--corpus", "sim-m", corpora / "train.json", "--json").stdout
    )
    assert figures["slot_f1"] == 1
    assert figures["joint_goal_accuracy"] == pytest.approx(2 / 3)


def test_a_trained_folder_can_be_evaluated(corpora):
    model, sgd = corpora / "model", corpora / "sgd.json.gz"
    usher(
        "train",
        "tagger",
        "--out",
        model,
        "--sim-m",
        corpora,
        "--sgd",
        sgd,
        "--messages=60",
        "--epochs=1",
        "--baseline",
    )
    figures = json.loads(
        usher("evaluate", "language", "--corpus=sgd", sgd, "--model", model, "--json").stdout
    )
    assert (figures["tagger"], figures["turns"]) == ("baseline", 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "as JSON"),
        (gzip.compress(b"[{}]", mtime=0)[:-9], "as JSON"),
        (b"{}", "list of dialogues"),
        (json.dumps(SGD).encode(), "dialogue 1 has no 'user_utterance'"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.json").write_bytes(content)
    result = usher("evaluate", "language", "--corpus", "sim-m", tmp_path / "bad.json")
    assert result.exit_code == 1
    assert cause in result.stderr
