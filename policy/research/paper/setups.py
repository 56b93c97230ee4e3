"""The two tasks that the preset can face."""

from dataclasses import dataclass, replace

from policy.research.paper.goal import PATH, THEATRE_PATH
from sitemirror.layouts import Layout
from sitemirror.layouts.named import PAPER
from sitemirror.simulation import Size


@dataclass(frozen=True, slots=True)
class Setup:
    layout: Layout
    size: Size | None  # None takes the layout's own
    max_elements: int
    paths: tuple[tuple[str, ...], ...]  # the orders in which settling the slots is rewarded
    wizards: bool  # or else one script demonstrates, along one path


# After the paper's description of mobile Fandango. It gives no page size, so the counts are our estimate
# of a city's listings. The home page lists nothing: the search box, Movies and Theatres each lead on.
FULL = Setup(
    replace(
        PAPER,
        name="paper-full",
        home="menu",
        list_size=0,
        schedule_size=0,
        film_facts=("rating", "runtime"),
        join_facts=True,
        addresses=True,
        promotions=1,
        footer_lines=2,
        posters=False,
    ),
    Size(films=40, theatres=20, days=7, times=8, widest_run=40),
    max_elements=450,
    paths=(PATH, THEATRE_PATH),
    wizards=True,
)
SMALL = Setup(PAPER, None, max_elements=128, paths=(PATH,), wizards=False)
SETUPS = {"full": FULL, "small": SMALL}
FIRST_SETUP = "small"  # the first release had no other, so what it stored names none
