"""The columns that give a row's time together: a year, and a month, a quarter or a week."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.guessing.hidden import is_hidden
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView

_PART_CALLED = {name: part for part, names in vocabulary.DATE_PARTS.items() for name in names}


def guess_joined_date(views: Sequence[ColumnView], catalog: Catalog) -> ColumnView | None:
    """Only columns with the plainest names will do, and only if every row that has them all has a real date."""
    views = [view for view in views if not is_hidden(view.field)]
    parts = _parts(views)
    if len(parts) < 2 or any("," in view.field.name for view in parts):
        return None
    field = catalog.date_of([view.field for view in parts])
    date = ColumnView(field, parts[0].picks)
    counts, is_dated = [date.take(own) for own in field.counts], ~np.isnan(date.numbers())
    if not is_dated.any() or not np.isnan(np.sum([own[~is_dated] for own in counts], axis=0)).all():
        return None
    year, within, *finer = (own[is_dated] for own in counts)
    may_be_weekdays = finer and finer[0].min() < finer[0].max() <= 7 and np.ptp(12 * year + within)
    return None if may_be_weekdays or (field.unit == "month" and _is_fiscal(year, within)) else date


def _parts(views: Sequence[ColumnView]) -> list[ColumnView]:
    """Empty if another column may give a finer time, which would then pass for the series."""
    named: dict[str, ColumnView] = {}
    for view in views:
        heading = view.field.heading
        if (part := _PART_CALLED.get(vocabulary.fold(view.field.own_name))) and view.field.cells.kind != "date":
            named.setdefault(part, view)
        elif vocabulary.names_a_time(heading):
            is_origin = view.field.cells.kind == "date" and vocabulary.names_an_origin(heading)
            if not (is_origin or vocabulary.names_a_horizon(heading)):
                return []
    unit = next((unit for unit in ("month", "week", "quarter") if unit in named), "")
    chain = ("year", "month", "day", "hour", "minute") if unit == "month" else ("year", unit)
    used = list(takewhile(named.__contains__, chain))
    left = set(named) - {*used, "quarter", *(["week"] if "day" in used else [])}
    return [] if left or len({named[part].field.place for part in used}) > 1 else [named[part] for part in used]


def _is_fiscal(year: Floats, month: Floats) -> bool:
    """Whether rows that run month by month go from December to January in one year, having started later in it."""
    steps = np.diff(12 * year + month)
    after_december = steps[(month[:-1] == 12) & (month[1:] == 1)]
    is_in_order = np.count_nonzero((steps == 0) | (steps == 1)) > len(steps) / 2
    return bool(is_in_order and month[0] > 1 and np.sum(after_december == -11) > np.sum(after_december == 1))
