import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from tests.window.driver import ONE_ROW_DECIDES, Y, csv_of


def test_adjusted_r2_asks_for_its_predictor_count_in_place(app):
    app.open(ONE_ROW_DECIDES)
    page = app.show("Metrics")
    page.choose("adjusted_r2")
    assert "number of predictors" in page.sentence.text()
    page.predictors.selectAll()
    app.qtbot.keyClicks(page.predictors, "3\r")
    app.settle()
    app.show("Overview")
    assert app.metric("a", "adjusted_r2") == pytest.approx(1 - (90 / 8250) * 9 / 6)


def test_a_click_explains_a_number_or_a_dash(app):
    app.open("actual,predicted\n4,5\n9,-3\n20,18\n")
    app.click_cell(app.page.table.view, 0, 2)
    assert "off by 5.00 on average" in app.page.sentence.text()
    app.page.choose("rmsle")
    assert "row 3" in app.page.sentence.text()
    app.show("Overview")
    assert "RMSLE" not in titles(app)


def test_a_check_is_fixed_with_one_click_and_the_headline_says_so(app):
    app.open(csv_of(actual=Y, predicted=np.log(Y + 1.5)))
    app.press("Rescale it")
    assert app.metric("predicted", "mae") == pytest.approx(0.5)
    assert "exp" in app.page.headline.caveat.text()


def titles(app):
    return [cell.text for cell in app.page.table.view.grid.header]


def test_the_ranking_metric_comes_first_and_any_other_can_be_hidden(app):
    app.open(ONE_ROW_DECIDES, metric="medae", require="mae<=3.2")
    assert titles(app)[:4] == ["Model", "Required", "MedAE", "MAE"]
    assert {line[0].text: line[1].text for line in app.page.table.view.grid.rows} == {"a": "✓ Passes", "b": "✗ Fails"}
    app.page.table.menu.aboutToShow.emit()
    next(action for action in app.page.table.menu.actions() if action.text() == "Mean squared error").trigger()
    app.settle()
    assert "MSE" not in titles(app) and app.session.spec.hidden_metrics == ("mse",)


def test_a_table_is_copied_as_shown_or_at_full_precision(app):
    app.open("actual,=cmd\n1,2\n2,4\n4,4.5\n", predicted="=cmd")
    view, clipboard = app.page.table.view, QApplication.clipboard()
    view.copy_to_clipboard()
    title, header, line = (text.split("\t") for text in clipboard.text().splitlines())
    assert (title, header[:3], line[:2]) == (["Metrics"], ["Model", "RMSE", ""], ["'=cmd", "1.323"])
    assert "-1.167" in line and ">1.323</td>" in clipboard.mimeData().html()
    view.copy_exactly()
    assert clipboard.text().splitlines()[1].split("\t")[1] == repr(1.75**0.5)


def test_plots_keep_their_height_beside_the_rows_and_a_tall_window_lists_more_models(app):
    app.window.resize(1280, 720)
    app.open(csv_of(actual=Y, **{f"pred_{n}": Y + np.sin(np.arange(len(Y)) * n) for n in range(1, 31)}))
    app.command("Rows")
    table = app.workspace.rows.table
    assert app.page.scatter.canvas.height() >= 150 and table.viewport().height() >= 6 * table.rowHeight(0)
    app.command("Rows")
    app.window.resize(2560, 1440)
    view = app.page.table.view
    app.qtbot.waitUntil(lambda: view.viewport().height() >= 30 * view.rowHeight(0))
