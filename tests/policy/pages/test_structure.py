"""The shipped reader on listings of kinds that real sites have, in markup of our own."""

import gzip
import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner

from policy.evaluation.pages import by_rule, figures
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reader import Reader
from policy.pages.reading import Reading
from policy.pages.rules import mended
from policy.pages.saved import parse_page
from policy.pages.slot_model import HOLDS
from policy.pages.structure import by_structure
from policy.pages.template import template_slot
from policy.training.real_pages import load_real_pages
from policy.training.slots import SlotSettings, real_examples, train_slot_model
from tests.support.marked import TODAY
from usher.cli import main
from worker.page import page_from_json, page_to_json

URL = "https://lumen.example/whats-on/"
SHOWINGS = [
    (film, date(2027, 6, day), time)
    for film, times in (
        ("The Salt Road", ("14:10", "19:45")),
        ("Marguerite", ("17:00",)),
        ("Night Ferry", ("20:30",)),
    )
    for day in (9, 10)
    for time in times
]
FILMS = list(dict.fromkeys(film for film, _, _ in SHOWINGS))
DAYS = sorted({day for _, day, _ in SHOWINGS})
EXPECTED = {(film, str(day), time) for film, day, time in SHOWINGS}
FRAME = """<title>What's on | Lumen</title><header><a href="/">Lumen</a><nav><a href="/visit">Visit</a>
<a href="/hire">Hire</a></nav></header><main><h1>What's on</h1>{}</main>
<footer><p>Box office open 10:00 - 21:00</p></footer>"""


def href(film, day, time):
    return f"https://tickets.example/book/{SHOWINGS.index((film, day, time))}"


def chips(film, day, chip='<a class="btn" href="{href}">{time}</a>'):
    own = (t for f, d, t in SHOWINGS if (f, d) == (film, day))
    return "".join(
        chip.format(href=href(film, day, t), time=t, day=day, end=f"{int(t[:2]) + 2}:12") for t in own
    )


def cards(title, day_box):
    boxes = ("".join(day_box(film, day) for day in DAYS) for film in FILMS)
    blurb = "<p>Two strangers cross a continent, and neither can say what they are looking for.</p>"
    return "".join(
        f"<article>{title.format(f)}{blurb}{box}</article>" for f, box in zip(FILMS, boxes, strict=True)
    )


def headed(chip):
    return lambda film, day: f"<div><h4>{day:%a %d %b}</h4>{chips(film, day, chip)}</div>"


def rows(row):
    in_order = sorted(SHOWINGS, key=lambda each: each[1:])
    return "".join(row.format(film=f, day=d, time=t, href=href(f, d, t)) for f, d, t in in_order)


def day_of_films(day):
    return "".join(f"<div><h3>{film}</h3>{chips(film, day)}</div>" for film in FILMS)


LINK = '<a href="{href}">{time}</a>'
LISTINGS = {
    "titles only in alt": cards('<img alt="{}">', headed(LINK)),
    "a director and a running time": cards(
        "<h2>{0}</h2><h3>Dir. Ana Roe</h3><p>Runtime 1:47</p>", headed(LINK)
    ),
    "end times": cards("<h2>{}</h2>", headed(f'<p>{LINK}<span class="end">Ends {{end}}</span></p>')),
    "ranges": cards("<h2>{}</h2>", headed('<a href="{href}">{time} – {end}</a>')),
    "screen-reader text": cards(
        "<h2>{}</h2>", headed(f'<p><span class="sr-only">Time of day</span>{LINK}</p>')
    ),
    "dates only in datetime": cards(
        "<h2>{}</h2>",
        lambda *at: chips(*at, '<a href="{href}"><time datetime="{day}T{time}">{time}</time></a>'),
    ),
    "dates in pieces": cards(
        "<h2>{}</h2>",
        lambda f, d: f"<div><p><b>{d:%d}</b> <i>{d:%B}</i> <u>{d:%a}</u></p>{chips(f, d)}</div>",
    ),
    "dates only on tabs": "".join(f'<a href="#d{d.day}">{d:%a %d %b}</a>' for d in DAYS)
    + "".join(f'<section id="d{d.day}">{day_of_films(d)}</section>' for d in DAYS),
    "a table": "<table><tr><th>Date<th>Time<th>Film<th>Screen<th>"
    + rows('<tr><td>{day:%a %d %b}<td>{time}<td>{film}<td>Screen 2<td><a href="{href}">Book</a>')
    + "</table>",
    "sentences": rows('<p>{film} on {day:%A %d %B} at {time} <a href="{href}">Tickets</a></p>'),
    "an event list": rows(
        '<a class="row" href="{href}"><div>{film}</div><div>{day:%a, %B %d, %Y} {time}</div>'
        "<div>Buy now</div></a>"
    ),
    "time before title": rows(
        "<div><span>{day:%d/%m/%Y} {time}</span><h3>{film}</h3><small>Drama</small>"
        '<a href="{href}">Book</a></div>'
    ),
}


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def read(reader, body, directory=None):
    page, directory = parse_page(FRAME.format(body), URL), directory or Directory()
    return Reading(page, reader.label(page, directory), directory, TODAY)


