"""DASP with one representation for both domains, so that a lesson in one is a lesson in the other.

Lessons in one domain teach the published network that no reply has the other domain's token or slots.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import torch
from torch import nn

from policy.model.decoder import Offsets
from policy.model.frozen import MASKED
from policy.research.multiwoz.acts import TOKENS, Tokens
from policy.research.multiwoz.cues import SLOT_WORDS
from policy.research.multiwoz.network import HIDDEN_SIZE, PROGRESS_AND_MATCHES, Dasp
from policy.research.multiwoz.observation import Observation, Wish
from policy.research.multiwoz.ontology import (
    DETAILS,
    DOMAINS,
    HOTEL,
    RESTAURANT,
    SEARCH,
    WISHES,
    other_domain,
)

# The decoder speaks of either domain as it would of a restaurant: a stay's length stands for a table's time.
SWAPPED = {HOTEL: RESTAURANT, RESTAURANT: HOTEL, "stay": "time", "time": "stay"}
COMMON = ("name", "area", "price")
OWN = {domain: [slot for slot in SEARCH[domain] if slot not in COMMON] for domain in DOMAINS}
ROWS = {token: row for row, token in enumerate(TOKENS, start=1)}
MENTIONED, STATED = len(Wish._fields), len(Wish._fields) + 1  # a slot's features, after its wish's
SLOT_FEATURES = STATED + 1


class SharedDasp(Dasp):
    """It sees either domain in the same place, and scores a slot by its state as well as its name."""

    kind = "shared"
    vector_size = 3 * (len(COMMON) + len(DETAILS[RESTAURANT]) + 1) + PROGRESS_AND_MATCHES + 3

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.slot_state = nn.Linear(SLOT_FEATURES, HIDDEN_SIZE, bias=False)
        nn.init.zeros_(self.slot_state.weight)

    def _vector(self, seen: Observation) -> Iterator[bool]:
        domain = seen.domain or RESTAURANT
        belief = seen.beliefs[domain]
        yield from chain(*(belief.wishes[slot] for slot in (*COMMON, *DETAILS[domain])))
        # A hotel has more slots of its own than a restaurant, so they count as one.
        empty, filled, unimportant = zip(*(belief.wishes[slot] for slot in OWN[domain]), strict=True)
        yield from (all(empty), any(filled), any(unimportant))
        yield from chain(belief.progress, belief.matches, seen.beliefs[other_domain(domain)].progress)

    def _renamed(self, tokens: Tokens, seen: Observation) -> Tokens:
        return tuple(map(SWAPPED.get, tokens, tokens)) if seen.domain == HOTEL else tokens

    def _offsets(self, observations: Sequence[Observation], targets: Sequence[Tokens]) -> Offsets:
        """The other domain's slots are masked, so that a lesson is no evidence against them."""
        features = np.zeros((len(observations), len(ROWS) + 1, SLOT_FEATURES), np.float32)
        bias = np.zeros(features.shape[:2], np.float32)
        for seen, target, slots, masked in zip(observations, targets, features, bias, strict=True):
            domain = seen.domain or RESTAURANT
            for slot, wish in zip(
                self._renamed(WISHES[domain], seen), seen.beliefs[domain].wishes.values(), strict=True
            ):
                slots[ROWS[slot], : len(wish)] = wish
            for feature, named in zip((MENTIONED, STATED), _slots_in(seen.words), strict=True):
                slots[[ROWS[slot] for slot in self._renamed(named, seen)], feature] = 1
            # A clerk in the corpus may speak of both domains at once.
            masked[[ROWS[slot] for slot in OWN[other_domain(domain)] if slot not in target]] = MASKED
        device = self.slot_state.weight.device
        return Offsets(
            self.slot_state(torch.from_numpy(features).to(device)), torch.from_numpy(bias).to(device)
        )


@lru_cache(maxsize=16384)
def _slots_in(words: tuple[str, ...]) -> tuple[Tokens, Tokens]:
    """The slots that a delexicalised message speaks of, and those that it gives a value."""
    text = " ".join(word for word in words if not word.startswith("<"))
    stated = tuple(slot for slot in ROWS if f"<{slot}>" in words)
    return tuple(slot for slot, cue in SLOT_WORDS.items() if cue.search(text)), stated
