"""Measures a cinema policy on simulated customers, on seeds and films that training never draws."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from policy.agent.decide import Policy
from policy.env.episode import Episode, Listener, World
from policy.env.rollouts import SIDE_BY_SIDE, play
from policy.evaluation import report
from policy.language.meaning import Context, Meaning
from policy.language.tagged import Tagged
from policy.language.understand import Understander, interpret
from policy.statistics import Estimate, mean, proportion

FIRST_TEST_SEED = 10**12  # training seeds lie below
FAILURES_SHOWN = 30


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


@dataclass
class Scores:
    results: list[Result] = field(default_factory=list)
    steps: int = 0
    overrides: int = 0

    @property
    def success(self) -> Estimate:
        return _success(self.results)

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
            "overridden_steps": round(self.overrides / self.steps, 5),
        }


def _success(results: Sequence[Result]) -> Estimate:
    return proportion(sum(result.success for result in results), len(results))


def through_the_tagger(understander: Understander) -> Listener:
    def listen(message: Tagged, context: Context) -> Meaning:
        return interpret(understander.tag(message.text, context), context)

    return listen


def measure(policy: Policy, seeds: Iterable[int], world: World) -> Scores:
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
        scores.results.append(
            Result(done.seed, done.layout, customer.situation, *outcome, customer.goal, done.transcript)
        )
    return scores


def write_report(scores: Scores, description: str, folder: Path) -> Path:
    page = report.Report("Usher on simulated customers", description)
    figures = scores.figures()
    page.headline(
        {
            "Task success": scores.success,
            "Reward": scores.reward,
            "Wrong orders": figures["wrong_orders"],
            "Steps overridden": proportion(scores.overrides, scores.steps),
        }
    )
    for name in ("layout", "situation"):
        groups: dict[str, list[Result]] = {}
        for result in scores.results:
            groups.setdefault(getattr(result, name) or "none", []).append(result)
        page.section(f"By {name}", "Intervals are at 95%.")
        rows = [
            (key, len(group), _success(group), mean([each.turns for each in group]))
            for key, group in sorted(groups.items())
        ]
        page.table(f"Task success by {name}", [name.title(), "Episodes", "Success", "Turns"], rows)
    turns = Counter(result.turns for result in scores.results)
    lengths = range(1, max(turns) + 1)
    page.section("Length", "")
    page.plot(
        "Replies in a conversation",
        report.bar_plot(
            [str(each) for each in lengths],
            {"Episodes": [turns[each] for each in lengths]},
            "Replies",
            "Episodes",
        ),
    )
    failed = [result for result in scores.results if not result.success]
    page.section("Failed episodes", f"{len(failed)} failed; up to {FAILURES_SHOWN} are shown.")
    page.episodes([_told(result) for result in failed[:FAILURES_SHOWN]])
    return page.write(folder)


def _told(result: Result) -> report.Episode:
    steps = [report.Step(actor, text) for actor, text in result.transcript]
    goal = ", ".join(f"{slot} {value}" for slot, value in result.goal.items())
    return report.Episode(
        f"Seed {result.seed}", steps, f"Goal: {goal}", (result.layout, result.situation or "no detour")
    )
