"""The trained policy on real processes, which die, fill up and change their prices under it."""

import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import psutil
import pytest

from service.client import ChatClient
from service.settings import Settings
from service.store import Store
from tests.service.holding_proxy import HoldingProxy
from tests.service.local import acts, of_type
from tests.support import listings
from tests.support.instance import Instance, usher
from tests.support.servers import USHER, Process
from tests.support.waiting import wait_until
from usher.launcher.network import free_port
from worker.client import BrowserPool

CONTEXTS = 3
LAST_SEATS = "Jaws,thriller,Harbour Picturehouse,Portland,2027-04-08,22:40,11.50,2\r\n"


@dataclass
class Stack:
    up: Instance
    site: Process
    proxy: HoldingProxy
    store: Store
    browsers: BrowserPool

    def new_orders(self, known):
        return [order for order in self.up.orders() if order not in known]


def write_listings(folder, price="11.50"):
    path = listings.write_listings(folder / "listings.csv", price=price)
    path.write_bytes(path.read_bytes() + LAST_SEATS.encode())
    return path


def import_listings(folder, price):
    result = usher(
        "listings", "import", write_listings(folder, price), "--data-dir", folder / "data", "--yes"
    )
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """`usher up`, whose workers reach a site of the test's own through the holding proxy."""
    folder, port = tmp_path_factory.mktemp("crashes"), free_port()
    clock = {"USHER_TIMEZONE": "UTC"}
    offset = (datetime.fromisoformat(f"{listings.NOW}Z") - datetime.now(UTC)).total_seconds()
    site_settings = {"USHER_DATA_DIR": folder / "data", "USHER_CLOCK_OFFSET": offset, **clock}
    migrated = usher("migrate", "--listings", write_listings(folder), **site_settings)
    assert migrated.returncode == 0, migrated.stderr
    with (
        Process([*USHER, "run", "site", "--site-port", port], **site_settings) as site,
        HoldingProxy(port) as proxy,
        Instance(
            folder, "--site-url", proxy.url, "--now", listings.NOW, USHER_MAX_CONTEXTS=CONTEXTS, **clock
        ) as up,
    ):
        yield Stack(
            up, site, proxy, Store(Settings(data_dir=up.data_dir).store_url), BrowserPool(up.redis_url)
        )


@pytest.fixture
def customer(stack):
    """Opens a chat and takes it to the summary."""
    stack.up.wait_until_ready()
    chats = []

    def customer(wish=listings.WISH):
        chats.append(chat := ChatClient(stack.up.url, timeout=120))
        if wish:
            assert "confirm" in acts(chat.say(wish)), chat.events
        return chat

    yield customer
    for chat in chats:
        chat.close()
        stack.browsers.release(chat.id)


def orders_in(replies, name):
    return [act["order"] for reply in replies for act in reply["acts"] if act["act"] == name]


def consent_and_hold(stack, chat, after_site):
    hold = stack.proxy.hold_next_purchase(after_site)
    message = chat.send("Yes, please.")
    assert hold.reached.wait(60), chat.events
    return hold, message


def strike(stack, victim, worker):
    """The worker has been paused, and goes on unless it is the one to stay frozen."""
    if victim == "chromium":
        for process in psutil.Process(worker).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "chrom" in process.name() or "headless" in process.name():
                    process.kill()
    elif victim == "site":
        stack.site.kill()
    elif victim != "frozen worker":
        stack.up.signal(victim)
    if victim != "frozen worker":
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)


@pytest.mark.parametrize("victim", ["worker", "chromium", "frozen worker", "service", "redis", "site"])
def test_a_crash_at_each_step_of_a_purchase_leaves_exactly_one_order(stack, customer, victim):
    """One crash meets three customers: sold but unanswered, sent but not sold, agreed but not yet sent."""
    known = stack.up.orders()
    chats = sold, sent, agreed = [customer(listings.WISH.replace("2", count, 1)) for count in "234"]
    holds, messages = zip(
        consent_and_hold(stack, sold, True), consent_and_hold(stack, sent, False), strict=True
    )
    (worker,) = stack.up.signal("worker", signal.SIGSTOP)  # the guard looks at the page before it commits
    messages += (agreed.send("Yes, please."),)
    wait_until(lambda: stack.store.log.snapshot(agreed.id).owes_reply)

    strike(stack, victim, worker)
    for hold in holds:
        hold.released.set()
        assert hold.over.wait(60)
    if victim == "site":
        wait_until(lambda: not stack.browsers.readiness().site)  # so all three have to wait it out
        stack.site.start()

    for chat, message in zip(chats, messages, strict=True):
        # On a slow machine the `idle` may come first, so wait for the work itself.
        chat.replies_to(message)
        wait_until(lambda chat=chat: not stack.store.log.turns(chat.id), 180)
        last = stack.store.log.events(chat.id, public=True)[-1]
        chat.wait_for(lambda event, last=last: event["seq"] == last.seq)
    told = [orders_in(of_type(chat, "bot"), "booked") for chat in chats]
    placed = sorted(stack.new_orders(known), key=lambda order: order["tickets"])
    assert [order["tickets"] for order in placed] == [2, 3, 4], [of_type(chat, "bot")[-1] for chat in chats]
    assert told == [[order] for order in placed]
    for chat in chats:
        kinds = [event.type for event in stack.store.log.events(chat.id)]
        assert [kinds.count(kind) for kind in ("user", "heard", "idle")] == [2, 2, 2]


def test_two_customers_racing_for_the_last_seats_get_one_order_and_one_honest_answer(stack, customer):
    known = stack.up.orders()
    chats = [customer("2 tickets for Jaws at Harbour Picturehouse on April 8 at 10:40 pm") for _ in range(2)]
    holds, messages = zip(*(consent_and_hold(stack, chat, False) for chat in chats), strict=True)
    for hold in holds:
        hold.released.set()
    answers = [acts(chat.replies_to(message)) for chat, message in zip(chats, messages, strict=True)]
    loser, winner = sorted(answers, key=lambda said: "booked" in said)
    assert "booked" in winner and "booked" not in loser and "unavailable" in loser
    assert len(stack.new_orders(known)) == 1


def test_customers_queue_while_every_browser_is_busy(stack, customer):
    buyers = [customer() for _ in range(CONTEXTS)]
    holds = [consent_and_hold(stack, buyer, False)[0] for buyer in buyers]
    latecomer = customer(wish="")
    message = latecomer.send(listings.WISH)
    assert "queue" in latecomer.wait_for(lambda event: event.get("kind") == "queued")["text"]
    for hold in holds:
        hold.released.set()
    assert "confirm" in acts(latecomer.replies_to(message))


def test_a_conversation_that_gave_its_browser_back_still_buys(stack, customer):
    wait_until(lambda: stack.browsers.readiness().contexts == 0)
    chat = customer()
    wait_until(lambda: stack.browsers.readiness().contexts == 1)
    stack.browsers.release(chat.id)
    wait_until(lambda: stack.browsers.readiness().contexts == 0)
    (order,) = orders_in(chat.say("Yes, please."), "booked")
    assert order in stack.up.orders()


def test_a_price_that_changes_after_the_summary_gets_a_new_summary(stack, customer):
    known, chat = stack.up.orders(), customer()
    import_listings(stack.up.data_dir.parent, "14.00")
    assert [order["total"] for order in orders_in(chat.say("Yes, please."), "confirm")] == ["28.00"]
    assert stack.new_orders(known) == []
    assert [order["total"] for order in orders_in(chat.say("Yes, please."), "booked")] == ["28.00"]
