"""The `data-role` attributes here stand for a network's mistaken labels."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.pages.corrections import corrected
from policy.pages.directory import Directory
from policy.pages.labels import Label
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


def test_a_link_to_a_list_names_no_film():
    html = marked("Films A-Z", "theatre", href="/f") + marked("Our cinemas", "movie", href="/c")
    assert list(mended(html).values()) == ["film_list", "theatre_list"]


def test_a_sentence_is_no_name_and_like_cards_name_like_things():
    def card(name, roles, blurb_roles):
        blurb = marked(f"It stands by the river and has {len(name)} sofas.", blurb_roles)
        return marked(name, roles, "h2") + blurb + marked("Visit", "open", href=f"/{name}")

    labels = mended(card("Rex", "", "theatre") + card("Bijou", "theatre", "city"))
    assert {text for text, own in labels.items() if own == "theatre"} == {"Rex", "Bijou"}
    assert "city" not in labels.values()


def test_films_are_not_listed_under_films():
    def house(name):
        lines = (f"<li>{showtime('19:30')}{marked(film, 'movie', 'em')}" for film in ("Heat", "Up", "Ran"))
        return marked(name, "movie", "h2") + f"<ul>{''.join(lines)}</ul>"

    labels = mended(house("Nova East") + house("Nova West"))
    assert (labels["Nova East"], labels["Heat"]) == ("theatre", "movie")


def test_a_missed_day_is_found_among_its_like():
    html = (
        marked("9 June", "date", "h3") + showtime("19:30") + marked("10 June", "", "h3") + showtime("20:00")
    )
    assert mended(html)["10 June"] == "date"


def test_a_calendar_and_a_date_field_offer_days():
    def days(html):
        raw = read(html)
        return replace(raw, labels=corrected(raw.page, raw.labels, raw.directory)).offered(Label.DATE)

    heads = "".join(marked(day, "date", "th") for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"))
    cells = "".join(marked(n, "movie", "td", f"/{n}" * (n in (9, 10))) for n in range(7, 14))
    assert days(f"<table><tr>{heads}<tr>{cells}</table>") == ["2027-06-09", "2027-06-10"]
    assert days('<form><input type="date" max="2027-06-09"></form>') == ["2027-06-08", "2027-06-09"]


def test_a_stepper_is_known_by_its_signs_and_the_button_below_goes_on():
    steps = "<form><button>− Seat</button><b>2</b><button>+ Seat</button></form>"
    labels = mended(marked("At most 8 seats", "tickets") + steps + "<form><button>Onwards</button></form>")
    assert list(labels.values()) == ["", "minus", "tickets", "plus", "proceed"]


def test_the_count_is_not_typed_into_a_voucher_field():
    raw = read('<form>Voucher <input data-role="count"> Guests <input><button>Go</button></form>')
    labels = corrected(raw.page, raw.labels, raw.directory)
    assert [index for index, own in enumerate(labels) if Label.COUNT in own] == [3]


def test_an_amenity_beside_a_format_is_none():
    labels = mended(marked("IMAX", "format", "b") + marked("Sofas", "format", "span") + showtime("19:30"))
    assert (labels["IMAX"], labels["Sofas"]) == ("format", "")


def test_controls_with_unheard_words_are_known_by_their_place():
    rows = "".join(f"<li>{marked(at, 'time', 'b')}<a href='/b/{at}'>Bag it</a>" for at in ("18:00", "21:00"))
    days = '<form><select data-role="date"><option>9 June</select><button>Zap</button></form>'
    cookies = "<dialog open><p>We bake cookies.<a href='/p'>Privacy</a><a href='/ok'>Yum</a></dialog>"
    labels = mended(f"{days}<ul>{rows}</ul><a href='/?page=2'>Overleaf</a><a href='/?page=3'>3</a>{cookies}")
    found = {text: labels[text] for text in ("Bag it", "Zap", "Overleaf", "3", "Privacy", "Yum")}
    assert list(found.values()) == ["book", "apply", "next", "", "", "dismiss"]


def test_a_missed_showtime_is_found_among_its_like():
    assert mended(showtime("19:30") + '<a href="/book/x">21:00 3D</a>')["21:00 3D"] == "book format time"


def test_a_missed_column_of_showtimes_is_a_theatre_like_the_others():
    heads = marked("Rex", "theatre", "th") + marked("Lux", "theatre", "th") + marked("Ely", "city", "th")
    assert mended(f"<table><tr>{heads}<tr>{('<td>' + showtime('19:30')) * 3}</table>")["Ely"] == "theatre"


def test_a_caption_on_a_films_own_page_is_no_other_film():
    html = marked("Heat", "movie", "h1") + marked("Sort of picture", "movie", "b") + showtime("19:30")
    assert mended(html, Directory({"Heat": {}}))["Sort of picture"] == ""


def test_a_link_that_opens_with_a_known_name_is_that_names():
    labels = mended(marked("Rex at Dock · Ely", "city", href="/r"), Directory({}, {"Rex at Dock": {}}))
    assert list(labels.values()) == ["city theatre"]


def test_a_numbered_step_is_no_count():
    assert mended(marked("3. Pay", "tickets") + marked("2 seats", "tickets")) == {
        "3. Pay": "",
        "2 seats": "tickets",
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


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25), st.randoms(use_true_random=False))
def test_no_page_with_any_labels_breaks_the_reading(fragments, rng):
    raw = read(
        "".join(fragments), rng.choice((Directory(), Directory({"Heat": {}}, {"Rex": {"city": "Ely"}})))
    )
    guessed = tuple(frozenset(rng.sample(list(Label), rng.randint(0, 2))) for _ in raw.labels)
    reading = replace(raw, labels=corrected(raw.page, guessed, raw.directory))
    assert len(reading.labels) == len(reading.page.elements)
    assert all(
        control is None or reading.page.elements[control].kind != "text" for _, control in reading.rows
    )
    assert all(reading.offered(Label.DATE))


def test_one_radio_that_counts_makes_its_fellows_count():
    radios = (
        f'<input type="radio" name="n" aria-label="{word}" data-role="{role}">'
        for word, role in (("One", "count"), ("Two", ""), ("Three", ""))
    )
    reading = read(f"<form>{''.join(radios)}<button>Onwards</button></form>")
    labels = corrected(reading.page, reading.labels, reading.directory)
    assert labels == (*[{Label.COUNT}] * 3, {Label.PROCEED})


def test_the_one_link_onwards_below_a_stepper_proceeds():
    stepper = marked("-", href="/n/1") + marked("2") + marked("+", href="/n/3")
    labels = mended(stepper + marked("Back", href="/film") + marked("That will do", href="/bill"))
    assert (labels["Back"], labels["That will do"]) == ("", "proceed")


@pytest.mark.parametrize(
    ("title", "labels"),
    [
        ("Heat - IMAX", "format movie"),
        ("Heat [3D]", "format movie"),
        ("Heat (Sold out)", "movie sold_out"),
        ("Heat [15]", "movie rating"),
        ("Piranha 3D", "movie"),
        ("Heat - The Basic Cut", "movie"),
    ],
)
def test_a_format_that_is_set_off_after_a_title_is_no_part_of_it(title, labels):
    assert mended(marked(title, "movie", "h2") + showtime("19:30"))[title] == labels
    assert mended(marked(title, "movie", "h2", "/film") + showtime("19:30"))[title] == "movie"


def test_a_known_title_is_known_before_its_language():
    assert mended(marked("Heat (Hindi)", tag="h2"), Directory({"Heat": {}})) == {"Heat (Hindi)": "movie"}


def test_films_that_bear_the_sites_name_are_its_theatres():
    houses = "".join(marked(f"Roxy {town}", "movie") + showtime("19:30") for town in ("Salem", "Bend"))
    labels = mended(marked("Roxy Cinemas", href="/") + marked("Heat", "theatre", "h2") + houses)
    assert (labels["Heat"], labels["Roxy Salem"], labels["Roxy Bend"]) == ("movie", "theatre", "theatre")


def test_a_title_that_is_linked_once_for_each_showtime_books_it():
    def listing(*titles):
        events = (
            f"<div>{marked(title, 'movie', 'h2', f'/events/{hour}')}{marked(f'{hour}:00', 'time')}</div>"
            for hour, title in enumerate(titles, 14)
        )
        return mended("".join(events))

    assert listing("Heat", "Up", "Heat")["Up"] == "book movie"
    assert listing("Heat", "Up")["Up"] == "movie"


def test_the_box_office_is_no_film():
    assert mended(marked("Box Office", "movie", href="/tickets")) == {"Box Office": ""}


def test_a_dotted_time_after_a_day_is_no_price_unless_there_is_a_total():
    html = marked("Tue 9 March", "date") + marked("12.00", "price")
    assert mended(html)["12.00"] == "time"
    assert mended(html + marked("Total £24.00", "total"))["12.00"] == "price"


def test_one_link_after_a_run_of_times_opens_the_film():
    html = (
        marked("Heat", "movie")
        + marked("Fri: 1:00, 3:30, 9:00", "date time")
        + marked("Order", "book", href="/o")
    )
    assert mended(html) == {"Heat": "movie", "Fri: 1:00, 3:30, 9:00": "", "Order": "open"}


def test_a_place_after_a_time_is_a_theatre_and_a_breadcrumb_is_none():
    labels = mended(marked("› Heat", "theatre") + marked("7pm at The Roxy", "time"))
    assert labels == {"› Heat": "", "7pm at The Roxy": "theatre time"}


def test_a_select_that_asks_for_a_theatre_holds_no_cities():
    html = '<select aria-label="Your cinema" data-role="city"><option>Old Town<option>Foothills</select>'
    assert mended(html) == {"select": "theatre"}


def test_no_thanks_passes_an_offer_but_never_a_checkout():
    declining = marked("No, thanks", href="/on")
    assert mended(marked("Nachos?") + declining)["No, thanks"] == "dismiss"
    assert mended(marked("Total $9.00", "total") + declining)["No, thanks"] == ""


@pytest.mark.parametrize("roles", ["", "movie"])
def test_a_link_with_the_end_of_a_known_theatres_name_is_that_theatre(roles):
    directory = Directory({}, {"Roxy Salem": {}, "Roxy Bend": {}})
    assert mended(marked("Bend", roles, href="/bend"), directory) == {"Bend": "theatre"}
