"""Figures of ranges: promised against actual coverage, and coverage and width in parts of the data."""

import numpy as np

from regscope.analysis.binning import division_by
from regscope.analysis.calibration import bin_starts
from regscope.analysis.coverage import COVERAGES, Bounded
from regscope.base.arrays import Floats, Ints, bin_codes
from regscope.base.errors import InputError
from regscope.base.formatting import brief
from regscope.figures.figure import Axis, Bars, Curve, Figure, Layer, Rule, span_of
from regscope.figures.inks import ink_of
from regscope.figures.placement import PREDICTED
from regscope.metrics.by_group import group_positions
from regscope.metrics.range_rows import Level, range_name
from regscope.study.result import Result

MOST_MODELS, MOST_PARTS, MOST_UNORDERED_PARTS = 8, 200, 15
WHOLE = (-0.07, 1.08)


def promise_figure(result: Result, focus: str) -> Figure:
    title, found = "Promised against actual coverage", result[COVERAGES]
    layers: list[Layer] = [Rule("diagonal", label="Honest")]
    for name in list(dict.fromkeys([focus, *(name for name in result.ranked if name in found)]))[:MOST_MODELS]:
        points = [(own.level / 100, own.share, *own.interval) for own in found[name].ranges.values() if own.level]
        if points:
            (x, y, low, high), ink = np.array(points).T, ink_of(result, name, focus)
            layers.append(Curve(x, y, ink, name, 2 if name == focus else 1.2, marked=True))
            layers += [Bars(x - 0.008, x + 0.008, low, high, ink, opacity=80)] if name == focus else []
    if len(layers) == 1:
        return Figure.blank(title, "No range has a known level.")
    caption = f"Below the line a range is too narrow. Bars are the 95% intervals of {focus}."
    return Figure(title, Axis("Promised", WHOLE, "percent"), Axis("Actuals held", WHOLE, "percent"), layers, caption)


def part_figures(result: Result, model: str, level: Level, column: str) -> list[Figure]:
    """Coverage and width by a column, or by the size of the prediction."""
    sample, ink = result.cohort.scored[model], ink_of(result, model)
    rows, (codes, labels, order) = Bounded.of(sample, level), _parts(result, model, column)
    actuals, by = sample.actuals, "prediction" if column == PREDICTED else column
    with np.errstate(all="ignore"):
        values = (rows.known, rows.covered, np.where(rows.known, rows.high - rows.low, 0))
        weight, held, spans = (np.bincount(codes, actuals.weighted(own.astype(np.float64))) for own in values)
        shares, widths = held / weight, np.where(np.isfinite(spans), spans / weight, np.nan)
    present = np.flatnonzero(weight)
    shown = [code for code in order if code in present] if order else present[np.argsort(shares[present])].tolist()
    cut = not order and len(shown) > MOST_UNORDERED_PARTS
    shown = shown[: MOST_PARTS if order else MOST_UNORDERED_PARTS]
    x, positions = np.arange(len(shown), dtype=np.float64), group_positions(codes)
    along = "Predictions from" if column == PREDICTED else f"{by}, least covered" if cut else by
    across = Axis(along, (-0.6, len(shown) - 0.4), names=[labels[at] for at in shown])
    outside = [actuals.rows[own[rows.known[own] & ~rows.covered[own]]] for own in map(positions.__getitem__, shown)]

    def figure(title: str, heights: Floats, up: Axis, *rules: Rule) -> Figure:
        marks = Curve(x, heights, ink, marked=len(x) <= 40) if order else Bars(x - 0.35, x + 0.35, x * 0, heights, ink)
        return Figure(f"{title} by {by}", across, up, [*rules, marks], bands=outside, bands_along="x")

    promise = [Rule("horizontal", level / 100, label=f"Promised by the {range_name(level)}")] if level else []
    return [
        figure("Coverage", shares[shown], Axis("Actuals held", WHOLE, "percent"), *promise),
        figure("Width", widths[shown], Axis("Mean width", span_of([0], widths[shown]))),
    ]


def _parts(result: Result, model: str, column: str) -> tuple[Ints, list[str], list[int] | None]:
    """Each row's code, each code's label, and their order if they have one."""
    if column == PREDICTED:
        sample = result.cohort.scored[model]
        starts = bin_starts(sample)
        codes = bin_codes(sample.predicted, starts[1:]).astype(np.int8)
        return codes, [brief(at, 2) for at in starts], list(range(len(starts)))
    division = division_by(result.cohort, column)
    if len(division.labels) > 20_000:
        raise InputError(f"{column} has too many values to split by.")
    labels = [division.label(code) for code in range(len(division.labels))]
    return division.codes, labels, division.own_order(result.dataset)
