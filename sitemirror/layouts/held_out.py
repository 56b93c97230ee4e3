"""Layouts that training and tuning never see, with templates, wording and date formats of their own.

Once a failure on one has prompted a change to the policy, it counts as trained: write a new one.
"""

from sitemirror.layouts.layout import Layout

BOULEVARD = Layout(
    name="boulevard",
    brand="Boulevard Movie Houses",
    own_templates=True,
    theatre_page="none",
    search="everywhere",
    city_filter="none",
    list_size=12,
    schedule_size=8,
    days_shown=10,
    date_format="{weekday} the {dth} of {month}, {yyyy}",
    tab_format="{month} {d} ({wd})",
    time_format="{h}:{mm} {PM}",
    runtime_format="{total} minutes",
)

FOUNDRY = Layout(
    name="foundry",
    brand="Foundry",
    own_templates=True,
    home="theatres",
    film_page="theatres",
    search="none",
    city_filter="links",
    list_size=14,
    schedule_size=9,
    days_shown=8,
    date_format="{wd}, {month} {d}, {yyyy}",
    tab_format="{weekday} {m}/{d}",
    time_format="{h}:{mm} {PM}",
    runtime_format="{hours} hr {minutes} min",
)

ORCHARD = Layout(
    name="orchard",
    brand="The Orchard",
    own_templates=True,
    home="both",
    film_page="drill",
    theatre_page="drill",
    search="none",
    city_filter="none",
    list_size=15,
    dates="all",
    days_shown=6,
    first_count=2,
    date_format="{weekday}, {dth} {month}, {yyyy}",
    tab_format="{weekday} {dth} {mon}",
    time_format="{h}.{mm} {pm}",
    currency="GBP",
    runtime_format="{total} minutes",
)

HELD_OUT = (BOULEVARD, FOUNDRY, ORCHARD)
