"""A metric that has no formula over sums, without each group of rows in turn."""

from dataclasses import replace

import numpy as np

from regscope.base.arrays import BLOCK_ROWS, Floats, Ints
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.metrics.families.agreement import SPEARMAN
from regscope.metrics.families.losses import D2_ABSOLUTE, D2_TWEEDIE
from regscope.metrics.families.scaled import RMSSE, scaled_roots
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Actuals, Sample, inverse
from regscope.metrics.terms import Batch, one, squared

# Up to here, all the variations of a score fit in one table of weights. Many small samples need that speed.
MOST_ROWS_AT_ONCE = 5_000
MOST_CELLS = 100_000


def without_each(sample: Sample, metric: Metric, codes: Ints, count: int) -> Floats:
    """NaN where the metric is undefined."""
    if metric is SPEARMAN:
        return _rank_correlations(sample, codes, count)
    if metric is RMSSE:
        return _scaled_errors(sample, codes, count)
    weight = sample.actuals.weight
    weights = (codes != np.arange(count)[:, None]) * (1.0 if weight is None else weight / weight.max())
    return _saved_loss(sample, metric, weights)


def _scaled_errors(sample: Sample, codes: Ints, count: int) -> Floats:
    """From the sums of each series in each group."""
    series = sample.actuals.series
    assert series is not None
    occurs = np.bincount(series) > 0
    present, places = np.flatnonzero(occurs), np.cumsum(occurs) - 1
    sums = np.zeros((2, count * len(present)))
    for span in spans(len(sample), max(BLOCK_ROWS, sums.shape[1])):
        batch, cells = Batch(sample, span), codes[span] * len(present) + places[series[span]]
        sums += [np.bincount(cells, batch.weighted(term), sums.shape[1]) for term in (squared, one)]
    roots, scored = scaled_roots(sample.actuals, present, *((1 - np.eye(count)) @ sums.reshape(2, count, -1)))
    return np.asarray(roots.sum(axis=1) / scored.sum(axis=1))


def _rank_correlations(sample: Sample, codes: Ints, count: int) -> Floats:
    """From one order of each column: a rank is the running weight of the rows that are left."""
    weight = sample.actuals.weight
    first, second = (_Order(places, codes, weight) for places in (sample.actuals.places, sample.places))
    across, found = inverse(second.rows).take(first.rows).astype(np.intp), np.empty(count)
    for span in spans(count, max(1, MOST_CELLS // len(sample))):
        groups = np.arange(span.start, span.stop, dtype=np.int16)[:, None]
        ours, weighted = first.centred_ranks(groups)
        own = np.einsum("gr,gr->g", ours, weighted)
        theirs, others = second.centred_ranks(groups)
        both = np.einsum("gr,gr->g", weighted, theirs.take(across, axis=1))
        found[span] = both / np.sqrt(own * np.einsum("gr,gr->g", theirs, others))
    return np.clip(found, -1, 1)


class _Order:
    """The rows in the order of one column."""

    def __init__(self, places: Ints, codes: Ints, weight: Floats | None) -> None:
        checkpoint()
        self._sizes = np.bincount(places)
        self._sizes = self._sizes[self._sizes > 0]
        self._starts = np.cumsum(self._sizes) - self._sizes
        # With the row number in its low bits, a plain sort gives the order several times sooner than argsort.
        self.rows = np.sort(places.astype(np.int64) << 32 | np.arange(len(places))) & (2**32 - 1)
        checkpoint()
        self._codes = codes.astype(np.int16).take(self.rows)
        self._weight = None if weight is None else weight.take(self.rows) / weight.max()

    def centred_ranks(self, groups: Ints) -> tuple[Floats, Floats]:
        """Without each of these groups: the ranks, and the same times the weights."""
        checkpoint()
        weights = (self._codes != groups).astype(np.float64)
        if self._weight is not None:
            weights *= self._weight
        tied = len(self._sizes) < len(self.rows)
        sizes = np.add.reduceat(weights, self._starts, axis=1) if tied else weights
        ranks = np.cumsum(sizes, axis=1)
        ranks -= (sizes + ranks[:, -1:]) / 2
        if tied:
            ranks = np.repeat(ranks, self._sizes, axis=1)
        return ranks, np.multiply(weights, ranks, out=weights)


def _saved_loss(sample: Sample, metric: Metric, weights: Floats) -> Floats:
    """A D² score: each variation has a best constant of its own."""
    assert metric.loss is not None
    values, live = sample.actuals.values, sample.actuals.live
    if live is not None:
        sample, values, weights = sample.take(live), values[live], weights[:, live]
    order = np.argsort(values)
    running = np.cumsum(weights.take(order, axis=1), axis=1)
    totals = running[:, -1]
    if metric is D2_TWEEDIE:
        constants = weights @ values / totals
    else:
        # Any value between the two middle ones has the same loss.
        level = 0.5 if metric is D2_ABSOLUTE else sample.parameters.quantile
        constants = values[order[(running >= level * totals[:, None]).argmax(axis=1)]]
    repeated = Actuals("", np.tile(values, len(weights)), sample.actuals.rows)
    baseline = replace(sample, actuals=repeated, predicted=np.repeat(constants, len(values)))
    losses = metric.loss(Batch(baseline, slice(None))).reshape(weights.shape)
    saved = 1 - weights @ metric.loss(Batch(sample, slice(None))) / np.einsum("gr,gr->g", weights, losses)
    lowest, highest = (values[order[(running >= least).argmax(axis=1)]] for least in (1e-300, totals[:, None]))
    return np.where(lowest < highest, saved, np.nan)
