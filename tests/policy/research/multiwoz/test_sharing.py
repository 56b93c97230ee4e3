import copy
import json
import shutil
from dataclasses import replace

import pytest
import torch

from policy.model.storage import ModelError
from policy.research.multiwoz.model import Policy
from policy.research.multiwoz.network import LEARNING_RATE, Dasp
from policy.research.multiwoz.observation import Example, observe
from tests.policy.research.multiwoz.small_corpus import small_model


def after(assistant, *messages):
    dialogue, _ = assistant.start()
    for message in messages:
        dialogue.hear(message)
    return dialogue


def test_a_lesson_on_a_tables_time_teaches_asking_for_a_stays_length(assistant):
    policy = replace(assistant.policy, network=copy.deepcopy(assistant.policy.network))
    taught, wanted = (
        replace(assistant, policy=policy),
        ("booking", "request", "stay", "hotel", "inform", "area"),
    )
    hotel = after(taught, "I heard of alder house .")
    assert hotel.replies()[0].choice.tokens != wanted

    seen = observe(after(taught, "I heard of luna rossa .").state, assistant.database)
    lesson = Example(seen, ("booking", "request", "time", "restaurant", "inform", "area"))
    optimiser = torch.optim.Adam(policy.network.parameters(), LEARNING_RATE)
    for _ in range(20):
        optimiser.zero_grad()
        policy.network.loss([lesson]).backward()
        optimiser.step()
    assert hotel.replies()[0].choice.tokens == wanted


def test_a_restaurant_lesson_is_no_evidence_against_a_hotels_own_slots(assistant):
    network = copy.deepcopy(assistant.policy.network)
    network.zero_grad()
    seen = observe(after(assistant, "Help me find a restaurant .").state, assistant.database)
    network.loss([Example(seen, ("restaurant", "request", "food"))]).backward()
    pushed = dict(zip(network.decoder.tokens, network.decoder.output.bias.grad[1:].tolist(), strict=True))
    assert pushed["stars"] == pushed["parking"] == 0
    assert pushed["price"] > 0


def test_a_folder_that_names_no_network_holds_the_published_one(assistant, tmp_path):
    Policy(Dasp(["hello"]), assistant.policy.templates).save(tmp_path)
    config = json.loads((tmp_path / "policy.json").read_text())
    del config["network"]
    (tmp_path / "policy.json").write_text(json.dumps(config))
    policy = Policy.load(tmp_path)
    assert type(policy.network) is Dasp
    assert policy.network.policy.in_features == 369  # as first released
    assert after(replace(assistant, policy=policy), "Help me find a hotel .").replies()


def test_an_unknown_network_is_named(tmp_path, tmp_path_factory):
    model = shutil.copytree(small_model(tmp_path_factory)[1], tmp_path / "model")
    config = json.loads((model / "policy.json").read_text())
    (model / "policy.json").write_text(json.dumps(config | {"network": "woven"}))
    with pytest.raises(ModelError, match="holds a 'woven' network"):
        Policy.load(model)
