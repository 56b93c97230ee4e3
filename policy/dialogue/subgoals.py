"""What the notebook lacks before a message can be answered: the thing that elements are matched against."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from policy.cached import cached_property
from policy.dialogue.query import Query
from policy.dialogue.state import Question, State
from policy.language.meaning import FILM_FACTS
from policy.schema.order import Order
from policy.schema.showing import Place, Showing

MOST_SUBJECTS = 3
MOST_PRICED = 8


@dataclass(frozen=True)
class Subgoal:
    """To reach a part of the listings, look a name up, reach a checkout, or see to an order."""

    place: Place = field(default_factory=Place)
    lookup: str = ""  # the slot whose words, in `place`, name nothing known
    showing: Showing | None = None
    tickets: int = 0  # with none, a showing's count page is far enough
    order: str = ""  # the code of a placed order whose page is to be read
    cancels: bool = False  # that order is to be cancelled
    releases: bool = False  # the cart is to be given back

    @cached_property
    def key(self) -> str:
        about = self.showing.key if self.showing else self.place
        return repr((about, self.lookup, self.tickets, self.order, self.cancels, self.releases))


def _to_showing(showing: Showing, tickets: int) -> Subgoal:
    return Subgoal(Place.of(showing), "", showing, tickets)


def for_placed_orders(state: State) -> Iterator[Subgoal]:
    """An order's state is read from the site before it is stated or acted on."""
    task, turn = state.task, state.turn
    order = state.order(task.code)
    if order and not order.cancelled and order.url:
        if task.agreed and not turn.cancellation_sent:
            yield Subgoal(order=order.code, cancels=True)
        elif order.code not in turn.checked and (task.agreed or task.can_cancel is None):
            yield Subgoal(order=order.code)
    if turn.question and "code" in turn.question.kinds:
        unread = (each for each in orders_asked_about(state) if each.code not in turn.checked)
        yield from (Subgoal(order=each.code) for each in unread if each.url and not each.cancelled)


def orders_asked_about(state: State) -> list[Order]:
    about = state.turn.question.about if state.turn.question else {}
    named = [order for order in state.orders if "code" in about and order.code in about["code"].values]
    return named or state.orders[-MOST_SUBJECTS:]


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
    kinds |= {"runtime"} if "ends" in kinds else set()
    for film in films_asked_about(side):
        if film not in opened and kinds & set(FILM_FACTS) - directory.films.get(film, {}).keys():
            yield Subgoal(Place(movie=film))
    for theatre in theatres_asked_about(side) if "address" in kinds else ():
        if theatre not in opened and "address" not in directory.theatres.get(theatre, {}):
            yield Subgoal(Place(theatre=theatre))
    needs_listings = "films" in kinds or (
        side.movie and kinds & {"playing", "where", "when", "days", "price", "cheaper"}
    )
    if needs_listings and (place := side.unread):
        yield Subgoal(place)
    elif "cheaper" in kinds:
        yield from _for_prices(side)
    elif "price" in kinds and side.movie and side.narrowed:
        here, first = state.position.showing, side.narrowed[0]
        lacks_types = question.party and all(each.key != state.typed_showing for each in side.narrowed)
        if lacks_types and (not here or here.key != first.key):
            yield _to_showing(first, 0)
        yield from _for_prices(side)


def _for_prices(query: Query) -> Iterator[Subgoal]:
    """Where the listings give no prices, each showing's page does. Of many, the first and last are read."""
    showings, here = (
        query.matches if query.wishes["time"].pick == "cheapest" else query.narrowed,
        query.state.position.showing,
    )
    for showing in showings if len(showings) <= MOST_PRICED else (showings[0], showings[-1]):
        if (
            not showing.price
            and not (here and here.key == showing.key)
            and showing.key not in query.state.turn.priced
        ):
            yield _to_showing(showing, 0)


def for_order(state: State, order: Query, is_as_far_as_it_goes: bool) -> Iterator[Subgoal]:
    yield from _lookups(order)
    if (order.movie or state.turn.browsing) and order.unread:
        yield Subgoal(order.unread)
    if order.wishes["time"].pick == "cheapest":
        yield from _for_prices(order)
    if showing := order.showing:
        here, doubted = state.position.showing, state.notebook.doubted
        # Where Usher sells, the programme is enough to ask how many, and no tab is held while they think.
        is_known = state.rules.has("purchase") and state.directory.limit and Place.of(showing) not in doubted
        is_here = here is not None and here.key == showing.key
        arrived = is_as_far_as_it_goes or (not order.tickets and (is_here or is_known))
        if not arrived and "tickets" not in order.impossible:
            yield _to_showing(showing, order.tickets)
