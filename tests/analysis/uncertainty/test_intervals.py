from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import fft, stats
from sklearn.metrics import d2_absolute_error_score

from regscope.analysis.uncertainty.comparison import (
    BASELINE,
    COMPARISON,
)
from regscope.analysis.uncertainty.grouping import _long_run_deviation, critical_value
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.chapters.contents import ANSWER_STAGES
from regscope.metrics.registry import METRICS
from tests.benchmarks import simulation
from tests.core_support import ordinary, reviewed


def findings(columns, **options):
    return reviewed(columns, ANSWER_STAGES, **options)


def noisy(count, *sizes, seed=0):
    random = np.random.default_rng(seed)
    y = random.normal(100, 10, count)
    return {"y": y} | {name: y + random.normal(0, size, count) for name, size in zip("abc", sizes, strict=False)}


def test_critical_values_are_students():
    for freedom in (*range(1, 41), 2.5, 19.9, 2047):
        assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-7)


@pytest.mark.parametrize(("count", "cosines"), [(10, 3), (157, 29), (2_048, 40)])
def test_the_long_run_variance_is_that_of_the_slowest_cosines(count, cosines):
    effects = np.random.default_rng(count).normal(size=count).cumsum()
    waves = fft.dct(effects, norm="ortho")[1 : cosines + 1]
    assert _long_run_deviation(effects, cosines) ** 2 == pytest.approx(count * np.mean(waves**2), rel=1e-9)


def test_for_independent_rows_the_gap_is_a_paired_t_interval():
    columns = noisy(80, 1, 1.3)
    gap = findings(columns, metric="mae", independent=True)[COMPARISON].gaps["b"]
    test = stats.ttest_rel(abs(columns["y"] - columns["b"]), abs(columns["y"] - columns["a"]))
    assert gap.interval == pytest.approx(tuple(test.confidence_interval()))


def test_with_clusters_the_bias_has_the_cluster_robust_interval():
    columns = noisy(120, 1) | {"shop": np.arange(120) % 12}
    columns["a"] += np.sin(columns["shop"])
    found = findings(columns, cluster="shop", independent=True)
    fit = sm.OLS(columns["y"] - columns["a"], np.ones(120)).fit("pinv", "cluster", {"groups": columns["shop"]}, True)
    assert found[ESTIMATES].groupings[0].clusters == 12
    assert found[ESTIMATES].interval("a", METRICS["mean_error"]) == pytest.approx(tuple(fit.conf_int()[0]))


def test_repeating_each_of_many_subjects_tells_nothing_new():
    once = noisy(9_000, 1)
    thrice = {name: np.tile(values, 3) for name, values in (once | {"subject": np.arange(9_000)}).items()}
    found = findings(thrice, cluster="subject", independent=True)
    assert found[ESTIMATES].groupings[0].clusters == 9_000
    assert np.ptp(found[ESTIMATES].interval("a", METRICS["mae"])) == pytest.approx(
        np.ptp(findings(once, independent=True)[ESTIMATES].interval("a", METRICS["mae"])), rel=0.05
    )


@pytest.mark.parametrize("count", [300, 70_000])
def test_an_order_column_undoes_a_shuffle(count):
    errors = simulation.serial(np.random.default_rng(0), count)[0]
    columns = {"y": 100 + errors, "a": np.full(count, 100.0), "step": np.arange(count)}
    order = np.random.default_rng(1).permutation(count)
    shuffled = {name: values[order] for name, values in columns.items()}
    in_order = findings(columns, exclude=[1])[ESTIMATES].interval("a", METRICS["mae"])
    first = int(np.flatnonzero(order == 0)[0]) + 1
    assert findings(shuffled, order="step", exclude=[first])[ESTIMATES].interval("a", METRICS["mae"]) == pytest.approx(
        in_order
    )
    assert np.ptp(findings(shuffled)[ESTIMATES].interval("a", METRICS["mae"])) < 0.8 * np.ptp(in_order)


@pytest.mark.parametrize("weight", [1e-200, 3, 1e200])
def test_every_interval_holds_its_value_and_ignores_the_scale_of_the_weights(weight):
    y, a, w = ordinary(0, 60, True)
    options = {"also": list(METRICS), "weight": "w", "order": "step", "predictors": 1}
    plain, scaled = (
        findings({"y": y, "a": a, "w": w * k, "step": np.arange(60)}, **options)[ESTIMATES].by_model["a"]
        for k in (1, weight)
    )
    assert plain.pop("max_error").interval is None
    for key, found in plain.items():
        assert found.interval[0] < found.value < found.interval[1], key
        if key != "total_error":
            assert scaled[key].interval == pytest.approx(found.interval), key


