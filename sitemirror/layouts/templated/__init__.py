"""Renders a layout from the Jinja templates in the folder of its name."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sitemirror import addresses
from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts.layout import Layout
from sitemirror.layouts.words import Words
from sitemirror.pages import CancelPage, OrderPage, Page, StepPage, TextPage, Visit

PHRASES = {STANDARD: "Standard", "ticket": "ticket"}


class TemplateRenderer:
    def __init__(self, layout: Layout, annotate: bool) -> None:
        self.layout = layout
        self.annotate = annotate
        self.words = Words(layout, PHRASES)

    def has(self, page: Page) -> bool:
        """The templates know the plain checkout only."""
        if isinstance(page, OrderPage):
            return not page.order.bill and page.order.state in ("booked", "cancelled")
        return not isinstance(page, StepPage | CancelPage | TextPage)

    def __call__(self, page: Page, visit: Visit) -> str:
        kind = type(page).__name__.removesuffix("Page").lower()
        template = _templates(self.layout.name).get_template(f"{kind}.html")
        return template.render(
            page=page,
            visit=visit,
            words=self.words,
            limit=self.layout.limit,
            role=self._role,
            notes=self._notes,
            to=addresses,
        )

    def _notes(self, showing: Showing) -> str:
        notes = self.words.notes(showing)
        return notes and Markup(' <small class="note">{}</small>').format(notes)

    def _role(self, roles: str) -> str:
        return Markup(' data-role="{}"').format(roles) if self.annotate else ""


@cache
def _templates(name: str) -> Environment:
    return Environment(
        loader=PackageLoader(__package__, name),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
