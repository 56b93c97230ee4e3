"""Reads Sim-M (Shah et al. 2018), as google-research-datasets/simulated-dialogue ships it."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from policy.corpora.files import Act, CorpusError, CorpusMessage, Dialogue, read_dialogues
from policy.language.tagged import Span, Tagged

_SLOTS = {"theatre_name": "theatre", "num_tickets": "tickets"}


def read_sim_m(path: Path) -> list[Dialogue]:
    """From one file, or from the training file of a folder."""
    if path.is_dir():
        files = sorted(path.glob("train.json*"))
        if not files:
            raise CorpusError(f"{path} has no train.json; get sim-M from the simulated-dialogue data set")
        path = files[0]
    return read_dialogues(path, "Sim-M", lambda record: tuple(map(_turn, record["turns"])))


def _turn(turn: Any) -> CorpusMessage:
    tokens = turn["user_utterance"]["tokens"]
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    spans = [
        Span(_slot(span), starts[span["start"]], starts[span["exclusive_end"]] - 1)
        for span in turn["user_utterance"]["slots"]
    ]
    spans.sort(key=lambda span: span.start)
    user = tuple(map(_act, turn["user_acts"]))
    return CorpusMessage(
        system=tuple(map(_act, turn.get("system_acts", ()))),
        user=user,
        tagged=Tagged(" ".join(tokens), tuple(spans), tuple(dict.fromkeys(act.name for act in user))),
        state={_slot(wish): str(wish["value"]) for wish in turn["dialogue_state"]},
    )


def _act(act: Any) -> Act:
    return Act(act["type"], _slot(act), str(act.get("value", "")))


def _slot(record: Any) -> str:
    name = str(record.get("slot", ""))
    return _SLOTS.get(name, name)
