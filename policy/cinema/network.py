"""The cinema policy's networks and their files."""

from dataclasses import dataclass
from pathlib import Path

from policy.cinema.decider import AXES, NAMES, Decider
from policy.model.named import rearranged
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.pages.reader import Reader
from policy.schema.first_names import FIRST_NAMES

PART = "policy"
FEATURES_VERSION = 2  # from 2 on the config names the inputs and outputs, so they can change freely
HIDDEN = 64


@dataclass
class Network:
    reader: Reader
    decider: Decider

    def save(self, folder: Path) -> None:
        config = {"assistant": "cinema", "features": FEATURES_VERSION, "hidden": self.decider.hidden}
        save_part(folder, PART, config | {"names": NAMES}, self.decider.state_dict())
        self.reader.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Network":
        return cls(decider=_load_decider(folder), reader=Reader.load(folder))


def _load_decider(folder: Path) -> Decider:
    config = load_config(folder, PART)
    if config.get("preset") == "paper":
        raise ModelError(
            f"{folder} holds a `paper` model, which has no purchase guard and only runs in simulation"
        )
    if config.get("assistant") != "cinema" or config.get("features") not in (1, FEATURES_VERSION):
        raise ModelError(f"{folder} is not a cinema model with features up to version {FEATURES_VERSION}")
    weights = load_weights(folder, PART)
    try:
        if config["features"] == 1:
            config = {"hidden": config["sizes"]["decider"], "names": FIRST_NAMES}
            weights = {
                key.removeprefix("decider."): each
                for key, each in weights.items()
                if key.startswith("decider.")
            }
        decider = Decider(config["hidden"])
        decider.load_state_dict(rearranged(weights, AXES, config["names"], NAMES))
    except (KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"the weights in {folder} do not fit their config: {error}") from error
    return decider.eval()
