"""Quantiles given as rows, and forecasts that share a row of the truth."""

import pytest

from regscope.base.errors import InputError
from regscope.data.readers.load import read_table
from regscope.data.source import Inputs, Roles
from tests.data.reviewing import built, shaped
from tests.data.test_reshaping import opened, source


def long(levels=("0.1", "0.5", "0.9"), header="id,actual,quantile,predicted", count=6):
    rows = [f"r{i},{10 * i},{level},{10 * i + step}" for i in range(1, count + 1) for step, level in enumerate(levels)]
    return "\n".join([header, *rows, ""])


def gathered(text, **reading):
    return shaped(Inputs(source(text, **reading)))[0]


def ledger(dataset):
    return {entry.reason: entry.rows.tolist() for entry in dataset.ledger}


@pytest.mark.parametrize(
    ("levels", "column"),
    [
        (("0.10000000000000001", "0.5", "0.9"), "quantile"),
        (("0.1", "0.5", "0.9"), "quantile_level"),
        (("0.1", "0.5", "0.9"), ".quantile_levels"),
        (("10", "50", "90"), "percentile"),
        (("P10", "P50", "P90"), "quantile"),
        (("10%", "50%", "90%"), "quantile"),
    ],
)
def test_each_level_becomes_a_column(levels, column):
    table = gathered(long(levels, f"id,observed,{column},predicted"))
    first = {name: cells.values()[0] for name, cells in table.cells.items() if name != "id"}
    assert first == {"observed": 10, "predicted": 11, "predicted q0.1": 10, "predicted q0.5": 11, "predicted q0.9": 12}
    assert table.count == 6


def test_any_row_of_a_forecast_finds_it():
    dataset = opened(source(long()))
    assert dataset.rows.tolist() == [2, 5, 8, 11, 14, 17]
    assert dataset.observations([2, 4, 6, 19]).tolist() == [0, 0, 1, 5]


def test_faulty_rows_are_named_in_the_ledger():
    dataset = opened(source(long() + "r1,10,0.10,99\nr2,21,0.25,20\nr3,30,1.5,7\nr4,40,0.5,41\nr5,50,high,1\n"))
    assert dataset.actual.tolist() == [30, 40, 50, 60]
    assert ledger(dataset) == {
        "the forecast gives one level twice, with different values": [2, 3, 4, 20],
        "actual differs between the forecast's rows": [5, 6, 7, 21],
        "the quantile level is outside 0 to 1": [22],
        "another row gives the same level of the forecast": [23],
        "quantile holds no quantile level": [24],
    }


def test_quantiles_with_no_point_forecast_are_refused():
    with pytest.raises(InputError, match="no point forecast"):
        gathered(long(("0.1", "0.9")))


def test_forecasts_with_no_id_and_the_same_actual_are_paired_in_order():
    rows = [f"{i // 2},{level},{i + step}" for step, level in enumerate((0.1, 0.5, 0.9)) for i in range(8)]
    table = gathered("\n".join(["actual,quantile,predicted", *rows]))
    assert table.cells["predicted q0.9"].values().tolist() == list(range(2, 10))


@pytest.mark.parametrize(
    "text",
    [
        "id,quantile,actual,predicted\n" + "".join(f"r{i},{i % 4 * 0.25},{i % 3},{i}\n" for i in range(24)),
        "percentile,actual,predicted\n" + "".join(f"{i % 4 * 25},{i * 1.5},{i}\n" for i in range(24)),
        "region,percentile,actual,predicted\n" + "".join(f"r{i // 4},{i % 4 * 25},{i * 1.5},{i}\n" for i in range(24)),
        "sku,type,q,actual,predicted\n" + "".join(f"s{i // 4},point,{i % 4 + 1},5,{i}\n" for i in range(24)),
    ],
)
def test_look_alikes_are_left_alone(text):
    table = read_table(source(text))
    assert shaped(Inputs(table.source))[0].numbering is None


def test_as_is_turns_it_off():
    assert gathered(long(), reshape=False).count == 18


WEEKS = ["2024-01-06", "2024-01-13", "2024-01-20", "2024-01-27"]
FORECASTS = [(origin, ahead, place) for origin in (0, 1) for ahead in (1, 2) for place in (1, 2)]
ACTUALS = [100 * place + origin + ahead for origin, ahead, place in FORECASTS]


def truth(header, more=""):
    rows = [f"{week},{place},{100 * place + turn}{more}" for turn, week in enumerate(WEEKS) for place in (1, 2)]
    return source("\n".join([header, *rows]), "truth.csv")


@pytest.mark.parametrize(
    ("header", "more"),
    [
        ("date,location,value", ""),
        ("date,location,observation,target", ",wk inc flu hosp"),
        ("target_end_date,location,oracle_value,output_type,output_type_id", ",quantile,NA"),
    ],
)
def test_a_hubverse_file_opens_with_its_truth_alone(header, more):
    stated = {
        "a": ["mean,NA,105", "median,NA,106", "quantile,0.1,90", "pmf,large,0.3"],
        "b": ["quantile,0.25,95", "quantile,0.5,107"],
    }
    rows = [
        f"{model},{WEEKS[origin]},wk inc flu hosp,{ahead},{place},{WEEKS[origin + ahead]},{line}"
        for model, lines in stated.items()
        for origin, ahead, place in FORECASTS
        for line in lines
    ]
    names = "model_id,reference_date,target,horizon,location,target_end_date,output_type,output_type_id,value"
    inputs = Inputs(source("\n".join([names, *rows])), truth(header, more))
    dataset = built(inputs, Roles(predicted=("value",)))
    assert dataset.actual.tolist() == ACTUALS
    assert {name: set(values) for name, values in dataset.predictions.items()} == {"a": {105}, "b": {107}}
    assert ledger(dataset)['output_type is "pmf", which is not scored'] == list(range(5, 34, 4))
    assert (
        "the mean for 8 forecasts of a; the 0.5 quantile for 8 forecasts of b"
        in dataset.catalog.tables[0].findings[-1].text
    )


def backtest(forecasts):
    rows = [f"{place},{WEEKS[origin]},{WEEKS[origin + ahead]},{100 * place}" for origin, ahead, place in forecasts]
    return source("\n".join(["sku,cutoff,week,forecast", *rows]))


def test_forecasts_from_several_cutoffs_share_an_actual():
    assert opened(backtest(FORECASTS), truth("week,sku,sales")).actual.tolist() == ACTUALS


def test_a_repeat_under_one_cutoff_is_still_refused():
    with pytest.raises(InputError, match="duplicate key"):
        opened(backtest([*FORECASTS, FORECASTS[0]]), truth("week,sku,sales"))


def test_a_target_of_several_quantities_is_parted_from_its_horizon():
    rows = [
        f"{WEEKS[origin]},{ahead} wk ahead inc {what},{WEEKS[origin + ahead]},{place},{kind},{100 * place}"
        for what in ("death", "case")
        for origin, ahead, place in FORECASTS
        for kind in ("point,NA", "quantile,0.1")
    ]
    names = "forecast_date,target,target_end_date,location,type,quantile,value"
    dataset = opened(source("\n".join([names, *rows])), truth("date,location,value,target", ",inc case"))
    assert dataset.actual.tolist() == ACTUALS
    assert dataset.rows.tolist() == list(range(18, 34, 2))
    assert sorted(dataset.labels("ahead")[1]) == ["1 wk ahead", "2 wk ahead"]
    with pytest.raises(InputError, match=r"several targets \(inc case and inc death\)"):
        opened(source("\n".join([names, *rows])), truth("date,location,value"))
