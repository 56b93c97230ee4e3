"""Understanding a customer: `Understander.tag` labels a message, and `interpret` gives its meaning."""

import logging
import re
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from policy.language import kinds
from policy.language.age_ratings import with_wanted_rating
from policy.language.cues import cues_for
from policy.language.details import PLACEHOLDER
from policy.language.encoder import EncoderError
from policy.language.frozen_tagger import load_tagger
from policy.language.glossary import Glossary
from policy.language.glosses import tag_respelled
from policy.language.interpret import SPAN_SLOTS, interpret
from policy.language.meaning import Context
from policy.language.review_names import review_names
from policy.language.review_values import review_values, with_span
from policy.language.stock_messages import phrasebook, stock_agreement, tag_stock
from policy.language.tagged import Span, Tagged
from policy.language.tagging import MAX_TOKENS, BaseTagger, Cues
from policy.language.tokens import tokenize
from policy.language.words import Words
from policy.model.storage import SHIPPED

__all__ = ["BASELINE", "SPAN_SLOTS", "Understander", "interpret"]

BASELINE = "tagger-baseline"  # the part that needs no pretrained encoder
_BEFORE_A_QUESTION = re.compile(r"(?i)(?:[.?!,;–-]|\band|\balso) +(?=(?:who|what|how|where)(?:'?s)?\b)")
_LONG_MESSAGE = 10  # words
_MOST_QUESTIONS = 3

log = logging.getLogger(__name__)


class Understander:
    """Safe to share between threads."""

    def __init__(
        self, tagger: BaseTagger, partner: BaseTagger | None = None, glossary: Glossary | None = None
    ) -> None:
        """Beside a biLSTM, a partner with the same labels has an equal vote: the two err differently."""
        self.tagger, self.glossary = tagger, glossary or Glossary({})
        self._voters = [tagger]
        labels = {(*each.config.slots, *each.config.acts) for each in (tagger, partner or tagger)}
        if partner and len(labels) == 1 and not tagger.config.adapted:
            self._voters.append(partner)
        phrasebook()  # built now, so that the first customer doesn't wait for it

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "Understander":
        has_baseline = (folder / f"{BASELINE}.json").exists()
        glossary = Glossary.load(folder)
        try:
            tagger = load_tagger(folder)
            has_a_vote = has_baseline and not tagger.config.adapted
            return cls(tagger, load_tagger(folder, BASELINE) if has_a_vote else None, glossary)
        except EncoderError as error:
            log.warning("Using the baseline tagger, which understands a little less: %s", error)
            return cls(load_tagger(folder if has_baseline else SHIPPED, BASELINE), glossary=glossary)

    def tag(self, text: str, context: Context) -> Tagged:
        if glosses := self.glossary.find(text, context.lexicon):
            return tag_respelled(text, glosses, lambda plain: self._tag(plain, context))
        return self._tag(text, context)

    def _tag(self, text: str, context: Context) -> Tagged:
        if stock := tag_stock(text, context):
            return stock
        tokens = tokenize(text)[:MAX_TOKENS]
        if not tokens:
            return Tagged(text)
        read = self._readable(text[: tokens[-1].end])
        first = self._label(read, cues_for(read, context))
        acts = tuple(dict.fromkeys((*first.acts, *self._asked_apart(read, context))))
        # `interpret` reads the placeholders off the text. The rules that follow must not take them for names.
        blanked = PLACEHOLDER.sub(lambda found: " " * len(found[0]), read)
        tagged = Tagged(blanked, tuple(s for s in first.spans if _is_wish(s, blanked)), acts)
        tagged = review_values(review_names(tagged, context), context)
        tagged = Tagged(text, tagged.spans, stock_agreement(text) or tagged.acts)
        return replace(_with_rating_search(tagged, context), unsure=first.unsure)

    def _asked_apart(self, text: str, context: Context) -> list[str]:
        """In a long message the network hears one question best, so each is put to it alone."""
        clauses = _BEFORE_A_QUESTION.split(text)
        if len(clauses) < 2 or len(text.split()) < _LONG_MESSAGE:
            return []
        heard = (self._label(each, cues_for(each, context)).acts for each in clauses[1:][:_MOST_QUESTIONS])
        return [act for acts in heard for act in acts if act.startswith("ask_") and act != "ask_other"]

    def _readable(self, text: str) -> str:
        """A tagger that never learnt the placeholders sees a gap. The text keeps its length."""
        knows = "email" in self.tagger.config.slots
        return PLACEHOLDER.sub(lambda found: (f"{{{found[2]}}}" * knows).rjust(len(found[0])), text)

    def _label(self, text: str, cues: Cues) -> Tagged:
        tags, acts = zip(*(voter.score(text, cues) for voter in self._voters), strict=True)
        return self.tagger.decode(text, np.mean(tags, 0), np.mean(acts, 0))


def _is_wish(span: Span, text: str) -> bool:
    words = text[span.start : span.end]
    return span.slot in SPAN_SLOTS and words == words.strip() and not (span.slot == "code" and " " in words)


def _with_rating_search(tagged: Tagged, context: Context) -> Tagged:
    """The networks take such a search for a question about one film, and so miss its genre too."""
    search = with_wanted_rating(tagged, context.asked)
    genres = Words(search.text, search.spans).find(kinds.GENRE, "genre") if search is not tagged else ()
    return reduce(with_span, (span for _, span in genres), search)
