"""What the notebook lacks before a message can be answered: the thing that elements are matched against."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from policy.dialogue.notebook import Place
from policy.dialogue.query import Outlook
from policy.dialogue.state import Question, State
from policy.language.meaning import FILM_FACTS
from policy.schema.showing import Showing

MOST_SUBJECTS = 3


@dataclass(frozen=True, slots=True)
class Errand:
    """To reach a part of the listings, to look a name up, or to bring a showing to its checkout."""

    place: Place = field(default_factory=Place)
    lookup: str = ""  # the slot whose words, in `place`, name nothing known
    showing: Showing | None = None
    tickets: int = 0  # with none, a showing's count page is far enough

    @property
    def key(self) -> str:
        return repr((self.place, self.lookup, self.showing and self.showing.key, self.tickets))


def _to_showing(showing: Showing, tickets: int) -> Errand:
    return Errand(Place.of(showing), "", showing, tickets)


def _lookups(outlook: Outlook) -> Iterator[Errand]:
    if words := outlook.wishes["movie"].unknown:
        yield Errand(Place(movie=words), "movie")
    if words := outlook.wishes["theatre"].unknown:
        yield Errand(Place(theatre=words), "theatre")


def films_asked_about(side: Outlook) -> tuple[str, ...]:
    return side.wishes["movie"].values[:MOST_SUBJECTS]


def theatres_asked_about(side: Outlook) -> list[str]:
    wished = side.wishes["theatre"].values
    likely = side.theatres if side.movie and side.theatres else side.theatres_in_reach
    return list(wished[:MOST_SUBJECTS]) or (likely if len(likely) <= MOST_SUBJECTS else [])


def for_question(state: State, question: Question, side: Outlook) -> Iterator[Errand]:
    yield from _lookups(side)
    directory, opened, kinds = state.directory, state.notebook.opened, set(question.kinds)
    for film in films_asked_about(side):
        if film not in opened and kinds & set(FILM_FACTS) - directory.films.get(film, {}).keys():
            yield Errand(Place(movie=film))
    for theatre in theatres_asked_about(side) if "address" in kinds else ():
        if theatre not in opened and "address" not in directory.theatres.get(theatre, {}):
            yield Errand(Place(theatre=theatre))
    needs_listings = "films" in kinds or (
        side.movie and kinds & {"playing", "where", "when", "days", "price"}
    )
    if needs_listings and (place := side.unread):
        yield Errand(place)
    elif "price" in kinds and side.movie and side.narrowed and not any(each.price for each in side.narrowed):
        here = state.position.showing
        if not here or here.key != side.narrowed[0].key:
            yield _to_showing(side.narrowed[0], 0)


def for_order(state: State, order: Outlook, at_its_checkout: bool) -> Iterator[Errand]:
    yield from _lookups(order)
    if (order.movie or state.turn.browsing) and order.unread:
        yield Errand(order.unread)
    if showing := order.showing:
        here = state.position.showing
        arrived = at_its_checkout if order.tickets else here is not None and here.key == showing.key
        if not arrived and "tickets" not in order.impossible:
            yield _to_showing(showing, order.tickets)
