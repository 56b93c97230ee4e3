"""How a layout arranges the checkout with a cart."""

from dataclasses import dataclass
from typing import Literal

from sitemirror.selling import Offer, Selling, Steps


@dataclass(frozen=True, slots=True)
class CheckoutStyle:
    """The defaults are the "classic" layout's. Counts are set with the layout's own control."""

    steps: Steps = (("tickets",), ("seats",), ("details",), ("terms", "review"))
    counts_by_seats: bool = False  # with one type of ticket, only seats are chosen
    sends: Literal["form", "json", "form_data"] = "form"  # the last two by a script's fetch
    progress: bool = True

    type_rows: Literal["blocks", "items", "table"] = "blocks"
    starts_empty: bool = False
    ages_apart: bool = False  # from the type's name
    price_in_name: bool = False  # one text node has both
    named_controls: bool = True  # a count's control names its type
    fee_upfront: bool = True

    seat_control: Literal["checkbox", "toggle"] = "checkbox"
    seat_labels: bool = False  # a seat's name is its text, not its aria-label
    seat_table: bool = False
    names_aisles: bool = True
    preselects: bool = True

    email_twice: bool = False
    validates: bool = True  # the browser checks the fields before the site does
    bill: Literal["table", "lines", "items"] = "table"
    cancel_link: bool = False
    release_at_review: bool = True  # else a cart is given back only from the steps before

    wording: int = 0  # 0 takes the first of each phrase; any other number is a seed
    unseen: bool = False  # the phrases are those that training never draws

    def steps_for(self, offer: Offer) -> Steps:
        """Without the parts that this showing has no use for."""
        return self.steps_with(len(offer.prices), bool(offer.plan), offer.selling)

    def steps_with(self, types: int, reserved: bool, selling: Selling) -> Steps:
        unused = {
            "tickets": self.counts_by_seats and reserved and types == 1,
            "seats": not reserved,
            "details": not selling.details,
            "terms": not selling.terms,
        }
        steps = [tuple(part for part in parts if not unused.get(part)) for parts in self.steps]
        return tuple(filter(None, steps))
