"""The columns that give a row's time together: a year, and a month, a quarter or a week."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from regscope.base.arrays import Floats
from regscope.data import vocabulary
from regscope.data.build.order import false_dates
from regscope.data.infer.hidden import is_hidden
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView

LEAST_DATED = 0.9
IN_A_YEAR = {"quarter": 4, "month": 12, "week": 52}
_FINER_TIMES = frozenset(["weekday", "wochentag", "dow", "hour", "interval", "block", "slot", "shift", "daypart"])
_WEEKDAY_OR_CLOCK = re.compile(
    r"\s*(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\s*|\d\d?:\d\d.*)", re.I
)
_PART_CALLED = {name: part for part, names in vocabulary.DATE_PARTS.items() for name in names}


def guess_joined_date(views: Sequence[ColumnView], catalog: Catalog) -> ColumnView | None:
    """Only columns with the plainest names will do, and only if nearly every row has a date and none a false one."""
    parts = _parts([view for view in views if not is_hidden(view.field)])
    if len(parts) < 2 or any("," in view.field.name for view in parts):
        return None
    field = catalog.date_of([view.field for view in parts])
    date = ColumnView(field, parts[0].picks)
    is_dated = ~np.isnan(date.numbers())
    if is_dated.mean() < LEAST_DATED or len(false_dates(date)):
        return None
    year, within, *finer = (date.take(own)[is_dated] for own in field.counts)
    may_be_weekdays = finer and finer[0].min() < finer[0].max() <= 7 and np.ptp(12 * year + within)
    return None if may_be_weekdays or _year_turns_elsewhere(year, within, IN_A_YEAR[field.unit]) else date


def may_be_a_finer_time(view: ColumnView) -> bool:
    """Of a column that tells rows of one date apart. Taken for the series, it would spoil the naive forecast."""
    heading, cells = view.field.heading, view.field.cells
    if vocabulary.words(heading) & _FINER_TIMES:
        return True
    if cells.kind == "text":
        return all(map(_WEEKDAY_OR_CLOCK.fullmatch, cells.sample()))
    return not (vocabulary.may_cluster(heading) or vocabulary.names_a_unit(heading))


def _parts(views: Sequence[ColumnView]) -> list[ColumnView]:
    """Empty if another column may give a finer time, or an origin that is no date."""
    named: dict[str, ColumnView] = {}
    for view in views:
        heading = view.field.heading
        if (part := _PART_CALLED.get(vocabulary.fold(view.field.own_name))) and view.field.cells.kind != "date":
            named.setdefault(part, view)
        elif vocabulary.names_an_origin(heading):
            if view.field.cells.kind != "date":
                return []
        elif vocabulary.names_a_time(heading) and not vocabulary.names_a_horizon(heading):
            return []
    unit = next((unit for unit in ("month", "week", "quarter") if unit in named), "")
    chain = ("year", "month", "day", "hour", "minute") if unit == "month" else ("year", unit)
    used = list(takewhile(named.__contains__, chain))
    left = set(named) - {*used, "quarter", *(["week"] if "day" in used else [])}
    return [] if left or len({named[part].field.place for part in used}) > 1 else [named[part] for part in used]


def _year_turns_elsewhere(year: Floats, within: Floats, length: int) -> bool:
    """Whether rows that run in order show a year that is not that of its parts.

    So does a fiscal year beside calendar months, or a calendar year beside ISO weeks.
    """
    steps = np.diff(within)
    if np.count_nonzero(steps == -1) > np.count_nonzero(steps == 1):
        year, within, steps = year[::-1], within[::-1], -steps[::-1]
    wraps, years = (within[:-1] >= length) & (within[1:] == 1), np.diff(year)
    if np.count_nonzero((steps == 1) | wraps) <= np.count_nonzero(steps) / 2:
        return False
    # Among many series, one may by chance start just so where another ends.
    chance = np.count_nonzero(wraps & (years == 1)) / 20
    turns_early = np.count_nonzero((steps == 1) & (years == 1)) > chance
    return bool(turns_early or (not chance and within[0] > 1 and (wraps & (years == 0)).any()))
