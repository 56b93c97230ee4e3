"""Builds the cinema's two taggers: the one with the pretrained encoder, and the baseline."""

import logging
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from policy.corpora.files import Dialogue
from policy.corpora.sgd import read_sgd
from policy.corpora.sim_m import read_sim_m
from policy.language.acts import AGREE
from policy.language.cues import cues_for
from policy.language.encoder import Encoder, EncoderError
from policy.language.meaning import Context, Lexicon
from policy.language.names import fold
from policy.language.speak import speak
from policy.language.tagged import Span, Tagged
from policy.language.tagger import Tagger
from policy.language.tagging import Cues
from policy.language.tokens import tokenize
from policy.language.understand import BASELINE
from policy.language.words import listed
from policy.training.run import Run
from policy.training.tagger import Example, TaggerSettings, train_tagger
from policy.training.tagger_corpora import corpus_messages, knowing, swapped
from policy.training.tagger_growth import move_halfway_back
from policy.training.tagger_text import random_meanings
from policy.training.tagger_titles import own_words, unheard_title
from policy.training.tagger_written import Labelled, written_messages

MESSAGES = 52_000
EPOCHS = 2
_WRITTEN = 0.58  # the share of the messages that come from whole model-written ones
_BASELINE_EPOCHS = 3  # for each of the adapted tagger's, as it knows no English beforehand
# A false yes costs far more than asking again, and so does dropping an order by mistake.
_THRESHOLDS = {AGREE: 0.8, "cancel": 0.7, "restart": 0.7}
# Missing one of these costs more than hearing it wrongly.
_THRESHOLDS |= dict.fromkeys(("when", "where", "looking"), 0.35)
_LEXICON_DROPOUT = 0.45
_RETITLED = 0.1  # of the generated messages' number, from each source
_MOST_FROM_CORPORA = 0.35  # likewise
_LARGE_SITES = 0.2
_HINTS = {
    "best": re.compile(
        r"\b(?:good|recommend|suggest|hot|trending)\b.*\b(?:movie|film|flick)|what'?s (?:good|hot|trend)"
    ),
    "my_order": re.compile(r"\b(?:my|the|those) (?:order|booking|tickets|reservation)|booked"),
    "change": re.compile(r"\b(?:change|switch|move|swap|update|push)\b"),
    "same": re.compile(r"\bsame\b"),
}
_DECOYS = 0.12
_DECOY_WORDS = frozenset(listed("it us up her them yes no go here next now help seven nine wonder little"))

log = logging.getLogger(__name__)


def train_cinema_taggers(
    folder: Path,
    sim_m: Path | None = None,
    sgd: Path | None = None,
    *,
    seed: int = 0,
    messages: int = MESSAGES,
    epochs: int = EPOCHS,
    baseline_only: bool = False,
    held_out: Collection[str] = (),
    start: Path | None = None,
) -> None:
    """Writes both parts into `folder`. Without the encoder, the baseline serves as both.

    No message that is trained on names a title in `held_out`. Training goes on from the model in `start`.
    """
    dialogues = [*(read_sim_m(sim_m) if sim_m else ()), *(read_sgd(sgd) if sgd else ())]
    encoder = None if baseline_only else _encoder()
    words = encoder.whole_words() if encoder else own_words()
    examples = cinema_examples(dialogues, messages, words, random.Random(seed), held_out)
    if encoder:
        rate = 1.2e-3 if start else 3e-3
        settings = TaggerSettings(epochs, batch=32, learning_rate=rate, thresholds=_THRESHOLDS, adapted=2)
        earlier = Tagger.load(start) if start else None
        tagger = train_tagger(examples, Run(folder, "tagger", seed), settings, encoder, earlier)
        if earlier:
            move_halfway_back(tagger, earlier)
        tagger.save(folder)
    settings = TaggerSettings(epochs * _BASELINE_EPOCHS, thresholds=_THRESHOLDS)
    earlier = Tagger.load(start, BASELINE) if start else None
    baseline = train_tagger(examples, Run(folder, BASELINE, seed), settings, start=earlier)
    for part in (BASELINE,) if encoder else (BASELINE, "tagger"):
        baseline.save(folder, part)


