from dataclasses import replace
from datetime import timedelta
from functools import partial
from urllib.parse import urlencode

import pytest

from policy.cinema.weighing import FrozenNetwork
from policy.env.browser import InProcessBrowser
from policy.env.pages import true_labels
from policy.model.storage import SHIPPED
from policy.pages.crawl import crawl, crawl_in_stages
from policy.pages.programme import Programme, ProgrammeError
from policy.schema.showing import Place
from sitemirror.http import Response
from sitemirror.simulation import draw_site
from tests.support.cinemas.base import NOW
from tests.support.marked import Pages, marked, showtime
from worker.page import BrowserUnavailableError

DAYS = [str(NOW.date() + timedelta(ahead)) for ahead in range(70)]
TODAY, TOMORROW, THIRD = DAYS[:3]


def crawled(site, now=NOW, **limits):
    """With the labels that the pages carry, right or wrong."""
    browser = InProcessBrowser(site)
    return crawl(browser, lambda page, _: true_labels(browser, page), now, **limits)


def film_page(title, day=TOMORROW, roles="movie"):
    return marked(title, roles, "h1") + marked(day, "date", "h2") + showtime("19:30")


def film_list(*titles):
    return "".join(marked(title, "movie", href=f"/{title}") for title in titles)


def day_page(day, body, days=DAYS[:3]):
    tabs = "".join(marked(each, "date", "b", href="" if each == day else f"/{each}") for each in days)
    return f"<div>{tabs}</div>{body}"


def bill(*titles):
    return "".join(f"<div>{marked(title, 'movie', 'h2')}{showtime('19:30')}</div>" for title in titles)


def on_site(site):
    return {(s.film.title, s.theatre.name, str(s.day), f"{s.time:%H:%M}") for s in site.showings()}


def read_from(programme):
    return {(s.movie, s.theatre, s.date, s.time) for s in programme.showings}


@pytest.mark.parametrize("layout", ["classic", "arthouse", "multiplex", "stepwise", "weekly", "plain"])
def test_the_shipped_reader_covers_the_whole_mirror(layout):
    site = draw_site(7, layout, unseen_films=True, annotate=False)
    programme = crawl(InProcessBrowser(site), FrozenNetwork.load(SHIPPED).reader.label, site.now())
    assert read_from(programme) == on_site(site)
    assert programme.covers(Place()) and programme.directory.complete and not programme.problems
    assert set(programme.directory.films) == {film.title for film in site.films}
    assert {name: facts["city"] for name, facts in programme.directory.theatres.items()} == {
        theatre.name: theatre.city for theatre in site.theatres
    }
    assert all(facts["timezone"] for facts in programme.directory.theatres.values())
    assert not site.orders()


class Flaky:
    def __init__(self, site, every):
        self.site, self.every, self.count = site, every, 0

    def handle(self, request):
        self.count += 1
        fails = self.count % self.every == 0 and request.path != "/"
        return Response(404, "<p>No.</p>") if fails else self.site.handle(request)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_unread_is_ever_covered_whatever_fails_or_wherever_it_stops(seed):
    site = draw_site(seed, ["classic", "multiplex", "stepwise", "weekly", "arthouse", "plain"][seed % 6])
    programme = crawled(Flaky(site, 5 + seed), site.now(), most_pages=4 + 3 * seed)
    for movie, theatre, day, _ in on_site(site) - read_from(programme):
        for place in (Place(movie, theatre, "", day), Place(movie), Place(date=day), Place(theatre=theatre)):
            assert not programme.covers(place)
    if programme.directory.complete:
        assert {movie for movie, *_ in on_site(site)} <= set(programme.directory.films)


