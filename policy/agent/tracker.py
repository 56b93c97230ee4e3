"""The rule-based tracker: folds each message's meaning into the wishes and the thread of the talk."""

from dataclasses import replace
from datetime import date, timedelta

from policy.agent.state import Question, State, Turn
from policy.agent.wishes import NO_WISH, SHOWING_SLOTS, Wish, exactly, minutes, no_wishes
from policy.language.meaning import FILM_FACTS, SLOTS, Intent, Meaning, Mention

SHOWTIME_QUESTIONS = {
    Intent.PLAYING: "playing",
    Intent.WHERE: "where",
    Intent.WHEN: "when",
    Intent.WHICH_DAYS: "days",
}
# These are no failed answers, so they never count towards calling a person.
_PLEASANTRIES = frozenset(
    {Intent.GREET, Intent.THANKS, Intent.BYE, Intent.HELP, Intent.SMALL_TALK, Intent.HESITATE, Intent.MORE}
    | {Intent.OUT_OF_SCOPE, Intent.PAYMENT, Intent.HUMAN, Intent.BROWSE, Intent.CHANGE}
)
_NO_CONSENT = frozenset(
    {Intent.DENY, Intent.HESITATE, Intent.CHANGE, Intent.CANCEL, Intent.RESTART, Intent.HUMAN, Intent.MORE}
    | {Intent.BROWSE, Intent.REPEAT, Intent.PAYMENT, Intent.OUT_OF_SCOPE, Intent.HELP, *SHOWTIME_QUESTIONS}
)


def under_way(state: State) -> bool:
    return any(wish.stated for slot, wish in state.wishes.items() if slot != "city")


def clear_order(state: State) -> None:
    """Forget the order but not the city, which is where the customer is."""
    city = state.wishes["city"]
    state.wishes = no_wishes() | {"city": city if city.values else NO_WISH}
    state.previous, state.firm, state.summary = {}, False, None
    state.talk.topic_is_fresh, state.talk.blocked = False, ""


def track(state: State, meaning: Meaning, replies_seen: int | None = None) -> None:
    """Start the turn that this message begins."""
    talk, intents = state.talk, meaning.intents
    state.turn = turn = Turn(intents=sorted(intents))
    talk.remember(("customer", *sorted(intents), *(mention.slot for mention in meaning.mentions)))
    if _is_consent(state, meaning, replies_seen):
        turn.consent, talk.stalls = f"reply-{talk.replies}", 0
        return
    mentions = _with_references(state, meaning)
    mentions = _drop_or_restart(state, meaning, mentions)
    before = dict(state.wishes)
    turn.question = question = _question(state, meaning, mentions)
    if question and question.aside:
        mentions = _wishes_beside(state, meaning, question, mentions)
    _recover(state, meaning, mentions)
    _apply(state, meaning, mentions)
    turn.changed = [slot for slot in SLOTS if state.wishes[slot] != before[slot]]
    replaced = {slot: before[slot] for slot in turn.changed if any(m.slot == slot for m in mentions)}
    # Through a run of impossible tries, what to go back to is the last thing that worked.
    state.previous = replaced | state.previous if talk.blocked else replaced
    _note_topics(state, meaning)
    _note_progress(state, meaning, mentions)


def _wishes_beside(
    state: State, meaning: Meaning, question: Question, mentions: list[Mention]
) -> list[Mention]:
    """The mentions that are wishes all the same, as in "two tickets, and what is it rated?"."""
    wishes = state.wishes
    own = question.about["movie"] == wishes["movie"] and "films" not in question.kinds
    names_the_film_asked_for = question.kinds == state.talk.unanswered and not meaning.asks
    if (
        Intent.BOOK in meaning.intents
        or names_the_film_asked_for
        or (own and set(question.kinds) <= set(FILM_FACTS))
    ):
        return [mention for mention in mentions if own or not state.firm or mention.slot != "movie"]
    unplaced = not (wishes["city"].stated or wishes["theatre"].stated or state.summary)
    return [mention for mention in mentions if unplaced and mention.slot == "city" and mention.values]