def listed(reading):
    return {(row.movie, row.date, row.time) for row, _ in reading.rows}


@pytest.mark.parametrize("kind", LISTINGS)
def test_every_showing_is_read_with_its_link(reader, kind):
    reading = read(reader, LISTINGS[kind])
    assert listed(reading) == EXPECTED
    assert {row.url for row, _ in reading.rows} == {href(*each) for each in SHOWINGS}
    assert reading.unread_times == 0
    assert page_from_json(json.loads(json.dumps(page_to_json(reading.page)))) == reading.page


def test_showings_with_no_control_are_kept_and_a_run_gives_each_time(reader):
    reading = read(
        reader, cards("<h2>{}</h2>", lambda f, d: f"<p>{d:%a %d %b}: {chips(f, d, '{time}, ')}</p>")
    )
    assert listed(reading) == EXPECTED
    assert {(row.url, row.sold_out, control) for row, control in reading.rows} == {("", False, None)}


def test_a_sold_out_mark_holds_for_its_own_time_unless_the_page_hides_it(reader):
    body = LISTINGS["ranges"].replace("17:00 – 19:12", '17:00 <span class="gone">Sold out</span>', 1)
    assert [(row.movie, row.date) for row, _ in read(reader, body).rows if row.sold_out] == [
        ("Marguerite", "2027-06-09")
    ]
    assert not any(row.sold_out for row, _ in read(reader, "<style>.gone{display:none}</style>" + body).rows)


def test_schema_org_data_gives_what_a_script_would_have_shown(reader):
    events = [
        {
            "@type": "ScreeningEvent",
            "workPresented": {"name": f},
            "startDate": f"{d}T{t}:00+01:00",
            "url": "/e",
        }
        for f, d, t in SHOWINGS
    ]
    scripts = "".join(
        f'<script type="application/ld+json">{each}</script>' for each in ("{", json.dumps(events))
    )
    reading = read(reader, scripts)
    assert listed(reading) == EXPECTED
    assert reading.rows[0][0].url == "https://lumen.example/e"


def test_one_example_corrects_its_whole_slot_on_any_page_of_the_template(reader):
    title = '<h2 class="name">{0}</h2><p class="other">{0} encore</p>'
    page = read(reader, cards(title, headed(LINK)).partition("</article>")[0]).page
    slots = {each.text: template_slot(page, index) for index, each in enumerate(page.elements)}
    examples = {slots[FILMS[0]]: frozenset(), slots[f"{FILMS[0]} encore"]: frozenset({Label.MOVIE})}
    reading = read(reader, cards(title, headed(LINK)), Directory(examples=examples))
    assert listed(reading) == {(f"{film} encore", day, time) for film, day, time in EXPECTED}


def test_times_that_gave_no_showing_are_counted(reader):
    reading = read(reader, LISTINGS["a table"])
    for lost in (Label.MOVIE, Label.TIME):
        labels = tuple(own - {lost} for own in reading.labels)
        assert Reading(reading.page, labels, Directory(), TODAY).unread_times == len(SHOWINGS)


