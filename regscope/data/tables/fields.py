"""A column under its name: one of a table's own, or one that is worked out from those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from regscope.base.arrays import Floats
from regscope.base.lazy import lazy
from regscope.data import vocabulary
from regscope.data.tables.categories import Categories, categories_of
from regscope.data.tables.table import Table
from regscope.data.values import arrow, dates, numerals, split_dates
from regscope.data.values.calendar import CalendarPart
from regscope.data.values.cells import Cells
from regscope.data.values.typed import date_cells

MISSING_CODES = (-999.0, -9999.0, -99999.0)


@dataclass(frozen=True, eq=False)
class Field:
    name: str  # unique among all tables
    own_name: str  # within its table
    table: Table
    place: int  # of its table among the inputs

    @property
    def cells(self) -> Cells:
        return self.table.cells[self.own_name]

    @property
    def heading(self) -> str:
        """The name as written, which is what guesses go by."""
        return self.table.headings[self.own_name]

    @property
    def is_index(self) -> bool:
        """The nameless first column that pandas and R write."""
        return not self.heading and self.table.reading.header_row != 0 and self.own_name == next(iter(self.table.cells))

    @property
    def sources(self) -> tuple[Field, ...]:
        """The table's own columns that it is made of."""
        return (self,)

    @property
    def inputs(self) -> tuple[Field, ...]:
        """The columns of the files that its values are worked out from."""
        return self.sources

    @property
    def counts_rows(self) -> bool:
        """An index that a tool added, which says nothing about which row is which in another file."""
        return (self.is_index or vocabulary.is_row_counter(self.heading)) and self.cells.kind != "date"

    @cached_property
    def is_id(self) -> bool:
        return self.is_index or vocabulary.is_id(self.heading)

    @lazy
    def categories(self) -> Categories:
        """Ids keep their case, as in some systems that alone tells two apart."""
        return categories_of(self.cells, keep_case=self.is_id)

    @lazy
    def has_zone(self) -> bool:
        """Whether a date column's times say their zone, be it only with a Z."""
        dated = np.flatnonzero(~np.isnan(self.cells.values()))
        return any(map(dates.has_zone, self.cells.texts_at(dated[:: len(dated) // 50 + 1])))

    @lazy
    def clock(self) -> Floats:
        """A date column's times as the file's own clock shows them, in seconds since 1970."""
        cells = self.cells
        if (typed := cells.typed_clock()) is not None:
            return typed
        if self.has_zone:
            return dates.parse_all(cells.text(), cells.day_first, local=True)
        return cells.values()

    def codes(self) -> list[float]:
        """The missing-value codes that apply to this column."""
        chosen = self.table.reading.missing
        if self.cells.kind == "date":
            return []
        if chosen is not None:
            codes = [numerals.parse(code, "," if "," in code and self.cells.mark == "," else ".") for code in chosen]
            return [code for code in codes if not np.isnan(code)]
        values = self.cells.values()
        if not (values <= max(MISSING_CODES)).any():
            return []
        low = values[values < max(MISSING_CODES) / 10]
        others = low[~np.isin(low, MISSING_CODES) & np.isfinite(low)]
        return [code for code in MISSING_CODES if (low == code).any() and not (others < code / 10).any()]

    def numbers(self, ask: bool = True) -> Floats:
        """One for each row of the table, with NaN for gaps and codes."""
        if self.cells.doubt and ask:
            raise self.cells.doubt.question()
        values, codes = self.cells.values(), self.codes()
        return np.where(np.isin(values, codes), np.nan, values) if codes else values


@dataclass(frozen=True, eq=False)
class Derived(Field):
    """Nothing is computed until it is used."""

    @property
    def cells(self) -> Cells:
        return self._cells

    @property
    def heading(self) -> str:
        return self.name

    @cached_property
    def is_id(self) -> bool:
        return False

    def codes(self) -> list[float]:
        return []

    @lazy
    def _cells(self) -> Cells:
        return self._worked_out()

    def _worked_out(self) -> Cells:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class PartField(Derived):
    """A calendar part of a date column, by the file's own clock."""

    dated: Field
    part: CalendarPart

    @property
    def sources(self) -> tuple[Field, ...]:
        return self.dated.sources

    @lazy
    def steps(self) -> Floats:
        steps = self.part.steps(self.dated.clock)
        steps.flags.writeable = False
        return steps

    @lazy
    def categories(self) -> Categories:
        """In the calendar's order, with the blank last."""
        steps = np.append(self.steps, np.nan)
        known = ~np.isnan(steps)
        first, last = (int(steps[known].min()), int(steps[known].max())) if known.any() else (0, -1)
        labels = arrow.from_texts([*map(self.part.label, range(first, last + 1)), ""])
        return Categories(np.where(known, steps - first, last + 1 - first).astype(np.int32), labels)

    def _worked_out(self) -> Cells:
        if self.part.read is None:
            return Cells(len(self.steps), self.steps, kind="number")
        coded = pa.DictionaryArray.from_arrays(arrow.from_numbers(self.categories.codes[:-1]), self.categories.labels)
        return Cells(len(self.steps), loose=pa.chunked_array([coded]), kind="text")


@dataclass(frozen=True, eq=False)
class DateField(Derived):
    """The date that a year and finer columns give together. It is blank where they give none."""

    parts: tuple[Field, ...]  # the year; a quarter, a month or a week; then any day, hour and minute

    @staticmethod
    def name_for(parts: Sequence[Field], own: bool = False) -> str:
        return f"date({', '.join(part.own_name if own else part.name for part in parts)})"

    @property
    def sources(self) -> tuple[Field, ...]:
        return self.parts

    @lazy
    def counts(self) -> list[Floats]:
        """Each part as a number: NaN for a gap, and −1 for other text."""
        return [part.numbers(ask=False) if part.cells.kind == "number" else _counts(part) for part in self.parts]

    @property
    def unit(self) -> str:
        """What the second part counts."""
        named = vocabulary.words(self.parts[1].heading)
        return next((unit for unit in ("quarter", "week") if named & vocabulary.DATE_PARTS[unit]), "month")

    def _worked_out(self) -> Cells:
        return date_cells(split_dates.joined_seconds(self.unit, self.counts))


@dataclass(frozen=True, eq=False)
class FormulaField(Derived):
    values: Floats  # for each row of its table
    operands: tuple[Field, ...]

    @property
    def inputs(self) -> tuple[Field, ...]:
        return tuple(dict.fromkeys(column for operand in self.operands for column in operand.inputs))

    def _worked_out(self) -> Cells:
        return Cells(len(self.values), self.values, kind="number")


@dataclass(frozen=True, eq=False)
class ClassField(Derived):
    """It has a cell for each usable observation, and not for each row of its table."""

    classes: Cells

    def _worked_out(self) -> Cells:
        return self.classes


def _counts(field: Field) -> Floats:
    labels = field.categories.labels.to_pylist()
    return np.array([split_dates.count_in(label) for label in labels])[field.categories.codes[:-1]]
