"""Times as whole steps, so that "one season before" and "three steps ahead" have a meaning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import abandon_on_cancel, spans
from regscope.data.tables.keys import distinct_values

DAY = 86_400
ROWS_THAT_TELL_THE_STEP = 50_000
ROUNDING = 1e-6  # of a step
MOST_STEPS = 1e9
PERIODS = {("months", 1): "month", ("months", 3): "quarter", ("months", 12): "year", ("days", 1): "day"}
PERIODS |= {("days", 7): "week", ("working days", 1): "working day", ("seconds", 3_600): "hour"}
SEASONS = {"hour": 24, "day": 7, "working day": 5, "week": 52, "month": 12, "quarter": 4}


@dataclass(frozen=True, eq=False)
class Times:
    """NaN for a gap. For dates, both are seconds: they differ where clocks change."""

    clock: Floats
    instants: Floats
    are_dates: bool


@dataclass(frozen=True, eq=False)
class Steps:
    of_row: Floats  # whole numbers that rise with the time within a series; NaN where a row has no time
    ahead: Floats | None  # how many lie between each row's origin and its time
    period: str  # "week", or "step" where it has no name
    is_regular: bool  # otherwise each distinct time of a series is one step


def steps_of(series: Ints, times: Times, origins: Times | None) -> Steps:
    """The origins are those of the first rows."""
    unit, places, starts = _measured(times, origins)
    size = _usual_step(series, places)
    if size is None:
        return _by_turn(series, times.instants, None if origins is None else origins.instants)
    whole, first = np.empty(len(places)), np.nanmin(places)
    for span in spans(len(places)):
        whole[span] = np.floor((places[span] - first) / size + ROUNDING)
    ahead = None if starts is None else np.ceil((places[: len(starts)] - starts) / size - ROUNDING) + 0.0
    return Steps(whole, ahead, PERIODS.get((unit, round(size, 6)), "step"), True)  # type: ignore[arg-type]


def _measured(times: Times, origins: Times | None) -> tuple[str, Floats, Floats | None]:
    """The times and the origins in a unit in which the steps are equal, as months are not in seconds."""
    if not times.are_dates:
        if (as_dates := _coded_dates(times.clock)) is None:
            return "", times.clock, None if origins is None else origins.clock
        return _measured(_decoded(times.clock * as_dates), origins and _decoded(origins.clock * as_dates))
    in_seconds = "seconds", times.instants, None if origins is None else origins.instants
    if _hours_differ(_some(times.clock)):
        return in_seconds
    codes, distinct = distinct_values(times.clock)
    known = distinct[~np.isnan(distinct)]
    if not len(known) or _hours_differ(known):
        return in_seconds
    unit, count = _calendar(np.floor(known / DAY))

    def counted(codes: Ints, clock: Floats) -> Floats:
        days = np.floor(np.nan_to_num(clock - known[0] % DAY) / DAY).astype("datetime64[D]")
        return np.asarray(np.where(np.isnan(clock), np.nan, count(days))[codes])

    return unit, counted(codes, distinct), None if origins is None else counted(*distinct_values(origins.clock))


def _some(values: Floats) -> Floats:
    """A few known values from all over, which may settle a question without a pass over all."""
    probe = values[:: len(values) // 997 + 1]
    return probe[~np.isnan(probe)]


def _hours_differ(known: Floats) -> bool:
    return bool(len(known) and np.ptp(known % DAY))


def _calendar(numbers: Floats) -> tuple[str, Callable[[Any], Any]]:
    """What these days are spaced by, and how to count any day in that."""
    days = numbers.astype("datetime64[D]")
    into_month = days - days.astype("datetime64[M]")
    are_month_ends = ((days + 1).astype("datetime64[M]") > days.astype("datetime64[M]")).all()
    if len(days) > 1 and (are_month_ends or (into_month == into_month[0]).all()):
        shift = -1 if are_month_ends else into_month[0]
        return "months", lambda own: (own - shift).astype("datetime64[M]").astype(np.int64)
    weekdays = np.isin(np.arange(7), (numbers + 3) % 7)  # from Monday
    if weekdays[:5].all() and not weekdays.all() and np.ptp(numbers) > 7:
        return "working days", lambda own: np.busday_count(days.min(), own + 1, weekmask=weekdays)
    return "days", lambda own: own.astype(np.int64)


def _coded_dates(values: Floats) -> float | None:
    """For numbers such as 202401 and 20240131, the factor that gives them a day."""
    for factor in (1.0, 100.0):
        if _are_coded_days(_some(values), factor):
            distinct = distinct_values(values)[1]
            if len(known := distinct[~np.isnan(distinct)]) and _are_coded_days(known, factor):
                return factor
    return None


def _are_coded_days(values: Floats, factor: float) -> bool:
    own = values * factor
    months = own // 100 % 100
    in_calendar = (own >= 1900e4) & (own < 2200e4) & (months >= 1) & (months <= 12) & (own % 100 <= 31)
    return bool((in_calendar & (values == np.floor(values))).all())


def _decoded(coded: Floats) -> Times:
    whole = np.nan_to_num(coded, nan=19700101).astype(np.int64)
    months = ((whole // 10_000 - 1970) * 12 + whole // 100 % 100 - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + np.maximum(whole % 100 - 1, 0)
    seconds = np.where(np.isnan(coded), np.nan, days * float(DAY))
    return Times(seconds, seconds, True)


def _usual_step(series: Ints, places: Floats) -> float | None:
    """The commonest distance between a series' times, if most have it and nearly all are multiples of it."""
    is_drawn = np.arange(series.max(initial=0) + 1) % (len(series) // ROWS_THAT_TELL_THE_STEP + 1) == 0
    some = np.flatnonzero(is_drawn[series])[: 2 * ROWS_THAT_TELL_THE_STEP]
    if len(series) > len(some) and not series[some].any():  # one long series, whose rows may come in any order
        some = np.flatnonzero(series == 0)
        if len(some) > ROWS_THAT_TELL_THE_STEP:
            some = some[np.argpartition(places[some], ROWS_THAT_TELL_THE_STEP)[:ROWS_THAT_TELL_THE_STEP]]
    some = some[np.lexsort((places[some], series[some]))]
    gaps = np.diff(places[some])[np.diff(series[some]) == 0]
    gaps = np.sort(gaps[gaps > 0])
    if not len(gaps):
        return None
    size = float(gaps[(len(gaps) - 1) // 10])  # nearly the least, so that many missing times do not double it
    multiples = gaps / size
    off_grid = np.abs(multiples - np.round(multiples)) > ROUNDING
    usual = np.mean(np.round(multiples) == 1)
    is_regular = not off_grid.any() and usual >= 0.5 and np.nanmax(places) - np.nanmin(places) < MOST_STEPS * size
    # Week numbers such as 202452 and 202501 are neighbours.
    return size if is_regular and not _are_week_numbers(places[some]) else None


def _are_week_numbers(values: Floats) -> bool:
    return bool(((values >= 1900e2) & (values < 2200e2) & (values % 100 >= 1) & (values % 100 <= 53)).all())


def _by_turn(series: Ints, instants: Floats, origins: Floats | None) -> Steps:
    is_dated = ~np.isnan(instants)
    distinct, turns = _ranked(instants[is_dated])

    def keys(own: Ints, ranks: Ints) -> Ints:
        return own.astype(np.int64) * (len(distinct) + 1) + ranks

    own = keys(series[is_dated], turns)
    points, turns = _ranked(own) if series.any() else (np.arange(1, len(distinct) + 1), turns)
    of_row = np.full(len(instants), np.nan)
    of_row[is_dated] = turns
    ahead = None
    if origins is not None:
        passed = points.searchsorted(keys(series[: len(origins)], distinct.searchsorted(origins, "right")), "right")
        ahead = np.where(np.isnan(origins), np.nan, of_row[: len(origins)] - passed)
    return Steps(of_row, ahead, "step", False)


def _ranked(values: Any) -> tuple[Any, Ints]:
    """The distinct values in order, and each value's place among them, from 1."""
    distinct, places = abandon_on_cancel(lambda: np.unique(values, return_inverse=True))
    return distinct, places + 1
