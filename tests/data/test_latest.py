"""A filter on the last few times."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError


def months(count, unseen=2):
    """Two items. The last months have a forecast and no actual yet."""
    times = pd.date_range("2024-01-01", periods=count + unseen, freq="MS").repeat(2)
    random = np.random.default_rng(0)
    actual = np.where(np.arange(len(times)) < 2 * count, random.normal(100, 9, len(times)), np.nan)
    frame = pd.DataFrame({"sku": ["a", "b"] * (count + unseen), "month": times, "actual": actual})
    return frame.assign(forecast=random.normal(100, 9, len(times))).sample(frac=1, random_state=1, ignore_index=True)


@pytest.mark.parametrize(
    ("where", "first", "told"),
    [
        ("month=last 3", "2024-09-01", "month is among the last 3 (from 2024-09-01)"),
        ("month = Last", "2024-11-01", "month is the latest (2024-11-01)"),
        ("quarter(month)=last 2", "2024-07-01", "(from 2024Q3)"),
        ("month=last 99", "2024-01-01", "(from 2024-01-01)"),
    ],
)
def test_it_keeps_the_last_times_that_have_actuals(where, first, told):
    frame = months(11)
    kept, review = frame[frame.month >= first].dropna(), regscope.review(frame, where=where).to_dict()
    assert review["rows"]["scored"] == len(kept) and told in review["headline"]
    assert review["models"]["forecast"]["metrics"]["mae"] == pytest.approx((kept.actual - kept.forecast).abs().mean())


def test_a_saved_filter_rolls_on(tmp_path):
    months(11).to_csv(file := tmp_path / "sales.csv", index=False)
    regscope.review(file, where="month=last 2").report(project := tmp_path / "sales.regscope")
    months(12).to_csv(file, index=False)
    assert "(from 2024-11-01)" in regscope.review(project).to_dict()["headline"]


def test_text_is_matched_as_it_stands_and_none_is_refused():
    frame = months(11).assign(sku=lambda rows: rows.sku.replace("a", "last 2"))
    assert regscope.review(frame, where="sku=last 2").to_dict()["rows"]["scored"] == 11
    with pytest.raises(InputError, match="Give 1 or more"):
        regscope.review(frame, where="month=last 0")
