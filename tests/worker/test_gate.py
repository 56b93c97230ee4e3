"""Site rules and permits in both browsers, and what a real server may answer to a purchase."""

import gzip
import socket
import time

import flask
import pytest

from policy.env.browser import InProcessBrowser
from sitemirror.http import Response
from tests.support.pages import index_of, use
from worker.page import Action, BrowserUnavailableError, Permit
from worker.site_rules import WELL_KNOWN, RequestRule, SiteRules

BUY = "<form method=post action=/buy><button>Buy</button></form>"


@pytest.fixture
def rules():
    return SiteRules(
        requests=(
            RequestRule("POST", "/cart", "preparation"),
            RequestRule("POST", "/buy", "purchase"),
            RequestRule("GET", "/now", "purchase"),
            RequestRule("POST", "/cancel", "cancellation"),
        )
    )


class WithoutSockets:
    def __init__(self, site):
        self.client = site.app.test_client()

    def handle(self, request):
        answer = self.client.open(request.path, method=request.method, data=request.form)
        return Response(answer.status_code, answer.text, answer.location or "")


@pytest.fixture(params=["chromium", "in process"])
def either(request, site, rules):
    if request.param == "chromium":
        return request.getfixturevalue("browser")
    return InProcessBrowser(WithoutSockets(site), f"{site.url}/", rules)


def press(browser, page, words, effect="purchase"):
    return browser.act(Action("click", page.snapshot, index_of(page, words)), Permit(effect))


def paths(site, *wanted):
    return [path for _, path, _ in site.requests if path in wanted]


def test_each_request_needs_what_its_effect_calls_for(site, either):
    forms = [
        f"<form method=post action=/{name}><button>{name}</button></form>"
        for name in ("cart", "odd", "cancel")
    ]
    site.pages["/"] = f"{BUY}{''.join(forms)}<a href=/now>now</a><a href=/hop>hop</a>"
    site.pages["/hop"] = lambda: flask.redirect("/now")
    page = either.observe()
    assert {use(either, page, words).fault for words in ("Buy", "odd", "cancel", "now", "hop")} == {"blocked"}
    assert either.open("/now").fault == "blocked"
    for words, effect in (("odd", "purchase"), ("cancel", "purchase"), ("Buy", "cancellation")):
        after = press(either, page, words, effect)
        assert (after.fault, after.sent) == ("blocked", False)
    assert not press(either, page, "cart").sent
    assert press(either, either.open("/"), "now").sent
    assert either.act(Action("back")).url == page.url
    assert press(either, page, "cancel", "cancellation").sent
    assert paths(site, "/buy", "/odd", "/cart", "/now", "/cancel") == ["/cart", "/now", "/cancel"]


def test_a_failure_after_the_purchase_says_that_it_was_sent_and_where_to_look(site, either):
    site.pages |= {"/": BUY, "/buy": lambda: flask.redirect("/order", 303)}
    for status in (403, 404, 500, 429):
        site.pages["/order"] = "No", status, {"Retry-After": "0"}
        after = press(either, either.open("/"), "Buy")
        assert (after.sent, after.status, after.fault, after.url) == (True, status, "", f"{site.url}/order")
    site.pages["/order"] = "Thanks"
    assert either.open(after.url).text == "Thanks"
    for away in ("http://127.0.0.1:1/pay", f"{site.url}/now"):
        site.pages["/buy"] = lambda away=away: flask.redirect(away, 303)
        after = press(either, either.open("/"), "Buy")
        assert (after.sent, after.status, after.fault, after.url) == (True, 0, "", away)
    assert paths(site, "/buy", "/now") == ["/buy"] * 6


def test_a_307_continues_a_purchase_but_makes_none_of_a_preparation(site, either):
    site.pages["/"] = f"{BUY}<form method=post action=/cart><button>Add</button></form>"
    site.pages |= {"/buy": lambda: flask.redirect("/v2", 307), "/cart": lambda: flask.redirect("/buy", 307)}
    assert use(either, either.observe(), "Add").fault == "blocked"
    assert press(either, either.observe(), "Buy").text == "POST /v2"
    assert [path for path, _ in site.posts] == ["/cart", "/buy", "/v2"]


def test_a_get_that_buys_leaves_by_no_other_way(site, browser, show):
    site.pages["/frame"] = "<script>fetch('/now')</script>"
    site.pages["/w.js"] = "fetch('/now').finally(() => fetch('/done'))", {"Content-Type": "text/javascript"}
    site.pages["/more"] = (
        '{"prefetch": [{"urls": ["/now"]}]}',
        {"Content-Type": "application/speculationrules+json"},
    )
    html = """<link rel=prefetch href=/now><link rel=stylesheet href=/now><script src=/now></script>
        <script type=speculationrules>{"prefetch": [{"urls": ["/now"]}],
        "prerender": [{"urls": ["/now"]}]}</script>
        <iframe src=/now></iframe><iframe src=/frame></iframe>
        <iframe sandbox=allow-scripts src=/frame></iframe>
        <object data=/now></object><a href=/now>Go</a>
        <script>new EventSource('/now'); fetch('/now', {method: 'HEAD'}); new Worker('/w.js')</script>"""
    show((html, {"Speculation-Rules": '"/more"'}))
    assert site.reached["/done"].wait(30)
    browser.observe()
    assert paths(site, "/now") == []


