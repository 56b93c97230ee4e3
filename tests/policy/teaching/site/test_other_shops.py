"""What shops other than ours turned out to do."""

from dataclasses import replace
from datetime import date

import pytest

from policy.checkout.details import FAMILY_NAME, GIVEN_NAME, PrivateBrowser
from policy.checkout.form import CheckoutForm
from policy.checkout.guard import purchase_controls
from policy.checkout.receipt import order_code
from policy.checkout.review import seats_listed, values_missing
from policy.checkout.seats import seat_map
from policy.checkout.tickets import ticket_rows
from policy.dialogue.cart import filled
from policy.dialogue.state import Cart
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.rules import mended
from policy.pages.saved import parse_page
from policy.pages.shown import ShownCheckout, ShownElement, ShownStep
from policy.pages.values import time_in
from policy.schema.money import Money
from policy.schema.order import Order
from policy.schema.showing import Showing
from policy.teaching.site.demonstration import Booked, Demonstration, Move
from policy.teaching.site.learning import learn
from worker.admission import issued_in
from worker.lesson import Sent
from worker.page import Action, Element, Form, Page
from worker.site_rules import RequestRule, SiteRules

URL = "https://shop.example/book"


def text(words, **more):
    return Element("p", "text", words, (), **more)


def reading(labelled, checkout=None, **more):
    elements, labels = zip(*((each, frozenset(labels)) for each, *labels in labelled), strict=True)
    page = Page("now", URL, "", elements, (Form("post", URL), Form("get", URL)), **more)
    return Reading(page, labels, Directory(checkout=checkout or ShownCheckout()), date(2027, 6, 7))


def test_a_weeks_heading_is_no_theatre_and_its_dates_no_times():
    week = reading([(text("Films in week 2, 2027", heading=3), Label.THEATRE)])
    assert mended(week.page, week.labels, week.directory) == (frozenset(),)
    assert (time_in("Week 41 (11.10. - 17.10.)"), time_in("It starts at 17.10.")) == ("", "17:10")


@pytest.mark.parametrize(
    ("total", "form", "missing"), [("$27.00", 0, []), ("$20.00", 0, ["tickets"]), ("$27.00", 1, ["tickets"])]
)
def test_a_typed_count_stands_only_in_the_form_that_buys_and_with_a_total_that_followed_it(
    total, form, missing
):
    count, button = (
        Element("input", "field", "", (), "3", form=form),
        Element("button", "button", "Book", (), form=0),
    )
    lines = [(text(each),) for each in ("Heat", "9 June 2027, 19:30", "$9.00 each")]
    review = reading([*lines, (count, Label.COUNT), (text(total), Label.TOTAL), (button, Label.PURCHASE)])
    assert (
        values_missing(review, Order(Showing("Heat", "", "", "2027-06-09", "19:30"), 3, Money.parse(total)))
        == missing
    )


def test_a_button_behind_the_dialog_is_a_rival_unless_the_lesson_went_on_with_it():
    behind, buying = (Element("button", "button", words, ()) for words in ("Reserve seats", "Confirm"))
    taught = ShownCheckout(
        (ShownStep("/book", (ShownElement("button", "button", (Label.PROCEED,), "reserve seats"),)),)
    )
    rules, page = (
        SiteRules(requests=(RequestRule("POST", "/api", "purchase"),)),
        [(behind,), (buying, Label.PURCHASE)],
    )
    assert (purchase_controls(reading(page), rules), purchase_controls(reading(page, taught), rules)) == (
        [],
        [1],
    )


def test_a_code_that_only_the_answer_holds_counts_where_the_lesson_said_so():
    body = b'{"id": 41, "token": "secret", "user": {"id": 7}, "code": null}'
    assert (issued_in(201, body), issued_in(409, body), issued_in(202, body)) == ((("id", "41"),), (), ())
    taught, page = ShownCheckout(code_field="id"), [(text("Pick a seat"),)]
    assert order_code(reading(page, taught, issued=issued_in(201, body)), None) == "41"
    assert order_code(reading(page, issued=issued_in(201, body)), None) == ""
    assert (
        order_code(reading([(text("Sorry"), Label.ERROR)], taught, issued=issued_in(200, body)), None) == ""
    )


def test_a_list_of_dialling_codes_takes_the_first_part_of_an_international_number():
    class Fields:
        page = reading(
            [
                (Element("select", "select", "", (), options=("UK +44", "Denmark +45")),),
                (Element("input", "field", "", ()),),
            ]
        ).page

        def observe(self):
            return self.page

        def act(self, action, permit=None):
            elements = [
                each._replace(value=action.text) if at == action.element else each
                for at, each in enumerate(self.page.elements)
            ]
            self.page = replace(self.page, elements=tuple(elements))
            return self.page

    seen = PrivateBrowser(shop := Fields(), {"phone": "+45 32 12 34 56"}).act(
        Action("type", "now", 1, "{phone}")
    )
    assert [each.value for each in shop.page.elements] == ["Denmark +45", "32123456"]
    assert seen.elements[1].value == "{phone}"


