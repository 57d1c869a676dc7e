"""A date in several columns gives the review that one column of dates gives."""

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope import InputError
from regscope.analysis.forecasts.totals import TOTALS
from regscope.data.values.split_dates import joined_seconds
from tests.data.reviewing import dataset_of

MONTHS = pd.date_range("2022-03-01", periods=30, freq="MS")
SPLITS = {
    "months": (MONTHS, lambda at: {"Year": at.year, "Month": at.month}),
    "names": (MONTHS, lambda at: {"Jahr": at.year, "Monat": at.strftime("%b")}),
    "padded": (MONTHS, lambda at: {"year": at.year, "month": at.strftime("%m")}),
    "quarters": (
        pd.date_range("2015-04-01", periods=30, freq="QS"),
        lambda at: {"Year": at.year, "Qtr": [f"Q{quarter}" for quarter in at.quarter]},
    ),
    "weeks": (
        pd.date_range("2020-10-05", periods=30, freq="7D"),
        lambda at: {name: at.isocalendar()[name].to_numpy(int) for name in ("year", "week")},
    ),
    "hours": (
        pd.date_range("2024-02-29 09:00", periods=30, freq="h"),
        lambda at: {"Year": at.year, "Mon": at.month, "Day": at.day, "Hour": at.hour},
    ),
}


def panel(times):
    random, rows = np.random.default_rng(0), 3 * len(times)
    actual = 100 + random.normal(size=rows).cumsum() * 4
    values = {"actual": actual, **{f"forecast_{name}": actual + random.normal(0, 3, rows) for name in "ab"}}
    return pd.DataFrame({"store": np.repeat(["N", "S", "W"], len(times)), "date": np.tile(times, 3), **values})


def split_up(frame, split):
    return frame.drop(columns="date").assign(**split(pd.DatetimeIndex(frame.date)))


def scores(frame, **options):
    found = regscope.review(frame, metric="mase", **options).to_dict()
    assert found["roles"]["series"] == ["store"]
    return [(model["metrics"]["mase"], *model["intervals"]["mase"]) for model in found["models"].values()]


@pytest.mark.parametrize("name", SPLITS)
def test_it_is_guessed_as_the_order_of_a_shuffled_panel(name):
    times, split = SPLITS[name]
    frame = panel(times).sample(frac=1, random_state=0)
    assert scores(split_up(frame, split)) == scores(frame)
    dataset = dataset_of(split_up(frame, split).to_csv(index=False))
    assert dataset.numbers(dataset.roles.order).tolist() == [time.timestamp() for time in frame.date]


@pytest.mark.parametrize("option", ["history", "truth"])
def test_earlier_actuals_in_another_file_set_the_scales(option):
    frame, split = panel(MONTHS), SPLITS["names"][1]
    is_late = frame.date == MONTHS[-1] if option == "history" else frame.date > MONTHS[19]
    other = frame.loc[~is_late | (option == "truth"), ["store", "date", "actual"]]
    main = frame[is_late].drop(columns=["actual"] * (option == "truth"))
    keys = [{"key": ["store", *time]} if option == "truth" else {} for time in (["Jahr", "Monat"], ["date"])]
    found = scores(split_up(main, split), **{option: split_up(other, split)}, **keys[0])
    assert found == scores(main, **{option: other}, **keys[1])


def test_a_date_on_which_forecasts_were_made_is_their_origin_and_not_their_time():
    frame = panel(MONTHS)
    frame = pd.concat([frame.assign(forecast_date=frame.date - pd.DateOffset(months=ahead)) for ahead in (1, 2)])
    split = split_up(frame, SPLITS["months"][1])
    assert dataset_of(split).roles.origin == "forecast_date"
    assert scores(split) == scores(frame)


