"""Goal cards, templated messages and the greeting's example, from showings that the crawl saw."""

import random
from bisect import bisect_right
from datetime import datetime
from itertools import combinations

from rapidfuzz import fuzz

from policy.assistant import GoalCard, InvalidChoiceError
from policy.dialogue.replies.part import at_theatre, showing_in_words
from policy.language import phrase
from policy.language.meaning import FACTS, Context, Intent, Meaning, Mention
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.pages.programme import Programme
from policy.schema.showing import Showing

_GOAL_SLOTS = ("movie", "theatre", "date", "time", "format", "tickets")
WORDINGS_A_MEANING = 4
MOST_CANDIDATES = 5000
PARTY = 5  # the most tickets on a goal card


def _still_ahead(programme: Programme, now: datetime) -> list[Showing]:
    """Showings with room for any party, of a later day if there are any, since those stay on sale."""
    moment = now.date().isoformat(), f"{now:%H:%M}"
    start = bisect_right(programme.showings, moment, key=lambda each: (each.date, each.time))
    ahead = programme.showings[start:]
    later = bisect_right(ahead, moment[0], key=lambda each: each.date)
    for showings in (ahead[later : later + MOST_CANDIDATES], ahead[:later]):
        if roomy := [each for each in showings if not each.sold_out and (each.seats or PARTY) >= PARTY]:
            return roomy
    return []


def example(programme: Programme, now: datetime) -> str:
    ahead = _still_ahead(programme, now)
    showing = min(ahead, key=lambda each: (each.format != "standard", each.time < "17:00"), default=None)
    if showing is None:
        return ""
    return f"2 tickets for {showing_in_words(showing, phrase.on_day(showing.date, now.date()))}"


def draw_card(programme: Programme, now: datetime, rng: random.Random) -> GoalCard:
    ahead = _still_ahead(programme, now)
    if not ahead:
        raise InvalidChoiceError("the site lists no showing to make a goal from")
    showing, tickets = rng.choice(ahead), rng.randint(1, PARTY)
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
