"""Turns observations into token numbers and exact-match flags, and stacks them into batches."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from policy.research.paper.task import Observation, tokens

PADDING, UNKNOWN = 0, 1
MAX_TOKENS = 8  # of one string, for its embedding; the flags see them all

Cell = tuple[str, ...]  # a response or an element


class Memory(NamedTuple):
    """The dialogue or the page. Bytes are small, quick to compare and can go in a checkpoint."""

    cells: tuple[bytes, ...]  # MAX_TOKENS numbers for each string of the cell
    flags: bytes  # one for each string of each cell


class View(NamedTuple):
    dialogue: Memory
    page: Memory


class Stack(NamedTuple):
    """A batch of memories. Most cells recur, so each distinct one is embedded once."""

    distinct: Tensor  # (distinct cells, strings, MAX_TOKENS)
    cells: Tensor  # (batch, cells): rows of `distinct`
    flags: Tensor  # (batch, cells, strings)
    mask: Tensor


class Features:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        self._numbered = lru_cache(maxsize=65536)(self._number)

    def __len__(self) -> int:
        return len(self.words) + UNKNOWN + 1

    def view(self, observation: Observation) -> View:
        dialogue, page = observation.dialogue, observation.page
        return View(self._memory(dialogue, page), self._memory(page, dialogue))

    def _memory(self, cells: Sequence[Cell], others: Sequence[Cell]) -> Memory:
        elsewhere = frozenset().union(*map(_tokens_of, others))
        flags = (
            bytes(len(cell))
            if elsewhere.isdisjoint(_tokens_of(cell))
            else bytes(not elsewhere.isdisjoint(tokens(text)) for text in cell)
            for cell in cells
        )
        return Memory(tuple(map(self._numbered, cells)), b"".join(flags))

    def _number(self, cell: Cell) -> bytes:
        numbers = array("i")
        for text in cell:
            known = [self._numbers.get(token, UNKNOWN) for token in tokens(text)[:MAX_TOKENS]]
            numbers.extend(known + [PADDING] * (MAX_TOKENS - len(known)))
        return numbers.tobytes()


def common_words(dialogues: Iterable[Iterable[Observation]], at_least: int) -> list[str]:
    """The tokens of at least so many dialogues. The rest share a vector, as unseen names will."""
    counts: Counter[str] = Counter()
    for observations in dialogues:
        cells = {cell for seen in observations for cell in (*seen.dialogue, *seen.page)}
        counts.update(frozenset().union(*map(_tokens_of, cells)))
    return sorted(word for word, count in counts.items() if count >= at_least)


def stack(memories: Sequence[Memory], device: torch.device) -> Stack:
    rows: dict[bytes, int] = {}
    places = [rows.setdefault(cell, len(rows)) for memory in memories for cell in memory.cells]
    distinct = np.frombuffer(bytearray().join(rows), np.int32).reshape(len(rows), -1, MAX_TOKENS)
    lengths = np.array([len(memory.cells) for memory in memories])
    mask = np.arange(lengths.max()) < lengths[:, None]
    cells = np.zeros(mask.shape, np.int64)
    cells[mask] = places
    flags = np.zeros((*mask.shape, distinct.shape[1]), np.float32)
    raised = np.frombuffer(b"".join(memory.flags for memory in memories), np.uint8)
    flags[mask] = raised.reshape(len(places), -1)
    return Stack(*(torch.from_numpy(part).to(device) for part in (distinct, cells, flags, mask)))


@lru_cache(maxsize=65536)
def _tokens_of(cell: Cell) -> frozenset[str]:
    return frozenset(token for text in cell for token in tokens(text))
