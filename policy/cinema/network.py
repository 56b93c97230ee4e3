"""The cinema policy's network and its files."""

from dataclasses import asdict, dataclass
from pathlib import Path

from torch import nn

from policy.cinema.decider import Decider
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.pages.labeller import Reader

PART = "policy"
# The version of the inputs and outputs: the features, the labels and the act tokens.
FEATURES_VERSION = 1


@dataclass(frozen=True)
class Sizes:
    embedding: int = 32
    reader: int = 64
    decider: int = 64


class Network(nn.Module):
    def __init__(self, vocabulary: list[str], sizes: Sizes) -> None:
        super().__init__()
        self.vocabulary, self.sizes = vocabulary, sizes
        self.reader = Reader(vocabulary, sizes.embedding, sizes.reader)
        self.decider = Decider(sizes.decider)

    def save(self, folder: Path) -> None:
        config = {"assistant": "cinema", "features": FEATURES_VERSION, "sizes": asdict(self.sizes)}
        save_part(folder, PART, config | {"vocabulary": self.vocabulary}, self.state_dict())

    @classmethod
    def load(cls, folder: Path) -> "Network":
        config = load_config(folder, PART)
        if config.get("preset") == "paper":
            raise ModelError(
                f"{folder} holds a `paper` model, which has no purchase guard and only runs in simulation"
            )
        if (config.get("assistant"), config.get("features")) != ("cinema", FEATURES_VERSION):
            raise ModelError(f"{folder} is not a cinema model with features of version {FEATURES_VERSION}")
        try:
            network = cls(config["vocabulary"], Sizes(**config["sizes"]))
            network.load_state_dict(load_weights(folder, PART))
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the weights in {folder} do not fit their config: {error}") from error
        return network.eval()
