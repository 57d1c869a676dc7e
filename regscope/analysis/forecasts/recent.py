"""A lean that has set in lately, overall or in one group of a column of labels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.uncertainty.grouping import critical_value
from regscope.base.arrays import Bools, Floats, Ints
from regscope.metrics.sample import Sample

MOST_PERIODS, FEWEST_BEFORE, FEWEST_SINCE = 36, 8, 3
CHANCE = 0.01  # of a false alarm, among all groups and starts
LEAST_SHARE = 0.1
FEWEST_SERIES = 3


@dataclass(frozen=True)
class Step:
    where: str  # empty for all rows
    start: int  # the first period of it
    before: float  # the mean error, or that as a share of the actuals
    since: float
    is_share: bool
    surprise: float  # in half-widths of its interval


def recent_step(sample: Sample, periods: Ints, groups: Sequence[tuple[str, Bools]]) -> Step | None:
    """The clearest one. `groups` are named sets of the sample's rows."""
    actuals, errors = sample.actuals, sample.errors()
    is_share = actuals.extremes[0] >= 0 and sample.extremes[0] >= 0
    bases = actuals.values if is_share else np.ones(len(errors))
    layers = [actuals.weighted(values) for values in (errors, bases, np.abs(errors))]
    steps = (
        step
        for where, rows in groups
        for step in _steps(where, [np.bincount(periods[rows], layer[rows]) for layer in layers], is_share, len(groups))
        if actuals.series is None or _is_shared(step, rows & (periods >= step.start), actuals.series, layers)
    )
    return max(steps, key=lambda step: step.surprise, default=None)


def _is_shared(step: Step, rows: Bools, series: Ints, layers: Sequence[Floats]) -> bool:
    """Whether half of it is left without the series that adds most. One broken item is no fault of its family."""
    codes = np.unique(series[rows], return_inverse=True)[1]
    errors, bases = (np.bincount(codes, layer[rows]) for layer in layers[:2])
    parts = (errors - step.before * bases) / (step.since - step.before)
    rest = np.arange(len(parts)) != parts.argmax()
    return len(parts) < FEWEST_SERIES or bool(parts[rest].sum() > bases[rest].sum() / 2)


def _steps(where: str, sums: Sequence[np.ndarray], is_share: bool, groups: int) -> Iterator[Step]:
    """`sums` are each period's errors, what they are a share of, and their sizes. The best start alone is tested."""
    present = np.flatnonzero(sums[1] > 0)
    errors, bases, sizes = (values[present] for values in sums)
    leans, count = errors / bases, len(present)
    starts = range(max(FEWEST_BEFORE, count // 2), count - FEWEST_SINCE + 1)
    if not starts:
        return
    start = min(starts, key=lambda at: np.square(_about_their_means(leans, at)).sum())
    before, since = (float(errors[part].sum() / bases[part].sum()) for part in (slice(start), slice(start, None)))
    shift, usual_miss = since - before, sizes[:start].sum() / bases[:start].sum()
    is_large = abs(shift) >= (min(LEAST_SHARE, 2 * usual_miss) if is_share else usual_miss)
    # One wild period is no step.
    if not (is_large and abs(since) > 2 * abs(before) and np.quantile((leans[start:] - before) / shift, 0.25) > 0.5):
        return
    left = _about_their_means(leans, start)
    squares = max(float(left @ left), 1e-30 * shift**2)
    # All rows are tested for a trend too, so a step among them must be the surer.
    memory = min(max(float(left[1:] @ left[:-1]) / squares + (0.75 if where else 3) / math.sqrt(count), 0), 0.9)
    variance = squares / (count - 2) * (1 / start + 1 / (count - start)) * (1 + memory) / (1 - memory)
    half = critical_value(count - 2, 1 - CHANCE / (groups * len(starts))) * math.sqrt(variance)
    if abs(shift) > half:
        yield Step(where, int(present[start]), before, since, is_share, abs(shift) / half)


def _about_their_means(leans: Floats, start: int) -> Floats:
    return np.concatenate([part - part.mean() for part in np.split(leans, [start])])
