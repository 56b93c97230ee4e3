"""DASP, the dialog action sequence policy of Jhunjhunwala, Bryant and Shah, at its published sizes."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from policy.model.decoder import ActDecoder
from policy.research.multiwoz.acts import TOKENS, Options, Tokens
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import ANY, DOMAINS, WISHES
from policy.research.multiwoz.state import State

LEARNING_RATE = 0.005
HIDDEN_SIZE = 150
EMBEDDING_SIZE = 50
BEAM_WIDTH = 10
DROPOUT = 0.2
WORD_DROPOUT = 0.04
UNKNOWN = 0
# The upper ends of the database vector's bins. One more bin holds every larger count.
COUNT_BINS = (0, 1, 3, 5, 10)
FLAGS = 3
VECTOR_SIZE = sum(3 * len(WISHES[domain]) + FLAGS + len(COUNT_BINS) + 1 for domain in DOMAINS)


@dataclass(frozen=True, slots=True)
class Observation:
    words: tuple[str, ...]
    vector: tuple[bool, ...]  # the belief and database vectors


@dataclass(frozen=True, slots=True)
class Example:
    observation: Observation
    tokens: Tokens


def observe(state: State, database: Database) -> Observation:
    vector: list[bool] = []
    for domain in DOMAINS:
        topic = state.topics[domain]
        for slot in WISHES[domain]:
            value = topic.wishes.get(slot)
            vector += [value is None, value not in (None, ANY), value == ANY]
        vector += [domain == state.domain, bool(topic.venue), bool(state.booking(domain))]
        place = bisect_left(COUNT_BINS, len(state.matches(domain, database)))
        vector += [place == index for index in range(len(COUNT_BINS) + 1)]
    return Observation(tuple(state.words), tuple(vector))


class Dasp(nn.Module):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.words = tuple(words)
        self._index = {word: index for index, word in enumerate(self.words, start=1)}
        self.embedding = nn.Embedding(len(self.words) + 1, EMBEDDING_SIZE)
        self.dropout = nn.Dropout(DROPOUT)
        self.encoder = nn.LSTM(EMBEDDING_SIZE, HIDDEN_SIZE, batch_first=True)
        self.policy = nn.Linear(2 * HIDDEN_SIZE + VECTOR_SIZE, HIDDEN_SIZE)
        self.decoder = ActDecoder(TOKENS, HIDDEN_SIZE, HIDDEN_SIZE, HIDDEN_SIZE, EMBEDDING_SIZE)

    def encode(self, observations: Sequence[Observation]) -> tuple[Tensor, Tensor, Tensor]:
        """The decoder's context, memory and mask."""
        device = self.policy.weight.device
        rows = [[self._index.get(word, UNKNOWN) for word in seen.words] or [UNKNOWN] for seen in observations]
        lengths = torch.tensor([len(row) for row in rows])
        padded = pad_sequence([torch.tensor(row, device=device) for row in rows], batch_first=True)
        if self.training:
            padded.masked_fill_(torch.rand(padded.shape, device=device) < WORD_DROPOUT, UNKNOWN)
        embedded = self.dropout(self.embedding(padded))
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        outputs, (hidden, cell) = self.encoder(packed)
        memory, _ = pad_packed_sequence(outputs, batch_first=True)
        vectors = torch.tensor([seen.vector for seen in observations], dtype=memory.dtype, device=device)
        message = self.dropout(torch.cat([hidden[0], cell[0].tanh()], 1))
        mask = torch.arange(memory.shape[1]) < lengths[:, None]
        return self.policy(torch.cat([message, vectors], 1)).relu(), memory, mask.to(device)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        encoded = self.encode([example.observation for example in batch])
        return -self.decoder.log_probs(*encoded, [example.tokens for example in batch]).mean()

    @torch.inference_mode()
    def best(self, observation: Observation, options: Options, count: int) -> list[tuple[Tokens, float]]:
        """The likeliest act sequences among those that can be said."""
        width = max(BEAM_WIDTH, count)
        return self.decoder.beam(*self.encode([observation]), width, count, options.valid, options.allowed)
