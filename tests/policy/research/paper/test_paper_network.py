import pytest
import torch

from policy.model.storage import ModelError, save_part
from policy.research.paper.features import Features, common_words
from policy.research.paper.network import PaperNetwork
from policy.research.paper.task import Attributes, Observation, Response, tokens

DIALOGUE = (Response("request", "time"), Response("inform", "time", "7:15 pm"))
PAGE = tuple(Attributes("a", "", "", "", text) for text in ("9:15 pm", "7:15PM", "Time"))
SMALL = Observation(0, DIALOGUE[:1], PAGE[:2])
LARGE = Observation(0, DIALOGUE, PAGE)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return PaperNetwork(["a", "request", "time"]).eval()


def test_a_clock_time_is_one_token():
    assert tokens("Amélie, Fri 14 at 11:45 PM") == ("amelie", "fri", "14", "at", "11:45pm")


def test_flags_mark_the_strings_that_share_a_token_with_the_other_side():
    view = Features([]).view(LARGE)
    assert list(view.dialogue.flags) == [0, 1, 0, 0, 1, 1]
    assert list(view.page.flags[4::5]) == [0, 1, 1]


def test_the_vocabulary_counts_dialogues_not_repeats():
    assert common_words([[SMALL], [LARGE, LARGE]], 2) == ["7:15pm", "9:15pm", "a", "request", "time"]


def test_a_view_gets_the_same_outputs_alone_and_padded_in_a_batch(network):
    small, large = map(network.features.view, (SMALL, LARGE))
    alone, together = network([small]), network([small, large])
    torch.testing.assert_close(alone.navigation.target[0], together.navigation.target[0, :2])
    torch.testing.assert_close(alone.dialogue.target[0], together.dialogue.target[0])
    torch.testing.assert_close(alone.value[0], together.value[0])


def test_pages_of_unlike_lengths_keep_their_rows_when_read_in_groups(network):
    views = [network.features.view(Observation(0, DIALOGUE, PAGE * times)) for times in (1, 90, 2, 30, 1)]
    together = network(views)
    for row, view in enumerate(views):
        alone, shown = network([view]), slice(len(view.page.cells))
        torch.testing.assert_close(alone.navigation.target[0], together.navigation.target[row, shown])
        torch.testing.assert_close(alone.navigation.kind[0], together.navigation.kind[row, shown])
        torch.testing.assert_close(alone.value[0], together.value[row])


def test_the_choices_of_a_sub_policy_sum_to_one(network):
    outputs = network([network.features.view(LARGE)])
    for policy, targets in ((outputs.dialogue, 5), (outputs.navigation, len(PAGE))):
        choices = torch.tensor(
            [(0, 0, 0), *((1, target, kind) for target in range(targets) for kind in (0, 1))]
        )
        total = policy.log_prob(torch.zeros(len(choices), dtype=torch.long), choices).exp().sum()
        assert total.item() == pytest.approx(1)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"preset": "cinema"}, "not a model of the paper"),
        ({"preset": "paper"}, "do not fit"),
        ({"preset": "paper", "setup": "vast"}, "set-up called 'vast'"),
    ],
)
def test_other_models_are_refused(tmp_path, config, cause):
    save_part(tmp_path, "policy", config, {"weight": torch.zeros(1)})
    with pytest.raises(ModelError, match=cause):
        PaperNetwork.load(tmp_path)
