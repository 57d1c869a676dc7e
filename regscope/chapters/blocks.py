"""What a chapter is made of. The window, the terminal and every report draw these same blocks."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.formatting import DASH, shortened
from regscope.base.lazy import OnDemand
from regscope.figures.figure import Figure
from regscope.metrics.metric import Metric

Value = TypeVar("Value")


class Audience(Enum):
    TERMINAL = "a glance"
    BRIEF = "a web page or PDF, with the gist of each chapter"
    PAGE = "a web page or PDF, for reading"
    WORKBOOK = "everything, for looking up"

    def pick(self, terminal: Value, page: Value, workbook: Value) -> Value:
        return {Audience.TERMINAL: terminal, Audience.WORKBOOK: workbook}.get(self, page)

    @property
    def has_pages(self) -> bool:
        return self in (Audience.BRIEF, Audience.PAGE)


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    value: float | None = None  # the number that `text` rounds
    detail: str = ""  # shown beside the text, more quietly: an interval or a change
    note: str = ""  # why it is undefined, or what it means
    best: bool = False
    metric: Metric | None = None
    model: str = ""  # set on the cell that names a model
    interval: tuple[float, float] | None = None
    change: float | None = None  # the number that `detail` rounds, where that is a change
    passes: bool | None = None  # set on a verdict, which is then coloured


@dataclass(frozen=True, eq=False)
class LazyColumn:
    heading: Cell
    values: Floats | Sequence[str]  # what it sorts by, and what a workbook holds
    cell_at: Callable[[int], Cell]

    @classmethod
    def of_texts(cls, heading: str, texts: Sequence[str]) -> "LazyColumn":
        return cls(Cell(heading), texts, lambda at: Cell(shortened(texts[at], 200)))

    @classmethod
    def of_numbers(
        cls, heading: str, values: Floats | Ints, show: Callable[[Any], str], note: str = ""
    ) -> "LazyColumn":
        def cell_at(at: int) -> Cell:
            value = values[at].item()
            return Cell(show(value), value) if math.isfinite(value) else Cell(DASH)

        return cls(Cell(heading, note=note), np.asarray(values, np.float64), cell_at)

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)


class Lines(OnDemand[Sequence[Cell]]):
    """The lines of a table that may have a million. Only those that are looked at are ever made."""

    def __init__(self, columns: Sequence[LazyColumn], order: Ints) -> None:
        self.columns, self.order = columns, order
        super().__init__(len(order), lru_cache(256)(lambda at: [column.cell_at(int(order[at])) for column in columns]))


@dataclass(frozen=True, eq=False)
class Grid:
    title: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    # For each line of the table, the source rows that it stands for. Empty where lines stand for none.
    sources: Sequence[Ints] = field(default_factory=tuple)

    @classmethod
    def of_columns(
        cls, title: str, columns: Sequence[LazyColumn], order: Ints, caption: str, sources: Sequence[Ints] = ()
    ) -> "Grid":
        return cls(title, [column.heading for column in columns], Lines(columns, order), caption, sources)

    def with_lines(self, places: Ints) -> "Grid":
        """Just these, in this order. Each keeps the rows that it stands for."""
        rows, sources = self.rows, self.sources
        kept = Lines(rows.columns, rows.order[places]) if isinstance(rows, Lines) else [rows[at] for at in places]
        return replace(
            self, rows=kept, sources=OnDemand(len(places), lambda at: sources[places[at]]) if sources else ()
        )

    def keys(self, at: int) -> Floats | list[str]:
        """What one column sorts by: numbers with NaN for none, or texts."""
        if isinstance(rows := self.rows, Lines):
            values = rows.columns[at].values
            return (
                values[rows.order] if isinstance(values, np.ndarray) else [values[line] for line in rows.order.tolist()]
            )
        cells = [line[at] for line in rows]
        return (
            np.array([cell.value for cell in cells], np.float64) if self.numeric[at] else [cell.text for cell in cells]
        )

    def without_empty_columns(self) -> "Grid":
        """Those of nothing but blanks go, and so do a metric's dashes."""
        if isinstance(self.rows, Lines) or not self.rows:
            return self
        empty = [("", DASH) if heading.metric else ("",) for heading in self.header]
        used = [not at or any(line[at].text not in nothing for line in self.rows) for at, nothing in enumerate(empty)]
        return replace(
            self, header=[*compress(self.header, used)], rows=[[*compress(line, used)] for line in self.rows]
        )

    def without_first_column(self) -> "Grid":
        return replace(self, header=self.header[1:], rows=[line[1:] for line in self.rows])

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        if isinstance(self.rows, Lines):
            return [column.is_numeric for column in self.rows.columns]
        return [any(row[at].value is not None or row[at].metric for row in self.rows) for at in range(len(self.header))]


@dataclass(frozen=True)
class Prose:
    text: str  # its line breaks are kept
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    title: str
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Plots:
    """Figures that stand side by side. They are built only for an outlet that draws them."""

    build: Callable[[], Iterable[Figure]]
    size: tuple[int, int] = (450, 320)  # of each, in logical pixels
    pixels_per_category: int = 0  # on the upright axis, so that a figure with many grows taller


Block = Prose | Bullets | Facts | Grid | Plots
