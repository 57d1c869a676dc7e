"""Reading a source of any format into a Table, or just enough of it for a preview."""

import csv
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.base.progress import announce
from regscope.data import limits
from regscope.data.readers import columnar, records
from regscope.data.readers.delimited import DelimitedFile
from regscope.data.readers.formats import Format, format_of
from regscope.data.readers.non_data_rows import NonDataFinder
from regscope.data.readers.stream import TextStream
from regscope.data.source import Reading, Source
from regscope.data.tables.parts import checked_parts, folder_of
from regscope.data.tables.table import RawTable, Table, Version, column_names
from regscope.data.values import conventions
from regscope.data.values.cells import Cells, Kind
from regscope.data.values.numerals import is_number, spell

_HEAD_LINES = 10


@dataclass(frozen=True)
class Preview:
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    rows: tuple[int, ...]
    cells: tuple[tuple[str, ...], ...]  # row by row
    reading: Reading
    sheets: tuple[str, ...]
    is_text: bool


def read_table(source: Source) -> Table:
    version = Version(source)
    with _plain_errors(source):
        table = _table(source, _grid(source, version), version)
    version.check()
    if table.count == len(table.skipped):
        raise InputError(f"{source.name} has no data rows.")
    return table


def preview(source: Source, limit: int = 50) -> Preview:
    """The first rows. Where a reading choice does not work, the file is shown without it, or as its bare lines."""
    given = source.reading
    failure = None
    for reading in dict.fromkeys((given, replace(given, header_row=None), Reading(encoding=given.encoding), Reading())):
        try:
            return _preview(replace(source, reading=reading), limit)
        except InputError as error:
            failure = failure or error
    assert failure is not None
    with suppress(InputError, OSError):
        if source.frame is None and (source.path is None or format_of(source.path, source.name) == "text"):
            with closing(TextStream(source).chunks(errors="replace")) as chunks:
                lines = next(chunks, b"").decode().splitlines()[:limit]
            if any(lines):
                cells = tuple((line[:1000],) for line in lines)
                return Preview(("Line",), ("text",), tuple(range(1, len(lines) + 1)), cells, given, (), True)
    raise failure


def _preview(source: Source, limit: int) -> Preview:
    version = Version(source)
    with _plain_errors(source):
        table = _table(source, _grid(source, version, limit), version)
        positions = np.setdiff1d(np.arange(min(table.count, limit + len(table.skipped))), table.skipped)[:limit]
        columns = [_as_parsed(cells, positions) for cells in table.cells.values()]
    return Preview(
        tuple(table.cells),
        tuple(cells.kind for cells in table.cells.values()),
        tuple((positions + table.first_row).tolist()),
        tuple(zip(*columns, strict=True)),
        table.reading,
        table.sheets,
        table.reading.separator is not None,
    )


def _as_parsed(cells: Cells, positions: Ints) -> list[str]:
    texts = cells.texts_at(positions)
    if cells.kind != "number" or cells.doubt:
        return texts
    return [spell(value) or text for value, text in zip(cells.shown(cells.values()[positions]), texts, strict=True)]


