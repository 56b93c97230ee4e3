"""A message's labels: as they were heard, and as an operator corrects them."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from policy.assistant import Assistant, Json
from policy.language.tagged import Gloss, Span, Tagged
from policy.teaching.faults import unknown_label, unreadable
from service.console.errors import ConsoleError
from service.store.records import Event

TAGGED = TypeAdapter(Tagged)
MAX_LABELS, LONGEST_MEANING = 30, 200


class Label(NamedTuple):
    slot: str
    words: str
    means: str = ""  # where the words themselves cannot be read


class Correction(NamedTuple):
    labels: Sequence[Label]
    intents: Sequence[str]


def as_heard(heard: Event) -> Tagged:
    return TAGGED.validate_python(heard.payload)


def labels_of(message: Tagged) -> list[Label]:
    meanings = {gloss.span: gloss.means for gloss in message.glosses}
    return [Label(span.slot, message.words(span), meanings.get(span, "")) for span in message.spans]


def intents_of(assistant: Assistant) -> list[str]:
    """An assistant that names none can be corrected only in its spans."""
    return sorted(getattr(assistant, "acts", ()))


def corrected(heard: Tagged, correction: Correction, assistant: Assistant) -> Tagged:
    labels, known = correction.labels, intents_of(assistant)
    if len(labels) > MAX_LABELS or any(len(label.means) > LONGEST_MEANING for label in labels):
        raise ConsoleError(f"Give up to {MAX_LABELS} labels, and meanings of {LONGEST_MEANING} characters.")
    placed = sorted(zip(spans_of(heard.text, labels), labels, strict=True), key=lambda pair: pair[0].start)
    glosses = tuple(Gloss(span, label.means) for span, label in placed if label.means)
    if glosses and not known:
        raise ConsoleError("This assistant cannot be taught what words mean.")
    acts = tuple(dict.fromkeys(correction.intents)) if known else heard.acts
    message = Tagged(heard.text, tuple(span for span, _ in placed), acts, glosses)
    if fault := unknown_label(message, assistant.slots, known or acts):
        raise ConsoleError(f"That cannot be taught: {fault}.")
    return message


def check_readable(message: Tagged, assistant: Assistant, state: Json) -> None:
    """Refuses now what training would report later, while the operator still has the message at hand."""
    if intents_of(assistant) and assistant.name == "cinema":
        from policy.teaching.replay import context_of  # it brings in torch, which commands can do without

        try:
            fault = unreadable(message, context_of(state))
        except ValueError as error:
            fault = str(error)
        if fault:
            raise ConsoleError(f"That cannot be taught: {fault}.")


def spans_of(text: str, labels: Sequence[Label]) -> list[Span]:
    """Each label takes the first free place where its words stand, as whole words if they can."""
    spans: list[Span] = []
    for slot, words, _ in labels:
        places = [Span(slot, start, start + len(words)) for start in range(len(text))]
        free = [
            place
            for place in places
            if text[place.start : place.end].lower() == words.lower()
            and place.end <= len(text)
            and all(place.end <= taken.start or taken.end <= place.start for taken in spans)
        ]
        if not free:
            raise ConsoleError(f"The message has no unlabelled “{words}”.")
        spans.append(min(free, key=lambda place: _splits_a_word(text, place)))
    return spans


def _splits_a_word(text: str, span: Span) -> bool:
    return text[span.start - 1 : span.start].isalnum() or text[span.end : span.end + 1].isalnum()
