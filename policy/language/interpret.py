"""From a message's labels to its meaning: normalisers, names, negation and self-repair. No network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from policy.language import consent, counts, dates, extras, tickets, times
from policy.language.acts import AGREE, ANY
from policy.language.age_ratings import RATINGS
from policy.language.details import details_in
from policy.language.glosses import respelled
from policy.language.meaning import FACTS, Context, Intent, Meaning, Mention, outranked
from policy.language.names import NAME_SLOTS, fold, nearest, resolve
from policy.language.tagged import Span, Tagged
from policy.language.words import Words, overlap, phrase
from policy.schema.slots import SHOWING_SLOTS, WISHES

# A `party` span says who some tickets are for without counting them, and `then` leads to a second order.
SPAN_SLOTS = (*WISHES, "ordinal", "party", "then")

_PATTERNS = {
    "date": (dates.PATTERN, dates.LOOSE),
    "time": (times.PATTERN, times.LOOSE),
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
# What a yes may repeat of the question that it answers.
_ECHOES = {
    "confirm_cancel": ({Intent.CANCEL, Intent.MY_ORDER}, phrase(r"cancel\w*|refund|scrap|call it off")),
    "confirm_change": ({Intent.CHANGE, Intent.MY_ORDER}, phrase("move|change|switch|swap|rebook|exchange")),
}
_NEGATION_BEFORE = phrase(
    r"(?:(?<!why )(?<!if )not|dont|cant|cannot|wont|never|besides|without|hate|dislike|skip|avoid|forget"
    r"|(?:any\w*(?: \w+)?|every\w+) (?:but|except)|(?<!yes )(?<!yes , )except"
    r"|(?:other|rather) than|instead of|apart from|neither|nothing|no more"
    r"|didnt (?:say|ask for)|(?:ive|weve|have|already) (?:seen|watched)|already saw|excluding|(?:any"
    r"|every)where but|(?:tired|sick) of|busy|isnt)"
    r"(?: (?:the|an?|any|at|in|on|for|to|it|that|really|want|wanna|like|need|do|make|go|see|watch|come|into"
    r"|fan|of|big|interested|keen|free|mean|anything|too|about|stand|near|close|be|sit|by|with)){0,7}$"
)
_NEGATION_AFTER = re.compile(
    r"(?:(?:1|show|showing|showtime|tickets|movies?|films?) )?"
    r"(?:(?:wont|doesnt|dont|(?:will|does|would) not|wouldnt) (?:work|do|suit)"
    r"|(?:is|are|s) (?:way |a bit |much )?(?:too|no good|wrong|bad|impossible)"
    r"|(?:isnt|is not) (?:good|ok|okay|possible|going to|gonna|right|for me|what))\b"
)
_ALTERNATIVE = re.compile(r"(?:, )?(?:or|nor|and|/)(?: (?:maybe|else|at|on|in|the|an?|for))*")
_CLAUSE_OR_CLOCK = re.compile(r"$|[,!?]| at | \d\d?:")
_BOTH = re.compile(r"(?i)\b(?:both|each|all)(?= (?:at|on|in|for)\b)")  # what follows holds for two orders
_REPAIR = phrase("no|sorry|actually|meant?|wait|rather")


@dataclass(frozen=True, slots=True)
class _Found:
    mention: Mention
    span: Span
    words: str = ""


def interpret(tagged: Tagged, context: Context) -> Meaning:
    tagged = respelled(tagged)
    joint = next((span for span in tagged.spans[1:-1] if span.slot == "then"), None)
    # More tickets for no other showing belong to the same order.
    if joint is None or not any(each.slot in SHOWING_SLOTS and each.end > joint.end for each in tagged.spans):
        return replace(_one_order(tagged, context), unsure=tagged.unsure)
    before = tuple(span for span in tagged.spans if span.end <= joint.start)
    after = [span for span in tagged.spans if span.start >= joint.end]
    # With no film of its own, the second order is the first again.
    acts = (Intent.BOOK, *[Intent.SAME] * all(span.slot != "movie" for span in after))
    second = interpret(Tagged(" " * joint.end + tagged.text[joint.end :], tuple(after), acts), context)
    first = _one_order(Tagged(tagged.text[: joint.start], before, tagged.acts), context)
    both = _BOTH.search(tagged.text, joint.end)
    shared = {span.slot for span in after if both and span.start >= both.end()} - {s.slot for s in before}
    mentions = (*first.mentions, *(each for each in second.mentions if each.slot in shared))
    return replace(first, mentions=mentions, agrees=False, acknowledges=False, then=second)


def _one_order(tagged: Tagged, context: Context) -> Meaning:
    tagged = tickets.with_named_types(tagged, context.lexicon)
    counted, party = tickets.read(tagged, context.lexicon)
    found = [*_read(tagged, context), *(_Found(*each) for each in counted)]
    found.sort(key=lambda each: each.span.start)
    found = _with_negations(tagged.text, _joined_places(tagged.text, found, context))
    mentions = _repaired(tagged.text, found, Intent.COMPARE in tagged.acts)
    standing = {(each.slot, value) for each in mentions for value in each.values}
    replaced = tuple(
        each
        for each in (each.mention for each in found)
        if each.values and not any((each.slot, value) in standing for value in each.values)
    )
    names = [span for span in tagged.spans if span.slot in NAME_SLOTS]
    mentions = _with_implied_day(mentions, found, context)
    mentions = _past_midnight(Words(tagged.text, names).text, mentions, context)
    mentions += _unnamed(tagged.acts, mentions, context) + [each for each, _ in details_in(tagged.text)]
    places = [counts.read_place(words, len(context.offered)) for words, _ in _matches(tagged, "ordinal")]
    intents = frozenset(intent for intent in Intent if intent in tagged.acts) - outranked(tagged.acts)
    meaning = Meaning(
        tuple(mentions),
        intents | ({Intent.AFFIRM} if AGREE in tagged.acts else set()),
        tuple(fact for fact in FACTS if f"ask_{fact}" in tagged.acts),
        places[-1] if places else None,
        party=party,
        replaced=replaced,
    )
    words = Words(tagged.text, [each.span for each in found]).text
    return meaning if places else _with_consent(meaning, AGREE in tagged.acts, words, context.asked)


def _with_consent(meaning: Meaning, tagged_so: bool, words: str, asked: str) -> Meaning:
    allowed = _WITH_CONSENT
    if asked in _ECHOES:
        echoed, verbs = _ECHOES[asked]
        # To "Shall I cancel it?", "cancel it" is a yes. A bare "change" is the button that says no.
        tagged_so |= asked == "confirm_cancel" and Intent.CANCEL in meaning.intents
        allowed, words = allowed | echoed, verbs.sub("confirm", words)
        if (
            asked == "confirm_cancel"
            and Intent.BOOK in meaning.intents
            and re.search("book |buy ", f"{words} ")
        ):
            return meaning
    agrees = (
        tagged_so
        and meaning.intents <= allowed
        and not meaning.asks
        and all(each.slot in (*SHOWING_SLOTS, "tickets", "code") for each in meaning.mentions)
        and all(each.kind == "adult" for each in meaning.party)
        and all(each.values and not each.negated and not each.pick for each in meaning.mentions if each.text)
        and all(each.text or each.between for each in meaning.mentions)
        and consent.unconditional(words)
    )
    return replace(meaning, agrees=agrees, acknowledges=agrees and not consent.is_real_yes(words))


def _matches(tagged: Tagged, slot: str) -> list[tuple[str, Span]]:
    """The whole expressions that this slot's spans touch, so that "next" is read with its "Friday"."""
    spans = [span for span in tagged.spans if span.slot == slot]
    if not spans:
        return []
    words = Words(tagged.text, [span for span in tagged.spans if span.slot != slot])
    found = [(Words(tagged.words(span)).text, span) for span in spans if slot == "date"]
    found = [(text, span) for text, span in found if dates.DAY_AND_NUMBER.fullmatch(text)]
    found = [(text, span) for text, span in found if _CLAUSE_OR_CLOCK.match(tagged.text, span.end)]
    spans = [span for span in spans if span not in (at for _, at in found)]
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
    for span in tagged.spans:
        if span.slot in extras.SLOTS:
            yield _Found(extras.read(span.slot, tagged.words(span)), span)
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
        refusable = mention.slot in ("format", "genre", "access") and mention.values != ("standard",)
        negated = bool(
            _NEGATION_BEFORE.search(before)
            or (refusable and re.search(r"\b(?:no|non -|non)$", before))
            or _NEGATION_AFTER.match(Words(text[each.span.end : each.span.end + 60]).text)
            or (last and last.negated and last.slot == mention.slot and _ALTERNATIVE.fullmatch(before))
            or (
                last
                and last.negated
                and last.slot == mention.slot == "movie"
                and _lists_on(text, each, before)
            )
        )
        marked.append(replace(each, mention=replace(mention, negated=negated and not mention.shift)))
    return marked


