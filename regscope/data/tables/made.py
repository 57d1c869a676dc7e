"""Columns that no file holds, such as a forecast's horizon."""

from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats
from regscope.data.tables.fields import Field
from regscope.data.values.cells import Cells


def made_field(name: str, values: Floats, beside: Field) -> Field:
    """A column of numbers, with NaN for gaps. Messages name the file that `beside` is from."""
    cells = Cells(len(values), np.array(values, np.float64), kind="number")
    # The file's codes for a missing value say nothing of values that were computed.
    reading = replace(beside.table.reading, missing=())
    table = replace(beside.table, reading=reading, cells={name: cells}, headings={name: name}, count=cells.count)
    return Field(name, name, table, beside.place)
