import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from policy.research.paper.env import Exchange, Move, PaperEnv
from policy.research.paper.errors import Error, find_errors
from policy.research.paper.rollout import demonstration


@pytest.fixture(scope="module")
def demonstrated():
    envs = [PaperEnv(unseen_films=seed % 2, setup="full") for seed in range(40)]
    return [(env, *demonstration(env, seed)) for seed, env in enumerate(envs)]


def test_the_full_environment_passes_the_checker():
    check_env(gymnasium.make("policy.research.paper.env:usher/PaperFull-v0").unwrapped)


def test_every_route_ends_in_the_right_ticket_and_the_whole_reward(demonstrated):
    first_moves = set()
    for env, _, rewards in demonstrated:
        assert env.success
        assert sum(rewards) == pytest.approx(1)
        move = next(entry for entry in env.log if isinstance(entry, Move))
        first_moves.add("search" if move.verb == "type" else move.element.text)
    assert first_moves == {"search", "Movies", "Theatres"}


def test_wizards_differ_and_slip(demonstrated):
    logs = [env.log for env, _, _ in demonstrated]
    orders = {tuple(entry.said.slot for entry in log if isinstance(entry, Exchange)) for log in logs}
    assert len(orders) > 5
    assert {Error.NAVIGATION, Error.FOLLOW_UP} <= {error for log in logs for error in find_errors(log)}


def test_a_wizard_knows_the_goal_only_by_asking(demonstrated):
    for env, _, _ in demonstrated:
        asked = set()
        for entry in env.log:
            if isinstance(entry, Exchange):
                asked.add(entry.said.slot)
            else:
                # A showtime's link settles its day and its theatre too.
                implied = {"date", "theatre"} if "time" in entry.settles else set()
                assert entry.settles.keys() <= asked | implied


def test_pages_are_long_and_none_is_cut_short(demonstrated):
    longest = max(len(seen.page) for _, shown, _ in demonstrated for seen, _ in shown)
    assert 150 < longest < PaperEnv(setup="full").setup.max_elements


def test_an_unknown_setup_is_refused():
    with pytest.raises(ValueError, match="full and small"):
        PaperEnv(setup="vast")
