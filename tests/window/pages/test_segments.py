import numpy as np

from tests.window.driver import csv_of


def test_too_many_columns_across_are_refused_and_the_review_goes_on(app):
    app.open(csv_of(name=[f"n{i}" for i in range(2_500)], actual=np.arange(2_500), predicted=np.arange(2_500) + 1))
    page = app.show("Breakdown")
    app.choose(page.by, "name")
    assert len(page.table.view.grid.rows) == 2_500
    app.choose(page.across, "name")
    assert "limited to" in app.message and page.across.currentText() == "None" and page.currentIndex() == 1


def shops(app, **options):
    random, index = np.random.default_rng(0), np.arange(720)
    region, actual = np.array(["east", "north", "west"])[index % 3], random.normal(50, 5, 720)
    a, b = (
        actual + random.normal(size=720) * np.where(region == bad, by, 1) for bad, by in (("west", 3), ("north", 5))
    )
    app.open(csv_of(hour=random.permutation(720) % 24, region=region, actual=actual, pred_a=a, pred_b=b), **options)
    return app.show("Breakdown"), region


def test_it_opens_on_a_telling_column_and_follows_the_model(app):
    page, _ = shops(app)
    assert page.by.currentText() == "Automatic: region" and "pred_a is worst for west" in page.finding.answer.text()
    assert not (app.session.spec.by or app.session.has_unsaved_work or app.session.can_step(-1))
    app.choose(app.workspace.model, "pred_b")
    assert "pred_b is worst for north" in page.finding.answer.text() and page.table.view.grid.rows[0][0].text == "north"


def test_a_sorted_table_selects_the_rows_of_the_line_that_is_clicked(app):
    page, region = shops(app)
    page.table.view.horizontalHeader().sectionClicked.emit(0)
    assert [line[0].text for line in page.table.view.grid.rows] == ["east", "north", "west"]
    app.click_cell(page.table.view, 0, 0)
    assert app.selected == (np.flatnonzero(region == "east") + 2).tolist()
    assert "▶ east (240)" in page.bars.canvas.figure.y.names


def test_all_hours_are_drawn_in_order_and_a_click_selects_one(app):
    page, _ = shops(app, by="hour")
    figure = page.bars.canvas.figure
    assert figure.x.names == [str(hour) for hour in range(24)]
    app.click_point(page.bars, 17, np.mean(figure.y.span))
    assert app.selected == app.result.dataset.rows[app.result.dataset.numbers("hour") == 17].tolist()
    assert page.bars.canvas.figure.layers[0].left.tolist() == [16.5]
