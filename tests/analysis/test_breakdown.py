import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import regscope
from regscope.analysis.breakdown.leans import discoveries
from regscope.base.errors import InputError
from tests.panels import KEY, backtest, demand, panel, wape


def segments(frame, **options):
    return regscope.review(frame, metric="wape", **options).to_dict()["models"]["forecast"]["segments"]


def test_a_two_way_table_is_what_pandas_pivots():
    frame = demand().sample(frac=0.7, random_state=0)
    lines = segments(frame, by="family", across="quarter(month)")
    cells = frame.groupby(["family", frame.month.dt.to_period("Q").astype(str)])
    assert sum(len(line["across"]) for line in lines.values()) == len(cells)
    for (family, quarter), rows in cells:
        cell = lines[family]["across"][quarter]
        assert (cell["count"], cell["actual"], cell["predicted"], cell["metrics"]["wape"]) == pytest.approx(
            (len(rows), rows.actual.mean(), rows.forecast.mean(), wape(rows))
        )


def test_the_exception_list_ranks_by_money_and_counts_periods_in_a_row():
    frame = demand(leaning=0.3)
    frame.loc[(frame.sku == "K40") & (frame.month >= "2025-09"), "actual"] = 0
    lines, errors = segments(frame, by="sku"), frame.assign(error=frame.actual - frame.forecast)
    money = (errors.error.abs() * errors.unit_price).groupby(errors.sku).sum().sort_values(ascending=False)
    assert {sku: line["money"] for sku, line in lines.items()} == pytest.approx(money.to_dict())
    assert list(lines) == list(money.index)
    for sku, rows in errors.groupby("sku"):
        signs = np.sign(rows.error.to_numpy())[::-1]
        assert lines[sku]["in_a_row"] == signs[0] * np.cumprod(signs == signs[0]).sum()
        assert lines[sku]["benchmark"] == pytest.approx(wape(rows.assign(forecast=rows.actual.shift())[1:]))
    table = regscope.review(frame, by="sku").tables["What each sku costs forecast"].set_index("sku")
    assert table.family["K40"] == "Frozen" and "no sales for 4 months" in table.Remark["K40"]


def test_the_items_that_lean_are_counted_and_few_others():
    lines = segments(demand(300, leaning=0.3), by="sku")
    leaning = {int(sku[1:]) for sku, line in lines.items() if line["leans"]}
    assert leaning >= set(range(90)) and len(leaning) <= 100
    assert "90 too high" in str(regscope.review(demand(90, leaning=1), by="sku"))


@pytest.mark.parametrize("by", ["sku", "family"])
def test_shocks_that_all_items_share_are_no_lean(by):
    alarms = [
        any(line["leans"] for line in segments(demand(seed=seed, shocks=0.08), by=by).values()) for seed in range(12)
    ]
    assert sum(alarms) <= 2


def test_discoveries_are_those_of_benjamini_and_hochberg():
    p_values = np.random.default_rng(0).random(200) ** 4
    assert (discoveries(np.append(p_values, np.nan))[:-1] == (false_discovery_control(p_values) <= 0.05)).all()


def test_abc_classes_are_a_column_that_no_filter_changes():
    frame = demand()
    totals = frame.groupby("sku").actual.sum().sort_values(ascending=False)
    before = (totals.cumsum() - totals) / totals.sum()
    classes = frame.sku.map(pd.cut(before, [0, 0.8, 0.95, 1], right=False, labels=list("ABC")))
    assert {
        label: line["count"] for label, line in segments(frame, by="abc(sku)").items()
    } == classes.value_counts().to_dict()
    kept = segments(frame, by="ABC( sku )", where=["family=Dairy", "abc(sku)!=A"])
    assert list(kept) == ["B", "C"]
    assert kept["B"]["metrics"]["wape"] == pytest.approx(wape(frame[(classes == "B") & (frame.family == "Dairy")]))


def test_series_of_several_columns_and_bands_of_a_ratio():
    frame = panel()
    lines = segments(frame, by="series")
    assert {name: line["metrics"]["wape"] for name, line in lines.items()} == pytest.approx(
        {", ".join(key): wape(rows) for key, rows in frame.groupby(KEY)}
    )
    frame["other"] = frame.forecast * np.random.default_rng(0).normal(1, 0.1, len(frame))
    lines = segments(frame, predicted=["forecast", "other"], by="forecast / other", bins=3)
    means = frame.groupby(pd.qcut(frame.forecast / frame.other, 3), observed=True).actual.mean()
    assert [line["actual"] for line in lines.values()] == pytest.approx(means.tolist())


def test_a_forecasts_periods_stay_apart_unless_bins_are_asked_for():
    assert len(segments(demand(), by="month")) == 24 and len(segments(demand(), by="month", bins=4)) == 4


def test_a_price_that_is_the_weight_counts_once_and_revenue_has_none():
    frame = demand()
    money = [segments(frame, by="sku", weight=weight)["K1"]["money"] for weight in (None, "unit_price")]
    assert money[0] == pytest.approx(money[1])
    assert "money" not in segments(frame.rename(columns={"actual": "actual_revenue"}), by="sku")["K1"]
    with pytest.raises(InputError, match="family cannot be the price"):
        segments(frame, by="sku", price="family")


def test_one_month_is_still_a_forecast_and_a_dated_batch_of_predictions_is_not():
    month = demand(months=1)
    assert regscope.review(month).to_dict()["roles"]["series"] == ["sku"]
    assert "series" not in regscope.review(month.rename(columns={"forecast": "pred"})).to_dict()["roles"]


def test_the_headline_says_which_horizons_it_pools():
    assert "pools forecasts made 1 to 4 weeks ahead" in regscope.review(backtest()).to_dict()["headline"]
    assert "pools" not in regscope.review(backtest(), where="horizon=1").to_dict()["headline"]
