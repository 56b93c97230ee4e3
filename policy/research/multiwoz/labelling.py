"""Turns the corpus's annotations into our labels.

The corpus marks values and requests, with gaps, and no yes, no or wish to book. Patterns supply those.
"""

import re
from collections.abc import Iterator

from policy.language.tagged import Span, Tagged
from policy.research.multiwoz.acts import ACT_SLOTS, VERBS, Acts
from policy.research.multiwoz.corpus import Utterance
from policy.research.multiwoz.cues import DOMAIN_WORDS, NEGATION, SLOT_WORDS, pattern
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import CONTACT, DAYS, DOMAINS, SLOTS
from policy.research.multiwoz.values import NUMBER_WORDS, normalise

RENAMED = {"addr": "address", "post": "postcode", "ref": "reference"}
ANYTHING = pattern(
    r"(?:do|does)(?:n'?t| not) (?:really )?(?:care|matter|mind)"
    r"|(?:no|don'?t have an?y?) (?:\w+ ){0,2}preferences?"
    r"|anywhere|any (?:\w+ ){0,3}(?:is fine|will do|would be fine|is ok\w*)|not (?:\w+ )?(?:picky|important)"
    r"|(?:\w+n'?t|not) need (?:to \w+ )?(?:free )?(?:parking|wifi|internet)|no particular"
)
ACT_WORDS = {
    "any": ANYTHING,
    "affirm": re.compile(
        r"^\W*(yes|yeah|yep|sure|ok(ay)?|(that )?sounds \w+|that (works|w\w+ (be|work)))\b", re.I
    ),
    "deny": re.compile(r"^\W*(no|nope|not (yet|now|right now|at this time))\b(?! p\w+)", re.I),
    "another": pattern(r"(?:another|different|other) (?:one|hotel|guest ?house|restaurant|place|option)s?"),
    "suggest": pattern(r"recommend\w*|suggest\w*|(?:pick|choose) (?:one|something|for me)"),
    "greet": re.compile(r"^\W*(hi|hello|hey|good (morning|afternoon|evening))\b", re.I),
    "thank": pattern("thanks?"),
    "bye": pattern(
        r"(?:good)?bye|that(?:'s| is|'ll be| will be| should be) (?:all|it|everything)"
        r"|(?:all|everything) I need\w*"
    ),
}
REFERENCE = pattern("reference|confirmation")
BOOKING = pattern(r"book|reserve|(?:a|the) (?:reservation|booking)|reservations")
NUMBER = rf"(\d\d?|{'|'.join(NUMBER_WORDS)})"
VALUE_WORDS = {
    "area": pattern("(centre|center|north|south|east|west)"),
    "price": pattern("(cheap(?:ly)?|moderate(?:ly)?|(?:in)?expensive(?:ly)?|upscale)"),
    "type": pattern("(guest ?houses?)"),
    "day": pattern(f"({'|'.join(DAYS)}|today(?= at)|tonight|tomorrow)"),
    "time": pattern(r"(\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"),
    "people": pattern(rf"{NUMBER} (?:people|persons?|guests?|adults?|of us)"),
    "stay": pattern(rf"{NUMBER} (?:nights?|days?)"),
    "stars": pattern(rf"{NUMBER}[ -]+stars?"),
}
SHORTEST_NAME = 6  # shorter forms of names are also ordinary words
GLUED = re.compile(r"[.,?!;:)]+$|n't$|'\w+$")


def parts(turn: Utterance) -> Iterator[tuple[str, str, str, str]]:
    """Each (group, act, slot, value) of a turn, in our names."""
    for name, pairs in turn.dialog_act.items():
        group, _, verb = name.lower().partition("-")
        for slot, value in pairs or [("none", "none")]:
            yield group, verb, RENAMED.get(slot.lower(), slot.lower()), value.lower()


def groups(turn: Utterance) -> set[str]:
    return {group for group, _, _, _ in parts(turn)}


def clerk_acts(turn: Utterance) -> Acts:
    acts: dict[tuple[str, str], frozenset[str]] = {}
    for group, verb, slot, _ in parts(turn):
        if verb in VERBS.get(group, ()):
            acts[group, verb] = acts.get((group, verb), frozenset()) | ({slot} & set(ACT_SLOTS))
    return acts


