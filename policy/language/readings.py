"""What the parsers make of a message's labels."""

from dataclasses import replace

from policy.language.interpret import interpret
from policy.language.meaning import Context, Mention
from policy.language.tagged import Span, Tagged
from policy.schema.slots import WISHES

# What a message is heard as when the tagger has found nothing to act on.
IDLE_ACTS = frozenset({"out_of_scope", "small_talk", "ask_other", "help", "repeat"})


def has_value(mention: Mention) -> bool:
    return bool(mention.values or mention.between or mention.pick or mention.anything or mention.shift)


def is_read(message: Tagged, span: Span, context: Context) -> bool:
    """Whether that span gives anything: a day that is on the calendar, a film that the site has."""
    glosses = tuple(gloss for gloss in message.glosses if gloss.span == span)
    meaning = interpret(replace(message, spans=(span,), acts=(), glosses=glosses), context)
    return span.slot not in WISHES or bool(meaning.party) or any(map(has_value, meaning.mentions))


def read_spans(message: Tagged, context: Context) -> tuple[Span, ...]:
    return tuple(span for span in message.spans if is_read(message, span, context))
