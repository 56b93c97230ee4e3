"""The paper's network. Equation numbers are the paper's."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from policy.model.layers import BiLSTM, Pool, SkipHead, SoftAlignment, dense, masked
from policy.model.storage import ModelError, load_config, load_weights, save_part
from policy.research.paper.features import PADDING, Features, Stack, View, stack
from policy.research.paper.setups import FIRST_SETUP, SETUPS
from policy.research.paper.task import ACTS, SLOTS, VERBS, Attributes, Response

PRESET = "paper"
EMBEDDING = 300
HIDDEN = 100
DROPOUT = 0.3
ALIKE = 0.6  # a page at least this share as long as another may be padded to its length
GROUP_COST = 300  # one more group takes about as long as so many elements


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

    def embed(self, words: nn.EmbeddingBag, distinct: Tensor) -> Tensor:
        """The embeddings' part, for each distinct cell. Most strings are empty, and add nothing."""
        table = self.embeddings.bias.repeat(len(distinct), 1)
        strings, cells = (distinct[:, :, 0].T != PADDING).nonzero().unbind(1)
        counts = strings.bincount(minlength=distinct.shape[1]).tolist()
        means = self.dropout(words(distinct[cells, strings])).split(counts)
        weights = torch.split(self.embeddings.weight, EMBEDDING, 1)
        return table.index_add(0, cells, torch.cat(list(map(functional.linear, means, weights))))

    def forward(self, table: Tensor, cells: Tensor, flags: Tensor) -> Tensor:
        return functional.relu(functional.embedding(cells, table) + self.flags(flags))


class PaperNetwork(nn.Module):
    def __init__(self, words: Sequence[str], setup: str = FIRST_SETUP) -> None:
        super().__init__()
        self.setup = setup  # the one that it learns, and is tested in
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
        order = sorted(range(len(views)), key=lambda row: -len(views[row].page.cells))
        said = stack([views[row].dialogue for row in order], self.device)
        shown = stack([views[row].page for row in order], self.device)
        restored = torch.tensor(order, device=self.device).argsort()
        turns, page, targets, verbs = (part[restored] for part in self._encode(said, shown))
        spoken = said.mask[restored]
        dialogue = self.pool_dialogue(turns, spoken)
        both = torch.cat([dialogue, page], -1)
        return Outputs(
            SubPolicy(  # equations 8, 9 and 12; the act does not depend on the slot
                self.skip_dialogue(dialogue, page).log_softmax(-1),
                self.slot(both).log_softmax(-1),
                self.act(both).log_softmax(-1)[:, None].expand(-1, len(SLOTS), -1),
            ),
            SubPolicy(  # equations 10 to 12
                self.skip_navigation(dialogue, page).log_softmax(-1),
                masked(targets, shown.mask[restored]).log_softmax(-1),
                verbs.log_softmax(-1),
            ),
            self.value(self.pool_value(turns, spoken))[:, 0],  # equation 13
        )

    def _encode(self, said: Stack, shown: Stack) -> list[Tensor]:
        """Equations 1 to 7 and 11: the aligned dialogue, the pooled page, and each element's logits.

        Pages come longest first, and are read in groups of like length: else most of the work is padding.
        """
        responses = self.response(self.response.embed(self.words, said.distinct), said.cells, said.flags)
        turns = self.turn(torch.cat([responses, said.flags.amax(-1, keepdim=True)], -1))
        table = self.element.embed(self.words, shown.distinct)
        lengths, groups = shown.mask.sum(1).tolist(), []
        for rows in _alike(lengths):
            cut, padding = (rows, slice(lengths[rows.start])), lengths[0] - lengths[rows.start]
            mask = shown.mask[cut]
            elements = self.page(self.element(table, shown.cells[cut], shown.flags[cut]), mask)
            aligned = self.align_page(elements, turns[rows], said.mask[rows])
            groups.append(
                (
                    self.align_dialogue(turns[rows], elements, mask),
                    self.pool_page(aligned, mask),
                    functional.pad(self.target(aligned)[..., 0], (0, padding)),
                    functional.pad(self.verb(aligned), (0, 0, 0, padding)),
                )
            )
        return [torch.cat(parts) for parts in zip(*groups, strict=True)]

    def save(self, folder: Path, part: str) -> None:
        config = {"preset": PRESET, "setup": self.setup, "words": self.features.words}
        save_part(folder, part, config, self.state_dict())

    @classmethod
    def load(cls, folder: Path, part: str = "policy") -> "PaperNetwork":
        config = load_config(folder, part)
        if config.get("preset") != PRESET:
            raise ModelError(f"{folder} is not a model of the paper preset; `usher train paper` makes one")
        if (setup := str(config.get("setup", FIRST_SETUP))) not in SETUPS:
            raise ModelError(f"{folder} is of a set-up called {setup!r}; there are {' and '.join(SETUPS)}")
        try:
            network = cls(config["words"], setup)
            network.load_state_dict(load_weights(folder, part))
        except (KeyError, TypeError, RuntimeError) as error:
            raise ModelError(f"the {part} files in {folder} do not fit the paper's network") from error
        return network.eval()


def _alike(lengths: Sequence[int]) -> Iterator[slice]:
    """Splits falling lengths wherever padding all the rest would cost more than another group."""
    start = 0
    for row, length in enumerate(lengths):
        if length < ALIKE * lengths[start] and (lengths[start] - length) * (len(lengths) - row) > GROUP_COST:
            yield slice(start, row)
            start = row
    yield slice(start, len(lengths))
