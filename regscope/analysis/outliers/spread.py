"""How far a model's errors lie from their median, which sets the limit for flagging outliers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import for_spans
from regscope.base.quantiles import Sieve
from regscope.metrics.sample import Sample

# These turn a median and a mean absolute deviation into a normal standard deviation.
MEDIAN_TO_DEVIATION = 1.4826
MEAN_TO_DEVIATION = 1.2533


@dataclass(frozen=True, eq=False)
class Spread:
    """Of the distances of the errors from `centre`, their median."""

    centre: float
    median: float
    mean: float
    reach: float
    far: Ints  # positions that include every row further than `reach`


def robust_deviation(median_distance: Any, mean_distance: Any) -> Any:
    """Of numbers or of arrays."""
    return np.fmax(MEDIAN_TO_DEVIATION * median_distance, MEAN_TO_DEVIATION * mean_distance)


def _distances(sample: Sample, centre: float, span: slice | Ints) -> Floats:
    errors = sample.errors(span)
    errors -= centre
    return np.abs(errors, out=errors)


def spread_of(sample: Sample, medians: float) -> Spread:
    """Its `reach` is nearly always less than this many median distances."""
    actuals, centre = sample.actuals, sample.error_bracket(0.5, 0.5, signed=True).median
    sieve = Sieve(lambda span: _distances(sample, centre, span), len(sample), actuals.weight, 0.5, 0.5)
    reach = medians * sieve.low

    def measure(span: slice) -> tuple[float, Ints]:
        distances = _distances(sample, centre, span)
        sieve.add(span, distances)
        return float(actuals.weighted(distances, span).sum()), np.flatnonzero(distances > reach) + span.start

    totals, far = zip(*for_spans(measure, len(sample)), strict=True)
    return Spread(centre, sieve.bracket().median, sum(totals) / actuals.total_weight, reach, np.concatenate(far))
