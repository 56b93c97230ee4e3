"""Chromium shows what a person at a desktop would see."""

import time

import pytest

from tests.support.pages import element, use
from worker.page import Action, PageTooLargeError


def test_the_window_is_a_desktops_and_has_been_scrolled(show):
    page = show("""<style>@media (max-width: 1000px) { a { display: none } }</style><a href=/x>Menu</a>
        <p id=p style="margin-top: 5000px"></p><script>new IntersectionObserver(([seen]) => {
        if (seen.isIntersecting) p.append('Late') }).observe(p)</script>""")
    assert page.text == "Menu\nLate"


@pytest.mark.parametrize(
    "html",
    [
        "<img alt=''><script>setTimeout(() => document.body.innerHTML = 'Heat', 1200)</script>",
        "<p>Loading…<script>let n = 0;"
        "setInterval(() => ++n == 3 && (document.body.innerHTML = 'Heat'), 300)</script>",
        "<body><script type=module>import('/app.js')</script>",
    ],
)
def test_content_is_waited_for(site, show, html):
    app = "document.body.append(await (await fetch('/data')).text())"
    site.pages["/app.js"] = lambda: time.sleep(0.2) or (app, {"Content-Type": "text/javascript"})
    site.pages["/data"] = lambda: time.sleep(0.2) or "Heat"
    assert show(html).text == "Heat"


def test_a_clock_is_not_waited_for_and_a_passing_message_is_seen(browser, show):
    page = show("""<button onclick="m.append('Sold out'); setTimeout(() => m.remove(), 4000)">Add</button>
        <p id=m></p><script>(function tick() { setTimeout(tick, 50) })()</script>""")
    assert use(browser, page, "Add").text == "Add\nSold out"


def test_frames_and_shadow_trees_are_read_in_place_and_can_be_used(site, browser, show):
    site.pages["/in/list"] = "<a href=times>Times</a>"
    page = show("""<p>Top</p><iframe src=/in/list></iframe><iframe hidden src=/no></iframe>
        <div id=host><b>Slotted</b></div><script>host.attachShadow({mode: 'closed'}).innerHTML =
        `<slot></slot><button onclick="this.append(' done')">Press</button>`</script>""")
    assert page.text == "Top\nTimes\nSlotted\nPress"
    page = use(browser, use(browser, page, "Press"), "Times")
    assert page.text == "Top\nGET /in/times\nSlotted\nPress done"


def test_scripted_boxes_and_shapes_are_controls(browser, show):
    page = show("""<div id=app><p>Plain</p><div id=a><b>Mon</b> <b>4</b></div>
        <span style="cursor: pointer">Tue</span><svg><path d="M0 0"/></svg>
        <svg><circle id=c r=9><title>Seat F7</title></circle></svg></div><script>
        for (const each of [app, a]) each.addEventListener('click', () => {});
        c.addEventListener('mousedown', () => c.setAttribute('aria-pressed', 'true'))</script>""")
    assert [(each.kind, each.text or each.label) for each in page.elements] == [
        ("text", "Plain"),
        *(("button", words) for words in ("Mon 4", "Tue", "Seat F7")),
    ]
    assert element(use(browser, page, "Seat F7"), "Seat F7").current


def test_hash_routes_open_and_go_back(site, browser):
    site.pages["/"] = """<a href="#/b">B</a><p id=p></p>
        <script>(onhashchange = () => p.textContent = `at ${location.hash}`)()</script>"""
    page = browser.open("/#/a")
    assert (page.url, page.text) == (f"{site.url}/#/a", "B\nat #/a")
    assert use(browser, page, "B").text == "B\nat #/b"
    assert browser.act(Action("back")) == page


def test_a_page_past_the_limit_is_refused(show):
    with pytest.raises(PageTooLargeError, match="150,000 tags"):
        show("<br>" * 150_001)
    assert show("Small").text == "Small"


def test_a_line_that_a_script_wrote_in_pieces_is_one_text(show):
    page = show("<p id=p></p><script>p.append('Total:', ' ', '$', '24', '.00')</script>")
    assert page.text == "Total: $24.00"
