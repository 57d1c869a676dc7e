import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from regscope.project.storage import load_project
from regscope.reports.export import Export
from regscope.study import run as running
from regscope.study.spec import Exclusion
from regscope.window.files import saving
from regscope.window.main_window import ABANDON, WAIT
from tests.window.driver import ONE_ROW_DECIDES


@pytest.fixture
def project(app, answers):
    app.open(ONE_ROW_DECIDES)
    answers.append(app.folder / "p.regscope")
    app.command("Save Project")
    return app.folder / "p.regscope"


def test_saving_during_a_computation_waits_for_the_model_that_was_just_ticked(app, project, hold):
    hold(running, "run")
    app.session.edit(roles={"predicted": ("b",)})
    app.window.saving.save()
    hold.release()
    app.settle()
    assert load_project(project).spec.roles.predicted == ("b",) and not app.message


def test_recovered_work_is_saved_to_its_project(app, project, new_window):
    app.session.edit(notes="kept")
    folder = app.folder / "own" / "recovery"
    app.qtbot.waitUntil(lambda: any(folder.glob("*.path")))
    for suffix in (".regscope", ".path"):
        (folder / f"crashed{suffix}").write_bytes(next(folder.glob(f"*{suffix}")).read_bytes())
    other = new_window()
    other.window.offer_recovery()
    other.press("Restore it")
    other.command("Save Project")
    assert load_project(project).spec.notes == "kept"


def rows_in(path):
    return [exclusion.rows for exclusion in load_project(path).spec.exclusions]


@pytest.fixture
def rival(app, project, new_window):
    """A second window that has unsaved work, on a project that the first has saved meanwhile."""
    second = new_window()
    second.open_path(project)
    for driver, row in ((app, 11), (second, 3)):
        driver.session.edit(exclusions=(Exclusion((row,)),), notes=f"row {row}")
        driver.settle()
    app.command("Save Project")
    return second


def test_a_second_window_can_keep_the_work_of_both(rival, project, answers):
    answers.append(saving.KEEP_BOTH)
    rival.command("Save Project")
    assert rows_in(project) == [(3,), (11,)] and load_project(project).spec.notes == "row 3\n\nrow 11"
    assert rival.result.excluded == 2 and not rival.session.has_unsaved_work


def test_a_second_window_erases_nothing_unasked(rival, project, answers):
    answers.extend([None, saving.ELSEWHERE, project.with_name("q.regscope")])
    rival.command("Save Project")
    assert rows_in(project) == [(11,)] and rival.session.has_unsaved_work
    rival.command("Save Project")
    assert (rows_in(project), rows_in(project.with_name("q.regscope"))) == ([(11,)], [(3,)])


@pytest.mark.parametrize("answer", [WAIT, ABANDON, None])
def test_quitting_during_an_export_asks(app, answers, hold, answer):
    app.open(ONE_ROW_DECIDES)
    hold(Export, "write")
    answers.extend([app.folder / "r.xlsx", answer])
    app.window.export(".xlsx")
    app.window.close()
    assert "r.xlsx is still being written" in answers.asked[-1] and app.window.isVisible() == (answer != ABANDON)
    hold.release()
    if answer != ABANDON:
        app.settle()
        assert (app.folder / "r.xlsx").exists() and app.window.isVisible() == (answer is None)


def test_text_in_an_open_notes_dialog_is_in_the_recovery_copy(app):
    app.open(ONE_ROW_DECIDES)
    app.command("Notes")
    app.qtbot.keyClicks(app.dialog.findChild(QPlainTextEdit), "ask sales")
    app.qtbot.waitUntil(lambda: any((app.folder / "own/recovery").glob("*.regscope")))
    (copy,) = (app.folder / "own/recovery").glob("*.regscope")
    assert load_project(copy).spec.notes == "ask sales"
    app.dialog.reject()


def test_a_recovery_copy_that_cannot_be_written_is_told_of(app):
    (app.folder / "own").write_text("a file where the folder should be")
    app.open(ONE_ROW_DECIDES)
    app.session.edit(notes="x")
    app.qtbot.waitUntil(lambda: "No recovery copy can be kept" in app.message)


@pytest.mark.parametrize("cancel", [False, True])
def test_saving_during_a_long_computation_leaves_the_window_free(app, project, hold, cancel):
    hold(running, "assemble")
    app.session.edit(exclusions=(Exclusion((11,)),), notes="kept")
    app.window.saving.save()
    assert rows_in(project) == [] and QApplication.activeModalWidget() is None
    if cancel:
        app.window.cancel()
    hold.release()
    app.settle()
    assert (rows_in(project), load_project(project).spec.notes) == ([] if cancel else [(11,)], "kept")


def test_saving_on_the_way_out_waits_for_the_last_change(app, project, answers, hold):
    hold(running, "assemble")
    app.session.edit(exclusions=(Exclusion((11,)),))
    answers.append(saving.SAVE)
    QTimer.singleShot(50, hold.release)
    app.window.close()
    assert rows_in(project) == [(11,)] and not app.window.isVisible()


def test_escape_after_typing_in_the_reading_options_changes_nothing(app):
    app.open(ONE_ROW_DECIDES)
    missing, spec = app.columns("Reading").reading.missing, app.session.spec
    missing.activateWindow()
    missing.setFocus()
    app.qtbot.waitUntil(missing.hasFocus)
    app.qtbot.keyClicks(missing, "9")
    app.qtbot.keyClick(missing, Qt.Key.Key_Escape)
    app.qtbot.wait(50)
    app.settle()
    assert app.session.spec is spec and not app.message
