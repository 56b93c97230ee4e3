"""The layers of Gur and Yan's encoder. Memories are (batch, cells, size), padded at the end.

A mask is (batch, cells) and true on real cells. Outputs at padded cells are finite and mean nothing.
"""

import torch
from torch import Tensor, nn

from policy.model.frozen import MASKED


def dense(inputs: int, outputs: int) -> nn.Sequential:
    """The paper's NN: a linear map and a ReLU."""
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


def length_mask(lengths: Tensor, cells: int) -> Tensor:
    return torch.arange(cells, device=lengths.device) < lengths[:, None]


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    """Logits to which a softmax gives no weight outside the mask."""
    return logits.masked_fill(~mask, MASKED)


class BiLSTM(nn.Module):
    """Equation 4. Gives `2 * hidden` numbers a cell.

    It equals a bidirectional LSTM over packed sequences, but keeps the fused kernel that packing
    loses on a CPU: the backward direction reads each row reversed within its own length.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, hidden, batch_first=True)
        self.backward = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, memory: Tensor, mask: Tensor) -> Tensor:
        rows, cells = mask.shape
        place = torch.arange(cells, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - place, place)
        order = (mirrored + cells * torch.arange(rows, device=mask.device)[:, None]).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(rows, cells, -1)

        return torch.cat([self.onward(memory)[0], reverse(self.backward(reverse(memory))[0])], -1)


class SoftAlignment(nn.Module):
    """Equations 5 to 7: each cell beside what it attends to in another memory.

    Gives `hidden + other_size` numbers a cell.
    """

    def __init__(self, size: int, other_size: int, hidden: int) -> None:
        super().__init__()
        self.own = dense(size, hidden)
        self.other = dense(other_size, hidden)
        self.bilinear = nn.Linear(hidden, hidden, bias=False)

    def forward(self, memory: Tensor, other: Tensor, other_mask: Tensor) -> Tensor:
        own, keys = self.own(memory), self.other(other)
        # The product is the same either way; the shorter memory makes it cheaper.
        if own.shape[1] < keys.shape[1]:
            scores = (own @ self.bilinear.weight) @ keys.mT
        else:
            scores = own @ self.bilinear(keys).mT
        return torch.cat([own, masked(scores, other_mask[:, None]).softmax(-1) @ other], -1)


class Pool(nn.Module):
    """Reduces a memory to one vector of the same size by self-attention (Lin et al., 2017)."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(size, hidden), nn.Tanh(), nn.Linear(hidden, 1, bias=False))

    def forward(self, memory: Tensor, mask: Tensor) -> Tensor:
        weights = masked(self.score(memory).squeeze(-1), mask).softmax(-1)
        return (weights[:, None] @ memory).squeeze(1)


class SkipHead(nn.Module):
    """Equation 12: two logits, to skip (0) or to continue (1), from two pooled vectors of one size."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.logits = nn.Linear(3 * size, 2)

    def forward(self, dialogue: Tensor, page: Tensor) -> Tensor:
        logits: Tensor = self.logits(torch.cat([dialogue - page, dialogue + page, dialogue * page], -1))
        return logits
