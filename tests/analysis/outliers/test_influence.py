"""Influence, the curves and the deciding rows, against brute force."""

from itertools import combinations

import numpy as np
import pytest

from regscope.analysis.outliers.curves import curves
from regscope.analysis.outliers.influence import most_influential
from regscope.analysis.uncertainty.deciding import MOST_ROWS_SEARCHED_FINELY, deciding_rows
from regscope.base.quantiles import largest
from regscope.metrics.left_out import leave_one_out
from regscope.metrics.registry import METRICS
from regscope.metrics.scoring import is_tie, value_of
from tests.core_support import DEFAULTS, FIRST_ROW, ORACLES, ordinary, sample_of, samples_of, values_of

SHAPES = ["smooth", "tied", "huge outlier", "constant but for one row"]
WEIGHTS = ["none", "smooth", "whole", "one dominant"]
LOSSES = {
    "mae": lambda y, p: abs(y - p),
    "rmse": lambda y, p: (y - p) ** 2,
    "r2": lambda y, p: (y - p) ** 2,
    "rmsle": lambda y, p: (np.log1p(y) - np.log1p(p)) ** 2,
    "mape": lambda y, p: abs(y - p) / y,
}


def awkward(shape, weights, count, seed=0):
    actual, predicted, weight = ordinary(seed, count, weights != "none")
    if shape == "tied":
        actual, predicted = np.ceil(actual / 3), np.ceil(predicted / 3)
    elif shape == "huge outlier":
        actual[1] = 1e13
    elif shape == "constant but for one row":
        actual[1:] = 0.1
    if weights == "whole":
        weight = np.append([1, 1], np.floor(weight[2:]))
    elif weights == "one dominant":
        weight[-1] = 1e12
    return actual, predicted, weight


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("count", [2, 3, 8, 11])
def test_leave_one_out_equals_recomputing(shape, weights, count):
    sample = sample_of(*awkward(shape, weights, count))
    without = [values_of(sample.without(np.array([row]))) for row in range(count)]
    for key, value in values_of(sample).items():
        if not np.isnan(value):
            expected = [values[key] for values in without]
            np.testing.assert_allclose(leave_one_out(sample, METRICS[key]), expected, 1e-8, 1e-12, err_msg=key)


@pytest.mark.parametrize("shape", ["smooth", "tied"])
@pytest.mark.parametrize("weights", ["none", "whole"])
def test_leave_one_out_over_many_blocks(shape, weights):
    sample = sample_of(*awkward(shape, weights, 104_000))
    rows = [0, 32_768, 103_999, int(np.argsort(sample.absolute_errors())[52_000])]
    without = [values_of(sample.without(np.array([row])), DEFAULTS) for row in rows]
    for metric in DEFAULTS:
        assert leave_one_out(sample, metric)[rows] == pytest.approx([v[metric.key] for v in without], rel=1e-10)


def test_the_most_influential_rows_come_first_and_weightless_ones_never():
    actual, predicted, _ = ordinary(1, 50)
    rmse = ORACLES["rmse"]
    without = np.array([rmse(np.delete(actual, row), np.delete(predicted, row), None) for row in range(50)])
    order = np.argsort(-abs(without - rmse(actual, predicted, None)))[:20]
    found = most_influential(sample_of(actual, predicted), METRICS["rmse"], rmse(actual, predicted, None))
    assert [each.row - FIRST_ROW for each in found] == order.tolist()
    assert [each.without for each in found] == pytest.approx(without[order])
    few = most_influential(sample_of([1, 2, 3], [2, 4, 9], [1, 1, 0]), METRICS["mae"], 1.5)
    assert [(each.row, each.without) for each in few] == [(1, 2), (2, 1)]


@pytest.mark.parametrize("most", [0, 1, 20, 1000])
def test_largest_keeps_earlier_rows_first_among_equals(most):
    values = np.random.default_rng(0).integers(0, 500, 80_000).astype(float)
    assert largest(values.__getitem__, len(values), most).tolist() == np.argsort(-values, kind="stable")[:most].tolist()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weights", WEIGHTS[:3])
def test_the_curves_equal_recomputing(shape, weights):
    sample = sample_of(*awkward(shape, weights, 30))
    found = curves(sample, DEFAULTS)
    sizes, weight = sample.absolute_errors(), sample.actuals.weighted(np.ones(30))
    worst = [row for row in np.argsort(-sizes, kind="stable") if weight[row]][: len(found.worst)]
    assert (found.worst - FIRST_ROW).tolist() == worst
    without = [values_of(sample.without(np.array(worst[:k], int)), DEFAULTS) for k in range(len(worst) + 1)]
    for metric in DEFAULTS:
        expected = [values[metric.key] for values in without]
        np.testing.assert_allclose(found.removal[metric.key], expected, 1e-9, 1e-12, err_msg=metric.key)
    assert found.within == pytest.approx([weight[sizes <= limit].sum() / weight.sum() for limit in found.tolerances])


