"""Renders any combination of a layout's choices."""

import re

from sitemirror import addresses
from sitemirror.layouts.family import facts, frame, lists, purchase, steps
from sitemirror.layouts.family.schedule import schedule
from sitemirror.layouts.family.showtimes import Axis
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, Style, run
from sitemirror.layouts.layout import Layout
from sitemirror.layouts.words import Text
from sitemirror.pages import (
    CancelPage,
    CheckoutPage,
    CountPage,
    Directory,
    ListPage,
    NoticePage,
    OrderPage,
    Page,
    SearchPage,
    StepPage,
    SubjectPage,
    TextPage,
    Visit,
)

ABOUT = "This site is a demonstration. It takes no payment, runs no offers and keeps no e-mail addresses."


class FamilyRenderer:
    def __init__(self, layout: Layout, annotate: bool) -> None:
        self.style = Style(layout, annotate)

    def __call__(self, page: Page, visit: Visit) -> str:
        out = HtmlWriter(self.style, visit.today)
        if isinstance(page, SearchPage) and page.fragment:
            return lists.suggestions(out, page.directory) if page.query else ""
        return frame.document(out, visit, *_content(out, page), checkout=isinstance(page, StepPage))


def _content(out: HtmlWriter, page: Page) -> tuple[str, Html]:
    """The page's title, and what goes in its frame."""
    match page:
        case ListPage():
            title = out.say(_list_title(page))
            return title.words, run(out.heading(0, title), lists.directory(out, page.directory, 1))
        case SearchPage():
            title = out.say("results", query=page.query)
            found = lists.directory(out, page.directory, 1) or out.line("empty", out.say("no_results"))
            return title.words, run(out.heading(0, title), found)
        case SubjectPage():
            names = [page.film.title if page.film else "", page.theatre.name if page.theatre else ""]
            return " at ".join(filter(None, names)), _subject_page(out, page)
        case CountPage():
            return out.say("count_title").words, purchase.count_page(out, page)
        case CheckoutPage():
            return out.say("checkout_title").words, purchase.checkout_page(out, page)
        case OrderPage():
            return purchase.order_title(out, page.order).words, purchase.order_page(out, page)
        case StepPage():
            return steps.title(out, page).words, steps.step_page(out, page)
        case CancelPage():
            return out.say("cancel_title").words, purchase.cancel_page(out, page)
        case TextPage():
            paragraphs = [out.text("p", "", Text(words)) for words in re.split(r"\n\s*\n", page.text)]
            return page.title, out.block("sheet prose", out.heading(0, Text(page.title)), *paragraphs)
        case NoticePage():
            title = Text(ABOUT) if page.kind == "about" else out.say(page.kind, "error")
            home = out.link("", out.say("home"), addresses.HOME)
            return title.words, out.block("sheet", out.heading(0, title), home)


def _list_title(page: ListPage) -> str:
    if page.kind != "home":
        return f"{page.kind}_title"
    if bool(page.directory.films) == bool(page.directory.theatres):
        return "welcome"
    return "films_title" if page.directory.films else "theatres_title"


def _subject_page(out: HtmlWriter, page: SubjectPage) -> Html:
    if isinstance(page.content, Directory):
        title = out.say("theatres_title" if page.film else "films_title")
        content = lists.directory(out, page.content, 2)
    else:
        axes: list[Axis] = []
        if not page.film:
            axes.append("movie")
        if not page.theatre:
            axes.append("theatre")
        title = out.say("showtimes")
        content = schedule(out, page.content, axes, 2)
    related = [out.link("", Text(film.title), addresses.film(film)) for film in page.related]
    return run(
        _subject(out, page),
        _switcher(out, page),
        out.heading(1, title, part="section"),
        content,
        out.landmark("aside", "related", out.heading(1, out.say("related")), *related)
        if related
        else NOTHING,
    )


def _switcher(out: HtmlWriter, page: SubjectPage) -> Html:
    if not (page.theatre and page.switches_to):
        return NOTHING
    options = [(theatre.id, theatre.name) for theatre in page.switches_to]
    select = out.select(
        "theatre", Text(facts.caption(out, "theatre").words, "theatre"), options, page.theatre.id
    )
    return out.form("filter", "get", addresses.THEATRES, select, out.button("", out.say("apply", "apply")))


def _subject(out: HtmlWriter, page: SubjectPage) -> Html:
    film, theatre = page.film, page.theatre
    if film and theatre:
        if out.layout.sentences != "none":
            title = out.say("film_at", movie=film.title, theatre=theatre.name)
            return run(out.heading(0, title), out.line("meta", Text(theatre.city, "city")))
        place = facts.beside(out, facts.theatre_values(out, theatre, with_address=True))
        name = out.line("place", facts.theatre_name(out, theatre))
        return run(out.heading(0, Text(film.title, "movie")), name, place)
    if film:
        about = run(out.heading(0, Text(film.title, "movie")), facts.film_details(out, film))
        return out.block("hero", facts.poster(out, film), about) if out.layout.posters else about
    if theatre:
        details = facts.facts(out, out.layout.details, facts.theatre_values(out, theatre, with_address=True))
        return run(out.heading(0, facts.theatre_name(out, theatre)), details)
    return out.heading(0, out.say("welcome"))
