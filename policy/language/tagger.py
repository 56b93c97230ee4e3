"""Labels a message's spans and acts, in any domain: by a word-and-character biLSTM, or an adapted encoder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from policy.language import encoder as pretrained
from policy.language.adapted import AdaptedNetwork
from policy.language.tagging import MAX_TOKENS, SHAPES, BaseTagger, Cues, TaggerConfig
from policy.language.tokens import plain, tokenize
from policy.model.storage import ModelError, load_config, load_weights, save_part

UNKNOWN_WORD, START = 0, 1
_WORD_LETTERS = 10
_ALPHABET = 128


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
        self.flags = nn.Linear(SHAPES + 2 * len(config.cues), 32)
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


class Tagger(BaseTagger):
    def __init__(self, config: TaggerConfig, encoder: pretrained.Encoder | None = None) -> None:
        super().__init__(config)
        self._encoder = (encoder or pretrained.Encoder.load()) if config.pretrained else None
        self.network: nn.Module
        if self._encoder and config.adapted:
            sizes = SHAPES + 2 * len(config.cues), 1 + 2 * len(config.slots), max(len(config.acts), 1)
            self.network = AdaptedNetwork(self._encoder, config.adapted, *sizes).eval()
        else:
            self.network = Network(config).eval()
        self._word_ids = {word: index for index, word in enumerate(config.words, START + 1)}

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

    @torch.inference_mode()
    def score(self, text: str, cues: Cues) -> tuple[np.ndarray, np.ndarray]:
        (inputs,) = self.prepare([(text, cues)])
        tags, acts = self.network(Inputs(*(tensor[None] for tensor in inputs)))
        return tags[0].numpy(), acts[0].numpy()

    def prepare(self, messages: Sequence[tuple[str, Cues]]) -> list[Inputs]:
        tokens = [tokenize(text)[:MAX_TOKENS] for text, _ in messages]
        words = [[plain(token.text) for token in message] for message in tokens]
        frozen = (pretrained.FROZEN_LAYERS,) if self.config.adapted else ()
        vectors = (
            self._encoder.encode(words, *frozen) if self._encoder else [np.empty(0, np.float32)] * len(words)
        )
        return [
            Inputs(
                torch.tensor([START, *(self._word_ids.get(word, UNKNOWN_WORD) for word in words[index])]),
                torch.tensor([_spell(word) for word in ("", *words[index])], dtype=torch.uint8),
                torch.from_numpy(self.flags(tokens[index], cues)),
                torch.from_numpy(vectors[index]),
            )
            for index, (_, cues) in enumerate(messages)
        ]


def _spell(word: str) -> list[int]:
    return [min(ord(letter), _ALPHABET - 1) for letter in word[:_WORD_LETTERS].ljust(_WORD_LETTERS, "\0")]
