"""Takes a new page into the state: where it lies on the site, and what it adds to the notebook."""

from dataclasses import replace

from policy.checkout.receipt import is_cancelled
from policy.checkout.seats import seat_map
from policy.checkout.tickets import counting_forms, ticket_rows
from policy.dialogue.cart import note_release_control
from policy.dialogue.party import ordinary_type
from policy.dialogue.state import Position, State
from policy.dialogue.wishes import Wish, exactly
from policy.language.names import resolve
from policy.pages.labels import Label
from policy.pages.reading import PLACE_LABELS, Labels, Reading
from policy.pages.values import numbers_in
from policy.schema.showing import Place, Showing
from policy.schema.slots import SHOWING_SLOTS
from worker.page import Action, Page

LONGEST_TRAIL = 6
# A count page that allows fewer than this, with no limit known, is short of seats rather than strict.
SMALLEST_USUAL_LIMIT = 6


def current_reading(state: State) -> Reading | None:
    return Reading(state.page, state.labels, state.directory, state.now.date()) if state.page else None


def listed_showings(reading: Reading, place: Place) -> dict[Showing, int | None]:
    only_theatre = next(iter(reading.directory.theatres)) if len(reading.directory.theatres) == 1 else ""
    return reading.showings(
        place.movie, place.theatre or only_theatre, place.date or reading.today.isoformat()
    )


def take_in(
    state: State,
    before: Reading | None,
    action: Action | None,
    page: Page,
    labels: Labels,
    aim: Position | None = None,
) -> Reading:
    """Record the page that followed this action. With no action, the page was only looked at again.

    `aim` is where an address that was opened should lie.
    """
    state.page, state.labels = page, labels
    reading = Reading(page, labels, state.directory, state.now.date())
    if action and action.verb == "home":
        state.home_url = page.url
    previous = state.position
    labelled = (
        before.labels[action.element]
        if before and action and 0 <= action.element < len(before.labels)
        else frozenset()
    )
    order = aim.order if aim else previous.order * (action is None or Label.CANCEL in labelled)
    if order:
        state.position = Position(page.url, order=order)
        _note_order_page(state, reading, order)
        return reading
    has_moved = not before or page.url != previous.url or reading.stage != before.stage or _is_a_wall(before)
    # A script may lay a film's times over the list, and take them away again, at one address.
    switches = action and (Label.MOVIE in labelled or action.verb == "home")
    if aim or previous.order or has_moved or (switches and before and before.rows != reading.rows):
        state.position = _locate(state, before, action, reading, aim)
    elif action and action.verb == "back":
        state.trail = []
    if state.position.showing and reading.stage != "browse":
        _note_purchase_page(state, reading, state.position.showing)
    elif reading.stage == "browse" and not (state.position.showing or _is_a_wall(reading)):
        _note_listings(state, reading)
    if action and (action.element < 0 or not state.position.showing):
        state.leave_cart()
    if Label.RELEASE in labelled:
        state.cart = None
    note_release_control(state, reading)
    return reading


def _note_order_page(state: State, reading: Reading, code: str) -> None:
    page, order, cancelled = reading.page, state.order(code), is_cancelled(reading)
    is_its_own = code in page.text or (cancelled and state.turn.cancellation_sent)
    if order is None or page.status != 200 or not is_its_own or not (cancelled or page.url == order.url):
        return
    state.orders = [replace(each, cancelled=cancelled) if each is order else each for each in state.orders]
    state.turn.checked.append(code)
    if cancelled:
        state.notebook.forget(order.showing)  # its seats are on sale again
    if state.task.code == code and not state.task.agreed:
        can_cancel = bool(reading.usable(Label.CANCEL)) and state.rules.has("cancellation")
        state.task = replace(state.task, can_cancel=can_cancel)


