"""Trains a span and act tagger on labelled messages of any domain."""

import copy
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from policy.language.encoder import Encoder
from policy.language.tagged import Tagged
from policy.language.tagger import UNKNOWN_WORD, Inputs, Tagger
from policy.language.tagging import NO_CUES, Cues, TaggerConfig
from policy.language.tokens import plain, tokenize
from policy.training.run import Run
from policy.training.tagger_growth import grown


@dataclass(frozen=True, slots=True)
class Example:
    tagged: Tagged
    cues: Cues = NO_CUES
    unlabelled: frozenset[str] = frozenset()  # acts that its source says nothing about


@dataclass(frozen=True)
class TaggerSettings:
    epochs: int = 6
    batch: int = 48
    learning_rate: float = 4e-3
    hidden: int = 96
    layers: int = 2
    held_out: float = 0.02  # the share of the examples that picks the best epoch
    word_dropout: float = 0.04
    span_dropout: float = 0.25  # higher, so that names are known by their surroundings
    vocabulary: int = 8000
    thresholds: Mapping[str, float] = field(default_factory=dict)
    adapted: int = 0  # with an encoder, train this many of its layers in place of a biLSTM


_ADAPTING_RATE = 0.1  # of the learning rate, for weights that were pretrained


class _Row(NamedTuple):
    example: Example
    inputs: Inputs
    tags: Tensor
    acts: Tensor
    labelled: Tensor


def train_tagger(
    examples: Sequence[Example | Tagged],
    run: Run,
    settings: TaggerSettings | None = None,
    encoder: Encoder | None = None,
    start: Tagger | None = None,
) -> Tagger:
    """The label sets are those of the examples. With no encoder, this is the baseline biLSTM.

    A tagger of the same build to `start` from lends all that it knows, matched by name.
    """
    settings = settings or TaggerSettings()
    given = _as_examples(examples)
    config = _configure(given, settings, encoder is not None)
    tagger = grown(start, config, encoder) if start else Tagger(config, encoder)
    rows = _rows(tagger, given)
    random.Random(0).shuffle(rows)
    cut = int(len(rows) * settings.held_out)
    held_out, training = rows[:cut], rows[cut:]

    network = tagger.network.to(run.device)
    optimiser = torch.optim.AdamW(_groups(network), betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    job = zlib.crc32(ascii((settings, tagger.config, [example.tagged for example in given])).encode())
    done, best_score, best = 0, -1.0, network.state_dict()
    if (saved := run.resume()) and saved["job"] == job:
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done, best_score, best = saved["done"], saved["best_score"], saved["best"]
    for epoch in range(done, settings.epochs):
        loss = _train_epoch(tagger, optimiser, training, epoch, settings, run)
        span_f1, act_f1 = _measure(tagger, held_out, run)
        if span_f1 + act_f1 >= best_score:
            best_score, best = span_f1 + act_f1, copy.deepcopy(network.state_dict())
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "best": best}
        run.save({**state, "job": job, "done": epoch + 1, "best_score": best_score})
        run.report(epoch + 1, settings.epochs, loss=loss, span_f1=span_f1, act_f1=act_f1)
    network.load_state_dict(best)
    network.cpu().eval()
    return tagger


def fine_tune_tagger(tagger: Tagger, examples: Sequence[Example | Tagged], run: Run) -> None:
    """A few gentle passes over corrections, in place. Acts that the tagger lacks are ignored."""
    given = _as_examples(examples)
    if unknown := {span.slot for each in given for span in each.tagged.spans} - set(tagger.config.slots):
        raise ValueError(f"the tagger has no slot named {', '.join(sorted(unknown))}")
    settings = TaggerSettings(epochs=4, batch=8, learning_rate=TaggerSettings.learning_rate / 10)
    optimiser = torch.optim.AdamW(_groups(tagger.network.to(run.device)))
    rows = _rows(tagger, given)
    for epoch in range(settings.epochs):
        run.report(
            epoch + 1, settings.epochs, loss=_train_epoch(tagger, optimiser, rows, epoch, settings, run)
        )
    tagger.network.cpu().eval()


def f1(pairs: Iterable[tuple[Iterable[object], Iterable[object]]]) -> float:
    """Micro-averaged over pairs of true and predicted labels."""
    right = total = 0
    for true, predicted in ((set(first), set(second)) for first, second in pairs):
        right += 2 * len(true & predicted)
        total += len(true) + len(predicted)
    return right / total if total else 1.0


def _as_examples(examples: Sequence[Example | Tagged]) -> list[Example]:
    if not examples:
        raise ValueError("there are no messages to train a tagger on")
    return [Example(example) if isinstance(example, Tagged) else example for example in examples]


def _groups(network: torch.nn.Module) -> list[dict[str, object]]:
    groups = defaultdict(list)
    for name, weights in network.named_parameters():
        groups[_ADAPTING_RATE if name.startswith("layers.") else 1.0].append(weights)
    return [{"params": weights, "share": share} for share, weights in groups.items()]


