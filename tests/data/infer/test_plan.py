"""The steps of a plan compose, heed what the user gave, and can be printed and passed back."""

import json

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.cli import main

RANDOM = np.random.default_rng(0)
MONTHS = [f"2026-{month:02}-01" for month in range(1, 7)]
TRUTH = pd.DataFrame([(sku, month) for sku in "ABCDE" for month in MONTHS], columns=["sku", "date"])
TRUTH["actual"] = RANDOM.uniform(50, 150, 30).round()
FORECASTS = TRUTH.assign(forecast=TRUTH.actual + RANDOM.integers(-9, 10, 30))
MAE = pytest.approx((FORECASTS.actual - FORECASTS.forecast).abs().mean())


def quantile_rows():
    levels = {0.1: -8, 0.5: 0, 0.9: 8}
    return pd.concat(
        FORECASTS[["sku", "date"]].assign(quantile=level, forecast=FORECASTS.forecast + shift)
        for level, shift in levels.items()
    )


def test_the_join_heeds_a_given_horizon():
    both = pd.concat(FORECASTS.assign(lead_time=lead, forecast=FORECASTS.forecast + lead) for lead in (1, 2))
    review = regscope.review(both.drop(columns="actual"), truth=TRUTH, horizon="lead_time")
    assert review.to_frame().mae["forecast"] == pytest.approx((both.actual - both.forecast).abs().mean())


def test_quantile_rows_join_to_months_across():
    across = TRUTH.pivot(index="sku", columns="date", values="actual").reset_index()
    assert regscope.review(quantile_rows(), truth=across).to_frame().mae.item() == MAE


def test_long_forecasts_meet_each_of_the_days_across():
    days = {month: step for step, month in enumerate(MONTHS, 1)}
    across = TRUTH.assign(date=[f"d_{days[month]}" for month in TRUTH.date]).pivot(index="sku", columns="date")
    long = FORECASTS.assign(horizon=FORECASTS.date.map(days))[["sku", "horizon", "forecast"]]
    assert regscope.review(long, truth=across.actual.reset_index()).to_frame().mae.item() == MAE


def test_a_reopened_project_gives_the_warnings_of_its_file(tmp_path):
    data = tmp_path / "data.csv"
    FORECASTS.assign(last_year=TRUTH.actual + 1, sample_weight=np.arange(30) + 1).to_csv(data, index=False)
    first = regscope.review(data)
    notices = regscope.review(first.report(tmp_path / "p.regscope")).to_dict()["notices"]
    assert notices == first.to_dict()["notices"]
    assert {"columns_passed_over", "weights_unused"} <= {notice["code"] for notice in notices}


def test_a_report_says_truly_how_a_file_of_quantiles_was_read(tmp_path):
    quantile_rows().merge(TRUTH).to_csv(data := tmp_path / "hub.csv", index=False)
    page = regscope.review(data).report(tmp_path / "r.html").read_text(encoding="utf-8")
    assert "planner" not in page and "90 rows" in page and "a column for each quantile" in page


SHAPES = {
    "wide": FORECASTS,
    "long": FORECASTS.assign(ets=FORECASTS.forecast * 1.1).melt(["sku", "date", "actual"], var_name="model"),
    "quantiles": quantile_rows().merge(TRUTH),
    "in doubt": pd.DataFrame({"heat": [1, 2, 3, 4, 5], "-light": [3, 5, 7.5, 9, 11]}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_printed_options_pin_the_proposal(tmp_path, capsys, shape):
    def printed(*words):
        assert main([*words, "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    SHAPES[shape].to_csv(data := str(tmp_path / "data.csv"), index=False)
    plan = printed("columns", data)
    assert plan["sure"] == (shape != "in doubt") and all(column["reason"] for column in plan["columns"].values())
    pinned = printed("columns", data, *plan["options"])
    assert pinned["sure"] and [c["role"] for c in pinned["columns"].values()] == [
        c["role"] for c in plan["columns"].values()
    ]
    if plan["sure"]:
        assert printed("score", data, *plan["options"])["models"] == printed("score", data)["models"]


def test_an_ignored_column_has_no_role_and_is_never_searched():
    actual = RANDOM.normal(50, 10, 400)
    frame = pd.DataFrame({"actual": actual, "forecast": actual + RANDOM.normal(size=400) * np.tile([1, 4], 200)})
    frame = frame.assign(planner=frame.forecast + 1, zone=list("xy") * 200)
    review = regscope.review(frame, ignore=["planner", "zone"])
    assert list(review.to_frame().index) == ["forecast"] and review.columns.role["planner"] == "ignored"
    assert "zone" not in repr(review) and "zone" in repr(regscope.review(frame))


def test_the_printed_options_keep_the_exclusions(tmp_path, capsys):
    FORECASTS.to_csv(data := tmp_path / "data.csv", index=False)
    project = regscope.review(data, exclude=[2]).report(tmp_path / "p.regscope")
    FORECASTS[::-1].to_csv(data, index=False)
    assert main(["columns", str(project), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["options"][-1] == "--exclude=31"


def test_series_that_were_numbered_afresh_are_not_matched_on_their_index():
    shuffled = FORECASTS.sample(frac=1, random_state=0)
    assert regscope.review(FORECASTS.actual, shuffled.forecast).to_frame().mae.item() == MAE
    with pytest.raises(regscope.InputError, match="far better by position"):
        regscope.review(shuffled.actual, pd.Series(shuffled.forecast.to_numpy()))
