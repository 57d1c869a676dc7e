"""95% intervals for one model's metrics, and for the gap between two models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.grouping import (
    LEVEL,
    NORMAL_CRITICAL_VALUE,
    Grouping,
    critical_value,
    groupings,
    joined,
)
from regscope.base.arrays import Floats
from regscope.metrics.left_out import leave_one_out, without_each_group
from regscope.metrics.medians import term_bracket
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import as_float, is_tie, value_of
from regscope.metrics.terms import Batch, Sums, Term, one

Interval = tuple[float, float]

FEWEST_ROWS = 3
JACKKNIFE_GROUPS = 20
# Up to here, all the variations of a score fit in one table of weights. Many small samples need that speed.
MOST_ROWS_AT_ONCE = 5_000
HALF_SAMPLES = 32  # a power of two
NUDGE = 0.01
BOTH_WAYS = np.array([[NUDGE], [-NUDGE]])


@dataclass(frozen=True, eq=False)
class Estimate:
    """A metric's value and interval, with what a paired comparison needs: each grouping's effects on it."""

    value: float
    interval: Interval | None
    effects: Sequence[tuple[Grouping, Floats]] = ()
    # For a metric that has a per-row loss: each grouping's sums of that loss.
    losses: Sequence[tuple[Grouping, Floats]] = ()


@dataclass(frozen=True, eq=False)
class Estimates:
    by_model: Mapping[str, Mapping[str, Estimate]]  # then by the key of each metric that is defined
    groupings: Sequence[Grouping]

    def interval(self, model: str, metric: Metric) -> Interval | None:
        found = self.by_model[model].get(metric.key)
        return None if found is None else found.interval


@dataclass(frozen=True)
class UpTo:
    """The term that counts the rows in which `term` is at most `limit`."""

    term: Term
    limit: float

    def __call__(self, batch: Batch) -> Floats:
        return (self.term(batch) <= self.limit).astype(np.float64)


def estimate(
    sample: Sample, scores: Scores, metrics: Sequence[Metric], groups: Sequence[Grouping]
) -> dict[str, Estimate]:
    """An Estimate of each metric that is defined."""
    values = {metric: as_float(scores[metric.key]) for metric in metrics if scores[metric.key].value is not None}
    if len(sample) < FEWEST_ROWS:
        return {metric.key: Estimate(value, None) for metric, value in values.items()}
    terms = {term for metric in values for term in (*metric.terms, metric.loss) if term is not None}
    terms |= {UpTo(metric.median_of, value) for metric, value in values.items() if metric.median_of}
    with np.errstate(all="ignore"):
        grouped = [(group, {**group.sums(sample, terms), one: group.weights}) for group in groups]
        return {metric.key: _estimate(sample, metric, value, grouped) for metric, value in values.items()}


def interval_at(metric: Metric, usual: Estimate, level: float) -> Interval | None:
    """The interval at a stricter level."""
    if usual.interval is None:
        return None
    if metric.median_of:
        return _stretched(usual.value, usual.interval, usual, level)
    wider = _bounded(metric, usual.value, _widest(usual.effects, level))
    return wider and (min(wider[0], usual.interval[0]), max(wider[1], usual.interval[1]))


def _stretched(centre: float, interval: Interval, usual: Estimate, level: float) -> Interval:
    """An interval that rests on a median, widened as that of its rank is."""
    if level == LEVEL:
        return interval
    half = _widest(usual.effects)
    stretch = _widest(usual.effects, level) / half if half else critical_value(math.inf, level) / NORMAL_CRITICAL_VALUE
    return centre - (centre - interval[0]) * stretch, centre + (interval[1] - centre) * stretch


def paired_gap(
    metric: Metric, first: Estimate, second: Estimate, level: float = LEVEL
) -> tuple[float, Interval | None]:
    """By how much `first` is the better one, and the interval of that."""
    tied = is_tie(metric.badness(first.value), metric.badness(second.value))
    gap = 0.0 if tied else float(metric.badness(second.value) - metric.badness(first.value))
    if first.interval is None or second.interval is None:
        return gap, None
    if metric.median_of:
        ends = _median_gap(gap, _as_badness(metric, first), _as_badness(metric, second))
        return gap, _stretched(gap, ends, second, level)
    if first.losses and not tied:
        # Test the per-row losses themselves. Through a square root, one huge miss would look like two standard errors.
        pairs = zip(first.losses, second.losses, strict=True)
        differences = [(group, theirs - ours) for (group, ours), (_, theirs) in pairs]
        total = abs(float(differences[0][1].sum()))
        half = _widest(differences, level) / total * abs(gap) if total else math.inf
        if math.isfinite(half):
            return gap, (gap - half, gap + half)
    else:
        pairs = zip(_as_badness(metric, first).effects, _as_badness(metric, second).effects, strict=True)
        half = _widest([(group, theirs - ours) for (group, ours), (_, theirs) in pairs], level)
    return gap, (gap - half, gap + half) if math.isfinite(half) else None


def _as_badness(metric: Metric, signed: Estimate) -> Estimate:
    """The Estimate, mirrored where a higher value would be a better one."""
    if metric.direction == "low" or (metric.direction == "zero" and signed.value >= metric.perfect):
        return signed
    interval = signed.interval and (-signed.interval[1], -signed.interval[0])
    return Estimate(-signed.value, interval, [(group, -effects) for group, effects in signed.effects])


def _estimate(
    sample: Sample, metric: Metric, value: float, grouped: Sequence[tuple[Grouping, dict[Term, Floats]]]
) -> Estimate:
    if metric.interval == "none":
        return Estimate(value, None)
    if term := metric.median_of:
        return _median_estimate(sample, term, value, [(group, sums[UpTo(term, value)]) for group, sums in grouped])
    if metric.interval in ("default", "share"):
        effects = [
            (group, _linearise(sample, metric, sums)) if metric.combine else _half_samples(sample, metric, value, group)
            for group, sums in grouped
        ]
    elif metric.interval == "jackknife" or len(sample) <= MOST_ROWS_AT_ONCE:
        effects = [_jackknife(sample, metric, value, group.merged(JACKKNIFE_GROUPS)) for group, _ in grouped]
    else:  # among so many rows, a group's effect is the sum of those of its rows
        of_rows = value - leave_one_out(sample, metric)
        effects = [(group, group.totals(of_rows)) for group, _ in grouped]
    losses = [(group, sums[metric.loss]) for group, sums in grouped if metric.loss is not None]
    interval = _bounded(metric, value, _widest(effects))
    if metric.interval == "share" and interval is not None and interval[0] == interval[1]:
        # All rows or none: they show no scatter, yet the share is not certain. This is the exact binomial bound.
        least = 0.025 ** (1 / sample.actuals.effective_rows)
        interval = (min(least, value), 1.0) if value > 0.5 else (0.0, 1 - least)
    return Estimate(value, interval, effects, losses)


def _linearise(sample: Sample, metric: Metric, sums: dict[Term, Floats]) -> Floats:
    """The metric's slope as each group in turn is given a little more weight."""
    assert metric.combine is not None
    nudged = {term: sums[term].sum() + BOTH_WAYS * sums[term] for term in (one, *metric.terms)}
    up, down = metric.combine(Sums(sample, len(sample), nudged))
    return np.asarray((up - down) / (2 * NUDGE))


