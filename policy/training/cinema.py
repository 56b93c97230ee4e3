"""Trains the cinema policy from nothing: the reader, then cloning, DAgger and PPO. A stopped run resumes."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from policy.cinema.decide import Policy
from policy.cinema.decider import Decider
from policy.cinema.network import HIDDEN, Network
from policy.env.episode import Episode, Listener
from policy.env.mix import TRAINING_WORLD
from policy.env.noise import NOISY
from policy.env.scores import measure, through_the_tagger
from policy.language.understand import Understander
from policy.pages.reader import Reader
from policy.training import reinforcement
from policy.training.imitation import Example, corrections, demonstrations, fit
from policy.training.labeller import LabellerNetwork
from policy.training.off_script import off_script
from policy.training.reader import ReaderSettings, gather_vocabulary, train_reader
from policy.training.real_pages import RealPage
from policy.training.reinforcement import PPOSettings
from policy.training.run import Run
from policy.training.slots import SlotSettings, trained_slot_model
from policy.training.tagger_cinema import train_cinema_taggers

STAGES = ("cloning", "dagger", "ppo")
SEEDS_A_RUN = 10**7
SEEDS_A_PURPOSE = 10**5
OFF_SCRIPT_MESSAGES = 0.4  # of those in such an episode


@dataclass(frozen=True)
class Settings:
    reader: ReaderSettings = field(default_factory=ReaderSettings)
    slots: SlotSettings = field(default_factory=SlotSettings)
    demonstrations: int = 3500  # episodes
    cloning_epochs: int = 4
    learning_rate: float = 3e-3
    dagger_rounds: int = 2
    dagger_episodes: int = 1600  # a round
    dagger_learning_rate: float = 1e-3
    dagger_epochs: float = 1.6
    wander: float = 0.03  # the share of the learner's actions that are replaced by random ones
    correction_weight: int = 3  # how many times a state that the learner got wrong is repeated
    off_script: float = 0.3  # the share of DAgger episodes whose customers stray from their script
    through_tagger: float = 0.2  # the share of DAgger episodes that are put into words
    # That tagger is trained briefly and on templates alone: it makes mistakes, and needs no corpus.
    tagger_messages: int = 6000
    tagger_epochs: int = 3
    ppo: PPOSettings = field(default_factory=PPOSettings)
    validation_episodes: int = 300

    def scaled(self, share: float) -> "Settings":
        def less(count: int) -> int:
            return max(2, round(count * share))

        return replace(
            self,
            reader=replace(self.reader, sites=less(self.reader.sites)),
            slots=replace(self.slots, sites=less(self.slots.sites), steps=less(self.slots.steps)),
            demonstrations=less(self.demonstrations),
            dagger_episodes=less(self.dagger_episodes),
            tagger_messages=less(self.tagger_messages),
            ppo=replace(self.ppo, episodes=less(self.ppo.episodes)),
            validation_episodes=less(self.validation_episodes),
        )


class Training:
    """Each stage leaves a model in `stages/`; the one that validates best becomes the folder's policy."""

    def __init__(self, folder: Path, settings: Settings, seed: int, real: Sequence[RealPage] = ()) -> None:
        self.folder, self.settings, self.seed, self.real = folder, settings, seed, real

    def run(self) -> dict[str, dict[str, float]]:
        network = self._reader()
        for stage, train in zip(STAGES, (self._clone, self._dagger, self._ppo), strict=True):
            if (self._stage(stage) / "policy.json").exists():
                network.decider = Network.load(self._stage(stage)).decider
            else:
                train(network)
            network.save(self._stage(stage))
        figures = {stage: self._validate(stage) for stage in STAGES}
        best = max(STAGES, key=lambda stage: (figures[stage]["task_success"], figures[stage]["reward"]))
        Network.load(self._stage(best)).save(self.folder)
        (self.folder / "stages" / "validation.json").write_text(
            json.dumps({"best": best, **figures}, indent=1)
        )
        return figures

    def _stage(self, name: str) -> Path:
        return self.folder / "stages" / name

    def _reader(self) -> Network:
        if (self._stage("reader") / "policy.json").exists():
            return Network.load(self._stage("reader"))
        run = Run(self.folder, "reader", self.seed)
        elements = LabellerNetwork(gather_vocabulary(self.settings.reader, self.seed))
        train_reader(elements, self.settings.reader, self.seed, run)
        slots = trained_slot_model(self.real, self.settings.slots, self.seed)
        network = Network(Reader(elements.frozen(), slots), Decider(HIDDEN))
        network.save(self._stage("reader"))
        return network

    @cached_property
    def _listener(self) -> Listener:
        settings, folder = self.settings, self._stage("listener")
        if not (folder / "tagger.json").exists():
            messages, epochs = settings.tagger_messages, settings.tagger_epochs
            train_cinema_taggers(folder, seed=self.seed, messages=messages, epochs=epochs, baseline_only=True)
        return through_the_tagger(Understander.load(folder))

    def _episodes(self, purpose: int, count: int) -> Iterator[Episode]:
        wordy_world = replace(TRAINING_WORLD, listen=self._listener)
        wayward_world = replace(
            TRAINING_WORLD, listen=off_script(OFF_SCRIPT_MESSAGES, random.Random(purpose))
        )
        for seed in _seeds(self.seed, purpose, count):
            shares = (self.settings.through_tagger, self.settings.off_script)
            worlds = (wordy_world, wayward_world, TRAINING_WORLD)
            yield Episode(seed, random.Random(seed).choices(worlds, (*shares, 1 - sum(shares)))[0])

    @cached_property
    def _demonstrations(self) -> list[Example]:
        run, seeds = (
            Run(self.folder, "demonstrations", self.seed),
            _seeds(self.seed, 0, self.settings.demonstrations),
        )
        examples: list[Example] = []
        for done, seed in enumerate(seeds, 1):
            examples += demonstrations([Episode(seed, TRAINING_WORLD)])
            run.report(done, len(seeds), steps=len(examples))
        return examples

    def _clone(self, network: Network) -> None:
        settings, run = self.settings, Run(self.folder, "cloning", self.seed)
        fit(network.decider, self._demonstrations, settings.cloning_epochs, settings.learning_rate, run)

    def _dagger(self, network: Network) -> None:
        settings, run, decider = self.settings, Run(self.folder, "dagger", self.seed), network.decider
        saved = run.resume()
        if saved:
            decider.load_state_dict(saved["decider"])
        visited: list[Example] = []
        mistaken: list[Example] = []
        for number in range(saved["round"] + 1 if saved else 1, settings.dagger_rounds + 1):
            episodes = self._episodes(number, settings.dagger_episodes)
            agreed, differed = corrections(decider, episodes, settings.wander, run.rng)
            run.report(
                number, settings.dagger_rounds, disagreement=len(differed) / (len(agreed) + len(differed))
            )
            visited += agreed
            mistaken += differed
            examples = [*self._demonstrations, *visited, *mistaken * settings.correction_weight]
            fit(
                decider,
                examples,
                settings.dagger_epochs,
                settings.dagger_learning_rate,
                Run(self.folder, f"dagger-{number}", number),
            )
            run.save({"decider": decider.state_dict(), "round": number})

    def _ppo(self, network: Network) -> None:
        reinforce(network, self._listener, self.settings.ppo, self.folder, self.seed)

    def _validate(self, stage: str) -> dict[str, float]:
        policy = Policy(Network.load(self._stage(stage)).decider.frozen())
        world = replace(TRAINING_WORLD, stray_intents=0)
        return measure(policy, _seeds(self.seed, 99, self.settings.validation_episodes), world).figures()