def _locate(
    state: State, before: Reading | None, action: Action | None, reading: Reading, aim: Position | None
) -> Position:
    url, previous = reading.page.url, state.position
    if action and action.verb == "back":
        earlier = [i for i, position in enumerate(state.trail) if position.url == url]
        found = state.trail[earlier[-1]] if earlier else None
        state.trail = state.trail[: earlier[-1] if earlier else 0]
        expected, showing = (found.place, found.showing) if found else (Place(), None)
    else:
        state.trail = [*state.trail, previous][-LONGEST_TRAIL:] if previous.url else []
        expected, showing = (aim.place, aim.showing) if aim else _expected(previous, before, action)
    if reading.stage != "browse" or _is_a_wall(reading) or (showing and _only_offers_extras(reading)):
        return Position(url, expected, showing)
    if showing and (showing != previous.showing or reading.having(Label.ERROR)):
        # It was on sale a moment ago, and now leads nowhere. On a site that the bot has not been shown,
        # or the second time, it is more likely that the bot cannot read the page.
        if state.turn.doubts or not (state.rules.has("purchase") or reading.having(Label.ERROR)):
            state.linked = showing.key
            state.turn.priced.append(showing.key)
            return Position(url, expected, showing)
        state.turn.doubts += 1
        state.notebook.forget(showing)
    after = ""
    if before and action and action.element in before.having(Label.NEXT):
        after = before.last_date if action.element in before.later_dates else previous.after
    return Position(url, _place_shown(reading, expected), None, bool(reading.having(Label.TIME)), after)


def _is_a_wall(reading: Reading) -> bool:
    """A notice that hides the whole page, and so says nothing of what is on it."""
    return frozenset().union(*reading.labels) == {Label.DISMISS}


def _only_offers_extras(reading: Reading) -> bool:
    """Such as popcorn, on the way to the checkout."""
    declines = any(reading.page.elements[i].region != "dialog" for i in reading.usable(Label.DISMISS))
    return declines and not (reading.having(Label.TIME) or reading.having(Label.ERROR))


def _expected(
    previous: Position, before: Reading | None, action: Action | None
) -> tuple[Place, Showing | None]:
    """Where the action should have led, going by the control that was used."""
    if not action or not before or not 0 <= action.element < len(before.labels):
        return (Place(), None) if action else (previous.place, previous.showing)
    for showing, control in listed_showings(before, previous.place).items():
        if control == action.element:
            return previous.place, showing
    used, labels = before.page.elements[action.element], before.labels[action.element]
    leaves = before.is_searching or bool(labels & {Label.FILM_LIST, Label.THEATRE_LIST})
    place = Place() if leaves else previous.place
    for label in PLACE_LABELS:
        for index, options in before.choices[label].items():
            element = before.page.elements[index]
            sent_along = element.kind in ("select", "field") and element.form == used.form >= 0
            text = action.text if index == action.element else element.value
            if index == action.element or sent_along:
                value = next((value for value, option in options.items() if option in ("", text)), "")
                place = replace(place, **{label.value: value})
    stays_in_purchase = not leaves and not labels & set(PLACE_LABELS)
    return place, previous.showing if stays_in_purchase else None


def _place_shown(reading: Reading, expected: Place) -> Place:
    """The part of the listings that the page shows: what was expected, as far as the page bears it out."""
    elements = reading.page.elements

    def subject(label: Label) -> str:
        stated = reading.stated(label)
        titles = [
            name for i, name in stated.items() if elements[i].heading == 1 or elements[i].kind == "select"
        ]
        cards = {stated[i] for i in reading.usable(label) if i in stated and elements[i].heading == 1}
        if len(cards) > 1:  # a list's titles; a dialog over them may show the times of one
            named = {getattr(row, label) for row, _ in reading.rows}
            return named.pop() if len(named) == 1 else ""
        plain = {name for i, name in stated.items() if elements[i].kind == "text"} or set(stated.values())
        return titles[0] if titles else expected.get(label) if plain == {expected.get(label)} else ""

    movie, theatre = subject(Label.MOVIE), subject(Label.THEATRE)
    selects = [i for i in reading.having(Label.CITY) if elements[i].kind == "select"]
    if selects:
        city = reading.values(Label.CITY).get(selects[0], "")
    else:
        kept = expected.city if (movie, theatre) == (expected.movie, expected.theatre) else ""
        city = next(iter(reading.chosen(Label.CITY).values()), kept)
    dates, tabs = set(reading.stated(Label.DATE).values()), reading.offered(Label.DATE)
    if len(dates) > 1:
        day = ""
    elif tabs and dates:
        day = dates.pop()
    elif tabs:
        day = (expected.date or min(tabs)) if reading.having(Label.TIME) else ""
    else:
        day = expected.date if dates <= {expected.date} and (movie or theatre or reading.rows) else ""
    return Place(movie, theatre, "" if theatre else city, day)


