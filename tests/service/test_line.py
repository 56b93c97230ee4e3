"""Who gets a browser when there are too few."""

import random

import pytest

from service.runner.line import CHECKING_OUT, Line
from worker.client import BrowsersBusyError

STAGES = ("greeted", "film", "showing", "tickets", CHECKING_OUT)


def test_past_capacity_a_newcomer_waits_and_a_customer_at_the_summary_does_not():
    line = Line(1, lambda: 2)
    line.enter("first", "film")
    with pytest.raises(BrowsersBusyError):
        line.enter("newcomer", "greeted")
    assert line.join("newcomer", "greeted") == 1
    line.enter("buyer", "summary")
    line.enter("first", "film")
    assert not line.may_try("newcomer", 0)
    line.leave("first")
    line.leave("buyer")
    with pytest.raises(BrowsersBusyError):
        line.enter("later", "greeted")
    assert line.may_try("newcomer", 0)


def test_turns_take_the_cores_in_turn_unless_they_wait_for_a_slow_site(monkeypatch):
    monkeypatch.setattr("service.runner.line.BRISK_SECONDS", 3600)
    line = Line(3, lambda: 2)
    line.enter("first", "film")
    line.enter("second", "film")
    with pytest.raises(BrowsersBusyError):
        line.enter("third", "film")
    monkeypatch.setattr("service.runner.line.BRISK_SECONDS", 0)
    line.enter("third", "film")
    with pytest.raises(BrowsersBusyError):
        line.enter("fourth", "film")


@pytest.mark.parametrize("seed", range(20))
def test_those_furthest_on_go_first_and_equals_in_turn(seed):
    rng, line, served = random.Random(seed), Line(1, lambda: 2), []
    stages = {f"chat {number}": rng.choice(STAGES) for number in range(12)}
    for name, stage in stages.items():
        line.join(name, stage)
    while waiting := [name for name in stages if name in line]:
        (name,) = (each for each in waiting if line.may_try(each, 0))
        line.enter(name, stages[name])
        line.served(name)
        line.leave(name)
        served.append(name)
    assert served == sorted(stages, key=lambda name: -max(STAGES.index(stages[name]), 1))
