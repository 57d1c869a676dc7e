import numpy as np
import pytest
from scipy import stats

from regscope.analysis.uncertainty.comparison import COMPARISON
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.base.errors import InputError
from regscope.chapters.comparison import versus_sentence, versus_table
from tests.benchmarks import simulation
from tests.core_support import reviewed


def review(errors, **options):
    actual = np.random.default_rng(9).normal(50, 3, len(errors[0]))
    predictions = {f"m{at}": actual - own for at, own in enumerate(errors)}
    options = {"predicted": list(predictions), **options}
    return reviewed({"y": actual, **predictions}, [COMPARISON, VERSUS], **options)


def normal(sizes, rows=400):
    return simulation.models(np.random.default_rng(0), rows, sizes)


def test_among_equal_models_one_is_seldom_clearly_behind():
    found = simulation.finding_share(40, 100, simulation.equal(20), COMPARISON, simulation.some_behind, ["rmse"])
    assert found["rmse"] <= 0.08


def test_gaps_allow_for_the_pairs_among_the_models_still_in_the_running():
    errors = normal([1, 1, 1, 1, 9, 9])
    compared = review(errors, metric="mae", independent=True)[COMPARISON]
    assert len(compared.level_with_leader) == 3
    differences = abs(errors[int(compared.runner_up[1])]) - abs(errors[int(compared.leader[1])])
    expected = stats.ttest_1samp(differences, 0).confidence_interval(1 - 0.05 / 6)
    assert compared.gaps[compared.runner_up].interval == pytest.approx(tuple(expected))


def test_hopeless_models_change_nothing():
    errors = normal([1, 1.1, *[4] * 10], 2_000)
    assert review(errors)[COMPARISON].gaps["m1"] == review(errors[:2])[COMPARISON].gaps["m1"]


@pytest.mark.parametrize("metric", ["rmse", "mae", "medae", "r2"])
@pytest.mark.parametrize("seed", range(5))
def test_losing_each_of_twenty_rows_is_clearly_behind_whatever_the_tails(metric, seed):
    random = np.random.default_rng(seed)
    errors = random.standard_t(2, 20)
    worse = errors + np.sign(errors) * random.lognormal(-2, 3, 20)
    assert review([errors, worse], metric=metric)[COMPARISON].verdict == "clear"


def test_winning_each_row_of_one_slow_swing_is_not_enough():
    swing = np.sin(np.linspace(0.2, 3, 20))
    errors = np.array([swing, swing + 0.001 + 5 * swing**400])
    assert review(errors)[COMPARISON].verdict == "too_close"
    assert review(errors, independent=True)[COMPARISON].verdict == "clear"


def test_challengers_are_set_against_the_incumbent():
    errors = normal([1, 2, 4, 2])
    result = review(errors, versus=" M1")
    rmse = np.sqrt(np.mean(errors**2, axis=1))
    gaps = {name: gap.value for name, gap in result[VERSUS].gaps.items()}
    assert gaps == pytest.approx({f"m{at}": rmse[1] - rmse[at] for at in (0, 2, 3)})
    standings = {line[0].text: line[-1].text for line in versus_table(result).rows}
    assert standings == {
        "m0": "Clearly better",
        "m1": "Current model",
        "m2": "Clearly worse",
        "m3": "No clear difference",
    }
    assert versus_sentence(result).startswith("m0 is clearly better than the current model m1: RMSE lower by ")


@pytest.mark.parametrize(
    ("sizes", "rows", "metric", "start"),
    [
        ([1, 2], 400, "r2", "m1 is clearly worse than the current model m0: R² lower by 0."),
        (
            [1, 2, 3],
            400,
            "mae",
            "Every challenger is clearly worse than the current model m0; the best, m1, has MAE hi",
        ),
        ([90, 1], 8, "mae", "m1 beats the current model m0, though no test is possible here"),
        ([1], 50, "mae", "Nothing can be compared"),
    ],
)
def test_the_sentence_says_no_more_than_is_known(sizes, rows, metric, start):
    assert versus_sentence(review(normal(sizes, rows), versus="m0", metric=metric)).startswith(start)


def test_an_unknown_incumbent_is_refused_and_an_unticked_one_is_noted():
    with pytest.raises(InputError, match="no model called 'glm'"):
        review(normal([1, 2]), versus="glm")
    result = review(normal([1, 2, 3]), versus="m2", predicted=["m0", "m1"])
    assert "incumbent_not_scored" in [finding.code for finding in result.findings]
    assert not versus_sentence(result)
