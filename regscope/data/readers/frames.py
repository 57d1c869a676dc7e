"""Reading a pandas DataFrame. Its rows count from 1."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regscope.base.errors import InputError
from regscope.base.progress import checkpoint
from regscope.data import limits
from regscope.data.readers.columnar import plain_reading
from regscope.data.source import Source
from regscope.data.tables.table import RawTable
from regscope.data.values import typed
from regscope.data.values.cells import Cells


def read_frame(source: Source, frame: pd.DataFrame) -> RawTable:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{source.name} is not a DataFrame.")
    limits.check_shape(source.name, *frame.shape)
    columns: list[tuple[object, Any]] = []
    if not _only_counts_rows(frame):
        for level, name in enumerate(frame.index.names):
            taken = name is None or name in frame.columns
            columns.append((f"index {level or ''}" if taken else name, frame.index.get_level_values(level)))
    columns += [(name, frame.iloc[:, index]) for index, name in enumerate(frame.columns)]
    names = [" ".join(map(str, name if isinstance(name, tuple) else (name,))).strip() for name, _ in columns]
    return RawTable(names, [series_cells(series) for _, series in columns], plain_reading(source))


def _only_counts_rows(frame: pd.DataFrame) -> bool:
    index = frame.index
    if index.name is not None or not isinstance(index, pd.RangeIndex):
        return False
    return (index.start, index.step) == (0, 1) or "index" in frame.columns


def series_cells(series: Any) -> Cells:
    checkpoint()
    if series.dtype == object and pd.api.types.infer_dtype(series) == "timedelta":
        series = pd.to_timedelta(series)
    if series.dtype.kind == "f":
        values = np.array(series.to_numpy(np.float64, na_value=np.nan))
        return typed.float_cells(values, 8 * getattr(series.dtype, "itemsize", 8))
    if series.dtype != object and not str(series.dtype).startswith("interval"):
        try:
            array = pa.array(series.copy(), from_pandas=True)
            chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
            if isinstance(array, pa.DictionaryArray) and isinstance(array.dictionary, pa.ExtensionArray):
                return _one_by_one(series)  # categories of periods or intervals
            return typed.cells_of(chunks, pa.field("", array.type))
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
            pass  # mixed categories, complex and sparse values
    return _one_by_one(series)


def _one_by_one(series: Any) -> Cells:
    values = [
        None if gap else value.item() if isinstance(value, np.number) else value
        for value, gap in zip(series.tolist(), series.isna().tolist(), strict=True)
    ]
    return Cells.of_values(values)
