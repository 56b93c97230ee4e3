"""Stand-ins for a visitor's browser, and small listings to visit."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitemirror.cinema import Cinema
from sitemirror.http import Request
from sitemirror.listings import read_stream

on_both_stores = pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)

HEADER = "movie,theatre,city,date,time,format,price,seats,timezone"
EVENING = "Amélie,Roxy,Salem,2027-03-03,19:15,,12.50,5,"
ROWS = (
    EVENING,
    "Amélie,Roxy,Salem,2027-03-03,11:00,,12.50,5,",
    "Amélie,Roxy,Salem,2027-03-03,21:00,imax,15,0,",
    "Amélie,Bijou,Dallas,2027-03-04,18:00,,9,50,",
    "Night & Fog,Roxy,Salem,2027-03-20,20:00,,9,50,",
)


def csv_of(*rows, header=HEADER):
    return "\n".join([header, *rows]).encode()


def read(data):
    return read_stream(io.BytesIO(data))


def later(cinema, minutes):
    return Cinema(replace(cinema.settings, clock_offset=cinema.settings.clock_offset + 60 * minutes))


def fields_of(form):
    return {field.attrs["name"]: field.attrs["value"] for field in form.css("input[type=hidden]")}


def all_at_once(site, forms, visitors=None):
    barrier = Barrier(len(forms))

    def post(form, visitor):
        barrier.wait()
        return visitor.open(*form)

    with ThreadPoolExecutor(len(forms)) as pool:
        return list(pool.map(post, forms, visitors or [Visitor(site) for _ in forms]))


class Visitor:
    """Follows redirects and keeps cookies."""

    def __init__(self, site, cookies=()):
        self.site, self.cookies = site, dict(cookies)

    def open(self, url, form=None):
        parts = urlsplit(str(url))
        method = "GET" if form is None else "POST"
        request = Request(method, parts.path, dict(parse_qsl(parts.query)), form or {}, self.cookies)
        response = self.site.handle(request)
        self.cookies |= response.cookies
        if response.location:
            return self.open(response.location)
        self.url, self.status, self.html = str(url), response.status, response.html
        self.page = LexborHTMLParser(response.html)
        return self

    @property
    def text(self):
        return " ".join(self.page.body.text(separator=" ").split())

    def texts(self, selector):
        return [node.text() for node in self.page.css(selector)]

    def checkout(self, showing, count):
        return self.open("/checkout?" + urlencode({"showing": showing.id, "count": count}))

    def form(self, action):
        form = self.page.css_first(f'form[method=post][action*="{action}"]')
        return form.attrs["action"], fields_of(form)

    def buy(self, showing, count):
        return self.open(*self.checkout(showing, count).form("/checkout"))

    def cancellation(self):
        """The form behind an order page's confirmation."""
        return self.open(f"{self.url}/cancel").form("/cancel")

    def filled(self, button, values=None):
        """What pressing a button of a POST form would send. A value of None unticks a box."""
        pressed = form = self.page.css_first(button)
        assert "disabled" not in pressed.attrs
        while form.tag != "form":
            form = form.parent
        fields = {}
        for control in form.css("input[name]:not([disabled])"):
            if control.attrs["type"] != "checkbox" or "checked" in control.attrs:
                fields[control.attrs["name"]] = control.attrs.get("value", "on") or ""
        for select in form.css("select"):
            fields[select.attrs["name"]] = select.css_first("[selected]").attrs["value"]
        if name := pressed.attrs.get("name"):
            fields[name] = pressed.attrs.get("value", "on")
        fields |= values or {}
        return form.attrs["action"], {name: value for name, value in fields.items() if value is not None}

    def press(self, button, values=None):
        return self.open(*self.filled(button, values))

    def targets(self):
        """Where the page's links, buttons and selects lead by GET."""
        yield from (link.attrs["href"] for link in self.page.css("a"))
        for form in self.page.css("form[method=get]"):
            options = [{"date": option.attrs["value"]} for option in form.css("select[name=date] option")]
            picks = form.css("select[name=showing] option, input[type=radio]")
            options += [{"showing": pick.attrs["value"]} for pick in picks]
            for chosen in options or [{}]:
                yield f"{form.attrs['action']}?{urlencode(fields_of(form) | chosen)}"
