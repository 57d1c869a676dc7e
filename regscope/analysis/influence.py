"""Each metric's exact value without each single row, predictions fixed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regscope.arrays import Floats, Ints, blocks
from regscope.metrics.agreement import error_centred, predicted_centred, products
from regscope.metrics.metric import Metric
from regscope.metrics.relative import NMAE, NRMSE
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import value_of
from regscope.metrics.sizes import MAX_ERROR, MEDAE
from regscope.metrics.terms import Block, Sums, absolute, actual_centred, error, one, sum_terms
from regscope.quantiles import between, tie_slack

LISTED_ROWS = 20
# Rank and D² metrics have no shortcut, and are recomputed once per row.
MOST_ROWS_RECOMPUTED = 1_000
# Subtracting a row that holds this much of a sum would lose the digits of what is left.
DOMINANT_SHARE = 0.4
SIGNED_TERMS = {error, error_centred, actual_centred, predicted_centred, products}


@dataclass(frozen=True)
class Influence:
    row: int
    without: float | None  # None: the metric is undefined without this row


def offers_influence(metric: Metric, rows: int) -> bool:
    return rows > 1 and (metric.combine is not None or metric in (MEDAE, MAX_ERROR) or rows <= MOST_ROWS_RECOMPUTED)


def leave_one_out(sample: Sample, metric: Metric) -> Floats:
    """NaN where the metric is undefined without the row. The metric must be defined with all rows."""
    with np.errstate(all="ignore"):
        if metric is MEDAE:
            return _medians(sample)
        if metric is MAX_ERROR:
            values = np.full(len(sample), value_of(sample, metric))
            recompute = _extreme_rows(sample, sample.absolute_errors())
        elif metric.combine is None:
            values, recompute = np.empty(len(sample)), set(range(len(sample)))
        else:
            values, recompute = _from_sums(sample, metric)
    for position in recompute:
        values[position] = value_of(sample.without(np.array([position])), metric)
    return values


def most_influential(sample: Sample, metric: Metric, value: float) -> list[Influence]:
    """The rows whose removal changes the metric most, largest change first."""
    values = leave_one_out(sample, metric)
    chosen = largest(lambda span: np.nan_to_num(np.abs(values[span] - value), nan=np.inf), len(sample), LISTED_ROWS)
    rows = sample.actuals.rows[chosen].tolist()
    return [Influence(row, None if np.isnan(v) else v) for row, v in zip(rows, values[chosen].tolist(), strict=True)]


def largest(read: Callable[[slice], Floats], count: int, most: int) -> Ints:
    """Positions of the largest values, largest first and earlier rows first among equals."""
    positions, values = np.empty(0, dtype=np.int64), np.empty(0)
    for span in blocks(count):
        block = read(span)
        found = np.flatnonzero(block > values[-1]) if 0 < most == len(values) else np.arange(len(block))
        if len(found):
            positions, values = np.append(positions, found + span.start), np.append(values, block[found])
            order = np.argsort(-values, kind="stable")[:most]
            positions, values = positions[order], values[order]
    return positions


def _from_sums(sample: Sample, metric: Metric) -> tuple[Floats, set[int]]:
    assert metric.combine is not None
    terms = {one, *metric.terms}
    sums = sum_terms(sample, terms | {absolute})
    # A centred or signed sum is near zero by nature; a row that swamps it also swamps one of the others.
    guarded = terms - SIGNED_TERMS
    if metric.direction == "zero":
        guarded.add(absolute)
    values, recompute = np.empty(len(sample)), set()
    for span in blocks(len(sample)):
        block = Block(sample, span)
        own = {term: block.weighted(term) for term in terms | guarded}
        values[span] = metric.combine(Sums(sample, len(sample) - 1, {term: sums[term] - own[term] for term in terms}))
        for term in guarded:
            if sums[term] > 0 and own[term].max() > DOMINANT_SHARE * sums[term]:
                recompute.update((np.flatnonzero(own[term] > DOMINANT_SHARE * sums[term]) + span.start).tolist())
    if metric in (NMAE, NRMSE):
        recompute |= _extreme_rows(sample, sample.actuals.values)
    return values, recompute


def _extreme_rows(sample: Sample, values: Floats) -> set[int]:
    if sample.actuals.live is not None:
        values = np.where(sample.actuals.live, values, np.nan)
    return {int(np.nanargmin(values)), int(np.nanargmax(values))}


def _medians(sample: Sample) -> Floats:
    count, weight = len(sample), sample.actuals.weight
    sizes = sample.absolute_errors()
    if weight is None:
        # Only the side on which a row lies matters, so three order statistics give every answer.
        first, second = (count - 2) // 2, (count - 1) // 2
        low, middle, high = np.partition(sizes, [first, first + 1, second + 1])[[first, first + 1, second + 1]]
        lower = np.where(sizes <= low, middle, low)
        return np.asarray(lower if first == second else lower / 2 + np.where(sizes <= middle, high, middle) / 2)
    order = np.argsort(sizes)
    order = order[weight[order] > 0]
    ascending, own = sizes[order], weight[order]
    cumulative = np.cumsum(own)
    half, slack = (cumulative[-1] - own) / 2, tie_slack(float(cumulative[-1]), count)
    before = cumulative - own
    # Targets that lie past the removed row move up by its weight.
    lower = half - slack + np.where(half - slack > before, own, 0)
    upper = half + slack + np.where(half + slack >= before, own, 0)
    values = np.full(count, sample.median_absolute_error)
    values[order] = between(ascending, cumulative, lower, upper)
    for position in np.flatnonzero(weight > DOMINANT_SHARE * cumulative[-1]):
        values[position] = value_of(sample.without(np.array([position])), MEDAE)
    return values
