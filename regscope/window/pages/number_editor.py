"""A small table of the source's own numbers. Changing one changes the review."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from regscope.project.typed_numbers import MOST_LINES, Table, with_table
from regscope.window.state.session import Session
from regscope.window.widgets.grid_model import LINE_HEIGHT, RIGHT


class NumberEditor(QTableWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._headings = session, list[str]()
        self.setAccessibleName("Your numbers")
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(RIGHT)
        self.itemChanged.connect(self._enter)

    def show_table(self, table: Table) -> None:
        """With a blank line at the end, for one more row."""
        self._headings, *lines = table
        lines += [[""] * len(self._headings)] * (len(lines) < MOST_LINES)
        with QSignalBlocker(self):
            self.setColumnCount(len(self._headings))
            self.setRowCount(len(lines))
            self.setHorizontalHeaderLabels(self._headings)
            for line, texts in enumerate(lines):
                for at, text in enumerate(texts):
                    if self.item(line, at) is None:
                        self.setItem(line, at, item := QTableWidgetItem())
                        item.setTextAlignment(RIGHT)
                    self.model().setData(self.model().index(line, at), text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.currentIndex().isValid():
            self.model().setData(self.currentIndex(), "")
        else:
            super().keyPressEvent(event)

    @Slot()
    def _enter(self) -> None:
        cells = self.model()
        lines = [
            [cells.index(line, at).data().strip() for at in range(self.columnCount())]
            for line in range(self.rowCount())
        ]
        self._session.edit(inputs=with_table(self._session.spec.inputs, [self._headings, *filter(any, lines)]))