def _is_consent(state: State, meaning: Meaning, replies_seen: int | None) -> bool:
    summary = state.summary
    if not (meaning.agrees and summary and state.talk.asked == "confirm"):
        return False
    if replies_seen is not None and replies_seen < state.summary_reply:
        return False
    if meaning.asks or meaning.ordinal is not None or meaning.intents & _NO_CONSENT:
        return False
    agreed = {slot: str(value) for slot, value in summary.public().items()}
    return all(
        (mention.values or mention.between)
        and not (mention.negated or mention.pick or mention.shift)
        and Wish.of(mention).allows(agreed.get(mention.slot, ""))
        for mention in meaning.mentions
    )


def _with_references(state: State, meaning: Meaning) -> list[Mention]:
    """The message's mentions, plus those that "the second one", "yes" or "there" stand for."""
    talk, intents = state.talk, meaning.intents
    mentions = [_narrowed(mention, state) for mention in meaning.mentions]
    if (
        any(mention.slot == talk.asked and mention.values for mention in mentions)
        and not intents & _NO_CONSENT
    ):
        # Beside a good answer, stray words that name nothing must not undo a settled name.
        settled = [slot for slot in ("movie", "theatre") if state.wishes[slot].value]
        mentions = [
            each for each in mentions if each.negated or each.slot not in settled or not Wish.of(each).unknown
        ]
    said = {mention.slot for mention in mentions if not mention.negated}

    def add(slot: str, value: str, negated: bool = False) -> None:
        if value and slot not in said:
            said.add(slot)
            mentions.append(Mention(slot, value, (value,), negated=negated))

    offered = talk.offered if talk.asked in SLOTS else ()
    accepts = bool(intents & {Intent.AFFIRM, Intent.THAT_ONE}) and not intents & _NO_CONSENT
    asks = bool(meaning.asks or intents & SHOWTIME_QUESTIONS.keys())
    if meaning.ordinal is not None and -len(offered) <= meaning.ordinal < len(offered):
        add(talk.asked, offered[meaning.ordinal])
    elif len(offered) == 1 and accepts and not asks and not said & set(SHOWING_SLOTS):
        add(talk.asked, offered[0])
    elif len(offered) == 1 and _declines(meaning) and not talk.blocked:
        add(talk.asked, offered[0], negated=True)
    if Intent.THERE in intents:
        add("theatre", talk.topic_theatre)
    if Intent.NEAR_ME in intents and not state.wishes["city"].values and "theatre" not in said:
        add("city", state.home_city)
    if not state.wishes["movie"].stated:
        goes_on = accepts or Intent.BOOK in intents or bool(said & {"theatre", "date", "time", "tickets"})
        points = Intent.THAT_ONE in intents or (talk.topic_is_fresh and goes_on)
        if points and not meaning.asks and Intent.BROWSE not in intents and "genre" not in said:
            add("movie", talk.topic_movie)
    elif (
        talk.question and talk.question.aside and Intent.THAT_ONE in intents and not (asks or meaning.agrees)
    ):
        # "Let's do that instead", after a question beside the order.
        for slot in SHOWING_SLOTS if not said - {"tickets"} else ():
            add(slot, talk.question.about[slot].value)
    return mentions


def _declines(meaning: Meaning) -> bool:
    return meaning.intents - {Intent.THANKS} == {Intent.DENY} and not meaning.mentions


def _narrowed(mention: Mention, state: State) -> Mention:
    """Of several readings, prefer those that were just offered: "the 5:40", "the AMC"."""
    talk = state.talk
    shown = {getattr(showing, mention.slot, "") for showing in talk.shown}
    fitting = tuple(value for value in mention.values if value in shown or value in talk.offered)
    if fitting and mention.slot != "date" and not mention.negated:
        return replace(mention, values=fitting)
    if (
        talk.blocked == "tickets"
        and mention.slot == "time"
        and mention.text.isdecimal()
        and len(mention.text) == 1
    ):
        return Mention("tickets", mention.text, (str(int(mention.text)),))  # fewer seats, not another time
    return mention


