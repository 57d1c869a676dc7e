from dataclasses import replace

import pytest

from regscope.metrics.registry import METRICS
from regscope.metrics.scoring import best_models, score
from tests.core_support import sample_of, samples_of


@pytest.mark.parametrize(
    ("key", "actual", "predicted", "reason"),
    [
        ("rmsle", [4, 9, 20], [5, -3, 18], "a is -3 in row 2; RMSLE needs values above -1"),
        ("msle", [4, -1, 20], [5, 3, 18], "y is -1 in row 2; MSLE needs"),
        ("rmsle", [4, 9, 20], [-2, -3, 18], "a is -2 in row 1, and also out of range in row 2;"),
        ("mape", [0, 9, 0], [1, 3, 18], "y is 0 in rows 1 and 3; MAPE divides by each actual, so use WAPE"),
        ("wape", [0, 0], [1, 3], "y is 0 in every row"),
        ("r2", [0.1, 0.1, 0.1], [0.1, 0.2, 0.1], "y is 0.1 in every row"),
        ("nrmse", [3], [5], "y is 3 in every row"),
        ("squared_correlation", [1, 2, 3], [2, 2, 2], "a is 2 in every row"),
        ("adjusted_r2", [1, 2, 3], [1, 2, 4], "with 2 predictors it needs at least 4 rows, not 3"),
        ("poisson", [1, 2], [0, 2], "a is 0 in row 1; this deviance needs predictions above 0"),
        ("gamma", [1, 0], [1, 2], "y is 0 in row 2; this deviance needs actuals above 0"),
        ("mase", [2, 2, 2], [1, 2, 3], "no y differs"),
        ("mse", [1e200, 2e200], [0, 0], "too large or too small"),
        ("rmse", [1e-200, 2e-200], [0, 0], "too large or too small"),
    ],
)
def test_an_undefined_metric_gives_its_reason_and_leaves_the_others(key, actual, predicted, reason):
    scores = score(sample_of(actual, predicted), list(METRICS.values()))
    assert scores[key].value is None
    assert reason in scores[key].reason.replace("−", "-")
    assert scores["mae"].value is not None


def test_values_just_inside_the_domain_are_scored():
    scores = score(sample_of([-0.5, 0, 3], [-0.25, 0, 3]), list(METRICS.values()))
    assert scores["rmsle"].value == pytest.approx(0.4054651081 / 3**0.5)
    assert scores["smape"].value == pytest.approx(2 * 0.25 / 0.75 / 3)


def test_an_unknown_predictor_count_is_a_reason():
    sample = replace(sample_of([1, 2, 3, 5], [1, 2, 3, 4]), predictors=None)
    assert "not known" in score(sample, [METRICS["adjusted_r2"]])["adjusted_r2"].reason


def test_models_that_differ_by_rounding_alone_share_the_lead():
    samples = samples_of([0.3, 0.6], [0.2, 0.5], [0.4, 0.7], [0.5, 0.8])
    scores = {sample.name: score(sample, [METRICS["mae"]]) for sample in samples}
    assert sorted(best_models(scores, METRICS["mae"])) == ["a", "b"]
