"""The in-process browser and Chromium, given the same actions, show the same pages."""

import random

import pytest

from policy.env.browser import InProcessBrowser
from policy.env.hosting import hosted
from sitemirror.http import Response
from sitemirror.layouts import TRAINED
from sitemirror.simulation import draw_site
from worker.direct import chromium_for
from worker.page import Action, Permit

EVERYTHING = """<!doctype html><meta charset=utf-8><title> Odds &amp;  ends </title>
<h1>Plain <em>and</em> nested</h1><p hidden>no<p inert>no<dialog>no</dialog><p>·
<a href="/a b?é=1#x">Spaced <b>lin</b>k</a><a href="#top">Top</a><a href="//elsewhere.test/">Away</a>
<details><summary>More</summary><a href=inside>Inside</a></details>
<form id=f action="/find?dropped=1"><input type=hidden name=h value="a~b*c">
<label>Count <input type=number name=n min=1 max=5 required></label><input name=t maxlength=3 value=ab>
<label><input type=radio name=r value=1 required>One</label>
<input id=two type=radio name=r><label for=two>Two</label>
<input type=checkbox name=c checked aria-label=Tick><textarea name=x>text</textarea>
<select name=s><option disabled>Pick<optgroup label=g><option value=1>A<option>B</optgroup></select>
<fieldset disabled><input name=off value=1></fieldset>
<button name=b value=1>Send</button><button formaction=/skip formnovalidate>Skip</button>
<input type=submit formmethod=post formnovalidate></form><button form=f name=outside>Outside</button>
<form action=/alone><input name=q placeholder=Alone></form>"""


class EchoSite:
    def handle(self, request):
        asked = f"{request.method} {request.path} {dict(request.query)} {dict(request.form)}"
        return Response(200, f"{EVERYTHING}<p>{asked}")


@pytest.fixture(scope="module")
def stage():
    with hosted() as host, chromium_for(host.url) as chromium:
        yield host, chromium


def random_action(page, rng, words):
    """Leans towards forms and the main content, so that walks get as far as orders."""
    if not page.elements or rng.random() < 0.06:
        return Action(rng.choice(["back", "home"])), None
    weights = [
        (0.1 if each.kind == "text" else 1)
        * (6 if each.form >= 0 else 1)
        * (0.1 if each.region in ("header", "nav", "footer") else 1)
        for each in page.elements
    ]
    [at] = rng.choices(range(len(weights)), weights)
    element = page.elements[at]
    if element.kind == "field":
        return Action("type", page.snapshot, at, rng.choice([*words, "2", "3", "2", "99", ""])), None
    if element.options:
        return Action("select", page.snapshot, at, rng.choice(element.options)), None
    permit = (
        Permit("purchase", page.forms[element.form]) if element.form >= 0 and rng.random() < 0.7 else None
    )
    return Action("click", page.snapshot, at), permit


def assert_alike(real, simulated):
    assert (real.url, real.fault) == (simulated.url, simulated.fault)
    for seen, expected in zip(real.elements, simulated.elements, strict=False):
        assert seen._asdict() == expected._asdict(), real.url
    assert real == simulated


def walk(stage, make_site, seed, steps, words):
    host, chromium = stage
    host.site, rng = make_site(), random.Random(seed)
    simulated = InProcessBrowser(make_site(), host.url)
    with chromium.browser() as real:
        page = simulated.observe()
        assert_alike(real.observe(), page)
        for _ in range(steps):
            action, permit = random_action(page, rng, words)
            page, seen = simulated.act(action, permit), real.act(action, permit)
            assert_alike(seen, page)


@pytest.mark.parametrize(
    ("seed", "layout"), list(enumerate([*(each.name for each in TRAINED), *["random"] * 6]))
)
def test_random_walks_on_the_mirror(stage, seed, layout):
    site = draw_site(seed, layout)
    walk(stage, lambda: draw_site(seed, layout), seed, 22, [site.films[0].title, site.theatres[0].name[:4]])


def test_random_walk_through_every_kind_of_control(stage):
    walk(stage, EchoSite, 0, 120, ["é & ü+", "2.5"])
