"""Lets simulated customers say what no script of theirs has, so that the policy meets rare states too."""

import random

from policy.env.episode import Listener
from policy.language.interpret import interpret
from policy.language.meaning import Context, Meaning
from policy.language.names import NAME_SLOTS, names_in
from policy.language.tagged import Tagged
from policy.training.tagger_written import written_answer


def off_script(share: float, rng: random.Random) -> Listener:
    """That share of the messages gives way to model-written ones, heard with their true labels."""

    def listen(message: Tagged, context: Context) -> Meaning:
        has_names = all(names_in(slot, context.lexicon) for slot in NAME_SLOTS)
        strays = has_names and rng.random() < share
        return interpret(written_answer(context, rng) if strays else message, context)

    return listen
