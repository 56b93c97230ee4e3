"""Draws a layout at random, so that no one arrangement or wording can be learnt by heart."""

from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from sitemirror.layouts.layout import Layout
from sitemirror.layouts.words import FORMATS

Option = TypeVar("Option")
Choices = dict[str, Any]

# The home, film and theatre pages, with a weight. Each set leads to every showing.
ROUTES = {
    ("films", "schedule", "schedule"): 5,
    ("films", "schedule", "none"): 5,
    ("both", "schedule", "schedule"): 2,
    ("menu", "schedule", "schedule"): 1,
    ("theatres", "schedule", "schedule"): 1,
    ("theatres", "none", "schedule"): 3,
    ("theatres", "theatres", "schedule"): 2,
    ("films", "theatres", "schedule"): 1,
    ("films", "drill", "none"): 2,
    ("films", "drill", "drill"): 1,
    ("theatres", "drill", "drill"): 2,
    ("schedule", "none", "none"): 1,
    ("schedule", "schedule", "none"): 1,
}
MONEY = (*[("USD", "sign")] * 4, *[("GBP", "sign")] * 2, ("USD", "bare"), ("USD", "code"))
FACT_STYLES = ("definitions", "table", "captioned", "inline", "joined", "bare")


class Dice(Random):
    def odds(self, chance: float) -> bool:
        return self.random() < chance

    def one(self, *options: Option) -> Option:
        return options[int(self.random() * len(options))]


def random_layout(seed: int) -> Layout:
    dice = Dice(f"layout {seed}")
    structure = _structure(dice)
    layout = Layout(
        name=f"random-{seed}",
        **structure,
        **_lists(dice),
        **_showtimes(dice, structure["dates"]),
        **_buying(dice),
        **_wording(dice),
        **_surroundings(dice),
    )
    return replace(layout, recount=dice.odds(0.12), switcher=dice.odds(0.25), **_picker(dice, layout))


def _picker(dice: Dice, layout: Layout) -> Choices:
    if layout.dates == "grid" or not dice.odds(0.15):
        return {}
    states_the_day = layout.dates == "all" and not layout.date_first and dice.odds(0.7)
    return {
        "picker": dice.one("select", "radios"),
        "picker_count": dice.odds(0.4),
        "rows": False,
        "inlined": int(states_the_day),
    }


def _structure(dice: Dice) -> Choices:
    home, film_page, theatre_page = dice.choices(list(ROUTES), list(ROUTES.values()))[0]
    dates = dice.one("tabs", "tabs", "tabs", "select", "select", "pages", "all", "all", "all", "grid")
    if film_page == "drill" and dice.odds(0.4):
        dates = "pages"
    paged = dice.odds(0.55)
    per_page = dice.one(2, 3, 4) if dates in ("all", "grid") or home == "schedule" else dice.one(5, 8, 12)
    return {
        "home": home,
        "film_page": film_page,
        "theatre_page": theatre_page,
        "nav": home == "menu" or dice.odds(0.65),
        "search": "none" if film_page == "none" else dice.one("none", "none", "home", "everywhere"),
        "suggest": dice.odds(0.4),
        "search_button": dice.odds(0.75),
        "city_filter": dice.one("none", "none", "links", "select"),
        "list_size": dice.one(6, 8, 10, 12, 18) if paged else 0,
        "schedule_size": per_page if paged else 0,
        "dates": dates,
        "days_shown": dice.one(4, 5, 7, 7) if dates == "grid" else dice.one(5, 7, 7, 14, 14, 14),
        "empty_days": dice.odds(0.4),
        "day_heading": dates == "pages" or dice.odds(0.4),
    }


def _lists(dice: Dice) -> Choices:
    return {
        "lists": dice.one("cards", "items", "items", "flat", "table"),
        "names": dice.one("link", "link", "link", "card", "details"),
        "film_facts": tuple(
            dice.sample(("genre", "rating", "runtime", "released", "score"), dice.randint(0, 3))
        ),
        "place": dice.one("beside", "beside", "bracket", "comma", "heading"),
        "addresses": dice.odds(0.4),
        "join_facts": dice.odds(0.5),
    }


def _showtimes(dice: Dice, dates: str) -> Choices:
    schedule = dice.one("cards", "cards", "lists", "flat", "definitions", "table", "table")
    showtime = dice.one("link", "link", "link", "button", "book_link", "book_link", "book_button")
    if dates == "grid":
        showtime = dice.one("link", "link", "button")
    rows = dates != "grid" and (showtime.startswith("book") or dice.odds(0.3))
    return {
        "schedule": schedule,
        "date_first": dice.odds(0.4),
        "inlined": dice.one(1, 2, 3) if schedule == "table" else dice.one(0, 0, 1, 2) if rows else 0,
        "formats": dice.one("heading", "beside", "text"),
        "hide_standard": dice.odds(0.45),
        "showtime": showtime,
        "rows": rows,
        "join_showing": dice.odds(0.5),
        "prices": dice.odds(0.5 if rows else 0.1),
        "seats": dice.odds(0.3 if rows else 0.05),
        "sold_out": dice.one("text", "text", "beside", "disabled"),
        "linked_headings": dice.odds(0.5),
    }


def _buying(dice: Dice) -> Choices:
    return {
        "count": dice.one(
            "select", "select", "select", "typed", "typed", "typed", "stepper", "stepper_links"
        ),
        "first_count": dice.one(1, 1, 1, 2, 0),
        "count_units": dice.odds(0.3),
        "count_method": dice.one("get", "get", "post"),
        "limit": dice.one(10, 10, 10, 10, 8, 6),
        "details": dice.one(*FACT_STYLES),
        "summary": dice.one(*FACT_STYLES),
        "sentences": dice.one("none", "none", "some", "some", "all"),
    }


def _wording(dice: Dice) -> Choices:
    date_format = dice.choice(FORMATS["date"])
    return {
        "wording": dice.randrange(1, 2**31),
        "date_format": date_format,
        "tab_format": dice.one(date_format, dice.choice(FORMATS["tab"])),
        "relative_days": dice.one("none", "none", "none", "beside", "instead"),
        "time_format": dice.choice(FORMATS["time"]),
        **dict(zip(("currency", "money_format"), dice.choice(MONEY), strict=True)),
        "runtime_format": dice.choice(FORMATS["runtime"]),
        "separator": dice.choice(FORMATS["separator"]),
    }


def _surroundings(dice: Dice) -> Choices:
    classes = dice.one("styled", "random", "random", "none", "none")
    bare = classes == "none" and dice.odds(0.7)
    return {
        "cookies": dice.one("none", "none", "none", "none", "top", "bottom", "modal"),
        "cookie_method": dice.one("link", "post", "post"),
        "promotions": dice.one(0, 0, 1, 1, 2),
        "newsletter": dice.odds(0.2),
        "footer_lines": dice.one(0, 0, 1, 2, 4),
        "related": dice.odds(0.15),
        "breadcrumbs": dice.odds(0.25),
        "classes": classes,
        "markup_seed": dice.randrange(1, 2**31),
        "landmarks": not bare and dice.odds(0.75),
        "plain_current": bare or dice.odds(0.25),
        "headings": dice.odds(0.85),
        "input_buttons": dice.odds(0.25),
        "theme": "",
        "posters": False,
    }
