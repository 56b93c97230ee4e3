"""The films and theatres that the bot has seen on the site, with the facts it read about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from policy.language.meaning import Lexicon
from policy.pages.house import Quote
from policy.pages.labels import Label
from policy.pages.shown import ShownCheckout
from policy.schema.showing import Showing

Facts = dict[str, str]


def genres_of(facts: Facts) -> list[str]:
    return [
        genre.strip().lower()
        for genre in facts.get("genre", "").replace("/", ",").split(",")
        if genre.strip()
    ]


@lru_cache(maxsize=64)
def _lexicon(
    movies: tuple[str, ...],
    theatres: tuple[tuple[str, str], ...],
    genres: tuple[str, ...],
    formats: tuple[str, ...],
    ticket_types: tuple[str, ...],
) -> Lexicon:
    # Equal names give the same object, so the indexes built over it are shared by every conversation.
    return Lexicon(movies, dict(theatres), genres, formats, ticket_types)


@dataclass(frozen=True)
class Directory:
    """Made by the crawl and shared; a conversation that reads more goes on with its own copy."""

    films: dict[str, Facts] = field(default_factory=dict)
    theatres: dict[str, Facts] = field(default_factory=dict)
    samples: tuple[Showing, ...] = ()  # a few real showings, for examples and goal cards
    limit: int | None = None  # the most tickets in one order
    surveyed: str = ""  # when
    formats: tuple[str, ...] = ()
    ticket_types: tuple[str, ...] = ()  # from one booking page, so that a first message may name them
    signposts: dict[str, Label] = field(default_factory=dict)  # the list that each such address leads to
    blind_alleys: tuple[str, ...] = ()  # addresses of films' and theatres' pages with no way to showtimes
    decoys: tuple[str, ...] = ()  # texts that read like a name and proved to be none
    # An operator's labels by template slot, which outrank the reader's. None at all marks a caption.
    examples: Mapping[str, frozenset[Label]] = field(default_factory=dict)
    house: dict[str, Quote] = field(default_factory=dict)  # by topic
    complete: bool = False  # it is known to hold every film on the site
    checkout: ShownCheckout = field(default_factory=ShownCheckout)

    @cached_property
    def cities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(facts["city"] for facts in self.theatres.values() if facts.get("city")))

    @cached_property
    def genres(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(genre for facts in self.films.values() for genre in genres_of(facts)))

    @cached_property
    def lexicon(self) -> Lexicon:
        theatres = tuple((name, self.city_of(name)) for name in self.theatres)
        formats = tuple(sorted({*self.formats, *(showing.format for showing in self.samples)}))
        return _lexicon(tuple(self.films), theatres, self.genres, formats, self.ticket_types)

    def city_of(self, theatre: str) -> str:
        return self.theatres.get(theatre, {}).get("city", "")

    def learn(
        self, films: Mapping[str, Facts], theatres: Mapping[str, Facts], formats: Iterable[str] = ()
    ) -> "Directory":
        more_films, more_theatres = _merged(self.films, films), _merged(self.theatres, theatres)
        more_formats = tuple(sorted({*self.formats, *formats}))
        if more_films is self.films and more_theatres is self.theatres and more_formats == self.formats:
            return self
        return replace(self, films=more_films, theatres=more_theatres, formats=more_formats)


def _merged(known: dict[str, Facts], read: Mapping[str, Facts]) -> dict[str, Facts]:
    news = {
        name: facts | known.get(name, {})
        for name, facts in read.items()
        if name not in known or facts.keys() - known[name].keys()
    }
    return known | news if news else known
