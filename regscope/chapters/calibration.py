"""Whether each model's predictions mean what they say."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from regscope.analysis.calibration import CALIBRATION, CALIBRATION_BINS, LEAST_GAIN, Bin, fault, symptom
from regscope.analysis.uncertainty.intervals import Interval
from regscope.base.arrays import Ints
from regscope.base.formatting import DASH, brief, number, percent
from regscope.base.lazy import OnDemand
from regscope.chapters.blocks import Audience, Block, Cell, Grid, Plots, Prose
from regscope.chapters.cells import count_cell, header, model_cell
from regscope.chapters.chapter import Chapter, Json, by_model
from regscope.figures.calibration import calibration_figure, spread_figure
from regscope.metrics.sample import Sample
from regscope.study.result import Result


def calibration_finding(result: Result, model: str) -> tuple[str, str]:
    """The verdict, and the figures behind it."""
    found, bins, actual = result[CALIBRATION][model], result[CALIBRATION_BINS][model], result.dataset.actual_name
    told = [] if found.ratio is None else [f"Total {actual} ÷ total predicted is {number(found.ratio)}."]
    if len(bins) > 1:
        told.append(
            f"The errors' standard deviation is {brief(bins[0].spread)} at the lowest predictions "
            f"and {brief(bins[-1].spread)} at the highest."
        )
    if found.slope is None:
        return f"{model} has no calibration slope, which needs predictions that vary.", " ".join(told)
    slope = f"slope {brief(found.slope)}" + (f", 95% interval {_range(found.interval)}" if found.interval else "")
    if result.cohort.models[model].in_sample:
        answer = f"Hold rows out to test the calibration of {model}: these are the rows that it was fitted to."
    elif not found.can_judge or found.interval is None:
        answer = f"There are too few rows to judge the calibration of {model} ({slope})."
    elif found.is_tilted:
        answer = f"{model} {symptom(found)} ({slope})."
    elif simpler := fault(model, found):
        answer, told = simpler, [f"The straight line has {slope}.", *told]
    elif found.is_clearly_off:
        answer = f"The calibration slope of {model} is off 1, but a correction would gain little ({slope})."
    else:
        answer = f"{model} is well scaled, as far as these rows can tell ({slope})."
    if found.can_judge and found.corrected is not None:
        change = f"cut RMSE by {percent(found.gain)}," if found.gain >= LEAST_GAIN else "take RMSE"
        told.insert(
            0, f"A straight-line correction would {change} from {brief(found.rmse)} to {brief(found.corrected)}."
        )
    return answer, " ".join(told)


def calibration_table(result: Result) -> Grid:
    rows = []
    for name in result.ranked:
        found = result[CALIBRATION][name]
        figures = (found.intercept, found.ratio, found.rmse, found.corrected)
        remark = Cell("Miscalibrated" if found.is_miscalibrated else "Offset" if found.is_offset else "")
        rows.append([model_cell(name), _cell(found.slope, found.interval), *map(_cell, figures), remark])
    titles = header(["Model", "Slope", "Intercept", "Actual ÷ predicted", "RMSE", "RMSE if corrected", "Remark"])
    caption = (
        "The line of actual on predicted has slope 1 and intercept 0 for a calibrated model. "
        "Each row is corrected by a line that was fitted without it."
    )
    return Grid("Calibration", titles, rows, caption)


def bin_table(result: Result, model: str) -> Grid:
    bins, sample = result[CALIBRATION_BINS][model], result.cohort.scored[model]
    rows = [
        [
            Cell(brief(own.low, 4) if own.low == own.high else f"{brief(own.low, 4)} to {brief(own.high, 4)}"),
            count_cell(own.count),
            _cell(own.predicted),
            _cell(own.actual, own.interval),
            _cell(_ratio(own)),
            _cell(own.spread),
        ]
        for own in bins
    ]
    sources = OnDemand(len(bins), partial(_rows_of_bin, sample, bins))
    titles = header(["Prediction", "Rows", "Mean prediction", "Mean actual", "Actual ÷ predicted", "SD of errors"])
    caption = "Bins of about equal count, each up to where the next begins. Small print is a 95% interval."
    return Grid(f"{model} in bins of its prediction", titles, rows, caption, sources)


def _rows_of_bin(sample: Sample, bins: Sequence[Bin], at: int) -> Ints:
    edges = [-np.inf, *(later.low for later in bins[1:]), np.inf]
    return sample.actuals.rows[(sample.predicted >= edges[at]) & (sample.predicted < edges[at + 1])]


def _ratio(own: Bin) -> float | None:
    return own.actual / own.predicted if own.predicted and np.isfinite(own.actual / own.predicted) else None


def _range(interval: Interval) -> str:
    digits = next((d for d in range(3, 9) if number(interval[0], d) != number(interval[1], d)), 3)
    return f"{number(interval[0], digits)} to {number(interval[1], digits)}"


def _cell(value: float | None, interval: Interval | None = None) -> Cell:
    return Cell(
        DASH if value is None else number(value), value, _range(interval) if interval else "", interval=interval
    )


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    leader, found = result.reviewed, result[CALIBRATION]
    if not any(own.can_judge for own in found.values()):
        return
    yield Prose(" ".join(calibration_finding(result, leader)))
    yield calibration_table(result)
    yield Plots(lambda: [calibration_figure(result, leader), spread_figure(result, leader)])
    if audience is Audience.WORKBOOK:
        yield from (bin_table(result, name) for name in result.ranked)


def _json(result: Result) -> Json:
    def of_bin(own: Bin) -> Json:
        keys = ("low", "high", "count", "predicted", "actual", "interval", "spread")
        return {**{key: getattr(own, key) for key in keys}, "ratio": _ratio(own)}

    def of_model(name: str) -> Json:
        found = result[CALIBRATION][name]
        line = {"slope": found.slope, "slope_interval": found.interval, "intercept": found.intercept}
        rest = {"ratio": found.ratio, "corrected_rmse": found.corrected, "bend": found.bend}
        return {"calibration": {**line, **rest, "bins": [of_bin(own) for own in result[CALIBRATION_BINS][name]]}}

    return by_model(result, of_model)


CALIBRATED = Chapter("Calibration", _blocks, _json, (CALIBRATION, CALIBRATION_BINS))