def _jackknife(sample: Sample, metric: Metric, value: float, grouping: Grouping) -> tuple[Grouping, Floats]:
    without = without_each_group(sample, metric, grouping.codes_of(slice(None)), grouping.count)
    return grouping, (value - without) * (1 - grouping.shares)


def _half_samples(sample: Sample, metric: Metric, value: float, grouping: Grouping) -> tuple[Grouping, Floats]:
    """Balanced repeated replication: each group's effect, from samples that hold half of the groups twice over.

    It suits a metric that moves in steps, as a quantile does, where the jackknife's small changes tell too little.
    """
    merged = grouping.merged(HALF_SAMPLES - 1)
    codes = merged.codes_of(slice(None))
    # The columns of a Hadamard matrix: any two groups are kept together as often as apart.
    kept = np.bitwise_count(np.arange(HALF_SAMPLES)[:, None] & np.arange(1, merged.count + 1)) % 2 == 0
    values = np.array([value_of(sample.take(np.flatnonzero(half[codes]).repeat(2)), metric) for half in kept])
    if np.isnan(values).any():  # some half is too small for the metric
        return _jackknife(sample, metric, value, merged)
    return merged, (values - value) @ np.where(kept, 1, -1) / HALF_SAMPLES


def _widest(effects: Sequence[tuple[Grouping, Floats]], level: float = LEVEL) -> float:
    return joined([(grouping, grouping.half_width(values, level)) for grouping, values in effects])


