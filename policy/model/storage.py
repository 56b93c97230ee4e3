"""A model is a folder of parts, each a safetensors file beside a versioned JSON config."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"


class ModelError(ValueError):
    """A model folder cannot be used; the message says why."""


def save_part(
    folder: Path, part: str, config: Mapping[str, Any], weights: Mapping[str, torch.Tensor]
) -> None:
    """Weights are stored in half precision, which halves their size."""
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).detach().cpu().contiguous()
        for name, tensor in weights.items()
    }
    save_file(tensors, folder / f"{part}.safetensors")
    text = json.dumps({"format_version": FORMAT_VERSION, **config}, ensure_ascii=False)
    (folder / f"{part}.json").write_text(text + "\n", encoding="utf-8")


def load_config(folder: Path, part: str) -> dict[str, Any]:
    path = folder / f"{part}.json"
    try:
        config = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ModelError(f"{folder} is not a model folder: cannot read {path.name}") from error
    except ValueError as error:
        raise ModelError(f"{path} is not valid JSON: {error}") from error
    version = config.pop("format_version", None) if isinstance(config, dict) else None
    if version != FORMAT_VERSION:
        raise ModelError(f"{path} has format version {version}; this Usher reads version {FORMAT_VERSION}")
    return dict(config)


def load_weights(folder: Path, part: str) -> dict[str, torch.Tensor]:
    path = folder / f"{part}.safetensors"
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"cannot read the weights in {path}: {error}") from error
    return {
        name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()
    }
