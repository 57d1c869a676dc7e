"""Dates whose year, month and day stand in columns of their own."""

import math
import re
from collections.abc import Sequence

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import spans
from regscope.data.values import numerals
from regscope.data.values.calendar import DAY
from regscope.data.values.dates import MONTHS

# The least and the most of the year, the part of it, the day, the hour and the minute. Hour 24 ends its day.
LIMITS = ((1000, 2999), (1, 53), (1, 31), (0, 24), (0, 59))


def count_in(label: str) -> float:
    """The number in "03", "Q3" or "Mar". NaN for a gap, and −1 for other text."""
    if numerals.is_gap(label):
        return math.nan
    label = label.strip().casefold().removesuffix(".")
    found = re.fullmatch(r"(?:[qmw]|wk|kw|week)? ?([0-9]{1,4})", label)
    return float(found[1]) if found else MONTHS.get(label, -1.0)


def joined_seconds(unit: str, parts: Sequence[Floats]) -> Floats:
    """When each row's period starts, or NaN if there is no such time. `unit` is what the second part counts."""
    seconds = np.empty(len(parts[0]))
    for span in spans(len(seconds)):
        own = [part[span] for part in parts]
        checks = zip(own, LIMITS, strict=False)
        known = np.logical_and.reduce([(p >= low) & (p <= high) & (p == np.floor(p)) for p, (low, high) in checks])
        year, within, *finer = (np.where(known, part, 1).astype(np.int64) for part in own)
        if unit == "week":
            days, exists = _week(year, within)
        else:
            days, exists = _day(year, within if unit == "month" else 3 * within - 2, finer[0] if finer else 1)
        clock = sum(part * size for part, size in zip(finer[1:], (3_600, 60), strict=False))
        seconds[span] = np.where(known & exists, days * DAY + clock, np.nan)
    return seconds


def _first_day(year: Ints, month: Ints | int) -> Ints:
    """Counted from 1970."""
    return ((year - 1970) * 12 + month - 1).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _day(year: Ints, month: Ints, day: Ints | int) -> tuple[Ints, Bools]:
    days = _first_day(year, month) + day - 1
    return days, (month <= 12) & (days < _first_day(year, month + 1))


def _week(year: Ints, week: Ints) -> tuple[Ints, Bools]:
    """Its Monday. An ISO week belongs to the year of its Thursday, the day on which 1970 began."""
    start = _first_day(year, 1)
    thursday = start + -start % 7 + 7 * (week - 1)
    return thursday - 3, thursday < _first_day(year, 13)
