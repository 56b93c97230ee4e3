"""Teaches a cinema policy a situation that its pre-training left out, with a simulated trainer."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from policy.assistant import Choice, GoalCard, Json, Step, Surroundings
from policy.cinema.assistant import CinemaAssistant, CinemaDialogue
from policy.cinema.network import Network
from policy.dialogue.replies.compose import is_question, is_refusal
from policy.env.customer import Habits
from policy.env.episode import Episode, World
from policy.env.goals import NEEDS_A_SHOWING, SITUATIONS
from policy.env.mix import TRAINING_WORLD
from policy.env.teacher import teach
from policy.evaluation.report import Curve
from policy.evaluation.simulated import FIRST_TEST_SEED
from policy.evaluation.teaching import (
    BOOTSTRAPPED,
    FINE_TUNED,
    MODE_NAMES,
    PRE_TRAINED,
    TRAINER_PICKS,
    Experiment,
    Findings,
    Sessions,
    Table,
    success,
)
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.language.understand import Understander
from policy.statistics import Estimate
from policy.teaching.simulated import MODES
from policy.training import imitation
from policy.training.cinema import Settings
from policy.training.cinema_learner import CinemaLearner, load_learner
from policy.training.imitation import Example
from policy.training.lessons import Recipe, copy_parts
from policy.training.run import Run

ELSEWHERE = "elsewhere"
CLONING_EPOCHS = 4
ROUNDS = (0.1, 0.3, 0.6, 1.0)  # the share of the teaching dialogues that is done as each round ends


@dataclass(frozen=True)
class Design:
    situation: str  # among SITUATIONS
    demonstrations: int  # episodes of pre-training
    teaching: int
    dialogues: int
    seed: int

    def world(self, setting: str) -> World:
        """Elsewhere is the world of pre-training. Without a seat situation, its sites have seats to spare."""
        if setting == ELSEWHERE:
            trouble = self.situation not in NEEDS_A_SHOWING
            others = tuple(
                name
                for name in SITUATIONS
                if name != self.situation and (trouble or name not in NEEDS_A_SHOWING)
            )
            return replace(TRAINING_WORLD, trouble=trouble, habits=Habits(others))
        return replace(TRAINING_WORLD, habits=Habits((self.situation,), detour=1, cancelling=0))


class _SpokenEpisode(Episode):
    """Its customer's messages wait in `message` for the dialogue to hear them."""

    def customer_speaks(self, acts: tuple[Json, ...]) -> None:
        meaning = self.customer.respond(acts)
        self.message = speak(meaning, self.conversation.context(), self.rng) if meaning else None


class CinemaSession:
    """The trainer measures each reply against the scripted teacher's, which it never supplies itself."""

    def __init__(self, network: Network, understander: Understander, episode: _SpokenEpisode) -> None:
        self._episode = episode
        assistant = CinemaAssistant(network.frozen(), understander, Surroundings(episode.site.now))
        self.dialogue = CinemaDialogue(assistant, episode.conversation)
        self.tools = episode.tools
        self.card = GoalCard(tuple(f"{slot}: {value};" for slot, value in episode.customer.goal.items()))

    def message(self) -> Tagged | None:
        return self._episode.message

    def rate(self, choice: Choice) -> int:
        return rate(choice.tokens, teach(self._episode.conversation).tokens)

    def see(self, step: Step) -> None:
        if step.reply:
            self._episode.customer_speaks(step.reply.acts)

    def succeeded(self) -> bool:
        return self._episode.success

    def wrong_orders(self) -> int:
        return self._episode.wrong_orders


def rate(said: Sequence[str], right: Sequence[str]) -> int:
    """4: the same statements, and a question about the same slot. 3: one of the two. 1: a false refusal.

    `right` is empty where the bot should have gone on browsing.
    """
    if not right:
        return 2
    if tuple(said) == tuple(right):
        return 5
    statements, due = ({token for token in reply if not is_question(token)} for reply in (said, right))
    refusals, obstacles = (set(filter(is_refusal, each)) for each in (statements, due))
    if refusals != obstacles:
        return 1 if refusals else 2
    asked, wanted = (
        {token.partition("(")[2] for token in reply if is_question(token)} for reply in (said, right)
    )
    if asked <= wanted and bool(asked) == bool(wanted):
        return 4 if statements == due else 3
    return 3 if due and due <= statements else 2


