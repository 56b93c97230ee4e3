"""From a message's labels to its meaning: normalisers, names, negation and self-repair. No network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from policy.language import consent, counts, dates, times
from policy.language.age_ratings import RATINGS
from policy.language.meaning import FACTS, Context, Intent, Meaning, Mention
from policy.language.names import NAME_SLOTS, fold, nearest, resolve
from policy.language.tagged import Span, Tagged
from policy.language.words import Words, overlap, phrase
from policy.schema.slots import WISHES

SPAN_SLOTS = (*WISHES, "ordinal")
# Beside the intents, a message's acts are these, "ask_<fact>", "any_<slot>" and "other_<slot>".
AGREE = "agree"
ANY = "any"  # "either is fine", of whatever was asked

_PATTERNS = {
    "date": (dates.PATTERN, dates.LOOSE),
    "time": (times.PATTERN, times.LOOSE),
    "tickets": (counts.PATTERN, counts.LOOSE),
    "ordinal": (counts.PLACE,),
}
_WITH_CONSENT = {
    Intent.AFFIRM,
    Intent.BOOK,
    Intent.THAT_ONE,
    Intent.THERE,
    Intent.THANKS,
    Intent.GREET,
    Intent.BYE,
}
_NEGATION_BEFORE = phrase(
    r"(?:(?<!why )(?<!if )not|dont|cant|cannot|wont|never|besides|without|hate|dislike|skip|avoid|forget"
    r"|(?:any\w*(?: \w+)?|every\w+) (?:but|except)|(?<!yes )(?<!yes , )except"
    r"|(?:other|rather) than|instead of|apart from|neither|nothing|no more"
    r"|didnt (?:say|ask for)|(?:ive|have|already) seen|already saw|(?:tired|sick) of|busy|isnt)"
    r"(?: (?:the|an?|any|at|in|on|for|to|it|that|really|want|wanna|like|need|do|make|go|see|watch|come|into"
    r"|fan|of|big|interested|keen|free|mean|anything|too|about)){0,7}$"
)
_NEGATION_AFTER = re.compile(
    r"(?:(?:1|show|showing|showtime|tickets|movies?|films?) )?"
    r"(?:(?:wont|doesnt|dont|(?:will|does|would) not|wouldnt) (?:work|do|suit)"
    r"|(?:is|are|s) (?:way |a bit |much )?(?:too|no good|wrong|bad|impossible)"
    r"|(?:isnt|is not) (?:good|ok|okay|possible|going to|gonna|right|for me|what))\b"
)
_ALTERNATIVE = re.compile(r"(?:, )?(?:or|nor|and|/)(?: (?:maybe|else|at|on|in|the|an?|for))*")


@dataclass(frozen=True, slots=True)
class _Found:
    mention: Mention
    span: Span
    words: str = ""


def interpret(tagged: Tagged, context: Context) -> Meaning:
    found = sorted(_read(tagged, context), key=lambda each: each.span.start)
    found = _with_negations(tagged.text, _joined_places(tagged.text, found, context))
    mentions = _with_implied_day(_repaired(tagged.text, found), found, context)
    mentions += _unnamed(tagged.acts, mentions, context)
    places = [(counts.read_place(w, len(context.offered)), s) for w, s in _matches(tagged, "ordinal")]
    ordinal = places[-1][0] if places else None
    intents = frozenset(intent for intent in Intent if intent in tagged.acts)
    asks = tuple(fact for fact in FACTS if f"ask_{fact}" in tagged.acts)
    agrees = (
        AGREE in tagged.acts
        and intents <= _WITH_CONSENT
        and not asks
        and not places
        and all(each.values and not each.negated and not each.pick for each in mentions if each.text)
        and all(each.text or each.between for each in mentions)
        and consent.unconditional(Words(tagged.text, [each.span for each in found]).text)
    )
    affirmed = {Intent.AFFIRM} if AGREE in tagged.acts else set()
    return Meaning(tuple(mentions), intents | affirmed, asks, ordinal, agrees)


def _matches(tagged: Tagged, slot: str) -> list[tuple[str, Span]]:
    """The whole expressions that this slot's spans touch, so that "next" is read with its "Friday"."""
    spans = [span for span in tagged.spans if span.slot == slot]
    if not spans:
        return []
    words = Words(tagged.text, [span for span in tagged.spans if span.slot != slot])
    found: list[tuple[str, Span]] = []
    for pattern in _PATTERNS[slot]:
        found += [
            (m.group(), at) for m, at in words.find(pattern, slot) if any(overlap(at, s) for s in spans)
        ]
        spans = [span for span in spans if not any(overlap(span, at) for _, at in found)]
    return found


def _read(tagged: Tagged, context: Context) -> Iterator[_Found]:
    for span in tagged.spans:
        if span.slot in (*NAME_SLOTS, "format", "genre"):
            text = tagged.words(span)
            values = resolve(span.slot, text, context.lexicon)
            offered = tuple(value for value in values if value in context.offered and span.slot in NAME_SLOTS)
            if not values and span.slot == context.asked and span.slot in ("movie", "theatre"):
                values = nearest(text, context.offered)
            yield _Found(Mention(span.slot, text, offered or values), span)
    for words, span in _matches(tagged, "date"):
        yield _Found(replace(dates.read(words, context.now.date()), text=tagged.words(span)), span, words)
    for words, span in _matches(tagged, "tickets"):
        if mention := counts.read(words):
            yield _Found(replace(mention, text=tagged.words(span)), span, words)
    for words, span in _matches(tagged, "time"):
        names = [span for span in tagged.spans if span.slot in NAME_SLOTS]
        part = times.part_named(Words(tagged.text, names).text)
        yield _Found(replace(times.read(words, part), text=tagged.words(span)), span, words)


