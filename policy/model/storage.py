"""A model is a folder of parts, each a safetensors file beside a versioned JSON config."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from policy.model.frozen import Array, Arrays

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"
MISFITS = (LookupError, TypeError, ValueError)  # what weights raise that do not fit their config


class ModelError(ValueError):
    """A model folder cannot be used; the message says why."""


def as_arrays(weights: Mapping[str, "Tensor | Array"]) -> dict[str, Array]:
    """On the CPU they share their memory with the tensors."""
    return {
        name: each if isinstance(each, np.ndarray) else each.detach().cpu().numpy()
        for name, each in weights.items()
    }


def as_tensors(weights: Arrays) -> dict[str, "Tensor"]:
    import torch  # serving does without

    return {name: torch.from_numpy(each) for name, each in weights.items()}


def _in_precision(weights: Arrays, precision: type[np.floating]) -> dict[str, Array]:
    return {
        name: each.astype(precision if each.dtype.kind == "f" else each.dtype, "C")
        for name, each in weights.items()
    }


def save_part(
    folder: Path, part: str, config: Mapping[str, Any], weights: Mapping[str, "Tensor | Array"]
) -> None:
    """Weights are stored in half precision, which halves their size."""
    folder.mkdir(parents=True, exist_ok=True)
    save_file(_in_precision(as_arrays(weights), np.float16), folder / f"{part}.safetensors")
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


def load_arrays(folder: Path, part: str) -> dict[str, Array]:
    path = folder / f"{part}.safetensors"
    try:
        return _in_precision(load_file(path), np.float32)
    except (OSError, TypeError, SafetensorError) as error:
        raise ModelError(f"cannot read the weights in {path}: {error}") from error


def load_weights(folder: Path, part: str) -> dict[str, "Tensor"]:
    return as_tensors(load_arrays(folder, part))
