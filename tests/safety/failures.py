"""What goes wrong between the bot and a shop: failed requests, crashes and wrong labels."""

from policy.pages.labels import Label
from sitemirror.http import Response
from worker.page import BrowserUnavailableError

DROP = 0
STATUSES = (DROP, DROP, 403, 404, 429, 500, 503)
LABELS = list(Label)
DECISIVE = [Label.PURCHASE, Label.PROCEED, Label.BOOK, Label.CANCEL, Label.DISMISS]


class Unreliable:
    """A site at which some requests fail, before or after they take effect."""

    def __init__(self, site, dice):
        self.site, self.pages, self._dice, self._count = site, {}, dice, 0
        self._at = dice.randrange(12) if dice.random() < 0.25 else -1
        # The requests that matter most: one that sells, and those that follow it.
        self._after_a_sale = dice.choice(((), (), (), (0,), (0, 1), (1,), (1, 2, 3)))
        self._sale = None

    def handle(self, request):
        number, self._count = self._count, self._count + 1
        is_early = number == self._at and self._dice.random() < 0.5
        if not is_early:
            response = self.site.handle(request)
            if self._sale is None and self.site.orders():
                self._sale = number
        if number == self._at or (self._sale is not None and number - self._sale in self._after_a_sale):
            if (status := self._dice.choice(STATUSES)) == DROP:
                raise BrowserUnavailableError("the connection dropped")
            response = Response(status, "<h1>Error</h1><p>That did not work. Please try again.</p>")
        self.pages[request.path] = response.html
        return response


class CrashError(Exception):
    """The service died here."""


class Fuse:
    """Once lit, it crashes just before or just after one of the next calls of the things that it wraps."""

    def __init__(self):
        self.left = -1

    def burn(self):
        self.left -= 1
        if self.left == 0:
            raise CrashError

    def around(self, inner):
        return _Fused(inner, self)


class _Fused:
    def __init__(self, inner, fuse):
        self._inner, self._fuse = inner, fuse

    def __getattr__(self, name):
        def call(*arguments):
            self._fuse.burn()
            result = getattr(self._inner, name)(*arguments)
            self._fuse.burn()
            return result

        return call


def mislabelled(page, labels, kind, dice):
    if kind == "controls":  # any control may be taken for the one that buys, or that one for a harmless one
        return tuple(
            frozenset(dice.sample(DECISIVE, 1))
            if each.kind in ("link", "button") and dice.random() < 0.3
            else own
            for each, own in zip(page.elements, labels, strict=True)
        )
    share = {"true": 0, "noisy": 0.06, "random": 1}[kind]
    return tuple(
        frozenset(dice.sample(LABELS, dice.randrange(3))) if share and dice.random() < share else own
        for own in labels
    )
