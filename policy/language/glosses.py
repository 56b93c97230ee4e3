"""Swaps a message's glossed words for their meanings, and carries labels between the two texts."""

from collections.abc import Callable, Sequence
from functools import reduce

from policy.language.review_values import with_span
from policy.language.tagged import Gloss, Span, Tagged


def respelled(tagged: Tagged) -> Tagged:
    """With each gloss's meaning in place of its words."""
    if not tagged.glosses:
        return tagged
    text = tagged.text
    for gloss in reversed(tagged.glosses):
        text = text[: gloss.span.start] + gloss.means + text[gloss.span.end :]
    return Tagged(text, _moved(tagged.spans, _places(tagged.glosses)), tagged.acts)


def tag_respelled(text: str, glosses: tuple[Gloss, ...], tag: Callable[[str], Tagged]) -> Tagged:
    """Labels the plain text, and puts the labels on the text as typed."""
    places = _places(glosses)
    plain = reduce(with_span, (new for _, new in places), tag(respelled(Tagged(text, glosses=glosses)).text))
    return Tagged(text, _moved(plain.spans, [(new, old) for old, new in places]), plain.acts, glosses)


def _places(glosses: Sequence[Gloss]) -> list[tuple[Span, Span]]:
    """Where each stands as typed, and where its meaning does."""
    places, shift = [], 0
    for gloss in glosses:
        start = gloss.span.start + shift
        places.append((gloss.span, Span(gloss.span.slot, start, start + len(gloss.means))))
        shift = start + len(gloss.means) - gloss.span.end
    return places


def _moved(spans: Sequence[Span], places: Sequence[tuple[Span, Span]]) -> tuple[Span, ...]:
    def moved(position: int) -> int:
        return position + next((new.end - old.end for old, new in reversed(places) if old.end <= position), 0)

    return tuple(Span(span.slot, moved(span.start), moved(span.end)) for span in spans)
