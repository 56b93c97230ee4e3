"""The small network that says what each slot of a listing's template holds."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from policy.model.layers import dense, masked
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.pages.labels import Label
from policy.pages.slot_features import FEATURES_VERSION

PART = "slots"
HOLDS = (Label.TIME, Label.MOVIE, Label.DATE, Label.THEATRE, Label.FORMAT, Label.PRICE, Label.BOOK)
# From a page's slots' features to a logit for each slot and each of HOLDS.
Scorer = Callable[[np.ndarray], np.ndarray]


class SlotModel(nn.Module):
    def __init__(self, inputs: int, hidden: int = 128) -> None:
        super().__init__()
        self.config = {"inputs": inputs, "hidden": hidden}
        self.own = nn.Sequential(dense(inputs, hidden), nn.Dropout(0.15), dense(hidden, hidden))
        self.first = nn.Linear(hidden, len(HOLDS))
        self.second = nn.Sequential(
            dense(hidden + 3 * len(HOLDS), hidden // 2), nn.Linear(hidden // 2, len(HOLDS))
        )

    def forward(self, features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each slot by itself, and then beside its best rival on the page."""
        own = self.own(features)
        first = self.first(own)
        best = masked(first, mask[..., None]).amax(1, keepdim=True).expand_as(first)
        rivals = torch.cat([first.sigmoid(), best.sigmoid(), (first - best).clamp(max=0).exp()], -1)
        return first, first + self.second(torch.cat([own, rivals.detach()], -1))

    @torch.inference_mode()
    def score(self, features: np.ndarray) -> np.ndarray:
        _, logits = self(torch.from_numpy(features)[None], torch.ones(1, len(features), dtype=torch.bool))
        return np.asarray(logits[0])

    def save(self, folder: Path) -> None:
        save_part(
            folder, PART, self.config | {"features": FEATURES_VERSION, "holds": HOLDS}, self.state_dict()
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, weights = load_config(folder, PART), load_weights(folder, PART)
        if (config.get("features"), config.get("holds")) != (FEATURES_VERSION, list(HOLDS)):
            raise ModelError(
                f"the slot model in {folder} does not have features of version {FEATURES_VERSION}"
            )
        try:
            model = cls(config["inputs"], config["hidden"])
            model.load_state_dict(weights)
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the slot model in {folder} does not fit its config: {error}") from error
        return model.eval()
