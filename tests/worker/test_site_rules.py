"""The rules, and the one function that both browsers ask."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.env.browser import InProcessBrowser
from sitemirror.simulation import draw_site
from worker.addresses import is_public
from worker.admission import Outgoing, admit, effect_of, fields_in
from worker.masking import MASK, mask_markup, masker
from worker.page import Action, Form, Permit
from worker.site_rules import NEEDS_CONSENT, NO_RULES, RequestRule, RulesError, SiteRules, published_rules

HOME = "https://shop.example"
RULES = SiteRules(
    ("https://pay.example",),
    (
        RequestRule("GET", "/**", "read"),
        RequestRule("GET", "/seat/*/take", "purchase"),
        RequestRule("GET", "/index.php?do=buy", "purchase"),
        RequestRule("POST", "/step", "preparation", ("email",)),
        RequestRule("POST", "/step", "purchase", ("terms",), "key"),
        RequestRule("POST", "/cart", "preparation", ("item",)),
        RequestRule("DELETE", "https://pay.example/**/orders/*", "cancellation"),
    ),
    {"Roxy": "Europe/London"},
)


@pytest.mark.parametrize(
    ("method", "address", "names", "effect"),
    [
        ("GET", "/", (), "read"),
        ("GET", "/seat/4/5/take", (), "read"),
        ("GET", "//Seat/4/t%61ke/?x=1", (), "purchase"),
        ("GET", "/index.php?do=look", (), "read"),
        ("GET", "/index.php?a=1&do=buy", (), "purchase"),
        ("POST", "/step", ("email",), "preparation"),
        ("POST", "/step", ("email", "terms"), "purchase"),
        ("POST", "/step", None, "purchase"),
        ("POST", "/step", (), None),
        ("POST", "/cart", None, None),
        ("DELETE", "/orders/1", (), None),
    ],
)
def test_the_gravest_matching_rule_gives_the_effect(method, address, names, effect):
    assert RULES.effect_of(method, HOME + address, names) == effect


def test_rules_come_back_from_json():
    assert SiteRules.loads(RULES.dumps()) == SiteRules.loads(RULES.dumps().encode("utf-8-sig")) == RULES


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"requests": [{"method": "POST", "path": "buy", "effect": "read"}]}, "requests.0: the path 'buy'"),
        ({"requests": [{"method": "POST", "path": "/", "effect": "free"}]}, "requests.0.effect"),
        ({"requests": [{"method": "POST", "path": "/", "effect": "read", "feilds": []}]}, "feilds"),
        ({"requests": [{}] * 501}, "more than 500"),
        ({"timezones": {"Roxy": "Mars/Olympus"}}, "Mars/Olympus"),
        ({"listings_version": "x" * 300_000}, "longer than"),
    ],
)
def test_bad_rules_name_their_fault_and_count_as_none_when_published(change, cause):
    text = json.dumps(RULES.to_json() | change)
    with pytest.raises(RulesError, match=re.escape(cause)):
        SiteRules.loads(text)
    assert published_rules(text) == NO_RULES


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(list(RULES.to_json())),
    st.recursive(
        st.text("a/:\0é") | st.floats(allow_subnormal=False),
        lambda each: st.lists(each) | st.dictionaries(st.text("a/:\0é"), each),
        max_leaves=4,
    ),
)
def test_any_json_is_either_rules_that_can_be_stored_or_a_clear_error(name, value):
    with suppress(RulesError):
        rules = SiteRules.loads(json.dumps(RULES.to_json() | {name: value}))
        assert SiteRules.loads(rules.dumps()) == rules


def test_a_published_file_names_no_private_origin():
    origins = (
        "http://127.0.0.1:6379",
        "http://localhost",
        "http://[::1]",
        "http://10.1.1.1",
        "https://a.example",
    )
    assert published_rules(SiteRules(origins).dumps()).origins == ("https://a.example",)


def test_only_addresses_of_the_open_internet_are_public():
    private = "127.0.0.1 0.0.0.0 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 ::1 fd00::1 fe80::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: ::10.0.0.1"
    assert not any(map(is_public, f"{private} {wrapped}".split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


def test_fields_are_found_in_forms_and_json():
    parts = b'--b\r\nContent-Disposition: form-data; name="terms"\r\n\r\non\r\n--b--\r\n'
    assert fields_in("multipart/form-data; boundary=b", parts) == (("terms", "on"),)
    assert fields_in("application/x-www-form-urlencoded", b"a=&b=1") == (("a", ""), ("b", "1"))
    assert fields_in("text/plain", b'{"a": [{"b": 1}]}') == (("a", ""), ("a.b", "1"))
    assert [fields_in("application/json", body) for body in (b"{", b"[" * 99_999, b"x")] == [None] * 3


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.builds(
        Outgoing,
        st.sampled_from(["GET", "HEAD", "POST", "DELETE", "OPTIONS"]),
        st.builds(
            str.__add__,
            st.sampled_from([HOME, "https://pay.example", "https://other.example"]),
            st.sampled_from(["/", "/seat/1/take", "/step", "/cart", "/orders/1"]),
        ),
        st.sampled_from([None, (), (("email", ""),), (("terms", ""),)]),
        st.booleans(),
    ),
    st.sampled_from([RULES, NO_RULES]),
    st.none()
    | st.builds(
        Permit, st.sampled_from(NEEDS_CONSENT), st.sampled_from([None, Form("post", f"{HOME}/step")])
    ),
)
def test_nothing_grave_is_free_and_a_permit_covers_only_its_own(request, rules, permit):
    admission, effect = admit(request, HOME, rules, permit), effect_of(request, rules)
    if admission == "free":
        assert effect in ("read", "preparation") or (effect is None and request.method in ("GET", "HEAD"))
    if admission == "permitted":
        assert effect == permit.effect or (rules == NO_RULES and request.url == permit.form.action)
    if "other" in request.url and admission != "denied":
        assert (admission, request.embedded, request.method in ("GET", "HEAD")) == ("free", True, True)


def test_the_mirror_publishes_its_rules_and_zones():
    site = draw_site(0, "classic")
    rules = InProcessBrowser(site).rules()
    assert rules.rule_for("POST", f"{HOME}/checkout").idempotency_key == "key"
    assert rules.effect_of("POST", f"{HOME}/orders/abc/cancel") == "cancellation"
    assert set(rules.timezones) == {theatre.name for theatre in site.theatres}
    assert rules.listings_version


def test_secrets_are_masked_however_a_page_spells_them():
    mask = masker(["Li O'Hara", "li+film@post.example", "07700 900123", ""])
    html = (
        """<li class="li">LI O'HARA likes it<a href="/?to=li%2Bfilm%40post.example">+44 (7700) 900-123</a>"""
    )
    assert mask_markup(f"{html}<script>a = 'Li'</script>", mask) == (
        f'<li class="li">{MASK} likes it<a href="/?to={MASK}">{MASK}</a><script></script>'
    )
    assert "Hara" not in repr(Action("type", text="O'Hara", secret=True))
