"""Far, merged and hidden cells and durations, in the kinds of workbook that can have them."""

import zipfile
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

import regscope
from regscope.base.errors import InputError, Question
from tests.data.reviewing import codes, dataset_of, ledger, numbers, source_of

ACTUAL, PRED, OLD = [10.5, 21.0, 29.5, 44.0], [11.0, 19.0, 33.0, 40.0], [10.6, 21.1, 29.6, 44.1]
PLAIN = [["actual", "pred"], *map(list, zip(ACTUAL, PRED, strict=True))]
SCORED = (ACTUAL, {"pred": PRED})


def write_xlsx(path, sheets, merged, rows, columns):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for (row, column), value in cells.items():
            sheet.cell(row + 1, column + 1, value)
    sheet = book.worksheets[0]
    for top, left, height, width in merged:
        sheet.merge_cells(None, top + 1, left + 1, top + height, left + width)
    for row in rows:
        sheet.row_dimensions[row + 1].hidden = True
    if columns:
        sheet.column_dimensions.group(chr(65 + columns[0]), chr(65 + columns[-1]), hidden=True)
    book.save(path)


def ods_cell(value, span):
    spans = f' table:number-rows-spanned="{span[0]}" table:number-columns-spanned="{span[1]}"' if span else ""
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(int(value.total_seconds()), 60)
        content = f'"time" office:time-value="PT{minutes // 60:02}H{minutes % 60:02}M{seconds:02}S"'
    else:
        content = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell{spans} office:value-type={content}><text:p>{value}</text:p></table:table-cell>"


def pack_ods(path, tables):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        archive.writestr("content.xml", f"<office:document-content>{body}</office:document-content>")


def write_ods(path, sheets, merged, rows, columns):
    spans, xml = {block[:2]: block[2:] for block in merged}, ""
    for title, cells in sheets.items():
        xml += f'<table:table table:name="{title}">'
        if columns:
            xml += f'<table:table-column table:number-columns-repeated="{columns[0]}"/>' if columns[0] else ""
            xml += f'<table:table-column table:visibility="collapse" table:number-columns-repeated="{len(columns)}"/>'
        above = -1
        for row in sorted({row for row, _ in cells}):
            if gap := row - above - 1:
                xml += f'<table:table-row table:number-rows-repeated="{gap}"><table:table-cell/></table:table-row>'
            xml += '<table:table-row table:visibility="filter">' if row in rows else "<table:table-row>"
            above, before = row, -1
            for column in sorted(column for own, column in cells if own == row):
                if gap := column - before - 1:
                    xml += f'<table:table-cell table:number-columns-repeated="{gap}"/>'
                xml += ods_cell(cells[row, column], spans.get((row, column)))
                before = column
            xml += '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
        xml += "</table:table>"
    pack_ods(path, xml)


@pytest.fixture(params=["xlsx", "ods"])
def book(request, tmp_path):
    def write(table, merged=(), rows=(), columns=(), extra=None, other=None):
        cells = {(r, c): value for r, line in enumerate(table) for c, value in enumerate(line) if value is not None}
        sheets = {"Data": cells | (extra or {})} | ({"Other": other} if other else {})
        path = tmp_path / f"book.{request.param}"
        (write_xlsx if request.param == "xlsx" else write_ods)(path, sheets, merged, rows, columns)
        return path

    return write


def told(dataset, code):
    return [finding.text for finding in dataset.findings if finding.code == code]


@pytest.mark.parametrize(
    ("place", "address"),
    [((1_048_575, 16_383), "XFD1048576"), ((1_048_575, 0), "A1048576"), ((99_999, 99), "CV100000")],
)
def test_a_far_cell_is_named_and_the_table_is_read(book, place, address):
    dataset = dataset_of(book(PLAIN, extra={place: "note"}))
    assert numbers(dataset) == SCORED
    assert address in told(dataset, "stray_cells")[0]


def test_a_far_cell_on_another_sheet_does_no_harm(book):
    dataset = dataset_of(book(PLAIN, other={(0, 0): "notes", (1_048_575, 16_383): "end"}))
    assert numbers(dataset) == SCORED
    assert "stray_cells" not in codes(dataset)


