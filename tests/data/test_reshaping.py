"""Planners' layouts, from the file to the observations."""

from datetime import date

import openpyxl
import pytest

from regscope.base.errors import InputError, Question
from regscope.data.source import Inputs, Reading, Source
from tests.data.reviewing import built, shaped

BODY = "A,Actual,10,20,,30\n,Forecast,11,23,5,39\n,Error,1,3,,4\nB,Actual,40,50,,90\n,Forecast,44,55,6,105\n"
SHEET = f"sku,Key figure,Jan-25,Feb-25,Mar-25,Total\n{BODY}"


def source(text, name="in.csv", **reading):
    return Source(name, text=text, reading=Reading(**reading))


def opened(main, truth=None, others=()):
    return built(Inputs(main, truth, others))


def pairs(dataset):
    return [list(zip(dataset.actual, values, strict=True)) for values in dataset.predictions.values()]


@pytest.mark.parametrize(
    ("headings", "kind"),
    [
        ("Jan-25,Feb-25,Mar-25,Total", "date"),
        ("Jan 2025,Feb 2025,Mär 2025,Q1 2025", "date"),
        ("Okt 25,Nov 25,Dez 25,FY25", "date"),
        ("2025-01,2025-02,2025-03,YTD", "date"),
        ("2025-W03,2025-W04,2025-W05,Total", "date"),
        ("Q1 2025,Q2 2025,Q3 2025,2025", "date"),
        ("Wk 9,Wk 10,Wk 11,Total", "text"),
        ("Dec,Jan,Feb,Total", "text"),
    ],
)
def test_periods_across(headings, kind):
    dataset = opened(source(f"sku,Key figure,{headings}\n{BODY}"))
    assert pairs(dataset) == [[(10, 11), (20, 23), (40, 44), (50, 55)]]
    assert dataset.rows.tolist() == [203, 204, 503, 504]
    assert [entry.rows.tolist() for entry in dataset.ledger] == [[205, 505]]
    assert dataset.column("period").kind == kind
    assert dataset.sort_key("period")[0] < dataset.sort_key("period")[1]


def test_any_cell_of_an_observation_finds_it():
    dataset = opened(source(SHEET))
    assert dataset.observations([204, 304, 603, 205]).tolist() == [1, 1, 2, -1]
    with pytest.raises(InputError, match="203 means row 2, column 3"):
        dataset.observations([206])


def test_a_word_in_the_first_row_leaves_the_header_alone():
    assert opened(source(SHEET.replace("Actual,10", "Actual,tbd"))).actual.tolist() == [20, 40, 50]


def test_labels_after_the_periods():
    rows = "1,2,Actual,A\n3,5,Forecast,A\n7,9,Actual.,B\n8,6,Forecast,B\n"
    assert pairs(opened(source(f"Jan-25,Feb-25,Key figure,name\n{rows}"))) == [[(1, 3), (2, 5), (7, 8), (9, 6)]]


def test_totals_go_to_the_ledger():
    dataset = opened(source(SHEET + "Total,Actual,50,70,,120\n,Forecast,55,78,11,144\n"))
    assert dataset.actual.tolist() == [10, 20, 40, 50]


def test_workbook_with_dates_and_merged_labels(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Demand review"])
    book.active.append(["sku", "Key figure", date(2025, 1, 1), date(2025, 2, 1)])
    for row in (["A", "Actual", 1, 2], [None, "Forecast", 3, 5], ["B", "Actual", 7, 9], [None, "Forecast", 8, 6]):
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "plan.xlsx")
    dataset = opened(Source.of_file(tmp_path / "plan.xlsx"))
    assert pairs(dataset) == [[(1, 3), (2, 5), (7, 8), (9, 6)]]
    assert dataset.row_names(dataset.rows[-1:]) == ["B, 2025-02-01"]


def test_long_form():
    rows = "A,Forecast,Jan-25,3\nB,Actual,Jan-25,7\nA,Actual,Jan-25,1\nB,Forecast,Jan-25,9\n"
    dataset = opened(source(f"sku,Key figure,Month,Qty\n{rows}"))
    assert pairs(dataset) == [[(7, 9), (1, 3)]]
    assert dataset.rows.tolist() == [3, 4]


@pytest.mark.parametrize("header", ["id,F1,F2,F3", "V1,V2,V3,V4", "id,d_1914,d_1915,d_1916"])
def test_ragged_horizons(header):
    forecasts = "id,F1,F2,F3\nY1,1,2,NA\nY2,4,5,6\n"
    truth = source(f"{header}\nY2,40,50,60\nY1,10,20,\n", "t.csv")
    dataset = opened(source(forecasts), truth, (source(forecasts, "b.csv"),))
    assert pairs(dataset) == [[(10, 1), (20, 2), (40, 4), (50, 5), (60, 6)]] * 2
    assert dataset.numbers("horizon").tolist() == [1, 2, 1, 2, 3]
    assert not dataset.ledger