def _configure(examples: Sequence[Example], settings: TaggerSettings, pretrained: bool) -> TaggerConfig:
    counts = Counter(plain(token.text) for example in examples for token in tokenize(example.tagged.text))
    cues = {cue for example in examples for cue in example.cues.message}
    adapted = settings.adapted * pretrained
    return TaggerConfig(
        slots=sorted({span.slot for example in examples for span in example.tagged.spans}),
        acts=sorted({act for example in examples for act in example.tagged.acts}),
        words=[
            word for word, count in counts.most_common(0 if adapted else settings.vocabulary) if count > 1
        ],
        cues=sorted(cues | {span.slot for example in examples for span in example.cues.words}),
        pretrained=pretrained,
        hidden=settings.hidden,
        layers=settings.layers,
        thresholds=dict(settings.thresholds),
        adapted=adapted,
    )


def _rows(tagger: Tagger, examples: Sequence[Example]) -> list[_Row]:
    acts = tagger.config.acts
    prepared = tagger.prepare([(example.tagged.text, example.cues) for example in examples])
    return [
        _Row(
            example,
            inputs,
            torch.tensor(tagger.tags_of(example.tagged), dtype=torch.long),
            torch.tensor([act in example.tagged.acts for act in acts], dtype=torch.bool),
            torch.tensor([act not in example.unlabelled for act in acts], dtype=torch.bool),
        )
        for example, inputs in zip(examples, prepared, strict=True)
    ]


def _batches(rows: Sequence[_Row], size: int, rng: random.Random) -> list[list[_Row]]:
    """Each batch holds messages of one length, so nothing is padded."""
    by_length = defaultdict(list)
    for row in rng.sample(rows, len(rows)):
        by_length[len(row.tags)].append(row)
    batches = [same[at : at + size] for same in by_length.values() for at in range(0, len(same), size)]
    rng.shuffle(batches)
    return batches


def _stack(tensors: Iterable[Tensor], run: Run) -> Tensor:
    return torch.stack(list(tensors)).to(run.device)


def _inputs(batch: Sequence[_Row], run: Run) -> Inputs:
    return Inputs(*(_stack(part, run) for part in zip(*(row.inputs for row in batch), strict=True)))


def _train_epoch(
    tagger: Tagger,
    optimiser: torch.optim.Optimizer,
    rows: Sequence[_Row],
    epoch: int,
    settings: TaggerSettings,
    run: Run,
) -> float:
    tagger.network.train()
    batches = _batches(rows, settings.batch, run.rng)
    total = 0.0
    for number, batch in enumerate(batches):
        progress = (epoch + (number + 0.5) / len(batches)) / settings.epochs
        for group in optimiser.param_groups:
            group["lr"] = (
                group["share"] * settings.learning_rate * min(progress * 30, 1, 1.5 * (1 - progress))
            )
        loss = _loss(tagger, batch, settings, run) / settings.batch
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(tagger.network.parameters(), 3.0)
        optimiser.step()
        total += loss.item()
        if number % 200 == 199:
            run.report(epoch * len(batches) + number, settings.epochs * len(batches), batch_loss=loss.item())
    return total / len(batches)


def _loss(tagger: Tagger, batch: Sequence[_Row], settings: TaggerSettings, run: Run) -> Tensor:
    inputs = _inputs(batch, run)
    tags = _stack((row.tags for row in batch), run)
    chance = torch.where(tags > 0, settings.span_dropout, settings.word_dropout)
    inputs.words[:, 1:].masked_fill_(torch.rand_like(chance) < chance, UNKNOWN_WORD)
    tag_scores, act_scores = tagger.network(inputs)
    acts = _stack((row.acts for row in batch), run).float()
    labelled = _stack((row.labelled for row in batch), run).float()
    tag_loss = functional.cross_entropy(tag_scores.flatten(0, 1), tags.flatten(), reduction="sum")
    return tag_loss + functional.binary_cross_entropy_with_logits(
        act_scores[:, : acts.shape[1]], acts, labelled, reduction="sum"
    )


@torch.no_grad()
def _measure(tagger: Tagger, rows: Sequence[_Row], run: Run) -> tuple[float, float]:
    tagger.network.eval()
    pairs = []
    for batch in _batches(rows, 256, random.Random(0)):
        for row, tags, acts in zip(batch, *tagger.network(_inputs(batch, run)), strict=True):
            pairs.append(
                (row.example, tagger.decode(row.example.tagged.text, tags.cpu().numpy(), acts.cpu().numpy()))
            )
    return (
        f1((example.tagged.spans, found.spans) for example, found in pairs),
        f1((set(e.tagged.acts) - e.unlabelled, set(found.acts) - e.unlabelled) for e, found in pairs),
    )
