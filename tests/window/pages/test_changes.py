import pandas as pd
import pytest

from regscope.project.examples import EXAMPLES
from tests.analysis.test_changes import loans
from tests.panels import backtest, demand, wape


def test_a_planner_adds_a_month_and_exports_what_costs_most(app, answers, tmp_path):
    frame = demand(months=25)
    is_new = frame.month == "2026-01-01"
    frame.loc[is_new & (frame.family == "Frozen"), "forecast"] *= 1.6
    app.open(frame[~is_new].to_csv(index=False), metric="wape")
    answers.extend([app.write(frame[is_new].to_csv(index=False), "january.csv"), "Add rows", tmp_path / "list.csv"])
    app.command("Add a File")
    page = app.show("Changes")
    assert "clearly worse in 2026-01" in page.finding.answer.text() and "Frozen" in page.finding.support.text()
    page.costliest.search.setText("frozen")
    app.press("Export…", page.costliest)
    rows = frame[is_new & (frame.family == "Frozen")].set_index("sku")
    money = ((rows.actual - rows.forecast).abs() * rows.unit_price).sort_values(ascending=False)
    exported = pd.read_csv(tmp_path / "list.csv", index_col="sku")
    assert list(exported.index) == list(money.index) and exported["Error in money"].tolist() == pytest.approx(
        money.tolist()
    )
    assert exported["WAPE before"]["K1"] == pytest.approx(wape(frame[~is_new & (frame.sku == "K1")]))


def test_changes_opens_on_the_model_that_declined_and_then_follows_the_picker(app):
    frame = demand(months=25)
    frame["stat"] = frame.actual + (frame.forecast - frame.actual) * 1.1
    frame.loc[frame.month == "2026-01-01", "forecast"] *= 1.8
    app.open(frame.to_csv(index=False), predicted=["forecast", "stat"])
    assert app.result.leader == "stat"
    page = app.show("Changes")
    assert page.finding.answer.text().startswith("forecast is clearly worse") and app.session.focus == "forecast"
    app.choose(app.workspace.model, "stat")
    assert page.finding.answer.text().startswith("stat is") and "forecast is clearly worse" in page.turns.text()


def test_a_two_way_table_names_its_worst_cell_and_starts_with_the_newest_month(app):
    app.window.open_example(EXAMPLES[-1])
    app.settle()
    app.session.edit(by="family", across="month")
    page = app.show("Breakdown")
    assert "worst cell is that of Frozen and 2025-07" in page.finding.support.text()
    assert page.table.view.grid.header[2].text.startswith("2025-07")


def test_a_baseline_follows_the_filter_and_one_that_shares_nothing_changes_nothing(app, answers):
    old = loans(0)
    app.open(loans(1, start=5_000, scatter=2).to_csv(index=False), metric="mae")
    answers.append(app.write(old.rename(columns={"pred": "pred_old"}).to_csv(index=False), "other.csv"))
    app.command("Compare with an Earlier Review")
    assert "shares no model" in app.message and app.session.spec.baseline is None
    answers.append(app.write(old.to_csv(index=False), "old.csv"))
    app.command("Compare with an Earlier Review")
    assert app.page is app.workspace.pages["Changes"]
    app.session.edit(scope={"where": ("region=West",)})
    app.settle()
    assert app.page.verdicts.view.grid.rows[0][1].value == pytest.approx(
        (old.actual - old.pred)[old.region == "West"].abs().mean()
    )


def test_one_click_chooses_a_horizon_or_money(app):
    app.open(backtest().to_csv(index=False))
    app.choose(app.workspace.scope.horizon, "2 ahead")
    assert app.session.spec.scope.where == ("horizon=2",)
    frame = demand()
    app.window.session.document.saved = app.session.spec
    app.open(frame.to_csv(index=False), "plan.csv")
    app.choose(app.workspace.scope.unit, "Weighted by price")
    in_money = frame.assign(actual=frame.actual * frame.unit_price, forecast=frame.forecast * frame.unit_price)
    assert app.metric("forecast", "wape") == pytest.approx(wape(in_money))
