"""The `usher` command. Subcommands load on demand, so that `usher status` never waits for torch."""

import os
from importlib import import_module
from typing import Any

import click

# The networks are small, so NumPy's further threads would only spin. It reads this when first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


class LazyGroup(click.Group):
    """Finds each command as `module:attribute` under `usher.commands`."""

    def __init__(self, name: str, lazy: dict[str, str], **settings: Any) -> None:
        super().__init__(name, **settings)
        self.lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.lazy, *self.commands])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.lazy:
            return self.commands.get(cmd_name)
        module, attribute = self.lazy[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"usher.commands.{module}"), attribute)
        return command


train = LazyGroup(
    "train",
    {
        "all": "train:everything",
        "policy": "train:policy",
        "slots": "pages:train",
        "tagger": "language:train",
        "paper": "paper:train",
        "multiwoz": "multiwoz:train",
        "lessons": "teaching:train",
    },
    help="Train a model.",
)
evaluate = LazyGroup(
    "evaluate",
    {
        "simulated": "simulated:evaluate",
        "pages": "pages:evaluate",
        "language": "language:evaluate",
        "paper": "paper:evaluate",
        "multiwoz": "multiwoz:evaluate",
        "teaching": "teaching:evaluate",
        "lesson": "lesson_trials:lesson",
        "suggestions": "lesson_trials:suggestions",
        "logs": "logs:evaluate",
    },
    help="Measure a model.",
)
site = LazyGroup(
    "site",
    {
        "read": "site_read:read",
        "check": "site:check",
        "profile": "site:profile",
        "teach": "site_teach:teach",
        "account": "site_teach:account",
    },
    help="Read a cinema's site, and keep its profile.",
)
main = LazyGroup(
    "usher",
    {
        "up": "up:up",
        "status": "status:status",
        "doctor": "doctor:doctor",
        "run": "run:run",
        "migrate": "run:migrate",
        "orders": "orders:orders",
        "listings": "listings:listings",
        "chat": "chat:chat",
        "operators": "operators:operators",
        "models": "models:models",
        "logs": "logs:logs",
    },
    commands=[train, evaluate, site],
    help="Usher books movie tickets by chat.",
)
click.version_option(package_name="usher")(main)
