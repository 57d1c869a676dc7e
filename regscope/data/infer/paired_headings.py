"""Headings of two levels, such as Jan-25 over Actual and Forecast, which the reader joins into "Jan-25 Actual"."""

from dataclasses import replace

from regscope.data.infer.headings import is_period, periods_across
from regscope.data.infer.kinds import is_actual, is_forecast
from regscope.data.steps import Across
from regscope.data.tables.table import Table

_MOST_WORDS = 6


def periods_with_kinds(table: Table) -> Across | None:
    """None unless several periods have both an actual and a forecast."""
    found: dict[str, dict[str, str]] = {}  # for each period as written, the column of each kind
    for name, heading in table.headings.items():
        if parts := _period_and_kind(heading):
            if parts[1] in found.setdefault(parts[0], {}):
                return None
            found[parts[0]][parts[1]] = name
    if sum(any(map(is_actual, own)) and any(map(is_forecast, own)) for own in found.values()) < 2:
        return None
    leading = {own[next(filter(is_actual, own), next(iter(own)))]: period for period, own in found.items()}
    across = periods_across(replace(table, headings={name: leading[name] for name in table.cells if name in leading}))
    if across is None:
        return None
    periods = [found[leading[name]] for name in across.columns]
    kinds = dict.fromkeys(kind for own in periods for kind in own)
    return replace(across, of_kinds={kind: [own.get(kind) for own in periods] for kind in kinds})


def _period_and_kind(heading: str) -> tuple[str, str] | None:
    """In either order, and with the longest period that the heading holds."""
    words = heading.split()
    for size in range(len(words) - 1, 0, -1) if len(words) <= _MOST_WORDS else ():
        for parts in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            period, kind = map(" ".join, parts)
            if is_period(period):
                return (period, kind) if is_actual(kind) or is_forecast(kind) else None
    return None
