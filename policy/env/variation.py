"""Varies a drawn site's pages as real sites vary: other names and words, clutter, and rearranged rows.

It works on the HTML that the mirror writes, where `data-role` gives each text's true labels.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape, unescape
from random import Random

from policy.env.phrases import fill, made_up, name, phrases, settle
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.values import code_in, tickets_in
from sitemirror.http import Request, Response
from sitemirror.site import Site

_LEAF = re.compile(
    r"(?P<open><(?P<outer>h\d|dt|td|th)\b[^>]*>)?<(?P<tag>\w+)(?P<before>[^<>]*)"
    r" data-role=\"(?P<roles>[^\"]*)\""
    r"(?P<after>[^<>]*)>(?P<text>[^<]*)</(?P=tag)>(?(open)(?P<close></(?P=outer)>))"
)
_CELL = re.compile(r"<(?:span|small|em|b|a|s)\b([^<>]*)>([^<]*)</\w+>")
_ROW = re.compile(rf"(<(?:li|div)\b[^<>]*>)((?:\s*{_CELL.pattern}){{2,}})\s*(?=</(?:li|div)>)")
_DAY_AND_TIME = re.compile(
    r'<(\w+)[^<>]* data-role="date">([^<]*)</\1>\s*'
    r'((?:<[^<>]*"[a-z]+">[^<]*</\w+>\s*)*?<[^<>]* data-role=)"(time[^>]*>)'
)
_ROLES = re.compile(r'data-role="([^"]*)"')
_AMOUNT = re.compile(r"[$£€]\s?[\d,]*\d(?:\.\d\d)?")
_LABELS = frozenset(Label)
_OF_A_CHECKOUT = frozenset(
    {"ticket_type", "seat", "seat_list", "fee", "proceed", "release", "cancel", "terms", "terms_link"}
)
_WORD_OR_SIGN = re.compile(r"&#?\w+;|[A-Za-z][a-z]{2,}|(?<= )[×x@](?= )|[:,](?= )")


class VariedSite:
    """Each of its habits holds on all its pages, as a template's would."""

    def __init__(self, site: Site, seed: int) -> None:
        self._site, self._seed, self._rng = site, seed, Random(f"variation {seed}")
        self._habits: dict[str, float] = {}
        self._wordings: dict[str, str] = {}
        share = self._rng.choice((0, 0.3, 0.6, 1))
        old = {
            "movie": [film.title for film in site.films],
            "theatre": [theatre.name for theatre in site.theatres],
            "city": [theatre.city for theatre in site.theatres],
        }
        self._names = {
            kind: {each: name(kind, self._rng) if self._rng.random() < share else each for each in names}
            for kind, names in old.items()
        }
        self._new = {was: new for names in self._names.values() for was, new in names.items()}
        self._old = re.compile("|".join(map(re.escape, sorted(self._new, key=len, reverse=True))))
        self._is_a_listing = False
        self._clutter = self._rng.choice((0, 0.5, 1, 1.5))
        self._is_one_theatre = self._does("has one theatre", 0.4 * self._clutter)
        cities = {self._new[each.name]: {"city": self._new[each.city]} for each in site.theatres}
        self.directory = Directory({title: {} for title in self._names["movie"].values()}, cities)

    def handle(self, request: Request) -> Response:
        response = self._site.handle(request)
        if "<body" not in response.html:
            return response
        self._is_a_listing = bool(re.search(r'data-role="[^"]*\bbook\b', response.html))
        html = re.sub(
            r"(<(?:title|option)\b[^<>]*>)([^<]*)", lambda m: m[1] + self._renamed(m[2]), response.html
        )
        if self._is_a_listing:
            html = _ROW.sub(self._row, html)
        html = _LEAF.sub(self._leaf, html)
        html = re.sub(r"<body[^>]*>", lambda found: found[0] + self._surroundings("top"), html, count=1)
        return replace(response, html=html.replace("</body>", self._surroundings("bottom") + "</body>"))

    def _does(self, what: str, chance: float) -> bool:
        return self._habits.setdefault(what, self._rng.random()) < chance

    def _adds(self, what: str, chance: float) -> bool:
        return self._does(what, chance * self._clutter)

    def _habit(self, about: str, among: Sequence[str]) -> str:
        return among[int(self._habits.setdefault(about, self._rng.random()) * len(among))]

    def _renamed(self, text: str) -> str:
        return escape(self._old.sub(lambda found: self._new[found[0]], unescape(text)), quote=False)

    def _say(self, section: str, key: str, fresh: bool = True, **values: str) -> tuple[str, set[str]]:
        """A phrase, and the roles of the values in it."""
        if fresh or key not in self._wordings:
            self._wordings[key] = settle(self._rng.choice(phrases(section, key)), self._rng)
        roles: set[str] = set()

        def value(part: str) -> str:
            roles.update({part} & _LABELS)
            return values.get(part) or escape(name(part, self._rng), quote=False)

        return fill(self._wordings[key], value), roles

    def _tag(self, part: str, inner: str, tags: str = "p div span", roles: str = "") -> str:
        tag = self._habit(f"tag {part}", tags.split())
        link = f' href="/{part}/{self._rng.randrange(999)}"' * (tag == "a")
        return f'<{tag}{self._class(part)}{link} data-role="{roles}">{inner}</{tag}>'

    def _class(self, part: str) -> str:
        words = phrases("classes", part) or (part,)
        return (
            f' class="{self._habit(f"class {part}", words)}"' if self._does("names its classes", 0.6) else ""
        )

    def _notes(self, *parts: str, tags: str = "p div span", chance: float = 0.25) -> str:
        said = ((part, *self._say("clutter", part)) for part in parts if self._adds(part, chance))
        return "".join(
            self._tag(part, text, tags, " ".join(sorted(roles)))
            for part, text, roles in said
            if self._does(f"always {part}", 0.7) or self._rng.random() < 0.4
        )

    def _row(self, row: re.Match[str]) -> str:
        inner = row[2]
        if self._adds("joins day and time", 0.5):
            inner = _DAY_AND_TIME.sub(rf'\3"date \4\2{self._habit("at", (" ", ", ", " at ", " - "))}', inner)
        cells = [(" ".join(_ROLES.findall(each[1])), each) for each in _CELL.finditer(inner)]
        roles = " ".join(role for role, _ in cells).split()
        if roles.count("time") != 1 or not self._adds("rearranges rows", 0.7):
            return row[1] + inner
        if self._does("puts the time first", 0.5):
            cells.sort(key=lambda cell: ("date" not in cell[0], "time" not in cell[0]))
        href = re.search(r' href="[^"]*"', row[2])
        match self._habit("rows", ("apart", "apart", "link", "sentence")):
            case "link" if href:
                parts = (f'<span data-role="{role}">{each[2]}</span>' for role, each in cells)
                return f"{row[1]}<a{href[0]}>{' '.join(parts)}</a>"
            case "sentence":
                said = [(role, each[2]) for role, each in cells if "href" not in each[1]]
                line = f" {self._habit('dash', phrases('names', 'dash'))} ".join(text for _, text in said)
                links = "".join(each[0] for _, each in cells if "href" in each[1])
                return f'{row[1]}<p data-role="{" ".join(role for role, _ in said)}">{line}</p>{links}'
            case _:
                titled = (
                    self._tag("movie", e[2], "h2 h3 h4 div a", r) if r == "movie" else e[0] for r, e in cells
                )
                return row[1] + " ".join(titled)

    def _leaf(self, leaf: re.Match[str]) -> str:
        tag, roles, text = leaf["tag"], leaf["roles"].split(), leaf["text"]
        attributes, opening, closing = leaf["before"] + leaf["after"], leaf["open"] or "", leaf["close"] or ""
        in_a_cell = "t" in (tag[0], opening[1:2])
        text = self._renamed(text) if self._names.keys() & set(roles) else text
        if self._is_one_theatre and self._is_a_listing and set(roles) <= {"theatre", "city", "address"}:
            is_a_screen = "theatre" in roles and self._does("names screens", 0.4)
            roles, text = [], f"Screen {len(text) % 4 + 1}" * is_a_screen
            tag, attributes = (tag, attributes) if in_a_cell and tag != "a" else ("span", "")
        if len(roles) == 1:
            text, roles = self._reworded(roles[0], text, tag)
        if not _OF_A_CHECKOUT.isdisjoint(roles) and self._does("has odd words", 0.4):
            text = _WORD_OR_SIGN.sub(self._odd, text)
        if "book" in roles and tag == "a" and self._adds("sells elsewhere", 0.3):
            tag, attributes, roles = "span", "", [role for role in roles if role != "book"]
            text *= bool(roles)
        if roles and self._clutter and self._does("names its classes", 0.6):
            attributes = self._class(roles[0]) + re.sub(r' class="[^"]*"', "", attributes)
        before, after = ("", "") if in_a_cell or not self._is_a_listing else self._beside(roles, text)
        if (
            roles == ["movie"]
            and before.startswith("<img")
            and tag != "a"
            and self._adds("has no titles", 0.1)
        ):
            return before + after
        if "time" in roles and self._is_a_listing and self._adds("notes inside", 0.3):
            text, after = text + after, ""
        own = f'<{tag}{attributes} data-role="{" ".join(roles)}">{text}</{tag}>'
        return f"{before}{opening}{own}{closing}{after}"

    def _odd(self, found: re.Match[str]) -> str:
        """Half of a site's words and signs are made up, so that only a text's shape and place are left."""
        word = found[0]
        if word.startswith("&") or not self._does(f"replaces {word}", 0.5):
            return word
        rng = Random(f"{word} {self._seed}")
        other = made_up(rng).title() if word.istitle() else made_up(rng)
        if word[1:]:
            return rng.choice(
                (other, other, f"{other} {rng.choice(phrases('names', 'link_word'))} {made_up(rng)}")
            )
        sign = rng.choice((other, *phrases("names", "dash"), *phrases("names", "link_word")))
        return f" {sign}" if word in ":," else sign

    def _reworded(self, role: str, text: str, tag: str) -> tuple[str, list[str]]:
        if not phrases("roles", role) or not self._does(f"rewords {role}", 0.45):
            return text, [role]
        value, is_captioned = text, bool(re.search(r"[A-Za-z]{3,}[ :]", text))
        if role in ("total", "price", "code", "tickets"):
            amounts = _AMOUNT.findall(text)
            value = {"code": code_in(text), "tickets": str(tickets_in(text) or "")}.get(
                role, "".join(amounts[-1:])
            )
            if not (value and is_captioned):
                return text, [role]
        elif role in ("movie", "theatre", "date") and tag[0] != "h":
            return text, [role]
        words, roles = self._say("roles", role, fresh=False, **{role: value})
        return words, sorted({role, *roles} - {"total"} if role == "purchase" else {role, *roles})

    def _beside(self, roles: Sequence[str], text: str) -> tuple[str, str]:
        """What a real listing has before and after a title or a time."""
        if "time" in roles:
            before = self._notes("time_caption", "doors", tags="span", chance=0.07)
            return before, self._icon("feature") + self._notes(
                "end", "screen", "tag", tags="span small", chance=0.15
            )
        if roles == ["movie"]:
            poster = f'<img alt="{text}" data-role="movie">' * self._adds("has posters", 0.3)
            before = (
                poster
                + self._icon("certificate")
                + self._notes("strand", "release", tags="p div span h4 h5 a", chance=0.15)
            )
            after = self._notes("subtitle", "credit", tags="p div span h4 h5", chance=0.2)
            after += self._notes("film_line", "run", "blurb", "tag") + self._notes("more", tags="a")
            return before, after + self._notes("times_title", tags="h3 h4 h5 p strong", chance=0.2)
        return "", ""

    def _icon(self, part: str) -> str:
        return f'<img alt="{self._say("clutter", part)[0]}">' if self._adds(part, 0.15) else ""

    def _surroundings(self, where: str) -> str:
        rng, self._rng = self._rng, Random(f"{where} {self._seed}")
        parts = [self._tag("brand", name("brand", self._rng), "h1 h2 div a")] * self._adds(
            f"brand {where}", 0.3
        )
        for part, item, tags in (
            ("menu", "link", "a"),
            ("promo", "promo", "h2 h3 h4 a"),
            ("hours", "hours", "p li"),
        ):
            if self._adds(f"{part} {where}", 0.35):
                texts = (self._say("clutter", item)[0] for _ in range(self._rng.randint(1, 5)))
                line = "line" if part == "promo" else ""
                items = (
                    self._tag(item, text, tags) + (line and self._notes(line, chance=1)) for text in texts
                )
                parts.append(
                    f"<div{self._class(part)}>{''.join(f'<div>{each}</div>' for each in items)}</div>"
                )
        if self._adds(f"time axis {where}", 0.04):
            hours = (self._tag("hour", f"{hour % 12 or 12}:00 {'AP'[hour > 11]}M") for hour in range(10, 23))
            parts.append(f"<div>{''.join(hours)}</div>")
        self._rng = rng
        return self._tag(where, "".join(parts), "div header" if where == "top" else "div footer aside")
