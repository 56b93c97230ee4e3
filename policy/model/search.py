"""Finds the likeliest act sequences of a trained `ActDecoder`, for one example."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from policy.cached import cached_property
from policy.model.frozen import Array, Frozen, joined, log_softmax, softmax

Tokens = tuple[str, ...]
Check = Callable[[Tokens], bool]
State = tuple[Array, Array]

# One index marks both ends: it is the first input and the last output.
BOUNDARY = 0
MAX_LENGTH = 50
# The search gives up on a prefix once it is this many nats less likely than the best whole sequence.
HOPELESS = 25.0


class ActSearch:
    """`prefix` is what the decoder's weights' names begin with. `offsets` add to its output layer."""

    def __init__(
        self,
        layers: Frozen,
        prefix: str,
        tokens: Sequence[str],
        context: Array,
        memory: Array,
        offsets: tuple[Array, Array] | None = None,
    ) -> None:
        self._layers, self._prefix, self._tokens, self._offsets = layers, prefix, tokens, offsets
        hidden, cell, self._context = layers.linear(f"{prefix}start", context).reshape(3, 1, -1)
        keys, self._values = np.split(layers.linear(f"{prefix}remember", memory), 2, 1)
        self._keys, self._start = keys.T / math.sqrt(keys.shape[1]), (np.tanh(hidden), cell)

    @cached_property
    def greedy(self) -> Tokens:
        said, state, last = list[str](), self._start, BOUNDARY
        while len(said) < MAX_LENGTH:
            scores, state = self._advance([last], state)
            if (last := int(scores.argmax())) == BOUNDARY:
                break
            said.append(self._tokens[last - 1])
        return tuple(said)

    def beam(
        self, width: int, count: int, valid: Check = bool, allowed: Check | None = None, least: float = 0.0
    ) -> list[tuple[Tokens, float]]:
        """Up to `count` valid sequences with their probabilities (over `least`), best first.

        `allowed` sees each prefix before it takes a place in the beam. It is only asked about a prefix
        whose own prefixes it allowed, so it may look at the last token alone.
        """
        prefixes: list[Tokens] = [()]
        found: list[tuple[float, Tokens]] = []
        state, last, totals = self._start, [BOUNDARY], np.zeros(1, np.float32)
        floor = math.log(least) if least else -math.inf
        for _ in range(MAX_LENGTH + 1):
            scores, state = self._advance(last, state)
            scores += totals[:, None]
            ends = zip(scores[:, BOUNDARY].tolist(), prefixes, strict=True)
            found += [(score, prefix) for score, prefix in ends if score > floor and valid(prefix)]
            found = sorted(found, reverse=True)[:count]
            if found:
                floor = max(floor, found[-1][0] if len(found) == count else found[0][0] - HOPELESS)
            kept = self._extend(prefixes, scores[:, 1:], width, floor, allowed)
            if not kept:
                break
            prefixes = list(kept)
            parents, last = map(list, zip(*kept.values(), strict=True))
            totals, state = scores[parents, last], (state[0][parents], state[1][parents])
        return [(tokens, math.exp(score)) for score, tokens in found]

    def _extend(
        self, prefixes: Sequence[Tokens], scores: Array, width: int, floor: float, allowed: Check | None
    ) -> dict[Tokens, tuple[int, int]]:
        """The best longer prefixes, each with its parent's place in the beam and its last token's index."""
        flat = scores.flatten()
        places = np.flatnonzero(flat > floor)
        kept: dict[Tokens, tuple[int, int]] = {}
        for place in places[np.argsort(-flat[places])].tolist():
            parent, token = divmod(place, len(self._tokens))
            prefix = (*prefixes[parent], self._tokens[token])
            if allowed is None or allowed(prefix):
                kept[prefix] = (parent, token + 1)
                if len(kept) == width:
                    break
        return kept

    def _advance(self, last: list[int], state: State) -> tuple[Array, State]:
        """The next token's log-probabilities for each place in the beam."""
        layers, prefix = self._layers, self._prefix
        hidden, cell = layers.lstm_cell(
            f"{prefix}lstm", layers.weights[f"{prefix}embedding.weight"][last], *state
        )
        attended = softmax(hidden @ self._keys) @ self._values
        mixed = np.tanh(layers.linear(f"{prefix}mix", joined(hidden, attended)) + self._context)
        scores = layers.linear(f"{prefix}output", mixed)
        if self._offsets:
            scores += mixed @ self._offsets[0].T + self._offsets[1]
        return log_softmax(scores), (hidden, cell)
