"""The cinema policy as it is trained, and its files."""

from dataclasses import dataclass
from pathlib import Path

from policy.cinema.decider import Decider
from policy.cinema.weighing import FEATURES_VERSION, NAMES, PART, FrozenNetwork
from policy.model.storage import ModelError, as_tensors, save_part
from policy.pages.reader import Reader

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
        reader, frozen = FrozenNetwork.load(folder)
        decider = Decider(frozen.weights["age"].shape[1])
        try:
            decider.load_state_dict(as_tensors(frozen.weights))
        except RuntimeError as error:
            raise ModelError(f"the weights in {folder} do not fit their config: {error}") from error
        return cls(reader, decider.eval())

    def frozen(self) -> FrozenNetwork:
        return FrozenNetwork(self.reader, self.decider.frozen())
