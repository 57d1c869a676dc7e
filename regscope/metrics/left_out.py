"""Any metric without each row or each group of rows, predictions fixed. NaN stands where it is then undefined."""

from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.draws import scattered_shares
from regscope.base.parallel import spans
from regscope.base.quantiles import Reader, largest
from regscope.metrics.families.agreement import error_centred, predicted_centred, products
from regscope.metrics.families.relative import share_of_actual
from regscope.metrics.metric import LISTED_ROWS, Metric
from regscope.metrics.ranks import mid_ranks
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import value_of
from regscope.metrics.terms import DOMINANT_SHARE, Batch, Sums, absolute, actual_centred, error, one, sum_terms

SIGNED_TERMS = {error, error_centred, actual_centred, predicted_centred, products}
# Scoring afresh without every row takes quadratic time.
MOST_ROWS_RESCORED = 1_000
ROWS_FOR_SCALE = 40


def without_each_group(sample: Sample, metric: Metric, codes: Ints, count: int) -> Floats:
    if metric.without_groups is not None:
        return metric.without_groups(sample, codes, count)
    return np.array([value_of(sample.take(codes != group), metric) for group in range(count)])


def leave_one_out(sample: Sample, metric: Metric) -> Floats:
    """The metric, which must be defined, without each row. Only estimates where too many rows would need rescoring."""
    with np.errstate(all="ignore"):
        return np.concatenate([*map(_reader(sample, metric), spans(len(sample)))])


def largest_changes(sample: Sample, metric: Metric, value: float) -> tuple[Ints, Floats]:
    """The positions of the rows that move the metric furthest from `value`, in order, and its exact value without each.

    Where `leave_one_out` only estimates, they are the best of a shortlist, and another row might move it further.
    """
    live = sample.actuals.live

    def change(span: slice) -> Floats:
        # A row without which the metric is undefined comes first, and one of no weight is never listed.
        sizes = np.fmin(np.abs(read(span) - value), np.inf)
        return sizes if live is None else np.where(live[span], sizes, -1)

    with np.errstate(all="ignore"):
        read = _reader(sample, metric)
        chosen = largest(change, len(sample), LISTED_ROWS)
        if not is_estimated(sample, metric):
            chosen = chosen if live is None else chosen[live[chosen]]
            return chosen, read(chosen)
        chosen = np.union1d(chosen, _unusual_rows(sample))
        chosen = chosen if live is None else chosen[live[chosen]]
        exact = np.array([_afresh(sample, metric, position) for position in chosen.tolist()])
        order = np.argsort(-np.fmin(np.abs(exact - value), np.inf), kind="stable")[:LISTED_ROWS]
        return chosen[order], exact[order]


def _unusual_rows(sample: Sample) -> Ints:
    """Positions of the rows that stand out by weight, error, actual or prediction, and of those that fit best."""
    batch = Batch(sample, slice(None))
    sizes = [np.abs(batch.weighted(term)) for term in (one, error, share_of_actual, actual_centred, predicted_centred)]
    sizes.append(batch.weighted(one) * (batch.absolute <= sample.median_absolute_error / 4))
    return np.concatenate([largest(np.nan_to_num(size).__getitem__, len(sample), LISTED_ROWS) for size in sizes])


def is_estimated(sample: Sample, metric: Metric) -> bool:
    """Whether `leave_one_out` gives estimates, and not exact values."""
    return metric.combine is None and metric.without_rows is None and len(sample) > MOST_ROWS_RESCORED


def _afresh(sample: Sample, metric: Metric, position: int) -> float:
    return value_of(sample.without(np.array([position])), metric)


def _reader(sample: Sample, metric: Metric) -> Reader:
    """The metric without each of some rows in turn. A formula over sums needs no array of all."""
    if metric.combine is not None and metric.without_rows is None:
        return _from_sums(sample, metric)
    known = sample.known.without_each_row
    if metric.key not in known:
        if metric.without_rows is not None:
            values, doubtful = metric.without_rows(sample)
        elif is_estimated(sample, metric):
            values, doubtful = _from_similar_rows(sample, metric), np.zeros(len(sample), np.bool_)
        else:
            values, doubtful = np.empty(len(sample)), np.ones(len(sample), np.bool_)
        values[doubtful] = [_afresh(sample, metric, position) for position in np.flatnonzero(doubtful).tolist()]
        known[metric.key] = values
    return known[metric.key].__getitem__


def _from_similar_rows(sample: Sample, metric: Metric) -> Floats:
    """Estimates: each row has the effect of the most similar one in a small draw of the rows, scaled by its weight."""
    shares = sample.actuals.weighted(np.ones(len(sample))) / sample.actuals.total_weight
    drawn = np.cumsum(shares).searchsorted(scattered_shares(MOST_ROWS_RESCORED))
    # Drawn in proportion to their weights, the rows count alike.
    draw = sample.take(drawn, replace(sample.actuals.take(drawn), weight=None))
    effects = leave_one_out(draw, metric)
    effects -= effects.mean()
    # One row moves a quantile by a step of chance size. Several together tell the scale.
    several = np.argsort(effects)[:ROWS_FOR_SCALE]
    effects *= len(draw) * (value_of(draw.without(several), metric) - value_of(draw, metric)) / effects[several].sum()
    columns = (sample.actuals.values, sample.predicted, sample.errors())
    points = np.column_stack([mid_ranks(column, None) for column in columns]).astype(np.float32)
    # The nearest point has the largest product with the row's, less half its square.
    targets, halves = points[drawn].T, np.square(points[drawn]).sum(axis=1) / 2
    nearest = np.concatenate([(points[span] @ targets - halves).argmax(axis=1) for span in spans(len(sample), 128)])
    return np.asarray(value_of(sample, metric) + np.nan_to_num(effects)[nearest] * shares)


def _from_sums(sample: Sample, metric: Metric) -> Reader:
    afresh = cache(partial(_afresh, sample, metric))
    combine, terms = metric.combine, {one, *metric.terms}
    assert combine is not None
    sums = sum_terms(sample, terms | {absolute})
    # A centred or signed sum is near zero by nature; a row that swamps it also swamps one of the others.
    guarded = terms - SIGNED_TERMS
    if metric.direction == "zero":
        guarded.add(absolute)
    extreme = sample.actuals.extreme_rows(sample.actuals.values) if metric.reads_extremes else None

    def read(span: slice | Ints) -> Floats:
        batch = Batch(sample, span)
        lost = {term: batch.weighted(term) for term in terms | guarded}
        values = np.asarray(combine(Sums(sample, len(sample) - 1, {term: sums[term] - lost[term] for term in terms})))
        doubts = [lost[term] > DOMINANT_SHARE * sums[term] for term in guarded if sums[term] > 0]
        for at in np.flatnonzero(reduce(np.logical_or, doubts, extreme is not None and extreme[span])).tolist():
            values[at] = afresh(span.start + at if isinstance(span, slice) else int(span[at]))
        return values

    return read
