"""Series, their steps and their scales, against pandas."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError
from tests.panels import KEY, backtest, finding, panel, reviewed, scaled, scaled_scores

CALENDARS = {
    "weeks": pd.date_range("2025-01-06", periods=30, freq="7D"),
    "month starts": pd.date_range("2023-01-01", periods=30, freq="MS"),
    "month ends": pd.date_range("2023-01-31", periods=30, freq="ME"),
    "quarters": pd.date_range("2015-03-31", periods=30, freq="QE"),
    "years": pd.date_range("1990-01-01", periods=30, freq="YS"),
    "working days": pd.bdate_range("2025-01-01", periods=30),
    "hours as clocks change": pd.date_range("2025-10-25 12:00", periods=30, freq="h", tz="Europe/Berlin"),
    "days as clocks change": pd.date_range("2025-10-15", periods=30, freq="D", tz="Europe/Berlin"),
    "irregular": pd.Timestamp("2025") + pd.to_timedelta(np.cumsum(np.arange(30) % 7 * 1013 + 900), "s"),
    "numbers": np.arange(30),
    "months as numbers": [year * 100 + month for year in (2023, 2024, 2025) for month in range(1, 13)],
    "weeks as numbers": [*range(202440, 202453), *range(202501, 202520)],
    "weeks as text": [f"{year}-W{week:02}" for year in (2024, 2025) for week in range(30, 45)],
}


@pytest.mark.parametrize("season", [1, 4])
@pytest.mark.parametrize("calendar", CALENDARS)
def test_each_series_has_its_own_scale(calendar, season):
    frame = panel(CALENDARS[calendar])
    found = reviewed(frame, season=season)
    assert found["roles"]["series"] == KEY
    assert scaled(found) == pytest.approx(scaled_scores(frame, season=season))


@pytest.mark.parametrize("season", [1, 4])
def test_a_change_is_never_taken_across_a_missing_time(season):
    frame = panel().iloc[25:]
    expected = scaled_scores(frame, lag=pd.Timedelta(weeks=season))
    assert scaled(reviewed(frame, season=season)) == pytest.approx(expected)


def test_the_series_is_the_fewest_columns_and_no_measurement():
    frame = panel(products=6)
    frame = frame.assign(
        row_id=np.arange(len(frame)),
        family=frame.sku.isin(["P0", "P1"]).map({True: "tea", False: "jam"}),
        visitors=np.random.default_rng(0).integers(0, 150, len(frame)),
    )
    assert reviewed(frame)["roles"]["series"] == KEY
    assert reviewed(frame.assign(unique_id=frame.sku + frame.store))["roles"]["series"] == ["unique_id"]
    assert reviewed(pd.concat([frame, frame[:1].assign(actual=1.0, visitors=999)]))["roles"]["series"] == KEY


def test_a_column_that_the_probe_misses_is_still_found():
    frame = panel(pd.date_range("2025-01-01", periods=9), products=6_000).sort_values(["store", "sku"])
    frame = frame[(frame.store == "S0") | ((frame.sku == "P7") & frame.date.between("2025-01-02", "2025-01-02"))]
    assert reviewed(frame)["roles"]["series"] == KEY


@pytest.mark.parametrize(
    "names", [{}, {"cutoff": "forecast_date"}, {"cutoff": "date", "date": "forecast_date"}, {"cutoff": "As of"}]
)
def test_overlapping_origins_count_each_time_once(names):
    frame = backtest()
    found = reviewed(frame.rename(columns=names), by="horizon")
    assert found["roles"]["origin"] == names.get("cutoff", "cutoff")
    assert list(found["models"]["forecast"]["segments"]) == ["1", "2", "3", "4"]
    assert scaled(found) == pytest.approx(scaled_scores(frame))


@pytest.mark.parametrize(
    ("name", "days"), [("horizon", 7), ("lag", 7), ("step", 7), ("horizon_days", 1), ("horizon", 0)]
)
def test_a_horizon_column_serves_for_the_origin(name, days):
    frame = backtest()
    spans = frame.date - frame.cutoff
    ahead = frame.assign(**{name: spans.dt.days // days if days else spans}).drop(columns="cutoff")
    given, worked_out = (reviewed(data, sum_to="date") for data in (ahead, frame))
    assert given["against_naive"]["naive_scores"] == pytest.approx(worked_out["against_naive"]["naive_scores"])
    assert given["summed"]["count"] == worked_out["summed"]["count"]


def test_a_suppliers_lead_time_is_no_horizon():
    frame = panel()
    assert "horizon" not in reviewed(frame.assign(lead_time=frame.sku.str[1].astype(int) + 2))["roles"]


def test_series_whose_times_never_coincide_keep_their_own_scales():
    frame = panel(stores=1)
    frame["date"] += pd.to_timedelta(frame.sku.str[1].astype(int), "h")
    assert scaled(reviewed(frame)) == pytest.approx(scaled_scores(frame))


def test_filters_and_exclusions_leave_the_scale_alone():
    frame = backtest()
    kept = frame[1:][frame.date[1:] >= "2025-05-01"]
    found = reviewed(frame, where="date>=2025-05-01", exclude=1)
    assert scaled(found) == pytest.approx(scaled_scores(kept, frame))


@pytest.mark.parametrize("door", ["history", "overlapping history", "truth", "split"])
def test_the_scale_comes_from_what_lies_before(door):
    frame = panel()
    early, late = frame[frame.date < "2025-06-01"], frame[frame.date >= "2025-06-01"]
    if door == "truth":
        found = reviewed(late.drop(columns="actual"), truth=frame.drop(columns="forecast"))
    elif door == "split":
        found = reviewed(frame.assign(split=np.where(frame.date < "2025-06-01", "train", "test")))
    else:
        found = reviewed(late, history=(early if door == "history" else frame).drop(columns="forecast"))
    assert scaled(found) == pytest.approx(scaled_scores(late, early))


def test_series_of_one_row_are_scaled_by_their_own_history():
    frame = panel()
    last = frame[(frame.date == frame.date.max()) & (frame.store == "S1")]
    found = reviewed(last, history=frame[frame.date < frame.date.max()])
    assert scaled(found) == pytest.approx(scaled_scores(last, frame[frame.date < frame.date.max()]))


def test_an_actual_with_no_prediction_still_counts_for_the_scale():
    frame = panel()
    frame.loc[frame.date < "2025-02-01", "forecast"] = np.nan
    assert scaled(reviewed(frame)) == pytest.approx(scaled_scores(frame.dropna(), frame))


def test_stacked_targets_have_scales_of_their_own():
    frame = panel()
    both = pd.concat([frame.assign(target="units"), panel(seed=5).assign(target="revenue")], ignore_index=True)
    assert scaled(reviewed(both, target="units")) == pytest.approx(scaled_scores(frame))


def test_a_series_with_no_scale_is_left_out_and_counted():
    frame = panel()
    frame.loc[(frame.sku == "P1") & (frame.store == "S0"), "actual"] = 4.0
    frame = pd.concat([frame, frame[:1].assign(sku="new")], ignore_index=True)
    found = reviewed(frame)
    assert scaled(found) == pytest.approx(scaled_scores(frame))
    assert "2 series with no scale (31 rows" in finding(found, "series_unscaled")


def test_odd_rows_are_named():
    frame = backtest()
    frame.loc[4, "cutoff"] = frame.date[4] + pd.Timedelta(weeks=2)
    frame.loc[8, "date"] = pd.NaT
    frame.loc[11, "actual"] += 5
    found = reviewed(frame)
    assert "row 5" in finding(found, "origin_after_time") and "row 9" in finding(found, "times_missing")
    assert "rows 12, 192, 372 and 552" in finding(found, "times_repeated")


def test_rows_that_nothing_tells_apart_are_no_series():
    found = reviewed(panel().drop(columns=KEY))
    assert "share a date" in found["models"]["forecast"]["undefined"]["mase"] and "against_naive" not in found
    with pytest.raises(InputError, match="share a sku and date"):
        reviewed(panel(), series="sku")


def test_a_history_that_does_not_fit_is_refused():
    frame = panel()
    with pytest.raises(InputError, match='no column "store"'):
        reviewed(frame, history=frame.drop(columns="store"))
    with pytest.raises(InputError, match="no earlier actual"):
        reviewed(frame, history=frame.assign(sku="other"))


def test_horizons_across_the_columns_follow_a_history_across_the_columns():
    random = np.random.default_rng(0)
    values, ids = random.normal(100, 9, (4, 16)), {"id": list("abcd")}
    forecasts, past = values[:, 10:] + random.normal(size=(4, 6)), values[:, :10].copy()
    past[0, 7:] = np.nan

    def across(numbers, letter):
        return pd.DataFrame(ids | {f"{letter}{at + 1}": column for at, column in enumerate(numbers.T)})

    found = reviewed(across(forecasts, "F"), truth=across(values[:, 10:], "F"), history=across(past, "V"), metric="mae")
    scales, latest = np.nanmean(abs(np.diff(past)), axis=1), np.array([past[0, 6], *past[1:, 9]])
    assert scaled(found)[0] == pytest.approx((abs(values[:, 10:] - forecasts) / scales[:, None]).mean())
    assert found["against_naive"]["naive_scores"] == pytest.approx(abs(values[:, 10:] - latest[:, None]).mean())


def test_origins_whose_day_and_month_are_in_doubt_stop_only_the_naive_forecast(tmp_path):
    frame = panel(pd.date_range("2024-02-01", periods=20, freq="MS"))
    dated = frame.assign(cutoff=frame.date - pd.DateOffset(months=1))
    dated.to_csv(path := tmp_path / "monthly.csv", index=False, date_format="%m/%d/%Y")
    found = reviewed(path)
    assert scaled(found) == pytest.approx(scaled_scores(frame))
    assert "against_naive" not in found and "cutoff" in finding(found, "dates_ambiguous")
    assert reviewed(path, day_first=False)["against_naive"]["rows"] == 6 * 19


def test_rows_with_no_time_do_not_make_a_series_of_a_column_that_tells_them_apart():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": pd.date_range("2025", periods=90), "weather": np.resize(["sun", "rain", "fog"], 90)})
    frame["actual"] = random.normal(100, 10, 90)
    frame["forecast"] = frame.actual + random.normal(0, 2, 90)
    frame.loc[[40, 41], "date"] = pd.NaT
    dated = frame.dropna().set_index("date").actual.asfreq("D")
    found = reviewed(frame, metric="mase")
    assert "worst_series" not in found
    expected = (frame.actual - frame.forecast).abs().mean() / dated.diff().abs().mean()
    assert regscope.review(frame, metric="mase").to_frame().mase.item() == pytest.approx(expected)
