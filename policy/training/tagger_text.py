"""Generated training text: random meanings on random catalogues, said by `speak`."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from policy.language.grammar import phrasings, sections, template
from policy.language.kinds import GENRE_WORDS
from policy.language.meaning import FACTS, FILM_FACTS, Context, Intent, Lexicon, Meaning, Mention
from policy.language.names import names_in
from policy.language.times import DAY_END, DAY_START, PARTS

_SLOTS = ("movie", "theatre", "city", "date", "time", "format", "tickets", "genre")
_ORDER = "movie:.75 theatre:.4 city:.15 date:.5 time:.45 tickets:.6 format:.15"
_PLACE = "theatre:.25 city:.2 date:.35 time:.1 format:.08 near_me:.15 there:.06"
# How often a kind of message comes, its acts, and the chance of each thing that may go with them.
_KINDS = (
    (17, "book", f"{_ORDER} near_me:.04 there:.02 any:.07 not:.02"),
    (17, "", "one"),
    (6, "", "one movie:.25 theatre:.25 city:.1 date:.35 time:.35 tickets:.35 format:.1 any:.06"),
    (4, "deny", "one date:.1 tickets:.1 not:.15"),
    (2.5, "", "not one:.5"),
    (2.5, "", "any one:.15"),
    (1.5, "", "other deny:.2"),
    (1, "change", "other:.7 deny:.15"),
    (1.6, "", "ordinal tickets:.15 date:.05"),
    (4, "agree", "thanks:.15"),
    (1.5, "agree", "one"),
    (1, "agree book that_one", "thanks:.1"),
    (0.8, "agree book", "tickets:.4 time:.2 movie:.2"),
    (1.6, "affirm", "one:.75"),
    (1.5, "affirm hesitate", ""),
    (1.5, "hesitate", ""),
    (2, "deny", "thanks:.2 bye:.1"),
    (6, "browse", f"genre:.4 {_PLACE} not:.02"),
    (1.8, "book browse", f"genre:.5 tickets:.1 {_PLACE}"),
    (1, "browse newest", "genre:.15 city:.1 near_me:.1 theatre:.1"),
    (1.3, "browse more", "genre:.3 theatre:.15 date:.15 there:.1 deny:.1"),
    (3.5, "playing", f"movie:.85 {_PLACE}"),
    (3, "where", "movie:.6 city:.25 date:.2 near_me:.2 format:.08"),
    (4, "when", f"movie:.6 {_PLACE}"),
    (2.5, "what_about", "one deny:.12"),
    (1.2, "book that_one", "tickets:.4 date:.25 time:.15 theatre:.15 there:.1"),
    *((0.8, f"ask_{fact}", "movie:.5 ask:.16 when:.03 ordinal:.1") for fact in FILM_FACTS),
    (1.3, "ask_price", "tickets:.1 movie:.1 format:.1 time:.1 ask:.05"),
    (0.8, "ask_address", "theatre:.45"),
    (0.9, "ask_other", "movie:.1 theatre:.1"),
    (2, "out_of_scope", ""),
    (1, "cancel", "deny:.15 thanks:.08"),
    (1.1, "small_talk", ""),
    (0.4, "another book", "movie tickets:.7 date:.4"),
    *((0.35, acts, "movie:.4 date:.15") for acts in ("more when", "more where", "where when", "which_days")),
    *((0.6, acts, "") for acts in ("more", "ask_code", "payment", "human", "help", "repeat", "keep", "")),
    *((0.35, acts, "") for acts in ("restart", "another", "cancel keep", "greet", "near_me", "thanks bye")),
    *((0.25, acts, "") for acts in ("that_one", "thanks", "bye", "there", "more which_days", "affirm bye")),
)
_SOCIAL = {"agree", "affirm", "deny", "hesitate", "greet", "thanks", "bye"}
_ONE = {"movie": 22, "theatre": 16, "city": 8, "date": 16, "time": 23, "tickets": 17, "format": 6, "genre": 4}
_UNKNOWN_NAMES = 0.12
_REPAIRS = 0.035


def made_up(section: str, rng: random.Random) -> str:
    return template(rng.choice(sections("names", "titles")[section])).sample(rng)


def title(rng: random.Random) -> str:
    return made_up(rng.choices(("title", "made_up_title", "awkward_title"), (35, 35, 30))[0], rng)


def random_context(rng: random.Random) -> Context:
    cities = [made_up("city", rng) for _ in range(rng.randint(1, 5))]
    theatres = {made_up("theatre", rng): rng.choice(cities) for _ in range(rng.randint(3, 14))}
    theatres |= {f"{made_up('theatre', rng).split()[0]} {city}": city for city in cities[:1]}
    lexicon = Lexicon(
        tuple(dict.fromkeys(title(rng) for _ in range(rng.randint(8, 50)))),
        theatres,
        tuple(genre.title() for genre in GENRE_WORDS),
        ("standard", "imax", "3d"),
    )
    return Context(datetime(2026, 1, 1, 11) + timedelta(rng.randrange(1500)), lexicon)


def random_meanings(count: int, rng: random.Random) -> Iterator[tuple[Meaning, Context]]:
    context = random_context(rng)
    for number in range(count):
        if number % 25 == 0:
            context = random_context(rng)
        meaning = _meaning(context, rng)
        yield meaning, replace(context, asked=_asked(meaning, rng))


def _meaning(context: Context, rng: random.Random) -> Meaning:
    _, named, extras = rng.choices(_KINDS, [weight for weight, _, _ in _KINDS])[0]
    chances = (extra.partition(":") for extra in extras.split())
    chosen = [name for name, _, chance in chances if rng.random() < float(chance or 1)]
    acts = {*named.split(), *(name for name in chosen if name in set(Intent))}
    slots = [name for name in chosen if name in _SLOTS]
    if "one" in chosen:
        slots = list(dict.fromkeys([*rng.choices(list(_ONE), list(_ONE.values())), *slots]))
    if "genre" in slots and "agree" in acts:  # no summary names one, so it is a new wish
        acts = acts - {"agree"} | {"affirm"}
    plain = bool(acts & {"agree", "what_about"})
    mentions = [random_mention(slot, context, rng, plain) for slot in slots]
    if "date" in slots and "time" not in slots and not plain and rng.random() < 0.25:
        mentions.append(Mention("time", between=PARTS["evening"]))
    mentions += _unwanted(chosen, mentions, context, rng)
    if (
        mentions
        and mentions[0].values
        and not (plain or mentions[0].negated or mentions[0].pick)
        and rng.random() < _REPAIRS
    ):
        mentions.insert(0, random_mention(mentions[0].slot, context, rng, plain=True))
    if "ask" in chosen:
        acts.add(f"ask_{rng.choice(FILM_FACTS)}")
    if (acts or mentions) and not acts & _SOCIAL:
        acts |= set(
            rng.choices(("", "greet", "affirm", "thanks", "hesitate"), (80, 9, 8 if acts else 0, 2, 1))
        ) - {""}
    if "movie" in slots and "ordinal" in chosen:
        chosen.remove("ordinal")
    return Meaning(
        tuple(mentions),
        frozenset(
            intent for intent in Intent if intent in acts or (intent, "agree" in acts) == ("affirm", True)
        ),
        tuple(fact for fact in FACTS if f"ask_{fact}" in acts),
        rng.choice((0, 0, 1, 1, 2, 3, 4, -1, -1)) if "ordinal" in chosen else None,
        "agree" in acts,
        acts <= {"agree", "thanks"} and "agree" in acts and rng.random() < 0.45,
    )


def _unwanted(
    chosen: list[str], mentions: list[Mention], context: Context, rng: random.Random
) -> list[Mention]:
    """Wishes refused, left open or named for a change."""
    free = [slot for slot in _SLOTS if slot not in {mention.slot for mention in mentions}]
    if "not" in chosen:
        slot = mentions[-1].slot if mentions and rng.random() < 0.75 else rng.choice(_SLOTS)
        return [replace(random_mention(slot, context, rng, plain=True), negated=True)]
    if "any" in chosen and (open_slots := [slot for slot in free if f"any_{slot}" in phrasings()]):
        weights = [4 if slot in ("theatre", "time") else 1 for slot in open_slots]
        return [Mention(rng.choices(open_slots, weights)[0], anything=True)]
    return [Mention(rng.choice(free[:-1]), negated=True)] if "other" in chosen else []


def random_mention(slot: str, context: Context, rng: random.Random, plain: bool = False) -> Mention:
    """A plain one has a single value, or is a name that the lexicon lacks."""
    if slot == "time":
        return _time(rng, plain)
    if slot in ("date", "tickets") and not plain and rng.random() < (0.04 if slot == "date" else 0.1):
        return Mention(slot, shift=rng.choice((1, 1, -1) if slot == "date" else (1, 1, 1, 2, 2, -1, -1, -2)))
    if slot == "date":
        today = context.now.date()
        ahead = [rng.choice((0, 0, 0, 1, 1, 2, *rng.sample(range(14), 6), rng.randrange(-3, 60)))]
        if not plain and today.weekday() < 6 and rng.random() < 0.08:
            ahead = rng.choice(([5 - today.weekday(), 6 - today.weekday()], [2, 3]))
        return Mention(slot, values=tuple((today + timedelta(days)).isoformat() for days in ahead))
    if slot == "tickets":
        return Mention(
            slot, values=(str(rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, rng.randint(9, 30)))),)
        )
    if slot == "format":
        return Mention(slot, values=(rng.choice((*context.lexicon.formats * 4, "dolby", "4dx", "imax 3d")),))
    if slot == "genre":
        return Mention(
            slot, values=(rng.choice((*GENRE_WORDS, *list(GENRE_WORDS)[:11] * 2, *["family"] * 4)),)
        )
    if rng.random() < _UNKNOWN_NAMES and not plain:
        return Mention(slot, title(rng) if slot == "movie" else made_up(slot, rng))
    return Mention(slot, values=(rng.choice(names_in(slot, context.lexicon)),))


def _time(rng: random.Random, plain: bool) -> Mention:
    hour, minute = (
        rng.choice((*range(9, 24), 18, 19, 19, 20)),
        rng.choice((0, 0, 0, 0, 15, 30, 30, 45, 5 * rng.randrange(12))),
    )
    at = f"{hour:02}:{minute:02}"
    either = (f"{hour % 12:02}:{minute:02}", f"{hour % 12 + 12}:{minute:02}")
    limit = f"{rng.randint(13, 20)}:{rng.choice(('00', '00', '30'))}"
    exact = [Mention("time", values=(at,))] * 7 + [Mention("time", values=either)] * 7
    vague = [
        Mention("time", values=rng.choice(((at,), either)), pick="nearest"),
        Mention("time", between=(limit, DAY_END)),
        Mention("time", between=rng.choice(((DAY_START, limit), (limit, f"{rng.randint(21, 22)}:00")))),
        Mention(
            "time", between=PARTS[rng.choice(("morning", "afternoon", "evening", "evening", "after work"))]
        ),
        Mention("time", pick="earliest"),
        Mention("time", pick="latest"),
        Mention("time", shift=rng.choice((1, -1))),
    ]
    return rng.choice(exact if plain else exact + vague)


def _asked(meaning: Meaning, rng: random.Random) -> str:
    """Mostly what the message answers, but customers also ignore the question."""
    slots = [mention.slot for mention in meaning.mentions]
    if meaning.intents & {Intent.AFFIRM, Intent.DENY, Intent.HESITATE} and rng.random() < 0.6:
        return "confirm"
    if slots and not meaning.asks and meaning.intents <= {Intent.THANKS} and rng.random() < 0.75:
        return slots[0]
    return rng.choice(("", "", "", "", "movie", "confirm", "confirm", "change", *_SLOTS[:-1]))
