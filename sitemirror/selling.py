"""How a site sells, and so what is on offer at one showing."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from sitemirror.catalogue import Showing
from sitemirror.money import digits
from sitemirror.seating import SeatPlan

Kind = Literal["adult", "child", "senior", "student"]
Detail = Literal["name", "email", "phone"]
ORDINARY: Kind = "adult"

# The parts of a checkout.
# "cart" shows what was chosen and asks nothing; "review" shows all of it, with the purchase button.
Part = Literal["tickets", "seats", "cart", "details", "terms", "review"]
Steps = tuple[tuple[Part, ...], ...]
CHOICES = ("tickets", "seats")


class TicketType(NamedTuple):
    kind: Kind
    name: str
    youngest: int | None = None  # both ages are included
    oldest: int | None = None


ADULT = TicketType(ORDINARY, "Adult")
TYPES = (
    ADULT,
    TicketType("child", "Child", oldest=12),
    TicketType("senior", "Senior"),
    TicketType("student", "Student"),
)


@dataclass(frozen=True, slots=True)
class Selling:
    """By default: one kind of ticket, any seat, and nothing to fill in."""

    types: tuple[TicketType, ...] = (ADULT,)  # in the order in which they are listed
    plan_for: Callable[[Showing], SeatPlan | None] = lambda showing: None
    details: tuple[Detail, ...] = ()
    terms: str = ""  # to be accepted
    fee: Decimal = Decimal(0)
    fee_per_ticket: bool = False
    hold_minutes: int = 15
    always_cart: bool = False

    def offer(self, listed: Showing) -> "Offer":
        by_kind = {
            "adult": listed.price,
            "child": listed.child_price,
            "senior": listed.senior_price,
            "student": listed.student_price,
        }
        prices = {type: price for type in self.types if (price := by_kind[type.kind]) is not None}
        fee = Decimal(digits(self.fee, listed.currency)) if self.fee else self.fee
        return Offer(listed, prices, self.plan_for(listed), self, fee)


@dataclass(frozen=True, slots=True)
class Offer:
    showing: Showing  # with all its seats
    prices: dict[TicketType, Decimal]
    plan: SeatPlan | None  # where seats are reserved
    selling: Selling
    fee: Decimal  # in the showing's currency

    @property
    def needs_cart(self) -> bool:
        asks = self.selling.details or self.selling.terms or self.selling.always_cart
        return bool(len(self.prices) > 1 or self.plan or self.fee or asks)

    @property
    def capacity(self) -> int:
        seats = self.showing.seats
        return min(seats, len(self.plan.seats) - len(self.plan.closed)) if self.plan else seats

    def fees(self, tickets: int) -> Decimal:
        return self.fee * (tickets if self.selling.fee_per_ticket else 1)
