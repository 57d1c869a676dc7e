"""Showing a Grid: values with their quieter details, the best marked by more than colour."""

from PySide6.QtCore import QModelIndex, QPointF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from regscope.base.formatting import inert, shortened
from regscope.chapters.blocks import Cell, Grid
from regscope.charts.marks import paint_symbol
from regscope.figures.inks import ink_of
from regscope.figures.theme import symbol_of
from regscope.qt.literal import LONGEST_LINE
from regscope.window.state.session import Session
from regscope.window.widgets.clipboard import copy_as_shown, copy_cells
from regscope.window.widgets.grid_model import LEFT, LINE_HEIGHT, RIGHT, GridModel, Index, heading_width
from regscope.window.widgets.layouts import spare_lines

PADDING, KEY_WIDTH, WIDEST_CELL, NARROWEST_NAME = 8, 16, 322, 230
TWO_LINES_HEIGHT = 38
BEST = "★ "
ROWS_MEASURED = 100


class GridView(QTableView):
    """Sized to its rows, up to `most_lines`; with none given, it fills whatever room it has."""

    chosen = Signal(int, int)  # a cell's line and column, on a click or on Enter

    def __init__(self, session: Session, most_lines: int = 0) -> None:
        super().__init__()
        self.session = session
        self.stacked = False
        self.details = True
        self.marked_model = ""
        self.marks_current_line = False
        self.detail_widths: list[int] = []
        self.most_lines = most_lines
        self._widths: dict[bool, list[int]] = {False: [], True: []}
        self.cells = GridModel(self)
        self.setModel(self.cells)
        self.setItemDelegate(CellPainter(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(LINE_HEIGHT)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.clicked.connect(self._choose)

    @property
    def grid(self) -> Grid:
        return self.cells.grid

    def show_grid(self, grid: Grid, details: bool = True) -> None:
        self.details = details
        scrolled = self.verticalScrollBar().value() if grid.title == self.grid.title else 0
        self.cells.show_grid(grid)
        self.setAccessibleName(grid.title)
        quiet, measured = QFontMetrics(self.fonts(Cell(""))[1]), grid.rows[:ROWS_MEASURED]
        self.detail_widths = [
            max((quiet.horizontalAdvance(line[at].detail) + PADDING for line in measured if line[at].detail), default=0)
            * details
            for at in range(len(grid.header))
        ]
        widths = [self._column_widths(at) for at in range(len(grid.header))]
        self._widths = {stacked: [own[stacked] for own in widths] for stacked in (False, True)}
        self.fit()
        self.verticalScrollBar().setValue(scrolled)

    def fonts(self, cell: Cell) -> tuple[QFont, QFont]:
        main, quiet = QFont(self.font()), QFont(self.font())
        main.setWeight(QFont.Weight.DemiBold if _is_bold(cell) else QFont.Weight.Normal)
        quiet.setPixelSize(11)
        return main, quiet

    def copy_to_clipboard(self) -> None:
        """The whole table as it is shown, under its title."""
        copy_as_shown(self.grid, self.details)

    def copy_exactly(self) -> None:
        lines = (self.grid.header, *self.grid.rows)
        copy_cells([inert(c.text) if c.value is None else repr(c.value) for c in line] for line in lines)

    def sizeHint(self) -> QSize:
        return QSize(sum(self._widths[True]), 120)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        elif event.key() == Qt.Key.Key_C and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            is_exact = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (self.copy_exactly if is_exact else self.copy_to_clipboard)()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy Table", self.copy_to_clipboard)
        menu.addAction("Copy at Full Precision", self.copy_exactly)
        menu.popup(event.globalPos())

    @Slot(QModelIndex)
    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row(), index.column())

    def _column_widths(self, at: int) -> dict[bool, int]:
        """With the details beside their values, and beneath them."""
        plain, bold = (QFontMetrics(self.fonts(Cell("", best=best))[0]) for best in (False, True))
        texts = [
            (bold if _is_bold(cell) else plain).horizontalAdvance(_shown(cell)) + (KEY_WIDTH if cell.model else 0)
            for cell in (line[at] for line in self.grid.rows[:ROWS_MEASURED])
        ]
        text, detail, heading = max(texts, default=0), self.detail_widths[at], heading_width(self, at)
        is_remark = at == len(self.grid.header) - 1 and not self.cells.numeric[at]
        return {
            stacked: max(heading, widest if is_remark else min(widest, WIDEST_CELL)) + 2 * PADDING + 2
            for stacked, widest in ((False, text + detail), (True, max(text, detail - PADDING)))
        }

    def fit(self) -> None:
        """When room is short, details go beneath their values, and then the first column gives way."""
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        self.stacked = sum(self._widths[False]) > max(room, sum(self._widths[True]))
        self.verticalHeader().setDefaultSectionSize(TWO_LINES_HEIGHT if self.stacked else LINE_HEIGHT)
        beside = zip(self.detail_widths, self.cells.numeric, strict=False)
        self.cells.centred = {at for at, both in enumerate(beside) if all(both) and not self.stacked}
        widths = list(self._widths[self.stacked])
        if not widths:
            return
        spare = self.viewport().width() - sum(widths)
        if spare < 0:
            widths[0] = max(min(widths[0], NARROWEST_NAME), widths[0] + spare)
        else:
            widths = [width + spare // len(widths) for width in widths]
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width)
        if self.most_lines:
            height = self.verticalHeader().defaultSectionSize()
            lines = min(len(self.grid.rows), self.most_lines + spare_lines(self, height)) * height
            bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > self.viewport().width() else 0
            self.setFixedHeight(self.horizontalHeader().sizeHint().height() + lines + bar + 1)


class CellPainter(QStyledItemDelegate):
    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self._view
        theme, result, cell = view.session.theme, view.session.result, view.cells.cell(index)
        area = option.rect
        painter.save()
        if view.marked_model and view.grid.rows[index.row()][0].model == view.marked_model:
            painter.fillRect(area, QColor(theme.window))
        if option.state & QStyle.StateFlag.State_HasFocus or (
            view.marks_current_line and index.row() == view.currentIndex().row()
        ):
            painter.fillRect(area, QColor(theme.tint))
        if index.row():
            painter.setPen(QColor(theme.grid))
            painter.drawLine(area.topLeft(), area.topRight())
        area = area.adjusted(PADDING, 0, -PADDING, 0)
        if cell.model and result is not None and cell.model in result.scores:
            ink = ink_of(result, cell.model, view.session.focus)
            paint_symbol(painter, QPointF(area.left() + 5, area.center().y() + 1), symbol_of(ink), 9, theme.colour(ink))
            area.setLeft(area.left() + KEY_WIDTH)
        main, quiet = view.fonts(cell)
        side = RIGHT if view.cells.numeric[index.column()] else LEFT
        text, detail = _shown(cell), cell.detail if view.details else ""
        main_area = area
        if view.stacked:
            # A number keeps to the upper line wherever its row has a detail, so that the row's numbers stay level.
            if view.details and any(each.detail for each in (view.grid.rows[index.row()] if side == RIGHT else [cell])):
                main_area = area.adjusted(0, 2, 0, -15)
            quiet_area = area.adjusted(-PADDING, 20, 0, -2) if side == RIGHT else area.adjusted(0, 20, PADDING, -2)
        elif side == RIGHT:
            # Values line up down the column, whatever stands beside them.
            main_area = area.adjusted(0, 0, -view.detail_widths[index.column()], 0)
            quiet_area = area.adjusted(main_area.width() + PADDING, 0, PADDING, 0)
        else:
            quiet_area = area.adjusted(QFontMetrics(main).horizontalAdvance(text) + PADDING, 0, 0, 0)
        painter.setFont(main)
        plain = theme.accent if cell.best or cell.text.endswith("…") else theme.text
        painter.setPen(QColor({None: plain, True: theme.good, False: theme.bad}[cell.passes]))
        painter.drawText(
            main_area, side, QFontMetrics(main).elidedText(text, Qt.TextElideMode.ElideMiddle, main_area.width() + 2)
        )
        painter.setFont(quiet)
        painter.setPen(QColor(theme.muted))
        painter.drawText(quiet_area, side if view.stacked else LEFT, detail)
        painter.restore()


def _is_bold(cell: Cell) -> bool:
    return cell.best or cell.passes is False


def _shown(cell: Cell) -> str:
    return (BEST if cell.best else "") + shortened(cell.text, LONGEST_LINE)
