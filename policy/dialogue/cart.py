"""Keeps track of what a checkout's steps have put in the site's cart."""

from dataclasses import replace
from textwrap import shorten

from policy.checkout.form import CheckoutForm
from policy.checkout.tickets import counting_forms
from policy.dialogue.state import Cart, State
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.scopes import nearest

_LONGEST_TERMS = 600  # characters


def filled(cart: Cart, form: CheckoutForm) -> Cart:
    """The cart, with what this page adds to it."""
    reading = form.reading
    links = (reading.page.elements[index].href for index in reading.having(Label.TERMS_LINK))
    boxes = [reading.page.elements[index].label for index in reading.having(Label.TERMS)]
    terms = next(filter(None, links), "") if boxes else ""
    return replace(
        cart,
        seats=tuple(seat.name for seat in form.picked) or cart.seats,
        seat_map=tuple(form.seats.values()) or cart.seat_map,
        contact=tuple(dict.fromkeys((*cart.contact, *form.detail_fields.values()))),
        terms=terms or cart.terms,
        # The page itself belongs to the bot's session, so the customer could not open it.
        terms_text=shorten(" ".join(boxes), _LONGEST_TERMS, placeholder=" …") * (not terms)
        or cart.terms_text,
    )


def note_step(state: State, basket: str, form: CheckoutForm, after: Reading) -> None:
    """After a step of the checkout was sent."""
    if after.page.fault:
        return
    forms = counting_forms(after)
    goes_on = after.usable(Label.RELEASE) or any(
        after.page.elements[i].form not in forms for i in after.usable(Label.PROCEED)
    )
    cart = filled(state.cart or Cart(basket), form)
    is_counted = bool(counting_forms(form.reading)) and bool(not forms or goes_on)
    state.cart = replace(cart, is_counted=cart.is_counted or is_counted)
    note_release_control(state, after)
    if (errors := after.having(Label.ERROR)) and not forms:
        _note_refusal(state, errors[-1], replace(form, reading=after))


def _note_refusal(state: State, error: int, form: CheckoutForm) -> None:
    """A detail that the site turns down is asked for again."""
    elements = form.reading.page.elements
    state.turn.refusal = text = elements[error].text
    named = [index for index, slot in form.detail_fields.items() if slot in text.lower().replace("-", "")]
    if (field := nearest(elements, error, named or list(form.detail_fields))) is not None:
        state.details.pop(form.detail_fields[field], None)


def note_release_control(state: State, reading: Reading) -> None:
    if state.cart and reading.usable(Label.RELEASE) and reading.page.status == 200:
        state.cart = replace(state.cart, release_at=reading.page.url)
