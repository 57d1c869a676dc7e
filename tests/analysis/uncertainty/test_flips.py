"""The test that swaps signs, against enumeration, and the verdict that rests on it."""

import itertools

import numpy as np
import pytest

import regscope
from regscope.analysis.uncertainty.comparison import contenders
from regscope.analysis.uncertainty.flips import Blocks, chance_of_no_less
from regscope.analysis.uncertainty.gaps import Duel
from regscope.analysis.uncertainty.intervals import ESTIMATES
from tests.benchmarks import simulate_verdicts as simulated

SUBSETS = np.array(list(itertools.product([0, 1], repeat=13)))


@pytest.mark.parametrize("seed", range(6))
def test_the_chance_and_the_bounds_are_those_of_trying_every_sign(seed):
    gains = np.random.default_rng(seed).standard_t(3, 13) + 1.2
    exact = np.mean((2 * SUBSETS - 1) @ gains >= gains.sum() - 1e-12)
    assert chance_of_no_less(gains) == pytest.approx(exact, rel=0.05)
    means = (SUBSETS[1:] @ gains) / SUBSETS[1:].sum(axis=1)
    blocks = Blocks(gains / 13, np.full(13, 1 / 13))
    bounds = blocks.lowest(0.025), blocks.highest(0.025)
    assert bounds == pytest.approx(tuple(np.quantile(means, [0.025, 0.975])), abs=0.02)
    assert (bounds[0] > 0) == blocks.exceeds(0, 0.025)


@pytest.mark.parametrize("draw", [simulated.unequal, simulated.persistent, simulated.panel, simulated.seeds])
def test_the_quick_answer_is_that_of_the_interval(draw):
    for seed in range(4):
        result = regscope.review(draw(np.random.default_rng(seed))).result
        leader, *rivals = contenders(result.scoring, result[ESTIMATES], result.metric).values()
        for duel, level in itertools.product((Duel(result.metric, leader, one) for one in rivals), (0.5, 0.95, 0.999)):
            assert duel.is_lead(level) == duel.gap(level).is_lead


def test_on_few_rows_a_model_three_times_as_bad_is_found():
    assert simulated.share_found(15, simulated.behind_by_regscope) >= 0.9


@pytest.mark.parametrize(
    "draw", [simulated.persistent, simulated.panel, simulated.seeds, lambda random: simulated.seeds(random, False)]
)
def test_equal_models_are_seldom_told_apart(draw):
    assert simulated.false_alarms(25, draw) <= 0.12


@pytest.mark.parametrize("seed", range(3))
def test_no_gap_reaches_below_what_a_perfect_rival_would_give(seed):
    review = regscope.review(simulated.unequal(np.random.default_rng(seed)).head(10)).to_dict()
    best = review["models"][review["comparison"]["leader"]]["metrics"]["rmse"]
    assert all(gap["interval"][0] >= -best for gap in review["comparison"]["gaps"].values())


@pytest.mark.parametrize(("series", "times"), [(40, 24), (30, 4), (300, 12)])
def test_the_order_of_the_rows_within_a_time_changes_nothing(series, times):
    frame = simulated.panel(np.random.default_rng(1), series, times)
    shuffled = frame.sample(frac=1, random_state=0).sort_values("month", kind="stable", ignore_index=True)
    first, second = (regscope.review(rows).to_dict()["comparison"] for rows in (frame, shuffled))
    assert first["verdict"] == second["verdict"] and first["interval"] == pytest.approx(second["interval"], rel=1e-6)
