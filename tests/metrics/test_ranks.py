"""Ranks of columns long enough to be sorted in bands."""

import numpy as np
import pytest
from scipy import stats

from regscope.base.arrays import BLOCK_ROWS
from regscope.metrics.families.agreement import SPEARMAN
from regscope.metrics.left_out import leave_one_out, without_each_group
from regscope.metrics.ranks import mid_ranks, rough_order
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.scoring import value_of

COUNT = 4 * BLOCK_ROWS + 7
SHAPES = {
    "distinct": lambda random: random.normal(size=COUNT),
    "sorted": lambda random: np.arange(COUNT, dtype=float),
    "few values": lambda random: random.integers(0, 3, COUNT).astype(float),
    "mostly zeros of both signs": lambda random: random.normal(size=COUNT) * (random.random(COUNT) < 0.05),
    "alike but for the last bits": lambda random: random.choice([-1, 1], COUNT) * (1 + random.random(COUNT) * 1e-10),
    "tiny, of both signs": lambda random: random.integers(-9, 9, COUNT) * 5e-324,
    "constant": lambda random: np.full(COUNT, 2.5),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_they_are_those_of_scipy(shape):
    values = SHAPES[shape](np.random.default_rng(0))
    np.testing.assert_allclose(mid_ranks(values, None) * COUNT + 0.5, stats.rankdata(values), rtol=1e-14)


def test_the_rough_order_is_the_stable_one_for_values_of_few_digits():
    values = np.random.default_rng(0).normal(size=COUNT).round(3)
    values[[5, 6, 7]] = np.nan, np.inf, -np.inf
    assert np.array_equal(rough_order(values), np.argsort(values, kind="stable"))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_weight_counts_as_so_many_rows(shape):
    random = np.random.default_rng(1)
    values, repeats = SHAPES[shape](random), random.integers(0, 3, COUNT)
    found = np.repeat(mid_ranks(values, repeats.astype(float)), repeats) * repeats.sum() + 0.5
    np.testing.assert_allclose(found, stats.rankdata(np.repeat(values, repeats)), rtol=1e-14)


@pytest.mark.parametrize("chosen", [slice(30, None), np.arange(100) % 7 > 0, np.arange(90)[::-1], slice(10)])
def test_a_part_of_a_sorted_sample_ranks_as_if_sorted_afresh(chosen):
    actual, predicted = np.random.default_rng(2).normal(size=(2, 100)).round(1)
    sample = Sample(Actuals("y", actual, np.arange(100)), "model", predicted)
    assert value_of(sample, SPEARMAN) == pytest.approx(stats.spearmanr(actual, predicted)[0])
    part, actual, predicted = sample.take(chosen), actual[chosen], predicted[chosen]
    codes = np.arange(len(part)) % 3
    expected = [stats.spearmanr(actual[codes != group], predicted[codes != group])[0] for group in range(3)]
    assert value_of(part, SPEARMAN) == pytest.approx(stats.spearmanr(actual, predicted)[0])
    assert without_each_group(part, SPEARMAN, codes, 3) == pytest.approx(expected)
    expected = [stats.spearmanr(np.delete(actual, row), np.delete(predicted, row))[0] for row in range(len(part))]
    assert leave_one_out(part, SPEARMAN) == pytest.approx(expected)
