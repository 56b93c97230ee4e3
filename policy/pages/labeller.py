"""The network that labels what each element of a page shows or does."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from policy.model.layers import BiLSTM, dense, length_mask
from policy.model.named import NEVER, Axis, rearranged
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.pages.directory import Directory
from policy.pages.element_features import ATTRIBUTES, FLAG_COUNT, ElementFeatures, page_features
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Page

PART = "labeller"
LABELS = tuple(Label)
_AXES = {"labels.1.weight": Axis("labels", 0), "labels.1.bias": Axis("labels", 0, NEVER)}
UNKNOWN_WORD = 0


class EncodedPage(NamedTuple):
    words: np.ndarray  # every element's word numbers, attribute after attribute
    counts: np.ndarray  # [elements, attributes]: how many words each has
    flags: np.ndarray  # [elements, flags]
    peers: np.ndarray  # [elements]: equal where the markup is, and below the number of elements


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


class ElementLabeller(nn.Module):
    def __init__(self, vocabulary: Sequence[str], embedding: int = 32, hidden: int = 64) -> None:
        super().__init__()
        self.config = {"vocabulary": list(vocabulary), "embedding": embedding, "hidden": hidden}
        self.numbers = {word: number for number, word in enumerate(vocabulary, 1)}
        self.words = nn.EmbeddingBag(len(vocabulary) + 1, embedding, mode="sum")
        nn.init.normal_(self.words.weight, std=0.3)
        self.element = dense(len(ATTRIBUTES) * embedding + FLAG_COUNT, 2 * hidden)
        self.neighbours = BiLSTM(2 * hidden, hidden)
        self.whole_page = nn.Linear(2 * hidden, 2 * hidden)
        self.peers = nn.Linear(2 * hidden, 2 * hidden, bias=False)
        self.norm = nn.LayerNorm(2 * hidden)
        self.context = BiLSTM(2 * hidden, hidden)
        self.labels = nn.Sequential(dense(4 * hidden, 2 * hidden), nn.Linear(2 * hidden, len(LABELS)))
        nn.init.constant_(
            self.labels[1].get_parameter("bias"), -4
        )  # most labels are absent from most elements

    def save(self, folder: Path) -> None:
        save_part(folder, PART, self.config | {"labels": LABELS}, self.state_dict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, weights = load_config(folder, PART), load_weights(folder, PART)
        try:
            reader = cls(config["vocabulary"], config["embedding"], config["hidden"])
            reader.load_state_dict(rearranged(weights, _AXES, config, {"labels": LABELS}))
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the labeller in {folder} does not fit its config: {error}") from error
        return reader.eval()

    def encode(self, elements: Sequence[ElementFeatures]) -> EncodedPage:
        number = self.numbers.get
        words = [number(word, UNKNOWN_WORD) for each in elements for words in each.words for word in words]
        counts = [[len(words) for words in each.words] for each in elements]
        flags = np.frombuffer(b"".join(each.flags for each in elements), np.uint8)
        peers = np.array([each.peers for each in elements], np.int16)
        return EncodedPage(
            np.array(words, np.int16), np.array(counts, np.int8), flags.reshape(len(elements), -1), peers
        )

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

    @torch.inference_mode()
    def predict(self, page: Page, directory: Directory) -> Labels:
        encoded = self.encode(page_features(page, directory))
        found: list[list[Label]] = [[] for _ in page.elements]
        for element, label in (self(collate([encoded], self.words.weight.device)) > 0).nonzero().tolist():
            found[element].append(LABELS[label])
        return tuple(map(frozenset, found))