def site_read(path, url=URL):
    return CliRunner().invoke(
        main, ["site", "read", str(path), "--url", url, "--today", str(TODAY), "--json"]
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_command_reads_a_saved_page(tmp_path, pack, encoding):
    html = FRAME.format(LISTINGS["ranges"].replace("Marguerite", "Amélie"))
    (tmp_path / "page").write_bytes(pack(html.encode(encoding)))
    found = json.loads(site_read(tmp_path / "page").stdout)
    assert len(found) == len(SHOWINGS)
    assert (
        found[4].items()
        >= {"movie": "Amélie", "time": "17:00", "url": href(*SHOWINGS[4]), "sold_out": False}.items()
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an HTML page"),
        (gzip.compress(b"<p>x", mtime=0)[:-9], "cannot read"),
        (b"<p>x" * 20_001, "20,000 elements"),
    ],
    ids=["empty", "cut short", "too long"],
)
def test_the_command_names_what_is_wrong_with_a_file(tmp_path, data, cause):
    (tmp_path / "page").write_bytes(data)
    result = site_read(tmp_path / "page")
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_a_slot_model_learns_a_design_from_its_true_showings_alone(reader, tmp_path):
    (site := tmp_path / "lumen").mkdir()
    (site / "page.html").write_text(FRAME.format(LISTINGS["end times"]), encoding="utf-8")
    showings = [{"film": f, "date": str(d), "time": t, "booking": href(f, d, t)} for f, d, t in SHOWINGS]
    page = {"file": "page.html", "url": URL, "captured": str(TODAY), "showings": showings}
    (site / "truth.json").write_text(
        json.dumps({"site": "a", "family": "a", "language": "en", "pages": [page]})
    )
    (real,) = load_real_pages(tmp_path)
    model = train_slot_model(real_examples(real), [], SlotSettings(steps=60, drawn_pages=2), 0)
    assert figures([real], lambda _: Reader(reader.elements, model).label) == {
        "a": 1,
        "f1_en": 1,
        "link_accuracy_en": 1,
    }
    assert figures([replace(real, showings=real.showings[:4])], lambda _: by_rule)["a"] == 0.667


@pytest.mark.parametrize("date_logit", [5, -5])
def test_a_films_only_showing_is_read_though_the_slot_model_doubts_it(reader, date_logit):
    def score(features):
        logits = reader.slots.score(features)
        logits[:, HOLDS.index(Label.TIME)] = -1
        logits[:, HOLDS.index(Label.DATE)] = date_logit
        return logits

    cells = "".join(f'<td class="cell">{each}' for each in ("2027-06-09", "16:30", "Room 4", "9 x 11"))
    table = f"<table><tr><th>Date<th>Time<th>Room<th>Seats<th><tr>{cells}<td><a href=/s/1>Select</a></table>"
    page = parse_page(f"<h1>Marguerite</h1><p>Duration: 1h 50m</p><h2>Screenings</h2>{table}", URL)
    guesses = mended(page, reader.elements.predict(page, Directory()), Directory())
    reading = Reading(page, by_structure(page, guesses, Directory(), score), Directory(), TODAY)
    assert [(row.movie, row.date, row.time, row.seats) for row, _ in reading.rows] == [
        ("Marguerite", "2027-06-09", "16:30", None)
    ]


def test_the_hours_along_a_timetable_are_no_showings(reader):
    hours = "".join(f'<li><span class="time">{hour}:00</span></li>' for hour in range(12, 23))
    days = (f"<section><h2>{day:%A %d %B}</h2><ul>{hours}</ul>{day_of_films(day)}</section>" for day in DAYS)
    reading = read(reader, "".join(days))
    assert (listed(reading), len(reading.rows)) == (EXPECTED, len(SHOWINGS))


def test_seconds_and_a_numbered_screen_name_no_theatre(reader):
    lines = (
        f"<li><span>{day:%m/%d/%Y} — {hour}:15:00 PM | Theater {hour - 5}</span><a href=/s/{hour}>Book</a>"
        for day in DAYS
        for hour in (6, 8)
    )
    reading = read(reader, f"<h2>Marguerite</h2><ul>{''.join(lines)}</ul>", Directory({"Marguerite": {}}))
    assert {(row.movie, row.theatre, row.time) for row, _ in reading.rows} == {
        ("Marguerite", "", time) for time in ("18:15", "20:15")
    }


