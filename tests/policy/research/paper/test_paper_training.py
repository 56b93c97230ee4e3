import json
import shutil
from dataclasses import replace
from functools import partial

import pytest
import torch
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from policy.model.storage import ModelError, load_config, load_weights
from policy.research.paper import training
from policy.research.paper.env import PaperEnv
from policy.research.paper.evaluation import simulated_figures
from policy.research.paper.network import PaperNetwork
from policy.research.paper.rollout import demonstration, play
from policy.research.paper.training import Settings, Stage, train
from usher.cli import main

TINY = Settings(
    demonstrations=4,
    epochs=4,
    cloning_rate=2e-3,
    batch=8,
    dialogues_a_check=1,
    steps=21,
    batches_a_round=2,
    dialogues_a_round=1,
    rounds_a_check=1,
    word_dialogues=2,
    tagger_epochs=1,
    setup="small",
)


@pytest.fixture(scope="module")
def model(templates, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    train(templates, folder, TINY)
    return folder


def usher(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_cloning_makes_the_demonstrator_likely_on_a_new_site(model):
    cloned = PaperNetwork.load(model, "cloning-last")
    shown, _ = demonstration(PaperEnv(), 0)

    def surprise(network):
        outputs = network.eval()([network.features.view(seen) for seen, _ in shown])
        return -sum(
            outputs[seen.phase].log_prob(torch.tensor([row]), torch.tensor([choice])).item()
            for row, (seen, choice) in enumerate(shown)
        )

    assert surprise(cloned) < 0.6 * surprise(PaperNetwork(cloned.features.words))


def test_ppo_moves_the_cloned_policy_for_all_its_steps(model):
    assert load_config(model, "policy")["preset"] == "paper"
    assert load_config(model, "history")["ppo"][-1]["at"] >= TINY.steps
    before, after = load_weights(model, "cloning"), load_weights(model, "ppo-last")
    assert not any(torch.equal(before[name], after[name]) for name in ("slot.weight", "target.weight"))


def test_a_stopped_run_resumes_to_the_same_network(model, templates, tmp_path, monkeypatch):
    save = Stage.save

    def save_and_stop(stage, **more):
        save(stage, **more)
        if stage.run.name == "ppo":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Stage, "save", save_and_stop)
        train(templates, tmp_path, TINY)
    train(templates, tmp_path, TINY)
    torch.testing.assert_close(load_weights(tmp_path, "ppo-last"), load_weights(model, "ppo-last"))


def test_a_finished_run_goes_on_for_more_steps(model, templates, tmp_path):
    shutil.copytree(model, tmp_path, dirs_exist_ok=True)
    curve = load_config(model, "history")["ppo"]
    train(templates, tmp_path, replace(TINY, steps=curve[-1]["at"] + 1))
    assert load_config(tmp_path, "history")["ppo"][:-1] == curve


def test_a_run_does_not_resume_under_other_settings(model, templates):
    with pytest.raises(ModelError, match="other settings"):
        train(templates, model, replace(TINY, seed=1))


def test_a_pass_shared_after_a_skip_gives_each_decision_its_own_probability(model):
    network = PaperNetwork.load(model)
    (played,) = play(network, PaperEnv, [3])
    env = PaperEnv()
    observation, _ = env.reset(seed=3)
    assert any(not decision.choice.go for decision in played.decisions)
    for decision in played.decisions:
        policy = network([network.features.view(observation)])[observation.phase]
        expected = policy.log_prob(torch.tensor([0]), torch.tensor([decision.choice]))
        assert decision.log_prob == pytest.approx(expected.item(), abs=1e-4)
        observation, *_ = env.step(decision.choice)


def test_evaluation_prints_its_figures_and_writes_the_report(model, corpus, tmp_path):
    result = usher(
        "evaluate", "paper", model, "--corpus", corpus, "--episodes", 2, "--report", tmp_path, "--json"
    )
    figures = json.loads(result.stdout)
    assert figures["ppo"]["tagger"]["task_success"]["count"] == 2
    assert figures["ppo"]["best"]["reward"]["value"] == simulated_figures(model, 2, 0)["reward"]
    page = LexborHTMLParser((tmp_path / "index.html").read_text(encoding="utf-8"))
    assert len(page.css("svg")) == 6
    assert "evening , we fancy a film" in page.css_first("details").text()


def test_a_new_run_faces_the_full_task_and_is_not_pooled_with_a_small_one(model, corpus, tmp_path):
    sizes = ("--demonstrations", 2, "--epochs", 1, "--steps", 1)
    with pytest.MonkeyPatch.context() as patch:
        few = partial(Settings, dialogues_a_check=1, dialogues_a_round=1, batches_a_round=1, tagger_epochs=1)
        patch.setattr(training, "Settings", few)
        assert usher("train", "paper", "--corpus", corpus, "--out", tmp_path, *sizes).exit_code == 0
    result = usher(
        "evaluate", "paper", tmp_path, "--corpus", corpus, "--episodes", 1, "--best-only", "--json"
    )
    figures = json.loads(result.stdout)
    assert (figures["models"][0]["setup"], list(figures["gain"])) == ("full", ["best"])
    assert "different set-ups" in usher("evaluate", "paper", model, tmp_path, "--corpus", corpus).stderr


def test_a_folder_that_names_no_setup_is_of_the_small_one(model, templates, tmp_path):
    shutil.copytree(model, tmp_path, dirs_exist_ok=True)
    for path in tmp_path.glob("*.json"):
        stored = json.loads(path.read_text())
        path.write_text(json.dumps({name: value for name, value in stored.items() if name != "setup"}))
    assert PaperNetwork.load(tmp_path).setup == "small"
    with pytest.raises(ModelError, match="other settings"):
        train(templates, tmp_path, replace(TINY, setup="full"))
    train(templates, tmp_path, TINY)
    torch.testing.assert_close(load_weights(tmp_path, "ppo-last"), load_weights(model, "ppo-last"))


def test_commands_name_the_cause_of_bad_input(corpus, tmp_path):
    for arguments, cause in [
        (["train", "paper", "--corpus", tmp_path, "--out", tmp_path / "model"], "has no train.json"),
        (["train", "paper", "--corpus", corpus, "--out", corpus], "holds other files"),
        (["evaluate", "paper", tmp_path, "--corpus", corpus], "is not a model folder"),
    ]:
        result = usher(*arguments)
        assert (result.exit_code, cause in result.stderr) == (1, True)
