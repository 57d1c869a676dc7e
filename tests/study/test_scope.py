"""A review of some rows of a file equals the review of a file of just those rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score

import regscope
from regscope.cli import main
from regscope.project.overrides import build_spec
from regscope.project.storage import for_another_file, open_unchanged
from tests.core_support import run
from tests.scoped import claims

OPTIONS = {"actual": "actual", "predicted": ["forest", "glm"], "order": "day", "also": ["wape", "percent_bias"]}


def codes(found):
    return [finding["code"] for finding in found["notices"]]


@pytest.mark.parametrize("more", [{}, {"weight": "age", "by": "age"}, {"metric": "medae", "cluster": "age"}])
def test_a_scope_gives_the_numbers_of_its_rows_alone(more):
    frame = claims()
    found = regscope.review(frame, target="cost", where=["region!=East", "age>=30"], **OPTIONS, **more).to_dict()
    own = frame.query("target == 'cost' and split == 'test' and region != 'East' and age >= 30")
    alone = regscope.review(own.drop(columns=["split", "target"]), **OPTIONS, **more).to_dict()
    assert found["headline"].startswith("For cost, on the test rows where region is not East and age ≥ 30, ")
    for name, model in alone["models"].items():
        # The naive forecast knows the actuals of rows outside the scope.
        for segment in (*model.get("segments", {}).values(), *found["models"][name].get("segments", {}).values()):
            segment.pop("benchmark", None), segment.pop("in_a_row", None)
        for key in ("metrics", "intervals", "scenarios", "without_outliers", "segments"):
            assert found["models"][name].get(key) == model.get(key)
    rows = found["rows"]
    assert rows["scored"] + sum(entry["count"] for entry in rows["dropped"]) == rows["read"] == len(frame)
    assert "excluded" not in found["headline"]


def test_every_part_and_target_has_its_line_under_the_filter_and_the_exclusions():
    frame = claims()
    gone = frame.query("region == 'North'").groupby(["split", "target"]).head(1).index
    found = regscope.review(frame, target="cost", where="region=North", exclude=gone + 1, **OPTIONS).to_dict()
    for (split, target), own in frame.drop(gone).query("region == 'North'").groupby(["split", "target"]):
        expected = (len(own), pytest.approx(mean_absolute_error(own.actual, own.forest)))
        if target == "cost":
            part = found["models"]["forest"]["parts"][split]
            assert (part["count"], part["metrics"]["mae"]) == expected
        if split == "test":
            line = found["targets"][target]
            assert (line["count"], line["models"]["forest"]["mae"]) == expected


def test_only_the_overfit_model_is_named():
    found = regscope.review(claims(), target="cost", **OPTIONS).to_dict()
    (text,) = [finding["text"] for finding in found["notices"] if finding["code"] == "overfit"]
    assert text.startswith("forest is overfit") and found["comparison"]["leader"] == "glm"


def test_chance_and_a_few_wild_rows_are_not_overfitting():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(60):
        y = random.normal(0, 9, 60)
        frame = pd.DataFrame({"set": ["train"] * 45 + ["test"] * 15, "y": y, "pred": y + random.standard_t(2, 60)})
        alarms += "overfit" in codes(regscope.review(frame).to_dict())
    assert alarms <= 1


@pytest.mark.parametrize("part", ["test", "valid", "train"])
def test_a_fit_trains_on_the_training_part_alone(part):
    frame = claims().query("target == 'cost'").drop(columns="target")
    frame.loc[frame.index[:40], "split"] = "valid"
    found = regscope.review(frame, actual="actual", predicted=[], feature="age", part=part).to_dict()
    train, scored = frame[frame.split == "train"], frame[frame.split == part]
    expected = LinearRegression().fit(train[["age"]], train.actual).predict(scored[["age"]])
    assert found["models"]["ols"]["metrics"]["mae"] == pytest.approx(mean_absolute_error(scored.actual, expected))
    assert found["models"]["ols"]["fit"]["in_sample"] == (part == "train")
    assert {name: own["count"] for name, own in found["models"]["ols"]["parts"].items()} == dict(
        frame.split.value_counts()
    )


def test_a_shift_by_one_row_reaches_across_the_filter():
    y = np.random.default_rng(0).normal(size=40)
    frame = pd.DataFrame({"side": ["a", "b"] * 20, "y": y, "pred": np.roll(y, 1)})
    found = regscope.review(frame, where="side=a", correct="pred=up").to_dict()
    assert (found["rows"]["scored"], found["models"]["pred"]["metrics"]["mae"]) == (20, 0)


def test_a_filter_that_leaves_nothing_names_what_there_is():
    frame = claims()
    for where, words in [
        (["region=Nroth"], "region holds North, South and East"),
        (["age>200"], f"age runs from {frame.age.min()} to {frame.age.max()}"),
        (["region=North", "region=East"], "other conditions leave, region holds North\\."),
    ]:
        with pytest.raises(regscope.InputError, match=words):
            regscope.review(frame, target="cost", where=where, **OPTIONS)
    assert "filter_unmatched" in codes(
        regscope.review(frame, target="cost", where="region!=Nroth", **OPTIONS).to_dict()
    )


def test_a_filter_on_the_target_column_chooses_the_target():
    assert regscope.review(claims(), where="target=days", **OPTIONS).to_dict()["scope"]["target"] == "days"


def test_unlike_groups_are_the_benchmark():
    random = np.random.default_rng(0)
    kind = np.resize(["ph", "hardness"], 80)
    level = np.where(kind == "ph", 7, 30)
    frame = pd.DataFrame({"kind": kind, "obs": level + random.normal(size=80), "pred": level + random.normal(size=80)})
    found = regscope.review(frame).to_dict()
    means = frame.groupby("kind").obs.transform("mean")
    assert found["against_groups"]["within_r2"] == pytest.approx(r2_score(frame.obs - means, frame.pred - means))
    assert "pooled_groups" in codes(found) and "within each kind" in found["headline"]

    good = regscope.review(frame.assign(pred=frame.obs + random.normal(0, 0.2, 80)), section="scores")
    assert "pooled_groups" not in codes(good.to_dict()) and "each kind's own mean" in " ".join(repr(good).split())


def test_bands_of_the_actual_are_no_benchmark():
    random = np.random.default_rng(0)
    y = random.normal(size=400)
    frame = pd.DataFrame(
        {"band": pd.qcut(y, 5, labels=list("abcde")), "actual": y, "pred": y + random.normal(0, 0.6, 400)}
    )
    assert "against_groups" not in regscope.review(frame).to_dict()


def test_a_project_keeps_its_scope_and_takes_it_to_another_file(tmp_path):
    claims().to_csv(tmp_path / "a.csv", index=False)
    claims(1).to_csv(tmp_path / "b.csv", index=False)
    project, options = tmp_path / "p.regscope", {"target": "days", "where": ["region=North", "day>=2025-02"]}
    words = ["--target", "days", "--where", "region=North", "--where", "day>=2025-02", "--actual", "actual"]
    assert main(["report", str(tmp_path / "a.csv"), *words, "-o", str(project)]) == 0
    assert regscope.review(project).to_frame().equals(regscope.review(tmp_path / "a.csv", **options).to_frame())
    moved = run(for_another_file(open_unchanged(project), tmp_path / "b.csv"))
    assert moved.scores == regscope.review(tmp_path / "b.csv", **options).result.scores


def test_settings_from_a_file_with_no_split_do_not_pool_the_next_one(tmp_path):
    frame = claims().query("target == 'cost'").drop(columns="target")
    frame.drop(columns="split").to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(tmp_path / "b.csv", index=False)
    spec = build_spec(tmp_path / "a.csv", OPTIONS)
    saved = replace(spec, roles=run(spec, []).dataset.roles)
    assert len(run(for_another_file(saved, tmp_path / "b.csv"), []).cohort.actuals) == (frame.split == "test").sum()


def test_tuning_candidates_in_repeated_cross_validation_count_each_row_once():
    random, y = np.random.default_rng(0), np.random.default_rng(1).normal(50, 9, 60)
    frames = [
        pd.DataFrame(
            {
                "id": f"Repeat{repeat}",
                ".row": np.arange(1, 61),
                ".config": config,
                "truth": y,
                ".pred": y + random.normal(0, 3, 60),
            }
        )
        for repeat in (1, 2, 3)
        for config in ("Model1", "Model2")
    ]
    found = regscope.review(pd.concat(frames, ignore_index=True), actual="truth").to_dict()
    assert (list(found["models"]), found["roles"]["cluster"], found["rows"]["scored"]) == (
        ["Model1", "Model2"],
        ".row",
        180,
    )
