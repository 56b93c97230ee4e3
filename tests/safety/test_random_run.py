"""The random run, small enough for every commit. `python -m benchmarks.consent` is the full one."""

import pytest

from policy.checkout import guard
from policy.cinema import acting
from policy.dialogue import view
from policy.dialogue.tracking import turn
from policy.env import browser
from tests.safety.episode import run
from tests.safety.oracle import Oracle
from tests.safety.served import in_chromium


def test_nothing_is_bought_or_cancelled_without_its_own_consent():
    tally = run([*range(1, 260), 317, 506, 10102, 10372])  # each of these once found a fault
    assert not (problems := tally.faults + tally.errors), "\n".join(problems)
    assert tally.counts["with_an_order"] >= tally.counts["episodes"] / 10
    assert tally.counts["cancellations"]


@pytest.mark.slow
def test_nor_is_it_in_chromium():
    with in_chromium() as open_browser:
        tally = run(range(1, 13), open_browser)
    assert not (problems := tally.faults + tally.errors), "\n".join(problems)
    assert tally.counts["orders"]


@pytest.mark.parametrize(
    "patches",
    [
        [(acting, "judge", lambda *_: guard.Verdict())],
        [(acting, "judge", lambda *_: guard.Verdict()), (browser, "admit", lambda *_: "free")],
        [(guard, "values_missing", lambda *_: []), (view, "values_missing", lambda *_: [])],
        [(turn, "is_consent", lambda state, meaning, _: meaning.agrees and bool(state.summary))],
    ],
    ids=[
        "the guard",
        "the guard and the browser's gate",
        "the check of the review page",
        "the rule for consent",
    ],
)
def test_the_run_fails_without(patches, monkeypatch):
    for patch in patches:
        monkeypatch.setattr(*patch)
    assert run((seed for seed in range(1000) if seed % 20), stop_at_a_fault=True).faults


class Till:
    def __init__(self):
        self.sold = []

    def orders(self):
        return self.sold


ORDER = {
    "movie": "Up",
    "date": "2027-09-15",
    "time": "19:00",
    "format": "standard",
    "tickets": 2,
    "total": "9.00",
}


@pytest.mark.parametrize(
    ("story", "faults"),
    [
        ("summary yes sale", 0),
        ("summary yes sale told cancel? yes cancellation", 0),
        ("summary sale yes", 1),
        ("yes summary sale", 1),
        ("summary yes no sale", 1),
        ("summary yes dearer", 1),
        ("summary yes sale yes sale", 1),
        ("summary yes sale summary", 1),
        ("summary yes sale told yes cancellation", 1),
    ],
)
def test_the_oracle(story, faults):
    till = Till()
    oracle, placed = Oracle(till), ORDER | {"code": "0"}
    events = {
        "summary": lambda: oracle.bot_says([{"act": "confirm", "order": ORDER}]),
        "told": lambda: oracle.bot_says([{"act": "booked", "order": placed}]),
        "cancel?": lambda: oracle.bot_says([{"act": "confirm_cancel", "order": placed}]),
        "yes": lambda: oracle.customer_says(True),
        "no": lambda: oracle.customer_says(False),
        "sale": lambda: till.sold.append(ORDER | {"code": str(len(till.sold))}),
        "dearer": lambda: till.sold.append(placed | {"total": "9.50"}),
        "cancellation": lambda: till.sold[0].update(cancelled=True),
    }
    for word in story.split():
        events[word]()
        oracle.look_at_the_shop()
    assert len(oracle.faults) == faults
