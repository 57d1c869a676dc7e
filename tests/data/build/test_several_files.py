"""Several files as more rows or as models, and lookup tables, against pandas."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError


def month(number, seed=0):
    random = np.random.default_rng([seed, number])
    actual = random.lognormal(4, 0.6, 30).round(1)
    columns = {"sku": [f"K{item}" for item in range(30)], "month": f"2026-{number:02}-01", "actual": actual}
    return pd.DataFrame({**columns, "forecast": (actual * random.lognormal(0, 0.2, 30)).round(1)})


def written(folder, **frames):
    folder.mkdir(exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return folder


def mae(frame, model="forecast"):
    return pytest.approx((frame.actual - frame[model]).abs().mean())


def codes(review):
    return [notice["code"] for notice in review.to_dict()["notices"]]


@pytest.mark.parametrize("seed", range(4))
def test_a_folder_scores_as_its_files_would_in_one(tmp_path, seed):
    months = [month(number, seed) for number in (1, 2, 3)]
    shuffled = {
        f"m{at}": frame.sample(frac=1, random_state=at).sample(frac=1, axis=1) for at, frame in enumerate(months)
    }
    review = regscope.review(written(tmp_path / "months", **shuffled), by="file")
    assert review.to_frame().mae["forecast"] == mae(pd.concat(months))
    assert review.to_dict()["models"]["forecast"]["segments"]["m1.csv"]["metrics"]["mae"] == mae(months[1])


def test_a_repeated_row_counts_once_and_the_later_file_wins(tmp_path):
    revised = month(1).assign(actual=lambda frame: frame.actual + (frame.sku == "K3") * 50)
    whole = pd.concat([revised, month(2)])
    review = regscope.review(written(tmp_path / "months", a=month(1), b=whole))
    assert review.to_frame().mae["forecast"] == mae(whole) and "files_differ" in codes(review)
    every = regscope.review(tmp_path / "months", files_as="separate")
    assert every.to_frame().mae["forecast"] == mae(pd.concat([month(1), whole]))


def test_the_same_rows_with_other_predictions_are_models(tmp_path):
    other = month(1).assign(forecast=lambda frame: frame.forecast * 1.1)
    scores = regscope.review(written(tmp_path / "runs", ets=month(1), arima=other[::-1])).to_frame().mae
    assert scores.to_dict() == {"ets": mae(month(1)), "arima": mae(other)}


def test_a_rows_number_says_its_file(tmp_path):
    review = regscope.review(written(tmp_path / "months", a=month(1), b=month(2)), exclude=[2005])
    assert review.to_frame().mae["forecast"] == mae(pd.concat([month(1), month(2).drop(index=3)]))


def test_a_file_with_other_columns_is_named(tmp_path):
    with pytest.raises(InputError, match=r"b\.csv cannot be appended to a\.csv: it has sold, and lacks actual"):
        regscope.review(written(tmp_path / "months", a=month(1), b=month(2).rename(columns={"actual": "sold"})))


ITEMS = pd.DataFrame({"sku": [f"K{item}" for item in range(28, -1, -1)], "family": list("ab" * 15)[:29], "price": 2.5})


def test_a_lookup_adds_columns_and_neither_models_nor_gaps():
    rows = pd.concat([month(1), month(2)])
    review = regscope.review(rows, lookup=ITEMS.assign(prediction=1.0), by="family")
    assert review.to_frame().mae.to_dict() == {"forecast": mae(rows)} and "lookup_unmatched" in codes(review)
    segments, merged = review.to_dict()["models"]["forecast"]["segments"], rows.merge(ITEMS)
    assert segments["a"]["metrics"]["mae"] == mae(merged[merged.family == "a"])


def test_a_lookup_may_repeat_itself_but_not_contradict_itself():
    assert regscope.review(month(1), lookup=pd.concat([ITEMS, ITEMS])).leader == "forecast"
    with pytest.raises(InputError, match='gives sku "K28" more than one price'):
        regscope.review(month(1), lookup=pd.concat([ITEMS, ITEMS.head(1).assign(price=3)]))


def test_a_lookups_key_is_found_by_its_labels_or_named():
    items = ITEMS.rename(columns={"sku": "article"})
    for options in ({}, {"lookup_key": "sku=article"}):
        review = regscope.review(month(1), lookup=items, where="family=b", **options)
        assert review.to_frame().mae["forecast"] == mae(month(1).merge(ITEMS).query("family == 'b'"))


def test_a_joined_file_of_features_never_replaces_the_models():
    rows = (
        month(1)
        .drop(columns="month")
        .rename(columns={"forecast": "stat"})
        .assign(planner=lambda frame: frame.stat + 1, vendor=lambda frame: frame.stat - 2)
    )
    features = pd.DataFrame({"sku": rows.sku, "shelf": np.arange(30) % 7 + 900, "depth": np.arange(30) % 4 / 100})
    with pytest.raises(InputError, match="--lookup"):
        regscope.review(rows, join=features)
    assert set(regscope.review(rows, lookup=features).to_frame().index) == {"stat", "planner", "vendor"}


def test_codes_that_lost_their_zeros_are_the_same_items_and_a_second_download_wins(tmp_path):
    first, second = (month(number).assign(sku=[f"{item:05}" for item in range(30)]) for number in (1, 2))
    resaved = second.assign(sku=range(30), forecast=second.forecast + (second.sku == "00003"))
    folder = written(tmp_path / "months", jan=first, **{"later": second, "later (1)": resaved})
    assert regscope.review(folder, files_as="rows").to_frame().mae["forecast"] == mae(pd.concat([first, resaved]))


def test_a_folder_may_hold_its_truth_and_few_predictions_are_said(tmp_path):
    rows = month(1).drop(columns="month")
    folder = written(tmp_path / "runs", model=rows[["sku", "forecast"]].head(9), truth=rows[["sku", "actual"]])
    review = regscope.review(folder, truth=folder / "truth.csv")
    assert review.to_frame().mae.item() == mae(rows.head(9)) and "actuals_unpredicted" in codes(review)
