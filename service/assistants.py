"""The models that are in use, each loaded once and acquainted with the site."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from policy.assistant import Assistant, Surroundings
from service.settings import Settings
from service.survey import RETRY_SECONDS, ProgrammeUser, Surveyor
from worker.page import BrowserUnavailableError

Loader = Callable[[str, Path | None, Surroundings, Path | None], Assistant]
KEPT = 4

logger = logging.getLogger(__name__)


class NotReadyError(Exception):
    """The model has not yet been able to look at the site."""


class ModelSource(Protocol):
    def live(self) -> str:
        """The model that new conversations get."""

    def folder(self, name: str) -> Path | None:
        """Where it lies; None for the configured or shipped one."""


class _OnlyShipped:
    def live(self) -> str:
        return "shipped"

    def folder(self, name: str) -> Path | None:
        return None


class Assistants:
    def __init__(self, settings: Settings, load: Loader, surveyor: Surveyor) -> None:
        self._settings, self._load, self.surveyor = settings, load, surveyor
        self.source: ModelSource = _OnlyShipped()
        self._failure = self._live = ""
        self._ready: dict[str, Assistant] = {}
        self._unsurveyed: dict[str, Assistant] = {}
        self._used_at: dict[str, float] = {}
        self._survey_due = time.monotonic() + settings.survey_seconds
        self._loading = threading.Lock()

    @property
    def problem(self) -> str:
        """Why no model can serve; empty once one can."""
        return "" if self._ready else self._failure or "the model is loading"

    @property
    def uses_browser(self) -> bool:
        loaded = [*self._ready.values(), *self._unsurveyed.values()]
        return loaded[0].uses_browser if loaded else self._settings.assistant == "cinema"

    def get(self, name: str | None = None) -> Assistant:
        """That model, or the live one. The first call loads it, and may raise NotReadyError."""
        self.surveyor.note_chat()
        return self._get(name or self.source.live())

    def keep_fresh(self) -> None:
        """Have the live model ready before a customer needs it, and every model's programme current."""
        try:
            self._live = self.source.live()
            self._get(self._live)
        except Exception as error:
            if self._failure != str(error):
                self._failure = str(error)
                explained = isinstance(error, NotReadyError | ValueError | OSError)
                logger.warning("the live model is not ready: %s", error, exc_info=not explained)
            return
        for assistant in list(self._ready.values()):
            self._share_programme(assistant)
        if time.monotonic() > self._survey_due:
            self._survey_due = time.monotonic() + min(RETRY_SECONDS, self._settings.survey_seconds)
            try:
                for assistant in list(self._ready.values()):
                    self._let_survey(assistant)
            except NotReadyError as error:
                logger.warning("keeping the last survey: %s", error)
            else:
                self._survey_due = time.monotonic() + self._settings.survey_seconds

    def crawl_if_due(self) -> None:
        if reader := self.reader:
            self.surveyor.crawl_if_due(reader)

    @property
    def reader(self) -> ProgrammeUser | None:
        """The live model, once it is loaded, if it reads programmes."""
        assistant = self._ready.get(self._live) or self._unsurveyed.get(self._live)
        return assistant if isinstance(assistant, ProgrammeUser) else None

    def _get(self, name: str) -> Assistant:
        self._used_at[name] = time.monotonic()
        if not (assistant := self._ready.get(name)):
            with self._loading:
                assistant = self._ready.get(name) or self._prepare(name)
        self._share_programme(assistant)
        return assistant

    def _prepare(self, name: str) -> Assistant:
        settings = self._settings
        if name not in self._unsurveyed:
            folder = self.source.folder(name) or settings.model
            surroundings = Surroundings(settings.now, settings.city)
            self._unsurveyed[name] = self._load(settings.assistant, folder, surroundings, settings.corpus)
        self._share_programme(self._unsurveyed[name])
        self._let_survey(self._unsurveyed[name])
        if len(self._ready) >= KEPT:
            del self._ready[min(self._ready, key=self._used_at.__getitem__)]
        assistant = self._ready[name] = self._unsurveyed[name]
        del self._unsurveyed[name]
        logger.info("model ready", extra={"fields": {"model": name}})
        return assistant

    def _share_programme(self, assistant: Assistant) -> None:
        if isinstance(assistant, ProgrammeUser):
            if (programme := self.surveyor.programme) is None:
                failure = self.surveyor.failure
                raise NotReadyError(
                    f"the site could not be read: {failure}" if failure else "the site is being read"
                )
            assistant.programme = programme

    def _let_survey(self, assistant: Assistant) -> None:
        """An assistant of another domain looks at the site in its own way."""
        try:
            if assistant.uses_browser and not isinstance(assistant, ProgrammeUser):
                with self.surveyor.browser() as browser:
                    assistant.survey(browser)
        except BrowserUnavailableError as error:
            raise NotReadyError(f"the site could not be read: {error}") from error
