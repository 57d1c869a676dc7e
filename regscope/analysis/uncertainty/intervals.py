"""95% intervals for one model's metrics, and for the gap between two models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.outliers.influence import leave_one_out
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.grouping import LEVEL, NORMAL_CRITICAL_VALUE, Grouping, critical_value, groupings
from regscope.analysis.uncertainty.jackknife import MOST_ROWS_AT_ONCE, without_each
from regscope.base.arrays import Floats
from regscope.metrics.families.relative import WITHIN_TOLERANCE
from regscope.metrics.families.scaled import RMSSE
from regscope.metrics.families.sizes import MAX_ERROR, MEDAE
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import TIE, as_float, is_tie
from regscope.metrics.terms import Batch, Sums, Term, one

Interval = tuple[float, float]

FEWEST_ROWS = 3
JACKKNIFE_GROUPS = 20
NUDGE = 0.01
BOTH_WAYS = np.array([[NUDGE], [-NUDGE]])
# The bound from the ratio of two losses is a second try at the same question, so it is held to a stricter level.
RATIO_CAUTION = 1.25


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
    """The term that counts the rows whose absolute error is at most `limit`."""

    limit: float

    def __call__(self, batch: Batch) -> Floats:
        return (batch.absolute <= self.limit).astype(np.float64)


def estimate(
    sample: Sample, scores: Scores, metrics: Sequence[Metric], groups: Sequence[Grouping]
) -> dict[str, Estimate]:
    """An Estimate of each metric that is defined."""
    values = {metric: as_float(scores[metric.key]) for metric in metrics if scores[metric.key].value is not None}
    if len(sample) < FEWEST_ROWS:
        return {metric.key: Estimate(value, None) for metric, value in values.items()}
    terms = {term for metric in values for term in (*metric.terms, metric.loss) if term is not None}
    if MEDAE in values:
        terms.add(UpTo(values[MEDAE]))
    with np.errstate(all="ignore"):
        grouped = [(group, {**group.sums(sample, terms), one: group.weights}) for group in groups]
        return {metric.key: _estimate(sample, metric, value, grouped) for metric, value in values.items()}


def interval_at(metric: Metric, found: Estimate, level: float) -> Interval | None:
    """The interval at a stricter level."""
    if found.interval is None:
        return None
    if metric is MEDAE:
        return _stretched(found.value, found.interval, found, level)
    wider = _bounded(metric, found.value, _widest(found.effects, level))
    return wider and (min(wider[0], found.interval[0]), max(wider[1], found.interval[1]))


def _stretched(centre: float, interval: Interval, found: Estimate, level: float) -> Interval:
    """An interval that rests on a median, widened as that of its rank is."""
    if level == LEVEL:
        return interval
    usual = _widest(found.effects)
    stretch = (
        _widest(found.effects, level) / usual if usual else critical_value(math.inf, level) / NORMAL_CRITICAL_VALUE
    )
    return centre - (centre - interval[0]) * stretch, centre + (interval[1] - centre) * stretch


def paired_gap(
    metric: Metric, first: Estimate, second: Estimate, level: float = LEVEL
) -> tuple[float, Interval | None]:
    """By how much `first` is the better one, and the interval of that."""
    tied = is_tie(metric.badness(first.value), metric.badness(second.value))
    gap = 0.0 if tied else float(metric.badness(second.value) - metric.badness(first.value))
    if first.interval is None or second.interval is None:
        return gap, None
    if metric is MEDAE:
        return gap, _stretched(gap, _median_gap(gap, first, second), second, level)
    if first.losses and not tied:
        # Test the per-row losses themselves. Through a square root, one huge miss would look like two standard errors.
        pairs = zip(first.losses, second.losses, strict=True)
        differences = [(group, theirs - ours) for (group, ours), (_, theirs) in pairs]
        total = abs(float(differences[0][1].sum()))
        half = _widest(differences, level) / total * abs(gap) if total else math.inf
        if math.isfinite(half):
            return gap, (max(gap - half, _least_lead(metric, first, second, level)), gap + half)
    else:
        ours_sign, theirs_sign = (
            math.copysign(1, e.value) if metric.direction == "zero" else 1 for e in (first, second)
        )
        pairs = zip(first.effects, second.effects, strict=True)
        half = _widest(
            [(group, theirs_sign * theirs - ours_sign * ours) for (group, ours), (_, theirs) in pairs], level
        )
    return gap, (gap - half, gap + half) if math.isfinite(half) else None


def _least_lead(metric: Metric, first: Estimate, second: Estimate, level: float) -> float:
    """A lower bound of the lead from the ratio of the losses, or −inf where that shows none.

    Where one loss is many times the other, their differences are so skewed that a symmetric interval reaches far too
    low. The ratio is heeded only where the leader clearly wins most groups, since a few huge misses also make it large.
    """
    assert first.interval is not None
    perfect = metric.perfect
    distance, other = abs(first.value - perfect), abs(second.value - perfect)
    if not 0 < distance < other:
        return -math.inf
    effects = []
    with np.errstate(all="ignore"):
        ratio = float(np.log(second.losses[0][1].sum() / first.losses[0][1].sum()))
        for (group, ours), (_, theirs) in zip(first.losses, second.losses, strict=True):
            change = np.log1p(-ours / ours.sum()) - np.log1p(-theirs / theirs.sum())
            effects.append((group, change * (1 - group.shares)))
            wins = np.sign(theirs - ours) * ~np.isclose(theirs, ours, rtol=TIE, atol=0) * group.shares
            if not wins.sum() > group.half_width(wins):
                return -math.inf
    sure = ratio - RATIO_CAUTION * _widest(effects, level)
    if not 0 < sure < math.inf:
        return -math.inf
    # The metric's distance from a perfect value is a power of the loss.
    factor = math.pow(other / distance, sure / ratio)
    return min(abs(end - perfect) for end in first.interval) * (factor - 1)


def _estimate(
    sample: Sample, metric: Metric, value: float, grouped: Sequence[tuple[Grouping, dict[Term, Floats]]]
) -> Estimate:
    if metric is MAX_ERROR:
        return Estimate(value, None)  # the rows say nothing of how much larger the next error could be
    if metric is MEDAE:
        return _median_estimate(sample, value, [(group, sums[UpTo(value)]) for group, sums in grouped])
    if metric.combine is not None:
        effects = [(group, _linearise(sample, metric, sums)) for group, sums in grouped]
    elif metric is RMSSE or len(sample) <= MOST_ROWS_AT_ONCE:
        effects = [_jackknife(sample, metric, value, group.merged(JACKKNIFE_GROUPS)) for group, _ in grouped]
    else:  # among so many rows, a group's effect is the sum of those of its rows
        of_rows = value - leave_one_out(sample, metric)
        effects = [(group, group.totals(of_rows)) for group, _ in grouped]
    losses = [(group, sums[metric.loss]) for group, sums in grouped if metric.loss is not None]
    interval = _bounded(metric, value, _widest(effects))
    if metric is WITHIN_TOLERANCE and interval is not None and interval[0] == interval[1]:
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
    assert grouping.codes is not None
    without = without_each(sample, metric, grouping.codes, grouping.count)
    return grouping, (value - without) * (1 - grouping.shares)


def _widest(effects: Sequence[tuple[Grouping, Floats]], level: float = LEVEL) -> float:
    widths = [grouping.half_width(values, level) for grouping, values in effects]
    return math.nan if any(map(math.isnan, widths)) else max(widths)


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


def _median_estimate(sample: Sample, value: float, below: Sequence[tuple[Grouping, Floats]]) -> Estimate:
    """Woodruff's interval: that of the share of rows up to the median, read back through the errors' quantiles."""
    actuals = sample.actuals
    effects = [(group, (sums - group.shares * sums.sum()) / actuals.total_weight) for group, sums in below]
    # Ties at the median would otherwise make its rank look certain.
    independent = NORMAL_CRITICAL_VALUE * 0.5 / math.sqrt(actuals.effective_rows)
    half = _widest(effects)
    if math.isnan(half):
        return Estimate(value, None)
    half = min(max(half, independent), 0.5)
    low, high = sample.error_quantiles([0.5 - half, 0.5 + half]).tolist()
    return Estimate(value, (low, high), effects)


def _median_gap(gap: float, first: Estimate, second: Estimate) -> Interval:
    """Join two lopsided intervals, given how closely the two medians move together."""
    assert first.interval is not None and second.interval is not None
    correlations = []
    for (group, ours), (_, theirs) in zip(first.effects, second.effects, strict=True):
        own, other, apart = (group.half_width(effects) for effects in (ours, theirs, ours - theirs))
        correlation = (own**2 + other**2 - apart**2) / (2 * own * other) if own and other else 0.0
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
