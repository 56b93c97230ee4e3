"""Trains the element labeller on varied pages of drawn sites, with words partly hidden."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from policy.env.walks import training_pages
from policy.pages.directory import Directory
from policy.pages.element_features import ATTRIBUTES, page_features
from policy.pages.labeller import LABELS, UNKNOWN_WORD, ElementLabeller, EncodedPage
from policy.pages.labels import Label
from policy.training.batches import by_length, one_cycle
from policy.training.labeller import LabellerNetwork, PageBatch, collate
from policy.training.run import Run

SEEDS_A_RUN = 1_000_003
VOCABULARY_SITES = 1000
LONGEST_PAGE = 240  # elements; longer pages repeat themselves, and are slow to learn from
Example = tuple[EncodedPage, np.ndarray]


@dataclass(frozen=True)
class ReaderSettings:
    sites: int = 6000
    epochs: int = 3
    batch_size: int = 24
    learning_rate: float = 4e-3
    least_sites_a_word: int = 4  # rarer words are all one unknown word
    word_dropouts: tuple[float, ...] = (0.02, 0.05, 0.1, 0.1, 0.4)  # each page draws one
    attribute_dropout: float = 0.05  # every word of an attribute at once, as with unseen wording
    markup_dropout: float = 0.3  # of a whole page's tags, ids and classes


def gather_vocabulary(settings: ReaderSettings, seed: int) -> list[str]:
    """Titles add no words, so that no film is known by heart."""
    sites: Counter[str] = Counter()
    for number in range(min(settings.sites, VOCABULARY_SITES)):
        elements = [
            element
            for page, labels, _ in training_pages(seed * SEEDS_A_RUN + number)
            for element, own in zip(page_features(page, Directory()), labels, strict=True)
            if own.isdisjoint({Label.MOVIE, Label.DIRECTOR, Label.CAST})
        ]
        sites.update({word for element in elements for words in element.words for word in words})
    return sorted(word for word, count in sites.items() if count >= settings.least_sites_a_word)


def gather_examples(reader: ElementLabeller, settings: ReaderSettings, seed: int, run: Run) -> list[Example]:
    examples = []
    for number in range(settings.sites):
        for page, labels, names in training_pages(seed * SEEDS_A_RUN + number):
            if 0 < len(labels) <= LONGEST_PAGE:
                features = page_features(page, names)
                truth = np.zeros((len(labels), len(LABELS)), np.uint8)
                for index, own in enumerate(labels):
                    for label in own:
                        truth[index, LABELS.index(label)] = 1
                examples.append((reader.encode(features), truth))
        run.report(number + 1, settings.sites, pages=len(examples))
    return examples


def _partly_hidden(batch: PageBatch, settings: ReaderSettings) -> PageBatch:
    device = batch.words.device
    hidden = torch.rand(batch.counts.shape, device=device) < settings.attribute_dropout
    bare_pages = torch.rand(len(batch.lengths), device=device) < settings.markup_dropout
    hidden[:, ATTRIBUTES.index("markup")] |= bare_pages.repeat_interleave(batch.lengths)
    dropped = hidden.flatten().repeat_interleave(batch.counts.flatten())
    rates = torch.tensor(settings.word_dropouts, device=device)
    rates = rates[torch.randint(len(rates), batch.lengths.shape, device=device)]
    rates = rates.repeat_interleave(batch.lengths).repeat_interleave(batch.counts.sum(1))
    dropped |= torch.rand(len(dropped), device=device) < rates
    return batch._replace(words=batch.words.masked_fill(dropped, UNKNOWN_WORD))


def train_reader(reader: LabellerNetwork, settings: ReaderSettings, seed: int, run: Run) -> None:
    reader.to(run.device).train()
    optimiser = torch.optim.AdamW(reader.parameters(), settings.learning_rate, weight_decay=0.02, fused=True)
    first = 0
    if saved := run.resume():
        reader.load_state_dict(saved["reader"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["epoch"]
    examples = gather_examples(reader.frozen(), settings, seed, run) if first < settings.epochs else []
    for epoch in range(first, settings.epochs):
        batches = by_length(examples, lambda example: len(example[1]), settings.batch_size, run.rng)
        for number, chosen in enumerate(batches, epoch * len(batches) + 1):
            one_cycle(optimiser, settings.learning_rate, number / (settings.epochs * len(batches)))
            logits = reader(_partly_hidden(collate([page for page, _ in chosen], run.device), settings))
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
