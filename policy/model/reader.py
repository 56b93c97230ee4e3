"""The half of the network that reads a page and labels what each element shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from policy.agent.directory import Directory
from policy.agent.labels import Label
from policy.agent.reading import Labels
from policy.model.layers import BiLSTM, dense, length_mask
from policy.model.page_features import ATTRIBUTES, FLAG_COUNT, NAME_FLAGS, ElementFeatures, page_features
from worker.page import Page

LABELS = tuple(Label)
UNKNOWN_WORD = 0


class EncodedPage(NamedTuple):
    words: np.ndarray  # every element's word numbers, attribute after attribute
    counts: np.ndarray  # [elements, attributes]: how many words each has
    flags: np.ndarray  # [elements, flags], the name flags last


class PageBatch(NamedTuple):
    words: Tensor
    counts: Tensor
    flags: Tensor
    lengths: Tensor


def collate(pages: Sequence[EncodedPage], device: torch.device) -> PageBatch:
    words, counts, flags = (
        torch.from_numpy(np.concatenate(part)).to(device) for part in zip(*pages, strict=True)
    )
    lengths = torch.tensor([len(page.counts) for page in pages], device=device)
    return PageBatch(words.long(), counts.long(), flags.float(), lengths)


class Reader(nn.Module):
    def __init__(self, vocabulary: Sequence[str], embedding: int, hidden: int) -> None:
        super().__init__()
        self.numbers = {word: number for number, word in enumerate(vocabulary, 1)}
        self.words = nn.EmbeddingBag(len(vocabulary) + 1, embedding, mode="sum")
        nn.init.normal_(self.words.weight, std=0.3)
        self.element = dense(len(ATTRIBUTES) * embedding + FLAG_COUNT + NAME_FLAGS, 2 * hidden)
        self.neighbours = BiLSTM(2 * hidden, hidden)
        self.whole_page = nn.Linear(2 * hidden, 2 * hidden)
        self.norm = nn.LayerNorm(2 * hidden)
        self.context = BiLSTM(2 * hidden, hidden)
        self.labels = nn.Sequential(dense(4 * hidden, 2 * hidden), nn.Linear(2 * hidden, len(LABELS)))

    def encode(self, elements: Sequence[ElementFeatures]) -> EncodedPage:
        number = self.numbers.get
        words = [number(word, UNKNOWN_WORD) for each in elements for words in each.words for word in words]
        counts = [[len(words) for words in each.words] for each in elements]
        flags = np.frombuffer(b"".join(each.flags + each.names for each in elements), np.uint8)
        return EncodedPage(
            np.array(words, np.int16), np.array(counts, np.int8), flags.reshape(len(elements), -1)
        )

    def forward(self, batch: PageBatch) -> Tensor:
        """A logit for each label of each element, the pages one after another."""
        counts = batch.counts.flatten()
        bags = self.words(batch.words, counts.cumsum(0) - counts) / counts.clamp(min=1).sqrt()[:, None]
        own = self.element(torch.cat([bags.view(len(batch.flags), -1), batch.flags], 1))
        mask = length_mask(batch.lengths, int(batch.lengths.max()))
        padded = own.new_zeros(*mask.shape, own.shape[1]).index_put((mask,), own)
        near = padded + self.neighbours(padded, mask)
        page = near.masked_fill(~mask[..., None], -1).amax(1, keepdim=True)
        near = self.norm(near + self.whole_page(page))
        logits: Tensor = self.labels(torch.cat([near, self.context(near, mask)], 2)[mask])
        return logits

    @torch.inference_mode()
    def label(self, page: Page, directory: Directory) -> Labels:
        if not page.elements:
            return ()
        encoded = self.encode(page_features(page, directory.films, directory.theatres))
        found: list[list[Label]] = [[] for _ in page.elements]
        for element, label in (self(collate([encoded], self.words.weight.device)) > 0).nonzero().tolist():
            found[element].append(LABELS[label])
        return tuple(map(frozenset, found))
