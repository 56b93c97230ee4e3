"""Types personal details by reference: actions and pages hold only their placeholders."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import phonenumbers

from policy.schema.slots import SLOT
from worker.page import Action, Browser, Form, Page, Permit
from worker.site_rules import SiteRules

GIVEN_NAME, FAMILY_NAME = "{given name}", "{family name}"
_LAST_DIGITS = 9  # of a phone number; a site may rewrite its country and trunk codes


def _pattern(slot: str, value: str) -> str:
    if SLOT[slot].kind == "phone":
        with suppress(phonenumbers.NumberParseException):
            value = phonenumbers.national_significant_number(phonenumbers.parse(value))
        return r"\+?(?:\(?\d[\s().-]{0,3}){0,5}?\(?" + r"[\s().-]{0,3}".join(
            re.findall(r"\d", value)[-_LAST_DIGITS:]
        )
    return rf"(?<![\w{{]){re.escape(value)}(?![\w}}])"


class PrivateBrowser:
    """`names` are the site's own, which stay as they are though a customer is called the same."""

    def __init__(self, browser: Browser, details: Mapping[str, str], names: Collection[str] = ()) -> None:
        self._browser, self._names = browser, names
        self._values = {SLOT[slot].placeholder: value for slot, value in details.items()}
        given, _, family = details.get("name", "").rpartition(" ")
        self._values |= {GIVEN_NAME: given or family, FAMILY_NAME: family} if family else {}
        self._parts = {given: GIVEN_NAME, family: FAMILY_NAME} if given else {}
        # An address may hold the name, so the longest goes first.
        by_length = sorted(details.items(), key=lambda item: -len(item[1]))
        self._patterns = [
            (re.compile(_pattern(*each), re.IGNORECASE), SLOT[each[0]].placeholder) for each in by_length
        ]

    def observe(self) -> Page:
        return self._masked(self._browser.observe())

    def open(self, url: str) -> Page:
        return self._masked(self._browser.open(url))

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        if action.verb == "type" and action.text in self._values:
            action = replace(action, text=self._values[action.text], secret=True)
            action = self._with_country_apart(action) if action.text.startswith("+") else action
        if permit and permit.form and self._values:
            page = self._browser.observe()  # for the form as it really is
            form = next((form for form in page.forms if self._masked_form(form) == permit.form), permit.form)
            permit = replace(permit, form=form)
        return self._masked(self._browser.act(action, permit))

    def rules(self) -> SiteRules:
        return self._browser.rules()

    def robots(self) -> str:
        return self._browser.robots()

    def _with_country_apart(self, typing: Action) -> Action:
        """Where a list of dialling codes stands before the field, that takes the number's first part."""
        with suppress(phonenumbers.NumberParseException):
            number, page = phonenumbers.parse(typing.text), self._browser.observe()
            codes = page.elements[typing.element - 1].options if page.snapshot == typing.snapshot else ()
            if fitting := [each for each in codes if re.search(rf"\+{number.country_code}(?!\d)", each)]:
                page = self._browser.act(Action("select", page.snapshot, typing.element - 1, fitting[0]))
                return replace(
                    typing, snapshot=page.snapshot, text=phonenumbers.national_significant_number(number)
                )
        return typing

    def _mask(self, text: str) -> str:
        if text in self._parts and text not in self._names:
            return self._parts[text]
        for pattern, placeholder in self._patterns if text else ():
            if pattern.search(text) and not any(
                name in text and pattern.search(name) for name in self._names
            ):
                text = pattern.sub(placeholder, text)
        return text

    def _masked_form(self, form: Form) -> Form:
        return replace(form, hidden=tuple((name, self._mask(value)) for name, value in form.hidden))

    def _masked(self, page: Page) -> Page:
        if not self._patterns:
            return page
        mask = self._mask
        elements = tuple(
            each._replace(
                text=mask(each.text), value=mask(each.value), served=mask(each.served), label=mask(each.label)
            )
            for each in page.elements
        )
        return replace(
            page,
            title=self._mask(page.title),
            elements=elements,
            forms=tuple(map(self._masked_form, page.forms)),
        )
