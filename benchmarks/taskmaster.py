"""Replays the openings of Taskmaster-3 conversations against the bot, and writes the transcripts.

Run it from the repository as `python -m benchmarks.taskmaster conversations.json.gz OUT`. The customers'
words are not ours, so OUT belongs outside the repository. The transcripts are then labelled by reading them.
"""

import csv
import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

import click

from policy.assistant import Surroundings
from policy.cinema.assistant import CinemaAssistant
from policy.cinema.weighing import FrozenNetwork
from policy.env.browser import InProcessBrowser
from policy.language.names import fold
from policy.language.understand import Understander
from policy.model.storage import SHIPPED
from sitemirror.cinema import Cinema
from sitemirror.settings import SiteSettings
from tests.sitemirror.visitor import read
from tests.support.desk import Visit

Conversation = list[dict[str, Any]]

NOW = datetime(2027, 2, 5, 11, tzinfo=UTC)  # a Friday
MESSAGES = 4  # played from each conversation
HOME = "Austin"  # what "near me" means
GENRES = ("Action", "Comedy", "Drama", "Horror", "Romance", "Family", "Science Fiction", "Thriller")
CAST = "Mara Lindqvist, Theo Okafor, June Castellano"
PLOT = "Two strangers who share a secret have one night to cross the city and set things right."
HEADER = "movie theatre city date time genre rating runtime director cast released score synopsis address"


def said(conversation: Conversation) -> list[str]:
    return [turn["text"] for turn in conversation if turn["role"] == "user"]


def read_while_building(keys: list[str]) -> list[str]:
    shuffled = keys.copy()
    random.Random(1).shuffle(shuffled)
    return [*shuffled[:50], *random.Random(2).sample(keys[:900], 50), keys[0]]


def choose(corpus: dict[str, Conversation], count: int, already_read: bool) -> list[Conversation]:
    """One conversation an opener, and no two alike.

    The corpus has few openers, and one conversation for each has prompted fixes, so those are passed over.
    """
    keys = [key for key in random.Random(3).sample(list(corpus), len(corpus)) if said(corpus[key])]
    first = {fold(said(corpus[key])[0]): key for key in reversed(keys)}
    seen = [*read_while_building(list(corpus)), *first.values()]
    scripts = {tuple(said(corpus[key])[:MESSAGES]) for key in seen}
    unread = [key for key in keys if tuple(said(corpus[key])[:MESSAGES]) not in scripts]
    by_opener: dict[str, Conversation] = {}
    for conversation in (corpus[key] for key in (seen if already_read else unread) if said(corpus[key])):
        by_opener.setdefault(fold(said(conversation)[0]), conversation)
    return list(by_opener.values())[:count]


def returned(conversation: Conversation, field: str) -> Iterator[str]:
    for result in (each for turn in conversation for each in turn.get("response", {}).values()):
        values = result.get(field, []) if isinstance(result, dict) else []
        for value in [values] if isinstance(values, str) else values:
            if value != "empty" and "_" not in value:  # the service's own markers, such as api_failed
                yield value


def catalogue(conversations: list[Conversation]) -> tuple[list[str], dict[str, str]]:
    """The films and theatres that the corpus's own ticket service returned, each theatre with its city."""
    films: dict[str, str] = {}
    cities: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for conversation in conversations:
        for film in returned(conversation, "name.movie"):
            title = re.sub(r"\s*\([^()]*\)$", "", film)
            films.setdefault(fold(title), title)
        asked = (call.get("location", "_") for turn in conversation for call in turn.get("api", {}).values())
        places = [*returned(conversation, "location"), *(place for place in asked if "," in place)]
        for theatre in returned(conversation, "name.theater"):
            cities[theatre][places[0].split(",")[0] if places else HOME] += 1
    return sorted(films.values()), {name: seen.most_common(1)[0][0] for name, seen in cities.items()}


def write_listings(path: Path, films: list[str], theatres: dict[str, str]) -> None:
    """Every film at every theatre for three days. The facts are placeholders."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(HEADER.split())
        for (number, film), theatre, day, time in product(
            enumerate(films), theatres, range(3), ("15:30", "19:30")
        ):
            facts = (GENRES[number % len(GENRES)], "PG-13", 120, "Dana Reyes", CAST, 2021, 7.5, PLOT)
            rows.writerow(
                (
                    film,
                    theatre,
                    theatres[theatre],
                    NOW.date() + timedelta(day),
                    time,
                    *facts,
                    "120 Main Street",
                )
            )


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", default=100, show_default=True)
@click.option("--already-read", is_flag=True, help="Play those that were read while building, to debug.")
def main(corpus: Path, out: Path, count: int, already_read: bool) -> None:
    chosen = choose(json.loads(gzip.decompress(corpus.read_bytes())), count, already_read)
    out.mkdir(parents=True, exist_ok=True)
    write_listings(out / "listings.csv", *catalogue(chosen))
    offset = (NOW - datetime.now(UTC)).total_seconds()
    cinema = Cinema(SiteSettings(f"sqlite:///{out}/site.db", clock_offset=offset))
    cinema.publish(cinema.editions.stage(read((out / "listings.csv").read_bytes()), "listings.csv"))
    bot = CinemaAssistant(
        FrozenNetwork.load(SHIPPED), Understander.load(SHIPPED), Surroundings(lambda: NOW, HOME)
    )
    bot.survey(InProcessBrowser(cinema.site()))
    with (out / "transcripts.txt").open("w", encoding="utf-8") as file:
        for number, conversation in enumerate(chosen, 1):
            visit = Visit(bot, cinema.site())
            for turn, message in enumerate(said(conversation)[:MESSAGES], 1):
                print(f"{number}.{turn} {message}\n    {visit.say(message).text}", file=file, flush=True)
    cinema.close()


if __name__ == "__main__":
    main()
