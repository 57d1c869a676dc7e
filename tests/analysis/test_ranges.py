"""Ranges, against formulas written out plainly and against numerical integration."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import regscope
from tests.panels import finding

RANGE_METRICS = ["coverage", "width", "interval_score", "quantile_loss", "wis", "crps"]


def frame(rows=400, seed=1, **spreads):
    """Each model claims its spread, where 1 is honest."""
    random = np.random.default_rng(seed)
    centre, sd = random.normal(100, 20, rows), random.uniform(2, 8, rows)
    data = pd.DataFrame({"actual": centre + sd * random.normal(size=rows), "w": random.integers(0, 4, rows)})
    for name, spread in (spreads or {"pred": 1}).items():
        data[name] = centre
        for level in (80, 95):
            half = stats.norm.ppf(0.5 + level / 200) * sd * spread
            data[f"{name}-lo-{level}"], data[f"{name}-hi-{level}"] = centre - half, centre + half
    return data


def review(data, **options):
    return regscope.review(data, **options).to_dict()


def pinball(actual, quantile, at):
    return np.where(actual >= quantile, at * (actual - quantile), (1 - at) * (quantile - actual))


@pytest.mark.parametrize("weight", [None, "w"])
def test_every_figure_follows_its_definition(weight):
    data = frame(pred=0.7)
    data.loc[:4, "pred-lo-80"] = np.nan
    data.loc[10:12, ["pred-lo-80", "pred-hi-80"]] = data.loc[10:12, ["pred-hi-80", "pred-lo-80"]].to_numpy()
    found = review(data, weight=weight, also=RANGE_METRICS, quantile=0.9)
    model, rows = found["models"]["pred"], data.dropna()
    y, low, high = rows.actual, rows["pred-lo-80"], rows["pred-hi-80"]

    def mean(values, of=rows):
        return np.average(values, weights=of.w if weight else None)

    score = mean(high - low + 10 * (low - y).clip(0) + 10 * (y - high).clip(0))
    expected = {"coverage": mean(y.between(low, high)), "width": mean(high - low), "score": score}
    own = model["ranges"]["80"]
    assert {key: own[key] for key in expected} == pytest.approx(expected)
    assert (found["rows"]["scored"], own["count"], own["crossed_rows"]) == (400, 395, [11, 12, 13])
    assert [model["metrics"][key] for key in RANGE_METRICS[:3]] == pytest.approx(list(expected.values()))
    columns = {0.025: "pred-lo-95", 0.1: "pred-lo-80", 0.9: "pred-hi-80", 0.975: "pred-hi-95"}
    losses = [mean(pinball(y, rows[name], at)) for at, name in columns.items()]
    assert model["metrics"]["wis"] == pytest.approx(2 * np.mean(losses))
    upper = mean(pinball(data.actual, data["pred-hi-80"], 0.9), data)
    assert model["metrics"]["quantile_loss"] == pytest.approx(upper)
    assert model["quantiles"]["0.9"] == pytest.approx(
        {"share": mean(data.actual <= data["pred-hi-80"], data), "pinball": upper}
    )


def test_crps_is_the_integral_and_a_negative_deviation_is_a_gap():
    data = frame(12)[["actual", "pred"]].assign(pred_std=[0, -1, *np.linspace(1, 9, 10)])
    found = review(data, also="crps")

    def crps(y, mean, sd):
        below = integrate.quad(
            lambda x: stats.norm.cdf(x, mean, sd) ** 2, y - 200, y, points=[mean - sd] if mean - sd < y else None
        )
        return below[0] + integrate.quad(lambda x: stats.norm.sf(x, mean, sd) ** 2, y, y + 200)[0]

    expected = [abs(data.actual[0] - data.pred[0]), *(crps(*row) for row in data[2:].to_numpy())]
    assert found["models"]["pred"]["metrics"]["crps"] == pytest.approx(np.mean(expected), rel=1e-6)
    assert "row 2" in finding(found, "negative_sd") and found["models"]["pred"]["ranges"]["95"]["count"] == 11


@pytest.mark.parametrize(("spread", "verdict"), [(0.6, "too_narrow"), (1, "consistent"), (1.6, "too_wide")])
def test_the_verdict_and_the_widening_that_would_keep_the_promise(spread, verdict):
    data = frame(pred=spread)
    found = review(data)
    own = found["models"]["pred"]["ranges"]["80"]
    assert own["verdict"] == verdict and bool(finding(found, f"ranges_{verdict}")) == (spread != 1)
    reach = (data.actual - data.pred).abs() / (data["pred-hi-80"] - data.pred)
    assert (reach <= own["widening"] * 1.000001).mean() == 0.8


@pytest.mark.parametrize("rows", [400, 70_000])
def test_the_widening_heeds_weights_and_passes_over_gaps(rows):
    data = frame(rows, pred=0.6)
    data.loc[::7, "pred-lo-80"], data.loc[3, "pred-hi-80"] = np.nan, np.inf
    known = data[np.isfinite(data["pred-lo-80"] + data["pred-hi-80"])]
    reach = ((known.actual - known.pred).abs() / (known["pred-hi-80"] - known.pred)).repeat(known.w)
    found = review(data, weight="w")["models"]["pred"]["ranges"]["80"]["widening"]
    assert found == pytest.approx(np.quantile(reach, 0.8, method="inverted_cdf"), rel=1e-9)


def test_ties_at_a_bound_never_make_a_range_too_wide():
    means = np.random.default_rng(0).uniform(0.2, 2, 3_000)
    low, high = stats.poisson.ppf([[0.1], [0.9]], means)
    data = pd.DataFrame(
        {"actual": stats.poisson.rvs(means, random_state=0), "pred": means, "pred_lo80": low, "pred_hi80": high}
    )
    own = review(data)["models"]["pred"]["ranges"]["80"]
    assert own["coverage"] > 0.9 and own["verdict"] == "consistent"


def test_wis_ranks_models_of_one_prediction_and_its_deciding_rows_are_exact():
    data = frame(pred_a=1, pred_b=0.4).assign(pred_c=lambda own: own.pred_a + 1)
    data.loc[:19, "pred_b-lo-80"] = np.nan
    found = review(data, metric="wis", require="coverage>=75%")
    compared = found["comparison"]
    assert (compared["leader"], compared["verdict"], compared["deciding_rows"]["exact"]) == ("pred_a", "clear", True)
    assert found["models"]["pred_a"]["metrics"]["wis"] == pytest.approx(
        review(data[20:], also="wis")["models"]["pred_a"]["metrics"]["wis"]
    )
    assert [found["models"][name]["requirements"][0]["passes"] for name in ("pred_a", "pred_b", "pred_c")] == [
        True,
        False,
        False,
    ]
    rows = compared["deciding_rows"]["rows"]
    assert review(data, metric="wis", exclude=rows)["comparison"]["leader"] == "pred_b"


def test_filters_segments_and_scenarios_score_the_right_rows():
    data = frame()
    found = review(data, also="wis", where="w>=1", by="w", exclude=int(data.index[data.w == 2][0]) + 1, shift=50)[
        "models"
    ]["pred"]

    def wis(rows):
        return pytest.approx(review(rows, also="wis")["models"]["pred"]["metrics"]["wis"])

    kept = data[data.w >= 1].drop(data.index[data.w == 2][0])
    assert found["metrics"]["wis"] == wis(kept) and found["segments"]["2"]["metrics"]["wis"] == wis(kept[kept.w == 2])
    moved = review(data, also="wis", shift=50)["models"]["pred"]["scenarios"]["positive"]["wis"]
    assert moved == wis(data.assign(actual=data.actual + 50 * (data.index % 15 == 0)))


def test_a_correction_carries_the_bounds_with_it():
    data = frame()
    logged = data.assign(**{name: np.log(data[name]) for name in data if name.startswith("pred")})
    expected, found = (
        own["models"]["pred"]["ranges"]["80"] for own in (review(data), review(logged, correct="pred=exp"))
    )
    assert (found["coverage"], found["width"]) == pytest.approx((expected["coverage"], expected["width"]))


def test_a_file_with_no_ranges_says_nothing_of_them():
    found = regscope.review(frame()[["actual", "pred"]])
    assert "ranges" not in found.to_dict()["models"]["pred"] and "overage" not in str(found)
    assert "wis" not in found.result.offered
