import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea, QTableWidget, QTreeWidget, QWidget

from regscope.project.examples import EXAMPLES
from regscope.window.widgets.controls import Picker
from regscope.window.widgets.grid_view import GridView


def lacks_room(widget):
    letters = widget.fontMetrics()
    match widget:
        case QLabel() if widget.wordWrap():
            return widget.heightForWidth(widget.width()) > widget.height() + 1
        case QLabel() | QAbstractButton() if widget.text():
            return widget.sizeHint().width() > widget.width() + 1
        case Picker():
            return letters.horizontalAdvance(widget.currentText()) > widget.width() - 32
        case GridView():
            is_cut = any(widget.columnWidth(at) < needed for at, needed in enumerate(widget._widths[widget.stacked]))
            return is_cut or widget.horizontalScrollBar().maximum() > 0
        case QTreeWidget() | QTableWidget():
            shown = [at for at in range(widget.columnCount()) if not widget.isColumnHidden(at)]
            return any(widget.columnWidth(at) < widget.sizeHintForColumn(at) for at in shown)
        case QScrollArea():
            return widget.widget().width() > widget.viewport().width()
    return False


def clipped(window):
    widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible() and lacks_room(widget)]
    return [(type(w).__name__, w.accessibleName() or getattr(w, "text", str)()) for w in widgets]


def test_clipping_is_noticed(app):
    app.open("actual,predicted\n1,2\n3,3\n4,6\n")
    app.workspace.main_metric.setFixedWidth(40)
    app.page.table.view.setColumnWidth(1, 20)
    assert {kind for kind, _ in clipped(app.window)} == {"Picker", "GridView"}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_page_of_every_example_fits_a_small_laptop(app, theme):
    app.window.set_theme(theme)
    faults = {"Welcome": clipped(app.window)}
    for example in EXAMPLES:
        app.window.open_example(example)
        app.settle()
        for name in app.workspace.page_list.listed:
            app.show(name)
            faults[example.name, name] = clipped(app.window)
    app.window.set_theme("light")
    assert {where: what for where, what in faults.items() if what} == {}
    assert app.window.size().toTuple() == (1280, 720)


def test_the_metrics_page_fits_after_a_number_is_changed(app):
    app.press("Type or paste numbers")
    app.page.editor.item(4, 0).setText("5000")
    for key in ("mae", "r2", "rmsle", "wape"):
        app.page.choose(key)
        app.settle()
        assert clipped(app.window) == []


def test_so_it_does_on_a_screen_scaled_to_150_percent():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "small_laptop"]
    done = subprocess.run(command, env={**os.environ, "QT_SCALE_FACTOR": "1.5"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
