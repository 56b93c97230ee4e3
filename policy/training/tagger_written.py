"""Training text from the model-written messages in `policy/language/data`, alone and joined together.

Beyond the notation of `policy.language.grammar`, `{slot:words}` labels those very words, square brackets
stand for round ones, and a heading may end in `asked:` with the questions that its lines answer.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from policy.language.acts import AGREE
from policy.language.grammar import WRITTEN, sections, template
from policy.language.meaning import Context, Mention
from policy.language.speak import Piece, acts_of, further_wishes, typed
from policy.language.tagged import Span, Tagged
from policy.language.wording import word
from policy.schema.slots import DETAILS
from policy.training.tagger_text import made_up, random_context, random_mention

Labelled = tuple[Tagged, Context, frozenset[str]]  # with the acts that its source leaves open

_FIELD = re.compile(r"\{(\w+)(?::([^}]*))?\}")
_JOINED = 0.3  # the share of messages that get a second part
_ASKED = ("", "", "", "", "movie", "movie", "confirm", "confirm", "theatre", "date", "time", "tickets")
_MORE_WISHES = {"theatre": 0.3, "date": 0.35, "time": 0.25, "city": 0.06}
_JOINS = (". ", ". ", ", ", ", and ", " and ", ". Also, ", ". Oh and ", " - ", ". By the way, ", " ")
_OPENERS = (
    "ok ",
    "ok, ",
    "so ",
    "hmm, ",
    "actually, ",
    "sorry, ",
    "oh, ",
    "um ",
    "right, ",
    "and ",
    "wait, ",
)
_NO_ACTS = frozenset({"wish", "remark"})
_ASIDES = re.compile(r"ask_|wish asked:any|human|remark")


def written_messages(count: int, others: Sequence[Labelled], rng: random.Random) -> Iterator[Labelled]:
    """Some are joined to each other, or to one of `others`."""
    lines = _lines()
    # A line with many wordings needs more draws before they have all been seen.
    weights = [min(template(line).size(), 3000) ** 0.2 for _, line in lines]
    asides = [each for each in lines if _ASIDES.match(each[0])]
    context = random_context(rng)
    for number, (heading, line) in enumerate(rng.choices(lines, weights, k=count)):
        context = context if number % 25 else random_context(rng)
        message = _message(heading, line, context, rng)
        if rng.random() < _JOINED:
            first = rng.choice(others) if rng.random() < 0.5 else message
            aside = rng.choice(asides if rng.random() < 0.85 else [e for e in asides if e[0] == "remark"])
            message = _joined(first, _message(*aside, first[1], rng), rng) or message
        yield message


def written_answer(context: Context, rng: random.Random) -> Tagged:
    """One that fits the question of the moment, with the context's own names."""
    answered = {"", "any", context.asked}
    fitting = [each for each in _lines() if answered.intersection(each[0].partition(" asked:")[2].split(","))]
    return _message(*rng.choice(fitting), context, rng)[0]


@cache
def _lines() -> list[tuple[str, str]]:
    """Each with its heading."""
    headed = sections(*WRITTEN, macros_from="wishes")
    return [(heading, line) for heading, section in headed.items() for line in section]


def _message(heading: str, line: str, context: Context, rng: random.Random) -> Labelled:
    names, _, asked = heading.partition(" asked:")
    acts = ("small_talk",) if names == "remark" else tuple(sorted(set(acts_of(names)) - _NO_ACTS))
    answers = asked not in ("", "any") and rng.random() < 0.85
    context = replace(context, asked=rng.choice(asked.split(",") if answers else _ASKED))
    text = template(line).sample(rng).replace("[", "(").replace("]", ")")
    parts = _FIELD.split(text)
    opener = rng.choice(_OPENERS) if rng.random() < 0.1 and not {"affirm", "deny"} & set(acts) else ""
    pieces: list[Piece] = [(opener + parts[0], "")]
    for name, words, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [*([(words, name)] if words else _filled(name, text, context, rng)), (after, "")]
    pieces.append((rng.choice(("", "", ".", "?" if AGREE not in acts and "affirm" not in acts else "!")), ""))
    if text.rstrip().endswith("?"):
        pieces.pop()
    # Whether an opening "ok" or "no" counts as an act of its own is left open.
    unsure = (
        {"affirm", "deny", "hesitate"} if opener or re.match(r"no\b|yes|ok|wait|hmm|fine", text) else set()
    )
    return typed(pieces, acts, AGREE in acts, rng), context, frozenset(unsure - set(acts))


def _filled(name: str, text: str, context: Context, rng: random.Random) -> list[Piece]:
    if name == "rest":
        slots = [
            slot for slot, chance in _MORE_WISHES.items() if f"{{{slot}" not in text and rng.random() < chance
        ]
        return further_wishes(
            [random_mention(slot, context, rng, plain=True) for slot in slots], context, rng
        )
    if name == "it":
        return (
            _filled("movie", text, context, rng) if rng.random() < 0.5 else [(rng.choice(("it", "that")), "")]
        )
    if name == "tix":
        return [*_filled("tickets", text, context, rng), (rng.choice((" tickets", " tickets", " seats")), "")]
    if name == "films":
        kind = _filled("genre", text, context, rng) if rng.random() < 0.3 else []
        return [*kind, (rng.choice((" movies", " films")), "")]
    if name in DETAILS:
        return [(f"{{{name}}}", name)]
    if name in ("near", "postcode"):
        return [(made_up("landmark" if name == "near" and rng.random() < 0.35 else "postcode", rng), "near")]
    if name in ("person", "code", "seats"):
        return [(made_up(name, rng), name)]
    if name == "tickets":
        return [(rng.choice(("2", "2", "3", "4", "5", "6", "two", "two", "three", "four", "five")), name)]
    if name == "ordinal":
        return [(rng.choice(("first", "second", "last")), name)]
    wish: Mention = random_mention(
        "time" if name == "ends" else name, context, rng, rng.random() < 0.9 or name != "movie"
    )
    said = word(wish, context, rng)
    return [(said.before, ""), (said.text, name)]


def _joined(first: Labelled, second: Labelled, rng: random.Random) -> Labelled | None:
    """None where the two would state one wish twice. A yes with something added is no consent."""
    (one, context, open_one), (other, _, open_other) = first, second
    if {span.slot for span in one.spans} & {span.slot for span in other.spans} or not (one.acts or one.spans):
        return None
    is_remark = other.acts == ("small_talk",)
    acts = {*one.acts, *(() if is_remark else other.acts)} - {AGREE}
    unlabelled = open_one | open_other | ({"small_talk", *{AGREE} & set(one.acts)} if is_remark else set())
    if rng.random() < (0.5 if is_remark else 0.2):
        one, other = other, one
    start = one.text + " " if one.text[-1] in "?!." else one.text + rng.choice(_JOINS)
    moved = (Span(span.slot, span.start + len(start), span.end + len(start)) for span in other.spans)
    text = start + (other.text[0].lower() + other.text[1:] if rng.random() < 0.5 else other.text)
    return Tagged(text, (*one.spans, *moved), tuple(sorted(acts))), context, frozenset(unlabelled - acts)
