"""Figures of a breakdown: the main metric in each segment, and the actual against the prediction along a column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscope.analysis.breakdown.segments import Breakdown, Segments
from regscope.base.arrays import Floats, Ints
from regscope.figures.figure import Axis, Bars, Curve, Figure, Layer, Whiskers, span_of
from regscope.figures.inks import ink_of
from regscope.figures.summaries import interval_columns, value_axis
from regscope.figures.theme import Ink
from regscope.study.result import Result

MOST_BARS, MOST_POINTS = 15, 2_000
MOST_MODELS_PER_SEGMENT = 4
MOST_MARKED_POINTS = 60
VOLUME_HEIGHT = 0.3  # of that of the curves


def segment_figure(result: Result, breakdown: Breakdown | None, focus: str, selected: int | None = None) -> Figure:
    """Lines for ordered values, and bars for the others."""
    if breakdown is None:
        return Figure.blank("Segments", "Choose a column to split the rows by.")
    models = list(breakdown.costs)[:MOST_MODELS_PER_SEGMENT]
    if focus not in models:
        models[-1] = focus
    return (_bars if breakdown.segments.own_order is None else _lines)(result, breakdown, models, focus, selected)


def _bars(result: Result, breakdown: Breakdown, models: Sequence[str], focus: str, selected: int | None) -> Figure:
    metric, segments, upwards = breakdown.metric, breakdown.segments, breakdown.arranged(focus)[:MOST_BARS][::-1]
    thickness = 0.76 / len(models)
    bars, whiskers = [], []
    for place, name in enumerate(models):
        y = np.arange(len(upwards)) + 0.38 - (place + 0.5) * thickness
        value, low, high = _values(breakdown, upwards, name)
        ends, half = np.nan_to_num(value), thickness * 0.45
        bars.append(
            Bars(np.minimum(ends, 0), np.maximum(ends, 0), y - half, y + half, ink_of(result, name, focus), name)
        )
        whiskers.append(Whiskers(y, np.full(len(y), np.nan), low, high, "text"))
    counts, is_tiny = segments.tally.groups.counts, segments.is_tiny & (not breakdown.is_by_cost)
    names = [
        f"{'▶ ' * (at == selected)}{segments.labels[at]} ({counts[at]:,}{', too few' * bool(is_tiny[at])})"
        for at in upwards.tolist()
    ]
    across = value_axis(metric, metric.label, [end for bar in bars for end in (bar.left, bar.right)], whiskers)
    mark = [_highlight(*across.span, y - 0.5, y + 0.5) for y, at in enumerate(upwards) if at == selected]
    caption = (
        f"{'Costliest' if breakdown.is_by_cost else 'Worst'} for {focus} first, with row counts and any 95% intervals."
    )
    if len(upwards) < len(segments.labels) or len(models) < len(result.models):
        caption += " Not all are drawn; the table has the rest."
    height = Axis("", (-0.6, len(upwards) - 0.4), names=names)
    layers: list[Layer] = [*mark, *bars, *whiskers]
    return Figure(
        f"{metric.label} by {breakdown.column}", across, height, layers, caption, segments.tally.rows_of(upwards)
    )


def _lines(result: Result, breakdown: Breakdown, models: Sequence[str], focus: str, selected: int | None) -> Figure:
    metric, segments, order = breakdown.metric, breakdown.segments, breakdown.arranged(focus)[:MOST_POINTS]
    x = np.arange(len(order), dtype=np.float64)
    values = {name: _values(breakdown, order, name) for name in models}
    _, low, high = values[focus]
    height = value_axis(
        metric, metric.label, [columns[0] for columns in values.values()], [Whiskers(x, x, low, high, "text")]
    )
    layers: list[Layer] = [
        _highlight(place - 0.5, place + 0.5, *height.span) for place, at in enumerate(order) if at == selected
    ]
    strokes = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    layers.append(Curve(np.repeat(x, 3), strokes, ink_of(result, focus), width=1, is_interval=True))
    for name, (value, _, _) in values.items():
        layers.append(_curve(segments, order, value, ink_of(result, name, focus), name, 2.2 if name == focus else 1.3))
    caption = f"Upright strokes are the 95% intervals of {focus}." * bool(np.isfinite(low).any())
    if len(models) < len(result.models):
        caption += " Not all models are drawn; the table has the rest."
    title, rows = f"{metric.label} by {breakdown.column}", segments.tally.rows_of(order)
    return Figure(title, _along(segments, order), height, layers, caption, rows, bands_along="x")


def profile_figure(result: Result, segments: Segments, focus: str) -> Figure:
    """By a model this is a lift chart, and by the ratio of two a double lift chart."""
    tally, order = segments.tally, segments.own_order
    if order is None:  # the largest, from the lowest prediction up
        order = np.argsort(-tally.groups.weights, kind="stable")[:MOST_BARS]
        order = order[np.argsort(tally.predicted[focus][order])]
    order = order[:MOST_POINTS]
    named = [name for name in tally.predicted if name in map(str.strip, segments.division.column.split("/"))]
    curves = [
        _curve(segments, order, tally.predicted[name][order], ink_of(result, name, focus), name, 2)
        for name in dict.fromkeys([*named, focus])
    ]
    curves.append(_curve(segments, order, tally.actual[order], "text", "Actual", 1.4))
    low, high = span_of(*(curve.y for curve in curves))
    floor, x, weights = (
        low - VOLUME_HEIGHT * (high - low),
        np.arange(len(order), dtype=np.float64),
        tally.groups.weights[order],
    )
    volume = Bars(
        x - 0.4,
        x + 0.4,
        np.full(len(x), floor),
        floor + (low - floor) * weights / (weights.max() or 1),
        "points",
        "Volume",
        70,
    )
    caption = "The mean actual and the mean prediction. The bars show how many rows each stands for."
    height = Axis(f"Mean {tally.groups.actuals.name}", (floor, high))
    title, along = f"Actual and predicted by {segments.division.column}", replace(_along(segments, order), label="")
    return Figure(title, along, height, [volume, *curves], caption, tally.rows_of(order), bands_along="x")


def _curve(segments: Segments, order: Ints, values: Floats, ink: Ink, label: str, width: float) -> Curve:
    """It joins only values that have an order, and so breaks before the blank one."""
    codes, labels = segments.tally.groups.codes[order].tolist(), segments.division.labels
    breaks = [place for place, code in enumerate(codes) if segments.own_order is None or not labels[code]]
    x, y = (np.insert(along, breaks, np.nan) for along in (np.arange(len(order), dtype=np.float64), values))
    return Curve(x, y, ink, label, width, marked=len(order) <= MOST_MARKED_POINTS)


def _along(segments: Segments, order: Ints) -> Axis:
    return Axis(segments.division.column, (-0.6, len(order) - 0.4), names=[segments.labels[at] for at in order])


def _values(breakdown: Breakdown, order: Ints, model: str) -> Floats:
    values, intervals = breakdown.values(model), breakdown.contrasts.intervals.get(model, {})
    return interval_columns([(values[at], intervals.get(at)) for at in order.tolist()])


def _highlight(left: float, right: float, bottom: float, top: float) -> Bars:
    return Bars(np.array([left]), np.array([right]), np.array([bottom]), np.array([top]), "tint")
