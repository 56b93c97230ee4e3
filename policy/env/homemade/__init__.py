"""Generated pages in the style of home-made cinema sites, with true labels. Their links lead nowhere."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape

from selectolax.lexbor import LexborHTMLParser

from policy.env.homemade import listings
from policy.env.homemade.buying import Purchase
from policy.env.homemade.hand import MARKS, Hand
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Page
from worker.reading import read_page

_LABELS = {mark: Label(role) for role, mark in MARKS.items()}
_UNMARKED = dict.fromkeys(map(ord, _LABELS))


def homemade_pages(seed: int) -> Iterator[tuple[Page, Labels, Directory]]:
    """One page of each kind from one imagined site, each with the site's names."""
    hand = Hand(seed)
    directory = Directory(
        {film["movie"]: {} for film in hand.films},
        {theatre["theatre"]: {"city": theatre["city"]} for theatre in hand.theatres},
    )
    frame = _Frame(hand)
    for path, title, content in _contents(hand):
        titles = (hand.brand, f"{title} - {hand.brand}", f"{hand.brand}: {title}", title, "")
        body = LexborHTMLParser(frame.around(content)).body
        assert body
        status = hand.rng.choice((200, 400, 404, 409)) if path == "/sorry" else 200
        page = read_page(body, f"http://cinema.test{path}", hand.habit("titles", titles), status).page
        yield *_unmarked(page), directory


def _unmarked(page: Page) -> tuple[Page, Labels]:
    labels = tuple(
        frozenset(_LABELS[mark] for mark in _LABELS.keys() & set(each.text + each.classes))
        for each in page.elements
    )
    elements = tuple(
        each._replace(
            text=each.text.translate(_UNMARKED).strip(),
            label=each.label.translate(_UNMARKED),
            classes=each.classes.translate(_UNMARKED),
        )
        for each in page.elements
    )
    return replace(page, elements=elements), labels


def _contents(hand: Hand) -> Iterator[tuple[str, str, str]]:
    """Each page's path, title and content."""
    rng, purchase = hand.rng, Purchase(hand)
    yield "/", "Home", _home(hand)
    kind, key = rng.choice((("movie", "film"), ("theatre", "theatre")))
    title = hand.say("listings", f"{key}_title")
    pager = hand.maybe(0.15, listings.pager(hand))
    yield (
        f"/{key}s",
        title,
        hand.heading(0, title) + _prose(hand, 0.2) + listings.directory(hand, kind, 1) + pager,
    )
    for kind, values in (("movie", rng.choice(hand.films)), ("theatre", rng.choice(hand.theatres))):
        content = listings.subject(hand, kind, values) + _prose(hand, 0.2) + _below(hand, kind)
        yield hand.href(kind, values[kind]), values[kind], content
    yield "/count", "Tickets", purchase.count_page()
    yield "/pay", "Checkout", purchase.checkout_page()
    yield "/done", "Thank you", purchase.order_page()
    if rng.random() < 0.4:
        title = hand.say("listings", "film_title", fresh=True)
        yield "/week", title, hand.maybe(0.6, hand.heading(0, title)) + _showtimes(hand, ["movie", "theatre"])
    if rng.random() < 0.3:
        yield "/sorry", "Sorry", purchase.refusal_page()
    if rng.random() < 0.4:
        title = hand.say("frame", "link", fresh=True)
        yield (
            "/info",
            title,
            hand.heading(0, title) + _prose(hand, 1) + _promotion(hand, 0.6) + _prose(hand, 0.5),
        )


def _prose(hand: Hand, chance: float) -> str:
    return hand.line(hand.say("frame", "line", fresh=True)) if hand.rng.random() < chance else ""


def _promotion(hand: Hand, chance: float) -> str:
    if hand.rng.random() >= chance:
        return ""
    title, href = hand.say("frame", "promo", fresh=True), f"/offer{hand.rng.randint(1, 9)}"
    title = hand.link(title, href) if hand.rng.random() < 0.25 else title
    more = hand.maybe(0.25, hand.link(hand.rng.choice(("Read more", "Find out more", "Details")), href))
    return hand.tag(
        hand.rng.choice(("div", "aside", "")), [hand.heading(1, title), _prose(hand, 0.9), more], "promo"
    )


def _home(hand: Hand) -> str:
    parts = [
        hand.maybe(0.8, hand.heading(0, hand.say("frame", "welcome"))),
        _prose(hand, 0.5),
        _promotion(hand, 0.3),
    ]
    shown = hand.rng.choice(
        ("movie",) * 4 + ("theatre", "theatre", "both", "both", "times", "times", "times", "times", "days")
    )
    for kind, key in hand.some((("movie", "film_title"), ("theatre", "theatre_title")), 2):
        if shown in (kind, "both"):
            title = hand.say("listings", key)
            parts.append(hand.maybe(0.9 if shown == "both" else 0.6, hand.heading(1, title)))
            parts.append(listings.directory(hand, kind, 2))
    if shown == "times":
        parts.append(_showtimes(hand, ["movie", "theatre"]))
    elif shown == "days":
        cities = dict.fromkeys(hand.value("city", theatre) for theatre in hand.theatres)
        links = hand.items("city", [hand.link(city, hand.href("city", len(city))) for city in cities])
        parts.append(
            hand.line("Choose your town") + links if hand.rng.random() < 0.3 else listings.days(hand, None)
        )
    return " ".join([*parts, _promotion(hand, 0.2)])


