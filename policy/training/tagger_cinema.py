"""Builds the cinema's two taggers: the one with the pretrained encoder, and the baseline."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from policy.corpora.files import Dialogue
from policy.corpora.sgd import read_sgd
from policy.corpora.sim_m import read_sim_m
from policy.language.cues import cues_for
from policy.language.encoder import Encoder, EncoderError
from policy.language.interpret import AGREE
from policy.language.meaning import Context, Lexicon
from policy.language.names import fold
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.language.understand import BASELINE
from policy.language.words import listed
from policy.training.run import Run
from policy.training.tagger import Example, TaggerSettings, train_tagger
from policy.training.tagger_corpora import Labelled, corpus_messages, knowing, swapped
from policy.training.tagger_text import random_meanings
from policy.training.tagger_titles import own_words, unheard_title

MESSAGES = 36_000
EPOCHS = 5
# A false yes costs far more than asking again, and so does dropping an order by mistake.
_THRESHOLDS = {AGREE: 0.8, "cancel": 0.7, "restart": 0.7}
_LEXICON_DROPOUT = 0.5
_RETITLED = 0.2  # of the generated messages' number, from each source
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
) -> None:
    """Writes both parts into `folder`. Without the encoder, the baseline serves as both."""
    dialogues = [*(read_sim_m(sim_m) if sim_m else ()), *(read_sgd(sgd) if sgd else ())]
    encoder = None if baseline_only else _encoder()
    words = encoder.whole_words() if encoder else own_words()
    examples = cinema_examples(dialogues, messages, words, random.Random(seed))
    settings = TaggerSettings(epochs=epochs, thresholds=_THRESHOLDS)
    tagger = train_tagger(examples, Run(folder, BASELINE, seed), settings)
    tagger.save(folder, BASELINE)
    if encoder:
        tagger = train_tagger(examples, Run(folder, "tagger", seed), settings, encoder)
    tagger.save(folder)


def cinema_examples(
    dialogues: Sequence[Dialogue], messages: int, words: Sequence[str], rng: random.Random
) -> list[Example]:
    """`words` are what unheard titles are made of."""
    sources = [list(_generated(messages, rng)), list(corpus_messages(dialogues, rng))]
    sources += [list(_retitled(source, int(messages * _RETITLED), words, rng)) for source in sources]
    return [
        Example(
            tagged, cues_for(tagged.text, replace(context, lexicon=_seen(tagged, context, rng))), unlabelled
        )
        for source in sources
        for tagged, context, unlabelled in source
    ]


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
