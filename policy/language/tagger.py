"""Labels a message's spans and acts, in any domain: by a word-and-character biLSTM, or an adapted encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from policy.language import encoder as pretrained
from policy.language.adapted import FROZEN_LAYERS, AdaptedNetwork
from policy.language.tagged import Span, Tagged
from policy.language.tokens import Token, plain, tokenize
from policy.model.storage import ModelError, load_config, load_weights, save_part

MAX_TOKENS = 120  # what follows them is left unlabelled
UNKNOWN_WORD, START = 0, 1
_WORD_LETTERS = 10
_ALPHABET = 128
_SHAPES = 3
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


class Inputs(NamedTuple):
    """One message, or a stack of equally long ones. Position 0 stands for the whole message."""

    words: Tensor
    letters: Tensor
    flags: Tensor
    vectors: Tensor


class Network(nn.Module):
    def __init__(self, config: TaggerConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(len(config.words) + 2, 64)
        nn.init.normal_(self.words.weight, std=0.3)
        self.letters = nn.Embedding(_ALPHABET, 16, padding_idx=0)
        self.spelling = nn.LSTM(16, 24, batch_first=True, bidirectional=True)
        self.flags = nn.Linear(_SHAPES + 2 * len(config.cues), 32)
        nn.init.normal_(self.flags.weight, std=0.4)
        self.vectors = nn.Linear(pretrained.WIDTH, 128) if config.pretrained else None
        width = 64 + 48 + 32 + (128 if config.pretrained else 0)
        self.reader = nn.LSTM(width, config.hidden, config.layers, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.15)
        self.tags = nn.Linear(2 * config.hidden, 1 + 2 * len(config.slots))
        self.evidence = nn.Linear(2 * config.hidden + width, 192)
        self.acts = nn.Linear(192, max(len(config.acts), 1))
        nn.init.constant_(self.acts.bias, -3.0)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Scores for each word's tag (outside, then begin and inside of each slot), and for each act."""
        spelled = self.spelling(self.letters(inputs.letters.flatten(0, 1).long()))[0].max(1).values
        parts = [
            self.words(inputs.words),
            spelled.view(*inputs.words.shape, -1),
            self.flags(inputs.flags.float()),
        ]
        if self.vectors is not None:
            parts.append(self.vectors(inputs.vectors[:, :-1].float()))
        joined = self.dropout(torch.cat(parts, -1))
        states = self.reader(joined)[0]
        evidence = self.evidence(torch.cat([states, joined], -1)).max(1).values.relu()
        return self.tags(states[:, 1:]), self.acts(evidence)


