"""requirements.lock against pyproject.toml. If these fail, run `make lock`."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.servers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WANTED = [Requirement(line) for line in (*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"])]
LOCK = (ROOT / "requirements.lock").read_text().splitlines()
PINS = [Requirement(line) for line in LOCK if not line.startswith("#")]


def test_the_lock_holds_only_plain_pins():
    for pin in PINS:
        assert [clause.operator for clause in pin.specifier] == ["=="], pin
        assert not (pin.url or pin.extras or "+" in str(pin.specifier)), pin


@pytest.mark.parametrize("platform", ["linux", "darwin"])
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
def test_every_dependency_has_one_pin_that_meets_it(python, platform):
    machine = {"python_version": python, "python_full_version": f"{python}.4", "sys_platform": platform}
    pins = [pin for pin in PINS if not pin.marker or pin.marker.evaluate(machine)]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    assert len(versions) == len(pins)
    locked = {str(each): (each, versions.get(canonicalize_name(each.name))) for each in WANTED}
    assert [
        name for name, (each, version) in locked.items() if not version or version not in each.specifier
    ] == []