def test_a_bill_of_bare_sums_is_no_listing():
    cells = ("Starts 8:15 pm", "11.00", "22.00", "23.50")
    page = parse_page("".join(f"<p>{each}</p>" for each in cells) + "<button>Pay</button>", URL)
    guesses = tuple(map(frozenset, ({Label.TIME}, {Label.PRICE}, (), {Label.TOTAL}, {Label.PURCHASE})))
    assert (
        by_structure(page, guesses, Directory(), lambda slots: np.full((len(slots), len(HOLDS)), 9))
        == guesses
    )


def test_one_heading_with_a_known_film_and_theatre_speaks_for_the_times(reader):
    known = Directory({"Marguerite": {}, "Night Ferry": {}}, {"Lumen North": {}, "Lumen Quay": {}})
    lines = (
        f"<li><a href=/s/{n}>{day} - {time} - £9.50</a>" for n, (_, day, time) in enumerate(SHOWINGS[:4])
    )
    page = parse_page(f"<h2>Lumen Quay: Marguerite</h2><ul>{''.join(lines)}</ul>", URL)
    guesses = (frozenset({Label.MOVIE, Label.THEATRE}), *[frozenset({Label.TIME, Label.BOOK})] * 4)
    reading = Reading(page, by_structure(page, guesses, known, reader.slots.score), known, TODAY)
    found = [(row.movie, row.theatre, str(row.price)) for row, _ in reading.rows]
    assert found == [("Marguerite", "Lumen Quay", "£9.50")] * 4


def test_tomorrows_column_is_not_joined_to_the_date_of_the_next(reader):
    heads = "".join(f"<th>{each}</th>" for each in ("Film", "Tomorrow", "10 June", "11 June"))
    cells = "".join(f'<td><a href="/s/{hour}">{hour}:15</a></td>' for hour in (17, 18, 19))
    table = f"<table><tr>{heads}</tr>{''.join(f'<tr><th>{film}</th>{cells}</tr>' for film in FILMS)}</table>"
    days = {(day, time) for _, day, time in listed(read(reader, table))}
    assert days == {("2027-06-09", "17:15"), ("2027-06-10", "18:15"), ("2027-06-11", "19:15")}


def test_a_format_written_like_the_title_is_no_film(reader):
    rows = (
        f"<li><b>{day}</b><b>{film}</b><i>{time}</i><b>3D</b><a href={href(film, day, time)}>Book</a>"
        for film, day, time in SHOWINGS
    )
    reading = read(reader, f"<ul>{''.join(rows)}</ul>")
    assert (listed(reading), {row.format for row, _ in reading.rows}) == (EXPECTED, {"3d"})


def certain(page, guesses, logit=9):
    labels = by_structure(page, guesses, Directory(), lambda slots: np.full((len(slots), len(HOLDS)), logit))
    return [(each.text, own) for each, own in zip(page.elements, labels, strict=True)]


def test_hour_marks_three_hours_apart_are_no_showtimes_beside_linked_ones():
    marks = "".join(f"<li>{hour}:00" for hour in (15, 18, 21))
    page = parse_page(f"<ul>{marks}</ul><p><a href=/1>16:20</a><a href=/2>19:40</a>", URL)
    labelled = certain(page, (frozenset({Label.TIME}),) * 5)
    assert [text for text, own in labelled if Label.TIME in own] == ["16:20", "19:40"]


def test_a_lone_link_whose_markup_dates_its_time_is_a_showtime():
    page = parse_page('<a href=/1><time datetime="2027-06-09T19:30">19:30</time></a>', URL)
    assert Label.TIME in certain(page, (frozenset(),), -9)[0][1]


def test_an_advertisement_after_the_listing_dates_nothing():
    page = parse_page(
        "<p>9 June</p><a href=/1>16:20</a><a href=/2>19:40</a><p>Big quiz night on 30 June", URL
    )
    labelled = certain(page, tuple(map(frozenset, ({Label.DATE}, {Label.TIME}, {Label.TIME}, ()))))
    assert [text for text, own in labelled if Label.DATE in own] == ["9 June"]


def test_the_only_theatre_keeps_the_labellers_word_and_is_no_film():
    html = "<p>Lumen North (Leeds)</p>" + "".join(f"<a href=/{hour}>{hour}:20</a> " for hour in (14, 16, 19))
    place = frozenset({Label.THEATRE, Label.CITY})
    assert certain(parse_page(html, URL), (place, *[frozenset({Label.TIME})] * 3), -3)[0][1] == place