def _lists_on(text: str, found: _Found, before: str) -> bool:
    """As B does in "not A, B or C"."""
    return before == "," and bool(re.match(r",? (?:and|or) ", text[found.span.end :]))


def _repaired(text: str, found: Sequence[_Found], compares: bool) -> list[Mention]:
    """Of two statements of one wish the later stands, unless "or" joins them or one narrows the other."""
    kept: dict[tuple[object, ...], _Found] = {}
    for each in found:
        new = each.mention
        key = (new.slot, new.negated, new.between is not None, new.pick in ("earliest", "latest"))
        if earlier := kept.pop(key, None):
            gap = Words(text[earlier.span.end : each.span.start]).text
            each = replace(each, mention=_merged(earlier, each, gap, compares))
        kept[key] = each
    mentions = [each.mention for each in kept.values()]
    exact = any(each.slot == "time" and each.values and not each.negated for each in mentions)
    vague = [each.mention for each in kept.values() if exact and each.words in times.PARTS]
    return [mention for mention in mentions if mention not in vague]


def _merged(earlier: _Found, later: _Found, gap: str, compares: bool) -> Mention:
    old, new = earlier.mention, later.mention
    if old.between and new.between:
        start = max(old.between[0], new.between[0])
        end = min(old.between[1], new.between[1], key=times.from_dawn)
        return (
            replace(new, between=(start, end))
            if (False, start) < times.from_dawn(end) and "," not in gap
            else new
        )
    if new.slot == "age" and old.values and new.values and not _REPAIR.search(gap):
        return replace(new, values=(min(*old.values, *new.values, key=int),))
    if new.slot == "tickets" and old.values and new.values and re.search(r"\bfor .* (?:and|plus)$", gap):
        return replace(new, values=(str(int(old.values[0]) + int(new.values[0])),))  # "1 for me and 1 for Jo"
    if new.slot == "tickets" and old.values and new.shift:
        return old  # "4 tickets, so one more"
    if new.slot in ("seats", "access") and not new.values:
        return old
    one_kind = new.slot == "genre" and (not gap or not {*old.values, *new.values}.isdisjoint(RATINGS))
    adds_up = new.slot in ("seats", "access") and not _REPAIR.search(gap)
    if (
        old.values
        and new.values
        and (new.negated or _ALTERNATIVE.fullmatch(gap) or one_kind or adds_up or compares)
    ):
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


