"""Why no training could make a corrected message work."""

from collections.abc import Collection

from policy.language.acts import AGREE
from policy.language.interpret import interpret
from policy.language.meaning import Context
from policy.language.names import NAME_SLOTS
from policy.language.readings import is_read
from policy.language.tagged import Tagged
from policy.language.tokens import tokenize


def unknown_label(message: Tagged, slots: Collection[str], acts: Collection[str]) -> str:
    if unknown := {span.slot for span in message.spans}.difference(slots):
        return f"the tagger has no slot named {min(unknown)}"
    if unknown := set(message.acts).difference(acts):
        return f"the tagger has no intent named {min(unknown)}"
    return ""


def unreadable(message: Tagged, context: Context, knows_site: bool = True) -> str:
    """Unless it `knows_site`, the context's names are made up."""
    if not tokenize(message.text):
        return "the message has no words"
    glossed = [gloss.span for gloss in message.glosses]
    for span in message.spans:
        must_be_read = span.slot not in NAME_SLOTS or (knows_site and span in glossed)
        if must_be_read and not is_read(message, span, context):
            if span in glossed:
                return f"Usher cannot read the meaning that was given for the {span.slot}"
            return f"Usher cannot read a value in the words labelled {span.slot}: say what they mean"
    if AGREE in message.acts and not interpret(message, context).agrees:
        return "consent takes a plain yes, and no lesson widens that"
    return ""
