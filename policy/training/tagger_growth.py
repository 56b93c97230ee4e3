"""Gives a trained tagger more labels, cues and words, so that training can go on from it."""

from collections.abc import Sequence
from dataclasses import replace

from policy.language.encoder import Encoder
from policy.language.tagger import Tagger
from policy.language.tagging import TaggerConfig
from policy.model.storage import ModelError


def grown(old: Tagger, wanted: TaggerConfig, encoder: Encoder | None) -> Tagger:
    """New names go after the old ones, so each old weight keeps its place in a larger tensor."""
    had = old.config
    if any(
        getattr(had, size) != getattr(wanted, size) for size in ("pretrained", "adapted", "hidden", "layers")
    ):
        raise ModelError("the tagger to start from is of another build; train from the start instead")
    config = replace(
        wanted,
        slots=_joined(had.slots, wanted.slots),
        acts=_joined(had.acts, wanted.acts),
        cues=_joined(had.cues, wanted.cues),
        words=_joined(had.words, wanted.words),
    )
    tagger = Tagger(config, encoder)
    weights = tagger.network.state_dict()
    for name, learnt in old.network.state_dict().items():
        weights[name][tuple(map(slice, learnt.shape))] = learnt
    return tagger


def move_halfway_back(tagger: Tagger, old: Tagger) -> None:
    """The mean of the two keeps what each has learnt, where a short run alone forgets some."""
    weights = tagger.network.state_dict()
    for name, learnt in old.network.state_dict().items():
        weights[name][tuple(map(slice, learnt.shape))].lerp_(learnt, 0.5)


def _joined(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))
