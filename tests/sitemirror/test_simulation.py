import datetime as dt

from sitemirror.demo import DemoCatalogue
from sitemirror.pools import film_pool, theatre_pool
from sitemirror.simulation import draw_site
from tests.sitemirror.visitor import Visitor


def test_a_seed_gives_the_same_site_whatever_is_asked_first():
    one, other = draw_site(7), draw_site(7)
    one.showings(one.films[-1].title)
    assert one.showings() == other.showings() != draw_site(8).showings()
    showing = next(showing for showing in one.showings() if showing.seats)
    assert Visitor(one).buy(showing, 1).html == Visitor(other).buy(showing, 1).html


def test_unseen_films_are_never_drawn_for_training():
    def titles(unseen):
        return {film.title for seed in range(200) for film in draw_site(seed, unseen_films=unseen).films}

    assert not titles(True) & titles(False)
    assert len(film_pool(True)) + len(film_pool(False)) >= 500
    assert len({theatre.name for city in theatre_pool().values() for theatre in city}) == 300


def test_every_film_and_theatre_has_a_showing_to_come():
    for site in map(draw_site, range(25)):
        showings = site.showings()
        assert {showing.film for showing in showings} == set(site.films)
        assert {showing.theatre for showing in showings} == set(site.theatres)
        assert all(dt.datetime.combine(showing.day, showing.time) > site.now() for showing in showings)


def test_only_trouble_makes_seats_scarce():
    def seats(trouble):
        return {one.seats for seed in range(5) for one in draw_site(seed, trouble=trouble).showings()}

    assert {0, 1, 4} <= seats(True)
    assert min(seats(False)) > 10


def test_the_demo_rolls_on_with_the_papers_example_every_night():
    today = dt.date(2031, 12, 25)
    demo = DemoCatalogue(lambda: today)
    films, theatres = (
        list(part.values()) for part in (demo.programme(today).films, demo.programme(today).theatres)
    )
    showings = demo.showings(films, theatres, dt.date.min, dt.date.max)
    example = ("The Dark Knight Rises", "AMC Mercado 20", dt.time(23, 45))
    nights = [one.day for one in showings if (one.film.title, one.theatre.name, one.time) == example]
    assert nights == [today + dt.timedelta(ahead) for ahead in range(14)]
    assert len({one.id for one in showings}) == len(showings)
    assert len({one.film for one in showings}) == 40
    assert all(film.cast and film.released and film.synopsis for film in films)
