import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from policy.cinema.decide import target_of
from policy.dialogue.replies.compose import LONGEST_REPLY, TOKENS
from policy.env.customer import Habits
from policy.env.episode import Episode, World
from policy.env.goals import SITUATIONS
from policy.env.mix import TRAINED_LAYOUTS, TRAINING_WORLD, UNSEEN_LAYOUTS
from policy.env.teacher import teach


def taught(episode):
    while not episode.done:
        episode.apply(teach(episode.conversation))
    return episode


@pytest.mark.parametrize("name", ["Usher-v0", "Usher-v1"])
def test_passes_gymnasiums_checker(name):
    check_env(gymnasium.make(name).unwrapped, skip_render_check=True)


def test_the_teacher_books_through_the_gymnasium_interface():
    env = gymnasium.make("Usher-v1")
    env.reset(seed=4)
    done = False
    while not done:
        conversation = env.unwrapped.episode.conversation
        target = target_of(conversation, teach(conversation))
        acts = [*map(TOKENS.index, target.tokens), *[len(TOKENS)] * LONGEST_REPLY][:LONGEST_REPLY]
        action = {"speak": int(not target.moves), "acts": np.array(acts), "move": (*target.moves, 0)[0]}
        _, reward, done, _, outcome = env.step(action)
    assert outcome == {"success": True, "wrong_orders": 0}
    assert reward > 0.8


@pytest.mark.parametrize("layout", TRAINED_LAYOUTS)
def test_the_teacher_books_on_every_trained_layout(layout):
    assert all(taught(Episode(seed, World((layout,), crawls=True))).success for seed in range(4))


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_teacher_gets_through_every_situation(situation):
    world = World(("classic",), habits=Habits((situation,), detour=1))
    episodes = [taught(Episode(seed, world)) for seed in range(6)]
    assert all(episode.success for episode in episodes)
    assert situation in {episode.customer.situation for episode in episodes}


def test_a_seed_gives_the_same_episode_again():
    first, again, other = (taught(Episode(seed, World())).transcript for seed in (1, 1, 2))
    assert first == again != other


def test_training_never_draws_the_held_out_layouts():
    assert len(UNSEEN_LAYOUTS) >= 2
    assert not set(UNSEEN_LAYOUTS) & set(TRAINING_WORLD.layouts)
