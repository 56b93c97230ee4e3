"""Sends a purchase at most once, and finds out what became of one whose answer was lost."""

from collections.abc import Callable
from dataclasses import dataclass

from policy.assistant import Attempt, Json, Ledger, Outcome
from policy.checkout.guard import judge
from policy.checkout.receipt import order_code, refusal_in
from policy.pages.reading import Reading
from policy.schema.order import Order
from worker.page import (
    Action,
    Browser,
    BrowserUnavailableError,
    Form,
    Page,
    Permit,
    form_from_json,
    form_to_json,
)

Read = Callable[[Action | None, Page], Reading]
LOOKS_AT_A_FAILED_RECEIPT = 2


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome  # "confirmed" if nothing left
    code: str = ""
    url: str = ""  # of the receipt, or where it may yet appear
    refusal: str = ""  # in the site's words


@dataclass(frozen=True)
class Purchase:
    """One consent's one purchase. The ledger hears of each step before it is taken."""

    order: Order
    key: str
    browser: Browser
    ledger: Ledger
    read: Read

    def send(self, review: Page, action: Action, permit: Permit) -> Result | None:
        """None if a later message has withdrawn the consent."""
        checkout = {
            "url": review.url,
            "form": permit.form and form_to_json(permit.form),
            "control": review.elements[action.element].text,
        }
        self.ledger.consent(self.key, self.order.public())
        if not self.ledger.submit(self.key, checkout):
            return None
        return self._settle(self._click(review, action, permit, may_recover=True))

    def interrupted(self) -> Attempt | None:
        """The attempt, if it was begun after the conversation was last stored."""
        attempt = self.ledger.lookup(self.key)
        return attempt if attempt and attempt.outcome != "confirmed" else None

    def recover(self, attempt: Attempt) -> Result:
        """Reopen the review page, which many sites lead on to the receipt."""
        reading = self.read(None, self.browser.open(attempt.checkout["url"]))
        code = order_code(reading, None)
        if attempt.outcome == "booked" or code:
            return self._settle(Result("booked", attempt.code or code, reading.page.url * bool(code)))
        if attempt.outcome == "failed":
            return Result("failed")
        again = self._safe_repeat(reading, attempt.checkout)
        result = self._click(reading.page, *again) if again else None
        # That the repeat did not leave says nothing of the first.
        return self._settle(result if result and result.outcome != "confirmed" else Result("unknown"))

    def _safe_repeat(self, reading: Reading, checkout: Json) -> tuple[Action, Permit] | None:
        """The very same form, if the site's rules say that its key makes a second sending harmless."""
        form = checkout["form"] and form_from_json(checkout["form"])
        page, rules = reading.page, self.browser.rules()
        if not self._has_a_key(form):
            return None
        for index, element in enumerate(page.elements):
            action = Action("click", page.snapshot, index)
            permit = element.text == checkout["control"] and judge(reading, action, rules, self.order).permit
            if permit and permit.form == form:
                return action, permit
        return None

    def _has_a_key(self, form: Form | None) -> bool:
        rule = form and self.browser.rules().rule_for(form.method, form.action, None)
        return bool(form and rule and rule.idempotency_key and dict(form.hidden).get(rule.idempotency_key))

    def _click(self, review: Page, action: Action, permit: Permit, may_recover: bool = False) -> Result:
        answer = self.read(action, self.browser.act(action, permit))
        page = answer.page
        if not page.sent:
            return Result("confirmed")
        is_redirected = page.url != (permit.form.action if permit.form else review.url)
        if refusal := refusal_in(answer, review, is_redirected):
            return Result("failed", refusal=refusal)
        if (
            not is_redirected
            and not 0 < page.status < 400
            and (attempt := self.interrupted())
            and may_recover
        ):
            return self.recover(attempt)
        for _ in range(LOOKS_AT_A_FAILED_RECEIPT):
            if is_redirected and not 0 < answer.page.status < 400:
                try:
                    answer = self.read(None, self.browser.open(page.url))
                except BrowserUnavailableError:
                    if not page.status and self._has_a_key(permit.form):
                        raise  # the site is down: the turn waits for it, and the key will find the order
        if code := order_code(answer, review):
            return Result("booked", code, answer.page.url * is_redirected)  # a form's address is no link
        return Result("unknown", url=page.url * is_redirected)

    def _settle(self, result: Result) -> Result:
        self.ledger.settle(self.key, result.outcome, result.code)
        return result
