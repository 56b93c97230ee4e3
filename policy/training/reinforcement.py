"""PPO on the decider. It explores the moves, and which question a reply ends with.

A cloned decider is too sure of itself to try another reply, and looser draws are mostly invalid.
So it chooses among valid ones, at a temperature. A cloning term keeps the courtesies that earn no reward.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from policy.assistant import Choice
from policy.cinema.conversation import Conversation
from policy.cinema.decide import Policy, action_of, target_of
from policy.cinema.decider import Decider, Output, collate
from policy.cinema.features import Observation, observe
from policy.cinema.weighing import Target
from policy.dialogue.replies.aptness import asks_again
from policy.dialogue.replies.compose import TOKENS
from policy.env.episode import Episode
from policy.env.rollouts import play
from policy.env.teacher import teach
from policy.model.search import Tokens
from policy.training.batches import by_length
from policy.training.ppo import clipped_surrogate, explained_variance
from policy.training.run import Run

QUESTIONS = tuple(token for token in TOKENS if token.startswith(("request", "offer")))


@dataclass(frozen=True)
class PPOSettings:
    iterations: int = 10
    episodes: int = 96  # an iteration
    epochs: int = 2
    batch_size: int = 128
    learning_rate: float = 1e-4
    value_learning_rate: float = 2e-3  # the value head starts untrained, and no gradient leaves it
    clip: float = 0.2
    trace_decay: float = 0.9  # of generalised advantage estimation
    temperature: float = 6.0  # among replies
    cloning_weight: float = 0.3


@dataclass(slots=True)
class Transition:
    observation: Observation
    taught: Target
    chosen: Target
    rivals: tuple[Tokens, ...]  # the replies among which it chose, if it had any to choose among
    log_prob: float = 0.0
    value: float = 0.0
    reward: float = 0.0
    advantage: float = 0.0


def rivals_of(conversation: Conversation, own: Tokens) -> tuple[Tokens, ...]:
    """The reply, and the same with each other question that could end it."""
    if own[-1] not in QUESTIONS:
        return ()
    others = ((*own[:-1], question) for question in QUESTIONS if question != own[-1])
    composer, state = conversation.composer, conversation.state
    return (own, *(each for each in others if not composer.fault(each) and not asks_again(state, each)))


def _rival_scores(decider: Decider, output: Output, rivals: Sequence[Sequence[Tokens]]) -> Sequence[Tensor]:
    rows = [row for row, replies in enumerate(rivals) for _ in replies]
    flat = [reply for replies in rivals for reply in replies]
    scores = decider.acts.log_probs(*output.for_decoder(rows), flat) if flat else output.value[:0]
    return scores.split_with_sizes([len(replies) for replies in rivals])


@torch.no_grad()
def _sample(decider: Decider, running: Sequence[Episode], temperature: float) -> list[Transition]:
    conversations = [episode.conversation for episode in running]
    observations = [observe(each) for each in conversations]
    output = decider(collate(observations, decider.age.device))
    choices = [decision.choice for decision in Policy(decider.frozen()).decide(conversations)]
    rivals = [
        () if choice.action else rivals_of(conversation, choice.tokens)
        for conversation, choice in zip(conversations, choices, strict=True)
    ]
    transitions = []
    for row, scores in enumerate(_rival_scores(decider, output, rivals)):
        conversation, choice = conversations[row], choices[row]
        taught = target_of(conversation, teach(conversation))
        transition = Transition(observations[row], taught, Target(choice.tokens), rivals[row])
        if choice.action or rivals[row]:
            chances = output.moves[row] if choice.action else (scores / temperature).log_softmax(0)
            drawn = int(torch.multinomial(chances.exp(), 1))
            transition.log_prob = float(chances[drawn])
            if choice.action:
                transition.chosen, choice = Target(moves=(drawn,)), Choice((), action_of(conversation, drawn))
            else:
                transition.chosen, choice = Target(rivals[row][drawn]), Choice(rivals[row][drawn])
        transition.value, transition.reward = float(output.value[row]), running[row].apply(choice)[1]
        transitions.append(transition)
    return transitions


def collect(
    decider: Decider, episodes: Iterable[Episode], settings: PPOSettings
) -> tuple[list[Transition], list[Episode]]:
    paths: dict[Episode, list[Transition]] = {}

    def advance(running: Sequence[Episode]) -> None:
        for episode, transition in zip(running, _sample(decider, running, settings.temperature), strict=True):
            paths.setdefault(episode, []).append(transition)

    finished = list(play(episodes, advance))
    for path in paths.values():
        value = advantage = 0.0
        for each in reversed(path):
            each.advantage = advantage = each.reward + value - each.value + settings.trace_decay * advantage
            value = each.value
    return [transition for path in paths.values() for transition in path], finished


def make_optimiser(decider: Decider, settings: PPOSettings) -> torch.optim.Optimizer:
    rest = [weight for name, weight in decider.named_parameters() if not name.startswith("value.")]
    groups: list[dict[str, object]] = [
        {"params": rest},
        {"params": list(decider.value.parameters()), "lr": settings.value_learning_rate},
    ]
    return torch.optim.Adam(groups, settings.learning_rate)


def _likelihoods(
    decider: Decider, output: Output, batch: Sequence[Transition], temperature: float
) -> tuple[Tensor, Tensor]:
    """The log-probabilities of what was chosen, and of what was taught, whichever rival that comes out as."""
    taught = list(decider.log_probs(output, [each.taught for each in batch]))
    chosen = []
    for row, scores in enumerate(_rival_scores(decider, output, [each.rivals for each in batch])):
        each = batch[row]
        if each.rivals:
            chosen.append((scores / temperature).log_softmax(0)[each.rivals.index(each.chosen.tokens)])
        else:
            chosen.append(output.moves[row, each.chosen.moves[0]] if each.chosen.moves else scores.sum())
        if each.taught.tokens in each.rivals:
            taught[row] = output.speak[row, 1] + scores.logsumexp(0)
    return torch.stack(chosen), torch.stack(taught)


def update(
    decider: Decider,
    optimiser: torch.optim.Optimizer,
    transitions: Sequence[Transition],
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
            columns = [(each.log_prob, each.value, each.advantage) for each in batch]
            old_log_probs, old_values, advantages = torch.tensor(columns, device=run.device).T
            returns = old_values + advantages
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-3)
            chosen, taught = _likelihoods(decider, output, batch, settings.temperature)
            surrogate = clipped_surrogate(chosen, old_log_probs, advantages, settings.clip)
            misjudged = (output.value - returns).square().mean()
            optimiser.zero_grad()
            torch.autograd.backward(surrogate.loss + misjudged - settings.cloning_weight * taught.mean())
            torch.nn.utils.clip_grad_norm_(decider.parameters(), 1.0)
            optimiser.step()
            figures = {
                "kl": float(surrogate.kl),
                "clip_fraction": float(surrogate.clip_fraction),
                "explained_variance": float(explained_variance(old_values, returns)),
            }
    decider.eval()
    return figures
