"""The per-row export: every observation that the main file holds, with what became of it and each model's error."""

import codecs
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from regscope.base.arrays import Bools, Ints
from regscope.base.progress import announce
from regscope.data.tables.column_view import ColumnView
from regscope.data.values import arrow
from regscope.data.values.arrow import Strings
from regscope.reports.csv_cells import choice_cells, lines, number_cells, text_cells
from regscope.study import rows as row_values
from regscope.study.result import Result

CELLS_PER_BLOCK = 500_000


def write_rows(result: Result, file: BinaryIO) -> None:
    dataset = result.dataset
    sources = [SourceColumn(view, dataset.leading_row is None) for view in dataset.views.values()]
    # Rows that only another file has are left to the ledger, as they have no number in this one.
    unusable = [entry for entry in dataset.ledger if not entry.source and entry.kind != "filtered"]
    rows = np.sort(np.concatenate([dataset.rows, *(entry.rows for entry in unusable)])) if unusable else dataset.rows
    names = row_values.status_names(result)
    statuses = [*names, *(f"left out: {entry.reason}" for entry in unusable)]
    header = _header(result)
    # Without this mark, Excel reads the file in the system's own encoding.
    file.write(codecs.BOM_UTF8)
    file.write(lines([text_cells(arrow.from_texts([name])) for name in header]))
    size = max(min(CELLS_PER_BLOCK // len(header), *(source.most_rows for source in sources)), 1)
    for start in range(0, len(rows), size):
        announce("Writing rows", start / len(rows))
        block = rows[start : start + size].astype(dataset.rows.dtype)
        positions = np.minimum(np.searchsorted(dataset.rows, block), len(dataset.rows) - 1)
        usable = dataset.rows[positions] == block
        codes = row_values.statuses(result, positions)
        for code, entry in enumerate(unusable, len(names)):
            codes[row_values.among(block, entry.rows)] = code
        columns = [
            number_cells(block),
            *(source.cells(block, positions, usable) for source in sources),
            choice_cells(statuses, codes),
            *(cells for model in result.models for cells in _model_cells(result, model, positions, usable)),
        ]
        file.write(lines(columns))


class SourceColumn:
    """Numbers come out as they were understood, with a decimal point; all else, ids included, as it was written."""

    def __init__(self, view: ColumnView, one_row_each: bool) -> None:
        self._view, self._cells = view, view.field.cells
        in_main_file = view.field.place == 0
        self._by_row_number = one_row_each and in_main_file
        self._text = None
        if self._cells.kind != "number" or self._cells.doubt or view.field.is_id:
            # In one piece, so that picking rows from anywhere in it is quick.
            text = self._cells.text()
            self._text = (text if arrow.is_coded(text) else text.cast(pa.large_string())).combine_chunks()

    @property
    def most_rows(self) -> int:
        """In one block, as long text that is kept once is written out for each."""
        return CELLS_PER_BLOCK if self._text is None else arrow.piece_rows(self._text, CELLS_PER_BLOCK)

    def cells(self, rows: Ints, positions: Ints, usable: Bools) -> Strings:
        if self._by_row_number:
            places = self._view.field.table.positions(rows)
        else:
            places = np.where(usable, self._view.positions(positions), -1)
        if self._text is not None:
            return _spread(text_cells(arrow.picked(self._text, places[places >= 0]).cast(pa.string())), places >= 0)
        values = np.where(places >= 0, self._cells.values()[places], np.nan)
        words = (places >= 0) & ~np.isfinite(values)
        if not words.any():
            return number_cells(values)
        return number_cells(values, _spread(text_cells(arrow.from_texts(self._cells.texts_at(places[words]))), words))


def _spread(cells: Strings, chosen: Bools) -> Strings:
    """`cells` at the chosen places, and blanks between them."""
    if chosen.all():
        return cells
    return arrow.picked(pa.concat_arrays([arrow.from_texts([""]), cells]), np.where(chosen, np.cumsum(chosen), 0))


def _header(result: Result) -> list[str]:
    taken = {name.casefold() for name in result.dataset.views}

    def distinct(name: str) -> str:
        while name.casefold() in taken:
            name += " (RegScope)"
        taken.add(name.casefold())
        return name

    added = [f"{model} {measure}" for model in result.models for measure in _measures(result, model)]
    return [distinct("row"), *result.dataset.views, distinct("status"), *map(distinct, added)]


def _measures(result: Result, model: str) -> Sequence[str]:
    return [*(["prediction"] if _is_derived(result, model) else []), "error", "share of squared error", "flag"]


def _is_derived(result: Result, model: str) -> bool:
    """Whether no source column holds the scored predictions: those of a fit, or corrected ones."""
    dataset = result.dataset
    return model not in dataset.views or result.cohort.models[model].predicted is not dataset.predictions.get(model)


def _model_cells(result: Result, model: str, positions: Ints, usable: Bools) -> Iterator[Strings]:
    predictions = [result.cohort.models[model].predicted[positions]] if _is_derived(result, model) else []
    errors, shares = row_values.errors(result, model, positions), row_values.error_shares(result, model, positions)
    for values in (*predictions, errors, shares):
        yield number_cells(np.where(usable, values, np.nan))
    signs = row_values.flag_signs(result, model, positions) * usable
    yield choice_cells([row_values.FLAG_NAMES[sign] for sign in (-1, 0, 1)], signs + 1)
