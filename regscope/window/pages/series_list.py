"""The series of a forecast file, the costliest first, to search and to step through."""

import numpy as np
from PySide6.QtCore import QModelIndex, Signal, Slot

from regscope.analysis.breakdown.segments import Breakdown
from regscope.base.arrays import Ints
from regscope.base.formatting import percent
from regscope.chapters.blocks import Grid, LazyColumn, Lines
from regscope.chapters.forecasts import ALL_SERIES
from regscope.window.state.session import Session
from regscope.window.widgets.grid_card import GridCard


class SeriesList(GridCard):
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setFixedWidth(236)
        self.title.hide()
        self._breakdown: Breakdown | None = None
        self._place: int | None = None  # of the chosen series among the segments; None for the total
        self.header.addWidget(search := self.add_search("Find a series"))
        search.textChanged.connect(lambda _: self.step(0))
        self.view.marks_current_line = True
        self.view.selectionModel().currentRowChanged.connect(self._follow)

    @property
    def position(self) -> int | None:
        """That of a scored row of the chosen series."""
        if self._breakdown is None or self._place is None:
            return None
        return int(np.argmax(self._breakdown.segments.tally.groups.of_row == self._place))

    def show_series(self, breakdown: Breakdown | None, model: str, keep: bool) -> None:
        """With `keep`, the chosen series stays so if it is still there."""
        name = (
            self._breakdown.segments.labels[self._place]
            if keep and self._breakdown and self._place is not None
            else None
        )
        self._breakdown, labels = breakdown, breakdown.segments.labels if breakdown else []
        self._place = labels.index(name) if name in labels else None
        if breakdown is None:
            self.hide()
            return
        shares, order = (
            np.append(breakdown.costs[model].shares, 1),
            np.argsort(-breakdown.costs[model].shares, kind="stable"),
        )
        columns = [
            LazyColumn.of_texts("Series", [*labels, ALL_SERIES]),
            LazyColumn.of_numbers("Of error", shares, percent),
        ]
        self.show_grid(Grid.of_columns("Series", columns, np.append(len(labels), order), ""))
        if len(lines := np.flatnonzero(self._places == (len(labels) if self._place is None else self._place))):
            self._go_to(int(lines[0]))

    def step(self, lines: int) -> None:
        self._go_to(min(max(self.view.currentIndex().row() + lines, 0), len(self.view.grid.rows) - 1))

    def _go_to(self, line: int) -> None:
        self.view.setCurrentIndex(self.view.cells.index(line, 0))

    def forget(self) -> None:
        self._breakdown = self._place = None
        super().forget()

    @property
    def _places(self) -> Ints:
        assert isinstance(self.view.grid.rows, Lines)
        return self.view.grid.rows.order

    @Slot(QModelIndex)
    def _follow(self, index: QModelIndex) -> None:
        if index.isValid() and self._breakdown is not None:
            place = int(self._places[index.row()])
            if (chosen := place if place < len(self._breakdown.segments.labels) else None) != self._place:
                self._place = chosen
                self.chosen.emit()
