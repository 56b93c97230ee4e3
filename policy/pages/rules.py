"""Ten general rules that mend the networks' labels. They say what an element shows, and choose no action."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import urlsplit

from policy.pages import paging
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.names import NO_NAME, SITE_WORDS, VENUE_WORD
from policy.pages.pickers import asks_how_many, is_radio, offers_counts, offers_days, offers_times
from policy.pages.reading import Labels
from policy.pages.scopes import markup_of
from policy.pages.template import template_slots
from policy.pages.values import (
    ANY_DAY,
    FAILURE,
    amounts_in,
    captioned_code_in,
    code_in,
    count_in,
    date_in,
    time_in,
)
from worker.page import Page

_TURNS_BACK = re.compile(r"(?i)\W*(cancel|withdraw|release|back|go back|print|edit|change|start over|no)\b")
_NAMES = frozenset({Label.MOVIE, Label.THEATRE})
_COUNTING = (Label.COUNT, Label.PLUS, Label.MINUS, Label.SEAT)
_BUYING = (Label.PURCHASE, Label.PROCEED, *_COUNTING)
_ASIDE = (Label.DISMISS, Label.PLUS, Label.MINUS, Label.SEAT, Label.RELEASE, Label.CANCEL)
_SUCCESS = re.compile(r"(?i)\b(thanks?|confirmed|booked|reserved|success\w*|all set|enjoy|complete|done)\b")
_TOTAL_WORD = re.compile(r"(?i)\b(total|to pay|due|comes to|payable)\b")
_PART_OF_TOTAL = re.compile(r"(?i)\bsub-?\s?total\b")
_WARNINGS = {
    Label.ERROR: re.compile(
        r"(?i)sorry|error|alert|n['’]t|invalid|fail|declin|expired|wrong|already|changed|sold|unavailable"
        r"|\b(not|no|only|must|too|between|cannot|unable|least|choose|enter|select|please|differ\w*|taken)\b"
    ),
    Label.SOLD_OUT: re.compile(
        r"(?i)sold|full|unavailable|gone|taken|booked|closed|wait|\b(no|none|not|0)\b"
    ),
    Label.SEATS: re.compile(
        r"(?i)left|remain|availab|free|only|\d (seat|ticket|place|space)|^\d+\b(?! ?[x×])"
    ),
    Label.LIMIT: re.compile(r"(?i)up to|max|limit|most|more than|\bper\b|order|booking|at a time|^\d+ $"),
}
_PLACE_WORD = re.compile(rf"{VENUE_WORD.pattern}|\b(road|street|square|lane|avenue|mall|cent(re|er))\b")
_ASKS_FOR_A_FILM = re.compile(r"(?i)\W*((choose|select|pick|any|all)( an?)? )?(film|movie)s?\W*")
_THIS_ERA = re.compile(r"\b20[2-9]\d\b")
_STEPS = ("+", "-", "−", "–")


class _Draft:
    def __init__(self, page: Page, labels: Labels, directory: Directory) -> None:
        self.page, self.elements, self.directory = page, page.elements, directory
        self.labels = list(labels)

    def having(self, *wanted: Label) -> list[int]:
        return [index for index, own in enumerate(self.labels) if not own.isdisjoint(wanted)]

    def set(self, index: int, *labels: Label) -> None:
        self.labels[index] = frozenset(labels)

    def remove(self, index: int, *labels: Label) -> None:
        self.labels[index] = self.labels[index].difference(labels)

    def drop(self, *labels: Label) -> None:
        for index in self.having(*labels):
            self.remove(index, *labels)

    def forward_buttons(self, form: int) -> list[int]:
        return [
            index
            for index, each in enumerate(self.elements)
            if each.kind == "button" and each.form == form >= 0 and each.input_type != "reset"
            if not _TURNS_BACK.match(each.text) and self.labels[index].isdisjoint(_ASIDE)
        ]


def mended(page: Page, labels: Labels, directory: Directory) -> Labels:
    draft = _Draft(page, labels, directory)
    for rule in RULES:
        rule(draft)
    return tuple(draft.labels)


def _warnings_need_their_words(draft: _Draft) -> None:
    """These labels stop a sale, so on a page that the site did not refuse they must be borne out."""
    for label, words in _WARNINGS.items() if draft.page.status < 400 else ():
        for index in draft.having(label):
            element = draft.elements[index]
            if not (element.disabled or words.search(f"{element.text} {element.classes}")):
                draft.remove(index, label)


def _a_form_of_times_is_a_picker(draft: _Draft) -> None:
    """Its select or each radio books, its button sends, and its other parts say nothing."""
    elements = draft.elements
    for form in {each.form for each in elements if each.options or is_radio(each)} - {-1}:
        own = [index for index, each in enumerate(elements) if each.form == form]
        offering = [index for index in own if offers_times(elements[index])]
        radios = [index for index in own if is_radio(elements[index])]
        for index in (radio + 1 for radio in radios if radio + 1 in own and len(radios) > 1):
            if time_in(text := elements[index].text) and not (offering or draft.labels[index]):
                draft.set(index, Label.TIME, *[Label.DATE] * bool(date_in(text, ANY_DAY)))
        timed = sum(Label.TIME in draft.labels[index] for index in own)
        picks = offering or (radios if 1 < len(radios) <= timed else [])
        others = [index for index in own if elements[index].options and index not in picks]
        buttons = draft.forward_buttons(form) if picks else []
        if not buttons or any(draft.labels[i] & _NAMES and not offers_days(elements[i]) for i in others):
            continue
        captions = " ".join(elements[index].label for index in offering if is_radio(elements[index]))
        for index in own:
            element = elements[index]
            is_caption = element.kind == "text" and not element.heading and element.text in captions
            if index in picks:
                draft.set(index, Label.BOOK, *[Label.TIME] * bool(offering))
            elif index in others or index in radios or offers_counts(element) or is_caption:
                draft.set(index)
            else:
                draft.remove(index, Label.BOOK, Label.APPLY, *_BUYING)
        draft.set(buttons[-1], Label.APPLY)
        _label_groups(draft, [index - 1 for index in picks if elements[index - 1].tag == "legend"])


def _sounds_like_a_place(name: str) -> bool:
    """A screen is none."""
    return bool(_PLACE_WORD.search(name)) and not NO_NAME.fullmatch(name)


def _label_groups(draft: _Draft, legends: list[int]) -> None:
    """Groups of times are by theatre if half of their legends sound like places."""
    names = [draft.elements[index].text for index in legends]
    sounding = sum(map(_sounds_like_a_place, names))
    for index in legends if sounding * 2 >= len(names) > 1 else ():
        draft.labels[index] = draft.labels[index] or frozenset({Label.THEATRE})


def _the_last_sum_called_a_total_is_it(draft: _Draft) -> None:
    """A bill's lines come before its total, and a subtotal is none."""
    if not draft.having(Label.TOTAL, Label.PURCHASE, Label.TICKETS):
        return
    called, labelled = [], []
    for index, element in enumerate(draft.elements):
        caption = draft.elements[index - 1].text if index else ""
        words = f"{'' if amounts_in(caption) else caption} {element.text}"
        if amounts_in(element.text) and not _PART_OF_TOTAL.search(words):
            called += [index] * bool(_TOTAL_WORD.search(words))
            labelled += [index] * (Label.TOTAL in draft.labels[index])
    totals = [index for index in called if index in labelled or not labelled][-1:] or labelled
    draft.drop(Label.TOTAL)
    for index in totals:
        draft.labels[index] |= {Label.TOTAL}
        if len(amounts_in(draft.elements[index].text)) == 1:
            draft.remove(index, Label.PRICE, Label.FEE)


