"""Plays a policy against simulated customers, and scores it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from policy.cinema.conversation import Conversation
from policy.cinema.decide import Decision, Policy
from policy.env.episode import Episode, Listener, World
from policy.env.rollouts import SIDE_BY_SIDE, play
from policy.env.teacher import teach
from policy.language.meaning import Context, Meaning
from policy.language.tagged import Tagged
from policy.language.understand import Understander, interpret
from policy.statistics import Estimate, mean, proportion


@dataclass(frozen=True, slots=True)
class Result:
    seed: int
    layout: str
    situation: str
    success: bool
    reward: float
    turns: int
    wrong_orders: int
    goal: dict[str, str]
    transcript: list[tuple[str, str]]
    staying: float = 1.0  # the chance that a customer who tires would have stayed so long


@dataclass
class Scores:
    results: list[Result] = field(default_factory=list)
    steps: int = 0
    overrides: int = 0

    @property
    def success(self) -> Estimate:
        return success_of(self.results)

    @property
    def reward(self) -> Estimate:
        return mean([result.reward for result in self.results])

    def figures(self) -> dict[str, float]:
        return {
            "episodes": len(self.results),
            "task_success": round(self.success.value, 4),
            "task_success_low": round(self.success.low, 4),
            "task_success_high": round(self.success.high, 4),
            "reward": round(self.reward.value, 4),
            "wrong_orders": sum(result.wrong_orders for result in self.results),
            "turns": round(sum(result.turns for result in self.results) / len(self.results), 2),
            "stayed_and_served": round(mean([each.success * each.staying for each in self.results]).value, 4),
            "overridden_steps": round(self.overrides / self.steps, 5),
        }


def success_of(results: Sequence[Result]) -> Estimate:
    return proportion(sum(result.success for result in results), len(results))


def through_the_tagger(understander: Understander) -> Listener:
    def listen(message: Tagged, context: Context) -> Meaning:
        return interpret(understander.tag(message.text, context), context)

    return listen


class Script:
    """The scripted teacher in the policy's place, as a baseline."""

    def decide(self, conversations: Sequence[Conversation]) -> list[Decision]:
        return [Decision(teach(each)) for each in conversations]


def measure(policy: Policy | Script, seeds: Iterable[int], world: World) -> Scores:
    scores = Scores()

    def advance(running: Sequence[Episode]) -> None:
        for episode, decision in zip(
            running, policy.decide([each.conversation for each in running]), strict=True
        ):
            episode.apply(decision.choice)
            scores.steps += 1
            scores.overrides += decision.overridden

    width = 1 if world.open_browser else SIDE_BY_SIDE  # a hosted site serves one episode at a time
    for done in play((Episode(seed, world) for seed in seeds), advance, width):
        customer = done.customer
        outcome = (done.success, done.reward, done.turns, done.wrong_orders)
        story = (customer.goal, done.transcript, done.staying)
        scores.results.append(Result(done.seed, done.layout, customer.situation, *outcome, *story))
    return scores
