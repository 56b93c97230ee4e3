"""Which layouts training draws, and which are only ever measured."""

from policy.env.customer import Habits
from policy.env.episode import World
from sitemirror.layouts import DRAWN, HELD_OUT, TRAINED

TRAINED_LAYOUTS = tuple(layout.name for layout in TRAINED)
UNSEEN_LAYOUTS = tuple(layout.name for layout in HELD_OUT)
# Mostly layouts drawn at random, with extra weight on the default one.
TRAINING_WORLD = World(
    (*["random"] * 14, *["classic"] * 4, *(layout.name for layout in DRAWN)),
    habits=Habits(
        detour=0.7,
        digression=0.25,
        cold_feet=0.05,
        second_thoughts=0.35,
        parties=0.35,
        odd_kinds=0.25,
        rivals=0.12,
    ),
    crawls=0.5,
    customers_a_site=4,
    checkouts=("plain", "random"),
    unshown=0.12,
    crowded=0.4,
    stray_intents=0.07,
)
