"""Settles a listing's labels slot by slot: first its showtimes, then what speaks of them."""

import re
from statistics import fmean

import numpy as np

from policy.language.names import format_named
from policy.pages.captions import caption_of, is_a_caption, is_called_no_start
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.names import (
    LISTING_WORDS,
    SCREEN,
    SITE_WORDS,
    SOLD_OUT,
    has_name,
    is_called_a_theatre,
    is_only_a_heading,
    name_like_pieces,
)
from policy.pages.pickers import offers_times
from policy.pages.reading import Labels
from policy.pages.scopes import Anchors, owner_of
from policy.pages.slot_features import Slots
from policy.pages.slot_model import HOLDS, Scorer
from policy.pages.values import ANY_DAY, amounts_in, date_in, time_in, without_date
from worker.page import Page

LAST_RESORT = -5.0  # the logit down to which a slot may still title showtimes that have no title
MARGIN = 2.0  # how much less likely than a list of names another may be, and still overrule it from within
PICTURE_HANDICAP = 4.0  # a poster names its film, but other pictures name a certificate or a facility
LONGEST_TAG = 30  # characters
MOST_PRICES = 6
FEWEST_HOUR_MARKS = 5
FEWEST_IN_A_LIST = 3
_PLAIN_TIME = re.compile(r"(?i)\d[:h]\d\d|\d ?[ap]\.?m\b")
NEARBY = 6  # elements
# Structure alone can't tell a film's theatres from a theatre's films. The labeller knows words, so it votes.
LABELLERS_SAY = 6.0
_RIVALS = {
    Label.MOVIE: frozenset({Label.THEATRE, Label.CITY}),
    Label.THEATRE: frozenset({Label.MOVIE, Label.CITY, Label.FORMAT}),
}
BUYING = frozenset({Label.COUNT, Label.PLUS, Label.SEAT, Label.PROCEED, Label.PURCHASE, Label.CODE})
_OF_A_PURCHASE = BUYING | {Label.MINUS, Label.TOTAL, Label.TICKETS, Label.ERROR, Label.CANCELLED}
_A_PLACE = frozenset({Label.THEATRE, Label.CITY})
_IN_A_TOWN = re.compile(r" \([A-Z][^\W\dA-Z][^\d()]*\)")
_ASKS_TO_CHOOSE = re.compile(r"(?i)(?:choose|select|pick) (?:an?|your) ")
_SUMS = frozenset({Label.TOTAL, Label.FEE, Label.TICKET_TYPE})
_WITH_A_NAME = frozenset({*HOLDS, Label.CITY, Label.SOLD_OUT, Label.SEATS})


def by_structure(page: Page, guesses: Labels, directory: Directory, score: Scorer) -> Labels:
    """`guesses` are the element labeller's. They stand on a page that lists no showtimes as text or links."""
    slots = Slots(page, directory)
    is_buying = any(own & BUYING for own in guesses)
    if not slots.clocks or (any(Label.BOOK in own for own in guesses) and _has_only_pickers(page, guesses)):
        return guesses
    if is_buying and not _has_several_times(page, guesses, slots.members):
        return guesses
    listing = _Listing(slots, guesses, directory, score(slots.features(slots.clocks)))
    if is_buying and not _has_several_times(page, guesses, listing.time_slots):
        return guesses
    if not listing.times:
        return tuple(own - {Label.TIME} for own in guesses)
    if listing.times != slots.clocks:
        listing.logits = score(slots.features(listing.times))
    return listing.labels()


def _has_several_times(page: Page, guesses: Labels, slots: list[list[int]]) -> bool:
    """A checkout's prices, such as "9.50" and "12.00", can pass for times, but are few."""
    for own in slots:
        starts = (index for index in own if not is_called_no_start(page.elements, index))
        texts = [page.elements[index].text for index in starts if guesses[index].isdisjoint(_SUMS)]
        times, plain = ({*map(time_in, each)} - {""} for each in (texts, filter(_PLAIN_TIME.search, texts)))
        if len(plain) > 1 or len(times) > MOST_PRICES:
            return True
    return False


