"""The client against real Redis, Celery workers and Chromium."""

import io
import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import flask
import psutil
import pytest
from PIL import Image

from tests.support.pages import index_of, use
from tests.support.servers import USHER, Process, RedisServer
from tests.support.waiting import wait_until
from worker.chromium.snapshot import Scene
from worker.client import BrowserPool, BrowsersBusyError, SupersededError
from worker.page import Action, BrowserUnavailableError
from worker.site_rules import WELL_KNOWN, RequestRule, SiteRules

SHOP = """<h1>Shop</h1><form method=post action=/buy><input type=hidden name=key value=k1>
<input name=note aria-label=Note><button>Buy</button></form>
<p style="margin-top: 1500px"><a href=/who>Who</a>"""


class Fleet:
    def __init__(self, site):
        self.site, self.redis, self.workers = site, RedisServer(), []
        self.pool = BrowserPool(self.redis.url, patience_s=60)

    def add(self, **variables):
        urls = {"USHER_REDIS_URL": self.redis.url, "USHER_SITE_URL": self.site.url}
        self.workers.append(Process([*USHER, "run", "worker"], **urls, **variables))
        return self.workers[-1]

    def wait_for(self, workers):
        wait_until(lambda: (state := self.pool.readiness()).ready and state.workers == workers, 120)

    def close(self):
        self.pool.close()
        for process in (*self.workers, self.redis):
            process.kill()


@pytest.fixture(scope="module")
def lasting_fleet(scratch_server):
    with closing(Fleet(scratch_server)) as fleet:
        yield fleet


@pytest.fixture
def fleet(lasting_fleet, site):
    """One worker, kept from test to test while it lives."""
    site.pages["/"] = "<a href=/shop>Shop</a>"
    site.pages["/shop"] = lambda: (SHOP, {"Set-Cookie": "basket=7"})
    site.pages["/who"] = lambda: f"basket {flask.request.cookies.get('basket')}"
    site.pages[WELL_KNOWN] = SiteRules(requests_per_second=1000).dumps()
    lasting_fleet.workers = [worker for worker in lasting_fleet.workers if worker.popen.poll() is None]
    if not lasting_fleet.workers:
        lasting_fleet.add()
    lasting_fleet.wait_for(1)
    return lasting_fleet


@pytest.fixture
def shopper(fleet, request):
    browser = fleet.pool.browser(request.node.name, 1)
    return browser, use(browser, browser.observe(), "Shop")


def test_a_later_epoch_keeps_the_tab_and_shuts_the_earlier_out(fleet, shopper, request):
    browser, page = shopper
    page = use(browser, page, "Note", "type", "aisle")
    successor = fleet.pool.browser(request.node.name, 2, browser.session)
    assert successor.observe() == page
    with pytest.raises(SupersededError):
        use(browser, page, "Buy", permitted=True)
    assert fleet.site.posts == []


def test_a_released_conversation_resumes_with_its_cookies_and_its_way_back(fleet, shopper, request):
    browser, page = shopper
    typed = use(browser, page, "Note", "type", "aisle")
    fleet.pool.release(request.node.name)
    fleet.site.pages["/shop"] = SHOP
    assert use(browser, typed, "Buy", permitted=True).fault == "stale"
    assert use(browser, page, "Who").text == "basket 7"
    assert [browser.act(Action("back")).text[:4] for _ in range(2)] == ["Shop", "Shop"]
    assert browser.act(Action("back")).fault == "failed"


HOARDER = """<p id=kept></p><script>
const opening = indexedDB.open("till");
let isNew = false;
opening.onupgradeneeded = () => (isNew = true);
opening.onsuccess = () => {
  const found = [localStorage.a, sessionStorage.a, window.name, document.cookie.match(/late/), !isNew];
  kept.textContent = `kept ${found.filter(Boolean).length}`;
  localStorage.a = sessionStorage.a = window.name = "mine";
};
onpagehide = () => (document.cookie = localStorage.a = "late=1");
setTimeout(() => {}, 300);
</script>"""


@pytest.mark.parametrize(
    ("name", "extra", "caching", "style_loads"),
    [
        ("plain", "", "no-store", 1),
        ("framed", "<iframe srcdoc=''></iframe>", "no-store", 2),
        ("cached", "", "", 2),
    ],
)
def test_a_tab_is_handed_on_only_if_all_that_it_holds_can_be_wiped(fleet, name, extra, caching, style_loads):
    style, headers = f"/{name}.css", {"Cache-Control": caching, "Set-Cookie": "basket=7"}
    fleet.site.pages[style] = lambda: ("", {"Content-Type": "text/css", "Cache-Control": "max-age=600"})
    fleet.site.pages["/till"] = lambda: (
        f"<link rel=stylesheet href={style}>{extra}basket {flask.request.cookies.get('basket')}{HOARDER}",
        headers,
    )
    first, second = (fleet.pool.browser(f"{turn} {name}", 1) for turn in ("first", "second"))
    first.open("/till")
    assert first.open("/till?again").text.split() == ["basket", "7", "kept", "5"]
    first.release()
    assert second.open("/till").text.split() == ["basket", "None", "kept", "0"]
    assert second.act(Action("back")).fault == "failed"
    assert [path for _, path, _ in fleet.site.requests].count(style) == style_loads
    assert first.observe().text.startswith("basket 7")


