"""A layout's phrases, and its way of writing dates, times and money."""

import datetime as dt
import re
import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from sitemirror.catalogue import MONTHS, STANDARD, WEEKDAYS, Film, Showing
from sitemirror.layouts.layout import Layout
from sitemirror.money import write_money
from sitemirror.orders import Order
from sitemirror.pages import OrderPage

_WORDING = tomllib.loads((files(__package__) / "wording.toml").read_text("utf-8"))
FORMATS: Mapping[str, list[str]] = _WORDING["formats"]
PHRASES: Mapping[str, list[str]] = _WORDING["phrases"]
DECOYS: Mapping[str, list[str]] = _WORDING["decoys"]
_CHECKOUT = tomllib.loads((files(__package__) / "checkout.toml").read_text("utf-8"))
CHECKOUT_PHRASES: Mapping[str, list[str]] = _CHECKOUT["phrases"]
UNSEEN_PHRASES: Mapping[str, list[str]] = _CHECKOUT["unseen"]
TYPE_NAMES: Mapping[str, Mapping[str, list[str]]] = _CHECKOUT["types"]

SCREEN_NUMBER = 3  # anything longer is a name, such as Studio
# A phrase's placeholders are named for the roles that they give it, but for these.
PLACEHOLDER_ROLES = {"count": "tickets"} | dict.fromkeys(
    ("query", "page", "pages", "step", "steps", "minutes", "wanted", "type", "age", "next", "row", "number"),
    "",
)


class Text(NamedTuple):
    """The words of one text node or control, and its true roles, separated by spaces."""

    words: str
    roles: str = ""

    def also(self, role: str) -> "Text":
        return Text(self.words, f"{self.roles} {role}".strip())


def join(separator: str, texts: Iterable[Text]) -> Text:
    present = [text for text in texts if text.words]
    roles = " ".join([text.roles for text in present if text.roles])
    return Text(separator.join([text.words for text in present]), roles)


