"""A trained tagger as it is served."""

from pathlib import Path

import numpy as np

from policy.language.encoder import FROZEN_LAYERS, Encoder, Layer
from policy.language.tagging import MAX_TOKENS, BaseTagger, Cues, TaggerConfig
from policy.language.tokens import plain, tokenize
from policy.model.frozen import Array, Arrays, Frozen, joined, relu
from policy.model.storage import MISFITS, ModelError, load_arrays, load_config


class FrozenTagger(BaseTagger):
    """A trained `AdaptedNetwork`, for one message. A test holds the two equal."""

    def __init__(self, config: TaggerConfig, encoder: Encoder, weights: Arrays) -> None:
        super().__init__(config)
        self._encoder = encoder
        self._heads = Frozen({name: each for name, each in weights.items() if not name.startswith("layers.")})
        self._layers = [
            Layer(
                {name.removeprefix(prefix): each for name, each in weights.items() if name.startswith(prefix)}
            )
            for prefix in (f"layers.{number}." for number in range(config.adapted))
        ]

    def score(self, text: str, cues: Cues) -> tuple[Array, Array]:
        tokens, heads = tokenize(text)[:MAX_TOKENS], self._heads
        (vectors,) = self._encoder.encode([[plain(token.text) for token in tokens]], FROZEN_LAYERS)
        states = vectors.astype(np.float32)
        states[:-1] += heads.linear("flags", self.flags(tokens, cues).astype(np.float32))
        for layer in self._layers:
            states = layer(states[None])[0]
        whole = joined(relu(heads.linear("evidence", states).max(0)), states.mean(0))
        return heads.linear("tags", states[1:-1]), heads.linear("acts", whole)


def load_tagger(folder: Path, part: str = "tagger") -> BaseTagger:
    """Raises as `Tagger.load` does."""
    config = load_config(folder, part)
    if not (config.get("pretrained") and config.get("adapted")):
        from policy.language.tagger import Tagger  # a biLSTM is run by PyTorch

        return Tagger.load(folder, part)
    encoder, weights = Encoder.load(), load_arrays(folder, part)
    try:
        tagger = FrozenTagger(TaggerConfig(**config), encoder, weights)
        tagger.tag("ready")
    except MISFITS as error:
        raise ModelError(f"the {part} files in {folder} do not describe a tagger: {error}") from error
    return tagger