def _a_step_has_one_way_forward(draft: _Draft) -> None:
    """A count is sent by its form's last button, and only a page with a total sells."""
    elements = draft.elements
    for index in draft.having(*_BUYING):
        element = elements[index]
        counts = asks_how_many(elements, index) or count_in(element.text or element.label or element.value)
        is_no_count = Label.COUNT in draft.labels[index] and element.kind != "field" and not counts
        if element.kind == "text" or _TURNS_BACK.match(element.text) or is_no_count:
            draft.remove(index, *_BUYING)
        elif element.text in _STEPS:
            draft.remove(index, Label.SEAT)
    for label in (Label.PLUS, Label.MINUS):  # each row's stepper looks like the others'
        looks = {(elements[index].text, markup_of(elements[index])) for index in draft.having(label)}
        for index, each in enumerate(elements) if looks else ():
            if each.text and not draft.labels[index] and (each.text, markup_of(each)) in looks:
                draft.set(index, label)
    radios = [index for index, each in enumerate(elements) if is_radio(each)]
    is_numbered = [count_in(elements[index].label) for index in radios] == list(range(1, len(radios) + 1))
    if is_numbered and set(radios).intersection(draft.having(*_COUNTING)):
        for index in radios:  # only one can be picked, so they are no seats
            draft.set(index, Label.COUNT)
    counts_at, has_total = draft.having(*_COUNTING), bool(draft.having(Label.TOTAL))
    asks = draft.having(Label.TICKETS, Label.TICKET_TYPE, Label.TERMS, Label.NAME, Label.EMAIL, Label.PHONE)
    if not (counts_at or has_total or asks):
        draft.drop(Label.PROCEED, Label.PURCHASE)
    elif not has_total:
        for index in draft.having(Label.PURCHASE):
            draft.set(index, Label.PROCEED)
    if counts_at and not draft.having(Label.PROCEED, Label.PURCHASE):
        for index in draft.forward_buttons(elements[counts_at[0]].form)[-1:]:
            draft.set(index, Label.PROCEED)


