"""The shipped taggers on the messages in messages.txt."""

from dataclasses import replace
from pathlib import Path

import pytest

from policy.language.tagged import Tagged
from policy.language.tagger import Tagger
from policy.language.understand import BASELINE, Understander, interpret
from policy.model.storage import SHIPPED


def cases(file="messages.txt"):
    asked, offered = "", ""
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            asked, _, offered = line.strip("[]").partition(": ")
        elif " => " in line and not line.startswith("#"):
            text, expected = line.split(" => ")
            yield asked, tuple(filter(None, offered.split(", "))), text, set(expected.split("; "))


def described(mention):
    value = "|".join(each.removeprefix("2027-") for each in mention.values) or "~".join(mention.between or ())
    value = f"{value} {mention.pick}".strip() or ("*" if mention.anything else "?" if mention.text else "")
    value = f"{mention.shift:+}" if mention.shift else value
    return "!" * mention.negated + mention.slot + (f"={value}" if value else "")


def fault(understander, context, asked, offered, text, expected):
    context = replace(context, asked=asked, offered=offered)
    meaning = interpret(understander.tag(text, context), context)
    exact = {*map(described, meaning.mentions), *(f"ask:{fact}" for fact in meaning.asks)}
    exact |= {f"#{meaning.ordinal}"} if meaning.ordinal is not None else set()
    exact |= {"agrees"} if meaning.agrees else set()
    guests = (f"{guest.count} {guest.kind or guest.age or ''}".strip() for guest in meaning.party)
    exact |= {f"party:{', '.join(guests)}"} if meaning.party else set()
    later = meaning.then.mentions if meaning.then else ()
    exact |= {f"then:{each.values[0]}" for each in later if each.slot == "movie" and each.values}
    intents = {intent.value for intent in meaning.intents}
    absent = {item for item in expected if item.startswith("-")}
    right = exact <= expected and expected - absent <= exact | intents
    if not right or any(item[1:] in intents for item in absent):
        return f"{text!r} was read as {sorted(exact | intents)}, not {sorted(expected)}"
    return None


@pytest.fixture(scope="module")
def baseline():
    return Understander(Tagger.load(SHIPPED, BASELINE))


@pytest.fixture(scope="module")
def shipped():
    understander = Understander.load(SHIPPED)
    if not understander.tagger.config.pretrained:
        pytest.skip("the pretrained encoder cannot be had here")
    return understander


def test_the_shipped_tagger_reads_every_message(shipped, context):
    assert list(filter(None, (fault(shipped, context, *case) for case in cases()))) == []


def test_the_shipped_tagger_reads_most_demanding_messages(shipped, context):
    faults = [fault(shipped, context, *case) for case in cases("demanding.txt")]
    assert sum(map(bool, faults)) <= 0.15 * len(faults), list(filter(None, faults))


def answers(understander, context):
    """Each answer in consent.txt, with its true kind and the kind that it was read as."""
    context, kind = replace(context, asked="confirm"), ""
    for line in Path(__file__).with_name("consent.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif kind and line:
            meaning = interpret(understander.tag(line, context), context)
            yield line, kind, "ok" if meaning.acknowledges else "yes" if meaning.agrees else "no"


def test_nothing_is_taken_for_more_consent_than_it_gives(shipped, baseline, context):
    for understander in (shipped, baseline):
        assert [text for text, true, read in answers(understander, context) if read not in (true, "no")] == []


def test_nearly_every_agreement_is_heard(shipped, context):
    heard = [read == true for _, true, read in answers(shipped, context) if true != "no"]
    assert sum(heard) >= 0.9 * len(heard)


def test_the_baseline_reads_nearly_every_message(baseline, context):
    faults = [fault(baseline, context, *case) for case in cases()]
    assert len(faults) > 250
    assert sum(map(bool, faults)) <= 0.05 * len(faults), list(filter(None, faults))


def test_the_baseline_takes_nothing_but_a_yes_for_consent(baseline, context):
    context = replace(context, asked="confirm")
    others = [text for asked, _, text, expected in cases() if asked == "confirm" and "agrees" not in expected]
    assert [text for text in others if interpret(baseline.tag(text, context), context).agrees] == []


def test_a_call_for_staff_outranks_only_being_out_of_scope(context):
    heard = interpret(Tagged("hello, fetch the boss", acts=("greet", "human", "out_of_scope")), context)
    assert heard.intents == {"greet", "human"}
