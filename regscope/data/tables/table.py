"""One source as it was read."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.data.source import Reading, Source
from regscope.data.tables.digest import digest_of
from regscope.data.tables.parts import files_of
from regscope.data.values.cells import Cells, Kind
from regscope.data.values.conventions import Evidence

MISFIT = "the row has more or fewer cells than the header"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind


@dataclass
class RawTable:
    """What a reader hands over: every row below the header, whatever it holds."""

    names: Sequence[str]
    cells: Sequence[Cells]
    reading: Reading
    first_row: int = 1
    hand_made: bool = False  # text and sheets may hold notes and totals
    sheets: tuple[str, ...] = ()
    misfits: dict[str, Ints] = field(default_factory=dict)  # positions of rows that cannot be trusted, by reason
    evidence: dict[int, Evidence] = field(default_factory=dict)  # for columns parsed while they were read
    blank_lines: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # where the reader itself knows them
    findings: Sequence[Finding] = ()  # of how the reader has taken the file
    hidden: Collection[int] = ()  # the places of the columns that a sheet hides


def column_names(written: Sequence[str]) -> list[str]:
    """A name for every column, and no name twice."""
    counts = Counter(written)
    names = [
        f"Column {place}" if not name else f"{name} (column {place})" if counts[name] > 1 else name
        for place, name in enumerate(written, 1)
    ]
    counts = Counter(names)
    return [f"{name} (column {place})" if counts[name] > 1 else name for place, name in enumerate(names, 1)]


class Version:
    """A file or a folder as it stood when it was read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stamp = _stamp(source.path)
        self._digest: str | None = None
        self._lock = threading.Lock()

    def is_stale(self) -> bool:
        return _stamp(self._source.path) != self._stamp

    def check(self) -> None:
        if self.is_stale():
            raise InputError(f"{self._source.name} has changed or moved since it was opened. Load it again.")

    def digest(self) -> str:
        with self._lock:
            if self._digest is None:
                self.check()
                digest = digest_of(self._source)
                self.check()
                self._digest = digest
            return self._digest


def _stamp(path: Path | None) -> list[tuple[Path, int, int]] | None:
    if path is None:
        return None
    try:
        statuses = [(file, file.stat()) for file in files_of(path)]
    except OSError:
        return None
    return [(file, status.st_size, status.st_mtime_ns) for file, status in statuses]


@dataclass(frozen=True, eq=False)
class Numbering:
    """The row numbers of a reshaped table. Each is its row in the sheet times `stride`, plus any column's number."""

    own: Ints  # ascending, one for each position
    of_kinds: Sequence[Ints]  # those of the actual's and each forecast's cell, which stand for the same position
    stride: int
    rule: str = ""  # in words, where it is another


@dataclass(eq=False, repr=False)
class Table:
    """A row's position counts from 0 below the header; its number is `first_row` more, unless it was reshaped."""

    source: Source
    reading: Reading
    version: Version
    cells: Mapping[str, Cells]
    headings: Mapping[str, str]  # each column's name as written: blank, or the same as another's
    first_row: int
    count: int
    skipped: Ints  # blank rows and notes, which are not observations
    set_aside: Mapping[str, Ints]  # totals and misfits, by their reason in the ledger
    assumed: Mapping[str, str]  # columns whose decimal mark rests on custom, each with an example
    findings: tuple[Finding, ...] = ()
    sheets: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()  # the columns that a sheet hides
    column_numbers: Mapping[str, int] = field(default_factory=dict)  # in the sheet, from 1
    numbering: Numbering | None = None
    file_column: str = ""  # of several files as one table, says which each row is from
    looked_up: Mapping[str, str] = field(default_factory=dict)  # the columns from a lookup table, each with its name

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column(name, cells.kind) for name, cells in self.cells.items())

    def numbers(self, positions: Ints) -> Ints:
        """The row numbers by which the user knows these positions."""
        return positions + self.first_row if self.numbering is None else self.numbering.own[positions]

    def positions(self, numbers: Ints) -> Ints:
        """The reverse of `numbers`, with -1 for a number that the table does not have."""
        if self.numbering is None:
            places = numbers - self.first_row
            return np.where((places >= 0) & (places < self.count), places, -1)
        places = np.minimum(np.searchsorted(self.numbering.own, numbers), self.count - 1)
        places[self.numbering.own[places] != numbers] = -1
        for known in self.numbering.of_kinds if (places < 0).any() else ():
            order = np.argsort(known)
            found = order[np.minimum(np.searchsorted(known[order], numbers), self.count - 1)]
            places = np.where((known[found] == numbers) & (numbers > 0), found, places)
        return places

    @property
    def numbering_rule(self) -> str:
        if self.numbering is None:
            return f"Rows are numbered as in a spreadsheet, and its data starts at row {self.first_row}."
        if self.numbering.rule:
            return self.numbering.rule
        if (stride := self.numbering.stride) == 1:
            return "Only the rows of actuals and forecasts are observations."
        first = int(self.numbering.own[0])
        return f"Each cell has a number: {first} means row {first // stride}, column {first % stride}."


@dataclass(frozen=True, eq=False, repr=False)
class Files:
    """What was read for one Source: a table or, for a folder of separate files, one for each."""

    source: Source
    version: Version
    tables: tuple[Table, ...]
