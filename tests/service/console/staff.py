"""An operator at the console over HTTP, and a browserless scripted assistant for them to work with."""

import json
from functools import partial

from selectolax.lexbor import LexborHTMLParser

from policy.assistant import Reply, Tools
from policy.language.tagged import Span, Tagged
from service.console import job_runner
from service.console.accounts import Accounts
from tests.service.local import LocalService
from tests.service.scripted import ScriptedAssistant, ScriptedDialogue
from tests.support.chat import Chat
from tests.support.waiting import wait_until

PASSWORD = "correct horse battery"
IN_PLACE = {"X-Requested-With": "fetch"}


class PlainDialogue(ScriptedDialogue):
    def hear(self, message, replies_seen=None):
        if isinstance(message, str) and (start := message.find("Heat")) >= 0:
            message = Tagged(message, (Span("movie", start, start + 4),))
        return super().hear(message, replies_seen)

    def step(self, tools, choice=None):
        if self.state["text"] == "blurb" and not choice:
            return self._say("not_understood", Reply("Sorry?", ({"act": "not_understood"},)))
        return super().step(Tools(None, None), choice)

    def _buy(self, ledger):
        return True


class PlainAssistant(ScriptedAssistant):
    uses_browser = False

    def open(self, state):
        return PlainDialogue(self, state)


def load(name, folder, surroundings, corpus=None):
    if folder and not (folder / "voice.json").exists():
        raise ValueError("it has no voice")
    return PlainAssistant(json.loads((folder / "voice.json").read_text()) if folder else "You said")


def model_folder(folder, voice):
    folder.mkdir()
    (folder / "policy.safetensors").write_bytes(b"weights")
    if voice:
        (folder / "voice.json").write_text(json.dumps(voice))
    return folder


class Office(LocalService):
    def __init__(self, **settings):
        super().__init__(load, **settings)
        self.console = self.app.extensions["usher.console"]

    def staff(self, name="ada"):
        accounts = Accounts(self.services.store.database)
        if name not in [operator.name for operator in accounts.all()]:
            accounts.add(name, PASSWORD)
        return Staff(self).sign_in(name)

    def customer(self, *messages, token=None):
        chat = Chat(self.url, token).connect()
        self._clients.append(chat)
        chat.wait_for(type="bot")
        for text in messages:
            chat.say(text)
        return chat


class Staff:
    def __init__(self, office):
        self.office, self.http, self.csrf = office, office.app.test_client(), ""

    def door(self, path, **fields):
        csrf = self.page(path).css_first("[name=csrf]").attributes["value"]
        return self.http.post(path, data={"csrf": csrf, **fields})

    def sign_in(self, name):
        assert self.door("/console/login", name=name, password=PASSWORD).status_code == 303
        self.csrf = self.page("/console/").body.attributes["data-csrf"]
        return self

    @property
    def cookie(self):
        name = self.office.console.cookie
        return f"{name}={self.http.get_cookie(name).value}"

    def page(self, path, **query):
        response = self.http.get(path, query_string=query or None)
        assert response.status_code == 200, response.text
        return LexborHTMLParser(response.text)

    def text(self, path, selector="main", **query):
        return " ".join(self.page(path, **query).css_first(selector).text(separator=" ").split())

    def send(self, path, **fields):
        return self.http.post(path, data={"csrf": self.csrf, **fields}, headers=IN_PLACE)

    def do(self, path, **fields):
        response = self.send(path, **fields)
        assert response.status_code == 200, response.text
        return response.headers.get("Location")

    def refused(self, path, **fields):
        response = self.send(path, **fields)
        assert 400 <= response.status_code < 500
        return response.text

    def listed(self, **query):
        return [entry.id.removeprefix("entry-") for entry in self.page("/console/", **query).css(".entry")]

    def step(self, path):
        return self.page(path).css_first("[name=step]").attributes["value"]

    def teach(self, **fields):
        path = self.do("/console/teach", **{"model": "default", **fields})
        wait_until(lambda: "Hello" in self.text(path, "#transcript"))
        return path

    def pick(self, path, token, rating):
        return self.do(f"{path}/pick", choice=choice(token), rating=rating, step=self.step(path))


def choice(*tokens):
    return json.dumps({"tokens": tokens})


def at(chat):
    return f"/console/conversations/{chat.id}"


def run_jobs_here(office, monkeypatch, load=load):
    """In place of a process of their own, which would load the real assistant."""
    monkeypatch.setattr(job_runner, "load_model", lambda settings, folder: load("cinema", folder, None))
    runner = partial(job_runner.JobRunner, office.services.store)
    monkeypatch.setattr(office.console.jobs, "launch", lambda job, settings: runner(settings).run(job))
