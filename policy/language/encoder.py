"""Frozen word vectors from the lower layers of all-MiniLM-L6-v2.

The forward pass is written out because importing a general model library takes several seconds,
and a service that was killed has to be back sooner than that.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from policy.model.frozen import Array, Arrays, Frozen, gelu, softmax

NAME = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, EPSILON = 384, 12, 1e-12
FROZEN_LAYERS = 2  # those below the ones that a tagger adapts
_FILES = ("vocab.txt", "model.safetensors")
_LAYERS = 4
_PIECES_A_WORD = 4
_BATCH = 128
_HUB_TIMEOUT_S = 4


class EncoderError(OSError):
    """The encoder cannot be had; the message says why."""


class Layer(Frozen):
    """One of the transformer's. `weights` are named as `Encoder.layer_weights` names them."""

    def __init__(self, weights: Arrays) -> None:
        super().__init__({".".join(name.rsplit("_", 1)): each for name, each in weights.items()})

    def __call__(self, states: Array) -> Array:
        """Of equally long messages: [messages, pieces, WIDTH]."""
        flat = states.reshape(-1, WIDTH)
        query, key, value = (
            self.linear(f"attention_self_{part}", flat).reshape(*states.shape[:2], HEADS, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attended = softmax(query @ key.swapaxes(2, 3) / (WIDTH // HEADS) ** 0.5) @ value
        flat = self._residual("attention_output", attended.swapaxes(1, 2).reshape(flat.shape), flat)
        return self._residual("output", gelu(self.linear("intermediate_dense", flat)), flat).reshape(
            states.shape
        )

    def _residual(self, name: str, update: Array, before: Array) -> Array:
        return self.layer_norm(f"{name}_LayerNorm", self.linear(f"{name}_dense", update) + before, EPSILON)


class Encoder:
    def __init__(self, vocabulary: Sequence[str], weights: Path) -> None:
        """Weights are read as they are needed. Most are the vectors of words that nobody says."""
        self._ids = {piece: index for index, piece in enumerate(vocabulary)}
        self._path = weights
        self._words = safe_open(weights, "numpy").get_slice("embeddings.word_embeddings.weight")
        self._norm = Frozen(self._read("embeddings.", "LayerNorm"))
        self._positions = (
            self._read("embeddings.position_embeddings.")["weight"]
            + self._read("embeddings.token_type_embeddings.")["weight"][0]
        )
        self._layers: dict[int, Layer] = {}

    @classmethod
    def load(cls) -> "Encoder":
        """From the folder that USHER_ENCODER names, else from the hub's local cache, else from the hub."""
        folder = os.environ.get("USHER_ENCODER")
        vocabulary, weights = (Path(folder) / name if folder else _fetch(name) for name in _FILES)
        try:
            encoder = cls(vocabulary.read_text(encoding="utf-8").split("\n"), weights)
            encoder.encode([["ready"]], FROZEN_LAYERS)
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise EncoderError(f"{weights.parent} does not hold a usable {NAME}: {error}") from error
        return encoder

    def layer_weights(self, number: int) -> dict[str, Array]:
        """Under names that a PyTorch module may use."""
        return {name.replace(".", "_"): each for name, each in self._read(f"encoder.layer.{number}.").items()}

    def _read(self, prefix: str, start: str = "") -> dict[str, Array]:
        with safe_open(self._path, "numpy") as file:
            names = file.keys()
            wanted = (name for name in names if name.startswith(prefix + start))
            return {name.removeprefix(prefix): file.get_tensor(name) for name in wanted}

    def encode(self, messages: Sequence[Sequence[str]], layers: int = _LAYERS) -> list[Array]:
        """For each message of lower-case words, a row for its start, one a word and one for its end."""
        pieces = [
            [[self._ids["[CLS]"]], *map(self._pieces, words), [self._ids["[SEP]"]]] for words in messages
        ]
        flat = [[piece for word in words for piece in word] for words in pieces]
        by_length = defaultdict(list)
        for index, ids in enumerate(flat):
            by_length[len(ids)].append(index)
        rows = {}
        for indexes in by_length.values():
            for start in range(0, len(indexes), _BATCH):
                batch = indexes[start : start + _BATCH]
                states = self._forward([flat[index] for index in batch], layers)
                for index, state in zip(batch, states, strict=True):
                    rows[index] = _by_word(state, [len(word) for word in pieces[index]])
        return [rows[index] for index in range(len(messages))]

    def whole_words(self) -> list[str]:
        """The English words of its vocabulary."""
        return [piece for piece in self._ids if len(piece) > 2 and piece.isascii() and piece.isalpha()]

    def _pieces(self, word: str) -> list[int]:
        """WordPiece: the longest known prefix, again and again."""
        ids: list[int] = []
        while word and len(ids) < _PIECES_A_WORD:
            mark = "##" if ids else ""
            size = next((n for n in range(min(len(word), 20), 0, -1) if mark + word[:n] in self._ids), 0)
            if not size:
                return [self._ids["[UNK]"]]
            ids.append(self._ids[mark + word[:size]])
            word = word[size:]
        return ids

    def _forward(self, messages: Sequence[Sequence[int]], layers: int) -> Array:
        words = np.array([[self._words[piece] for piece in ids] for ids in messages])
        states = self._norm.layer_norm("LayerNorm", words + self._positions[: words.shape[1]], EPSILON)
        for number in range(layers):
            if number not in self._layers:
                self._layers[number] = Layer(self.layer_weights(number))
            states = self._layers[number](states)
        return states


def _by_word(states: Array, sizes: Sequence[int]) -> Array:
    """The mean of each word's pieces. The first piece alone can make a rare word look like a common one."""
    counts = np.array(sizes)
    return np.asarray(np.add.reduceat(states, counts.cumsum() - counts) / counts[:, None], np.float16)


def _fetch(name: str) -> Path:
    # Imported here because a machine with USHER_ENCODER never needs it, and it is slow to import.
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    cached = try_to_load_from_cache(NAME, name)
    if isinstance(cached, str):
        return Path(cached)
    try:
        # A download retries for a long time, so first see quickly whether the hub answers at all.
        get_hf_file_metadata(hf_hub_url(NAME, name), timeout=_HUB_TIMEOUT_S)
        return Path(hf_hub_download(NAME, name))
    except Exception as error:  # The hub's client raises its HTTP library's errors, which vary by release.
        raise EncoderError(f"cannot download {NAME} ({error}); USHER_ENCODER may name a copy") from error
