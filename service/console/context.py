"""The console's parts on one running instance."""

from flask import current_app

from service.console.accounts import Accounts
from service.console.digests import Digester
from service.console.jobs import Jobs
from service.console.lessons import Lessons
from service.console.registry import Registry
from service.console.site_lesson import SiteLessons
from service.console.site_pages import SitePages
from service.console.studies import Studies
from service.console.suggestions import Suggestions
from service.console.teaching import Classroom
from service.services import Services


class Console:
    def __init__(self, services: Services) -> None:
        self.services, self.settings, self.store = services, services.settings, services.store
        self.database, self.log, self.desk = self.store.database, self.store.log, services.desk
        self.accounts = Accounts(self.database)
        self.digester = Digester(self.store, self.settings.timezone)
        self.registry = Registry(self.database, self.settings)
        self.jobs = Jobs(self.database)
        self.studies = Studies(self.database)
        self.lessons = Lessons(self.store, self.settings.assistant)
        self.suggestions = Suggestions(self.store)
        self.site_lessons = SiteLessons(services)
        self.classroom = Classroom(services, self.lessons)
        self.site_pages = SitePages(services.surveyor, services.redis, self.settings.site_url)
        # Cookies ignore ports, so two deployments on one host need two names.
        self.cookie = f"usher_console_{self.store.secret('cookie name')[:8]}"


def console() -> Console:
    current: Console = current_app.extensions["usher.console"]
    return current