def test_a_permit_lets_one_late_scripted_purchase_out_and_waits_for_the_page_that_polls(site, browser, show):
    answers = iter(["", "/order"])
    site.pages["/poll"] = lambda: next(answers)
    page = show("""<button onclick="setTimeout(buy, 600)">Buy</button><script>
        const post = () => fetch('/buy', {method: 'POST', body: '{"seat": 1}'});
        const poll = async () => { const to = await (await fetch('/poll')).text();
            to ? location = to : setTimeout(poll, 600) };
        const buy = () => Promise.allSettled([post(), post()]).then(poll)</script>""")
    after = press(browser, page, "Buy")
    assert (after.sent, after.text, len(site.posts)) == (True, "GET /order", 1)


def test_early_hints_gzip_and_utf8_headers_are_read_rightly(site, browser, show):
    def raw(answer):
        connection = flask.request.environ["werkzeug.socket"]
        connection.sendall(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 " + answer)
        connection.shutdown(socket.SHUT_RDWR)
        return ""

    def packed():
        body = gzip.compress(f"<meta charset=utf-8>{flask.request.cookies['last']}{BUY}".encode("latin-1"))
        return body, {"Content-Encoding": "gzip"}

    moved = "303 See Other\r\nLocation: /é\r\nSet-Cookie: last=Ocean’s\r\nContent-Length: 0\r\n\r\n"
    site.pages |= {"/buy": lambda: raw(moved.encode()), "/é": packed}
    page = press(browser, show(BUY), "Buy")
    assert (page.url, page.text) == (f"{site.url}/%C3%A9", "Ocean’s\nBuy")
    site.pages["/buy"] = packed
    assert press(browser, page, "Buy").text == "Ocean’s\nBuy"


def test_a_preparation_is_not_sent_again_when_its_connection_drops(site, browser, show):
    site.pages["/cart"] = lambda: flask.request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR) or ""
    with pytest.raises(BrowserUnavailableError, match="did not answer"):
        use(browser, show(BUY.replace("/buy", "/cart")), "Buy")
    assert len(site.posts) == 1


def test_only_an_operator_makes_a_private_origin_reachable(site, other_site, engine):
    by_name = other_site.url.replace("127.0.0.1", "localhost")
    cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
    other_site.pages |= {
        "/data": ("Heat", cors),
        "/s.js": f"""fetch('{by_name}/data', {{headers: {{'X-Key': '1'}}}})
        .then((answer) => answer.text()).then((text) => document.body.append(text))""",
    }
    site.pages["/"] = f"<a href={by_name}/book>Book</a><script src={by_name}/s.js></script>"
    site.pages[WELL_KNOWN] = SiteRules((by_name,)).dumps()
    with engine.browser() as browser:
        assert use(browser, browser.observe(), "Book").fault == "blocked"
    assert other_site.requests == []
    with engine.browser(SiteRules((by_name,))) as browser:
        page = browser.observe()
        assert page.text == "Book\nHeat"
        assert use(browser, page, "Book").text == "GET /book"


def test_a_public_origin_serves_scripts_and_takes_no_post(site, other_site, show, monkeypatch):
    monkeypatch.setattr("worker.http.is_public", lambda address: address == "127.0.0.1")
    monkeypatch.setattr("worker.http._is_this_machine", lambda address: False)
    other_site.pages["/s.js"] = f"document.write('Heat'); fetch('{other_site.url}/cart', {{method: 'POST'}})"
    assert show(f"<body><script src={other_site.url}/s.js></script>").text == "Heat"
    assert other_site.posts == []


def test_a_429_is_waited_out_and_the_agent_names_usher(site, browser, show):
    times = []

    def limited():
        times.append(time.monotonic())
        return flask.request.user_agent.string if len(times) > 1 else ("Slow down", 429, {"Retry-After": "1"})

    site.pages["/next"] = limited
    assert "Usher/" in use(browser, show("<a href=/next>Go</a>"), "Go").text
    assert times[1] - times[0] >= 0.9


def test_a_429_that_lasts_leaves_the_tab_where_it_was(site, browser, show):
    site.pages["/next"] = "Slow down", 429, {"Retry-After": "0"}
    page = show("<a href=/next>Go</a>")
    with pytest.raises(BrowserUnavailableError, match="429"):
        use(browser, page, "Go")
    site.pages["/next"] = "Here"
    assert use(browser, page, "Go").text == "Here"


@pytest.mark.parametrize(
    ("answer", "most"), [(lambda: flask.redirect("/loop"), 2), ("<script>location.reload()</script>", 25)]
)
def test_a_loop_stops_quickly(site, browser, answer, most):
    site.pages["/loop"] = answer
    with pytest.raises(BrowserUnavailableError, match="without end"):
        browser.open("/loop")
    with pytest.raises(BrowserUnavailableError, match="without end"):
        browser.open("/loop")
    assert len(paths(site, "/loop")) <= most
