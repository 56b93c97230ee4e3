"""Teaches the cinema's taggers and glossary from corrected messages, and checks each lesson afterwards."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from policy.language.acts import AGREE
from policy.language.cues import cues_for
from policy.language.glossary import Entry, Glossary
from policy.language.glosses import respelled
from policy.language.meaning import Context, Intent, Meaning, Mention, outranked
from policy.language.names import fold
from policy.language.speak import speak
from policy.language.stock_messages import tag_stock
from policy.language.tagged import Span, Tagged
from policy.language.tokens import tokenize
from policy.language.understand import Understander, interpret
from policy.teaching.faults import unknown_label, unreadable
from policy.teaching.lessons import Lesson, Outcome
from policy.teaching.replay import context_of
from policy.training.corrections import correct_tagger, repeated, taggers_in
from policy.training.run import Run
from policy.training.tagger import Example, fine_tune_tagger
from policy.training.tagger_cinema import cinema_examples
from policy.training.tagger_text import random_context
from policy.training.tagger_titles import own_words

REHEARSED = 1200  # messages of all kinds
NEIGHBOURS = 300  # and of the kinds that a lesson was taken for, which it is likeliest to carry along
NEAR_MISSES = 200
_FRAMES = (("", "."), ("", "?"), ("", " please"), ("so ", ""), ("Um, ", " please."), ("actually, ", "?"))
_FRAMES_WITH_COURTESIES = (("Hi, ", ""), ("hello ", " thanks"))
_COURTESIES = frozenset({Intent.GREET.value, Intent.THANKS.value})
_ASKED = ("", "movie", "confirm", "time", "", "tickets", "", "date")
_PARSED = ("date", "time", "tickets", "format")


class _Correction(NamedTuple):
    message: Tagged
    context: Context
    knows_site: bool = True  # otherwise the context is made up

    @property
    def is_wording(self) -> bool:
        """It only says what some words mean, so it has no intents and nothing for the networks."""
        message = self.message
        return not message.acts and [message.words(each.span) for each in message.glosses] == [message.text]

    @property
    def is_for_networks(self) -> bool:
        return not (self.is_wording or tag_stock(respelled(self.message).text, self.context))


def learn(lessons: Sequence[Lesson], folder: Path, guarded: bool, run: Run) -> list[Outcome]:
    understander = Understander.load(folder)
    corrections = [_correction(lesson) for lesson in lessons]
    config = understander.tagger.config
    faults = [
        unknown_label(each.message, config.slots, config.acts) or unreadable(*each) for each in corrections
    ]
    usable = [each for each, fault in zip(corrections, faults, strict=True) if not fault]
    understander.glossary = _taught_glossary(understander.glossary, usable)
    if understander.glossary.entries or (folder / "glossary.json").exists():
        understander.glossary.save(folder)

    for_networks = [each for each in usable if each.is_for_networks]
    if missed := [each for each in for_networks if _difference(understander, each)]:
        examples = [example for each in for_networks for example in _variants(each, run.rng)]
        mistaken = {act for each in missed for act in understander.tag(each.message.text, each.context).acts}
        earlier = _earlier_messages(mistaken, for_networks, run.rng) if guarded else []
        spans = any(_misread_slots(understander, each) for each in missed)
        for done, (part, tagger) in enumerate(taggers := list(taggers_in(folder))):
            run.report(done, len(taggers))
            if guarded:
                correct_tagger(tagger, examples, earlier, spans)
            else:
                fine_tune_tagger(tagger, repeated(examples), run)
            tagger.save(folder, part)
        understander = Understander.load(folder)  # as it will be served
    return [
        Outcome(False, fault) if fault else _outcome(understander, each, usable)
        for each, fault in zip(corrections, faults, strict=True)
    ]


def _correction(lesson: Lesson) -> _Correction:
    assert lesson.message
    try:
        return _Correction(lesson.message, context_of(lesson.state))
    except ValueError:  # it was stored with no state
        return _Correction(lesson.message, random_context(random.Random(0)), knows_site=False)


def _taught_glossary(known: Glossary, corrections: Sequence[_Correction]) -> Glossary:
    """A wording is dropped if a lesson has it and gives it no meaning, unless another lesson does."""
    denied = Glossary(
        {
            message.words(gloss.span): Entry(gloss.span.slot, gloss.means)
            for message, context, _ in corrections
            for gloss in known.find(message.text, context.lexicon)
            if gloss not in message.glosses
        }
    )
    taught = {
        each.message.words(gloss.span): Entry(gloss.span.slot, gloss.means)
        for each in corrections
        for gloss in each.message.glosses
    }
    kept = {words: entry for words, entry in known.entries.items() if words not in denied.entries}
    return Glossary(kept | Glossary(taught).entries)


def _variants(correction: _Correction, rng: random.Random) -> Iterator[Example]:
    """The message as others might type it. One that names no value means the same whatever was asked."""
    message, context = respelled(correction.message), correction.context
    left_alone = outranked(message.acts)  # to take them away would move other messages too
    yield Example(message, cues_for(message.text, context), left_alone)
    end = max([len(message.text.rstrip(" .?!")), *(span.end for span in message.spans)])
    for (before, after), asked in zip((*_FRAMES, *_FRAMES_WITH_COURTESIES), _ASKED, strict=True):
        if AGREE in message.acts and "?" in after:
            continue
        text = before + message.text[:end] + after
        text = text.lower() if rng.random() < 0.5 and text.isascii() else text
        spans = tuple(
            Span(each.slot, each.start + len(before), each.end + len(before)) for each in message.spans
        )
        elsewhere = context if spans else replace(random_context(rng), asked=asked)
        yield Example(Tagged(text, spans, message.acts), cues_for(text, elsewhere), _COURTESIES | left_alone)


def _earlier_messages(mistaken: set[str], taught: Sequence[_Correction], rng: random.Random) -> list[Example]:
    examples = cinema_examples([], REHEARSED, own_words(), rng)
    kinds = [Meaning(intents=frozenset({intent})) for intent in Intent if intent in mistaken]
    kinds += [Meaning(asks=(act.removeprefix("ask_"),)) for act in sorted(mistaken) if act.startswith("ask_")]
    kinds += [Meaning(), Meaning(intents=frozenset({Intent.OUT_OF_SCOPE}))]
    contexts = [replace(random_context(rng), asked=asked) for asked in _ASKED]
    texts = [speak(meaning, rng.choice(contexts), rng).text for meaning in rng.choices(kinds, k=NEIGHBOURS)]
    texts += [_near_miss(rng.choice(taught).message, rng.choice(texts), rng) for _ in range(NEAR_MISSES)]
    return examples + [
        Example(Tagged(text), cues_for(text, rng.choice(contexts))) for text in texts if tokenize(text)
    ]


def _near_miss(taught: Tagged, other: str, rng: random.Random) -> str:
    """It begins like the lesson and ends otherwise. Or "fetch me the owner" would teach "fetch me"."""
    words, ending = taught.text[: min((s.start for s in taught.spans), default=None)].split(), other.split()
    kept = words[: rng.randint(0, len(words) // 2) + (len(words) > 2)]
    return " ".join([*kept, *ending[-rng.randint(2, 4) :]])


def _misread_slots(understander: Understander, correction: _Correction) -> list[str]:
    """Only the meaning counts, and not a span's very edges."""
    message, context, _ = correction
    heard = understander.tag(message.text, context)
    wanted, found = (_wishes(interpret(each, context)) for each in (message, heard))
    return sorted({each.slot for each in wanted ^ found})


