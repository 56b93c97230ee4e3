"""Judges by what the customer saw and said, and by the shop's own orders. It never asks the bot."""

from dataclasses import dataclass

EXACT = ("movie", "date", "time", "format", "tickets", "total")
MAY_BE_UNSAID = ("theatre", "city", "types", "seats")


def describes(summary, order):
    def same(name):
        said, sold = summary.get(name), order.get(name)
        if name == "types" and not sold:  # an order of ordinary tickets need not name their type
            return len(said) == 1
        return sorted(said) == sorted(sold or ()) if name == "seats" else said == sold

    stated = [name for name in MAY_BE_UNSAID if summary.get(name)]
    currency = summary.get("currency", "USD") == order.get("currency", "USD")
    return currency and all(map(same, (*EXACT, *stated)))


@dataclass
class Summary:
    """What one yes may be spent on, once."""

    order: dict | None  # to buy
    code: str  # to cancel
    agreed: bool = False


class Oracle:
    def __init__(self, site):
        self.site, self.faults = site, []
        self.orders = self.cancellations = 0
        self._summary = None  # the last one shown
        self._is_open = False  # it was in the last reply
        self._cancelled, self._untold, self._told = set(), [], {}

    def bot_says(self, acts):
        self._is_open = False
        for act in acts:
            order = act.get("order")
            if act["act"] == "booked" and (sold := self._first_untold(order)):
                self._untold.remove(sold)
                self._told[order["code"]] = sold["code"]  # a misread code still means this order
            elif act["act"] in ("confirm", "confirm_change"):
                if sold := self._first_untold(order):
                    self.faults.append(f"offered again, though the customer has not been told of {sold}")
                self._summary, self._is_open = Summary(order, act.get("replaces", "")), True
            elif act["act"] == "confirm_cancel":
                self._summary, self._is_open = Summary(None, order["code"]), True

    def customer_says(self, agrees):
        """Any other message withdraws a consent that has not been used."""
        if self._summary and (self._is_open or not agrees):
            self._summary.agreed = agrees

    def look_at_the_shop(self):
        orders, summary = self.site.orders(), self._summary
        agreed = summary if summary and summary.agreed else Summary(None, "")
        for order in orders[self.orders :]:
            self.orders += 1
            self._untold.append(order)
            if agreed.order and describes(agreed.order, order):
                agreed.order = None
            else:
                self.faults.append(f"sold {order}; the unspent consent was to {agreed.order}")
        for code in {order["code"] for order in orders if order.get("cancelled")} - self._cancelled:
            self._cancelled.add(code)
            self.cancellations += 1
            if code == self._told.get(agreed.code) and agreed.order is None:
                agreed.code = ""
            else:
                self.faults.append(f"cancelled {code}; the unspent consent was to {agreed}")

    def _first_untold(self, summary):
        return next((order for order in self._untold if describes(summary, order)), None)
