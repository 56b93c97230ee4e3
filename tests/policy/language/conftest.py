from datetime import datetime

import pytest

from policy.language.meaning import Context, Lexicon

MOVIES = (
    "Heat", "Barbie", "Oppenheimer", "Dune: Part Two", "Inside Out 2", "Toy Story 4", "Amélie", "1917", "Us",
    "It", "Up", "300", "Friday", "Yes Man", "No Time to Die", "Tomorrow Never Dies", "The Day After Tomorrow",
    "12 Angry Men", "3:10 to Yuma", "The Dark Knight", "The Dark Knight Rises", "Spider-Man: No Way Home",
    "Last Night in Soho", "Get Out", "Alien", "Rocky II", "The Lord of the Rings: The Two Towers", "Crash",
    "It Chapter Two", "Up: Part Two",
)  # fmt: skip
THEATRES = {
    "AMC Mercado 20": "Santa Clara",
    "AMC Eastridge 15": "San Jose",
    "Camera 7": "San Jose",
    "Roxy Theatre": "Dallas",
    "Grand Lake Theatre": "Oakland",
    "Cinépolis Westlake": "Dallas",
    "Century 16 Salem": "Salem",
    "Century 16 Boise": "Boise",
    "Century at Hayward": "Hayward",
}
GENRES = (
    "Action",
    "Comedy",
    "Romantic Comedy",
    "Horror",
    "Animation",
    "Science Fiction",
    "Thriller/Suspense",
)


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon(MOVIES, THEATRES, GENRES, ("standard", "imax", "3d"))


@pytest.fixture(scope="session")
def context(lexicon):
    return Context(datetime(2027, 3, 3, 13, 10), lexicon)