def _past_midnight(words: str, mentions: list[Mention], context: Context) -> list[Mention]:
    """A night belongs to the day on which it began, and a showtime to the calendar's."""
    day = next((each for each in mentions if each.slot == "date" and not each.negated), None)
    if not day or not day.values or times.part_named(words) not in ("night", "evening"):
        return mentions
    hours = [value for each in mentions if each.slot == "time" and not each.negated for value in each.values]
    is_small = bool(hours) and max(hours) < times.DAWN
    under_way = Words(day.text).text.startswith("tonight") and f"{context.now:%H:%M}" < times.DAWN
    days = is_small - (under_way and (is_small or not hours))
    moved = tuple((date.fromisoformat(value) + timedelta(days)).isoformat() for value in day.values)
    return [replace(day, values=moved) if each is day else each for each in mentions]


def _unnamed(acts: Sequence[str], mentions: Sequence[Mention], context: Context) -> list[Mention]:
    """ "Any theatre" and "a different day", for the slots that were given no value."""
    named = {each.slot for each in mentions}
    wanted = {each.slot for each in mentions if not each.negated}
    free = [slot for slot in WISHES if f"any_{slot}" in acts]
    leaves_open = ANY in acts or (Intent.SURPRISE in acts and context.asked not in ("movie", "genre"))
    if leaves_open and not free and context.asked in WISHES:
        free = [context.asked]
    return [Mention(slot, anything=True) for slot in free if slot not in wanted] + [
        Mention(slot, negated=True)
        for slot in WISHES
        if f"other_{slot}" in acts and slot not in {*named, *free}
    ]