def test_cells_scattered_too_widely_are_refused_unless_another_sheet_is_named(book):
    path = book(PLAIN, other={(900 * step, 15 * step): 1.0 for step in range(1000)})
    with pytest.raises(InputError, match=r'"Other".*899,101 rows and 14,986 columns'):
        dataset_of(path)
    assert numbers(dataset_of(source_of(path, sheet="Data"))) == SCORED


def test_a_value_repeated_over_a_whole_sheet_is_refused(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="999"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    pack_ods(tmp_path / "all.ods", f'<table:table table:name="A">{row}</table:table>')
    with pytest.raises(InputError, match="1,000,000 rows and 999 columns"):
        dataset_of(tmp_path / "all.ods")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("index", [["model", "id"], ["id", "model"], ["id", "actual", "model"]])
def test_a_merged_index_from_pandas_is_filled_down(tmp_path, suffix, index):
    frame = pd.DataFrame({"model": np.repeat(["a", "b"], 4), "id": [0, 1, 2, 3] * 2, "actual": ACTUAL * 2})
    frame.assign(pred=PRED + OLD).set_index(index).sort_index().to_excel(path := tmp_path / f"long.{suffix}")
    assert numbers(dataset_of(path)) == (ACTUAL, {"a": PRED, "b": OLD})


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("levels", [None, ["role", "name"]])
def test_merged_column_groups_from_pandas_name_every_model(tmp_path, suffix, levels):
    index = pd.MultiIndex.from_product([["N", "S"], [1, 2]], names=["region", "id"])
    frame = pd.DataFrame({("actual", ""): ACTUAL, ("pred", "forest"): PRED, ("pred", "ridge"): OLD}, index)
    frame.columns.names = levels or [None, None]
    frame.to_excel(path := tmp_path / f"wide.{suffix}")
    dataset = dataset_of(path)
    assert (numbers(dataset), ledger(dataset)) == ((ACTUAL, {"forest": PRED, "ridge": OLD}), {})
    assert list(dataset.catalog.tables[0].cells)[:2] == ["region", "id"]


def test_merged_labels_in_xls_are_filled_down(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Data")
    lines = [("id", "actual", "pred"), *zip([0, 1, 2, 3] * 2, ACTUAL * 2, PRED + OLD, strict=True)]
    for row, line in enumerate(lines):
        for column, value in enumerate(line, 1):
            sheet.write(row, column, value)
    for top, bottom, label in ((0, 0, "model"), (1, 4, "a"), (5, 8, "b")):
        sheet.write_merge(top, bottom, 0, 0, label)
    workbook.save(tmp_path / "long.xls")
    assert numbers(dataset_of(tmp_path / "long.xls")) == (ACTUAL, {"a": PRED, "b": OLD})


@pytest.mark.parametrize(("line", "column"), [([None, 12.0], 0), ([12.0, None], 1)])
def test_a_merged_measurement_counts_once(book, line, column):
    dataset = dataset_of(book([*PLAIN, line], merged=[(4, column, 2, 1)]))
    assert numbers(dataset) == SCORED
    assert "merged_numbers" in codes(dataset)


def test_tall_rows_titles_notes_and_totals_add_no_observation(book):
    table = [["Review of the year"], [], ["site", *PLAIN[0]], *(["N", *line] for line in PLAIN[1:]), []]
    table += [["Total", sum(ACTUAL), sum(PRED)], ["Source: the sales office"]]
    merged = [(0, 0, 2, 3), (6, 0, 2, 1), (6, 1, 2, 1), (6, 2, 2, 1), (9, 0, 3, 3)]
    assert numbers(dataset_of(book(table, merged))) == SCORED


def test_a_number_merged_across_is_no_prediction(book):
    dataset = dataset_of(book([*PLAIN, [12.0]], merged=[(5, 0, 1, 2)]))
    assert (numbers(dataset), ledger(dataset)) == (SCORED, {"pred is empty": [6]})


def table_of(**columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def test_hidden_columns_are_named_and_scored_only_when_chosen(book):
    path = book(table_of(actual=ACTUAL, pred_old=OLD, pred_older=OLD, pred=PRED), columns=[1, 2])
    dataset = dataset_of(path)
    assert numbers(dataset) == SCORED
    assert "pred_old and pred_older" in told(dataset, "hidden_columns")[0]
    assert "pred_old" in dataset.model_choices
    assert numbers(dataset_of(path, predicted=("pred_old",))) == (ACTUAL, {"pred_old": OLD})


def test_a_hidden_column_is_no_feature(book):
    assert list(dataset_of(book(table_of(x=[3, 1, 4, 2], z=[0.7, 0.1, 0.2, 0.9], y=ACTUAL), columns=[1])).features) == [
        "x"
    ]


def test_a_hidden_actual_and_key_still_serve(book):
    truth = book(table_of(id=list("dcba"), actual=ACTUAL[::-1], size=[1, 5, 2, 7]), columns=[0, 1])
    dataset = dataset_of(pd.DataFrame({"id": list("abcd"), "pred": PRED}), truth)
    assert numbers(dataset) == SCORED
    assert "hidden_actual" in codes(dataset)


@pytest.mark.parametrize(
    ("columns", "topic"),
    [({"price": ACTUAL, "price_pred": PRED, "cost": OLD}, "actual"), ({"pred": PRED, "actual": ACTUAL}, "predicted")],
)
def test_a_hidden_column_that_seems_needed_is_asked_about(book, columns, topic):
    with pytest.raises(Question) as asked:
        dataset_of(book(table_of(**columns), columns=[0]))
    assert (asked.value.topic, asked.value.choices[0]) == (topic, next(iter(columns)))


def test_hidden_rows_are_scored_unless_only_visible_ones_are_wanted(book):
    path = book(PLAIN, rows=[2, 3])
    dataset = dataset_of(path)
    assert numbers(dataset) == SCORED
    assert "2 rows" in told(dataset, "hidden_rows")[0]
    visible = dataset_of(source_of(path, visible_rows=True))
    assert (visible.rows.tolist(), ledger(visible)) == ([2, 5], {"the row is hidden in the sheet": [3, 4]})
    assert "hidden_rows" not in codes(visible)
    assert regscope.review(path, visible_rows=True).to_dict()["rows"]["scored"] == 2


def test_durations_are_seconds(book):
    actual, pred = [60, 4000, 90_000, 200_000], [70, 3900, 80_000, 210_000]
    spans = {name: [timedelta(seconds=value) for value in own] for name, own in (("actual", actual), ("pred", pred))}
    dataset = dataset_of(book(table_of(**spans)))
    assert numbers(dataset) == (actual, {"pred": pred})
    assert told(dataset, "durations")[0] == "actual holds durations, which are read as seconds."


def test_clock_times_are_seconds_only_where_they_are_scored(book):
    early, late = [time(1, minute) for minute in range(4)], [time(1, minute, 30) for minute in range(4)]
    seconds = [3600, 3660, 3720, 3780]
    assert numbers(dataset_of(book(table_of(actual=early, pred=late))))[0] == seconds
    path = book(table_of(start=early, end=late, actual=ACTUAL, pred=PRED))
    dataset = dataset_of(path)
    assert (numbers(dataset), told(dataset, "durations")) == (SCORED, [])
    assert dataset.catalog.tables[0].cells["start"].kind == "text"
    assert numbers(dataset_of(path, actual="start", predicted=("end",)))[0] == seconds


def test_a_long_plain_sheet_keeps_count_of_its_rows(tmp_path):
    lines = ["".join(ods_cell(value, None) for value in line) for line in [PLAIN[0], *PLAIN[1:] * 600]]
    rows = [f"<table:table-row>{line}</table:table-row>" for line in lines]
    rows[2000] = rows[2000].replace("<table:table-row>", '<table:table-row table:visibility="filter">')
    pack_ods(tmp_path / "long.ods", f'<table:table table:name="A">{"".join(rows)}</table:table>')
    dataset = dataset_of(source_of(tmp_path / "long.ods", visible_rows=True))
    assert ledger(dataset) == {"the row is hidden in the sheet": [2001]}


def test_a_hidden_row_holds_its_place_in_a_match_by_position(book):
    truth = source_of(book(table_of(actual=ACTUAL), rows=[2]), visible_rows=True)
    dataset = dataset_of(pd.DataFrame({"pred": PRED}), truth, by_position=True)
    assert numbers(dataset) == ([10.5, 29.5, 44.0], {"pred": [11.0, 33.0, 40.0]})
