"""Draws how a simulated site sells: its steps, controls, wording, ticket types and seats."""

import zlib
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from random import Random

from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts import Layout
from sitemirror.layouts.checkout import CheckoutStyle
from sitemirror.layouts.drawing import Dice
from sitemirror.layouts.words import TYPE_NAMES
from sitemirror.money import from_cents
from sitemirror.seating import SeatPlan, laid_out
from sitemirror.selling import Detail, Kind, Part, Selling, Steps, TicketType

UNSEEN_ONE_IN = 5
MOST_SEATS = 70  # for sale at a showing with a seat map, which is a page of that many controls
DETAILS: dict[tuple[Detail, ...], int] = {
    (): 3,
    ("email",): 2,
    ("name",): 1,
    ("name", "email"): 2,
    ("email", "name"): 1,
    ("name", "phone"): 1,
    ("email", "phone"): 1,
    ("name", "email", "phone"): 2,
}
CHOOSING: dict[Steps, int] = {
    (("tickets",), ("seats",)): 5,
    (("seats",), ("tickets",)): 1,
    (("tickets", "seats"),): 1,
}
ACCESS = ((), (), (), ("captions",), ("wheelchair",), ("captions", "audio description"))
TERMS = "Tickets are paid for at the box office. Age ratings apply.\n\nYou may cancel until the film starts."


