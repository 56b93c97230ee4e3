"""Corrects a tagger on a few messages, and holds it to what it says of all others.

Only the two output layers change, so each message goes through the network once and the problem is convex.
A change costs what it moves the scores of earlier messages, and so goes where those have no say.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from policy.language.encoder import EncoderError
from policy.language.tagger import Inputs, Tagger
from policy.training.tagger import Example

FEWEST_CORRECTIONS = 48  # with no guard, fewer are repeated, or the tagger would hardly move
MARGIN = 3.0  # by which a corrected label must win, in logits
LOSING_MARGIN = 1.0  # and by which a wrong intent must lose; more would unsettle the messages that have it
KEPT_MARGIN = 0.6  # the share of its margin that an earlier message must keep
RIDGE = 0.1  # of the mean variance; a larger one spreads a lesson to more of its neighbours
DRIFT_COST = 1.0
STEPS = 60
Item = TypeVar("Item")
Margins = Callable[[Tensor], Tensor]  # from scores to how far each label is on its right side


class _Features(NamedTuple):
    """The inputs of the output layers."""

    words: Tensor
    messages: Tensor


def taggers_in(folder: Path) -> Iterator[tuple[str, Tagger]]:
    for part in sorted(path.stem for path in folder.glob("tagger*.json")):
        try:
            yield part, Tagger.load(folder, part)
        except EncoderError as error:
            print(f"Left {part} as it was: {error}", file=sys.stderr)


def repeated(corrections: Sequence[Item]) -> list[Item]:
    return [*corrections] * math.ceil(FEWEST_CORRECTIONS / len(corrections))


def correct_tagger(
    tagger: Tagger, corrections: Sequence[Example], earlier: Sequence[Example], spans: bool
) -> None:
    """In place. The labels of `earlier` are not read: the tagger keeps its own.

    Without `spans`, only the intents change.
    """
    config, (tags, acts) = tagger.config, _heads(tagger)
    taught, others = _features(tagger, corrections), _features(tagger, earlier)
    with torch.no_grad():
        true_tags = torch.tensor([tag for each in corrections for tag in tagger.tags_of(each.tagged)])
        best = torch.cat([true_tags, tags(others.words).argmax(1)])[:, None]
        thresholds = torch.tensor([config.thresholds.get(act, 0.5) for act in config.acts]).logit()
        own = acts(torch.cat([taught.messages, others.messages])) > thresholds
        present = own.clone()
        for row, each in enumerate(corrections):
            for column, act in enumerate(config.acts):
                if act in each.tagged.acts or act not in each.unlabelled:
                    present[row, column] = act in each.tagged.acts
        sides, needed = present * 2 - 1, torch.where(present, MARGIN, LOSING_MARGIN)

    def tag_margins(scores: Tensor) -> Tensor:
        return (scores.gather(1, best) - scores).scatter(1, best, MARGIN)

    if spans:
        _correct(tags, taught.words, others.words, tag_margins, torch.tensor(MARGIN))
    _correct(acts, taught.messages, others.messages, lambda scores: (scores - thresholds) * sides, needed)


def _heads(tagger: Tagger) -> tuple[nn.Linear, nn.Linear]:
    tags, acts = tagger.network.tags, tagger.network.acts
    assert isinstance(tags, nn.Linear) and isinstance(acts, nn.Linear)
    return tags, acts


@torch.no_grad()
def _features(tagger: Tagger, examples: Sequence[Example]) -> _Features:
    prepared = tagger.prepare([(each.tagged.text, each.cues) for each in examples])
    by_length = defaultdict(list)
    for index, inputs in enumerate(prepared):
        by_length[len(inputs.words)].append(index)
    seen: list[Tensor] = []
    hooks = [
        head.register_forward_pre_hook(lambda _, given: seen.append(given[0])) for head in _heads(tagger)
    ]
    rows: dict[int, tuple[Tensor, ...]] = {}
    for indexes in by_length.values():
        seen.clear()
        tagger.network(Inputs(*map(torch.stack, zip(*(prepared[index] for index in indexes), strict=True))))
        rows |= dict(zip(indexes, zip(*seen, strict=True), strict=True))
    for hook in hooks:
        hook.remove()
    words, messages = zip(*(rows[index] for index in range(len(examples))), strict=True)
    return _Features(torch.cat(words), torch.stack(messages))


def _correct(head: nn.Linear, taught: Tensor, others: Tensor, margins: Margins, needed: Tensor) -> None:
    """`needed` is the margin for a label that is now on its wrong side."""
    with torch.no_grad():
        features = torch.cat([taught, others])
        before = head(features)
        had = margins(before)
        if (had[: len(taught)] > 0).all():
            return
        wanted = torch.where(had > 0, (had * KEPT_MARGIN).clamp(max=MARGIN), needed)
        # In whitened terms, a change's squared size is its mean squared effect on the earlier messages.
        features = nn.functional.pad(features, (0, 1), value=1.0)
        moments = features[len(taught) :].T @ features[len(taught) :] / len(others)
        variances, axes = torch.linalg.eigh(moments)
        whitening = axes * (variances + RIDGE * variances.mean()).rsqrt()
        whitened = features @ whitening
    change = torch.zeros(len(whitening), head.out_features, requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=STEPS, history_size=10, line_search_fn="strong_wolfe")

    def cost() -> Tensor:
        optimiser.zero_grad()
        shortfall = (wanted - margins(before + whitened @ change)).relu()
        total = shortfall.square().sum() + DRIFT_COST * change.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(cost)  # type: ignore[no-untyped-call]
    with torch.no_grad():
        step = (whitening @ change).T
        head.weight.add_(step[:, :-1])
        head.bias.add_(step[:, -1])
