"""What a message asks, about what, and whether that belongs to the order or stands beside it."""

from policy.dialogue.films import RANKINGS
from policy.dialogue.state import Question, State
from policy.dialogue.wishes import NO_WISH, Wish, exactly
from policy.language.meaning import FILM_FACTS, Intent, Meaning, Mention
from policy.schema.slots import SHOWING_SLOTS

SHOWTIME_QUESTIONS = {
    Intent.PLAYING: "playing",
    Intent.WHERE: "where",
    Intent.WHEN: "when",
    Intent.WHICH_DAYS: "days",
}
# Asking one of these opens its slot again.
_REOPENS = {"where": "theatre", "when": "time", "days": "date"}


def question_in(state: State, meaning: Meaning, mentions: list[Mention]) -> Question | None:
    said = {mention.slot: Wish.of(mention) for mention in mentions if not (mention.negated or mention.shift)}
    kinds = _kinds(state, meaning, said)
    last = state.talk.question
    if not kinds and last and _repeats(last, meaning, said):
        kinds, said = (
            list(last.kinds),
            {slot: wish for slot, wish in last.about.items() if wish.stated} | said,
        )
    if not kinds:
        return None
    about = _subject(state, kinds, said)
    chooses = Intent.BOOK in meaning.intents and "movie" in said
    kinds += [fact for fact in meaning.asks if "compare" in kinds]
    return Question(
        tuple(kinds), about, aside=not _is_part_of_ordering(state, kinds, about, chooses), party=meaning.party
    )


def _kinds(state: State, meaning: Meaning, said: dict[str, Wish]) -> list[str]:
    talk, intents = state.talk, meaning.intents
    if Intent.COMPARE in intents:
        return ["compare"]
    if Intent.CHEAPEST in intents and Intent.BOOK not in intents and state.summary:
        return ["cheaper"]
    looks_for_films = Intent.BROWSE in intents or (
        not RANKINGS.keys().isdisjoint(intents) and not meaning.asks
    )
    if (looks_for_films or ("person" in said and Intent.BOOK not in intents)) and "movie" not in said:
        # "Find something in Salem on Friday", when asked for the day, answers the question.
        asked = {talk.asked, *["date"] * ("request(date)" in talk.history[-2])}
        answers = bool(asked & said.keys()) and "genre" not in said and Intent.MORE not in intents
        asks = [
            fact
            for fact in meaning.asks
            if fact not in said and not ("person" in said and fact in ("cast", "director"))
        ]  # "which is a comedy?" only browses
        return [*asks, *["films"] * (state.firm and not (answers or state.wishes["movie"].unknown))]
    kinds = [*meaning.asks, *(kind for intent, kind in SHOWTIME_QUESTIONS.items() if intent in intents)]
    if (
        Intent.MY_ORDER in intents
        and not meaning.asks
        and not intents & {Intent.CANCEL, Intent.CHANGE, Intent.KEEP, Intent.SAME, Intent.ANOTHER}
        and state.task.kind == "book"
        and not (state.firm or state.turn.kept)
    ):
        return ["code"]
    if Intent.MORE in intents and not said:
        return [kind for kind in kinds if kind != "when"]  # other times are offered, not just told
    return kinds or (list(talk.unanswered) if "movie" in said else [])


def _repeats(question: Question, meaning: Meaning, said: dict[str, Wish]) -> bool:
    """Whether this is a "what about Y?" whose Y can take the place of the question's subject."""
    if Intent.WHAT_ABOUT not in meaning.intents or Intent.BOOK in meaning.intents:
        return False
    if not said:
        return bool(meaning.party) and question.kinds == ("price",)
    if set(question.kinds) <= set(FILM_FACTS):
        return "movie" in said
    if question.kinds == ("address",):
        return "theatre" in said
    return not set(question.kinds) & {"code", "other"} and (question.aside or "movie" in said)


def _subject(state: State, kinds: list[str], said: dict[str, Wish]) -> dict[str, Wish]:
    """The order's wishes, overlaid with what the question names or leaves open."""
    talk, about = state.talk, dict(state.wishes)
    if (
        state.live_orders
        and not state.under_way
        and not said.keys() & set(SHOWING_SLOTS)
        and not talk.topic_is_fresh
        and not set(kinds) & {"films", "price", *SHOWTIME_QUESTIONS.values()}
    ):
        about |= {slot: exactly(getattr(state.live_orders[-1].showing, slot)) for slot in SHOWING_SLOTS}
        return about | said
    if "films" in kinds:
        about |= dict.fromkeys(("movie", "time", "format"), NO_WISH)
    elif talk.topic_movie and (talk.topic_is_fresh or not about["movie"].stated):
        about["movie"] = exactly(talk.topic_movie)
    if "compare" in kinds and state.talk.asked == "movie" and "movie" not in said:
        about["movie"] = Wish(talk.offered)
    if "cheaper" in kinds:
        about |= dict.fromkeys(("time", "format"), NO_WISH)
    if "city" in said:
        about["theatre"] = NO_WISH
    about |= {slot: NO_WISH for kind, slot in _REOPENS.items() if kind in kinds}
    if "address" in kinds and talk.topic_theatre and talk.asked != "theatre":
        about["theatre"] = exactly(talk.topic_theatre)
    if said.get("movie", about["movie"]) != state.wishes["movie"]:
        about |= dict.fromkeys(("time", "format", "tickets"), NO_WISH)
    return about | said


def _is_part_of_ordering(state: State, kinds: list[str], about: dict[str, Wish], chooses: bool) -> bool:
    """Asking when or where the wished film plays is, until a showing is settled."""
    wishes, talk = state.wishes, state.talk
    if not set(kinds) <= set(SHOWTIME_QUESTIONS.values()):
        return False
    if not state.firm or about["movie"] != wishes["movie"]:
        return chooses or not state.firm
    unsettles = any(wishes[slot].value and about[slot] != wishes[slot] for slot in SHOWING_SLOTS)
    settled = bool(wishes["time"].value or state.summary) and not talk.blocked
    return talk.asked != "confirm" and not (settled and unsettles)


def wishes_in(state: State, meaning: Meaning, question: Question, mentions: list[Mention]) -> list[Mention]:
    """The wishes that come with a question, as in "two tickets, and what is it rated?"."""
    wishes, about = state.wishes, question.about
    own = about["movie"] == wishes["movie"] and "films" not in question.kinds
    if not question.aside:
        said = {mention.slot for mention in mentions}
        wishes |= {
            slot: NO_WISH for kind, slot in _REOPENS.items() if kind in question.kinds and slot not in said
        }
        takes_the_topic = "movie" not in said and about["movie"].values and not own
        return [*mentions, Mention("movie", values=about["movie"].values)] if takes_the_topic else mentions
    if "code" in question.kinds and state.orders:
        return []  # what it names is the placed order
    names_the_film = question.kinds == state.talk.unanswered and not meaning.asks
    of_the_wished_film = own and set(question.kinds) <= set(FILM_FACTS)
    # A number of tickets belongs to an order, unless it is their price or their seats that is asked about.
    counts = any(each.slot == "tickets" for each in mentions) and set(question.kinds) <= {
        *FILM_FACTS,
        "address",
    }
    if Intent.BOOK in meaning.intents or counts or names_the_film or of_the_wished_film:
        return [mention for mention in mentions if own or not state.firm or mention.slot != "movie"]
    unplaced = not (wishes["city"].stated or wishes["theatre"].stated or state.summary)
    return [mention for mention in mentions if unplaced and mention.slot == "city" and mention.values]
