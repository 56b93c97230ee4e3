"""`usher train policy` and `usher evaluate simulated`."""

import json
import shutil

import pytest
from click.testing import CliRunner

from policy.model.storage import SHIPPED
from usher.cli import main


def usher(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def figures(*arguments):
    result = usher("evaluate", "simulated", "--json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_training_goes_through_every_stage_and_resumes_after_the_finished_ones(tmp_path):
    first = usher("train", "policy", "--out", tmp_path, "--scale", 0.0005)
    assert first.exit_code == 0, first.output
    stages = tmp_path / "stages"
    assert set(json.loads((stages / "validation.json").read_text())) == {"best", "cloning", "dagger", "ppo"}
    assert list((tmp_path / "tensorboard" / "ppo").iterdir())
    cloned = (stages / "cloning" / "policy.safetensors").read_bytes()
    shutil.rmtree(stages / "ppo")
    again = usher("train", "policy", "--out", tmp_path, "--scale", 0.0005)
    assert "cloning 1" not in again.stderr
    assert (stages / "cloning" / "policy.safetensors").read_bytes() == cloned
    assert figures("--model", tmp_path, "--episodes", 2, "--true-slots")["wrong_orders"] == 0


def test_the_shipped_policy_books_and_writes_a_report(tmp_path):
    measured = figures("--episodes", 21, "--report", tmp_path)
    assert (measured["episodes"], measured["wrong_orders"]) == (21, 0)
    assert measured["task_success"] >= 0.9
    assert measured["overridden_steps"] < 0.02
    assert "Task success by layout" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_chromium_gives_the_same_figures_as_the_in_process_browser():
    arguments = ("--episodes", 2, "--true-slots")
    assert figures(*arguments, "--browser") == figures(*arguments)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "policy.json").unlink(), "cannot read policy.json"),
        (lambda folder: (folder / "policy.json").write_text('{"format_version": 9}'), "format version 9"),
        (lambda folder: (folder / "policy.safetensors").write_bytes(b"junk"), "cannot read the weights"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(tmp_path, damage, cause):
    for name in ("policy.json", "policy.safetensors"):
        shutil.copy(SHIPPED / name, tmp_path)
    damage(tmp_path)
    result = usher("evaluate", "simulated", "--model", tmp_path)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_shipped_weights_stay_small():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 15_000_000