def test_a_long_layout_a_filter_and_totals_take_it():
    frame = panel(MONTHS)
    long = split_up(frame.melt(["store", "date", "actual"], var_name="model", value_name="pred"), SPLITS["months"][1])
    assert scores(long, where="date(year, month)>=2023-06") == scores(frame, where="date>=2023-06")
    ours, theirs = (
        regscope.review(own, sum_to=f"quarter({time})").result[TOTALS]
        for own, time in ((long, "date(Year,Month)"), (frame, "date"))
    )
    assert (ours.count, ours.scores) == (11, theirs.scores)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: {"Month": frame.Month - 1},
        lambda frame: {"Year": frame.Year - 2000},
        lambda frame: {"Year": frame.Year + (frame.Month >= 3)},
        lambda frame: {"Day": frame.index % 7 + 1},
        lambda frame: {"Week": frame.index % 4 + 1},
        lambda frame: {"Hour": frame.index % 24},
        lambda frame: {"day_of_year": frame.index},
        lambda frame: {"Year": frame.Year.where(frame.Month == 1)},
        lambda frame: {"cutoff": frame.Month - 1},
        lambda frame: {"store": frame.store.map({"N": "Mon", "S": "Tue", "W": "Wed"})},
        lambda frame: {"store": "N", "HE": frame.index // 30},
        lambda frame: {"store": "N"},
    ],
    ids=[
        "months from 0",
        "short years",
        "fiscal years",
        "weekdays",
        "weeks of the month",
        "no day",
        "a finer time",
        "a year given once",
        "a numeric origin",
        "named weekdays",
        "a number for a series",
        "no series",
    ],
)
def test_it_is_not_guessed_where_it_may_be_wrong(change):
    frame = split_up(panel(MONTHS), SPLITS["months"][1])
    assert dataset_of(frame.assign(**change(frame))).roles.order == ""


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("start", "count", "step", "part"),
    [
        ("2021-01", 48, "MS", "month"),
        ("2021-04", 12, "MS", "month"),
        ("2015-04", 40, "QS", "quarter"),
        ("2021-06-06", 100, "7D", "week"),
        ("2024-06-03", 100, "7D", "week"),
    ],
)
def test_a_year_that_is_not_that_of_its_parts_is_noticed(start, count, step, part, direction):
    frame = panel(pd.date_range(start, periods=count, freq=step))[::direction]
    at = frame.pop("date").dt
    if part == "week":
        frame["week"], right, wrong = at.isocalendar().week, at.isocalendar().year, at.year
    else:
        frame[part], right, wrong = getattr(at, part), at.year, at.year + (at.month >= 4)
    assert dataset_of(frame.assign(year=right)).roles.order == f"date(year, {part})"
    assert dataset_of(frame.assign(year=wrong)).roles.order == ""


def test_a_row_with_a_gap_has_no_time():
    frame = split_up(panel(MONTHS), SPLITS["months"][1])
    dataset = dataset_of(frame.assign(Month=frame.Month.where(frame.index != 4)))
    assert np.flatnonzero(np.isnan(dataset.numbers(dataset.roles.order))).tolist() == [4]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("date(Month, Year)", "is no date in row 1 of in.csv, which has 3, 2022"),
        ("date(Year, Week, Month)", "is no date"),
    ],
)
def test_parts_that_make_no_date_are_refused(order, message):
    frame = split_up(panel(MONTHS), SPLITS["months"][1]).assign(Week=1)
    with pytest.raises(InputError, match=message):
        dataset_of(frame, order=order)


def test_only_real_days_and_iso_weeks_are_dates():
    years, months, days = (own.ravel() for own in np.meshgrid(np.arange(1890.0, 2030), range(14), range(33)))
    expected = pd.to_datetime([*map("{:.0f}-{}-{}".format, years, months, days)], format="%Y-%m-%d", errors="coerce")
    np.testing.assert_array_equal(
        joined_seconds("month", [years, months, days]), (expected - pd.Timestamp(0)).total_seconds()
    )
    mondays = pd.date_range("1950-01-02", "2040-01-01", freq="7D")
    weeks = [mondays.isocalendar()[part].to_numpy(float) for part in ("year", "week")]
    assert joined_seconds("week", weeks).tolist() == [monday.timestamp() for monday in mondays]
    assert np.isnan(joined_seconds("week", [np.array([2021.0]), np.array([53.0])])).all()
