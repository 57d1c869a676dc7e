from dataclasses import replace

import numpy as np
import pytest

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.sweeps import SWEEPS
from regscope.metrics.registry import METRICS
from regscope.project.examples import three_scenarios
from tests.core_support import ORACLES, ordinary, reviewed, run

KEYS = ("mae", "mse", "rmse", "medae", "r2")
THREE_SCENARIOS = {
    ("positive", False): (0.08362021, 0.01648675, 0.12840072, 0.05757718, 0.53651638),
    ("negative", False): (0.09174612, 0.02243254, 0.14977495, 0.05757718, 0.36711532),
    ("positive", True): (0.08727724, 0.01594824, 0.12628635, 0.04869070, 0.55165507),
    ("negative", True): (0.08943460, 0.02045167, 0.14300933, 0.05550887, 0.42300113),
}


def figures(scores):
    return [scores[key].value for key in KEYS]


def expected(y, predicted, weight=None):
    return pytest.approx([ORACLES[key](y, predicted, weight) for key in KEYS], rel=1e-10)


def every(count, step):
    return np.arange(count) % step == 0


@pytest.mark.parametrize(("sign", "refit"), THREE_SCENARIOS)
def test_the_built_in_example(sign, refit):
    spec = three_scenarios()
    result = run(replace(spec, what_if=replace(spec.what_if, refit=refit)), stages=[SCENARIOS])
    baseline = (0.05046426, 0.00339777, 0.05829042, 0.05499852, 0.84103010)
    assert figures(result.scores["ols"]) == pytest.approx(baseline, abs=5e-9)
    assert figures(result[SCENARIOS].outcomes[sign].scores["ols"]) == pytest.approx(
        THREE_SCENARIOS[sign, refit], abs=5e-9
    )


@pytest.mark.parametrize(("count", "weighted"), [(50, False), (50, True), (510_000, False)])
def test_the_default_shift_and_its_rmsle_under_a_factor(count, weighted):
    y, a, weight = ordinary(0, count, weighted)
    columns = {"y": y, "a": a, "b": a + 1, "w": weight if weighted else y}
    found = reviewed(columns, [SCENARIOS], weight="w" if weighted else None)[SCENARIOS]
    shift = 2.5 * np.sqrt(np.cov(y, aweights=weight, bias=True)) * every(count, 15)
    assert figures(found.outcomes["positive"].scores["a"]) == expected(y + shift, a, weight)
    assert figures(found.outcomes["negative"].scores["b"]) == expected(y - shift, a + 1, weight)
    assert "once moved" in found.outcomes["negative"].scores["a"]["rmsle"].reason
    divided = np.where(every(count, 15), y / 3, y)
    rmsle = found.rmsle_by_factor["negative"].scores["a"]["rmsle"].value
    assert rmsle == pytest.approx(ORACLES["rmsle"](divided, a, weight))


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_shift_survives_actuals_whose_squares_do_not(unit):
    y, a, _ = ordinary(0)
    move = reviewed({"y": y * unit, "a": a * unit}, [SCENARIOS])[SCENARIOS].move
    assert move.shift / unit == pytest.approx(2.5 * y.std())


def test_moved_rows_count_usable_rows_and_ignore_exclusions():
    y, a, _ = ordinary(1, 30)
    gappy = {"y": np.insert(y, 1, np.nan), "a": np.insert(a, 1, 1)}
    found = reviewed(gappy, [SCENARIOS], factor=2, every=4, exclude=[3])[SCENARIOS]
    moved = np.where(every(30, 4), y * 2, y)
    assert figures(found.outcomes["positive"].scores["a"]) == expected(np.delete(moved, 1), np.delete(a, 1))


def test_sweeps_rescore_at_each_size_and_share():
    y, a, _ = ordinary(2, 200)
    found = reviewed({"y": y, "a": a}, [SWEEPS])[SWEEPS]
    for size, scores in zip(found.size.steps, found.size.scores, strict=True):
        assert figures(scores["a"]) == expected(y + size * y.std() * every(200, 15), a)
    assert found.share.steps[[0, -1]].tolist() == pytest.approx([0, 0.5], abs=0.01)
    for share, scores in zip(found.share.steps, found.share.scores, strict=True):
        assert scores["a"]["mean_error"].value == pytest.approx((y - a).mean() + share * 2.5 * y.std())
    jump = {key: found.size.changes("a", METRICS[key])[-1] for key in KEYS}
    assert jump["mse"] > jump["rmse"] > jump["mae"] > jump["medae"]


@pytest.mark.parametrize(
    "options", [{}, {"every": 4}, {"factor": 2.2}, {"feature": "a", "holdout": 0.3, "refit": True}]
)
def test_the_sweeps_pass_through_the_scenario(options):
    y, a, _ = ordinary(2, 203)
    result = reviewed({"y": y, "a": a}, [SWEEPS, SCENARIOS], **options)
    sweeps, scenario = result[SWEEPS], figures(result[SCENARIOS].outcomes["positive"].scores[result.leader])
    for sweep, current in ((sweeps.size, sweeps.current_size), (sweeps.share, sweeps.current_share)):
        assert figures(sweep.scores[sweep.steps.tolist().index(current)][result.leader]) == pytest.approx(scenario)


def test_more_outliers_never_lower_the_median_error_of_a_close_model():
    y = np.linspace(10, 20, 90)
    sweep = reviewed({"y": y, "a": y + np.sin(y * 50) / 10}, [SWEEPS])[SWEEPS].share
    assert (np.diff(sweep.changes("a", METRICS["medae"])) >= 0).all()


def test_a_sweep_marks_where_the_lead_changes():
    y = np.linspace(10, 20, 150)
    sweep = reviewed({"y": y, "a": y, "b": y + 0.8}, [SWEEPS])[SWEEPS].size
    # b, which runs high, leads once the mean shift passes half of its offset.
    first = next(size for size in sweep.steps if size * y.std() / 15 > 0.4)
    assert sweep.takeovers(METRICS["rmse"]) == [(first, "b")]
    assert sweep.takeovers(METRICS["medae"]) == []
