from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from regscope.base.cache import Cache
from regscope.figures import scatters, summaries
from regscope.figures.figure import Bars, Curve
from regscope.project.examples import three_scenarios
from regscope.project.overrides import build_spec
from regscope.study.spec import Exclusion
from tests.core_support import reviewed, run


def result_of(actual, predicted, **options):
    frame = pd.DataFrame({"y": actual, "p": predicted})
    return run(build_spec(frame, {"actual": "y", "predicted": "p", **options}))


@pytest.fixture(scope="module")
def result():
    random = np.random.default_rng(0)
    actual = random.uniform(10, 90, 200)
    return result_of(actual, actual + random.standard_t(3, 200), exclude=[5])


def test_residuals_are_actual_minus_predicted_without_the_excluded_rows(result):
    cloud = scatters.residuals(result, "p").clouds[0]
    assert np.array_equal(cloud.y, np.delete(result.dataset.actual - result.dataset.predictions["p"], 4))
    assert 5 not in cloud.rows


def test_the_prediction_line_marks_a_flagged_row_where_it_stands_out():
    actual = np.arange(100.0)
    predicted = actual + np.tile([1, -1], 50)
    actual[10], predicted[20] = 900, 5_000
    figure = scatters.prediction_line(result_of(actual, predicted), "p")
    marks = {cloud.label: cloud.y.tolist() for cloud in figure.clouds if cloud.emphasis}
    assert marks == {"Under-predicted (1 off the chart)": [900], "Over-predicted (1 off the chart)": [5_000]}


def test_the_histogram_counts_every_row(result):
    (bars,) = [layer for layer in scatters.error_histogram(result, "p").layers if isinstance(layer, Bars)]
    assert bars.top.sum() == 199


def test_the_quantile_plot_pairs_ranks_with_normal_quantiles(result):
    cloud = scatters.normal_quantiles(result, "p").clouds[0]
    assert cloud.x == pytest.approx(stats.norm.ppf((stats.rankdata(cloud.y) - 0.5) / 199))


def test_the_trend_is_the_weighted_mean_of_each_bin():
    x, y, weight = np.random.default_rng(1).random((3, 64))
    groups = pd.DataFrame({"x": x * weight, "y": y * weight, "w": weight}).groupby(pd.qcut(x, 5)).sum()
    found = trend_of(reviewed({"y": x + y, "p": x, "w": weight}, weight="w"))
    assert found == pytest.approx(np.array([groups.x / groups.w, groups.y / groups.w]))


def test_the_trend_follows_exclusions_and_corrections():
    x, y = np.random.default_rng(1).uniform(1, 2, (2, 150_000))
    y[[70_001, 140_001]] = 1e9
    spec, cache = build_spec(pd.DataFrame({"y": x + y, "p": x}), {"actual": "y", "predicted": "p"}), Cache()
    for change in (
        {},
        {"exclusions": (Exclusion((70_002,)),)},
        {"exclusions": (Exclusion((140_002,)),)},
        {"exclusions": (Exclusion((70_002, 140_002)),)},
        {"corrections": (("p", "log"),)},
    ):
        changed = replace(spec, **change)
        assert np.array_equal(trend_of(run(changed, stages=[], cache=cache)), trend_of(run(changed, stages=[])))


def trend_of(result):
    (curve,) = [layer for layer in scatters.residuals(result, "p").layers if layer.label == "Trend"]
    return np.array([curve.x, curve.y])


def test_the_three_scenarios_share_axes_and_move_every_fifteenth_row():
    baseline, positive, negative = scatters.scenario_figures(run(three_scenarios()), "ols")
    assert baseline.y == positive.y == negative.y
    still, up, down = (figure.clouds[1] for figure in (baseline, positive, negative))
    assert still.rows.tolist() == list(range(2, 102, 15))
    assert up.y - still.y == pytest.approx(15 / 41) and still.y - down.y == pytest.approx(15 / 41)


def test_a_sweep_shows_mse_leaping_while_medae_stays(result):
    curves = {c.label: 10**c.y for c in summaries.sweep_figure(result, "p", "size").layers if isinstance(c, Curve)}
    assert curves["MSE"][0] == 1 and curves["MSE"][-1] > 50 and curves["MedAE"][-1] < 1.3
    assert curves["RMSE"] ** 2 == pytest.approx(curves["MSE"])


def test_log_axes_never_lose_a_row():
    logged = scatters.actual_vs_predicted(result_of([1, 10, 100], [2, 9, 1000]), "p").on_log_axes()
    assert logged.clouds[0].y.tolist() == [0, 1, 2]
    assert scatters.actual_vs_predicted(result_of([1, 10, 100], [0, 9, 90]), "p").on_log_axes().y.kind == "number"