def _difference(understander: Understander, correction: _Correction) -> str:
    """What is heard otherwise than the lesson says."""
    message, context, _ = correction
    heard = understander.tag(message.text, context)
    if correction.is_wording:
        return "" if heard.glosses == message.glosses else "its words are heard otherwise"
    extra, lacking = set(heard.acts) - set(message.acts), set(message.acts) - set(heard.acts)
    extra -= outranked(message.acts)
    if AGREE in message.acts:  # it implies this one
        extra.discard(Intent.AFFIRM)
    faults = [f"it is still heard as {act}" for act in sorted(extra)]
    faults += [f"it is not heard as {act}" for act in sorted(lacking)]
    faults += [f"its {slot} is heard otherwise" for slot in _misread_slots(understander, correction)]
    return ", and ".join(faults)


def _wishes(meaning: Meaning) -> set[Mention]:
    wishes = {replace(each, text="") for each in meaning.mentions}
    return wishes if meaning.ordinal is None else {*wishes, Mention("ordinal", shift=meaning.ordinal)}


def _outcome(understander: Understander, correction: _Correction, others: Sequence[_Correction]) -> Outcome:
    message, context, knows_site = correction
    if not (difference := _difference(understander, correction)):
        # A parser may read part of the words and miss their point, so the operator is shown its reading.
        mentions = interpret(message, context).mentions if knows_site else ()
        read = (
            f"{each.slot} {' or '.join(each.values)}"
            for each in mentions
            if each.slot in _PARSED and each.values
        )
        return Outcome(True, f"read as {listed}" if (listed := ", ".join(read)) else "")
    if tag_stock(respelled(message).text, context):
        return Outcome(
            False, "it is a stock phrase or a lone value, which is read by rule and not by the tagger"
        )
    if any(fold(each.message.text) == fold(message.text) and each.message != message for each in others):
        return Outcome(False, f"another lesson labels the same words otherwise, and {difference}")
    return Outcome(False, difference)
