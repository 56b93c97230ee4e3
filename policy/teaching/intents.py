"""Turns a lesson on the reply to a misheard message into a lesson on that message.

The decider sees no words. Taught to call staff after one message that was heard as out of scope, it would
call them after all such messages. What went wrong there is the hearing, so that is what must change.
"""

from collections.abc import Sequence
from dataclasses import replace

from policy.assistant import Choice
from policy.cinema.conversation import Conversation
from policy.language.meaning import FACTS, Intent
from policy.language.readings import IDLE_ACTS, read_spans
from policy.language.stock_messages import tag_stock
from policy.language.tagged import Tagged
from policy.teaching.lessons import Lesson

# The acts of a reply that are only ever said because the customer asked, with the intent that asks.
_ANSWERS = {
    "handoff": Intent.HUMAN.value,
    "bye": Intent.BYE.value,
    "inform(help)": Intent.HELP.value,
    "inform(payment)": Intent.PAYMENT.value,
    "inform(scope)": Intent.OUT_OF_SCOPE.value,
    **{f"inform({fact})": f"ask_{fact}" for fact in FACTS},
}
_ABOUT_THE_ORDER = frozenset({Intent.AFFIRM, Intent.DENY, Intent.CHANGE, Intent.CANCEL, Intent.MY_ORDER})


def intents_answered(tokens: Sequence[str]) -> set[str]:
    return {_ANSWERS[token] for token in tokens if token in _ANSWERS}


def as_intent_lesson(lesson: Lesson, conversation: Conversation, own: Choice) -> Lesson:
    """The lesson itself where the situation calls for its reply, such as staff for 30 tickets.

    `own` is what the policy chooses there.
    """
    turn, heard, context = conversation.state.turn, lesson.message, conversation.context()
    wanted = intents_answered(lesson.choice.tokens if lesson.choice else ())
    asked = {*turn.intents, *(f"ask_{kind}" for kind in (turn.question.kinds if turn.question else ()))}
    missed = wanted - intents_answered(own.tokens) - asked
    if not missed or turn.outcome or asked & _ABOUT_THE_ORDER:
        return lesson
    if heard is None:
        if asked <= IDLE_ACTS and not turn.changed:
            raise ValueError("the policy sees no words, so it would answer every unclear message in this way")
        return lesson
    if read_spans(heard, context) or tag_stock(heard.text, context):
        return lesson
    kept = asked.intersection(heard.acts) & {*wanted, Intent.GREET, Intent.THANKS}
    message = Tagged(heard.text, (), tuple(sorted(map(str, missed | kept))))
    return replace(lesson, kind="tags", message=message, choice=None, rating=None)
