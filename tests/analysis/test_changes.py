import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regscope
from regscope.base.errors import InputError
from regscope.chapters.requirements import passes_the_review
from tests.panels import demand, wape


def changes(data, **options):
    return regscope.review(data, **options).to_dict()["changes"]


def loans(seed, count=1_500, start=0, west=0.25, scatter=1.0):
    """The errors in the West are `scatter` times as large."""
    random = np.random.default_rng(seed)
    region = np.where(random.random(count) < west, "West", random.choice(["North", "South", "East"], count))
    pred = random.uniform(100, 300, count).round(2)
    actual = (pred + random.normal(0, 10, count) * np.where(region == "West", scatter, 1)).round(2)
    return pd.DataFrame({"id": np.arange(count) + start, "region": region, "actual": actual, "pred": pred})


def test_the_latest_periods_stand_against_all_before_and_the_cause_is_named():
    frame = demand()
    is_now = frame.month >= "2025-11"
    frame.loc[is_now & (frame.family == "Frozen"), "forecast"] *= 1.4
    review = regscope.review(frame.sample(frac=1, random_state=0), metric="wape", latest=2, require="wape<=10%")
    told = review.to_dict()["changes"]
    now, before, change = wape(frame[is_now]), wape(frame[~is_now]), told["models"]["forecast"]
    assert (change["now"], change["before"], change["verdict"]) == (pytest.approx(now), pytest.approx(before), "worse")
    assert change["interval"][0] < now - before < change["interval"][1]
    assert [mover["segment"] for mover in told["movers"] if mover["is_a_cause"]] == ["Frozen"]
    assert sum(mover["from_error"] + mover["from_mix"] for mover in told["movers"]) == pytest.approx(now - before)
    assert told["flipped"] == [{"requirement": "WAPE ≤ 10%", "model": "forecast", "passes": False}]
    periods = review.tables["forecast, then and now"].set_index("When").WAPE
    assert periods["A year earlier (2024-11 to 2024-12)"] == pytest.approx(
        wape(frame[frame.month.between("2024-11", "2024-12")])
    )


def test_a_change_of_mix_is_told_from_a_change_of_error():
    before = loans(0, scatter=3, west=0.1)
    mixed = regscope.review(loans(1, start=5_000, scatter=3, west=0.4), baseline=before)
    assert "comes from the mix of region: West went from" in " ".join(str(mixed).split())
    assert changes(loans(1, start=5_000, scatter=3), baseline=loans(0))["weak_spots"] == {
        "new": [["region=West"]],
        "gone": [],
    }
    assert changes(loans(1, start=5_000), baseline=loans(0, scatter=3))["weak_spots"] == {
        "new": [],
        "gone": [["region=West"]],
    }
    assert mixed.to_dict()["changes"]["weak_spots"] == {"new": [], "gone": []}


def with_a_rival(frame):
    return frame.assign(pred_rival=frame.actual + np.random.default_rng(len(frame)).normal(0, 12, len(frame)))


def test_a_leader_that_declines_is_told_of_with_the_requirement_that_it_was_held_to(tmp_path):
    with_a_rival(loans(0)).to_csv(tmp_path / "q1.csv", index=False)
    regscope.review(tmp_path / "q1.csv", require="mdape<=4%").report(tmp_path / "q1.regscope")
    review = regscope.review(with_a_rival(loans(1, start=5_000, scatter=3)), baseline=tmp_path / "q1.regscope")
    assert review.result.leader == "pred_rival" and review.to_dict()["headline"].startswith("pred is clearly worse now")
    assert {"requirement": "MdAPE ≤ 4%", "model": "pred", "passes": False} in review.to_dict()["changes"]["flipped"]
    assert "where region is West" in " ".join(str(review).split())


def test_a_change_is_not_called_widespread_where_the_baseline_lacks_the_column():
    now, before = (
        frame.assign(channel=["web", "shop"] * 750) for frame in (loans(1, 1_500, 5_000, scatter=3), loans(0))
    )
    told = " ".join(str(regscope.review(now, baseline=before.rename(columns={"region": "area"}))).split())
    assert "No column that both files have shows a cause. The baseline has no region." in told


def test_a_good_past_does_not_pass_new_rows_that_fail():
    before, new = loans(0, 6_000), loans(1, start=9_000, scatter=3)
    whole = pd.concat([before, new])
    assert (whole.actual - whole.pred).abs().mean() < 10 < (new.actual - new.pred).abs().mean()
    assert passes_the_review(regscope.review(whole, require="mae<=10").result)
    assert not passes_the_review(regscope.review(whole, require="mae<=10", baseline=before).result)


