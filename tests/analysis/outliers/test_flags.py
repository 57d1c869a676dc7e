import numpy as np
import pytest

from regscope.analysis.outliers.flags import CONCENTRATION, WITHOUT_FLAGGED, flag
from regscope.analysis.outliers.influence import INFLUENCE
from regscope.chapters.contents import ANSWER_STAGES
from tests.core_support import FIRST_ROW, ORACLES, ordinary, reviewed, sample_of


def flagged(*data, cutoff=3.5):
    flags = flag(sample_of(*data), cutoff)
    return [(rows - FIRST_ROW).tolist() for rows in (flags.positive, flags.negative)]


@pytest.mark.parametrize("count", [25, 400, 120_000])
@pytest.mark.parametrize("cutoff", [2, 3.5])
def test_flags_follow_the_rule(count, cutoff):
    errors = 5 + np.random.default_rng(count).standard_t(2, count)
    centred = errors - np.median(errors)
    limit = cutoff * max(1.4826 * np.median(abs(centred)), 1.2533 * np.mean(abs(centred)))
    expected = [np.flatnonzero(centred > limit).tolist(), np.flatnonzero(centred < -limit).tolist()]
    assert any(expected)
    assert flagged(100 + errors, np.full(count, 100), cutoff=cutoff) == expected


def test_whole_weights_flag_as_repeated_rows_do():
    random = np.random.default_rng(0)
    errors, weight = random.standard_t(1, 200), random.integers(0, 4, 200)
    source = np.repeat(np.arange(200), weight)
    expected = [sorted(set(source[side])) for side in flagged(errors[source], 0 * source)]
    assert flagged(errors, np.zeros(200), weight) == expected


def test_ordinary_sales_among_many_zeros_are_not_flagged():
    sales = np.tile([0, 0, 0, 4, 5], 40).astype(float)
    assert flagged(sales, 0 * sales) == [[], []]


def test_rounding_noise_is_never_flagged():
    actual = np.random.default_rng(0).lognormal(0, 3, 500)
    predicted = actual * 0.1 * 10
    assert (actual != predicted).any()
    assert flagged(actual, predicted) == [[], []]
    predicted[7] += 1e-6
    assert flagged(actual, predicted) == [[], [7]]


@pytest.mark.parametrize("count", [60, 510_000])
def test_every_model_loses_the_rows_that_any_model_flags(count):
    random = np.random.default_rng(0)
    y = random.uniform(200, 300, count)
    a, b = y + random.uniform(-2, 2, (2, count))
    a[3] -= 50
    b[9] += 80
    result = reviewed({"y": y, "a": a, "b": b}, [*ANSWER_STAGES, WITHOUT_FLAGGED, INFLUENCE])
    assert result.scores["a"]["mae"].value == pytest.approx(abs(y - a).mean())
    for kind, gone in {"positive": [3], "negative": [9], "both": [3, 9]}.items():
        without = result[WITHOUT_FLAGGED][kind]
        assert (without.rows - FIRST_ROW).tolist() == gone
        for name, predicted in (("a", a), ("b", b)):
            for key in ("rmse", "medae", "rmsle", "r2", "mean_error"):
                expected = ORACLES[key](np.delete(y, gone), np.delete(predicted, gone), None)
                assert without.scores[name][key].value == pytest.approx(expected, rel=1e-10)
    held = result[CONCENTRATION]["a"]
    assert held.share == pytest.approx((y - a)[3] ** 2 / np.square(y - a).sum())


def test_with_nothing_flagged_concentration_speaks_of_the_worst_few():
    y, _, weight = ordinary(0, 40, True)
    errors = np.linspace(-1, 1.2, 40)
    held = reviewed({"y": y, "a": y - errors, "w": weight}, ANSWER_STAGES, weight="w")[CONCENTRATION]["a"]
    squares = weight * errors**2
    assert not held.flagged
    assert held.share == pytest.approx(np.sort(squares)[-3:].sum() / squares.sum())
