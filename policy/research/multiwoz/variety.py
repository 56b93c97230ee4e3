"""More messages for the tagger: known ones again, with values as people type them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy.language.tagged import Tagged
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import DOMAINS, HOTEL, RESTAURANT
from policy.research.multiwoz.templates import joined, refill, written_messages
from policy.research.multiwoz.values import DISHES, NUMBER_WORDS, SAME, SPELLINGS, normalise

COPIES_OF_WRITTEN = 12
TYPES = ("guesthouse", "guesthouse", "guest house", "b&b", "bed and breakfast")
PARTIES = ("just me", "me and my wife", "my husband and I", "me and my friend", "a couple")
FILLERS = (
    Tagged("hi", acts=("greet",)),
    Tagged("thanks", acts=("thank",)),
    *map(Tagged, ("hmm", "great", "right", "one more thing")),
)


def varied(templates: Sequence[Tagged], database: Database, rng: random.Random) -> Iterator[Tagged]:
    for message in [*(m for m in templates if m.spans), *written_messages() * COPIES_OF_WRITTEN]:
        words = {
            span.slot: _typed(span.slot, message.words(span), message, database, rng)
            for span in message.spans
        }
        refilled = refill(message, words)
        if rng.random() < 0.1:
            refilled = joined([rng.choice(FILLERS), refilled])
        text = refilled.text if rng.random() < 0.5 else refilled.text.rstrip(".?!")
        if text.isascii():  # changing its case then moves no span
            text = rng.choice((text, text.lower(), text[0].upper() + text[1:]))
        if all(span.end <= len(text) for span in refilled.spans):
            yield replace(refilled, text=text)


def _typed(slot: str, words: str, message: Tagged, database: Database, rng: random.Random) -> str:
    if (slot != "name" and normalise(slot, words, database) == SAME) or (slot, words.lower()) == (
        "type",
        HOTEL,
    ):
        return words
    if slot in ("area", "price", "day"):
        spellings = rng.choice(list(SPELLINGS[slot].values()))
        chosen = spellings[0] if rng.random() < 0.6 else rng.choice(spellings)
        return rng.choice((chosen, chosen.capitalize())) if slot == "day" else chosen
    if slot == "people" and rng.random() < 0.2 and not message.text.split(words)[-1].strip(" .,"):
        return rng.choice(PARTIES)
    if slot in ("people", "stay", "stars"):
        number = rng.randint(0, 5) if slot == "stars" else rng.randint(1, rng.choice((4, 12)))
        return str(number) if rng.random() < 0.65 else NUMBER_WORDS[number]
    if slot == "name":
        domains = [domain for domain in DOMAINS if domain in message.acts] or list(DOMAINS)
        name = rng.choice(database.venues[rng.choice(domains)])["name"].removeprefix("the ")
        name = " ".join(name.split()[: rng.choice((2, 9, 9))]).removesuffix(" and")
        return rng.choice((name, name.title()))
    choices = {
        "time": _times(rng),
        "food": (*database.values(RESTAURANT, "food"), *DISHES, words),
        "type": TYPES,
        "internet": ("wifi", "wifi", "internet", "wi-fi"),
    }
    return rng.choice(choices.get(slot, (words,)))


def _times(rng: random.Random) -> tuple[str, ...]:
    hour, minute = rng.randint(1, 10), rng.choice(("00", "15", "30", "45"))
    return (
        *(f"{hour + 12}:{minute}", f"{hour}:{minute}", f"{hour}.{minute}", f"{hour}:{minute} pm"),
        *(f"{hour}pm", f"{hour} pm", f"{hour}:{minute}pm", f"{hour}", NUMBER_WORDS[hour]),
        rng.choice(("noon", f"half past {NUMBER_WORDS[hour]}", f"{hour} o'clock", f"11:{minute} am")),
    )
