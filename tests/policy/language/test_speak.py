import random

from policy.language.grammar import phrasings, template
from policy.language.interpret import interpret
from policy.language.meaning import Intent, Meaning, Mention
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
    return wishes, meaning.intents, meaning.asks, meaning.ordinal, meaning.agrees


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
