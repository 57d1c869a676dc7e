"""A Grid on a card."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QLineEdit

from regscope.chapters.blocks import Grid, Lines
from regscope.chapters.headline import caveat, scope
from regscope.qt.literal import OneLine, label
from regscope.reports.export import export_table
from regscope.window.state.session import Session
from regscope.window.widgets import prompts
from regscope.window.widgets.grid_model import matching_places, sorted_places
from regscope.window.widgets.grid_view import PADDING, GridView
from regscope.window.widgets.layouts import button, column, row


class GridCard(QFrame):
    """A Grid with its title and caption. A click on a line that stands for rows selects them."""

    def __init__(self, session: Session, most_lines: int = 0, titled: bool = True, sortable: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self.title = OneLine("title", self)
        self.title.setVisible(titled)
        self.view = GridView(session, most_lines)
        self.caption = label(role="small", wrap=True)
        self.header = row((self.title, 1))
        self.footer = row((self.caption, 1))
        for layout in (self.header, self.footer):
            layout.setContentsMargins(PADDING, 0, PADDING, 0)
        parts = [self.header] if titled else []
        self.setLayout(column(*parts, (self.view, 1), self.footer, spacing=3, margin=6))
        self.view.chosen.connect(self._select)
        self.keeps_own_order = False  # whether the lines come in the order of the first column, as months do
        self._given = self.arranged = Grid("", (), ())
        self.search: QLineEdit | None = None
        self._sorting: tuple[int, bool] | None = None  # the column, and whether it descends
        self.view.horizontalHeader().setSectionsClickable(sortable)
        self.view.horizontalHeader().sectionClicked.connect(self._sort)

    def show_grid(self, grid: Grid | None, details: bool = True) -> None:
        self.setVisible(grid is not None)
        if grid is not None:
            grid = grid.without_empty_columns()
            self.title.setText(grid.title)
            self.caption.setText(grid.caption)
            self.caption.setVisible(bool(grid.caption))
            if [cell.text for cell in grid.header] != [cell.text for cell in self._given.header]:
                self._sorting = None
            self._given = grid
            self._show_sorted(details)

    def forget(self) -> None:
        """Let go of a table whose lines hold on to a file's rows."""
        if self._given.sources or isinstance(self._given.rows, Lines):
            self._given = self.arranged = Grid("", (), ())
            self.view.show_grid(self._given)

    def _show_sorted(self, details: bool) -> None:
        grid = self._given
        if self.search is not None and self.search.text().strip():
            grid = grid.with_lines(matching_places(grid, self.search.text()))
        self.arranged = grid
        if self._sorting is not None:
            at, descending = self._sorting
            as_given = np.arange(len(grid.rows))[:: -1 if descending else 1]
            self.arranged = grid.with_lines(
                as_given if self.keeps_own_order and not at else sorted_places(grid, at, descending)
            )
            header = list(grid.header)
            header[at] = replace(header[at], text=f"{header[at].text} {'▼' if descending else '▲'}")
            grid = replace(self.arranged, header=header)
        self.view.show_grid(grid, details)

    def add_search(self, name: str) -> QLineEdit:
        """The caller gives it a place."""
        self.search = QLineEdit(placeholderText=name, clearButtonEnabled=True)
        self.search.setAccessibleName(name)
        self.search.textChanged.connect(lambda _: self._show_sorted(self.view.details))
        return self.search

    def add_tools(self) -> None:
        """For a long table: a search, and an export of the lines as they are listed."""
        self.header.addWidget(self.add_search("Find"))
        self.header.addWidget(button("Export…", self._export))

    def _export(self) -> None:
        grid, session = self.arranged, self._session
        if path := prompts.file_to_save(self, "Export the table", grid.title, {".xlsx": "Workbook", ".csv": "CSV"}):
            scored = [] if session.result is None else [f"{scope(session.result)}.", caveat(session.result)]
            work = partial(export_table, replace(grid, caption=" ".join([grid.caption, *scored])), path, session.spec)
            session.worker.submit(("table", path), work, lambda _: session.exported.emit(path))

    @Slot(int)
    def _sort(self, at: int) -> None:
        """Ascending, then descending, then as it came."""
        following = {(at, False): (at, True), (at, True): None}
        self._sorting = following.get(self._sorting, (at, False)) if self._sorting else (at, False)
        self._show_sorted(self.view.details)
        self.view.scrollToTop()

    @Slot(int, int)
    def _select(self, line: int, _: int) -> None:
        if self.view.grid.sources:
            self._session.select(self.view.grid.sources[line])
