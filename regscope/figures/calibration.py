"""Figures of calibration: the mean actual, and the size of the errors, in bins of the prediction."""

from collections.abc import Iterable

import numpy as np

from regscope.analysis.calibration import CALIBRATION, CALIBRATION_BINS, Bin
from regscope.base.arrays import Floats
from regscope.base.formatting import brief
from regscope.figures.figure import Axis, Curve, Figure, Layer, Ribbon, Rule, span_of
from regscope.figures.inks import ink_of
from regscope.study.result import Result

TOO_FEW = "The predictions take too few values, or there are too few rows, to compare bins."


def calibration_figure(result: Result, model: str) -> Figure:
    title, found, bins = "Mean actual at each prediction", result[CALIBRATION][model], result[CALIBRATION_BINS][model]
    if len(bins) < 2:
        return Figure.blank(title, TOO_FEW)
    x, y, ink = _places(bins), _array(own.actual for own in bins), ink_of(result, model)
    low, high = (_array(own.interval and own.interval[end] for own in bins) for end in (0, 1))
    layers: list[Layer] = [
        Rule("diagonal", label="Calibrated"),
        Ribbon(x, low, high, ink, "95% interval", is_interval=True),
        Curve(x, y, ink, model, marked=True),
    ]
    if found.slope is not None and found.intercept is not None:
        line = found.intercept + found.slope * x[[0, -1]]
        layers.append(Curve(x[[0, -1]], line, "text", f"Slope {brief(found.slope)}", 1.2))
    # An interval from a few clusters can be vast, and runs off the plot.
    least, most = span_of(x, y)
    span = span_of(x, y, *(np.clip(end, least - (most - least) / 4, most + (most - least) / 4) for end in (low, high)))
    caption = "Above the dashed line the model predicts too low, and below it too high."
    return Figure(
        title, Axis("Mean prediction", span), Axis(f"Mean {result.dataset.actual_name}", span), layers, caption
    )


def binned_errors(result: Result, model: str) -> Figure:
    if len(bins := result[CALIBRATION_BINS][model]) < 2:
        return Figure.blank("Residuals", TOO_FEW)
    x, ink = _places(bins), ink_of(result, model)
    y = _array(part.actual for part in bins) - x
    low, high = (_array(part.interval and part.interval[end] for part in bins) - x for end in (0, 1))
    layers: list[Layer] = [
        Rule("horizontal", dashed=False),
        Ribbon(x, low, high, ink, "95% interval", is_interval=True),
        Curve(x, y, ink, "Mean error", marked=True),
    ]
    axes = Axis("Mean prediction", span_of(x)), Axis("Mean error (above 0: too low)", span_of(y, low, high, [0]))
    return Figure("Residuals", *axes, layers, "In bins of the prediction, a good model stays near zero.")


def spread_figure(result: Result, model: str) -> Figure:
    title, bins = "Spread of the errors at each prediction", result[CALIBRATION_BINS][model]
    if len(bins) < 2:
        return Figure.blank(title, TOO_FEW)
    x, y = _places(bins), _array(own.spread for own in bins)
    axes = Axis("Mean prediction", span_of(x)), Axis("Standard deviation of the errors", span_of([0], y))
    caption = "A rising line means that large predictions are less sure than small ones."
    return Figure(title, *axes, [Curve(x, y, ink_of(result, model), model, marked=True)], caption)


def _places(bins: Iterable[Bin]) -> Floats:
    return _array(own.predicted for own in bins)


def _array(values: Iterable[float | None]) -> Floats:
    return np.array(list(values), np.float64)
