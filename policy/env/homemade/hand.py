"""One imagined author's habits of wording and markup.

Text carries its true labels as private-use characters, so that they stay with it however tags cut it up.
"""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from html import escape
from random import Random
from typing import TypeVar

from policy.env.homemade.phrases import fill, made_up, name, phrases, settle
from policy.pages.labels import Label
from sitemirror.pools import film_pool

Item = TypeVar("Item")
Values = Mapping[str, str]
MARKS = {label.value: chr(0xE000 + number) for number, label in enumerate(Label)}
_DASHES = (" - ", " – ", " — ", " · ", " | ", " / ", ", ", " • ")
_CODE_SHAPES = (
    *("AA9999", "AAA-999", "AAA-9999", "XXXXXX", "XXXXXXXX", "99999", "999999", "9999", "999", "A-99999"),
    *("AA-XXXX", "XXXX-XXXX", "xxxxxxxx", "AAAAAA", "AAA-9999-9999", "A9999", "AA-99", "AAAA9", "9999-999"),
    *("aaaaa-9999", "AA/9999", "A99A", "AAA_99999", "xxxxxxxx-xxxx", "AAAAA-9"),
)
_CODE_LETTERS = {
    "A": string.ascii_uppercase,
    "9": string.digits,
    "X": string.ascii_uppercase + string.digits,
    "x": "0123456789abcdef",
    "a": string.ascii_lowercase,
}
_PLAIN_CLASSES = ("item", "row", "box", "card", "entry", "info", "btn", "note", "small", "title", "meta")


def _marks(roles: str) -> str:
    return "".join(MARKS[role] for role in roles.split())


