"""A MultiWOZ model folder: DASP with the message templates of its corpus, and a slot tagger."""

from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from policy.language.tagged import Tagged
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.research.multiwoz.network import Dasp
from policy.research.multiwoz.sharing import SharedDasp
from policy.research.multiwoz.templates import Templates

NAME = "multiwoz"
NETWORKS: dict[str, type[Dasp]] = {network.kind: network for network in (SharedDasp, Dasp)}


@dataclass(frozen=True)
class Policy:
    network: Dasp
    templates: Templates

    @classmethod
    def load(cls, folder: Path) -> "Policy":
        config = load_config(folder, "policy")
        if config.get("assistant") != NAME:
            raise ModelError(f"{folder} is no MultiWOZ model: make one with `usher train multiwoz`")
        kind = str(config.get("network", Dasp.kind))  # the first release had no other, and names none
        if kind not in NETWORKS:
            raise ModelError(f"{folder} holds a {kind!r} network; this Usher reads {' and '.join(NETWORKS)}")
        try:
            network = NETWORKS[kind](config["words"])
            network.load_state_dict(load_weights(folder, "policy"))
            messages = TypeAdapter(list[Tagged]).validate_python(config["templates"])
        except (KeyError, RuntimeError, ValidationError) as error:
            raise ModelError(f"the policy files in {folder} are damaged: {error}") from error
        return cls(network.eval(), Templates(messages))

    def save(self, folder: Path) -> None:
        templates = [asdict(message) for message in self.templates.extracted]
        config = {"assistant": NAME, "network": self.network.kind, "words": self.network.words}
        save_part(folder, "policy", {**config, "templates": templates}, self.network.state_dict())
