"""The paper preset's report: its Tables 1 and 2 and its Figures 3 to 6, from our own runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from matplotlib.figure import Figure

from policy.evaluation.report import Cell, Curve, Episode, Report, Step, bar_plot, line_plot
from policy.research.paper.env import Exchange
from policy.research.paper.errors import Error, find_errors
from policy.research.paper.evaluation import (
    STAGES,
    Behaviour,
    Outcome,
    Trial,
    across_models,
    behaviour,
    gain,
    pooled,
)
from policy.statistics import proportion

STAGE_NAMES = {"cloning": "Cloning", "ppo": "PPO"}
CONDITION_NAMES = {
    "last": "last network",
    "best": "best network",
    "tagger": "best network, through the tagger",
}
PROGRESS_UNITS = {"cloning": "epochs", "ppo": "environment steps"}
FAILURES_SHOWN = 10  # for each stage and condition
# Gur and Yan's Table 1 (reward, task success) and Table 2. Their tagger heard people, not a simulator.
PUBLISHED = {
    ("cloning", "best"): (0.81, 0.51),
    ("cloning", "tagger"): (0.52, 0.27),
    ("ppo", "best"): (0.93, 0.72),
    ("ppo", "tagger"): (0.73, 0.43),
}
PUBLISHED_ERRORS = {"cloning": (0.52, 0.22, 0.62, 0.64, 0.34), "ppo": (0.30, 0.46, 0.68, 0.48, 0.0)}

Results = Mapping[tuple[str, str], Behaviour]


def build_report(trials: Sequence[Trial]) -> Report:
    results = {key: behaviour(pooled(trials, *key)) for key in trials[0].outcomes}
    report = Report(
        f"The paper preset, {trials[0].setup} set-up",
        f"{results['ppo', 'best'].task_success.count:,} test dialogues a row, with a simulated customer. "
        "Our site, demonstrations and reward are not Gur and Yan's: their figures are only a reference.",
    )
    successes = {
        f"{STAGE_NAMES[stage]}: task success": results[stage, "best"].task_success for stage in STAGES
    }
    report.headline({**successes, "PPO's gain": gain(trials, "best")})
    _add_results(report, trials, results)
    report.section("Learning curves", "On development dialogues, one line for each model.")
    for stage in STAGES:
        for figure in ("task_success", "reward"):
            caption = f"{STAGE_NAMES[stage]}: {figure.replace('_', ' ')}"
            report.plot(caption, learning_curves(trials, stage, figure))
    _add_errors(report, results)
    _add_habits(report, trials, results)
    for key in results:
        failed = [outcome for outcome in pooled(trials, *key) if not outcome.success]
        report.section(
            f"Failed dialogues: {row_name(*key)}", f"{len(failed[:FAILURES_SHOWN])} of {len(failed)}."
        )
        report.episodes(map(_episode, failed[:FAILURES_SHOWN]))
    return report


def row_name(stage: str, condition: str) -> str:
    return f"{STAGE_NAMES[stage]}, {CONDITION_NAMES[condition]}"


def learning_curves(trials: Sequence[Trial], stage: str, figure: str) -> Figure:
    curves = [
        Curve(trial.name, *([point[axis] for point in trial.curves[stage]] for axis in ("at", figure)))
        for trial in trials
    ]
    return line_plot(curves, PROGRESS_UNITS[stage], figure.replace("_", " "))


def _add_results(report: Report, trials: Sequence[Trial], results: Results) -> None:
    report.section("Results", "The best network is the one that did best on the development dialogues.")
    report.table(
        "All models together",
        ["Policy", "Reward", "Task success", "Wrong orders", "Paper's reward", "Paper's task success"],
        [
            [
                row_name(*key),
                ours.reward,
                ours.task_success,
                ours.wrong_orders,
                *PUBLISHED.get(key, (None, None)),
            ]
            for key, ours in results.items()
        ],
    )
    report.table(
        "Task success of each model",
        ["Policy", *(f"{trial.name} ({trial.steps:,} steps of PPO)" for trial in trials), "Across models"],
        [
            [
                row_name(*key),
                *(behaviour(trial.outcomes[key]).task_success for trial in trials),
                across_models(trials, *key),
            ]
            for key in results
        ],
    )
    gains: list[list[Cell]] = [
        [CONDITION_NAMES[condition], gain(trials, condition)] for condition in trials[0].conditions
    ]
    report.table("PPO's task success less cloning's, on the same dialogues", ["Networks", "Gain"], gains)


def _add_errors(report: Report, results: Results) -> None:
    report.section("Errors", "Found by rule in the logs, as shares of the failed dialogues. They overlap.")
    rows: list[list[Cell]] = [
        [row_name(*key), ours.errors[Error.NAVIGATION].count, *ours.errors.values()]
        for key, ours in results.items()
    ]
    rows += [[f"Paper's {STAGE_NAMES[stage]}", 50, *shares] for stage, shares in PUBLISHED_ERRORS.items()]
    report.table("Error categories", ["Policy", "Failed", *Error], rows)


def _add_habits(report: Report, trials: Sequence[Trial], results: Results) -> None:
    best = {STAGE_NAMES[stage]: results[stage, "best"] for stage in STAGES}
    report.section("Habits", "Of the best networks, with true slots.")
    report.table(
        "Means",
        ["Policy", "Turns a dialogue", "Navigation actions a step"],
        [[name, ours.turns_a_dialogue, ours.actions_a_step] for name, ours in best.items()],
    )
    report.plot("Turns a dialogue", _spread(trials, lambda outcome: len(outcome.requests), "turns"))
    actions = _spread(trials, lambda outcome: round(len(outcome.tags) / outcome.steps, 1), "actions a step")
    report.plot("Navigation actions a step", actions)
    for caption, trajectories in (
        ("Commonest requests", {name: ours.dialogue_trajectories for name, ours in best.items()}),
        ("Commonest elements used", {name: ours.navigation_trajectories for name, ours in best.items()}),
    ):
        rows: list[list[Cell]] = [[name, *each] for name, common in trajectories.items() for each in common]
        report.table(caption, ["Policy", "Trajectory", "Share"], rows)


def _spread(trials: Sequence[Trial], measure: Callable[[Outcome], float], label: str) -> Figure:
    samples = {STAGE_NAMES[stage]: list(map(measure, pooled(trials, stage, "best"))) for stage in STAGES}
    values = sorted({value for sample in samples.values() for value in sample})
    shares = {
        name: [proportion(sample.count(value), len(sample)) for value in values]
        for name, sample in samples.items()
    }
    return bar_plot([f"{value:g}" for value in values], shares, label, "share of dialogues")


def _episode(outcome: Outcome) -> Episode:
    ending = "wrong order" if outcome.wrong_order else f"no order in {outcome.steps} steps"
    return Episode(
        f"Site {outcome.site}: {ending}", list(_steps(outcome)), outcome.goal, find_errors(outcome.log)
    )


def _steps(outcome: Outcome) -> Iterator[Step]:
    yield Step("customer", outcome.opening)
    for entry in outcome.log:
        if isinstance(entry, Exchange):
            yield Step("bot", f"{entry.said.act}({entry.said.slot})", f"on “{entry.page.title}”")
            if entry.answer:
                heard = ", ".join(f"{each.slot}: {each.value}" for each in entry.heard)
                yield Step("customer", entry.answer.text, f"heard {heard or 'nothing'}")
            continue
        verb = f"type “{entry.typed}” into" if entry.verb == "type" else "click"
        notes = [f"{'right' if right else 'wrong'} {slot}" for slot, right in entry.settles.items()]
        target = f"<{entry.element.tag}> {entry.element.text or entry.element.label}"
        yield Step("page", f"{verb} {target}", ", ".join(notes) if entry.changed_page else "nothing changed")
