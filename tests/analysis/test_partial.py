"""Models that cover different rows."""

import numpy as np
import pandas as pd
import pytest

import regscope

RANDOM = np.random.default_rng(1)
ACTUAL = RANDOM.normal(100, 30, 240)
EASY = np.arange(240) < 20
FRAME = pd.DataFrame(
    {
        "id": [f"r{row}" for row in range(240)],
        "actual": ACTUAL,
        "pred_a": ACTUAL + RANDOM.normal(0, 1, 240) * np.where(EASY, 2, 8),
        "pred_b": ACTUAL + RANDOM.normal(0, 1, 240) * np.where(EASY, 1, 12),
        "pred_few": np.where(EASY, ACTUAL + RANDOM.normal(0, 0.2, 240), np.nan),
    }
)
MODELS = ["pred_a", "pred_b", "pred_few"]


def maes(frame):
    return {model: (frame.actual - frame[model]).abs().mean() for model in MODELS}


def as_long():
    return {"data": FRAME.melt(["id", "actual"], var_name="model", value_name="prediction").dropna()}


def as_joined():
    few, rest = FRAME[["id", "pred_few"]].dropna(), FRAME[["id", "pred_a", "pred_b"]]
    return {"data": few, "join": rest, "truth": FRAME[["id", "actual"]]}


@pytest.mark.parametrize("inputs", [{"data": FRAME}, as_long(), as_joined()], ids=["wide", "long", "joined"])
def test_a_sparse_model_neither_leads_nor_shrinks_the_review(inputs):
    review = regscope.review(**inputs, metric="mae", require="mae<=3")
    printed = review.to_dict()
    assert review.to_frame().mae.to_dict() == pytest.approx(maes(FRAME))
    assert (review.leader, printed["rows"]["scored"], review.meets_requirements) == ("pred_a", 240, False)
    partial, shared = printed["models"]["pred_few"]["partial"], maes(FRAME[EASY])
    assert (partial["count"], partial["gap"]) == (20, pytest.approx(shared["pred_few"] - shared["pred_a"]))
    assert partial["interval"][0] < partial["gap"] < partial["interval"][1] < 0
    assert "partial_models" in [notice["code"] for notice in printed["notices"]]


def test_common_rows_ranks_and_judges_them_all_there():
    review = regscope.review(FRAME, common_rows=True, require="mae<=3")
    assert review.to_frame().mae.to_dict() == pytest.approx(maes(FRAME[EASY])) and review.leader == "pred_few"
    assert review.to_dict()["models"]["pred_a"]["requirements"][0]["passes"]


@pytest.mark.parametrize(
    ("rows", "code"), [(235, None), (200, "rows_lost"), (180, "rows_lost"), (179, "partial_models")]
)
def test_the_limits(rows, code):
    printed = regscope.review(FRAME.assign(pred_few=FRAME.pred_a.head(rows) + 1)).to_dict()
    assert {notice["code"] for notice in printed["notices"]} & {"rows_lost", "partial_models"} == {code} - {None}
    assert printed["rows"]["scored"] == (240 if code == "partial_models" else rows)


def test_within_a_filter_that_it_covers_it_is_ranked():
    assert regscope.review(FRAME.assign(kind=np.where(EASY, "easy", "hard")), where="kind=easy").leader == "pred_few"


@pytest.mark.parametrize("suffix", ["html", "xlsx", "csv"])
def test_reports_have_it(tmp_path, suffix):
    path = regscope.review(FRAME).report(tmp_path / f"review.{suffix}")
    text = str(pd.read_excel(path, None, engine="openpyxl")) if suffix == "xlsx" else path.read_text(encoding="utf-8")
    assert "pred_few" in text
