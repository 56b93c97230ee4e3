"""A template slot as the slot model sees it: its texts, its markup, and how it lies among the showtimes."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log1p
from urllib.parse import urlsplit

import numpy as np

from policy.cached import cached_property
from policy.language.names import format_named
from policy.pages.directory import Directory
from policy.pages.element_features import text_shape
from policy.pages.names import NO_NAME, SOLD_OUT, name_like_pieces
from policy.pages.scopes import PAGE, Anchors, shown_by, whole_dates
from policy.pages.template import template_slots
from policy.pages.values import ANY_DAY, date_in, is_no_start, is_only_a_date, time_in, times_in, without_date
from worker.page import Element, Page

FEATURES_VERSION = 1  # the features go by position, so any change to them needs a new one
SAMPLE = 8  # elements of a slot whose texts are looked at
LONGEST_LINE = 200  # characters; a longer text is prose, whatever times it mentions


def _patterns(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(map(re.compile, sources))


_WORDS = _patterns(
    r"\b(book|buy|tickets?|reserve|seats?|select|order|rsvp|register|compra\w*)\b",
    r"\b(more|info|details?|trailer|watch|read|view|share|calendar|click|see all|back)\b",
    r"\b(show ?times?|screenings?|showings?|sessions?|performances?|times|what.s on|programme|schedule"
    r"|listings|now (showing|playing)|coming soon|upcoming|events?|films|movies)\b",
    r"\b(dir|directors?|directed|starring|cast|stars|featuring|presented|introduced|hosted)\b",
    r"\b(releas\w+|from|until|till|opens?|opening|closed?|since|posted|updated|through|daily|hours|office)\b",
    r"\b(screen|auditorium|room|studio|sala|saal)\b",
    r"\b(subtitle\w*|caption\w*|audio|access\w*|relaxed|baby|wheelchair|dubbed|preview|members?|q&a|free)\b",
    r"\b(drama|comedy|horror|thriller|action|documentary|animation|romance|family|adventure|sci-fi)\b",
    r"\b(season|festival|series|club|presents|presentations?|week)\b",
    r"\b(you|your|we|our|us|please)\b",
    r"^(the|a|an) ",
    r"\d\w* ?([-–—]|to|until) ?(\w+ ){0,2}\d",
    r"\b(mon|tue|wed|thu|fri|sat|sun)\w* ?([-–—&]|to) ?(mon|tue|wed|thu|fri|sat|sun)",
    r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun|to)(day)?\b",
    r"\d[:h]\d\d|\d ?[ap]\.?m",
    r",.*,",
    SOLD_OUT.pattern.removeprefix("(?i)"),
)
_CLASSES = _patterns(
    "title|name|titulo|head",
    "film|movie|event|show|prod|pelicula",
    "date|day|fecha",
    "time|session|perf|hora|start",
    "venue|cinema|theat|location|place",
    "screen(?!ing)|room|audit",
    "desc|synop|excerpt|teaser|summary|blurb|copy",
    "cast|direct|credit|meta|detail|info|genre|rating|cert",
    "tag|badge|label|categ|attr|flag|note|type|season|strand|format",
    "price|cost",
    "btn|button|book|ticket|buy",
    "sr-only|hidden|reader|tooltip",
    "sub|small|muted",
    r"(?<![a-z])end|runtime|running|duration|length|releas",
)
_SURROUNDS = _patterns(
    "nav|menu|crumb", "foot", "side|widget|related|promo|carousel|slide", "tab(?!l)|filter|picker"
)
_BOOKING_ADDRESS = re.compile(r"(?i)book|ticket|purchase|seat|order|session|perf|checkout|buy|cart|showtime")
_TAGS = (
    ("img",),
    ("time",),
    ("td", "dd"),
    ("b", "strong"),
    ("small", "em", "i"),
    ("li",),
    ("p",),
    ("label",),
)
_REGIONS = ("header", "nav", "main", "aside", "footer", "dialog")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASIDE = re.compile(r"\s*[(\[].*")


def _size(count: float) -> float:
    return log1p(count) / 4


def _share(flags: Iterable[object]) -> float:
    values = list(map(bool, flags))
    return sum(values) / len(values) if values else 0.0


def _variety(values: Sequence[object]) -> tuple[float, float]:
    distinct = len(set(values))
    return (distinct - 1) / max(len(values) - 1, 1) if values else 0.0, _size(distinct)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.lower())


@lru_cache(maxsize=16384)
def _names(text: str) -> tuple[str, ...]:
    """What in the text could be a name: all of it, unless it also gives a time."""
    if len(text) > LONGEST_LINE or not (time_in(text) or " · " in text):
        return (_ASIDE.sub("", text) or text,)
    return tuple(name_like_pieces(without_date(text)))


@lru_cache(maxsize=16384)
def _found(patterns: tuple[re.Pattern[str], ...], text: str) -> bytes:
    text = text[:LONGEST_LINE].lower()
    return bytes(bool(pattern.search(text)) for pattern in patterns)


@lru_cache(maxsize=16384)
def _wording(text: str) -> bytes:
    times, names = times_in(text), _names(text)
    flags = (
        *(is_only_a_date(text), len(times) > 1, any(time[4] not in "05" for time in times)),
        *(any(time < "10" for time in times), any(time.endswith(":00") for time in times)),
        *(NO_NAME.fullmatch(text), len(text) < 40 and format_named(text), names and len(names[0]) > 3),
        *(len(text) > limit for limit in (3, 12, 30, 60, 100, LONGEST_LINE)),
    )
    return text_shape(text) + _found(_WORDS, text) + bytes(map(bool, flags))


class Slots:
    """A page's slots, each a list of its elements."""

    def __init__(self, page: Page, directory: Directory) -> None:
        self.page, self._elements, self._directory = page, page.elements, directory
        dates = whole_dates(page.elements)
        self.texts = [dates.get(index) or shown_by(each) for index, each in enumerate(page.elements)]
        members: dict[str, list[int]] = {}
        for index, slot in enumerate(template_slots(page)):
            if self.texts[index] and page.elements[index].kind in ("text", "link", "button"):
                members.setdefault(slot, []).append(index)
        self.names, self.members = list(members), list(members.values())
        self._slot_of = {index: slot for slot, own in enumerate(self.members) for index in own}
        self.clocks = [i for i in sorted(self._slot_of) if self._has_a_clock(page.elements[i])]
        self._days = [i for i, text in enumerate(self.texts) if len(text) < 60 and date_in(text, ANY_DAY)]

    @staticmethod
    def _has_a_clock(element: Element) -> bool:
        return len(element.text) <= LONGEST_LINE and bool(time_in(element.text))

    def features(self, times: Sequence[int]) -> np.ndarray:
        """A row for each slot, given the elements that are taken for showtimes."""
        anchors = Anchors(self._elements, times)
        starts = {
            box: index for index in sorted(self._slot_of, reverse=True) for box in self._elements[index].path
        }
        placed = [self._placing(own, anchors, starts) for own in self.members]
        return np.hstack([self._own_features, np.array(placed, np.float32)])

    @cached_property
    def _own_features(self) -> np.ndarray:
        elements, page = self._elements, self.page
        self._addresses = _letters(" ".join({each.href[-80:] for each in elements}))[:200_000]
        self._labels = {each.label for each in elements if each.label}
        self._slots_a_text = Counter(
            text for text, _ in {(self.texts[i], s) for i, s in self._slot_of.items()}
        )
        self._events = {event.name for event in page.events}
        whole = (
            *map(bool, (self._directory.films, self._directory.theatres)),
            any(
                each.input_type in ("number", "checkbox") or each.options[:1] in (("0",), ("1",))
                for each in elements
            ),
            bool(re.search(r"(?i)\btotal\b", page.text)),
        )
        rows = []
        for own in self.members:
            sample = own[:: -(-len(own) // SAMPLE)]
            flags = np.frombuffer(b"".join(map(self._flags, sample)), np.uint8).reshape(len(sample), -1)
            texts = [self.texts[index] for index in own]
            days = [day for text in texts[:40] if (day := date_in(text, ANY_DAY))]
            counts = (
                *(
                    _size(len(own)),
                    len(own) == 1,
                    *_variety(texts),
                    *_variety([_names(t) for t in texts[:40]]),
                ),
                *_variety([elements[index].href for index in own]),
                _share(one <= other for one, other in pairwise(days)),
                _share(one + 1 == other for one, other in pairwise(own)),
            )
            rows.append(np.concatenate([flags.mean(0), counts, whole]))
        return np.array(rows, np.float32)

    def _flags(self, index: int) -> bytes:
        element, text, boxes = self._elements[index], self.texts[index], self.page.boxes
        before = self._elements[index - 1] if index else element
        caption = self._elements[element.column].text if element.column >= 0 else before.text[-30:]
        around = [boxes[box] for box in element.path] if boxes else []
        outer = around[-3:-1] if element.kind == "text" else around[-2:]
        flags = (
            *(element.kind == "link", element.kind == "button", element.disabled, element.column >= 0),
            *(element.tag in tags for tags in _TAGS),
            *(element.heading == level for level in (1, 2, 7)),
            0 < element.heading < 7,
            *(element.region == region for region in _REGIONS),
            *(element.moment, before.kind == "choice", caption.endswith(":"), element.form >= 0),
            *(_BOOKING_ADDRESS.search(element.href[8:]), "#" in element.href, element.href.count("/") == 3),
            time_in(text) and is_no_start(text, caption),
            *self._after_a_time(index),
            *self._echoes(element, text),
        )
        return b"".join(
            (
                _found(_CLASSES, f"{element.classes} {element.id}"),
                _found(_CLASSES, " ".join(outer)),
                _found(_SURROUNDS, " ".join(reversed(around[1:]))),
                _found(_WORDS[3:6], caption),
                _found(_CLASSES[:5], caption if len(caption) < 16 else ""),
                _wording(text),
                bytes(map(bool, flags)),
            )
        )

    def _after_a_time(self, index: int) -> tuple[bool, bool]:
        """Whether it closely follows a time of another slot, and by about a film's length."""
        place = bisect(self.clocks, index - 1)
        last, own = self.clocks[place - 1] if place else -9, time_in(self.texts[index])
        if not own or index - last > 3 or self._slot_of[last] == self._slot_of[index]:
            return False, False
        return True, 0 < (int(own[:2]) - int(time_in(self._elements[last].text)[:2])) % 24 <= 4

    def _echoes(self, element: Element, text: str) -> tuple[object, ...]:
        """A title comes again in addresses, pictures' texts and the page's own title."""
        names, known = _names(text), self._directory
        key = _letters(names[0])[:24] if names else ""
        key = key if len(key) > 2 else "?"
        title, address = _letters(self.page.title), urlsplit(self.page.url)
        return (
            *(
                key in title,
                title.startswith(key),
                key in _letters(address.netloc),
                key in _letters(address.path),
            ),
            *(key in _letters(element.href), key in self._addresses),
            *(element.text in self._labels, self._slots_a_text[text] > 1),
            *(
                text in each or any(name in each for name in names)
                for each in (self._events, known.films, known.theatres, known.cities)
            ),
        )

    def _placing(self, own: list[int], anchors: Anchors, starts: dict[int, int]) -> tuple[float, ...]:
        """How the slot would divide the showtimes, if it held their titles or their days."""
        elements, times = self._elements, anchors.inside[PAGE]
        owners = anchors.attach(own)
        firsts = {note: time for time, note in sorted(owners.items(), reverse=True)}
        pairs = list(firsts.items())[:: -(-len(firsts) // SAMPLE) or 1]
        reach = {note: anchors.reach(note) for note, _ in pairs}
        boxes = Counter(anchors.reach(note)[1] for note in own[:60])
        told = [(self.texts[note], time) for time, note in owners.items()][:200]

        def mean(values: Iterable[float]) -> float:
            return sum(values) / max(len(pairs), 1)

        def day_before(index: int) -> int:
            place = bisect(self._days, index)
            return self._days[place - 1] if place else -1

        def is_outranked(note: int) -> bool:
            level, start = elements[note].heading or 8, starts.get(reach[note][1], 0)
            nearby = elements[max(start, note - 12) : max(firsts[note], note + 1)][:24]
            return any(0 < each.heading < level for each in nearby)

        return (
            *(
                _size(len(times)),
                len(times) == 1,
                len(owners) / max(len(times), 1),
                len(owners) == len(times),
            ),
            *(
                len(firsts) / len(own),
                _size(len(firsts)),
                len(firsts) == 1,
                len(firsts) / max(len(owners), 1),
            ),
            *_variety([self.texts[note] for note in firsts]),
            _variety([(text, self.texts[time]) for text, time in told])[0],
            _variety([(text, self.texts[time], self.texts[day_before(time)]) for text, time in told])[0],
            len(boxes) / min(len(own), 60),
            mean(note == time for note, time in pairs),
            mean(note < time for note, time in pairs),
            mean(_size(abs(time - note)) for note, time in pairs),
            mean(abs(time - note) == 1 for note, time in pairs),
            mean(_size(len(elements[note].path) - reach[note][0]) for note, _ in pairs),
            mean(_size(max(len(elements[time].path) - reach[note][0], 0)) for note, time in pairs),
            mean(len(anchors.inside[box]) == len(times) for _, box in reach.values()),
            mean(_size(note - starts.get(box, 0)) for note, (_, box) in reach.items()),
            mean(note == starts.get(box, 0) for note, (_, box) in reach.items()),
            mean(is_outranked(note) for note, _ in pairs),
            mean(elements[time].column == note for note, time in pairs),
            mean(elements[time].kind != "text" for _, time in pairs),
            mean(elements[time].href == elements[note].href != "" for note, time in pairs),
            mean(day_before(time) >= 0 and time - day_before(time) < 12 for _, time in pairs),
        )
