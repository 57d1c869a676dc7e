import os
import shutil

from PySide6.QtCore import Qt

from regscope.window.files.saving import DISCARD, SAVE
from tests.window.driver import ONE_ROW_DECIDES

REORDERED = "id,y,a,b\n" + "".join(reversed(ONE_ROW_DECIDES.splitlines(keepends=True)[1:]))


def saved_project(app, answers):
    source = app.open(ONE_ROW_DECIDES)
    app.press("Show that row")
    app.exclude_selected("odd")
    answers.append(app.folder / "review.regscope")
    app.command("Save Project")
    return source, app.folder / "review.regscope"


def rewrite(path, text):
    later = path.stat().st_mtime + 5
    path.write_text(text)
    os.utime(path, (later, later))


def test_looking_around_is_not_unsaved_work(app):
    app.open(ONE_ROW_DECIDES)
    app.choose(app.show("Breakdown").by, "id")
    assert app.window.close()


def test_closing_offers_to_save(app, answers, new_window):
    app.open(ONE_ROW_DECIDES)
    app.command("Notes")
    app.qtbot.keyClicks(app.dialog.focusWidget(), "ask sales")
    app.qtbot.keyClick(app.dialog, Qt.Key.Key_Escape)
    assert "•" in app.window.windowTitle()
    answers.extend([SAVE, app.folder / "kept.regscope"])
    assert app.window.close()
    again = new_window()
    again.open_path(app.folder / "kept.regscope")
    assert again.session.spec.notes == "ask sales"


def test_a_failed_save_keeps_the_window_open(app, answers):
    app.open(ONE_ROW_DECIDES)
    app.choose(app.workspace.main_metric, "MAE")
    answers.extend([SAVE, app.folder / "gone" / "x.regscope"])
    assert not app.window.close()
    assert "cannot be saved" in app.message


def test_a_moved_source_is_asked_for_and_its_exclusions_hold(app, answers):
    source, project = saved_project(app, answers)
    answers.extend(["Find it…", source.rename(app.folder / "moved.csv")])
    app.open_path(project)
    assert app.session.spec.inputs.main.name == "moved.csv"
    assert app.metric("b", "mae") == 1


def test_a_changed_source_is_named_and_its_exclusions_follow_their_rows(app, answers):
    source, project = saved_project(app, answers)
    stored = project.read_bytes()
    rewrite(source, REORDERED)
    app.open_path(project)
    assert "data.csv has changed" in app.message and project.read_bytes() == stored
    assert (app.result.excluded, app.metric("b", "mae")) == (1, 1)
    app.command("Save Project")
    app.open_path(project)
    assert not app.message and app.metric("b", "mae") == 1 and app.result.spec.exclusions[0].reason


def test_exclusions_follow_their_rows_in_a_file_that_changed_while_open(app, answers):
    source, _ = saved_project(app, answers)
    rewrite(source, REORDERED)
    app.choose(app.columns("Reading").reading.pickers["decimal"], "Point: 1,250.5")
    app.press("Show results", app.dialog)
    assert (app.result.excluded, app.metric("b", "mae")) == (1, 1)


def test_reload_reads_a_changed_file(app):
    rewrite(app.open("actual,predicted\n1,2\n3,4\n"), "actual,predicted\n1,5\n3,7\n")
    app.command("Reload")
    assert app.metric("predicted", "mae") == 4


def test_settings_carry_over_to_another_file_with_the_exclusions(app, answers):
    saved_project(app, answers)
    app.choose(app.workspace.main_metric, "MedAE")
    answers.extend([app.write(REORDERED, "next.csv"), DISCARD])
    app.command("Use These Settings on Another File")
    assert (app.result.spec.inputs.main.name, app.result.metric.key, app.result.excluded) == ("next.csv", "medae", 1)
    assert {line[0].text: line[1].value for line in app.show("Changes").verdicts.view.grid.rows} == {"a": 3, "b": 1}


def test_a_damaged_project_is_refused_and_left_alone(app):
    path = app.open('{"format": ', "broken.regscope")
    assert "broken.regscope" in app.message and app.result is None
    assert path.read_text() == '{"format": '


def test_unsaved_work_is_offered_back_after_a_crash_only(app, new_window):
    app.open(ONE_ROW_DECIDES)
    app.press("Show that row")
    app.exclude_selected("odd")
    folder = app.folder / "own" / "recovery"
    app.qtbot.waitUntil(lambda: any(folder.glob("*.regscope")))
    other = new_window()
    other.window.offer_recovery()
    assert not other.message

    # A crash leaves the copy with nobody holding its lock.
    shutil.copy(next(folder.glob("*.regscope")), folder / "crashed.regscope")
    other.window.offer_recovery()
    other.press("Restore it")
    assert other.session.spec.exclusions[0].reason == "odd" and other.session.has_unsaved_work
    assert not (folder / "crashed.regscope").exists()


def test_an_export_never_overwrites_the_source(app, answers):
    answers.append(app.open(ONE_ROW_DECIDES))
    app.command("CSV of Every Row")
    assert "never overwritten" in app.message
    assert (app.folder / "data.csv").read_text() == ONE_ROW_DECIDES


def test_reload_keeps_the_exclusions_of_a_file_that_was_only_touched(app, answers):
    source, _ = saved_project(app, answers)
    rewrite(source, ONE_ROW_DECIDES)
    app.command("Reload")
    assert app.result.excluded == 1 and not app.session.has_unsaved_work


def test_reload_asks_for_a_file_that_has_moved(app, answers):
    source, _ = saved_project(app, answers)
    answers.extend(["Find it…", source.rename(app.folder / "moved.csv")])
    app.command("Reload")
    assert (app.result.spec.inputs.main.name, app.result.excluded) == ("moved.csv", 1)


def test_notes_are_still_unsaved_after_a_reload(app):
    source = app.open(ONE_ROW_DECIDES)
    app.session.edit(notes="ask sales")
    app.settle()
    rewrite(source, REORDERED)
    app.command("Reload")
    assert app.session.spec.notes == "ask sales" and app.session.has_unsaved_work


def test_a_project_whose_columns_were_renamed_keeps_its_notes(app, answers):
    source, project = saved_project(app, answers)
    app.session.edit(notes="ask sales")
    app.command("Save Project")
    rewrite(source, "actual,predicted\n1,5\n3,7\n")
    app.open_path(project)
    app.press("Guess the columns again")
    assert app.metric("predicted", "mae") == 4 and app.session.spec.notes == "ask sales"


def test_coming_back_to_the_window_offers_to_reload_a_changed_file(app):
    source = app.open("actual,predicted\n1,2\n3,4\n")
    app.window.opening.notice_changes()
    assert not app.message
    rewrite(source, "actual,predicted\n1,5\n3,7\n")
    app.window.opening.notice_changes()
    app.press("Reload")
    assert app.metric("predicted", "mae") == 4


def test_a_setting_that_is_about_to_be_refused_is_never_saved(app, answers, new_window):
    app.open(ONE_ROW_DECIDES)
    answers.append(app.folder / "review.regscope")
    app.session.edit(requirements=("nonsense",))
    app.window.saving.save()
    app.settle()
    again = new_window()
    again.open_path(app.folder / "review.regscope")
    assert again.metric("a", "mae") == 3 and again.session.spec.requirements == ()
