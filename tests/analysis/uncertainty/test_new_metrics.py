"""What a metric gets without declaring it, and what any median gets, against brute force and simulation."""

from dataclasses import replace

import numpy as np
import pytest

from regscope.analysis.outliers.influence import INFLUENCE, most_influential
from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.analysis.uncertainty.deciding import deciding_rows
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import ESTIMATES, estimate, paired_gap
from regscope.metrics.left_out import MOST_ROWS_RESCORED, leave_one_out, without_each_group
from regscope.metrics.medians import median_of
from regscope.metrics.registry import METRICS
from regscope.metrics.scoring import score, value_of
from tests.core_support import FIRST_ROW, ordinary, reviewed, sample_of, samples_of
from tests.made_up_metrics import (
    DECLARED_MEDIAN_APE,
    DIRECT,
    MEDIAN_APE,
    MEDIAN_ERROR,
    MEDIAN_RATIO,
    P90,
    made_up,
    quantile,
)

MEDIANS = {metric.key: metric for metric in (DECLARED_MEDIAN_APE, MEDIAN_RATIO, MEDIAN_ERROR)}
EVERY = DIRECT | MEDIANS
either_weighting = pytest.mark.parametrize("weighted", [False, True])


def rivals(seed, count, weighted, copies=1):
    """Two models with related errors. Each row comes `copies` times, as one cluster."""
    actual, predicted, weight = ordinary(seed, count, weighted)
    other = predicted * np.random.default_rng([seed, 1]).lognormal(0.05, 0.2, count)
    rows = np.tile(np.arange(count), copies)
    clusters = rows if copies > 1 else None
    return samples_of(
        actual[rows], predicted[rows], other[rows], weight=weight[rows] if weighted else None, clusters=clusters
    )


def estimate_of(sample, metric, independent=False):
    return estimate(sample, score(sample, [metric]), [metric], groupings(sample.actuals, independent))[metric.key]


def afresh(sample, metric):
    return np.array([value_of(sample.without(np.array([row])), metric) for row in range(len(sample))])


@either_weighting
@pytest.mark.parametrize("key", EVERY)
def test_without_a_row_or_a_group_equals_recomputing(key, weighted):
    sample, metric, codes = rivals(0, 41, weighted)[0], EVERY[key], np.arange(41) % 4
    assert leave_one_out(sample, metric) == pytest.approx(afresh(sample, metric))
    expected = [value_of(sample.without(np.flatnonzero(codes == group)), metric) for group in range(4)]
    assert without_each_group(sample, metric, codes, 4) == pytest.approx(expected)


@either_weighting
def test_a_declared_median_of_a_large_sample_is_exact(weighted):
    sample = rivals(0, 70_000, weighted)[0]
    ratios = sample.predicted / sample.actuals.values
    assert value_of(sample, MEDIAN_RATIO) == pytest.approx(quantile(ratios, sample, 0.5), rel=1e-12)
    rows = np.argsort(ratios)[[0, 35_000, -1]]
    rests = [sample.without(np.array([row])) for row in rows]
    expected = [quantile(rest.predicted / rest.actuals.values, rest, 0.5) for rest in rests]
    assert leave_one_out(sample, MEDIAN_RATIO)[rows] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("weighted", "copies"), [(False, 1), (True, 1), (True, 4)])
@pytest.mark.parametrize("key", EVERY)
def test_intervals_and_gaps_hold_the_truth_and_are_not_needlessly_wide(key, weighted, copies):
    metric = EVERY[key]
    first, second = (value_of(sample, metric) for sample in rivals(1_000, 300_000, False))
    truths = np.array([first, metric.badness(second) - metric.badness(first)])
    values, intervals = [], []
    for seed in range(100):
        ours, theirs = (estimate_of(sample, metric) for sample in rivals(seed, 150, weighted, copies))
        gap, gap_interval = paired_gap(metric, ours, theirs)
        values.append([ours.value, gap])
        intervals.append([ours.interval, gap_interval])
    low, high = np.moveaxis(intervals, -1, 0)
    assert ((low <= truths) & (truths <= high)).mean(axis=0).min() >= 0.9
    assert (np.median(high - low, axis=0) < 1.75 * 2 * 1.96 * np.std(values, axis=0)).all()


@either_weighting
@pytest.mark.parametrize("key", ["mae", "total_error"])
def test_half_samples_agree_with_the_delta_method_on_a_sum(key, weighted):
    sample, metric = rivals(0, 31, weighted)[0], METRICS[key]
    opaque = made_up("opaque", direct=lambda rows: value_of(rows, metric), direction=metric.direction)
    expected = estimate_of(sample, metric, independent=True).interval
    assert estimate_of(sample, opaque, True).interval == pytest.approx(expected, abs=0.05 * np.ptp(expected))


