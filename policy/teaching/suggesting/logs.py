"""What suggestions are drawn from, and what they are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from policy.cached import cached_property
from policy.language.grammar import phrasings
from policy.language.interpret import interpret
from policy.language.meaning import Context, Meaning
from policy.language.names import exact_matches
from policy.language.readings import read_spans
from policy.language.tagged import Span, Tagged
from policy.language.tokens import plain, tokenize
from policy.language.words import overlap

# Placeholders, the marks that masking leaves, addresses and long numbers.
_DETAIL = re.compile(r"[{}*•@]|\d(?:\W?\d){4}|www\.|://")


@dataclass(frozen=True)
class Message:
    seq: int
    heard: Tagged
    context: Context

    @cached_property
    def meaning(self) -> Meaning:
        return interpret(self.heard, self.context)

    @cached_property
    def read(self) -> tuple[Span, ...]:
        return read_spans(self.heard, self.context)

    @cached_property
    def unfamiliar(self) -> tuple[Span, ...]:
        """The words that gave no value, and that none of the tagger's phrasings has."""
        words = [Span("", each.start, each.end) for each in tokenize(self.heard.text) if _is_odd(each.text)]
        known = [*self.read, *exact_matches(self.heard.text, self.context.lexicon)] if words else []
        return tuple(word for word in words if not any(overlap(word, span) for span in known))

    def may_be_personal(self, part: Span, alone: bool) -> bool:
        """What one customer `alone` wrote is taken for a name if it has a capital in mid-sentence."""
        text = self.heard.text
        names = (
            word
            for word in self.unfamiliar
            if overlap(word, part)
            and text[word.start].isupper()
            and text[: word.start].rstrip()[-1:] not in ".?!"
        )
        return bool(_DETAIL.search(self.heard.words(part))) or (alone and any(names))


class Settled(NamedTuple):
    """A wish whose value became certain: by an order, or because an operator set it."""

    seq: int
    slot: str
    value: str
    by_operator: bool = False


@dataclass(frozen=True)
class Logged:
    """A conversation that ended in an order, or that an operator took over."""

    id: str
    messages: Sequence[Message]
    settled: Sequence[Settled] = ()
    take_overs: Sequence[int] = ()  # the number of the event with which each began


class Evidence(NamedTuple):
    conversation: str
    seq: int
    lesson: Tagged  # only the words that it teaches


@dataclass(frozen=True)
class Suggestion:
    SHOWN: ClassVar[int] = 3  # messages of each wording, to the operator

    kind: str  # a slot, or "intent"
    means: str
    evidence: tuple[Evidence, ...]  # the messages that it would have put right

    @property
    def customers(self) -> int:
        return len({each.conversation for each in self.evidence})

    @property
    def wordings(self) -> dict[str, list[Evidence]]:
        """Accepting it gives one lesson for each."""
        texts = dict.fromkeys(each.lesson.text for each in self.evidence)
        return {text: [each for each in self.evidence if each.lesson.text == text] for text in texts}


def settled_by_order(seq: int, order: Mapping[str, object]) -> Iterator[Settled]:
    slots = ("movie", "theatre", "date", "time", "format", "tickets")
    return (Settled(seq, slot, str(order[slot])) for slot in slots if order.get(slot))


def settled_by_operator(seq: int, slot: str, words: str, context: Context) -> Iterator[Settled]:
    mentions = interpret(Tagged(words, (Span(slot, 0, len(words)),)), context).mentions if words else ()
    # Of an hour's two readings the later is the likelier.
    return (
        Settled(seq, slot, each.values[-1], True) for each in mentions if each.slot == slot and each.values
    )


@cache
def _vocabulary() -> tuple[str, ...]:
    lines = " ".join(line for section in phrasings().values() for line in section)
    return tuple(set(re.findall("[a-z]+", lines + " " + lines.replace("'", ""))))


@lru_cache(maxsize=65536)
def _is_odd(typed: str) -> bool:
    """A slip of the finger is not."""
    word = plain(typed)
    if len(word) < 3 or not word.isalpha():
        return False
    return not process.extractOne(word, _vocabulary(), scorer=OSA.distance, score_cutoff=int(len(word) > 3))
