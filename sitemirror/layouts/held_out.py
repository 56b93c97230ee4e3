"""Layouts that training and tuning never see, with templates, wording and date formats of their own.

Once a failure on one has prompted a change to the policy, it counts as trained: write a new one.
"""

from sitemirror.layouts.layout import Layout

BOULEVARD = Layout(
    name="boulevard",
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

QUAYSIDE = Layout(
    name="quayside",
    own_templates=True,
    home="theatres",
    film_page="drill",
    theatre_page="drill",
    search="none",
    city_filter="select",
    list_size=16,
    dates="select",
    days_shown=12,
    date_format="{weekday}, {dth} {mon} {yyyy}",
    tab_format="{wd}, {dth} {month}",
    time_format="{HH}.{mm}",
    money_format="£{}",
    runtime_format="{hours}hr {minutes}mins",
)

HELD_OUT = (BOULEVARD, QUAYSIDE)
