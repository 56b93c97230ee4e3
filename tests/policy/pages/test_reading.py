from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.schema.showing import Showing
from tests.support.marked import marked, read, showtime


def test_showings_take_their_values_from_the_headings_above_them():
    reading = read(
        marked("Heat", "movie", "h1")
        + marked("Roxy (Salem)", "theatre city", "h2")
        + marked("Wed 9 Jun", "date", "h3")
        + marked("7:30 pm", "time book", "span", "/book/7:30")
        + marked("9:45 pm sold out", "time sold_out", "span")
    )
    assert reading.showings("", "", "") == {
        Showing("Heat", "Roxy", "Salem", "2027-06-09", "19:30", url="http://cinema.test/book/7:30"): 3,
        Showing("Heat", "Roxy", "Salem", "2027-06-09", "21:45", sold_out=True): None,
    }


def test_a_title_is_no_date_and_a_theatre_is_not_its_own_city():
    directory = Directory({"Friday": {}}, {"Roxy": {}})
    reading = read(marked("Friday, tomorrow", "movie date") + marked("Roxy", "theatre city"), directory)
    assert reading.first(Label.DATE) == "2027-06-09"
    assert reading.facts(Label.THEATRE) == {"Roxy": {}}


def test_a_select_offers_every_name_but_its_prompt():
    reading = read('<select data-role="movie"><option>Choose a film<option>Heat<option>Up</select>')
    assert reading.offered(Label.MOVIE) == list(reading.facts(Label.MOVIE)) == ["Heat", "Up"]


def test_a_details_link_opens_the_film_beside_it():
    cards = (f"<div>{marked(t, 'movie')}{marked('More', 'open', href=f'/{t}')}</div>" for t in ("Heat", "Up"))
    assert read("".join(cards)).choices[Label.MOVIE] == {1: {"Heat": ""}, 3: {"Up": ""}}


def test_a_blind_alley_is_not_offered():
    directory = Directory(blind_alleys=("http://cinema.test/heat",))
    assert read(marked("Heat", "movie", href="/heat"), directory).offered(Label.MOVIE) == []


def test_radio_buttons_give_the_count_and_the_limit():
    def radios(checked):
        return read(
            "".join(
                f'<label><input type="radio" data-role="count"{" checked" * (n == checked)}>{n}</label>'
                for n in (1, 2, 3)
            )
        )

    assert (radios(2).stage, radios(2).count, radios(2).most_tickets) == ("count", 2, 3)
    assert radios(None).count is None


def test_a_city_select_on_its_first_option_names_a_city_only_if_that_is_one():
    directory = Directory({}, {"Rex": {"city": "Ely"}})
    select = '<select data-role="city"><option>{}<option>York</select>'
    assert read(select.format("Countrywide"), directory).first(Label.CITY) == ""
    assert read(select.format("Ely"), directory).first(Label.CITY) == "Ely"


def test_the_number_in_a_title_is_no_count_of_seats():
    directory = Directory({"Toy Story 3": {}}, {})
    assert read(marked("Toy Story 3", "seats"), directory).first(Label.SEATS) == ""
    assert read(marked("Toy Story 3: 12 left", "seats"), directory).first(Label.SEATS) == "12"


def test_an_error_with_other_labels_is_read_whole():
    assert (
        read(marked("Sorry, it is sold out", "error sold_out")).first(Label.ERROR) == "Sorry, it is sold out"
    )


def test_a_bare_number_in_a_listing_is_no_count_of_seats_and_a_view_is_no_city():
    def showing(note):
        head = marked("Week view", "city") + marked("Heat", "movie", "h1") + marked("9 June", "date")
        (only,) = read(f"{head}<div>{showtime('19:00')}{marked(note, 'seats')}</div>").showings("", "", "")
        return only

    assert [showing(note).seats for note in ("4", "4 left")] == [None, 4]
    assert showing("4").city == ""


def test_a_calendar_ends_on_its_last_cell_and_turns_to_the_next_month():
    heads = "".join(marked(day, "date", "th") for day in ("Monday", "Tuesday"))
    cells = "".join(f'<td><time datetime="2027-06-0{n}" data-role="date">{n}</time>' for n in (7, 8))
    reading = read(f"{marked('July', 'next', href='/?m=2027-07')}<table><tr>{heads}<tr>{cells}</table>")
    assert (reading.last_date, reading.later_dates) == ("2027-06-08", [0])
