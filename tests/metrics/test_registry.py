"""Every metric against an independent computation, and against the invariants of its kind."""

import numpy as np
import pytest

from regscope.base.errors import InputError
from regscope.metrics.registry import METRICS, computed_metrics, find_metric, shown_metrics
from tests.core_support import DEFAULTS, ORACLES, ordinary, sample_of, values_of

# The power of the unit in which each metric is measured. None: no rescaling law holds.
POWERS = {
    **dict.fromkeys(["mae", "rmse", "medae", "mean_error", "total_error", "max_error", "pinball", "poisson"], 1),
    **dict.fromkeys(["mape", "wape", "percent_bias", "smape", "nrmse", "nmae", "mase", "within_tolerance", "gamma"], 0),
    **dict.fromkeys(["r2", "adjusted_r2", "explained_variance", "squared_correlation", "concordance", "spearman"], 0),
    **dict.fromkeys(["rmsse", "kge", "d2_absolute_error", "d2_pinball", "d2_tweedie"], 0),
    **dict.fromkeys(["rmsle", "msle", "huber"]),
    **dict.fromkeys(["accuracy", "mdape", "cv_rmse", "median_ratio", "cod", "prd", "prb", "gini"], 0),
    "cost": 1,
    "mse": 2,
    "tweedie": 0.5,
}
NEEDS_NEIGHBOURS = {"mase", "rmsse"}
COUNTS_ROWS = {"adjusted_r2"}
SUMS_WEIGHT = {"total_error"}

weighted_or_not = pytest.mark.parametrize("weighted", [False, True])


def assert_same(found, expected, but=(), rel=1e-9):
    assert {key: found[key] for key in expected if key not in but} == pytest.approx(
        {key: value for key, value in expected.items() if key not in but}, rel=rel, abs=0
    )


def test_every_metric_has_an_oracle_and_a_scaling_law():
    assert set(ORACLES) == set(POWERS) == {key for key, metric in METRICS.items() if metric.tier != "range"}


@weighted_or_not
@pytest.mark.parametrize("count", [5, 6, 41, 300])
def test_agrees_with_the_oracles(count, weighted):
    for seed in range(3):
        data = ordinary(seed, count, weighted)
        assert_same(values_of(sample_of(*data)), {key: oracle(*data) for key, oracle in ORACLES.items()})


def test_agrees_with_the_oracles_on_tied_values():
    actual, predicted, weight = (np.ceil(values) for values in ordinary(0, 60, True))
    for data in ((actual, predicted, None), (actual, predicted, weight)):
        assert_same(values_of(sample_of(*data)), {key: oracle(*data) for key, oracle in ORACLES.items()})


@weighted_or_not
def test_agrees_with_the_oracles_over_many_blocks(weighted):
    data = ordinary(1, 110_001, weighted)
    quadratic = {
        "d2_absolute_error",
        "d2_pinball",
        *(["medae", "spearman", "mdape", "median_ratio", "cod", "prb"] if weighted else []),
    }
    expected = {key: oracle(*data) for key, oracle in ORACLES.items() if key not in quadratic}
    assert_same(values_of(sample_of(*data)), expected)


@weighted_or_not
def test_row_order_is_immaterial(weighted):
    data = ordinary(2, weighted=weighted)
    order = np.random.default_rng(0).permutation(40)
    shuffled = [None if values is None else values[order] for values in data]
    assert_same(values_of(sample_of(*shuffled)), values_of(sample_of(*data)), but=NEEDS_NEIGHBOURS)


@weighted_or_not
@pytest.mark.parametrize("unit", [1e-100, 0.001, 7.0, 1e100])
def test_rescaling_follows_the_unit(unit, weighted):
    actual, predicted, weight = ordinary(3, weighted=weighted)
    before = values_of(sample_of(actual, predicted, weight))
    expected = {key: before[key] * unit**power for key, power in POWERS.items() if power is not None}
    assert_same(values_of(sample_of(actual * unit, predicted * unit, weight)), expected)


