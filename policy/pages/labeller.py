"""The network that labels what each element of a page shows or does."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from policy.model.frozen import Arrays, Frozen, joined
from policy.model.named import NEVER, Axis, rearranged
from policy.model.storage import MISFITS, ModelError, load_arrays, load_config, save_part
from policy.pages.directory import Directory
from policy.pages.element_features import ATTRIBUTES, FLAG_COUNT, ElementFeatures, page_features
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Page

PART = "labeller"
LABELS = tuple(Label)
_AXES = {"labels.1.weight": Axis("labels", 0), "labels.1.bias": Axis("labels", 0, NEVER)}
UNKNOWN_WORD = 0
_DETAILS = (Label.NAME, Label.EMAIL, Label.PHONE)
_NO_DETAIL = re.compile(r"(?i)code|card|number|address|street|zip|city|town|company|birth|captcha")


class EncodedPage(NamedTuple):
    words: np.ndarray  # every element's word numbers, attribute after attribute
    counts: np.ndarray  # [elements, attributes]: how many words each has
    flags: np.ndarray  # [elements, flags]
    peers: np.ndarray  # [elements]: equal where the markup is, and below the number of elements


class ElementLabeller(Frozen):
    """A trained `LabellerNetwork`, for one page. A test holds the two equal."""

    def __init__(self, vocabulary: Sequence[str], weights: Arrays) -> None:
        super().__init__(weights)
        self.numbers = {word: number for number, word in enumerate(vocabulary, 1)}

    def save(self, folder: Path) -> None:
        save_part(folder, PART, {"vocabulary": list(self.numbers), "labels": LABELS}, self.weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, weights = load_config(folder, PART), load_arrays(folder, PART)
        try:
            reader = cls(config["vocabulary"], rearranged(weights, _AXES, config, {"labels": LABELS}))
            last_word = (tuple(config["vocabulary"][-1:]),) * len(ATTRIBUTES)
            reader.logits(reader.encode([ElementFeatures(last_word, bytes(FLAG_COUNT), 0)]))
        except MISFITS as error:
            raise ModelError(f"the labeller in {folder} does not fit its config: {error}") from error
        return reader

    def encode(self, elements: Sequence[ElementFeatures]) -> EncodedPage:
        number = self.numbers.get
        words = [number(word, UNKNOWN_WORD) for each in elements for words in each.words for word in words]
        counts = [[len(words) for words in each.words] for each in elements]
        flags = np.frombuffer(b"".join(each.flags for each in elements), np.uint8)
        peers = np.array([each.peers for each in elements], np.int16)
        return EncodedPage(
            np.array(words, np.int16), np.array(counts, np.int8), flags.reshape(len(elements), -1), peers
        )

    def logits(self, page: EncodedPage) -> np.ndarray:
        """For each label of each element."""
        counts = page.counts.ravel().astype(np.int64)
        vectors, used = self.weights["words.weight"][page.words], counts > 0
        bags = np.zeros((len(counts), vectors.shape[1]), np.float32)
        sums = np.add.reduceat(vectors, (counts.cumsum() - counts)[used])
        bags[used] = sums / np.sqrt(counts[used])[:, None]
        own = self.dense("element", joined(bags.reshape(len(page.flags), -1), page.flags))
        near = own + self.bilstm("neighbours", own)
        sizes = np.bincount(page.peers)
        company = np.add.reduceat(near[np.argsort(page.peers)], sizes.cumsum() - sizes) / sizes[:, None]
        peers = self.linear("peers", company.astype(np.float32))[page.peers]
        near = self.layer_norm("norm", near + self.linear("whole_page", near.max(0)) + peers)
        return self.linear("labels.1", self.dense("labels.0", joined(near, self.bilstm("context", near))))

    def predict(self, page: Page, directory: Directory) -> Labels:
        found: list[list[Label]] = [[] for _ in page.elements]
        logits = self.logits(self.encode(page_features(page, directory)))
        for element, label in np.argwhere(logits > 0).tolist():
            found[element].append(LABELS[label])
        if (field := _unexplained_field(page, found)) is not None:
            lacking = [label for label in _DETAILS if not any(label in own for own in found)]
            found[field] += sorted(lacking, key=lambda label: -logits[field, LABELS.index(label)])[:1]
        return tuple(map(frozenset, found))


def _unexplained_field(page: Page, found: list[list[Label]]) -> int | None:
    """The one required line of text without a label, in a checkout that seems to ask for no name."""
    shown = set().union(*found)
    if Label.NAME in shown or shown.isdisjoint((Label.PROCEED, Label.PURCHASE)):
        return None
    required = (i for i, each in enumerate(page.elements) if each.required and each.input_type == "text")
    match [index for index in required if not found[index]]:
        case [index] if not _NO_DETAIL.search(page.elements[index].label):
            return index
    return None
