"""One model's errors as curves: the removal curve and the REC curve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import largest
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Sums, absolute, one, sum_terms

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
    live, rows = sample.actuals.live, len(sample)
    if live is not None:
        sample = sample.take(live)
    worst = largest(sample.absolute_errors, len(sample), min(len(sample) // 3, MOST_REMOVED))
    with np.errstate(all="ignore"):
        return Curves(sample.actuals.rows[worst], _removal(sample, rows, worst, metrics), *_rec(sample))


def _removal(sample: Sample, rows: int, worst: Ints, metrics: Sequence[Metric]) -> dict[str, Floats]:
    """`rows` counts those of no weight too, as adjusted R² does."""
    # Adding the worst rows back onto the rest loses no digits, where subtracting them would.
    rest = sample.without(worst)
    base = sum_terms(rest, {term for metric in metrics for term in metric.terms})
    batch = Batch(sample, worst[::-1], centre=rest)
    totals = {term: total + np.append(0, np.cumsum(batch.weighted(term)))[::-1] for term, total in base.totals.items()}
    sums = Sums(sample, rows - np.arange(len(worst) + 1), totals)
    removal = {}
    for metric in metrics:
        if metric.median_of is absolute:  # the rows go from the top of that very order
            removal[metric.key] = sample.error_quantiles(0.5 * sums[one] / sums[one][0])
        elif metric.combine is not None and metric.tier == "default":
            values = metric.combine(sums)
            removal[metric.key] = np.where(np.isfinite(values), values, np.nan)
    return removal


def _rec(sample: Sample) -> tuple[Floats, Floats]:
    sizes, weight = sample.absolute_errors(), sample.actuals.weight
    steps = np.unique(np.linspace(0, len(sizes) - 1, REC_STEPS).round().astype(np.int64))
    checkpoint()
    sizes.sort()
    tolerances = sizes[steps]
    if weight is None:
        return tolerances, np.searchsorted(sizes, tolerances, side="right") / len(sizes)
    gained = np.zeros(len(steps))
    for span in spans(len(sample)):
        gained += np.bincount(np.searchsorted(tolerances, sample.absolute_errors(span)), weight[span], len(steps))
    cumulative = np.cumsum(gained)
    return tolerances, cumulative[np.searchsorted(tolerances, tolerances, side="right") - 1] / cumulative[-1]


def _all_curves(scoring: Scoring) -> dict[str, Curves]:
    return scoring.by_model(
        lambda sample: curves(
            sample, [m for m in scoring.shown if scoring.scores[sample.name][m.key].value is not None]
        )
    )


CURVES = Stage("Tracing curves", _all_curves)
