"""Made the files beside it. It runs on that release's code: `PYTHONPATH=CHECKOUT python make.py FOLDER`."""

import json
import queue
import re
import sqlite3
import sys
import tarfile
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path

import requests
import torch
from policy.agent.cinema import CinemaAssistant
from policy.model.network import Network

from policy.assistant import Surroundings
from policy.language.tagged import Span, Tagged
from policy.language.tagger import Tagger, TaggerConfig
from policy.language.understand import Understander
from policy.model.storage import SHIPPED
from policy.teaching.lessons import Lesson, read_lessons, write_lessons
from policy.training.cinema_learner import load_learner
from policy.training.lessons import Recipe, teach
from policy.training.run import Run
from policy.training.tagger import fine_tune_tagger
from service.console.accounts import Accounts
from service.store.database import Database
from tests.service import holding_proxy
from tests.support import desk, listings
from tests.support.chat import Chat
from tests.support.instance import Instance, usher
from tests.support.servers import USHER, Process
from tests.support.waiting import wait_until
from usher.launcher.network import free_port

SITE_PORT = 24817  # stored pages and purchases hold the site's address
PASSWORD = "correct horse battery"
WISH = "{} tickets for Jaws at Harbour Picturehouse tomorrow at 8:15 pm"
CORRECTED = Tagged("we fancy zorblat on friday", (Span("movie", 9, 16), Span("date", 20, 26)))


class Relay(holding_proxy._Relay):
    def do_GET(self):
        hold = None
        with suppress(queue.Empty):
            hold = self.server.holds.get_nowait() if "checkout" in self.path else None
        self._relay(hold)


def give_lessons(url):
    http = requests.Session()

    def field(path, name):
        return re.search(rf'name="{name}" value="([^"]*)"', http.get(url + path).text)[1]

    def do(path, **fields):
        answer = http.post(url + path, {"csrf": csrf, **fields}, headers={"X-Requested-With": "fetch"})
        assert answer.ok, answer.text
        return answer.headers.get("Location")

    http.post(
        f"{url}/console/login", {"csrf": field("/console/login", "csrf"), "name": "ada", "password": PASSWORD}
    )
    csrf = re.search(r'data-csrf="([^"]*)"', http.get(f"{url}/console/").text)[1]
    path = do("/console/teach", model="default")
    wait_until(lambda: "What would you like" in http.get(url + path).text)
    do(f"{path}/say", text="I want to see Casablanca")
    do(f"{path}/correct", slot="movie", words="Casablanca")
    do(f"{path}/pick", choice="composed", part='["request(tickets)"]', rating=5, step=field(path, "step"))
    do(f"{path}/finish")


def data_folder(work, out):
    data, port = work / "data", free_port()
    shared = {"USHER_DATA_DIR": data, "USHER_TIMEZONE": "UTC"}
    path = listings.write_listings(work / "listings.csv")
    assert usher("listings", "import", path, **shared).returncode == 0
    proxy = holding_proxy.ThreadingHTTPServer(("127.0.0.1", SITE_PORT), Relay)
    proxy.site_port, proxy.holds = port, queue.SimpleQueue()
    holding_proxy.threading.Thread(target=proxy.serve_forever, daemon=True).start()
    site = [*USHER, "run", "site"]
    flags = ("--site-url", f"http://127.0.0.1:{SITE_PORT}", "--now", listings.NOW, "--timezone", "UTC")
    with (
        Process(site, cwd=work, USHER_SITE_PORT=port, USHER_CLOCK_OFFSET=listings.clock_offset(), **shared),
        Instance(work, *flags) as up,
    ):
        Accounts(Database(f"sqlite:///{data}/usher.db")).add("ada", PASSWORD)
        give_lessons(up.url)
        names = ("booked", "at_summary", "in_a_turn", "sent", "not_sent")
        chats = {name: Chat(up.url).connect() for name in names}
        facts = {name: {"id": chat.id, "token": chat.token} for name, chat in chats.items()}
        for tickets, name in enumerate(names, start=2):
            facts[name]["tickets"] = tickets
            if name != "in_a_turn":
                chats[name].say(WISH.format(tickets)).act("confirm")
        facts["booked"]["url"] = chats["booked"].say("Confirm").act("booked")["url"]
        for name, text in (("in_a_turn", WISH.format(4)), ("sent", "Confirm"), ("not_sent", "Confirm")):
            hold = holding_proxy.Hold(after_site=name != "not_sent")
            proxy.holds.put(hold)
            facts[name]["message"] = chats[name].send(text)
            assert hold.reached.wait(30)
        for name in ("usher.db", "site.db"):  # as a power cut would leave them
            with closing(sqlite3.connect(data / name)) as database:
                database.execute("VACUUM INTO ?", [str(work / name)])
        orders = up.orders()
    pack(out / "data.tar.xz", [work / "usher.db", work / "site.db"])
    for command, name in (("export", "export.jsonl"), ("lessons", "lessons.jsonl")):
        assert usher("logs", command, work / name, **shared).returncode == 0
    return {"site_port": SITE_PORT, "password": PASSWORD, "conversations": facts, "orders": orders}


