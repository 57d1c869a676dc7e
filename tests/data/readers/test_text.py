"""Delimited text as people save it."""

import gzip
import math

import pandas as pd
import pytest

from regscope.base.errors import InputError, Question
from regscope.data.readers.load import preview
from regscope.data.values import numerals
from tests.data.reviewing import codes, dataset_of, ledger, numbers, source_of

CLEAN = ([10, 20, 35], {"p": [11, 24.5, 31]})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("y,p\r10,11\r20,24.5\r35,31", [2, 3, 4]),
        ("y,p\r\r\n10,11\r\r\n20,24.5\r\r\n35,31\r\r\n", [3, 5, 7]),
        ("sep=;\ny;p\n10;11\n20;24,5\n35;31\n", [3, 4, 5]),
        ("Review, March\n\ny,p\n10,11\n20,24.5\n35,31\n", [4, 5, 6]),
        ("Rows,3\nVersion,1.2\nBy,Ann\n\ny,p\n10,11\n20,24.5\n35,31\n", [6, 7, 8]),
        ("Rows:,3,\nRMSE:,3.5,\n,,\nshop,y,p\na,10,11\nb,20,24.5\nc,35,31\n", [5, 6, 7]),
        ("model,mae,rmse\nrf,1,2\nlm,2,3\n\nshop,y,p\na,10,11\nb,20,24.5\nc,35,31\n", [6, 7, 8]),
        ("y,p\nkg,kg\n10,11\n20,24.5\n35,31\n", [3, 4, 5]),
        (",,\n,y,p\n,10,11\n,,\n,20,24.5\n,35,31\n,,\n", [3, 5, 6]),
        (",y,p\n0,10,11\n1,20,24.5\n2,35,31\n", [2, 3, 4]),
        ('"y" "p"\n"1" 10 11\n"2" 20 24.5\n"3" 35 31\n', [2, 3, 4]),
        ("y\tp\nann\t10\t11\nbo\t20\t24.5\ncy\t35\t31\n", [2, 3, 4]),
        ("    y     p\n0  10  11.0\n1  20  24.5\n2  35  31.0\n", [2, 3, 4]),
        ("shop name   y   p\nOld Town   10  11\nEast End   20  24.5\nWest Side  35  31\n", [2, 3, 4]),
        ("# y p\n1.0e+01 1.1e+01\n2.0e+01 2.45e+01\n3.5e+01 3.1e+01\n", [2, 3, 4]),
        ("# y,p\n10,11\n# checked by Ann\n20,24.5\n35,31\n", [2, 4, 5]),
        ("| y | p |\n|---|--:|\n| 10 | 11 |\n| 20 | 24.5 |\n| 35 | 31 |\n", [3, 4, 5]),
        ("y,p\n10,11,\n20,24.5,\n35,31,\n", [2, 3, 4]),
        ("y,p,\n10,11\n20,24.5\n35,31\n", [2, 3, 4]),
        ("y,p,note\n10,11\n20,24.5,late\n35,31\n", [2, 3, 4]),
        ('n, y, p\n"a, b", 10, 11\n"c", "20", "24.5"\nd, 35, 31\n', [2, 3, 4]),
        ('n,y,p\n"two\nlines",10,11\n5" pipe,20,24.5\nc,35,31\n', [2, 3, 4]),
        ("y,p\n10,11\ny,p\n20,24.5\n35,31\n", [2, 4, 5]),
        ("shop,y,p\na,10,11\nb,20,24.5\nc,35,31\n\nSource: sales desk\nConfidential\n", [2, 3, 4]),
        ("y,p\n10,11\n20,24.5\n35,31\n\nRows,3\nBy,Ann\n", [2, 3, 4]),
        ('"n,y,p"\n"""a, b"",10,11"\n"c,20,24.5"\n"d,35,31"\n', [2, 3, 4]),
        ('n,y,p\n"""a, b"",10,11"\nc,20,24.5\nd,35,31\n', [2, 3, 4]),
        ('"y;p"\n"10;11"\n"20;24,5"\n"35;31"\n', [2, 3, 4]),
        ("shop,y,p\n,$000,$000\na,10,11\nb,20,24.5\nc,35,31\n", [3, 4, 5]),
        ("shop,y,p\n(1),(2),(3)\na,10,11\nb,20,24.5\nc,35,31\n", [3, 4, 5]),
        ("shop,y,p\n,2024,2024\na,10,11\nb,20,24.5\nc,35,31\n", [3, 4, 5]),
        ("tags,y,p\na;1;b,10,11\nc;2;d,20,24.5\ne;3;f,35,31\n", [2, 3, 4]),
    ],
)
def test_layouts_give_the_clean_result(text, rows):
    dataset = dataset_of(text)
    assert numbers(dataset) == CLEAN
    assert (dataset.rows.tolist(), dataset.read) == (rows, 3)


