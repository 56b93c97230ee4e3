"""Frozen word vectors from the lower layers of all-MiniLM-L6-v2.

The forward pass is written out because importing a general model library takes several seconds,
and a service that was killed has to be back sooner than that.
"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

NAME = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
_FILES = ("vocab.txt", "model.safetensors")
_LAYERS = 4
_HEADS = 12
_PIECES_A_WORD = 4
_BATCH = 128
_HUB_TIMEOUT_S = 4


class EncoderError(OSError):
    """The encoder cannot be had; the message says why."""


class Encoder:
    def __init__(self, vocabulary: Sequence[str], weights: dict[str, Tensor]) -> None:
        self._ids = {piece: index for index, piece in enumerate(vocabulary)}
        self._weights = weights
        # Each layer's own weights, under names that a module may use.
        self.layers = [
            {
                name.removeprefix(prefix).replace(".", "_"): each
                for name, each in weights.items()
                if name.startswith(prefix)
            }
            for prefix in (f"encoder.layer.{number}." for number in range(_LAYERS))
        ]

    @classmethod
    def load(cls) -> "Encoder":
        """From the folder that USHER_ENCODER names, else from the hub's local cache, else from the hub."""
        folder = os.environ.get("USHER_ENCODER")
        vocabulary, weights = (Path(folder) / name if folder else _fetch(name) for name in _FILES)
        try:
            encoder = cls(vocabulary.read_text(encoding="utf-8").split("\n"), load_file(weights))
            encoder.encode([["ready"]], 1)
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise EncoderError(f"{weights.parent} does not hold a usable {NAME}: {error}") from error
        return encoder

    @torch.no_grad()
    def encode(self, messages: Sequence[Sequence[str]], layers: int = _LAYERS) -> list[Tensor]:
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
                states = self._forward(torch.tensor([flat[index] for index in batch]), layers)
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

    def _forward(self, ids: Tensor, layers: int) -> Tensor:
        weights = self._weights
        states = functional.layer_norm(
            weights["embeddings.word_embeddings.weight"][ids]
            + weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + weights["embeddings.token_type_embeddings.weight"][0],
            (WIDTH,),
            weights["embeddings.LayerNorm.weight"],
            weights["embeddings.LayerNorm.bias"],
            eps=1e-12,
        )
        for layer in self.layers[:layers]:
            states = forward_layer(layer, states)
        return states


def forward_layer(weights: Mapping[str, Tensor], states: Tensor) -> Tensor:
    def linear(name: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, weights[f"{name}_weight"], weights[f"{name}_bias"])

    def residual(name: str, update: Tensor, before: Tensor) -> Tensor:
        scale, shift = weights[f"{name}_LayerNorm_weight"], weights[f"{name}_LayerNorm_bias"]
        return functional.layer_norm(linear(f"{name}_dense", update) + before, (WIDTH,), scale, shift, 1e-12)

    query, key, value = (
        linear(f"attention_self_{part}", states).view(*states.shape[:2], _HEADS, -1).transpose(1, 2)
        for part in ("query", "key", "value")
    )
    attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
    states = residual("attention_output", attended, states)
    return residual("output", functional.gelu(linear("intermediate_dense", states)), states)


def _by_word(states: Tensor, sizes: Sequence[int]) -> Tensor:
    """The mean of each word's pieces. The first piece alone can make a rare word look like a common one."""
    counts = torch.tensor(sizes)
    owners = torch.repeat_interleave(counts)
    sums = torch.zeros(len(sizes), WIDTH).index_add_(0, owners, states)
    return (sums / counts[:, None]).half()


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
