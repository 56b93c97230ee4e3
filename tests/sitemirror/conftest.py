import datetime as dt
import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from sitemirror.app import create_app
from sitemirror.cinema import Cinema
from sitemirror.settings import SiteSettings
from tests.sitemirror.staff import Staff
from tests.sitemirror.visitor import ROWS, csv_of, read
from tests.support.tls import self_signed
from usher.launcher.network import free_port

NOW = dt.datetime(2027, 3, 3, 19, 10, tzinfo=dt.UTC)  # 13:10 in Chicago


@pytest.fixture
def database_url(request, tmp_path):
    on_postgres = getattr(request, "param", "sqlite") == "postgres"
    return request.getfixturevalue("postgres_url") if on_postgres else f"sqlite:///{tmp_path}/site.db"


@pytest.fixture
def settings(database_url):
    offset = (NOW - dt.datetime.now(dt.UTC)).total_seconds()
    return SiteSettings(
        database_url, timezone="America/Chicago", clock_offset=offset, staff_password="open sesame"
    )


@pytest.fixture
def cinema(settings):
    cinema = Cinema(settings)
    cinema.publish(cinema.editions.stage(read(csv_of(*ROWS)), "march.csv"))
    yield cinema
    cinema.close()


@pytest.fixture
def sell(cinema):
    """Replace the listings; returns what that did to orders."""
    return lambda *rows: cinema.publish(cinema.editions.stage(read(csv_of(*rows)), "new.csv"))


@pytest.fixture
def evening(cinema):
    """Tonight's showing with five seats."""
    return cinema.site().showings("Amélie", "Roxy")[0]


@pytest.fixture
def app(cinema):
    return create_app(cinema.settings)


@pytest.fixture
def staff(app):
    return Staff(app)


class Inbox(list):
    refusal = ""

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def mail_server(**options):
    inbox = Inbox()
    server = Controller(inbox, "127.0.0.1", free_port(), server_hostname="localhost", **options)
    server.start()
    inbox.url = f"smtp://127.0.0.1:{server.port}"
    try:
        yield inbox
    finally:
        server.stop()


@pytest.fixture
def inbox():
    with mail_server() as inbox:
        yield inbox


@pytest.fixture
def starttls_inbox(tmp_path):
    """It takes nothing before STARTTLS and a sign-in, and lists the sign-ins."""

    def sign_in(server, session, envelope, mechanism, given):
        inbox.sign_ins.append(tuple(given))
        return AuthResult(success=True)

    certificate, key = self_signed(tmp_path, "IP:127.0.0.1")
    (context := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)).load_cert_chain(certificate, key)
    strict = {"require_starttls": True, "auth_required": True}
    with mail_server(tls_context=context, authenticator=sign_in, **strict) as inbox:
        inbox.certificate, inbox.sign_ins = certificate, []
        yield inbox
