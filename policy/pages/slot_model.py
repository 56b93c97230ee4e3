"""The small network that says what each slot of a listing's template holds."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np

from policy.model.frozen import Frozen, joined, sigmoid
from policy.model.storage import MISFITS, ModelError, load_arrays, load_config, save_part
from policy.pages.labels import Label
from policy.pages.slot_features import FEATURES_VERSION

PART = "slots"
HOLDS = (Label.TIME, Label.MOVIE, Label.DATE, Label.THEATRE, Label.FORMAT, Label.PRICE, Label.BOOK)
# From a page's slots' features to a logit for each slot and each of HOLDS.
Scorer = Callable[[np.ndarray], np.ndarray]


class SlotModel(Frozen):
    """A trained `SlotNetwork`, for one page. A test holds the two equal."""

    def score(self, features: np.ndarray) -> np.ndarray:
        own = self.dense("own.2", self.dense("own.0", features))
        first = self.linear("first", own)
        best = np.broadcast_to(first.max(0), first.shape)
        rivals = joined(own, sigmoid(first), sigmoid(best), np.exp(first - best))
        return np.asarray(first + self.linear("second.1", self.dense("second.0", rivals)))

    def save(self, folder: Path) -> None:
        config = {
            "inputs": self.weights["own.0.0.weight"].shape[1],
            "features": FEATURES_VERSION,
            "holds": HOLDS,
        }
        save_part(folder, PART, config, self.weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, model = load_config(folder, PART), cls(load_arrays(folder, PART))
        if (config.get("features"), config.get("holds")) != (FEATURES_VERSION, list(HOLDS)):
            raise ModelError(
                f"the slot model in {folder} does not have features of version {FEATURES_VERSION}"
            )
        try:
            model.score(np.zeros((1, config["inputs"]), np.float32))
        except MISFITS as error:
            raise ModelError(f"the slot model in {folder} does not fit its config: {error}") from error
        return model
