"""Measures the reader on saved pages of real cinemas, also on designs that it never trained on."""

import time
from collections.abc import Callable, Sequence
from statistics import fmean, median
from urllib.parse import unquote

from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reader import Reader
from policy.pages.reading import Labeller, Labels, Reading
from policy.pages.scopes import Anchors
from policy.pages.slot_features import Slots
from policy.pages.values import ANY_DAY, date_in, is_no_start
from policy.training.real_pages import RealPage, TrueShowing, plain_title, same_title
from policy.training.slots import Example, SlotSettings, real_examples, train_slot_model
from worker.page import Page

Key = tuple[str, str, str]  # date, time, plain title
Found = dict[Key, str]  # with the booking link
_LONGEST_VALUE = 45  # characters


def found_on(real: RealPage, label: Labeller) -> Found:
    reading = Reading(real.page, label(real.page, Directory()), Directory(), real.today)
    found: Found = {}
    for showing in reading.showings("", "", str(real.today)):
        key = showing.date, showing.time, plain_title(showing.movie)
        found[key] = found.get(key) or unquote(showing.url)
    return found


def by_rule(page: Page, directory: Directory) -> Labels:
    """The baseline: short times and dates, and the most prominent varied slot that titles most of them."""
    slots, elements = Slots(page, directory), page.elements
    short = {index for index, text in enumerate(slots.texts) if len(text) <= _LONGEST_VALUE}
    times = [
        i for i in slots.clocks if i in short and not is_no_start(elements[i].text, elements[i - 1].text)
    ]
    dates = {index for index in short if date_in(slots.texts[index], ANY_DAY)}
    anchors, values = Anchors(elements, times), dates.union(times)

    def merit(own: list[int]) -> tuple[bool, bool, bool, int, int]:
        owners = anchors.attach(own)
        names = len({slots.texts[note] for note in owners.values()})
        level = elements[own[0]].heading
        is_set_off = bool(level or elements[own[0]].href)
        return len(owners) * 2 > len(times), is_set_off, names > 1, -(level or 7), names

    titles = set(max((own for own in slots.members if values.isdisjoint(own)), key=merit, default=()))
    held = ((Label.TIME, set(times)), (Label.DATE, dates), (Label.MOVIE, titles))
    return tuple(frozenset(label for label, own in held if index in own) for index in range(len(elements)))


def _paired(found: set[Key], showings: Sequence[TrueShowing]) -> dict[Key, Key]:
    """One to one, equal titles first."""
    truth = {(each.date, each.time, each.film) for each in showings}
    pairs, left = {key: key for key in found & truth}, sorted(truth - found)
    for key in sorted(found - truth):
        if match := next(
            (each for each in left if each[:2] == key[:2] and same_title(each[2], key[2])), None
        ):
            pairs[key] = match
            left.remove(match)
    return pairs


def figures(pages: Sequence[RealPage], label_for: Callable[[RealPage], Labeller]) -> dict[str, float]:
    """Each site's F1, its pages pooled; for each language, their mean and the share of right links."""
    sites: dict[tuple[str, str], list[int]] = {}
    links: dict[str, list[bool]] = {}
    for real in pages:
        found = found_on(real, label_for(real))
        pairs = _paired(set(found), real.showings)
        excused = _paired(found.keys() - pairs, real.hidden)
        bookings: dict[Key, set[str]] = {}
        for each in real.showings:
            bookings.setdefault((each.date, each.time, each.film), set()).update(
                {unquote(each.booking)} - {""}
            )
        counts = sites.setdefault((real.language, real.site), [0, 0])
        counts[0] += 2 * len(pairs)
        counts[1] += len(found) - len(excused) + len(bookings)
        known = (found[ours] in bookings[true] for ours, true in pairs.items() if bookings[true])
        links.setdefault(real.language, []).extend(known)
    result = {site: right / max(all, 1) for (_, site), (right, all) in sites.items()}
    for language, right in links.items():
        result[f"f1_{language}"] = fmean(result[site] for own, site in sites if own == language)
        result[f"link_accuracy_{language}"] = sum(right) / max(len(right), 1)
    return {name: round(value, 3) for name, value in result.items()}


def median_cpu_seconds(pages: Sequence[RealPage], reader: Reader) -> float:
    """From a Page to its showings. Call it first, before anything of these pages is cached."""
    spent = []
    for real in pages:
        start = time.process_time()
        found_on(real, reader.label)
        spent.append(time.process_time() - start)
    return round(median(spent), 3)


def with_families_left_out(
    pages: Sequence[RealPage], reader: Reader, drawn: Sequence[Example], settings: SlotSettings, folds: int
) -> dict[str, float]:
    """Each page is read by a slot model trained afresh without its family. Families share `folds` models."""
    families = sorted({real.family for real in pages})
    fold_of = {family: number % folds for number, family in enumerate(families)}
    examples = [(fold_of[real.family], each) for real in pages for each in real_examples(real)]
    readers = {
        fold: Reader(
            reader.elements, train_slot_model(drawn, [e for own, e in examples if own != fold], settings, 0)
        )
        for fold in set(fold_of.values())
    }
    return figures(pages, lambda real: readers[fold_of[real.family]].label)
