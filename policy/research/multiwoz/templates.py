"""Customers' messages with true labels, made by putting new values into labelled ones."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

from policy.language.tagged import Span, Tagged
from policy.research.multiwoz.cues import DOMAIN_WORDS, NEGATION, SLOT_WORDS, pattern
from policy.research.multiwoz.ontology import DOMAINS, SEARCH, other_domain
from policy.research.multiwoz.tracker import delexicalise

Parts = frozenset[str]  # the slots and acts that a message conveys

LONGEST_TEMPLATE = 22
LONGEST_COURTESY = 3  # a longer "yes ..." or "thanks ..." tends to say more than its label
COURTESIES = frozenset({*DOMAINS, "affirm", "deny", "greet", "thank", "ask:reference"})
SEARCH_SLOTS = sorted({slot for slots in SEARCH.values() for slot in slots})
# Outside its spans, these words tie a message to its own dialogue or hint at a value left unlabelled.
TIES = pattern(
    r"\d\w*|same|first|second|third|both|either|each|those|them|or|if|near|close|instead|two|three|four|five"
    r"|for one|myself|me and|just me|husband|wife|friends?|family|sorry|actually"
)
PROPER_NOUN = re.compile(r"[a-z] (?!I\b|Cambridge)[A-Z]")
UNUSUAL_VALUE = pattern(r"(same|near|close).*|\w+ly|\w+er(?<!center)|\w+ern|hotels|guest ?houses")
# Words that should come with a label for one of these slots.
HINTS: Mapping[tuple[str, ...], re.Pattern[str]] = {
    **{(slot,): SLOT_WORDS[slot] for slot in ("area", "internet", "parking", "price", "stars")},
    ("name",): pattern("called|named?"),
    ("phone", "reference"): pattern("number"),
    ("type", "food"): pattern("type|kind"),
    ("people",): pattern("people|party"),
}
RAREST_WORD = 3  # a rarer one is often a name or a value that nobody labelled
AMENITY_WORDS = {"parking": "parking", "internet": "wifi"}


@cache
def written_messages() -> tuple[Tagged, ...]:
    lines = files("policy.research.multiwoz").joinpath("phrases.txt").read_text(encoding="utf-8").splitlines()
    return tuple(parse_message(line) for line in lines if not line.startswith("#"))


def parse_message(line: str) -> Tagged:
    """From `acts | text with [slot value]`."""
    acts, marked = line.split("| ")
    text, spans = "", []
    for plain, slot, words in re.findall(r"([^\[]*)(?:\[(\w+) (.*?)\])?", marked):
        text += plain
        if slot:
            spans.append(Span(slot, len(text), len(text) + len(words)))
            text += words
    return Tagged(text, tuple(spans), tuple(sorted(acts.split())))


def refill(message: Tagged, words: Mapping[str, str]) -> Tagged:
    """The message with these words in its spans. Spans of other slots keep theirs."""
    text, spans, end = "", [], 0
    for span in message.spans:
        new = words.get(span.slot, message.words(span))
        text += message.text[end : span.start]
        text = re.sub(r"\b([Aa])n? $", r"\1n " if new[0].lower() in "aeiou" else r"\1 ", text)
        spans.append(Span(span.slot, len(text), len(text) + len(new)))
        text, end = text + new, span.end
    return Tagged(text + message.text[end:], tuple(spans), message.acts)


def joined(messages: Iterable[Tagged]) -> Tagged:
    text, spans, acts = "", list[Span](), set[str]()
    for message in messages:
        if text:
            text += " " if text[-1] in ".?!" else ". "
        spans += [Span(span.slot, span.start + len(text), span.end + len(text)) for span in message.spans]
        text += message.text
        acts |= set(message.acts)
    return Tagged(text, tuple(spans), tuple(sorted(acts)))


def _outside_spans(message: Tagged) -> str:
    return refill(message, {span.slot: "_" for span in message.spans}).text


def conveyed(message: Tagged) -> Parts:
    slots = {span.slot for span in message.spans}
    acts = set(message.acts) - COURTESIES
    if not slots and len(message.acts) == 1 and len(message.text.split()) <= LONGEST_COURTESY:
        acts = set(message.acts) - set(DOMAINS)
    if slots:
        acts -= {"suggest"} if slots.isdisjoint({"day", "people", "stay", "time"}) else {"book"}
    if "any" in acts:
        acts |= {f"any:{slot}" for slot in SEARCH_SLOTS if SLOT_WORDS[slot].search(message.text)}
    return frozenset(slots | acts)


def is_template(message: Tagged) -> bool:
    """Whether the message still says just what its labels say, once other values are put in."""
    slots, rest = [span.slot for span in message.spans], _outside_spans(message)
    if len(set(slots)) < len(slots) or len(rest.split()) > LONGEST_TEMPLATE or TIES.search(rest):
        return False
    if PROPER_NOUN.search(rest) or any(
        UNUSUAL_VALUE.fullmatch(message.words(span)) for span in message.spans if span.slot != "name"
    ):
        return False
    if "any" in message.acts:
        return True
    labelled = {*slots, *(act.removeprefix("ask:") for act in message.acts)}
    if any(words.search(rest) and labelled.isdisjoint(causes) for causes, words in HINTS.items()):
        return False
    return not NEGATION.search(rest)


class Templates:
    """The written messages stand in for whatever the extracted ones cannot convey."""

    def __init__(self, extracted: Sequence[Tagged]) -> None:
        self.extracted = extracted
        written = [message for message in written_messages() if is_template(message)]
        self._index = {
            (domain, opening): _by_parts(written, domain, opening) | _by_parts(extracted, domain, opening)
            for domain in DOMAINS
            for opening in (False, True)
        }

    @classmethod
    def extract(cls, messages: Iterable[Tagged]) -> "Templates":
        distinct = {tuple(delexicalise(message)): message for message in messages}
        counts = Counter(word for words in distinct for word in words)
        common = (m for words, m in distinct.items() if all(counts[word] >= RAREST_WORD for word in words))
        return cls([message for message in common if is_template(message)])

    def say(
        self, rng: random.Random, domain: str, values: Mapping[str, str], acts: Collection[str], opening: bool
    ) -> Tagged:
        """One template that conveys it all where there is one, else several in a row."""
        left, pieces = frozenset([*values, *acts]), list[Tagged]()
        while left or not pieces:
            index = self._index[domain, opening and not pieces]
            parts = max((parts for parts in index if parts <= left), key=len)
            pieces.append(refill(rng.choice(index[parts]), _spoken(values)))
            left -= parts
        return joined(pieces)

    def fitting(self, domain: str, values: Mapping[str, str]) -> Iterator[Tagged]:
        """Every message of this domain whose spans these values can fill."""
        for opening in (True, False):
            for templates in self._index[domain, opening].values():
                if all(span.slot in values for span in templates[0].spans):
                    yield from (refill(template, _spoken(values)) for template in templates)


def _spoken(values: Mapping[str, str]) -> dict[str, str]:
    return {slot: AMENITY_WORDS.get(slot, value) for slot, value in values.items()}


def _by_parts(messages: Iterable[Tagged], domain: str, opening: bool) -> dict[Parts, list[Tagged]]:
    """An opening message names its domain. No message names the other one."""
    index = defaultdict(list)
    other = other_domain(domain)
    for message in messages:
        foreign = other in message.acts or DOMAIN_WORDS[other].search(_outside_spans(message))
        parts = conveyed(message)
        if not foreign and (domain in message.acts) == opening and (parts or opening):
            index[parts].append(message)
    return dict(index)
