"""What a simulated customer says besides their wishes: questions, browsing and small talk."""

import random
from dataclasses import dataclass

from policy.env.goals import Wants, mention_of
from policy.language.meaning import FILM_FACTS, HOUSE_FACTS, Guest, Intent, Meaning, Mention
from policy.pages.directory import genres_of
from sitemirror.site import Site

_SOCIAL = (
    *(Intent.GREET, Intent.THANKS, Intent.HELP, Intent.SMALL_TALK, Intent.OUT_OF_SCOPE, Intent.PAYMENT),
    *(Intent.HESITATE, Intent.REPEAT, Intent.MORE, Intent.MORE, Intent.HUMAN, Intent.HUMAN, Intent.BYE),
    *(Intent.NEAR_ME, Intent.HUMAN),
    *(
        Intent.DENY,
        Intent.CHANGE,
        Intent.BOOK,
        Intent.KEEP,
        Intent.AFFIRM,
        Intent.THAT_ONE,
        Intent.LOOKING,
        Intent.UNDO,
    ),
)
_SHOWTIMES = (Intent.PLAYING, Intent.PLAYING, Intent.WHERE, Intent.WHEN, Intent.WHEN, Intent.WHICH_DAYS)


@dataclass(frozen=True, slots=True)
class Digression:
    meaning: Meaning
    expects: str = ""  # the slot of the `inform` that answers it


def saying(*intents: Intent, mentions: tuple[Mention, ...] = (), agrees: bool = False) -> Meaning:
    return Meaning(mentions, frozenset(intents), agrees=agrees)


def _some(wants: Wants, slots: tuple[str, ...], chance: float, rng: random.Random) -> tuple[Mention, ...]:
    return tuple(mention_of(slot, wants[slot]) for slot in slots if rng.random() < chance)


def _a_film(site: Site, wants: Wants, rng: random.Random) -> Mention:
    title = rng.choices((wants["movie"], rng.choice(site.films).title, "Moon Harbour"), (4, 6, 1))[0]
    return mention_of("movie", title)


def browsing(site: Site, wants: Wants, rng: random.Random) -> Digression:
    mentions = _some(wants, (rng.choice(("theatre", "city")), "date"), 0.4, rng)
    mentions += (mention_of("format", "imax"),) * (rng.random() < 0.08)
    genres = [genre for film in site.films for genre in genres_of({"genre": film.genre})] + ["western"]
    mentions += (mention_of("genre", rng.choice(genres)),) * (rng.random() < 0.3)
    extras = [intent for intent in (Intent.NEAR_ME, Intent.NEWEST, Intent.GREET) if rng.random() < 0.15]
    if rng.random() < 0.1:
        return Digression(saying(Intent.WHERE, *extras[:1], mentions=_some(wants, ("city",), 0.5, rng)))
    return Digression(saying(Intent.BROWSE, *extras, mentions=mentions))


def about_showtimes(site: Site, wants: Wants, rng: random.Random) -> Digression:
    film = (_a_film(site, wants, rng),) * (rng.random() < 0.8)
    intents = [*rng.sample(_SHOWTIMES, rng.choice((1, 1, 1, 2))), *[Intent.NEAR_ME] * (rng.random() < 0.15)]
    return Digression(saying(*intents, mentions=film + _some(wants, ("theatre", "date"), 0.25, rng)))


def about_a_fact(site: Site, wants: Wants, rng: random.Random) -> Digression:
    facts = (
        *FILM_FACTS,
        "price",
        "price",
        "address",
        "address",
        "code",
        "other",
        *HOUSE_FACTS,
        "ends",
        "seating",
    )
    asks = tuple(dict.fromkeys(rng.sample(facts, rng.choice((1, 1, 1, 2, 3)))))
    if rng.random() < 0.45 or asks[0] not in (*FILM_FACTS, "price", "address"):
        return Digression(Meaning(asks=asks), asks[0] * (asks[0] not in FILM_FACTS))
    subject = (
        mention_of("theatre", rng.choice(site.theatres).name)
        if asks[0] == "address"
        else _a_film(site, wants, rng)
    )
    return Digression(Meaning((subject,), asks=asks), asks[0])


def choosing(site: Site, wants: Wants, rng: random.Random) -> Digression:
    """They ask for help to choose, in a way that leaves what they came for possible."""
    film = next((each for each in site.films if each.title == wants["movie"]), site.films[0])
    titles = tuple(dict.fromkeys(rng.choice(site.films).title for _ in range(2)))
    ranking = rng.choice((Intent.BEST, Intent.SHORTEST, Intent.LONGEST, Intent.SURPRISE))
    person = rng.choice((film.director, "Orla Quennell")) or "Orla Quennell"
    return Digression(
        rng.choice(
            (
                saying(
                    ranking,
                    *[Intent.BROWSE] * (rng.random() < 0.7),
                    mentions=_some(wants, ("date",), 0.3, rng),
                ),
                saying(Intent.BROWSE, mentions=(mention_of("person", person),)),
                saying(Intent.BROWSE, mentions=(mention_of("age", str(rng.randint(4, 15))),)),
                saying(Intent.BROWSE, Intent.SOONEST),
                saying(
                    Intent.COMPARE,
                    *[Intent.BEST] * (rng.random() < 0.5),
                    mentions=(Mention("movie", "", titles),),
                ),
                saying(Intent.CHEAPEST),
                saying(mentions=(Mention("ends", between=("04:00", "03:30")),)),
                saying(mentions=(mention_of("near", "53703"),)),
                Meaning(asks=("price",), party=(Guest(1, "child"),)),
            )
        )
    )


def what_about(site: Site, wants: Wants, rng: random.Random) -> Digression:
    return Digression(saying(Intent.WHAT_ABOUT, mentions=(_a_film(site, wants, rng),)))


def small_talk(site: Site, wants: Wants, rng: random.Random) -> Digression:
    return Digression(saying(*rng.sample(_SOCIAL, rng.choice((0, 0, 1, 1, 1, 1, 1, 2, 2)))))


def draw_digression(site: Site, wants: Wants, rng: random.Random, opening: bool) -> Digression:
    kinds = (browsing, about_showtimes, about_a_fact, what_about, small_talk, choosing)
    return rng.choices(kinds, (5, 4, 2, 0, 2, 3) if opening else (1, 2, 4, 1, 6, 2))[0](site, wants, rng)
