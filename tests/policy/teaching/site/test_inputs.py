"""Recordings and orders that cannot be used, and what a lesson makes of requests."""

import json
import random

import pytest

from policy.teaching.site.demonstration import Booked, Demonstration, LessonError, Move
from policy.teaching.site.patterns import Patterns
from policy.teaching.site.receipt import find_receipt
from policy.teaching.site.requests import Requests
from tests.support.taught_shop import BOOKED
from worker.lesson import Sent
from worker.page import Action, Element, Page
from worker.recording import MAX_BYTES, RecordingError, read_recording
from worker.site_rules import SiteRules
from worker.ticking import only_ticked

HOME = "https://shop.example/roxy/"


def page(*texts):
    return Page("", HOME, "", tuple(Element("p", "text", text, ()) for text in texts))


def shown(*moves):
    """Each move is what the page then says, and the requests that it sent."""
    pages = [page(), *(page(text) for text, *_ in moves)]
    made = (
        Move(n + 1, pages[n], Action("click"), pages[n + 1], tuple(each[1:])) for n, each in enumerate(moves)
    )
    return Demonstration(HOME, BOOKED, tuple(made))


def post(path, answer="", **fields):
    return Sent("POST", path if "//" in path else HOME + path, "data", tuple(fields.items()), 200, answer)


def rules_of(lesson):
    receipt = find_receipt(lesson)
    requests = Requests(lesson, receipt, Patterns(lesson, receipt.code))
    return SiteRules(requests.origins, tuple(requests.rules(requests.purchase(), is_confirmed=False)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"const puppeteer = require('puppeteer');", "not JSON"),
        (b"[]", "a list of 1 to"),
        (b" " * (MAX_BYTES + 1), "longer than"),
        (b'{"steps": [{"type": "scroll"}, {"type": "click"}]}', "step 2 .* names no element"),
        (b'{"steps": [{"type": "fly"}]}', "step 1 .* type"),
    ],
    ids=range(5),
)
def test_a_bad_recording_is_refused_with_its_cause(text, cause):
    with pytest.raises(RecordingError, match=cause):
        read_recording(text)


def test_damaged_files_are_read_or_refused():
    recording = {"steps": [{"type": "change", "value": "x", "selectors": ["#a", ["b", "c"]]}]}
    rng = random.Random(0)
    for read, whole in ((read_recording, json.dumps(recording)), (Booked.read, BOOKED.model_dump_json())):
        assert read(whole.encode("utf-16")) == read(whole.encode())
        refused = 0
        for _ in range(300):
            damaged = bytearray(whole.encode())
            damaged[rng.randrange(len(damaged))] = rng.choice(b'\0\xff"[]{}0,x')
            try:
                read(bytes(damaged))
            except (RecordingError, LessonError):
                refused += 1
        assert refused > 100


def test_patterns_hold_for_other_films_and_keep_no_secret():
    patterns = Patterns(shown(), "KQXZW")
    assert patterns.of(f"{HOME}heat/12/basket?token=abc") == "/roxy/*/*/basket"
    assert patterns.of(f"{HOME}order/KQXZW/onlylettershere/print") == "/roxy/order/*/*/print"
    assert patterns.of("https://api.example/v2/orders") == "https://api.example:443/v2/orders"


def test_of_one_clicks_requests_the_one_that_answers_with_the_code_buys_and_trackers_get_no_rule():
    sent = post("customer"), post("https://count.example/hit"), post("orders", '{"id": "KQ7ZW"}')
    rules = rules_of(shown(("Booking KQ7ZW", *sent)))
    assert [(rule.path, rule.effect) for rule in rules.requests] == [
        ("/roxy/orders", "purchase"),
        ("/roxy/customer", "preparation"),
    ]
    assert rules.origins == ()


def test_a_request_that_lacks_only_some_of_the_purchases_fields_is_still_the_purchase():
    rules = rules_of(
        shown(("Held", post("go", seat="A1")), ("Booking KQ7ZW", post("go", seat="A1", mail="x", sure="1")))
    )
    effects = [rules.effect_of("POST", f"{HOME}go", fields) for fields in (["seat"], ["seat", "sure"], None)]
    assert effects == ["preparation", "purchase", "purchase"]


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ([("Booking KQ7ZW", post("one"), post("two"))], "sent 2 requests"),
        ([("Booking KQ7ZW", post("seat/1", "KQ7ZW"), post("seat/2", "KQ7ZW"))], "more than one request"),
        (
            [("Booking KQ7ZW", post("basket")), ("Thank you", post("finish"))],
            "step 2 .* may have made the order",
        ),
        ([("Thank you", post("finish"))], "shows no code"),
    ],
)
def test_with_nobody_to_confirm_any_doubt_fails_the_lesson(moves, cause):
    with pytest.raises(LessonError, match=cause):
        rules_of(shown(*moves))


@pytest.mark.parametrize(
    ("before", "after", "ticked"),
    [
        ("Held for 10:00", "Held for 09:59", True),
        ("29 minutes left", "28 minutes left", True),
        ("7:30 pm", "7:15 pm", False),
        ("$12.00, held for 9:59", "$11.00, held for 9:58", False),
        ("18:00", "19:30", False),
    ],
)
def test_only_a_countdown_leaves_a_page_fresh(before, after, ticked):
    assert only_ticked(page(before), page(after)) is ticked