def test_titles_that_the_slot_model_misses_are_taken_from_their_rows_if_they_are_known():
    rows = (f"<li><em>{film}</em><a href=/{n}>{14 + n}:20</a>" for n, film in enumerate(FILMS))
    page, known = parse_page(f"<ul>{''.join(rows)}</ul>", URL), Directory({film: {} for film in FILMS})
    guesses = (frozenset({Label.MOVIE}), frozenset({Label.TIME})) * len(FILMS)
    logits = [9 if label is Label.TIME else -20 for label in HOLDS]
    labels = by_structure(page, guesses, known, lambda slots: np.tile(logits, (len(slots), 1)))
    assert [row.movie for row, _ in Reading(page, labels, known, TODAY).rows] == FILMS


@pytest.mark.parametrize(
    ("caption", "is_one"),
    [("Venue: Lumen North", True), ("Where: Screen 2", False), ("Note: Bring ID", False)],
)
def test_the_pages_own_caption_names_its_only_theatre(caption, is_one):
    html = f"<p>{caption}</p>" + "".join(f"<a href=/{hour}>{hour}:20</a> " for hour in (14, 16, 19))
    labelled = certain(parse_page(html, URL), (frozenset(), *[frozenset({Label.TIME})] * 3), -3)
    assert (Label.THEATRE in labelled[0][1]) == is_one


def test_a_heading_of_stock_words_is_no_theatre():
    page = parse_page("<h1>Cinema screenings</h1><a href=/1>16:20</a><a href=/2>19:40</a>", URL)
    assert Label.THEATRE not in certain(page, (frozenset(), *[frozenset({Label.TIME})] * 2))[0][1]


@pytest.mark.parametrize(("guess", "expected"), [({Label.BOOK}, ["/0", "/1", "/2"]), (set(), ["", "", ""])])
def test_plain_times_get_the_links_that_the_labeller_is_for(guess, expected):
    page = parse_page("".join(f"<li><b>{14 + n}:20</b><a href=/{n}>Go in</a>" for n in range(3)), URL)
    logits = [9 if label is Label.TIME else -3 if label is Label.BOOK else -20 for label in HOLDS]
    guesses = (frozenset({Label.TIME}), frozenset(guess)) * 3
    labels = by_structure(page, guesses, Directory(), lambda slots: np.tile(logits, (len(slots), 1)))
    assert [row.url[-2:] for row, _ in Reading(page, labels, Directory(), TODAY).rows] == expected


def test_captions_tell_a_cards_venue_and_its_other_times_from_its_start(reader):
    def card(at, film, venue):
        lines = {
            "Starts": f"9 June, {at}:15",
            "Cinema": venue,
            "Length": "1:50",
            "Sales start": "8 June, 10:00",
        }
        fields = "".join(f"<p><b>{name}:</b> {value}</p>" for name, value in lines.items())
        return f"<article><h2>{film}</h2>{fields}<a href=/book/{at}>Buy tickets</a></article>"

    shown = list(zip((14, 17, 20), FILMS, ("Kranich", "Speicher", "Kranich"), strict=False))
    rows = read(reader, "".join(card(*each) for each in shown)).rows
    assert [(int(row.time[:2]), row.movie, row.theatre) for row, _ in rows] == shown


def test_the_times_of_the_sale_do_not_make_a_booking_page_a_listing():
    notes = "<p>Presale starts at <b>09:00</b><p>Presale ends at <b>18:30</b><p>It begins at <b>19:30</b>"
    page = parse_page(f"{notes}<p><input type=number>", URL)
    guesses = (*map(frozenset, ((), {Label.TIME}) * 3), frozenset({Label.COUNT}))
    assert [own for _, own in certain(page, guesses)] == list(guesses)


def test_a_waiting_list_in_place_of_tickets_means_sold_out():
    page = parse_page(
        "<li><a href=/1>16:20</a><i>Join the waitlist</i><li><a href=/2>19:40</a><i>Book</i>", URL
    )
    labelled = certain(page, (frozenset({Label.TIME}), frozenset()) * 2)
    assert [text for text, own in labelled if Label.SOLD_OUT in own] == ["Join the waitlist"]
