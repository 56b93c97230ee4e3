"""Lists of films and theatres, and showtimes arranged in many ways."""

from collections.abc import Sequence
from html import escape
from itertools import product

from policy.env.homemade.hand import MARKS, Hand, Values

_FACTS = ("genre", "rating", "runtime", "released", "director", "cast", "score")


def _about(hand: Hand, kind: str, values: Values, where: str) -> str:
    """What stands beside a film's or a theatre's name."""
    match hand.habit(f"about {kind} {where}", ("", "", "line", "line", "spans")):
        case "line":
            return hand.say("listings", "film_line" if kind == "movie" else "theatre_line", values)
        case "spans":
            return " ".join(hand.tag("span", hand.value(role, values), role) for role in _brief(hand, kind))
        case _:
            return ""


def _blurb(hand: Hand, kind: str) -> str:
    told = hand.does(f"describes each {kind}", 0.4 if kind == "theatre" else 0.1)
    return hand.line(hand.say("listings", f"{kind}_blurb", fresh=True)) if told else ""


def _brief(hand: Hand, kind: str) -> list[str]:
    roles = _FACTS[:4] if kind == "movie" else ("address", "city")
    return [role for role in roles if hand.does(f"lists {role}", 0.6)]


def _named(hand: Hand, kind: str, values: Values, linked: bool) -> str:
    words = hand.say("listings", f"{kind}_heading", values)
    return hand.link(words, hand.href(kind, values[kind])) if linked else words


def directory(hand: Hand, kind: str, depth: int) -> str:
    """Every film, or every theatre."""
    entries = hand.films if kind == "movie" else hand.theatres
    way = hand.habit(f"way to {kind}", ("name",) * 6 + ("opener", "opener", "both", "none"))
    style = hand.habit(f"{kind} list", ("items",) * 5 + ("cards",) * 3 + ("table", "table", "run", "select"))

    def opener(values: Values) -> str:
        link = hand.link(hand.say("listings", "open"), hand.href(kind, values[kind]), "open", "more")
        return link if way in ("opener", "both") else ""

    def title(values: Values) -> str:
        return _named(hand, kind, values, way in ("name", "both"))

    def card(values: Values) -> str:
        told = kind == "movie" and hand.does("plots in lists", 0.3)
        parts = [
            hand.heading(depth, title(values), "title"),
            hand.line(_about(hand, kind, values, "list"), "meta"),
            hand.line(hand.value("synopsis", values)) if told else "",
            _blurb(hand, kind),
            opener(values),
        ]
        if way == "name" and hand.does("links whole cards", 0.25):
            parts[0] = hand.heading(depth, _named(hand, kind, values, False), "title")
            return hand.link(" ".join(parts), hand.href(kind, values[kind]), part=kind)
        return hand.tag(hand.habit("card", ("div", "article", "section", "")), parts, kind)

    if style == "select":
        options = [f"Choose a {hand.caption(kind).lower()}"] * hand.does("prompts", 0.5)
        select = hand.select(options + [values[kind] for values in entries], kind)
        apply = hand.button(hand.say("listings", "apply"), "apply")
        return hand.form("get", [hand.labelled(hand.caption(kind), select), apply], hidden=False)
    if style == "table":
        roles = _brief(hand, kind)
        rows = [[title(each), *(hand.value(role, each) for role in roles), opener(each)] for each in entries]
        return hand.table([hand.caption(role) for role in (kind, *roles)], rows)
    if style == "cards":
        return " ".join(map(card, entries))
    if style == "run":
        return hand.line(" | ".join(_named(hand, kind, values, True) for values in entries))
    return hand.items(
        kind,
        [
            f"{hand.tag('b' * (way != 'name'), title(e))} {_about(hand, kind, e, 'list')} {opener(e)}"
            for e in entries
        ],
    )


def subject(hand: Hand, kind: str, values: Values) -> str:
    """The top of a film's or a theatre's own page."""
    rng, parts = hand.rng, []
    style = hand.habit(f"{kind} details", ("", "line", "line", "captions"))
    if style == "line":
        key = "film_line" if kind == "movie" else "theatre_line"
        parts += [hand.line(hand.say("listings", key, values, fresh=True)) for _ in range(rng.randint(1, 2))]
    elif style == "captions":
        roles = [*_FACTS, "other"] if kind == "movie" else ["address", "city", "other"]
        other = rng.choice(("English", "France", "Step-free", "Yes", "555-0142", "Free after six"))
        parts.append(hand.captioned(kind, hand.some(roles, rng.randint(2, 5)), {**values, "other": other}))
    if kind == "movie" and hand.does("plots", 0.6):
        parts.insert(rng.randint(0, len(parts)), hand.line(hand.value("synopsis", values), "synopsis"))
    return " ".join(
        [hand.heading(0, hand.say("listings", f"{kind}_page", values)), *parts, _blurb(hand, kind)]
    )


