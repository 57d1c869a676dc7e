"""Driving the window as a user does."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from regscope.window.columns.table import ROLE
from regscope.window.files.report_dialog import ReportDialog

LEFT = Qt.MouseButton.LeftButton
# Row 11 decides: with it `a` leads, and without it `b` does.
ONE_ROW_DECIDES = "id,y,a,b\n" + "".join(
    f"r{i},{10 * i},{10 * i + (3 if i % 2 else -3)},{75 if i == 10 else 10 * i + (1 if i % 2 else -1)}\n"
    for i in range(1, 11)
)


def csv_of(**columns):
    lines = [columns, *zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


class Driver:
    def __init__(self, qtbot, window, folder):
        self.qtbot, self.window, self.folder, self.session = qtbot, window, folder, window.session

    @property
    def result(self):
        return self.session.result

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def page(self):
        return self.workspace.page

    @property
    def message(self):
        return "" if self.window.banner.isHidden() else self.window.banner.message.text()

    @property
    def dialog(self):
        self.settle()
        return QApplication.activeModalWidget()

    @property
    def selected(self):
        return [] if self.session.selection is None else self.session.selection.tolist()

    def _waits_for_the_user(self):
        return self.window.is_settled() or isinstance(QApplication.activeModalWidget(), ReportDialog)

    def settle(self):
        for _ in range(2):
            QApplication.processEvents()
            self.qtbot.waitUntil(self._waits_for_the_user, timeout=120_000)

    def write(self, text, name="data.csv"):
        path = self.folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def open(self, text, name="data.csv", **options):
        path = self.write(text, name)
        self.open_path(path, **options)
        return path

    def open_path(self, path, **options):
        self.window.opening.open_path(path, options)
        self.settle()

    def command(self, text):
        (action,) = [a for a in self.window.commands if a.text().replace("&", "").rstrip("…") == text]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        self.settle()

    def tick(self, box):
        self.click(box, QPoint(7, box.height() // 2))

    def tick_item(self, ticks, text):
        (item,) = ticks.findItems(text, Qt.MatchFlag.MatchExactly)
        area = ticks.visualItemRect(item)
        self.click(ticks.viewport(), QPoint(area.left() + 10, area.center().y()))

    def press(self, text, within=None):
        (button,) = [b for b in (within or self.window).findChildren(QPushButton) if b.text() == text and b.isVisible()]
        self.click(button)

    def choose(self, picker, text):
        index = picker.findText(text)
        assert index >= 0, [picker.itemText(at) for at in range(picker.count())]
        picker.setCurrentIndex(index)
        picker.activated.emit(index)
        self.settle()

    def click_cell(self, view, line, column):
        self.click(view.viewport(), view.visualRect(view.model().index(line, column)).center())

    def click_point(self, plot, x, y, **options):
        self.click(plot.canvas.viewport(), plot.canvas.pixel_of(x, y), **options)

    def drag(self, plot, start, end, button=LEFT):
        viewport, first, last = plot.canvas.viewport(), plot.canvas.pixel_of(*start), plot.canvas.pixel_of(*end)
        self.qtbot.mousePress(viewport, button, pos=first)
        self.qtbot.mouseMove(viewport, last)
        self.qtbot.mouseRelease(viewport, button, pos=last)
        self.settle()

    def show(self, name):
        pages = self.workspace.page_list
        self.click(pages.viewport(), pages.visualItemRect(pages.item(pages.names.index(name))).center())
        return self.page

    def every_page(self):
        yield from map(self.show, self.workspace.page_list.listed)

    def columns(self, tab="Roles"):
        """Open the Columns screen, unless it is open, and click through to one of its parts."""
        if self.dialog is None:
            self.press("Columns")
        tabs = self.dialog.tabs
        self.click(tabs, tabs.tabRect([tabs.tabText(at) for at in range(tabs.count())].index(tab)).center())
        return self.dialog

    def assign(self, column, *entries):
        """Click a column's role, then the entries of its menu."""
        table = self.columns().table
        self.click_cell(table, [line.name for line in table.cells.lines].index(column), ROLE)
        menu = QApplication.activePopupWidget()
        for text in entries:
            (action,) = [action for action in menu.actions() if action.text() == text]
            self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            menu = action.menu()
        self.settle()

    def roles(self):
        """As the Columns screen shows them."""
        return {line.name: ", ".join(line.roles) for line in self.dialog.table.cells.lines}

    def exclude_selected(self, reason=""):
        self.command("Exclude Selected Rows")
        dialog = self.dialog
        self.qtbot.keyClicks(dialog.reason, reason)
        self.press("Exclude", dialog)

    def metric(self, model, key):
        """As the Overview's table holds it."""
        (line,) = [line for line in self.workspace.pages["Overview"].table.view.grid.rows if line[0].model == model]
        return next(cell.value for cell in line if cell.metric and cell.metric.key == key)

    def listed(self, column=0):
        model = self.workspace.rows.model
        return [model.index(line, column).data() for line in range(model.rowCount())]


RANDOM = np.random.default_rng(0)


Y = RANDOM.normal(50, 10, 120).round(2)


SHAPES = {
    "one row": (csv_of(y=[3], p=[5]), {"predicted": ["p"]}),
    "three rows": (csv_of(y=[1, 2, 4], p=[1, 3, 3], q=[2, 2, 2]), {"predicted": ["p", "q"]}),
    "constants": (csv_of(y=[0.1] * 12, p=[0.1] * 12, q=[0.1] * 12), {"predicted": ["p", "q"], "metric": "r2"}),
    "undefined": (csv_of(y=Y - 50, p=Y - 49, q=-Y), {"predicted": ["p", "q"], "metric": "rmsle"}),
    "twenty models": (
        csv_of(y=Y, **{f"m{i}": Y + RANDOM.normal(0, 1 + i, 120) for i in range(20)}),
        {"predicted": [f"m{i}" for i in range(20)]},
    ),
    "weights": (csv_of(y=Y, p=Y[::-1], w=np.arange(120) % 3), {"predicted": ["p"], "weight": "w"}),
    "huge": (csv_of(y=Y * 1e200, p=Y[::-1] * 1e200), {"predicted": ["p"]}),
    "fits": (
        csv_of(y=Y, x=Y + RANDOM.normal(0, 3, 120)),
        {"feature": ["x"], "fit": ["ols", "huber", "theil-sen"], "refit": True},
    ),
    "exact fit": (csv_of(y=[2, 4], x=[1, 2]), {"feature": ["x"]}),
}
