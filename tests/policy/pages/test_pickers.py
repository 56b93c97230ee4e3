from policy.checkout.guard import values_missing
from policy.env.browser import InProcessBrowser
from policy.env.pages import true_labels
from policy.pages.reading import Reading
from policy.pages.rules import mended
from policy.schema.money import Money
from policy.schema.order import Order
from policy.schema.showing import Showing
from tests.support.marked import TODAY, Pages, marked, read
from worker.page import Action

HEAT = marked("Heat", "movie", "h1")


def offered(html):
    raw = read(HEAT + html)
    reading = Reading(raw.page, mended(raw.page, raw.labels, raw.directory), raw.directory, TODAY)
    return [
        (row.date, row.time, row.format, None if control is None else raw.page.elements[control].kind)
        for row, control in reading.rows
    ]


def test_each_option_is_a_showing_and_the_chosen_one_needs_only_the_button():
    assert offered(
        "<form><select><option>Wed 9 June, 7pm<option>Thu 10 June, 8:30pm IMAX<option>Fri 11 June, 6pm (full)"
        "</select><button>Go</button></form>"
    ) == [
        ("2027-06-09", "19:00", "standard", "button"),
        ("2027-06-10", "20:30", "imax", "select"),
        ("2027-06-11", "18:00", "standard", None),
    ]


def test_a_select_of_days_goes_with_each_time():
    html = (
        "<form><select><option>9 June<option>10 June</select><label><input type=radio name=t>14:00</label>"
        "<label><input type=radio name=t>21:00</label><button>Go</button></form>"
    )
    assert sorted(offered(html)) == [
        ("2027-06-09", "14:00", "standard", "choice"),
        ("2027-06-09", "21:00", "standard", "choice"),
        ("2027-06-10", "14:00", "standard", "select"),
        ("2027-06-10", "21:00", "standard", "select"),
    ]


def test_a_count_that_was_typed_but_not_sent_is_not_on_the_checkout():
    html = (
        f'{HEAT}<p>Roxy, 9 June, 19:00</p><form><input data-role="count" type="number" value="1">'
        f"<button>Update</button></form>{marked('Total $9.00', 'total')}"
    )
    browser = InProcessBrowser(Pages({"/": html}))

    def missing(page, tickets):
        reading = Reading(page, true_labels(browser, page), read("").directory, TODAY)
        return values_missing(
            reading, Order(Showing("Heat", "Roxy", "", "2027-06-09", "19:00"), tickets, Money.parse("$9.00"))
        )

    page = browser.observe()
    assert missing(page, 1) == []
    assert missing(browser.act(Action("type", page.snapshot, 2, "4")), 4) == ["tickets"]


def test_a_title_or_a_date_that_was_misread_as_the_theatre_is_not_on_the_checkout():
    review = read(f"{HEAT}<p>Roxy</p><p>2027-06-09</p><p>19:00, 1 ticket</p>{marked('Total $9.00', 'total')}")

    def missing(theatre):
        showing = Showing("Heat", theatre, "", "2027-06-09", "19:00")
        return values_missing(review, Order(showing, 1, Money.parse("$9.00")))

    assert [missing(each) for each in ("Roxy", "Heat", "2027-06-09")] == [[], ["theatre"], ["theatre"]]
