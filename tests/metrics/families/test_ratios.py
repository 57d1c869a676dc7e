"""The ratio study, Gini and the relative errors, against their definitions on rows repeated by their weights."""

import numpy as np
import pandas as pd
import pytest

import regscope


def lorenz_gini(actual, key):
    steps = actual.groupby(key).agg(["size", "sum"]).cumsum()
    rows, amounts = (np.append(0, steps[name] / steps[name].iloc[-1]) for name in ("size", "sum"))
    return 1 - 2 * np.trapezoid(amounts, rows)


def by_definition(actual, predicted):
    ratio, error = predicted / actual, actual - predicted
    median = ratio.median()
    return {
        "accuracy": 1 - error.abs().sum() / actual.sum(),
        "mdape": (error.abs() / actual).median(),
        "cv_rmse": (error**2).mean() ** 0.5 / actual.mean(),
        "median_ratio": median,
        "cod": 100 * (ratio - median).abs().mean() / median,
        "prd": ratio.mean() / np.average(ratio, weights=actual),
        "prb": np.polyfit(np.log2((predicted / median + actual) / 2), ratio / median - 1, 1)[0],
        "gini": lorenz_gini(actual, predicted) / lorenz_gini(actual, actual),
    }


@pytest.mark.parametrize("heaviest", [1, 4])
@pytest.mark.parametrize("seed", range(3))
def test_values_follow_the_definitions_and_lie_within_their_intervals(seed, heaviest):
    random = np.random.default_rng(seed)
    actual = random.lognormal(5, 0.5, 150).round()
    frame = pd.DataFrame({"actual": actual, "pred": (actual * random.lognormal(0, 0.15, 150)).round(-1)})
    frame["w"] = random.integers(1, heaviest + 1, 150)
    repeated = frame.loc[frame.index.repeat(frame.w)].reset_index(drop=True)
    expected = by_definition(repeated.actual, repeated.pred)
    model = regscope.review(frame, weight="w", also=list(expected)).to_dict()["models"]["pred"]
    assert {key: model["metrics"][key] for key in expected} == pytest.approx(expected)
    assert all(model["intervals"][key][0] < value < model["intervals"][key][1] for key, value in expected.items())


def test_the_median_ratio_nearest_one_leads_and_a_ratio_needs_positive_actuals():
    actual = np.random.default_rng(0).uniform(50, 150, 60)
    frame = pd.DataFrame({"actual": actual, "pred_a": actual * 0.8, "pred_b": actual * 1.05, "pred_c": actual * 1.3})
    assert regscope.review(frame, metric="median_ratio").leader == "pred_b"
    frame.loc[3, "actual"] = 0
    assert (
        "needs actuals above 0" in regscope.review(frame, also="cod").to_dict()["models"]["pred_a"]["undefined"]["cod"]
    )
