from hypothesis import given, settings
from hypothesis import strategies as st

from policy.pages.labels import Label
from policy.pages.scopes import Anchors, link_shape
from tests.support.marked import marked, read, showtime


def attached(html, label):
    reading = read(html)
    elements, times = reading.page.elements, reading.having(Label.TIME)
    notes = Anchors(elements, times).attach(reading.having(label))
    return [elements[notes[time]].text if time in notes else "" for time in times]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    st.lists(st.integers(1, 3), min_size=1, max_size=4),
    st.sampled_from(("{}{}", "<div>{}{}</div>", "<div>{}<p>{}</p></div>", "<div>{}</div><div>{}</div>")),
)
def test_each_showtime_goes_with_the_heading_above_it(sizes, group):
    groups = (
        group.format(marked(f"Film {at}", "movie", "h2"), showtime("19:30") * size)
        for at, size in enumerate(sizes)
    )
    expected = [f"Film {at}" for at, size in enumerate(sizes) for _ in range(size)]
    assert attached("".join(groups), Label.MOVIE) == expected


def test_a_column_head_speaks_of_its_own_column():
    heads = marked("Mon", "date", "th") + marked("Tue", "date", "th")
    cells = f"<td>{showtime('14:00')}<td>{showtime('15:00')}{showtime('16:00')}"
    assert attached(f"<table><tr>{heads}<tr>{cells}</table>", Label.DATE) == ["Mon", "Tue", "Tue"]


def test_a_note_after_a_showtime_speaks_of_that_one_alone():
    html = showtime("14:00") + showtime("15:00") + marked("3D", "format", "small") + showtime("16:00")
    assert attached(html, Label.FORMAT) == ["", "3D", ""]


def test_links_to_things_of_one_kind_have_one_shape():
    assert link_shape("/film/1") == link_shape("/film/2") != link_shape("/venue/1")
    assert link_shape("/film?id=1") == link_shape("/film?id=2") != link_shape("/venue?id=1")


def test_a_heading_after_the_only_time_in_its_box_names_that_showing():
    rows = (
        f"<div>{showtime(time)}{marked(film, 'movie', 'h3')}</div>"
        for time, film in (("14:00", "Up"), ("19:30", "Heat"))
    )
    assert [(row.time, row.movie) for row, _ in read("".join(rows)).rows] == [
        ("14:00", "Up"),
        ("19:30", "Heat"),
    ]


def test_a_format_with_no_showtime_left_speaks_of_none():
    def film(title, in_imax):
        group = f"<div>{marked('IMAX', 'format', 'strong')}{in_imax}</div>"
        return f"<div>{marked(title, 'movie', 'h2')}<div>{showtime('14:00')}</div>{group}</div>"

    reading = read(film("Up", showtime("19:30")) + film("Heat", "<p>None today</p>"))
    assert [row.format for row, _ in reading.rows] == ["standard", "imax", "standard"]
