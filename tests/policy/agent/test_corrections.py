"""The `data-role` attributes here stand for a network's mistaken labels."""

import pytest

from policy.agent.corrections import corrected
from policy.agent.directory import Directory
from policy.agent.labels import Label
from tests.support.marked import marked, read, showtime


def mended(html, directory=None):
    reading = read(html, directory)
    labels = corrected(reading.page, reading.labels, reading.directory)
    pairs = zip(reading.page.elements, labels, strict=True)
    return {element.text or element.kind: " ".join(sorted(own)) for element, own in pairs}


def button(text, roles=""):
    return f'<form method="post">{marked(text, roles, "button")}</form>'


def test_a_title_in_a_list_follows_its_peers():
    titles = {"Heat": "movie", "Next": "next", "Up": "movie"}
    html = "".join(marked(title, roles, "h2", f"/films/{title}") for title, roles in titles.items())
    assert set(mended(html).values()) == {"movie"}


def test_known_names_and_decoys_overrule_the_network():
    directory = Directory({"Friday": {}, "Home": {}}, {"Roxy": {}}, decoys=("Quiz Night",))
    html = marked("Friday", "movie date") + marked("Roxy", "city") + marked("Quiz Night", "movie")
    labels = mended(html + marked("Home", href="/"), directory)
    assert labels == {"Friday": "movie", "Roxy": "theatre", "Quiz Night": "", "Home": ""}


def test_headings_that_divide_showtimes_are_films_but_screens_are_not():
    def schedule(*headings):
        return mended("".join(marked(each, tag="h3") + showtime("19:30") for each in headings))

    assert schedule("Heat", "Up")["Up"] == "movie"
    assert schedule("Screen 1", "Screen 2")["Screen 2"] == ""


def test_a_checkout_keeps_its_purchase_and_has_no_code():
    html = (
        marked("Basket AB1234", "code") + marked("Subtotal $8.00", "total") + marked("Total $9.00", "price")
    )
    labels = mended(html + button("Do it", "purchase") + button("Cancel", "purchase"))
    assert list(labels.values()) == ["", "", "total", "purchase", ""]


def test_a_count_page_gets_its_control_and_its_way_forward():
    html = (
        marked("19:30", "time") + "<form><select><option>1<option>2</select><button>Onwards</button></form>"
    )
    assert mended(html) == {"19:30": "time", "select": "count", "Onwards": "proceed"}


@pytest.mark.parametrize(
    ("title", "roles", "expected"),
    [("Thank you", "", "code"), ("Lost property", "", ""), ("Sorry, not booked", "error", "")],
)
def test_a_missed_code_is_found_only_on_a_page_that_thanks(title, roles, expected):
    assert mended(marked(title, roles) + marked("Reference: QX-2291"))["Reference: QX-2291"] == expected


def test_small_print_does_not_stop_a_sale():
    assert set(mended(marked("Correct when printed", "error") + marked("Row 2", "seats limit")).values()) == {
        ""
    }


def test_the_link_from_a_film_to_its_showtimes_is_its_next_page():
    html = (
        marked("Heat", "movie", "h1") + marked("Back to showtimes", href="/") + marked("See times", href="/t")
    )
    assert list(mended(html).values()) == ["movie", "", Label.NEXT]
