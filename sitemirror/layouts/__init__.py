"""How the site looks: named layouts, random ones for training, and held-out ones for measuring."""

from collections.abc import Callable

from sitemirror.layouts.drawing import random_layout
from sitemirror.layouts.family import FamilyRenderer
from sitemirror.layouts.held_out import HELD_OUT
from sitemirror.layouts.layout import Layout
from sitemirror.layouts.named import DRAWN, TRAINED
from sitemirror.layouts.templated import TemplateRenderer
from sitemirror.pages import Page, Visit

__all__ = ["DRAWN", "HELD_OUT", "TRAINED", "Layout", "layout_named", "random_layout", "renderer_for"]


def layout_named(name: str) -> Layout:
    layouts = {layout.name: layout for layout in TRAINED + HELD_OUT}
    if name not in layouts:
        raise ValueError(f"There is no layout called {name!r}. Choose from: {', '.join(layouts)}.")
    return layouts[name]


def renderer_for(layout: Layout, annotate: bool) -> Callable[[Page, Visit], str]:
    family = FamilyRenderer(layout, annotate)
    if not layout.own_templates:
        return family
    own = TemplateRenderer(layout, annotate)
    return lambda page, visit: (own if own.has(page) else family)(page, visit)
