"""What goes wrong outside a simulator: slips of the fingers, customers who tire, and requests that fail."""

import random
import re
from dataclasses import dataclass

from policy.env.browser import Site
from policy.language.wording import mistype
from sitemirror.http import Request, Response
from worker.site_rules import WELL_KNOWN

_LONG_WORD = re.compile(r"[^\W\d_]{5,}")


@dataclass(frozen=True)
class Noise:
    typos: float = 0.0  # the chance for each word of five letters or more
    failures: float = 0.0  # of a page answering 404, for that once
    tiring: float = 0.0  # of leaving, at each reply past those that they expected
    expected_turns: int = 6
    turns_a_page: float = 0.1  # waiting for a page tires them too

    def mistyped(self, text: str, rng: random.Random) -> str:
        if not self.typos:
            return text
        return _LONG_WORD.sub(lambda at: mistype(at[0], rng) if rng.random() < self.typos else at[0], text)

    def chance_of_leaving(self, turns: int, actions: int) -> float:
        return self.tiring * (turns + actions * self.turns_a_page > self.expected_turns)


QUIET = Noise()
NOISY = Noise(typos=0.12, failures=0.04, tiring=0.03)


@dataclass(frozen=True)
class FailingSite:
    site: Site
    failures: float
    rng: random.Random

    def handle(self, request: Request) -> Response:
        fails = request.method == "GET" and request.path != WELL_KNOWN and self.rng.random() < self.failures
        return Response(404) if fails else self.site.handle(request)
