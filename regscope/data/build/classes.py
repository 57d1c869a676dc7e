"""ABC classes: a column's values, ordered by their total actual."""

import re

import numpy as np
import pyarrow as pa

from regscope.base.arrays import Floats, Ints
from regscope.data.tables.fields import ClassField, Field
from regscope.data.values import arrow
from regscope.data.values.cells import Cells

CLASSES, SHARES_BEFORE = ("A", "B", "C"), (0.8, 0.95)


def classed_column(name: str) -> str | None:
    """The column in a name such as "abc(sku)"."""
    match = re.fullmatch(r"abc\s*\((.+)\)", name.strip(), re.IGNORECASE | re.DOTALL)
    return match[1].strip() if match else None


def abc_classes(column: Field, codes: Ints, amounts: Floats) -> ClassField:
    """`codes` and `amounts` are those of each observation. Values with equal totals share a class."""
    totals = np.maximum(np.bincount(codes, amounts), 0)
    descending = -np.sort(-totals)
    held_before = np.append(0, np.cumsum(descending))[np.searchsorted(-descending, -totals)]
    classes = np.searchsorted(np.multiply(SHARES_BEFORE, totals.sum()), held_before, "right").astype(np.int32)
    coded = pa.DictionaryArray.from_arrays(arrow.from_numbers(classes[codes]), arrow.from_texts(CLASSES))
    name, cells = f"abc({column.name})", Cells(len(codes), loose=pa.chunked_array([coded]), kind="text")
    return ClassField(name, name, column.table, column.place, cells)
