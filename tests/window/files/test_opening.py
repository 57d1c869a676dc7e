import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from regscope.window.app import FinderEvents
from regscope.window.files.opening import AS_PREDICTIONS
from regscope.window.files.saving import DISCARD
from tests.window.driver import ONE_ROW_DECIDES


def drop(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(app.window, QDragEnterEvent(QPoint(300, 300), *how))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(300, 300), *how))
    app.settle()


def test_the_empty_window_loads_no_heavy_library():
    code = "import sys, regscope.cli, regscope.window.app; print({'numpy', 'pandas', 'pyqtgraph'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_examples_open_with_one_click(app):
    app.click(app.window.welcome.examples[1])
    assert app.page.table.view.grid.rows[1][1].value == pytest.approx(0.08362021, abs=1e-8)
    app.show("Overview")
    assert app.metric("ols", "mae") == pytest.approx(0.05046426, abs=1e-8)
    app.command("Salaries")
    assert [app.metric(model, "total_error") for model in ("model_a", "model_b")] == [120, -120]
    app.command("House prices")
    assert "too close to call" in app.page.headline.answer.text()


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "does not exist"), (b"", "empty"), (bytes(range(256)) * 9, "bad.csv"), (b"y,yhat\n", "no data rows")],
)
def test_an_unusable_file_gets_a_message_and_the_result_stays(app, content, words):
    app.open(ONE_ROW_DECIDES)
    before = app.result
    app.open_path(app.folder / "bad.csv" if content is None else app.write(content, "bad.csv"))
    assert words in app.message and "--" not in app.message
    assert app.result is before
    assert app.window.windowTitle() == "data.csv - RegScope"


def test_a_file_of_features_asks_for_the_target_and_then_fits(app):
    app.open("heat,light\n1,3\n2,5\n3,7.5\n4,9\n5,11\n")
    dialog = app.dialog
    assert dialog.questions.controls["target"].accessibleName() == "Which column is the target?"
    assert [cell.text for cell in dialog.reading.table.grid.rows[2]] == ["4", "3", "7.5"]
    app.choose(dialog.questions.controls["target"], "light")
    app.press("Show results", dialog)
    assert app.result.cohort.lines["ols"].expanded() == (pytest.approx(1.1), [pytest.approx(2)])


@pytest.mark.parametrize(("choice", "mae"), [("Point: 1,250.5", 75), ("Comma: 1.250,5", 0.075)])
def test_an_ambiguous_comma_is_asked_about_with_no_default(app, choice, mae):
    app.open("actual\tpredicted\n1,250\t1,190\n2,500\t2,410\n")
    dialog = app.dialog
    assert not dialog.ok.isEnabled()
    app.choose(dialog.questions.controls["decimal"], choice)
    app.press("Show results", dialog)
    assert app.metric("predicted", "mae") == pytest.approx(mae)


def test_another_header_row_is_only_tried_until_it_is_accepted(app):
    app.open("old,older,oldest\n" + "actual,predicted,z\n1,2,3\n4,6,7\n8,11,9\n", header_row=2, exclude=[3])
    dialog = app.columns("Reading")
    dialog.reading.header_row.setValue(1)
    app.settle()
    assert [cell.text for cell in dialog.reading.table.grid.header] == ["Row", "old", "older", "oldest"]
    app.press("Cancel", dialog)
    assert app.metric("predicted", "mae") == 2.5


def test_pasted_cells_are_scored_and_count_as_unsaved(app, answers):
    QApplication.clipboard().setText("actual\tpredicted\n10\t11\n20\t23\n")
    app.command("Paste as New Data")
    assert app.metric("predicted", "mae") == 2
    answers.append(None)
    assert not app.window.close()
    answers.append(DISCARD)
    assert app.window.close()


def test_a_dropped_file_opens_and_a_second_one_joins(app, answers):
    drop(app, app.write("id,actual,pred_a\nk1,10,11\nk2,20,22\nk3,30,33\n"))
    answers.append(AS_PREDICTIONS)
    drop(app, app.write("id,pred_b\nk3,31\nk1,15\nk2,23\n", "more.csv"))
    assert (app.metric("pred_a", "mae"), app.metric("pred_b", "mae")) == (2, 3)
    app.command("Undo")
    assert app.result.models == ["pred_a"]


def test_two_dropped_files_are_joined_on_their_key(app, answers):
    answers.append("truth.csv")
    drop(app, app.write("id,actual\n007,10\n7,20\n", "truth.csv"), app.write("id,predicted\n7,21\n007,13\n"))
    assert app.metric("predicted", "mae") == 2


def test_actuals_can_be_joined_from_the_question(app, answers):
    app.open("id,predicted\nk1,11\nk2,23\n")
    answers.append(app.write("id,actual\nk2,20\nk1,10\n", "truth.csv"))
    app.press("Add actuals…", app.columns())
    app.press("Show results", app.dialog)
    assert app.metric("predicted", "mae") == 2
    assert answers.asked == ["Add actuals"]


def test_the_ledger_is_one_click_away_and_codes_can_be_kept(app):
    app.open("actual,predicted\n10,11\n-9999,19\n30,28\n25,\n")
    app.click(app.workspace.data.count)
    which = [line[2].text for line in app.dialog.ledger.view.grid.rows]
    assert sorted(which) == ["", "row 3", "row 5"]
    app.press("Keep the coded values", app.dialog)
    assert app.metric("predicted", "mae") == pytest.approx((1 + 10_018 + 2) / 3)


def test_finder_opens_a_file_with_an_event(app, qapp):
    events = FinderEvents(app.window)
    qapp.installEventFilter(events)
    qapp.postEvent(qapp, QFileOpenEvent(str(app.write(ONE_ROW_DECIDES))))
    app.settle()
    qapp.removeEventFilter(events)
    assert app.metric("a", "mae") == 3


def test_recent_files_and_the_theme_are_remembered(app, new_window):
    app.open(ONE_ROW_DECIDES, "R&D.csv")
    app.command("Dark")
    app.window.close()
    again = new_window()
    assert again.window.theme_choice == "dark"
    again.press("R&&D.csv")
    assert again.metric("a", "mae") == 3


def test_dropped_files_of_one_name_are_told_apart_by_their_folders(app, answers):
    (app.folder / "truth").mkdir()
    truth = app.write("id,actual\nk1,10\nk2,20\n", "truth/data.csv")
    answers.append(str(truth))
    drop(app, app.write("id,predicted\nk2,21\nk1,13\n"), truth)
    assert app.session.spec.inputs.truth.path == truth


def test_reading_choices_stay_open_when_there_is_no_preview(app):
    app.open(b"PK\x03\x04 cut short", "broken.xlsx")
    app.press("Columns…")
    assert app.dialog.reading.table.grid.header[0].text == "Nothing can be shown"
    assert app.dialog.reading.pickers["encoding"].isVisible()