def test_where_a_half_sample_is_empty_the_jackknife_gives_the_interval():
    actual, predicted, _ = ordinary(0)
    sample = sample_of(actual, predicted, clusters=np.arange(40) % 2)
    halves, jackknife = (estimate_of(sample, metric) for metric in (P90, replace(P90, interval="jackknife")))
    assert halves.interval is not None
    assert halves.effects[0][1] == pytest.approx(jackknife.effects[0][1])


@pytest.mark.parametrize("direction", ["high", "zero"])
def test_the_gap_of_a_mirrored_median_is_the_same(direction):
    mirrored = made_up("mirrored", direction=direction, **median_of(lambda batch: -batch.absolute))
    (gap, interval), (expected_gap, expected) = (
        paired_gap(metric, *(estimate_of(sample, metric) for sample in rivals(0, 200, False)))
        for metric in (mirrored, METRICS["medae"])
    )
    assert (gap, *interval) == pytest.approx((expected_gap, *expected))


@either_weighting
@pytest.mark.parametrize("count", [60, 2 * MOST_ROWS_RESCORED])
@pytest.mark.parametrize("key", DIRECT)
def test_influential_rows_have_exact_values_and_nearly_the_largest_changes(key, count, weighted):
    sample, metric = rivals(0, count, weighted)[0], DIRECT[key]
    value, without = value_of(sample, metric), afresh(sample, metric)
    listed = most_influential(sample, metric, value)
    assert [each.without for each in listed] == [without[each.row - FIRST_ROW] for each in listed]
    changes, best = [abs(each.without - value) for each in listed], np.sort(abs(without - value))[:-21:-1]
    assert changes == sorted(changes, reverse=True)
    assert changes[0] == best[0]
    assert sum(changes) >= (0.9 if count > MOST_ROWS_RESCORED else 1 - 1e-12) * best.sum()


def test_a_shortlist_holds_no_row_without_weight():
    actual, predicted, weight = ordinary(0, 2 * MOST_ROWS_RESCORED, weighted=True)
    weight[10:] = 0
    sample = sample_of(actual, predicted, weight)
    listed = most_influential(sample, MEDIAN_APE, value_of(sample, MEDIAN_APE))
    assert sorted(each.row - FIRST_ROW for each in listed) == list(range(10))


@either_weighting
@pytest.mark.parametrize("count", [60, 5_000])
@pytest.mark.parametrize("key", EVERY)
def test_the_deciding_rows_erase_the_lead(key, count, weighted):
    metric = EVERY[key]
    pair = sorted(rivals(0, count, weighted), key=lambda sample: metric.badness(value_of(sample, metric)))
    deciding = deciding_rows(*pair, metric)
    ours, theirs = (metric.badness(value_of(sample.without(deciding.rows - FIRST_ROW), metric)) for sample in pair)
    assert ours >= theirs
    assert not deciding.exact


@either_weighting
@pytest.mark.parametrize("key", DIRECT)
def test_estimates_find_about_as_few_deciding_rows_as_brute_force(key, weighted):
    metric = DIRECT[key]
    exact = replace(metric, key="exact", without_rows=lambda rows: (afresh(rows, metric), np.zeros(len(rows), bool)))
    pair = sorted(rivals(0, 3_000, weighted), key=lambda sample: metric.badness(value_of(sample, metric)))
    assert len(deciding_rows(*pair, metric).rows) <= 1.5 * len(deciding_rows(*pair, exact).rows)


@pytest.mark.parametrize("count", [3 * MOST_ROWS_RESCORED, 50_000])
def test_the_number_of_scorings_does_not_grow_with_the_rows(count):
    scorings = []
    metric = made_up("counted", direct=lambda sample: scorings.append(len(sample)) or P90.direct(sample))
    sample = rivals(0, count, True)[0]
    most_influential(sample, metric, estimate_of(sample, metric).value)
    full = sum(rows > MOST_ROWS_RESCORED for rows in scorings)
    assert full <= 210
    assert len(scorings) - full <= MOST_ROWS_RESCORED + 2


@pytest.mark.parametrize("key", EVERY)
def test_a_whole_review_runs_on_a_new_metric(key, monkeypatch):
    monkeypatch.setitem(METRICS, key, EVERY[key])
    first, second = rivals(0, 1_500, True)
    columns = {"y": first.actuals.values, "a": first.predicted, "b": second.predicted, "w": first.actuals.weight}
    result = reviewed(columns | {"shop": np.arange(1_500) % 3}, metric=key, weight="w", by="shop")
    low, high = result[ESTIMATES].interval("a", EVERY[key])
    assert low < value_of(first, EVERY[key]) < high
    assert result[COMPARISON].gaps[result.ranked[1]].interval is not None
    assert len(result[COMPARISON].deciding.rows)
    assert len(result[INFLUENCE]["a"]) == 20
