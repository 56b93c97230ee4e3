"""The count, checkout and order pages of one showing, and refusals."""

from policy.env.homemade.hand import MARKS, Hand


class Purchase:
    def __init__(self, hand: Hand) -> None:
        self.hand, rng = hand, hand.rng
        count, cents = rng.randint(1, 8), rng.randrange(500, 1800, 50)
        self.values = {
            **rng.choice(hand.films),
            **rng.choice(hand.theatres),
            **hand.showing(),
            "date": hand.day(rng.randrange(7)),
            "price": hand.money(cents),
            "tickets": str(count),
            "total": hand.money(cents * count),
            "limit": str(rng.choice((6, 8, 10, 12))),
            "code": hand.code(),
            "other": rng.choice(("Unreserved", "Pay on arrival", "Guest", "English")),
        }

    def _say(self, key: str) -> str:
        return self.hand.say("buying", key, self.values, fresh=True)

    def _line(self, key: str, chance: float = 1) -> str:
        return self.hand.maybe(chance, self.hand.line(self._say(key), key))

    def _title(self, key: str) -> str:
        return self.hand.maybe(0.9, self.hand.heading(0, self._say(key)))

    def _summary(self, counted: bool, first: tuple[str, ...] = ()) -> str:
        hand, rng = self.hand, self.hand.rng
        style = rng.choice(("captions", "captions", "lines", "lines", "sentence"))
        amounts = self._line("quantity") + self._line("fee", 0.1) + self._line("total") if counted else ""
        if style == "captions":
            chances = {
                "movie": 1,
                "theatre": 0.9,
                "city": 0.3,
                "screen": 0.15,
                "date": 1,
                "time": 1,
                "format": 0.4,
            }
            chances |= {"other": 0.1, "tickets": counted, "price": 0.4, "total": counted}
            roles = [role for role, chance in chances.items() if rng.random() < chance]
            if rng.random() < 0.25:
                return (
                    hand.captioned("order", [*first, *roles[:2]], self.values) + self._line("when") + amounts
                )
            return hand.captioned("order", [*first, *roles], self.values)
        lead = "".join(hand.captioned("code", [role], self.values) for role in first)
        if style == "lines":
            what = (
                hand.heading(rng.randint(0, 1), self._say("what"))
                if rng.random() < 0.5
                else self._line("what")
            )
            return (
                lead + what + " ".join(hand.some([self._line("where", 0.9), self._line("when")], 2)) + amounts
            )
        if counted and rng.random() < 0.6:
            start = hand.maybe(0.3, "You are booking ") + hand.value("tickets", self.values)
            sentence = f"{start} {rng.choice(('tickets', 'seats'))} for {self._say('showing')}"
            return lead + hand.line(sentence) + self._line("total")
        return lead + hand.line(f"{hand.maybe(0.4, self._say('lead_in'))} {self._say('showing')}") + amounts

    def _way_back(self) -> str:
        return self.hand.maybe(0.5, self.hand.link(self._say("way_back"), self.hand.href("back", 1)))

    def _extra_field(self) -> str:
        return self.hand.maybe(0.1, self.hand.labelled(self._say("extra_field"), self.hand.field("text")))

    def _count_controls(self) -> list[str]:
        hand, rng = self.hand, self.hand.rng
        caption, numbers = self._say("count"), range(rng.choice((1, 1, 1, 0)), rng.randint(5, 9))
        units = rng.choice(("", "", "", " tickets", " seats"))
        style = rng.choice(("select",) * 4 + ("field",) * 4 + ("radios", "radios", "stepper", "links"))
        if style == "links":
            return [
                hand.line(caption),
                *(hand.link(f"{n}{units}", f"/pay?n={n}", "count") for n in numbers if n),
            ]
        if style == "stepper":
            less, more = (hand.link(self._say(role), f"/count?n={role}", role) for role in ("minus", "plus"))
            controls = [caption, less, hand.tag("span", hand.value("tickets", self.values)), more]
            onward = hand.link(self._say("proceed"), "/pay?n=1", "proceed")
            return [hand.line(" ".join(controls)), onward]
        if style == "radios":
            checked, wrapped = rng.choice((None, 1, 2)), rng.random() < 0.8
            radios = [
                (hand.field("radio", "count", f' value="{n}"{" checked" * (n == checked)}'), n)
                for n in numbers
            ]
            controls = [hand.tag("label" * wrapped, f"{radio} {n}{units}") for radio, n in radios if n]
            controls.insert(0, hand.maybe(0.6, hand.tag(rng.choice(("legend", "p")), caption)))
        else:
            bounds = hand.maybe(0.7, f' max="{numbers[-1]}"') + f' value="{rng.choice(("", 0, 1, 1, 2))}"'
            priced = rng.choice(("",) * 6 + (" ({})", " - {}"))
            kind = rng.choice(("number", "number", "text"))

            def control(role: str) -> str:
                options = (f"{n}{units}" + priced.format(hand.money(950 * n)) for n in numbers)
                return hand.select(options, role) if style == "select" else hand.field(kind, role, bounds)

            concession = hand.maybe(0.12, hand.line(hand.labelled(self._say("concession"), control(""))))
            controls = [hand.line(hand.labelled(caption, control("count"))), concession]
        onward = hand.button(self._say("proceed"), "proceed")
        return [hand.form(rng.choice(("get", "get", "post")), [*controls, self._extra_field(), onward])]

    def _error(self, chance: float) -> str:
        return self.hand.maybe(chance, self.hand.line(MARKS["error"] + self._say("error"), "error"))

    def count_page(self) -> str:
        hand = self.hand
        seats = hand.maybe(0.25, hand.line(hand.say("listings", "seats", self.values, fresh=True)))
        top = [self._title("count_title"), self._error(0.08), hand.maybe(0.95, self._summary(counted=False))]
        notes = [self._line("price", 0.6), seats]
        return " ".join([*top, *notes, *self._count_controls(), self._line("limit", 0.2), self._way_back()])

    def checkout_page(self) -> str:
        hand = self.hand
        terms = hand.maybe(0.07, f"<label>{hand.field('checkbox')} Send me news and offers</label>")
        form = hand.form(
            "post",
            [self._extra_field(), terms, hand.button(self._say("purchase"), "purchase")],
            hand.rng.random() < 0.85,
        )
        cancel = hand.maybe(0.08, hand.form("post", [hand.button(self._say("way_back"))]))
        held = hand.maybe(
            0.06, hand.line(f"{hand.rng.choice(('Basket', 'Showing ID', 'Session'))} {hand.code()}")
        )
        top = [self._title("checkout_title"), self._error(0.08), held]
        if hand.does("counts at the checkout", 0.12):
            count = hand.habit("count", (hand.field("number", "count"), hand.select("123456", "count")))
            update = hand.button(self._say("update"), "apply")
            recount = hand.form("get", [hand.labelled(self._say("count"), count), update])
            bill = self._line("quantity", 0.6) + self._line("total")
            return " ".join([*top, self._summary(counted=False), recount, bill, form, self._way_back()])
        return " ".join([*top, self._summary(counted=True), form, cancel, self._way_back()])

    def order_page(self) -> str:
        hand, luck = self.hand, self.hand.rng.random()
        if luck < 0.2:
            body = [self._summary(counted=True, first=("code",))]
        else:
            apart = hand.line(hand.caption("code") if luck < 0.28 else self._say("before_code")) + hand.tag(
                hand.rng.choice(("h2", "p", "div", "code", "b", "pre")),
                hand.value("code", self.values),
                "code",
            )
            code = (
                apart
                if luck < 0.35
                else hand.heading(0, self._say("code"))
                if luck < 0.42
                else self._line("code")
            )
            body = hand.some([code, hand.maybe(0.6, self._summary(counted=hand.rng.random() < 0.7))], 2)
        body.insert(hand.rng.randint(0, len(body)), self._line("collect", 0.5))
        after = self._say("after_order")
        onward = (
            hand.form("post", [hand.button(after)])
            if after.startswith(("Cancel", "Release", "Withdraw"))
            else hand.link(after, "/")
        )
        return " ".join([self._title("order_title"), *body, hand.maybe(0.5, onward)])

    def refusal_page(self) -> str:
        hand = self.hand
        title = hand.heading(0, hand.rng.choice(("Sorry", "Oops", "There was a problem", "Booking")))
        summary = hand.maybe(0.2, self._summary(counted=False))
        return " ".join([hand.maybe(0.7, title), self._error(1), summary, self._way_back()])
