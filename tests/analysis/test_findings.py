"""The most important true thing comes first, and nothing false is said."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError
from tests.benchmarks import simulate_findings

RANDOM = np.random.default_rng(7)
P, NOISE = RANDOM.uniform(50, 150, 600), RANDOM.normal(0, 5, 600)


def printed(columns, **options):
    return regscope.review(pd.DataFrame(columns), **options).to_dict()


def notices(review):
    return {notice["code"]: notice for notice in review["notices"]}


def test_one_keying_error_leads_the_headline_with_the_score_without_it():
    actual = (P + NOISE) * np.where(np.arange(600) == 33, 10, 1)
    review = printed(
        {"id": [f"P{row}" for row in range(600)], "actual": actual, "a": P, "pred": P + 4}, predicted=["a", "pred"]
    )
    rest = np.sqrt(np.mean(np.delete(NOISE, 33) ** 2))
    assert review["headline"].split(". ")[0].count("P33 (row 34)") == 1 and f"is {rest:.2f}, not" in review["headline"]


def test_many_dominant_rows_are_a_check_and_not_a_stop():
    errors = RANDOM.normal(size=5_000) * np.where(np.arange(5_000) % 120 == 0, 18, 1)
    notice = notices(printed({"actual": np.resize(P, 5_000) + errors, "pred": np.resize(P, 5_000)}))["dominant_rows"]
    count = np.searchsorted(np.cumsum(np.sort(errors**2)[::-1]), np.sum(errors**2) / 2) + 1
    assert (
        notice["severity"] == "check"
        and notice["text"].startswith(f"{count} of the 5,000 rows")
        and "MAE" in notice["text"]
    )


def test_a_failed_requirement_leads():
    review = printed({"actual": P + NOISE, "pred_a": P, "pred_b": P + 9}, require="mae<=1")
    assert review["headline"].startswith("No model meets the requirement MAE ≤ 1")


def test_among_sparse_actuals_only_a_huge_event_stands_out():
    rate = RANDOM.uniform(0.03, 0.2, 4_000)
    claims = RANDOM.poisson(rate)
    claims[10] = 40
    review = printed({"exposure": rate * 5, "actual": claims, "pred": rate})
    assert review["models"]["pred"]["outliers"] == {"positive": [11], "negative": []}
    assert notices(review)["sparse_actuals"]["text"].startswith(f"{(claims == 0).mean():.0%} of the actuals are zero")
    assert not {"exposure_unused", "dominant_rows"} & set(notices(review))
    assert "exposure_unused" in notices(printed({"exposure": rate * 5, "actual": claims / (rate * 5), "pred": rate}))


def weekly_panel(broken):
    """32 items in 4 families, of which those in `broken` sell 40% of their forecast in the last 6 of 30 weeks."""
    random, (item, week) = np.random.default_rng(3), np.divmod(np.arange(960), 30)
    level = random.uniform(100, 300, 32)[item]
    return {
        "sku": [f"S{number}" for number in item],
        "family": np.array(["Tools", "Paint", "Garden", "Lamps"])[item % 4],
        "date": pd.date_range("2024-01-01", periods=30, freq="W-MON")[week],
        "actual": random.poisson(level * np.where(np.isin(item, broken) & (week >= 24), 0.4, 1)),
        "forecast": level * random.normal(1, 0.03, 960),
    }


def test_a_family_is_blamed_once_and_only_for_what_its_items_share():
    whole_family = repr(regscope.review(pd.DataFrame(weekly_panel(range(2, 32, 4)))))
    assert " ".join(whole_family.split()).count("where family is Garden") == 1
    assert "where sku is S2." in notices(printed(weekly_panel([2])))["drift"]["text"]
    assert "family" not in notices(printed(weekly_panel([2, 3, 5]))).get("drift", {"text": ""})["text"]


def test_means_known_only_with_hindsight_do_not_lead_a_forecast():
    review = printed(weekly_panel([]))
    assert notices(review)["pooled_groups"]["severity"] == "check" and review["headline"].startswith("forecast is off")


def test_a_weak_spot_says_how_the_range_does_there():
    region = np.resize(["East", "West", "North", "South"], 600)
    actual = P + NOISE * np.where(region == "West", 3, 0.8)
    review = printed({"region": region, "actual": actual, "pred": P, "pred_lower_90": P - 9, "pred_upper_90": P + 9})
    held = (abs(actual - P) <= 9)[region == "West"].mean()
    assert notices(review)["weak_spot"]["text"].endswith(f"There its 90% range holds only {held:.0%} of the actuals.")


def test_nothing_sold_against_a_large_forecast_is_an_outlier():
    forecast = RANDOM.lognormal(4.5, 0.9, 800)
    actual = np.where(np.arange(800) % 40 == 0, 0, forecast * RANDOM.lognormal(0, 0.45, 800)).round()
    flagged = printed({"actual": actual, "forecast": forecast})["models"]["forecast"]["outliers"]["negative"]
    assert set(np.flatnonzero((actual == 0) & (forecast > 30)) + 1) <= set(flagged) and len(flagged) <= 22


@pytest.mark.parametrize(
    ("actual", "code", "words"),
    [
        (P * 1.06 + NOISE / 2, "offset", "Multiplying it by 1.06"),
        (P - 6 + NOISE, "offset", "too high overall"),
        (100 + (P - 100) * 1.3 + NOISE, "miscalibrated", "too narrowly"),
        (P + (P - 100) ** 2 / 150 - 5.5 + NOISE, "miscalibrated", "A curve would"),
    ],
)
def test_calibration_names_the_simplest_fault(actual, code, words):
    said = notices(printed({"actual": actual, "pred": P}))
    assert said.keys() & {"offset", "miscalibrated"} == {code} and words in said[code]["text"]


def test_a_pocket_of_claims_is_told_by_its_totals():
    frame = simulate_findings.policies(np.random.default_rng(0), 2)
    review = regscope.review(frame, weight="exposure")
    spot = review.to_dict()["weak_spots"][0]
    rows = frame.iloc[regscope.review(frame, where=spot["where"]).result.dataset.rows - 1]
    excess = (rows.actual @ rows.exposure) / (rows.predicted @ rows.exposure) - 1
    assert spot["kind"] == "too_low" and f"the actuals total {excess:.0%} more" in spot["text"]


def test_nothing_circular_explains_the_errors():
    columns = {"actual": P + NOISE * 9, "pred": P, "z": NOISE / np.sqrt(P) * RANDOM.lognormal(0, 0.6, 600)}
    review = printed({**columns, "bet": np.where(NOISE > 0, "over", "under")})
    assert not review["weak_spots"] and "against_groups" not in review


def test_a_measurement_is_no_cluster_but_a_subject_is():
    area, subject = RANDOM.integers(40, 90, 600), np.arange(600) // 12
    assert printed({"m2": area, "actual": P + (area - 65) ** 2 / 30 + NOISE, "pred": P})["roles"]["cluster"] is None
    bias = RANDOM.normal(0, 6, 50)[subject]
    assert printed({"who": subject, "actual": P + bias + NOISE, "pred": P})["roles"]["cluster"] == "who"
    with_weights = {"ID": subject, "WT": RANDOM.integers(60, 80, 50)[subject], "actual": P + bias + NOISE, "pred": P}
    assert printed(with_weights)["roles"]["cluster"] == "ID"


HOURS = pd.date_range("2025-01-01", periods=600, freq="h")
LOAD = 100 + 30 * np.sin(np.arange(600) * np.pi / 12) + np.cumsum(NOISE) / 3


def test_hours_of_unknown_lead_are_set_against_the_day_before():
    review = printed({"time": HOURS, "actual": LOAD, "pred": LOAD + NOISE})
    assert review["against_naive"]["naive_scores"] == pytest.approx(np.sqrt(np.mean((LOAD[24:] - LOAD[:-24]) ** 2)))
    assert "the same time on the day before" in review["headline"]


def test_the_benchmark_is_the_files_own_or_the_harder_one_or_the_one_given():
    hourly = {"time": HOURS, "actual": LOAD, "pred": LOAD + NOISE, "persistence": LOAD + 2 * NOISE[::-1]}
    gap = np.sqrt(np.mean(NOISE**2))
    assert printed(hourly)["benchmark"] | {"interval": None} == {
        "name": "persistence",
        "model": "pred",
        "gap": pytest.approx(gap),
        "interval": None,
    }
    assert printed(hourly, benchmark="naive")["benchmark"]["name"] == "naive" and "benchmark" not in printed(
        hourly, benchmark="none"
    )
    returns = printed({"date": pd.date_range("2020-01-01", periods=600), "actual": NOISE, "pred": P / 1e4})
    assert returns["benchmark"]["name"] == "mean" and "naive" not in returns["headline"]
    with pytest.raises(InputError, match="no model called 'oracle'"):
        printed(hourly, benchmark="oracle")


def test_a_model_that_repeats_the_last_actual_is_called_naive():
    walk = np.cumsum(NOISE)
    assert "is_naive" in notices(
        printed({"date": pd.date_range("2020-01-01", periods=599), "actual": walk[1:], "pred": walk[:-1]})
    )


def test_a_recent_step_says_since_when_and_where():
    text = notices(regscope.review(simulate_findings.families(np.random.default_rng(0), 1.25)).to_dict())["drift"][
        "text"
    ]
    assert "Since month 2025-09-01" in text and "too high where family is F2" in text


@pytest.mark.parametrize("spread", [1, 2.2])
def test_the_group_that_a_range_fails_is_named(spread):
    zone, errors = np.tile(["rural", *["town"] * 5], 500), RANDOM.normal(size=3_000)
    errors *= np.where(zone == "rural", spread, 1)
    half, predicted = np.quantile(np.abs(errors), 0.9), np.resize(P, 3_000)
    bounds = {"pred_lo90": predicted - half, "pred_hi90": predicted + half}
    said = notices(printed({"zone": zone, "actual": predicted + errors, "pred": predicted, **bounds}))
    held = np.mean(np.abs(errors[zone == "rural"]) <= half)
    assert (
        f"only {held:.0%} of the actuals where zone is rural" in said["uneven_coverage"]["text"]
        if spread > 1
        else not said
    )


def test_the_text_is_short_and_fits_and_stars_no_noise(monkeypatch):
    monkeypatch.setenv("COLUMNS", "72")
    frame = pd.DataFrame({"actual": P, **{f"pred_{at}": P + np.roll(NOISE, at) * (1 + at) for at in range(3)}})
    short, whole = (str(regscope.review(frame, **options)).splitlines() for options in ({}, {"section": "all"}))
    assert len(short) <= 36 < len(whole) and max(map(len, short)) <= 72
    assert all(any(line.startswith(name) for line in short) for name in ("Baseline", "Positive", "Negative"))
    assert not any("*+" in line or "*−" in line for line in short)
