"""Round limits that cut a column of numbers or dates."""

import numpy as np

from regscope.base.arrays import Floats

MOST_VALUES_GLANCED = 4_000


def cut_points(values: Floats, bins: int) -> tuple[Floats, Floats]:
    """Pairs of values, a little apart, between which to cut for bins of about equal count."""
    known = values[~np.isnan(values)]
    if len(known) > MOST_VALUES_GLANCED:  # by lot, as a stride would miss every other hour of the day
        known = known[np.random.default_rng(0).integers(len(known), size=MOST_VALUES_GLANCED)]
    known = np.sort(known)
    distinct = np.unique(known)
    if len(distinct) <= bins + 2:
        return distinct[:-1], distinct[1:]
    centres = (np.arange(bins) + 0.5) / bins
    marks = np.unique(known[(np.concatenate([[0.1 / bins], centres, [1 - 0.1 / bins]]) * len(known)).astype(np.intp)])
    return marks[:-1], marks[1:]


def round_limits(values: Floats, bins: int, dated: bool) -> tuple[Floats, Floats]:
    """The roundest limit between each pair of cut points, and how round it is, in powers of ten or units of time."""
    low, high = cut_points(values, bins)
    limits, roundness = high.copy(), np.zeros(len(high))
    if dated:
        for rank, unit in enumerate("smhDMY"):
            floored = high.astype("datetime64[s]").astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)
            limits[floored > low], roundness[floored > low] = floored[floored > low], rank
        return limits, roundness
    if len(high):
        top = np.floor(np.log10(np.maximum(np.maximum(np.abs(low), np.abs(high)), 1e-280)))
        for digits in range(14, -2, -1):
            for multiple in (1, 5):
                step = multiple * 10.0 ** (top - digits)
                floored = np.floor(high / step + 1e-9) * step
                fits = floored > low + 1e-9 * step
                limits[fits], roundness[fits] = floored[fits], np.log10(step[fits])
    return np.array([float(f"{limit:.15g}") + 0.0 for limit in limits]), roundness