@pytest.mark.parametrize(
    "ending",
    [
        "Total,65,66.5",
        "Grand Total:,65,",
        ",65,66.5",
        "Average,21.67,22.17",
        "Total,65,66.5\nAverage,21.67,22.17",
        "\nMAE,,3.2",
        "All shops total,65,66.5",
    ],
)
def test_summaries_go_to_the_ledger(ending):
    dataset = dataset_of(f"shop,y,p\na,10,11\nb,20,24.5\nc,35,31\n{ending}\n")
    assert numbers(dataset) == CLEAN
    assert list(ledger(dataset)) == ["the row holds totals or a summary"]


def test_subtotals_go_to_the_ledger():
    text = "shop,y,p\na,10,11\nb,20,24.5\nNorth Total,30,35.5\nc,35,31\nSouth Total,35,31\nGrand Total,65,66.5\n"
    assert list(ledger(dataset_of(text)).values()) == [[4, 6, 7]]


@pytest.mark.parametrize(
    "text",
    [
        "name,y,p\nAnn,10,11\nBo,20,24\nCy,5,4\nMax,35,31\n",
        "rating,y,p\ngood,10,11\npoor,20,24\nbest,5,4\naverage,35,31\n",
        "series,y,p\nA,10,11\nTotal,40,44\nA,5,4\nTotal,35,31\n",
        "y,p\n1,1\n2,2\n3,3\n6,6\n",
        "y,p,year,size,note\n1,2,2020,5,a\n2,2,2020,5,b\n4,3,2020,5,c\n9,8,2020,5,\n",
    ],
)
def test_rows_that_only_resemble_totals_are_scored(text):
    assert len(dataset_of(text, actual="y", predicted=("p",)).rows) == 4


def test_a_second_table_is_not_scored():
    dataset = dataset_of("y,p\n10,11\n20,24.5\n35,31\n\nlow,high\n1,2\n")
    assert numbers(dataset) == CLEAN
    assert list(ledger(dataset).values()) == [[7]]


@pytest.mark.parametrize("text", ["y,p\n10,11\n1,200,1150\n20,24.5\n35,31\n", "y  p\n10 11\n   17\n20 24.5\n35 31\n"])
def test_a_row_whose_cells_may_have_shifted_is_not_scored(text):
    dataset = dataset_of(text)
    assert numbers(dataset) == CLEAN
    assert ledger(dataset) == {"the row has more or fewer cells than the header": [3]}


def test_a_surplus_cell_in_every_row_is_not_taken_for_row_names():
    with pytest.raises(InputError, match="more or fewer cells"):
        dataset_of("y,p\n10,11,1\n20,24,1\n35,31,0\n")


def test_a_file_without_a_header_keeps_its_first_row():
    text = "Predictions:\na,10,11\nb,20,24.5\nc,35,31\n"
    dataset = dataset_of(text, actual="column 2", predicted=("Column 3",))
    assert (dataset.actual.tolist(), dataset.rows.tolist(), codes(dataset)) == (CLEAN[0], [2, 3, 4], ["no_header"])


def test_group_names_tell_equal_headers_apart():
    dataset = dataset_of("truth,forest,linear\ny,pred,pred\n10,11,12\n20,21,22\n")
    assert list(dataset.predictions) == ["forest pred", "linear pred"]


