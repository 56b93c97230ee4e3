import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.language.details import take_details
from policy.language.interpret import interpret
from policy.language.meaning import Lexicon
from policy.language.tagged import Tagged

MAIL = "jo.b+films@example.com"


@pytest.mark.parametrize(
    ("asked", "text", "masked", "values"),
    [
        ("", f"2 for Heat, my email is {MAIL}.", "2 for Heat, my email is {email}.", [MAIL]),
        ("email", "jo at example dot com", "{email}", ["jo@example.com"]),
        ("email", "jo@example", "{bad email}", []),
        ("email", "jo.example.com", "{bad email}", []),
        ("phone", "(608) 555-0142 please", "{phone} please", ["(608) 555-0142"]),
        ("phone", "12345", "{bad phone}", []),
        ("", "ring me on 07700 900123", "ring me on {phone}", ["07700 900123"]),
        ("name", "it's Zoë O'Neil-Park, thanks", "it's {name}, thanks", ["Zoë O'Neil-Park"]),
        ("name", "will smith", "{name}", ["will smith"]),
        ("name", "Dr. J. van Dyke", "{name}", ["Dr. J. van Dyke"]),
        (
            "",
            "Heat at 7 under the name Ann Lee please",
            "Heat at 7 under the name {name} please",
            ["Ann Lee"],
        ),
        ("", "my name is ann lee and I want Heat", "my name is {name} and I want Heat", ["ann lee"]),
        (
            "",
            f"Heat on Friday. I'm Ann Lee, {MAIL}, +44 20 7946 0958",
            "Heat on Friday. I'm {name}, {email}, {phone}",
            [MAIL, "+44 20 7946 0958", "Ann Lee"],
        ),
        ("", f"Ann Lee <{MAIL}>", "{name} <{email}>", [MAIL, "Ann Lee"]),
        ("email", "{email}", "(email)", []),
    ],
)
def test_details_give_way_to_placeholders(asked, text, masked, values):
    taken = take_details(text, asked)
    assert (taken.text, list(taken.values.values())) == (masked, values)
    assert bool(taken.invalid) == ("{bad" in masked)


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("", "Heat@7.30 on 2027-03-14, 1917 1930 2"),
        ("", "the movie name is Heat"),
        ("", "two for Call Me by Your Name tomorrow"),
        ("", "two for In the Name of the Father"),
        ("", "My Name Is Khan at 8"),
        ("", "do kids under Five go free?"),
        ("name", "Cancel the order"),
        ("name", "actually make it three tickets"),
        ("name", "why do you need it?"),
        ("name", "Saturday instead"),
        ("phone", "make it 7:30 on 2027-03-14"),
    ],
)
def test_other_words_are_left_alone(asked, text):
    assert take_details(text, asked, "", Lexicon(("My Name Is Khan",))) == (text, {}, ())


def test_a_region_narrows_the_possible_numbers():
    assert take_details("612345678", "phone", "FR").values
    assert take_details("612345678", "phone", "US").invalid == ("phone",)


def test_a_placeholder_is_a_mention(context):
    mentions = interpret(Tagged("{email}, {bad phone}"), context).mentions
    assert {each.slot: each.values for each in mentions} == {"email": ("{email}",), "phone": ()}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(max_size=30), st.text(max_size=30), st.sampled_from(("", "name", "email", "phone")))
def test_an_address_never_survives(before, after, asked):
    assert MAIL not in take_details(f"{before} {MAIL} {after}", asked).text