def test_the_nearest_days_come_first_and_are_served_early():
    site = Pages({f"/{day}": day_page(day, bill("Heat"), DAYS) for day in DAYS})
    site.pages["/"] = site.pages[f"/{TODAY}"]
    browser = InProcessBrowser(site)
    *early, last = crawl_in_stages(browser, lambda page, _: true_labels(browser, page), NOW)
    assert early[-1].covers(Place(date=DAYS[30])) and not early[-1].covers(Place(date=DAYS[-1]))
    assert early[-1].days(Place("Heat")) == DAYS and not early[-1].finished
    assert last.finished and last.covers(Place())


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        (404, "answered 404"),
        (500, "could not be loaded"),
        (day_page(TOMORROW, showtime("19:30")), "not understood"),
        (day_page(TOMORROW, bill("Up") + marked("More", "next", href="/gone")), "answered 404"),
    ],
)
def test_a_day_that_was_not_read_to_its_end_is_not_covered(page, problem):
    site = Pages({"/": day_page(TODAY, bill("Heat")), f"/{TOMORROW}": page, f"/{THIRD}": day_page(THIRD, "")})
    programme = crawled(site)
    assert [programme.covers(Place("Heat", date=day)) for day in DAYS[:4]] == [True, False, True, True]
    assert not programme.covers(Place("Heat")) and not programme.directory.complete
    assert programme.days(Place("Heat")) == [TODAY, TOMORROW]
    assert problem in programme.problems[0]


def test_undated_times_say_nothing_of_tomorrow():
    programme = crawled(Pages({"/": bill("Heat", "Up")}))
    assert programme.covers(Place(date=TODAY)) and not programme.covers(Place(date=TOMORROW))


def test_a_page_that_leaves_out_what_another_lists_covers_nothing():
    names = film_list("Heat", "Up")
    home = marked("Films", "film_list", href="/films") + day_page(TOMORROW, bill("Heat"), [TOMORROW, THIRD])
    pages = {"/": home, f"/{THIRD}": day_page(THIRD, "", [TOMORROW, THIRD]), "/films": names}
    programme = crawled(Pages(pages | {"/Heat": 404, "/Up": film_page("Up")}))
    assert programme.covers(Place("Up")) and not programme.covers(Place("Heat", date=THIRD))
    assert "leaves out showings" in programme.problems[0]


def test_a_calendar_without_end_is_over_after_weeks_with_nothing_on():
    class Calendar:
        def handle(self, request):
            week = int(request.query.get("week", 0))
            days = [NOW.date() + timedelta(7 * week + ahead) for ahead in (0, 6)]
            body = "".join(
                f"<div>{marked(day, 'date', 'h1')}{bill('Heat') * (week == 3)}</div>" for day in days
            )
            return Response(
                200, body + marked("Next week", "next", href=f"/?{urlencode({'week': week + 1})}")
            )

    programme = crawled(Calendar())
    assert len(programme.showings) == 2 and programme.covers(Place()) and programme.pages < 20


def test_a_link_is_judged_by_the_page_that_it_leads_to():
    home = film_list("Heat", "Gifts") + marked("Us", href="/Us")
    pages = {"/Heat": film_page("Heat"), "/Us": film_page("Us"), "/Gifts": marked("Gifts", tag="h1")}
    programme = crawled(Pages({"/": marked("Coastal Pictures", "movie", "h1") + home, **pages}))
    assert set(programme.directory.films) == {"Heat", "Us"}
    assert programme.covers(Place()) and programme.page_of("Heat") == "http://cinema.test/Heat"
    (showing,) = programme.within(Place("Heat"))
    assert (showing.url, showing.listed_at) == ("http://cinema.test/book/19:30", "http://cinema.test/Heat")


def test_a_chains_theatre_keeps_the_full_name_that_its_own_page_gives():
    masthead, towns = marked("Roxy Cinemas", href="/"), ("Salem", "Bend")
    pages = {f"/{town}": masthead + marked(f"Roxy {town}", "theatre", "h1") + bill("Heat") for town in towns}
    home = masthead + "".join(marked(town, "theatre", href=f"/{town}") for town in towns)
    assert set(crawled(Pages({"/": home, **pages})).directory.theatres) == {"Roxy Salem", "Roxy Bend"}


