"""Cloning and DAgger: the decider learns the teacher's choices, in the teacher's states and in its own."""

import random
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from policy.cinema.decide import decide, target_of
from policy.cinema.decider import Decider, collate
from policy.cinema.features import Observation, observe
from policy.cinema.weighing import Target
from policy.env.episode import Episode
from policy.env.rollouts import play
from policy.env.teacher import teach
from policy.training.batches import by_length, one_cycle
from policy.training.run import Run

Example = tuple[Observation, Target]
BATCH_SIZE = 48
EASY_WEIGHT = 0.03
DRAWN_AT_ONCE = 5000


def demonstrations(episodes: Iterable[Episode]) -> list[Example]:
    examples = []
    for episode in episodes:
        while not episode.done:
            choice = teach(episode.conversation)
            examples.append((observe(episode.conversation), target_of(episode.conversation, choice)))
            episode.apply(choice)
    return examples


def corrections(
    decider: Decider, episodes: Iterable[Episode], wander: float, rng: random.Random
) -> tuple[list[Example], list[Example]]:
    """Let the learner drive. Returns the teacher's labels where the two agreed, and where they did not."""
    frozen = decider.frozen()
    agreed: list[Example] = []
    differed: list[Example] = []

    def advance(running: Sequence[Episode]) -> None:
        conversations = [episode.conversation for episode in running]
        observations = [observe(each) for each in conversations]
        decisions = [
            decide(each, frozen.weigh(seen)) for each, seen in zip(conversations, observations, strict=True)
        ]
        for episode, observation, decision in zip(running, observations, decisions, strict=True):
            conversation = episode.conversation
            right = target_of(conversation, teach(conversation))
            same = not decision.overridden and target_of(conversation, decision.choice) == right
            (agreed if same else differed).append((observation, right))
            strays = decision.choice.action is not None and rng.random() < wander
            episode.apply(episode.random_action() if strays else decision.choice)

    for _ in play(episodes, advance):
        pass
    return agreed, differed


def _losses(decider: Decider, batch: Sequence[Example]) -> Tensor:
    output = decider(collate([observation for observation, _ in batch], decider.age.device))
    return -decider.log_probs(output, [target for _, target in batch])


def imitation_loss(decider: Decider, batch: Sequence[Example]) -> Tensor:
    return _losses(decider, batch).mean()


def fit(decider: Decider, examples: Sequence[Example], epochs: float, learning_rate: float, run: Run) -> None:
    """Most steps are soon learned, so after the first epoch an example is drawn by how badly it last went."""
    decider.to(run.device).train()
    optimiser = torch.optim.AdamW(decider.parameters(), learning_rate, weight_decay=0.05, fused=True)
    last_losses = [1.0] * len(examples)
    total, done, recent = round(epochs * len(examples)), 0, 0.0
    while done < total:
        if done:
            weights = [min(loss, 1.0) + EASY_WEIGHT for loss in last_losses]
            chosen = run.rng.choices(range(len(examples)), weights, k=min(total - done, DRAWN_AT_ONCE))
        else:
            chosen = list(range(len(examples)))
        for batch in by_length(chosen, lambda index: len(examples[index][0].controls), BATCH_SIZE, run.rng):
            done += len(batch)
            one_cycle(optimiser, learning_rate, done / total)
            losses = _losses(decider, [examples[index] for index in batch])
            optimiser.zero_grad()
            torch.autograd.backward(losses.mean())
            torch.nn.utils.clip_grad_norm_(decider.parameters(), 1.0)
            optimiser.step()
            for index, loss in zip(batch, losses.tolist(), strict=True):
                last_losses[index] = loss
            recent += (losses.mean().item() - recent) * max(len(batch) / done, 0.01)
            run.report(done, total, loss=recent)
    decider.eval()
