"""The service's only door to the workers: browsers that outlive the process that runs them."""

import random
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, cast

from kombu.exceptions import KombuError
from redis import RedisError

from worker import broker, messages
from worker.lesson import Sent
from worker.messages import Beat, Message, Picture, PictureOrder, RobotsOrder, Session, Step, StepResult
from worker.page import Action, BrowserUnavailableError, Form, Page, PageTooLargeError, Permit, page_from_json
from worker.site_rules import NO_RULES, SiteRules

__all__ = ["BrowserPool", "BrowsersBusyError", "Picture", "Readiness", "RemoteBrowser", "SupersededError"]

_POLL_S = 0.25
_STEP_LIMIT_S = 30
_PICTURE_LIMIT_S = 10
_PICTURE_KEPT_S = 120
_CLAIM_KEPT_S = 3600
_BROKER_ERRORS = (RedisError, KombuError, OSError)
_CLAIM = """
if tonumber(redis.call('hget', KEYS[1], 'epoch') or '-1') > tonumber(ARGV[1]) then return 0 end
redis.call('hset', KEYS[1], 'epoch', ARGV[1], 'step', ARGV[2])
return redis.call('expire', KEYS[1], ARGV[3])
"""
_TAKE_BACK = """
local step = redis.call('hget', KEYS[1], 'step') or ''
if step:sub(1, #ARGV[1]) == ARGV[1] then redis.call('hset', KEYS[1], 'step', '') end
return step == ARGV[1] or step == ARGV[1] .. ' taken'
"""


class BrowsersBusyError(BrowserUnavailableError):
    """Every context is in use. Nothing was done, so the same call may be made again."""


class SupersededError(BrowserUnavailableError):
    """A later epoch has taken the conversation over. Nothing was done."""


class _WorkerLostError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Readiness:
    redis: bool
    workers: int
    site: bool  # as the workers see it
    contexts: int
    capacity: int
    listings_version: str = ""  # as the site publishes it

    @property
    def ready(self) -> bool:
        return self.redis and self.workers > 0 and self.site


