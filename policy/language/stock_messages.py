"""Messages that need no network: quick replies, buttons, lone values and stock phrases."""

import re
from functools import cache

from policy.language import counts, dates, extras, kinds, times
from policy.language.acts import AGREE
from policy.language.grammar import phrasings, template
from policy.language.meaning import Context, Intent
from policy.language.names import NAME_SLOTS, fold, spelled_as
from policy.language.speak import acts_of
from policy.language.tagged import Span, Tagged
from policy.language.tokens import plain, tokenize
from policy.language.words import Words, phrase

_LONGEST = 200  # characters
_REFUSAL = re.compile(r"\s*(?:no|nope|nah)\s*[,.]\s*", re.IGNORECASE)
_PLEASE = re.compile(r"(?:,? (?:please|pls|plz))?[.! ]*$", re.IGNORECASE)
_BEFORE_DATE = re.compile(r"\s*(?:this (?:coming )?(?=\w+day)|the (?=\w+ of ))", re.IGNORECASE)
_VALUES = {
    "date": dates.PATTERN,
    "time": times.PATTERN,
    "tickets": counts.PATTERN,
    "format": kinds.FORMAT,
    "genre": kinds.GENRE,
    "age": phrase(r"\d\d?"),
    "near": phrase(r"\d{5}"),
}
_UNMISTAKABLE = {"date": dates.SURE, "time": times.SURE, "format": kinds.SURE_FORMAT}
_NOT_PHRASES = frozenset({"say", "fix", "repair", "move", "not", "instead", "filler", "trailer", "nonsense"})
_MOST_CHOICES = 400  # a template with more wordings than this is left to the network


def tag_stock(text: str, context: Context) -> Tagged | None:
    if len(text) > _LONGEST:
        return None
    if answer := _answer(text, context):
        return Tagged(text, (answer,))
    if context.asked and fold(text) in times.PARTS:  # once under way, "evening" is no greeting
        return Tagged(text, (_whole("time", text),))
    titled = not text.istitle() and any(
        spelled_as("movie", word, context.lexicon) == word for word in text.rstrip("?.!").split()[1:]
    )
    if not titled and (acts := stock_acts(text)):  # "what's It rated" is no stock phrase
        return Tagged(text, (), acts)
    greeting, _, question = text.partition(",")
    if not titled and stock_acts(greeting) == ("greet",) and "browse" in (acts := stock_acts(question)):
        return Tagged(text, (), tuple(sorted({"greet", *acts})))
    if value := _value(text, context):
        return Tagged(text, (value,))
    if refusal := _REFUSAL.match(text):
        rest = " " * refusal.end() + text[refusal.end() :]
        if value := _answer(rest, context) or (None if stock_acts(rest) else _value(rest, context)):
            return Tagged(text, (value,), (Intent.DENY.value,))
    return None


def stock_acts(text: str) -> tuple[str, ...]:
    book = phrasebook()
    key = _key(text)
    return book.get(key + "?" * ("?" in text)) or book.get(key, ())


def stock_agreement(text: str) -> tuple[str, ...]:
    """The acts of a message made only of stock agreements and thanks."""
    clauses = [stock_acts(clause) for clause in re.split(r"[,.!]+", text[:_LONGEST]) if clause.strip()]
    acts = {act for each in clauses for act in each}
    return (
        tuple(sorted(acts)) if AGREE in acts and all(AGREE in e or e == ("thanks",) for e in clauses) else ()
    )


@cache
def phrasebook() -> dict[str, tuple[str, ...]]:
    """The acts of each phrasing that has nothing to fill in."""
    book: dict[str, tuple[str, ...]] = {}
    for section, lines in phrasings().items():
        if ":" in section or section in _NOT_PHRASES:
            continue
        acts = tuple(sorted(acts_of(section)))
        for each in (template(line) for line in lines if "{" not in line):
            for wording in each.wordings() if each.size() <= _MOST_CHOICES else ():
                book.setdefault(_key(wording) + "?" * ("?" in wording), acts)
    return book


def _key(text: str) -> str:
    words = (plain(token.text) for token in tokenize(text.replace("...", "…")))
    return "".join(word for word in words if word not in (".", ",", "!", "?", "'", '"', "-"))


def _whole(slot: str, text: str) -> Span:
    lead = _BEFORE_DATE.match(text) if slot == "date" else None
    return Span(slot, lead.end() if lead else len(text) - len(text.lstrip()), len(text.rstrip()))


def _answer(text: str, context: Context) -> Span | None:
    """A lone value of the slot that was asked for."""
    slot = context.asked
    if slot in NAME_SLOTS:
        name = _name(slot, text, context)
        # To "Shall I book Heat?", "yes" is a yes even where a film is called that. So is "nope" a no.
        answers_a_list = len(context.offered) == 1 or (context.offered and text.strip() != name)
        if name and (not answers_a_list or name in context.offered or not stock_acts(text)):
            return _whole(slot, text)
        number = text.strip()
        if len(number) == 1 and "1" <= number <= str(min(len(context.offered), 9)):
            return _whole("ordinal", text)
        place = re.fullmatch(r"(?:the )?([1-9]) th", Words(_PLEASE.sub("", text)).text)
        return _whole("ordinal", text) if place and int(place[1]) <= len(context.offered) else None
    if slot in ("format", "genre") and fold(text) in map(fold, context.offered):
        return _whole(slot, text)
    words = Words(_PLEASE.sub("", text)).text
    placed = slot == "date" and context.offered and re.fullmatch(r"(?:the )?[1-5] th", words)
    if slot in _VALUES and _VALUES[slot].fullmatch(words) and not placed and not stock_acts(text):
        return _whole(slot, _PLEASE.sub("", text))
    return None


def _value(text: str, context: Context) -> Span | None:
    """A lone value of any slot. Where a film is called "Friday", that is the film only out of the blue."""
    words = Words(_PLEASE.sub("", text))
    name = next((_whole(slot, text) for slot in NAME_SLOTS if _name(slot, text, context)), None)
    if name and not context.asked:
        return name
    if not name and extras.SEAT_NAMES.fullmatch(words.text) and re.search(r"[A-Z]\d", text):
        return _whole("seats", _PLEASE.sub("", text))
    for slot, sure in _UNMISTAKABLE.items():
        if _VALUES[slot].fullmatch(words.text) and sure.search(words.text):
            return _whole(slot, _PLEASE.sub("", text))
    if (
        re.fullmatch(r"\d+ (?:tickets|seats?|people|(?:more|less|fewer)(?: tickets)?)", words.text)
        and not name
    ):
        return next((span for _, span in words.find(counts.PATTERN, "tickets")), None)
    for slot, listed in (("format", context.lexicon.formats), ("genre", context.lexicon.genres)):
        if not name and fold(text) and fold(text) in map(fold, listed):
            return _whole(slot, text)
    return name


def _name(slot: str, text: str, context: Context) -> str:
    offered = context.offered if slot == context.asked else ()
    folded = fold(text)
    named = (name for name in offered if name == text.strip() or (folded and fold(name) == folded))
    return next(named, "") or spelled_as(slot, text, context.lexicon)