def cinema_examples(
    dialogues: Sequence[Dialogue],
    messages: int,
    words: Sequence[str],
    rng: random.Random,
    held_out: Collection[str] = (),
) -> list[Example]:
    """`words` are what unheard titles are made of."""
    real = list(corpus_messages(dialogues, rng))
    real = rng.sample(real, min(len(real), int(messages * _MOST_FROM_CORPORA)))
    written = int(messages * _WRITTEN)
    generated = list(_generated(messages - written, rng))
    sources = [
        [*generated, *written_messages(written, generated, rng)],
        real,
    ]
    sources += [list(_retitled(source, int(messages * _RETITLED), words, rng)) for source in sources]
    labelled = _without_titles([each for source in sources for each in source], held_out, words, rng)
    return [
        Example(tagged, _cues(tagged, context, rng), unlabelled | _left_open(tagged))
        for tagged, context, unlabelled in labelled
    ]


def _without_titles(
    source: Sequence[Labelled], titles: Collection[str], words: Sequence[str], rng: random.Random
) -> Iterator[Labelled]:
    """Such a title gives way to another. A title of one word may still occur as an ordinary word."""
    barred = {fold(title).removeprefix("the ") for title in titles}
    longer = [f" {title} " for title in barred if " " in title]

    def is_barred(tagged: Tagged) -> bool:
        named = (
            fold(tagged.words(span)).removeprefix("the ") for span in tagged.spans if span.slot == "movie"
        )
        text = f" {fold(tagged.text)} "
        return not barred.isdisjoint(named) or any(title in text for title in longer)

    for tagged, context, unlabelled in source:
        if not (barred and is_barred(tagged)):
            yield tagged, context, unlabelled
        elif not is_barred(other := swapped(tagged, {"movie": unheard_title(words, rng)}, rng)):
            yield other, knowing(other, context), unlabelled


def _left_open(tagged: Tagged) -> frozenset[str]:
    """Acts that the words hint at, in a phrasing that was written for another."""
    text = tagged.text.lower()
    return frozenset(act for act, hint in _HINTS.items() if act not in tagged.acts and hint.search(text))


def _cues(tagged: Tagged, context: Context, rng: random.Random) -> Cues:
    """Now and then as on a site with thousands of films, where most words are in some title."""
    lexicon = _seen(tagged, context, rng)
    cues = cues_for(tagged.text, replace(context, lexicon=lexicon))
    if not lexicon.movies or rng.random() > _LARGE_SITES:
        return cues
    words = [token for token in tokenize(tagged.text) if token.text.isalpha()]
    chance = (
        Span(cue, word.start, word.end)
        for word in words
        for cue, rate in (("in:movie", 0.4), ("is:movie", 0.05), ("in:theatre", 0.04))
        if rng.random() < rate
        and not any(s.slot == cue and s.start <= word.start < s.end for s in cues.words)
    )
    return replace(cues, words=(*cues.words, *chance))


def _encoder() -> Encoder | None:
    try:
        return Encoder.load()
    except EncoderError as error:
        log.warning("Training only the baseline tagger: %s", error)
        return None


def _retitled(
    source: Sequence[Labelled], count: int, words: Sequence[str], rng: random.Random
) -> Iterator[Labelled]:
    titled = [each for each in source if sum(span.slot == "movie" for span in each[0].spans) == 1]
    for tagged, context, unlabelled in rng.choices(titled, k=count) if titled else ():
        other = swapped(tagged, {"movie": unheard_title(words, rng)}, rng)
        # Mostly the site lacks it or no names are known, since that is where titles are missed.
        yield other, knowing(other, context) if rng.random() < 0.5 else context, unlabelled


def _seen(tagged: Tagged, context: Context, rng: random.Random) -> Lexicon:
    """The lexicon is dropped half the time. Now and then it has a film named like other words here."""
    if rng.random() < _LEXICON_DROPOUT:
        return Lexicon()
    values = [tagged.words(span) for span in tagged.spans if span.slot == "date"]
    decoys = [*values, *(word for word in fold(tagged.text).split() if word in _DECOY_WORDS)]
    if decoys and rng.random() < _DECOYS:
        return replace(context.lexicon, movies=(*context.lexicon.movies, rng.choice(decoys)))
    return context.lexicon


def _generated(count: int, rng: random.Random) -> Iterator[Labelled]:
    for meaning, context in random_meanings(count, rng):
        yield speak(meaning, context, rng), context, frozenset()