def _seeds(seed: int, purpose: int, count: int) -> range:
    first = seed * SEEDS_A_RUN + purpose * SEEDS_A_PURPOSE
    return range(first, first + count)


def reinforce(network: Network, listen: Listener, settings: PPOSettings, folder: Path, seed: int) -> None:
    """PPO where the script need not be best: under noise, and with the tagger's and the reader's mistakes."""
    world = replace(TRAINING_WORLD, listen=listen, label=network.reader.label, noise=NOISY, stray_intents=0)
    run = Run(folder, "ppo", seed)
    decider = network.decider.to(run.device)
    optimiser = reinforcement.make_optimiser(decider, settings)
    saved = run.resume()
    if saved:
        decider.load_state_dict(saved["decider"])
        optimiser.load_state_dict(saved["optimiser"])
    for number in range(saved["iteration"] + 1 if saved else 1, settings.iterations + 1):
        episodes = (Episode(each, world) for each in _seeds(seed, 20 + number, settings.episodes))
        transitions, finished = reinforcement.collect(decider, episodes, settings)
        figures = reinforcement.update(decider, optimiser, transitions, settings, run)
        reward = sum(episode.reward for episode in finished) / len(finished)
        success = sum(episode.success for episode in finished) / len(finished)
        run.report(number, settings.iterations, reward=reward, success=success, **figures)
        run.save({"decider": decider.state_dict(), "optimiser": optimiser.state_dict(), "iteration": number})
