"""The naive forecast, totals and drift."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.project.examples import weekly_demand
from tests.core_support import run
from tests.panels import KEY, backtest, finding, panel, reviewed


def naive_by_hand(frame, season):
    known = frame.drop_duplicates([*KEY, "date"]).sort_values("date")
    origins, found = frame.get("cutoff", frame.date - pd.Timedelta(days=1)), []
    for row, origin in zip(frame.itertuples(), origins, strict=True):
        own = known[(known.sku == row.sku) & (known.store == row.store) & (known.date <= origin)]
        own = own[(row.date - own.date).dt.days % (7 * season) == 0]
        found.append(own.actual.iloc[-1] if len(own) else np.nan)
    return frame.assign(naive=found).dropna()


@pytest.mark.parametrize("season", [1, 3])
@pytest.mark.parametrize("shape", ["no origin", "origins", "origins between the weeks"])
def test_the_naive_forecast_never_sees_past_the_origin(shape, season):
    frame = panel(products=1) if shape == "no origin" else backtest(products=1)
    frame = frame[~frame.date.isin(frame.date[:3])]
    if "between" in shape:
        frame = frame.assign(cutoff=frame.cutoff - pd.Timedelta(days=2))
    rows, found = naive_by_hand(frame, season), reviewed(frame, metric="mae", season=season)["against_naive"]
    theirs, ours = (rows.actual - rows.naive).abs().mean(), (rows.actual - rows.forecast).abs().mean()
    assert (found["rows"], found["naive_scores"], found["gap"]) == pytest.approx((len(rows), theirs, theirs - ours))


def test_the_naive_forecast_replaces_the_mean_in_words():
    text = " ".join(str(regscope.review(panel(products=8), section="all")).split())
    assert "clearly beats the naive forecast" in text and "a hard test" in text
    assert "always predicting" not in text and "WAPE" in text and "Bias %" in text


def test_an_excluded_actual_is_nobodys_naive_forecast():
    frame = panel().sort_values("date", ignore_index=True)
    frame.loc[60, "actual"] = 1e6
    assert reviewed(frame, metric="mae", exclude=61)["against_naive"]["naive_scores"] < 100


def test_dated_sales_are_no_forecasts():
    random = np.random.default_rng(0)
    sales = pd.DataFrame({"date": pd.Timestamp("2025") + pd.to_timedelta(random.integers(0, 10**7, 200), "s")})
    sales["actual"] = random.normal(300, 50, 200)
    assert "against_naive" not in reviewed(sales.assign(pred=sales.actual + random.normal(0, 9, 200)))


@pytest.mark.parametrize("weight", [None, "w"])
def test_totals_are_never_summed_across_origins(weight):
    frame = backtest().assign(w=lambda data: np.arange(len(data)) % 3 + 1)
    scale = frame.w if weight else 1
    sums = (
        frame.assign(e=(frame.actual - frame.forecast) * scale)
        .groupby(["store", frame.date.dt.month, "cutoff"])
        .e.sum()
    )
    found = reviewed(frame, sum_to=["store", "month(date)"], weight=weight)["summed"]
    assert (found["count"], found["models"]["forecast"]["mae"]) == pytest.approx((len(sums), sums.abs().mean()))


@pytest.mark.parametrize("lags", ["every lag", "lag 1 only", "one origin"])
def test_a_quarter_is_one_total_in_a_file_with_lags(lags):
    months = pd.date_range("2024-01-01", periods=12, freq="MS")
    frame = pd.MultiIndex.from_product([["a", "b"], months], names=["sku", "month"]).to_frame(index=False)
    random = np.random.default_rng(4)
    frame["actual"] = random.normal(100, 10, len(frame))
    ahead = {"every lag": [1, 2, 3], "lag 1 only": [1], "one origin": [frame.month.dt.month]}[lags]
    frame = pd.concat([frame.assign(lag=lag) for lag in ahead], ignore_index=True)
    frame["forecast"] = random.normal(100, 10, len(frame))
    by = [frame.month.dt.quarter, *([frame.lag] if lags == "every lag" else [])]
    sums = (frame.actual - frame.forecast).groupby(by).sum()
    summed = reviewed(frame, sum_to="quarter(month)", horizon="lag")["summed"]
    assert (summed["count"], summed["models"]["forecast"]["mae"]) == pytest.approx((len(sums), sums.abs().mean()))


def test_the_example_changes_its_leader_on_totals_and_drifts():
    result = run(weekly_demand())
    texts = {own.code: own.text for own in result.findings}
    assert result.leader == "planner" and "the leader changes: ets" in texts["totals_leader"]
    assert texts["drift"].startswith("The bias of planner drifts")


def one_series(errors):
    days = pd.date_range("2024-01-01", periods=len(errors))
    actual = np.random.default_rng(9).normal(50, 3, len(errors))
    return pd.DataFrame({"date": days, "actual": actual + errors, "forecast": actual})


def test_growing_errors_are_drift_and_are_told_by_thirds():
    errors = np.random.default_rng(0).normal(size=300) * np.linspace(1, 3, 300)
    drift = reviewed(one_series(errors))["models"]["forecast"]["drift"]
    assert drift == {
        "kind": "size",
        "early": pytest.approx(abs(errors[:100]).mean()),
        "late": pytest.approx(abs(errors[200:]).mean()),
    }


def test_errors_that_grow_with_the_horizon_are_no_drift():
    frame = one_series(np.random.default_rng(0).normal(size=300) * np.linspace(1, 5, 300))
    assert finding(reviewed(frame.assign(cutoff=pd.Timestamp("2023-12-31"))), "drift") is None


def test_large_series_that_start_late_are_no_drift():
    frame = panel(products=10)
    large = frame.groupby(KEY).actual.transform("mean") > frame.actual.median()
    assert finding(reviewed(frame[~large | (frame.date > "2025-05-01")]), "drift") is None


def daily_sales(swing, days=400, noise=6):
    random = np.random.default_rng(3)
    usual = 100 + swing * np.resize([-3, 1, -2, 0, 3, -1, 2], days)
    actual = usual + random.normal(0, 2, days)
    dates = pd.date_range("2025-01-06", periods=days)
    return pd.DataFrame({"date": dates, "actual": actual, "forecast": actual + random.normal(0, noise, days)})


@pytest.mark.parametrize(("noise", "verdict"), [(6, "but is clearly worse than"), (1, "and clearly beats")])
def test_beating_yesterday_is_not_enough_where_last_week_is_the_better_guess(noise, verdict):
    frame = daily_sales(10, noise=noise)
    review = regscope.review(frame, metric="mae")
    seasonal = review.to_dict()["against_naive"]["seasonal"]
    assert (seasonal["season"], seasonal["rows"]) == (7, 393)
    assert seasonal["naive_scores"] == pytest.approx(frame.actual.diff(7).abs().mean())
    assert seasonal == reviewed(frame, metric="mae", season=7)["against_naive"]
    assert f"{verdict} the seasonal one from 7 days before" in " ".join(str(review).split())


@pytest.mark.parametrize("frame", [daily_sales(0), daily_sales(0, 9_000), daily_sales(10, 12)])
def test_no_season_is_tried_unless_the_actuals_show_it(frame):
    assert "seasonal" not in reviewed(frame)["against_naive"]


def test_a_season_shows_in_a_large_shuffled_backtest():
    frame = daily_sales(10, 9_000).sample(frac=1, random_state=0)
    frame["cutoff"] = frame.date - pd.Timedelta(days=9)
    found = reviewed(frame, metric="mae")["against_naive"]["seasonal"]
    assert found["naive_scores"] == pytest.approx(frame.sort_values("date").actual.diff(14).abs().mean())