class BrowserPool:
    """One a process, shared between threads. It connects on first use.

    `patience_s` is how long a call waits for Redis or a worker to come back.
    """

    def __init__(self, redis_url: str, patience_s: float = 10) -> None:
        self.patience_s = patience_s
        self._redis = broker.connect(redis_url)
        self._claim = self._redis.register_script(_CLAIM)
        self._take_back = self._redis.register_script(_TAKE_BACK)
        self._celery = messages.celery_app(redis_url)
        self._published = "", NO_RULES  # with their digest
        self._beats_read_at = 0.0
        self._live: list[Beat] = []

    def browser(
        self,
        conversation: str,
        epoch: int,
        session: Mapping[str, Any] | None = None,
        rules: SiteRules | None = None,
        secrets: Iterable[str] = (),
    ) -> "RemoteBrowser":
        """Costs nothing: a context is taken at the first call that needs one.

        `secrets` are personal details typed earlier, for scenes to mask. The session does not hold them.
        """
        stored = Session.model_validate(session or {})
        if stored.version > messages.SESSION_VERSION:
            raise ValueError(f"the browser session has format version {stored.version}: upgrade Usher")
        browser = RemoteBrowser(self, conversation, epoch, stored, rules or NO_RULES)
        browser.secrets.update(secrets)
        return browser

    @property
    def workers(self) -> int:
        """How many there were when last asked."""
        return len(self._live)

    def release(self, conversation: str, worker: str = "") -> None:
        """Give its context back now. An idle one is taken back in time anyway, so this never raises."""
        with suppress(*_BROKER_ERRORS):
            for each in [worker] if worker else [beat.worker for beat in self._beats()]:
                self._celery.send_task(messages.RELEASE_TASK, [conversation], queue=messages.queue_name(each))

    def readiness(self) -> Readiness:
        try:
            beats = self._beats()
        except RedisError:
            return Readiness(redis=False, workers=0, site=False, contexts=0, capacity=0)
        contexts, capacity = sum(beat.tabs for beat in beats), sum(beat.capacity for beat in beats)
        site_up, version = any(beat.site_up for beat in beats), self._published[1].listings_version
        return Readiness(True, len(beats), site_up, contexts, capacity, version)

    def published_rules(self) -> SiteRules:
        """The site's own, as the workers last saw them."""
        with suppress(RedisError):
            self._recent_beats()
        return self._published[1]

    def robots(self) -> str:
        order = RobotsOrder(id=uuid.uuid4().hex)
        try:
            if not (beats := self._beats()):
                raise BrowserUnavailableError("no worker is running")
            return self._call(messages.ROBOTS_TASK, beats[0].worker, order.id, order, _STEP_LIMIT_S).decode()
        except (_WorkerLostError, *_BROKER_ERRORS) as error:
            raise BrowserUnavailableError(str(error)) from error

    def picture(self, scene: str, whole_page: bool = False) -> Picture | None:
        """Have any worker draw a scene, of any age. None where none can spare the time now."""
        key = f"usher:picture:{blake2b(scene.encode(), digest_size=16).hexdigest()}:{whole_page:d}"
        order = PictureOrder(id=uuid.uuid4().hex, scene=scene, whole_page=whole_page)
        with suppress(_WorkerLostError, *_BROKER_ERRORS):
            drawn = cast(bytes | None, self._redis.get(key))
            if not drawn and scene and (beats := self._beats()):
                worker = random.choice(beats).worker
                if drawn := self._call(messages.PICTURE_TASK, worker, order.id, order, _PICTURE_LIMIT_S):
                    self._redis.set(key, drawn, ex=_PICTURE_KEPT_S)
            return Picture.model_validate_json(drawn) if drawn else None
        return None

    def close(self) -> None:
        self._celery.close()
        self._redis.close()

    def run(self, step: Step, epoch: int) -> StepResult:
        """Find a worker. A step with a permit, or that may have changed the site, is never repeated."""
        deadline = time.monotonic() + self.patience_s
        while True:
            try:
                workers = self._workers_for(step, epoch)
            except RedisError as error:
                workers, why = [], f"Redis does not answer: {error}"
            else:
                why = "no worker is running"
            try:
                if workers:
                    return self._offer(step, workers)
            except (_WorkerLostError, *_BROKER_ERRORS) as error:
                why, self._live = str(error), []
                untouched = self._withdraw(step)
                if step.permit or (step.action and (step.lesson or not untouched)):
                    raise BrowserUnavailableError(why) from error
            if time.monotonic() > deadline:
                raise BrowserUnavailableError(why)
            time.sleep(_POLL_S)

    def _workers_for(self, step: Step, epoch: int) -> list[str]:
        """Claim the conversation for this step, and list the workers to try: its own, then the emptiest."""
        if not self._claim([messages.claim_key(step.conversation)], [epoch, step.id, _CLAIM_KEPT_S]):
            raise SupersededError(f"epoch {epoch} no longer owns this conversation")
        beats = list(self._recent_beats())
        # Beats lag behind a burst of new conversations, so loads that are close count as equal.
        beats.sort(
            key=lambda beat: (
                beat.worker != step.session.worker,
                (beat.tabs + random.uniform(0, 4)) / beat.capacity,
            )
        )
        return [beat.worker for beat in beats]

    def _offer(self, step: Step, workers: list[str]) -> StepResult:
        for worker in workers:
            reply = self._call(messages.STEP_TASK, worker, step.id, step, _STEP_LIMIT_S)
            result = StepResult.model_validate_json(reply)
            if result.problem == "size":
                raise PageTooLargeError(result.detail)
            if result.problem == "site":
                raise BrowserUnavailableError(result.detail)
            if result.problem in ("browser", "withdrawn"):
                raise _WorkerLostError(result.detail)
            if not result.problem:
                return result
        raise BrowsersBusyError("every browser is in use")

    def _withdraw(self, step: Step) -> bool:
        """Whether it is certain to have changed nothing. A worker that was only frozen drops it on waking."""
        with suppress(RedisError):
            return bool(self._take_back([messages.claim_key(step.conversation)], [step.id]))
        return False

    def _call(self, task: str, worker: str, request: str, body: Message, limit_s: float) -> bytes:
        self._celery.send_task(task, [body.model_dump_json()], queue=messages.queue_name(worker))
        deadline = time.monotonic() + limit_s
        while time.monotonic() < deadline:
            if reply := self._redis.blpop([messages.reply_key(worker, request)], _POLL_S):
                return cast(tuple[bytes, bytes], reply)[1]
            if not self._redis.exists(messages.beat_key(worker)):
                raise _WorkerLostError("the worker stopped")
        raise _WorkerLostError(f"the worker did not answer within {limit_s:g} s")

    def _recent_beats(self) -> list[Beat]:
        is_recent = self._live and time.monotonic() - self._beats_read_at < messages.BEAT_EVERY_S
        return self._live if is_recent else self._beats()

    def _beats(self) -> list[Beat]:
        workers = [name.decode() for name in cast(set[bytes], self._redis.smembers(messages.WORKERS_KEY))]
        beats = cast(list[bytes | None], self._redis.mget(map(messages.beat_key, workers))) if workers else []
        for worker, beat in zip(workers, beats, strict=True):
            if beat is None:  # one that was only slow signs in again with its next beat
                self._redis.srem(messages.WORKERS_KEY, worker)
                self._redis.expire(messages.queue_name(worker), _CLAIM_KEPT_S)
        live = self._live = [Beat.model_validate_json(beat) for beat in beats if beat]
        self._note_rules({beat.rules for beat in live if beat.site_up})
        return live

    def _note_rules(self, digests: set[str]) -> None:
        """Workers notice a change one by one, so the known rules stand until none has them."""
        if digests and self._published[0] not in digests:
            digest = min(digests)
            if text := cast(bytes | None, self._redis.get(messages.rules_key(digest))):
                self._published = digest, SiteRules.loads(text)
        self._beats_read_at = time.monotonic()


