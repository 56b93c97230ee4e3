"""Trains the reader on pages of randomised layouts, with their words partly hidden or swapped."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from policy.agent.labels import Label
from policy.agent.reading import Labels
from policy.env.pages import walk
from policy.model.page_features import ATTRIBUTES, NAME_FLAGS, page_features
from policy.model.reader import LABELS, UNKNOWN_WORD, EncodedPage, PageBatch, Reader, collate
from policy.training.batches import by_length, one_cycle
from policy.training.run import Run
from worker.page import Page

_NAMES = ({Label.MOVIE}, {Label.THEATRE}, {Label.CITY})
# Titles that look like dates, times, counts or controls, which the catalogue has too few of.
_LOOK_ALIKES = (
    "Monday|Friday Night|Saturday|Tomorrow|Today|March|May|1984|2046|300|21|9|10:04|Up|It|Next|Home|Search|Back"
    "|More|Go|Yes|Total Eclipse|Sold|Continue|Book Club|The Ticket|Screen 5|Studio 54|R|Drama|3 Women|Midnight"
)
Example = tuple[EncodedPage, np.ndarray]


@dataclass(frozen=True)
class ReaderSettings:
    sites: int = 5000
    epochs: int = 4
    batch_size: int = 24
    learning_rate: float = 4e-3
    least_sites_a_word: int = 8  # rarer words, which are mostly names, are all one unknown word
    word_dropout: float = 0.12
    attribute_dropout: float = 0.12  # every word of an attribute at once, as with unseen wording
    markup_dropout: float = 0.5  # of a whole page's tags, ids and classes
    name_dropout: float = 0.5  # of a whole page's matches with known names, as during the crawl
    renamed: float = 0.08


def gather_vocabulary(settings: ReaderSettings, seed: int) -> list[str]:
    sites: Counter[str] = Counter()
    for number in range(min(settings.sites, 800)):
        pages = [page_features(page, (), ()) for page, _, _ in walk(seed * 1_000_003 + number)]
        sites.update({word for page in pages for each in page for words in each.words for word in words})
    return sorted(word for word, count in sites.items() if count >= settings.least_sites_a_word)


def _renamed(
    page: Page, labels: Labels, share: float, rng: random.Random
) -> tuple[Page, dict[Label, list[str]]]:
    elements = list(page.elements)
    new_names: dict[Label, list[str]] = {Label.MOVIE: [], Label.THEATRE: [], Label.CITY: []}
    for index, element in enumerate(elements):
        if element.text and labels[index] in _NAMES and rng.random() < share:
            words = [
                rng.choice(_LOOK_ALIKES.split("|")),
                rng.choice(elements).text.title()[:20],
                element.text,
            ]
            name = " ".join(rng.sample(words, rng.choice((1, 1, 2)))).strip() or element.text
            elements[index] = element._replace(text=name)
            new_names[next(iter(labels[index]))].append(name)
    return replace(page, elements=tuple(elements)), new_names


def gather_examples(
    reader: Reader, settings: ReaderSettings, seeds: Sequence[int], run: Run
) -> list[Example]:
    examples = []
    for done, seed in enumerate(seeds, 1):
        for original, labels, names in walk(seed):
            page, new = _renamed(original, labels, settings.renamed, run.rng)
            films, theatres = [*names.films, *new[Label.MOVIE]], [*names.theatres, *new[Label.THEATRE]]
            truth = np.array([[label in each for label in LABELS] for each in labels], np.uint8)
            examples.append((reader.encode(page_features(page, films, theatres)), truth))
        run.report(done, len(seeds), pages=len(examples))
    return examples


def _disguised(batch: PageBatch, settings: ReaderSettings) -> PageBatch:
    def by_page(share: float) -> Tensor:
        return (torch.rand(len(batch.lengths), device=batch.words.device) < share).repeat_interleave(
            batch.lengths
        )

    hidden = torch.rand(batch.counts.shape, device=batch.words.device) < settings.attribute_dropout
    hidden[:, ATTRIBUTES.index("markup")] |= by_page(settings.markup_dropout)
    dropped = hidden.flatten().repeat_interleave(batch.counts.flatten())
    dropped |= torch.rand(len(dropped), device=dropped.device) < settings.word_dropout
    batch.flags[by_page(settings.name_dropout), -NAME_FLAGS:] = 0
    return batch._replace(words=batch.words.masked_fill(dropped, UNKNOWN_WORD))


def train_reader(reader: Reader, settings: ReaderSettings, seed: int, run: Run) -> None:
    reader.to(run.device).train()
    optimiser = torch.optim.AdamW(reader.parameters(), settings.learning_rate, weight_decay=0.02, fused=True)
    first = 0
    if saved := run.resume():
        reader.load_state_dict(saved["reader"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["epoch"]
    seeds = [seed * 1_000_003 + number for number in range(settings.sites)]
    examples = gather_examples(reader, settings, seeds, run) if first < settings.epochs else []
    for epoch in range(first, settings.epochs):
        batches = by_length(examples, lambda example: len(example[1]), settings.batch_size, run.rng)
        for number, chosen in enumerate(batches, epoch * len(batches) + 1):
            one_cycle(optimiser, settings.learning_rate, number / (settings.epochs * len(batches)))
            logits = reader(_disguised(collate([page for page, _ in chosen], run.device), settings))
            truth = torch.from_numpy(np.concatenate([labels for _, labels in chosen])).to(logits)
            loss = functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum") / (
                50 * len(chosen)
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(reader.parameters(), 1.0)
            optimiser.step()
            wrong = ((logits > 0) != truth.bool()).any(1).float().mean()
            run.report(number, settings.epochs * len(batches), loss=loss.item(), elements_wrong=wrong.item())
        run.save({"reader": reader.state_dict(), "optimiser": optimiser.state_dict(), "epoch": epoch + 1})
    reader.eval()
