import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.pages.labels import Label
from policy.pages.names import city_in, fact_in, format_in, has_name, name_in, name_like_pieces

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)


def labels(roles):
    return frozenset(map(Label, roles.split()))


@pytest.mark.parametrize(
    "name",
    [
        "Us",
        "10:04",
        "Dune (1984)",
        "Paris, Texas",
        "Night at the Museum",
        "AMC: Downtown",
        "Bar @ Mill",
        "[REC]",
    ],
)
@pytest.mark.parametrize("kind", ["movie", "theatre"])
def test_a_name_that_stands_alone_is_kept_whole(name, kind):
    assert name_in(name, Label(kind), labels(kind), (), ()) == name


@pytest.mark.parametrize(
    ("text", "roles", "film", "theatre"),
    [
        ("Heat at Roxy", "movie theatre", "Heat", "Roxy"),
        ("7:30 pm - Heat - Roxy - $9", "movie theatre time price", "Heat", "Roxy"),
        ("Roxy Cinema | Heat", "movie theatre", "Heat", "Roxy Cinema"),
        ("Showtimes for Heat", "movie", "Heat", ""),
        ("19:30 Heat", "movie time", "Heat", ""),
        ("Heat (R)", "movie rating", "Heat", ""),
        ("7pm at The Roxy –", "theatre time", "", "The Roxy"),
        ("What's on at Roxy", "theatre", "", "Roxy"),
        ("Roxy (Salem)", "theatre city", "", "Roxy"),
    ],
)
def test_unknown_names_are_cut_out_of_a_line(text, roles, film, theatre):
    own = labels(roles)
    found = [name_in(text, kind, own, (), ()) if kind in own else "" for kind in (Label.MOVIE, Label.THEATRE)]
    assert found == [film, theatre]


def test_a_sequel_is_not_taken_for_the_known_film():
    assert name_in("Heat 2", Label.MOVIE, labels("movie"), ["Heat"], ()) == "Heat 2"
    assert name_in("Book Heat", Label.MOVIE, labels("movie"), ["Heat"], ()) == "Heat"
    assert has_name("It, 7:30", "It")
    assert not has_name("Italy", "It")


@pytest.mark.parametrize(
    ("text", "roles", "city"),
    [
        ("(Salem)", "city", "Salem"),
        ("Washington, D.C.", "city", "Washington, D.C."),
        ("12 Main St, Salem, OR 97301", "city address", "Salem"),
        ("4 Mill Lane, Leeds LS1 2AB", "city address", "Leeds"),
        ("On the front, Whitby", "city", "Whitby"),
        ("All cities", "city", ""),
    ],
)
def test_cities(text, roles, city):
    assert city_in(text, labels(roles), ()) == city


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        ("Digital 2D", "format", "standard"),
        ("Dolby Atmos", "format", "dolby atmos"),
        ("19:30 (Open Captions)", "format time book", ""),
        ("Heat in 3-D at Roxy", "format movie theatre", "3d"),
        ("(R):", "format", ""),
        ("Screen 2", "format", ""),
        ("Book 19:30", "format time book", ""),
    ],
)
def test_formats(text, roles, expected):
    assert format_in(text, labels(roles)) == expected


def test_facts_in_one_sentence():
    own = labels("genre rating runtime")
    facts = {label.value: fact_in("Romance. Certificate 15. 86 mins.", label, own) for label in own}
    assert facts == {"genre": "Romance", "rating": "15", "runtime": "86 mins"}


@seeded
@given(
    st.lists(
        st.sampled_from([*"()[]:,·-|@ ", " at ", " - ", "Heat", "Roxy", "7:30", "$9", "3D"]), min_size=1
    ),
    st.frozensets(st.sampled_from(list(Label)), max_size=3),
)
def test_no_text_or_labels_make_a_parser_fail(parts, extra):
    text = "".join(parts)
    found = [
        name_in(text, Label.MOVIE, extra | {Label.MOVIE}, ["Heat"], ["Roxy"]),
        name_in(text, Label.THEATRE, extra | {Label.THEATRE}, (), ()),
        city_in(text, extra | {Label.CITY}, ()),
        format_in(text, extra | {Label.FORMAT}),
        fact_in(text, Label.GENRE, extra | {Label.GENRE}),
        fact_in(text, Label.ADDRESS, extra | {Label.ADDRESS}),
        *name_like_pieces(text),
    ]
    assert all(isinstance(each, str) for each in found)
    assert name_in(text, Label.MOVIE, extra | {Label.MOVIE}, [text], ()) == text


@pytest.mark.parametrize(("text", "known"), [("HEAT", "Heat"), ("Heat", "HEAT"), ("the Thing", "The Thing")])
def test_a_name_in_another_case_is_the_same_name(text, known):
    assert name_in(text, Label.MOVIE, labels("movie"), [known], ()) == known


def test_a_screens_facilities_are_no_city():
    assert city_in("(Leeds) | 19:30 | Screen 2, Captions", {Label.CITY, Label.TIME}, ()) == "Leeds"