def _showtimes(hand: Hand, axes: list[str]) -> str:
    if len(hand.theatres) == 1 and hand.does("leaves its one theatre unsaid", 0.7):
        axes = [axis for axis in axes if axis != "theatre"]
    titled = hand.does("titles showtimes", 0.5)
    title = hand.heading(1, hand.say("listings", "times_title")) if titled else ""
    if hand.does("shows every day", 0.6):
        return title + listings.Schedule(hand, [*axes, "date"]).html(1 + titled)
    day = hand.heading(1, hand.say("listings", "date_heading", {"date": hand.day(1)}))
    times = listings.Schedule(hand, axes).html(1 + titled)
    if hand.rng.random() < 0.07:
        times = hand.line(hand.say("listings", "nothing"))
    return " ".join([title, hand.maybe(0.85, listings.days(hand, 1)), hand.maybe(0.5, day), times])


def _below(hand: Hand, kind: str) -> str:
    """What a film's or a theatre's page leads on to."""
    other, key = ("theatre", "theatre_title") if kind == "movie" else ("movie", "film_title")
    luck = hand.rng.random()
    if luck < 0.12:
        return hand.maybe(0.7, hand.heading(1, hand.say("listings", key))) + listings.directory(
            hand, other, 2
        )
    if luck < 0.17:
        return listings.days(hand, None)
    if luck < 0.23:
        return hand.maybe(
            0.6, hand.line(hand.link(hand.say("listings", "open"), hand.href("times", 1), "open"))
        )
    if luck < 0.3:
        values = hand.rng.choice(hand.theatres if kind == "movie" else hand.films)
        return hand.line(hand.say("listings", f"{other}_heading", values)) + _showtimes(hand, [])
    related = [hand.link(escape(film["movie"]), hand.href("movie", film["movie"])) for film in hand.films[:3]]
    more = hand.heading(1, hand.say("frame", "related")) + hand.items("related", related)
    return _showtimes(hand, [other]) + hand.maybe(0.06 * (kind == "movie"), more) + _promotion(hand, 0.08)


class _Frame:
    """What the site puts around every page."""

    def __init__(self, hand: Hand) -> None:
        self.hand, rng = hand, hand.rng
        marked = hand.does("landmarks", 0.5)
        self.main = "main" if marked else rng.choice(("div", "", ""))
        brand = escape(hand.brand)
        brand = hand.link(brand, "/", part="logo") if rng.random() < 0.5 else brand
        wrapper = (
            "h1" if hand.habit("top level", (1, 1, 2)) == 2 else rng.choice(("div", "b", "p", "h1", "span"))
        )
        top = [hand.maybe(0.7, hand.tag(wrapper, brand, "brand")), _prose(hand, 0.1), self._menu(marked)]
        self.top = hand.tag("header" if marked else rng.choice(("div", "center", "")), top, "header")
        bottom = [_prose(hand, 0.5), _prose(hand, 0.15), *self._other_links(rng.choice((0, 0, 0, 1, 2)))]
        if rng.random() < 0.08:
            field = hand.labelled("Email", hand.field("email"))
            bottom.append(
                hand.form("post", [field, hand.button(hand.say("frame", "subscribe"))], hidden=False)
            )
        self.bottom = hand.tag("footer" if marked else rng.choice(("div", "small", "p")), bottom, "footer")

    def _other_links(self, count: int) -> list[str]:
        names = [self.hand.say("frame", "link", fresh=True) for _ in range(count)]
        homes = ("Home", "Front page", "Start")
        return [self.hand.link(each, "/" if each in homes else f"/{len(each)}{each[0]}") for each in names]

    def _menu(self, marked: bool) -> str:
        hand, rng = self.hand, self.hand.rng
        links = [
            hand.link(hand.say("listings", role), rng.choice((path, path, path, home)), role)
            for role, path, home in (("film_list", "/films", "/"), ("theatre_list", "/theatres", "/theatres"))
            if rng.random() < 0.55
        ]
        if len(hand.theatres) > 1 and rng.random() < 0.08:
            links += [
                hand.link(hand.value("theatre", t), hand.href("theatre", t["theatre"])) for t in hand.theatres
            ]
        for link in self._other_links(rng.choice((0, 0, 1, 1, 2, 3))):
            links.insert(0 if 'href="/"' in link or rng.random() < 0.1 else len(links), link)
        menu = hand.items("menu", links) if rng.random() < 0.3 else " | ".join(links)
        if rng.random() < 0.1:
            field = hand.labelled(
                hand.say("listings", "search"), hand.field(rng.choice(("text", "search")), "search")
            )
            menu += hand.form(
                "get", [field, hand.button(rng.choice(("Search", "Go", "Find")), "apply")], hidden=False
            )
        return hand.tag("nav" if marked else rng.choice(("div", "p", "nav")), menu, "menu")

    def around(self, content: str) -> str:
        hand = self.hand
        parts = [self.top, hand.tag(self.main, content, "content"), self.bottom]
        if hand.rng.random() < 0.04:
            words = hand.say("frame", "dismiss")
            close = hand.rng.choice(
                (hand.link(words, "/ok", "dismiss"), hand.form("post", [hand.button(words, "dismiss")]))
            )
            parts.insert(
                hand.rng.choice((0, 3)),
                hand.tag("div", [hand.line(hand.say("frame", "cookies")), close], "cookies"),
            )
        return f"<body>{' '.join(parts)}</body>"
