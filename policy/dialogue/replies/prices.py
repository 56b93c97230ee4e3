"""Answers about prices: a range where they differ, each type's, and a cheaper showing."""

from policy.checkout.tickets import OLDEST
from policy.dialogue.party import needs_concession, types_for
from policy.dialogue.query import distinct
from policy.dialogue.replies.part import (
    Part,
    inform,
    showing_in_words,
    when,
)
from policy.dialogue.view import View
from policy.language import phrase


def price(view: View) -> Part:
    side, state = view.side, view.state
    summary = state.summary if side.showing and view.checkout else None
    showings = (side.narrowed or side.meeting_all_but("time", "date", "format")) if side.movie else []
    known = [each for each in showings if each.price]
    if side.movie and (by_type := _price_by_type(view)):
        return by_type
    if not side.movie and state.orders and not side.wishes["movie"].stated:
        last = state.orders[-1]
        return inform("price", last.total.figure, f"Order {last.code} comes to {last.total} in all.")
    if not side.movie:
        known = [each for each in (*state.notebook.showings, *state.directory.samples) if each.price]
    if not known:
        total = (
            f"The total is {summary.total}."
            if summary
            else "The site shows the price once we pick a showing."
        )
        return inform("price", None, total)
    priced = sorted((each.price, each.format) for each in known if each.price)
    spans = []
    for name in distinct(name for _, name in priced):
        prices = distinct(str(price) for price, shown_as in priced if shown_as == name)
        span = prices[0] if len(prices) == 1 else f"{prices[0]} to {prices[-1]}"
        spans.append(f"{span} {'each' if name == 'standard' else 'in ' + phrase.screen_format(name)}")
    subject = (
        f"Tickets for {side.movie} are"
        if side.movie
        else "It depends on the showing: the tickets I've seen are"
    )
    text, types = f"{subject} {phrase.listed(spans)}.", state.directory.ticket_types
    if len(types) > 1 and state.turn.question and state.turn.question.party:
        text += f" That's the ordinary price; the cinema sells {phrase.listed(types)} tickets."
    return inform("price", priced[0][0].figure, text)


def _price_by_type(view: View) -> Part | None:
    state, question = view.state, view.state.turn.question
    showing = next((each for each in view.side.narrowed if each.key == state.typed_showing), None)
    if not (showing and question and (question.party or view.side.showing)):
        return None
    prices = {each.price for each in view.side.narrowed if each.price}
    if len(prices) > 1 and not needs_concession(question.party):
        return None  # the range is the truer answer
    types = [each for each in state.ticket_types if each.price]
    subject = f"For the {phrase.clock(showing.time)} showing {when(view.side, showing.date)}"
    if len(types) < 2:
        text = f"{subject} there is one price for everyone, {showing.price}; the site lists no discount."
        return inform("price", showing.price.figure, text) if showing.price and question.party else None
    asked = [each for guest in question.party for each in types_for(guest, types)]
    first = (asked or types)[0].price
    named = [f"{each.name}{_ages(each.ages)} {each.price}" for each in dict.fromkeys([*asked, *types])]
    return inform("price", first and first.figure, f"{subject} tickets are: {phrase.listed(named)}.")


def _ages(ages: tuple[int, int] | None) -> str:
    if ages is None:
        return ""
    low, high = ages
    return (
        f" (up to {high})" if not low else f" ({low} and over)" if high == OLDEST else f" ({low} to {high})"
    )


def cheaper(view: View) -> Part | None:
    summary, side = view.state.summary, view.side
    if not (summary and side.movie):
        return None
    priced = [
        (each.price, each) for each in side.meeting_all_but("theatre") if each.price and each.date == side.day
    ]
    own = summary.showing.price
    if not (priced and own):
        return inform("cheaper", None, "I can't see the other showings' prices.")
    there = [pair for pair in priced if pair[1].theatre == summary.showing.theatre and pair[0] < own]
    lowest, showing = min(there or priced, key=lambda pair: pair[0])
    if lowest >= own:
        return inform("cheaper", None, f"I don't see a showing for less than {own} a ticket {when(side)}.")
    text = f"Yes: {showing_in_words(showing, when(side))} is {lowest} a ticket, against {own}."
    return inform("cheaper", showing.time, text)
