"""An operator's lesson on the site: one booking in a browser that denies nothing, kept for an hour."""

import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, cast

from pydantic import TypeAdapter
from redis import RedisError
from redis.exceptions import LockError

from policy.pages.shown import name_of
from policy.teaching.site.demonstration import Booked, Demonstration, LessonError, Move
from policy.teaching.site.learning import Learned, learn
from service.console.errors import ConsoleError
from service.services import Services
from worker.client import RemoteBrowser
from worker.page import Action, BrowserUnavailableError, Page

KEPT_SECONDS = 3600
MOST_MOVES = 150
_BUSY_SECONDS = 60
_FAULTS = {
    "stale": "The page changed meanwhile. Look at it again.",
    "failed": "That cannot be done: the control is disabled, lacks that option, or its form is incomplete.",
    "blocked": "That leads to no page of the site.",
}


@dataclass(frozen=True, slots=True)
class SiteLesson:
    name: str  # of its browser
    page: Page
    scene: str = ""
    session: dict[str, Any] = field(default_factory=dict)
    moves: tuple[Move, ...] = ()
    sold_out: tuple[str, ...] = ()
    order: Booked | None = None  # once the operator has said what they booked


_STORED = TypeAdapter(SiteLesson)


class SiteLessons:
    """A site has one at a time."""

    def __init__(self, services: Services) -> None:
        self._services, self._redis, self._home = services, services.redis, services.settings.site_url
        self._key = f"usher:site-lesson:1:{sha256(self._home.encode()).hexdigest()[:16]}"

    def current(self) -> SiteLesson | None:
        with _explained():
            stored = cast(bytes | None, self._redis.get(self._key))
        return _STORED.validate_json(zlib.decompress(stored)) if stored else None

    def start(self) -> None:
        self.discard()
        with _explained():
            lesson = SiteLesson(f"lesson-{uuid.uuid4().hex}", Page("", "", "", ()))
            self._keep(self._moved(lesson, Action("open"), lambda browser: browser.open(self._home)))

    def act(self, action: Action) -> None:
        with self._held() as lesson:
            if len(lesson.moves) >= MOST_MOVES:
                raise ConsoleError(f"A lesson may have {MOST_MOVES} steps. Start again.")
            if action.element >= 0 and action.snapshot != lesson.page.snapshot:
                raise ConsoleError(_FAULTS["stale"])
            self._keep(moved := self._moved(lesson, action, lambda browser: browser.act(action)))
        if moved.page.fault:
            raise ConsoleError(_FAULTS[moved.page.fault])

    def look_again(self) -> None:
        with self._held() as lesson:
            self._keep(self._moved(lesson, None, RemoteBrowser.observe))

    def mark_sold_out(self, snapshot: str, index: int) -> None:
        with self._held() as lesson:
            if snapshot != lesson.page.snapshot or not (words := name_of(lesson.page.elements[index])):
                raise ConsoleError("Choose the words that say so.")
            self._keep(replace(lesson, sold_out=(*lesson.sold_out, words)))

    def describe(self, order: Booked) -> None:
        with self._held() as lesson:
            self._keep(replace(lesson, order=order))

    def demonstration(self, lesson: SiteLesson) -> Demonstration | None:
        order = lesson.order
        return Demonstration(self._home, order, lesson.moves, lesson.sold_out) if order else None

    def confirm(self, purchase: int, operator: str) -> Learned:
        """Store what was learned, and have it rehearsed."""
        with self._held() as lesson:
            shown = self.demonstration(lesson)
            if shown is None or purchase >= len(list(shown.changes())):
                raise ConsoleError("Say what you booked, and which request made the order.")
            learned, surveyor = learn(shown, purchase), self._services.surveyor
            surveyor.profiles.account.set(learned.account)
            surveyor.profiles.change(learned.added_to, operator, "Taught one booking")
            surveyor.sync()
            self._services.rehearsals.ask()
        self.discard()
        return learned

    def discard(self) -> None:
        if lesson := self.current():
            self._services.browsers.release(lesson.name)
            self._redis.delete(self._key)

    def _moved(
        self, lesson: SiteLesson, action: Action | None, do: Callable[[RemoteBrowser], Page]
    ) -> SiteLesson:
        """Requests that came of no action of their own belong to the move before."""
        typed = (move.action.text for move in lesson.moves if move.action.secret)
        browser = self._services.browsers.browser(lesson.name, 0, lesson.session, secrets=typed)
        browser.is_lesson = True
        page, moves = do(browser), lesson.moves
        if action and not page.fault:
            moves += (Move(len(moves) + 1, lesson.page, action, page, browser.sent),)
        elif moves:
            moves = (*moves[:-1], replace(moves[-1], after=page, requests=moves[-1].requests + browser.sent))
        return replace(lesson, page=page, scene=browser.scene, session=browser.session, moves=moves)

    def _keep(self, lesson: SiteLesson) -> None:
        self._redis.set(self._key, zlib.compress(_STORED.dump_json(lesson), 1), ex=KEPT_SECONDS)

    @contextmanager
    def _held(self) -> Iterator[SiteLesson]:
        with _explained(), self._redis.lock(f"{self._key}:lock", _BUSY_SECONDS, blocking=False):
            if (lesson := self.current()) is None:
                raise ConsoleError("No lesson is under way. One that is left for an hour ends.")
            yield lesson


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except LockError as error:
        raise ConsoleError("The last step is still under way.") from error
    except LessonError as error:
        raise ConsoleError(f"Nothing was stored: {error}.") from error
    except (BrowserUnavailableError, RedisError) as error:
        raise ConsoleError(
            f"The browser failed, and the step may or may not have been made: {error}"
        ) from error