def test_each_gap_has_its_reason():
    dataset = dataset_of("y,p\nn/a,n/a\n10,11\n,3\n4,#DIV/0!\n5,inf\n-9999,6\n7,failed\n20,24.5\n35,31\n")
    assert numbers(dataset) == CLEAN
    assert ledger(dataset) == {
        "y holds the missing-value code -9999": [7],
        "y is empty": [4],
        'y is not a number ("n/a")': [2],
        "p is infinite": [6],
        'p is not a number ("#DIV/0!" and "failed")': [5, 8],
    }
    assert (dataset.read, dataset.coded_missing, dataset.models["p"].coverage) == (9, True, 0.5)


@pytest.mark.parametrize(
    ("other", "missing", "kept"),
    [(-50, None, [-50, 7]), (-500, None, [-999, -500, 7]), (-50, (), [-999, -50, 7]), (-50, ("7",), [-999, -50])],
)
def test_missing_codes(other, missing, kept):
    assert dataset_of(source_of(f"y,p\n-999,1\n{other},2\n7,3\n", missing=missing)).actual.tolist() == kept


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("($1,200.50)", ".", -1200.5),
        ("−3,5 €", ",", -3.5),
        ("1 234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("7.1%", ".", 0.071),
        ("20.25-", ".", -20.25),
        ("１２．５", ".", 12.5),
        ("1,5E-03", ",", 0.0015),
        ("CHF 12", ".", 12),
        (" $ -  ", ".", 0),
        ("[2.5]", ".", 2.5),
    ],
)
def test_spellings_of_numbers(cell, mark, value):
    assert numerals.parse(cell, mark) == value


@pytest.mark.parametrize("cell", ["1,23", "0,125", "1.2.3", "(5", "--5", "<5", "5-6", "1_000", "10²", "12 kg", "1 2"])
def test_cells_that_are_not_numbers(cell):
    assert math.isnan(numerals.parse(cell, "."))


@pytest.mark.parametrize(
    "text", ["y\tp\n1,250\t1,190\n2,500\t2,410\n", "y;p\n1.250;1.190\n2.500;2.410\n", "y\tp\n1.250\t1.190\n980\t970\n"]
)
def test_a_doubtful_decimal_mark_is_asked_for(text):
    with pytest.raises(Question, match="--decimal") as raised:
        dataset_of(text)
    assert (raised.value.topic, raised.value.source) == ("decimal", "in.csv")
    assert "--" not in raised.value.message
    assert {dataset_of(source_of(text, decimal=mark)).actual[0] for mark in ".,"} == {1.25, 1250}


def test_another_column_settles_the_decimal_mark():
    assert dataset_of("y;p;share\n1.250;1.190;0,5\n2.500;2.410;0,7\n").actual.tolist() == [1250, 2500]


def test_a_doubt_in_an_unused_column_asks_nothing():
    dataset = dataset_of("y;p;cost\n1;2;1,250\n3;4;2,500\n")
    assert dataset.actual.tolist() == [1, 3]
    with pytest.raises(Question):
        dataset.numbers("cost")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T[°C]", "£", "Größe", "µ", "é"])
def test_encodings(tmp_path, encoding, name):
    path = tmp_path / "in.csv.gz"
    path.write_bytes(gzip.compress(f"{name},p\n£10,11\n20,24.5\n35,31\n".encode(encoding)))
    assert numbers(dataset_of(path, actual=name)) == CLEAN


def test_another_encoding_by_choice(tmp_path):
    path = tmp_path / "in.csv"
    path.write_bytes("цена,p\n10,11\n".encode("cp1251"))
    assert dataset_of(source_of(path, encoding="cp1251"), actual="ЦЕНА").actual_name == "цена"
    with pytest.raises(InputError, match="not a known encoding"):
        dataset_of(source_of(path, encoding="hex"))


def test_an_unclosed_quote_never_swallows_rows():
    text = 'n,y,p\na,1,2\n"b,3,4\nc,5,6\n"d",7,8\n'
    with pytest.raises(InputError, match=r'never closed.*"b,3,4'):
        dataset_of(text)
    assert len(preview(source_of(text)).rows) == 5