class RemoteBrowser:
    """A Browser on whichever worker is alive. Store `session` after every call.

    `scene` is the page as the last call left it, and `used_scene` shows the element that the call
    used, highlighted (empty where it used none). `BrowserPool.picture` draws either, now or later.
    """

    def __init__(
        self, pool: BrowserPool, conversation: str, epoch: int, session: Session, rules: SiteRules
    ) -> None:
        self._pool, self._conversation, self._epoch, self._session = pool, conversation, epoch, session
        self._given, self._given_json = rules, "" if rules == NO_RULES else rules.dumps()
        self.secrets: set[str] = set()
        self.scene = ""
        self.used_scene = ""
        self.is_lesson = False  # then nothing is denied, and `sent` has the last call's requests
        self.sent: tuple[Sent, ...] = ()
        self.before_step: Callable[[], None] = lambda: None  # may raise BrowsersBusyError

    @property
    def session(self) -> dict[str, Any]:
        return self._session.model_dump(mode="json")

    def observe(self) -> Page:
        return self._step()

    def act(self, action: Action, permit: Permit | Form | None = None) -> Page:
        if isinstance(permit, Form):  # as assistants written for the first release permit a purchase
            permit = Permit("purchase", permit)
        if action.secret:
            self.secrets.add(action.text)
        return self._step(action=action, permit=permit)

    def open(self, url: str) -> Page:
        return self._step(url=url)

    def rules(self) -> SiteRules:
        return self._given.joined(self._pool.published_rules())

    def robots(self) -> str:
        return self._pool.robots()

    def release(self) -> None:
        """A later call takes up the session in another tab."""
        self._pool.release(self._conversation, self._session.worker)

    def _step(self, action: Action | None = None, permit: Permit | None = None, url: str = "") -> Page:
        self.before_step()
        step = Step(
            id=uuid.uuid4().hex,
            conversation=self._conversation,
            session=self._session,
            action=action,
            permit=permit,
            url=url,
            rules=self._given_json,
            secrets=tuple(self.secrets),
            lesson=self.is_lesson,
        )
        result = self._pool.run(step, self._epoch)
        self._session, self.scene, self.used_scene = result.session, result.scene, result.used_scene
        self.sent = result.sent
        return page_from_json(result.page)
