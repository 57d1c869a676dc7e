"""What the user does while the worker is still busy, and what is left when a change is refused or cancelled."""

import threading

import numpy as np

from regscope.analysis.uncertainty import comparison
from regscope.base.progress import announce
from regscope.study.spec import Exclusion
from regscope.window.rows.model import Query
from tests.window.driver import ONE_ROW_DECIDES, csv_of

WITHOUT_ROW_11 = (Exclusion((11,)),)


def is_enabled(app, text):
    return next(action for action in app.window.commands if text in action.text().replace("&", "")).isEnabled()


def test_quick_changes_are_undone_one_by_one(app):
    app.open(ONE_ROW_DECIDES)
    app.session.edit(exclusions=WITHOUT_ROW_11)
    assert is_enabled(app, "Undo")
    app.session.edit(metric="mae")
    app.settle()
    app.command("Undo")
    assert (app.result.metric.key, app.result.excluded) == ("rmse", 1)


def test_a_change_right_after_an_undo_leaves_the_undone_step_behind(app):
    app.open(ONE_ROW_DECIDES)
    app.choose(app.workspace.main_metric, "MAE")
    app.session.step(-1)
    app.session.edit(notes="later")
    app.settle()
    app.command("Undo")
    assert app.result.metric.key == "rmse" and not app.session.can_step(-1)


def test_undo_gets_past_a_step_that_was_never_valid(app):
    app.open(ONE_ROW_DECIDES)
    app.session.edit(requirements=("nonsense",))
    app.session.edit(requirements=("mae <= 3",))
    app.settle()
    app.command("Undo")
    assert "nonsense" in app.message
    app.command("Undo")
    assert app.result.spec.requirements == ()


def test_notes_outlive_a_change_that_is_cancelled(app):
    app.open(ONE_ROW_DECIDES)
    app.session.edit(metric="mae")
    app.session.edit(notes="ask sales")
    app.window.cancel()
    app.settle()
    assert (app.session.spec.metric, app.session.spec.notes) == ("rmse", "ask sales")
    assert app.session.has_unsaved_work


def test_rows_cannot_be_excluded_while_other_rows_are_on_their_way(app):
    app.open(ONE_ROW_DECIDES)
    app.press("Show that row")
    app.window.opening.open_path(app.write(ONE_ROW_DECIDES, "next.csv"))
    assert not app.workspace.rows.exclude_button.isEnabled()
    assert not is_enabled(app, "Exclude Selected") and not is_enabled(app, "Notes")
    app.window.cancel()
    assert app.workspace.rows.exclude_button.isEnabled()


def test_turning_the_page_does_not_drop_a_project_that_is_opening(app, answers):
    app.open(ONE_ROW_DECIDES)
    answers.append(app.folder / "review.regscope")
    app.command("Save Project")
    app.open(ONE_ROW_DECIDES, "other.csv")
    app.window.opening.open_path(app.folder / "review.regscope")
    app.workspace.show_page("Compare")
    app.settle()
    assert app.result.spec.inputs.main.name == "data.csv"


def test_a_page_is_completed_after_the_file_that_held_it_up_is_refused(app):
    app.open(ONE_ROW_DECIDES)
    app.window.opening.open_path(app.write("", "empty.csv"))
    app.workspace.show_page("Compare")
    app.settle()
    assert "empty.csv" in app.message and app.page.currentIndex() == 1


def test_cancelled_findings_can_be_continued(app, hold, monkeypatch):
    monkeypatch.setattr("regscope.window.state.session.MS_BEFORE_PARTS", 0)
    hold(comparison, "deciding_rows")
    app.window.opening.open_path(app.write(ONE_ROW_DECIDES))
    app.qtbot.waitUntil(lambda: app.result is not None, timeout=30_000)
    app.window.cancel()
    hold.release()
    app.settle()
    app.press("Continue")
    assert app.page.headline.answer.text().startswith("a ")


def test_a_cancelled_listing_leaves_no_old_errors_in_the_row_table(app, monkeypatch):
    app.open(ONE_ROW_DECIDES)
    app.command("Rows")
    gate = threading.Event()
    monkeypatch.setattr(Query, "listing", lambda *args: (announce("Sorting rows"), gate.wait(30)))
    app.session.set_focus("b")
    app.qtbot.waitUntil(lambda: bool(app.window.worker.activities))
    app.window.cancel()
    gate.set()
    app.settle()
    assert app.listed() == [] and "cancelled" in app.workspace.rows.summary.text()


def test_the_ledger_follows_a_change_that_was_still_being_computed(app):
    app.open(ONE_ROW_DECIDES)
    app.session.edit(exclusions=WITHOUT_ROW_11)
    app.workspace.show_ledger()
    assert [line[1].value for line in app.dialog.ledger.view.grid.rows] == [9, 1]


def test_before_and_after_differ_by_the_excluded_rows_alone(app):
    app.open(ONE_ROW_DECIDES)
    app.session.select(np.array([2]))
    app.session.edit(exclusions=WITHOUT_ROW_11)
    app.workspace.rows.exclude()
    assert [line[2].value for line in app.dialog.change.view.grid.rows if line[0].model == "b"] == [1, 1]


def test_a_file_opens_from_the_segments_page_although_it_lacks_the_segment_column(app):
    app.open(ONE_ROW_DECIDES)
    app.show("Breakdown")
    app.open(ONE_ROW_DECIDES, "next.csv", by="region")
    assert app.result.spec.inputs.main.name == "next.csv"


def test_a_bad_segment_column_does_not_take_back_some_other_change(app, hold, monkeypatch):
    app.open(ONE_ROW_DECIDES, by="region")
    monkeypatch.setattr("regscope.window.state.session.MS_BEFORE_PARTS", 0)
    hold(comparison, "compare")
    app.session.edit(exclusions=WITHOUT_ROW_11)
    app.qtbot.waitUntil(lambda: app.result.excluded == 1)
    app.workspace.show_page("Breakdown")
    hold.release()
    app.settle()
    assert "region" in app.message and app.result.excluded == 1


def test_the_offer_to_open_a_refused_file_ends_when_work_goes_on(app):
    app.open(ONE_ROW_DECIDES)
    app.open("y,p\n", "headings.csv")
    assert "headings.csv" in app.message
    app.choose(app.workspace.main_metric, "MAE")
    assert not app.message


def test_a_refused_reading_does_not_make_the_review_depend_on_its_file_again(app):
    path = app.open(ONE_ROW_DECIDES)
    app.columns("Reading").reading.header_row.setValue(500)
    assert app.dialog.problem.isVisible() and not app.dialog.ok.isEnabled()
    app.press("Cancel", app.dialog)
    path.unlink()
    app.choose(app.workspace.main_metric, "MAE")
    assert app.result.metric.key == "mae"


def test_rows_that_drop_out_of_the_review_drop_out_of_the_selection(app):
    app.open(csv_of(actual=[1, 2, 3, 4], predicted=[2, 4, 3, 5], w=["1", "", "1", "1"]))
    app.session.select(np.array([2, 3]))
    app.choose(app.workspace.data.weight, "w")
    assert app.selected == [2]


def test_the_row_table_stays_sorted_when_the_roles_change(app):
    app.open(ONE_ROW_DECIDES)
    app.command("Rows")
    header = app.workspace.rows.table.horizontalHeader()
    header.setSortIndicator(0, header.sortIndicatorOrder().DescendingOrder)
    app.tick_item(app.workspace.data.models, "b")
    assert app.listed()[0] == "11"
