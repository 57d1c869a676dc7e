"""Putting the observations in order of time."""

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import DateField


def order_by(view: ColumnView) -> Ints:
    field = view.field
    if isinstance(field, DateField) and len(false := view.positions(false_dates(view)[:1])):
        parts = ", ".join(part.cells.texts_at(false)[0].strip() for part in field.parts)
        where = f"row {field.table.numbers(false)[0]} of {field.table.source.name}"
        raise InputError(f"{field.name} is no date in {where}, which has {parts}.")
    if (positions := view.order()) is None:
        assert field.cells.doubt is not None
        raise field.cells.doubt.question()
    return positions


def false_dates(date: ColumnView) -> Ints:
    """The observations that have every part of a joined date, but no such date exists."""
    assert isinstance(date.field, DateField)
    undated = np.flatnonzero(np.isnan(date.numbers()))
    return undated[~np.isnan([date.take(counts)[undated] for counts in date.field.counts]).any(axis=0)]
