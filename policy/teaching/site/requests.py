"""What each request of a lesson did. One that cannot be told from the purchase is never allowed."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlencode, urlsplit

from policy.teaching.site.demonstration import Demonstration, LessonError, Move
from policy.teaching.site.patterns import Patterns
from policy.teaching.site.receipt import Receipt
from worker.addresses import looks_private, origin_of, same_host
from worker.lesson import Sent
from worker.site_rules import Effect, RequestRule

Change = tuple[Move, Sent]


class Requests:
    def __init__(self, shown: Demonstration, receipt: Receipt, patterns: Patterns) -> None:
        self._shown, self._receipt, self._patterns = shown, receipt, patterns
        self.origins = tuple(dict.fromkeys(self._other_origins()))
        self.changes = [pair for pair in shown.changes() if self._is_on_site(pair[1])]

    def purchase(self) -> Change:
        """The one request that made the order."""
        move = self._receipt.move
        own = [each for at, each in self.changes if at is move]
        earlier = [each for at, each in self.changes if at.number < move.number]
        new = [each for each in own if all(self._differences(each, other) for other in earlier)] or own
        telling = [each for each in new if self._tells_the_code(each)]
        if not own:
            raise LessonError(f"the order's code appeared after {move}, which sent the shop nothing")
        if len(new) > 1 and not telling:
            raise LessonError(f"{move} sent {len(new)} requests, and any of them may have made the order")
        return move, (telling or new)[0]

    @property
    def cancellation(self) -> Change | None:
        after = (pair for pair in self.changes if pair[0].number > self._receipt.move.number)
        return next((pair for pair in after if pair[0].cancels), None)

    def rules(self, purchase: Change, is_confirmed: bool) -> list[RequestRule]:
        """What a later step sent stays denied, but for a cancellation."""
        (move, bought), cancellation = purchase, self.cancellation
        others = [(at, each) for at, each in self.changes if at.number <= move.number and each is not bought]
        later = [(at, each) for at, each in self.changes if at.number > move.number and not at.cancels]
        if alike := [at for at, each in (*others, *later) if not self._differences(bought, each)]:
            first, second = sorted((alike[0], move), key=lambda each: each.number)
            raise LessonError(
                f"{first} and {second} both sent {bought.method} {self._patterns.of(bought.url)} with the "
                "same fields, so more than one request may have made the order"
            )
        known = {self._place(each) for _, each in others}
        if not is_confirmed and (more := [at for at, each in later if self._place(each) not in known]):
            raise LessonError(f"an order's code appeared after {move}, but {more[0]} may have made the order")
        prepared = [each for _, each in others]
        rules = [*self._grave(bought, "purchase", prepared)]
        if cancellation:
            rules += self._grave(cancellation[1], "cancellation", [*prepared, bought])
        for each in prepared:
            shares = self._place(each) == self._place(bought)
            own = sorted(self._marks(each) - self._marks(bought)) if shares else []
            rules.append(self._rule(each, "preparation", own))
        reads = (
            self._rule(each, "read")
            for at in self._shown.moves
            for each in at.requests
            if each.method == "GET"
            and each.kind != "data"
            and at.number <= (cancellation or purchase)[0].number
            and self._is_on_site(each)
        )
        return list(dict.fromkeys((*rules, *reads, *self._routes(move))))

    def _routes(self, purchase: Move) -> Iterator[RequestRule]:
        """The pages that a link opened before the purchase. A single-page app fetches none of them."""
        for move in self._shown.moves:
            url = move.after.url
            is_followed = move.element and move.element.href == url != move.before.url
            is_on_site = origin_of(url) in (origin_of(self._shown.home), *self.origins)
            if is_followed and is_on_site and move.number < purchase.number:
                yield RequestRule("GET", self._patterns.of(url), "read")

    def _tells_the_code(self, sent: Sent) -> bool:
        receipt = self._receipt
        return (receipt.field, receipt.code) in sent.issued if receipt.field else receipt.code in sent.answer

    def _grave(self, sent: Sent, effect: Effect, others: Sequence[Sent]) -> list[RequestRule]:
        """Any one mark that no other request had is enough, so that leaving a field out disguises nothing."""
        rivals = [self._marks(each) for each in others if self._place(each) == self._place(sent)]
        if not rivals:
            return [self._rule(sent, effect)]
        marks = self._marks(sent)
        unique = sorted(marks.difference(*rivals))
        return [self._rule(sent, effect, [mark]) for mark in unique] or [
            self._rule(sent, effect, sorted(marks))
        ]

    def _rule(self, sent: Sent, effect: Effect, marks: Sequence[str] = ()) -> RequestRule:
        query = urlencode([mark[1:].partition("=")[::2] for mark in marks if mark[0] == "?"], safe="*")
        path = self._patterns.of(sent.url) + f"?{query}" * bool(query)
        return RequestRule(sent.method, path, effect, tuple(mark for mark in marks if mark[0] != "?"))

    def _place(self, sent: Sent) -> tuple[str, str]:
        return sent.method, self._patterns.of(sent.url)

    def _differences(self, one: Sent, other: Sent) -> bool:
        """Whether a rule can be written that the first matches and the second does not."""
        return self._place(one) != self._place(other) or bool(self._marks(one) - self._marks(other))

    def _marks(self, sent: Sent) -> set[str]:
        """The fields that every order's request would carry, with their values where those name an action."""
        marks = set()
        for prefix, pairs in (("?", parse_qsl(urlsplit(sent.url).query)), ("", sent.fields or ())):
            for name, value in pairs:
                if name and not re.search(r"\d|^\?", name):
                    marks.add(f"?{name}=*" if prefix else name)
                    if _NAMES_AN_ACTION.search(name) and self._patterns.is_fixed_word(value):
                        marks.add(f"{prefix}{name}={value}")
        return marks

    def _is_on_site(self, sent: Sent) -> bool:
        return origin_of(sent.url) in (origin_of(self._shown.home), *self.origins)

    def _other_origins(self) -> Iterator[str]:
        """Those of pages, of the site's own servers, and of the order. Trackers are left out."""
        home, receipt = self._shown.home, self._receipt
        domain = "." + (urlsplit(home).hostname or "").removeprefix("www.")
        for move in self._shown.moves:
            forms = {origin_of(form.action) for form in move.before.forms}
            for each in move.requests:
                origin, host = origin_of(each.url), urlsplit(each.url).hostname or ""
                is_own = same_host(origin, home) or (
                    f".{host}".endswith(domain) and not looks_private(origin)
                )
                sells = move is receipt.move and self._tells_the_code(each)
                if origin != origin_of(home) and (each.kind == "page" or is_own or sells or origin in forms):
                    yield origin


_NAMES_AN_ACTION = re.compile(
    r"(?i)action|step|stage|op(eration(name)?)?$|cmd|command|^do$|mode|intent|status|submit|task"
)
