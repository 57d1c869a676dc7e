"""Unpivoting: from blocks of rows to a Table with a row for each block and period, and a column for each kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, starmap

import numpy as np
import pyarrow as pa

from regscope.base.arrays import Bools, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data.build.blocks import Blocks, find_blocks
from regscope.data.steps import Across, Unpivot
from regscope.data.tables.table import Numbering, Table, column_names
from regscope.data.values import arrow, conventions, numerals
from regscope.data.values.cells import Cells


class Amounts:
    """The columns of amounts as one grid, with a last row of blanks for a kind that a block lacks."""

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self._columns = [table.cells[name] for name in columns]
        self._values = np.full((table.count + 1, len(columns)), np.nan)
        self._word_codes = np.zeros(self._values.shape, np.int32)
        words = {"": 0}
        for index, cells in enumerate(self._columns):
            checkpoint()
            self._values[:-1, index] = values = cells.values()
            if np.isnan(values).any() and len(worded := np.flatnonzero(np.isnan(values) & cells.filled())):
                codes, texts = arrow.encode(cells.text().take(arrow.from_numbers(worded)))
                known = [words.setdefault(text, len(words)) for text in texts.to_pylist()]
                self._word_codes[worded, index] = np.array(known)[codes]
        self._words = arrow.from_texts(list(words))
        # NA pads the short rows of a ragged file.
        said = np.array([bool(word) and not numerals.is_gap(word) for word in words])
        self.filled: Bools = ~np.isnan(self._values) | said[self._word_codes]

    def cells(self, rows: Ints, columns: Ints) -> Cells:
        codes = self._word_codes[rows, columns]
        places = np.flatnonzero(codes).astype(np.int32)
        words = arrow.chained([arrow.picked(self._words, codes[places])])
        cells = Cells(len(rows), self._values[rows, columns], words, places, kind="number")
        cells.mark = next((own.mark for own in self._columns if own.kind == "number"), ".")
        cells.doubt = next((own.doubt for own in self._columns if own.doubt and own.kind == "number"), None)
        return cells


def unpivot(table: Table, step: Unpivot) -> Table:
    across, blocks = step.across, find_blocks(table, step)
    columns, places = _places(blocks, across)
    amounts = Amounts(table, columns)
    present = np.zeros((len(blocks.leading), 1), np.bool_) | isinstance(across, str)
    for rows, periods in places.values():
        present = present | (amounts.filled[rows][:, periods] & (periods >= 0))
    block, period = np.nonzero(present)
    if not len(block):
        raise InputError(f"{table.source.name} has no numbers under {listing(columns, 3)}.")
    sources = {**blocks.labels, **dict.fromkeys(step.carried, blocks.leading)}
    written = [step.first_label_as, *list(sources)[1:]] if step.first_label_as else list(sources)
    cells = [taken(table.cells[name], rows[block]) for name, rows in sources.items()]
    if isinstance(across, Across):
        written.append(across.name)
        cells.append(_periods(table, across, period))
    # For each kind, the row and the column of its cell in every observation.
    cells_at = [(np.where(periods[period] >= 0, rows[block], -1), periods[period]) for rows, periods in places.values()]
    names = column_names([*written, *places])
    example = next(filter(None, map(table.assumed.get, columns)), None)
    # An actual that stands beside several lags is no one observation.
    is_unshared = [np.bincount(rows[rows >= 0]).max(initial=0) < 2 for rows, _ in places.values()]
    numbered = [(blocks.leading[block], period), *compress(cells_at, is_unshared)]
    unpivoted = replace(
        table,
        cells=dict(zip(names, [*cells, *starmap(amounts.cells, cells_at)], strict=True)),
        headings=dict(zip(names, [*written, *places], strict=True)),
        count=len(block),
        skipped=np.zeros(0, np.int32),
        set_aside={why: np.flatnonzero(rows[block]) for why, rows in blocks.set_aside.items() if rows[block].any()},
        assumed=dict.fromkeys(names[len(written) :], example) if example else {},
        hidden=table.hidden & set(sources),
        numbering=_numbering(table, () if isinstance(across, str) else columns, numbered),
    )
    unused = [name for name in table.cells if name not in {*sources, *columns, step.column}]
    return replace(unpivoted, findings=(*table.findings, *_findings(unpivoted, across, blocks.derived, unused)))


def _places(blocks: Blocks, across: Across | str) -> tuple[list[str], dict[str, tuple[Ints, Ints]]]:
    """The columns of amounts, and for each kind its row in every block and its column in every period, or -1."""
    columns = [across] if isinstance(across, str) else list(across.columns)
    if isinstance(across, str) or across.of_kinds is None:
        return columns, {kind: (rows, np.arange(len(columns))) for kind, rows in blocks.rows.items()}
    columns = list(dict.fromkeys([*columns, *(name for own in across.of_kinds.values() for name in own if name)]))
    place = {None: -1} | {name: index for index, name in enumerate(columns)}
    return columns, {
        kind: (blocks.leading, np.array([place[name] for name in own])) for kind, own in across.of_kinds.items()
    }


def _numbering(table: Table, columns: Sequence[str], cells_at: Sequence[tuple[Ints, Ints]]) -> Numbering:
    """Observations go by the first of these cells. With no `columns` across, a cell has the number of its row."""
    offsets = np.array([table.column_numbers[name] for name in columns] or [0])
    stride = 10 ** max(2, len(str(offsets.max()))) if columns else 1
    if (table.first_row + table.count) * stride > np.iinfo(np.int32).max:
        raise InputError(f"{table.source.name} has too many cells to number. Save it with a row for each period.")
    leading, *of_kinds = (
        np.where(rows >= 0, table.numbers(rows) * stride + offsets[periods], -1).astype(np.int32)
        for rows, periods in cells_at
    )
    return Numbering(leading, of_kinds, stride)


def taken(cells: Cells, positions: Ints) -> Cells:
    text = cells.text().take(arrow.from_numbers(positions)).cast(pa.string())
    own = Cells(len(positions), loose=text, kind=cells.kind)
    if cells.kind == "number":
        own = Cells(len(positions), cells.values()[positions], fetch=lambda: text, kind="number")
    own.day_first, own.doubt = cells.day_first, cells.doubt
    return own


def _periods(table: Table, across: Across, column: Ints) -> Cells:
    labels = Cells(len(across.labels), loose=arrow.chained([arrow.from_texts(across.labels)]), kind=across.kind)
    conventions.settle_dates(table.source, {across.name: labels})
    keys = across.labels if across.kind == "text" else labels.values().tolist()
    if len(set(keys)) < len(keys):
        twice = [name for name, key in zip(across.columns, keys, strict=True) if keys.count(key) > 1]
        raise InputError(
            f"{table.source.name} has the same period in several columns: {listing(twice, 4)}.",
            "Keep one column for each period, or use --as-is to read the table as it stands.",
        )
    return taken(labels, column)


def _findings(
    table: Table, across: Across | str, derived: Mapping[str, int], unused: Sequence[str]
) -> Iterator[Finding]:
    name = table.source.name
    if isinstance(across, str):
        text = f"The rows of {name} are paired by their labels. Each observation has the row number of its actual."
    else:
        text = f"{name} has a column for each {across.name}. {table.numbering_rule}"
    yield Finding("reshaped", text, weight=20)
    parts = [f"{counted(sum(derived.values()), 'row')} of {listing(derived, 8)}"] if derived else []
    if unused:
        parts.append(f"the {'column' if len(unused) == 1 else 'columns'} {listing(unused, 8)}")
    if parts:
        yield Finding("reshaped_without", f"Not scored in {name}: {'; '.join(parts)}.", weight=30)
