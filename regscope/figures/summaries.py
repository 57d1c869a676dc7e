"""Figures of metrics: sweeps, removal and REC curves, intervals and gaps."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.outliers.sweeps import SWEEPS, Sweep
from regscope.analysis.uncertainty.comparison import (
    COMPARISON,
)
from regscope.analysis.uncertainty.intervals import ESTIMATES, Interval
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.base.arrays import Floats
from regscope.base.formatting import brief, listing, percent, shortened
from regscope.figures.figure import Axis, Curve, Figure, Layer, Rule, Whiskers, span_of
from regscope.figures.inks import ink_of
from regscope.figures.theme import Ink
from regscope.metrics.metric import Metric
from regscope.metrics.registry import METRICS
from regscope.study.result import Result

SweepKind = Literal["size", "share"]

MOST_REC_CURVES = 8
REC_REACH = 0.97


def sweep_figure(result: Result, model: str, kind: SweepKind) -> Figure:
    """As multiples of the baseline on a log axis, where MSE's leap leaves room to see the others."""
    sweeps = result[SWEEPS]
    sweep = sweeps.size if kind == "size" else sweeps.share
    title = "As outliers grow larger" if kind == "size" else "As outliers grow more common"
    curves = []
    for metric in _comparable(result):
        ratio = 1 + sweep.changes(model, metric)
        if np.isfinite(ratio[1:]).any():
            heights = np.log10(np.where(ratio > 0, ratio, np.nan))
            curves.append(Curve(sweep.steps, heights, _metric_ink(result, metric), metric.label, marked=True))
    if not curves:
        return Figure.blank(title, f"{model} has no error to begin with, so there is no relative change.")
    now = sweeps.current_size if kind == "size" else sweeps.current_share
    layers: list[Layer] = [Rule("vertical", now, label="Current setting"), *curves]
    layers += [
        Rule("vertical", step, "text", f"{_step_text(result, step, kind)}: {leader} leads", dashed=False)
        for step, leader in sweep.takeovers(result.metric)[:3]
    ]
    if kind == "share":
        across = Axis("Share of rows moved", span_of(sweep.steps), "percent")
    else:
        way = "up" if sweeps.sign > 0 else "down"
        across = Axis(
            f"Moved {way} by a factor of" if sweeps.by_factor else f"Standard deviations moved {way}",
            span_of(sweep.steps),
        )
    height = Axis("Times the baseline value", span_of(*(curve.y for curve in curves)), "log")
    return Figure(title, across, height, layers, _sweep_lesson(result, model, sweep, kind))


def removal_figure(result: Result, model: str) -> Figure:
    title, curves = "Without the worst rows", []
    removal = result[CURVES][model].removal
    for metric in _comparable(result):
        values = removal.get(metric.key)
        if values is not None and len(values) > 1 and values[0] > 0:
            steps = np.arange(len(values), dtype=np.float64)
            curves.append(
                Curve(steps, values / values[0], _metric_ink(result, metric), metric.label, marked=len(steps) < 25)
            )
    if not curves:
        return Figure.blank(title, "There are too few rows, or too little error, to remove any.")
    axes = (
        Axis("Worst rows removed", span_of(curves[0].x), "count"),
        Axis("Share of its full value", span_of([0, 1], *(c.y for c in curves)), "percent"),
    )
    return Figure(title, *axes, curves, f"A steep start means that a few rows decide that metric for {model}.")


def interval_figure(result: Result, focus: str = "") -> Figure:
    metric = result.metric
    values = {
        name: (result.scores[name][metric.key].value, result[ESTIMATES].interval(name, metric))
        for name in result.ranked
    }
    return _forest(result, f"{metric.label} with 95% intervals", metric.label, values, [], "Best first.", focus)


def gap_figure(result: Result, focus: str = "") -> Figure:
    if (versus := result.get(VERSUS)) is not None and versus.gaps:
        ends = {name: (gap.value, gap.interval) for name, gap in versus.gaps.items()}
        level = Rule(
            "vertical", label="Level with the current model: an interval that crosses this is too close to call"
        )
        label, caption = (
            f"{result.metric.label} better than {versus.model} by",
            "A positive gap favours the challenger.",
        )
        return _forest(result, "Gap to the current model", label, ends, [level], caption, focus)
    compared, title = result[COMPARISON], "Gap to the leader"
    if compared is None or not compared.gaps:
        return Figure.blank(title, f"A gap needs two models with a defined {result.metric.label}.")
    values = {name: (gap.value, gap.interval) for name, gap in compared.gaps.items()}
    caption = "An interval that crosses zero cannot be told from the leader."
    if len(compared.level_with_leader) > 1:
        caption += " The intervals are widened for the number of models."
    if not compared.is_fair:
        values = {name: (value, None) for name, (value, _) in values.items()}
        caption = "No gap can be judged on these rows, so no intervals are drawn."
    label = f"{compared.metric.label} behind {shortened(compared.leader or '', 24)}"
    return _forest(
        result,
        title,
        label,
        values,
        [Rule("vertical", label="Level with the leader: an interval that crosses this is too close to call")],
        caption,
        focus,
    )


