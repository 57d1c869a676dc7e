"""In a large review, an exclusion gives what the file without those rows gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from regscope.analysis.outliers.flags import flag
from regscope.base.cache import Cache
from regscope.chapters.contents import ANSWER_STAGES
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import all_but, subset
from regscope.metrics.terms import MOST_RUNS
from regscope.project.overrides import build_spec
from regscope.reports.json import as_json
from regscope.study.spec import Exclusion
from tests.core_support import FIRST_ROW, ORACLES, ordinary, run, sample_of, values_of

COUNT = 52 * MOST_RUNS + 5  # without five rows, the runs are one shorter
ODD_ROW = 777
DROPPED = {
    "one": [ODD_ROW],
    "both ends": [0, COUNT - 1],
    "neighbours across runs": [52, 53, 54, ODD_ROW],
    "enough to shorten the runs": [5, 6, ODD_ROW, 90_000, 90_001],
    "many": range(ODD_ROW, COUNT, 41),
}
SHAPES = ["plain", "tied", "typo in the actual", "typo in the prediction", "overflow", "constant", "far from zero"]
CHECKED = [METRICS[key] for key in ORACLES if key not in ("medae", "d2_absolute_error", "d2_pinball", "spearman")]


def pair(shape, seed=0):
    actual, predicted, _ = ordinary(seed, COUNT)
    if shape == "tied":
        actual, predicted = actual.round() + 1, predicted.round() + 1
    if shape == "constant":
        actual[:] = 7.1
        actual[ODD_ROW] = 9
    if shape == "far from zero":
        actual, predicted = actual + 1e7, predicted + 1e7
    if shape in ("typo in the actual", "overflow"):
        actual[ODD_ROW] = 1e200 if shape == "overflow" else 1e15
    if shape == "typo in the prediction":
        predicted[ODD_ROW] = -1e12
    return actual, predicted


def without(actual, predicted, dropped):
    before = sample_of(actual, predicted)
    values_of(before, [*CHECKED, METRICS["medae"]])  # whatever this keeps must not reach the smaller sample
    return before.without(np.array(dropped))


@pytest.mark.parametrize("shape", SHAPES[:5])
def test_scores_agree_with_other_libraries(shape):
    actual, predicted = pair(shape)
    found = values_of(without(actual, predicted, [3, ODD_ROW]), CHECKED)
    left = np.delete(actual, [3, ODD_ROW]), np.delete(predicted, [3, ODD_ROW])
    expected = {m.key: ORACLES[m.key](*left, None) for m in CHECKED}
    for key, power in (("mase", 1), ("rmsse", 2)):  # the scale stays that of all rows
        with np.errstate(over="ignore"):
            ratio = np.mean(abs(left[0] - left[1]) ** power) / np.mean(abs(np.diff(actual)) ** power)
        expected[key] = ratio ** (1 / power)
    expected["rmsse"] = expected["rmsse"] or np.nan  # the squared changes have overflowed
    assert found == pytest.approx(expected, rel=1e-10, nan_ok=True)


@pytest.mark.parametrize("shape", ["plain", "tied", "typo in the actual", "typo in the prediction", "far from zero"])
@pytest.mark.parametrize("which", DROPPED)
@pytest.mark.parametrize("cutoff", [2, 3.5, 5])
def test_flags_follow_the_rule(shape, which, cutoff):
    actual, predicted = pair(shape)
    # The same errors in other rows no longer grow with the prediction, so one limit holds for all.
    elsewhere = np.random.default_rng(0).permutation(actual.clip(max=np.sort(actual)[-2]))
    after = without(elsewhere + (actual - predicted), elsewhere, DROPPED[which])
    errors = after.errors()
    distances = np.abs(errors - np.median(errors))
    limit = cutoff * max(1.4826 * stats.median_abs_deviation(errors), 1.2533 * distances.mean())
    flags = flag(after, cutoff)
    assert flags.limits.limit == pytest.approx(limit, rel=1e-12)
    assert np.array_equal(flags.rows, after.actuals.rows[distances > limit])


def leaves(value, path=""):
    """Every leaf of a summary, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, part in parts for key, leaf in leaves(part, f"{path}/{name}").items()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "r2"},
        {"metric": "medae"},
        {"weight": "w"},
        {"correct": {"b": "log"}},
        {"feature": "w", "fit": "ols", "holdout": 0.97},
    ],
)
def test_a_review_says_the_same_whether_or_not_the_full_one_came_first(options):
    actual, predicted = pair("typo in the actual")
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"y": actual, "a": predicted, "b": predicted * random.lognormal(0, 0.02, COUNT)})
    frame["w"] = random.uniform(1, 2, COUNT)
    frame.loc[40, "b"] = 800  # which the correction leaves without a value
    spec, cache = build_spec(frame, {"actual": "y", "predicted": ["a", "b"], **options}), Cache()
    run(spec, cache=cache, stages=ANSWER_STAGES)
    reduced = replace(spec, exclusions=(Exclusion((12, 41, ODD_ROW + FIRST_ROW)),))
    found = as_json(run(reduced, cache=cache))
    assert leaves(found) == {
        path: pytest.approx(leaf, rel=1e-7, abs=1e-12) if isinstance(leaf, float) else leaf
        for path, leaf in leaves(as_json(run(reduced))).items()
    }


@pytest.mark.parametrize("gone", [[], [0], [COUNT - 1], [0, 1, 70, 71, 500, COUNT - 1], range(0, COUNT, 3)])
def test_a_subset_holds_just_the_kept_rows_in_a_new_array(gone):
    values = np.arange(COUNT, dtype=np.int32)
    found = subset(values, all_but(np.array(gone, dtype=int), COUNT))
    np.testing.assert_array_equal(found, np.delete(values, list(gone)), strict=True)
    assert not np.shares_memory(found, values)
