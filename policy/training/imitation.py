"""Cloning and DAgger: the decider learns the teacher's choices, in the teacher's states and in its own."""

import random
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from policy.agent.decide import Policy, target_of
from policy.env.episode import Episode
from policy.env.rollouts import play
from policy.env.teacher import teach
from policy.model.decider import Decider, Target, collate
from policy.model.features import Observation, observe
from policy.training.batches import by_length, one_cycle
from policy.training.run import Run

Example = tuple[Observation, Target]
BATCH_SIZE = 64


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
    """Let the learner drive, now and then at random. Returns the teacher's labels where it agreed, and where not."""
    policy = Policy(decider.eval())
    agreed: list[Example] = []
    differed: list[Example] = []

    def advance(running: Sequence[Episode]) -> None:
        conversations = [episode.conversation for episode in running]
        observations = [observe(each) for each in conversations]
        decisions = policy.decide(conversations, policy.weigh(observations))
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


def imitation_loss(decider: Decider, batch: Sequence[Example]) -> Tensor:
    output = decider(collate([observation for observation, _ in batch], decider.age.device))
    return -decider.log_probs(output, [target for _, target in batch]).mean()


def fit(decider: Decider, examples: Sequence[Example], epochs: int, learning_rate: float, run: Run) -> None:
    decider.to(run.device).train()
    optimiser = torch.optim.AdamW(decider.parameters(), learning_rate, weight_decay=0.05, fused=True)
    batches = [
        batch
        for _ in range(epochs)
        for batch in by_length(examples, lambda example: len(example[0].controls), BATCH_SIZE, run.rng)
    ]
    recent = 0.0
    for number, batch in enumerate(batches, 1):
        one_cycle(optimiser, learning_rate, number / len(batches))
        loss = imitation_loss(decider, batch)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(decider.parameters(), 1.0)
        optimiser.step()
        recent += (loss.item() - recent) / min(number, 100)
        run.report(number, len(batches), loss=recent)
    decider.eval()
