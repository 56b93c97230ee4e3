"""What is wrong with a listings file, and the limits that it must keep to."""

from collections.abc import Iterable
from typing import NamedTuple

MOST_BYTES = 256 * 2**20
MOST_UNPACKED_BYTES = 2**30  # of an xlsx file, which is a zip archive
MOST_SHOWINGS = 1_000_000
MOST_NAMES = 5_000  # of films, and of theatres
MOST_FAULTS = 100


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
        self.faults = sorted(faults, key=lambda fault: (fault.line.sheet, fault.line.number))[:MOST_FAULTS]
        super().__init__("\n".join(map(str, self.faults)))


def refusal(message: str, line: int = 0) -> ListingsError:
    return ListingsError([Fault(Line(line), message)])


def quoted(value: str) -> str:
    """A value from the file, made short and safe to print."""
    printable = "".join(letter if letter.isprintable() else " " for letter in value[:61])
    return f"“{printable[:60]}{'…' * (len(value) > 60)}”"
