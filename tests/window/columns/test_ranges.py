"""The pairing of ranges is shown, and can be changed."""

from regscope.window.sidebar.data import DataPanel
from tests.data.infer.test_range_pairing import frame


def opened(app, columns="actual:y,pred:p,pred_lower:l,pred_upper:h,spread:s"):
    app.open(frame(columns).to_csv(index=False))
    return reopened(app)


def reopened(app):
    return app.columns("Ranges").ranges


def test_changes_are_one_step_to_undo(app):
    editor = opened(app)
    (line,) = editor.lines
    assert (line.column.value, line.upper.value) == ("pred_lower", "pred_upper")
    line.level.setValue(80)
    app.press("Add a line", editor)
    app.choose(editor.lines[1].kind, "Standard deviation")
    app.press("Show results", app.dialog)
    assert "Choose a column" in app.dialog.problem.text()
    app.choose(editor.lines[1].column, "spread")
    app.press("Show results", app.dialog)
    ranges = app.result.dataset.ranges["pred"]
    assert list(ranges.bounds) == [80] and ranges.sd.name == "spread"
    app.command("Undo")
    ranges = app.result.dataset.ranges["pred"]
    assert list(ranges.bounds) == [None] and ranges.sd is None


def test_a_removed_guess_stays_away_and_its_columns_can_be_ticked(app):
    editor = opened(app)
    models = app.window.findChild(DataPanel).models
    assert models.count() == 2
    app.press("Remove", editor)
    app.press("Show results", app.dialog)
    assert not app.result.dataset.ranges and models.count() == 4
    app.press("Guess again", reopened(app))
    app.press("Show results", app.dialog)
    assert list(app.result.dataset.ranges) == ["pred"]
