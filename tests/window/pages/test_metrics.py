import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from sklearn import metrics as oracle

from regscope.metrics.registry import METRICS, TOPICS
from tests.window.driver import Y, csv_of

ORACLES = {
    "mae": oracle.mean_absolute_error,
    "mse": oracle.mean_squared_error,
    "rmse": oracle.root_mean_squared_error,
    "rmsle": oracle.root_mean_squared_log_error,
    "r2": oracle.r2_score,
}


def test_every_metric_has_one_topic():
    assert sorted(metric.key for metrics in TOPICS.values() for metric in metrics) == sorted(METRICS)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_worked_formula_comes_to_the_metric_by_hand(app, weighted):
    predicted, weight = Y + np.sin(np.arange(len(Y))) * 4, 1 + np.arange(len(Y)) % 3
    app.open(csv_of(y=Y, p=predicted, w=weight), actual="y", predicted="p", **({"weight": "w"} if weighted else {}))
    page = app.show("Metrics")
    for key, function in ORACLES.items():
        page.choose(key)
        _, steps, value = page.working.text().split(" = ")
        by_hand = eval(steps.replace(",", "").replace("−", "-").replace("√", "np.sqrt"))
        expected = function(Y, predicted, sample_weight=weight if weighted else None)
        assert (by_hand, float(value)) == (pytest.approx(expected, rel=1e-5), pytest.approx(expected, rel=1e-12))


def test_every_metric_can_be_chosen_and_shown(app):
    app.open("actual,predicted\n4,5\n9,7\n20,18\n0,1\n")
    page = app.show("Metrics")
    for key in app.result.offered:
        page.choose(key)
        assert METRICS[key].title in page.title.text() and page.sentence.text()


def test_a_changed_number_moves_every_metric_and_can_be_undone(app):
    app.press("Type or paste numbers")
    page, mse = app.page, METRICS["mse"]
    page.editor.setCurrentCell(4, 1)
    app.qtbot.keyClicks(page.editor, "8")
    app.qtbot.keyClicks(page.editor.findChild(type(page.search)), "0")
    app.qtbot.keyClick(page.editor.findChild(type(page.search)), Qt.Key.Key_Return)
    app.settle()
    assert app.result.scores["predicted"]["mse"].value == (1 + 4 + 9 + 1 + 900) / 5
    assert page.list.lines[mse].text(2).startswith("×48")
    app.command("Undo")
    assert page.editor.item(4, 1).text() == "52"


def test_two_python_lists_are_pasted_and_pasting_again_asks_nothing(app, answers):
    for text in (
        "y_true = [3, -0.5, 2, 7]\ny_pred = [2.5, 0.0, 2, 8]",
        "pred = np.array([2.5, 0, 2, 8]); y = (3, -.5, 2, 7)",
    ):
        QApplication.clipboard().setText(text)
        app.command("Paste as New Data")
        assert app.result.scores["predicted"]["r2"].value == pytest.approx(
            oracle.r2_score([3, -0.5, 2, 7], [2.5, 0, 2, 8])
        )
    assert not answers.asked
    QApplication.clipboard().setText("[1, 2, 3] [1, 2]")
    app.command("Paste as New Data")
    assert "3 actuals and 2 predictions" in app.message