def test_a_route_that_was_never_fetched_is_a_read_and_each_labelled_field_is_a_type():
    def counting(full):
        rows = {"Full (9 zł)": full, "Pupil (6 zł)": 0, "Infant (2 zł)": 0}
        fields = "".join(f"<label>{name}<input type=number value={n}></label>" for name, n in rows.items())
        return parse_page(f"<div>{fields}<h3>Total {9 * full} zł</h3><button>Take</button></div>", f"{URL}/7")

    home = parse_page('<a href="/book/7">19:30</a>', "https://shop.example/")
    receipt = parse_page("<p>Booking number: KQ72XW</p>", "https://shop.example/thanks")
    sent = Sent("POST", "https://shop.example/api", "data", status=200)
    moves = (
        Move(1, home, Action("click", element=0), counting(0)),
        Move(2, counting(0), Action("type", element=1, text="2"), counting(2)),
        Move(3, counting(2), Action("click", element=7), receipt, (sent,)),
    )
    learned = learn(Demonstration(home.url, Booked(movie="Heat", types={"Full": 2}), moves))
    rules, page = SiteRules(requests=learned.requests), counting(1)
    assert (rules.effect_of("GET", f"{URL}/8"), rules.effect_of("GET", receipt.url)) == ("read", None)
    rows = ticket_rows(Reading(page, learned.checkout.steps[0].labels_of(page), Directory(), date.min))
    assert [(row.type.name, row.type.price, row.count) for row in rows] == [
        (name, Money.parse(f"PLN {price}"), count)
        for name, price, count in (("Full", 9, 1), ("Pupil", 6, 0), ("Infant", 2, 0))
    ]


def test_a_list_of_showings_after_the_details_is_left_to_the_reader():
    page = parse_page("".join(f"<li>{hour}:30 <a href=/{hour}>Seats</a>" for hour in (17, 20)), URL)
    taught = ShownCheckout(
        (ShownStep("/book", (ShownElement("link", "li > a", (Label.PROCEED,), "seats"),)),)
    )
    guesses = (frozenset({Label.TIME}), frozenset({Label.BOOK})) * 2
    assert taught.label(page, guesses) == guesses
    assert taught.label(page, (frozenset(),) * 4)[1] == {Label.PROCEED}


def test_ticked_seats_with_a_class_are_named_by_their_rows_and_found_one_by_one_on_the_review():
    def plan(*ticked):
        def seat(row, number):
            return (
                f"<label><input type=checkbox {'checked' * ((row, number) in ticked)}>{number} Gold</label>"
            )

        rows = "".join(f"<div><b>{row}</b>{''.join(seat(row, n) for n in range(1, 7))}</div>" for row in "KJ")
        return parse_page(f"<main>{rows}</main><button>Next</button>", f"{URL}/7")

    review = parse_page("<ul><li>K1<li>K2</ul><p>Total $18</p><button>Take</button>", f"{URL}/7/review")
    receipt = parse_page("<p>Booking number: KQ72XW</p>", "https://shop.example/thanks")
    one, two = plan(("K", 1)), plan(("K", 1), ("K", 2))
    moves = (
        Move(1, plan(), Action("click", element=1), one),
        Move(2, one, Action("click", element=3), two),
        Move(3, two, Action("click", element=len(two.elements) - 1), review),
        Move(4, review, Action("click", element=3), receipt, (Sent("POST", review.url, "form", status=303),)),
    )
    steps = learn(Demonstration(URL, Booked(movie="Heat", types={"Full": 2}), moves)).checkout.steps
    first, second = (
        Reading(page, step.labels_of(page), Directory(), date.min)
        for step, page in zip(steps, (two, review), strict=False)
    )
    assert [seat.name for seat in seat_map(first).values()][5:7] == ["K6", "J1"]
    assert seats_listed(second) == ["K1", "K2"]


@pytest.mark.parametrize("link", ["", "https://shop.example/rules"])
def test_terms_with_no_link_are_quoted_since_only_the_bot_can_open_their_page(link):
    box = Element("input", "choice", "", (), label="No refunds, I understand.")
    page = reading(
        [(box, Label.TERMS), *[(Element("a", "link", "Rules", (), href=link), Label.TERMS_LINK)] * bool(link)]
    )
    cart = filled(Cart(""), CheckoutForm(page, 1, (), (), (), is_counted=True))
    assert (cart.terms, cart.terms_text) == (link, "" if link else box.label)


def test_a_name_that_is_asked_for_each_ticket_is_typed_for_more_tickets_than_the_lesson_had():
    pair = "<p><label>First name<input required></label><label>Last name<input required></label>"
    page = parse_page(pair * 3, URL)
    shown = (
        ShownElement("field", "p > label > input", (Label.NAME,), name)
        for name in ("first name", "last name")
    )
    labels = ShownStep("/book", tuple(shown)).labels_of(page)
    form = CheckoutForm(Reading(page, labels, Directory(), date.min), 3, (), (), {"name"}, is_counted=True)
    assert list(form.entries.values()) == [GIVEN_NAME, FAMILY_NAME] * 3


@pytest.mark.parametrize(("theatre", "missing"), [("Roxy", []), ("Northern Screens", ["theatre"])])
def test_a_chains_name_does_not_pass_for_the_theatre_that_the_review_states(theatre, missing):
    lines = [(text(each),) for each in ("Northern Screens", "Heat", "9 June 2027, 19:30", "2 tickets")]
    review = reading([*lines, (text("Roxy, Leeds"), Label.THEATRE), (text("$18.00"), Label.TOTAL)])
    review = replace(review, page=replace(review.page, title="Basket | Northern Screens"))
    order = Order(Showing("Heat", theatre, "", "2027-06-09", "19:30"), 2, Money.parse("$18.00"))
    assert values_missing(review, order) == missing
