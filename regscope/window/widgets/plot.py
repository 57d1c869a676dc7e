"""A chart in the window: it shares the selection, fills the window, and is copied or saved."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu

from regscope.base.formatting import shortened
from regscope.chapters.headline import which_rows
from regscope.charts.canvas import NO_ROWS
from regscope.charts.chart import Chart
from regscope.charts.picture import image_of
from regscope.figures.figure import Figure, Viewport
from regscope.figures.paper import Paper, of_rows
from regscope.metrics.sample import positions_in
from regscope.qt.literal import label
from regscope.window.state.session import Session
from regscope.window.widgets.enlarged import EnlargeButton, Enlarged
from regscope.window.widgets.figure_dialog import FigureDialog

COPIED, COPIED_SQUARE = Paper.parse("8x5.6in"), Paper.parse("5.6x5.6in")
NARROWEST_SQUARE, ANY_WIDTH = 272, 16_777_215


class Plot(Chart):
    """A chart that takes part in the session's selection."""

    def __init__(self, session: Session, captioned: bool = False) -> None:
        super().__init__(session.worker.submit)
        self._session = session
        self.caption = label(role="small", wrap=True)
        self.column.addWidget(self.caption)
        self.caption.setVisible(captioned)
        self.enlarged: Enlarged | None = None
        self.enlarge = EnlargeButton(self.toggle_enlarged)
        self.corner.addWidget(self.enlarge)
        self.setMinimumWidth(210)
        self.canvas.setMinimumHeight(self.canvas.sizeHint().height())
        self.canvas.name_row = partial(_name_of_row, session)
        self.canvas.picked.connect(session.select)
        self.canvas.menu_wanted.connect(self._show_menu)
        session.selection_changed.connect(self._show_selection)

    def present(self, figure: Figure, keep_view: bool = False) -> None:
        self.caption.setText(figure.caption)
        self.canvas.selection = NO_ROWS if self._session.selection is None else self._session.selection
        self.show_figure(figure, self._session.theme, keep_view)
        self._limit_width()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._limit_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F and not event.modifiers():
            self.toggle_enlarged()
        else:
            super().keyPressEvent(event)

    def toggle_enlarged(self) -> None:
        if self.enlarged is None:
            self.enlarged = Enlarged(self)
            self.enlarged.ended.connect(self._return_to_page)
            self._show_state()
        else:
            self.enlarged.end()

    def copy_to_clipboard(self) -> None:
        figure, view = self._as_shown()
        QApplication.clipboard().setImage(image_of(figure, COPIED_SQUARE if figure.square else COPIED, view))

    def save_image(self) -> None:
        FigureDialog(self.window(), *self._as_shown(), self._session.spec.paths).open()

    def _as_shown(self) -> tuple[Figure, Viewport | None]:
        canvas = self.canvas
        result = self._session.result
        figure = of_rows(replace(canvas.figure, binned=canvas.binned), which_rows(result) if result else "")
        return figure, canvas.view if canvas.zoomed else None

    @Slot()
    def _return_to_page(self) -> None:
        self.enlarged = None
        self._show_state()

    def _show_state(self) -> None:
        self.enlarge.show_state(self.enlarged is not None)
        self._limit_width()
        if self.isVisible():
            (self.canvas if self.canvas.isVisible() else self.enlarge).setFocus()

    def _limit_width(self) -> None:
        """A square plot leaves the width that it cannot use to its neighbours."""
        is_limited = self.canvas.figure.square and self.enlarged is None
        self.setMaximumWidth(max(self.height(), NARROWEST_SQUARE) if is_limited else ANY_WIDTH)

    @Slot()
    def _show_selection(self) -> None:
        rows = NO_ROWS if self._session.selection is None else self._session.selection
        if self.isVisible() and rows is not self.canvas.selection:
            self.canvas.show_selection(rows)

    @Slot(QPoint)
    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy Plot", self.copy_to_clipboard)
        menu.addAction("Save Plot…", self.save_image)
        menu.addAction("Back to the Page\tEsc" if self.enlarged else "Fill the Window\tF", self.toggle_enlarged)
        menu.addAction("Reset View", self.canvas.reset_view).setEnabled(self.canvas.zoomed)
        menu.popup(at)


def _name_of_row(session: Session, row: int) -> str:
    """Empty where its name would first have to be read from the file."""
    dataset = session.result.dataset if session.result else None
    if dataset is None or not len(positions_in(dataset.rows, np.array([row]))):
        return ""
    columns = (dataset.view(name).field.cells for name in dataset.naming_columns)
    at_hand = all(cells.has_text or cells.settled is not None for cells in columns)
    return shortened(dataset.row_names(np.array([row]))[0], 80) if at_hand else ""