def test_two_files_match_on_the_period():
    truth = source("sku,2024-12,2025-01,2025-02\nA,5,10,20\nB,6,30,45\n", "t.csv")
    dataset = opened(source("sku,Jan-25,Feb-25\nA,1,2\nB,3,4\n"), truth)
    assert pairs(dataset) == [[(10, 1), (20, 2), (30, 3), (45, 4)]]


def test_joined_files_need_a_sign_of_the_actuals():
    first, second = "id,F1,F2\nY1,1,2\nY2,4,5\n", "id,F1,F2\nY1,2,3\nY2,4,7\n"
    assert opened(source(second, "actuals.csv"), others=(source(first),)).actual.tolist() == [2, 3, 4, 7]
    with pytest.raises(InputError, match="seems to hold the actuals"):
        opened(source(first), others=(source(second, "actuals.csv"),))
    with pytest.raises(Question):
        opened(source(first), others=(source(second, "b.csv"),))


def test_history():
    table = shaped(Inputs(source("y,p\n1,2\n"), history=source("sku,Jan-25,Feb-25\nA,1,2\nB,3,4\n")))[1]
    assert table.cells["actual"].values().tolist() == [1, 2, 3, 4]


def test_repeated_labels_are_refused():
    with pytest.raises(InputError, match="rows 2 and 7"):
        opened(source(SHEET + "A,Actual,1,2,3,6\n"))


@pytest.mark.parametrize(
    "given",
    [
        source("country,2021,2022,2023,y\nA,1,2,3,4\nB,2,5,3,1\n"),
        source("site,measure,month,value\nA,sales,Jan-25,1\nA,price,Jan-25,2\n"),
        source("id,F1,F2,F3\na,1,2,3\nb,4,5,7\n"),
        source("date,type,value\n2025-01-01,actual,1\n2025-01-02,actual,3\n2025-01-03,forecast,2\n"),
        source(SHEET, reshape=False),
    ],
)
def test_look_alikes_stay_as_they_are(given):
    assert shaped(Inputs(given))[0].numbering is None


@pytest.mark.parametrize("header", ["sku,Lag,Key figure", "sku,Key figure,Lag"])
def test_one_row_of_actuals_serves_every_lag(header):
    rows = [("A", "", "Actual", 10), ("A", 1, "Forecast", 11), ("A", 2, "Forecast", 12), ("B", "", "Actual", 40)]
    rows += [("B", 1, "Forecast", 41), ("C", "", "Actual", 70)]
    layout = "{0},{2},{1}" if header.endswith("Lag") else "{0},{1},{2}"
    body = "".join(f"{layout.format(*row)},{row[3]},{row[3] + 10},{row[3] + 20}\n" for row in rows)
    dataset = opened(source(f"{header},Jan-25,Feb-25,Mar-25\n{body}"))
    assert pairs(dataset) == [[(a + more, f + more) for a, f in ((10, 11), (10, 12), (40, 41)) for more in (0, 10, 20)]]
    assert dataset.rows.tolist() == [304, 305, 306, 404, 405, 406, 604, 605, 606]
    assert [entry.rows.tolist() for entry in dataset.ledger] == [[704, 705, 706]]


@pytest.mark.parametrize(
    ("headings", "order", "rows"),
    [
        (
            ",Jan-25,,Feb-25,,Total,\nsku,Actual,Forecast,Actual,Forecast,Actual,Forecast",
            "afbgst",
            [302, 304, 402, 404],
        ),
        (",Actual,,Forecast,\nsku,Jan-25,Feb-25,Jan-25,Feb-25", "abfg", [302, 303, 402, 403]),
        (
            "sku,Jan 2025 Forecast,Jan 2025 Actual,Feb 2025 Forecast,Feb 2025 Actual,Mar 2025 Forecast",
            "fagbt",
            [203, 205, 303, 305],
        ),
    ],
)
def test_headings_of_two_levels(headings, order, rows):
    amounts = {"a": (10, 40), "f": (11, 44), "b": (20, 50), "g": (23, 55), "s": (30, 90), "t": (34, 99)}
    body = "".join(f"{sku},{','.join(str(amounts[key][turn]) for key in order)}\n" for turn, sku in enumerate("AB"))
    dataset = opened(source(f"{headings}\n{body}"))
    assert pairs(dataset) == [[(10, 11), (20, 23), (40, 44), (50, 55)]]
    assert dataset.rows.tolist() == rows