@dataclass(frozen=True, slots=True)
class DrawnCheckout:
    layout: Layout
    selling: Selling
    shares: dict[Kind, Decimal]  # of the full price
    reserved: bool
    screens: int  # 0 where the listings name neither screens nor access

    def priced(self, showing: Showing) -> Showing:
        """With its screen and a price for each type. In yen, every amount is a hundred times as large."""
        scale = 100 if showing.currency == "JPY" else 1
        full_price_only = showing.format != STANDARD and showing.time.hour >= 20
        reduced = {
            kind: from_cents(int(showing.price * share * 4) * 25) * scale
            for kind, share in self.shares.items()
            if not full_price_only
        }
        many = self.reserved and showing.seats > MOST_SEATS
        luck = zlib.crc32(showing.id.encode())
        return showing._replace(
            screen=str(1 + luck % self.screens) if self.screens else "",
            access=ACCESS[luck // 16 % len(ACCESS)] if self.screens else (),
            price=showing.price * scale,
            seats=MOST_SEATS - showing.seats % 45 if many else showing.seats,
            child_price=reduced.get("child"),
            senior_price=reduced.get("senior"),
            student_price=reduced.get("student"),
        )


def draw_checkout(seed: int, layout: Layout, unseen: bool) -> DrawnCheckout:
    """A fixed fifth of the combinations of steps and controls is drawn only when `unseen`."""
    dice = Dice(f"checkout {seed}")
    while True:
        drawn = _draw(dice, layout, unseen)
        if (zlib.crc32(combination(drawn).encode()) % UNSEEN_ONE_IN == 0) == unseen:
            return drawn


def combination(drawn: DrawnCheckout) -> str:
    """What a buyer meets at a showing that has every type on sale."""
    style, selling = drawn.layout.checkout, drawn.selling
    steps = style.steps_with(len(selling.types), drawn.reserved, selling)
    seats = (style.seat_control, style.preselects) if drawn.reserved else ()
    return f"{steps} {drawn.layout.count.removesuffix('_links')} {style.type_rows} {seats} {style.bill}"


def _draw(dice: Dice, layout: Layout, unseen: bool) -> DrawnCheckout:
    currency = dice.one(*[layout.currency] * 6, "EUR", "CAD", "AUD", "JPY")
    reduced: list[Kind] = ["child", "senior", "student"]
    kinds = (
        [kind for kind in reduced if dice.odds(0.9 if kind == "child" else 0.6)] if dice.odds(0.75) else []
    )
    types = [_type(dice, kind, unseen) for kind in ("adult", *kinds)]
    if dice.odds(0.1):
        dice.shuffle(types)
    reserved = dice.odds(0.55)
    plans = partial(_plan, dice.getrandbits(32), dice.one(0, 1, 2), dice.odds(0.4))
    fee = from_cents(dice.one(0, 0, 0, 0, 50, 75, 100, 150, 199)) * (100 if currency == "JPY" else 1)
    selling = Selling(
        types=tuple(types),
        plan_for=cache(plans) if reserved else lambda showing: None,
        details=dice.choices(list(DETAILS), list(DETAILS.values()))[0],
        terms=TERMS if dice.odds(0.45) else "",
        fee=fee,
        fee_per_ticket=dice.odds(0.5),
        hold_minutes=dice.one(5, 10, 15, 20, 30),
        always_cart=True,
    )
    shares = {kind: Decimal(dice.randrange(50, 90, 5)) / 100 for kind in kinds}
    styled = replace(layout, currency=currency, checkout=_style(dice, unseen))
    return DrawnCheckout(styled, selling, shares, reserved, dice.one(0, 0, 0, 0, 3, 12))


def _type(dice: Dice, kind: Kind, unseen: bool) -> TicketType:
    name = dice.choice(TYPE_NAMES["unseen" if unseen else "phrases"][kind])
    oldest = dice.one(11, 12, 12, 13, 14, 15, 17) if kind == "child" else None
    youngest = dice.one(55, 60, 60, 62, 65, 65) if kind == "senior" else None
    age = oldest or youngest or 0
    return TicketType(kind, name.format(age=age, next=age + 1), youngest, oldest)


def _style(dice: Dice, unseen: bool) -> CheckoutStyle:
    return CheckoutStyle(
        steps=_steps(dice),
        counts_by_seats=dice.odds(0.5),
        sends=dice.one("form", "form", "json", "form_data"),
        progress=dice.odds(0.5),
        type_rows=dice.one("blocks", "items", "table"),
        starts_empty=dice.odds(0.65),
        ages_apart=dice.odds(0.35),
        price_in_name=dice.odds(0.2),
        named_controls=dice.odds(0.6),
        fee_upfront=dice.odds(0.4),
        seat_control=dice.one("checkbox", "toggle"),
        seat_labels=dice.odds(0.3),
        seat_table=dice.odds(0.25),
        names_aisles=dice.odds(0.6),
        preselects=dice.odds(0.4),
        email_twice=dice.odds(0.3),
        validates=dice.odds(0.6),
        bill=dice.one("table", "lines", "items"),
        cancel_link=dice.odds(0.5),
        wording=dice.randrange(1, 2**31),
        unseen=unseen,
        release_at_review=dice.odds(0.6),
    )


def _steps(dice: Dice) -> Steps:
    """One to five. The terms share a step, and the cart shares none with the choices or the review."""
    if dice.odds(0.1):
        return (("tickets", "seats", "details", "terms", "review"),)
    [choices] = dice.choices(list(CHOOSING), list(CHOOSING.values()))
    closing: list[list[Part]] = dice.one(
        [["details"], ["terms", "review"]],
        [["details", "terms"], ["review"]],
        [["details", "terms", "review"]],
    )
    if dice.odds(0.45):
        joined = len(closing) > 1 and dice.odds(0.25)
        closing = [["cart", *closing[0]], *closing[1:]] if joined else [["cart"], *closing]
    elif len(closing) > 1 and dice.odds(0.2):
        return (*choices[:-1], (*choices[-1], *closing[0]), tuple(closing[1]))
    return (*choices, *map(tuple, closing))


def _plan(seed: int, aisles: int, level_at_back: bool, showing: Showing) -> SeatPlan:
    """Larger than the number for sale: the rest went to parties of one to four."""
    dice = Random(f"{seed} {showing.id}")
    plan = laid_out(max(showing.seats + dice.randrange(25), 24), aisles, level_at_back)
    names = list(plan.seats)
    parties = []
    while names:
        size = dice.randint(1, 4)
        parties.append(names[:size])
        names = names[size:]
    dice.shuffle(parties)
    going = [name for party in parties for name in party]
    if showing.seats < 10:  # the last few seats suit anyone
        going.sort(key=lambda name: plan.seats[name].kind == "seat")
    return replace(plan, closed=frozenset(going[: len(going) - showing.seats]))
