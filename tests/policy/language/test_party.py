"""Parties, seats and nights, on spans that are already labelled: `[slot words]`."""

import re
from dataclasses import replace
from datetime import datetime

import pytest

from policy.language.interpret import interpret
from policy.language.tagged import Span, Tagged


def meaning_of(marked, context, *acts):
    text, spans = "", []
    for plain, slot, words in re.findall(r"([^\[]+)|\[(\w+) ([^\]]+)\]", marked):
        spans += [Span(slot, len(text), len(text + words))] if slot else []
        text += plain + words
    return interpret(Tagged(text, tuple(spans), acts), context)


@pytest.mark.parametrize(
    ("marked", "acts", "count", "party"),
    [
        ("[tickets 2] adults and a child", (), "3", "2 adult, 1 child"),
        ("get me [tickets two] adults one kid", (), "3", "2 adult, 1 child"),
        ("[tickets one] Senior ticket", (), "1", "1 senior"),
        ("[tickets 2] Early Bird tickets and 1 concession", (), "3", "2 Early Bird, 1 Concession"),
        ("[tickets me, my gran and a 7-year-old]", (), "3", "1, 1 senior, 1 aged 7"),
        ("[tickets me and my two boys aged 6 and 11]", (), "3", "1, 1 aged 6, 1 aged 11"),
        ("[tickets me, my husband and both his parents]", (), "4", ""),
        ("[tickets me and my kids]", (), "", "1, 0 child"),
        ("[tickets 4] people", (), "4", ""),
        ("[tickets 5] tickets, [party two of them are students]", (), "5", "2 student"),
        ("[tickets 2] adults, no, [tickets 3] adults", (), "3", "3 adult"),
        ("[tickets 3] [format regular] tickets and a student ticket", (), "4", "3 adult, 1 student"),
        ("[party my wife is a pensioner]", (), "", "1 senior"),
        ("[party we're all students]", (), "", "0 student"),
        ("[tickets my nephew and me], he's [age 6]", (), "2", "1, 1 aged 6"),
        ("[tickets me and the twins], they're [age 4]", (), "3", "1, 2 aged 4"),
        ("[tickets my two girls], the youngest is [age 3]", (), "2", "1, 1 aged 3"),
        ("[tickets a child and 2 adults], she's [age 11]", (), "3", "1 child, 2 adult"),
        ("[tickets 5] seats, the boys are [age 7 and 9]", (), "5", "1 aged 7, 1 aged 9"),
        ("for [tickets my niece] who's [age 5], I'm [age 66]", (), "2", "1 aged 5, 1 aged 66"),
        ("[tickets me and my wife], I'm [age 70]", (), "2", "1, 1 aged 70"),
        ("and [tickets my dad], he's [age 80]", ("add",), "+1", "1 aged 80"),
        ("something for a [age 6] year old", (), "", ""),
        ("[tickets 6], [party half of them students]", (), "6", "3 student"),
        ("[party seven of us,] [party one is a student]", (), "7", "1 student"),
        ("[tickets 4] now, [tickets my aunt] is coming too", ("add",), "4", ""),
        ("[tickets my sister's] out", ("remove",), "-1", ""),
        ("a group of [tickets five, two seniors]", (), "5", "2 senior"),
        ("[tickets a family of five,] [party three children]", (), "5", "3 child"),
        ("[tickets three couples]", (), "6", ""),
        ("[tickets me and two little ones]", (), "3", "1, 2 child"),
        ("[party the girls are 5 and 14]", (), "", "1 aged 5, 1 aged 14"),
        ("[party I'm 70]", (), "", "1 aged 70"),
        ("[party I have a student id]", (), "", "1 student"),
        ("[tickets 3] at the [party senior rate]", (), "3", "0 senior"),
        ("[party one should be at the senior rate]", (), "", "1 senior"),
        ("[party one of them is 9]", (), "", "1 aged 9"),
        ("make [party one a child's] ticket", (), "", "1 child"),
        ("are [party under-3s] free?", ("ask_price",), "", "0 aged 2"),
        ("and [tickets a seat for my nephew]", ("add",), "+1", ""),
        ("only [tickets one] ticket, adult", (), "1", "1 adult"),
        ("[tickets 3] [time early bird] tickets", (), "3", "3 Early Bird"),
        ("[tickets 2 general admission tickets and a child]", (), "3", "2 adult, 1 child"),
        ("[tickets 2 concession] ([time 14-18]) tickets", (), "2", "2 Concession"),
        ("[tickets a child (under 12) ticket and 2 seniors (65+)]", (), "3", "1 child, 2 senior"),
        ("[tickets me] too", ("add",), "+1", ""),
        ("[tickets add a] student", (), "+1", "1 student"),
        ("drop [tickets the child's]", ("remove",), "-1", "1 child"),
        ("[tickets two of us] pulled out", ("remove",), "-2", ""),
    ],
)
def test_parties(marked, acts, count, party, context):
    context = replace(context, lexicon=replace(context.lexicon, ticket_types=("Early Bird", "Concession")))
    meaning = meaning_of(marked, context, *acts)
    counts = (each for each in meaning.mentions if each.slot != "age")
    assert "".join(f"{each.shift:+}" if each.shift else each.values[0] for each in counts) == count
    guests = (
        f"{each.count} {each.kind or (f'aged {each.age}' if each.age else '')}" for each in meaning.party
    )
    assert ", ".join(map(str.strip, guests)) == party


