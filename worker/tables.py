"""Which column a table's cell stands in, and which element heads that column."""

from worker.dom import Attributes

_MAX_SPAN = 100


class Table:
    """Told of its cells in the order of the page."""

    def __init__(self) -> None:
        self._heads: dict[int, int] = {}  # column -> element
        self._rows_left: dict[int, int] = {}  # column -> rows that a cell above still fills
        self._column = 0
        self._heading = False

    def start_row(self, cell_tags: list[str | None]) -> None:
        self._rows_left = {column: rows - 1 for column, rows in self._rows_left.items() if rows > 1}
        self._column = 0
        self._heading = len(cell_tags) > 1 and "td" not in cell_tags[1:]  # its corner may be a plain cell
        if self._heading:
            self._heads.clear()

    def start_cell(self) -> int:
        """The element that heads its column, or -1."""
        while self._rows_left.get(self._column):
            self._column += 1
        return self._heads.get(self._column, -1)

    def end_cell(self, attributes: Attributes, first_element: int | None) -> None:
        for _ in range(_span(attributes.get("colspan"))):
            self._rows_left[self._column] = rows_of(attributes)
            if self._heading and first_element is not None:
                self._heads[self._column] = first_element
            self._column += 1


def rows_of(cell: Attributes) -> int:
    return _span(cell.get("rowspan"))


def _span(stated: str | None) -> int:
    return max(1, min(int(stated[:6]), _MAX_SPAN)) if stated and stated.isdecimal() else 1