class Tagger:
    """Safe to share between threads."""

    def __init__(self, config: TaggerConfig, encoder: pretrained.Encoder | None = None) -> None:
        self.config = config
        self._encoder = (encoder or pretrained.Encoder.load()) if config.pretrained else None
        self.network: nn.Module
        if self._encoder and config.adapted:
            sizes = _SHAPES + 2 * len(config.cues), 1 + 2 * len(config.slots), max(len(config.acts), 1)
            self.network = AdaptedNetwork(self._encoder, config.adapted, *sizes).eval()
        else:
            self.network = Network(config).eval()
        self._word_ids = {word: index for index, word in enumerate(config.words, START + 1)}
        self._cue_columns = {cue: _SHAPES + 2 * index for index, cue in enumerate(config.cues)}
        tags = np.arange(1 + 2 * len(config.slots))
        before, after = tags[:, None], tags[None, :]
        inside = (after > 0) & (after % 2 == 0)
        self._moves = np.where(inside & (before != after) & (before != after - 1), -np.inf, 0.0)

    @classmethod
    def load(cls, folder: Path, part: str = "tagger") -> "Tagger":
        """Raises ModelError, or EncoderError where it needs the pretrained encoder and has none."""
        try:
            tagger = cls(TaggerConfig(**load_config(folder, part)))
            tagger.network.load_state_dict(load_weights(folder, part))
        except (TypeError, RuntimeError) as error:
            raise ModelError(f"the {part} files in {folder} do not describe a tagger: {error}") from error
        return tagger

    def save(self, folder: Path, part: str = "tagger") -> None:
        save_part(folder, part, asdict(self.config), self.network.state_dict())

    def tag(self, text: str, cues: Cues = NO_CUES) -> Tagged:
        return self.decode(text, *self.score(text, cues))

    @torch.inference_mode()
    def score(self, text: str, cues: Cues) -> tuple[Tensor, Tensor]:
        (inputs,) = self.prepare([(text, cues)])
        tags, acts = self.network(Inputs(*(tensor[None] for tensor in inputs)))
        return tags[0], acts[0]

    def prepare(self, messages: Sequence[tuple[str, Cues]]) -> list[Inputs]:
        tokens = [tokenize(text)[:MAX_TOKENS] for text, _ in messages]
        words = [[plain(token.text) for token in message] for message in tokens]
        frozen = (FROZEN_LAYERS,) if self.config.adapted else ()
        vectors = self._encoder.encode(words, *frozen) if self._encoder else [torch.empty(0)] * len(words)
        return [
            Inputs(
                torch.tensor([START, *(self._word_ids.get(word, UNKNOWN_WORD) for word in words[index])]),
                torch.tensor([_spell(word) for word in ("", *words[index])], dtype=torch.uint8),
                self._flags(tokens[index], cues),
                vectors[index],
            )
            for index, (_, cues) in enumerate(messages)
        ]

    def tags_of(self, tagged: Tagged) -> list[int]:
        """The true tag of each word."""
        tokens = tokenize(tagged.text)[:MAX_TOKENS]
        tags = [0] * len(tokens)
        for span in tagged.spans:
            for count, position in enumerate(_covered(tokens, span)):
                tags[position] = 2 * self.config.slots.index(span.slot) + (2 if count else 1)
        return tags

    def decode(self, text: str, tag_scores: Tensor, act_scores: Tensor) -> Tagged:
        spans: list[Span] = []
        for token, tag in zip(tokenize(text), self._best_path(tag_scores), strict=False):
            if tag:
                start = token.start if tag % 2 else spans.pop().start
                spans.append(Span(self.config.slots[(tag - 1) // 2], start, token.end))
        chances = zip(self.config.acts, act_scores.sigmoid().tolist(), strict=False)
        acts = tuple(act for act, chance in chances if chance > self.config.thresholds.get(act, 0.5))
        return Tagged(text, tuple(spans), acts, unsure=self._unsure(tag_scores, act_scores))

    def _unsure(self, tag_scores: Tensor, act_scores: Tensor) -> tuple[str, ...]:
        in_slot = torch.unflatten(tag_scores.softmax(1)[:, 1:], 1, (len(self.config.slots), 2)).sum(2)
        slots, acts = ((each > 1 - _SURE) & (each < _SURE) for each in (in_slot, act_scores.sigmoid()))
        return tuple(compress((*self.config.slots, "acts"), (*slots.any(0).tolist(), acts.any())))

    def _flags(self, tokens: Sequence[Token], cues: Cues) -> Tensor:
        flags = np.zeros((len(tokens) + 1, _SHAPES + 2 * len(self._cue_columns)), dtype=np.bool_)
        for row, token in enumerate(tokens, 1):
            flags[row, :_SHAPES] = token.text[0].isupper(), token.text.isupper(), token.text.isdigit()
        for cue in cues.message:
            if cue in self._cue_columns:
                flags[:, self._cue_columns[cue]] = True
        for span in cues.words:
            if span.slot in self._cue_columns:
                for count, position in enumerate(_covered(tokens, span)):
                    flags[position + 1, self._cue_columns[span.slot] + bool(count)] = True
        return torch.from_numpy(flags)

    def _best_path(self, scores: Tensor) -> list[int]:
        """Viterbi, so that an inside tag only ever continues a span of its own slot."""
        best = np.where(np.arange(len(self._moves)) == 0, 0.0, -np.inf)
        pointers = []
        for row in scores.cpu().numpy():
            paths = best[:, None] + self._moves
            pointers.append(paths.argmax(0))
            best = paths.max(0) + row
        path = [int(best.argmax())]
        for pointer in reversed(pointers):
            path.append(int(pointer[path[-1]]))
        return path[-2::-1]


def _covered(tokens: Sequence[Token], span: Span) -> list[int]:
    return [index for index, token in enumerate(tokens) if token.start < span.end and token.end > span.start]


def _spell(word: str) -> list[int]:
    return [min(ord(letter), _ALPHABET - 1) for letter in word[:_WORD_LETTERS].ljust(_WORD_LETTERS, "\0")]
