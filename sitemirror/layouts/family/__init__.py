"""Renders any combination of a layout's choices."""

from sitemirror import addresses
from sitemirror.layouts.family import facts, frame, lists, purchase
from sitemirror.layouts.family.schedule import schedule
from sitemirror.layouts.family.showtimes import Axis
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, Style, run
from sitemirror.layouts.layout import Layout
from sitemirror.layouts.words import Text
from sitemirror.pages import (
    CheckoutPage,
    CountPage,
    Directory,
    ListPage,
    NoticePage,
    OrderPage,
    Page,
    SearchPage,
    SubjectPage,
    Visit,
)

ABOUT = "This site is a demonstration. It takes no payment, runs no offers and keeps no e-mail addresses."


class FamilyRenderer:
    def __init__(self, layout: Layout, annotate: bool) -> None:
        self.style = Style(layout, annotate)

    def __call__(self, page: Page, visit: Visit) -> str:
        pen = Pen(self.style, visit.today)
        if isinstance(page, SearchPage) and page.fragment:
            return lists.suggestions(pen, page.directory) if page.query else ""
        return frame.document(pen, visit, *_content(pen, page))


def _content(pen: Pen, page: Page) -> tuple[str, Html]:
    """The page's title, and what goes in its frame."""
    match page:
        case ListPage():
            title = pen.say(_list_title(page))
            return title.words, run(pen.heading(0, title), lists.directory(pen, page.directory, 1))
        case SearchPage():
            title = pen.say("results", query=page.query)
            found = lists.directory(pen, page.directory, 1) or pen.line("empty", pen.say("no_results"))
            return title.words, run(pen.heading(0, title), found)
        case SubjectPage():
            names = [page.film.title if page.film else "", page.theatre.name if page.theatre else ""]
            return " at ".join(filter(None, names)), _subject_page(pen, page)
        case CountPage():
            return pen.say("count_title").words, purchase.count_page(pen, page)
        case CheckoutPage():
            return pen.say("checkout_title").words, purchase.checkout_page(pen, page)
        case OrderPage():
            title = pen.say("cancelled" if page.order.cancelled else "order_title")
            return title.words, purchase.order_page(pen, page)
        case NoticePage():
            title = Text(ABOUT) if page.kind == "about" else pen.say(page.kind, "error")
            home = pen.link("", pen.say("home"), addresses.HOME)
            return title.words, pen.block("sheet", pen.heading(0, title), home)


def _list_title(page: ListPage) -> str:
    if page.kind != "home":
        return f"{page.kind}_title"
    if bool(page.directory.films) == bool(page.directory.theatres):
        return "welcome"
    return "films_title" if page.directory.films else "theatres_title"


def _subject_page(pen: Pen, page: SubjectPage) -> Html:
    if isinstance(page.content, Directory):
        title = pen.say("theatres_title" if page.film else "films_title")
        content = lists.directory(pen, page.content, 2)
    else:
        axes: list[Axis] = []
        if not page.film:
            axes.append("movie")
        if not page.theatre:
            axes.append("theatre")
        title = pen.say("showtimes")
        content = schedule(pen, page.content, axes, 2)
    related = [pen.link("", Text(film.title), addresses.film(film)) for film in page.related]
    return run(
        _subject(pen, page),
        _switcher(pen, page),
        pen.heading(1, title, part="section"),
        content,
        pen.landmark("aside", "related", pen.heading(1, pen.say("related")), *related)
        if related
        else NOTHING,
    )


def _switcher(pen: Pen, page: SubjectPage) -> Html:
    if not (page.theatre and page.switches_to):
        return NOTHING
    options = [(theatre.id, theatre.name) for theatre in page.switches_to]
    select = pen.select(
        "theatre", Text(facts.caption(pen, "theatre").words, "theatre"), options, page.theatre.id
    )
    return pen.form("filter", "get", addresses.THEATRES, select, pen.button("", pen.say("apply", "apply")))


def _subject(pen: Pen, page: SubjectPage) -> Html:
    film, theatre = page.film, page.theatre
    if film and theatre:
        if pen.layout.sentences != "none":
            title = pen.say("film_at", movie=film.title, theatre=theatre.name)
            return run(pen.heading(0, title), pen.line("meta", Text(theatre.city, "city")))
        place = facts.beside(pen, facts.theatre_values(pen, theatre, with_address=True))
        name = pen.line("place", facts.theatre_name(pen, theatre))
        return run(pen.heading(0, Text(film.title, "movie")), name, place)
    if film:
        about = run(pen.heading(0, Text(film.title, "movie")), facts.film_details(pen, film))
        return pen.block("hero", facts.poster(pen, film), about) if pen.layout.posters else about
    if theatre:
        details = facts.facts(pen, pen.layout.details, facts.theatre_values(pen, theatre, with_address=True))
        return run(pen.heading(0, facts.theatre_name(pen, theatre)), details)
    return pen.heading(0, pen.say("welcome"))
