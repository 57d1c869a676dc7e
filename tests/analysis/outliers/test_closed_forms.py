"""Spearman, RMSSE and the D² scores without a row or a group, against scipy, scikit-learn and pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as sk

from regscope.analysis.outliers.influence import most_influential
from regscope.metrics.left_out import leave_one_out, without_each_group
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Scales
from tests.core_support import FIRST_ROW, PARAMETERS, ordinary, sample_of


@pytest.mark.parametrize("noise", [0.002, 0.3, 50])
@pytest.mark.parametrize("places", [0, 9])
def test_the_rows_listed_for_spearman_are_the_right_ones_with_exact_values(noise, places):
    random, count = np.random.default_rng(0), 1_600
    actual = (10 * random.normal(size=count)).round(places)
    predicted = (actual + 10 * noise * random.normal(size=count)).round(places + 2)
    value = spearmanr(actual, predicted)[0]
    without = np.array([spearmanr(np.delete(actual, row), np.delete(predicted, row))[0] for row in range(count)])
    found = most_influential(sample_of(actual, predicted), METRICS["spearman"], value)
    values = np.array([each.without for each in found])
    assert values == pytest.approx(without[[each.row - FIRST_ROW for each in found]], abs=1e-13)
    assert abs(values - value) == pytest.approx(np.sort(abs(without - value))[:-21:-1], abs=1e-13)


@pytest.mark.parametrize("key", ["d2_absolute_error", "d2_pinball", "d2_tweedie"])
@pytest.mark.parametrize("weighted", [False, True])
def test_d2_without_a_row_of_a_large_sample(key, weighted):
    actual, predicted, weight = ordinary(0, 104_000, weighted)
    rows = [0, 40_000, *np.argsort(actual)[[0, 52_000, -1]]]
    oracle = getattr(sk, f"{key}_score")
    options = {"d2_pinball": {"alpha": PARAMETERS.quantile}, "d2_tweedie": {"power": PARAMETERS.tweedie_power}}
    kept = [[None if v is None else np.delete(v, row) for v in (actual, predicted, weight)] for row in rows]
    expected = [oracle(y, p, sample_weight=w, **options.get(key, {})) for y, p, w in kept]
    assert leave_one_out(sample_of(actual, predicted, weight), METRICS[key])[rows] == pytest.approx(expected, rel=1e-10)


def test_spearman_without_each_group_of_a_large_sample():
    actual, predicted, _ = ordinary(0, 70_000)
    actual, codes = actual.round(1), np.arange(70_000) % 3
    expected = [spearmanr(actual[codes != group], predicted[codes != group])[0] for group in range(3)]
    assert without_each_group(sample_of(actual, predicted), METRICS["spearman"], codes, 3) == pytest.approx(
        expected, 1e-12
    )


def test_rmsse_with_a_lone_row_a_huge_miss_and_a_series_of_no_scale():
    actual, predicted, weight = ordinary(0, 40, weighted=True)
    series, scales = np.append(np.arange(39) % 3, 4), np.array([2.0, 0, 5, 1, 3])
    actual[3], weight[5] = 1e12, 0
    sample = sample_of(actual, predicted, weight)
    sample = replace(sample, actuals=replace(sample.actuals, series=series, scales=Scales(lambda: (scales, scales))))
    frame = pd.DataFrame({"series": series, "weight": weight, "squares": weight * (actual - predicted) ** 2})

    def rmsse(kept):
        sums = frame[kept & (series != 1)].groupby("series").sum()
        return np.sqrt(sums["squares"] / sums["weight"] / scales[sums.index]).mean()

    rows, metric = np.arange(40), METRICS["rmsse"]
    assert leave_one_out(sample, metric) == pytest.approx([rmsse(rows != row) for row in rows], 1e-12)
    with np.errstate(all="ignore"):
        assert without_each_group(sample, metric, rows // 8, 5) == pytest.approx(
            [rmsse(rows // 8 != g) for g in range(5)]
        )
