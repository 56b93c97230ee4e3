"""The element labeller as it is trained."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from policy.model.layers import BiLSTM, dense, length_mask
from policy.model.storage import as_arrays
from policy.pages.element_features import ATTRIBUTES, FLAG_COUNT
from policy.pages.labeller import LABELS, ElementLabeller, EncodedPage


class PageBatch(NamedTuple):
    words: Tensor
    counts: Tensor
    flags: Tensor
    peers: Tensor
    lengths: Tensor


def collate(pages: Sequence[EncodedPage], device: torch.device) -> PageBatch:
    words, counts, flags, peers = (
        torch.from_numpy(np.concatenate(part)).to(device) for part in zip(*pages, strict=True)
    )
    lengths = torch.tensor([len(page.counts) for page in pages], device=device)
    starts = (lengths.cumsum(0) - lengths).repeat_interleave(lengths)
    return PageBatch(words.long(), counts.long(), flags.float(), peers + starts, lengths)


class LabellerNetwork(nn.Module):
    def __init__(self, vocabulary: Sequence[str], embedding: int = 32, hidden: int = 64) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words = nn.EmbeddingBag(len(vocabulary) + 1, embedding, mode="sum")
        nn.init.normal_(self.words.weight, std=0.3)
        self.element = dense(len(ATTRIBUTES) * embedding + FLAG_COUNT, 2 * hidden)
        self.neighbours = BiLSTM(2 * hidden, hidden)
        self.whole_page = nn.Linear(2 * hidden, 2 * hidden)
        self.peers = nn.Linear(2 * hidden, 2 * hidden, bias=False)
        self.norm = nn.LayerNorm(2 * hidden)
        self.context = BiLSTM(2 * hidden, hidden)
        self.labels = nn.Sequential(dense(4 * hidden, 2 * hidden), nn.Linear(2 * hidden, len(LABELS)))
        nn.init.constant_(self.labels[1].get_parameter("bias"), -4)  # most elements lack most labels

    def frozen(self) -> ElementLabeller:
        return ElementLabeller(self.vocabulary, as_arrays(self.state_dict()))

    def forward(self, batch: PageBatch) -> Tensor:
        """A logit for each label of each element, the pages one after another."""
        counts = batch.counts.flatten()
        bags = self.words(batch.words, counts.cumsum(0) - counts) / counts.clamp(min=1).sqrt()[:, None]
        own = self.element(torch.cat([bags.view(len(batch.flags), -1), batch.flags], 1))
        mask = length_mask(batch.lengths, int(batch.lengths.max()))
        places = mask.flatten().nonzero()[:, 0]

        def along_pages(lstm: BiLSTM, values: Tensor) -> Tensor:
            padded = values.new_zeros(mask.numel(), values.shape[1]).index_copy(0, places, values)
            read: Tensor = lstm(padded.view(*mask.shape, -1), mask)
            return read.flatten(0, 1).index_select(0, places)

        near = own + along_pages(self.neighbours, own)
        page = torch.stack([each.amax(0) for each in near.split(batch.lengths.tolist())])
        whole = self.whole_page(page).index_select(0, places // mask.shape[1])
        # A film called "Monday" is told from a date by the company that it keeps.
        sizes = torch.bincount(batch.peers).clamp(min=1)[:, None]
        company = near.new_zeros(len(sizes), near.shape[1]).index_add(0, batch.peers, near) / sizes
        near = self.norm(near + whole + self.peers(company).index_select(0, batch.peers))
        logits: Tensor = self.labels(torch.cat([near, along_pages(self.context, near)], 1))
        return logits