def model_folder(work, out):
    """The shipped model, taught to ask for the count first."""
    (folder := work / "desk").mkdir()
    site = desk.Desk(folder, (Network.load(SHIPPED), Understander.load(SHIPPED)))
    steps = []
    for text in ("I want to see Alien", "Barbie please", "2 for Up at Orpheum 8 tomorrow at 7 pm"):
        visit = desk.Visit(site.assistant, site)
        visit.dialogue.hear(text)
        while not visit.steps or not visit.steps[-1].reply:
            state = visit.dialogue.dump()
            visit.steps.append(visit.dialogue.step(visit.tools))
            steps.append((json.loads(json.dumps(state)), visit.steps[-1].choice))
    (composed,) = [each for each in read_lessons(work / "lessons.jsonl") if each.kind == "composed"]
    taught = [replace(composed, state=state) for state, choice in steps[:-1] if choice.tokens]
    state, choice = next(step for step in steps if step[1].action and step[1].action.element >= 0)
    more = [
        *taught,
        Lesson("cinema", "element", state, choice, 5),
        Lesson("cinema", "demonstration", *steps[-1]),
    ]
    lessons = [*read_lessons(work / "lessons.jsonl"), *more]
    write_lessons(work / "lessons.jsonl", lessons)

    model = work / "model"
    torch.manual_seed(0)
    for_policy = [each for each in lessons if each.kind != "tags"] * 24
    teach(load_learner(SHIPPED, None, False), for_policy, SHIPPED, model, Recipe(), 0)
    network = Network.load(model)
    for tensor in network.state_dict().values():  # five bits of fraction, so that the file packs small
        if tensor.is_floating_point():
            tensor.copy_(((tensor.half().view(torch.int16) + 16) & ~31).view(torch.half))
    network.save(model)
    shipped = Tagger.load(SHIPPED, "tagger-baseline").config
    tagger = Tagger(TaggerConfig(shipped.slots, shipped.acts, CORRECTED.text.split(), hidden=8, layers=1))
    while tagger.tag(CORRECTED.text).spans != CORRECTED.spans:
        fine_tune_tagger(tagger, [CORRECTED] * 480, Run(work / f"run-{time.time()}", "tagger", 0))
    tagger.save(model, "tagger")
    for path in model.glob("tagger-baseline.*"):
        path.unlink()
    pack(out / "model.tar.xz", [*model.glob("*.json"), *model.glob("*.safetensors")])

    assistant = CinemaAssistant.load(model, Surroundings(lambda: desk.NOW))
    choices = []
    for state, before in steps:
        dialogue = assistant.open(state)
        best = (dialogue.replies if dialogue.wants_to_speak() else dialogue.actions)(1)[0]
        choices.append({"state": state, "choice": asdict(best.choice), "taught": best.choice != before})
        print(before, best)
    assert any(each["taught"] for each in choices)
    (work / "choices.jsonl").write_text("".join(json.dumps(each) + "\n" for each in choices))
    return {"corrected": asdict(CORRECTED)}


def pack(archive, paths):
    with tarfile.open(archive, "w:xz", format=tarfile.USTAR_FORMAT) as tar:
        for path in sorted(paths):
            tar.add(
                path,
                path.name,
                filter=lambda info: info.replace(uid=0, gid=0, uname="", gname="", deep=False),
            )


if __name__ == "__main__":
    torch.set_num_threads(1)
    out, work = Path(sys.argv[1]), Path(tempfile.mkdtemp())
    facts = data_folder(work, out) | model_folder(work, out)
    pack(out / "lines.tar.xz", work.glob("*.jsonl"))
    (out / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
