"""What the notebook lacks before a message can be answered: the thing that elements are matched against."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from policy.dialogue.query import Query
from policy.dialogue.state import Question, State
from policy.language.meaning import FILM_FACTS
from policy.schema.showing import Place, Showing

MOST_SUBJECTS = 3


@dataclass(frozen=True, slots=True)
class Subgoal:
    """To reach a part of the listings, to look a name up, or to bring a showing to its checkout."""

    place: Place = field(default_factory=Place)
    lookup: str = ""  # the slot whose words, in `place`, name nothing known
    showing: Showing | None = None
    tickets: int = 0  # with none, a showing's count page is far enough

    @property
    def key(self) -> str:
        return repr((self.place, self.lookup, self.showing and self.showing.key, self.tickets))


def _to_showing(showing: Showing, tickets: int) -> Subgoal:
    return Subgoal(Place.of(showing), "", showing, tickets)


def _lookups(query: Query) -> Iterator[Subgoal]:
    if words := query.wishes["movie"].unknown:
        yield Subgoal(Place(movie=words), "movie")
    if words := query.wishes["theatre"].unknown:
        yield Subgoal(Place(theatre=words), "theatre")


def films_asked_about(side: Query) -> tuple[str, ...]:
    return side.wishes["movie"].values[:MOST_SUBJECTS]


def theatres_asked_about(side: Query) -> list[str]:
    wished = side.wishes["theatre"].values
    likely = side.theatres if side.movie and side.theatres else side.theatres_in_reach
    return list(wished[:MOST_SUBJECTS]) or (likely if len(likely) <= MOST_SUBJECTS else [])


def for_question(state: State, question: Question, side: Query) -> Iterator[Subgoal]:
    yield from _lookups(side)
    directory, opened, kinds = state.directory, state.notebook.opened, set(question.kinds)
    for film in films_asked_about(side):
        if film not in opened and kinds & set(FILM_FACTS) - directory.films.get(film, {}).keys():
            yield Subgoal(Place(movie=film))
    for theatre in theatres_asked_about(side) if "address" in kinds else ():
        if theatre not in opened and "address" not in directory.theatres.get(theatre, {}):
            yield Subgoal(Place(theatre=theatre))
    needs_listings = "films" in kinds or (
        side.movie and kinds & {"playing", "where", "when", "days", "price"}
    )
    if needs_listings and (place := side.unread):
        yield Subgoal(place)
    elif "price" in kinds and side.movie and side.narrowed and not any(each.price for each in side.narrowed):
        here = state.position.showing
        if not here or here.key != side.narrowed[0].key:
            yield _to_showing(side.narrowed[0], 0)


def for_order(state: State, order: Query, at_its_checkout: bool) -> Iterator[Subgoal]:
    yield from _lookups(order)
    if (order.movie or state.turn.browsing) and order.unread:
        yield Subgoal(order.unread)
    if showing := order.showing:
        here = state.position.showing
        arrived = at_its_checkout if order.tickets else here is not None and here.key == showing.key
        if not arrived and "tickets" not in order.impossible:
            yield _to_showing(showing, order.tickets)
