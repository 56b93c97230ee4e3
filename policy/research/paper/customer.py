"""The paper's simulated customer: it opens with its intent, then only informs what it is asked."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from policy.corpora.files import CorpusError
from policy.corpora.sim_m import read_sim_m
from policy.language.tagged import Span, Tagged
from policy.research.paper.task import SLOTS


@dataclass(frozen=True, slots=True)
class Templates:
    openings: Sequence[str]
    informs: Mapping[str, Sequence[tuple[str, str]]]  # by slot, the words before and after the value

    def opening(self, rng: random.Random) -> Tagged:
        return Tagged(rng.choice(self.openings))

    def inform(self, slot: str, value: str, rng: random.Random) -> Tagged:
        before, after = rng.choice(self.informs[slot])
        return Tagged(before + value + after, (Span(slot, len(before), len(before) + len(value)),))


# Enough where the policy is given the true slots and nobody reads the dialogue.
BARE_VALUES = Templates(["tickets, please"], {slot: [("", "")] for slot in SLOTS})


def extract_templates(corpus: Path) -> Templates:
    """From Sim-M: the first messages that state no wish, and the messages that only inform one."""
    openings: list[str] = []
    informs: dict[str, list[tuple[str, str]]] = {slot: [] for slot in SLOTS}
    for dialogue in read_sim_m(corpus):
        openings += [turn.tagged.text for turn in dialogue[:1] if not turn.tagged.spans]
        for message in (turn.tagged for turn in dialogue):
            if message.acts == ("INFORM",) and len(message.spans) == 1 and message.spans[0].slot in informs:
                (span,) = message.spans
                informs[span.slot].append((message.text[: span.start], message.text[span.end :]))
    if not openings:
        raise CorpusError(f"{corpus} has no dialogue that opens without a wish, to make a template of")
    if missing := [slot for slot, found in informs.items() if not found]:
        raise CorpusError(f"{corpus} has no message that informs only {missing[0]}, to make a template of")
    return Templates(openings, informs)