@pytest.mark.parametrize(
    ("marked", "values"),
    [
        ("[seats f7 & F8]", "F7, F8"),
        ("[seats C3-5]", "C3, C4, C5"),
        ("[seats row G, seats 4 and 5]", "G4, G5"),
        ("[seats row b]", "row B"),
        ("on the [seats aisle] near the [seats rear]", "aisle, back"),
        ("[seats front], no wait, [seats middle]", "middle"),
    ],
)
def test_seats(marked, values, context):
    assert [", ".join(each.values) for each in meaning_of(marked, context).mentions] == [values]


@pytest.mark.parametrize(
    ("hour", "marked", "day", "time"),
    [
        (22, "[date tonight]", 3, ("17:00", "03:59")),
        (22, "[date tonight] at [time 12:45 am]", 4, ("00:45",)),
        (22, "[date tonight] at [time 11]", 3, ("23:00",)),
        (22, "[date tonight] [time after 11]", 3, ("23:00", "03:59")),
        (13, "[date Friday] night at [time 1 am]", 6, ("01:00",)),
        (13, "[date Friday] at [time 1 am]", 5, ("01:00",)),
        (0, "[date tonight]", 2, ("17:00", "03:59")),
        (0, "[date tonight] at [time 1:30]", 3, ("01:30",)),
        (0, "[date tonight] at [time 8 pm]", 3, ("20:00",)),
    ],
)
def test_a_night_runs_past_midnight(hour, marked, day, time, context):
    meaning = meaning_of(marked, replace(context, now=datetime(2027, 3, 3, hour, 20)))
    assert {each.slot: each.values or each.between for each in meaning.mentions} == {
        "date": (f"2027-03-{day:02}",),
        "time": time,
    }


def test_a_move_keeps_the_old_value_apart(context):
    meaning = meaning_of("move my [date Friday] tickets to [date Sunday]", context, "change", "my_order")
    assert [each.values for each in (*meaning.replaced, *meaning.mentions)] == [
        ("2027-03-05",),
        ("2027-03-07",),
    ]


@pytest.mark.parametrize(
    ("words", "age"), [("our teenagers", "13"), ("a toddler", "1"), ("a teen of 15", "15")]
)
def test_an_age_group_stands_for_its_youngest(words, age, context):
    assert meaning_of(f"a film for [age {words}]", context).mentions[0].values == (age,)


def test_a_second_count_alone_is_no_second_order(context):
    assert meaning_of("[tickets myself] [then plus] [tickets 2 friends]", context).then is None
