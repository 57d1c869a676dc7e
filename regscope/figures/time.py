"""Figures of forecasts: a series over time, and the error by period and by horizon."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regscope.analysis.breakdown.courses import Course, by_horizon, by_period
from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Stage
from regscope.base.arrays import Floats, Ints
from regscope.data.forecast.timeline import Timeline
from regscope.data.selection.conditions import spelled
from regscope.data.tables.keys import combined, distinct_values
from regscope.figures.density import MOST_POINTS
from regscope.figures.figure import Axis, Cloud, Curve, Figure, Layer, Rule, extent, span_of
from regscope.figures.inks import ink_of
from regscope.figures.ribbons import ribbons
from regscope.study.result import Result

MOST_CUTS, MOST_MODELS = 120, 6
MOST_MARKED_POINTS = 40


@dataclass(frozen=True)
class Cut:
    """Where forecasts overlap, those that are drawn: of one horizon, or from one origin."""

    kind: Literal["horizon", "origin"]
    value: float
    label: str


def cuts(cohort: Cohort) -> list[Cut]:
    """Empty where each time of a series has one forecast."""
    timeline, origin = _timeline(cohort), cohort.dataset.roles.origin
    points = cohort.scored_of_whole(timeline.points().of_entry)
    if timeline.ahead is None or np.bincount(points + 1)[1:].max(initial=0) <= 1:
        return []
    found = [Cut("horizon", value, f"Horizon {value:g}") for value in _distinct(cohort.scored_of_whole(timeline.ahead))]
    found.sort(key=lambda cut: cut.value < 1)  # so that the first is a forecast
    if origin and found:
        origins = _distinct(_origins(cohort))[::-1]
        texts = spelled(np.array(origins), timeline.are_dates)
        return [*found[:MOST_CUTS], *(Cut("origin", o, f"From {t}") for o, t in zip(origins, texts, strict=True))][
            : 2 * MOST_CUTS
        ]
    return found[:MOST_CUTS]


CUTS: Stage[list[Cut]] = Stage(
    "Listing the origins", lambda scoring: cuts(scoring.cohort) if scoring.cohort.dataset.forecast else []
)


def time_figure(result: Result, focus: str, series: int | None, title: str, cut: Cut | None) -> Figure:
    """One series or, for None, the total of all."""
    timeline, actuals = _timeline(result.cohort), result.cohort.actuals
    assert actuals.series is not None
    clock = result.cohort.scored_of_whole(timeline.clock)
    rows = np.flatnonzero(np.isfinite(clock) if series is None else (actuals.series == series) & np.isfinite(clock))
    drawn, rules = rows, []
    if cut is not None and cut.kind == "origin":
        drawn, rules = rows[_origins(result.cohort)[rows] == cut.value], [Rule("vertical", cut.value, label="Origin")]
    elif cut is not None:
        assert timeline.ahead is not None
        drawn = rows[result.cohort.scored_of_whole(timeline.ahead)[rows] == cut.value]
    if not len(drawn):
        return Figure.blank(title, "This series has no such forecast.")
    # A total of the actuals must be of the very series that the forecasts total.
    observed = forecast = _Totals(result, drawn, clock)
    if cut is not None and (series is not None or cut.kind == "origin"):
        observed = _Totals(result, rows, clock)
    marked = len(forecast.x) <= MOST_MARKED_POINTS
    curves = [*_earlier(timeline, actuals.series[drawn], observed.x)]
    widths = dict.fromkeys(_drawn_models(result, focus), 1.2) | {focus: 2}
    for name in sorted(widths, key=widths.__getitem__):  # the model in focus comes last, and so is drawn on top
        y = forecast.of(result.cohort.scored[name].predicted)
        curves.append(Curve(forecast.x, y, ink_of(result, name, focus), name, widths[name], marked=marked))
    curves.insert(
        -1, Curve(observed.x, observed.of(actuals.values), "text", "Actual", 1.8, marked=len(observed.x) == 1)
    )
    layers: list[Layer] = [*curves]
    bands = []
    if series is not None or timeline.count == 1:  # the bounds of a total are not the total of the bounds
        if len(drawn) <= MOST_POINTS:
            layers.append(Cloud(clock[drawn], actuals.values[drawn], actuals.rows[drawn], "text", strip=not marked))
        in_focus = result.cohort.scored[focus].take(drawn)
        bands = ribbons(in_focus, ink_of(result, focus), lambda values: (forecast.x, forecast.of_own(values)))
    heights = span_of(*(curve.y for curve in curves), *(end for band in bands for end in (band.low, band.high)))
    across = _time_axis(result, [curve.x for curve in curves])
    return Figure(title, across, Axis(actuals.name, heights), [*layers, *bands, *rules], zooms="x")


class _Totals:
    """Sums over series at each time. Rows that repeat a series' time are averaged."""

    def __init__(self, result: Result, positions: Ints, clock: Floats) -> None:
        series = result.cohort.actuals.series
        assert series is not None
        self._positions = positions
        self._codes, times = distinct_values(clock[positions])
        points = combined([self._codes, series[positions]])
        self._shares, self._order = 1 / np.bincount(points)[points], np.argsort(times)
        self.x = times[self._order]

    def of(self, values: Floats) -> Floats:
        return self.of_own(values[self._positions])

    def of_own(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._codes, values * self._shares)[self._order])


