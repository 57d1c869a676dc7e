import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from tests.window.driver import ONE_ROW_DECIDES, csv_of


def sort_by(app, column):
    header = app.workspace.rows.table.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 20, 10))


def test_a_dragged_region_selects_its_rows_in_every_plot(app):
    app.open(ONE_ROW_DECIDES)
    app.drag(app.page.scatter, (12, 15), (45, 45))
    assert app.selected == [3, 4, 5] and app.listed() == ["3", "4", "5"]
    app.click_point(app.page.residuals, 97, 3, modifier=Qt.KeyboardModifier.ControlModifier)
    assert all(plot.canvas.selection.tolist() == [3, 4, 5, 11] for plot in app.page.plots)
    assert app.show("Compare").duel.canvas.selection.tolist() == [3, 4, 5, 11]
    app.click_point(app.page.duel, 20, 20)
    assert app.selected == [] and len(app.listed()) == 10


def test_hover_names_the_row(app):
    app.open(ONE_ROW_DECIDES)
    canvas = app.page.scatter.canvas
    assert canvas.hover_text(canvas.pixel_of(33, 30)) == "Row 4: r3\nPredicted by a: 33\nActual y: 30"
    assert canvas.hover_text(canvas.pixel_of(20, 90)) == ""


def test_a_right_drag_pans_and_a_key_resets(app):
    app.open(ONE_ROW_DECIDES)
    canvas = app.page.scatter.canvas
    left = canvas.view.x[0]
    app.drag(app.page.scatter, (50, 50), (70, 50), Qt.MouseButton.RightButton)
    assert canvas.view.x[0] == pytest.approx(left - 20, abs=1)
    app.qtbot.keyClick(canvas, Qt.Key.Key_0)
    assert canvas.view.x[0] == left


def test_the_table_sorts_filters_copies_and_selects(app):
    app.open("id,actual,predicted\n007,10,11\n7,20,15\nx9,30,33\n")
    app.command("Rows")
    assert app.listed(1) == ["007", "7", "x9"]
    assert app.listed(5) == ["2.9%", "71%", "26%"]
    sort_by(app, 4)
    assert app.listed() == ["4", "2", "3"]
    sort_by(app, 4)
    assert app.listed() == ["3", "2", "4"]
    app.click_cell(app.workspace.rows.table, 2, 0)
    assert app.selected == [4] and len(app.listed()) == 3
    app.press("Copy")
    assert QApplication.clipboard().text().splitlines()[1].split("\t") == [
        "4",
        "x9",
        "30",
        "33",
        "-3.0",
        repr(9 / 35),
        "",
    ]
    app.qtbot.keyClicks(app.workspace.rows.search, "X")
    app.settle()
    assert app.listed() == ["4"]


def test_the_dialog_shows_before_and_after_and_rows_can_be_restored(app):
    app.open(ONE_ROW_DECIDES)
    app.press("Show that row")
    app.press("Exclude…")
    before, after = app.dialog.change.view.grid.rows[:2]
    assert (before[0].text, before[2].value, after[2].value) == ("b", pytest.approx(3.4), 1)
    app.press("Exclude", app.dialog)
    assert app.listed(6) == ["excluded"]
    assert all("excluded" in app.workspace.caveat.text() for page in app.every_page() if not hasattr(page, "findings"))
    app.press("Restore")
    assert app.result.excluded == 0 and app.workspace.caveat.isHidden()


def test_every_row_cannot_be_excluded(app):
    app.open(ONE_ROW_DECIDES)
    app.session.select(app.result.dataset.rows)
    app.command("Exclude Selected Rows")
    assert not app.dialog.ok.isEnabled() and "No rows are left" in app.dialog.change.caption.text()


def test_a_long_layout_is_restored_by_any_of_its_rows(app):
    text = "id,model,y,p\n1,a,10,11\n2,a,20,29\n2,b,20,25\n1,b,10,13\n"
    app.open(text, actual="y", predicted=["p"], model_column="model", key=["id"], exclude=[4])
    app.session.select(np.array([3]))
    app.command("Restore Selected Rows")
    assert app.metric("a", "mae") == 5


def test_a_click_on_a_segment_selects_its_rows(app):
    index = np.arange(40)
    app.open(csv_of(region=np.where(index % 2, "NA", "EU"), actual=index, predicted=index + 1 + index % 2), by="region")
    page = app.show("Breakdown")
    app.click_point(page.bars, 1, 1)
    assert app.selected == list(range(3, 42, 2))
    app.click_cell(page.table.view, 1, 0)
    assert app.selected == list(range(2, 42, 2))


def test_a_second_click_with_control_deselects_a_row(app):
    app.open(ONE_ROW_DECIDES)
    app.command("Rows")
    table = app.workspace.rows.table
    for wanted in ([2], []):
        app.click(
            table.viewport(), table.visualRect(table.model().index(0, 0)).center(), Qt.KeyboardModifier.ControlModifier
        )
        assert app.selected == wanted


def test_the_sort_stays_on_its_column_when_a_fit_adds_one(app):
    text = csv_of(x=[1, 2, 3, 4, 5], y=[5, 3, 9, 4, 7], p=[4, 1, 2, 5, 3])
    app.open(text, actual="y", predicted="p", feature="x", fit="ols")
    app.choose(app.workspace.model, "p")
    app.command("Rows")
    header, model = app.workspace.rows.table.horizontalHeader(), app.workspace.rows.model
    sort_by(app, [column.title for column in model.columns].index("y"))
    for focus in ("ols", "p"):
        app.choose(app.workspace.model, focus)
        assert app.listed() == ["3", "5", "2", "6", "4"]
        assert model.columns[header.sortIndicatorSection()].title == "y"


def test_an_exclusion_takes_over_what_its_dialog_has_computed(app, monkeypatch):
    app.open(ONE_ROW_DECIDES)
    app.press("Show that row")
    app.command("Exclude Selected Rows")
    dialog = app.dialog
    monkeypatch.setattr("regscope.study.run.assemble", lambda *_: pytest.fail("scored again"))
    app.qtbot.keyClicks(dialog.reason, "typo")
    app.press("Exclude", dialog)
    assert (app.metric("b", "mae"), app.result.exclusions[0].note) == (1, "typo")


def test_long_numbers_are_cut_in_the_table_but_not_in_a_copy(app):
    app.open("actual,predicted\n1.6821161723450557,1234567.123456789\n2.5,0.000012345678912\n")
    app.command("Rows")
    assert (app.listed(1), app.listed(2)) == (["1.68212", "2.5"], ["1234567.1", "1.23457e-05"])
    app.press("Copy")
    assert "1.6821161723450557" in QApplication.clipboard().text()
