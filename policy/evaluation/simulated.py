"""The report on simulated customers, who come with seeds and films that training never draws."""

from collections import Counter
from pathlib import Path

from policy.env.scores import Result, Scores, success_of
from policy.evaluation import report
from policy.statistics import mean, proportion

FIRST_TEST_SEED = 10**12  # training seeds lie below
FAILURES_SHOWN = 30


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
            (key, len(group), success_of(group), mean([each.turns for each in group]))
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
