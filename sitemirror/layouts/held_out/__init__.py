"""Layouts that training and tuning never see, with templates, wording and date formats of their own."""

from sitemirror.layouts.layout import Layout

HELD_OUT: tuple[Layout, ...] = ()
