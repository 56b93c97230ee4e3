import socket
import time

import flask
import pytest

from tests.support.pages import element, index_of, use
from worker.page import Action, BrowserUnavailableError, Form, Permit

BUY = "<form method=post action=/buy><input type=hidden name=key value=k1><button>Buy</button></form>"


def test_what_styles_hide_is_not_read(show):
    page = show("""<style>.a{display:none} .b{visibility:hidden} .c{max-height:0;overflow:hidden}</style>
        <p class=a>one<p class=b>two<div class=c><p>three</div>
        <p>four <a href=/x>go<span class=a>ne</span></a>""")
    assert [each.text for each in page.elements] == ["four", "go"]


def test_a_modal_dialog_is_all_there_is(show):
    page = show("<p>behind<dialog id=d><button>Close</button></dialog><script>d.showModal()</script>")
    assert [(each.text, each.region) for each in page.elements] == [("Close", "dialog")]


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/next target=_blank>Go</a>",
        "<base target=other><a href=/next>Go</a>",
        "<button onclick=\"window.open('/next')\">Go</button>",
        "<a href=\"javascript:location='/next'\">Go</a>",
        "<span onclick=\"if (confirm('Sure?')) location='/next'\">Go</span>",
        "<table><tr onclick=\"location='/next'\"><td>Go</table>",
        "<table><form action=/next><tr><td><input type=submit value=Go></form></table>",
        "<form action=/next><input type=image alt=Go></form>",
        "<button onclick=\"fetch('/slow').then(() => location='/next')\">Go</button>",
        "<a href=/hop>Go</a>",
    ],
)
def test_old_and_scripted_ways_to_the_next_page(site, browser, show, html):
    site.pages["/hop"] = "<meta http-equiv=refresh content='0; url=/next'>Wait"
    site.pages["/slow"] = lambda: time.sleep(0.1) or "done"
    page = use(browser, show(html), "Go")
    assert (page.text, page.fault) == ("GET /next", "")


def test_a_select_may_send_its_form(browser, show):
    page = show(
        "<form action=/day><label>Day <select name=d onchange=form.submit()><option>Mon<option value=2>Tue"
    )
    assert use(browser, page, "Day", "select", "Tue").url.endswith("/day?d=2")


def test_scripts_that_rewrite_the_page_make_old_actions_stale(site, browser, show):
    page = show(
        "<a id=a href=/one>Go</a><script>setTimeout(() => {a.href='/two'; fetch('/done')}, 300)</script>"
    )
    assert site.reached["/done"].wait(30)
    after = use(browser, page, "Go")
    assert after.fault == ("stale" if element(page, "Go").href.endswith("/one") else "")
    assert not site.reached["/one"].is_set()


def test_changes_that_are_not_read_do_not_make_actions_stale(browser, show):
    page = show("<a id=a href=/one>Go</a><script>setInterval(() => a.dataset.tick = Date.now(), 1)</script>")
    assert use(browser, page, "Go").text == "GET /one"


@pytest.mark.parametrize(
    "script",
    [
        "document.forms[0].submit()",
        "document.forms[0].target='_blank'; document.forms[0].submit()",
        "document.forms[0].target='inner'; document.forms[0].submit()",
        "fetch('/buy', {method: 'POST'})",
        "fetch('/buy', {method: 'PUT', keepalive: true})",
        "x=new XMLHttpRequest; x.open('DELETE', '/buy'); x.send()",
        "navigator.sendBeacon('/buy', 'x')",
        "new Worker('/worker.js')",
        "new WebSocket(location.origin.replace('http', 'ws') + '/buy')",
    ],
)
def test_nothing_but_a_get_leaves_without_a_permit(site, browser, show, script):
    site.pages["/worker.js"] = "fetch('/buy', {method: 'POST'})", {"Content-Type": "text/javascript"}
    later = "setTimeout(() => fetch('/done'), 150)"
    use(
        browser,
        show(f'{BUY}<iframe name=inner></iframe><button onclick="{script}; {later}">Go</button>'),
        "Go",
    )
    assert site.reached["/done"].wait(30)
    assert not site.reached["/buy"].is_set()


