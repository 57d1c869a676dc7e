"""Spearman, RMSSE and the D² scores without each single row, with no rescoring."""

from dataclasses import replace

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import bracket, largest
from regscope.metrics.families.agreement import SPEARMAN, rank_products
from regscope.metrics.families.deviance import unit_deviance
from regscope.metrics.families.losses import D2_ABSOLUTE, D2_TWEEDIE
from regscope.metrics.families.scaled import RMSSE, scaled_roots, series_sums
from regscope.metrics.metric import Metric
from regscope.metrics.ranks import below_less_above, looked_up, sums_by_place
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
    count, actuals, weight = len(sample), sample.actuals, sample.actuals.weight
    shares = np.broadcast_to(1 / count, count) if weight is None else weight / actuals.total_weight
    columns, unit = (actuals, sample), 1 / (2 * count if weight is None else 2)  # which takes the ranks to within ±½
    joint, *variations = rank_products(sample) * unit**2
    tied = [looked_up(sums_by_place(column.places, weight), column.places) for column in columns]
    pull = below_less_above(actuals.places, sample.ranks * shares)
    pull += below_less_above(sample.places, actuals.ranks * shares)

    def without(rows: slice | Ints, alike: Floats | None = None) -> tuple[Floats, Bools]:
        own, (ours, theirs) = shares[rows], (column.ranks[rows] * unit for column in columns)
        ties = [weights[rows] / actuals.total_weight for weights in tied]
        # How much the ranks vary depends only on how many are tied.
        left = [whole - own * (1 - tie) * (1 + tie - own) / 4 for whole, tie in zip(variations, ties, strict=True)]
        alike = 1 - ties[1] - 2 * np.abs(ours - theirs) if alike is None else alike
        products = joint + own * (pull[rows] * (unit / 2) - ours * theirs + own * alike / 4)
        swamps = np.minimum(left[0] / variations[0], left[1] / variations[1]) < 1 - DOMINANT_SHARE
        return products / np.sqrt(left[0]) / np.sqrt(left[1]), swamps | (own > DOMINANT_SHARE)

    values, doubtful = np.empty(count), np.empty(count, np.bool_)
    for span in spans(count):
        values[span], doubtful[span] = without(span)
    value, most = joint / np.sqrt(variations).prod(), min(count, max(2 * LISTED_ROWS, PAIRS_COMPARED // count))
    chosen = largest(lambda span: np.where(doubtful[span], 0, np.fmax(np.abs(values[span] - value), 0)), count, most)
    alike = np.zeros(most)
    for span in spans(count, max(1, PAIRS_COMPARED // most // 4)):
        across, up = (_signs(column.places[span], column.places[chosen, None]) for column in columns)
        across *= up
        alike += across.sum(axis=1, dtype=np.int32) / count if weight is None else across @ shares[span]
    exact = without(chosen, alike)[0]
    if most < count:
        # No estimate may displace an exact value from the list.
        least = np.sort(np.nan_to_num(np.abs(exact - value)))[-LISTED_ROWS] * (1 - 1e-6)
        np.clip(values, value - least, value + least, out=values)
    values[chosen] = exact
    return np.clip(values, -1, 1, out=values), doubtful


def _signs(first: Ints, second: Ints) -> Ints:
    return np.asarray((first > second).view(np.int8) - (first < second).view(np.int8))