class _Learner(CinemaLearner):
    """It rehearses the very demonstrations of pre-training, which lack the situation."""

    def __init__(self, whole: Network, demonstrations: Sequence[Example]) -> None:
        super().__init__(whole)
        self._demonstrations = demonstrations

    def earlier_examples(self, count: int, rng: random.Random) -> Sequence[Example]:
        return rng.choices(self._demonstrations, k=count)


def load_sessions(design: Design, model: Path, understander: Understander) -> Sessions:
    network = Network.load(model)

    def session(setting: str, name: str) -> CinemaSession:
        # Not every site that is drawn has the situation.
        seeds = (FIRST_TEST_SEED + zlib.crc32(f"{name} {attempt}".encode()) for attempt in count())
        episodes = (_SpokenEpisode(seed, design.world(setting)) for seed in seeds)
        episode = next(each for each in episodes if setting in (ELSEWHERE, each.customer.situation))
        return CinemaSession(network, understander, episode)

    return session


def _pretrain(design: Design, model: Path, out: Path) -> list[Example]:
    """Clones a new decider beside the model's reader and taggers, and returns the demonstrations."""
    run, world = Run(out, "demonstrations", design.seed), design.world(ELSEWHERE)
    copy_parts(model, out)
    network = load_learner(out, None, fresh=True).whole
    demonstrations: list[Example] = []
    for number in range(design.demonstrations):
        demonstrations += imitation.demonstrations([Episode(run.rng.randrange(FIRST_TEST_SEED), world)])
        run.report(number + 1, design.demonstrations)
    run = Run(out, "pre-training", design.seed)
    imitation.fit(network.decider, demonstrations, CLONING_EPOCHS, Settings.learning_rate, run)
    network.save(out)
    return demonstrations


def prepare(design: Design, model: Path, work: Path) -> Experiment:
    base, understander = work / PRE_TRAINED, Understander.load(model)
    demonstrations = _pretrain(design, model, base)
    return Experiment(
        CinemaAssistant.name,
        base,
        work,
        lambda fresh: _Learner(load_learner(base, None, fresh).whole, demonstrations),
        lambda folder: load_sessions(design, folder, understander),
        (design.situation, ELSEWHERE),
        design.dialogues,
        design.seed,
        Recipe(rehearse=True),
    )


def evaluate(design: Design, model: Path, work: Path) -> Findings:
    experiment, situation = prepare(design, model, work), design.situation
    on_situation = replace(experiment, settings=(situation,))
    sizes = sorted({round(share * design.teaching) for share in ROUNDS} - {0})
    tables: dict[str, Table] = {}
    curves: dict[str, dict[int, Estimate]] = {}
    for mode in MODES:
        *earlier, (picked, fine_tuned) = experiment.rounds(mode, situation, sizes)
        bootstrapped = experiment.taught(f"{BOOTSTRAPPED}-{mode}", picked, Recipe(bootstrap=True))
        models = {PRE_TRAINED: experiment.base, BOOTSTRAPPED: bootstrapped, FINE_TUNED: fine_tuned}
        rows = {row: experiment.measure(folder, mode) for row, folder in models.items()}
        tables[MODE_NAMES[mode]] = {**rows, TRAINER_PICKS: {situation: picked}}
        along = {len(played): on_situation.measure(folder, mode) for played, folder in earlier}
        measured = {0: rows[PRE_TRAINED], **along, len(picked): rows[FINE_TUNED]}
        curves[MODE_NAMES[mode]] = {size: success(row[situation]) for size, row in measured.items()}
    return Findings(
        f"Teaching the cinema policy: {situation}",
        tables,
        "Task success on the situation by number of teaching dialogues",
        {f"{size}, {name}": point for name, points in curves.items() for size, point in points.items()},
        [Curve(name, list(points), list(points.values())) for name, points in curves.items()],
    )