def _only_a_receipt_has_a_code(draft: _Draft) -> None:
    """A page that still sells, or that refuses, has none; one that thanks may well have."""
    elements = draft.elements
    refusals = (elements[index].text for index in draft.having(Label.ERROR))
    sells = draft.having(Label.PURCHASE, *_COUNTING) or len(draft.having(Label.BOOK)) > 1
    if sells or draft.page.status >= 400 or any(map(FAILURE.search, refusals)):
        draft.drop(Label.CODE)
        return
    thanks = _SUCCESS.search(draft.page.text)
    for index in draft.having(Label.CODE):
        if not code_in(elements[index].text) or elements[index].region == "footer":
            draft.remove(index, Label.CODE)
    for index, element in enumerate(elements) if thanks else ():
        code = captioned_code_in(f"{elements[index - 1].text[-40:] if index else ''} {element.text}")
        if (
            code
            and code == code_in(element.text)
            and element.region != "footer"
            and not draft.having(Label.CODE)
        ):
            draft.labels[index] |= {Label.CODE}
    if draft.having(Label.CODE):
        draft.drop(Label.ERROR)


def _a_slot_names_one_kind(draft: _Draft) -> None:
    """A list's names are theatres if half of them sound like places, and else what most of them are."""
    elements, films = draft.elements, draft.directory.films
    slots: dict[str, list[int]] = {}
    for index, slot in enumerate(template_slots(draft.page)):
        if elements[index].text:
            slots.setdefault(slot, []).append(index)
    places = []
    for members in slots.values():
        names = {elements[index].text for index in members}
        usual, count = Counter(draft.labels[index] for index in members).most_common(1)[0]
        # Flat addresses don't tell a list of films from the list of theatres after it.
        href = elements[members[0]].href
        is_flat = bool(href) and urlsplit(href).path.count("/") < 2 and "?" not in href
        sounding = sum(_sounds_like_a_place(name) and name not in films for name in names)
        if sounding * 2 >= len(names) > 1 and any(draft.labels[index] == {Label.MOVIE} for index in members):
            places += members
        elif kind := _name_over_times(draft, members):
            for index in members:
                draft.set(index, kind)
        elif (
            usual & _NAMES
            and count * 3 >= len(members) * 2
            and (href or 0 < elements[members[0]].heading < 7)
        ):
            for index in members:
                is_a_place = draft.labels[index] >= {Label.THEATRE, Label.CITY}
                if not (is_a_place or (is_flat and draft.labels[index])):
                    draft.labels[index] = usual
    for index in draft.having(Label.THEATRE) if places and draft.having(Label.TIME) else ():
        text = elements[index].text
        if draft.labels[index] == {Label.THEATRE} and not (
            _PLACE_WORD.search(text) or text in draft.directory.theatres
        ):
            draft.set(index, Label.MOVIE)  # the two kinds were taken for each other
    for index in places:
        draft.set(index, Label.THEATRE)


def _name_over_times(draft: _Draft, members: list[int]) -> Label | None:
    """Like headings, each over times of its own, are all names if one is: else it would get their times.

    Over selects of times they are films unless something says otherwise, as no slot model reads those.
    """
    found = frozenset().union(*(draft.labels[index] for index in members))
    kinds, times = found & _NAMES, draft.having(Label.TIME)
    if not kinds and members[1:] and times and all(draft.elements[index].options for index in times):
        texts = [draft.elements[index].text for index in members]
        is_other = any(date_in(text, ANY_DAY) or text in draft.directory.theatres for text in texts)
        kinds = frozenset(() if is_other or draft.having(Label.MOVIE) else {Label.MOVIE})
    if len(kinds) != 1 or found & {Label.DATE, Label.CITY, Label.FORMAT, Label.TIME}:
        return None
    sections = pairwise([*members, len(draft.elements)])
    is_over_times = all(any(start < index < end for index in times) for start, end in sections)
    return min(kinds) if is_over_times and 1 < draft.elements[members[0]].heading < 7 else None


