import numpy as np
import pytest

from regscope.base import quantiles as module
from regscope.base.quantiles import MOST_ROWS_SORTED, bracket, median, quantiles
from tests.core_support import weighted_median

LARGE = MOST_ROWS_SORTED + 2_000
SHAPES = {
    "smooth": lambda random, count: random.normal(size=count),
    "ascending": lambda random, count: np.arange(count, dtype=float),
    "two values": lambda random, count: np.arange(count) % 2.0,
    "mostly zeros": lambda random, count: random.exponential(size=count) * (random.random(count) < 0.3),
    "constant": lambda random, count: np.full(count, 0.1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("count", [1, 2, 7, 100, LARGE, LARGE + 1])
def test_agrees_with_numpy_with_and_without_whole_weights(shape, count):
    random = np.random.default_rng(count)
    values, weight = SHAPES[shape](random, count), random.integers(0, 4, count)
    weight[0] = 1
    for levels in ([0.5], [0.375, 0.5], [0, 0.125], [1], [0.25, 0.75]):
        for given, rows in ((None, values), (weight * 0.1, np.repeat(values, weight))):
            expected = np.quantile(rows, levels, method="averaged_inverted_cdf")
            assert quantiles(values.__getitem__, count, given, levels) == pytest.approx(expected, rel=1e-14)


def test_the_weighted_median_minimises_the_weighted_distance():
    random = np.random.default_rng(0)
    for count in range(1, 40):
        values, weight = random.normal(size=count), random.exponential(size=count)
        assert median(values, weight) == weighted_median(values, weight)


def test_a_bracket_that_misses_gives_way_to_a_full_sort(monkeypatch):
    values = np.random.default_rng(0).normal(size=LARGE)
    assert not bracket(values.__getitem__, LARGE, None, 0.5, 0.5).whole
    monkeypatch.setattr(module, "_probed", lambda *_: np.array([1.0, 1.1]))
    assert median(values) == pytest.approx(np.median(values), rel=1e-14)


def test_one_row_with_most_of_the_weight_is_the_median():
    values, weight = np.random.default_rng(0).normal(size=LARGE), np.ones(LARGE)
    weight[77] = 2 * LARGE
    assert median(values, weight) == values[77]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_bracket_follows_values_that_leave_and_join(shape):
    values = SHAPES[shape](np.random.default_rng(0), LARGE)
    left = bracket(values.__getitem__, LARGE, None, 0.48, 0.52).without(values[::40])
    rest, more = np.delete(values, np.s_[::40]), values[: LARGE // 34] + 0.3
    assert left.median == pytest.approx(np.median(rest), rel=1e-14)
    assert left.joined_by(more).median == pytest.approx(np.median([*rest, *more]), rel=1e-14)
