"""The stored forms of states, pages and payloads."""

import json
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.store import deltas
from service.store.deltas import Link
from service.store.payloads import pack_payload, unpack_payload
from service.store.records import StoreError

TEXT = st.text(st.characters(exclude_categories=()), max_size=200)  # with halves of surrogate pairs
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_subnormal=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.binary(max_size=50), st.lists(st.tuples(st.booleans(), st.binary(max_size=50)), min_size=60))
def test_every_record_opens_from_those_stored_before_it(primer, changes):
    links = [Link.first(primer + b"!", primer)]
    for replaces, text in changes:
        links.append(links.pop().replaced_by(text) if replaces else links[-1].followed_by(text))
    for count, link in enumerate(links, start=1):
        at_hand = [each.packed for each in reversed(links[:count])][: deltas.LONGEST_CHAIN]
        assert deltas.newest(at_hand, primer) == link


def test_a_record_holds_little_more_than_what_changed():
    text = random.Random(0).randbytes(100_000).hex().encode()
    link = Link.first(text, primer=text).followed_by(text[:5000] + b"Jaws" + text[5000:])
    assert len(link.packed) < 100


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda last, first: [b"\x03" + last[1:], first], "format version 3"),
        (lambda last, first: [last], "the one before it is missing"),
        (lambda last, first: [last[:-3], first], "damaged"),
        (lambda last, first: [last, Link.first(b"another customer's state" * 9).packed], "damaged"),
        (lambda last, first: [zlib.compress(b"{}")[:-2]], "damaged"),
    ],
)
def test_a_record_that_would_open_wrongly_is_refused(damage, cause):
    first = Link.first(b"two tickets for Jaws, please" * 9)
    with pytest.raises(StoreError, match=cause):
        deltas.newest(damage(first.followed_by(first.text + b"!").packed, first.packed))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(TEXT, VALUES, max_size=4))
def test_a_payload_comes_back_as_json_would_give_it(payload):
    released = json.dumps(payload)
    stored = (pack_payload(payload), released, released.encode())
    assert [unpack_payload(each) for each in stored] == [json.loads(released)] * 3


def test_a_payload_of_the_first_version_opens_for_ever():
    stored = bytes.fromhex("0143d431e8c52e66414c5711dca57e6d6c2d00")
    assert unpack_payload(stored) == {"text": "How many tickets? " * 8, "acts": [{"act": "request"}]}
    with pytest.raises(StoreError, match="format version 2"):
        unpack_payload(b"\x02" + stored[1:])
