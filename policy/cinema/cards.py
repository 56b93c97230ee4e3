"""Goal cards, templated messages and the greeting's example, from showings that the crawl saw."""

import random
from datetime import datetime
from itertools import combinations

from rapidfuzz import fuzz

from policy.assistant import GoalCard, InvalidChoiceError
from policy.dialogue.replies.part import at_theatre, showing_in_words
from policy.language import phrase
from policy.language.meaning import FACTS, Context, Intent, Meaning, Mention
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.pages.directory import Directory
from policy.schema.showing import Showing

_GOAL_SLOTS = ("movie", "theatre", "date", "time", "format", "tickets")
WORDINGS_A_MEANING = 4


def _still_ahead(directory: Directory, now: datetime) -> list[Showing]:
    return [each for each in directory.samples if f"{each.date}T{each.time}" > now.isoformat()]


def example(directory: Directory, now: datetime) -> str:
    ahead = _still_ahead(directory, now)
    showing = min(ahead, key=lambda each: (each.format != "standard", each.time < "17:00"), default=None)
    if showing is None:
        return ""
    return f"2 tickets for {showing_in_words(showing, phrase.on_day(showing.date, now.date()))}"


def draw_card(directory: Directory, now: datetime, rng: random.Random) -> GoalCard:
    ahead = _still_ahead(directory, now)
    if not ahead:
        raise InvalidChoiceError("the site lists no showing to make a goal from")
    showing, tickets = rng.choice(ahead), rng.randint(1, 5)
    lines = (
        f"You want to see {showing.movie}{at_theatre(showing.theatre)}.",
        f"Go on {phrase.full_day(showing.date)} at {phrase.clock(showing.time)}.",
        f"The format is {phrase.screen_format(showing.format)}.",
        f"Book {phrase.counted(tickets, 'ticket')}, and get the order code.",
    )
    return GoalCard(lines, {slot: getattr(showing, slot, tickets) for slot in _GOAL_SLOTS})


def messages(query: str, card: GoalCard, context: Context, count: int) -> list[Tagged]:
    wishes = [Mention(slot, str(value), (str(value),)) for slot, value in card.goal.items() if value]
    book = frozenset({Intent.BOOK})
    meanings = [Meaning(tuple(wishes), book), Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)]
    meanings += [Meaning((wish,)) for wish in wishes] + [
        Meaning(pair, book) for pair in combinations(wishes, 2)
    ]
    meanings += [Meaning(asks=(fact,)) for fact in FACTS]
    meanings += [Meaning(intents=frozenset({intent})) for intent in Intent if intent is not Intent.AFFIRM]
    rng = random.Random(0)
    spoken = [speak(meaning, context, rng) for _ in range(WORDINGS_A_MEANING) for meaning in meanings]
    distinct = list({message.text: message for message in spoken if message.text}.values())
    if query.strip():
        distinct.sort(key=lambda message: fuzz.WRatio(query.lower(), message.text.lower()), reverse=True)
    return distinct[:count]
