"""The teacher's way through a site: which control brings the subgoal nearest."""

from collections.abc import Iterator, Sequence

from policy.cinema.moves import BACK, BOOKS_THE_SHOWING, HOME, OPEN, Control, Flag, action_for
from policy.dialogue.view import View
from policy.pages.labels import Label
from worker.page import Action


class _Options:
    def __init__(self, view: View, controls: Sequence[Control]) -> None:
        self.view, self.controls = view, controls

    def using(self, *marks: Label | Flag, way: str = "", without: Flag = Flag.TRIED) -> Iterator[Action]:
        """Actions on the untried controls that have all these labels and flags."""
        assert self.view.reading
        for control in self.controls:
            has = control.labels | control.flags
            if has.issuperset(marks) and not has & {without, Flag.TRIED}:
                chosen = way if way in control.texts else "click"
                if chosen in control.texts:
                    yield action_for(self.view.reading, control, chosen)

    def was_tried(self, flag: Flag) -> bool:
        return any(control.flags >= {flag, Flag.TRIED} for control in self.controls)


def next_action(view: View, controls: Sequence[Control]) -> Action:
    return (
        next(_in_order(view, _Options(view, controls)), HOME)
        if view.reading
        else OPEN
        if view.address
        else HOME
    )


def _in_order(view: View, options: _Options) -> Iterator[Action]:
    subgoal, position = view.subgoal, view.state.position
    if view.may_buy and not subgoal:
        yield from options.using(Label.PURCHASE)
    if subgoal is None:
        return
    address = [OPEN] if view.address else []
    if subgoal.order or subgoal.releases:
        if subgoal.releases or (subgoal.cancels and position.order == subgoal.order):
            yield from options.using(Label.RELEASE if subgoal.releases else Label.CANCEL)
        yield from address
        return
    is_at_hand = view.is_in_checkout or any(
        control.flags >= BOOKS_THE_SHOWING for control in options.controls
    )
    if not is_at_hand and (subgoal.showing or view.is_astray(position) or not position.place.movie):
        yield from address
    yield from options.using(Label.DISMISS)
    if subgoal.lookup:
        yield from _search(options, subgoal.lookup)
        return
    astray = view.is_astray(position)
    if position.showing and not astray:
        yield from _towards_checkout(view, options)
        return
    for way in ("date", "tickets"):
        yield from options.using(*BOOKS_THE_SHOWING, way=way)
    yield from options.using(Label.APPLY, Flag.UNSENT, without=Flag.IN_SEARCH)
    if astray and view.back_is_near and not view.is_searching:
        yield BACK
    if not astray and not view.is_searching:
        yield from _narrow_down(view, options)
    if astray or view.is_searching or not (position.place.movie or position.place.theatre):
        yield from _find(view, options)


def _towards_checkout(view: View, options: _Options) -> Iterator[Action]:
    assert view.reading
    gap = view.count_gap
    if not view.cart_is_stale:
        if gap:
            yield from options.using(Flag.TO_COUNT, way="tickets")
            yield from options.using(Label.PLUS if gap > 0 else Label.MINUS)
        else:
            yield from options.using(Flag.TO_FILL, way="detail")
            yield from options.using(Label.PROCEED)
        yield from options.using(Label.APPLY, Flag.UNSENT, without=Flag.IN_SEARCH)
    if view.address:
        yield OPEN
    elif (view.cart_is_stale or (view.reading.stage == "checkout" and gap)) and view.back_is_near:
        yield BACK


def _narrow_down(view: View, options: _Options) -> Iterator[Action]:
    """On a page that fits the subgoal so far: choose what it leaves open."""
    assert view.subgoal and view.reading
    position, wanted = view.state.position, view.subgoal.place
    place = position.place
    if not position.lists_times:
        if not place.movie and place.theatre:
            yield from options.using(Flag.TO_MOVIE, way="movie")
        if not place.theatre and place.movie:
            yield from options.using(Flag.TO_THEATRE, way="theatre")
    names_lead_on = view.reading.offered(Label.MOVIE) or view.reading.offered(Label.THEATRE)
    if names_lead_on and not (place.movie or place.theatre or position.lists_times):
        return
    if place.date != wanted.date and wanted.date:
        yield from options.using(Flag.TO_DATE, way="date")
    pages_on = any(
        Label.NEXT in each.labels and Flag.LATER_DATES not in each.flags for each in options.controls
    )
    if pages_on and wanted.city and not place.city:
        yield from options.using(Flag.TO_CITY, way="city")
    if place.movie or place.theatre or not view.reading.offered(Label.MOVIE):
        yield from options.using(Label.NEXT, without=Flag.LATER_DATES)


def _search(options: _Options, slot: str) -> Iterator[Action]:
    searched = Flag.SEARCHED_MOVIE if slot == "movie" else Flag.SEARCHED_THEATRE
    yield from options.using(Label.SEARCH, way=slot, without=searched)
    yield from options.using(Label.APPLY, Flag.UNSENT, Flag.IN_SEARCH)


def _find(view: View, options: _Options) -> Iterator[Action]:
    """Get to the film's page, or else to the theatre's."""
    assert view.subgoal and view.reading
    wanted, reading = view.subgoal.place, view.reading
    astray = view.is_astray(view.state.position) and not view.is_searching
    routes = (
        ("movie", wanted.movie and not view.film_is_dead_end, Flag.TO_MOVIE, Label.MOVIE, Label.FILM_LIST),
        ("theatre", wanted.theatre, Flag.TO_THEATRE, Label.THEATRE, Label.THEATRE_LIST),
    )
    open_routes = [route for route in routes if route[1] and not options.was_tried(route[2])]
    for slot, _, link, _, _ in open_routes:
        # A link on the wrong page may lead only within that page's subject, but a select changes it.
        yield from options.using(link, *[Flag.SELECT] * astray, way=slot)
    for slot, *_ in open_routes:
        yield from _search(options, slot)
    for _, _, _, label, whole_list in open_routes:
        if reading.offered(label) and not astray:
            yield from options.using(Label.NEXT, without=Flag.LATER_DATES)
        yield from options.using(whole_list)
