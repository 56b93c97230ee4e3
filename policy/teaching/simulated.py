"""Interactive teaching and evaluation by a simulated trainer, who only picks among replies and rates them."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from policy.assistant import Choice, Dialogue, GoalCard, Json, Step, Tools
from policy.language.tagged import Tagged
from policy.teaching.lessons import Lesson

# true: templated messages come with their labels. tagged: the same text goes through the tagger.
Mode = Literal["true", "tagged"]
MODES: tuple[Mode, ...] = ("true", "tagged")
CANDIDATES = 5
HIGHEST_WRONG_RATING = 2
TRAINER = "simulated"


class Session(Protocol):
    """One dialogue of a domain's simulated customer, with the trainer's view of it."""

    @property
    def dialogue(self) -> Dialogue: ...

    @property
    def tools(self) -> Tools | None: ...

    @property
    def card(self) -> GoalCard: ...

    def message(self) -> Tagged | None:
        """The customer's next message with its true labels, or None once they have left."""

    def rate(self, choice: Choice) -> int:
        """From 1 to 5, for a reply that could be given now. Nothing changes."""

    def see(self, step: Step) -> None:
        """The assistant took this step."""

    def succeeded(self) -> bool: ...

    def wrong_orders(self) -> int: ...


@dataclass(frozen=True, slots=True)
class RatedReply:
    message: str
    reply: str
    tokens: tuple[str, ...]
    rating: int


@dataclass
class Played:
    card: GoalCard
    turns: list[RatedReply] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    success: bool = False
    wrong_orders: int = 0

    @property
    def gave_up(self) -> bool:
        """The same wrong reply came twice in a row."""
        last = self.turns[-2:]
        same = len(last) == 2 and last[0].reply == last[1].reply
        return same and all(turn.rating <= HIGHEST_WRONG_RATING for turn in last)


def play(session: Session, mode: Mode, teaching: str = "", among: int = CANDIDATES) -> Played:
    """With `teaching`, an assistant's name, the trainer picks among the best replies and lessons are kept.

    Otherwise the policy's best reply stands, and is only rated. Page actions are always the policy's own,
    and share the rating of the reply that they led to.
    """
    dialogue, played = session.dialogue, Played(session.card)
    while not played.gave_up and (message := session.message()):
        dialogue.hear(message if mode == "true" else message.text)
        steps: list[tuple[Json, Choice]] = []
        while not dialogue.wants_to_speak():
            steps.append(_take(session, dialogue.actions(1)[0].choice, keep=bool(teaching)))
        candidates = dialogue.replies(among if teaching else 1)
        if not candidates:
            break
        rated = [(session.rate(candidate.choice), candidate) for candidate in candidates]
        rating, best = max(rated, key=lambda pair: pair[0])
        steps.append(_take(session, best.choice, keep=bool(teaching)))
        played.turns.append(RatedReply(message.text, best.text, best.choice.tokens, rating))
        if teaching:
            played.lessons += [
                Lesson(
                    teaching, "element" if choice.action else "picked", state, choice, rating, trainer=TRAINER
                )
                for state, choice in steps
            ]
    played.success, played.wrong_orders = session.succeeded(), session.wrong_orders()
    return played


def _take(session: Session, choice: Choice, keep: bool) -> tuple[Json, Choice]:
    """Takes a step, and returns it with the state before it if that is to be kept."""
    state = session.dialogue.dump() if keep else {}
    session.see(session.dialogue.step(session.tools, choice))
    return state, choice