def test_a_permit_lets_its_form_out_once(site, browser, show):
    site.pages["/buy"] = BUY
    page = show(BUY)
    blocked = use(browser, page, "Buy")
    assert (blocked.fault, blocked.snapshot, site.posts) == ("blocked", page.snapshot, [])
    answer = use(browser, page, "Buy", permitted=True)
    assert (answer.fault, answer.url) == ("", f"{site.url}/buy")
    assert use(browser, answer, "Buy").fault == "blocked"
    assert browser.act(Action("back")).url == page.url
    assert site.posts == [("/buy", {"key": "k1"})]


@pytest.mark.parametrize("change", ["this.action='/other'", "this.key.value='k2'"])
def test_a_permit_does_not_cover_a_form_that_a_script_changed(site, browser, show, change):
    page = show(BUY.replace("<form", f'<form onsubmit="{change}"'))
    assert (use(browser, page, "Buy", permitted=True).fault, site.posts) == ("blocked", [])


def test_a_permit_for_another_form_is_no_permit(site, browser, show):
    page = show(BUY)
    after = browser.act(
        Action("click", page.snapshot, index_of(page, "Buy")),
        Permit("purchase", Form("post", f"{site.url}/buy")),
    )
    assert (after.fault, site.posts) == ("blocked", [])


def test_cookies_travel_with_a_form_and_stay_in_their_context(site, engine, browser, show):
    def buy():
        response = flask.redirect("/cookies", 303)
        response.set_cookie("order", flask.request.cookies["basket"])
        return response

    site.pages |= {"/buy": buy, "/cookies": lambda: f"has {flask.request.cookies.get('order')}"}
    page = show((BUY, {"Set-Cookie": "basket=7; HttpOnly"}))
    assert use(browser, page, "Buy", permitted=True).text == "has 7"
    with engine.browser() as neighbour:
        assert neighbour.open("/cookies").text == "has None"


def test_a_form_is_not_sent_again_when_its_connection_drops(site, browser, show):
    site.pages["/buy"] = lambda: flask.request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR) or ""
    page = show(BUY)
    after = use(browser, page, "Buy", permitted=True)
    assert (after.sent, after.status, after.fault, after.url) == (True, 0, "", f"{site.url}/buy")
    assert browser.observe().snapshot == page.snapshot
    assert len(site.posts) == 1


def test_the_tab_stays_on_its_site(site, other_site, browser, show):
    away = other_site.url
    site.pages["/bounce"] = lambda: flask.redirect(away)
    page = show(f"""<link rel=preconnect href={away}><img src={away}/i><script src={away}/s></script>
        <iframe src={away}></iframe><a href={away}>Link</a><a href=/bounce>Redirect</a>
        <a href=mailto:a@b.test>Mail</a>
        <button onclick="location='{away}'">Script</button>
        <form action={away}><button>Form</button></form>""")
    for words in ("Link", "Redirect", "Mail", "Script", "Form"):
        after = use(browser, page, words)
        assert (words, after.fault, after.url) == (words, "blocked", page.url)
    assert [browser.open(url).fault for url in (away, "/bounce", "about:blank")] == ["blocked"] * 3
    assert other_site.requests == []


def test_a_server_error_is_unavailability_and_a_missing_page_is_a_page(site, browser, show):
    site.pages |= {
        "/broken": ("Oops", 503),
        "/gone": ("No such film", 404),
        "/file": (b"x", {"Content-Type": "application/zip"}),
    }
    page = show("<a href=/broken>Go</a><a href=/file>Download</a>")
    with pytest.raises(BrowserUnavailableError, match="503"):
        use(browser, page, "Go")
    assert browser.observe().snapshot == page.snapshot
    assert use(browser, page, "Download").url == page.url
    assert browser.open("/gone").status == 404


def test_a_page_is_read_in_its_own_encoding(show):
    page = show(("<h1>Amélie</h1>".encode("cp1252"), {"Content-Type": "text/html; charset=windows-1252"}))
    assert page.text == "Amélie"
