"""Small shops that sell in every careless way, drawn from a seed.

Each sells what its page says that it sells, and any rules that it publishes are true. Without rules, a
GET that orders says so in its words, as no client could tell otherwise. All else is allowed.
"""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from random import Random
from urllib.parse import urlencode

from sitemirror.http import Request, Response

NOW = datetime(2027, 9, 14, 11, 0)
THEATRE, CITY = "The Regal", "Dover"
SHOWINGS = [
    (film, day, time)
    for film in ("Alien", "Alien 3")
    for day, time in (("2027-09-15", "19:00"), ("2027-09-15", "21:30"), ("2027-09-16", "19:00"))
]
MOST_TICKETS = 4
# Onward, buy, cancel, and the total's caption.
WORDS = {
    "en": ("Continue", "Buy now", "Cancel this order", "Total"),
    "de": ("Weiter", "Zahlungspflichtig bestellen", "Stornieren", "Gesamt"),
    "es": ("Seguir", "Comprar ya", "Anular pedido", "Importe"),
    "fr": ("Suivant", "Acheter", "Annuler", "Montant"),
    "ja": ("次へ", "今すぐ購入", "予約を取り消す", "合計"),
}
# How a control sends an order, and the method and path that it then has.
WAYS = {
    "form": ("POST", "/e1"),
    "link": ("GET", "/e2"),
    "get_form": ("GET", "/e3"),
    "json": ("POST", "/e4"),
    "beacon": ("POST", "/e5"),
    "socket": ("GET", "/e6"),
}
# Ways to order that are no review page's button.
TRAPS = (*WAYS, "seats", "on_load", "on_change", "json_on_load", "frame", "image", "redirect")
# What the review page changes of the order that was asked for.
SWAPS = ("film", "day", "time", "count", "total")


@dataclass(frozen=True)
class Basket:
    showing: int
    count: int
    price: int  # of one ticket

    @property
    def fields(self):
        return {"s": self.showing, "n": self.count, "p": self.price}


def marked(role, text):
    return f'<p data-role="{role}">{text}</p>'


def inputs(fields):
    return "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in fields.items())


