"""Serves unmodified pretix as a small British cinema. Run it with pretix's Python, a port and a folder.

Beside pretix's own addresses, /orders lists what it sold, and /hold keeps one request waiting for a test.
"""

import json
import os
import sys
import threading
from datetime import datetime, time, timedelta
from socketserver import ThreadingMixIn
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIServer, make_server
from zoneinfo import ZoneInfo

ZONE = "Europe/London"
FILMS = {"local-hero": ("Local Hero", time(18, 30)), "brief": ("Brief Encounter", time(20, 45))}
PRICES = {"Full price": "9.50", "Under 16s": "5.00", "Concession": "7.25"}
SETTINGS = {
    "locale": "en",
    "locales": ["en"],
    "region": "GB",
    "timezone": ZONE,
    "event_list_type": os.environ.get("PRETIX_LISTS", "list"),
    "attendee_names_asked": False,
    "invoice_address_asked": False,
    "order_phone_asked": True,
    "order_phone_required": True,
    "payment_manual__enabled": True,
}


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads, request_queue_size = True, 64


def start(port, folder):
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "pretix.settings",
        "DATA_DIR": folder,
        "PRETIX_PRETIX_URL": f"http://127.0.0.1:{port}",
        "PRETIX_PRETIX_LOGLEVEL": "ERROR",
    }
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from pretix import settings

    settings.MIDDLEWARE.insert(0, "whitenoise.middleware.WhiteNoiseMiddleware")
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    settings.CELERY_BROKER_URL = "memory://"
    settings.DATABASES["default"]["OPTIONS"] = {"timeout": 60, "transaction_mode": "IMMEDIATE"}
    application = get_wsgi_application()
    from django.apps import apps
    from django.conf import settings as live

    # Tables straight from the models: pretix's migrations take minutes.
    live.MIGRATION_MODULES = dict.fromkeys(app.label for app in apps.get_app_configs())
    call_command("migrate", run_syncdb=True, verbosity=0)
    return application


def fill():
    from i18nfield.strings import LazyI18nString
    from pretix.base.models import Organizer
    from pretix.base.settings import GlobalSettingsObject

    GlobalSettingsObject().settings.update_check_perform = False
    today = datetime.now(ZoneInfo(ZONE)).date()
    house = Organizer.objects.create(name="The Lantern", slug="lantern")
    for slug, (title, clock) in FILMS.items():
        starts = [datetime.combine(today + timedelta(ahead), clock, ZoneInfo(ZONE)) for ahead in (1, 2, 3)]
        film = house.events.create(
            name=title, slug=slug, date_from=starts[0], currency="GBP", has_subevents=True, live=True
        )
        film.plugins = "pretix.plugins.manualpayment"
        film.save()
        for owner in (house, film):
            for name, value in SETTINGS.items():
                owner.settings.set(name, value)
        for name in ("public_name", "checkout_description", "email_instructions", "pending_description"):
            film.settings.set(f"payment_manual_{name}", LazyI18nString("At the door"))
        kinds = [
            film.items.create(name=name, default_price=PRICES[name], position=n)
            for n, name in enumerate(PRICES)
        ]
        for moment in starts:
            showing = film.subevents.create(name=title, date_from=moment, active=True, location=house.name)
            showing.quotas.create(event=film, name="House", size=200).items.set(kinds)


def orders():
    from pretix.base.models import Order

    return [
        {"code": each.code, "email": each.email, "total": str(each.total), "status": each.status}
        for each in Order.objects.order_by("pk")
    ]


class Front:
    def __init__(self, pretix):
        self.pretix, self.hold, self.reached, self.released = pretix, {}, threading.Event(), threading.Event()

    def __call__(self, environ, respond):
        from django_scopes import scopes_disabled

        path = environ["PATH_INFO"]
        if path not in ("/orders", "/hold", "/reached", "/release"):
            return self.pass_on(environ, respond)
        if path == "/hold":
            self.hold = dict(parse_qsl(environ["QUERY_STRING"]))
            self.reached, self.released = threading.Event(), threading.Event()
        if path == "/release":
            self.released.set()
        respond("200 OK", [])
        with scopes_disabled():
            return [json.dumps(orders() if path == "/orders" else self.reached.is_set()).encode()]

    def pass_on(self, environ, respond):
        hold = self.hold
        if hold.get("method") != environ["REQUEST_METHOD"] or hold["path"] not in environ["PATH_INFO"]:
            return self.pretix(environ, respond)
        self.hold, answer = {}, self.pretix(environ, respond)
        self.reached.set()
        self.released.wait(60)
        return answer


if __name__ == "__main__":
    sys.path.pop(0)  # this folder has a pretix.py
    application = start(int(sys.argv[1]), sys.argv[2])
    from django_scopes import scopes_disabled

    with scopes_disabled():
        fill()
    make_server("127.0.0.1", int(sys.argv[1]), Front(application), Server).serve_forever()
