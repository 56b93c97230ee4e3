"""Saved pages of real cinemas with their true showings, and what those say about each page's slots."""

import json
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from policy.language.names import format_named
from policy.pages.labels import Label
from policy.pages.saved import SavedPageError, load_page
from policy.pages.scopes import Anchors
from policy.pages.slot_features import Slots
from policy.pages.slot_model import HOLDS
from policy.pages.values import (
    ANY_DAY,
    amounts_in,
    date_in,
    is_no_start,
    is_only_a_date,
    time_in,
    without_date,
)
from worker.page import Page

MOSTLY = 0.75
UNKNOWN = -1
FEW = 3  # so few times may match true ones by chance
LONGEST_LINE = 50  # characters


@dataclass(frozen=True, slots=True)
class TrueShowing:
    film: str  # as `plain_title` gives it
    date: str
    time: str
    booking: str


@dataclass(frozen=True, slots=True)
class RealPage:
    site: str
    family: str  # of designs
    language: str
    today: date
    page: Page
    showings: tuple[TrueShowing, ...]
    hidden: tuple[TrueShowing, ...]  # in the markup but not displayed, so neither right nor wrong


def load_real_pages(folder: Path) -> list[RealPage]:
    """Raises SavedPageError, naming the file at fault."""
    pages = []
    for path in sorted(folder.glob("*/truth.json")):
        try:
            site = json.loads(path.read_text(encoding="utf-8-sig"))
            for each in site["pages"]:
                shown, hidden = (
                    tuple(
                        TrueShowing(plain_title(one["film"]), one["date"], one["time"], one["booking"] or "")
                        for one in showings
                    )
                    for showings in (each["showings"], each.get("hidden_showings", ()))
                )
                page, today = (
                    load_page(path.parent / each["file"], each["url"]),
                    date.fromisoformat(each["captured"]),
                )
                pages.append(
                    RealPage(site["site"], site["family"], site["language"], today, page, shown, hidden)
                )
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise SavedPageError(f"cannot use {path}: {type(error).__name__}: {error}") from error
    if not pages:
        raise SavedPageError(f"{folder} has no SITE/truth.json that lists a page")
    return pages


def plain_title(title: str) -> str:
    """Without case, accents, punctuation, bracketed notes, or a certificate or format at its end."""
    letters = unicodedata.normalize("NFKD", title.casefold())
    text = "".join(each for each in letters if not unicodedata.combining(each) and each not in "'’")
    words = re.findall(r"[^\W_]+", re.sub(r"\([^)]*\)|\[[^]]*\]", " ", text)) or re.findall(r"[^\W_]+", text)
    return re.sub(r"(?: (?:[23]d|imax|(?:35|70)mm|u|pg|12a|15|18|tbc))+$", "", " ".join(words))


def same_title(one: str, other: str) -> bool:
    """Of two plain titles, one stands inside the other and is at least half as long."""
    short, long = sorted((one, other), key=len)
    return f" {short} " in f" {long} " and 2 * len(short) >= len(long)


def slot_truth(real: RealPage, slots: Slots) -> tuple[list[int], np.ndarray]:
    """The page's showtimes, and for each slot whether it holds each of HOLDS, or UNKNOWN.

    A slot holds the titles if, taken for them, it gives mostly true showings; likewise the dates.
    """
    elements, showings = real.page.elements, (*real.showings, *real.hidden)
    at: dict[str, list[TrueShowing]] = {}
    for showing in showings:
        at.setdefault(showing.time, []).append(showing)
    clocks = {index: time_in(elements[index].text) for index in slots.clocks}
    films = {showing.film for showing in showings}
    bookings = {showing.booking for showing in showings} - {""}
    truth = np.zeros((len(slots.members), len(HOLDS)), np.int8)
    times = []
    for row, own in zip(truth, slots.members, strict=True):
        timed = [index for index in own if index in clocks]
        if _mostly([clocks[index] in at for index in timed]):
            text = elements[timed[0]].text
            row[0] = len(timed) > FEW or not (len(text) > LONGEST_LINE or is_no_start(text, ""))
            times += timed * row[0]
    anchors = Anchors(elements, sorted(times))

    def is_title(time: int, note: int) -> bool:
        text = plain_title(slots.texts[note])
        shown = (each.film for each in at.get(clocks[time], ()))
        return any(film in text if time == note else same_title(film, text) for film in shown)

    for row, own in zip(truth, slots.members, strict=True):
        texts = [slots.texts[index] for index in own]
        dated = [index for index in own if _is_a_day(slots.texts[index], index in clocks)]
        dated *= len(dated) * 3 > len(own)
        titles = anchors.attach(own).items()
        is_titled = _mostly([is_title(*pair) for pair in titles])
        is_exact = _mostly([time == note or plain_title(slots.texts[note]) in films for time, note in titles])
        days = [
            any(each.date == date_in(slots.texts[note], real.today) for each in at.get(clocks[time], ()))
            for time, note in anchors.attach(dated).items()
        ]
        is_tabs = len(dated) > 2 and len(dated) * 2 > len(own) and not _mostly(days)
        holds = {
            Label.MOVIE: is_titled
            and (1 if is_exact and elements[own[0]].tag not in ("i", "em") else UNKNOWN),
            Label.DATE: UNKNOWN if is_tabs and elements[own[0]].kind != "text" else _mostly(days),
            Label.FORMAT: UNKNOWN * any(len(text) < 40 and bool(format_named(text)) for text in texts),
            Label.PRICE: UNKNOWN * any(map(amounts_in, texts)),
            Label.BOOK: _mostly([elements[index].href in bookings for index in own]),
        }
        if not bookings and elements[own[0]].kind != "text":
            holds[Label.BOOK] = UNKNOWN
        row[1:] = [holds.get(label, 0) for label in HOLDS[1:]]
    return sorted(times), truth


def _is_a_day(text: str, has_a_time: bool) -> bool:
    """Not "Join today", nor a run from one day to another."""
    is_short = has_a_time or (len(text) <= LONGEST_LINE and without_date(text).count("·") < 2)
    return (
        is_short and bool(date_in(text, ANY_DAY)) and (is_only_a_date(text) or bool(re.search(r"\d", text)))
    )


def _mostly(flags: Collection[bool]) -> bool:
    return bool(flags) and sum(flags) >= MOSTLY * len(flags)
