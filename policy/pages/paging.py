"""What a link's words and address say of where it turns to: the next page, or another week or month."""

import re
from urllib.parse import parse_qsl, urlsplit

from policy.pages.values import ANY_DAY, date_in
from worker.page import Element

_PAGE_PARAMETERS = ("page", "p", "pg")
_GOES_ON = re.compile(r"(?i)\b(next|more|later|further|following|all)\b|[\d>›»→]|^\W*$")
_NUMBERED = re.compile(r"[/=-]\d{1,4}(?:[/&.]|$)")
_PERIOD = re.compile(r"(?i)(20\d\d)-(w?)(\d\d?)")
_WEEK = re.compile(r"(?i)\b(?:week|wk|k?w) ?\d")
_TO = re.compile(r"[–—]| - | to ")

Period = tuple[int, int]  # a year, and a week or a month of it


def may_go_on(link: Element, here: str) -> bool:
    """Whether anything bears out that it leads to the rest of this list."""
    there = urlsplit(link.href)
    stays = not link.href or there.path == urlsplit(here).path
    is_numbered = any(map(_NUMBERED.search, (there.path, there.query)))
    return stays or is_numbered or bool(_GOES_ON.search(link.text))


def has_the_next_number(link: Element, here: str) -> bool:
    if "?" not in link.href:
        return False
    there, now = urlsplit(link.href), urlsplit(here)
    asked, query = dict(parse_qsl(there.query)), dict(parse_qsl(now.query))
    name = next((name for name in _PAGE_PARAMETERS if asked.get(name, "").isdecimal()), "")
    number = query.get(name, "1")
    is_comparable = bool(name) and there.path == now.path and number.isdecimal()
    return is_comparable and asked[name] == str(int(number[:9]) + 1)


def period_of(url: str) -> Period | None:
    """From an ISO week or month in the query, as in `?date=2027-W3` or `?month=2027-01`."""
    values = (value for _, value in parse_qsl(urlsplit(url).query)) if "=20" in url else ()
    found = next(filter(None, map(_PERIOD.fullmatch, values)), None)
    return found and (int(found[1]), int(found[3]))


def other_periods(elements: tuple[Element, ...], here: str) -> dict[int, Period]:
    """The links to this same page in another week or month."""
    periods = {index: period for index, each in enumerate(elements) if (period := period_of(each.href))}
    now, path = period_of(here), urlsplit(here).path
    return {
        index: period
        for index, period in periods.items()
        if period != now and urlsplit(elements[index].href).path == path
    }


def next_period(periods: dict[int, Period], here: str) -> Period | None:
    """A page whose address names no period is the present one, between at most one each way."""
    others, now = set(periods.values()), period_of(here)
    if now:
        return min((period for period in others if period > now), default=None)
    return max(others) if 0 < len(others) <= 2 else None


def offers_periods(select: Element) -> bool:
    """Weeks are no days, although each names some."""
    return any(_is_a_week(text) for text in select.options[-1:] if date_in(text, ANY_DAY))


def _is_a_week(text: str) -> bool:
    ends = [each for each in _TO.split(text) if date_in(each, ANY_DAY) and re.search(r"\d", each)]
    return len(ends) == 2 or bool(_WEEK.search(text))
