"""What a lesson taught, in plain words."""

from collections.abc import Iterator, Sequence

from policy.language import phrase
from policy.pages.labels import Label
from policy.pages.shown import ShownCheckout, ShownStep
from worker.site_rules import RequestRule

_DEEDS = {
    Label.COUNT: "sets the number of tickets",
    Label.PLUS: "sets the number of tickets",
    Label.SEAT: "picks seats",
    Label.EMAIL: "types the e-mail address",
    Label.NAME: "types the name",
    Label.PHONE: "types the phone number",
    Label.TERMS: "ticks the terms",
    Label.TOTAL: "reads the total",
    Label.CODE: "reads the order's code",
}
_BUTTONS = {
    Label.PROCEED: "goes on with “{}”",
    Label.PURCHASE: "buys with “{}” once the customer agrees",
    Label.RELEASE: "can give the cart back with “{}”",
    Label.CANCEL: "can cancel the order with “{}”",
}
_EFFECTS = {
    "preparation": "may be sent before the customer agrees",
    "purchase": "is the purchase, sent once and only with consent",
    "cancellation": "cancels an order, and needs its own consent",
}


def steps_in_words(checkout: ShownCheckout) -> list[str]:
    signs_in = [
        f"On {step.path}, Usher signs in with its own account." for step in [checkout.sign_in] if step
    ]
    choices = [f"It chooses “{option}” for every customer." for option in checkout.options]
    steps = [
        f"On {step.path}, Usher {phrase.listed(list(dict.fromkeys(_deeds(step))), 'and')}."
        for step in checkout.steps
    ]
    code = [f"No page shows a code, so customers get the {checkout.code_field} in the shop's answer."]
    return [*signs_in, *steps, *choices, *code * bool(checkout.code_field)]


def requests_in_words(rules: Sequence[RequestRule]) -> list[str]:
    return [f"{request_in_words(rule)} {_EFFECTS[rule.effect]}." for rule in rules if rule.effect in _EFFECTS]


def request_in_words(rule: RequestRule) -> str:
    return f"{rule.method} {rule.path}" + (
        f" with {phrase.listed(rule.fields, 'and')}" if rule.fields else ""
    )


def _deeds(step: ShownStep) -> Iterator[str]:
    yield from (words for label, words in _DEEDS.items() if step.named([label]))
    for label, words in _BUTTONS.items():
        yield from (words.format(each.name.capitalize()) for each in step.named([label]))
