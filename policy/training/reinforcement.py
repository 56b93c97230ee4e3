"""PPO on the decider, with a cost for each turn. A cloning term keeps the courtesies that earn no reward."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

from policy.assistant import Choice
from policy.cinema.decide import action_of
from policy.cinema.decider import Decider, Target, collate
from policy.cinema.features import Observation, observe
from policy.env.episode import Episode
from policy.env.rollouts import play
from policy.training.batches import by_length
from policy.training.imitation import Example, imitation_loss
from policy.training.ppo import clipped_surrogate, discounted_returns, explained_variance
from policy.training.run import Run


@dataclass(frozen=True)
class PPOSettings:
    iterations: int = 8
    episodes: int = 96  # an iteration
    epochs: int = 2
    batch_size: int = 128
    learning_rate: float = 3e-5
    value_learning_rate: float = 2e-3  # the value head starts untrained, and no gradient leaves it
    clip: float = 0.2
    discount: float = 0.99
    cloning_weight: float = 1.0


@dataclass(slots=True)
class Transition:
    observation: Observation
    target: Target
    log_prob: float
    value: float
    reward: float
    future: float = 0.0  # the discounted return


@torch.no_grad()
def _sample(decider: Decider, running: Sequence[Episode]) -> list[Transition]:
    observations = [observe(episode.conversation) for episode in running]
    output = decider(collate(observations, decider.age.device))
    speaking = torch.bernoulli(output.speak[:, 1].exp().clamp(max=1)).nonzero()[:, 0].tolist()
    said = (
        dict(zip(speaking, decider.acts.sample(*output.for_decoder(speaking)), strict=True))
        if speaking
        else {}
    )
    moves = torch.multinomial(output.moves.exp(), 1)[:, 0].tolist()
    targets = [Target(said[row]) if row in said else Target(moves=(move,)) for row, move in enumerate(moves)]
    log_probs, values = decider.log_probs(output, targets).tolist(), output.value.tolist()
    transitions = []
    for row, (episode, target) in enumerate(zip(running, targets, strict=True)):
        choice = Choice(
            target.tokens, action_of(episode.conversation, target.moves[0]) if target.moves else None
        )
        transitions.append(
            Transition(observations[row], target, log_probs[row], values[row], episode.apply(choice)[1])
        )
    return transitions


def collect(
    decider: Decider, episodes: Iterable[Episode], discount: float
) -> tuple[list[Transition], list[Episode]]:
    paths: dict[Episode, list[Transition]] = {}

    def advance(running: Sequence[Episode]) -> None:
        for episode, transition in zip(running, _sample(decider, running), strict=True):
            paths.setdefault(episode, []).append(transition)

    finished = list(play(episodes, advance))
    for path in paths.values():
        for transition, future in zip(
            path, discounted_returns([each.reward for each in path], discount), strict=True
        ):
            transition.future = future
    return [transition for path in paths.values() for transition in path], finished


def make_optimiser(decider: Decider, settings: PPOSettings) -> torch.optim.Optimizer:
    rest = [weight for name, weight in decider.named_parameters() if not name.startswith("value.")]
    groups: list[dict[str, object]] = [
        {"params": rest},
        {"params": list(decider.value.parameters()), "lr": settings.value_learning_rate},
    ]
    return torch.optim.Adam(groups, settings.learning_rate)


def update(
    decider: Decider,
    optimiser: torch.optim.Optimizer,
    transitions: Sequence[Transition],
    anchors: Sequence[Example],
    settings: PPOSettings,
    run: Run,
) -> dict[str, float]:
    """One PPO update. Returns its last batch's diagnostics."""
    figures: dict[str, float] = {}
    decider.train()
    for _ in range(settings.epochs):
        for batch in by_length(
            transitions, lambda each: len(each.observation.controls), settings.batch_size, run.rng
        ):
            output = decider(collate([each.observation for each in batch], run.device))
            columns = [(each.log_prob, each.value, each.future) for each in batch]
            old_log_probs, old_values, returns = torch.tensor(columns, device=run.device).T
            advantages = returns - old_values
            log_probs = decider.log_probs(output, [each.target for each in batch])
            surrogate = clipped_surrogate(
                log_probs, old_log_probs, advantages - advantages.mean(), settings.clip
            )
            cloning = imitation_loss(decider, run.rng.sample(anchors, min(len(anchors), 32)))
            loss = (
                surrogate.loss + (output.value - returns).square().mean() + settings.cloning_weight * cloning
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(decider.parameters(), 1.0)
            optimiser.step()
            figures = {
                "kl": float(surrogate.kl),
                "clip_fraction": float(surrogate.clip_fraction),
                "explained_variance": float(explained_variance(old_values, returns)),
            }
    decider.eval()
    return figures
