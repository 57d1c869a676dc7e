"""A candidate, a margin, a cost and the count of wins, through Python and the command line."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError
from regscope.cli.commands import main
from tests.benchmarks import simulate_verdicts

RANDOM = np.random.default_rng(11)
ACTUAL, ERROR = RANDOM.uniform(50, 150, 400), RANDOM.normal(0, 5, 400)
REGION = np.resize(["East", "West", "North", "South"], 400)


def models(**sizes):
    return pd.DataFrame(
        {"region": REGION, "actual": ACTUAL, **{f"pred_{name}": ACTUAL - ERROR * by for name, by in sizes.items()}}
    )


@pytest.mark.parametrize(
    ("size", "margin", "standing", "status"),
    [
        (0.8, 0, "better", 0),
        (1.01, 0, "worse", 1),
        (1.01, 3, "no_worse", 0),
        (1.03, 3, "undecided", 0),
        (1.3, 3, "worse", 1),
    ],
)
def test_the_gate_judges_the_candidate_against_the_incumbent(tmp_path, size, margin, standing, status):
    frame = models(old=1, new=size, other=0.5)
    review = regscope.review(frame, candidate="pred_new", versus="pred_old", margin=margin).to_dict()
    gap = review["versus"]["gaps"]["pred_new"]
    assert (gap["standing"], gap["share"]) == (standing, pytest.approx(1 - size))
    assert review["headline"].startswith("pred_new ") and "current model pred_old" in review["headline"].split(". ")[0]
    frame.to_csv(file := tmp_path / "in.csv", index=False)
    assert (
        main(["score", str(file), "--candidate", "pred_new", "--versus", "pred_old", "--margin", f"{margin}%"])
        == status
    )


def test_requirements_and_findings_are_the_candidates():
    frame = models(old=1, new=2)
    assert regscope.review(frame, require="rmse<=6").meets_requirements
    review = regscope.review(frame, require="rmse<=6", candidate="PRED_new")
    assert not review.meets_requirements and review.leader == "pred_old"
    assert review.to_dict()["headline"].startswith("pred_new fails the requirement")
    assert review.to_dict()["against_mean"]["model"] == "pred_new"


@pytest.mark.parametrize(("size", "matters"), [(1.004, "no"), (1.0204, "unknown"), (1.3, "yes")])
def test_a_lead_is_set_against_the_margin(size, matters):
    review = regscope.review(models(a=1, b=size), margin=2).to_dict()
    assert (review["comparison"]["matters"], review["comparison"]["share"]) == (matters, pytest.approx(1 - 1 / size))
    assert "the margin of 2%" in review["headline"] and ("a lead of only" in review["headline"]) == (size < 1.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": -1}, "Margin"),
        ({"margin": "much"}, "margin"),
        ({"cost_under": -2}, "Cost if too low"),
        ({"cost_over": float("nan")}, "Cost if too high"),
        ({"candidate": "glm"}, "no model called 'glm'"),
        ({"candidate": "pred_a", "versus": "pred_a"}, "both the candidate and the current model"),
        ({"require": "mae<1 in every town"}, "town"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        regscope.review(models(a=1, b=2), **options)


def test_a_vast_lead_on_a_handful_of_rows_is_not_played_down():
    review = regscope.review(models(a=0.1).head(5), section="scores")
    assert "pred_a beats, though no test is possible here, always predicting the mean" in " ".join(repr(review).split())


def test_a_cost_is_told_per_row_and_in_total():
    frame = pd.DataFrame({"actual": ACTUAL, "pred_high": ACTUAL - ERROR + 2, "pred_low": ACTUAL - ERROR - 2})
    review = regscope.review(frame, cost_under=3, cost_over=1, metric="cost").to_dict()
    total = sum(3 * error if error > 0 else -error for error in ERROR - 2)
    assert review["comparison"]["leader"] == "pred_high"
    assert review["models"]["pred_high"]["total_cost"] == pytest.approx(total)
    assert f"cost {total / 400:.2f} per row and {total:,.0f} in total" in review["headline"]


def test_a_lean_that_the_costs_reward_is_no_fault():
    frame = pd.DataFrame({"actual": ACTUAL, "pred_a": ACTUAL - ERROR + 4, "pred_b": ACTUAL - ERROR * 3})
    assert "too high overall" in repr(regscope.review(frame))
    assert "too high overall" not in repr(regscope.review(frame, cost_under=4, metric="cost"))


def test_rows_that_the_candidate_skips_are_in_the_headline():
    frame = models(old=1, new=0.9)
    frame.loc[:39, "pred_new"] = np.nan
    assert (
        "pred_new has no prediction for 40 rows" in regscope.review(frame, candidate="pred_new").to_dict()["headline"]
    )


def test_a_requirement_can_apply_to_every_segment():
    frame = models(a=np.where(REGION == "West", 2, 1))
    assert regscope.review(frame, require="mae<=6").meets_requirements
    review = regscope.review(frame, require="mae<=6 in every region")
    (judged,) = review.to_dict()["models"]["pred_a"]["requirements"]
    worst = (frame.actual - frame.pred_a).abs().groupby(frame.region).mean().max()
    assert not review.meets_requirements and "in West" in review.to_dict()["headline"]
    assert (judged["segment"], judged["failing"], judged["value"]) == ("West", 1, pytest.approx(worst))


def test_seeds_get_a_mean_a_spread_and_a_count_of_wins():
    frame = simulate_verdicts.seeds(np.random.default_rng(2))
    rmse = ((frame.actual - frame.pred) ** 2).groupby([frame.seed, frame.method]).mean().unstack() ** 0.5
    review = regscope.review(frame).to_dict()
    wins = {name: int((rmse.idxmin(axis=1) == name).sum()) for name in "ab"}
    assert review["comparison"]["wins"] == {"by": ["seed"], "count": 5, "models": wins}
    spread = review["models"]["a"]["over_runs"]
    assert (spread["mean"], spread["sd"]) == pytest.approx((rmse.a.mean(), rmse.a.std()))


def test_a_leader_that_loses_most_series_is_said_to():
    item, month = np.divmod(np.arange(400), 10)
    frame = models(a=np.where(item < 2, 20, 1), b=np.where(item < 2, 10, 1.2)).drop(columns="region")
    frame = frame.assign(sku=[f"K{at}" for at in item], month=pd.date_range("2024-01-01", periods=10, freq="MS")[month])
    notices = {notice["code"]: notice["text"] for notice in regscope.review(frame).to_dict()["notices"]}
    assert notices["loses_most"].startswith("pred_b leads overall, but pred_a beats it in 38 of the 40 series")
