"""`usher models`: the versions of the model that the service can give to conversations."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from policy.assistant import Json
from policy.statistics import Estimate
from service.console.comparison import GROUPS, MAX_EPISODES
from service.console.job_runner import JobRunner, load_model
from service.console.jobs import Jobs, Kind
from service.console.registry import Registry
from service.settings import Settings
from service.store import Store
from usher.commands.rehearsing import is_guarded, rehearse_option
from usher.commands.stored import shell_user, with_store
from usher.options import EXISTING_FOLDER, json_option, option


@click.group()
def models() -> None:
    """Train, compare, promote and roll back the service's models."""


def with_models(command: Callable[..., None]) -> Callable[..., None]:
    assistant = option("--assistant", default="cinema", help="Whose models.")
    corpus = option("--corpus", type=EXISTING_FOLDER, help="The assistant's corpus, if it needs one.")
    return assistant(corpus(with_store(command)))


@models.command("list")
@json_option
@with_models
def list_models(store: Store, settings: Settings, as_json: bool) -> None:
    """Show the versions, newest first."""
    registry = Registry(store.database, settings)
    live, versions = registry.live(), registry.versions()
    if as_json:
        click.echo(json.dumps([asdict(version) | {"live": version.name == live} for version in versions]))
        return
    for version in versions:
        click.echo(f"{version.name:8} {'live' if version.name == live else '':5} {version.note}")


@models.command()
@click.argument("folder", type=EXISTING_FOLDER)
@option("--note", help="Where it came from.")
@with_models
def add(store: Store, settings: Settings, folder: Path, note: str | None) -> None:
    """Store a model folder as a new version, and print its name."""
    load_model(settings, folder)
    note = note or f"Added from {folder.resolve().name}"
    click.echo(Registry(store.database, settings).add(folder, note, shell_user()))


@models.command()
@option("--base", help="The version to start from.  [default: the live one]")
@rehearse_option
@option("--bootstrap", is_flag=True, help="Train from scratch on the lessons alone.")
@with_models
def train(store: Store, settings: Settings, base: str | None, rehearse: bool | None, bootstrap: bool) -> None:
    """Train a new version on the stored lessons, and print its name."""
    registry = Registry(store.database, settings)
    options = {
        "base": registry.require(base or registry.live()),
        "rehearse": is_guarded(rehearse, bootstrap),
        "bootstrap": bootstrap,
    }
    job_id, result = _run(store, settings, "train", options)
    click.echo(f"{result['taken']} of {result['lessons']} lessons took.", err=True)
    for finding in Jobs(store.database).findings(job_id):
        if not finding["note"]["taken"]:
            click.echo(f"Did not take: {_place(finding)}: {finding['note']['why']}.", err=True)
    click.echo(result["model"])


def _place(finding: Json) -> str:
    return f"{finding['conversation_id']}/{finding['seq']} {finding['note']['said']!r}"


@models.command()
@click.argument("name")
@option("--episodes", type=click.IntRange(1, MAX_EPISODES), default=200, help="Simulated dialogues for each.")
@json_option
@with_models
def compare(store: Store, settings: Settings, name: str, episodes: int, as_json: bool) -> None:
    """Compare a version with the live one, on the simulator and on logged conversations."""
    rivals = Registry(store.database, settings).rivals(name)
    _, result = _run(store, settings, "compare", rivals | {"episodes": episodes})
    if as_json:
        click.echo(json.dumps(rivals | result))
        return
    for role, model in rivals.items():
        simulated = result["simulated"][model]
        click.echo(f"{model} ({role})")
        click.echo(f"  simulated task success: {Estimate(**simulated['task_success'])}")
        click.echo(f"  wrong orders: {simulated['wrong_orders']}")
        for group, label in GROUPS.items():
            click.echo(f"  agrees with {label.lower()}: {Estimate(**result['agreement'][group][model])}")


def _run(store: Store, settings: Settings, kind: Kind, options: Json) -> tuple[int, Json]:
    job_id = Jobs(store.database).create(kind, options, shell_user())
    job = JobRunner(store, settings, on_progress=partial(click.echo, err=True)).run(job_id)
    if job.result is None:
        raise click.ClickException(job.error)
    return job_id, job.result


@models.command()
@click.argument("name")
@with_models
def promote(store: Store, settings: Settings, name: str) -> None:
    """Replay past conversations, show what would change, and give a version to new conversations."""
    registry = Registry(store.database, settings)
    live = registry.live()
    if registry.require(name) != live:
        tell = partial(click.echo, err=True)
        replayed = JobRunner(store, settings, on_progress=tell).replay(live, name)
        for change in replayed.changes:
            tell(_place(change))
            for model, side in ((live, "before"), (name, "after")):
                tell(f"  {model}: {change['note'][side]['heard']} {change['note'][side]['step']!r}")
        tell(f"{len(replayed.changes)} of {replayed.steps} past steps would change.")
        if replayed.changes and sys.stdin.isatty() and sys.stderr.isatty():
            click.confirm(f"Promote {name}?", abort=True, err=True)
    registry.promote(name, shell_user(), replacing=live)
    click.echo(f"New conversations now get {name}.")


@models.command()
@with_models
def rollback(store: Store, settings: Settings) -> None:
    """Undo the last promotion."""
    click.echo(f"New conversations now get {Registry(store.database, settings).roll_back(shell_user())}.")
