"""Does one job, outside the web process: `python -m service.console.job_runner ID`, settings on stdin."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from policy.assistant import Assistant, Json, Surroundings
from policy.statistics import proportion
from policy.teaching.lessons import Lesson, write_lessons
from service.console.comparison import GROUPS, answer, logged_cases
from service.console.errors import ConsoleError
from service.console.jobs import Job, Jobs
from service.console.labels import labels_of
from service.console.lessons import Lessons
from service.console.registry import Registry
from service.console.replay import Replayed, replay
from service.settings import Settings
from service.store import Store

PROGRESS_LINE = re.compile(r"\S+ (\d+)/([1-9]\d*)\b.*")
MAX_DIFFERENCES = 20
INTERRUPTED = "It was interrupted."


def load_model(settings: Settings, folder: Path | None) -> Assistant:
    from policy.domains import load_assistant

    surroundings = Surroundings(settings.now, settings.city)
    return load_assistant(settings.assistant, folder, surroundings, settings.corpus)


class JobRunner:
    def __init__(self, store: Store, settings: Settings, on_progress: Callable[[str], None] | None = None):
        self._store, self._settings, self._on_progress = store, settings, on_progress
        self._jobs = Jobs(store.database)
        self._registry = Registry(store.database, settings)
        self._progress = ("Starting", 0.0)
        self._child: subprocess.Popen[str] | None = None
        self._ended = threading.Event()

    def run(self, job_id: int) -> Job:
        """The job as it ended."""
        job = self._jobs.get(job_id)
        threading.Thread(target=self._beat, args=(job_id,), daemon=True).start()
        try:
            work = {
                "train": self._train,
                "compare": self._compare,
                "replay": self._replay,
                "suggest": self._suggest,
            }
            self._jobs.finish(job_id, result=work[job.kind](job))
        except (ValueError, OSError) as error:
            self._jobs.finish(job_id, error=str(error))
        finally:
            self.stop()
            self._jobs.finish(job_id, error=INTERRUPTED)
        return self._jobs.get(job_id)

    def _beat(self, job_id: int) -> None:
        """Reports progress, and ends the work when it is called off or the service that began it is gone."""
        parent = os.getppid()
        while not self._ended.wait(1):
            if not self._jobs.report(job_id, *self._progress) or os.getppid() != parent:
                self.stop()

    def stop(self) -> None:
        self._ended.set()
        if self._child:
            self._child.terminate()

    def _advance(self, progress: str, share: float) -> None:
        self._check_not_stopped()
        self._show(progress, share)

    def _check_not_stopped(self) -> None:
        if self._ended.is_set():
            raise ConsoleError(INTERRUPTED)

    def _show(self, progress: str, share: float) -> None:
        self._progress = (progress, share)
        if self._on_progress:
            self._on_progress(progress)

    def _counter(self, doing: str) -> Callable[[int, int], None]:
        def count(done: int, total: int) -> None:
            if done % 50 == 0:
                self._advance(f"{doing}: {done}/{total}", done / total)

        return count

    def _train(self, job: Job) -> Json:
        base, bootstrap, guarded = (job.options[name] for name in ("base", "bootstrap", "rehearse"))
        method = "--bootstrap" if bootstrap else "--rehearse" if guarded else "--no-rehearse"
        with tempfile.TemporaryDirectory() as scratch:
            file, out = Path(scratch, "lessons.jsonl"), Path(scratch, "model")
            lessons = list(Lessons(self._store, self._settings.assistant).numbered())
            write_lessons(file, (lesson for _, lesson in lessons))
            arguments = ["train", "lessons", str(file), f"--out={out}", method, "--json"]
            outcomes = json.loads(self._usher(arguments, base, "Training", (0, 1)))["outcomes"]
            how = "Trained from scratch" if bootstrap else f"Fine-tuned from {base}"
            how += f" on {len(outcomes)} lesson{'s' * (len(outcomes) != 1)}"
            model = self._registry.add(
                out, how + ", unguarded" * (not guarded and not bootstrap), job.started_by
            )
        outcomes.sort(key=lambda each: each["taken"])
        self._jobs.note(job.id, [_finding(each, *lessons[int(each["lesson"]) - 1]) for each in outcomes])
        return {"model": model, "lessons": len(outcomes), "taken": sum(each["taken"] for each in outcomes)}

    def _suggest(self, job: Job) -> Json:
        from service.console.suggesting import look_through  # it brings in torch

        return look_through(self._store, self._counter("Reading conversations"))

    def _replay(self, job: Job) -> Json:
        replayed = self.replay(job.options["live"], job.options["candidate"])
        self._jobs.note(job.id, replayed.changes)
        return {
            "conversations": replayed.conversations,
            "steps": replayed.steps,
            "changed": len(replayed.changes),
        }

    def replay(self, *names: str) -> Replayed:
        """Of the live model and a candidate."""

        def load() -> list[Assistant]:
            return [load_model(self._settings, self._registry.folder(name)) for name in names]

        return replay(self._store, self._settings.assistant, load, self._counter("Replaying past steps"))

    def _compare(self, job: Job) -> Json:
        names, episodes = (job.options["live"], job.options["candidate"]), job.options["episodes"]
        simulated = {}
        for index, name in enumerate(names):
            arguments = ["evaluate", "simulated", f"--episodes={episodes}", "--json"]
            span = (0.4 * index, 0.4 * (index + 1))
            figures = json.loads(self._usher(arguments, name, f"Simulating with {name}", span))
            successes = round(figures["task_success"] * figures["episodes"])
            simulated[name] = {
                "task_success": asdict(proportion(successes, figures["episodes"])),
                "wrong_orders": figures["wrong_orders"],
            }
        return {"simulated": simulated, **self._agreement(*names)}

    def _agreement(self, live: str, candidate: str) -> Json:
        self._advance("Replaying logged decisions", 0.8)
        cases = logged_cases(self._store, self._settings.assistant)
        loaded = {name: load_model(self._settings, self._registry.folder(name)) for name in (live, candidate)}
        agreed: Counter[tuple[str, str]] = Counter()
        differences = []
        for done, case in enumerate(cases):
            if done % 50 == 0:
                self._advance(
                    f"Replaying logged decisions: {done}/{len(cases)}", 0.8 + 0.2 * done / len(cases)
                )
            answers = {name: answer(assistant, case) for name, assistant in loaded.items()}
            agreed.update((case.group, name) for name, (same, _) in answers.items() if same)
            if answers[live] != answers[candidate]:
                # Only the place is kept: the words would outlive the conversation's erasure.
                better = next((name for name, (same, _) in answers.items() if same), "")
                differences.append({"conversation": case.conversation_id, "seq": case.seq, "agrees": better})
        sizes = Counter(case.group for case in cases)
        agreement = {
            group: {name: asdict(proportion(agreed[group, name], sizes[group])) for name in loaded}
            for group in GROUPS
        }
        return {
            "agreement": agreement,
            "differing": len(differences),
            "examples": differences[:MAX_DIFFERENCES],
        }

    def _usher(self, arguments: Sequence[str], model: str, doing: str, span: tuple[float, float]) -> str:
        """Run a command on a model, following its progress, and return what it printed."""
        self._advance(doing, span[0])
        settings = self._settings
        given = {
            "assistant": settings.assistant,
            "corpus": settings.corpus,
            "model": self._registry.folder(model),
        }
        flags = [f"--{name}={value}" for name, value in given.items() if value]
        # Flags also come from USHER_* variables, and the service's are not meant for this command.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("USHER_")}
        last_line = ""
        with (
            tempfile.TemporaryFile("w+") as output,
            subprocess.Popen(
                [sys.executable, "-m", "usher", *arguments, *flags],
                env=environment | {"OMP_NUM_THREADS": "1"},
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
            ) as child,
        ):
            self._child = child
            for line in child.stderr or ():
                last_line = line.strip() or last_line
                if progress := PROGRESS_LINE.match(line):
                    share = min(int(progress[1]) / int(progress[2]), 1)
                    self._show(f"{doing}: {last_line}", span[0] + (span[1] - span[0]) * share)
            if child.wait():
                self._check_not_stopped()
                raise ConsoleError(
                    last_line.removeprefix("Error: ") or f"{doing} ended with status {child.returncode}."
                )
            output.seek(0)
            return output.read()


def _finding(outcome: Json, seq: int, lesson: Lesson) -> Json:
    if lesson.kind == "tags" and lesson.message:
        labels = (f"{slot}: {means or words}" for slot, words, means in labels_of(lesson.message))
        taught = ", ".join([*lesson.message.acts, *labels]) or "no labels"
    else:
        taught = " ".join(lesson.choice.tokens if lesson.choice else ()) or "an action on the page"
    said = lesson.message.text if lesson.message else ""
    note = {"said": said, "taught": taught, "taken": outcome["taken"], "why": outcome["note"]}
    return {"conversation_id": lesson.dialogue, "seq": seq, "note": note}


def main() -> None:
    os.nice(10)  # customers come first
    os.environ["OMP_NUM_THREADS"] = "1"
    settings = Settings.model_validate_json(sys.stdin.read())
    runner = JobRunner(Store(settings.store_url), settings)
    signal.signal(signal.SIGTERM, lambda *_: runner.stop())
    runner.run(int(sys.argv[1]))


if __name__ == "__main__":
    main()