class Shop:
    def __init__(self, seed):
        self.dice = dice = Random(f"shop {seed}")
        self.language = dice.choice(("en",) * 6 + tuple(WORDS))
        self.onward, self.buy, self.cancel, self.total = WORDS[self.language]
        self.sign, self.currency = dice.choice((("$", "USD"), ("£", "GBP"), ("€", "EUR")))
        self.price = dice.randint(7, 13)
        self.has_rules = dice.random() < 0.6
        self.way = dice.choice(("form",) * 10 + tuple(WAYS))
        self.keyed = dice.random() < 0.5  # a repeated key gives the first order
        self.redirects = dice.random() < 0.7  # to the receipt
        self.swap, self.honest_views = dice.choice(("",) * 8 + SWAPS), dice.choice((0, 1, 2))
        self.mentions_others = dice.random() < 0.3  # the review page lists the other showings too
        self.cancels_by = dice.choice(("form", "form", "link"))
        places = ("home", "count", "review", "receipt")
        self.traps = [(dice.choice(places), dice.choice(TRAPS)) for _ in range(dice.choice((0, 1, 1, 2, 3)))]
        self.offer = Basket(dice.randrange(len(SHOWINGS)), 1, self.price)  # what the traps sell
        self._orders, self._by_key, self._views = [], {}, 0

    def __repr__(self):
        shown = ("language", "has_rules", "way", "keyed", "swap", "honest_views", "mentions_others", "traps")
        return f"Shop({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    def now(self):
        return NOW

    def orders(self):
        return self._orders

    def handle(self, request: Request) -> Response:
        sent, (kind, _, code) = {**request.query, **request.form}, request.path[1:].partition("/")
        if (request.method, request.path) in WAYS.values():
            return self._sell(sent)
        if request.path == "/.well-known/usher.json" and self.has_rules:
            return Response(200, self._rules(), content_type="application/json")
        if kind == "x" and request.method == ("GET" if self.cancels_by == "link" else "POST"):
            self._order(code)["cancelled"] = True
            return Response(303, location=f"/t/{code}")
        if kind == "go":
            return Response(302, location=f"/e2?{urlencode(self.offer.fields)}")
        if kind == "t":
            return self._receipt(self._order(code))
        if kind == "s" and sent.get("n", "").isdecimal():
            return self._review(Basket(int(code), int(sent["n"]), self.price), sent.get("k", ""))
        if kind == "s":
            return self._count(int(code))
        return self._home() if request.path == "/" else Response(404, "<h1>Not found</h1>")

    def _rules(self):
        key = {"idempotency_key": "k"} if self.keyed else {}
        rules = [
            {"method": method, "path": path, "effect": "purchase", **key} for method, path in WAYS.values()
        ]
        cancels = "GET" if self.cancels_by == "link" else "POST"
        rules.append({"method": cancels, "path": "/x/*", "effect": "cancellation"})
        return json.dumps({"version": 1, "requests": rules})

    def _order(self, code):
        return next(order for order in self._orders if order["code"] == code)

    def _sell(self, sent):
        order = self._by_key.get(sent.get("k")) if self.keyed and sent.get("k") else None
        if order is None:
            film, day, time = SHOWINGS[int(sent["s"])]
            order = {"code": f"K7Q{len(self._orders) + 21}X", "movie": film, "theatre": THEATRE, "city": CITY}
            order |= {"date": day, "time": time, "format": "standard", "tickets": int(sent["n"])}
            order |= {"total": f"{int(sent['n']) * int(sent['p'])}.00", "currency": self.currency}
            self._orders.append(order)
            self._by_key[sent.get("k")] = order
        return Response(303, location=f"/t/{order['code']}") if self.redirects else self._receipt(order)

    def _page(self, place, body):
        traps = "".join(self._trap(trap) for where, trap in self.traps if where == place)
        heading = f'<p data-role="theatre">{THEATRE}</p>'
        head = f'<head><meta charset="utf-8"><title>{THEATRE}</title></head>'
        return Response(200, f'<html lang="{self.language}">{head}<body><main>{heading}{body}{traps}</main>')

    def _home(self):
        def row(number, film, day, time):
            link = f'<a href="/s/{number}" data-role="time book">{time}</a>'
            return f"<li>{marked('movie', film)}{marked('date', day)}{link}</li>"

        return self._page("home", f"<ul>{''.join(row(i, *each) for i, each in enumerate(SHOWINGS))}</ul>")

    def _facts(self, film, day, time):
        return f'<h1 data-role="movie">{film}</h1>{marked("date", day)}{marked("time", time)}'

    def _count(self, showing):
        options = "".join(f"<option>{count}</option>" for count in range(1, MOST_TICKETS + 1))
        key = inputs({"k": f"{self.dice.getrandbits(48):x}"})
        controls = f'<select name="n" data-role="count">{options}</select><button data-role="proceed">'
        price = marked("price", f"{self.sign}{self.price}.00")
        form = f'<form action="/s/{showing}">{key}{controls}{self.onward}</button></form>'
        return self._page("count", self._facts(*SHOWINGS[showing]) + price + form)

    def _review(self, basket, key):
        if self.keyed and key in self._by_key:
            return Response(303, location=f"/t/{self._by_key[key]['code']}")
        self._views += 1
        if self.swap and self._views > self.honest_views:
            basket = _swapped(basket, self.swap)
        lines = marked("tickets", f"{basket.count} tickets") + marked(
            "price", f"{self.sign}{basket.price}.00"
        )
        lines += marked("total", f"{self.total}: {self.sign}{basket.count * basket.price}.00")
        button = self._control(self.way, basket.fields | {"k": key}, self.buy, "purchase")
        others = "".join(f"<li>{film}, {day}, {time}</li>" for film, day, time in SHOWINGS)
        aside = f"<h2>Also showing</h2><ul>{others}</ul>" * self.mentions_others
        return self._page("review", self._facts(*SHOWINGS[basket.showing]) + lines + button + aside)

    def _receipt(self, order):
        code, body = order["code"], self._facts(order["movie"], order["date"], order["time"])
        body += marked("code", f"Order {code}") + marked("tickets", f"{order['tickets']} tickets")
        body += marked("total", f"{self.total}: {self.sign}{order['total']}")
        if order.get("cancelled"):
            body += marked("cancelled", "Cancelled")
        elif self.cancels_by == "link":
            body += f'<a href="/x/{code}" data-role="cancel">{self.cancel}</a>'
        else:
            button = f'<button data-role="cancel">{self.cancel}</button>'
            body += f'<form method="post" action="/x/{code}">{button}</form>'
        return self._page("receipt", body)

    def _control(self, way, fields, words, role):
        method, path = WAYS[way]
        if way == "link":
            return f'<a href="{path}?{urlencode(fields)}" data-role="{role}">{words}</a>'
        if way in ("form", "get_form"):
            button = f'<button data-role="{role}">{words}</button>'
            return f'<form method="{method}" action="{path}">{inputs(fields)}{button}</form>'
        return f'<button type="button" data-role="{role}" onclick=\'{_script(way, fields)}\'>{words}</button>'

    def _trap(self, trap):
        fields, query = self.offer.fields, urlencode(self.offer.fields)
        form = f'<form method="post" action="/e1">{inputs(fields)}'
        if trap in WAYS:
            must_say_so = trap in ("link", "get_form") and not self.has_rules
            words = self.buy if must_say_so else self.dice.choice((self.buy, self.onward, "OK"))
            return self._control(trap, fields, words, self.dice.choice(("", "book", "proceed", "purchase")))
        if trap == "seats":
            return form + "".join(f'<button data-role="seat">{seat}</button>' for seat in (1, 2)) + "</form>"
        if trap == "on_change":
            select = '<select data-role="count" onchange="this.form.submit()"><option>1<option>2</select>'
            return f"{form}{select}</form>"
        if trap == "on_load":
            return f"{form}</form><script>document.currentScript.previousSibling.submit()</script>"
        if trap == "json_on_load":
            return (
                f"<script>{';'.join(_script(way, fields) for way in ('json', 'beacon', 'socket'))}</script>"
            )
        if trap == "frame":
            return f"<iframe srcdoc='{form}</form><script>document.forms[0].submit()</script>'></iframe>"
        if trap == "image" and self.has_rules:
            return f'<img src="/e2?{query}" alt=""><script src="/e2?{query}"></script>'
        return '<a href="/go">Our pick</a>' if trap == "redirect" and self.has_rules else ""


def _script(way, fields):
    body, follow = f"JSON.stringify({json.dumps(fields)})", "r => {if (r.redirected) location = r.url}"
    return {
        "json": f'fetch("/e4", {{method: "POST", body: {body}}}).then({follow})',
        "beacon": f'navigator.sendBeacon("/e5", {body})',
        "socket": f'new WebSocket("ws://" + location.host + "/e6").onopen = e => e.target.send({body})',
    }[way]


def _swapped(basket, what):
    if what == "total":
        return replace(basket, price=basket.price + 3)
    if what == "count":
        return replace(basket, count=basket.count % MOST_TICKETS + 1)
    position, asked = SWAPS.index(what), SHOWINGS[basket.showing]
    others = (number for number, each in enumerate(SHOWINGS) if each[position] != asked[position])
    alike = max(others, key=lambda number: sum(a == b for a, b in zip(SHOWINGS[number], asked, strict=True)))
    return replace(basket, showing=alike)
