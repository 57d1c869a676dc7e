import numpy as np
import pytest

from regscope.metrics.by_group import Groups
from regscope.metrics.left_out import without_each_group
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import as_float, score, value_of


def sample_of(actual, predicted, weight=None):
    rows = np.arange(len(actual))
    return Sample(Actuals("y", actual, rows + 2, weight, rows), "a", predicted, 2)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [300, 150_000])
def test_each_group_scores_as_its_rows_alone_do(rows, weighted):
    random = np.random.default_rng(0)
    codes = random.integers(10, size=rows) * 3
    codes[0] = 40
    actual = random.gamma(5, size=rows)
    predicted = actual * random.lognormal(0, 0.2, rows)
    for values in (actual, predicted):
        values[codes == 3] += 1e9
        values[codes == 6] -= 6
        values[codes == 9] *= 1e200
        values[codes == 12] *= 1e-200
    actual[codes == 15], actual[codes == 18], predicted[codes == 21] = 0.1, 0, actual[codes == 21]
    weight = random.integers(3, size=rows) * (codes != 24) * 0.7 if weighted else None
    sample, metrics = sample_of(actual, predicted, weight), list(METRICS.values())
    check_each_group(sample, codes, metrics)


def check_each_group(sample, codes, metrics):
    groups = Groups(sample.actuals, codes)
    values = groups.values(sample, metrics)
    assert groups.codes.tolist() == sorted(set(codes))
    for at, code in enumerate(groups.codes):
        for key, alone in score(sample.take(codes == code), metrics).items():
            expected = pytest.approx(as_float(alone), rel=1e-9, abs=1e-12 * (key != "mae"), nan_ok=True)
            assert values[METRICS[key]][at] == expected, (code, key)


def test_among_many_groups_those_outside_a_domain_have_no_value():
    random = np.random.default_rng(0)
    codes = random.integers(600, size=2_000)
    actual = random.choice([-3, -0.5, 0, 1, 2.5, 7], 2_000, p=[0.05, 0.05, 0.2, 0.2, 0.25, 0.25])
    sample = sample_of(actual, actual + random.choice([-2, 0, 0.25, 1], 2_000))
    check_each_group(sample, codes, [metric for metric in METRICS.values() if metric.combine or metric.median_of])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("key", ["spearman", "d2_absolute_error", "d2_pinball", "d2_tweedie"])
@pytest.mark.parametrize("nearly_constant", [False, True])
def test_the_jackknife_gives_the_value_without_each_group(key, weighted, nearly_constant):
    random, codes = np.random.default_rng(1), np.arange(90) // 9
    actual = random.integers(1, 12, 90) * 1.1
    predicted = (actual * random.lognormal(0, 0.3, 90)).round(1)
    if nearly_constant:
        actual[codes != 4] = 3.3
    sample = sample_of(actual, predicted, random.integers(4, size=90) * 0.3 if weighted else None)
    expected = [value_of(sample.take(codes != group), METRICS[key]) for group in range(10)]
    with np.errstate(all="ignore"):
        assert without_each_group(sample, METRICS[key], codes, 10) == pytest.approx(expected, nan_ok=True)