def days(hand: Hand, chosen: int | None) -> str:
    """The controls that choose a day."""
    names = [hand.day(ahead, as_tab=True) for ahead in range(hand.habit("days", (2, 3, 4, 5, 7)))]
    caption = hand.say("listings", "day_title") if hand.does("captions days", 0.4) else ""
    if hand.does("day select", 0.2):
        apply = hand.button(hand.say("listings", "apply"), "apply")
        return hand.form("get", [hand.labelled(caption, hand.select(names, "date")), apply])
    if hand.does("day buttons", 0.1):
        return hand.form("get", [caption, *(hand.button(words, "date") for words in names)], hidden=False)
    marking = hand.habit("current day", ("", "bold", ' class="active"', ' aria-current="page"'))
    tabs = [
        hand.tag("b", MARKS["date"] + words)
        if ahead == chosen and marking == "bold"
        else hand.link(words, hand.href("day", ahead + 1), "date", extra=marking * (ahead == chosen))
        for ahead, words in enumerate(names)
    ]
    if hand.does("later days", 0.15):
        tabs.append(hand.link(hand.say("listings", "later"), hand.href("day", 9), "next"))
    if hand.does("days in a list", 0.4):
        return hand.line(caption) + hand.items("day", tabs)
    return hand.tag(hand.habit("day strip", ("p", "div", "nav")), [caption, " | ".join(tabs)], "days")


def pager(hand: Hand) -> str:
    previous = hand.maybe(0.5, hand.link(hand.say("listings", "previous"), "/list?page=1"))
    numbers = hand.maybe(0.3, " ".join(hand.link(str(page), f"/list?page={page}") for page in (1, 2, 3)))
    return hand.line(
        f"{previous} {numbers} {hand.link(hand.say('listings', 'next'), '/list?page=3', 'next')}"
    )


