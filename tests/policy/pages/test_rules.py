"""The `data-role` attributes here stand for a network's mistaken labels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.pages import rules
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.structure import by_structure
from tests.support.marked import marked, read


def mended(html, directory=None):
    reading = read(html, directory)
    labels = rules.mended(reading.page, reading.labels, reading.directory)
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
    html = marked("Friday", "theatre") + marked("Roxy", "city") + marked("Quiz Night", "movie")
    labels = mended(html + marked("Home", href="/"), directory)
    assert labels == {"Friday": "movie", "Roxy": "theatre", "Quiz Night": "", "Home": ""}


def test_a_checkout_keeps_its_purchase_and_has_no_code():
    html = (
        marked("Basket AB1234", "code") + marked("Subtotal $8.00", "total") + marked("Total $9.00", "price")
    )
    labels = mended(html + button("Do it", "purchase") + button("Cancel", "purchase"))
    assert list(labels.values()) == ["", "", "total", "purchase", ""]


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


FRAGMENTS = (
    *(
        "<form>",
        "<form method=post>",
        "</form>",
        "<table><tr>",
        "<tr>",
        "<td>",
        "<th>Mon",
        "<li>",
        "<h1>Heat</h1>",
    ),
    *(
        "<h2>Rex</h2>",
        "<h2><a href=/x></a></h2>",
        "<a href='/?page=2'>+</a>",
        "<a href=/t>19:30</a>",
        "<b>2</b>",
    ),
    *("<select><option>9 June<option>10 June</select>", "<select><option>7pm Heat<option>9pm 3D</select>"),
    *("<select></select>", "<label><input type=radio>8pm</label>", "<input type=radio>", "<input type=date>"),
    *("<input type=number>", "<input>", "<button>Go</button>", "<p>Total $9</p>", "<dialog open>cookies"),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25), st.randoms(use_true_random=False))
def test_no_page_with_any_labels_breaks_the_reading(fragments, rng):
    raw = read(
        "".join(fragments), rng.choice((Directory(), Directory({"Heat": {}}, {"Rex": {"city": "Ely"}})))
    )
    guessed = tuple(frozenset(rng.sample(list(Label), rng.randint(0, 2))) for _ in raw.labels)
    scores = np.random.default_rng(rng.getrandbits(32))
    guessed = rules.mended(raw.page, guessed, raw.directory)
    labels = by_structure(raw.page, guessed, raw.directory, lambda rows: scores.normal(0, 3, (len(rows), 7)))
    reading = replace(raw, labels=labels)
    assert len(reading.labels) == len(reading.page.elements)
    assert all(
        control is None or reading.page.elements[control].kind != "text" for _, control in reading.rows
    )
    assert all(reading.offered(Label.DATE))


def test_the_box_office_is_no_film():
    assert mended(marked("Box Office", "movie", href="/tickets")) == {"Box Office": ""}


def test_a_count_is_sent_by_its_forms_button_which_cannot_sell_without_a_total():
    count = '<form><select data-role="count"><option>1<option>2</select>{}</form>'
    for roles in ("", "purchase"):
        assert mended(count.format(marked("Onwards", roles, "button")))["Onwards"] == "proceed"


def test_a_filters_button_and_the_next_page_are_known_by_their_place():
    days = '<form><select data-role="date"><option>9 June</select><button>Zap</button></form>'
    labels = mended(f"{days}<a href='/?page=2'>Overleaf</a><a href='/?page=3'>3</a>")
    assert [labels[text] for text in ("Zap", "Overleaf", "3")] == ["apply", "next", ""]


def test_there_are_at_most_ten_rules():
    assert len(rules.RULES) <= 10


def test_like_headings_over_times_are_all_films_if_one_is():
    titles = {"Tampopo": "", "Heat": "movie", "1917": "released"}
    html = "".join(marked(title, roles, "h2") + marked("7:30 pm", "time") for title, roles in titles.items())
    assert {mended(html)[title] for title in titles} == {"movie"}


def test_a_steppers_button_is_no_seat():
    assert mended(button("-", "seat minus"))["-"] == "minus"


def test_a_stepper_that_the_network_missed_follows_the_other_rows():
    reading = read("".join(f"<p>{marked('More', roles, 'button')}</p>" for roles in ("", "plus")))
    assert rules.mended(reading.page, reading.labels, reading.directory) == (frozenset({Label.PLUS}),) * 2


def test_a_next_page_needs_words_or_an_address_that_say_so():
    links = {"Feed": "/events/feed/", "More films": "/catalogue", "Weiter": "/seite/2"}
    labels = mended("".join(marked(text, "next", href=href) for text, href in links.items()))
    assert labels == {"Feed": "", "More films": "next", "Weiter": "next"}


def test_weeks_are_turned_by_their_links_and_are_neither_days_nor_films():
    options = "<option>7 June - 13 June<option>14 June - 20 June"
    links = marked("Wk 22", "movie", href="/?from=2027-W22") + marked(
        "Wk 24", "movie", href="/?from=2027-W24"
    )
    labels = mended(f'<select data-role="date">{options}</select>{links}')
    assert labels == {"select": "", "Wk 22": "", "Wk 24": "next"}


def test_screens_are_no_theatres():
    rows = zip(("Heat", "Up"), ("Screen 1", "Screen 2"), ("movie", ""), strict=True)
    html = "".join(
        f"<div>{marked(film, 'movie', 'h3')}{marked(screen, roles)}</div>" for film, screen, roles in rows
    )
    assert "theatre" not in mended(html).values()


def test_a_theatre_with_its_town_does_not_follow_the_films_that_look_like_it():
    html = "".join(marked(film, "movie", "h3") for film in ("Heat", "Up", "Nope"))
    assert mended(html + marked("Roxy, Bath", "theatre city", "h3"))["Roxy, Bath"] == "city theatre"
