"""Every format gives the same numbers, and a damaged file gives a message."""

import gzip
import hashlib
import random
import re
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from regscope.base.errors import InputError
from regscope.data.readers.load import preview, read_table
from tests.data.reviewing import codes, dataset_of, ledger, numbers, source_of

FRAME = pd.DataFrame(
    {
        "code": ["007", "7", "NA", "8"],
        "date": pd.to_datetime(["2024-01-03", "2024-01-01", "2024-01-04", "2024-01-02"]),
        "y": [0.1, 2.0, np.nan, 1234.5],
        "p": [1, 2, 3, 4],
    }
)
EXPECTED = ([0.1, 2, 1234.5], {"p": [1, 2, 4]})


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([FRAME.columns, *FRAME.astype({"date": str}).itertuples(index=False)]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    book.save(path)


WRITERS = {
    "in.csv": lambda path: FRAME.to_csv(path),
    "in.csv.gz": lambda path: FRAME.to_csv(path, compression={"method": "gzip", "mtime": 0}),
    "in.xlsx": lambda path: FRAME.to_excel(path),
    "in.xls": write_xls,
    "in.ods": lambda path: FRAME.to_excel(path, engine="odf"),
    "in.parquet": lambda path: FRAME.set_index("date").to_parquet(path),
    "in.feather": lambda path: FRAME.astype({"code": "category"}).to_feather(path),
    "in.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    **{
        f"{orient}.json": lambda path, orient=orient: FRAME.to_json(path, orient=orient, date_format="iso")
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.fixture(params=WRITERS)
def path(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def test_every_format_reads_alike(path):
    dataset = dataset_of(path)
    first = 1 if path.suffix in (".parquet", ".feather", ".json", ".jsonl") else 2
    assert numbers(dataset) == EXPECTED
    assert ledger(dataset) == {"y is empty": [first + 2]}
    assert (dataset.labels("code")[1], dataset.order.tolist()) == (("007", "7", "8"), [1, 2, 0])
    assert dataset.cells("date", np.array([0]))[0].startswith("2024-01-03")
    assert preview(source_of(path), limit=2).rows == (first, first + 1)


def test_a_file_cut_short_gives_a_message(path):
    whole = path.read_bytes()
    for share in (0, 0.1, 0.5, 0.9):
        path.write_bytes(whole[: int(share * len(whole))])
        try:
            actual = dataset_of(path, actual="y", predicted=("p",)).actual.tolist()
        except InputError as error:
            assert error.message
        else:
            assert actual == EXPECTED[0][: len(actual)]


def test_a_garbled_file_gives_no_traceback(path):
    whole, chance, refused = path.read_bytes(), random.Random(1), 0
    for count in (1, 2, 5, 20, len(whole) // 2, 2 * len(whole)):
        garbled = bytearray(whole)
        for _ in range(count):
            garbled[chance.randrange(len(whole))] = chance.randrange(256)
        path.write_bytes(garbled)
        with suppress(InputError):
            preview(source_of(path))
        try:
            dataset_of(path)
        except InputError:
            refused += 1
    assert refused >= 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"y,p\n", "no data rows"),
        (b"[]", "no data rows"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "web page"),
        (bytes(range(256)), "binary"),
    ],
)
def test_files_that_hold_no_table(tmp_path, content, message):
    path = tmp_path / "in.json"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        dataset_of(path)


def test_blank_lines_and_fences_around_json_lines():
    dataset = dataset_of('```json\n{"y": 1, "out": {"pred": [2]}}\n\n{"y": 3, "out": {"pred": [4]}}\n```\n')
    assert (numbers(dataset), dataset.rows.tolist(), dataset.read) == (([1, 3], {"out.pred": [2, 4]}), [2, 4], 2)


def test_a_missing_file_and_a_folder(tmp_path):
    for path, message in ((tmp_path / "gone.csv", "does not exist"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=message):
            dataset_of(path)


def test_a_frame_is_neither_changed_nor_shared():
    frame = FRAME.astype({"p": "Int64", "y": object}).set_index("code")
    before = frame.copy()
    dataset = dataset_of(frame)
    pd.testing.assert_frame_equal(frame, before)
    frame.iloc[0, 1:] = 99
    assert (numbers(dataset), dataset.rows.tolist(), dataset.labels("code")[1][0]) == (EXPECTED, [1, 2, 4], "007")


def test_the_sheet_with_the_data_is_chosen(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    features = book.create_sheet("features")
    for row in [["size", "age"], *[[1, 2]] * 20]:
        features.append(row)
    results = book.create_sheet("results")
    for row, cells in enumerate([["actual", "pred"], [1.25, "#DIV/0!"], [1.125, "1.200,5"], [3, 4]], 3):
        for column, cell in enumerate(cells, 2):
            results.cell(row, column, cell)
    book.save(tmp_path / "in.xlsx")
    dataset = dataset_of(tmp_path / "in.xlsx")
    assert numbers(dataset) == ([1.125, 3], {"pred": [1200.5, 4]})
    assert (ledger(dataset), codes(dataset)) == ({'pred is not a number ("#DIV/0!")': [4]}, ["sheet_chosen"])
    assert preview(source_of(tmp_path / "in.xlsx", sheet="FEATURES")).columns == ("size", "age")
    with pytest.raises(InputError, match="Sheet, features and results"):
        dataset_of(source_of(tmp_path / "in.xlsx", sheet="data"))


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_calculated(tmp_path, engine):
    frame = pd.DataFrame({"y": [1, 2], "pred": ["=A2*2", "=A3*2"]})
    frame.to_excel(tmp_path / "in.xlsx", index=False, engine=engine)
    with pytest.raises(InputError, match=r"never calculated.*save it in Excel"):
        dataset_of(tmp_path / "in.xlsx")


def test_a_calculated_zero_is_a_number(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["y", 0, 2])
        sheet.write(0, 1, "p")
        sheet.write_formula(1, 1, "=A2*2", value=0)
        sheet.write_formula(2, 1, "=A3*2", value=4)
    assert numbers(dataset_of(tmp_path / "in.xlsx")) == ([0, 2], {"p": [0, 4]})


def test_formulas_that_are_all_stored_as_zero_get_a_notice(tmp_path):
    written, path = tmp_path / "written.xlsx", tmp_path / "in.xlsx"
    with xlsxwriter.Workbook(written) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["y", 1, 2, 3])
        sheet.write_column(0, 1, ["pred", "=A2*2", "=A3*2", "=A4*2"])
    with zipfile.ZipFile(written) as original, zipfile.ZipFile(path, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b'fullCalcOnLoad="1"', b""))
    assert "Every formula in pred is stored as 0" in " ".join(finding.text for finding in dataset_of(path).findings)


def test_digest_and_staleness(tmp_path):
    path = tmp_path / "in.csv"
    path.write_bytes(b"y,p\n1,2\n")
    first, second = (read_table(source_of(path)) for _ in range(2))
    assert (first.version.digest(), first.version.is_stale()) == (hashlib.sha256(b"y,p\n1,2\n").hexdigest(), False)
    path.write_bytes(b"y,p\n1,25\n")
    assert second.version.is_stale()
    with pytest.raises(InputError, match="has changed"):
        second.version.digest()


def test_a_formula_that_was_never_calculated_in_ods(tmp_path):
    written, path = tmp_path / "written.ods", tmp_path / "in.ods"
    pd.DataFrame({"y": [10, 20, 30], "p": [11, 777, 33]}).to_excel(written, index=False, engine="odf")
    formula = b'<table:table-cell table:formula="of:=[.A3]+2"/>'
    with zipfile.ZipFile(written) as original, zipfile.ZipFile(path, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, re.sub(rb'<table:table-cell [^>]*"777".*?cell>', formula, original.read(name)))
    assert ledger(dataset_of(path)) == {"p is a formula that was never calculated": [3]}


def test_lists_of_predictions_inside_an_object():
    dataset = dataset_of('{"y_true": [10, 20], "predictions": {"rf": [11, 23]}, "fit": {"folds": [1, 2, 3]}}')
    assert numbers(dataset) == ([10, 20], {"predictions.rf": [11, 23]})
