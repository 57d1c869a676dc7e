"""Which of a table's columns are periods or horizons, going by their headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise

from regscope.data.steps import Across
from regscope.data.tables.table import Table
from regscope.data.values import dates
from regscope.data.vocabulary import fold

_MONTH = rf"({'|'.join(dates.MONTHS)})\.?"
_WEEK = r"(?:w|wk|week|kw|cw)[ ._-]?(\d\d?)"
_YEAR = r"((?:19|20)\d\d)"
_STEP = re.compile(r"(f|v|d|h|t|step|horizon|lead|lag)[ _+]*(\d{1,5})")
_FINEST_FIRST = ("date", "week", "month", "numbered", "dated quarter", "quarter", "year")
_FEWEST_HORIZONS = 2


@dataclass(frozen=True)
class Steps:
    """Columns such as F1, F2, F3."""

    columns: Sequence[str]
    prefix: str
    first: int


def periods_across(table: Table) -> Across | None:
    """Of the finest grain that there is: quarters and years among months are subtotals."""
    grains: dict[str, dict[str, str]] = {}
    for name, heading in table.headings.items():
        if (found := _period(heading)) and _may_hold_amounts(table, name):
            grains.setdefault(found[0], {})[name] = found[1]
    grain = next((grain for grain in _FINEST_FIRST if len(grains.get(grain, ())) > 1), None)
    if grain is None:
        return None
    columns, labels = list(grains[grain]), list(grains[grain].values())
    if grain in ("date", "dated quarter"):
        return Across(columns, labels, "date")
    if grain == "year":
        return Across(columns, labels, "number")
    years = list(accumulate((later < earlier for earlier, later in pairwise(labels)), initial=1))
    if years[-1] > 1:
        labels = [f"Y{year} {label}" for year, label in zip(years, labels, strict=True)]
    return Across(columns, labels, "text")


def steps_across(table: Table) -> Steps | None:
    found = {
        name: match
        for name, heading in table.headings.items()
        if (match := _STEP.fullmatch(fold(heading))) and _may_hold_amounts(table, name)
    }
    prefixes, numbers = {match[1] for match in found.values()}, [int(match[2]) for match in found.values()]
    if len(found) < _FEWEST_HORIZONS or len(prefixes) > 1 or any(b - a != 1 for a, b in pairwise(numbers)):
        return None
    return Steps(list(found), prefixes.pop(), numbers[0])


def _may_hold_amounts(table: Table, name: str) -> bool:
    """A period that is still to come may be empty, or hold only signs for a gap."""
    cells = table.cells[name]
    return cells.kind == "number" or (cells.kind == "text" and name != next(iter(table.cells)))


def is_period(heading: str) -> bool:
    return _period(heading) is not None


def _period(heading: str) -> tuple[str, str] | None:
    """The heading's grain, and a label that is a date or sorts in order."""
    text = fold(heading)
    if dates.is_date(text):
        return "dated quarter" if "q" in text else "date", heading.removesuffix(" 00:00:00")
    if found := re.fullmatch(rf"{_MONTH}[ ./_'-]*(\d\d|\d{{4}})", text):
        return "date", f"{_full_year(found[2])}-{dates.MONTHS[found[1]]:02}"
    if found := re.fullmatch(rf"{_YEAR}[._ ]?m?(0[1-9]|1[0-2])", text):
        return "date", f"{found[1]}-{found[2]}"
    if found := re.fullmatch(rf"m? ?(0?[1-9]|1[0-2])[./]{_YEAR}", text):
        return "date", f"{found[2]}-{int(found[1]):02}"
    if found := re.fullmatch(rf"{_YEAR}[ /_-]?{_WEEK}", text):
        return _monday(found[1], found[2])
    if found := re.fullmatch(rf"{_WEEK}[ ./'-]+(\d\d|\d{{4}})", text):
        return _monday(_full_year(found[2]), found[1])
    if found := re.fullmatch(r"q([1-4])[ ./'-]*(\d\d|\d{4})", text):
        return "dated quarter", f"{_full_year(found[2])}Q{found[1]}"
    if found := re.fullmatch(_MONTH, text):
        month = dates.MONTHS[found[1]]
        name = next(name for name, number in dates.MONTHS.items() if number == month)
        return "month", f"{month:02} {name.title()}"
    if found := re.fullmatch(_WEEK, text):
        return "week", f"W{int(found[1]):02}"
    if found := re.fullmatch(r"(?:m|p|month|monat|period)[ _]?(\d\d?)", text):
        return "numbered", f"P{int(found[1]):02}"
    if re.fullmatch(r"q[1-4]", text):
        return "quarter", text.upper()
    if found := re.fullmatch(rf"(?:fy ?)?{_YEAR}|fy ?(\d\d)", text):
        return "year", _full_year(found[1] or found[2])
    return None


def _full_year(year: str) -> str:
    return year if len(year) == 4 else f"{20 if int(year) < 69 else 19}{year}"


def _monday(year: str, week: str) -> tuple[str, str] | None:
    try:
        return "date", date.fromisocalendar(int(year), int(week), 1).isoformat()
    except ValueError:
        return None
