import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service import rate_limit
from service.rate_limit import RateLimit
from service.redaction import mask_cards
from service.validation import RefusedError, checked_text


@pytest.mark.parametrize(
    "card",
    [
        "4111111111111111",
        "4111 1111 1111 1111",
        "4111-1111-1111-1112",
        "4111,1111,1111,1111",
        "4111/1111/1111/1111",
        "3782 822463 10005",
        "41 11 11 11 11 11 11 11",
        "4111 1111 1111 1111 12 29 123",
    ],
)
def test_card_numbers_are_masked(card):
    masked = mask_cards(f"pay with {card}, thanks")
    assert masked.startswith("pay with •") and masked.endswith("•, thanks")
    assert not any(character.isdigit() for character in masked)


@pytest.mark.parametrize(
    "text",
    ["2 for 1917 on 2027-03-14 at 7:15", "call 503-555-0142", "715 730 745 800 815 830", "order K7Q2MX"],
)
def test_other_numbers_stay(text):
    assert mask_cards(text) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters() | st.sampled_from("0123456789 -\0\ud800"), max_size=60))
def test_any_text_is_refused_or_storable(text):
    assert len(mask_cards(text)) == len(text)
    try:
        stored = checked_text(text, 50)
    except RefusedError:
        return
    assert 0 < len(stored) <= 50 and b"\0" not in stored.encode()


def test_a_bucket_empties_refills_and_is_forgotten(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(rate_limit, "monotonic", lambda: now[0])
    rate = RateLimit(3)
    assert [rate.allows("a") for _ in range(4)] == [True, True, True, False]
    assert rate.allows("b")
    now[0] += 20
    assert [rate.allows("a") for _ in range(2)] == [True, False]
    now[0] += 3600
    assert [rate.allows("b") for _ in range(4)] == [True, True, True, False]
