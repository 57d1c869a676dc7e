import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.model_selection import train_test_split

from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.outliers.leverage import LEVERAGE
from regscope.base.errors import InputError
from regscope.fits.settings import Fitting
from regscope.fits.split import ROWS_THAT_STALL_THE_WINDOW, held_out_rows
from tests.core_support import reviewed, rows_of


def table(count=60, seed=0):
    random = np.random.default_rng(seed)
    x, u = random.normal(5, 2, count), random.uniform(100, 200, count)
    y = 3 + 2 * x - 0.1 * u + random.standard_t(2, count)
    return {"x": x, "u": u, "y": y, "w": random.uniform(0.2, 3, count)}


def coefficients(columns, **options):
    (line,) = reviewed(columns, stages=(), **options).cohort.lines.values()
    intercept, slopes = line.expanded()
    return [intercept, *slopes]


def design(columns):
    return sm.add_constant(np.column_stack([columns["x"], columns["u"]]))


@pytest.mark.parametrize("count", [60, 70_000])
@pytest.mark.parametrize("weight", [None, "w"])
def test_least_squares_leverage_and_cook_agree_with_statsmodels(count, weight):
    columns = table(count)
    root = np.sqrt(columns["w"]) if weight else np.ones(count)
    expected = sm.OLS(columns["y"] * root, design(columns) * root[:, None]).fit()
    result = reviewed(columns, [CURVES, LEVERAGE], feature=["x", "u"], weight=weight, holdout=0)
    intercept, slopes = result.cohort.lines["ols"].expanded()
    assert [intercept, *slopes] == pytest.approx(expected.params, rel=1e-10)
    influence = expected.get_influence()
    np.testing.assert_allclose(result[LEVERAGE].leverage, influence.hat_matrix_diag, rtol=1e-8)
    np.testing.assert_allclose(result[LEVERAGE].cook, influence.cooks_distance[0], rtol=1e-5)
    if not weight:
        assert result.scores["ols"]["adjusted_r2"].value == pytest.approx(expected.rsquared_adj)


def test_polynomial_coefficients_go_by_feature_and_then_by_power():
    columns = table()
    x, u = columns["x"], columns["u"]
    expected = sm.OLS(columns["y"], np.column_stack([x**0, x, x**2, u, u**2])).fit().params
    assert coefficients(columns, feature=["x", "u"], degree=2) == pytest.approx(expected, rel=1e-7)


def test_through_the_origin():
    columns = table()
    slope = columns["x"] @ columns["y"] / (columns["x"] @ columns["x"])
    assert coefficients(columns, feature="x", no_intercept=True) == pytest.approx([0, slope])


def test_a_feature_far_from_zero_keeps_its_digits():
    x = 1.7e9 + np.arange(50.0)
    assert coefficients({"x": x, "y": 0.25 * np.arange(50)}, feature="x")[1] == pytest.approx(0.25, rel=1e-13)


@pytest.mark.parametrize("seed", range(4))
def test_huber_agrees_with_statsmodels(seed):
    columns = table(seed=seed)
    expected = sm.RLM(columns["y"], design(columns)).fit().params
    assert coefficients(columns, feature=["x", "u"], fit="huber") == pytest.approx(expected, rel=1e-5)


def test_theil_sen_agrees_with_scipy_where_features_repeat():
    columns = table()
    columns["x"] = columns["x"].round()
    expected = stats.theilslopes(columns["y"], columns["x"], method="joint")
    assert coefficients(columns, feature="x", fit="theil-sen") == pytest.approx([expected.intercept, expected.slope])


def test_theil_sen_on_drawn_pairs_stays_close_to_all_pairs():
    columns = table(2_100)
    slope = coefficients(columns, feature="x", fit="theil-sen", holdout=0)[1]
    assert slope == pytest.approx(stats.theilslopes(columns["y"], columns["x"]).slope, rel=2e-3)


@pytest.mark.parametrize("fit", ["ols", "huber", "theil-sen"])
def test_whole_weights_repeat_rows_and_a_weightless_row_has_no_say(fit):
    columns = table(30)
    columns["w"] = np.arange(30) % 3
    columns["x"][0], columns["y"][3] = 1e15, 1e18
    repeated = {name: np.repeat(values, columns["w"]) for name, values in columns.items()}
    found = coefficients(columns, feature="x", fit=fit, weight="w")
    assert found == pytest.approx(coefficients(repeated, feature="x", fit=fit), rel=1e-7)


@pytest.mark.parametrize(("count", "share", "seed"), [(100, None, 0), (137, 0.1, 5), (30, 0.33, 42)])
def test_held_out_rows_are_those_of_scikit_learn(count, share, seed):
    columns = table(count)
    result = reviewed(columns, stages=(), feature=["x", "u"], holdout=share, seed=seed)
    train, test = train_test_split(np.arange(count), test_size=share, random_state=seed)
    assert result.cohort.actuals.rows.tolist() == rows_of(result, np.sort(test))
    fitted = sm.OLS(columns["y"][train], design(columns)[train]).fit()
    errors = columns["y"] - fitted.predict(design(columns))
    assert result.scores["ols"]["mae"].value == pytest.approx(abs(errors[test]).mean())
    assert result.scoring.train["ols"]["r2"].value == pytest.approx(fitted.rsquared)


def test_so_they_are_for_a_million_rows():
    count = ROWS_THAT_STALL_THE_WINDOW + 1
    _, test = train_test_split(np.arange(count), random_state=7)
    np.testing.assert_array_equal(np.flatnonzero(held_out_rows(count, Fitting(seed=7), None, None)), np.sort(test))


def test_under_a_hundred_rows_are_scored_in_sample():
    assert reviewed(table(99), stages=(), feature="x").cohort.models["ols"].in_sample


def test_the_latest_rows_or_whole_clusters_are_held_out():
    columns = table(120) | {"day": np.arange(120)[::-1], "shop": np.arange(120) % 8}
    by_order = reviewed(columns, stages=(), feature="x", order="day").cohort.held_out
    assert np.flatnonzero(by_order).tolist() == list(range(30))
    by_cluster = reviewed(columns, stages=(), feature="x", cluster="shop").cohort.held_out
    assert (len(set(columns["shop"][by_cluster])), by_cluster.sum()) == (2, 30)


def test_excluding_a_row_moves_no_other_across_the_split():
    before, after = (reviewed(table(120), stages=(), feature="x", exclude=rows) for rows in ([], [2, 3, 4, 5]))
    assert set(after.cohort.actuals.rows) == set(before.cohort.actuals.rows) - {2, 3, 4, 5}


@pytest.mark.parametrize(
    ("u", "options", "message"),
    [
        (lambda x: 0 * x + 0.1, {}, "u is constant"),
        (lambda x: 3 * x - 1, {}, "u is collinear with x"),
        (lambda x: 1.0 * (x > 5), {"degree": 2}, "u has too few distinct values"),
        (np.sin, {"fit": "theil-sen"}, "one feature"),
        (np.sin, {"holdout": 0.97}, "3 coefficients but only 1 row"),
        (np.sin, {"holdout": 0.999}, "leaves none to fit on"),
        (lambda x: np.sin(x) * 1e308, {}, "too large"),
    ],
)
def test_a_fit_that_cannot_be_made_says_why(u, options, message):
    columns = table()
    with pytest.raises(InputError, match=message):
        reviewed(columns | {"u": u(columns["x"])}, feature=["x", "u"], **options)
