"""Checks the values that the network found against those that are unmistakable."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from policy.language import counts, dates, extras, kinds, times
from policy.language.meaning import Context, Intent
from policy.language.names import NAME_SLOTS
from policy.language.tagged import Span, Tagged
from policy.language.words import Words, overlap, phrase

_NO_VALUES = (*NAME_SLOTS, *extras.SLOTS, "party")
_NUMBER = phrase(r"(?<![:./#] )(?<!number )(?<!option )(?<!that )(?<!this )\d+(?! (?:[:./] \d|[a-z]{1,2}\b))")
_REFUSED_COUNT = phrase(r"(?:(?<=tickets not )|(?<=tickets , not ))\d\d?(?=$| [,.!])")
_CLAUSE_END = re.compile(rf"$| (?:[,.!?]|please|though|then|for)|{counts.COUNTED.pattern}")
_TIME_LEAD = re.compile(r"(?:around|about|a(?= quarter)) +(?=\w)", re.IGNORECASE)
_OTHER_HOUR = phrase("(?:(?<=thing )|(?<=bit )|(?<=little )|(?<=any ))(?:later|earlier|sooner)")
_VAGUE_TIME = re.compile(r"(?:(?:early|late) )?(?:morning|afternoon|evening|night)|earlier|later", re.I)
_CONTRAST = phrase("not|but|except|than|too|or|cant|dont|wont|isnt|doesnt")
_WANTED_GENRE = phrase(
    rf"(?:(?<=for )|(?<=for the )|(?<=for my ))(?:kids|children)|{kinds.GENRE.pattern}(?= movies| films)"
    rf"|(?:(?<=is a )|(?<=is an )|(?<=are )){kinds.GENRE.pattern}"
)


def review_values(tagged: Tagged, context: Context) -> Tagged:
    for sure in sure_values(tagged.text, of(tagged, *_NO_VALUES)):
        touched = [span for span in tagged.spans if overlap(span, sure)]
        if any(span.slot == sure.slot for span in touched) or Intent.OUT_OF_SCOPE in tagged.acts:
            continue
        remnants = [rest for span in touched if (rest := _without(span, sure, tagged.text))]
        for span in (sure, *remnants):
            tagged = with_span(tagged, span)
    if Intent.BROWSE in tagged.acts and not of(tagged, "genre"):
        for _, span in Words(tagged.text, tagged.spans).find(_WANTED_GENRE, "genre"):
            tagged = with_span(tagged, span)
    if not of(tagged, "time", "date") and not {"bye", "hesitate", "deny", "payment"} & set(tagged.acts):
        for _, span in Words(tagged.text, tagged.spans).find(_OTHER_HOUR, "time"):
            tagged = with_span(tagged, span)
    for _, span in Words(tagged.text).find(_REFUSED_COUNT, "tickets"):
        tagged = with_span(tagged, span)
    tagged = _without_vague_times(_with_lone_number(tagged, context))
    return replace(tagged, spans=tuple(_without_lead(span, tagged.text) for span in tagged.spans))


def sure_values(text: str, hidden: Iterable[Span] = ()) -> Iterator[Span]:
    words = Words(text, hidden)
    for slot, pattern, sure in (
        ("date", dates.PATTERN, dates.SURE),
        ("time", times.PATTERN, times.SURE),
        ("format", kinds.FORMAT, kinds.SURE_FORMAT),
    ):
        yield from (span for match, span in words.find(pattern, slot) if sure.search(match.group()))
    for match, span in words.find(counts.PATTERN, "tickets"):
        extra = re.fullmatch(r"\d (?:more|less|fewer)", match.group())
        followed = (_CLAUSE_END if extra else counts.COUNTED).match(words.text, match.end())
        if match.group() != "a" and followed and not re.search(r"\d : $", words.text[: match.start()]):
            yield span


def of(tagged: Tagged, *slots: str) -> list[Span]:
    return [span for span in tagged.spans if span.slot in slots]


def holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def with_span(tagged: Tagged, new: Span) -> Tagged:
    """It replaces the spans that it touches."""
    spans = [new, *(span for span in tagged.spans if not overlap(span, new))]
    return replace(tagged, spans=tuple(sorted(spans, key=lambda span: span.start)))


def _without(span: Span, cut: Span, text: str) -> Span | None:
    if left := text[span.start : cut.start].rstrip():
        return replace(span, end=span.start + len(left))
    right = text[cut.end : span.end].lstrip()
    return replace(span, start=span.end - len(right)) if right else None


def _without_lead(span: Span, text: str) -> Span:
    """As in the corpora, "around" lies outside a time's span. `interpret` reads it all the same."""
    lead = _TIME_LEAD.match(text, span.start, span.end) if span.slot == "time" else None
    return replace(span, start=lead.end()) if lead else span


def _without_vague_times(tagged: Tagged) -> Tagged:
    """Beside an exact time, "night" is no second wish. `interpret` still uses it to choose am or pm."""
    vague = [span for span in of(tagged, "time") if _VAGUE_TIME.fullmatch(tagged.words(span))]
    exact = any(
        times.read(Words(tagged.words(span)).text).values for span in of(tagged, "time") if span not in vague
    )
    if not exact or _CONTRAST.search(Words(tagged.text).text):
        return tagged
    return replace(tagged, spans=tuple(span for span in tagged.spans if span not in vague))


def _with_lone_number(tagged: Tagged, context: Context) -> Tagged:
    """A number with nothing to say what it counts is read by the question that it answers."""
    words = Words(tagged.text, [*of(tagged, *_NO_VALUES, "date"), *sure_values(tagged.text)])
    numbers = list(words.find(_NUMBER, ""))
    if (
        len(numbers) != 1
        or of(tagged, "ordinal")
        or not set(tagged.acts)
        <= {
            "affirm",
            "agree",
            "deny",
            "book",
            "what_about",
            "thanks",
        }
    ):
        return tagged
    match, span = numbers[0]
    before = words.text[: match.start()]
    if tagged.words(span).lower() == "one" and not re.search(r"(?:^|\b(?:at|for|just|only|it) )$", before):
        return tagged  # "the last one"
    wider = [tagged.words(each) for each in tagged.spans if overlap(each, span) and not holds(span, each)]
    if wider and not wider[0].lower().startswith("about "):
        return tagged
    readings = times.read(match.group()).values
    others = {each.slot for each in tagged.spans if not overlap(each, span)}
    counted = re.search(r"\b(?:for|are|just|only) $", before) and len(match.group()) < 3
    if context.asked == "time" and "time" not in others and set(readings) & set(context.offered):
        return tagged if counted or wider else with_span(tagged, replace(span, slot="time"))
    if before.endswith(" at ") and readings and not any(overlap(each, span) for each in tagged.spans):
        return tagged if "time" in others else with_span(tagged, replace(span, slot="time"))
    clock = re.search(r"\b(?:at|the|around) $", before)
    answers = context.asked == "tickets" or (len(match.group()) > 2 and not readings)
    answers = answers or bool(counted and context.asked == "time" and context.offered)
    if answers and not clock and "tickets" not in others:
        return with_span(tagged, replace(span, slot="tickets"))
    return tagged
