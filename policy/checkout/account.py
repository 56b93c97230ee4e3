"""Signs in with Usher's own account wherever the shop asks for it, so the policy never meets that page."""

from dataclasses import dataclass, field

from policy.pages.labels import Label
from policy.pages.shown import ShownCheckout, name_of
from worker.page import Action, Browser, Page, Permit
from worker.site_rules import SiteRules


@dataclass(frozen=True, slots=True)
class Account:
    """It is kept apart from the profile."""

    user: str = field(repr=False)
    password: str = field(repr=False)


class SignedInBrowser:
    """Each browser signs in for itself, and so has a session of its own."""

    def __init__(self, browser: Browser, checkout: ShownCheckout, account: Account) -> None:
        self._browser, self._checkout, self._account = browser, checkout, account

    def observe(self) -> Page:
        return self._browser.observe()

    def open(self, url: str) -> Page:
        page = self._browser.open(url)
        links = [
            i
            for i, each in enumerate(page.elements)
            if each.kind != "text" and self._opens_the_form(name_of(each))
        ]
        if links and not self._controls(page):
            self._sign_in(self._browser.act(Action("click", page.snapshot, links[0])))
        elif not self._sign_in(page):
            return page
        return self._browser.open(url)

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        page = self._browser.act(action, permit)
        return page if permit or page.fault else self._sign_in(page) or page

    def rules(self) -> SiteRules:
        return self._browser.rules()

    def robots(self) -> str:
        return self._browser.robots()

    def _opens_the_form(self, name: str) -> bool:
        return bool(name) and name == self._checkout.sign_in_link

    def _controls(self, page: Page) -> list[int]:
        """The user's field, the password's and the button, if this is the very form that was shown."""
        step = self._checkout.sign_in
        passwords = [i for i, each in enumerate(page.elements) if each.input_type == "password"]
        if not (step and len(passwords) == 1 and step.may_be_at(page.url)):
            return []
        labels = step.labels_of(page)
        user, button = (
            [i for i, own in enumerate(labels) if label in own] for label in (Label.NAME, Label.PROCEED)
        )
        return [user[0], passwords[0], button[0]] if user and button else []

    def _sign_in(self, page: Page) -> Page | None:
        """The page that follows, or None where this one does not ask."""
        if not self._controls(page):
            return None
        for number, text in enumerate((self._account.user, self._account.password, "")):
            if controls := self._controls(page):
                action = Action(
                    "type" if text else "click", page.snapshot, controls[number], text, secret=bool(text)
                )
                page = self._browser.act(action)
        return page


def signed_in(browser: Browser, checkout: ShownCheckout, account: Account | None) -> Browser:
    return SignedInBrowser(browser, checkout, account) if account and checkout.sign_in else browser
