"""A list of films that opens each one's times over itself, at one address."""

from policy.dialogue.observe import take_in
from policy.dialogue.state import State
from policy.pages.directory import Directory
from policy.schema.showing import Place
from tests.support.cinemas.base import NOW
from tests.support.marked import marked, read, showtime
from worker.page import Action


def test_the_page_is_about_a_film_only_while_its_times_are_open():
    cards = "".join(marked(title, "movie", "h1", href="#") for title in ("Heat", "Up"))
    times = marked("Up", "movie", "h1") + marked("2027-06-09", "date") + showtime("19:30")
    closed, opened = read(f"<main>{cards}</main>"), read(f"<div>{times}</div><main>{cards}</main>")
    state, before, places = State(NOW, Directory()), None, []
    home, click = Action("home"), Action("click", element=1)
    for action, shown in ((home, closed), (click, opened), (home, closed)):
        before = take_in(state, before, action, shown.page, shown.labels)
        places.append(state.position.place)
    assert places == [Place(), Place("Up"), Place()]
    assert not state.notebook.covers(Place("Heat"))
