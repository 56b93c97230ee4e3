"""An answer that repeats the verb of the question: to "Shall I cancel it?", "yes, cancel it" is a yes."""

import re

_IT = (
    r"(?:it|them|that|those|(?:the|my|our|that) (?:order|booking|reservation|tickets?|cancell?ation|change))"
)
_VERBS = {"cancel": "cancel", "change": "change|move|switch|swap"}


def without_echo(text: str, task: str) -> str:
    """The text with "do it" in place of the echo. A bare "cancel" could mean the opposite, so it stays."""
    verbs = _VERBS[task]
    return re.sub(
        rf"(?i)\b(?:{verbs}|confirm) {_IT}\b|(?<=\w\W)\W*(?:{verbs})\b(?=\W*(?:please)?\W*$)", " do it", text
    )
