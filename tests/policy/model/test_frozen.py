"""What is served gives what was trained."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from policy.cinema.decide import decide
from policy.cinema.decider import collate
from policy.cinema.features import observe
from policy.cinema.network import Network
from policy.env.episode import Episode, World
from policy.language.encoder import EncoderError
from policy.language.frozen_tagger import FrozenTagger, load_tagger
from policy.language.tagged import Span
from policy.language.tagger import Tagger
from policy.language.tagging import Cues
from policy.model.storage import SHIPPED, ModelError, load_arrays, load_config, save_part

SERVING = """
import sys
from datetime import datetime
import service.app
from policy.assistant import Surroundings
from policy.domains import load_assistant
assistant = load_assistant("cinema", None, Surroundings(lambda: datetime.now().astimezone()))
dialogue, _ = assistant.start()
dialogue.hear("Is there any parking near you?")
print(bool(dialogue.replies()), "torch" in sys.modules)
"""


@pytest.fixture(scope="module")
def tagger():
    try:
        return load_tagger(SHIPPED)
    except EncoderError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("seed", range(3))
def test_the_decider_weighs_alike(seed):
    trained, episode = Network.load(SHIPPED).decider, Episode(seed, World(checkouts=("random",)))
    served = trained.frozen()
    while not episode.done:
        seen = observe(episode.conversation)
        output, weighing = trained(collate([seen], torch.device("cpu"))), served.weigh(seen)
        assert weighing.speaks == bool(output.speak.argmax())
        np.testing.assert_allclose(np.exp(weighing.moves), output.moves[0].detach().exp(), atol=1e-4)
        assert [weighing.acts.greedy] == trained.acts.greedy(*output.for_decoder([0]))
        ((tokens, chance),) = weighing.acts.beam(3, 1)
        true_chance = trained.acts.log_probs(*output.for_decoder([0]), [tokens]).exp().item()
        assert chance == pytest.approx(true_chance, abs=1e-4)
        episode.apply(decide(episode.conversation, weighing).choice)
    assert episode.success


@pytest.mark.parametrize("text", ["Two for Jaws at the Roxy, Zzyzx Road, tomorrow", "ok", ""])
def test_the_tagger_scores_alike(tagger, text):
    assert isinstance(tagger, FrozenTagger)
    cues = Cues(tuple(tagger.config.cues[:2]), (Span(tagger.config.cues[-1], 0, 2),))
    for served, trained in zip(tagger.score(text, cues), Tagger.load(SHIPPED).score(text, cues), strict=True):
        np.testing.assert_allclose(served, trained, atol=1e-3)


def test_a_tagger_that_lacks_a_weight_is_refused(tagger, tmp_path):
    weights = load_arrays(SHIPPED, "tagger")
    del weights["tags.weight"]
    save_part(tmp_path, "tagger", load_config(SHIPPED, "tagger"), weights)
    with pytest.raises(ModelError, match=r"do not describe a tagger: 'tags\.weight'"):
        load_tagger(tmp_path)


def test_serving_imports_no_torch(tagger):
    assert subprocess.check_output([sys.executable, "-c", SERVING], text=True).split() == ["True", "False"]
