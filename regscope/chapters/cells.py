"""Scores as the cells and phrases that several chapters use."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regscope.analysis.uncertainty.intervals import Interval
from regscope.base.arrays import Ints
from regscope.base.formatting import DASH, brief, counted, number
from regscope.chapters.blocks import Block, Cell, Grid, Prose
from regscope.chapters.names import named_or_counted
from regscope.metrics.families.sizes import MAE, MEAN_ERROR
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.scoring import best_models, ranking
from regscope.study.result import Result

SIGN_NOTE = "error = actual − predicted, so a positive error means that the prediction is too low."
MOST_REASONS = 8


def header(labels: Sequence[str], metrics: Sequence[Metric] = ()) -> list[Cell]:
    return [*map(Cell, labels), *(Cell(m.label, note=f"{m.title}: {m.formula}", metric=m) for m in metrics)]


def model_cell(name: str) -> Cell:
    return Cell(name, model=name)


def count_cell(count: int) -> Cell:
    return Cell(f"{count:,}", count)


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def number_cell(value: float | None, signed: bool = False) -> Cell:
    return Cell(number(value, signed=signed), finite(value))


def score_cell(metric: Metric, scores: Scores) -> Cell:
    score = scores[metric.key]
    # Least squares has no bias, which rounding would show as −2e-16.
    bias, size = (scores[m.key].value if m.key in scores else None for m in (MEAN_ERROR, MAE))
    is_noise = _is_a_bias(metric) and bias is not None and size is not None and abs(bias) < 1e-9 * size
    return Cell("0" if is_noise else show_score(metric, score.value), score.value, note=score.reason, metric=metric)


def show_score(metric: Metric, value: float | None) -> str:
    return lean_words(metric, value) if value is not None and _is_a_bias(metric) else metric.show(value)


def _is_a_bias(metric: Metric) -> bool:
    return metric.is_signed and metric.unit != "other"


def lean_words(metric: Metric, value: float) -> str:
    """A bias as "4% too high", where its sign alone would leave the reader guessing."""
    size = metric.show(abs(value), 3).lstrip("+")
    return f"{size} too {'low' if value > 0 else 'high'}" if value else "0"


def changed_cell(metric: Metric, before: Scores, after: Scores) -> Cell:
    change = metric.show_change(before[metric.key].value, after[metric.key].value)
    amount = metric.change(before[metric.key].value, after[metric.key].value) if change else None
    return replace(score_cell(metric, after), detail=change, change=amount)


def marked_best(scores: Mapping[str, Scores], metric: Metric) -> list[str]:
    """Nobody is marked where all tie, or where some model has no value to compare."""
    best = best_models(scores, metric)
    return best if len(best) < len(scores) == len(ranking(scores, metric)) else []


def undefined_notes(result: Result, merged: bool = True) -> list[str]:
    """Why each dash of the metric table is one. With `merged`, the best model's reason speaks for those like it."""
    like: dict[tuple[Metric, str], dict[str, str]] = {}
    for metric in result.shown:
        for name in result.ranked:
            if reason := result.scores[name][metric.key].reason:
                like.setdefault((metric, _rule(reason) if merged else reason), {})[name] = reason
    notes = []
    for (metric, _), reasons in like.items():
        first = next(iter(reasons.values()))
        others = [name for name, reason in reasons.items() if reason != first]
        likewise = f" Likewise for {named_or_counted(others, 'other model')}." if others else ""
        notes.append(_undefined(metric, first) + likewise)
    return notes


def _undefined(metric: Metric, reason: str) -> str:
    return f"{metric.label} is undefined: {reason}."


def _rule(reason: str) -> str:
    """A reason names what is at fault, and ends with the rule that this breaks."""
    return re.split(r"; |, so ", reason)[-1]


def show_gap(metric: Metric, value: float) -> str:
    return f"{brief(value * 100)} points" if metric.unit == "share" else brief(value)


def show_interval(metric: Metric, interval: Interval | None, gap: bool = False) -> str:
    if interval is None:
        return ""
    return " to ".join([show_gap(metric, end) for end in interval] if gap else told_apart(metric, *interval))


def told_apart(metric: Metric, first: float | None, second: float | None) -> tuple[str, str]:
    """Both values, with enough digits to differ where they do."""
    for digits in range(3, 9):
        texts = [
            metric.show(value, digits) if digits == 3 or metric.unit != "score" else brief(value, digits)
            for value in (first, second)
        ]
        if texts[0] != texts[1]:
            return texts[0], texts[1]
    return metric.show(first, 3), metric.show(second, 3)


def row_ranges(rows: Ints, most: int) -> str:
    """Ascending row numbers as "4, 9–12, 40", with a count for those beyond `most` entries."""
    if not len(rows):
        return ""
    breaks = np.flatnonzero(np.diff(rows) != 1)[:most]
    starts, ends = np.append(0, breaks + 1)[:most], np.append(breaks, len(rows) - 1)[:most]
    spans = zip(rows[starts].tolist(), rows[ends].tolist(), strict=True)
    text = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in spans)
    rest = len(rows) - 1 - int(ends[-1])
    return f"{text} and {rest:,} more" if rest else text


def of_leaders(grid: Grid, result: Result, models: Sequence[str]) -> Grid:
    if len(models) == len(result.models):
        return grid
    shown = "This is the leading model" if len(models) == 1 else f"These are the {len(models)} leading models"
    if result.reviewed != result.leader:
        shown = (
            "This is the candidate, one" if len(models) == 1 else "These are the candidate and the leading models, out"
        )
    cut = f"{shown} of {len(result.models)}; the workbook export has them all."
    return replace(grid, caption=f"{grid.caption} {cut}")


def at_most(reasons: list[str]) -> list[str]:
    rest = len(reasons) - MOST_REASONS
    return [*reasons[:MOST_REASONS], f"There are {rest:,} more such reasons."] if rest > 1 else reasons


def with_reasons(grid: Grid, result: Result) -> Iterator[Block]:
    """A table, and the reason for any dash in it that the summary has not explained."""
    yield grid
    known = set(undefined_notes(result, merged=False))
    never = [m for m in result.shown if all(scores[m.key].value is None for scores in result.scores.values())]
    dashes = (cell for row in grid.rows for cell in row if cell.text == DASH and cell.note and cell.metric not in never)
    like: dict[tuple[Metric, str], list[str]] = {}
    for metric, reason in dict.fromkeys((cell.metric, cell.note) for cell in dashes if cell.metric):
        if (note := _undefined(metric, reason)) not in known:
            like.setdefault((metric, _rule(reason)), []).append(note)
    fresh = [
        f"{first} Likewise in {counted(len(others), 'other case')}." if others else first
        for first, *others in like.values()
    ]
    if fresh:
        yield Prose("\n".join(at_most(fresh)), quiet=True)
