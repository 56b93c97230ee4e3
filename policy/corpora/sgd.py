"""Reads the Schema-Guided Dialogue corpus (Rastogi et al. 2020), in its own format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from policy.corpora.files import Act, CorpusError, CorpusMessage, Dialogue, read_dialogues
from policy.language.tagged import Span, Tagged

_SLOTS = {
    **dict.fromkeys(("movie_name", "movie_title"), "movie"),
    **dict.fromkeys(("location", "city_of_event"), "city"),
    **dict.fromkeys(("number_of_tickets", "number_of_seats", "party_size"), "tickets"),
    "theater_name": "theatre",
    "show_type": "format",
    "street_address": "address",
}


def read_sgd(path: Path) -> list[Dialogue]:
    """From one file, or from every file of a folder that has "train" in its name."""
    files = sorted(path.glob("*train*.json*")) if path.is_dir() else [path]
    if not files:
        raise CorpusError(f"{path} has no training file, such as movies-train.json")
    return [each for file in files for each in read_dialogues(file, "SGD", lambda one: tuple(_turns(one)))]


def _turns(record: Any) -> Iterator[CorpusMessage]:
    system: tuple[Act, ...] = ()
    for turn in record["turns"]:
        movies = [frame for frame in turn["frames"] if frame["service"].startswith("Movies")]
        frames = movies or turn["frames"]
        acts = tuple(_act(action) for frame in frames for action in frame["actions"])
        if turn["speaker"] != "USER":
            system = acts
            continue
        spans = {
            Span(_slot(span["slot"]), int(span["start"]), int(span["exclusive_end"]))
            for frame in turn["frames"]
            for span in frame["slots"]
            # A day or an hour is one even where the same turn gives it for a table or an appointment.
            if frame in frames or _slot(span["slot"]) in ("date", "time")
        }
        state = {
            _slot(name): str(values[-1])
            for frame in frames
            for name, values in frame["state"]["slot_values"].items()
        }
        names = tuple(dict.fromkeys(act.name for act in acts))
        ordered = tuple(sorted(spans, key=lambda span: (span.start, span.slot)))
        yield CorpusMessage(system, acts, Tagged(str(turn["utterance"]), ordered, names), state, bool(movies))


def _act(action: Any) -> Act:
    return Act(action["act"], _slot(action["slot"]), str(action["values"][0]) if action["values"] else "")


def _slot(name: str) -> str:
    kind = name.rpartition("_")[2]
    return kind if kind in ("date", "time") else _SLOTS.get(name, name)
