"""What "the second one", "yes", "there" and "it" stand for."""

from dataclasses import replace

from policy.dialogue.state import State
from policy.dialogue.tracking.consent import RESERVATIONS
from policy.dialogue.tracking.questions import SHOWTIME_QUESTIONS
from policy.dialogue.wishes import Wish
from policy.language.meaning import Intent, Meaning, Mention
from policy.schema.slots import SHOWING_SLOTS, WISHES


def with_references(state: State, meaning: Meaning) -> list[Mention]:
    """The message's mentions, and after them those that it only points at."""
    mentions = _without_strays(state, meaning, [_narrowed(mention, state) for mention in meaning.mentions])
    for find in (_from_the_offer, _places, _from_the_topic):
        said = {mention.slot for mention in mentions if not mention.negated}
        mentions += [each for each in find(state, meaning, said) if each.text and each.slot not in said]
    return mentions


def _named(slot: str, value: str, negated: bool = False) -> Mention:
    return Mention(slot, value, (value,), negated=negated)


def _accepts(meaning: Meaning) -> bool:
    return bool(meaning.intents & {Intent.AFFIRM, Intent.THAT_ONE}) and not meaning.intents & RESERVATIONS


def declines(meaning: Meaning) -> bool:
    return meaning.intents - {Intent.THANKS} == {Intent.DENY} and not meaning.mentions


def _asks(meaning: Meaning) -> bool:
    return bool(meaning.asks or meaning.intents & SHOWTIME_QUESTIONS.keys())


def _from_the_offer(state: State, meaning: Meaning, said: set[str]) -> list[Mention]:
    slot, offered = state.talk.asked, state.talk.offered
    # What is named for cancelling is not among the things on offer.
    if slot not in WISHES or (Intent.CANCEL in meaning.intents and said & {"movie", "code"}):
        return []
    if meaning.ordinal is not None and -len(offered) <= meaning.ordinal < len(offered):
        return [_named(slot, offered[meaning.ordinal])]
    if len(offered) != 1:
        return []
    shown = [
        each for each in state.talk.shown for said_time in meaning.mentions if each.time in said_time.values
    ]
    picks_its_time = slot == "theatre" and bool(shown) and not said & {"movie", "city", "date"}
    if not _asks(meaning) and (picks_its_time or (_accepts(meaning) and not said & set(SHOWING_SLOTS))):
        return [_named(slot, offered[0])]
    return [_named(slot, offered[0], negated=True)] if declines(meaning) and not state.talk.blocked else []


def _places(state: State, meaning: Meaning, said: set[str]) -> list[Mention]:
    if Intent.THERE in meaning.intents and state.talk.topic_theatre:
        return [_named("theatre", state.talk.topic_theatre)]
    unplaced = not state.wishes["city"].values and "theatre" not in said
    return [_named("city", state.home_city)] if Intent.NEAR_ME in meaning.intents and unplaced else []


def _from_the_topic(state: State, meaning: Meaning, said: set[str]) -> list[Mention]:
    talk, intents = state.talk, meaning.intents
    if not state.wishes["movie"].stated:
        orders = Intent.BOOK in intents or bool(said & {"theatre", "date", "time", "tickets"})
        points = Intent.THAT_ONE in intents or (talk.topic_is_fresh and (orders or _accepts(meaning)))
        looks_elsewhere = meaning.asks or Intent.BROWSE in intents or "genre" in said
        return [_named("movie", talk.topic_movie)] if points and not looks_elsewhere else []
    # "Let's do that instead", after a question beside the order.
    switches = Intent.THAT_ONE in intents and said <= {"tickets"} and not (_asks(meaning) or meaning.agrees)
    if switches and talk.question and talk.question.aside:
        return [_named(slot, talk.question.about[slot].value) for slot in SHOWING_SLOTS]
    return []


def _without_strays(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    """Beside a good answer, words that name nothing must not undo a settled name."""
    answers = any(mention.slot == state.talk.asked and mention.values for mention in mentions)
    if not answers or meaning.intents & RESERVATIONS:
        return mentions
    settled = [slot for slot in ("movie", "theatre") if state.wishes[slot].value]
    return [each for each in mentions if each.slot not in settled or not _may_be_stray(each, meaning)]


def _may_be_stray(mention: Mention, meaning: Meaning) -> bool:
    is_like_a_name = sum(word[0].isupper() for word in mention.text.split()) > 1
    is_a_whole_order = any(each.slot == "tickets" for each in meaning.mentions) and len(meaning.mentions) > 2
    is_asked_for = Intent.BOOK in meaning.intents and (is_like_a_name or is_a_whole_order)
    return bool(Wish.of(mention).unknown) and not (mention.negated or is_asked_for)


def _narrowed(mention: Mention, state: State) -> Mention:
    """Of several readings, prefer those that were just offered: "the 5:40", "the AMC"."""
    talk = state.talk
    shown = {getattr(showing, mention.slot, "") for showing in talk.shown}
    fitting = tuple(value for value in mention.values if value in shown or value in talk.offered)
    if fitting and mention.slot != "date" and not mention.negated:
        return replace(mention, values=fitting)
    one_digit = mention.text.isdecimal() and len(mention.text) == 1
    if talk.blocked == "tickets" and mention.slot == "time" and one_digit:
        return Mention("tickets", mention.text, (str(int(mention.text)),))  # fewer seats, not another time
    return mention
