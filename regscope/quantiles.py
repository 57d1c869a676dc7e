"""Exact weighted quantiles. Where a level falls between two values they are averaged, as in the usual median."""

from collections.abc import Callable, Sequence

import numpy as np

from regscope.arrays import Floats, Ints, blocks

Reader = Callable[[slice | Ints], Floats]

PROBE_ROWS = 20_000
# Over four standard errors of a quantile of the probe, so that the bracket nearly always holds the answer.
BRACKET_MARGIN = 0.015


def median(values: Floats, weight: Floats | None = None) -> float:
    return float(quantiles(values.__getitem__, len(values), weight, [0.5])[0])


def quantiles(read: Reader, count: int, weight: Floats | None, levels: Sequence[float] | Floats) -> Floats:
    """Quantiles of the `count` values that `read` gives, without holding them all when the levels lie close."""
    wanted = np.asarray(levels, dtype=np.float64)
    total = float(count if weight is None else weight.sum())
    if count > 5 * PROBE_ROWS and np.ptp(wanted) < 0.25:
        below, values, weights = _bracket(read, count, weight, wanted)
        inside = len(values) if weights is None else weights.sum()
        targets, slack = wanted * total - below, tie_slack(total, count)
        if targets.min() > slack and targets.max() < inside - slack:
            return _pick(values, weights, targets, slack)
    return _pick(read(slice(0, count)), weight, wanted * total, tie_slack(total, count))


def tie_slack(total: float, count: int) -> float:
    """How far a running sum of weights may miss a target through rounding alone."""
    return total * min(max(count, 16) * 2.3e-16, 0.01 / count)


def between(ascending: Floats, cumulative: Floats, lower: Floats, upper: Floats) -> Floats:
    """The mean of the first value whose cumulative weight reaches `lower` and the first that passes `upper`."""
    last = len(ascending) - 1
    low = ascending[np.minimum(np.searchsorted(cumulative, lower, side="left"), last)]
    high = ascending[np.minimum(np.searchsorted(cumulative, upper, side="right"), last)]
    return low / 2 + high / 2


def _bracket(read: Reader, count: int, weight: Floats | None, levels: Floats) -> tuple[float, Floats, Floats | None]:
    """The weight below a range that should hold the quantiles, and the values and weights within it."""
    probe = np.sort(np.random.default_rng(0).integers(0, count, PROBE_ROWS))
    probe_weight = None if weight is None or not weight[probe].any() else weight[probe]
    edges = np.clip([levels.min() - BRACKET_MARGIN, levels.max() + BRACKET_MARGIN], 0, 1)
    low, high = quantiles(read(probe).__getitem__, PROBE_ROWS, probe_weight, edges)
    below = 0.0
    values, weights = [], []
    for span in blocks(count):
        block = read(span)
        under = block < low
        within = np.flatnonzero((block <= high) ^ under)
        values.append(block[within])
        if weight is None:
            below += int(np.count_nonzero(under))
        else:
            below += float((weight[span] * under).sum())
            weights.append(weight[span][within])
    return below, np.concatenate(values), None if weight is None else np.concatenate(weights)


def _pick(values: Floats, weight: Floats | None, targets: Floats, slack: float) -> Floats:
    if weight is None:
        ascending = np.sort(values)
        last = len(values) - 1
        low = np.clip(np.ceil(targets - slack).astype(np.int64) - 1, 0, last)
        high = np.clip(np.floor(targets + slack).astype(np.int64), 0, last)
        return np.asarray(ascending[low] / 2 + ascending[high] / 2)
    order = np.argsort(values)
    order = order[weight[order] > 0]
    return between(values[order], np.cumsum(weight[order]), targets - slack, targets + slack)
