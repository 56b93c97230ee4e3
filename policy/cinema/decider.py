"""The half of the network that decides: whether to speak, what to say, and what to use on the page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from policy.cinema.features import MARKS, SITUATION, TALK_TOKENS, Observation
from policy.cinema.moves import WAYS
from policy.cinema.weighing import FIRST_CONTROL_MOVE, FrozenDecider, Target
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.state import REMEMBERED_TURNS
from policy.model.decoder import ActDecoder
from policy.model.layers import BiLSTM, Pool, SkipHead, SoftAlignment, dense, length_mask, masked
from policy.model.storage import as_arrays


class Batch(NamedTuple):
    situation: Tensor
    memory: Tensor
    controls: Tensor
    ways: Tensor
    lengths: Tensor


class Output(NamedTuple):
    speak: Tensor  # [B, 2] log-probabilities: to skip speaking and act, or to speak
    moves: Tensor  # [B, moves] log-probabilities
    context: Tensor  # these three are the act decoder's inputs
    memory: Tensor
    memory_mask: Tensor
    value: Tensor

    def for_decoder(self, rows: Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
        rows = list(rows)
        return self.context[rows], self.memory[rows], self.memory_mask[rows]


def collate(observations: Sequence[Observation], device: torch.device) -> Batch:
    lengths = [len(each.controls) for each in observations]
    controls = np.zeros((len(observations), max(*lengths, 1), len(MARKS)), np.uint8)
    ways = np.zeros((*controls.shape[:2], len(WAYS)), np.uint8)
    for row, each in enumerate(observations):
        controls[row, : lengths[row]], ways[row, : lengths[row]] = each.controls, each.ways
    situation, memory = (
        np.stack([each.situation for each in observations]),
        np.stack([each.memory for each in observations]),
    )
    situations, memories, marks = (
        torch.from_numpy(part).to(device).float() for part in (situation, memory, controls)
    )
    return Batch(
        situations,
        memories,
        marks,
        torch.from_numpy(ways).to(device).bool(),
        torch.tensor(lengths, device=device),
    )


class Decider(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.hidden, wide = hidden, 4 * hidden
        self.situation = nn.Sequential(dense(len(SITUATION), wide), dense(wide, wide))
        self.present = nn.Linear(wide, hidden)
        self.turn = dense(len(TALK_TOKENS), hidden)
        self.age = nn.Parameter(torch.zeros(REMEMBERED_TURNS, hidden))
        self.control = dense(len(MARKS), hidden)
        self.focus = nn.Linear(wide, 2 * hidden)
        self.focused = dense(hidden, hidden)
        self.page = BiLSTM(hidden, hidden // 4)
        self.page_to_talk = SoftAlignment(hidden + hidden // 2, hidden, hidden)
        self.talk_to_page = SoftAlignment(hidden, hidden + hidden // 2, hidden)
        self.talk_pool = Pool(2 * hidden + hidden // 2, hidden // 2)
        self.dialogue = dense(wide + 2 * hidden + hidden // 2, 2 * hidden)
        self.whole_page = dense(wide + hidden, 2 * hidden)
        self.skip = SkipHead(2 * hidden)
        self.rivals = nn.Linear(2 * hidden, hidden)
        self.candidate = nn.Linear(2 * hidden, hidden)
        self.element = nn.Linear(hidden, 1)
        self.way = nn.Linear(hidden, len(WAYS))
        self.leave = nn.Linear(2 * hidden, FIRST_CONTROL_MOVE)
        self.acts = ActDecoder(TOKENS, wide + 2 * hidden, hidden, 2 * hidden, hidden // 2)
        self.value = nn.Sequential(dense(2 * hidden, hidden), nn.Linear(hidden, 1))

    def frozen(self) -> FrozenDecider:
        return FrozenDecider(as_arrays(self.state_dict()))

    def forward(self, batch: Batch) -> Output:
        situation = self.situation(batch.situation)
        talk = torch.cat([self.present(situation)[:, None], self.turn(batch.memory) + self.age], 1)
        talk_mask = torch.cat([batch.memory.new_ones(len(talk), 1).bool(), batch.memory.any(2)], 1)
        mask = length_mask(batch.lengths, batch.controls.shape[1])
        scale, shift = self.focus(situation)[:, None].chunk(2, dim=2)
        controls = self.focused(self.control(batch.controls) * (1 + scale) + shift)
        page = torch.cat([controls, self.page(controls, mask)], 2)
        aligned_talk = self.talk_pool(self.talk_to_page(talk, page, mask), talk_mask)
        dialogue = self.dialogue(torch.cat([situation, aligned_talk], 1))
        whole_page = self.whole_page(torch.cat([situation, (controls * mask[..., None]).amax(1)], 1))
        aligned_page = self.page_to_talk(page, talk, talk_mask)
        candidates = (self.candidate(aligned_page) + self.rivals(whole_page)[:, None]).relu()
        ways = masked(self.way(candidates), batch.ways).log_softmax(2)
        on_page = masked(self.element(candidates) + ways, batch.ways)
        moves = torch.cat([self.leave(whole_page), on_page.flatten(1)], 1).log_softmax(1)
        speak = self.skip(dialogue, whole_page).log_softmax(1)
        context = torch.cat([situation, dialogue], 1)
        return Output(speak, moves, context, talk, talk_mask, self.value(dialogue.detach()).squeeze(1))

    def log_probs(self, output: Output, targets: Sequence[Target]) -> Tensor:
        """The log-probability of each target: of the skip heads' choice, then of the acts or the move."""
        speaking = [row for row, target in enumerate(targets) if not target.moves]
        right = torch.zeros_like(output.moves, dtype=torch.bool)
        pairs = [(row, move) for row, target in enumerate(targets) for move in target.moves]
        right[[row for row, _ in pairs], [move for _, move in pairs]] = True
        total = output.speak[:, 0] + masked(output.moves, right).logsumexp(1)
        if speaking:
            said = self.acts.log_probs(
                *output.for_decoder(speaking), [targets[row].tokens for row in speaking]
            )
            total = total.index_put(
                (torch.tensor(speaking, device=said.device),), output.speak[speaking, 1] + said
            )
        return total
