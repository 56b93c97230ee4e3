import json
import re
import time

import pytest
import websocket
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

from service.console.tables import operator_sessions, operators
from service.store.schema import metadata
from tests.service.console.staff import IN_PLACE, PASSWORD, Staff, at
from tests.support.waiting import wait_until

# Anything else that the application serves must refuse a stranger.
PUBLIC = {
    "/",
    "/embed.js",
    "/healthz",
    "/readyz",
    "/static/<path:filename>",
    "/console/static/<path:filename>",
    "/console/login",
}


class Socket:
    def __init__(self, office, auth, namespace="/console", **options):
        self.namespace = namespace
        address = f"{office.url.replace('http', 'ws')}/socket.io/?EIO=4&transport=websocket"
        self.wire = websocket.create_connection(address, timeout=30, **options)
        self.wire.recv()
        self.wire.send(f"40{namespace},{json.dumps(auth)}")
        self.admitted = self.until("40", "44").startswith("40")

    def until(self, *starts):
        while not (packet := self.wire.recv()).startswith(starts):
            assert packet, "the server hung up"
        return packet

    def calling(self):
        """As of the next news."""
        return json.loads(self.until("42").partition(",")[2])[1]["calling"]

    def emit(self, *event):
        self.wire.send(f"42{self.namespace},1{json.dumps(event)}")

    def ask(self, *event):
        self.emit(*event)
        return json.loads(self.until("43").partition(",1")[2])[0]


def routes(office, conversation_id):
    for rule in office.app.url_map.iter_rules():
        if rule.rule not in PUBLIC:
            path = rule.rule.replace("<conversation_id>", conversation_id)
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, re.sub(r"<[^>]+>", "1", path)


def test_every_route_refuses_strangers_and_other_customers(office):
    ada, victim, other = office.staff(), office.customer("my secret"), office.customer("hi")
    before = office.log.get(victim.id)
    tried = list(routes(office, victim.id))
    assert len(tried) > 40
    for token in ("", other.token):
        client = office.app.test_client()
        client.set_cookie(office.console.cookie, token)
        headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": "203.0.113.9"}
        for method, path in tried:
            form = {"csrf": ada.csrf, "token": token}
            response = client.open(path, method=method, headers=headers, data=form)
            to_login = response.status_code == 302 and response.location.split("?")[0] == "/console/login"
            assert to_login or response.status_code in (401, 403, 404), (method, path)
            assert "secret" not in response.text
    assert office.log.get(victim.id) == before
    assert "my secret" in ada.text(at(victim))


def test_every_form_needs_the_sessions_own_csrf_token(office):
    ada, bob, chat = office.staff(), office.staff("bob"), office.customer("hi")
    forms = [path for method, path in routes(office, chat.id) if method == "POST" and "/console/" in path]
    for path in [*forms, "/console/login"]:
        for csrf in ("", bob.csrf, "é"):
            assert ada.http.post(path, data={"csrf": csrf}).status_code == 403, path
        elsewhere = {"Origin": "http://elsewhere.test"}
        assert ada.http.post(path, data={"csrf": ada.csrf}, headers=elsewhere).status_code == 403, path


def test_every_socket_event_is_closed_to_strangers_and_other_customers(office):
    ada, victim, other = office.staff(), office.customer("my secret"), office.customer("hi")
    before = office.log.get(victim.id)
    handlers = office.app.extensions["socketio"].server.handlers
    assert {"/chat", "/console"} <= set(handlers)
    aimed = {"id": victim.id, "session_id": victim.id, "text": "x", "message": "x", "stars": 1}
    for auth in ({}, {"token": other.token}, {"csrf": ada.csrf}):
        for namespace, events in handlers.items():
            socket = Socket(office, auth, namespace, cookie=f"{office.console.cookie}={other.token}")
            assert socket.admitted == (namespace == "/chat")
            for event in set(events) - {"connect", "disconnect"}:
                (socket.ask if socket.admitted else socket.emit)(event, aimed)
            socket.wire.close()
    assert office.log.get(victim.id) == before
    assert not office.console.accounts.anyone_present()
    assert not Socket(office, {"csrf": "wrong"}, cookie=ada.cookie).admitted


