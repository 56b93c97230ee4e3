"""A message with its labels: what a tagger predicts, and what it is trained on."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Span:
    slot: str
    start: int  # character offsets, the end exclusive
    end: int


@dataclass(frozen=True, slots=True)
class Gloss:
    """What a span's words mean, in words that the parsers read."""

    span: Span
    means: str


@dataclass(frozen=True, slots=True)
class Tagged:
    text: str
    spans: tuple[Span, ...] = ()
    acts: tuple[str, ...] = ()
    glosses: tuple[Gloss, ...] = ()  # of some of the spans, from left to right
    # The slots, and "acts", on which the tagger was of two minds.
    unsure: tuple[str, ...] = field(default=(), compare=False, kw_only=True)

    def words(self, span: Span) -> str:
        return self.text[span.start : span.end]
