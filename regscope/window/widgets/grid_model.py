"""A Grid as a Qt model, and what all tables share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QTableView

from regscope.base.arrays import Ints
from regscope.base.formatting import shortened
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.cells import show_interval
from regscope.data.tables.column_view import natural_key
from regscope.qt.literal import rich

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

LINE_HEIGHT = 24
MOST_SORTED_BY_EYE = 5_000
LONGEST_HEADING = 48  # letters. Qt would elide a longer one without allowing for its padding.


def sorted_places(grid: Grid, at: int, descending: bool) -> Ints:
    """The lines by one column, with blank and undefined cells last."""
    if isinstance(keys := grid.keys(at), np.ndarray):
        return np.argsort(-keys if descending else keys, kind="stable")
    key_of = natural_key if len(keys) <= MOST_SORTED_BY_EYE else str.casefold
    filled = sorted(
        (line for line, text in enumerate(keys) if text), key=lambda line: key_of(keys[line]), reverse=descending
    )
    return np.array(filled + [line for line, text in enumerate(keys) if not text], np.int64)


def matching_places(grid: Grid, wanted: str) -> Ints:
    """The lines whose columns of text hold all of these words."""
    words = wanted.casefold().replace(",", " ").split()
    texts = zip(*(grid.keys(at) for at, is_numeric in enumerate(grid.numeric) if not is_numeric), strict=True)
    return np.flatnonzero([all(map(" ".join(line).casefold().__contains__, words)) for line in texts])


WIDEST_HEADING = 210


def heading_width(view: QTableView, at: int) -> int:
    """In the style sheet's font for headings, which the header itself does not report."""
    font = QFont(view.font())
    font.setPixelSize(12)
    font.setWeight(QFont.Weight.DemiBold)
    text = view.model().headerData(at, Qt.Orientation.Horizontal)
    return min(QFontMetrics(font).horizontalAdvance(text) + 2, WIDEST_HEADING)


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid = Grid("", (), ())
        self.numeric: Sequence[bool] = ()
        self.centred: set[int] = set()  # headings that stand over both a value and its detail

    def show_grid(self, grid: Grid) -> None:
        self.beginResetModel()
        self.grid = grid
        self.numeric = grid.numeric
        self.endResetModel()

    def cell(self, index: Index) -> Cell:
        return self.grid.rows[index.row()][index.column()]

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.grid.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.grid.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.cell(index)
        if role == Role.DisplayRole:
            return cell.text
        if role == Role.AccessibleTextRole:
            return ", ".join(filter(None, (cell.text, "best" if cell.best else "", cell.detail, cell.note)))
        if role == Role.ToolTipRole:
            interval = (
                f"95% interval: {cell.detail or (cell.metric and show_interval(cell.metric, cell.interval))}"
                if cell.interval
                else ""
            )
            return rich("\n".join(filter(None, (cell.text if len(cell.text) > 14 else "", cell.note, interval))))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        cell = self.grid.header[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: shortened(cell.text, LONGEST_HEADING),
            Role.ToolTipRole: rich(cell.note or cell.text),
            Role.TextAlignmentRole: CENTRE if section in self.centred else RIGHT if self.numeric[section] else LEFT,
        }
        return answers.get(role)
