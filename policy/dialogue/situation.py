"""A state together with what is worked out from it, kept until the state changes."""

from policy.cached import cached_property
from policy.dialogue.consult import consult
from policy.dialogue.observe import current_reading, take_in
from policy.dialogue.replies.compose import Composer
from policy.dialogue.state import Position, State
from policy.dialogue.view import View
from policy.pages.programme import Programme
from policy.pages.reading import Labeller, Labels, Reading
from worker.page import Action, Page


def _only_filled_in(before: Page | None, after: Page) -> bool:
    """Labelling such a page afresh could change what its other elements are taken for."""
    if before is None or before.url != after.url or before.snapshot == after.snapshot:
        return False
    unfilled = [
        [each._replace(value="", current=False) for each in page.elements] for page in (before, after)
    ]
    return unfilled[0] == unfilled[1]


class Situation:
    def __init__(self, state: State, label: Labeller, programme: Programme | None = None) -> None:
        self.state, self.programme, self._label = state, programme, label
        self.reading = current_reading(state)

    @cached_property
    def view(self) -> View:
        return View(self.state, self.reading)

    @cached_property
    def composer(self) -> Composer:
        return Composer(self.view)

    def changed(self) -> None:
        self.__dict__.pop("view", None)
        self.__dict__.pop("composer", None)

    def wishes_changed(self) -> None:
        if self.programme:
            consult(self.state, self.programme)
        self.changed()

    def _labels_of(self, page: Page) -> Labels:
        directory = self.state.directory
        return directory.checkout.label(page, self._label(page, directory))

    def read(self, action: Action | None, page: Page, aim: Position | None = None) -> Reading:
        """Take in the page that followed the action."""
        state, wishes = self.state, dict(self.state.wishes)
        failed = page.fault and action and action.verb != "back"
        labels = state.labels if _only_filled_in(state.page, page) else self._labels_of(page)
        self.reading = take_in(
            state, self.reading, None if failed else action, page, labels, None if failed else aim
        )
        if state.wishes == wishes:
            self.changed()
        else:
            self.wishes_changed()
        return self.reading