class Hand:
    def __init__(self, seed: int) -> None:
        rng = self.rng = Random(f"homemade {seed}")
        self._habits: dict[str, float] = {}
        self._wordings: dict[str, str] = {}
        self._classes: dict[str, str] = {}
        self.brand = name("brand", rng)
        self.today = datetime(2025, 1, 1) + timedelta(rng.randrange(2000))
        self.films = [self._film() for _ in range(rng.choice((1, 2, 3, 3, 4, 4, 5, 6, 8)))]
        cities = [name("city", rng) for _ in range(rng.randint(1, 3))]
        self.theatres = [
            {"theatre": name("theatre", rng), "city": rng.choice(cities), "address": name("address", rng)}
            for _ in range(rng.choice((1, 2, 2, 2, 3, 4)))
        ]

    def _film(self) -> Values:
        rng = self.rng
        minutes = rng.randint(70, 190)
        runtimes = ("{0} min", "{0} mins", "{0} minutes", "{1}h {2}m", "{1} hr {2} min", "{0}'", "{0}m")
        return {
            "movie": rng.choice(film_pool(False)).title if rng.random() < 0.4 else name("movie", rng),
            "genre": name("genre", rng),
            "rating": name("rating", rng),
            "runtime": self.habit("runtime", runtimes).format(minutes, *divmod(minutes, 60)),
            "director": name("person", rng),
            "cast": ", ".join(name("person", rng) for _ in range(rng.randint(2, 3))),
            "released": str(rng.randint(1930, 2030)),
            "score": self.habit("score", ("{0}.{1}/10", "{0}{1}%")).format(*divmod(rng.randint(30, 99), 10)),
            "synopsis": self.say("listings", "synopsis", fresh=True),
        }

    def habit(self, about: str, among: Sequence[Item]) -> Item:
        """A choice that the author makes the same way on every page."""
        return among[int(self._habits.setdefault(about, self.rng.random()) * len(among))]

    def does(self, what: str, chance: float) -> bool:
        return self._habits.setdefault(what, self.rng.random()) < chance

    def maybe(self, chance: float, html: str) -> str:
        return html if self.rng.random() < chance else ""

    def some(self, items: Sequence[Item], most: int) -> list[Item]:
        return self.rng.sample(list(items), min(len(items), most))

    def say(self, section: str, key: str, values: Values | None = None, *, fresh: bool = False) -> str:
        """The author's phrase for this, with its values marked. A fresh one is chosen anew each time."""
        if fresh or key not in self._wordings:
            self._wordings[key] = settle(self.rng.choice(phrases(section, key)), self.rng)

        def slot(part: str) -> str:
            if values and part in values:
                emphasis = self.habit(f"emphasis {key}", ("", "", "", "", "b", "strong", "span"))
                marked = self.value(part, values)
                return self.tag(emphasis, marked) if emphasis else marked
            return self._filler(part) or self.say(section, part, values, fresh=fresh)

        return fill(self._wordings[key], slot)

    def _filler(self, part: str) -> str:
        match part:
            case "dash":
                return self.habit("dash", _DASHES)
            case "brand":
                return escape(self.brand)
            case "number":
                return name("number", self.rng)
            case "clock":
                return self.time()
            case "money":
                return self.money(self.rng.randrange(200, 1500, 50))
            case "prose":
                return settle(self.rng.choice(phrases("listings", "prose")), self.rng).lower()
            case _:
                return ""

    def value(self, role: str, values: Values) -> str:
        return MARKS.get(role, "") + escape(values[role])

    def caption(self, role: str) -> str:
        if self.does(f"odd caption {role}", 0.06):
            return made_up(self.rng).title()
        key = f"caption {role}"
        words = self._wordings.setdefault(key, settle(self.rng.choice(phrases("captions", role)), self.rng))
        return self.habit("caption case", (words,) * 10 + (words.lower(), words.upper()))

    def day(self, ahead: int, as_tab: bool = False) -> str:
        short = as_tab and self.does("short tabs", 0.5)
        pattern = self.habit("tab" if short else "date", phrases("values", "tab" if short else "date"))
        day = (self.today + timedelta(ahead)).strftime(pattern)
        if ahead < 2 and self.does("relative days", 0.2):
            return ("Today", "Tomorrow")[ahead] + self.habit("relative", ("", f", {day}", f" ({day})"))
        return day.upper() if self.does("capital days", 0.05) else day

    def time(self) -> str:
        start = self.today + timedelta(minutes=self.rng.randrange(600, 1400, 5))
        return start.strftime(self.habit("time", phrases("values", "time")))

    def money(self, cents: int) -> str:
        amount = f"{cents / 100:.2f}"
        pattern = self.habit("money", phrases("values", "money"))
        whole = pattern != "#" and self.does("whole amounts", 0.25)
        return pattern.replace("#", amount.removesuffix(".00") if whole else amount)

    def code(self) -> str:
        return "".join(
            self.rng.choice(_CODE_LETTERS.get(each, each)) for each in self.rng.choice(_CODE_SHAPES)
        )

    def showing(self) -> dict[str, str]:
        """The values that differ from one showtime to the next."""
        rng = self.rng
        return {
            "time": self.time(),
            "format": name("odd_format" if rng.random() < 0.1 else "format", rng),
            "price": self.money(rng.randrange(500, 1800, 50)),
            "seats": str(rng.randint(1, rng.choice((9, 150)))),
            "screen": f"{self.habit('screen', ('Screen ', ''))}{rng.randint(1, 9)}",
        }

    def tag(self, tag: str, inner: str | Iterable[str], part: str = "", extra: str = "") -> str:
        """`part` is what the author would name its class after."""
        inner = inner if isinstance(inner, str) else " ".join(inner)
        return f"<{tag}{self._class(part)}{extra}>{inner}</{tag}>" if tag else inner

    def _class(self, part: str) -> str:
        if not part or not self.does("classes", 0.5):
            return ""
        names = ("", part, part, self.rng.choice(_PLAIN_CLASSES), made_up(self.rng))
        return f' class="{self._classes.setdefault(part, self.rng.choice(names))}"'

    def line(self, inner: str, part: str = "") -> str:
        tag = self.habit("line", ("p", "p", "p", "div", ""))
        return self.tag(tag, inner, part) + "<br>" * (not tag) if inner else ""

    def heading(self, depth: int, inner: str, part: str = "") -> str:
        """Depth 0 is the page's own title."""
        if self.does("no headings", 0.08) or (depth and self.does(f"no heading {depth}", 0.15)):
            return self.line(
                self.tag(self.habit("bold", ("b", "b", "strong", "font", "span", "u", "")), inner, part)
            )
        level = self.habit("top level", (1, 1, 2)) + depth + (depth > 0 and self.does("skips a level", 0.2))
        return self.tag(f"h{min(level, 6)}", inner, part)

    def href(self, kind: str, key: object = "") -> str:
        slug = re.sub(r"\W+", "-", str(key))
        styles = ("/{0}/{1}", "/{0}/{1}", "/{0}?id={1}", "/index.php?page={0}&{0}={1}", "/{0}-{1}.html")
        return self.habit("addresses", styles).format(kind, slug) if slug else f"/{kind}"

    def link(self, inner: str, href: str, role: str = "", part: str = "", extra: str = "") -> str:
        return self.tag("a", MARKS.get(role, "") + inner, part, f' href="{href}"{extra}')

    def button(self, words: str, role: str = "") -> str:
        words = MARKS.get(role, "") + re.sub(r"<[^>]*>", "", words)
        if self.does("input buttons", 0.4):
            return f'<input type="submit" value="{words}">'
        return self.tag("button", words, "button")

    def form(self, method: str, inner: Iterable[str], hidden: bool = True) -> str:
        carried = '<input type="hidden" name="id" value="1">' * hidden
        return self.tag("form", [carried, *inner], extra=f' method="{method}" action="/send"')

    def select(self, options: Iterable[str], role: str = "") -> str:
        items = "".join(f"<option>{option}</option>" for option in options)
        return f'<select class="{_marks(role)}">{items}</select>'

    def field(self, kind: str, role: str = "", extra: str = "") -> str:
        return f'<input type="{kind}" class="{_marks(role)}"{extra}>'

    def labelled(self, words: str, control: str) -> str:
        match self.habit("labels", ("around", "around", "for", "beside")):
            case "around":
                return f"<label>{words} {control}</label>"
            case "for":
                key = made_up(self.rng)
                return f'<label for="{key}">{words}</label> ' + control.replace(" ", f' id="{key}" ', 1)
            case _:
                return f"{words} {control}"

    def items(self, about: str, entries: Iterable[str]) -> str:
        """A run of like things."""
        styles = (
            ("ul", "li"),
            ("ul", "li"),
            ("ol", "li"),
            ("div", "div"),
            ("", "div"),
            ("", "p"),
            ("p", ""),
            ("", ""),
        )
        outer, inner = self.habit(f"items {about}", styles)
        return self.tag(outer, [self.tag(inner, entry, about) + "<br>" * (not inner) for entry in entries])

    def table(self, heads: Sequence[str], rows: Iterable[Sequence[str]], row_heads: bool = False) -> str:
        cell = self.habit("head cells", ("th", "th", "th", "th", "td", ""))
        head = self.tag("tr", [self.tag(cell, each) for each in heads]) if cell and heads else ""
        body = [
            self.tag(
                "tr", [self.tag("th" if row_heads and not at else "td", each) for at, each in enumerate(row)]
            )
            for row in rows
        ]
        return self.tag("table", [head, *body])

    def captioned(self, about: str, roles: Sequence[str], values: Values) -> str:
        """Values, each with its caption."""
        colon = ":" * self.does(f"colons {about}", 0.5)
        pairs = [(self.caption(role), self.value(role, values)) for role in roles]
        match self.habit(f"captions {about}", ("terms", "rows", "cells", "columns", "bold", "line", "line")):
            case "terms":
                return self.tag("dl", [f"<dt>{one}{colon}</dt><dd>{other}</dd>" for one, other in pairs])
            case "rows":
                return self.tag("table", [f"<tr><th>{one}{colon}<td>{other}" for one, other in pairs])
            case "cells":
                return self.table((), [(one + colon, other) for one, other in pairs])
            case "columns":
                return self.table([one for one, _ in pairs], [[other for _, other in pairs]])
            case "bold":
                shape = self.habit(
                    "bolded", ("<b>{}:</b> {}", "{}: <strong>{}</strong>", "<span>{}</span> {}")
                )
                return self.items(about, [shape.format(*pair) for pair in pairs])
            case _:
                return self.items(about, [f"{one}: {other}" for one, other in pairs])
