"""Tables of figures, for a terminal or a page."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float | None


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def cells(self) -> list[list[str]]:
        return [[_shown(cell) for cell in row] for row in (self.header, *self.rows)]

    def __str__(self) -> str:
        cells = self.cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = (
            "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in cells
        )
        return "\n".join([self.title, *filter(None, lines)])


def printable(text: str) -> str:
    """Keeps a data file's control characters from steering the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
