"""What every tagger does around its network: cues go in as flags, and scores come out as spans and acts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from policy.language.tagged import Span, Tagged
from policy.language.tokens import Token, tokenize
from policy.model.frozen import Array, sigmoid, softmax

MAX_TOKENS = 120  # what follows them is left unlabelled
SHAPES = 3  # flags that say how a word is written
_SURE = 0.85


@dataclass(frozen=True, slots=True)
class Cues:
    """Named features from outside the text. Names that training never saw are ignored."""

    message: tuple[str, ...] = ()  # true of the whole message, such as what was just asked
    words: tuple[Span, ...] = ()  # true of some of its words, such as a match with a known name


NO_CUES = Cues()


@dataclass(frozen=True)
class TaggerConfig:
    slots: Sequence[str]
    acts: Sequence[str]
    words: Sequence[str]
    cues: Sequence[str] = ()
    pretrained: bool = False  # joins in the frozen encoder's vectors
    hidden: int = 96
    layers: int = 2
    thresholds: Mapping[str, float] = field(default_factory=dict)  # for the acts that don't use 0.5
    adapted: int = 0  # how many of the encoder's layers are trained, in place of the biLSTM


class BaseTagger(ABC):
    """Safe to share between threads."""

    def __init__(self, config: TaggerConfig) -> None:
        self.config = config
        self._cue_columns = {cue: SHAPES + 2 * index for index, cue in enumerate(config.cues)}
        tags = np.arange(1 + 2 * len(config.slots))
        before, after = tags[:, None], tags[None, :]
        inside = (after > 0) & (after % 2 == 0)
        self._moves = np.where(inside & (before != after) & (before != after - 1), -np.inf, 0.0)

    @abstractmethod
    def score(self, text: str, cues: Cues) -> tuple[Array, Array]:
        """For each word's tag (outside, then begin and inside of each slot), and for each act."""

    def tag(self, text: str, cues: Cues = NO_CUES) -> Tagged:
        return self.decode(text, *self.score(text, cues))

    def tags_of(self, tagged: Tagged) -> list[int]:
        """The true tag of each word."""
        tokens = tokenize(tagged.text)[:MAX_TOKENS]
        tags = [0] * len(tokens)
        for span in tagged.spans:
            for count, position in enumerate(_covered(tokens, span)):
                tags[position] = 2 * self.config.slots.index(span.slot) + (2 if count else 1)
        return tags

    def decode(self, text: str, tag_scores: Array, act_scores: Array) -> Tagged:
        spans: list[Span] = []
        for token, tag in zip(tokenize(text), self._best_path(tag_scores), strict=False):
            if tag:
                start = token.start if tag % 2 else spans.pop().start
                spans.append(Span(self.config.slots[(tag - 1) // 2], start, token.end))
        chances = zip(self.config.acts, sigmoid(act_scores).tolist(), strict=False)
        acts = tuple(act for act, chance in chances if chance > self.config.thresholds.get(act, 0.5))
        return Tagged(text, tuple(spans), acts, unsure=self._unsure(tag_scores, act_scores))

    def _unsure(self, tag_scores: Array, act_scores: Array) -> tuple[str, ...]:
        in_slot = softmax(tag_scores)[:, 1:].reshape(len(tag_scores), len(self.config.slots), 2).sum(2)
        slots, acts = ((each > 1 - _SURE) & (each < _SURE) for each in (in_slot, sigmoid(act_scores)))
        return tuple(compress((*self.config.slots, "acts"), np.append(slots.any(0), acts.any())))

    def flags(self, tokens: Sequence[Token], cues: Cues) -> Array:
        flags = np.zeros((len(tokens) + 1, SHAPES + 2 * len(self._cue_columns)), dtype=np.bool_)
        for row, token in enumerate(tokens, 1):
            flags[row, :SHAPES] = token.text[0].isupper(), token.text.isupper(), token.text.isdigit()
        for cue in cues.message:
            if cue in self._cue_columns:
                flags[:, self._cue_columns[cue]] = True
        for span in cues.words:
            if span.slot in self._cue_columns:
                for count, position in enumerate(_covered(tokens, span)):
                    flags[position + 1, self._cue_columns[span.slot] + bool(count)] = True
        return flags

    def _best_path(self, scores: Array) -> list[int]:
        """Viterbi, so that an inside tag only ever continues a span of its own slot."""
        best = np.where(np.arange(len(self._moves)) == 0, 0.0, -np.inf)
        pointers = []
        for row in scores:
            paths = best[:, None] + self._moves
            pointers.append(paths.argmax(0))
            best = paths.max(0) + row
        path = [int(best.argmax())]
        for pointer in reversed(pointers):
            path.append(int(pointer[path[-1]]))
        return path[-2::-1]


def _covered(tokens: Sequence[Token], span: Span) -> list[int]:
    return [index for index, token in enumerate(tokens) if token.start < span.end and token.end > span.start]