def test_the_interval_of_two_samples_is_near_welchs():
    now, before = loans(1, start=5_000), loans(0)
    welch = stats.ttest_ind(*((f.actual - f.pred).abs() for f in (now, before)), equal_var=False).confidence_interval()
    interval = changes(now, baseline=before, metric="mae", independent=True)["models"]["pred"]["interval"]
    assert interval == pytest.approx(welch, abs=0.05)


@pytest.mark.parametrize("keys", [["id"], []])
def test_how_the_files_are_related_does_not_rest_on_their_order(keys):
    old = loans(0)[[*keys, "actual", "pred"]]
    longer = pd.concat([old[200:], loans(1, 300, start=5_000)[old.columns]]).sample(frac=1, random_state=0)
    told = changes(longer, baseline=old)
    assert (told["kind"], told["now"], told["before"]) == ("new_rows", {"count": 300}, {"count": 1_500})
    closer = old.assign(pred=old.pred + (old.actual - old.pred) / 50).sample(frac=1, random_state=0)
    told = changes(closer, baseline=old)
    assert (told["kind"], told["models"]["pred"]["verdict"]) == ("paired", "better")


def test_ids_that_are_used_again_and_counts_that_coincide_are_other_rows():
    assert changes(loans(1), baseline=loans(0))["kind"] == "samples"
    random = np.random.default_rng(0)
    claims = [
        pd.DataFrame({"id": range(n), "actual": random.poisson(0.05, n), "pred": random.integers(1, 9, n) / 100})
        for n in (3_000, 1_000)
    ]
    assert changes(claims[0], baseline=claims[1], predicted="pred")["kind"] == "samples"
    assert changes(claims[0].drop(columns="id"), baseline=claims[1].drop(columns="id"))["kind"] == "samples"


def test_what_only_one_side_has_is_left_out_and_said():
    now = loans(1, start=5_000).assign(pred_new=lambda f: f.pred + 1)
    told = changes(now, baseline=loans(0).drop(columns="region").assign(pred_old=lambda f: f.pred + 2))
    assert list(told["models"]) == ["pred"]
    assert "pred_new is scored only in this review" in told["remarks"][0] and "has no region" in told["remarks"][-1]


@pytest.mark.parametrize(
    ("renamed", "options", "cause"),
    [
        ({"pred": "pred_old"}, {}, "shares no model"),
        ({"actual": "observed"}, {}, 'no column "actual"'),
        ({"region": "area"}, {"where": "region=West"}, 'no column "region"'),
    ],
)
def test_a_baseline_that_cannot_mean_the_same_is_refused(renamed, options, cause):
    with pytest.raises(InputError, match=cause):
        changes(loans(1), baseline=loans(0).rename(columns=renamed), **options)


def test_a_project_is_a_baseline_with_its_exclusions_and_is_kept_in_the_next(tmp_path):
    old, new = loans(0), loans(1, start=5_000)
    for name, frame in (("old.csv", old), ("new.csv", new)):
        frame.to_csv(tmp_path / name, index=False)
    earlier = regscope.review(tmp_path / "old.csv", exclude=[2, 3], metric="rmse").report(tmp_path / "old.regscope")
    review = regscope.review(tmp_path / "new.csv", baseline=earlier, metric="mae", where="region!=East")
    kept = old[2:].query("region != 'East'")
    assert review.to_dict()["changes"]["models"]["pred"]["before"] == pytest.approx(
        (kept.actual - kept.pred).abs().mean()
    )
    with pytest.raises(InputError, match="source"):
        review.report(tmp_path / "old.csv")
    later = review.report(tmp_path / "new.regscope")
    earlier.unlink()
    assert changes(later) == review.to_dict()["changes"]
    new.to_csv(tmp_path / "old.csv", index=False)
    with pytest.raises(InputError, match=r"old\.csv has changed since"):
        changes(later)
    (tmp_path / "old.csv").unlink()
    with pytest.raises(InputError, match=r"baseline old\.regscope cannot be compared with.*old\.csv"):
        changes(later)
    assert "changes" not in regscope.review(later, baseline="none").to_dict()


@pytest.mark.parametrize(("frame", "cause"), [(loans(0), "need the time"), (demand(months=3), "none is left before")])
def test_latest_needs_earlier_periods(frame, cause):
    with pytest.raises(InputError, match=cause):
        changes(frame, latest=3)
