import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regscope


def frame(slope=1.0, rows=500, seed=0, noise=5.0):
    rng = np.random.default_rng(seed)
    predicted = rng.normal(100, 12, rows)
    return pd.DataFrame({"actual": 100 + slope * (predicted - 100) + rng.normal(0, noise, rows), "pred": predicted})


def reviewed(data, **options):
    found = regscope.review(data, **options).to_dict()
    return found, found["models"]["pred"]["calibration"], [finding["code"] for finding in found["notices"]]


@pytest.mark.parametrize("rows", [30, 500, 5_000])
def test_the_line_is_that_of_weighted_least_squares(rows):
    data = frame(1.3, rows).assign(w=np.random.default_rng(1).integers(0, 5, rows))
    _, found, _ = reviewed(data, weight="w")
    slope, intercept = np.polyfit(data.pred, data.actual, 1, w=np.sqrt(data.w))
    assert (found["slope"], found["intercept"]) == pytest.approx((slope, intercept))
    assert found["ratio"] == pytest.approx((data.w * data.actual).sum() / (data.w * data.pred).sum())


def test_on_independent_rows_the_interval_is_close_to_the_textbook_one():
    data = frame(rows=2_000)
    low, high = reviewed(data, independent=True)[1]["slope_interval"]
    assert (high - low) / 2 == pytest.approx(1.96 * stats.linregress(data.pred, data.actual).stderr, rel=0.08)


def test_each_row_is_corrected_by_a_line_that_was_fitted_without_it():
    data, left = frame(1.5, 200), []
    for fold in np.array_split(np.arange(200), 10):
        others = data.drop(fold)
        left += list(data.actual[fold] - np.polyval(np.polyfit(others.pred, others.actual, 1), data.pred[fold]))
    assert reviewed(data)[1]["corrected_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(left))))


def test_bins_are_tenths_of_the_prediction():
    data = frame(1.2)
    bins = reviewed(data, independent=True)[1]["bins"]
    groups = data.assign(error=data.actual - data.pred).groupby(pd.qcut(data.pred, 10), observed=True)
    assert [own["count"] for own in bins] == [50] * 10
    assert [own["actual"] for own in bins] == pytest.approx(list(groups.actual.mean()))
    assert [own["predicted"] for own in bins] == pytest.approx(list(groups.pred.mean()))
    assert [own["spread"] for own in bins] == pytest.approx(list(groups.error.std(ddof=0)))
    halves = stats.t.ppf(0.975, 49) * groups.error.sem()
    assert [own["interval"][1] - own["actual"] for own in bins] == pytest.approx(list(halves))


def test_equal_predictions_share_a_bin():
    data = frame().assign(pred=np.tile([90.0, 90.0, 90.0, 110.0], 125))
    assert [(own["low"], own["count"]) for own in reviewed(data)[1]["bins"]] == [(90, 375), (110, 125)]


def test_a_bin_within_one_cluster_has_no_interval():
    data = frame().sort_values("pred").assign(site=np.repeat(list("abcde"), 100)).sample(frac=1, random_state=0)
    assert {own["interval"] is None for own in reviewed(data, cluster="site")[1]["bins"]} == {True}


@pytest.mark.parametrize(("slope", "words"), [(2.2, "too narrowly"), (0.6, "too widely"), (-1, "high where")])
def test_a_wrong_slope_is_a_finding_and_never_no_clear_lean(slope, words):
    found, _, codes = reviewed(frame(slope))
    assert words in found["notices"][codes.index("miscalibrated")]["text"]
    assert "no clear lean" not in found["headline"]


def test_a_clear_slope_that_gains_little_is_no_finding():
    _, found, codes = reviewed(frame(1.04, 50_000))
    assert found["slope_interval"][0] > 1 and "miscalibrated" not in codes


def test_one_far_row_makes_no_finding():
    data = frame()
    data.loc[7] = 100, 900
    assert "miscalibrated" not in reviewed(data)[2]


def test_a_constant_prediction_has_a_ratio_and_no_slope():
    data = frame().assign(pred=50.0)
    found = reviewed(data)[1]
    assert (found["slope"], found["intercept"], found["slope_interval"]) == (None, None, None)
    assert found["ratio"] == pytest.approx(data.actual.mean() / 50)


def test_a_large_lean_that_few_series_leave_uncertain_is_called_that():
    sizes = np.repeat([2_000.0, 30, 20, 10, 5], 20)
    actual = sizes * np.random.default_rng(0).normal(1, 0.05, 100)
    data = pd.DataFrame({"sku": np.repeat(list("abcde"), 20), "actual": actual, "pred": sizes * 1.22})
    headline = reviewed(data)[0]["headline"]
    assert "large but uncertain bias" in headline
    assert f"too high, {(data.pred - actual).sum() / actual.sum():.0%} of the actuals" in headline


def test_a_clear_lean_is_also_given_as_a_share():
    data = frame()
    assert (
        "tends to predict too high, by 19.9, 20% of the actuals"
        in reviewed(data.assign(pred=data.actual.mean() + 19.9 + data.pred - data.pred.mean()))[0]["headline"]
    )


def test_suspect_rows_come_before_the_verdict():
    data = frame().assign(order_no=[f"K{number}" for number in range(500)])
    data.loc[[77, 301], "actual"] = 99_999
    found, _, codes = reviewed(data.assign(pred_b=data.pred + 1))
    assert found["headline"].startswith("Check K77 (row 78) and K301 (row 302)") and codes[0] == "suspect_rows"
    assert "As the file stands" in found["headline"]


def test_a_bin_of_zero_predictions_has_no_ratio():
    random = np.random.default_rng(0)
    predicted = random.poisson(1.3, 3_000) * 1.1
    actual = random.poisson(predicted + 0.3)
    found = regscope.review(pd.DataFrame({"actual": actual, "pred": predicted})).to_dict()["models"]["pred"]
    first = found["calibration"]["bins"][0]
    assert first["count"] == np.count_nonzero(predicted == 0)
    assert (first["predicted"], first["ratio"]) == (0, None)
