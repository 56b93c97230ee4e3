"""Using a Browser by what its page says."""

from worker.page import Action, Permit


def index_of(page, words):
    """The element with this text, else with this label; controls come before plain text."""
    found = [at for at, element in enumerate(page.elements) if words in (element.text, element.label)]
    assert found, f"no {words!r} on {page.url}:\n{page.text}"
    return min(found, key=lambda at: page.elements[at].kind == "text")


def element(page, words):
    return page.elements[index_of(page, words)]


def use(browser, page, words, verb="click", text="", permitted=False):
    at = index_of(page, words)
    permit = Permit("purchase", page.forms[page.elements[at].form]) if permitted else None
    return browser.act(Action(verb, page.snapshot, at, text), permit)
