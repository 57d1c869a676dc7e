import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from regscope.window.widgets.plot import Plot
from tests.window.driver import ONE_ROW_DECIDES, RANDOM, SHAPES, Y, csv_of


@pytest.mark.parametrize("shape", SHAPES)
def test_every_view_copes(app, shape):
    text, options = SHAPES[shape]
    app.open(text, actual="y", by="y", **options)
    app.command("Rows")
    for view in ("histogram", "Q-Q plot", "by row number"):
        app.choose(app.page.residual_place, view)
        app.window.grab()
    for page in app.every_page():
        assert page.currentIndex() == 1
        assert all(plot.canvas.figure.message != "Drawing…" for plot in page.findChildren(Plot) if plot.isVisible())
        app.window.grab()
    assert not app.message
    assert len(app.listed()) == text.count("\n") - 1


def test_every_metric_can_rank_the_models(app):
    app.open(ONE_ROW_DECIDES)
    app.show("Compare")
    for metric in app.result.offered.values():
        app.choose(app.workspace.main_metric, metric.label)
        assert app.result.metric is metric and metric.label.lower() in app.page.headline.answer.text().lower()


def test_awkward_names_show_literally_everywhere(app):
    names = ["<b>x</b>", "R&D", "=1+1", "价格"]
    columns = {name: Y + RANDOM.normal(0, 1 + at, 120) for at, name in enumerate(names)}
    groups = np.array(names)[np.arange(120) % 4]
    app.open(
        csv_of(**{"age<30": Y, **columns, "R&D 2": columns["R&D"], "g": groups}),
        actual="age<30",
        predicted=[*names, "R&D 2"],
        by="g",
    )

    def shown(html):
        document = QTextDocument()
        document.setHtml(html)
        return document.toPlainText()

    axes = app.page.scatter.canvas.centralWidget
    assert axes.getAxis("left").label.toPlainText().strip() == "Actual age<30"
    assert axes.getAxis("bottom").label.toPlainText().strip() == "Predicted by <b>x</b>"
    assert "Leave R&&D 2 out" in [button.text() for button in app.page.findChildren(QAbstractButton)]
    assert shown(app.workspace.data.models.item(0).toolTip()) == "<b>x</b>"
    for page in app.every_page():
        for label in page.findChildren(QLabel):
            is_plain = label.textFormat() == Qt.TextFormat.PlainText
            assert is_plain or shown(QLabel.text(label)).split() == label.text().split()
        assert not [w.toolTip() for w in page.findChildren(QWidget) if "<b>" in w.toolTip()]
    app.show("Overview").table.view.copy_to_clipboard()
    assert "\n'=1+1\t" in QApplication.clipboard().text()
    app.command("Rows")
    app.press("Copy")
    assert "\t=1+1" not in QApplication.clipboard().text()
