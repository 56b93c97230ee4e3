"""The tagger's inputs beyond the words: what was asked, and what looks like a name or a value."""

from collections.abc import Iterator, Sequence

from policy.language import counts, dates, kinds, times
from policy.language.meaning import Context
from policy.language.names import exact_matches, known_words
from policy.language.tagged import Span
from policy.language.tagging import Cues
from policy.language.words import Words, phrase

_PATTERNS = {
    "date": dates.PATTERN,
    "time": times.PATTERN,
    "tickets": counts.PATTERN,
    "format": kinds.FORMAT,
    "genre": kinds.GENRE,
    "near": phrase(r"\d{5}"),
}


def cues_for(text: str, context: Context, names: Sequence[Span] = ()) -> Cues:
    """`names` count as names that the site has."""
    words = Words(text)
    spans = [
        *_renamed("is", [*names, *exact_matches(text, context.lexicon)]),
        *_renamed("in", [*names, *known_words(text, context.lexicon)]),
        *(span for slot, pattern in _PATTERNS.items() for _, span in words.find(pattern, f"like:{slot}")),
    ]
    # With no names to match, the lack of a match says nothing.
    blind = () if names or context.lexicon.movies else ("no names",)
    return Cues((f"asked:{context.asked.partition('_')[0]}", *blind), tuple(spans))


def _renamed(prefix: str, spans: list[Span]) -> Iterator[Span]:
    return (Span(f"{prefix}:{span.slot}", span.start, span.end) for span in spans)
