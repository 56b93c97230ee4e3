"""Trains the slot model on varied pages of drawn sites, and on real pages if there are any."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from policy.env.walks import FEW_STEPS, training_pages
from policy.model.layers import dense, length_mask, masked
from policy.model.storage import as_arrays
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.slot_features import Slots
from policy.pages.slot_model import HOLDS, SlotModel
from policy.pages.structure import BUYING
from policy.training.batches import one_cycle
from policy.training.reader import SEEDS_A_RUN
from policy.training.real_pages import UNKNOWN, RealPage, slot_truth

Example = tuple[np.ndarray, np.ndarray]  # a page's slots' features, and what each holds
_FEWEST_SITES = 12  # a walk may meet no showtime
_MOST_SLOTS = 64  # of a page in one step: those that hold something, and a draw of the others


@dataclass(frozen=True)
class SlotSettings:
    sites: int = 1500
    steps: int = 800
    drawn_pages: int = 16  # a step
    real_pages: int = 6
    learning_rate: float = 5e-3
    feature_dropout: float = 0.18  # for a whole page, so that no one sign is relied on


class SlotNetwork(nn.Module):
    def __init__(self, inputs: int, hidden: int = 128) -> None:
        super().__init__()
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

    def frozen(self) -> SlotModel:
        return SlotModel(as_arrays(self.state_dict()))


def _examples(slots: Slots, times: list[int], truth: np.ndarray) -> Iterator[Example]:
    """As in reading: showtimes are chosen among all times of day, and the rest given the showtimes."""
    if times == slots.clocks:
        yield slots.features(times), truth
        return
    yield slots.features(slots.clocks), np.where(np.arange(len(HOLDS)) == 0, truth, UNKNOWN)
    if times:
        yield slots.features(times), truth


def drawn_examples(sites: int, seed: int) -> list[Example]:
    examples: list[Example] = []
    for number in range(max(sites, _FEWEST_SITES)):
        for page, labels, names in training_pages(seed * SEEDS_A_RUN + number, FEW_STEPS):
            is_useful = number % 4 == 0 or any(Label.TIME in own for own in labels)
            if is_useful and not any(own & BUYING for own in labels) and (slots := Slots(page, names)).clocks:
                times = [index for index in slots.clocks if Label.TIME in labels[index]]
                shares = np.array(
                    [[fmean(label in labels[i] for i in own) for label in HOLDS] for own in slots.members]
                )
                truth = np.where(shares >= 0.5, 1, np.where(shares > 0, UNKNOWN, 0))
                examples += _examples(slots, times, truth.astype(np.int8))
    return examples


def real_examples(real: RealPage) -> list[Example]:
    """Read with no names known, as a site's first page is."""
    slots = Slots(real.page, Directory())
    return list(_examples(slots, *slot_truth(real, slots))) if slots.clocks else []


def _thinned(example: Example, rng: random.Random) -> Example:
    features, truth = example
    if len(truth) <= _MOST_SLOTS:
        return example
    kept = (truth == 1).any(1)
    kept[rng.sample(range(len(truth)), _MOST_SLOTS)] = True
    return features[kept], truth[kept]


def train_slot_model(
    drawn: Sequence[Example], real: Sequence[Example], settings: SlotSettings, seed: int
) -> SlotModel:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    model = SlotNetwork(drawn[0][0].shape[1])
    optimiser = torch.optim.AdamW(model.parameters(), settings.learning_rate, weight_decay=0.05, fused=True)
    for step in range(settings.steps):
        one_cycle(optimiser, settings.learning_rate, (step + 1) / settings.steps)
        pages = [
            *rng.choices(drawn, k=settings.drawn_pages),
            *rng.choices(real, k=settings.real_pages * bool(real)),
        ]
        pages = [_thinned(each, rng) for each in pages]
        features = pad_sequence([torch.from_numpy(each) for each, _ in pages], batch_first=True)
        truth = pad_sequence([torch.from_numpy(each).float() for _, each in pages], True, UNKNOWN)
        mask = length_mask(torch.tensor([len(each) for each, _ in pages]), features.shape[1])
        dropout = settings.feature_dropout * torch.rand(len(pages), 1, 1) * 2
        features = features * (torch.rand(len(pages), 1, features.shape[2]) > dropout)
        known = truth != UNKNOWN
        losses = [
            functional.binary_cross_entropy_with_logits(logits[known], truth[known], reduction="sum")
            for logits in model(features, mask)
        ]
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack(losses).sum() / len(pages))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return model.frozen()


def trained_slot_model(pages: Sequence[RealPage], settings: SlotSettings, seed: int) -> SlotModel:
    real = [example for page in pages for example in real_examples(page)]
    return train_slot_model(drawn_examples(settings.sites, seed), real, settings, seed)