def test_it_only_fetches_and_leaves_booking_links_risky_links_and_files_alone():
    paths = ("/logout", "/order/1/cancel", "/menu.pdf", "http://elsewhere.test/away", "/broken", "/about")
    home = "".join(marked("Here", href=path) for path in paths) + marked("Buy now", "next", href="/p/2")
    home += marked("Heat", "movie") + marked("19:30", "time book", href="/s/1") + marked("i", href="/s/1")
    site = Pages({"/": home + '<form method="post"><button>Join</button></form>', "/broken": 500})
    assert crawled(site).showings
    fetched = ("/", "/robots.txt", "/.well-known/usher.json", "/broken", "/about")
    assert set(site.requests) == {("GET", path) for path in fetched}


def test_it_obeys_robots_txt():
    robots = "User-agent: Usher\nDisallow: /U*\n"
    pages = {f"/{title}": film_page(title) for title in ("Heat", "Up")}
    site = Pages({"/": film_list("Heat", "Up"), "/robots.txt": robots, **pages})
    programme = crawled(site)
    assert ("GET", "/Up") not in site.requests
    assert programme.covers(Place("Heat")) and not programme.covers(Place("Up"))
    assert "robots.txt" in programme.problems[0]


def test_an_endless_list_is_left_at_the_budget():
    page = partial(marked, "More", "next")
    site = Pages({f"/{number or ''}": page(href=f"/{number + 1}") for number in range(1000)})
    programme = crawled(site, most_pages=50)
    assert programme.pages == 50 and len(set(site.requests)) <= 52
    assert not programme.covers(Place(date=TODAY)) and "No showings" in programme.problems[0]


def test_a_site_that_is_down_is_reported():
    with pytest.raises(BrowserUnavailableError):
        crawled(Pages({"/": 503}))


def test_a_programme_is_stored_whole_and_a_newer_format_is_refused():
    site = draw_site(3, "arthouse")
    programme = crawled(site, site.now(), most_pages=15)
    assert Programme.from_json(programme.to_json()) == programme
    for text in (b'{"format_version": 2}', b"[]", b"{", programme.to_json().replace(b'"time"', b'"x"')):
        with pytest.raises(ProgrammeError):
            Programme.from_json(text)


def test_an_outdated_programme_keeps_its_names_and_claims_nothing():
    programme = crawled(Pages({"/": film_list("Heat"), "/Heat": film_page("Heat")}))
    outdated = programme.outdated()
    assert programme.covers(Place("Jaws")) and not outdated.covers(Place("Jaws"))
    assert outdated.directory.films == programme.directory.films
    assert not outdated.directory.complete and not outdated.within(Place())


def test_a_showing_whose_theatre_was_not_read_might_be_at_any():
    programme = crawled(Pages({"/": film_list("Heat"), "/Heat": film_page("Heat")}))
    programme = replace(programme, directory=programme.directory.learn({}, {"Roxy": {}, "Rex": {}}))
    assert programme.covers(Place("Heat")) and not programme.covers(Place("Heat", "Roxy"))


def test_a_list_that_the_home_page_repeats_is_read_once():
    def first(rest):
        return (
            marked("Films", "film_list", href="/films") + film_list("Heat") + marked("2", "next", href=rest)
        )

    pages = {
        "/": first("/2"),
        "/films": first("/films/2"),
        "/2": film_list("Up"),
        "/films/2": film_list("Up"),
    }
    site = Pages(pages | {f"/{title}": film_page(title) for title in ("Heat", "Up")})
    assert crawled(site).covers(Place()) and ("GET", "/films/2") not in site.requests


class Views(Pages):
    """A query chooses the page too."""

    def handle(self, request):
        return super().handle(replace(request, path=request.path + "".join(request.query.values())))


