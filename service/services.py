"""The parts of one running instance, wired together."""

import threading
from collections.abc import Callable

from sqlalchemy.exc import SQLAlchemyError

from service.assistants import Assistants, Loader
from service.background import repeat
from service.changes import Changes
from service.feed import Feed
from service.order_news import ROUND_SECONDS, OrderNews
from service.rehearsals import Rehearsals
from service.runner.desk import Desk
from service.runner.leased import Resources
from service.runner.runner import Runner
from service.settings import Settings
from service.store import open_store
from service.store.profiles import Profiles
from service.survey import Surveyor
from worker import broker
from worker.client import BrowserPool


class Services:
    def __init__(self, settings: Settings, load: Loader) -> None:
        self.settings = settings
        self.draining = False
        self.stopped = threading.Event()
        # Whether an operator is in the console, on any instance. The console replaces it.
        self.anyone_there: Callable[[], bool] = lambda: False
        self.redis = broker.connect(settings.redis_url)
        self.store = open_store(settings)
        self.browsers = BrowserPool(settings.redis_url, patience_s=5)
        self.changes = Changes(self.store.log, self.redis, self.stopped)
        self.feed = Feed(self.store.log)
        profiles = Profiles(self.store.database, settings.site_url)
        self.surveyor = Surveyor(settings, self.browsers, self.redis, profiles, self.stopped)
        self.assistants = Assistants(settings, load, self.surveyor)
        self.rehearsals = Rehearsals(settings, self.assistants, self.redis)
        resources = Resources(
            settings, self.store, self.assistants, self.browsers, lambda: self.anyone_there()
        )
        self.runner = Runner(resources)
        self.desk = Desk(resources, self.runner)

    def start(self) -> None:
        self.changes.subscribe(self.feed.deliver)
        self.changes.start()
        self.runner.start()
        repeat("models", self.assistants.keep_fresh, 0.5, self.stopped)
        repeat("programme", self.surveyor.sync, 1, self.stopped)
        repeat("rehearsals", self.rehearsals.run_if_due, 2, self.stopped)
        repeat("crawl", self.assistants.crawl_if_due, 0.25, self.stopped)
        repeat("wizards", self.desk.end_deserted_wizard_chats, 60, self.stopped)
        repeat("holds", self.desk.release_lapsed, 2, self.stopped)
        if self.settings.watch_orders:
            repeat("orders", OrderNews(self.store, self.settings).check, ROUND_SECONDS, self.stopped)

    def stop(self, seconds: float | None = None) -> None:
        self.draining = True
        self.runner.drain(self.settings.drain_seconds if seconds is None else seconds)
        self.feed.deliver_all()
        self.stopped.set()

    def problems(self) -> list[str]:
        """What keeps this instance from serving."""
        found = ["shutting down"] if self.draining else []
        try:
            self.store.check()
        except SQLAlchemyError:
            found.append("the database does not answer, or takes no writes")
        if self.assistants.problem:
            found.append(self.assistants.problem)
        workers = self.browsers.readiness()
        if not workers.redis:
            found.append("Redis does not answer")
        elif self.assistants.uses_browser and not workers.ready:
            found.append("the site does not answer" if workers.workers else "no worker is running")
        return found
