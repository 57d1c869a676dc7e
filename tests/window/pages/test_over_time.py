import pytest
from PySide6.QtCore import Qt

from regscope.figures.figure import Curve
from tests.panels import KEY, backtest, panel


@pytest.fixture
def frame():
    return backtest()


@pytest.fixture
def page(app, frame):
    app.open(frame.to_csv(index=False))
    app.show("Over time")
    return app.page


def drawn(page, label):
    return next(c for c in page.chart.canvas.figure.layers if isinstance(c, Curve) and c.label == label).y


def test_a_plain_file_has_no_such_tab(app):
    app.open(panel()[["actual", "forecast"]].to_csv(index=False))
    assert "Over time" not in app.workspace.page_list.listed


def test_a_date_in_several_columns_is_the_order_and_stays_on_offer(app):
    frame = panel()
    parts = {name: getattr(frame.date.dt, name) for name in ("year", "month", "day")}
    app.open(frame.drop(columns="date").assign(**parts).to_csv(index=False))
    name = "date(year, month, day)"
    assert f"Time: {name}" in app.workspace.data.other_roles.text()
    app.choose(app.page.line_place, name)
    assert app.page.line.canvas.figure.x.kind == "date"
    app.assign("year", f"Use {name} as", "Time")
    app.press("Show results", app.dialog)
    assert app.result.dataset.forecast is None
    app.assign("year", f"Use {name} as", "Time")
    app.press("Show results", app.dialog)
    assert list(app.result.dataset.roles.series) == KEY


def test_the_total_comes_first_and_the_next_series_is_the_costliest(app, page, frame):
    nearest = frame[(frame.date - frame.cutoff).dt.days == 7].sort_values("date")
    assert drawn(page, "forecast") == pytest.approx(nearest.groupby("date").forecast.sum().to_numpy())
    app.qtbot.keyClick(page.series.view, Qt.Key.Key_Down)
    sku, store = frame.assign(loss=(frame.actual - frame.forecast) ** 2).groupby(KEY).loss.sum().idxmax()
    assert page.chart.canvas.figure.title == f"{sku}, {store}"
    own = nearest[(nearest.sku == sku) & (nearest.store == store)]
    assert drawn(page, "forecast") == pytest.approx(own.forecast.to_numpy())
    app.press("Only this series")
    assert app.session.spec.scope.where == (f"sku={sku}", f"store={store}")


def test_one_origin_is_drawn_at_a_time(app, page, frame):
    page.series.search.setText("p1 s0")
    app.choose(page.cut, "From 2025-03-03")
    own = frame[(frame.sku == "P1") & (frame.store == "S0") & (frame.cutoff == "2025-03-03")].sort_values("date")
    assert drawn(page, "forecast") == pytest.approx(own.forecast.to_numpy()) and len(drawn(page, "Actual")) == 30


def test_totals_are_a_tick_away(app, page):
    page.sum_to.menu().aboutToShow.emit()
    next(action for action in page.sum_to.menu().actions() if action.text() == "store").trigger()
    app.settle()
    assert page.totals.view.grid.title == "Totals by store"
    assert "Each runs over every date" in page.totals.view.grid.caption


def test_the_charts_beneath_follow_the_chosen_series(app, page, frame):
    page.series.search.setText("p1 s0")
    rows = frame[(frame.sku == "P1") & (frame.store == "S0")]
    rmse = ((rows.actual - rows.forecast) ** 2).groupby(rows.date - rows.cutoff).mean() ** 0.5
    assert page.horizons.canvas.figure.layers[0].y == pytest.approx(rmse.to_numpy())


def test_the_chart_of_one_week_shows_its_past(app):
    frame = panel()
    app.open(frame.to_csv(index=False), where="date=last 1")
    page, totals = app.show("Over time"), frame.groupby("date").actual.sum().to_numpy()
    assert drawn(page, "Actual") == pytest.approx(totals[-1:]) and drawn(page, "Earlier") == pytest.approx(
        totals[-25:-1]
    )
