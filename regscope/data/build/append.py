"""Several files as one table, with a column that says which file each row is from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing, row_listing
from regscope.base.progress import announce
from regscope.data import limits
from regscope.data.build.draws import Pooled
from regscope.data.names import fold
from regscope.data.source import Source
from regscope.data.steps import Append
from regscope.data.tables.catalog import Catalog, file_labels
from regscope.data.tables.keys import Coder, agree, data_rows, dense, mixed, occurrences
from regscope.data.tables.table import Numbering, Table
from regscope.data.values import arrow, numerals
from regscope.data.values.cells import Cells

SUPERSEDED = "a later file has the same row"


def stack(source: Source, tables: Sequence[Table], file_column: str) -> Table:
    """Every row of every table. A column that a file lacks is empty in its rows."""
    counts = [table.count for table in tables]
    starts, labels = np.cumsum([0, *counts[:-1]]), file_labels(tables)
    limits.check_shape(source.name, sum(counts))
    columns = [{fold(name): name for name in table.cells} for table in tables]
    cells, headings = {}, {}
    for key, name in {key: name for names in reversed(columns) for key, name in names.items()}.items():
        announce(f"Appending {source.name}")
        parts = [table.cells.get(names.get(key, "")) for table, names in zip(tables, columns, strict=True)]
        cells[name] = _stacked(parts, tables, name)
        headings[name] = next(table.headings[name] for table in tables if name in table.cells)
    cells = {
        name: cells[name] for name in dict.fromkeys(name for table in tables for name in table.cells) if name in cells
    }
    files = arrow.from_numbers(np.repeat(np.arange(len(tables), dtype=np.int32), counts))
    coded = pa.DictionaryArray.from_arrays(files, arrow.from_texts(labels))
    set_aside: dict[str, list[Ints]] = {}
    for table, start in zip(tables, starts, strict=True):
        for reason, positions in table.set_aside.items():
            set_aside.setdefault(reason, []).append(positions + start)
    return replace(
        tables[0],
        source=source,
        cells={**cells, file_column: Cells(sum(counts), loose=pa.chunked_array([coded]), kind="text")},
        headings={**headings, file_column: file_column},
        count=sum(counts),
        skipped=np.concatenate([table.skipped + start for table, start in zip(tables, starts, strict=True)]),
        set_aside={reason: np.concatenate(parts) for reason, parts in set_aside.items()},
        assumed={name: example for table in tables for name, example in table.assumed.items()},
        findings=_once_each([finding for table in tables for finding in table.findings]),
        hidden=frozenset.intersection(*(table.hidden for table in tables)),
        numbering=_numbering(source, tables, labels),
        file_column=file_column,
    )


def _once_each(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Housekeeping that holds of several files is said of the first."""
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding.code if finding.severity == "note" else finding, []).append(finding)
    return tuple(
        replace(first, text=f"{first.text} Likewise in {counted(len(others), 'other file')}.") if others else first
        for first, *others in alike.values()
    )


def _stacked(parts: Sequence[Cells | None], tables: Sequence[Table], name: str) -> Cells:
    """One column. Each file's cells keep the value that they have in it, whatever its decimal mark."""
    filled = [
        cells for cells in parts if cells and (cells.kind != "text" or not all(map(numerals.is_gap, cells.sample())))
    ]
    kinds, count = {cells.kind for cells in filled}, sum(table.count for table in tables)
    codes = {cell.strip() for cells in filled if cells.kind == "text" for cell in cells.sample()}
    width = len(min(codes)) if all(map(str.isdigit, codes)) and len(set(map(len, codes))) == 1 else 0

    def text() -> arrow.Text:
        blanks = (arrow.from_bytes(np.zeros(table.count + 1, np.int32), b"") for table in tables)
        pairs = zip(parts, blanks, strict=True)
        texts = (_padded(cells, width) if cells else arrow.chained([blank]) for cells, blank in pairs)
        return arrow.chained(piece for whole in texts for _, piece in arrow.pieces(whole))

    if kinds == {"number"}:
        pairs = zip(parts, tables, strict=True)
        values = np.concatenate([cells.values() if cells else np.full(table.count, np.nan) for cells, table in pairs])
        column = _with_words(Cells(count, values, fetch=text, kind="number"), parts, tables)
        if len(draws := [cells.draws for cells in parts if isinstance(cells, Pooled)]) == len(parts):
            widest = max(part.shape[1] for part in draws)
            padded = [np.pad(part, ((0, 0), (0, widest - part.shape[1])), constant_values=np.nan) for part in draws]
            column = Pooled(values, np.concatenate(padded))
    else:
        column = Cells(count, loose=text(), kind="text" if width else kinds.pop() if len(kinds) == 1 else None)
    column.mark = next((cells.mark for cells in filled if cells.kind == "number"), ".")
    column.doubt = next((cells.doubt for cells in filled if cells.doubt), None)
    if column.kind == "date":
        column.day_first = _day_first(tables, name)
    return column


def _padded(cells: Cells, width: int) -> arrow.Text:
    """A spreadsheet that saves a file again drops the leading zeros which its codes have in the other files."""
    if not width or cells.kind != "number":
        return cells.text()
    text = cells.text().cast(pa.string())
    return pc.if_else(pc.utf8_is_digit(text), pc.utf8_lpad(text, width, "0"), text)