def test_all_rows_within_tolerance_is_not_certainty():
    found = findings(noisy(20, 0.1), metric="within_tolerance")[ESTIMATES].interval("a", METRICS["within_tolerance"])
    assert found == pytest.approx(tuple(stats.binomtest(20, 20).proportion_ci()))


@pytest.mark.parametrize("misses", [[5], [5, 90], [5, 90, 150], range(40, 70)])
def test_a_few_huge_misses_or_one_bad_spell_make_no_clear_winner(misses):
    columns = noisy(200, 1, 1)
    columns["b"][list(misses)] += 300
    compared = findings(columns)[COMPARISON]
    assert (compared.leader, compared.verdict) == ("a", "too_close")


def test_a_good_model_beats_the_mean_in_a_file_sorted_by_its_actuals():
    columns = noisy(300, 3)
    order = np.argsort(columns["y"])
    assert findings({name: values[order] for name, values in columns.items()})[BASELINE].gap.is_lead


def test_verdicts():
    def verdict(columns, **options):
        compared = findings(columns, **options)[COMPARISON]
        return compared.verdict, compared.obstacle

    far_apart = noisy(300, 1, 2, 3)
    assert verdict(far_apart) == ("clear", "")
    assert verdict(far_apart | {"c": far_apart["a"]}) == ("identical", "")
    assert verdict(far_apart | {"c": far_apart["a"] + 0.01 * (far_apart["b"] - far_apart["c"])}) == ("too_close", "")
    assert verdict(noisy(9, 1, 100)) == ("too_close", "few_rows")
    assert verdict(far_apart | {"w": 1.0 * (np.arange(300) < 9)}, weight="w") == ("too_close", "few_rows")
    assert verdict(far_apart | {"c": -far_apart["c"]}, metric="rmsle") == ("too_close", "undefined")
    assert verdict(far_apart, metric="max_error") == ("too_close", "no_interval")
    assert verdict(far_apart, feature="a", predicted=[], fit=["ols", "huber"], holdout=0) == ("too_close", "in_sample")


@pytest.mark.parametrize(("freedom", "least", "most"), [(None, 0.92, 0.98), (5, 0.90, 1)])
def test_intervals_cover_the_truth(freedom, least, most):
    for key, share in simulation.coverage(500, 1000, freedom).items():
        assert least <= share <= most, key


@pytest.mark.parametrize(
    ("draw", "rows", "runs", "most"),
    [
        (simulation.independent, 20, 300, 0.07),
        (simulation.independent, 2000, 300, 0.07),
        (simulation.serial, 2000, 300, 0.10),
        (partial(simulation.panel, series=10), 200, 150, 0.10),
    ],
)
def test_equal_models_seldom_get_a_clear_verdict(draw, rows, runs, most):
    assert max(simulation.clear_share(runs, rows, draw).values()) <= most


def test_a_tenth_more_error_is_seen():
    shares = simulation.clear_share(200, 2000, partial(simulation.larger, by=1.1))
    assert min(shares["mae"], shares["rmse"], shares["r2"]) >= 0.95


@pytest.mark.parametrize("metric", ["mae", "rmse", "medae", "r2"])
def test_the_rounding_of_large_actuals_makes_no_winner(metric):
    # Above 2**30 numbers are spaced twice as widely as below it, so equal misses differ in their last digits.
    y = np.resize([2.0**30, 2.0**30 + 0.05], 50)
    compared = findings({"y": y, "a": y + 0.1, "b": y - 0.1}, metric=metric)[COMPARISON]
    assert (compared.verdict, compared.gaps[compared.runner_up].value) == ("too_close", 0)
    assert len(compared.deciding.rows) == 0


@pytest.mark.parametrize(
    ("key", "oracle"),
    [("spearman", lambda y, p: stats.spearmanr(y, p)[0]), ("d2_absolute_error", d2_absolute_error_score)],
)
def test_among_many_rows_an_interval_with_no_formula_is_as_wide_as_the_bootstrap(key, oracle):
    random = np.random.default_rng(0)
    actual = random.lognormal(2, 0.5, 6_000).round(1)
    predicted = actual * random.lognormal(0, 0.3, 6_000)
    draws = [oracle(actual[rows], predicted[rows]) for rows in random.integers(6_000, size=(400, 6_000))]
    result = findings({"y": actual, "p": predicted}, metric=key, independent=True)
    low, high = result[ESTIMATES].interval("p", METRICS[key])
    assert high - low == pytest.approx(2 * 1.96 * np.std(draws), rel=0.1)
