"""How HTML becomes a Page, and what the in-process browser does with it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.env.browser import InProcessBrowser
from sitemirror.http import Response
from tests.support.pages import element, use
from worker.page import Action, BrowserUnavailableError, Form, page_from_json, page_to_json
from worker.reading import MAX_ELEMENTS


class OnePage:
    def __init__(self, html, **others):
        self.html, self.others, self.requests = html, others, []

    def handle(self, request):
        self.requests.append(request)
        return self.others.get(request.path[1:]) or Response(200, self.html)


def visit(html, **others):
    browser = InProcessBrowser(OnePage(html, **others))
    return browser, browser.observe()


def test_controls_are_whole_but_cards_are_split():
    _, page = visit("""<a href=/a><span>7:15</span><span>p<b>m</b></span></a> |
        <a href=/b><h3>Jaws</h3><p>PG</p></a><button>+</button>""")
    assert [(each.kind, each.text, each.heading) for each in page.elements] == [
        ("link", "7:15 pm", 0),
        ("link", "Jaws", 3),
        ("link", "PG", 0),
        ("button", "+", 0),
    ]
    assert element(page, "PG").href == "http://cinema.test/b"


def test_cells_know_their_column_through_spans():
    _, page = visit("""<table><tr><td><th>Mon<th colspan=2>Tue<tr><th colspan=4>Roxy
        <tr><th rowspan=2>Jaws<td>1<td>2<td>3<tr><td>4<td>5</table>""")
    heads = {each.text: page.elements[each.column].text for each in page.elements if each.column >= 0}
    assert heads == {"1": "Mon", "2": "Tue", "3": "Tue", "4": "Mon", "5": "Tue"}


def test_a_button_with_its_own_action_has_its_own_form():
    _, page = visit("""<form method=POST action=/buy><button>Buy</button>
        <button formmethod=get formaction=/edit>Edit</button>
        <div hidden><input type=hidden name=key value=k></div></form>""")
    assert [page.forms[each.form] for each in page.elements] == [
        Form("post", "http://cinema.test/buy", (("key", "k"),)),
        Form("get", "http://cinema.test/edit", (("key", "k"),)),
    ]


def test_a_post_needs_its_permit_and_back_never_repeats_it():
    paid = Response(303, location="/order", cookies={"seen": "yes"})
    browser, page = visit(
        "<form method=post action=/buy><button name=go value=1>Buy</button></form>", buy=paid
    )
    assert use(browser, page, "Buy").fault == "blocked"
    assert use(browser, page, "Buy", permitted=True).url.endswith("/order")
    assert browser.act(Action("back")).url == page.url
    asked = [(each.method, each.path, each.form, each.cookies) for each in browser.site.requests[2:]]
    assert asked == [
        ("POST", "/buy", {"go": "1"}, {}),
        ("GET", "/order", {}, {"seen": "yes"}),
        ("GET", "/", {}, {"seen": "yes"}),
    ]


@pytest.mark.parametrize(
    ("typed", "fault"), [("2", ""), ("", "failed"), ("0", "failed"), ("9", "failed"), ("1.5", "failed")]
)
def test_forms_are_validated(typed, fault):
    browser, page = visit(
        "<form><input title=Count name=n type=number min=1 max=8 required><button>Go</button></form>"
    )
    assert use(browser, use(browser, page, "Count", "type", typed), "Go").fault == fault


def test_suggestions_come_and_go_and_make_older_actions_stale():
    html = "<input title=Find data-suggest=/hint data-suggest-into=out><div id=out></div>"
    browser, page = visit(html, hint=Response(200, "<a href=/jaws>Jaws</a>"))
    typed = use(browser, page, "Find", "type", "ja")
    assert (typed.text, element(typed, "Find").served, browser.site.requests[-1].query) == (
        "ja\nJaws",
        "",
        {"q": "ja"},
    )
    assert use(browser, page, "Find", "type", "x").fault == "stale"
    assert use(browser, typed, "Find", "type", "") == page


def test_roles_stay_out_of_the_page():
    browser, page = visit("""<p data-role="movie title">Jaws <i>new</i></p>
        <a href=/a data-role=pick><b data-role=time>7</b></a>
        <a href=/b data-role=card><h3 data-role=theatre>Roxy</h3></a>""")
    assert browser.roles(page) == ({"movie", "title"}, set(), {"pick", "time"}, {"theatre"})
    assert "theatre" not in repr(page)


def test_a_server_error_is_unavailability():
    browser, _ = visit("", down=Response(503))
    with pytest.raises(BrowserUnavailableError):
        browser.open("/down")


def test_huge_and_deep_pages_are_cut_off():
    page = visit("<p>x" * (MAX_ELEMENTS + 1))[1]
    assert (len(page.elements), page.truncated) == (MAX_ELEMENTS, True)
    for opening in ("", "<a href=/>", "<div hidden>", "<label>"):
        assert visit(f"<p>top</p>{opening}{'<div>' * 3000}deep")[1].elements[0].text == "top"


PIECES = """<a href=/x>
<a href="http://[">|<a href=#f>|</a>|<p>|<h2>|<table>|<tr>|<td colspan=x>|<th rowspan=0>
</table>|<form>|</form>|<form method=post>|<input>|<input type=number step=0 min=z>|<input type=radio name=r>
<input type=hidden name=h>|<button>
<select>|<option>|</select>|<label>|<label for=gone>|<details>|<summary>
<dialog>|<textarea>|</textarea>|word|é|<!--|-->
<input form=gone>|<input pattern=(>|<fieldset disabled>"""


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES.replace("\n", "|").split("|")), max_size=25),
    st.randoms(use_true_random=False),
)
def test_any_markup_can_be_read_used_and_stored(pieces, rng):
    browser, page = visit("".join(pieces))
    for _ in range(6):
        assert page_from_json(json.loads(json.dumps(page_to_json(page)))) == page
        assert all(each.form < len(page.forms) and each.column < len(page.elements) for each in page.elements)
        verb = rng.choice(["click", "click", "type", "select", "back"])
        page = browser.act(
            Action(verb, page.snapshot, rng.randint(-1, len(page.elements)), rng.choice(["2", "word"]))
        )
    assert all(request.method == "GET" for request in browser.site.requests)


def test_preformatted_lines_stay_apart_and_grouped_times_keep_their_group():
    _, page = visit(
        "<pre>Film: Heat\n\nSeats:   2</pre><select><optgroup label='Friday'><option>7:15</optgroup>"
        "<optgroup label='Salem'><option>Roxy</optgroup></select>"
    )
    assert [each.text for each in page.elements[:2]] == ["Film: Heat", "Seats: 2"]
    assert page.elements[2].options == ("Friday · 7:15", "Roxy")


def test_a_bare_radio_takes_the_words_after_it_and_a_cell_of_many_rows_stands_outside_them():
    _, page = visit(
        "<table><tr><th rowspan=2>Friday<td><input type=radio>7 pm<tr><td><details>9 pm</details></table>"
    )
    day, radio, _, late = page.elements
    assert (radio.label, late.text) == ("7 pm", "9 pm")
    assert day.path[:-1] == radio.path[:-2] == late.path[:-3]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ("<strong>Rex 4</strong><br><small>12 Dock Road</small>", "Rex 4 · 12 Dock Road"),
        ("<span>Fri</span><span>14</span>", "Fri 14"),
        ("The <b>Dark</b> <span>Knight</span>", "The Dark Knight"),
    ],
)
def test_a_name_in_a_link_is_set_off_from_its_small_print(inner, text):
    assert visit(f'<a href="/x">{inner}</a>')[1].elements[0].text == text


def test_a_currency_sign_that_is_styled_apart_stays_with_its_figure():
    _, page = visit(
        """<p>2<p><sup>$</sup><b>9.50</b><p>7,00 <i>€</i><p>£<!-- -->6<div><p><i>$</i></div><p>4"""
    )
    assert page.text.split("\n") == ["2", "$9.50", "7,00 €", "£6", "4"]


def test_a_link_dressed_as_a_button_has_the_buttons_words_but_a_label_does_not():
    _, page = visit(
        "<a href=/7><button>Pick seats</button></a><label>Code <input><button>Apply</button></label>"
    )
    assert (page.elements[0].text, page.elements[2].label) == ("Pick seats", "Code")