@pytest.mark.parametrize("ending", ["logout", "disable", "reset", "expiry"])
def test_an_ended_session_closes_its_sockets_on_every_instance(open_office, ending):
    here, there = open_office(), open_office()
    ada = here.staff()
    socket = Socket(there, {"csrf": ada.csrf}, cookie=ada.cookie)
    assert socket.calling() == []
    if ending == "logout":
        ada.do("/console/logout")
    elif ending == "disable":
        here.console.accounts.disable("ada")
    elif ending == "reset":
        here.console.accounts.reset("ada", "another long password")
    else:
        with here.console.database.write() as connection:
            connection.execute(update(operator_sessions).values(expires_at=time.time() - 1))
    assert socket.until("41").startswith("41/console")
    assert ada.http.get("/console/", headers=IN_PLACE).status_code == 401


def test_the_socket_tells_of_calls_and_keeps_holds(open_office):
    here, there = open_office(contact="555 0100"), open_office()
    assert "555 0100" in here.customer().say("human").text
    ada, chat = there.staff(), here.customer("hi")
    socket = Socket(there, {"csrf": ada.csrf}, cookie=ada.cookie)
    assert len(socket.calling()) == 1
    assert "555 0100" not in chat.say("human").text
    wait_until(lambda: chat.id in socket.calling())
    ada.do(f"{at(chat)}/hold")
    until = here.log.get(chat.id).held_until
    wait_until(lambda: chat.id not in socket.calling())
    Socket(here, {"csrf": ada.csrf}, cookie=ada.cookie)
    wait_until(lambda: here.log.get(chat.id).held_until > until)


def test_the_set_up_link_works_once(office):
    accounts, staff = office.console.accounts, Staff(office)
    link, second = accounts.setup_path(), accounts.setup_path()
    assert "differ" in staff.door(link, name="Ada", password=PASSWORD, again="no").text
    assert "10 to 200" in staff.door(link, name="Ada", password="short", again="short").text
    assert staff.door(link, name="Ada", password=PASSWORD, again=PASSWORD).status_code == 303
    assert "ada" in staff.text("/console/", "nav")
    assert staff.http.get(link).status_code == staff.http.get(second).status_code == 404
    assert accounts.setup_path() is None
    with office.console.database.read() as connection:
        assert connection.scalar(select(operators.c.password_hash)).startswith("scrypt:")


def test_guessing_is_throttled_without_locking_out_other_addresses(any_office):
    any_office.console.accounts.add("ada", PASSWORD)
    guesser = Staff(any_office)
    guesser.http.environ_base["REMOTE_ADDR"] = "203.0.113.9"
    for _ in range(5):
        assert guesser.door("/console/login", name="ada", password="wrong").status_code == 422
    assert guesser.door("/console/login", name="ada", password=PASSWORD).status_code == 429
    assert guesser.door("/console/login", name="a\0", password="x").status_code == 422
    Staff(any_office).sign_in("ada")


def test_signing_in_leads_on_to_the_page_that_was_asked_for_if_it_is_the_consoles(office):
    office.console.accounts.add("ada", PASSWORD)
    wanted = f"{at(office.customer('hi'))}?step=3"
    doors = {Staff(office).http.get(wanted).location: wanted}
    for other in ("//elsewhere.test/console/x", "/chat", "/console/x%0D%0ASet-Cookie:a=b"):
        doors[f"/console/login?next={other}"] = "/console/"
    for door, landing in doors.items():
        assert Staff(office).door(door, name="ada", password=PASSWORD).location == landing


def test_the_cookie_is_secure_behind_https(open_office):
    office = open_office(public_url="https://chat.test")
    office.console.accounts.add("ada", PASSWORD)
    cookie = Staff(office).door("/console/login", name="ada", password=PASSWORD).headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("Secure", "HttpOnly", "SameSite=Lax"))


def test_the_migration_matches_the_tables(any_office):
    with any_office.console.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_disabling_a_colleague_frees_their_chats_and_nobody_disables_themselves(office):
    ada, bob, chat = office.staff(), office.staff("bob"), office.customer("human")
    bob.do(f"{at(chat)}/hold")
    assert "Only a colleague" in ada.refused("/console/operators/disable", name=" Ada")
    ada.do("/console/operators/disable", name="bob")
    chat.wait_for(kind="left")
    ada.do("/console/operators/reset", name="bob", password=PASSWORD)
    Staff(office).sign_in("bob")