def test_the_preview_shows_what_was_detected():
    shown = preview(source_of("Title\n\nday;y;p\n13.01.2024;1.250,5;oops\n14.01.2024;2;3\n15.01.2024;4;5\n"), limit=2)
    assert (shown.columns, shown.kinds, shown.rows) == (("day", "y", "p"), ("date", "number", "number"), (4, 5))
    assert shown.cells[0] == ("13.01.2024", "1250.5", "oops")
    reading = shown.reading
    assert (reading.header_row, reading.separator, reading.decimal, reading.day_first) == (3, ";", ",", True)


def test_the_preview_outlives_a_choice_that_fails():
    assert preview(source_of("y,p\n1,2\n", header_row=9)).cells == (("1", "2"),)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("shop,y,p\na,10,11\nb,20,24.5\nc,35,31\nAll shops,65,66.5\n", [5]),
        ("shop,y,p\na,10,11\nb,20,24.5\nc,35,31\nAverage,22,22\n", [5]),
        ("shop,y,p\na,10,11\nb,20,24.5\nc,35,31\n,65,66.5\nMAPE,,0.1\n", [5, 6]),
        ("id,y,p\n1,10,11\n2,20,24.5\n3,35,31\nNSE,0.8,0.7\nCorrelation,1,0.9\n", [5, 6]),
        ("id,y,p\nMean,21.7,22.2\n1,10,11\n2,20,24.5\n3,35,31\n", [2]),
        ("month,y,p\nFeb,10,11\nMar,20,24.5\nQ1,30,35.5\nApr,35,31\n", [4]),
        ("quarter,y,p\nQ1,10,11\nQ2,20,24.5\nQ3,35,31\n", []),
        ("y,p,error\n10,11,-1\n20,24.5,-4.5\n35,31,4\n300,2", [5]),
    ],
)
def test_summaries_and_a_cut_line_go_to_the_ledger(text, left_out):
    dataset = dataset_of(text)
    assert numbers(dataset) == CLEAN
    assert [row for rows in ledger(dataset).values() for row in rows] == left_out


@pytest.mark.parametrize(
    "text", ["item;y;p\n1.1;1.250;1.190\n1.2;950;900\n", 'tags,y,p\n"1,2","1,250","1,190"\n"3,4",950,900\n']
)
def test_codes_do_not_turn_thousands_into_decimals(text):
    with pytest.raises(Question, match="--decimal"):
        dataset_of(text)


def test_one_column_of_decimal_commas():
    dataset = dataset_of("pred\n11,5\n23,5\n", "y\n10,5\n20\n", by_position=True)
    assert numbers(dataset) == ([10.5, 20], {"pred": [11.5, 23.5]})


def test_names_that_are_years_or_span_two_rows():
    assert preview(source_of("shop,2023,2024\na,10,11\nb,20,23\n")).columns == ("shop", "2023", "2024")
    assert preview(source_of("Shop,Sales,\n,Actual,Forecast\na,10,11\n")).columns == ("Shop", "Actual", "Forecast")


def test_utf8_with_no_word_in_it(tmp_path):
    path = tmp_path / "in.txt"
    path.write_text("y\tp\n5.5e\u22123\t1.5e\u22123\n5.5e\u22123\t1.5e\u22123\n", encoding="utf-8")
    assert numbers(dataset_of(path)) == ([0.0055, 0.0055], {"p": [0.0015, 0.0015]})


@pytest.mark.parametrize("index", [list("abcd"), [0, 1, 2, 3]])
def test_an_appended_describe_block_is_not_scored(tmp_path, index):
    frame = pd.DataFrame({"actual": [10.0, 20, 35, 41], "predicted": [11.0, 18, 33, 45]}, index=index)
    pd.concat([frame, frame.describe()]).to_csv(tmp_path / "in.csv")
    assert dataset_of(tmp_path / "in.csv").actual.tolist() == [10, 20, 35, 41]