@pytest.mark.parametrize("label", ["", "film_list"])
def test_another_view_of_a_list_is_followed_only_if_the_list_leaves_gaps(label):
    home = film_list("Heat") + marked("By day", label, href="/?view=days")
    days = {"/days": day_page(TODAY, bill("Heat"))} | {f"/{day}": day_page(day, "") for day in DAYS[1:3]}
    for film, needed in ((film_page("Heat"), False), (marked("Heat", "movie", "h1"), True)):
        site = Views({"/": home, "/Heat": film, **days})
        assert crawled(site).covers(Place())
        assert (("GET", f"/{THIRD}") in site.requests) == needed


def test_another_view_of_a_schedule_adds_none_of_its_misreadings():
    day = marked(TOMORROW, "date", "h2") + bill("Heat")
    misread = day + marked("Roxy", "movie", "h2") + marked("21:00", "time")
    site = Views({"/": marked("By hour", href="/?view=hours") + day, "/hours": misread})
    assert read_from(crawled(site)) == {("Heat", "", TOMORROW, "19:30")}


def test_undated_times_are_not_todays_if_their_links_have_another_day():
    programme = crawled(
        Pages({"/": f"<div>{film_list('Heat')}{showtime('19:30')}</div>", "/Heat": film_page("Heat")})
    )
    assert [each.date for each in programme.showings] == [TOMORROW]


def test_it_gives_up_on_a_long_run_of_empty_days_or_of_names_that_are_none():
    site = Pages(
        {f"/{day}": day_page(day, "", DAYS) for day in DAYS} | {"/": day_page(TODAY, bill("Heat"), DAYS)}
    )
    programme = crawled(site)
    assert programme.pages < 35 and not programme.covers(Place(date=DAYS[-1]))
    weeks = [f"W{number}" for number in range(50)]
    assert crawled(Pages({"/": film_list(*weeks)} | {f"/{week}": marked(week) for week in weeks})).pages < 10


def test_a_pager_that_does_not_turn_leaves_the_list_incomplete():
    first = (
        '<form><input type="date" data-role="date"></form>'
        + film_list("Heat")
        + marked("2", "next", href="/2")
    )
    programme = crawled(Pages({"/": first, "/2": first, "/Heat": film_page("Heat")}))
    assert programme.covers(Place("Heat")) and not programme.covers(Place("Up"))
    assert not programme.directory.complete and programme.pages == 3


def test_a_films_lone_unread_time_is_no_proof_that_it_is_not_showing():
    up = marked("Up", "movie", "h1") + marked("19:30")
    programme = crawled(Pages({"/": film_list("Heat", "Up"), "/Heat": film_page("Heat"), "/Up": up}))
    assert programme.covers(Place("Heat")) and not programme.covers(Place("Up"))


def test_a_film_whose_own_page_was_misread_is_not_denied():
    further = marked("Up", tag="h1") + marked("Times", href="/times/Up")
    programme = crawled(Pages({"/": film_list("Heat", "Up"), "/Heat": film_page("Heat"), "/Up": further}))
    assert "Up" in programme.directory.films and not programme.covers(Place("Up"))


def test_a_title_with_a_word_of_buying_is_opened_but_a_button_taken_for_a_title_is_not():
    links = {"Green Book": "/film/green-book", "Place your order": "/go/1", "Buy Green Book": "/go/2"}
    home = "".join(marked(words, "movie", href=path) for words, path in links.items())
    home += marked("Green Book", "movie", href="/order/green-book")
    site = Pages({"/": home, "/film/green-book": film_page("Green Book")})
    assert [each.movie for each in crawled(site).showings] == ["Green Book"]
    assert not [path for _, path in site.requests if path.startswith(("/go", "/order"))]


def test_the_only_theatre_is_named_by_the_masthead_and_not_by_the_menu():
    top = "<title>Start | StarLite</title><a href=/>Star<span>Lite</span></a><nav><a href=/>Start</a></nav>"
    assert list(crawled(Pages({"/": top + film_page("Heat")})).directory.theatres) == ["StarLite"]