def _with_words(numbers: Cells, parts: Sequence[Cells | None], tables: Sequence[Table]) -> Cells:
    """The column with the cells that hold a word where a number should stand, for the ledger to quote."""
    places, words, start = [np.zeros(0, np.int32)], [], 0
    for cells, table in zip(parts, tables, strict=True):
        if cells and np.isnan(cells.values()).any():
            worded = np.flatnonzero(np.isnan(cells.values()) & cells.filled())
            places.append((worded + start).astype(np.int32))
            words += cells.texts_at(worded)
        start += table.count
    numbers.places, numbers.loose = np.concatenate(places), arrow.chained([arrow.from_texts(words)])
    return numbers


def _day_first(tables: Sequence[Table], name: str) -> bool:
    orders = {table.reading.day_first: table.source.name for table in tables if table.reading.day_first is not None}
    if len(orders) > 1:
        raise InputError(
            f"{name} has the day first in {orders[True]} and the month first in {orders[False]}. "
            "Save both with the same kind of date."
        )
    return next(iter(orders), True)


def _numbering(source: Source, tables: Sequence[Table], labels: Sequence[str]) -> Numbering:
    """A row's number is that of its file followed by its own, so that a person can find it."""
    numbers = [table.numbers(np.arange(table.count)) for table in tables]
    stride = 10 ** max(3, len(str(max(int(within[-1]) for within in numbers))))
    if stride * (len(tables) + 1) > np.iinfo(np.int32).max:
        raise InputError(f"{source.name} has too many long files to number their rows. Save them as one file.")
    numbers = [within + stride * turn for turn, within in enumerate(numbers, 1)]
    example = int(numbers[1][0])
    rule = f"A row's number starts with its file's: {example} means row {example % stride} of file 2, {labels[1]}."
    return Numbering(np.concatenate(numbers).astype(np.int32), (), 1, rule)


def repeated_rows(table: Table, keys: Sequence[str]) -> tuple[Ints, Ints]:
    """The positions of the rows whose keys stand again in a later file, and that of the next such row for each.

    Rows that share their keys within one file are told apart by their order.
    """
    catalog, coder, rows = Catalog([table], False), Coder(), data_rows(table)
    codes = [coder.codes([[catalog.find(name)]]).of[0][rows] + 1 for name in keys]
    is_keyed = np.any([column > 0 for column in codes], axis=0)
    rows, identity = rows[is_keyed], dense(mixed(codes)[0][is_keyed])[0]
    turns = occurrences(mixed([identity, file_codes(table)[rows]])[0])
    identity = mixed([identity, turns])[0]
    order = np.argsort(identity, kind="stable")
    recurs = np.flatnonzero(np.diff(identity[order]) == 0)
    return rows[order[recurs]], rows[order[recurs + 1]]


def file_codes(table: Table) -> Ints:
    """For each row of a stacked table, the place of its file."""
    return arrow.to_ints(table.cells[table.file_column].text().chunk(0).indices)


def appended(table: Table, step: Append) -> Table:
    """The stacked table, with each row once where the files repeat one another."""
    if step.files_as == "models":
        return _named_by_stems(table)
    findings = [
        Finding("files_appended", f"{counted(step.count, 'file')} are appended. {table.numbering_rule}", weight=10)
    ]
    if step.files_as == "separate" or not len((repeats := repeated_rows(table, step.keys))[0]):
        return replace(table, findings=(*table.findings, *findings))
    earlier, later = repeats
    revised = {}
    for name, cells in table.cells.items():
        if cells.kind == "number" and name not in step.keys and table.headings[name]:
            before, after = cells.values()[earlier], cells.values()[later]
            if len(changed := later[~np.isnan(before) & ~agree(before, after)]):
                revised[name] = changed
    if revised:
        positions = np.unique(np.concatenate(list(revised.values())))
        files = listing(dict.fromkeys(table.cells[table.file_column].texts_at(positions[:1_000])), 3)
        rows = table.numbers(positions)
        columns = listing(revised, 4, "or")
        text = (
            f"{counted(len(rows), 'row')} of {files} repeat an earlier file's with another {columns}: "
            f"{row_listing(rows[:5].tolist(), len(rows))}. The values of {files} are used."
        )
        findings.append(Finding("files_differ", text, weight=65, severity="check", rows=rows))
    set_aside = {**table.set_aside, SUPERSEDED: np.sort(earlier)}
    return replace(table, set_aside=set_aside, findings=(*table.findings, *findings))


def _named_by_stems(table: Table) -> Table:
    """A model is called ridge, and not ridge.csv or ridge/predictions.csv, where that tells the files apart."""
    coded = table.cells[table.file_column].text().chunk(0)
    paths = [PurePath(label.removesuffix(".gz")) for label in coded.dictionary.to_pylist()]
    for names in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(names) - {""}) == len(names):
            text = pa.chunked_array([pa.DictionaryArray.from_arrays(coded.indices, arrow.from_texts(names))])
            return replace(table, cells={**table.cells, table.file_column: Cells(table.count, loose=text, kind="text")})
    return table
