"""The act-sequence decoder that every domain's network speaks through: an LSTM with attention."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from policy.model.frozen import Frozen
from policy.model.search import BOUNDARY, MAX_LENGTH, ActSearch, Check, Tokens
from policy.model.storage import as_arrays


class Offsets(NamedTuple):
    """What each example adds to the output layer. Row 0 is the end of the sequence; then come the tokens."""

    weight: Tensor  # [B, V, H]
    bias: Tensor  # [B, V]


class _Source(NamedTuple):
    """What stays the same while a sequence is decoded."""

    context: Tensor  # [B, 1, H]
    keys: Tensor  # [B, T, H]
    values: Tensor  # [B, T, H]
    hidden: Tensor  # [B, 1, T], true where attention must not look
    offsets: Offsets | None


class ActDecoder(nn.Module):
    """Decodes from a context [B, C], attending over a memory [B, T, M] where its mask [B, T] is true."""

    def __init__(
        self,
        tokens: Sequence[str],
        context_size: int,
        memory_size: int,
        hidden_size: int,
        embedding_size: int,
    ) -> None:
        super().__init__()
        self.tokens = tuple(tokens)
        self._index = {token: index for index, token in enumerate(self.tokens, start=1)}
        self.embedding = nn.Embedding(len(self.tokens) + 1, embedding_size)
        self.start = nn.Linear(context_size, 3 * hidden_size)
        self.remember = nn.Linear(memory_size, 2 * hidden_size)
        self.lstm = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.mix = nn.Linear(2 * hidden_size, hidden_size)
        self.output = nn.Linear(hidden_size, len(self.tokens) + 1)

    def log_probs(
        self,
        context: Tensor,
        memory: Tensor,
        mask: Tensor,
        sequences: Sequence[Sequence[str]],
        offsets: Offsets | None = None,
    ) -> Tensor:
        """The log-probability [B] of each whole sequence, by teacher forcing."""
        lengths = torch.tensor([len(sequence) for sequence in sequences], device=context.device)
        longest = int(lengths.max())
        rows = [[BOUNDARY, *self._indices(row)] + [BOUNDARY] * (longest + 1 - len(row)) for row in sequences]
        padded = torch.tensor(rows, device=context.device)
        source, (hidden, cell) = self._begin(context, memory, mask, offsets)
        states, _ = self.lstm(
            self.embedding(padded[:, :-1]), (hidden[None].contiguous(), cell[None].contiguous())
        )
        chosen = self._predict(states, source).gather(2, padded[:, 1:, None]).squeeze(2)
        counted = torch.arange(longest + 1, device=context.device) <= lengths[:, None]
        return (chosen * counted).sum(1)

    def greedy(
        self, context: Tensor, memory: Tensor, mask: Tensor, offsets: Offsets | None = None
    ) -> list[Tokens]:
        return self._unroll(context, memory, mask, lambda scores: scores.argmax(1), offsets)

    def sample(self, context: Tensor, memory: Tensor, mask: Tensor) -> list[Tokens]:
        return self._unroll(context, memory, mask, lambda scores: torch.multinomial(scores.exp(), 1)[:, 0])

    def beam(
        self,
        context: Tensor,
        memory: Tensor,
        mask: Tensor,
        width: int = 10,
        count: int = 5,
        valid: Check = bool,
        allowed: Check | None = None,
        offsets: Offsets | None = None,
    ) -> list[tuple[Tokens, float]]:
        """`ActSearch.beam`, for a batch of one."""
        given = {"context": context[0], "memory": memory[0][mask[0].bool()]}
        source = as_arrays(
            given | ({"weight": offsets.weight[0], "bias": offsets.bias[0]} if offsets else {})
        )
        layers, added = (
            Frozen(as_arrays(self.state_dict())),
            (source["weight"], source["bias"]) if offsets else None,
        )
        search = ActSearch(layers, "", self.tokens, source["context"], source["memory"], added)
        return search.beam(width, count, valid, allowed)

    @torch.no_grad()
    def _unroll(
        self,
        context: Tensor,
        memory: Tensor,
        mask: Tensor,
        choose: Callable[[Tensor], Tensor],
        offsets: Offsets | None = None,
    ) -> list[Tokens]:
        source, state = self._begin(context, memory, mask, offsets)
        last = torch.full((len(context),), BOUNDARY, device=context.device)
        running = torch.ones_like(last, dtype=torch.bool)
        columns: list[Tensor] = []
        while running.any() and len(columns) < MAX_LENGTH:
            state = self._advance(last, state)
            last = choose(self._predict(state[0][:, None], source)[:, 0]) * running
            running = last != BOUNDARY
            columns.append(last)
        rows = torch.stack(columns, 1).tolist()
        return [tuple(self.tokens[index - 1] for index in row if index != BOUNDARY) for row in rows]

    def _indices(self, sequence: Sequence[str]) -> list[int]:
        try:
            return [self._index[token] for token in sequence]
        except KeyError as error:
            raise ValueError(f"this model has no act token {error}") from error

    def _begin(
        self, context: Tensor, memory: Tensor, mask: Tensor, offsets: Offsets | None
    ) -> tuple[_Source, tuple[Tensor, Tensor]]:
        hidden, cell, constant = self.start(context).chunk(3, dim=1)
        keys, values = self.remember(memory).chunk(2, dim=2)
        keys = keys / math.sqrt(keys.shape[2])
        source = _Source(constant[:, None], keys, values, ~mask.bool()[:, None], offsets)
        return source, (hidden.tanh(), cell)

    def _advance(self, last: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        # For a single step the bare cell is several times faster than the module.
        weights = self.lstm.parameters()
        hidden, cell = torch.lstm_cell(self.embedding(last), state, *weights)
        return hidden, cell

    def _predict(self, states: Tensor, source: _Source) -> Tensor:
        """The next token's log-probabilities [B, L, V] after each of the LSTM's states [B, L, H]."""
        attention = (states @ source.keys.transpose(1, 2)).masked_fill(source.hidden, -1e9).softmax(2)
        mixed = (self.mix(torch.cat([states, attention @ source.values], 2)) + source.context).tanh()
        scores: Tensor = self.output(mixed)
        if source.offsets:
            scores = scores + mixed @ source.offsets.weight.mT + source.offsets.bias[:, None]
        return scores.log_softmax(2)