class Schedule:
    """Showtimes under headings for the first axes; each row states the rest."""

    def __init__(self, hand: Hand, axes: Sequence[str]) -> None:
        self.hand, rng = hand, hand.rng
        self.axes = hand.some(axes, len(axes))
        self.style = rng.choice(("chips", "rows") * 3 + ("lines", "table", "grid", "form") * 2)
        fewest = 1 if self.style in ("lines", "grid") else 0
        self.stated = 0 if self.style == "chips" else min(rng.randint(fewest, 3), len(axes))
        self.extras = [role for role in ("format", "price", "seats", "screen") if rng.random() < 0.25]
        self.book_apart = rng.random() < 0.6
        self.whole_link = rng.random() < 0.25
        self.time_first = rng.random() < 0.4
        most = 2 if len(axes) > 1 else 4
        self.values: dict[str, Sequence[Values]] = {
            "movie": hand.some(hand.films, most + rng.randint(0, 4 - len(axes))),
            "theatre": hand.some(hand.theatres, most),
            "date": [{"date": hand.day(ahead)} for ahead in range(rng.randint(1, most))],
        }

    def html(self, depth: int, at: int = 0) -> str:
        hand = self.hand
        if at == len(self.axes) - self.stated:
            return self._innermost(self.axes[at:])
        axis, groups = self.axes[at], []
        if at == len(self.axes) - self.stated - 1 and hand.does("terms", 0.12):
            terms = (
                f"<dt>{self._title(axis, each)}<dd>{self.html(depth, at + 1)}</dd>"
                for each in self.values[axis]
            )
            return hand.tag("dl", terms)
        for values in self.values[axis]:
            about = hand.line(_about(hand, axis, values, "schedule"), "meta") if axis != "date" else ""
            title, inner = self._title(axis, values), self.html(depth, at + 1)
            if inner.startswith("<table>") and hand.does("captions tables", 0.25):
                group = [inner.replace("<table>", f"<table><caption>{title}</caption>", 1)]
            else:
                group = [hand.heading(depth + at, title, axis), about, inner]
            groups.append(hand.tag(hand.habit(f"{axis} box", ("", "", "div", "section")), group, axis))
        return " ".join(groups)

    def _title(self, axis: str, values: Values) -> str:
        if axis == "date":
            return self.hand.say("listings", "date_heading", values)
        return _named(self.hand, axis, values, self.hand.does(f"links each {axis}", 0.3))

    def _cell(self, axis: str, values: Values) -> str:
        return self.hand.value(axis, values) if axis == "date" else self._title(axis, values)

    def _innermost(self, axes: Sequence[str]) -> str:
        hand = self.hand
        if self.style == "form":
            return self._picker(axes)
        if self.style == "grid" and len(axes) > 1:
            across = "date" if "date" in axes else "theatre"
            others, columns = [axis for axis in axes if axis != across], self.values[across]
            corner = [hand.caption(axis) * hand.does("captions corners", 0.6) for axis in others]
            heads = [*corner, *(hand.value(across, each) for each in columns)]
            rows = [[*row, *(self._cell_of_times() for _ in columns)] for row in self._titles(others)]
            return hand.table(heads, rows, hand.does("row heads", 0.4))
        titles = self._titles(axes)
        if not axes and self.style in ("chips", "lines", "grid"):
            if "format" in self.extras and hand.does("format headings", 0.4):
                formats = (hand.tag("b", hand.value("format", hand.showing())) for _ in range(2))
                return " ".join(hand.line(f"{each} {self._chips(plain=True)}") for each in formats)
            return hand.line(self._chips(), "times")
        if self.style == "grid":
            return hand.table(
                [*map(hand.caption, (*axes, "time"))], [[*row, self._chips()] for row in titles]
            )
        if self.style == "lines":
            return hand.items("showing", [f"{self._joined(row)}: {self._chips()}" for row in titles])
        showings = [row for row in titles for _ in range(hand.rng.randint(1, 3 if len(titles) < 3 else 1))]
        if self.style == "table":
            roles = ["time", *axes] if self.time_first else [*axes, "time"]
            heads = [*map(hand.caption, roles + self.extras), *[""] * self.book_apart]
            return hand.table(heads, [self._row(row, in_table=True) for row in showings])
        return hand.items("showing", [" ".join(self._row(row, in_table=False)) for row in showings])

    def _cell_of_times(self) -> str:
        return self.hand.say("listings", "empty_cell") if self.hand.rng.random() < 0.15 else self._chips()

    def _picker(self, axes: Sequence[str]) -> str:
        """Showtimes in a select or as radios. Their texts carry no labels, since the control does."""
        hand = self.hand
        rows = product(*(self.values[axis] for axis in axes))
        stated = [[each[axis] for axis, each in zip(axes, row, strict=True)] for row in rows][:4]
        between = hand.habit("option dash", (", ", " - ", " at ", " "))
        texts = [escape(between.join([*row, hand.time()])) for row in stated for _ in range(2)]
        caption = hand.say("listings", "times_title")
        if hand.does("radios", 0.5):
            controls = [hand.tag("label", f"{hand.field('radio', 'time book')} {text}") for text in texts]
        else:
            prompt = [f"-- {caption} --"] * hand.does("prompts", 0.5)
            controls = [hand.labelled(caption, hand.select(prompt + texts, "time book"))]
        if hand.does("counts in the picker", 0.4):
            count = hand.habit("count", (hand.field("number"), hand.select(map(str, range(1, 7)))))
            controls.append(hand.labelled(hand.caption("tickets"), count))
        return hand.form("get", [*controls, hand.button(hand.say("listings", "book"), "apply")])

    def _titles(self, axes: Sequence[str]) -> list[list[str]]:
        combinations = product(*(self.values[axis] for axis in axes))
        return [[self._cell(*pair) for pair in zip(axes, each, strict=True)] for each in combinations]

    def _joined(self, parts: Sequence[str]) -> str:
        hand = self.hand
        wrap = hand.habit("row parts", ("", "", "", "span", "first"))
        tags = ["b" * (at == 0) if wrap == "first" else wrap for at in range(len(parts))]
        dash = hand.habit("row dash", (" - ", " – ", ", ", " · ", " | ", " — ", " "))
        return dash.join(hand.tag(tag, part) for tag, part in zip(tags, parts, strict=True))

    def _sold_out(self) -> str:
        gone = self.hand.rng.random() < 0.06
        return MARKS["sold_out"] + self.hand.say("listings", "sold_out") if gone else ""

    def _book(self, words: str) -> str:
        hand = self.hand
        if hand.does("books by button", 0.15):
            return hand.form(hand.habit("book method", ("get", "post")), [hand.button(words, "book")])
        return hand.link(words, hand.href("book", hand.rng.randint(1, 9999)), "book", "time")

    def _chips(self, plain: bool = False) -> str:
        hand, chips = self.hand, []
        for _ in range(hand.rng.randint(1, 3)):
            values = hand.showing()
            words = hand.habit("chip", ("",) * 9 + ("Book ",)) + hand.value("time", values)
            notes = [role for role in self.extras[:1] if role in ("format", "price") and not plain]
            note = "".join(hand.habit("note", (" ({})", " {}")).format(hand.value(r, values)) for r in notes)
            if gone := self._sold_out():
                chips.append(hand.tag(hand.habit("gone", ("span", "s", "del")), f"{words} ({gone})"))
            elif hand.does("notes inside", 0.5):
                chips.append(self._book(words + note))
            else:
                chips.append(self._book(words) + hand.tag(hand.habit("note tag", ("", "small")), note))
        return hand.habit("between times", (" ", ", ", " | ")).join(chips)

    def _row(self, titles: list[str], in_table: bool) -> list[str]:
        hand, values, gone = self.hand, self.hand.showing(), self._sold_out()
        whole = self.whole_link and not in_table and not gone and "<a" not in "".join(titles)
        time = hand.value("time", values)
        time = time if self.book_apart or gone or whole else self._book(time)
        asides = {"seats": "seats"} | ({} if in_table else {"screen": "aside"})
        extras = [
            hand.say("listings", asides[role], values) if role in asides else hand.value(role, values)
            for role in self.extras
        ]
        parts = [time, *titles, *extras] if self.time_first else [*titles, time, *extras]
        if whole:
            return [self._book(self._joined(parts))]
        last = [gone or self._book(hand.say("listings", "book"))] if self.book_apart or gone else []
        return [*parts, *last] if in_table else [self._joined(parts), *last]
