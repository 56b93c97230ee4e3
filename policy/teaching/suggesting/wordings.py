"""Finds words for a value that Usher missed, from the value that the conversation later settled on.

One conversation seldom shows which words meant which wish. Across many, "the morrow" goes with orders for
the next day and with nothing else, as a child learns a word from the scenes that it is heard in.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from policy.dialogue.wishes import Wish
from policy.language import phrase
from policy.language.interpret import interpret
from policy.language.meaning import Intent, Meaning
from policy.language.names import NAME_SLOTS
from policy.language.readings import has_value
from policy.language.review_values import holds, with_span
from policy.language.tagged import Gloss, Span, Tagged
from policy.language.times import PARTS
from policy.language.tokens import tokenize
from policy.language.words import Words, overlap
from policy.teaching.suggesting.logs import Evidence, Logged, Message, Settled, Suggestion

LONGEST = 6  # words
AGREEING = 0.7  # the share of a wording's users whose wish must have been the same
BY_CHANCE = 1e-4  # how likely that may be by chance, where the words are all familiar
MANY = 3  # customers, from whom on the wording is what they share; with fewer, it is the unfamiliar words
NEARLY_ALL = 0.85  # of them must share a longer wording for it to be preferred
_ARTICLES = frozenset({"the", "a", "an"})


class _Value(NamedTuple):
    slot: str
    means: str


@dataclass(frozen=True, eq=False)
class _Use:
    """Some words of a message, which came before the value was known."""

    conversation: str
    message: Message
    span: Span
    settled: Settled
    is_direct: bool  # something beside the statistics ties the message to this slot

    @property
    def odd_words(self) -> list[Span]:
        return [word for word in self.message.unfamiliar if holds(self.span, word)]

    @property
    def is_core(self) -> bool:
        """It runs from an unfamiliar word, or its article, to another; or it is all of an answer."""
        text, odd = self.message.heard.text, self.odd_words
        if not odd:
            return self.is_direct and not any(
                map(str.isalnum, text[: self.span.start] + text[self.span.end :])
            )
        before = tokenize(text[: odd[0].start])[-1:]
        start = before[0].start if before and before[0].text.lower() in _ARTICLES else odd[0].start
        return (self.span.start, self.span.end) == (start, odd[-1].end)


class _Counts:
    def __init__(self, conversations: Iterable[Logged]) -> None:
        self.uses: dict[tuple[str, _Value], list[_Use]] = defaultdict(list)
        self._users: dict[str, set[str]] = defaultdict(set)  # of each wording
        self._having: dict[_Value, set[str]] = defaultdict(set)
        self._settling: dict[str, set[str]] = defaultdict(set)  # each slot
        for logged in conversations:
            self._count(logged)

    def _count(self, logged: Logged) -> None:
        phrases = {message.seq: list(_phrases(message)) for message in logged.messages}
        for words, _ in (each for found in phrases.values() for each in found):
            self._users[words].add(logged.id)
        for settled in logged.settled:
            since = max(
                (s.seq for s in logged.settled if s.seq < settled.seq and not s.by_operator), default=0
            )
            messages = [each for each in logged.messages if since < each.seq < settled.seq]
            self._settling[settled.slot].add(logged.id)
            for value in _values(settled, messages[-1]) if messages else ():
                self._having[value].add(logged.id)
            for message, is_direct in _before_it_was_known(messages, settled):
                for value in _values(settled, message):
                    for words, span in phrases[message.seq]:
                        self.uses[words, value].append(_Use(logged.id, message, span, settled, is_direct))

    def agreement(self, words: str, value: _Value) -> tuple[float, float]:
        """The share of its users who had that value, and a bound on the chance that so many would anyway."""
        users, having = self._users[words] & self._settling[value.slot], self._having[value]
        agreeing, usual = len(users & having), len(having) / len(self._settling[value.slot])
        if not usual:
            return 0.0, 1.0
        log_chance = math.log(math.comb(len(users), agreeing)) + agreeing * math.log(usual)
        return agreeing / len(users), math.exp(min(log_chance, 0))


def missed_wordings(conversations: Sequence[Logged]) -> list[Suggestion]:
    """The best attested first claims its words, so that no message is explained twice."""
    counts = _Counts(conversations)
    likely = {key: uses for key, uses in counts.uses.items() if _is_likely(*key, uses, counts)}
    said = Counter(
        _Value(span.slot, Words(each.heard.words(span)).text)
        for logged in conversations
        for each in logged.messages
        for span in each.read
    )

    def rank(key: tuple[str, _Value]) -> tuple[float, ...]:
        uses, (_, value) = likely[key], key
        direct = sum(use.is_direct for use in uses)
        # Where "tomorrow" and "Friday" fit alike, it is the one that customers say themselves.
        popular = said[_Value(value.slot, Words(value.means).text)]
        return -_customers(uses), -direct, -popular, counts.agreement(*key)[1], -len(key[0])

    claimed: dict[tuple[str, int], list[Span]] = defaultdict(list)

    def free(uses: Iterable[_Use]) -> list[_Use]:
        return [
            use
            for use in uses
            if not any(
                overlap(use.span, span) or span.slot == use.settled.slot
                for span in claimed[use.conversation, use.message.seq]
            )
        ]

    suggestions = []
    for words, value in sorted(likely, key=rank):
        uses = free(likely[words, value])
        if not _is_likely(words, value, uses, counts):
            continue
        if _customers(uses) >= MANY:
            longer = (
                free(likely[key]) for key in likely if key[1] == value and f" {words} " in f" {key[0]} "
            )
            shared = [each for each in longer if _customers(each) >= NEARLY_ALL * _customers(uses)]
            uses = max(shared, key=lambda each: each[0].span.end - each[0].span.start)
        helped = [use for use in uses if _would_have_helped(use, value)]
        for use in uses if helped else ():
            claimed[use.conversation, use.message.seq].append(Span(value.slot, use.span.start, use.span.end))
        if helped and not helped[0].message.may_be_personal(helped[0].span, alone=_customers(helped) == 1):
            typed = helped[0].message.heard.words(helped[0].span).lower()
            span = Span(value.slot, 0, len(typed))
            lesson = Tagged(typed, (span,), glosses=(Gloss(span, value.means),))
            evidence = {Evidence(use.conversation, use.message.seq, lesson): None for use in helped}
            suggestions.append(Suggestion(value.slot, value.means, tuple(evidence)))
    return suggestions


def _customers(uses: Iterable[_Use]) -> int:
    return len({use.conversation for use in uses})


def _is_likely(words: str, value: _Value, uses: Sequence[_Use], counts: _Counts) -> bool:
    customers = _customers(uses)
    if customers < MANY and not any(use.is_core for use in uses):
        return False
    share, chance = counts.agreement(words, value)
    if share < AGREEING:
        return False
    direct = [use for use in uses if use.is_direct]
    if customers < MANY:
        # Whoever asks for a film that is not on goes on to book another.
        is_name = value.slot in NAME_SLOTS and not any(use.settled.by_operator for use in direct)
        return bool(direct) and (customers > 1 or not is_name)
    if uses[0].odd_words:
        return bool(direct) or chance < BY_CHANCE**0.5
    return " " in words and (chance < BY_CHANCE or 2 * len(direct) > len(uses))


def _gives(meaning: Meaning, settled: Settled) -> bool:
    stated = (each for each in meaning.mentions if each.slot == settled.slot and has_value(each))
    return any(not (each.negated or each.shift) and Wish.of(each).allows(settled.value) for each in stated)


def _before_it_was_known(messages: Sequence[Message], settled: Settled) -> Iterator[tuple[Message, bool]]:
    """Nothing where the value never had to be asked for or given: then no customer was put out."""
    known = next((at for at, each in enumerate(messages) if _gives(each.meaning, settled)), None)
    if known is None and not (settled.by_operator or any(e.context.asked == settled.slot for e in messages)):
        return
    for at, message in enumerate(messages[:known]):
        unread = any(span.slot == settled.slot and span not in message.read for span in message.heard.spans)
        answers = message.context.asked == settled.slot and not (message.read or message.meaning.asks)
        is_next = known == at + 1 and len(messages[at + 1].read) == 1 and bool(message.unfamiliar)
        is_tied = unread or answers or is_next or (settled.by_operator and known is None)
        yield message, is_tied and not _is_explained(message.meaning)


def _is_explained(meaning: Meaning) -> bool:
    """A yes, a choice by number or a call for staff stands for no value, whatever was asked."""
    return meaning.agrees or meaning.ordinal is not None or Intent.HUMAN in meaning.intents


def _phrases(message: Message) -> Iterator[tuple[str, Span]]:
    """Runs of words within a clause, at least one of which gave no value. None takes in a name."""
    text = message.heard.text
    words = [each for each in tokenize(text) if each.text.isalnum()]
    names = [span for span in message.read if span.slot in NAME_SLOTS]
    unread = [not any(span.start <= each.start < span.end for span in message.read) for each in words]
    for first, word in enumerate(words):
        for last in range(first, min(first + LONGEST, len(words))):
            span = Span("", word.start, words[last].end)
            typed = text[span.start : span.end]
            if any(mark in typed for mark in ",.!?;{}") or any(overlap(span, name) for name in names):
                break
            if any(unread[first : last + 1]):
                yield Words(typed).text, span


def _values(settled: Settled, message: Message) -> list[_Value]:
    """The ways to say it that a wording might stand for."""
    ways = [settled.value]
    if settled.slot == "date":
        day = date.fromisoformat(settled.value)
        ahead = (day - message.context.now.date()).days
        ways = list(("today", "tomorrow", "the day after tomorrow")[ahead : ahead + 1]) if ahead >= 0 else []
        ways += (
            [f"{day:%A}"] * (0 <= ahead < 7) + [f"in {ahead} days"] * (ahead > 2) + [f"{day:%B} {day.day}"]
        )
    elif settled.slot == "time":
        parts = (name for name in ("morning", "afternoon", "evening"))
        ways = [
            phrase.clock(settled.value),
            *(p for p in parts if Wish(between=PARTS[p]).allows(settled.value)),
        ]
    return [_Value(settled.slot, way) for way in ways]


def _would_have_helped(use: _Use, value: _Value) -> bool:
    """Read with that meaning, the message gives the value, and every other wish that it gave before."""
    heard, span = use.message.heard, Span(value.slot, use.span.start, use.span.end)
    if any(overlap(span, gloss.span) for gloss in heard.glosses):
        return False
    kept = tuple(each for each in use.message.read if each.slot != value.slot)
    glosses = [*(each for each in heard.glosses if each.span in kept), Gloss(span, value.means)]
    glosses.sort(key=lambda gloss: gloss.span.start)
    spans = with_span(Tagged(heard.text, kept), span).spans
    meaning = interpret(Tagged(heard.text, spans, heard.acts, tuple(glosses)), use.message.context)
    return _gives(meaning, use.settled) and all(each in spans or holds(span, each) for each in kept)
