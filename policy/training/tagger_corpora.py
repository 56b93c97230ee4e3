"""Turns of Sim-M and SGD relabelled as cinema messages, as they are and with other names swapped in."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from policy.corpora.files import CorpusMessage, Dialogue, asked_by
from policy.language import consent, counts, kinds
from policy.language.acts import AGREE
from policy.language.meaning import Context
from policy.language.names import NAME_SLOTS
from policy.language.tagged import Span, Tagged
from policy.language.wording import word
from policy.language.words import Words, overlap, phrase
from policy.schema.slots import WISHES
from policy.training.tagger_text import random_context, random_mention
from policy.training.tagger_written import Labelled

_SWAPS = 2
_OWN_NAMES = 0.35  # the share of swaps that use the corpus's other names
_OTHER_TRADES = phrase(
    r"(?:restaurant|table|event|concert|game|match|song|ride|cab|taxi|eat|food|dinner|lunch|play|calendar"
    r"|music|attraction|subtitle|appointment|schedule|place|fun|something|anything|available|free"
    r"|shared|trip)\w*"
)
_NOT_FOR_US = phrase("restaurants?|table|songs?|music|ride|cab|taxi|eat|food|concert|calendar|attractions?")
_SOCIAL = frozenset({"greet", "thanks", "affirm", "deny"})
_SHARED_ACTS = {
    "INFORM",
    "AFFIRM",
    "NEGATE",
    "THANK_YOU",
    "GOODBYE",
    "AFFIRM_INTENT",
    "NEGATE_INTENT",
    "SELECT",
}
_FACTS = {"price": "price", "address": "address", "genre": "genre"}
# The corpora's acts are coarser than ours, so these are read off the words: what shows an act, then
# what leaves it open.
_SIGNS = {
    "greet": ("^(?:hi|hello|hey)", "morning|evening"),
    "thanks": ("thanks?|thx", r"appreciate\w*|helpful|help"),
    "bye": (
        "bye|goodbye|(?:thats|that is|will be|would be) all",
        "all|good|done|set|it|later|day|night|nothing|else",
    ),
    "affirm": ("^(?:yes|yeah|yep|yup|ok|okay|sure|alright|great|perfect)(?! no)", consent.YES.pattern),
    "deny": ("^(?:no|nope|nah|neither|none)", "no|not|dont|wont|doesnt|wrong|nothing|never"),
    "book": (
        "(?<!dont )(?<!not )(?:want|like|need|wanna|love)(?: to)? "
        "(?:see|watch|buy|book|purchase|§ tickets|tickets)"
        "|^(?:please )?(?:buy|book|purchase)|(?:can|could) you (?:buy|book|purchase)",
        r"tickets|see|watch\w*|buy|book|purchase|reserv\w+|go|take|get|want|need|like",
    ),
    "when": (
        r"what times?|when (?:is|can|does|are)|showtimes|show times"
        r"|(?:the|what|which) (?:available )?times(?! dont| are)",
        r"times?|when|show\w*",
    ),
    "browse": (
        r"(?:find|search|look|looking|what|any|which)(?: \S+){0,6} (?:movies|films)"
        r"|(?:find|search|looking)(?: \S+){0,4} (?:movie|film)",
        r"movies?|films?|find|search|look\w*|something|shows?|playing|showing",
    ),
    "more": (
        r"what else|(?:any|some|what) others?|(?:something|anything) else(?= \?|$)",
        r"others?|else|more|another|keep",
    ),
    "near_me": ("near me|nearby|around here", r"near\w*|close|area|local\w*|here"),
    "what_about": ("(?:what|how) about", "about"),
    "cancel": ("never ?mind|forget it|cancel", "never|dont"),
    "keep": ("never ?mind|forget it", "never"),
    "playing": ("^is § (?:playing|showing)", "playing|showing|available|there"),
}
_OPEN = {
    "that_one": "it|that|this",
    "there": "there|that|this",
    "hesitate": "later|yet|now|maybe|think|guess",
    "where": "where|theaters?|theatres?",
    "ask_synopsis": "about",
    "best": r"good|best|popular|recommend\w*|great|nice|interesting",
    "looking": "looking|later|yet|now",
    "same": "same",
    **dict.fromkeys(("any", "any_time", "any_date"), r"any\w*|whenever|care|matter|preference"),
    **{f"other_{slot}": "another|different|other" for slot in WISHES},
}


def corpus_messages(dialogues: Iterable[Dialogue], rng: random.Random) -> Iterator[Labelled]:
    turns = {turn.tagged.text: turn for dialogue in dialogues for turn in dialogue}
    names = {
        slot: sorted({t.tagged.words(s) for t in turns.values() for s in t.tagged.spans if s.slot == slot})
        for slot in NAME_SLOTS
    }
    catalogues = [random_context(rng) for _ in range(200)]
    for turn in turns.values():
        if _is_out_of_scope(turn) and rng.random() < 0.3:
            yield Tagged(turn.tagged.text, (), ("out_of_scope",)), rng.choice(catalogues), _SOCIAL
        spans = _spans(turn) if _usable(turn) else None
        if spans is None or (not spans and not turn.about_movies and rng.random() < 0.5):
            continue
        acts, unlabelled = _acts(turn, Words(turn.tagged.text, spans).text)
        tagged = Tagged(turn.tagged.text, spans, acts)
        context = replace(rng.choice(catalogues), asked=asked_by(turn.system))
        yield tagged, knowing(tagged, context), unlabelled
        for _ in range(_SWAPS * any(span.slot in ("movie", "theatre") for span in spans)):
            context = replace(rng.choice(catalogues), asked=context.asked)
            if rng.random() < _OWN_NAMES:
                other = swapped(tagged, {slot: rng.choice(pool) for slot, pool in names.items() if pool}, rng)
                yield other, knowing(other, context), unlabelled
            else:
                ours = {
                    slot: word(random_mention(slot, context, rng), context, rng).text for slot in NAME_SLOTS
                }
                yield swapped(tagged, ours, rng), context, unlabelled


def _is_out_of_scope(turn: CorpusMessage) -> bool:
    """A request for a table, a ride or a song."""
    asks = not turn.about_movies and "INFORM_INTENT" in turn.tagged.acts
    words = Words(turn.tagged.text).text if asks else ""
    return bool(_NOT_FOR_US.search(words)) and not re.search("movie|film|tickets", words)


def _usable(turn: CorpusMessage) -> bool:
    if turn.about_movies:
        return all(span.slot in WISHES for span in turn.tagged.spans)
    slots = {act.slot for act in turn.user if act.name == "INFORM"}
    names = {act.name for act in turn.user} - ({"INFORM_INTENT"} if slots & {"time", "tickets"} else set())
    shared = names <= _SHARED_ACTS and slots | {s.slot for s in turn.tagged.spans} <= {
        "date",
        "time",
        "tickets",
        "city",
    }
    return shared and not _OTHER_TRADES.search(Words(turn.tagged.text).text)


def _spans(turn: CorpusMessage) -> tuple[Span, ...] | None:
    """SGD marks no span for a count or a format. None where one is stated but cannot be found."""
    spans = list(turn.tagged.spans)
    for act in turn.user:
        if act.name == "INFORM" and act.slot in ("tickets", "format") and act.value != "dontcare":
            found = Words(turn.tagged.text, spans).find(
                counts.PATTERN if act.slot == "tickets" else kinds.FORMAT, act.slot
            )
            stated = [
                span
                for match, span in found
                if act.slot == "format" or counts.read(match.group()).values == (act.value,)
            ]
            if len(stated) != 1:
                return None
            spans += stated
    if any(overlap(first, second) for at, first in enumerate(spans) for second in spans[:at]):
        return None
    return tuple(sorted(spans, key=lambda span: span.start))


def _acts(turn: CorpusMessage, words: str) -> tuple[tuple[str, ...], frozenset[str]]:
    names = set(turn.tagged.acts)
    acts = {act for act, (sign, _) in _SIGNS.items() if phrase(sign).search(words)}
    hints = {act: hint for act, (_, hint) in _SIGNS.items()} | _OPEN
    acts |= {f"ask_{_FACTS[act.slot]}" for act in turn.user if act.name == "REQUEST" and act.slot in _FACTS}
    acts |= {f"any_{act.slot}" for act in turn.user if act.value == "dontcare" and act.slot in WISHES}
    if (
        re.search(r"\b(?:any|whenever|care|matter|preference)", words)
        and turn.state.get("time") == "dontcare"
    ):
        acts.add("any_time")
    acts |= {"repeat"} if "CANT_UNDERSTAND" in names else set()
    acts |= {"deny"} if "NEGATE_INTENT" in names else set()
    if "NEGATE_INTENT" in names or "ask_genre" in acts:
        acts -= {"book", "browse"}
    if any(span.slot == "movie" for span in turn.tagged.spans):
        acts.discard("browse")
    accepts = "affirm" in acts or (names & {"AFFIRM", "AFFIRM_INTENT", "SELECT"} and not turn.tagged.spans)
    if accepts and consent.unconditional(words):
        acts |= {"affirm", AGREE}
    unlabelled = {act for act, hint in hints.items() if phrase(hint).search(words)}
    return tuple(sorted(acts)), frozenset(unlabelled - acts)


def knowing(tagged: Tagged, context: Context) -> Context:
    """With the message's own names added to the lexicon."""
    named = {span.slot: tagged.words(span) for span in tagged.spans if span.slot in NAME_SLOTS}
    lexicon = context.lexicon
    movies = (*lexicon.movies, named["movie"]) if "movie" in named else lexicon.movies
    theatres = {**lexicon.theatres, named.get("theatre", "Roxy"): named.get("city", "")}
    return replace(context, lexicon=replace(lexicon, movies=movies, theatres=theatres)) if named else context


def swapped(tagged: Tagged, names: Mapping[str, str], rng: random.Random) -> Tagged:
    text, spans, done = "", [], 0
    for span in tagged.spans:
        value = tagged.words(span)
        # Before "theater", most other names would leave it unclear where the name ends.
        if span.slot in names and not tagged.text[span.end :].lower().startswith(" theat"):
            other = names[span.slot]
            value = other.lower() if value.islower() or rng.random() < 0.15 else other
        text += tagged.text[done : span.start]
        spans.append(Span(span.slot, len(text), len(text) + len(value)))
        text, done = text + value, span.end
    return Tagged(text + tagged.text[done:], tuple(spans), tagged.acts)
