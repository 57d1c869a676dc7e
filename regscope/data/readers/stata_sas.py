"""Reading the data sets of Stata and SAS. Their rows count from 1."""

import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.parallel import abandon_on_cancel
from regscope.data import limits, vocabulary
from regscope.data.readers.formats import as_damage
from regscope.data.readers.frames import read_frame, series_cells
from regscope.data.readers.stream import decoder_for
from regscope.data.source import Source
from regscope.data.tables.table import RawTable
from regscope.data.values.cells import Cells

_ROWS_JUDGED = 500


class _Labelled(Cells):
    """Categories that go by their value labels. Where numbers are asked of them, they give their codes."""

    def __init__(self, codes: Any, labels: Mapping[int, str]) -> None:
        super().__init__(len(codes), loose=series_cells(codes.map(labels).astype("str")).text(), kind="text")
        self._codes: Floats = codes.to_numpy(np.float64)

    def _parse(self) -> Floats:
        return self._codes


def read_stata(source: Source, path: Path, most: int | None) -> RawTable:
    reader: Any  # pandas has no public name for the row count, or for each column's set of labels
    with (
        as_damage(source.name, "a Stata file"),
        pd.read_stata(path, convert_categoricals=False, iterator=True, compression=None) as reader,
    ):
        width = len(reader.variable_labels())
        frame = _rows(source.name, reader, min(reader._nobs, most or reader._nobs), width)
        label_sets = reader.value_labels()
        labels = [label_sets.get(name, {}) for name in reader._lbllist]
    table = read_frame(source, frame)
    sample = frame.head(_ROWS_JUDGED).select_dtypes("number").astype(float)
    measurements = sample.loc[:, (sample % 1 > 0).any()]
    predicted = {vocabulary.stem(name) for name in frame if vocabulary.says_predicted(name)}
    cells = list(table.cells)
    for index, name in enumerate(frame):
        codes = frame.iloc[:, index]
        if labels[index] and name in sample and codes.dropna().isin(labels[index]).all():
            is_named = vocabulary.names_a_role(name) or vocabulary.stem(name) in predicted
            if not is_named and not _is_followed(sample[name], measurements):
                cells[index] = _Labelled(codes, labels[index])
    return replace(table, cells=cells)


def _is_followed(codes: Any, measurements: Any) -> bool:
    """Whether any column is about as near to the codes as their mean is, as the prediction of a rating would be."""
    return bool((measurements.sub(codes, axis=0).pow(2).mean() < 1.2 * codes.var(ddof=0)).any())


def read_sas(source: Source, path: Path, most: int | None) -> RawTable:
    if encoding := source.reading.encoding:
        decoder_for(encoding, "strict")  # refuses an unknown name
    reader: Any
    with as_damage(source.name, "a SAS file"):
        try:
            with pd.read_sas(
                path, format="sas7bdat", encoding=encoding or "infer", iterator=True, compression=None
            ) as reader:
                _refuse_deleted_rows(source.name, reader, path)
                rows = min(reader.row_count, most or reader.row_count)
                table = read_frame(source, _rows(source.name, reader, rows, reader.column_count))
        except UnicodeDecodeError as error:
            message = f"{source.name} is not {error.encoding} text throughout: it is damaged or has another encoding."
            raise InputError(message, "Name it with --encoding.") from None
    return replace(table, reading=replace(table.reading, encoding=encoding))


def _refuse_deleted_rows(name: str, reader: Any, path: Path) -> None:
    """SAS only marks the rows that are deleted in place, and pandas would read them like any other."""
    field = struct.Struct(reader.byte_order + ("Q" if reader.U64 else "I"))
    with path.open("rb") as file:
        first_page = file.read(reader.header_length + reader._page_length)
    # Near the page's end stand a row's length, the count of rows, and the count of those that are deleted.
    _, sizes, after = first_page.rpartition(field.pack(reader.row_length) + field.pack(reader.row_count))
    if sizes and any(after[: field.size]):
        raise InputError(f"{name} still holds rows that were deleted. Copy it with a DATA step, and open the copy.")


def _rows(name: str, reader: Any, count: int, width: int) -> Any:
    limits.check_shape(name, count, width)
    limits.check_memory(name, 16 * count * width)  # the library's copy and ours
    frame = abandon_on_cancel(lambda: reader.read(count))
    if len(frame) != count:
        raise ValueError("fewer rows than declared")
    return frame
