"""The one table that goes by any column, and across a second."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from regscope.analysis.breakdown.contrasts import Contrasts
from regscope.analysis.breakdown.segments import Breakdown, Tally
from regscope.base.formatting import DASH, counted, number, percent
from regscope.base.lazy import OnDemand
from regscope.chapters.blocks import Cell, Grid, LazyColumn
from regscope.chapters.cells import show_interval, show_score
from regscope.metrics.metric import Metric
from regscope.metrics.scoring import score
from regscope.study.result import Result

FEWEST_IN_A_ROW = 3


def further_metrics(result: Result) -> list[Metric]:
    """Those that stand beside the main one unless others are chosen."""
    return [metric for metric in result.shown if metric.tier != "default"]


def breakdown_table(
    breakdown: Breakdown,
    model: str,
    metrics: Sequence[Metric] = (),
    before: LazyColumn | None = None,
    is_narrow: bool = False,
) -> Grid:
    """The main metric of every model, and `metrics` of this one. `before` stands beside its main metric."""
    segments, metric, order = breakdown.segments, breakdown.metric, breakdown.arranged(model)
    scores = [
        _metric_column(breakdown, name, metric, is_narrow) for name in breakdown.costs if name == model or not is_narrow
    ]
    scores += filter(None, [before])
    if breakdown.benchmark is not None:
        name, values = breakdown.benchmark
        note = f"{metric.label} of the benchmark, on the rows that have one"
        scores.append(LazyColumn.of_numbers(f"{name.capitalize()} {metric.label}", values, metric.show, note))
    further = [
        other for other in metrics if other is not metric and np.isfinite(segments.tally.values[model][other]).any()
    ]
    sizes = list(_sizes(breakdown, model, is_narrow))
    columns = [
        LazyColumn.of_texts(breakdown.column, segments.labels),
        *(
            LazyColumn.of_texts(*described)
            for described in list(breakdown.descriptions.items())[: 2 if is_narrow else None]
        ),
        # Of several models, the scores are what the table is read for, and must not run off the page.
        *([*sizes, *scores] if is_narrow or len(breakdown.costs) == 1 else [*scores, *sizes]),
        *(_metric_column(breakdown, model, other) for other in further),
        *_remarks(breakdown, model),
    ]
    title = (
        f"What each {breakdown.column} costs {model}"
        if breakdown.is_by_cost
        else f"{metric.label} by {breakdown.column}"
    )
    return Grid.of_columns(title, columns, order, _caption(breakdown, model), segments.tally.rows_of(order))


def _caption(breakdown: Breakdown, model: str) -> str:
    first = "The costliest come first." if breakdown.is_by_cost else f"Worst for {model} first."
    told = [first] * (breakdown.segments.own_order is None)
    in_money = f"In money, errors are absolute errors times {breakdown.price}."
    told += [in_money if breakdown.price else f"Errors count as they do in {breakdown.metric.name}."]
    told += ["A model is marked only where its lead is clear."] * bool(breakdown.contrasts.winners)
    if len(breakdown.costs) > 1 and not breakdown.is_by_cost:
        told.append(f"Where no model is named, it is {model}.")
    return " ".join(told)


def _sizes(breakdown: Breakdown, model: str, is_narrow: bool) -> Iterator[LazyColumn]:
    tally, costs, actuals = breakdown.segments.tally, breakdown.costs[model], breakdown.cohort.actuals
    if tally.groups.counts.max() > 1 and not is_narrow:
        yield LazyColumn.of_numbers("Rows", tally.groups.counts, "{:,}".format)
    are_means = "Mean " if tally.groups.counts.max() > 1 else ""
    yield LazyColumn.of_numbers(f"{are_means}actual".capitalize(), tally.actual, number)
    yield LazyColumn.of_numbers(f"{are_means}predicted".capitalize(), tally.predicted[model], number)
    totals = np.nan_to_num(tally.actual, posinf=0) * (tally.groups.weights / actuals.total_weight)
    if actuals.extremes[0] >= 0 and 0 < totals.sum() < np.inf and not is_narrow:
        yield LazyColumn.of_numbers(f"% of total {actuals.name}", totals / totals.sum(), percent)
    if costs.money is None or not (total := np.nansum(costs.money)):
        yield LazyColumn.of_numbers("% of the error", costs.shares, percent)
    else:
        yield LazyColumn.of_numbers("Error in money", costs.money, number)
        yield LazyColumn.of_numbers("% of the money", costs.money / total, percent)


def _metric_column(breakdown: Breakdown, model: str, metric: Metric, is_alone: bool = False) -> LazyColumn:
    tally, is_main = breakdown.segments.tally, metric is breakdown.metric
    intervals = breakdown.contrasts.intervals.get(model, {}) if is_main and not breakdown.is_by_cost else {}

    def cell_at(at: int) -> Cell:
        interval, is_best = intervals.get(at), is_main and breakdown.contrasts.winners.get(at) == model
        cell = _score_cell(breakdown, tally, model, metric, at)
        return replace(cell, detail=show_interval(metric, interval), interval=interval, best=is_best)

    heading = f"{model} {metric.label}" if is_main and len(breakdown.costs) > 1 and not is_alone else metric.label
    return LazyColumn(Cell(heading, note=metric.title), tally.values[model][metric], cell_at)


def _score_cell(breakdown: Breakdown, tally: Tally, model: str, metric: Metric, at: int) -> Cell:
    if at < 0:
        return Cell("")
    if np.isfinite(value := tally.values[model][metric][at].item()):
        return Cell(show_score(metric, value), value, metric=metric)
    rows = breakdown.cohort.scored[model].take(tally.groups.positions[at])
    return Cell(DASH, note=score(rows, [metric])[metric.key].reason, metric=metric)


def _remarks(breakdown: Breakdown, model: str) -> Iterator[LazyColumn]:
    leans, contrasts, timeline = breakdown.costs[model].leans, breakdown.contrasts, breakdown.cohort.dataset.forecast
    period = "period" if timeline is None else timeline.steps.period.replace("step", "period")
    count, leader = len(leans.signs), next(iter(breakdown.costs))
    if leans.streaks is not None and np.abs(streaks := leans.streaks).max() >= FEWEST_IN_A_ROW:
        note = f"The last {period}s in a row on one side of the actual"
        yield LazyColumn.of_numbers("In a row", streaks, _streak_words, note)
    is_tiny = breakdown.segments.is_tiny & (not breakdown.is_by_cost)
    unsold = np.zeros(count, np.int64) if leans.unsold is None else leans.unsold * (leans.unsold >= FEWEST_IN_A_ROW)
    tally = breakdown.segments.tally
    is_idle = (
        (tally.actual == 0)
        & (tally.predicted[model] > 0)
        & (breakdown.cohort.actuals.extremes[0] == 0)
        & bool(timeline)
    )

    def remark(at: int) -> str:
        upset = contrasts.upsets.get(at)
        told = [
            "Too few rows to rank" * bool(is_tiny[at]),
            f"Forecast but no sales for {counted(unsold[at], period)}"
            if unsold[at]
            else "Forecast but no sales" * bool(is_idle[at]),
            ("", "Usually too low", "Usually too high")[leans.signs[at]],
            f"{upset} {'wins' if at in contrasts.winners else f'beats {leader}'} here" if upset else "",
        ]
        return "; ".join(filter(None, told))

    if is_tiny.any() or unsold.any() or is_idle.any() or leans.signs.any() or contrasts.upsets:
        yield LazyColumn.of_texts("Remark", OnDemand(count, remark))


def _streak_words(streak: int) -> str:
    return f"{abs(streak):,} too {'low' if streak > 0 else 'high'}" if abs(streak) > 1 else ""


def across_table(
    breakdown: Breakdown, model: str, metric: Metric | None = None, newest_first: bool = False
) -> Grid | None:
    if (across := breakdown.across) is None:
        return None
    segments, shown, order = breakdown.segments, metric or breakdown.metric, breakdown.arranged(model)
    places, values = across.places(len(segments.labels)), np.append(across.cells.values[model][shown], np.nan)

    def column(at: int) -> LazyColumn:
        cell_at = partial(_score_cell, breakdown, across.cells, model, shown)
        return LazyColumn(
            Cell(across.columns.labels[at]), values[places[:, at]], lambda line: cell_at(places[line, at])
        )

    labels, in_order = across.columns.labels, across.columns.own_order
    columns = sorted(range(len(labels)), key=labels.__getitem__) if in_order is None else in_order.tolist()
    if newest_first and across.columns.division.column in breakdown.cohort.dataset.time_columns:
        columns.reverse()
    every = replace(_metric_column(replace(breakdown, contrasts=Contrasts()), model, shown), heading=Cell("All"))
    title = f"{shown.label} of {model} by {breakdown.column} and {across.columns.division.column}"
    lines = [LazyColumn.of_texts(breakdown.column, segments.labels), every, *map(column, columns)]
    return Grid.of_columns(title, lines, order, "An empty cell has no rows.", segments.tally.rows_of(order))


def first_lines(grid: Grid, most: int, noun: str = "segments") -> Grid:
    """For a page, or any outlet that needs every cell made."""
    cut = f" These are the first {most:,} of {len(grid.rows):,} {noun}; the workbook export has them all."
    return replace(grid, rows=grid.rows[:most], caption=grid.caption + cut * (len(grid.rows) > most))
