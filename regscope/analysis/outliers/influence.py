"""Each metric's exact value without each single row, predictions fixed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from regscope.analysis.outliers.closed_forms import DOMINANT_SHARE, LISTED_ROWS, without_each_row
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import spans
from regscope.base.quantiles import Reader, largest
from regscope.metrics.families.agreement import error_centred, predicted_centred, products
from regscope.metrics.families.relative import NMAE, NRMSE
from regscope.metrics.families.sizes import MAX_ERROR, MEDAE
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample, all_but
from regscope.metrics.scoring import value_of
from regscope.metrics.terms import Batch, Sums, absolute, actual_centred, error, one, sum_terms

SIGNED_TERMS = {error, error_centred, actual_centred, predicted_centred, products}


@dataclass(frozen=True)
class Influence:
    row: int
    without: float | None  # None: the metric is undefined without this row


def leave_one_out(sample: Sample, metric: Metric) -> Floats:
    """NaN where the metric is undefined without the row. The metric must be defined with all rows."""
    with np.errstate(all="ignore"):
        return np.concatenate([*map(_reader(sample, metric), spans(len(sample)))])


def most_influential(sample: Sample, metric: Metric, value: float) -> list[Influence]:
    """The rows whose removal changes the metric most, largest change first."""
    live = sample.actuals.live

    def change(span: slice) -> Floats:
        # A row without which the metric is undefined comes first, and one of no weight is never listed.
        found = np.fmin(np.abs(read(span) - value), np.inf)
        return found if live is None else np.where(live[span], found, -1)

    with np.errstate(all="ignore"):
        read = _reader(sample, metric)
        chosen = largest(change, len(sample), LISTED_ROWS)
        chosen = chosen if live is None else chosen[live[chosen]]
        rows, values = sample.actuals.rows[chosen].tolist(), read(chosen).tolist()
    return [Influence(row, None if np.isnan(v) else v) for row, v in zip(rows, values, strict=True)]


def _reader(sample: Sample, metric: Metric) -> Reader:
    """The metric without each of some rows in turn. Most metrics need no array of all."""

    @cache
    def afresh(position: int) -> float:
        return value_of(sample.without(np.array([position])), metric)

    if metric is MEDAE:
        return _medians(sample).__getitem__
    if metric.combine is not None:
        return _from_sums(sample, metric, afresh)
    known = sample.known.without_each_row
    if metric.key not in known:
        if metric is MAX_ERROR:
            values = np.full(len(sample), value_of(sample, metric))
            doubtful = _extreme_rows(sample, sample.absolute_errors())
        else:
            values, doubtful = without_each_row(sample, metric)
        values[doubtful] = [*map(afresh, np.flatnonzero(doubtful).tolist())]
        known[metric.key] = values
    return known[metric.key].__getitem__


def _from_sums(sample: Sample, metric: Metric, afresh: Callable[[int], float]) -> Reader:
    combine, terms = metric.combine, {one, *metric.terms}
    assert combine is not None
    sums = sum_terms(sample, terms | {absolute})
    # A centred or signed sum is near zero by nature; a row that swamps it also swamps one of the others.
    guarded = terms - SIGNED_TERMS
    if metric.direction == "zero":
        guarded.add(absolute)
    extreme = _extreme_rows(sample, sample.actuals.values) if metric in (NMAE, NRMSE) else None

    def read(span: slice | Ints) -> Floats:
        batch = Batch(sample, span)
        own = {term: batch.weighted(term) for term in terms | guarded}
        values = np.asarray(combine(Sums(sample, len(sample) - 1, {term: sums[term] - own[term] for term in terms})))
        doubts = [own[term] > DOMINANT_SHARE * sums[term] for term in guarded if sums[term] > 0]
        for at in np.flatnonzero(reduce(np.logical_or, doubts, extreme is not None and extreme[span])).tolist():
            values[at] = afresh(span.start + at if isinstance(span, slice) else int(span[at]))
        return values

    return read


def _extreme_rows(sample: Sample, values: Floats) -> Bools:
    if sample.actuals.live is not None:
        values = np.where(sample.actuals.live, values, np.nan)
    return ~all_but(np.array([np.nanargmin(values), np.nanargmax(values)]), len(values))


def _medians(sample: Sample) -> Floats:
    """Without a row, the median moves by half of that row's weight, away from the side on which the row lies."""
    weight, total = sample.actuals.weight, sample.actuals.total_weight
    reach = (1 if weight is None else float(weight.max())) / total / 2
    middle = sample.error_bracket(0.5 - reach, 0.5 + reach)
    values = np.zeros(len(sample))
    for span in spans(len(sample)):
        sizes, own = sample.absolute_errors(span), 1 if weight is None else weight[span]
        for find in (middle.reaching, middle.passing):
            lower = find((total - own) / 2)
            values[span] += np.where(sizes > lower, lower, find((total + own) / 2)) / 2
    if weight is not None:
        for position in np.flatnonzero(weight > DOMINANT_SHARE * total):
            values[position] = value_of(sample.without(np.array([position])), MEDAE)
    return values


def _influences(scoring: Scoring, metric: Metric) -> dict[str, list[Influence]]:
    """Empty for a model that has no value, or a single row."""

    def of_model(sample: Sample) -> list[Influence]:
        value = scoring.scores[sample.name][metric.key].value
        if value is None or len(sample) < 2:
            return []
        return most_influential(sample, metric, value)

    return scoring.by_model(of_model)


INFLUENCE = Stage("Finding influential rows", _influences, ("metric",))