def _known_names_are_names(draft: _Draft) -> None:
    """What the crawl found to be a name is one, of that kind; what it found to be none is not."""
    directory = draft.directory
    is_a_list = not draft.having(Label.TIME, Label.CODE, *_BUYING)
    for index, element in enumerate(draft.elements):
        text, own = element.text.partition(" · ")[0], draft.labels[index]
        known = {Label.MOVIE} if text in directory.films else set()
        known |= {Label.THEATRE} if text in directory.theatres else set()
        is_home = element.href and (known or own & _NAMES) and urlsplit(element.href)[2:5] == ("/", "", "")
        if element.heading and Label.MOVIE not in own and _THIS_ERA.search(text):
            draft.remove(index, Label.THEATRE)  # it heads a week or a month
        elif is_home or (own and not known and (text in directory.decoys or SITE_WORDS.fullmatch(text))):
            draft.remove(index, *_NAMES)
        elif len(known) == 1 and not own & known and text not in directory.cities:
            is_listed = element.href and is_a_list and element.region in ("", "main")
            is_masthead = element.heading == 1 and (len(directory.theatres) < 2 or element.region == "header")
            is_title = 0 < element.heading < 7 and (Label.MOVIE in known or not is_masthead)
            if own <= _NAMES | {Label.CITY} and (own or is_listed or is_title):
                draft.set(index, *known)


def _a_filter_has_a_button(draft: _Draft) -> None:
    """The one button of a GET form that chooses a day or a name, or that searches, sends it."""
    elements = draft.elements
    if draft.having(Label.CODE, *_BUYING):
        return
    for index, element in enumerate(elements):
        if element.input_type == "date":
            draft.set(index, Label.DATE)
        elif element.options and not draft.labels[index] and _ASKS_FOR_A_FILM.fullmatch(element.options[0]):
            draft.set(index, Label.MOVIE)
    choosers = (elements[index] for index in draft.having(*_NAMES, Label.CITY, Label.DATE, Label.SEARCH))
    for form in {each.form for each in choosers if each.kind in ("select", "field")} - {-1}:
        buttons = [
            index for index, each in enumerate(elements) if each.form == form and each.kind == "button"
        ]
        if len(buttons) == 1 and draft.page.forms[form].method == "get":
            draft.set(buttons[0], Label.APPLY)


def _the_next_page_follows_this_one(draft: _Draft) -> None:
    """It has the next number, week or month. Any other needs words or an address that say so."""
    here = draft.page.url
    for index, element in enumerate(draft.elements):
        own = draft.labels[index]
        if own <= {Label.OPEN, Label.NEXT} and paging.has_the_next_number(element, here):
            draft.set(index, Label.NEXT)
        elif Label.NEXT in own and not paging.may_go_on(element, here):
            draft.remove(index, Label.NEXT)
        elif paging.offers_periods(element):
            draft.set(index)
    periods = paging.other_periods(draft.elements, here)
    following = paging.next_period(periods, here)
    for index, period in periods.items():
        draft.set(index, *[Label.NEXT] * (period == following))


def _known_links_lead_to_lists(draft: _Draft) -> None:
    """A day or a town does so only on a page that offers nothing else."""
    is_a_menu = not draft.having(Label.TIME, *_NAMES)
    for index, element in enumerate(draft.elements):
        label, own = draft.directory.signposts.get(element.href), draft.labels[index]
        if label and (not own or (is_a_menu and own <= {Label.CITY, Label.DATE, Label.OPEN})):
            draft.labels[index] |= {label}


RULES = (
    _warnings_need_their_words,
    _a_form_of_times_is_a_picker,
    _the_last_sum_called_a_total_is_it,
    _a_step_has_one_way_forward,
    _only_a_receipt_has_a_code,
    _a_slot_names_one_kind,
    _known_names_are_names,
    _a_filter_has_a_button,
    _the_next_page_follows_this_one,
    _known_links_lead_to_lists,
)
