import random

from policy.language.grammar import phrasings, template
from policy.language.interpret import interpret
from policy.language.meaning import FACTS, Guest, Intent, Meaning, Mention
from policy.language.names import NAME_SLOTS, resolve
from policy.language.speak import speak
from policy.training.tagger_text import random_meanings


def content(meaning, context):
    def readings(mention):
        unlisted = mention.slot in NAME_SLOTS and mention.text and not mention.values
        return frozenset(resolve(mention.slot, mention.text, context.lexicon) if unlisted else mention.values)

    wishes = {
        (m.slot, readings(m), m.between, m.pick, m.anything, m.shift, m.negated) for m in meaning.mentions
    }
    wishes = {(slot, *rest) if slot != "person" else slot for slot, *rest in wishes}  # it stays as typed
    consent, then = (meaning.agrees, meaning.acknowledges), meaning.then and content(meaning.then, context)
    party = () if [guest.kind for guest in meaning.party] == ["adult"] else meaning.party  # "2 adults" is 2
    return wishes, meaning.intents, meaning.asks, meaning.ordinal, consent, party, then


def test_what_is_spoken_is_interpreted_back():
    rng = random.Random(7)
    checked = 0
    for meaning, context in random_meanings(2500, rng):
        # With two times, one's "in the evening" settles the other; with two values, the first is taken back.
        slots = [
            mention.slot for mention in meaning.mentions if mention.slot == "time" or not mention.negated
        ]
        if len(slots) == len(set(slots)):
            tagged = speak(meaning, context, rng)
            assert content(interpret(tagged, context), context) == content(meaning, context), tagged
            checked += 1
    assert checked > 2300


CLERK = [
    *(Meaning(intents=frozenset({intent})) for intent in Intent if intent is not Intent.WHAT_ABOUT),
    *(Meaning(asks=(fact,)) for fact in FACTS),
    *(
        Meaning((Mention(slot, values=values),))
        for slot, values in (
            ("seats", ("F7", "F8")),
            ("seats", ("row C",)),
            ("seats", ("back",)),
            ("seats", ("wheelchair",)),
            ("access", ("audio description",)),
            ("person", ("Ida Lupino",)),
            ("near", ("LS1 4AP",)),
            ("age", ("6",)),
            ("code", ("QX7K2M",)),
            ("email", ("{email}",)),
            ("phone", ()),
        )
    ),
    Meaning((Mention("ends", between=("04:00", "22:15")),)),
    Meaning((Mention("tickets", values=("4",)),), party=(Guest(2, "adult"), Guest(2, age=8))),
    Meaning((Mention("tickets", values=("4",)),), party=(Guest(1, "student"),)),
    Meaning((Mention("tickets", shift=1),), party=(Guest(1, "senior"),)),
    Meaning((Mention("tickets", shift=-2),), party=(Guest(2, "child"),)),
    Meaning(asks=("price",), party=(Guest(1, "child"),)),
    Meaning((Mention("movie", values=("Heat", "Alien")),), frozenset({Intent.COMPARE, Intent.BEST})),
    Meaning((Mention("time", values=("21:00",)),), frozenset({Intent.CHANGE, Intent.MY_ORDER})),
    Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True),
    Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True, acknowledges=True),
    Meaning(
        (Mention("movie", values=("Heat",)), Mention("tickets", values=("2",))),
        frozenset({Intent.BOOK}),
        then=Meaning((Mention("movie", values=("Alien",)),), frozenset({Intent.BOOK})),
    ),
]


def test_everything_a_clerk_hears_can_be_spoken(context):
    for meaning in CLERK:
        for seed in range(8):
            tagged = speak(meaning, context, random.Random(seed))
            assert tagged.text, meaning
            assert content(interpret(tagged, context), context) == content(meaning, context), tagged


def test_a_second_value_is_said_as_a_self_repair(context):
    meaning = Meaning(
        (Mention("tickets", values=("8",)), Mention("tickets", values=("9",))), frozenset({Intent.BOOK})
    )
    for seed in range(30):
        tagged = speak(meaning, context, random.Random(seed))
        assert len(tagged.spans) == 2
        assert [mention.values for mention in interpret(tagged, context).mentions] == [("9",)], tagged


def test_one_meaning_has_many_wordings_and_a_seed_fixes_them(context):
    meaning = Meaning((Mention("movie", values=("Heat",)),), frozenset({Intent.BOOK}))
    texts = [speak(meaning, context, random.Random(seed % 100)).text for seed in range(200)]
    assert texts[:100] == texts[100:]
    assert len(set(texts)) > 90


def test_every_template_is_well_formed():
    rng = random.Random(0)
    for lines in phrasings().values():
        for line in lines:
            assert not set(template(line).sample(rng)) & set("(|)<>"), line
