import pytest

from policy.language.meaning import Lexicon
from policy.language.names import fold, nearest, resolve


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("AMELIE", ["Amélie"]),
        ("dark knight", ["The Dark Knight"]),
        ("knight", ["The Dark Knight", "The Dark Knight Rises"]),
        ("the dark knigth rises", ["The Dark Knight Rises"]),
        ("spiderman", ["Spider-Man: No Way Home"]),
        ("dune 2", ["Dune: Part Two"]),
        ("the new dune movie", ["Dune: Part Two"]),
        ("rocky 2", ["Rocky II"]),
        ("twelve angry men", ["12 Angry Men"]),
        ("lotr", ["The Lord of the Rings: The Two Towers"]),
        ("Openheimer", ["Oppenheimer"]),
        *(
            (unknown, [])
            for unknown in ("Toy Story 3", "Rocky III", "Aliens", "Clash", "Heat 2", "Out", "1918", "")
        ),
    ],
)
def test_titles(text, titles, lexicon):
    assert resolve("movie", text, lexicon) == tuple(titles)


@pytest.mark.parametrize(
    ("text", "theatres"),
    [
        ("amc", ["AMC Mercado 20", "AMC Eastridge 15"]),
        ("the AMC in San Jose", ["AMC Eastridge 15"]),
        ("mercado movie theater", ["AMC Mercado 20"]),
        ("century 16", ["Century 16 Salem", "Century 16 Boise"]),
        ("grand lake theater", ["Grand Lake Theatre"]),
        ("cinepolis westlkae", ["Cinépolis Westlake"]),
        *((unknown, []) for unknown in ("Camera 12", "AMC Saratoga 14", "AMC Mercado 12", "the theater")),
    ],
)
def test_theatres(text, theatres, lexicon):
    assert resolve("theatre", text, lexicon) == tuple(theatres)


def test_a_state_tells_namesakes_apart():
    lexicon = Lexicon(theatres={"A": "Salem, OR", "B": "Salem, MA", "C": "St. Louis", "D": "San Francisco"})
    assert resolve("city", "salem", lexicon) == ("Salem, OR", "Salem, MA")
    assert resolve("city", "Salem Oregon", lexicon) == ("Salem, OR",)
    assert resolve("city", "saint louis, MO", lexicon) == ("St. Louis",)
    assert resolve("city", "SF", lexicon) == ("San Francisco",)
    assert resolve("city", "San Diego", lexicon) == ()


def test_genres_take_the_sites_spelling(lexicon):
    assert resolve("genre", "suspenseful", lexicon) == ("thriller/suspense",)
    assert resolve("genre", "romantic", lexicon) == ("romantic comedy",)
    assert resolve("genre", "sci-fi", Lexicon(genres=("Sci-Fi",))) == ("sci-fi",)
    assert resolve("genre", "cowboy", lexicon) == ("western",)


def test_fold():
    assert fold("  Léon: Ocean’s  FAST & Furious! ") == "leon oceans fast and furious"


def test_the_first_word_of_one_offered_title_picks_it():
    assert nearest("What", ["What's Eating Gilbert Grape", "Heat"]) == ("What's Eating Gilbert Grape",)
    assert nearest("What", ["What's Up, Doc?", "What Women Want"]) == ()


def test_a_theatres_words_in_another_order_beat_a_longer_name():
    lexicon = Lexicon((), {"Nova Park": "", "Nova Park East": ""})
    assert resolve("theatre", "Park Nova", lexicon) == ("Nova Park",)