def _bounded(metric: Metric, value: float, half: float) -> Interval | None:
    """Errors are skewed, so the interval is symmetric in the logarithm of the distance from a perfect value."""
    if not math.isfinite(half):
        return None
    perfect = metric.perfect
    distance = value - perfect
    if metric.direction == "zero" or distance == 0:
        low, high = value - half, value + half
    else:
        stretch = math.exp(min(half / abs(distance), 50))
        low, high = sorted([perfect + distance / stretch, perfect + distance * stretch])
    return max(min(low, value), metric.limits[0]), min(max(high, value), metric.limits[1])


def _median_estimate(sample: Sample, term: Term, value: float, below: Sequence[tuple[Grouping, Floats]]) -> Estimate:
    """Woodruff's interval: that of the share of rows up to the median, read back through the term's quantiles."""
    actuals = sample.actuals
    effects = [(group, (sums - group.shares * sums.sum()) / actuals.total_weight) for group, sums in below]
    # Ties at the median would otherwise make its rank look certain.
    independent = NORMAL_CRITICAL_VALUE * 0.5 / math.sqrt(actuals.effective_rows)
    half = _widest(effects)
    if math.isnan(half):
        return Estimate(value, None)
    half = min(max(half, independent), 0.5)
    low, high = term_bracket(term, sample, 0.5 - half, 0.5 + half).at(np.array([0.5 - half, 0.5 + half])).tolist()
    return Estimate(value, (low, high), effects)


def _median_gap(gap: float, first: Estimate, second: Estimate) -> Interval:
    """Join two lopsided intervals, given how closely the two medians move together."""
    assert first.interval is not None and second.interval is not None
    correlations = []
    for (group, ours), (_, theirs) in zip(first.effects, second.effects, strict=True):
        our_half, their_half, apart = (group.half_width(effects) for effects in (ours, theirs, ours - theirs))
        shared = our_half**2 + their_half**2 - apart**2
        correlation = shared / (2 * our_half * their_half) if our_half and their_half else 0.0
        # A median moves in steps, so two of them never move quite as one.
        correlations.append(min(max(correlation, -1), 1) * len(group.actuals) / (len(group.actuals) + 4))

    def reach(one_way: float, other_way: float) -> float:
        together = min(correlations)
        return math.hypot(one_way - together * other_way, math.sqrt(1 - together**2) * other_way)

    return (
        gap - reach(second.value - second.interval[0], first.interval[1] - first.value),
        gap + reach(second.interval[1] - second.value, first.value - first.interval[0]),
    )


def _estimates(scoring: Scoring, independent: bool) -> Estimates:
    groups = groupings(scoring.cohort.actuals, independent, unsorted_places(scoring.cohort, independent))
    found = scoring.by_model(lambda sample: estimate(sample, scoring.scores[sample.name], scoring.shown, groups))
    return Estimates(found, groups)


ESTIMATES = Stage("Finding intervals", _estimates, ("independent",))
