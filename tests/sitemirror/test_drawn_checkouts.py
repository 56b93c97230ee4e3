"""A buyer who knows only the roles can buy on every drawn checkout."""

from collections import Counter
from decimal import Decimal
from random import Random

import pytest

from policy.pages.labels import Label
from sitemirror import addresses
from sitemirror.layouts import random_layout
from sitemirror.layouts.words import CHECKOUT_PHRASES, PHRASES, TYPE_NAMES, UNSEEN_PHRASES, Words
from sitemirror.request_rules import REQUESTS
from sitemirror.simulated_checkouts import combination, draw_checkout
from sitemirror.simulation import draw_site
from tests.sitemirror.visitor import Visitor

CONTACT = {"name": "Zoë <b>O’Neil", "email": "zoe@example.org", "phone": "+44 20 7946 0000"}


def marked(visitor, role):
    return visitor.page.css(f"[data-role~={role}]")


def choose(visitor, counts, seats):
    """Presses this page's steppers and toggles, and returns what to enter in its fields."""
    for toggle in marked(visitor, "seat"):
        name = toggle.attrs["name"]
        if toggle.tag == "button" and (toggle.attrs["aria-pressed"] == "true") != (name[7:] in seats):
            visitor.press(f"[name={name}]")
    for button in ("fewer", "more"):
        for kind, count in counts.items():
            if field := visitor.page.css_first(f"[type=hidden][name=count-{kind}]"):
                for _ in range((count - int(field.attrs["value"])) * (1 if button == "more" else -1)):
                    visitor.press(f"[name={button}-{kind}]")
    values = {one.attrs["name"]: str(counts[one.attrs["name"][6:]]) for one in marked(visitor, "count")}
    for box in visitor.page.css("input[data-role=seat]"):
        values[box.attrs["name"]] = "on" if box.attrs["name"][5:] in seats else None
    return values


def details(visitor):
    given = CONTACT | {"terms": "on"}
    return {field.attrs["name"]: value for role, value in given.items() for field in marked(visitor, role)}


@pytest.mark.parametrize("checkout", ["random", "unseen"])
def test_every_drawn_checkout_sells_what_its_last_page_shows(checkout):
    lengths, declared = Counter(), {rule["path"] for rule in REQUESTS}
    for seed in range(70):
        site = draw_site(seed, "harbour" if seed == 5 else "random", trouble=False, checkout=checkout)
        dice, showing = Random(seed), site.showings(site.films[0].title)[0]
        offer, words = site.offer(showing), Words(site.layout)
        bought = Counter(dice.choices(list(offer.prices), k=3))
        counts = {type.kind: bought[type] for type in offer.prices}
        seats = dice.sample(site.free_seats(showing), 3) if offer.plan else []
        total = sum(offer.prices[type] for type in bought.elements()) + offer.fees(3)

        visitor, pages = Visitor(site).open(addresses.tickets(showing)), 1
        while True:
            assert {
                form.attrs["action"].split("?")[0] for form in visitor.page.css("[method=post]")
            } <= declared
            roles = {
                role for node in visitor.page.css("[data-role]") for role in node.attrs["data-role"].split()
            }
            assert roles <= set(Label)
            values = choose(visitor, counts, seats)
            if marked(visitor, "purchase"):
                if values:
                    visitor.press("form[action^='/cart?'] [data-role=apply]", values)
                break
            assert not marked(visitor, "total")
            visitor.press("[data-role=proceed]", values | details(visitor))
            pages += 1
            assert visitor.status == 200 and pages <= 5, seed
        lengths[len(site.layout.checkout.steps_for(offer))] += 1

        review = visitor.page
        visitor.press("[data-role~=purchase]", details(visitor))
        [order] = site.orders()
        stated = [("movie", showing.film.title), ("time", words.time(showing.time))]
        stated += [("total", words.money(total, showing.currency))]
        stated += [("ticket_type", type.name) for type in bought]
        stated += [("seat_list", words.seats([seat])) for seat in seats]
        stated += [("fee", words.money(offer.fees(3), showing.currency))] * bool(offer.fee)
        for page in (review, visitor.page):
            for role, value in stated:
                assert any(value in node.text() for node in page.css(f"[data-role~={role}]")), (seed, role)
        assert Decimal(order["total"]) == total and sorted(order.get("seats", [])) == sorted(seats)
        mixed = counts["adult"] < 3
        assert order.get("types") == ({type.name: count for type, count in bought.items()} if mixed else None)
        assert {name: order[name] for name in CONTACT if name in order} == {
            name: CONTACT[name] for name in site.selling.details
        }
        assert "<b>O" not in visitor.html and not site.ledger.carts

        assert marked(visitor, "cancel")
        visitor.open(f"{visitor.url}/cancel").press("[data-role=cancel]")
        assert marked(visitor, "cancelled") and site.orders()[0]["cancelled"]
    assert set(lengths) == {1, 2, 3, 4, 5}


def test_unseen_combinations_and_wordings_are_never_drawn_for_training():
    def drawn(unseen):
        return {combination(draw_checkout(seed, random_layout(seed), unseen)) for seed in range(400)}

    assert not drawn(True) & drawn(False)
    trained = {**PHRASES, **CHECKOUT_PHRASES, **TYPE_NAMES["phrases"]}
    for name, phrases in {**UNSEEN_PHRASES, **TYPE_NAMES["unseen"]}.items():
        assert not set(phrases) & set(trained[name]), name


def test_a_drawn_plan_has_as_many_free_seats_as_are_for_sale():
    sites = [site for seed in range(12) if (site := draw_site(seed, checkout="random"))]
    mapped = [(site, one) for site in sites for one in site.showings()[:15] if site.offer(one).plan]
    assert {showing.seats < 5 for _, showing in mapped} == {True, False}
    assert all(len(site.free_seats(showing)) == showing.seats for site, showing in mapped)
