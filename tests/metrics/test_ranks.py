"""Ranks of columns long enough to be sorted in bands."""

import numpy as np
import pytest
from scipy import stats

from regscope.base.arrays import BLOCK_ROWS
from regscope.metrics.ranks import mid_ranks
from regscope.metrics.sample import Actuals, Sample

COUNT = 4 * BLOCK_ROWS + 7
SHAPES = {
    "distinct": lambda random: random.normal(size=COUNT),
    "sorted": lambda random: np.arange(COUNT, dtype=float),
    "few values": lambda random: random.integers(0, 3, COUNT).astype(float),
    "mostly zeros of both signs": lambda random: random.normal(size=COUNT) * (random.random(COUNT) < 0.05),
    "constant": lambda random: np.full(COUNT, 2.5),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_they_are_those_of_scipy(shape):
    values = SHAPES[shape](np.random.default_rng(0))
    np.testing.assert_allclose(mid_ranks(values, None) * COUNT + 0.5, stats.rankdata(values), rtol=1e-14)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_weight_counts_as_so_many_rows(shape):
    random = np.random.default_rng(1)
    values, repeats = SHAPES[shape](random), random.integers(0, 3, COUNT)
    found = np.repeat(mid_ranks(values, repeats.astype(float)), repeats) * repeats.sum() + 0.5
    np.testing.assert_allclose(found, stats.rankdata(np.repeat(values, repeats)), rtol=1e-14)


@pytest.mark.parametrize("chosen", [slice(30, None), np.arange(100) % 7 > 0, np.arange(90)[::-1], slice(10)])
def test_a_part_of_a_sorted_sample_has_the_places_of_its_own_values(chosen):
    actual, predicted = np.random.default_rng(2).normal(size=(2, 100)).round(1)
    sample = Sample(Actuals("y", actual, np.arange(100)), "model", predicted)
    assert len(sample.places) == len(sample.actuals.places)
    part = sample.take(chosen)
    for places, values in ((part.actuals.places, actual), (part.places, predicted)):
        np.testing.assert_array_equal(places + 1, stats.rankdata(values[chosen], "dense"))
