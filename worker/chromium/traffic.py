"""What a tab and the gate tell each other."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from worker.lesson import Sent
from worker.page import Fault, Permit
from worker.site_rules import NO_RULES, SiteRules

StillWanted = Callable[[], Awaitable[bool]]


@dataclass(slots=True)
class Traffic:
    """One step's traffic: what it may send, and what came of it."""

    permit: Permit | None = None
    still_wanted: StillWanted | None = None  # asked at the last moment before anything changes the site
    spent: bool = False  # the permit is good for one request
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)
    sent: bool = False
    status: int = 0  # of the answer to the permitted request
    issued: tuple[tuple[str, str], ...] = ()  # by that answer
    continued: tuple[str, ...] = ()  # the ids under which a 307 or 308 answered it
    prepared: bool = False  # a preparation left
    pages: int = 0  # documents asked for in the top frame
    redirects: Counter[str] = field(default_factory=Counter)  # the addresses in the last one's chain
    address: str = ""  # of the last one
    posted: bool = False  # the last one cannot be had again by GET
    throttled: bool = False  # the site answered something with 429
    fault: Fault = ""
    failure: str = ""

    async def end(self) -> bool:
        """Whether the permitted request left. After this it cannot."""
        self.permit = None
        async with self.sending:
            self.still_wanted = None
            return self.sent


@dataclass(slots=True)
class Visitor:
    """One tab, as the gate knows it."""

    frame: str = ""  # its top one
    given: SiteRules = NO_RULES
    traffic: Traffic = field(default_factory=Traffic)
    lesson: list[Sent] | None = None  # what has left, while an operator's lesson lifts the denial
    loops: dict[str, float] = field(default_factory=dict)  # addresses that redirect without end, and when
