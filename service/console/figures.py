"""What the logs say, by source, model and period."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from statistics import fmean
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, Connection, func, or_, select

from policy.statistics import Estimate, mean, mean_of_sums, proportion
from service.console.registry import DEFAULT
from service.console.tables import ERRORS, digests, participations, teachings, turn_ratings
from service.store.database import Database
from service.store.records import Source

Period = Literal["day", "week", "month"]
PERIODS: tuple[Period, ...] = ("day", "week", "month")
SERVED = ("customer", "study")  # in the other sources, people choose the steps or play the customer
QUIET_SECONDS = 15 * 60  # until a conversation counts as over

# Each figure of a `Summary`, with its heading and its format.
MEASURES = {
    "success": ("Task success", ".0%"),
    "booked": ("Booked", ".0%"),
    "linked": ("Given a link", ".0%"),
    "turns": ("Turns", ".1f"),
    "latency": ("Latency (s)", ".2f"),
    "handed_off": ("Handed off", ".0%"),
    "helped": ("Helped", ".0%"),
    "not_understood": ("Not understood", ".1%"),
    "rating": ("Rating", ".2f"),
}

_D = digests.c
_CAME_TO_NOTHING = (_D.booked == 0) & (_D.linked == 0)
_SUMS: dict[str, ColumnElement[Any]] = {
    "conversations": func.count(),
    "goals": func.count(_D.achieved),
    **{name: func.sum(_D[name]) for name in ("achieved", "booked", "linked", "handed_off", "helped")},
    **{name: func.sum(_D[name]) for name in (*ERRORS, "not_understood", "turns", "latency", "rating")},
    **{f"{name}_squares": func.sum(_D[name] * _D[name]) for name in ("turns", "latency", "rating")},
    **{f"{name}_count": func.count(_D[name]) for name in ("latency", "rating")},
}


@dataclass(frozen=True, slots=True)
class Selection:
    source: str = ""
    model: str = ""
    since: date | None = None
    until: date | None = None  # included
    study: str = ""  # its code

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = [_D[name] == value for name in ("source", "model") if (value := getattr(self, name))]
        if self.since:
            conditions.append(_D.day >= self.since.isoformat())
        if self.until:
            conditions.append(_D.day <= self.until.isoformat())
        if self.study:
            enrolled = select(participations.c.conversation_id).filter_by(study=self.study)
            conditions.append(_D.conversation_id.in_(enrolled))
        return conditions


@dataclass(frozen=True, slots=True)
class Summary:
    conversations: int
    success: Estimate  # of those that had a goal card
    booked: Estimate
    linked: Estimate
    turns: Estimate
    latency: Estimate
    handed_off: Estimate
    helped: Estimate
    not_understood: Estimate  # of messages
    rating: Estimate
    errors: dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class TurnRatings:
    """Trainers differ in how kindly they rate, so the last two compare each only with themselves."""

    model: str
    mode: str  # "teach" or "evaluate"
    rating: Estimate  # over turns
    above_own_mean: Estimate  # over trainers
    gain_over_default: Estimate  # over the trainers who also evaluated the default model


@dataclass(frozen=True, slots=True)
class Figures:
    overall: Summary
    by_source: dict[str, Summary]
    by_model: dict[str, Summary]
    by_period: dict[str, Summary]  # under each period's first day
    drop_off: dict[str, Estimate]  # the share of all conversations that ended there with no booking or link
    turn_ratings: list[TurnRatings]


def measure(
    database: Database, selection: Selection, period: Period = "day", stages: Sequence[str] = ()
) -> Figures:
    """`stages` orders the drop-off. With no source or study selected, only `by_source` has them all."""
    where = selection.conditions()
    sources = get_args(Source) if selection.source or selection.study else SERVED
    groups = (_D.day, _D.source, _D.model)
    with database.read() as connection:
        rows = connection.execute(select(*groups, *_SUMS.values()).where(*where).group_by(*groups)).all()
        left = _drop_off(connection, [*where, _D.source.in_(sources)])
        ratings = _turn_ratings(connection, where)
    counted = [row for row in rows if row.source in sources]
    overall = _summary(counted)
    order = [stage for stage in stages if stage in left] + [
        s for s, _ in left.most_common() if s not in stages
    ]
    total = max(overall.conversations, left.total())
    return Figures(
        overall,
        by_source=_summaries(rows, lambda row: row.source),
        by_model=_summaries(counted, lambda row: row.model),
        by_period=_summaries(counted, lambda row: _first_day(row.day, period)),
        drop_off={stage or "unknown": proportion(left[stage], total) for stage in order},
        turn_ratings=ratings,
    )


def failures(database: Database, selection: Selection, count: int = 25) -> dict[str, list[str]]:
    """The latest conversations that missed their goal, or had an error and no booking, with their errors."""
    failed = (_D.achieved == 0) | (_CAME_TO_NOTHING & or_(*(_D[name] == 1 for name in ERRORS)))
    query = select(digests).where(failed, *selection.conditions()).order_by(_D.updated_at.desc()).limit(count)
    with database.read() as connection:
        rows = connection.execute(query).mappings()
        return {row["conversation_id"]: [ERRORS[name] for name in ERRORS if row[name]] for row in rows}


def _first_day(day: str, period: Period) -> str:
    moment = date.fromisoformat(day)
    back = {"day": 0, "week": moment.weekday(), "month": moment.day - 1}[period]
    return (moment - timedelta(days=back)).isoformat()


def _summaries(rows: Iterable[Any], key: Callable[[Any], str]) -> dict[str, Summary]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return {name: _summary(groups[name]) for name in sorted(groups)}


def _summary(rows: Iterable[Any]) -> Summary:
    sums: dict[str, Any] = dict.fromkeys(_SUMS, 0)
    for name, column in zip(_SUMS, zip(*(row[3:] for row in rows), strict=True), strict=False):
        sums[name] = sum(filter(None, column))
    count = sums["conversations"]

    def average(name: str, least: float = 0, most: float = math.inf) -> Estimate:
        found = mean_of_sums(sums[name], sums[f"{name}_squares"], sums.get(f"{name}_count", count))
        return _within(found, least, most)

    return Summary(
        count,
        success=proportion(sums["achieved"], sums["goals"]),
        booked=proportion(sums["booked"], count),
        linked=proportion(sums["linked"], count),
        turns=average("turns"),
        latency=average("latency"),
        handed_off=proportion(sums["handed_off"], count),
        helped=proportion(sums["helped"], count),
        not_understood=proportion(sums["not_understood"], sums["turns"]),
        rating=average("rating", 1, 5),
        errors={name: proportion(sums[name], count) for name in ERRORS},
    )


def _within(estimate: Estimate, least: float, most: float) -> Estimate:
    """With few samples, an interval reaches past what is possible."""
    return replace(estimate, low=max(estimate.low, least), high=min(estimate.high, most))


def _drop_off(connection: Connection, where: Sequence[ColumnElement[bool]]) -> Counter[str]:
    over = _CAME_TO_NOTHING & (_D.updated_at < time.time() - QUIET_SECONDS)
    query = select(_D.stage, func.count()).where(over, *where).group_by(_D.stage)
    return Counter(dict(connection.execute(query).all()))


def _turn_ratings(connection: Connection, where: Sequence[ColumnElement[bool]]) -> list[TurnRatings]:
    stars = turn_ratings.c.rating
    groups = (_D.model, teachings.c.mode, teachings.c.trainer)
    query = (
        select(*groups, func.sum(stars), func.sum(stars * stars), func.count())
        .join_from(turn_ratings, teachings, teachings.c.conversation_id == turn_ratings.c.conversation_id)
        .join(digests, _D.conversation_id == teachings.c.conversation_id)
        .where(_D.source == "teaching", *where)
        .group_by(*groups)
    )
    cells: dict[tuple[str, str], dict[str, Sequence[int]]] = defaultdict(dict)
    own: dict[str, list[float]] = defaultdict(list)
    for model, mode, trainer, *sums in connection.execute(query):
        cells[model, mode][trainer] = sums
        own[trainer].append(sums[0] / sums[2])
    usual = {trainer: fmean(means) for trainer, means in own.items()}
    baseline = _means(cells.get((DEFAULT, "evaluate"), {}))
    return [
        TurnRatings(
            model,
            mode,
            _within(mean_of_sums(*map(sum, zip(*trainers.values(), strict=True))), 1, 5),
            above_own_mean=_difference(_means(trainers), usual),
            gain_over_default=_difference(_means(trainers), baseline),
        )
        for (model, mode), trainers in sorted(cells.items())
    ]


def _means(sums_by_trainer: Mapping[str, Sequence[int]]) -> dict[str, float]:
    return {trainer: total / count for trainer, (total, _, count) in sums_by_trainer.items()}


def _difference(means: Mapping[str, float], reference: Mapping[str, float]) -> Estimate:
    return mean([value - reference[trainer] for trainer, value in means.items() if trainer in reference])
