"""Reading xlsx, xls and ods workbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import PasswordError, SheetTypeEnum, SheetVisibleEnum

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import counted, listing
from regscope.base.progress import Cancelled, announce
from regscope.data import limits, vocabulary
from regscope.data.readers.formats import damaged
from regscope.data.readers.header import HEAD_ROWS
from regscope.data.readers.merged_cells import fill_down, find_merged_header
from regscope.data.readers.sheet_layout import HIDDEN_ROW, UNCALCULATED, SheetLayout, column_letters
from regscope.data.readers.sheet_times import columns_of
from regscope.data.readers.sheet_xml import Package
from regscope.data.source import Source
from regscope.data.tables.table import RawTable
from regscope.data.values.numerals import is_number, spell

_BYTES_PER_CELL = 100
_ROWS_JUDGED = 60
_BOTH_ROLES, _ROWS_OF_TITLES = 3, 15


def read_workbook(source: Source, path: Path, most: int | None) -> RawTable:
    announce(f"Reading {source.name}")
    head_rows = HEAD_ROWS + (source.reading.header_row or 0)
    try:
        package = Package(path, source.name)
        book = package.book
        sheets = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        title, sheet, layout, rivals = _choose(source, book, sheets, package)
        rows = _rows(source, sheet, most and most + head_rows)
    except (InputError, Cancelled, MemoryError, KeyboardInterrupt):
        raise
    except PasswordError:
        raise InputError(f"{source.name} is protected by a password. Save a copy without one.") from None
    except BaseException:  # on a garbled file the Rust reader may panic, which is no Exception
        raise damaged(source.name, "a workbook") from None
    for row, column in layout.uncalculated:
        if row < len(rows) or most is None:
            rows.extend([] for _ in range(row + 1 - len(rows)))
            rows[row].extend([""] * (column + 1 - len(rows[row])))
            rows[row][column] = UNCALCULATED
    reading = replace(source.reading, sheet=title, separator=None, encoding=None)
    width = max(map(len, rows), default=0)
    for cells in rows:
        cells.extend([""] * (width - len(cells)))
    head = _texts(rows[:head_rows])
    if most is not None and not any(map(any, head)):
        return RawTable([], [], reading, sheets=sheets)
    header = find_merged_header(head, reading.header_row, f'Sheet "{title}" of {source.name}', layout.merged)
    names = [*header.names, *[""] * (width - len(header.names))]
    unshared = fill_down(rows, header, layout.merged)
    body, hidden = rows[header.start :], _hidden_rows(layout, rows, header.start)
    return RawTable(
        names,
        columns_of(names, [[row[index] for row in body] for index in range(width)]),
        replace(reading, header_row=header.row),
        header.start + 1,
        hand_made=True,
        sheets=sheets,
        misfits={HIDDEN_ROW: hidden} if reading.visible_rows else {},
        findings=(*_findings(source, layout, len(hidden), names, unshared), *_other_sheets(title, rivals)),
        hidden={index for columns in layout.hidden_columns for index in range(width)[columns.start : columns.stop]},
    )


def _hidden_rows(layout: SheetLayout, rows: Sequence[Sequence[Any]], start: int) -> Ints:
    """The positions below the header of the hidden rows that hold anything."""
    hidden = (row for run in layout.hidden_rows for row in range(max(start, run.start), min(len(rows), run.stop)))
    return np.array([row - start for row in hidden if any(cell != "" for cell in rows[row])], np.int32)


def _findings(
    source: Source, layout: SheetLayout, hidden: int, names: Sequence[str], unshared: Sequence[int]
) -> Iterator[Finding]:
    if hidden and not source.reading.visible_rows:
        text = f"{source.name} hides {counted(hidden, 'row')}. Hidden rows are scored like the others."
        yield Finding(
            "hidden_rows",
            text,
            remedy=Remedy("Keep only the visible rows", "visible_rows"),
            weight=70,
            severity="check",
        )
    if zeros := [names[index] for index in layout.zero_formulas if index < len(names) and names[index]]:
        text = (
            f"Every formula in {listing(zeros)} is stored as 0, as if it had never been calculated. "
            f"Open and save {source.name} in a spreadsheet to be sure."
        )
        yield Finding("zero_formulas", text, weight=90, severity="stop")
    if layout.strays:
        cells = listing((block.address for block in layout.strays), 5)
        yield Finding("stray_cells", f"Not read, being far from the table in {source.name}: {cells}.")
    if unshared:
        columns = listing(names[index] or f"column {column_letters(index + 1)}" for index in unshared)
        text = f"A number that is merged over several rows of {columns} counts once, in the first of them."
        yield Finding("merged_numbers", text, weight=70, severity="check")


def _choose(
    source: Source, book: Any, sheets: Sequence[str], package: Package
) -> tuple[str, Any, SheetLayout, list[str]]:
    """The sheet with its title and layout, and the others that would have done as well."""
    wanted = source.reading.sheet
    if wanted is not None:
        meant = {str(number): title for number, title in enumerate(sheets, 1)}
        meant |= {vocabulary.fold(title): title for title in reversed(sheets)}
        title = wanted if wanted in sheets else meant.get(vocabulary.fold(wanted))
        if title is None:
            raise InputError(f'{source.name} has no sheet "{wanted}". Its sheets are {listing(sheets, 20)}.')
        return title, *package.load(title), []
    shown = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
    titles = [title for title in sheets if title in shown] or sheets
    if len(titles) == 1:
        return titles[0], *package.load(titles[0]), []
    promises: dict[str, tuple[bool, int, bool, int]] = {}
    loaded = ((title, *package.load(title)) for title in titles)
    best = max(loaded, key=lambda entry: promises.setdefault(entry[0], _promise(entry[1])))
    return *best, [title for title in titles if title != best[0] and promises[title][1] == _BOTH_ROLES]


def _other_sheets(title: str, rivals: Sequence[str]) -> Iterator[Finding]:
    if rivals:
        text = f'The sheet "{title}" is read. There seem to be predictions in {listing(rivals, 4)} too.'
        yield Finding("other_sheets", text, weight=60, severity="check")


def _promise(sheet: Any) -> tuple[bool, int, bool, int]:
    """Ranks sheets: by having numbers, the names of actuals and predictions, those near the top, and by length."""
    rows = _texts(sheet.to_python(nrows=_ROWS_JUDGED))
    counts = [sum(map(is_number, row)) for row in rows]
    best = 0, False
    for index, row in enumerate(rows[:-1]):
        if max(counts[index + 1 : index + 4]) >= 2 > counts[index]:
            actual = any(vocabulary.actual_rank(cell) for cell in row)
            predicted = any(vocabulary.says_predicted(cell) or vocabulary.names_a_model(cell) for cell in row)
            has_errors = any(vocabulary.names_an_error(cell, "") for cell in row)
            best = max(best, ((actual or (predicted and has_errors)) + 2 * predicted, index < _ROWS_OF_TITLES))
    return max(counts, default=0) >= 2, best[0], best[0] > 0 and best[1], sheet.height if any(counts) else 0


def _rows(source: Source, sheet: Any, most: int | None) -> list[list[Any]]:
    if sheet.end is None:
        return []
    limits.check_shape(source.name, columns=sheet.width)
    limits.check_memory(source.name, _BYTES_PER_CELL * (most or sheet.end[0] + 1) * (sheet.end[1] + 1))
    margin = [""] * sheet.start[1]
    rows: list[list[Any]] = []
    for row in sheet.iter_rows(preserve_errors=True):
        if len(rows) % 4096 == 0:
            announce(f"Reading {source.name}", len(rows) / (sheet.end[0] + 1))
        cells = [cell if type(cell) is float else _plain(cell) for cell in row]
        rows.append(margin + cells if len(cells) == sheet.width else cells)
        if len(rows) == most:
            break
    return rows


def _plain(cell: Any) -> Any:
    return getattr(cell, "value", cell)  # an error cell shows as its text


def _texts(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [[spell(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
