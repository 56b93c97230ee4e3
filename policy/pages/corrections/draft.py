"""A page's labels while they are being mended."""

import re

from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Page

NAMES = frozenset({Label.MOVIE, Label.THEATRE})
PLACES = NAMES | {Label.CITY}
WAYS_IN = frozenset({Label.OPEN, Label.BOOK})
BUYING = (Label.PURCHASE, Label.PROCEED, Label.COUNT, Label.PLUS, Label.MINUS)
TURNS_BACK = re.compile(r"(?i)\W*(cancel|withdraw|release|back|go back|print|edit|change|start over|no)\b")


class Draft:
    def __init__(self, page: Page, labels: Labels, directory: Directory) -> None:
        self.page, self.elements, self.directory = page, page.elements, directory
        self.labels = list(labels)

    def having(self, *wanted: Label) -> list[int]:
        """The elements with any of these labels."""
        return [index for index, own in enumerate(self.labels) if not own.isdisjoint(wanted)]

    def add(self, index: int, *labels: Label) -> None:
        self.labels[index] = self.labels[index].union(labels)

    def remove(self, index: int, *labels: Label) -> None:
        self.labels[index] = self.labels[index].difference(labels)

    def replace(self, index: int, *labels: Label) -> None:
        self.labels[index] = frozenset(labels)

    def drop(self, *labels: Label) -> None:
        for index in self.having(*labels):
            self.remove(index, *labels)

    def is_browsing(self) -> bool:
        return not self.having(Label.CODE, *BUYING)

    def lists_no_times(self) -> bool:
        return not self.having(Label.TIME, Label.DATE, Label.CODE, *BUYING)


def forward_buttons(draft: Draft, forms: set[int]) -> list[int]:
    return [
        index
        for index, each in enumerate(draft.elements)
        if each.kind == "button"
        and each.form in forms
        and each.input_type != "reset"
        and not TURNS_BACK.match(each.text)
        and draft.labels[index].isdisjoint((Label.DISMISS, Label.PLUS, Label.MINUS))
    ]
