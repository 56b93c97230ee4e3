import json
from types import SimpleNamespace

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.corpora.files import CorpusError
from policy.language.tagged import Tagged
from policy.research.paper.customer import extract_templates
from policy.research.paper.demonstrator import demonstrate
from policy.research.paper.env import MAX_STEPS, PaperEnv
from policy.research.paper.errors import Error, find_errors
from policy.research.paper.rollout import demonstration
from policy.research.paper.task import SKIP, SLOTS, Choice, Response, navigate, request


def after_demonstrating(steps, **options):
    env = PaperEnv(**options)
    env.reset(seed=1)
    for _ in range(2 * steps):
        env.step(demonstrate(env))
    return env


def use(env, verb, role):
    return env.step(navigate(verb, next(index for index, roles in enumerate(env.roles()) if role in roles)))


def test_templates_come_from_messages_that_inform_one_slot(templates):
    assert templates.openings == ["evening , we fancy a film"]
    assert templates.informs["time"] == [("", " suits us")]
    assert templates.informs["theatre"] == [("over at ", " ideally")]


@pytest.mark.parametrize(("kept", "cause"), [(slice(1, None), "opens without"), (slice(-1), "only tickets")])
def test_a_corpus_that_lacks_a_template_is_refused(corpus, tmp_path, kept, cause):
    (dialogue,) = json.loads((corpus / "train.json").read_text())
    (tmp_path / "train.json").write_text(json.dumps([{"turns": dialogue["turns"][kept]}]))
    with pytest.raises(CorpusError, match=cause):
        extract_templates(tmp_path)


def test_the_environment_passes_the_checker(templates):
    check_env(gymnasium.make("policy.env.paper:usher/Paper-v0", templates=templates).unwrapped)


def test_the_demonstrator_meets_every_goal_without_an_error():
    for seed in range(40):
        env = PaperEnv(unseen_films=seed % 2)
        _, rewards = demonstration(env, seed)
        assert env.success
        assert sum(rewards) == pytest.approx(1)
        assert find_errors(env.log) == []


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 99), st.randoms(use_true_random=True))
def test_any_play_ends_in_time_with_a_bounded_reward(seed, rng):
    env = PaperEnv()
    env.reset(seed=seed)
    total, over = 0, False
    while not over:
        observation, reward, *ends, _ = env.step((rng.random() < 0.9, rng.randrange(24), rng.random() < 0.2))
        total, over = total + reward, any(ends)
        assert observation in env.observation_space
    assert env.steps <= MAX_STEPS
    assert 0 <= total <= (1 if env.success else 0.5) + 1e-9


def test_typing_uses_the_slot_last_requested():
    env = after_demonstrating(0)
    for choice in (request("movie"), SKIP, request("time")):
        env.step(choice)
    observation, *_ = use(env, "type", "search")
    assert [element.value for element in observation.page if element.value] == [env.goal.spoken["time"]]
    assert set(find_errors(env.log)) == {Error.NAVIGATION, Error.WRONG_TURN, Error.NOT_ON_PAGE}


def test_the_policy_hears_only_what_the_tagger_finds(templates):
    env = after_demonstrating(0, templates=templates, tagger=SimpleNamespace(tag=Tagged))
    observation, *_ = env.step(request("movie"))
    assert env.log[0].answer.text == f"put us down for {env.goal.spoken['movie']}"
    assert observation.dialogue[-1] == Response("request", "movie")


def test_an_order_with_one_wrong_slot_is_a_failure():
    env = after_demonstrating(5)
    env.goal.spoken["tickets"] = "9"
    for speech, verb, role in [(request("tickets"), "type", "count"), (SKIP, "click", "proceed")]:
        env.step(speech)
        use(env, verb, role)
    env.step(SKIP)
    _, reward, terminated, *_ = use(env, "click", "purchase")
    assert (reward, terminated, env.success) == (0, True, False)


def test_going_back_and_forth_earns_nothing_more():
    env = after_demonstrating(2)
    env.step(SKIP)
    use(env, "click", "film_list")
    env.step(SKIP)
    titles = [element.text for element in env.observe().page]
    assert env.step(navigate("click", titles.index(env.goal.spoken["movie"])))[1] == 0
    assert env.goal.progress(env.page.url) == 1


def test_choosing_before_asking_is_a_missing_request():
    env = after_demonstrating(3)
    env.step(SKIP)
    use(env, "click", "book")
    assert find_errors(env.log) == [Error.MISSING_REQUEST]


@pytest.mark.parametrize("speech", [request("date"), Choice(1, SLOTS.index("date"), 1)])
def test_asking_again_or_informing_is_an_incorrect_follow_up(speech):
    env = after_demonstrating(3)
    env.step(speech)
    assert find_errors(env.log) == [Error.FOLLOW_UP]
