"""The steps of a process, against pandas."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError

MODELS = ["stat", "sales", "consensus"]


@pytest.fixture
def plan():
    random, (item, month) = np.random.default_rng(0), np.divmod(np.arange(480), 24)
    level = random.uniform(80, 200, 20)[item]
    sales = level * np.where(random.random(480) < 0.4, 1.3, 1)
    months = pd.date_range("2024-01-01", periods=24, freq="MS")[month]
    columns = {"sku": [f"K{at}" for at in item], "month": months, "actual": level * random.lognormal(0, 0.08, 480)}
    return pd.DataFrame(columns).assign(stat=level, sales=sales, consensus=(level + sales) / 2)


def test_each_step_is_set_against_the_one_before(plan):
    review = regscope.review(plan, predicted=MODELS, metric="mae", step=["naive", *MODELS]).to_dict()
    plan["naive"] = plan.groupby("sku").actual.shift()
    assert [(step["from"], step["model"]) for step in review["steps"]] == list(
        zip(["naive", *MODELS], MODELS, strict=False)
    )
    for step in review["steps"]:
        rows = plan.dropna(subset=step["from"])
        before, after = ((rows.actual - rows[step[end]]).abs() for end in ("from", "model"))
        changed = rows[step["from"]] != rows[step["model"]]
        assert (step["count"], step["changed"]) == (len(rows), changed.sum())
        assert (step["gap"], step["helped"]) == pytest.approx(
            ((before - after).mean(), (after < before)[changed].mean())
        )
        assert step["interval"][0] < step["gap"] < step["interval"][1]
    (harm,) = (notice["text"] for notice in review["notices"] if notice["code"] == "step_harms")
    assert harm.startswith("The step from stat to sales clearly does harm")


def test_a_step_that_changes_nothing_helps_no_row(plan):
    (step,) = regscope.review(plan.assign(sales=plan.stat), predicted=MODELS, step=MODELS[:2]).to_dict()["steps"]
    assert (step["gap"], step["changed"], step["helped"]) == (0, 0, None)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["stat", "ops"], "no model called 'ops'"),
        (["stat", "STAT"], "only one"),
        (["naive", "stat"], "no naive forecast"),
    ],
)
def test_what_cannot_be_a_step_is_refused(plan, steps, message):
    with pytest.raises(InputError, match=message):
        regscope.review(plan.drop(columns="month"), predicted=MODELS, step=steps)