def _drop_or_restart(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    intents, turn = meaning.intents, state.turn
    undoes_a_change = Intent.KEEP in intents and any(wish.stated for wish in state.previous.values())
    names_a_film = any(mention.slot == "movie" and not mention.negated for mention in mentions)
    if state.orders and not under_way(state) and not intents & {Intent.RESTART, Intent.KEEP}:
        last = state.orders[-1].showing
        adds = any(mention.shift > 0 for mention in mentions if mention.slot == "tickets")
        if Intent.CANCEL not in intents and (adds or intents >= {Intent.ANOTHER, Intent.THAT_ONE}):
            state.wishes |= {slot: exactly(getattr(last, slot)) for slot in SHOWING_SLOTS}
            state.firm = True
        elif intents & {Intent.CANCEL, Intent.CHANGE} or any(m.negated or m.shift for m in mentions):
            turn.undo = True
            return []
    elif Intent.RESTART in intents or (Intent.CANCEL in intents and not undoes_a_change):
        wishes_go_on = Intent.RESTART not in intents and any(m.slot != "movie" and m.values for m in mentions)
        if not (wishes_go_on and Intent.BOOK in intents):
            turn.cancelled = True
            old_film = state.wishes["movie"].values
            clear_order(state)
            new_film = names_a_film and all(m.values != old_film for m in mentions if m.slot == "movie")
            return mentions if Intent.RESTART in intents or new_film else []
    return mentions


def _question(state: State, meaning: Meaning, mentions: list[Mention]) -> Question | None:
    talk, intents = state.talk, meaning.intents
    said = {mention.slot: Wish.of(mention) for mention in mentions if not (mention.negated or mention.shift)}
    kinds = [*meaning.asks, *(kind for intent, kind in SHOWTIME_QUESTIONS.items() if intent in intents)]
    if Intent.MORE in intents and not said:
        kinds = [kind for kind in kinds if kind != "when"]  # other times are offered, not just told
    repeats = Intent.WHAT_ABOUT in intents and Intent.BOOK not in intents and talk.question and said
    if not kinds and talk.question and repeats and _repeats_for(talk.question, said):
        kinds = list(talk.question.kinds)
        said = {slot: wish for slot, wish in talk.question.about.items() if wish.stated} | said
    elif not kinds and "movie" in said:
        kinds = list(talk.unanswered)
    if Intent.BROWSE in intents and "movie" not in said:
        # "Find something in Salem on Friday", when asked for the day, answers the question.
        answers = talk.asked in said and "genre" not in said and Intent.MORE not in intents
        kinds = [kind for kind in kinds if kind in meaning.asks] + ["films"] * (state.firm and not answers)
    if not kinds:
        return None
    about = state.wishes | said
    if "films" in kinds:
        about |= {"movie": NO_WISH, "time": said.get("time", NO_WISH), "format": said.get("format", NO_WISH)}
    elif "movie" not in said and talk.topic_movie and (talk.topic_is_fresh or not about["movie"].stated):
        about["movie"] = exactly(talk.topic_movie)
    if "city" in said and "theatre" not in said:
        about["theatre"] = NO_WISH
    for kind, slot in (("where", "theatre"), ("when", "time"), ("days", "date")):
        if kind in kinds and slot not in said:
            about[slot] = NO_WISH
    if "address" in kinds and "theatre" not in said and talk.topic_theatre and talk.asked != "theatre":
        about["theatre"] = exactly(talk.topic_theatre)
    other_film = about["movie"] != state.wishes["movie"]
    if other_film:
        about |= {slot: said.get(slot, NO_WISH) for slot in ("time", "format", "tickets")}
    of_showtimes = set(kinds) <= set(SHOWTIME_QUESTIONS.values())
    chooses = Intent.BOOK in intents and "movie" in said
    if of_showtimes and (not state.firm or chooses or not other_film):
        return _join_the_order(state, kinds, about, said, mentions)
    return Question(tuple(kinds), about, aside=True)


def _repeats_for(question: Question, said: dict[str, Wish]) -> bool:
    """ "What about Y?" repeats a question only if Y can take the place of its subject."""
    if set(question.kinds) <= set(FILM_FACTS):
        return "movie" in said
    if question.kinds == ("address",):
        return "theatre" in said
    return not set(question.kinds) & {"code", "other"} and bool(question.aside or "movie" in said)


def _join_the_order(
    state: State, kinds: list[str], about: dict[str, Wish], said: dict[str, Wish], mentions: list[Mention]
) -> Question:
    """Asking when or where the wished film plays is part of ordering it, unless that is settled."""
    wishes = state.wishes
    same_film = about["movie"] == wishes["movie"]
    unsettles = any(wishes[slot].value and about[slot] != wishes[slot] for slot in SHOWING_SLOTS)
    settled = bool(wishes["time"].value or state.summary) and not state.talk.blocked
    if state.firm and same_film and (state.talk.asked == "confirm" or (settled and unsettles)):
        return Question(tuple(kinds), about, aside=True)
    if "movie" not in said and about["movie"].values and not same_film:
        mentions.append(Mention("movie", values=about["movie"].values))
    for kind, slot in (("where", "theatre"), ("when", "time"), ("days", "date")):
        if kind in kinds and slot not in said:
            state.wishes[slot] = NO_WISH
    return Question(tuple(kinds), about, aside=False)


def _recover(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    """After an impossible wish, go back to what it replaced, unless this message tries something else."""
    blocked, said = state.talk.blocked, {mention.slot for mention in mentions}
    keeps = Intent.KEEP in meaning.intents and not said
    for slot, wish in state.wishes.items():
        if wish.unknown and slot not in said and slot == blocked:
            state.wishes[slot] = state.previous.pop(slot, NO_WISH)
            blocked = ""
    if not (keeps or blocked) or said & {blocked, *SHOWING_SLOTS}:
        return
    restored = {slot: wish for slot, wish in state.previous.items() if wish.stated}
    if restored and Intent.MORE not in meaning.intents:
        state.wishes |= restored
    elif blocked:
        state.wishes[blocked] = NO_WISH
    state.previous = {}


def _apply(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    wishes, intents = state.wishes, meaning.intents
    said = {mention.slot for mention in mentions if not mention.negated}
    browses = Intent.BROWSE in intents and not state.firm
    if "movie" not in said and (browses or ("genre" in said and not state.turn.question)):
        wishes["movie"], state.firm, state.talk.topic_movie = NO_WISH, False, ""
        if browses and "genre" not in said and Intent.MORE not in intents:
            wishes["genre"] = NO_WISH
    stated: dict[str, Wish] = {}
    for mention in sorted(mentions, key=lambda mention: not mention.negated):
        wish = _restated(state, mention)
        if not mention.negated:
            wish = stated[mention.slot] = _joined(stated.get(mention.slot), wish)
        wishes[mention.slot] = wish
    _keep_places_consistent(state, said)
    _take_the_day_shown(state, said)
    if "movie" in said:
        wishes["genre"] = NO_WISH
    asks = state.turn.question is not None and Intent.BOOK not in intents
    chooses = Intent.BOOK in intents or bool(said & {"movie", "theatre", "time", "tickets"})
    state.firm = wishes["movie"].stated and (state.firm or (chooses and not asks))


def _restated(state: State, mention: Mention) -> Wish:
    old = state.wishes[mention.slot]
    settled = old.value or (str(state.summary.public().get(mention.slot, "")) if state.summary else "")
    if mention.negated:
        unwanted = mention.values or ((settled,) if settled and mention.slot != "tickets" else ())
        left = tuple(value for value in old.values if value not in unwanted and mention.values)
        return Wish(left, old.between if mention.values else None, excluded=(*old.excluded, *unwanted))
    if mention.shift:
        return _shifted(state, mention, settled)
    wish = Wish.of(mention)
    if mention.slot == "time" and not mention.values and old.between and (wish.pick or wish.anything):
        return replace(wish, between=wish.between or old.between)  # "this evening" ... "the earliest"
    if mention.slot == "time" and len(wish.values) > 1 and old.between:
        return replace(wish, values=tuple(filter(old.allows, wish.values)) or wish.values)
    if mention.slot == "time" and wish.between and not wish.pick and old.values and not state.talk.blocked:
        # "Tonight" after "7 pm" gives the day, and no new time.
        fitting = tuple(filter(wish.allows, old.values))
        if fitting or not (mention.text or state.wishes["date"].stated):
            return replace(old, values=fitting or old.values)
    if (wish.anything or wish.pick) and not wish.values and len(old.values) > 1 and mention.slot != "time":
        return replace(wish, values=old.values)
    return wish if wish.values else replace(wish, excluded=old.excluded)


def _joined(first: Wish | None, second: Wish) -> Wish:
    """Two mentions of one slot in one message: "Friday or Saturday", "the earliest after 6"."""
    if first is None or first.unknown:
        return second
    if second.unknown:
        return first
    values = tuple(dict.fromkeys(first.values + second.values))
    between = second.between or first.between
    joined = Wish(values, between, second.pick or first.pick)
    if values and between:
        return replace(joined, values=tuple(filter(joined.allows, values)) or values, between=None)
    return joined if joined.stated else second


def _shifted(state: State, mention: Mention, settled: str) -> Wish:
    if mention.slot == "tickets":
        return exactly(str(int(settled or 0) + mention.shift))
    shown = state.talk.shown
    if mention.slot == "date":
        start = date.fromisoformat(settled or (shown[0].date if shown else state.now.date().isoformat()))
        return exactly((start + timedelta(mention.shift)).isoformat())
    times = [settled] if settled else sorted(showing.time for showing in shown)
    if mention.slot != "time" or not times:
        return state.wishes[mention.slot]
    edge = minutes(times[0]) - 1 if mention.shift < 0 else minutes(times[-1]) + 1
    clock = "{:02}:{:02}".format(*divmod(min(max(edge, 0), 1439), 60))
    return Wish(between=("00:00", clock) if mention.shift < 0 else (clock, "23:59"))


def _keep_places_consistent(state: State, said: set[str]) -> None:
    """The later of a theatre and a city wins where they disagree; a city narrows "the AMC"."""
    wishes, directory = state.wishes, state.directory
    theatre, city = wishes["theatre"], wishes["city"]
    if not directory.cities:
        wishes["city"] = NO_WISH
    if not (theatre.values and city.stated):
        return
    there = tuple(name for name in theatre.values if city.allows(directory.city_of(name)))
    if there:
        wishes["theatre"] = replace(theatre, values=there)
    elif "theatre" in said:
        wishes["city"] = NO_WISH
    elif "city" in said and city.values:
        wishes["theatre"] = NO_WISH


def _take_the_day_shown(state: State, said: set[str]) -> None:
    """Picking one of "today's times" picks today."""
    time = state.wishes["time"]
    if "time" in said and not state.wishes["date"].stated and (time.values or time.pick):
        days = {showing.date for showing in state.talk.shown if time.allows(showing.time)}
        state.wishes["date"] = exactly(min(days, default=""))


def _note_topics(state: State, meaning: Meaning) -> None:
    talk, question = state.talk, state.turn.question
    about = question.about if question else state.wishes
    if question or {"movie", "theatre"} & set(state.turn.changed):
        talk.topic_movie = about["movie"].value or talk.topic_movie
        talk.topic_theatre = about["theatre"].value or talk.topic_theatre
    pause = (
        not meaning.mentions and bool(meaning.intents) and meaning.intents <= {Intent.THANKS, Intent.HESITATE}
    )
    talk.question = question or (talk.question if pause else None)
    talk.topic_is_fresh = bool(question and about["movie"].value) or (talk.topic_is_fresh and pause)
    no_subject = question is not None and not about["movie"].values
    talk.unanswered = (
        tuple(kind for kind in question.kinds if kind in (*FILM_FACTS, "price"))
        if question and no_subject
        else ()
    )


def _note_progress(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    turn, talk, intents = state.turn, state.talk, meaning.intents
    turn.understood = bool(meaning.mentions or mentions or intents or meaning.asks)
    refuses_offer = _declines(meaning) and len(talk.offered) > 1
    turn.more = (Intent.MORE in intents or refuses_offer) and not turn.changed
    turn.more &= not (turn.question and turn.question.aside)
    ordering = Intent.BOOK in intents and bool({"tickets", "time"} & set(turn.changed))
    narrows = any(each.slot in ("theatre", "city", "date", "genre") for each in mentions) and not ordering
    turn.browsing = not state.wishes["movie"].values and (
        narrows
        or state.wishes["movie"].anything
        or bool(intents & {Intent.BROWSE, Intent.MORE, Intent.WHEN, Intent.PLAYING, Intent.NEAR_ME})
    )
    moved = turn.changed or turn.question or turn.cancelled or turn.undo or intents & _PLEASANTRIES
    refuses_summary = Intent.DENY in intents and talk.asked == "confirm"
    talk.stalls = 0 if moved or refuses_summary or not talk.asked else talk.stalls + 1