def rec_figure(result: Result, focus: str) -> Figure:
    names = result.ranked[:MOST_REC_CURVES]
    if focus not in names:
        names[-1] = focus
    layers, reach = [], [0.0]
    for name in names:
        found = result[CURVES][name]
        # A staircase: the share holds until the next error is reached.
        x, y = np.repeat(found.tolerances, 2), np.append(0, np.repeat(found.within, 2)[:-1])
        layers.append(Curve(x, y, ink_of(result, name, focus), name, 2 if name == focus else 1.4))
        reach.append(float(found.tolerances[np.searchsorted(found.within, REC_REACH)]))
    axes = (
        Axis(f"Tolerance in {result.dataset.actual_name}", span_of(reach)),
        Axis("Rows within it", span_of([0, 1]), "percent"),
    )
    cut = f" {len(names)} of the {len(result.models)} models are drawn." if len(names) < len(result.models) else ""
    return Figure(
        "Rows within a tolerance", *axes, layers, f"The higher curve is the better model at that tolerance.{cut}"
    )


def _comparable(result: Result) -> list[Metric]:
    """The metrics whose relative change means something."""
    return [metric for metric in result.shown if metric.direction == "low"]


def _metric_ink(result: Result, metric: Metric) -> int:
    return _comparable(result).index(metric)


def _step_text(result: Result, step: float, kind: SweepKind) -> str:
    if kind == "share":
        return percent(step)
    return f"{brief(step)} SD" if result.spec.what_if.factor is None else f"×{brief(step)}"


def _sweep_lesson(result: Result, model: str, sweep: Sweep, kind: SweepKind) -> str:
    def grown(key: str, step: int) -> str:
        return f"{METRICS[key].label} ×{brief(1 + sweep.changes(model, METRICS[key])[step], 2)}"

    keys = [key for key in ("mse", "mae", "medae") if np.isfinite(sweep.changes(model, METRICS[key])).all()]
    if kind == "size":
        lesson = f"At the far right: {listing(grown(key, -1) for key in keys)}. " if keys else ""
        lesson += "MSE squares each miss and MAE adds it once. MedAE only notes that a row is in the worse half."
    else:
        lesson = f"With half of the rows moved: {grown('medae', -1)}. " if "medae" in keys else ""
        lesson += "MedAE holds while the middle row is still an ordinary one, then gives way."
    changes = [
        f"{leader} leads on {metric.label} from {_step_text(result, step, kind)}"
        for metric in dict.fromkeys((result.metric, METRICS["mae"], METRICS["medae"]))
        for step, leader in sweep.takeovers(metric)[:1]
    ]
    if len(result.models) > 1:
        lesson += f" {listing(changes)}." if changes else f" The leader on {result.metric.label} never changes."
    return lesson


def interval_columns(values: Sequence[tuple[float | None, Interval | None]]) -> Floats:
    """Values, lows and highs, with NaN for what is not known."""
    return np.array([(value, *(interval or (None, None))) for value, interval in values], dtype=np.float64).T


def value_axis(metric: Metric, label: str, values: Sequence[Floats], layers: Sequence[Layer]) -> Axis:
    """Intervals from a handful of rows can be vast. Those run off the plot instead of squeezing the values."""
    low, high = span_of(*values)
    room = 2 * max(high - low, abs(low), abs(high))
    ends = [np.clip(end, low - room, high + room) for w in layers if isinstance(w, Whiskers) for end in (w.low, w.high)]
    return Axis(label, span_of(*values, *ends), "percent" if metric.unit == "share" else "number")


def _forest(
    result: Result,
    title: str,
    label: str,
    values: Mapping[str, tuple[float | None, Interval | None]],
    rules: Sequence[Rule],
    caption: str,
    focus: str,
) -> Figure:
    names = list(values)[::-1]
    columns = interval_columns([values[name] for name in names])
    if np.isnan(columns[0]).all():
        return Figure.blank(title, f"{result.metric.label} is undefined here.")
    lines: dict[Ink, list[int]] = {}  # a layer for each of a hundred models would hold up the window
    for y, name in enumerate(names):
        lines.setdefault(ink_of(result, name, focus), []).append(y)
    whiskers = [
        Whiskers(np.array(own, np.float64), *columns[:, own], ink=ink)  # type: ignore[misc]
        for ink, own in lines.items()
    ]
    across = value_axis(result.metric, label, [columns[0], np.zeros(len(rules))], whiskers)
    return Figure(title, across, Axis("", (-0.6, len(names) - 0.4), names=names), [*rules, *whiskers], caption)
