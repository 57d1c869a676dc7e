import pytest
from PySide6.QtCore import QDate
from sklearn.metrics import mean_absolute_error

from tests.scoped import claims
from tests.window.driver import ONE_ROW_DECIDES

FRAME = claims()


def assert_scores(app, query):
    own = FRAME.query(query)
    app.show("Overview")
    assert app.metric("forest", "mae") == pytest.approx(mean_absolute_error(own.actual, own.forest))
    assert app.workspace.scope.count.text() == f"{len(own)} of 600 rows"


@pytest.fixture
def opened(app):
    app.open(FRAME.to_csv(index=False))
    dialog = app.dialog
    assert dialog.questions.controls["stacked_target"].accessibleName() == "Which target should be reviewed?"
    app.press("Show results", dialog)
    return app


def test_a_plain_file_shows_no_bar(app):
    app.open(ONE_ROW_DECIDES)
    assert app.workspace.scope.isHidden() and not app.workspace.data.target.isVisible()


def test_the_part_and_the_target_are_one_click_away(opened):
    app = opened
    assert_scores(app, "split == 'test' and target == 'cost'")
    app.press("See why", app.page.findings.layout().itemAt(0).widget())
    assert [cell.text.split()[0] for cell in app.page.parts.view.grid.header] == ["Model", "train", "test"]
    app.choose(app.workspace.scope.part, "split: train")
    app.choose(app.workspace.data.target, "days")
    assert_scores(app, "split == 'train' and target == 'days'")
    assert app.page.headline.answer.text().startswith("For days, on the train rows, forest is clearly best")


def test_a_filter_is_built_from_values_and_dates_and_undone(opened):
    app = opened
    app.press("Filter")
    dialog = app.dialog
    assert not dialog.ok.isEnabled()
    app.tick_item(dialog.values, "North")
    app.press("Apply", dialog)
    app.press("Filter")
    dialog = app.dialog
    app.choose(dialog.column, "day")
    dialog.dates[1].setDate(QDate(2025, 2, 28))
    app.settle()
    app.press("Apply", dialog)
    assert app.session.spec.scope.where == ("region=North", "day<=2025-02-28")
    assert_scores(app, "split == 'test' and target == 'cost' and region == 'North' and day < '2025-03-01'")
    app.press("region is North  ×")
    assert_scores(app, "split == 'test' and target == 'cost' and day < '2025-03-01'")
    for _ in range(3):
        app.command("Undo")
    assert_scores(app, "split == 'test' and target == 'cost'")


def test_a_filter_on_the_last_times_is_saved_as_such(opened):
    opened.press("Filter")
    dialog = opened.dialog
    opened.choose(dialog.column, "day")
    dialog.last.setValue(30)
    opened.settle()
    opened.press("Apply", dialog)
    assert opened.session.spec.scope.where == ("day=last 30",)
    assert 0 < len(set(opened.result.dataset.numbers("day"))) <= 30


def test_a_limit_that_is_no_number_is_explained_in_place(opened):
    opened.command("Filter")
    dialog = opened.dialog
    opened.choose(dialog.column, "age")
    opened.qtbot.keyClicks(dialog.numbers[0], "1,5")
    opened.settle()
    assert "comma" in dialog.kept.text() and not dialog.ok.isEnabled()
    dialog.reject()


@pytest.mark.parametrize("by", ["region", "age", "day"])
def test_only_these_keeps_just_the_rows_of_a_segment(opened, by):
    page = opened.show("Breakdown")
    opened.choose(page.by, by)
    opened.click_cell(page.table.view, 1, 0)
    rows = opened.selected
    opened.press("Only these")
    assert opened.result.dataset.rows.tolist() == rows


def test_each_actual_takes_its_own_predictions(app):
    wide = {
        f"{name}_{role}": FRAME[FRAME.target == name][column].to_numpy()
        for name in ("cost", "days")
        for role, column in (("true", "actual"), ("pred", "glm"))
    }
    app.open(type(FRAME)(wide).to_csv(index=False), actual="cost_true")
    app.choose(app.workspace.data.actual, "days_true")
    assert app.result.models == ["days_pred"]
    lines = app.show("Compare").targets.view.grid.rows
    assert [(line[0].text, line[2].text) for line in lines] == [("cost_true", "cost_pred"), ("days_true", "days_pred")]