@pytest.mark.parametrize("unit", [1e-300, 1e-170, 1e-160, 1e160, 1e300])
def test_at_the_ends_of_the_range_a_value_is_right_or_undefined(unit):
    actual, predicted, _ = ordinary(3)
    actual, predicted = actual * unit, predicted * unit
    before = values_of(sample_of(actual / unit, predicted / unit))
    after = values_of(sample_of(actual, predicted))
    free = [key for key, power in POWERS.items() if power == 0 and not np.isnan(after[key])]
    assert "spearman" in free
    assert_same(after, {key: before[key] for key in free})


def test_a_correlation_is_not_invented_when_one_side_underflows():
    actual, predicted, _ = ordinary(3)
    assert np.isnan(values_of(sample_of(actual * 1e-170, predicted))["squared_correlation"])


@pytest.mark.parametrize("weight", [1.0, 0.1, 1e-200, 1e200])
@pytest.mark.parametrize("count", [40, 41])
def test_equal_weights_are_no_weights(count, weight):
    actual, predicted, _ = ordinary(4, count)
    found = values_of(sample_of(actual, predicted, np.full(count, weight)))
    assert_same(found, values_of(sample_of(actual, predicted)), but=() if weight == 1 else SUMS_WEIGHT)


def test_a_row_of_no_weight_is_as_good_as_dropped_whatever_it_holds():
    actual, predicted, weight = ordinary(5, weighted=True)
    padded = (
        np.append(actual, [0, -5, 1e300]),
        np.append(predicted, [3, -7, -1e300]),
        np.append(weight, [0, 0, 0]),
    )
    assert_same(
        values_of(sample_of(*padded)),
        values_of(sample_of(actual, predicted, weight)),
        but=COUNTS_ROWS | NEEDS_NEIGHBOURS,
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_whole_weight_is_that_many_rows(seed):
    actual, predicted, _ = ordinary(seed, 12)
    weight = np.random.default_rng(seed).integers(1, 4, 12)
    repeated = values_of(sample_of(np.repeat(actual, weight), np.repeat(predicted, weight)))
    assert_same(values_of(sample_of(actual, predicted, weight)), repeated, but=COUNTS_ROWS | NEEDS_NEIGHBOURS)


def test_a_large_offset_costs_no_digits():
    actual, predicted = (np.round(values * 64) / 64 for values in ordinary(6)[:2])
    keys = ["r2", "explained_variance", "squared_correlation", "concordance", "rmse"]
    before = values_of(sample_of(actual, predicted))
    assert_same(values_of(sample_of(actual + 2**40, predicted + 2**40)), {key: before[key] for key in keys})


def test_rmsle_keeps_the_digits_of_a_tiny_miss_and_of_a_vast_one():
    assert values_of(sample_of([2.0**40], [2.0**40 - 1]))["rmsle"] == pytest.approx(2.0**-40, rel=1e-11, abs=0)
    assert values_of(sample_of([0], [1e30]))["rmsle"] == pytest.approx(30 * np.log(10))


def test_a_perfect_model_gets_the_perfect_value():
    actual, ratios = ordinary(7)[0], ("median_ratio", "prd")
    expected = {
        key: float(metric.direction == "high" or key in ratios) for key, metric in METRICS.items() if key in ORACLES
    }
    assert values_of(sample_of(actual, actual)) == pytest.approx(expected, abs=1e-14)


def test_every_metric_explains_itself_with_the_users_numbers():
    sample = sample_of([3000, 4400, 2500, 3000, 4000], [3800, 4600, 2300, 3400, 4120])
    sentences = {key: METRICS[key].explain(sample, value) for key, value in values_of(sample).items()}
    assert sentences["mae"] == "Predictions are off by 344 on average, 18% of the range of y."
    assert sentences["mean_error"] == "On average, predictions are too high by 264."
    assert all(any(map(str.isdigit, text)) and text.endswith(".") for text in sentences.values())


def test_metrics_are_found_by_key_or_label_and_computed_on_request():
    assert find_metric(" R² ") is find_metric("R2") is METRICS["r2"]
    assert shown_metrics(["rmse"]) == DEFAULTS
    assert METRICS["spearman"] not in computed_metrics(DEFAULTS)
    assert METRICS["spearman"] in computed_metrics(shown_metrics(["spearman"]))
    with pytest.raises(InputError, match="no metric called 'auc'"):
        find_metric("auc")
