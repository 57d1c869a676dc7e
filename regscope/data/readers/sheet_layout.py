"""How a sheet is laid out, which its cell values do not tell. Rows and columns count from 0."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

UNCALCULATED = "#UNCALCULATED"
HIDDEN_ROW = "the row is hidden in the sheet"

# The library lays out a sheet's whole rectangle, however few cells are filled, and aborts if that does not fit.
BYTES_PER_SLOT = 32
_ALWAYS_READ, _MOST_IF_SPARSE = 500_000, 5_000_000  # slots
_ROW_GAP, _COLUMN_GAP = 1000, 20
_MOST_STRAYS = 1000


class Block(NamedTuple):
    top: int
    left: int
    height: int = 1
    width: int = 1

    @property
    def rows(self) -> range:
        return range(self.top, self.top + self.height)

    @property
    def columns(self) -> range:
        return range(self.left, self.left + self.width)

    @property
    def address(self) -> str:
        return f"{column_letters(self.left + 1)}{self.top + 1}"


class Written(NamedTuple):
    """A filled cell, or one that repeats, and where it stands in the XML."""

    block: Block
    start: int
    end: int


@dataclass
class SheetLayout:
    merged: list[Block] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas that a script wrote with no result
    zero_formulas: list[int] = field(default_factory=list)  # the columns whose formulas are all stored as 0
    strays: list[Block] = field(default_factory=list)  # cells far from the table, which are not read
    height: int = 0  # at most
    width: int = 0

    @property
    def slots(self) -> int:
        return self.height * self.width

    def is_sparse(self, xml_size: int) -> bool:
        return self.slots > max(_ALWAYS_READ, xml_size // 4)

    def is_too_sparse(self, xml_size: int) -> bool:
        return self.slots > max(_MOST_IF_SPARSE, 4 * xml_size)

    def without_strays(self, xml: bytes, cells: Sequence[Written]) -> bytes:
        """The XML without the few cells that lie beyond a wide gap. The size becomes that of the rest."""
        bottom = _edge(Counter((cell.block.top, cell.block.height) for cell in cells), _ROW_GAP)
        near = [cell.block for cell in cells if cell.block.top < bottom]
        right = _edge(Counter((block.left, block.width) for block in near), _COLUMN_GAP)
        self.height, self.width = max((block.rows.stop for block in near if block.left < right), default=0), right
        strays = [cell for cell in cells if cell.block.top >= bottom or cell.block.left >= right]
        self.strays = [cell.block for cell in strays]
        self.uncalculated = [(row, column) for row, column in self.uncalculated if row < bottom and column < right]
        return b"".join(_around(xml, strays))


def _edge(runs: Counter[tuple[int, int]], gap: int) -> int:
    """Where the table ends along one axis. `runs` counts the cells by their first place and their length."""
    end, before, total = 0, 0, runs.total()
    for (first, length), count in sorted(runs.items()):
        if first - end > gap and total - before <= min(_MOST_STRAYS, before):
            break
        end, before = max(end, first + length), before + count
    return end


def _around(xml: bytes, cells: Sequence[Written]) -> Iterator[bytes]:
    start = 0
    for cell in cells:
        yield xml[start : cell.start]
        start = cell.end
    yield xml[start:]


def column_letters(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(65 + last)
