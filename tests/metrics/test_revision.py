"""The shortcut for a few dropped or moved rows gives what scoring afresh gives."""

from dataclasses import replace

import numpy as np
import pytest

from regscope.metrics.registry import METRICS
from regscope.metrics.revision import Revision
from regscope.metrics.scoring import score
from tests.core_support import DEFAULTS, ordinary, sample_of

COUNT = 105_000
SHOWN = [*DEFAULTS, METRICS["nmae"]]


def variant(name):
    actual, predicted, weight = ordinary(0, COUNT, name == "weighted")
    if name == "tied":
        actual, predicted = actual.round(), predicted.round()
    if name == "huge outlier":
        actual[0] = 1e15
    if name == "constant but for one row":
        actual[1:] = 0.1
    if name == "one row out of domain":
        predicted[0] = -4
    return sample_of(actual, predicted, weight)


@pytest.mark.parametrize(
    "name", ["plain", "weighted", "tied", "huge outlier", "constant but for one row", "one row out of domain"]
)
@pytest.mark.parametrize(("every", "shift"), [(15, None), (15, 40), (15, -40), (10, 40), (15, 1e200), (5000, 1e9)])
def test_equals_scoring_afresh(name, every, shift):
    sample, positions = variant(name), np.arange(0, COUNT, every)
    if shift is None:
        moved, revised = None, sample.without(positions)
    else:
        values = sample.actuals.values.copy()
        values[positions] = moved = values[positions] + shift
        revised = replace(sample, actuals=replace(sample.actuals, values=values))
    found = Revision(sample.actuals, positions, moved, lambda _: revised).score(sample, SHOWN)
    for key, expected in score(revised, SHOWN).items():
        assert found[key].reason == expected.reason
        assert found[key].value == (expected.value and pytest.approx(expected.value, rel=1e-11))


def test_the_usual_scenario_never_reads_the_other_rows_again():
    sample, positions = replace(variant("plain"), predictors=None), np.arange(0, COUNT, 15)
    moved = sample.actuals.values[positions] * 3
    found = Revision(sample.actuals, positions, moved, lambda _: pytest.fail("scored afresh")).score(sample, DEFAULTS)
    assert found["rmse"].value > score(sample, DEFAULTS)["rmse"].value


def test_the_rows_that_many_models_flag_are_dropped_without_reading_the_others_again():
    sample = replace(variant("tied"), predictors=None)
    positions = np.flatnonzero(np.random.default_rng(1).random(COUNT) < 0.19)
    found = Revision(sample.actuals, positions, None, lambda _: pytest.fail("scored afresh")).score(sample, DEFAULTS)
    errors = np.delete(sample.errors(), positions)
    assert found["medae"].value == np.median(np.abs(errors))
    assert found["rmse"].value == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-12)
