"""DASP, the dialog action sequence policy of Jhunjhunwala, Bryant and Shah, at its published sizes."""

from collections.abc import Iterator, Sequence
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from policy.model.decoder import ActDecoder, Offsets
from policy.research.multiwoz.acts import TOKENS, Options, Tokens
from policy.research.multiwoz.observation import COUNT_BINS, Example, Observation
from policy.research.multiwoz.ontology import DOMAINS, WISHES

LEARNING_RATE = 0.005
HIDDEN_SIZE = 150
EMBEDDING_SIZE = 50
BEAM_WIDTH = 10
DROPOUT = 0.2
WORD_DROPOUT = 0.04
UNKNOWN = 0
PROGRESS_AND_MATCHES = 3 + len(COUNT_BINS) + 1


class Dasp(nn.Module):
    """As published: each domain has its own part of the belief vector, and its own act tokens."""

    kind = "separate"
    vector_size = sum(3 * len(WISHES[domain]) + PROGRESS_AND_MATCHES for domain in DOMAINS)

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.words = tuple(words)
        self._index = {word: index for index, word in enumerate(self.words, start=1)}
        self.embedding = nn.Embedding(len(self.words) + 1, EMBEDDING_SIZE)
        self.dropout = nn.Dropout(DROPOUT)
        self.encoder = nn.LSTM(EMBEDDING_SIZE, HIDDEN_SIZE, batch_first=True)
        self.policy = nn.Linear(2 * HIDDEN_SIZE + self.vector_size, HIDDEN_SIZE)
        self.decoder = ActDecoder(TOKENS, HIDDEN_SIZE, HIDDEN_SIZE, HIDDEN_SIZE, EMBEDDING_SIZE)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        seen = [example.observation for example in batch]
        targets = [self._renamed(example.tokens, example.observation) for example in batch]
        return -self.decoder.log_probs(*self._encode(seen), targets, self._offsets(seen, targets)).mean()

    @torch.inference_mode()
    def best(self, seen: Observation, options: Options, count: int) -> list[tuple[Tokens, float]]:
        """The likeliest act sequences among those that can be said."""
        found = self.decoder.beam(
            *self._encode([seen]),
            max(BEAM_WIDTH, count),
            count,
            lambda tokens: options.valid(self._renamed(tokens, seen)),
            lambda prefix: options.allowed(self._renamed(prefix, seen)),
            self._offsets([seen], [()]),
        )
        return [(self._renamed(tokens, seen), probability) for tokens, probability in found]

    @torch.inference_mode()
    def greedy(self, seen: Sequence[Observation]) -> list[Tokens]:
        """A likely sequence for each, whether or not it can be said."""
        found = self.decoder.greedy(*self._encode(seen), self._offsets(seen, [()] * len(seen)))
        return list(map(self._renamed, found, seen))

    def _encode(self, observations: Sequence[Observation]) -> tuple[Tensor, Tensor, Tensor]:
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
        vectors = memory.new_tensor([list(self._vector(seen)) for seen in observations])
        message = self.dropout(torch.cat([hidden[0], cell[0].tanh()], 1))
        mask = torch.arange(memory.shape[1]) < lengths[:, None]
        return self.policy(torch.cat([message, vectors], 1)).relu(), memory, mask.to(device)

    def _vector(self, seen: Observation) -> Iterator[bool]:
        """The belief and database vectors."""
        for belief in seen.beliefs.values():
            yield from chain(*belief.wishes.values(), belief.progress, belief.matches)

    def _renamed(self, tokens: Tokens, seen: Observation) -> Tokens:
        """From a reply's tokens to the decoder's, and back."""
        return tokens

    def _offsets(self, observations: Sequence[Observation], targets: Sequence[Tokens]) -> Offsets | None:
        return None