class Labeller:
    def __init__(self, database: Database) -> None:
        self._database = database
        names = [venue["name"] for domain in DOMAINS for venue in database.venues[domain]]
        short = [re.sub(r"^the | (restaurant|hotel|guest ?house|bed and breakfast)$", "", n) for n in names]
        names = [name.removeprefix("the ") for name in names]
        known = {
            "name": names + [name for name in short if len(name) > SHORTEST_NAME],
            "food": database.foods,
        }
        self._known = {
            slot: pattern(f"({'|'.join(map(re.escape, sorted(values, key=len, reverse=True)))})")
            for slot, values in known.items()
        }

    def label(self, turn: Utterance) -> Tagged:
        text, places = _detokenise(turn.text.split())
        marked = sorted(self._marked(turn, text, places), key=lambda span: span.slot != "name")
        names = [span for span in marked if span.slot == "name"]
        found = [
            Span(slot, *match.span(1))
            for slot, words in (self._known | VALUE_WORDS).items()
            for match in words.finditer(text)
        ]
        counts = [span for span in found if span.slot in ("people", "stars", "stay")]
        known_names = [span for span in found if span.slot == "name"]
        spans: list[Span] = []
        for span in [*known_names, *names, *counts, *marked, *found, *_amenities(turn, text)]:
            if all(span.end <= kept.start or kept.end <= span.start for kept in spans):
                spans.append(span)
        spans.sort(key=lambda span: span.start)
        return Tagged(text, tuple(spans), tuple(sorted(_acts(turn, text, spans))))

    def _marked(self, turn: Utterance, text: str, places: list[tuple[int, int]]) -> Iterator[Span]:
        for act, slot, value, first, last in turn.span_info:
            ours = act.lower().partition("-")[0] in DOMAINS and slot.lower() in SLOTS
            if ours and 0 <= first <= last < len(places) and not _is_indifferent(value):
                span = Span(slot.lower(), places[first][0], places[last][1])
                words = text[span.start : span.end]
                if not ANYTHING.search(words) and normalise(span.slot, words, self._database):
                    yield span


def _is_indifferent(value: str) -> bool:
    return value.lower().replace(" ", "").replace("'", "") in ("dontcare", "any", "none")


def _detokenise(words: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text as it was typed, and where each word lies in it."""
    text, places = "", []
    for word in words:
        if text and not (GLUED.match(word) or word == "-" or text.endswith(("-", "("))):
            text += " "
        places.append((len(text), len(text) + len(word)))
        text += word
    return text, places


def _amenities(turn: Utterance, text: str) -> Iterator[Span]:
    said = {(verb, slot) for _, verb, slot, _ in parts(turn)}
    for slot in ("parking", "internet"):
        match = SLOT_WORDS[slot].search(text)
        if match and ("request", slot) not in said:
            before = re.split(r"[.,;?]|\bbut\b", text[: match.start()])[-1]
            after = re.split(r"[.,;?]|\bbut\b", text[match.end() :])[0]
            if not re.search(r"\b(no|without)\b", before, re.I) and not NEGATION.search(f"{before} {after}"):
                yield Span(slot, *match.span())


def _acts(turn: Utterance, text: str, spans: list[Span]) -> set[str]:
    acts = {act for act, words in ACT_WORDS.items() if words.search(text)}
    acts |= {f"ask:{slot}" for _, verb, slot, _ in parts(turn) if verb == "request" and slot in ACT_SLOTS}
    acts |= {f"ask:{slot}" for slot in CONTACT if SLOT_WORDS[slot].search(text)}
    if REFERENCE.search(text):
        acts.add("ask:reference")
    if any(BOOKING.search(part) and not NEGATION.search(part) for part in re.split("[.,?]", text)):
        acts.add("book")
    # A message has a domain only where its own words show one.
    outside = text
    for span in spans:
        if span.slot == "name":
            outside = outside.replace(text[span.start : span.end], "")
    cued = {domain for domain in DOMAINS if DOMAIN_WORDS[domain].search(outside)}
    return acts | (cued & groups(turn) if len(cued) > 1 or groups(turn) & set(DOMAINS) else cued)
