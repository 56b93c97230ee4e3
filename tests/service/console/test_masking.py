import base64
import json
import random
import re
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.console.masking import mask_contacts, mask_json, spreadsheet_cell


@pytest.mark.parametrize(
    "contact",
    [
        "jo.o'neil+films@mail.example.org",
        "zoë@exämple.de",
        "(415) 555-0199",
        "+44 20 7946 0958",
        "4155550199",
        "555.0199",
        "06.12.34.56.78",
        "030/1234567",
        "0412-34-56 78",
        "02-12-3456",
    ],
)
@pytest.mark.parametrize("sentence", ["{}", "reach me on {}, thanks", "tel:{}: evenings", "me/{} 7:15"])
def test_contact_details_are_masked(contact, sentence):
    start = sentence.index("{}")
    masked = mask_contacts(sentence.format(contact))[start : start + len(contact)]
    assert not re.search(r"\w", masked)


@pytest.mark.parametrize(
    "text",
    [
        "2 for 1917 on 2027-03-14 19:15",
        "3/10/2027 at 7:15, 9:30 or 10:45",
        "$62.50, code K7Q2MX",
        "2027-03-14T19:15:56.900007-07:00",
        "/conversations/12345678901234ab34567890123456cd/frames/7",
        "meet @ 7",
        "tomorrow@4.45pm",
    ],
)
def test_dates_times_and_codes_are_kept(text):
    assert mask_contacts(text) == text


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789 @.-+(a%:/", max_size=40))
def test_masking_only_turns_characters_into_stars(text):
    assert all(after in (before, "*") for before, after in zip(text, mask_contacts(text), strict=True))


def test_a_state_keeps_the_sites_names_but_not_what_was_typed_into_it():
    showing = "jaws-20945571.2027-04-07.2015.standard"
    state = {"url": f"http://10.20.30.40:8001/tickets/{showing}?showing={showing}", "hidden": [showing]}
    assert mask_json(state) == state
    search = "http://site.test/search?q=call+%28415%29+555-0199&to=jo%40example.org"
    assert mask_json([search]) == ["http://site.test/search?q=call+%28***%29+***-****&to=" + "*" * 14]
    assert mask_json({"text": "please-call-me-on-4155550199"}) == {"text": "please-call-me-on-**********"}


def test_identifiers_stay_but_nested_text_does_not():
    value = {"id": "1700000000000", "turns": [{"text": "a@b.co"}], "n": 4155550199}
    assert mask_json(value) == {"id": "1700000000000", "turns": [{"text": "******"}], "n": 4155550199}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "a;=1", "a\n=1", 'a;"=1'])
def test_no_cell_can_start_a_formula(text):
    assert not re.search(r'(^|[;\t\n])[\s"]*[=+\-@]', spreadsheet_cell(text))
    assert spreadsheet_cell(text).replace("'", "") == text


def test_keys_of_any_common_make_are_masked_wherever_they_stand():
    rng = random.Random(0)
    for _ in range(300):
        raw = rng.randbytes(16)
        for key in (raw.hex(), str(uuid.UUID(bytes=raw)), base64.urlsafe_b64encode(raw).decode()[:22]):
            state = {
                "trail": {f"https://shop.test/pay?next=%2Fo%2F{key}&k={key}": 1},
                "forms": [{"action": f"/cart/{key}/", "hidden": [["once", key]]}],
                "text": f"Here it is: https://shop.test/o/{key}.",
            }
            assert key not in json.dumps(mask_json(state))


@pytest.mark.parametrize("place", ["booking/17", "t/K7Q2MX", "show?id=42", "order/K7Q2MX/onlyletters/"])
def test_an_orders_address_is_masked_whatever_its_shape(place):
    booked = {"act": "booked", "order": {"code": "K7Q2MX"}, "url": f"https://shop.test/{place}"}
    log = [{"href": f"http://inside:81/{place}/cancel"}, {"text": f"See shop.test/{place}"}, booked]
    masked = json.dumps(mask_json(log))
    assert place not in masked and ("K7Q2MX" in masked) == ("K7Q2MX" not in place)
