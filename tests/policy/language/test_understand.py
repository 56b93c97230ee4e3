import logging
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.language.interpret import SPAN_SLOTS, interpret
from policy.language.meaning import Intent
from policy.language.names import NAME_SLOTS, names_in
from policy.language.stock_messages import stock_acts
from policy.language.tagged import Span, Tagged
from policy.language.understand import Understander
from policy.model.storage import SHIPPED, ModelError
from policy.schema.slots import WISHES
from policy.training.tagger_text import random_context

PIECES = (
    "yes no not or and the at of to past half quarter next week from in days month march friday "
    "tonight noon am pm 0 1 7 12 24 31 99 1917 99999999999 ٣ ² th twenty first "
    ": . / - , ' ? me my kids more less tickets Heat AMC 👍 §"
)
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join)
ASKED = st.sampled_from(("", "confirm", "change", *WISHES))


@pytest.fixture(scope="module")
def understander():
    return Understander.load(SHIPPED)


@settings(derandomize=True, deadline=None, max_examples=250)
@given(TEXTS, ASKED)
def test_no_text_raises_and_spans_never_overlap(understander, context, text, asked):
    context = replace(context, asked=asked)
    tagged = understander.tag(text, context)
    edges = [0, *(edge for span in tagged.spans for edge in (span.start, span.end)), len(text)]
    assert tagged.text == text
    assert edges == sorted(edges)
    assert all(mention.slot in WISHES for mention in interpret(tagged, context).mentions)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    TEXTS, st.lists(st.tuples(st.sampled_from(SPAN_SLOTS), st.integers(0, 9), st.integers(1, 40)), max_size=3)
)
def test_no_labelling_raises(context, text, marks):
    spans, at = [], 0
    for slot, gap, size in marks:
        if at + gap < len(text):
            spans.append(Span(slot, at + gap, at := min(at + gap + size, len(text))))
    assert not interpret(Tagged(text, tuple(spans)), context).agrees


@pytest.mark.parametrize(
    "doubt", ["but", "?", "not", "wait", "if so", "maybe", "tomorrow", "4", "is it", "xyzzy", "😬"]
)
def test_a_tagged_yes_with_anything_attached_is_no_consent(context, doubt):
    assert interpret(Tagged("yes please", (), ("agree",)), context).agrees
    for text in (f"yes please {doubt}", f"{doubt} yes please"):
        assert not interpret(Tagged(text, (), ("agree",)), context).agrees


def test_a_doubt_past_what_the_network_reads_still_counts(understander, context):
    assert not interpret(understander.tag("yes " * 300 + "but no", context), context).agrees


def test_quick_replies_and_their_refusals_always_come_out_right(understander):
    rng = random.Random(3)
    for context in (random_context(rng) for _ in range(15)):
        for slot in NAME_SLOTS:
            # "No, don't book it" stays a refusal, whatever films there are.
            for name in (name for name in names_in(slot, context.lexicon) if not stock_acts(f"No, {name}")):
                asked = replace(context, asked=slot, offered=(name,))
                for text, intents in ((name, set()), (f"No, {name}", {Intent.DENY})):
                    meaning = interpret(understander.tag(text, asked), asked)
                    assert [(each.slot, each.values) for each in meaning.mentions] == [(slot, (name,))], text
                    assert meaning.intents == intents


def test_threads_get_the_same_labels(understander, context):
    texts = [f"{count} tickets for Heat at the Roxy on Friday" for count in range(1, 9)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda text: understander.tag(text, context), texts))
    assert together == [understander.tag(text, context) for text in texts]


def test_without_the_encoder_it_warns_and_uses_the_baseline(monkeypatch, tmp_path, caplog, context):
    monkeypatch.setenv("USHER_ENCODER", str(tmp_path))
    with caplog.at_level(logging.WARNING):
        fallback = Understander.load(SHIPPED)
    assert str(tmp_path) in caplog.text
    assert not fallback.tagger.config.pretrained
    assert Intent.BOOK in interpret(fallback.tag("I want to see Heat", context), context).intents


def test_a_folder_without_a_tagger_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        Understander.load(tmp_path)
