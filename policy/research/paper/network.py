"""The paper's network. Equation numbers are the paper's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy.model.layers import BiLSTM, Pool, SkipHead, SoftAlignment, dense, masked
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.research.paper.features import PADDING, Features, Stack, View, stack
from policy.research.paper.task import ACTS, SLOTS, VERBS, Attributes, Response

PRESET = "paper"
EMBEDDING = 300
HIDDEN = 100
DROPOUT = 0.3


class SubPolicy(NamedTuple):
    """Log-probabilities of the three parts of a `Choice`, for a batch."""

    go: Tensor  # (batch, 2)
    target: Tensor  # (batch, targets)
    kind: Tensor  # (batch, targets, 2)

    def sample(self, generator: torch.Generator) -> Tensor:
        def draw(log_probs: Tensor) -> Tensor:
            drawn = torch.multinomial(log_probs.exp().cpu(), 1, generator=generator)
            return drawn[:, 0].to(log_probs.device)

        go, target = draw(self.go), draw(self.target)
        kind = draw(self.kind[torch.arange(len(go)), target])
        return torch.stack([go, target * go, kind * go], 1)

    def log_prob(self, rows: Tensor, choices: Tensor) -> Tensor:
        go, target, kind = choices.unbind(1)
        return self.go[rows, go] + go * (self.target[rows, target] + self.kind[rows, target, kind])


class Outputs(NamedTuple):
    dialogue: SubPolicy
    navigation: SubPolicy
    value: Tensor


class CellEncoder(nn.Module):
    """Equations 1 and 3: NN over the embeddings of a cell's strings and their flags."""

    def __init__(self, strings: int) -> None:
        super().__init__()
        # One linear map in two parts, as the flags change with the context and the embeddings don't.
        self.embeddings = nn.Linear(strings * EMBEDDING, HIDDEN)
        self.flags = nn.Linear(strings, HIDDEN, bias=False)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, words: nn.EmbeddingBag, batch: Stack) -> Tensor:
        means = words(batch.distinct.flatten(0, 1)).view(len(batch.distinct), -1)
        cells = functional.embedding(batch.cells, self.embeddings(self.dropout(means)))
        return functional.relu(cells + self.flags(batch.flags))


class PaperNetwork(nn.Module):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.features = Features(words)
        self.words = nn.EmbeddingBag(len(self.features), EMBEDDING, mode="mean", padding_idx=PADDING)
        self.response = CellEncoder(len(Response._fields))
        self.turn = dense(HIDDEN + 1, HIDDEN)
        self.element = CellEncoder(len(Attributes._fields))
        self.page = BiLSTM(HIDDEN, HIDDEN // 2)
        self.align_dialogue = SoftAlignment(HIDDEN, HIDDEN, HIDDEN)
        self.align_page = SoftAlignment(HIDDEN, HIDDEN, HIDDEN)
        aligned = 2 * HIDDEN
        self.pool_dialogue = Pool(aligned, HIDDEN)
        self.pool_page = Pool(aligned, HIDDEN)
        self.pool_value = Pool(aligned, HIDDEN)
        self.skip_dialogue = SkipHead(aligned)
        self.act = nn.Linear(2 * aligned, len(ACTS))
        self.slot = nn.Linear(2 * aligned, len(SLOTS))
        self.skip_navigation = SkipHead(aligned)
        self.target = nn.Linear(aligned, 1)
        self.verb = nn.Linear(aligned, len(VERBS))
        self.value = nn.Sequential(dense(aligned, HIDDEN), nn.Linear(HIDDEN, 1))

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    def forward(self, views: Sequence[View]) -> Outputs:
        said = stack([view.dialogue for view in views], self.device)
        shown = stack([view.page for view in views], self.device)
        turns, elements = self._encode(said, shown)
        dialogue, page = self.pool_dialogue(turns, said.mask), self.pool_page(elements, shown.mask)
        both = torch.cat([dialogue, page], -1)
        return Outputs(
            SubPolicy(  # equations 8, 9 and 12; the act does not depend on the slot
                self.skip_dialogue(dialogue, page).log_softmax(-1),
                self.slot(both).log_softmax(-1),
                self.act(both).log_softmax(-1)[:, None].expand(-1, len(SLOTS), -1),
            ),
            SubPolicy(  # equations 10 to 12
                self.skip_navigation(dialogue, page).log_softmax(-1),
                masked(self.target(elements)[..., 0], shown.mask).log_softmax(-1),
                self.verb(elements).log_softmax(-1),
            ),
            self.value(self.pool_value(turns, said.mask))[:, 0],  # equation 13
        )

    def _encode(self, said: Stack, shown: Stack) -> tuple[Tensor, Tensor]:
        """Equations 1 to 7: the dialogue's and the page's memories, each aligned with the other."""
        any_flag = said.flags.amax(-1, keepdim=True)
        turns = self.turn(torch.cat([self.response(self.words, said), any_flag], -1))
        elements = self.page(self.element(self.words, shown), shown.mask)
        return self.align_dialogue(turns, elements, shown.mask), self.align_page(elements, turns, said.mask)

    def save(self, folder: Path, part: str) -> None:
        save_part(folder, part, {"preset": PRESET, "words": self.features.words}, self.state_dict())

    @classmethod
    def load(cls, folder: Path, part: str = "policy") -> "PaperNetwork":
        config = load_config(folder, part)
        if config.get("preset") != PRESET:
            raise ModelError(f"{folder} is not a model of the paper preset; `usher train paper` makes one")
        try:
            network = cls(config["words"])
            network.load_state_dict(load_weights(folder, part))
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the {part} files in {folder} do not fit the paper's network") from error
        return network.eval()
