"""Whether a model's errors clearly grow with its predictions and, if so, the band that follows them."""

import math

import numpy as np

from regscope.analysis.outliers.band import Band
from regscope.analysis.outliers.prediction_bins import Bins
from regscope.analysis.outliers.spread import MEDIAN_TO_DEVIATION, robust_deviation
from regscope.base.arrays import Bools, Floats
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
# Where this many events are expected, none at all happens by chance three times in ten thousand.
EVENTS_NOT_MISSED, MOST_ZEROS = 8, 0.2


def local_band(sample: Sample, cutoff: float) -> Band | None:
    """None unless the errors clearly grow with the prediction."""
    rows = Bins.drawn_from(sample, MOST_ROWS_DRAWN)
    if len(rows.actual) < FEWEST_ROWS:
        return None
    lowest, highest = _credible_range(sample, rows)
    rows = rows.between(lowest, highest)
    if len(rows.actual) < FEWEST_ROWS:
        return None
    bins = rows.divided(min(max(round(math.sqrt(len(rows.actual)) / 2.3), FEWEST_BINS), MOST_BINS))
    untied = bins.actual != bins.repeated(bins.middles(bins.actual))
    # In the others, too few actuals differ from the middle one to tell a spread.
    used = np.flatnonzero(bins.sums(untied) >= FEWEST_UNTIED)
    if len(used) < FEWEST_BINS:
        return None
    sizes, errors = bins.medians(bins.predicted), bins.actual - bins.predicted
    centres = bins.medians(errors)
    if lean := _lean(sizes[used], centres[used]):
        errors -= lean * bins.predicted
        centres = bins.medians(errors)
    distances = np.abs(errors - bins.repeated(centres))
    typical, least = bins.medians(distances), _least_deviations(bins, distances, untied)
    resistant = np.column_stack([np.maximum(MEDIAN_TO_DEVIATION * typical, least), bins.effective_rows])
    by_size = used[np.argsort(np.abs(sizes[used]), kind="stable")]
    if not (_grows(resistant[used]) or (sizes[used[0]] < 0 and _grows(resistant[by_size]))):
        return None
    # Steadier than the resistant deviation, and more easily raised by outliers.
    capped = np.minimum(distances, bins.repeated(CAP_IN_MEDIANS * typical))
    deviations = np.maximum(bins.means(capped) / CAPPED_MEAN, least)
    if len(used := used[deviations[used] > 0]) < FEWEST_BINS:
        return None
    sizes, centres, deviations = _curves(sizes[used], centres[used], deviations[used], lowest, highest)
    distances = np.abs(errors - np.interp(rows.predicted, sizes, centres))
    scaled = np.minimum(distances / np.interp(rows.predicted, sizes, deviations), MOST_DEVIATIONS_AVERAGED)
    # Heavy tails widen the band, as they widen the single limit.
    limits = cutoff * np.fmax(1, _deviations(rows, scaled)) * deviations
    centres = centres + lean * sizes
    low, high = centres - limits, centres + limits
    if lowest > 0 and rows.actual.min() >= 0:
        # A wide band reaches below zero, where it would excuse any prediction for being too high.
        ratios = np.where(least, 0, _lowest_ratios(bins, 2 * cutoff))[[used[0], *used, used[-1]]]
        low = np.where(ratios > 0, np.maximum(low, np.minimum(sizes * (ratios - 1), centres - deviations)), low)
    return Band(sizes, low, high) if np.isfinite([sizes, low, high]).all() else None


def _least_deviations(bins: Bins, distances: Floats, untied: Bools) -> Floats:
    """Where most actuals are the same, as small counts are, the step to another value is no outlier."""
    counts, least = bins.sums(untied), np.zeros(len(bins.counts))
    for at in np.flatnonzero((counts >= FEWEST_UNTIED) & (counts / bins.counts <= MOST_UNTIED)):
        own = bins.edges[at] + np.flatnonzero(untied[bins.edges[at] : bins.edges[at + 1]])
        least[at] = median(distances[own], None if bins.weight is None else bins.weight[own])
    return UNTIED_SHARE * MEDIAN_TO_DEVIATION * least


def _deviations(bins: Bins, distances: Floats) -> Floats:
    return np.asarray(robust_deviation(bins.medians(distances), bins.means(distances)))


@np.errstate(divide="ignore", invalid="ignore")
def _lowest_ratios(bins: Bins, deviations: float) -> Floats:
    """Of actual to predicted, which must be positive. 0 in a bin where an actual of zero is ordinary."""
    logs, zeros = np.log(bins.actual) - np.log(bins.predicted), bins.actual == 0
    centres = bins.medians(logs)
    distances = np.where(zeros, 0, np.abs(logs - bins.repeated(centres)))
    is_small_count = (bins.actual == np.floor(bins.actual)).all() & (bins.medians(bins.predicted) < EVENTS_NOT_MISSED)
    is_ordinary = zeros.any() & (is_small_count | (bins.sums(zeros) > MOST_ZEROS * bins.counts))
    return np.where(is_ordinary, 0, np.exp(centres - deviations * _deviations(bins, distances)))


def _credible_range(sample: Sample, rows: Bins) -> tuple[float, float]:
    """Of the predictions. One far beyond every actual is judged as if it lay at the end of this range."""
    deciles = [len(rows.actual) * tenths // 10 for tenths in (1, 5, 9)]
    predicted, actual = rows.predicted[deciles], np.sort(rows.actual)[deciles]
    # A model that overstates every row has no wild prediction for that.
    stretch = max(1, np.ptp(predicted) / np.ptp(actual)) if np.ptp(actual) else 1
    low, high = predicted[1] + LEEWAY * stretch * (np.array(sample.actuals.extremes) - actual[1])
    return max(float(min(low, predicted[0])), sample.extremes[0]), min(
        float(max(high, predicted[2])), sample.extremes[1]
    )


def _lean(sizes: Floats, centres: Floats) -> float:
    """The slope of error on prediction, where most pairs of bins agree on its sign. It would pass for spread."""
    first, second = np.triu_indices(len(sizes), 1)
    slopes = (centres[second] - centres[first]) / (sizes[second] - sizes[first])
    return float(np.median(slopes)) if abs(np.sign(slopes).mean()) > LEAST_AGREEMENT else 0.0


def _grows(bins: Floats) -> bool:
    """Each row is a bin's deviation and effective size.

    Growth must show before the last quarter of the bins too, which a group of outliers can fill.
    """
    quarter = (len(bins) + 2) // 4
    first, last, before = bins[:quarter], bins[-quarter:], bins[-2 * quarter : -quarter]
    return _is_wider(last, first, *CLEAR_GROWTH) and _is_wider(before, first, *EARLY_GROWTH)


def _is_wider(later: Floats, first: Floats, ratio: float, standard_errors: float) -> bool:
    small, large = (float(np.median(end[:, 0])) for end in (first, later))
    error = LOG_SPREAD_ERROR * math.sqrt(sum(1 / end[:, 1].sum() for end in (first, later)))
    return small > 0 and large / small > max(ratio, math.exp(standard_errors * error))


def _curves(
    sizes: Floats, centres: Floats, deviations: Floats, lowest: float, highest: float
) -> tuple[Floats, Floats, Floats]:
    """The prediction, the usual error and its deviation: at `lowest`, in each bin, and at `highest`."""
    back = max(1, len(sizes) // 4)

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
