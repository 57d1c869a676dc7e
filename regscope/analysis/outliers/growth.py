"""Whether a model's errors clearly grow with its predictions and, if so, the band that follows them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from regscope.analysis.outliers.band import Band
from regscope.analysis.outliers.spread import MEDIAN_TO_DEVIATION, robust_deviation
from regscope.base.arrays import Bools, Floats
from regscope.base.lazy import lazy
from regscope.base.quantiles import median
from regscope.metrics.sample import Sample

MOST_ROWS_DRAWN = 12_000
FEWEST_ROWS, FEWEST_BINS, MOST_BINS = 48, 3, 24
# Growth counts from this ratio of spreads, and from this many standard errors of its logarithm.
CLEAR_GROWTH, EARLY_GROWTH = (1.5, 3.2), (1.25, 2.0)
LOG_SPREAD_ERROR = 1.4  # that standard error, for one row
# The mean of distances capped at three medians is this many normal standard deviations.
CAP_IN_MEDIANS, CAPPED_MEAN = 3, 0.782
FEWEST_UNTIED, MOST_UNTIED, UNTIED_SHARE = 5, 0.8, 0.6
MOST_DEVIATIONS_AVERAGED = 20
LEAST_AGREEMENT = 0.5
# How far predictions may outreach the actuals, and an end bin its neighbours, before they count as wild.
LEEWAY = 1.5


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some rows that carry weight, in order of prediction."""

    predicted: Floats
    actual: Floats
    weight: Floats | None
    lean: float = 0.0  # the part of each prediction that is taken out of its error

    def take(self, chosen: slice | Bools) -> _Rows:
        weight = None if self.weight is None else self.weight[chosen]
        return _Rows(self.predicted[chosen], self.actual[chosen], weight, self.lean)

    def median(self, values: Floats) -> float:
        if self.weight is not None:
            return median(values, self.weight)
        ascending = np.sort(values)  # np.median takes ten times as long on so few values
        return float(ascending[(len(values) - 1) // 2] / 2 + ascending[len(values) // 2] / 2)

    def mean(self, values: Floats) -> float:
        return float(values.sum() / len(values) if self.weight is None else values @ self.weight / self.weight.sum())

    @property
    def effective(self) -> float:
        return len(self.actual) if self.weight is None else 1 / float(np.square(self.weight / self.weight.sum()).sum())

    @lazy
    def size(self) -> float:
        return self.median(self.predicted)

    @lazy
    def errors(self) -> Floats:
        return self.actual - self.predicted - self.lean * self.predicted

    @lazy
    def centre(self) -> float:
        return self.median(self.errors)

    @lazy
    def distances(self) -> Floats:
        return np.abs(self.errors - self.centre)

    @lazy
    def median_distance(self) -> float:
        return self.median(self.distances)

    @lazy
    def least_deviation(self) -> float:
        """Where most actuals are the same, as small counts are, the step to another value is no outlier."""
        if self.is_flat or np.count_nonzero(self.untied) / len(self.actual) > MOST_UNTIED:
            return 0.0
        return UNTIED_SHARE * MEDIAN_TO_DEVIATION * self.take(self.untied).median(self.distances[self.untied])

    @lazy
    def untied(self) -> Bools:
        """Whether each actual differs from the middle one."""
        return np.asarray(self.actual != np.sort(self.actual)[len(self.actual) // 2])

    @property
    def resistant_deviation(self) -> float:
        return max(MEDIAN_TO_DEVIATION * self.median_distance, self.least_deviation)

    @lazy
    def deviation(self) -> float:
        """Steadier than the resistant one, and more easily raised by outliers."""
        capped = np.minimum(self.distances, CAP_IN_MEDIANS * self.median_distance)
        return max(self.mean(capped) / CAPPED_MEAN, self.least_deviation)

    @property
    def is_flat(self) -> bool:
        """Whether too few actuals differ from the rest to tell a spread."""
        return int(np.count_nonzero(self.untied)) < FEWEST_UNTIED

    def lowest_ratio(self, deviations: float) -> float:
        """Of actual to predicted, which must both be positive."""
        logs = np.log(self.actual) - np.log(self.predicted)
        centre = self.median(logs)
        distances = np.abs(logs - centre)
        return float(np.exp(centre - deviations * robust_deviation(self.median(distances), self.mean(distances))))


def local_band(sample: Sample, cutoff: float) -> Band | None:
    """None unless the errors clearly grow with the prediction."""
    rows = _drawn(sample)
    if len(rows.actual) < FEWEST_ROWS:
        return None
    lowest, highest = _credible_range(sample, rows)
    rows = rows.take((rows.predicted >= lowest) & (rows.predicted <= highest))
    bins = [part for part in _bins(rows) if not part.is_flat]
    if len(bins) < FEWEST_BINS:
        return None
    if lean := _lean(bins):
        rows, bins = replace(rows, lean=lean), [replace(part, lean=lean) for part in bins]
    if not (_grows(bins) or (bins[0].size < 0 and _grows(sorted(bins, key=lambda part: abs(part.size))))):
        return None
    if len(bins := [part for part in bins if part.deviation > 0]) < FEWEST_BINS:
        return None
    sizes, centres, deviations = _curves(bins, lowest, highest)
    distances = np.abs(rows.errors - np.interp(rows.predicted, sizes, centres))
    scaled = np.minimum(distances / np.interp(rows.predicted, sizes, deviations), MOST_DEVIATIONS_AVERAGED)
    # Heavy tails widen the band, as they widen the single limit.
    limits = cutoff * max(1, robust_deviation(rows.median(scaled), rows.mean(scaled))) * deviations
    centres = centres + lean * sizes
    low, high = centres - limits, centres + limits
    if lowest > 0 and rows.actual.min() > 0:
        # A wide band reaches below zero, where it would excuse any prediction for being too high.
        ratios = np.pad([part.lowest_ratio(2 * cutoff) if not part.least_deviation else 0 for part in bins], 1, "edge")
        low = np.where(ratios > 0, np.maximum(low, np.minimum(sizes * (ratios - 1), centres - deviations)), low)
    return Band(sizes, low, high) if np.isfinite([sizes, low, high]).all() else None


def _drawn(sample: Sample) -> _Rows:
    actuals = sample.actuals
    live = None if actuals.live is None else np.flatnonzero(actuals.live)
    count = len(sample) if live is None else len(live)
    at = np.arange(min(count, MOST_ROWS_DRAWN))
    if count > MOST_ROWS_DRAWN:
        # One from each stretch, at random, so that no cycle in the file is picked out.
        at = ((at + np.random.default_rng(0).random(len(at))) * (count / len(at))).astype(np.int64)
    at = at if live is None else live[at]
    at = at[np.argsort(sample.predicted[at])]
    return _Rows(sample.predicted[at], actuals.values[at], None if actuals.weight is None else actuals.weight[at])


def _credible_range(sample: Sample, rows: _Rows) -> tuple[float, float]:
    """Of the predictions. One far beyond every actual is judged as if it lay at the end of this range."""
    deciles = [len(rows.actual) * tenths // 10 for tenths in (1, 5, 9)]
    predicted, actual = rows.predicted[deciles], np.sort(rows.actual)[deciles]
    # A model that overstates every row has no wild prediction for that.
    stretch = max(1, np.ptp(predicted) / np.ptp(actual)) if np.ptp(actual) else 1
    low, high = predicted[1] + LEEWAY * stretch * (np.array(sample.actuals.extremes) - actual[1])
    return max(float(min(low, predicted[0])), sample.extremes[0]), min(
        float(max(high, predicted[2])), sample.extremes[1]
    )


def _bins(rows: _Rows) -> list[_Rows]:
    """Of about equal count. Equal predictions stay together."""
    total = len(rows.actual)
    if total < FEWEST_ROWS:
        return []
    count = min(max(round(math.sqrt(total) / 2.3), FEWEST_BINS), MOST_BINS)
    cuts = rows.predicted[np.arange(1, count) * total // count]
    edges = [0]
    for edge in np.union1d(rows.predicted.searchsorted(cuts), rows.predicted.searchsorted(cuts, "right")).tolist():
        if min(edge - edges[-1], total - edge) >= 0.6 * total / count:
            edges.append(edge)
    return [rows.take(slice(start, stop)) for start, stop in pairwise([*edges, total])]


def _lean(bins: list[_Rows]) -> float:
    """The slope of error on prediction, where most pairs of bins agree on its sign. It would pass for spread."""
    sizes, centres = np.array([(part.size, part.centre) for part in bins]).T
    first, second = np.triu_indices(len(bins), 1)
    slopes = (centres[second] - centres[first]) / (sizes[second] - sizes[first])
    return float(np.median(slopes)) if abs(np.sign(slopes).mean()) > LEAST_AGREEMENT else 0.0


def _grows(bins: list[_Rows]) -> bool:
    """Growth must show before the last quarter of the bins too, which a group of outliers can fill."""
    quarter = (len(bins) + 2) // 4
    first, last, before = bins[:quarter], bins[-quarter:], bins[-2 * quarter : -quarter]
    return _is_wider(last, first, *CLEAR_GROWTH) and _is_wider(before, first, *EARLY_GROWTH)


def _is_wider(later: list[_Rows], first: list[_Rows], ratio: float, standard_errors: float) -> bool:
    small, large = (float(np.median([part.resistant_deviation for part in end])) for end in (first, later))
    error = LOG_SPREAD_ERROR * math.sqrt(sum(1 / sum(part.effective for part in end) for end in (first, later)))
    return small > 0 and large / small > max(ratio, math.exp(standard_errors * error))


def _curves(bins: list[_Rows], lowest: float, highest: float) -> tuple[Floats, Floats, Floats]:
    """The prediction, the usual error and its deviation: at `lowest`, in each bin, and at `highest`."""
    sizes, centres, deviations = np.array([(part.size, part.centre, part.deviation) for part in bins]).T
    back = max(1, len(bins) // 4)

    def onward(values: Floats, inner: int, outer: int, size: float) -> float:
        return float(
            values[outer] + (values[outer] - values[inner]) * ((size - sizes[outer]) / (sizes[outer] - sizes[inner]))
        )

    if back > 1:
        # Outliers can fill the last bin, and must not set their own limits.
        steady = max(deviations[-2], onward(deviations, -2 - back, -2, sizes[-1]))
        expected = onward(centres, -2 - back, -2, sizes[-1])
        deviations[-1] = min(deviations[-1], LEEWAY * steady)
        centres[-1] = np.clip(centres[-1], expected - LEEWAY * steady, expected + LEEWAY * steady)
    share = (sizes[1:-1] - sizes[:-2]) / (sizes[2:] - sizes[:-2])
    for values in (centres, deviations):
        values[1:-1] = 0.4 * values[1:-1] + 0.6 * ((1 - share) * values[:-2] + share * values[2:])
    ends = (back, 0, lowest), (-1 - back, -1, highest)
    first, last = ((end[2], onward(centres, *end), max(deviations[end[1]], onward(deviations, *end))) for end in ends)
    sizes, centres, deviations = np.column_stack([first, np.array([sizes, centres, deviations]), last])
    return sizes, centres, deviations
