"""Static checks of the files that only Docker can run."""

import json
import re
import subprocess

import click
import pytest
import yaml

from service.settings import Settings
from tests.support.servers import ROOT
from usher.cli import main

COMPOSE = (ROOT / "docker/compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text().replace("\\\n", "")
OURS = {name: service for name, service in SERVICES.items() if "build" in service}
READ_BY_THE_SITE = set(re.findall(r"USHER_[A-Z_]+", (ROOT / "sitemirror/settings.py").read_text()))


def parsed(words):
    """The command that these words name, once it has accepted their flags."""
    command, (program, *rest) = main, words
    assert program == "usher"
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), rest.pop(0))
    command.make_context(command.name, rest)
    return command


def test_the_image_runs_a_real_command_as_a_user_who_is_not_root():
    last_stage = DOCKERFILE.rpartition("\nFROM ")[2]
    [user] = re.findall(r"^USER (.+)", last_stage, re.MULTILINE)
    assert int(user) > 0
    assert f"--uid {user}" in last_stage
    assert parsed(json.loads(re.search(r"^CMD (.+)", last_stage, re.MULTILINE)[1])).name == "up"


def test_the_build_gets_every_package_and_no_secret():
    everything, *kept = (ROOT / ".dockerignore").read_text().split()
    packages = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"}
    assert everything == "*"
    assert {name[1:] for name in kept if name.startswith("!")} == packages | {
        "pyproject.toml",
        "README.md",
        "requirements.lock",
    }


def test_the_image_installs_from_the_lock():
    assert re.search(r"torch==[\d.]+", DOCKERFILE)[0] in (ROOT / "requirements.lock").read_text().split()
    assert "pip install -c /source/requirements.lock /source" in DOCKERFILE


@pytest.mark.parametrize("name", OURS)
def test_each_role_is_given_only_settings_that_exist(name):
    service = OURS[name]
    known = {parameter.envvar for parameter in parsed(service["command"]).params} | READ_BY_THE_SITE
    known |= {f"USHER_{field.upper()}" for field in Settings.model_fields}
    assert {variable for variable in service["environment"] if variable.startswith("USHER_")} <= known
    assert "volumes" not in service  # no role relies on a shared or lasting disk
    assert (ROOT / "docker" / service["build"]["context"] / service["build"]["dockerfile"]).is_file()


def test_whatever_lasts_is_checked_and_only_the_proxy_is_published():
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["migrate"]
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]
    assert all(set(service.get("depends_on", ())) <= set(SERVICES) for service in SERVICES.values())
    listening = re.findall(r"listen (\d+)", (ROOT / "docker/nginx.conf").read_text())
    assert [ports.split(":")[1] for ports in SERVICES["proxy"]["ports"]] == listening


def test_every_variable_is_required_and_no_password_has_a_default():
    lines = (ROOT / "docker/env.example").read_text().splitlines()
    example = dict(line.split("=") for line in lines if not line.startswith("#"))
    assert set(re.findall(r"\$\{(.*?)\}", COMPOSE)) == {f"{name}:?" for name in example}
    assert not any(value for name, value in example.items() if "PASSWORD" in name)


@pytest.mark.parametrize("script", ["scripts/setup.sh", ".ci/run"])
def test_scripts_parse(script):
    assert subprocess.run(["bash", "-n", ROOT / script]).returncode == 0