def _note_listings(state: State, reading: Reading) -> None:
    formats = [row.format for row, _ in reading.rows]
    directory = state.directory.learn(reading.facts(Label.MOVIE), reading.facts(Label.THEATRE), formats)
    if directory is not state.directory:
        state.directory = directory
        _resolve_again(state)
    if not reading.is_searching:  # suggestions lie over a page that was already read
        place, covered = state.position.place, len(state.notebook.covered)
        state.notebook.note(reading, place, list(listed_showings(reading, place)), state.position.after)
        state.turn.looks += len(state.notebook.covered) > covered
        state.read_at = state.read_at or state.now


def _resolve_again(state: State) -> None:
    """A name that the crawl missed may be on this page."""
    question = state.turn.question
    for wishes in (state.wishes, question.about if question else {}):
        for slot in ("movie", "theatre"):
            words = wishes[slot].unknown if wishes else ""
            if words and (names := resolve(slot, words, state.directory.lexicon)):
                wishes[slot] = Wish(names)


def _note_purchase_page(state: State, reading: Reading, showing: Showing) -> None:
    limit = int(reading.first(Label.LIMIT) or 0) or state.directory.limit
    is_sold_out = reading.having(Label.SOLD_OUT) and not any(
        map(reading.usable, (Label.PROCEED, Label.PURCHASE))
    )
    seats = 0 if is_sold_out else int(reading.first(Label.SEATS) or 0) or None
    most = reading.most_tickets
    wanted = int(state.wishes["tickets"].value or 0)
    if rows := ticket_rows(reading):
        state.ticket_types, state.typed_showing = tuple(row.type for row in rows), showing.key
        most = None  # a row's limit need not be the order's
    elif counting_forms(reading) and state.typed_showing != showing.key:
        state.ticket_types, state.typed_showing = (), showing.key
    if (
        seats is None
        and (plan := seat_map(reading))
        and (free := sum(seat.free for seat in plan.values())) < wanted
    ):
        seats = free
    if (
        reading.stage == "count"
        and counting_forms(reading)
        and wanted
        and seats is None
        and wanted <= (limit or wanted)
    ):
        errors = [reading.page.elements[i].text for i in reading.having(Label.ERROR)]
        # Once another count has been entered, the error speaks of an earlier one.
        if errors and all(each.value == each.served for each in reading.page.elements):
            most = max((n for text in errors for n in numbers_in(text) if n < wanted), default=wanted - 1)
    if most is not None and seats is None:
        seats, limit = (most, limit) if most < (limit or SMALLEST_USUAL_LIMIT) else (None, most)
    if seats and not (state.rules.has("purchase") or reading.first(Label.SEATS)):
        seats = None  # on a site that the bot was never shown, controls alone prove no shortage
    if limit != state.directory.limit:
        state.directory = replace(state.directory, limit=limit)
    types = state.ticket_types if state.typed_showing == showing.key else ()
    amended = replace(
        showing,
        price=(ordinary_type(types).price if types else reading.amount(Label.PRICE)) or showing.price,
        seats=showing.seats if seats is None else seats,
        sold_out=seats == 0,
    )
    state.notebook.amend(amended)
    state.turn.priced.append(showing.key)
    state.position = replace(state.position, showing=amended)


def wishes_on_review_page(state: State, reading: Reading | None) -> dict[str, Wish]:
    """The order that an operator has brought to its review page."""
    showing = state.position.showing
    if not (reading and showing and reading.stage == "checkout"):
        return {}
    tickets = (
        sum(map(int, reading.values(Label.TICKETS).values()))
        if reading.having(Label.TICKET_TYPE)
        else reading.count
    )
    wishes = {slot: exactly(getattr(showing, slot)) for slot in SHOWING_SLOTS}
    return wishes | ({"tickets": exactly(str(tickets))} if tickets else {})