def _joined_places(text: str, found: list[_Found], context: Context) -> list[_Found]:
    """A city narrows the theatre named with it, and is no wish where it is part of that theatre's name."""
    theatres = [each for each in found if each.mention.slot == "theatre"]
    cities = [each for each in found if each.mention.slot == "city"]
    if len(theatres) != 1 or len(cities) != 1:
        return found
    theatre, city = theatres[0], cities[0]
    lexicon = context.lexicon
    town = fold(city.mention.text.split(",")[0])
    values = tuple(
        name for name in theatre.mention.values if lexicon.theatres.get(name) in city.mention.values
    )
    values = values or resolve("theatre", f"{theatre.mention.text} {town}", lexicon) or theatre.mention.values
    narrowed = replace(theatre, mention=replace(theatre.mention, values=values))
    adjacent = re.fullmatch(r"[\s,@-]*(?:at\s+)?", text[theatre.span.end : city.span.start], re.IGNORECASE)
    if adjacent and city.span.start >= theatre.span.end and values and all(town in fold(v) for v in values):
        narrowed = replace(narrowed, span=Span("theatre", theatre.span.start, city.span.end))
        found = [each for each in found if each is not city]
    return [narrowed if each is theatre else each for each in found]


def _with_negations(text: str, found: Sequence[_Found]) -> list[_Found]:
    marked: list[_Found] = []
    for index, each in enumerate(found):
        before = Words(text[found[index - 1].span.end if index else 0 : each.span.start]).text
        mention = each.mention
        last = marked[-1].mention if marked else None
        # "No 3D" refuses a kind, whereas "no 7 pm" and "no regular" are corrections without their comma.
        refusable = mention.slot in ("format", "genre") and mention.values != ("standard",)
        negated = bool(
            _NEGATION_BEFORE.search(before)
            or (refusable and re.search(r"\b(?:no|non -|non)$", before))
            or _NEGATION_AFTER.match(Words(text[each.span.end : each.span.end + 60]).text)
            or (last and last.negated and last.slot == mention.slot and _ALTERNATIVE.fullmatch(before))
        )
        marked.append(replace(each, mention=replace(mention, negated=negated and not mention.shift)))
    return marked


def _repaired(text: str, found: Sequence[_Found]) -> list[Mention]:
    """Of two statements of one wish the later stands, unless "or" joins them or one narrows the other."""
    kept: dict[tuple[object, ...], _Found] = {}
    for each in found:
        new = each.mention
        key = (new.slot, new.negated, new.between is not None, new.pick in ("earliest", "latest"))
        if earlier := kept.pop(key, None):
            gap = Words(text[earlier.span.end : each.span.start]).text
            each = replace(each, mention=_merged(earlier, each, gap))
        kept[key] = each
    mentions = [each.mention for each in kept.values()]
    exact = any(each.slot == "time" and each.values and not each.negated for each in mentions)
    vague = [each.mention for each in kept.values() if exact and each.words in times.PARTS]
    return [mention for mention in mentions if mention not in vague]


def _merged(earlier: _Found, later: _Found, gap: str) -> Mention:
    old, new = earlier.mention, later.mention
    if old.between and new.between:
        start, end = max(old.between[0], new.between[0]), min(old.between[1], new.between[1])
        return replace(new, between=(start, end)) if start < end and "," not in gap else new
    if new.slot == "tickets" and counts.is_party(later.words) and gap.endswith("for"):
        return old  # "3 tickets for me and my wife" is three
    if new.slot == "tickets" and old.values and new.values and re.search(r"\bfor .* (?:and|plus)$", gap):
        return replace(new, values=(str(int(old.values[0]) + int(new.values[0])),))  # "1 for me and 1 for Jo"
    if new.slot == "tickets" and old.values and new.shift:
        return old  # "4 tickets, so one more"
    one_kind = new.slot == "genre" and (not gap or not {*old.values, *new.values}.isdisjoint(RATINGS))
    if old.values and new.values and (new.negated or _ALTERNATIVE.fullmatch(gap) or one_kind):
        return replace(new, values=tuple(dict.fromkeys(old.values + new.values)))
    return replace(new, values=tuple(value for value in new.values if value in old.values) or new.values)


def _with_implied_day(mentions: list[Mention], found: Sequence[_Found], context: Context) -> list[Mention]:
    """ "Tonight" and "this afternoon" each give a day and a part of it."""
    stated = {
        each.slot
        for each in mentions
        if not each.negated and not (each.slot == "time" and each.pick and not each.values)
    }
    day = next((each for each in mentions if each.slot == "date" and not each.negated), None)
    if day and "time" not in stated and (part := times.part_named(Words(day.text).text)):
        return [Mention("time", between=times.PARTS[part]), *mentions]
    if not day and any(
        re.search("this (?:morn|after|even)", each.words) for each in found if each.span.slot == "time"
    ):
        return [*mentions, Mention("date", "today", (context.now.date().isoformat(),))]
    return mentions


def _unnamed(acts: Sequence[str], mentions: Sequence[Mention], context: Context) -> list[Mention]:
    """ "Any theatre" and "a different day", for the slots that were given no value."""
    named = {each.slot for each in mentions}
    wanted = {each.slot for each in mentions if not each.negated}
    free = [slot for slot in WISHES if f"any_{slot}" in acts]
    if ANY in acts and not free and context.asked in WISHES:
        free = [context.asked]
    return [Mention(slot, anything=True) for slot in free if slot not in wanted] + [
        Mention(slot, negated=True)
        for slot in WISHES
        if f"other_{slot}" in acts and slot not in {*named, *free}
    ]
