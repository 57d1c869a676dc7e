"""One model's errors as curves: the removal curve and the REC curve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.influence import largest
from regscope.arrays import Floats, Ints
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.sizes import MEDAE
from regscope.metrics.terms import Block, Sums, one, sum_terms

MOST_REMOVED = 1_000
REC_STEPS = 1_000


@dataclass(frozen=True, eq=False)
class Curves:
    worst: Ints  # row numbers, largest absolute error first
    removal: Mapping[str, Floats]  # per metric, its value without the 0, 1, 2… worst rows
    # `within[i]` of the rows have an absolute error of at most `tolerances[i]`.
    tolerances: Floats
    within: Floats


def curves(sample: Sample, metrics: Sequence[Metric]) -> Curves:
    """`metrics` must be defined on the whole sample."""
    live = sample.actuals.live
    if live is not None:
        sample = sample.take(live)
    worst = largest(sample.absolute_errors, len(sample), min(len(sample) // 3, MOST_REMOVED))
    with np.errstate(all="ignore"):
        return Curves(sample.actuals.rows[worst], _removal(sample, worst, metrics), *_rec(sample))


def _removal(sample: Sample, worst: Ints, metrics: Sequence[Metric]) -> dict[str, Floats]:
    # Adding the worst rows back onto the rest loses no digits, where subtracting them would.
    rest = sample.without(worst)
    base = sum_terms(rest, {term for metric in metrics for term in metric.terms})
    block = Block(sample, worst[::-1], centre=rest)
    totals = {term: total + np.append(0, np.cumsum(block.weighted(term)))[::-1] for term, total in base.totals.items()}
    sums = Sums(sample, len(sample) - np.arange(len(worst) + 1), totals)
    found = {}
    for metric in metrics:
        if metric is MEDAE:
            found[metric.key] = sample.error_quantiles(0.5 * sums[one] / sums[one][0])
        elif metric.combine is not None and metric.tier == "default":
            values = metric.combine(sums)
            found[metric.key] = np.where(np.isfinite(values), values, np.nan)
    return found


def _rec(sample: Sample) -> tuple[Floats, Floats]:
    sizes, weight = sample.absolute_errors(), sample.actuals.weight
    steps = np.unique(np.linspace(0, len(sizes) - 1, REC_STEPS).round().astype(np.int64))
    if weight is None:
        sizes.sort()
        return sizes[steps], np.searchsorted(sizes, sizes[steps], side="right") / len(sizes)
    order = np.argsort(sizes)
    sizes, cumulative = sizes[order], np.cumsum(weight[order])
    return sizes[steps], cumulative[np.searchsorted(sizes, sizes[steps], side="right") - 1] / cumulative[-1]
