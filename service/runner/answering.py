"""Takes a conversation's unfinished turns to their end, waiting out whatever is down or busy."""

import logging
import threading
import time

from sqlalchemy.exc import SQLAlchemyError

from service import metrics
from service.assistants import NotReadyError
from service.runner import entries
from service.runner.leased import InterruptedStepError, LeasedConversation
from service.runner.line import CHECKING_OUT, Line
from service.store.records import LeaseLostError, PendingMessage, UnknownConversationError
from worker.client import BrowsersBusyError
from worker.page import BrowserUnavailableError

RETRY_SECONDS = 0.25
UNTOLD_SECONDS = 2.0  # in the line, before a customer is told their number
GIVE_UP_SECONDS = 300.0

logger = logging.getLogger(__name__)


class Answering:
    def __init__(self, leased: LeasedConversation, line: Line, stopped: threading.Event) -> None:
        self._leased, self._line, self._stopped = leased, line, stopped
        self._trouble = ""
        leased.before_browsing = lambda: line.enter(leased.id, self._stage, UNTOLD_SECONDS)

    @property
    def _stage(self) -> str:
        stage = self._leased.conversation.stage
        return CHECKING_OUT if stage == "tickets" and self._leased.snapshot.session.get("trail") else stage

    def run(self) -> None:
        try:
            while not self._stopped.is_set() and (turns := self._leased.turns()):
                if self._line.may_try(self._leased.id, UNTOLD_SECONDS):
                    self._try(turns)
        finally:
            self._line.served(self._leased.id)
            self._line.leave(self._leased.id)

    def _try(self, turns: list[PendingMessage]) -> None:
        try:
            self._advance(turns[0])
        except InterruptedStepError:
            pass
        except (BrowserUnavailableError, NotReadyError) as error:
            self._wait_out(error, turns)
            return
        except (LeaseLostError, UnknownConversationError, SQLAlchemyError):
            raise
        except Exception:
            logger.exception("the assistant failed")
            self._leased.apologise(turns[0])
        self._line.served(self._leased.id)

    def _advance(self, turn: PendingMessage) -> None:
        leased = self._leased
        unheard = bool(turn.text) and turn.seq > leased.snapshot.heard_seq
        if not leased.greeted:
            leased.greet(turn)
        elif not unheard and leased.bot_is_due:
            if leased.step(turn).reply:
                seconds = time.time() - turn.at
                metrics.TURN_SECONDS.observe(seconds)
                logger.info("turn answered", extra={"fields": {"seconds": round(seconds, 3)}})
        elif leased.recovery.comes_first():
            leased.step(None)
        elif unheard:
            leased.hear(turn, turn.text)
        else:
            with leased.edit() as edit:
                if not leased.bot_is_due:  # it may just have been handed back
                    edit.finish(turn)

    def _wait_out(self, error: Exception, turns: list[PendingMessage]) -> None:
        leased, turn = self._leased, turns[0]
        self._line.leave(leased.id)
        metrics.RETRIES.inc()
        if str(error) != self._trouble:
            self._trouble = str(error)
            logger.warning("waiting: %s", error)
        if isinstance(error, BrowsersBusyError) and leased.id not in self._line:
            place = self._line.join(leased.id, self._stage)
            with leased.edit() as edit:
                edit.append(entries.notice("queued", place=place))
        if turn.at < time.time() - GIVE_UP_SECONDS:
            leased.apologise(turn)
        elif len(turns) > 1 and self._may_yield(turn):
            with leased.edit() as edit:
                edit.finish(turn)
        self._stopped.wait(RETRY_SECONDS)
        leased.refresh()

    def _may_yield(self, turn: PendingMessage) -> bool:
        """Work that nobody awaits gives way to a newer message, which may need no browser."""
        leased = self._leased
        heard = leased.greeted and (not turn.text or turn.seq <= leased.snapshot.heard_seq)
        return turn.message_id is None and heard and not leased.recovery.must_go_on()
