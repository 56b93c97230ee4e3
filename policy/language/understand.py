"""Understanding a customer: `Understander.tag` labels a message, and `interpret` gives its meaning."""

import logging
import re
from dataclasses import replace
from functools import reduce
from pathlib import Path

import torch

from policy.language import counts, kinds
from policy.language.acts import AGREE
from policy.language.age_ratings import with_wanted_rating
from policy.language.cues import cues_for
from policy.language.details import PLACEHOLDER
from policy.language.encoder import EncoderError
from policy.language.interpret import SPAN_SLOTS, interpret
from policy.language.meaning import Context, Lexicon
from policy.language.names import NAME_SLOTS
from policy.language.review_names import is_everyday, review_names
from policy.language.review_values import of, review_values, with_span
from policy.language.stock_messages import phrasebook, stock_agreement, tag_stock
from policy.language.tagged import Span, Tagged
from policy.language.tagger import MAX_TOKENS, Cues, Tagger
from policy.language.tokens import tokenize
from policy.language.words import Words, phrase
from policy.model.storage import SHIPPED

__all__ = ["BASELINE", "SPAN_SLOTS", "Understander", "interpret"]

BASELINE = "tagger-baseline"  # the part that needs no pretrained encoder
_STAND_IN = "Zorvath"
_FROM_ONE_WORD = frozenset({"affirm", "deny", "hesitate", "greet", "thanks", "bye", "help"})
_OUTRIGHT = re.compile(r"^\W*(?:yes|yeah|yep|yup)\b|\bis (?:right|correct)\W*$", re.IGNORECASE)
_TICKETS_FOR_PEOPLE = phrase(rf"(?:need|want|like|get|buy)(?: some)? tickets for {counts.WHO}")
_NO_NAMES = Lexicon()

log = logging.getLogger(__name__)


class Understander:
    """Safe to share between threads."""

    def __init__(self, tagger: Tagger, partner: Tagger | None = None) -> None:
        """A partner with the same labels has an equal vote: the two err on different messages."""
        self.tagger = tagger
        self._voters = [tagger]
        if partner and (partner.config.slots, partner.config.acts) == (
            tagger.config.slots,
            tagger.config.acts,
        ):
            self._voters.append(partner)
        phrasebook()  # built now, so that the first customer doesn't wait for it

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "Understander":
        has_baseline = (folder / f"{BASELINE}.json").exists()
        try:
            return cls(Tagger.load(folder), Tagger.load(folder, BASELINE) if has_baseline else None)
        except EncoderError as error:
            log.warning("Using the baseline tagger, which understands a little less: %s", error)
            return cls(Tagger.load(folder if has_baseline else SHIPPED, BASELINE))

    def tag(self, text: str, context: Context) -> Tagged:
        if stock := tag_stock(text, context):
            return stock
        tokens = tokenize(text)[:MAX_TOKENS]
        if not tokens:
            return Tagged(text)
        read = self._readable(text[: tokens[-1].end])
        first = self._vote(read, cues_for(read, context))
        # `interpret` reads the placeholders off the text. The rules that follow must not take them for names.
        blanked = PLACEHOLDER.sub(lambda found: " " * len(found[0]), read)
        first = Tagged(blanked, tuple(s for s in first.spans if _is_wish(s, blanked)), first.acts)
        tagged = review_names(first, context)
        suggestible = bool(_FROM_ONE_WORD.intersection(tagged.acts))
        misleading = any(suggestible or is_everyday(tagged.words(span)) for span in of(tagged, "movie"))
        if context.lexicon.movies and (misleading or tagged.spans != first.spans):
            tagged = self._read_again(tagged, context)
        spans = review_values(tagged, context).spans
        return _with_rating_search(Tagged(text, spans, stock_agreement(text) or _acts(tagged)), context)

    def _readable(self, text: str) -> str:
        """A tagger that never learnt the placeholders sees a gap. The text keeps its length."""
        knows = "email" in self.tagger.config.slots
        return PLACEHOLDER.sub(lambda found: (f"{{{found[2]}}}" * knows).rjust(len(found[0])), text)

    def _vote(self, text: str, cues: Cues) -> Tagged:
        tags, acts = zip(*(voter.score(text, cues) for voter in self._voters), strict=True)
        return self.tagger.decode(text, torch.stack(tags).mean(0), torch.stack(acts).mean(0))

    def _read_again(self, tagged: Tagged, context: Context) -> Tagged:
        """With a bland word in place of each name, so that "Yes Man" agrees to nothing."""
        names = of(tagged, *NAME_SLOTS)
        text = tagged.text
        for span in names:
            size = span.end - span.start
            text = text[: span.start] + _STAND_IN[:size].ljust(size) + text[span.end :]
        second = self._vote(text, cues_for(text, replace(context, lexicon=_NO_NAMES), names))
        values = tuple(span for span in second.spans if span.slot not in NAME_SLOTS and _is_wish(span, text))
        return reduce(with_span, names, Tagged(tagged.text, values, second.acts))


def _is_wish(span: Span, text: str) -> bool:
    return span.slot in SPAN_SLOTS and not (text[span.start].isspace() or text[span.end - 1].isspace())


def _with_rating_search(tagged: Tagged, context: Context) -> Tagged:
    """The networks take such a search for a question about one film, and so miss its genre too."""
    search = with_wanted_rating(tagged, context.asked)
    genres = Words(search.text, search.spans).find(kinds.GENRE, "genre") if search is not tagged else ()
    return reduce(with_span, (span for _, span in genres), search)


def _acts(tagged: Tagged) -> tuple[str, ...]:
    if tagged.acts in ((), ("out_of_scope",)) and _TICKETS_FOR_PEOPLE.search(Words(tagged.text).text):
        return ("book",)
    # An outright yes needs only the usual threshold; `interpret` still checks what is attached to it.
    if "affirm" in tagged.acts and _OUTRIGHT.search(tagged.text):
        return tuple(sorted({*tagged.acts, AGREE}))
    return tagged.acts
