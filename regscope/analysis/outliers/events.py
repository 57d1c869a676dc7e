"""The limits for sparse actuals, among which neither an ordinary event nor the lack of one is an outlier."""

import numpy as np

from regscope.analysis.outliers.band import Band
from regscope.analysis.outliers.growth import EVENTS_NOT_MISSED, local_band
from regscope.analysis.outliers.spread import robust_deviation
from regscope.analysis.sparse import PROBED_ROWS
from regscope.base.draws import scattered
from regscope.metrics.sample import Sample

LEAST_LOG_SPREAD = 0.5  # of events, most of which may be a count of 1
JUST = 1e-6


def event_band(sample: Sample, cutoff: float) -> Band:
    """Where many events are predicted, the actuals are not sparse, and the usual limits hold."""
    at = scattered(len(sample), PROBED_ROWS)
    at = at[sample.actuals.values[at] > 0]
    events, predicted = sample.actuals.values[at], sample.predicted[at]
    single = float(np.median(events[predicted <= np.quantile(predicted, 0.25)]))
    logs = np.log(events / np.maximum(predicted, single))
    distances, many = np.abs(logs - np.median(logs)), EVENTS_NOT_MISSED * single
    spread = max(robust_deviation(np.median(distances), distances.mean()), LEAST_LOG_SPREAD)
    times, usual = np.exp(min(max(np.median(logs), 0) + cutoff * spread, 50)), local_band(sample, cutoff)
    knots = [-np.inf, single, many, many * (1 + JUST), np.inf, *(usual.predicted if usual else ())]
    sizes = np.unique(np.clip(knots, *sample.extremes))
    low, high = np.where(sizes > many, JUST, -JUST) * single - sizes, np.maximum(sizes, single) * times - sizes
    if usual is not None:
        low, high = np.where(sizes > many, usual.at(sizes), (low, high))
    return Band(sizes, low, high, "Most actuals are zero or small")
