"""Pages from a snippet of HTML whose `data-role` attributes give the labels."""

from datetime import date

from policy.env.browser import InProcessBrowser
from policy.env.pages import true_labels
from policy.pages.directory import Directory
from policy.pages.reading import Reading
from sitemirror.http import Response

TODAY = date(2027, 6, 8)  # a Tuesday


class Pages:
    """A site of fixed pages by path. A number in place of a page is the status to answer with."""

    def __init__(self, pages):
        self.pages, self.requests = pages, []

    def handle(self, request):
        self.requests.append((request.method, request.path))
        page = self.pages.get(request.path, 404)
        return Response(page, "<p>No.</p>") if isinstance(page, int) else Response(200, page)


def marked(text, roles="", tag="p", href=""):
    link = f'<a href="{href}" data-role="{roles}">{text}</a>'
    return f"<{tag}>{link}</{tag}>" if href else f'<{tag} data-role="{roles}">{text}</{tag}>'


def showtime(text):
    return f'<a href="/book/{text}" data-role="time book">{text}</a> '


def read(html, directory=None):
    browser = InProcessBrowser(Pages({"/": html}))
    page = browser.observe()
    return Reading(page, true_labels(browser, page), directory or Directory(), TODAY)