def rivals(shape, weights, count, seed, metric):
    actual, predicted, weight = awkward(shape, weights, count, seed)
    other = (
        predicted[::-1] if shape == "tied" else predicted * np.random.default_rng(seed + 99).lognormal(0, 0.3, count)
    )
    if shape == "huge outlier":
        actual[1], other[1] = predicted[1], 1e13
    return sorted(
        samples_of(actual, predicted, other, weight=weight), key=lambda s: metric.badness(value_of(s, metric))
    )


def erases(pair, metric, positions):
    ours, theirs = (metric.badness(value_of(sample.without(np.array(positions, int)), metric)) for sample in pair)
    return ours >= theirs or is_tie(ours, theirs)


@pytest.mark.parametrize("shape", SHAPES[:3])
@pytest.mark.parametrize("weights", WEIGHTS[:3])
@pytest.mark.parametrize("key", LOSSES)
def test_deciding_rows_are_the_fewest_of_all_subsets(shape, weights, key):
    count = 7
    for seed in range(4):
        pair = rivals(shape, weights, count, seed, METRICS[key])
        y, (a, b) = pair[0].actuals.values, (sample.predicted for sample in pair)
        weight = pair[0].actuals.weighted(np.ones(count))
        gain = weight * (LOSSES[key](y, b) - LOSSES[key](y, a))
        erasing = [
            set(removed)
            for size in range(count)
            for removed in combinations(range(count), size)
            if np.delete(weight, removed).any() and np.delete(gain, removed).sum() <= 1e-12
        ]
        found = deciding_rows(*pair, METRICS[key])
        if erasing:
            assert found.exact
            assert len(found.rows) == len(erasing[0])
            assert set(found.rows - FIRST_ROW) in erasing
        else:
            assert found is None


@pytest.mark.parametrize("key", ["medae", "mean_error", "max_error", "spearman", "explained_variance"])
@pytest.mark.parametrize(("count", "weights"), [(12, "none"), (25, "whole"), (1_200, "smooth")])
def test_for_other_metrics_the_rows_do_erase_the_lead(key, count, weights):
    pair = rivals("smooth", weights, count, 0, METRICS[key])
    found = deciding_rows(*pair, METRICS[key])
    assert not found.exact
    assert erases(pair, METRICS[key], found.rows - FIRST_ROW)


@pytest.mark.parametrize("key", ["medae", "mean_error", "mae"])
def test_deciding_rows_of_a_large_sample_are_few_and_suffice(key):
    pair = rivals("smooth", "none", MOST_ROWS_SEARCHED_FINELY + 5_000, 0, METRICS[key])
    positions = deciding_rows(*pair, METRICS[key]).rows - FIRST_ROW
    assert erases(pair, METRICS[key], positions)
    assert not erases(pair, METRICS[key], positions[: len(positions) * 9 // 10])


def test_one_row_in_a_large_sample_decides_the_largest_error():
    actual, predicted, _ = ordinary(0, MOST_ROWS_SEARCHED_FINELY + 5_000)
    other = (actual + predicted) / 2
    other[777] += 5_000
    found = deciding_rows(*samples_of(actual, predicted, other), METRICS["max_error"])
    assert found.rows.tolist() == [777 + FIRST_ROW]


@pytest.mark.parametrize("shape", SHAPES[:3])
@pytest.mark.parametrize("weights", WEIGHTS[:3])
@pytest.mark.parametrize("probe", ["sound", "misleading"])
def test_deciding_rows_of_a_large_sample_are_its_largest_gains(shape, weights, probe, monkeypatch):
    if probe == "misleading":
        monkeypatch.setattr("regscope.analysis.uncertainty.deciding._likely_cancelled", lambda *_: np.inf)
    pair = rivals(shape, weights, 510_000, 0, METRICS["mae"])
    gains = pair[0].actuals.weighted(pair[1].absolute_errors() - pair[0].absolute_errors())
    descending = np.sort(gains)[::-1]
    needed = np.argmax(np.cumsum(descending[::-1])[::-1] <= 1e-9)
    found = deciding_rows(*pair, METRICS["mae"]).rows - FIRST_ROW
    assert np.sort(gains[found])[::-1] == pytest.approx(descending[:needed], rel=1e-9)
