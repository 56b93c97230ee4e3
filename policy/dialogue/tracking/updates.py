"""How mentions change the wishes."""

from dataclasses import replace
from datetime import date, timedelta

from policy.dialogue.party import restated, without
from policy.dialogue.state import State
from policy.dialogue.wishes import NO_WISH, Wish, exactly, minutes
from policy.language.age_ratings import apart, with_stricter
from policy.language.meaning import Intent, Meaning, Mention
from policy.language.times import DAWN
from policy.schema.slots import SHOWING_SLOTS


def undo_the_impossible(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    """After an impossible wish, go back to what it replaced, unless this message tries something else."""
    blocked, said = state.talk.blocked, {mention.slot for mention in mentions}
    keeps = bool(meaning.intents & {Intent.KEEP, Intent.UNDO}) and not said
    began_the_order = state.summary and not state.previous.get("movie", state.wishes["movie"]).stated
    if keeps and Intent.UNDO in meaning.intents and not began_the_order:
        state.wishes |= state.previous
        state.party = state.previous_party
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


def apply_mentions(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    wishes, intents = state.wishes, meaning.intents
    said = {mention.slot for mention in mentions if not mention.negated}
    browses = Intent.BROWSE in intents and not state.firm
    if "movie" not in said and (browses or (said & {"genre", "person"} and not state.turn.question)):
        wishes["movie"], state.firm, state.talk.topic_movie = NO_WISH, False, ""
        bars_a_rating = any(apart(each.values)[1] for each in mentions if each.slot == "genre")
        if browses and not ("genre" in said or bars_a_rating or Intent.MORE in intents):
            wishes["genre"] = wishes["genre"].of_age_rating()
    if Intent.NEAR_ME in intents and not state.firm:
        wishes["theatre"] = NO_WISH
    stated: dict[str, Wish] = {}
    for mention in sorted(mentions, key=lambda mention: not mention.negated):
        wish = _restated(state, mention)
        if not mention.negated:
            wish = stated[mention.slot] = _joined(stated.get(mention.slot), wish)
        wishes[mention.slot] = wish
    _keep_places_consistent(state, said)
    _take_the_day_shown(state, said)
    if "movie" in said:
        # A title that names no film is answered with other films, which must still suit.
        wishes["genre"] = wishes["genre"].of_age_rating() if wishes["movie"].unknown else NO_WISH
        wishes["person"] = NO_WISH
    elif "person" not in said and browses and Intent.MORE not in intents:
        wishes["person"] = NO_WISH
    asks = state.turn.question is not None and Intent.BOOK not in intents
    chooses = Intent.BOOK in intents or bool(said & {"movie", "theatre", "time", "tickets"})
    state.firm = wishes["movie"].stated and (state.firm or (chooses and not asks))


def apply_party(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    """After the mentions, whose count is the party's total."""
    count = next((each for each in mentions if each.slot == "tickets" and not each.negated), None)
    said = meaning.party
    if count is None:
        if said and not state.turn.question and state.task.kind != "cancel":
            state.party = restated(state.party, said)
            is_counted = all(guest.count for guest in said)
            if is_counted and not state.wishes["tickets"].stated and state.talk.asked in ("tickets", "types"):
                state.wishes["tickets"] = exactly(str(sum(guest.count for guest in said)))
    elif count.shift:
        state.party = (*state.party, *said) if count.shift > 0 else without(state.party, said)
    elif said or Intent.DENY in meaning.intents or any(each.slot == "movie" for each in mentions):
        state.party = said
    elif state.talk.asked == "types":
        state.party = ()


def _restated(state: State, mention: Mention) -> Wish:
    old = state.wishes[mention.slot]
    settled = old.value or (str(state.summary.public().get(mention.slot, "")) if state.summary else "")
    if mention.negated:
        unwanted = mention.values or ((settled,) if settled and mention.slot != "tickets" else ())
        unwanted = with_stricter(unwanted)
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
    if mention.slot == "seats" and "wheelchair" in old.values and wish.values:
        return replace(wish, values=tuple(dict.fromkeys((*wish.values, "wheelchair"))))
    if mention.slot == "genre" and not wish.unknown:
        return _of_kind(old, wish) if wish.values else wish
    if (wish.anything or wish.pick) and not wish.values and len(old.values) > 1 and mention.slot != "time":
        return replace(wish, values=old.values)
    return wish if wish.values else replace(wish, excluded=old.excluded)


def _of_kind(old: Wish, new: Wish) -> Wish:
    """Another genre leaves the age rating as it was, and another rating the genre."""
    (genres, ratings), (old_genres, old_ratings) = apart(new.values), apart(old.values)
    barred = () if ratings else old.of_age_rating().excluded
    return Wish((*(genres or old_genres), *(ratings or old_ratings)), excluded=barred)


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
    if not directory.cities or (theatre.value and city.unknown):
        wishes["city"] = NO_WISH
    if not (theatre.values and wishes["city"].stated):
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
    if "time" not in said or "date" in said or not (time.values or time.pick):
        return
    days = {showing.date for showing in state.talk.shown if time.allows(showing.time)}
    is_past_midnight = len(days) == 1 and time.values and min(time.values) < DAWN
    if not state.wishes["date"].stated or is_past_midnight:
        state.wishes["date"] = exactly(min(days, default=""))
