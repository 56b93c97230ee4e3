import random
from dataclasses import replace

from policy.language.interpret import interpret
from policy.language.meaning import Lexicon
from policy.language.tagged import Span, Tagged
from policy.training.off_script import off_script

SCRIPTED = Tagged("2 tickets", (Span("tickets", 0, 1),))


def heard(share, context, count=200):
    listen = off_script(share, random.Random(0))
    return [listen(SCRIPTED, context) for _ in range(count)]


def test_about_the_given_share_of_messages_strays(context):
    scripted = interpret(SCRIPTED, context)
    assert heard(0, context) == [scripted] * 200
    assert 60 < sum(meaning != scripted for meaning in heard(0.4, context)) < 100


def test_nobody_strays_before_the_sites_names_are_known(context):
    context = replace(context, lexicon=Lexicon())
    assert heard(1, context, 5) == [interpret(SCRIPTED, context)] * 5
