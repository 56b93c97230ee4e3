"""Labels a page: its elements, then general rules, then a listing's slots, then an operator's examples."""

from pathlib import Path
from typing import Self

from policy.model.storage import SHIPPED
from policy.pages import labeller, slot_model
from policy.pages.directory import Directory
from policy.pages.labeller import ElementLabeller
from policy.pages.reading import Labels
from policy.pages.rules import mended
from policy.pages.slot_model import SlotModel
from policy.pages.structure import by_structure
from policy.pages.template import template_slots
from worker.page import Page

REMEMBERED_PAGES = 256


class Reader:
    def __init__(self, elements: ElementLabeller, slots: SlotModel) -> None:
        self.elements, self.slots = elements, slots
        self._remembered: dict[object, Labels] = {}

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Self:
        """Lessons change neither part, so a folder from before one existed takes the shipped one."""
        first, second = (
            folder if (folder / f"{part}.json").exists() else SHIPPED
            for part in (labeller.PART, slot_model.PART)
        )
        return cls(ElementLabeller.load(first), SlotModel.load(second))

    def save(self, folder: Path) -> None:
        self.elements.save(folder)
        self.slots.save(folder)

    def label(self, page: Page, directory: Directory) -> Labels:
        if not page.elements:
            return ()
        names = tuple(directory.films), tuple(directory.theatres), directory.cities, directory.decoys
        taught = tuple(directory.signposts.items()), tuple(directory.examples.items())
        key = (page.snapshot, page.status, hash((page.boxes, names, taught)))
        labels = self._remembered.get(key)
        if labels is None:
            if len(self._remembered) >= REMEMBERED_PAGES:
                self._remembered.clear()
            guesses = mended(page, self.elements.predict(page, directory), directory)
            labels = by_structure(page, guesses, directory, self.slots.score)
            labels = self._remembered[key] = tuple(map(directory.examples.get, template_slots(page), labels))
        return labels
