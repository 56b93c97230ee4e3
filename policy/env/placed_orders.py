"""What a simulated customer may want once they have an order: to cancel it, change it or repeat it."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

from policy.env.digressions import saying
from policy.env.goals import ORDER_SLOTS, Wants, mention_of, wants_of
from policy.language.meaning import Intent, Meaning
from sitemirror.site import Site


@dataclass(frozen=True)
class SecondThought:
    opening: Meaning
    cancels: bool = False  # the first order is to go
    goal: Wants | None = None  # the order that is to come
    backs_out: bool = False  # they say no at its summary


def draw_second_thought(site: Site, placed: Wants, rng: random.Random) -> SecondThought:
    pointer = tuple(mention_of(slot, placed[slot]) for slot in ("movie", "time") if rng.random() < 0.25)
    mine = [Intent.MY_ORDER] * (rng.random() < 0.6)
    kind, backs_out = (
        rng.choice(("cancel", "cancel", "move", "resize", "same", "repeat")),
        rng.random() < 0.25,
    )
    if kind == "repeat":
        return SecondThought(
            saying(Intent.BOOK, mentions=tuple(mention_of(slot, placed[slot]) for slot in ORDER_SLOTS))
        )
    goal = _like(site, placed, kind, rng) if kind != "cancel" else None
    if goal is None:
        return SecondThought(saying(Intent.CANCEL, *mine, mentions=pointer), True, None, backs_out)
    changes = tuple(mention_of(slot, goal[slot]) for slot in ORDER_SLOTS if goal[slot] != placed[slot])
    if kind == "same":
        return SecondThought(saying(Intent.SAME, mentions=changes), False, goal)
    return SecondThought(
        saying(Intent.CHANGE, *mine, mentions=changes * (rng.random() < 0.8)), True, goal, backs_out
    )


def _like(site: Site, placed: Wants, kind: str, rng: random.Random) -> Wants | None:
    """Another order for that film at that theatre, which the site could fill beside the first."""
    day = date.fromisoformat(placed["date"]) + timedelta(rng.choice((0, 1)) * (kind != "resize"))
    tickets = int(placed["tickets"])
    tickets = rng.choice([n for n in range(1, 7) if n != tickets]) if kind == "resize" else tickets
    showings = site.showings(movie=placed["movie"], theatre=placed["theatre"], day=day)
    options = [wants_of(each, tickets) for each in showings if each.seats >= tickets]
    is_same = [goal | {"tickets": placed["tickets"]} == placed for goal in options]
    fitting = [goal for goal, same in zip(options, is_same, strict=True) if same == (kind == "resize")]
    return rng.choice(fitting) if fitting else None
