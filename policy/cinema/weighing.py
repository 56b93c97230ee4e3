"""The trained decider as it is run: from an observation to how likely each move and each reply is."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from policy.cinema.features import MARKS, SITUATION, TALK_TOKENS, Observation
from policy.cinema.moves import WAYS
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.state import REMEMBERED_TURNS
from policy.model.frozen import MASKED, Frozen, joined, log_softmax, relu
from policy.model.named import NEVER, Axis, Names, rearranged
from policy.model.search import ActSearch
from policy.model.storage import MISFITS, ModelError, load_arrays, load_config
from policy.pages.reader import Reader
from policy.schema.first_names import FIRST_NAMES
from worker.page import Verb

PART = "policy"
FEATURES_VERSION = 2  # from 2 on the config names the inputs and outputs, so they can change freely
# Moves are numbered: those that leave the page, then each control's ways in turn.
LEAVING: tuple[Verb, ...] = ("back", "home", "open")
FIRST_CONTROL_MOVE = len(LEAVING)
NAMES: Names = {
    "situation": SITUATION,
    "talk": TALK_TOKENS,
    "marks": MARKS,
    "ways": WAYS,
    "leaving": LEAVING,
    "acts": ("", *TOKENS),  # the first marks both ends of a reply
}
AXES = {
    "situation.0.0.weight": Axis("situation", 1),
    "turn.0.weight": Axis("talk", 1),
    "control.0.weight": Axis("marks", 1),
    "way.weight": Axis("ways", 0),
    "way.bias": Axis("ways", 0),
    "leave.weight": Axis("leaving", 0),
    "leave.bias": Axis("leaving", 0, NEVER),
    "acts.embedding.weight": Axis("acts", 0),
    "acts.output.weight": Axis("acts", 0),
    "acts.output.bias": Axis("acts", 0, NEVER),
}


class Target(NamedTuple):
    """A decision in the network's terms: act tokens, or else moves that are all equally right."""

    tokens: tuple[str, ...] = ()
    moves: tuple[int, ...] = ()


class Weighing(NamedTuple):
    speaks: bool
    moves: np.ndarray  # log-probabilities
    acts: ActSearch


class FrozenDecider(Frozen):
    """`Decider`, for one observation. A test holds the two equal."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        config = load_config(folder, PART)
        if config.get("preset") == "paper":
            raise ModelError(
                f"{folder} holds a `paper` model, which has no purchase guard and only runs in simulation"
            )
        if config.get("assistant") != "cinema" or config.get("features") not in (1, FEATURES_VERSION):
            raise ModelError(f"{folder} is not a cinema model with features up to version {FEATURES_VERSION}")
        weights = load_arrays(folder, PART)
        if config["features"] == 1:
            config["names"] = FIRST_NAMES
            weights = {
                key.removeprefix("decider."): each
                for key, each in weights.items()
                if key.startswith("decider.")
            }
        shapes = (len(SITUATION), (REMEMBERED_TURNS, len(TALK_TOKENS)), (0, len(MARKS)), (0, len(WAYS)))
        try:
            decider = cls(rearranged(weights, AXES, config["names"], NAMES))
            decider.weigh(Observation(*(np.zeros(shape, np.uint8) for shape in shapes))).acts.beam(1, 1)
        except MISFITS as error:
            raise ModelError(f"the weights in {folder} do not fit their config: {error}") from error
        return decider

    def weigh(self, seen: Observation) -> Weighing:
        has_controls, remembered = bool(len(seen.controls)), seen.memory.any(1)
        marks = seen.controls if has_controls else np.zeros((1, len(MARKS)), np.uint8)
        usable = seen.ways > 0 if has_controls else np.zeros((1, len(WAYS)), bool)
        situation = self.dense("situation.1", self.dense("situation.0", seen.situation.astype(np.float32)))
        turns = (
            self.dense("turn", seen.memory[remembered].astype(np.float32)) + self.weights["age"][remembered]
        )
        talk = np.vstack([self.linear("present", situation), turns])
        scale, shift = self.linear("focus", situation).reshape(2, -1)
        controls = self.dense(
            "focused", self.dense("control", marks.astype(np.float32)) * (1 + scale) + shift
        )
        page = joined(controls, self.bilstm("page", controls))
        aligned_talk = self.pooled("talk_pool", self.aligned("talk_to_page", talk, page))
        dialogue = self.dense("dialogue", joined(situation, aligned_talk))
        whole_page = self.dense("whole_page", joined(situation, controls.max(0) * has_controls))
        aligned_page = self.aligned("page_to_talk", page, talk)
        candidates = relu(self.linear("candidate", aligned_page) + self.linear("rivals", whole_page))
        ways = log_softmax(np.where(usable, self.linear("way", candidates), MASKED))
        on_page = np.where(usable, self.linear("element", candidates) + ways, MASKED)
        both = joined(dialogue - whole_page, dialogue + whole_page, dialogue * whole_page)
        return Weighing(
            bool(self.linear("skip.logits", both).argmax()),
            log_softmax(joined(self.linear("leave", whole_page), on_page.ravel())),
            ActSearch(self, "acts.", TOKENS, joined(situation, dialogue), talk),
        )


class FrozenNetwork(NamedTuple):
    reader: Reader
    decider: FrozenDecider

    @classmethod
    def load(cls, folder: Path) -> "FrozenNetwork":
        return cls(decider=FrozenDecider.load(folder), reader=Reader.load(folder))
