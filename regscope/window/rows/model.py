"""The row table's model: a view over the arrays, so that size costs nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from regscope.analysis.outliers.flags import FLAGS
from regscope.base.arrays import Floats, Ints
from regscope.base.formatting import number, percent, shortened
from regscope.base.progress import announce
from regscope.chapters.cells import SIGN_NOTE
from regscope.metrics.sample import positions_in
from regscope.qt.literal import LONGEST_LINE, rich
from regscope.study import rows as values
from regscope.study.result import EXCLUDED, Result
from regscope.window.state.session import Session
from regscope.window.widgets.grid_model import LEFT, LONGEST_HEADING, RIGHT, TOP, Index, Role

Kind = Literal["row", "error", "share", "flag", "fitted", "source"]
Filter = Literal["all", "selected", "flagged", "excluded"]

PAGE_ROWS = 64
MOST_PAGES_HELD = 400
_LONG_FRACTION = re.compile(r"(?=.{10})[+-]?(\d+)([.,])\d{5,}(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class RowColumn:
    kind: Kind
    title: str
    numeric: bool = True
    tip: str = ""

    def sorts_like(self, other: RowColumn | None) -> bool:
        """The error of one model stands for that of another."""
        return other is not None and self.kind == other.kind and (self.kind != "source" or self.title == other.title)


FLAG = RowColumn("flag", "Flag", numeric=False)


@dataclass(frozen=True, eq=False)
class Listing:
    """Which observations are listed, and in what order."""

    result: Result
    model: str
    positions: Ints | None  # None: all of them, as in the file

    def __len__(self) -> int:
        return len(self.result.dataset.rows if self.positions is None else self.positions)

    def at(self, start: int, stop: int) -> Ints:
        return np.arange(start, min(stop, len(self))) if self.positions is None else self.positions[start:stop]

    def texts(self, column: RowColumn, positions: Ints, exact: bool = False) -> list[str]:
        if column.kind == "source":
            dataset = self.result.dataset
            cells = dataset.cells(column.title, positions)
            return (
                cells
                if exact or not column.numeric or dataset.view(column.title).field.is_id
                else [*map(_readable, cells)]
            )
        if column.kind == "flag":
            names = [name.replace(EXCLUDED, "excluded") for name in ["", *values.status_names(self.result)[1:]]]
            signs, states = (
                values.flag_signs(self.result, self.model, positions),
                values.statuses(self.result, positions),
            )
            flags = [("", "▲ under-predicted", "▼ over-predicted")[sign] for sign in signs.tolist()]
            return [", ".join(filter(None, (flag, names[state]))) for flag, state in zip(flags, states, strict=True)]
        found = self.numbers(column, positions).tolist()
        if exact or column.kind == "row":
            return ["" if value != value else repr(value) for value in found]
        return [percent(v) if column.kind == "share" else number(v, signed=column.kind == "error") for v in found]

    def numbers(self, column: RowColumn, positions: Ints | slice) -> Floats | Ints:
        result, model = self.result, self.model
        match column.kind:
            case "error":
                return values.errors(result, model, positions)
            case "share":
                return values.error_shares(result, model, positions)
            case "fitted":
                return result.cohort.models[model].predicted[positions]
            case "flag":
                excluded = values.statuses(result, positions) > 1
                return np.where(excluded, 2, np.abs(values.flag_signs(result, model, positions)))
            case "source":
                return result.dataset.sort_key(column.title)[positions]
        return result.dataset.rows[positions]


def columns_of(result: Result, model: str) -> list[RowColumn]:
    """What names a row comes first, then the actual, the prediction and the error."""
    dataset = result.dataset
    sources = {found.name: RowColumn("source", found.name, found.kind == "number") for found in dataset.columns}
    is_fit = result.cohort.models[model].is_fit
    leading = (*dataset.naming_columns, dataset.column(dataset.roles.actual or "").name, "" if is_fit else model)
    return [
        RowColumn("row", "Row", tip="As a spreadsheet numbers it"),
        *[sources.pop(name) for name in leading if name in sources],
        *([RowColumn("fitted", model)] if is_fit else []),
        RowColumn("error", "Error", tip=f"Of {model}: {SIGN_NOTE}"),
        RowColumn("share", "Share of squared error", tip=f"Of {model}, among the scored rows"),
        FLAG,
        *sources.values(),
    ]


def _readable(text: str) -> str:
    """A number that a program wrote with all its digits, cut to six."""
    found = _LONG_FRACTION.fullmatch(text.strip())
    return f"{float(text.replace(',', '.')):.{max(6, len(found[1]) + 1)}g}".replace(".", found[2]) if found else text


@dataclass(frozen=True, eq=False)
class Query:
    only: Filter
    selection: Ints | None
    text: str
    column: RowColumn | None
    descending: bool

    def listing(self, result: Result, model: str) -> Listing:
        """Slow on a large file, so it runs on the worker."""
        dataset = result.dataset
        announce("Listing rows")
        dataset.load_text()
        listing, positions = Listing(result, model, None), self._filtered(result, model)
        if self.text:
            matches = dataset.matching(self.text)
            if self.text.isdecimal() and len(self.text) < 10:
                matches[positions_in(dataset.rows, np.array([int(self.text)]))] = True
            positions = np.flatnonzero(matches) if positions is None else positions[matches[positions]]
        if self.column is not None and (self.column.kind != "row" or self.descending):
            announce("Sorting rows")
            keys = listing.numbers(self.column, slice(None) if positions is None else positions).astype(np.float64)
            # Negating keeps the gaps last in both directions.
            order = np.argsort(
                np.negative(keys, out=keys) if self.descending else keys, kind="stable" if len(keys) < 1e6 else None
            )
            positions = order if positions is None else positions[order]
        return Listing(result, model, positions)

    def _filtered(self, result: Result, model: str) -> Ints | None:
        rows, kept = result.dataset.rows, result.cohort.kept
        if self.only == "selected":
            return positions_in(rows, rows[:0] if self.selection is None else self.selection)
        if self.only == "flagged":
            return positions_in(rows, result[FLAGS][model].rows if result.has(FLAGS) else rows[:0])
        if self.only == "excluded":
            return np.empty(0, np.int64) if kept is None else np.flatnonzero(~kept)
        return None


class RowModel(QAbstractTableModel):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.columns: list[RowColumn] = []
        self.marks_selection = True
        self._session = session
        self._count = 0
        self._pages: dict[tuple[int, int], list[str]] = {}

    def show_listing(self, listing: Listing | None) -> None:
        self.beginResetModel()
        self.listing, self._count = listing, 0 if listing is None else len(listing)
        self.columns = [] if listing is None else columns_of(listing.result, listing.model)
        self._pages.clear()
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.ToolTipRole and self.listing is not None:
            at = self.listing.at(index.row(), index.row() + 1)
            return rich(self.listing.texts(self.columns[index.column()], at, exact=True)[0])
        if role == Role.TextAlignmentRole:
            return RIGHT if self.columns[index.column()].numeric else LEFT
        if role == Role.ForegroundRole and self.text(index.row(), self.columns.index(FLAG)).startswith("excluded"):
            return QColor(self._session.theme.points)
        if role == Role.BackgroundRole and self.marks_selection and (selection := self._session.selection) is not None:
            selected = values.among(np.array([int(self.text(index.row(), 0))]), selection)[0]
            return QColor(self._session.theme.tint) if selected else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: shortened(column.title, LONGEST_HEADING),
            Role.ToolTipRole: rich(column.tip or column.title),
            Role.TextAlignmentRole: RIGHT if column.numeric else LEFT,
        }
        return answers.get(role)

    def text(self, line: int, at: int) -> str:
        assert self.listing is not None
        page, offset = divmod(line, PAGE_ROWS)
        if (page, at) not in self._pages:
            if len(self._pages) > MOST_PAGES_HELD:
                self._pages.clear()
            positions = self.listing.at(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)
            texts = self.listing.texts(self.columns[at], positions)
            self._pages[page, at] = [
                text if len(text) <= LONGEST_LINE else shortened(text, LONGEST_LINE) for text in texts
            ]
        return self._pages[page, at][offset]
