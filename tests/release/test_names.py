"""The names in docs/compatibility.md, which this reads."""

import inspect
import re
import subprocess
import sys
from functools import reduce
from importlib import import_module

import pytest

from policy.moved import MOVED
from tests.support.servers import ROOT

DOC = (ROOT / "docs/compatibility.md").read_text()


def rows(heading):
    section = DOC.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return [re.findall(r"`(.+?)`", line) for line in section.splitlines() if line.startswith("| `")]


NAMES = [(module, name) for module, *names in rows("Python names") for name in names]
GYMNASIUM = [(name, module) for *names, module in rows("Gymnasium") for name in names]


def breaches(listed, function):
    """How a call that was right for the listed parameters could now go wrong."""
    now = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    by_name, by_place = {each.name: each for each in now}, True
    for place, word in enumerate(filter(None, listed.split(", "))):
        if word == "*":
            by_place = False
        elif (parameter := by_name.pop(word.rstrip("="), None)) is None:
            yield f"{word} is gone"
        elif by_place and (
            now.index(parameter) != place or parameter.kind != parameter.POSITIONAL_OR_KEYWORD
        ):
            yield f"{word} has moved"
        elif word.endswith("=") and parameter.default is parameter.empty:
            yield f"{word} is now required"
    yield from (f"{name} is new and required" for name, new in by_name.items() if new.default is new.empty)


def test_the_tables_are_read():
    assert len(NAMES) > 100
    assert {name for name, _ in GYMNASIUM} >= {"Usher-v0", "usher/Paper-v0"}


@pytest.mark.parametrize("module", sorted({module for module, _ in NAMES}))
def test_each_name_takes_its_released_parameters(module):
    for listed in (name for owner, name in NAMES if owner == module):
        name, called, parameters = listed.removesuffix(")").partition("(")
        found = reduce(getattr, name.split("."), import_module(module))
        assert not called or list(breaches(parameters, found)) == [], listed


@pytest.mark.parametrize(
    ("function", "breach"),
    [
        (lambda b=0: 0, "a is gone"),
        (lambda a, c=0, b=0: 0, "b= has moved"),
        (lambda a, b: 0, "b= is now required"),
        (lambda a, b=0, *, c: 0, "c is new and required"),
    ],
)
def test_a_changed_signature_is_noticed(function, breach):
    assert breach in breaches("a, b=", function)


@pytest.mark.parametrize(
    ("old", "new"), [*MOVED.items(), ("policy.paper.task", "policy.research.paper.task")]
)
def test_an_old_name_is_the_same_module(old, new):
    assert import_module(old) is import_module(new)
    assert import_module(new).__spec__.name == new


def test_each_environment_steps_in_a_program_that_imports_only_what_is_listed():
    program = f"""
import gymnasium
for name, module in {GYMNASIUM}:
    __import__(module)
    env = gymnasium.make(name)
    env.reset(seed=1)
    env.action_space.seed(1)
    observation, *_ = env.step(env.action_space.sample())
    print(observation in env.observation_space)
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.split() == ["True"] * len(GYMNASIUM), result.stderr


def test_the_documented_site_answers():
    code = re.search(r"```python\n(from sitemirror.*?)```", (ROOT / "docs/site.md").read_text(), re.DOTALL)[1]
    exec(code, names := {})
    assert "</a>" in names["html"]
