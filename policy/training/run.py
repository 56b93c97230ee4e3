"""What every training run shares: its device, seed, progress lines, TensorBoard log and checkpoint."""

import random
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

PROGRESS_EVERY_S = 5.0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Run:
    """One named stage of training, with its files under `folder`."""

    def __init__(self, folder: Path, name: str, seed: int) -> None:
        self.name = name
        self.device = best_device()
        self.rng = random.Random(seed)
        torch.manual_seed(seed)
        self._checkpoint = folder / "checkpoints" / f"{name}.pt"
        self._board = SummaryWriter(str(folder / "tensorboard" / name))
        self._printed = 0.0

    def report(self, done: int, total: int, **figures: float) -> None:
        """Log the figures, and now and then print `name done/total figure=value` to standard error."""
        for figure, value in figures.items():
            self._board.add_scalar(figure, value, done)
        if done >= total or time.monotonic() - self._printed > PROGRESS_EVERY_S:
            self._printed = time.monotonic()
            self._board.flush()
            shown = (f"{figure}={value:.4g}" for figure, value in figures.items())
            print(self.name, f"{done}/{total}", *shown, file=sys.stderr, flush=True)

    def save(self, state: Mapping[str, Any]) -> None:
        """Replace the checkpoint in one move, so a run that is killed can always resume."""
        self._checkpoint.parent.mkdir(parents=True, exist_ok=True)
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(
            {"state": dict(state), "rng": self.rng.getstate(), "torch": torch.get_rng_state()}, partial
        )
        partial.replace(self._checkpoint)

    def resume(self) -> dict[str, Any] | None:
        """The state last saved, with the random generators put back as they were then."""
        if not self._checkpoint.exists():
            return None
        saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        self.rng.setstate(saved["rng"])
        torch.set_rng_state(saved["torch"])
        return dict(saved["state"])
