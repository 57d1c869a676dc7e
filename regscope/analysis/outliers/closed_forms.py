"""Spearman, RMSSE and the D² scores without each single row, with no rescoring."""

from dataclasses import replace

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints, sums_at
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import bracket
from regscope.metrics.families.agreement import SPEARMAN
from regscope.metrics.families.deviance import unit_deviance
from regscope.metrics.families.losses import D2_ABSOLUTE, D2_TWEEDIE
from regscope.metrics.families.scaled import RMSSE, scaled_roots, series_sums
from regscope.metrics.metric import Metric
from regscope.metrics.ranks import looked_up
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Term, one, squared, sum_terms

LISTED_ROWS = 20
# Subtracting a row that holds this much of a sum would lose the digits of what is left.
DOMINANT_SHARE = 0.4
PAIRS_COMPARED = 1_000_000


def without_each_row(sample: Sample, metric: Metric) -> tuple[Floats, Bools]:
    """The values, and the few rows for which they cannot be trusted."""
    if metric is SPEARMAN:
        return _rank_correlations(sample)
    return _scaled_errors(sample) if metric is RMSSE else _saved_losses(sample, metric)


def _per_row(sample: Sample, term: Term) -> Floats:
    return np.concatenate([Batch(sample, span).weighted(term) for span in spans(len(sample))])


def _scaled_errors(sample: Sample) -> tuple[Floats, Bools]:
    actuals, sums = sample.actuals, series_sums(sample)
    series = actuals.series
    assert series is not None
    roots, scored = scaled_roots(actuals, slice(None), *sums)
    squares, weights = (
        _rest_of_series(_per_row(sample, t), series, s) for t, s in zip((squared, one), sums, strict=True)
    )
    others = _rest_of_series(roots, np.zeros(len(roots), dtype=np.int32), roots.sum(keepdims=True))
    count, values = scored.sum() - scored, np.empty(len(sample))
    for span in spans(len(sample)):
        root, counts = scaled_roots(actuals, series[span], squares[span], weights[span])
        values[span] = (others[series[span]] + root) / (count[series[span]] + counts)
    return values, np.zeros(len(sample), dtype=np.bool_)


def _rest_of_series(values: Floats, series: Ints, totals: Floats) -> Floats:
    """For each value, the sum of the others of its series. It is added up afresh where that value swamps them."""
    rest = totals[series] - values
    dominant = np.flatnonzero(rest < values / 2)  # at most one in a series
    checkpoint()
    lesser = values.copy()
    lesser[dominant] = 0
    rest[dominant] = np.bincount(series, lesser)[series[dominant]]
    return rest