def _has_only_pickers(page: Page, guesses: Labels) -> bool:
    timed = [each for each, own in zip(page.elements, guesses, strict=True) if Label.TIME in own]
    return bool(timed) and all(map(offers_times, timed))


class _Listing:
    def __init__(self, slots: Slots, guesses: Labels, directory: Directory, logits: np.ndarray) -> None:
        self.slots, self.guesses, self.directory, self.logits = slots, guesses, directory, logits
        self.elements = slots.page.elements
        clocks = set(slots.clocks).difference(*filter(self._is_a_ruler, slots.members))
        clocks = {index for index in clocks if not is_called_no_start(self.elements, index)} or clocks
        if any(_PLAIN_TIME.search(self.elements[index].text) for index in clocks):
            clocks -= {index for index in clocks if self._is_a_price(index)}
        likely = ([i for i in own if i in clocks] for _, own in self._ranked(Label.TIME, 0))
        self.time_slots = list(filter(None, likely))
        if not self.time_slots:  # a list of times on a cinema's page is more likely showtimes than not
            lists = ([i for i in own if i in clocks] for _, own in self._ranked(Label.TIME, LAST_RESORT))
            self.time_slots = [
                own for own in lists if len(own) >= FEWEST_IN_A_LIST or self._are_on_sale(own)
            ][:1]
        if not self.time_slots and (declared := sorted(filter(self._is_declared, clocks))):
            self.time_slots = [declared]
        self.times = sorted(index for own in self.time_slots for index in own)
        self.anchors = Anchors(self.elements, self.times)

    def _is_declared(self, index: int) -> bool:
        """A link whose markup gives the day of the time that it shows."""
        element = self.elements[index]
        return bool(element.href) and element.moment[11:16] == time_in(element.text) != ""

    def _is_a_price(self, index: int) -> bool:
        """Such as "8.25", where the labeller says so."""
        is_called_one = self.guesses[index] & {Label.PRICE, Label.TIME} == {Label.PRICE}
        return is_called_one and not _PLAIN_TIME.search(self.elements[index].text)

    def _is_a_ruler(self, slot: list[int]) -> bool:
        """The hours along the edge of a timetable: plain texts, side by side, in equal steps.

        Long steps could be showtimes, unless the page's own showtimes are links.
        """
        if len(slot) < 2 or any(self.elements[i].kind != "text" for i in slot):
            return False
        times = [time_in(self.elements[index].text) for index in slot]
        if not all(time.endswith((":00", ":30")) for time in times):
            return False
        minutes = [int(time[:2]) * 60 + int(time[3:]) for time in times]
        neighbours = [at for at in range(1, len(slot)) if slot[at] == slot[at - 1] + 1]
        steps = {(minutes[at] - minutes[at - 1]) % (24 * 60) for at in neighbours}
        runs, linked = len(slot) - len(neighbours), [i for i in self.slots.clocks if self.elements[i].href]
        if steps in ({120}, {180}):
            return runs == 1 and bool(linked) and slot[-1] < min(linked) and minutes[0] % min(steps) == 0
        return steps in ({30}, {60}) and len(slot) >= FEWEST_HOUR_MARKS * runs

    def _are_on_sale(self, times: list[int]) -> bool:
        """Too few to be a list, but each has a day and a way to book beside it."""
        near = (self.guesses[max(index - NEARBY, 0) : index + NEARBY] for index in times)
        return bool(times) and all({Label.DATE, Label.BOOK} <= frozenset().union(*each) for each in near)

    def _ranked(self, label: Label, least: float) -> list[tuple[float, list[int]]]:
        """The slots above this logit, best first. An operator's word on a slot is certain."""
        are_pictures = np.array([not self.elements[own[0]].text for own in self.slots.members])
        examples, rivals = self.directory.examples, _RIVALS.get(label, frozenset())
        votes = np.array(
            [
                fmean(1 if label in self.guesses[i] else -bool(self.guesses[i] & rivals) for i in own)
                for own in self.slots.members
            ]
        )
        if label is Label.TIME:  # one or two times make no pattern, so there the words count too
            are_few = np.array([len(own) < FEWEST_IN_A_LIST for own in self.slots.members])
            votes = (2 * votes - 1) * are_few / 2
        shift = LABELLERS_SAY * votes * bool(rivals or label is Label.TIME) - PICTURE_HANDICAP * are_pictures
        column = (self.logits[:, HOLDS.index(label)] + shift).tolist()
        scores = (
            (np.inf if label in examples[name] else -np.inf) if name in examples else logit
            for name, logit in zip(self.slots.names, column, strict=True)
        )
        return sorted(
            (pair for pair in zip(scores, self.slots.members, strict=True) if pair[0] > least), reverse=True
        )

    def labels(self) -> Labels:
        settled = {label: self._notes(label) for label in (Label.MOVIE, Label.THEATRE, Label.DATE)}
        if not self.anchors.attach(sorted(settled[Label.MOVIE])):  # then the words beside each time do
            lines = {i for i in self.times if name_like_pieces(without_date(self.slots.texts[i]))}
            settled[Label.MOVIE] |= lines - settled[Label.THEATRE] if len(lines) == len(self.times) else set()
        if not self.anchors.attach(sorted(settled[Label.THEATRE])):  # one theatre alone makes no pattern
            settled[Label.THEATRE] |= {i for i in self._up_to_the_last_row() if self._is_a_place(i)}
        settled[Label.THEATRE] -= {
            i
            for i in settled[Label.MOVIE]
            if not (name_like_pieces(self.slots.texts[i])[1:] or self._is_borne_out(Label.THEATRE, i))
        }
        lines = set(self.times).union(*settled.values())
        settled |= {
            Label.TIME: set(self.times),
            Label.BOOK: self._booking_controls(),
            Label.FORMAT: self._formats(settled[Label.MOVIE] | settled[Label.THEATRE]),
            Label.PRICE: self._prices(),
        }
        settled[Label.SOLD_OUT] = self._sold_out(settled[Label.BOOK])
        found = [
            set(own if each.kind in ("select", "field", "choice") else own - settled.keys()) - _OF_A_PURCHASE
            for each, own in zip(self.elements, self.guesses, strict=True)
        ]
        for index in lines | settled[Label.BOOK]:
            found[index] &= _WITH_A_NAME if index in settled[Label.THEATRE] else _WITH_A_NAME - {Label.CITY}
        for label, indexes in settled.items():
            for index in indexes:
                found[index].add(label)
        if all(_IN_A_TOWN.search(self.slots.texts[index]) for index in settled[Label.THEATRE]):
            for index in settled[Label.THEATRE]:
                found[index].add(Label.CITY)
        return tuple(map(frozenset, found))

    def _up_to_the_last_row(self) -> range:
        """With what follows the last time in its own box."""
        last = self.times[-1]
        box = self.elements[last].path[:-1]
        after = range(last, min(last + NEARBY, len(self.elements)))
        return range(max(i for i in after if self.elements[i].path[: len(box)] == box) + 1)

    def _members(self, label: Label, least: float = 0) -> set[int]:
        return {index for _, own in self._ranked(label, least) for index in own}

    def _notes(self, label: Label) -> set[int]:
        """The best slots that each say something new of the showtimes, and guesses that touch none."""
        alone = (own[0] for own in self.slots.members if len(own) == 1 and label in _RIVALS)
        titles = (index for index in alone if self.elements[index].kind == "text" and index < self.times[0])
        chosen = {index for index in titles if self._is_borne_out(label, index)}
        # Of each showtime's note so far.
        depths = {time: self._depth(time, note) for time, note in self.anchors.attach(sorted(chosen)).items()}
        bar = 0.0
        for logit, own in self._ranked(label, LAST_RESORT if label is Label.MOVIE else 0):
            own = [index for index in own if self._may_be(label, index)]
            reach = {time: self._depth(time, note) for time, note in self.anchors.attach(own).items()}
            is_inner = logit > bar and any(depth > depths.get(time, -1) for time, depth in reach.items())
            if is_inner or label is Label.DATE or len(reach.keys() - depths) * 2 > len(reach):
                chosen.update(own)
                bar = max(bar, logit - MARGIN) if len(own) > 1 else bar
                depths |= {time: max(depth, depths.get(time, 0)) for time, depth in reach.items()}
        guessed = {
            i for i, own in enumerate(self.guesses) if label in own and self._may_be(label, i)
        } - chosen
        if label is Label.MOVIE:
            chosen |= self._stray_titles(guessed, chosen, depths)
        if label is Label.DATE and not depths and len(self.times) < FEWEST_IN_A_LIST:
            # So few showtimes give the model no pattern, and with no day they would be taken for today's.
            chosen |= {i for i in guessed if any(abs(i - time) <= NEARBY for time in self.times)}
        guessed = {i for i in guessed if self.elements[i].kind != "text" and self.slots.texts[i]}
        if label is Label.DATE:  # tabs, which the reading tells from headings
            return chosen | {index for index in guessed if len(self.slots.texts[index]) <= LONGEST_TAG}
        while intruders := guessed.intersection(self.anchors.attach(sorted(chosen | guessed)).values()):
            boxes = {self.anchors.reach(index) for index in intruders}
            guessed = {index for index in guessed if self.anchors.reach(index) not in boxes}
        return chosen | guessed

    def _stray_titles(self, guessed: set[int], chosen: set[int], depths: dict[int, int]) -> set[int]:
        """Where a row's parts have no classes, one more or fewer of them moves its title to another slot."""
        elements = self.elements
        peers = {(elements[i].tag, len(elements[i].path)) for i in chosen}
        likely = (
            index
            for index in sorted(guessed)
            if elements[index].text in self.directory.films
            or (elements[index].tag, len(elements[index].path)) in peers
        )
        in_rows = [i for i in likely if len(self.anchors.inside[self.anchors.reach(i)[1]]) == 1]
        return {
            note
            for time, note in self.anchors.attach(in_rows).items()
            if abs(time - note) <= NEARBY and self._depth(time, note) > depths.get(time, -1)
        }

    def _is_borne_out(self, label: Label, index: int) -> bool:
        """Whether the labeller takes it for a film's, or a theatre's, and a known one is in it."""
        known = self.directory.films if label is Label.MOVIE else self.directory.theatres
        return label in self.guesses[index] and any(has_name(self.slots.texts[index], name) for name in known)

    def _depth(self, time: int, note: int) -> int:
        return len(self.elements[time].path) + 1 if time == note else self.anchors.reach(note)[0]

    def _may_be(self, label: Label, index: int) -> bool:
        text, films, theatres = self.slots.texts[index], self.directory.films, self.directory.theatres
        if label is Label.DATE:
            is_wordy = len(re.findall(r"[^\W\d]+", without_date(text))) > 2
            if is_wordy and index > self.times[-1] and label not in self.guesses[index]:
                return False  # such as an advertisement for a later event
            return bool(date_in(text, ANY_DAY)) and (text not in films or any(map(str.isdigit, text)))
        own, others = (films, theatres) if label is Label.MOVIE else (theatres, films)
        if label is Label.MOVIE and self._is_a_place(index):
            return any(has_name(text, name) for name in own)  # two names are a theatre's and its town's
        if index in self.times and not name_like_pieces(without_date(text)):  # it names at most a screen
            return label is Label.MOVIE and any(has_name(text, name) for name in own)
        return text in own or not (text in others or self._is_no_name(label, index))

    def _is_no_name(self, label: Label, index: int) -> bool:
        """A format, a screen, the site's own words, or a caption that the labeller took for no name."""
        text = self.slots.texts[index]
        is_caption = self.elements[index].tag == "label" or _ASKS_TO_CHOOSE.match(text) or is_a_caption(text)
        return bool(
            (" " not in text and format_named(text))
            or any(words.fullmatch(text) for words in (SITE_WORDS, LISTING_WORDS, SCREEN))
            or (label is Label.THEATRE and is_only_a_heading(text))
            or (label not in self.guesses[index] and (is_caption or SOLD_OUT.search(text)))
        )

    def _is_a_place(self, index: int) -> bool:
        text = self.slots.texts[index]
        has_two_names = _IN_A_TOWN.search(text) or ("," not in text and len(name_like_pieces(text)) == 2)
        is_captioned = is_called_a_theatre(f"{caption_of(self.elements, index)} {text}".strip())
        return is_captioned or (self.guesses[index] >= _A_PLACE and bool(has_two_names))

    def _is_a_slogan(self, index: int) -> bool:
        """Several words, in a place of the template that is used once."""
        return [index] in self.slots.members and len(self.elements[index].text.split()) > 2

    def _booking_controls(self) -> set[int]:
        timed = {index for index in self.times if self.elements[index].kind != "text"}
        controls = {i for i in self._members(Label.BOOK) if self.elements[i].kind != "text"} | timed
        if not controls:  # then a slot that the model only doubts will do, if the labeller is for it
            doubted = (own for _, own in self._ranked(Label.BOOK, LAST_RESORT) if len(own) > 1)
            controls = {i for own in doubted if all(Label.BOOK in self.guesses[i] for i in own) for i in own}
        return {index for index in controls if not self.elements[index].disabled}

    def _prices(self) -> set[int]:
        """A sum with its currency in a showtime's own line is its price."""
        amounts = {i: amounts_in(self.elements[i].text) for i in self._members(Label.PRICE).union(self.times)}
        sure = self._members(Label.PRICE)
        return {i for i, found in amounts.items() if found and (i in sure or found[0].currency)}

    def _formats(self, names: set[int]) -> set[int]:
        """A well-known format needs less of the models than one that only its place gives away."""
        elements, sure = self.elements, self._members(Label.FORMAT)
        guessed = {index for index, own in enumerate(self.guesses) if Label.FORMAT in own}
        beside = {i for i in guessed if elements[i].kind == "text" and elements[i].region in ("", "main")}
        possible = self._members(Label.FORMAT, LAST_RESORT).union(self.times, beside)
        named = {index for index in possible if format_named(elements[index].text)}
        named -= {index for index in named.difference(guessed, self.times) if self._is_a_slogan(index)}
        tags = {index for index in named - names if len(elements[index].text) <= LONGEST_TAG}
        return tags | (named & sure) | (guessed & (sure | named.intersection(self.times)))

    def _sold_out(self, books: set[int]) -> set[int]:
        """A mark beside every showtime, each with its link, is the template's and waits to be shown."""
        marks = [
            index
            for index, each in enumerate(self.elements)
            if Label.SOLD_OUT in self.guesses[index] or SOLD_OUT.search(f"{each.text} {each.label}".strip())
            if (time := owner_of(self.elements, index, self.times)) is not None
            and abs(time - index) <= NEARBY
        ]
        marked = {owner_of(self.elements, index, self.times) for index in marks}
        is_everywhere = len(books) >= len(marked) == len(self.times) > 3
        classed = {i for i in self.times if SOLD_OUT.search(self.elements[i].classes.replace("_", "-"))}
        return classed.union(() if is_everywhere else marks)