def _earlier(timeline: Timeline, series: Ints, scored: Floats) -> Iterator[Curve]:
    """The recent past of these series together, at the times when most of them have an actual."""
    is_drawn = np.zeros(timeline.count, np.bool_)
    is_drawn[series] = True
    entries = timeline.points().first
    entries = entries[is_drawn[timeline.series[entries]] & (timeline.clock[entries] < scored[0])]
    x, times, counts = np.unique(timeline.clock[entries], return_inverse=True, return_counts=True)
    recent = np.flatnonzero(2 * counts > is_drawn.sum())[-max(len(scored) // 2, 24) :]
    if len(recent):
        totals = np.asarray(np.bincount(times, timeline.actual[entries]), np.float64)
        yield Curve(x[recent], totals[recent], "muted", "Earlier", 1.2, marked=len(recent) == 1)


def period_figure(result: Result, focus: str, series: int | None = None) -> Figure:
    course = by_period(_of_series(result.cohort, series), _drawn_models(result, focus), result.metric)
    if course is None:
        return Figure.blank("Error by period", "The scored rows are of one time.")
    return _course_figure(result, focus, course, _time_axis(result, [course.places]), series)


def horizon_figure(result: Result, focus: str, series: int | None = None) -> Figure:
    course = by_horizon(_of_series(result.cohort, series), _drawn_models(result, focus), result.metric)
    if course is None:
        return Figure.blank("Error by horizon", "The scored rows are of one horizon.")
    return _course_figure(result, focus, course, Axis("Steps ahead", span_of(course.places), "count"), series)


def _of_series(cohort: Cohort, series: int | None) -> Cohort:
    return cohort if series is None else cohort.only(np.asarray(cohort.actuals.series == series))


def _drawn_models(result: Result, focus: str) -> list[str]:
    return list(dict.fromkeys([*result.ranked[: MOST_MODELS - 1], focus]))


def _course_figure(result: Result, focus: str, course: Course, across: Axis, series: int | None) -> Figure:
    metric, marked = result.metric, len(course.places) <= MOST_MARKED_POINTS
    curves = [
        Curve(course.places, values, ink_of(result, name, focus), name, 2 if name == focus else 1.2, marked=marked)
        for name, values in course.values.items()
    ]
    heights = span_of(*(curve.y for curve in curves), [] if metric.direction == "high" else [0])
    up = Axis(metric.label, heights, "percent" if metric.unit == "share" else "number")
    return Figure(f"{metric.label} by {course.by}{'' if series is None else ', in this series'}", across, up, curves)


def _time_axis(result: Result, places: list[Floats]) -> Axis:
    timeline = _timeline(result.cohort)
    whole = all((own == np.round(own)).all() for own in places) and extent(places)[1] < 1e4
    kind: Literal["date", "count", "number"] = "date" if timeline.are_dates else "count" if whole else "number"
    return Axis("" if timeline.are_dates else result.dataset.roles.order or "", span_of(*places), kind, timeline.labels)


def _timeline(cohort: Cohort) -> Timeline:
    assert cohort.dataset.timeline is not None
    return cohort.dataset.timeline


def _origins(cohort: Cohort) -> Floats:
    view = cohort.dataset.view(cohort.dataset.roles.origin or "")
    return cohort.of_scored(view.clock() if _timeline(cohort).are_dates else view.numbers())


def _distinct(values: Floats) -> list[float]:
    found = distinct_values(values)[1]
    return sorted(found[np.isfinite(found)].tolist())
