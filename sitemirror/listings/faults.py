"""What is wrong with a listings file, and the limits that it must keep to."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")

MOST_BYTES = 256 * 2**20
MOST_UNPACKED_BYTES = 2**30  # of an xlsx or ods file, which is a zip archive
MOST_SHOWINGS = 1_000_000
MOST_NAMES = 5_000  # of films, and of theatres
MOST_CELLS = 30_000_000  # of a workbook
MOST_COLUMNS = 200
MOST_OTHER_ROWS = 10_000  # headings and notes on a sheet
MOST_FAULTS = 100
HEADER_WITHIN = 50  # lines


class Line(NamedTuple):
    """Number 0 is the file as a whole."""

    number: int = 0
    sheet: str = ""  # named only in a workbook with several

    def __str__(self) -> str:
        return f"sheet “{self.sheet}”, line {self.number}" if self.sheet else f"line {self.number}"


class Fault(NamedTuple):
    line: Line
    message: str

    def __str__(self) -> str:
        return f"{self.line}: {self.message}" if self.line.number else self.message


class ListingsError(ValueError):
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = sorted(dict.fromkeys(faults), key=lambda fault: (fault.line.sheet, fault.line.number))[
            :MOST_FAULTS
        ]
        super().__init__("\n".join(map(str, self.faults)))


class CellError(ValueError):
    """Its message goes on from "The price “x” …"."""


class Report:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.warnings: dict[str, Fault] = {}

    def fail(self, line: Line, message: str) -> None:
        self.faults.append(Fault(line, message))
        if len(self.faults) >= MOST_FAULTS:
            raise ListingsError(self.faults)

    def warn(self, line: Line, message: str, kind: str = "") -> None:
        """Only the first of a kind is kept."""
        if len(self.warnings) < MOST_FAULTS:
            self.warnings.setdefault(kind or message, Fault(line, message))

    def read(self, line: Line, column: str, cell: str, read: Callable[[str], Value]) -> Value | None:
        try:
            return read(cell)
        except CellError as error:
            subject = "number of seats" if column == "seats" else column
            self.fail(line, f"The {subject}{f' {quoted(cell)}' if cell.strip() else ''} {error}.")
            return None


def refusal(message: str, line: int = 0) -> ListingsError:
    return ListingsError([Fault(Line(line), message)])


def quoted(value: str) -> str:
    """A value from the file, made short and safe to print."""
    printable = "".join(letter if letter.isprintable() else " " for letter in value[:61])
    return f"“{printable[:60]}{'…' * (len(value) > 60)}”"