@contextmanager
def _plain_errors(source: Source) -> Iterator[None]:
    name = source.name
    if source.reading.decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark is a point or a comma, not "{source.reading.decimal}".')
    if source.path is not None and source.path.exists() and not (source.path.is_file() or source.path.is_dir()):
        raise InputError(f"{name} is not an ordinary file. Save the table to a file first.")
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{source.path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None
    except csv.Error:
        raise InputError(f"{name} has a cell that is too large, or a quotation mark that is never closed.") from None
    except MemoryError:
        raise InputError(f"{name} is too large for the memory that is free.") from None


def _grid(source: Source, version: Version, most: int | None = None) -> RawTable:
    announce(f"Reading {source.name}", 0.0)
    if source.frame is not None:
        from regscope.data.readers.frames import read_frame

        frame = source.frame.data
        return read_frame(source, frame if most is None else frame.head(most))
    paths = [source.path] if source.path else []
    if source.path and source.path.is_dir():
        paths = checked_parts(source.path, source.name)
    formats = {format_of(path, source.name) for path in paths} or {"text"}
    if len(formats) > 1:
        raise InputError(f"{source.name} holds files of several formats, or a damaged part, so it is not one table.")
    file_format = formats.pop()
    if file_format in ("parquet", "feather"):
        return columnar.read_columnar(source, paths, most)
    if source.path and file_format != "text":
        return _file_reader(file_format)(source, source.path, most)
    stream = TextStream(source)
    head = _head(stream)
    if records.is_json(head, source.name):
        return records.read_json(stream, head, most)
    if head.lstrip()[:14].lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table")):
        raise InputError(f"{source.name} is a web page or XML. Open it in a spreadsheet and save it as xlsx or CSV.")
    return DelimitedFile(stream, version, head).read(glimpse=most is not None)


def _file_reader(file_format: Format) -> Callable[[Source, Path, int | None], RawTable]:
    """Imported only when needed, as pandas takes as long to load as a million rows take to read."""
    if file_format == "workbook":
        from regscope.data.readers.workbook import read_workbook

        return read_workbook
    from regscope.data.readers import numpy_files, stata_sas

    return {"numpy": numpy_files.read_numpy, "stata": stata_sas.read_stata, "sas": stata_sas.read_sas}[file_format]


def _head(stream: TextStream) -> bytes:
    """Enough whole lines to find the layout."""
    head = b""
    with closing(stream.chunks()) as chunks:
        for chunk in chunks:
            head += chunk
            lines = max(head.count(b"\n"), head.count(b"\r"))
            enough = lines > _HEAD_LINES + (stream.source.reading.header_row or 0) or len(head) > limits.MAX_LINE_BYTES
            if (enough and stream.share < 1) or len(head) > limits.MAX_LINE_BYTES:
                return head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1] or head
    return head


def _table(source: Source, grid: RawTable, version: Version) -> Table:
    limits.check_shape(source.name, columns=len(grid.cells))
    names = column_names(grid.names)
    columns, headings, column_numbers, evidence = {}, {}, {}, {}
    for index, cells in enumerate(grid.cells):
        name, heading = names[index], grid.names[index]
        if not heading and cells.is_empty():
            continue
        columns[name], headings[name], column_numbers[name] = cells, heading, index + 1
        if cells.kind == "number" or any(map(is_number, cells.sample()[:20])):
            evidence[name] = grid.evidence.get(index) or conventions.gather(cells)
    count = grid.cells[0].count if columns else 0
    mark, assumed = conventions.settle_decimals(source, columns, evidence, grid.reading.separator)
    uniform = all(cells.mark == "." and not (cells.doubt and cells.kind == "number") for cells in columns.values())
    reading = replace(
        grid.reading,
        decimal=mark or ("." if uniform and grid.reading.separator else None),
        day_first=conventions.settle_dates(source, columns),
    )
    skipped, set_aside = grid.blank_lines, dict[str, Ints]()
    if grid.hand_made and count:
        skipped, set_aside = NonDataFinder(columns, list(headings.values()), count).find()
    for reason, positions in grid.misfits.items():
        set_aside[reason] = np.setdiff1d(positions, np.concatenate([skipped, *set_aside.values()]))
    set_aside = {reason: positions for reason, positions in set_aside.items() if len(positions)}
    findings = (*_findings(source, grid), *grid.findings)
    return Table(
        source,
        reading,
        version,
        columns,
        headings,
        grid.first_row,
        count,
        skipped,
        set_aside,
        assumed,
        findings,
        grid.sheets,
        frozenset(names[index] for index in grid.hidden).intersection(columns),
        column_numbers,
    )


def _findings(source: Source, grid: RawTable) -> Iterator[Finding]:
    if source.path and (folder := folder_of(source.path)):
        text = f"{source.name} is only one part of the table in {folder.name}. Open that folder to score all its rows."
        yield Finding("one_part", text, weight=90, severity="stop")
    if grid.reading.header_row == 0 and source.reading.header_row is None:
        yield Finding("no_header", f"{source.name} has no header row, so its columns are numbered.")
    if len(grid.sheets) > 1 and source.reading.sheet is None:
        others = listing(sheet for sheet in grid.sheets if sheet != grid.reading.sheet)
        yield Finding(
            "sheet_chosen", f'The data is from sheet "{grid.reading.sheet}". {source.name} also has {others}.'
        )
