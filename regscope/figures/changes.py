"""A model's score before and now, in the segments that moved it most."""

import numpy as np

from regscope.analysis.changes.stages import Changes
from regscope.figures.figure import Axis, Bars, Figure
from regscope.figures.inks import ink_of
from regscope.figures.summaries import value_axis
from regscope.metrics.scoring import value_of
from regscope.study.result import Result

MOST_BARS = 6


def mover_figure(result: Result, changes: Changes) -> Figure:
    movers, model = changes.movers, changes.model
    measure = changes.metric if movers is None else movers.measure
    names = ["All rows"]
    values = np.array(
        [[value_of(side.cohort.scored[model], measure)] for side in (changes.sides.now, changes.sides.before)]
    )
    if movers is not None:
        codes = movers.order[:MOST_BARS]
        names, values = (
            [*names, *map(movers.division.label, codes.tolist())],
            np.hstack([values, np.array(movers.values)[:, codes]]),
        )
    y, ends = np.arange(len(names), dtype=np.float64)[::-1], np.nan_to_num(values)
    bars = [
        Bars(np.minimum(ends[1], 0), np.maximum(ends[1], 0), y + 0.02, y + 0.38, "points", "Before"),
        Bars(np.minimum(ends[0], 0), np.maximum(ends[0], 0), y - 0.38, y - 0.02, ink_of(result, model), "Now"),
    ]
    across = value_axis(measure, measure.label, [ends.ravel(), np.zeros(1)], [])
    title = f"{measure.label} of {model} before and now" + (f", by {movers.division.column}" if movers else "")
    return Figure(
        title,
        across,
        Axis("", (-0.6, len(names) - 0.4), names=names[::-1]),
        bars,
        "The segments that moved it most come first." * bool(movers),
    )
