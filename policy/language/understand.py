"""Understanding a customer: `Understander.tag` labels a message, and `interpret` gives its meaning."""

import logging
from pathlib import Path

from policy.language.bare import phrasebook, tag_bare
from policy.language.cues import cues_for
from policy.language.encoder import EncoderError
from policy.language.interpret import SPAN_SLOTS, interpret
from policy.language.meaning import Context
from policy.language.review import review
from policy.language.tagged import Tagged
from policy.language.tagger import MAX_TOKENS, Tagger
from policy.language.tokens import tokenize
from policy.model.storage import SHIPPED

__all__ = ["BASELINE", "SPAN_SLOTS", "Understander", "interpret"]

BASELINE = "tagger-baseline"  # the part that needs no pretrained encoder

log = logging.getLogger(__name__)


class Understander:
    """Safe to share between threads."""

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger
        phrasebook()  # built now, so that the first customer doesn't wait for it

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "Understander":
        try:
            return cls(Tagger.load(folder))
        except EncoderError as error:
            log.warning("Using the baseline tagger, which understands a little less: %s", error)
            return cls(Tagger.load(folder if (folder / f"{BASELINE}.json").exists() else SHIPPED, BASELINE))

    def tag(self, text: str, context: Context) -> Tagged:
        if bare := tag_bare(text, context):
            return bare
        tokens = tokenize(text)[:MAX_TOKENS]
        if not tokens:
            return Tagged(text)
        read = text[: tokens[-1].end]
        tagged = review(self.tagger.tag(read, cues_for(read, context)), context)
        return Tagged(text, tagged.spans, tagged.acts)