class Words:
    def __init__(self, layout: Layout, phrases: Mapping[str, str] | None = None) -> None:
        self.layout = layout
        self.phrases = phrases or (
            _choose(PHRASES, layout.wording)
            | _choose(CHECKOUT_PHRASES, layout.checkout.wording)
            | (_choose(UNSEEN_PHRASES, layout.checkout.wording) if layout.checkout.unseen else {})
        )

    def say(self, phrase: str, role: str = "", /, **values: object) -> Text:
        template = self.phrases[phrase]
        if not values:
            return Text(template, role)
        return Text(template.format_map(values), f"{role} {_roles_in(template)}".strip())

    def date(self, day: dt.date) -> str:
        return _write_date(self.layout.date_format, day)

    def tab(self, day: dt.date, today: dt.date) -> str:
        written = _write_date(self.layout.tab_format, day)
        ahead = (day - today).days
        if self.layout.relative_days == "none" or ahead not in (0, 1):
            return written
        relative = ("Today", "Tomorrow")[ahead]
        return relative if self.layout.relative_days == "instead" else f"{relative}, {written}"

    def time(self, time: dt.time) -> str:
        return _write_time(self.layout.time_format, time)

    def money(self, amount: Decimal, currency: str) -> str:
        return write_money(amount, currency, self.layout.money_format)

    def format(self, format: str) -> str:
        if format == STANDARD:
            return self.phrases["standard"]
        return " ".join([_format_word(word) for word in format.split()])

    def tickets(self, count: int) -> str:
        return f"{count} {self.phrases['ticket']}{'' if count == 1 else 's'}"

    def seats(self, names: Iterable[str]) -> str:
        rows = [(name, name.rstrip("0123456789")) for name in names]
        return ", ".join(
            self.say("listed_seat", row=row, number=name[len(row) :]).words for name, row in rows
        )

    def notes(self, what: Showing | Order) -> str:
        """The screen and the access, where listings give them."""
        access = what.access if isinstance(what, Showing) else ()
        return ", ".join(filter(None, [self.screen(what.screen), *map(str.capitalize, access)]))

    def showing(self, showing: Showing) -> dict[str, str]:
        """Its values by role, to fill phrases with."""
        place = {"movie": showing.film.title, "theatre": showing.theatre.name, "city": showing.theatre.city}
        return place | self._screening(showing)

    def order(self, order: Order) -> dict[str, str]:
        place = {"movie": order.movie, "theatre": order.theatre, "city": order.city}
        return place | self._screening(order) | self.amounts(order, order.tickets)

    def change(self, page: OrderPage) -> str:
        if not page.refused:
            return self.news(page.order)
        cause = "its tickets have been used" if page.order.admitted else "the showing has started"
        return f"It is too late to cancel this order: {cause}. Please ask at the box office."

    def news(self, order: Order) -> str:
        """What new listings did to the order's showing, if anything."""
        if order.state == "removed":
            return "This showing is no longer listed. Please ask the theatre, or cancel."
        if order.state == "moved":
            when = f"{self.time(order.time)} on {self.date(order.day)} ({self.format(order.format)})"
            return (
                f"This showing has moved to {when}. Your seats are held for it. It was {self.earlier(order)}."
            )
        renamed = order.stands and order.was and order.was["movie"] != order.movie and order.was["movie"]
        return f"The film was listed as {renamed} when you booked." if renamed else ""

    def earlier(self, order: Order) -> str:
        """Its time when it was sold, and whatever else was different."""
        now, was = order.particulars(), order.was or order.particulars()
        others = {name: was[name] for name in ("movie", "theatre")} | {
            "format": self.format(was["format"]),
            "screen": self.screen(was["screen"]),
            "seats": " ".join(was["seats"]),
        }
        time, day = dt.time.fromisoformat(was["time"]), dt.date.fromisoformat(was["date"])
        when = f"{self.time(time)} on {self.date(day)}"
        return ", ".join([when, *(text for name, text in others.items() if text and was[name] != now[name])])

    def screen(self, name: str) -> str:
        return f"Screen {name}" if 0 < len(name) <= SCREEN_NUMBER else name

    def amounts(self, what: Showing | Order, count: int) -> dict[str, str]:
        total = self.money(what.price * count, what.currency)
        return {"count": str(count), "tickets": self.tickets(count), "total": total}

    def _screening(self, what: Showing | Order) -> dict[str, str]:
        return {
            "date": self.date(what.day),
            "time": self.time(what.time),
            "format": self.format(what.format),
            "price": self.money(what.price, what.currency),
        }

    def fact(self, film: Film, name: str) -> str:
        if name != "runtime":
            return str(getattr(film, name))
        if not film.runtime:
            return ""
        hours, minutes = divmod(film.runtime, 60)
        template = self.layout.runtime_format if hours else "{total} min"
        return template.format(hours=hours, minutes=minutes, total=film.runtime)


def _choose(phrases: Mapping[str, list[str]], seed: int) -> dict[str, str]:
    draw = Random(seed).random
    return {name: options[int(draw() * len(options)) if seed else 0] for name, options in phrases.items()}


def _format_word(word: str) -> str:
    return word.upper() if re.fullmatch(r"imax|xd|rpx|vip|\dd.?", word) else word.capitalize()


@cache
def _roles_in(template: str) -> str:
    roles = [PLACEHOLDER_ROLES.get(name, name) for name in re.findall(r"{(\w+)}", template)]
    return " ".join(role for role in roles if role)


@lru_cache(maxsize=8192)
def _write_date(template: str, day: dt.date) -> str:
    weekday, month = WEEKDAYS[day.weekday()], MONTHS[day.month - 1]
    ending = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return template.format(
        weekday=weekday,
        wd=weekday[:3],
        WD=weekday[:3].upper(),
        month=month,
        mon=month[:3],
        MON=month[:3].upper(),
        d=day.day,
        dd=f"{day.day:02}",
        dth=f"{day.day}{ending}",
        m=day.month,
        mm=f"{day.month:02}",
        yyyy=day.year,
    )


@lru_cache(maxsize=8192)
def _write_time(template: str, time: dt.time) -> str:
    hour, half = time.hour % 12 or 12, "p" if time.hour >= 12 else "a"
    return template.format(
        h=hour,
        hh=f"{hour:02}",
        HH=f"{time.hour:02}",
        mm=f"{time.minute:02}",
        p=half,
        pm=f"{half}m",
        PM=f"{half.upper()}M",
    )
