"""The script that demonstrates in the small set-up.

It follows the paper's commonest path: search for the film, pick the day, then the showtime, then the count.
It asks for a slot on the page that needs it, and uses no value before it has asked.
"""

from policy.pages.labels import Label
from policy.research.paper.env import Exchange, PaperEnv
from policy.research.paper.goal import PATH
from policy.research.paper.task import SKIP, Choice, Phase, navigate, request


def demonstrate(env: PaperEnv) -> Choice:
    """The next decision of an episode that the script has played from its start."""
    asked = [entry.said.slot for entry in env.log if isinstance(entry, Exchange)]
    progress = env.goal.progress(env.page.url)
    if env.observe().phase == Phase.DIALOGUE:
        unsettled = PATH[progress : progress + 1 + (progress == PATH.index("theatre"))]
        return next((request(slot) for slot in unsettled if slot not in asked), SKIP)
    if progress == len(PATH):
        return navigate("click", _having(env, Label.PURCHASE))
    if PATH[progress] in ("movie", "tickets"):
        field = _having(env, Label.SEARCH if PATH[progress] == "movie" else Label.COUNT)
        if not env.page.elements[field].value:
            return navigate("type", field)
    if PATH[progress] == "tickets":
        return navigate("click", _having(env, Label.PROCEED))
    # One click on a showtime settles the theatre too.
    slot = "time" if PATH[progress] == "theatre" else PATH[progress]
    return navigate("click", _link_settling(env, slot)) if slot in asked else SKIP


def _having(env: PaperEnv, role: str) -> int:
    return next(index for index, roles in enumerate(env.roles()) if role in roles)


def _link_settling(env: PaperEnv, slot: str) -> int:
    return next(
        index
        for index, (element, roles) in enumerate(zip(env.page.elements, env.roles(), strict=True))
        if slot in roles and env.goal.progress(element.href) > PATH.index(slot)
    )