def test_pictures_highlight_the_element_used_and_say_where_elements_lie(fleet, shopper):
    browser, page = shopper
    shop, who = browser.scene, index_of(page, "Who")
    use(browser, page, "Who")
    picture = fleet.pool.picture(browser.used_scene)
    image, box = (
        Image.open(io.BytesIO(picture.jpeg)),
        next(each for each in picture.boxes if each.element == who),
    )
    assert (image.format, image.size, picture.snapshot) == ("JPEG", (390, 780), page.snapshot)
    red, green, _ = image.getpixel((box.x + box.width // 2, box.y - 4))
    assert red > green + 60

    assert who not in [box.element for box in fleet.pool.picture(shop).boxes]
    whole = fleet.pool.picture(shop, whole_page=True)
    assert len(whole.boxes) == len(page.elements)
    assert Image.open(io.BytesIO(whole.jpeg)).height == whole.height > 1500
    assert fleet.pool.picture("9:newer") is None


def test_drawing_a_page_runs_none_of_its_scripts(fleet):
    fleet.site.pages["/"] = "<h1>Hello</h1><script>fetch('/ran')</script>"
    browser = fleet.pool.browser("scripted", 1)
    browser.observe()
    assert fleet.pool.picture(browser.scene)
    assert [path for _, path, _ in fleet.site.requests].count("/ran") == 1


def test_a_failing_site_is_unavailable_until_it_recovers(fleet, shopper):
    browser, page = shopper
    answers = iter([("Down", 502), "Up"])
    fleet.site.pages["/who"] = lambda: next(answers)
    with pytest.raises(BrowserUnavailableError, match="502"):
        use(browser, page, "Who")
    assert use(browser, page, "Who").text == "Up"


def test_storage_and_awkward_cookies_move_with_a_conversation(fleet):
    fleet.site.pages["/"] = """<meta charset=utf-8><body><script>
        const last = document.cookie.match(/last=[^;]*/);
        document.write(`${localStorage.cart}, ${sessionStorage.step}, ${last}`);
        localStorage.cart = "2 seats"; sessionStorage.step = "pay"; localStorage.half = "\\ud83d";
        document.cookie = "last=Ocean’s"; document.cookie = "nameless"</script>"""
    browser = fleet.pool.browser("storing", 1)
    assert browser.observe().text == "undefined, undefined, null"
    moved = fleet.pool.browser("stored", 1, browser.session | {"worker": "gone"})
    assert moved.observe().text == "2 seats, pay, last=Ocean’s"


def test_a_session_of_version_1_opens_without_the_cookie_that_chromium_refuses(fleet):
    cookie = {"name": "basket", "value": "9", "domain": "127.0.0.1", "path": "/", "secure": False}
    cookies = [cookie | {"name": "__Host-x"}, cookie]
    old = {"version": 1, "cookies": cookies, "trail": [f"{fleet.site.url}/who"], "worker": "gone"}
    assert fleet.pool.browser("old", 1, old).observe().text == "basket 9"


def test_what_was_typed_in_secret_is_in_no_scene_and_no_session(fleet, shopper, request):
    browser, page = shopper
    page = browser.act(Action("type", page.snapshot, index_of(page, "Note"), "Ada Quill", secret=True))
    assert page.elements[index_of(page, "Note")].value == "Ada Quill"
    fleet.site.pages["/who"] = "<p title='QUILL, Ada'>Thank you, Ada"
    later = fleet.pool.browser("later", 1, browser.session, secrets=["Ada Quill"])
    later.open("/who")
    for kept in (*map(Scene.unpack, (browser.scene, browser.used_scene, later.scene)), later.session):
        assert not re.search("(?i)\\bada\\b|quill", str(kept))
    assert "Thank you" in Scene.unpack(later.scene).html


def test_a_whole_picture_has_frames_shadow_trees_and_what_a_phone_folds_away(fleet):
    fleet.site.pages["/inner"] = "<button>Framed</button>"
    fleet.site.pages["/"] = """<style>@media (max-width: 600px) { nav { display: none } }</style>
        <nav><a href=/x>Menu</a></nav><div><template shadowrootmode=open><b>Shadow</b></template></div>
        <iframe src=/inner style="margin-top: 300px"></iframe>"""
    browser = fleet.pool.browser("framed", 1)
    assert browser.observe().text == "Menu\nShadow\nFramed"
    picture = fleet.pool.picture(browser.scene, whole_page=True)
    assert (picture.width, [box.y > 300 for box in picture.boxes]) == (1280, [False, False, True])


def test_given_and_published_rules_reach_the_gate_and_the_caller(fleet):
    fleet.site.pages["/robots.txt"] = "User-agent: *\nDisallow: /cart"
    given = SiteRules(requests=(RequestRule("GET", "/now", "purchase"),))
    browser = fleet.pool.browser("ruled", 1, rules=given)
    for version in ("one", "two"):
        fleet.site.pages[WELL_KNOWN] = SiteRules(listings_version=version).dumps()
        wait_until(lambda version=version: fleet.pool.readiness().listings_version == version)
    assert browser.rules() == SiteRules(requests=given.requests, listings_version="two")
    assert browser.open("/now").fault == "blocked"
    assert browser.robots().endswith("/cart")


def test_a_preparation_is_not_repeated_when_its_browser_dies(fleet):
    def add():
        for each in fleet.workers[0].family:
            with suppress(psutil.Error, AttributeError):
                if "--type=renderer" in " ".join(each.find().cmdline()):
                    each.find().kill()
        return "Added"

    fleet.site.pages["/buy"] = add
    browser = fleet.pool.browser(
        "adding", 1, rules=SiteRules(requests=(RequestRule("POST", "/buy", "preparation"),))
    )
    page = browser.open("/shop")
    with pytest.raises(BrowserUnavailableError):
        use(browser, page, "Buy")
    assert len(fleet.site.posts) == 1


def test_a_newer_session_is_refused(fleet):
    with pytest.raises(ValueError, match="version 3"):
        fleet.pool.browser("any", 1, {"version": 3})


@pytest.mark.parametrize("kind", ["renderer", "browser"])
def test_a_conversation_outlives_chromium(fleet, shopper, kind):
    browser, page = shopper
    mark = "--type=renderer" if kind == "renderer" else "--remote-debugging-pipe"
    victims = [each.find() for each in fleet.workers[0].family if mark in " ".join(each.find().cmdline())]
    assert victims
    for process in victims:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert use(browser, page, "Who").text == "basket 7"


def test_a_conversation_outlives_redis(fleet, shopper):
    browser, page = shopper
    fleet.redis.kill()
    assert not fleet.pool.readiness().redis
    threading.Timer(0.3, fleet.redis.start).start()
    assert use(browser, page, "Who").text == "basket 7"


def test_a_frozen_worker_does_not_buy_when_it_wakes(fleet, shopper):
    browser, page = shopper
    os.kill(fleet.workers[0].popen.pid, signal.SIGSTOP)
    try:
        with pytest.raises(BrowserUnavailableError, match="worker stopped"):
            use(browser, page, "Buy", permitted=True)
    finally:
        os.kill(fleet.workers[0].popen.pid, signal.SIGCONT)
    assert use(browser, page, "Who").text == "basket 7"
    assert fleet.site.posts == []


def test_a_purchase_is_not_repeated_on_another_worker(fleet, shopper):
    browser, page = shopper
    fleet.add()
    fleet.wait_for(2)
    fleet.site.pages["/buy"] = lambda: fleet.workers[0].kill() or "Bought"
    with pytest.raises(BrowserUnavailableError):
        use(browser, page, "Buy", permitted=True)
    assert use(browser, page, "Who").text == "basket 7"
    assert len(fleet.site.posts) == 1


def test_a_stopping_worker_finishes_its_step_and_leaves_nothing(fleet, shopper):
    browser, page = shopper
    worker, finish = fleet.workers[0], threading.Event()
    fleet.site.pages["/buy"] = lambda: finish.wait(60) and "Bought"
    with ThreadPoolExecutor() as threads:
        buying = threads.submit(use, browser, page, "Buy", permitted=True)
        assert fleet.site.reached["/buy"].wait(60)
        threading.Timer(1.5, finish.set).start()
        assert worker.stop() == 0
        assert buying.result().text == "Bought"
    assert worker.leftovers == []
    assert fleet.pool.readiness().workers == 0


def test_a_full_worker_is_busy_until_a_tab_has_been_idle_and_recycles_its_chromium(site):
    def chromiums():
        processes = filter(None, (each.find() for each in worker.family))
        with suppress(psutil.Error):
            return {each.pid for each in processes if "--remote-debugging-pipe" in each.cmdline()}

    with closing(Fleet(site)) as fleet, ThreadPoolExecutor() as threads:
        worker = fleet.add(USHER_MAX_CONTEXTS=1, USHER_RECYCLE_AFTER=3, USHER_CONTEXT_IDLE_SECONDS=4)
        fleet.wait_for(1)
        original, finish = chromiums(), threading.Event()
        site.pages["/slow"] = lambda: finish.wait(60) and "Slow"
        first, second = fleet.pool.browser("first", 1), fleet.pool.browser("second", 1)
        loading = threads.submit(first.open, "/slow")
        assert site.reached["/slow"].wait(60)
        with pytest.raises(BrowsersBusyError):
            second.observe()
        finish.set()
        assert loading.result().text == "Slow"
        assert once_admitted(second).text == "GET /"
        wait_until(lambda: (now := chromiums()) and not now & original, what="a new Chromium")


def once_admitted(browser):
    def attempt():
        with suppress(BrowsersBusyError):
            return browser.observe()

    return wait_until(attempt)
