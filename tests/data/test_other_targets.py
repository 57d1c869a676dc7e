import numpy as np
import pandas as pd
import pytest

import regscope


def wide():
    random, columns = np.random.default_rng(0), {"id": np.arange(40), "site": ["a", "b"] * 20}
    for name in ("ph", "clay", "sand"):
        columns[f"{name}_true"] = np.where(random.random(40) < 0.1, np.nan, random.normal(50, 9, 40))
        columns[f"{name}_pred"] = np.nan_to_num(columns[f"{name}_true"], nan=50) + random.normal(0, 2, 40)
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("options", "query"),
    [({}, "id >= 0"), ({"where": "site=a"}, "site == 'a'"), ({"where": "sand_pred>48"}, "sand_pred > 48")],
)
def test_each_target_is_scored_on_its_own_rows(options, query):
    frame = wide()
    targets = regscope.review(frame, actual="ph_true", **options).to_dict()["targets"]
    rows = frame.query(query)
    for name in ("ph", "clay", "sand"):
        errors = (rows[f"{name}_true"] - rows[f"{name}_pred"]).abs()
        assert targets[f"{name}_true"]["models"][f"{name}_pred"]["mae"] == pytest.approx(errors.mean())


def test_a_review_that_is_finished_later_is_of_the_frame_as_it_was():
    frame = wide()
    expected, review = regscope.review(frame, actual="ph_true").to_dict(), regscope.review(frame, actual="ph_true")
    frame.loc[:, ["ph_true", "clay_pred", "id"]] = 0
    frame.loc[:, "site"] = "c"
    assert review.to_dict() == expected