def _saved_losses(sample: Sample, metric: Metric) -> tuple[Floats, Bools]:
    """Without a row the best constant moves, and its loss over all rows rises by an amount that is known."""
    loss = metric.loss
    assert loss is not None
    actuals, total = sample.actuals, sample.actuals.total_weight
    if metric is D2_TWEEDIE:
        best = actuals.mean

        def moved(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
            constants = best - weight * (values - best) / (total - weight)
            power = sample.parameters.tweedie_power
            return constants, total * unit_deviance(np.full(len(values), best), constants, power)
    else:
        level, slope = (0.5, 2) if metric is D2_ABSOLUTE else (sample.parameters.quantile, 1)
        reach = (1 if actuals.weight is None else float(actuals.weight.max())) / total
        near = bracket(actuals.values.__getitem__, len(sample), actuals.weight, level - reach, level + reach)
        running = near.below + (np.arange(1, len(near.ascending) + 1) if near.cumulative is None else near.cumulative)
        best = float(near.reaching(level * total))
        # The loss is linear between neighbouring values. Adding up outward from its lowest point keeps the digits.
        steps = slope * np.diff(near.ascending) * (running[:-1] - level * total)
        at = near.ascending.searchsorted(best)
        rises = np.concatenate([-np.cumsum(steps[:at][::-1])[::-1], [0], np.cumsum(steps[at:])])

        def moved(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
            lower = near.reaching(level * (total - weight))
            constants = np.where(values > lower, lower, near.reaching(level * (total - weight) + weight))
            return constants, rises[near.ascending.searchsorted(constants)]

    ours = sum_terms(sample, [loss])[loss]
    theirs = sum_terms(replace(sample, predicted=np.broadcast_to(best, len(sample))), [loss])[loss]
    found, doubtful = np.empty(len(sample)), np.empty(len(sample), dtype=np.bool_)
    for span in spans(len(sample)):
        batch = Batch(sample, span)
        weight, own = batch.weighted(one), batch.weighted(loss)
        baseline = Batch(sample, span)
        baseline.predicted, rise = moved(batch.actual, weight)
        left = theirs + rise - baseline.weighted(loss)
        found[span] = 1 - (ours - own) / left
        doubtful[span] = (own > DOMINANT_SHARE * ours) | (weight > DOMINANT_SHARE * total)
        doubtful[span] |= ~(left > (1 - DOMINANT_SHARE) * theirs)
    return found, doubtful


def _rank_correlations(sample: Sample) -> tuple[Floats, Bools]:
    """Without a row, each centred rank moves towards that row's by half of its weight.

    One term of the result, of the order of 1/n², needs the row compared with every other. That is done for all rows
    of a small sample, and in a large one for those that matter most, which are all that get listed.
    """
    count, weight = len(sample), sample.actuals.weight
    shares = np.full(count, 1 / count) if weight is None else weight / sample.actuals.total_weight
    first, second = sample.actuals.places, sample.places
    ours, theirs = (_below_less_above(places, shares) / 2 for places in (first, second))

    def left(one_rank: Floats, other_rank: Floats, pull: Floats, alike: Floats) -> Floats:
        products = one_rank * other_rank
        return np.asarray(shares @ products + shares * (pull / 2 - products + shares * alike / 4))

    spread, whole, doubtful = np.ones(count), 1.0, shares > DOMINANT_SHARE
    for places, ranks in ((first, ours), (second, theirs)):
        untied = looked_up(1 - sums_at(places, shares, places.max() + 1), places)
        variation = left(ranks, ranks, 2 * _below_less_above(places, shares * ranks), untied)
        before = float(shares @ np.square(ranks))
        doubtful |= variation < (1 - DOMINANT_SHARE) * before
        spread *= np.sqrt(variation)
        whole *= np.sqrt(before)
    pull = _below_less_above(first, shares * theirs) + _below_less_above(second, shares * ours)
    guess = untied - 2 * np.abs(ours - theirs)
    values, value = left(ours, theirs, pull, guess) / spread, shares @ (ours * theirs) / whole
    checkpoint()
    most = min(count, max(2 * LISTED_ROWS, PAIRS_COMPARED // count))
    chosen = np.argpartition(np.where(doubtful, 0, -np.abs(values - value)), most - 1)[:most]
    alike = np.zeros(most)
    for span in spans(count, max(1, PAIRS_COMPARED // most // 4)):
        across, up = (_signs(places[span], places[chosen, None]) for places in (first, second))
        across *= up
        alike += across.sum(axis=1, dtype=np.int32) / count if weight is None else across @ shares[span]
    exact = values[chosen] + np.square(shares[chosen]) * (alike - guess[chosen]) / 4 / spread[chosen]
    if most < count:
        # No estimate may displace an exact value from the list.
        least = np.sort(np.nan_to_num(np.abs(exact - value)))[-LISTED_ROWS] * (1 - 1e-6)
        np.clip(values, value - least, value + least, out=values)
    values[chosen] = exact
    return np.clip(values, -1, 1), doubtful


def _signs(first: Ints, second: Ints) -> Ints:
    return np.asarray((first > second).view(np.int8) - (first < second).view(np.int8))


def _below_less_above(places: Ints, values: Floats) -> Floats:
    """For each row, the sum of the values at lower places less that at higher ones."""
    sums = sums_at(places, values, places.max() + 1)
    running = np.cumsum(sums)
    return looked_up(2 * running - sums - running[-1], places)
