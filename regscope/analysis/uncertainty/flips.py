"""Bounds on a paired gap from the test that swaps the signs of its blocks at random.

Between equal models, either could have won any block. The test asks no more than that, so it holds on few rows, and one
huge win adds to the evidence where it would widen a symmetric interval.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regscope.base.arrays import Floats
from regscope.metrics.ranks import mid_ranks

MOST_BLOCKS = 64
GRID = 512  # steps in which the blocks' gains are counted
HALVINGS = 12
# The errors' rank autocorrelation beyond which the test cannot be trusted.
MOST_PERSISTENCE = 0.3


@dataclass(frozen=True, eq=False)
class Blocks:
    gains: Floats  # how much each adds to the gap
    shares: Floats  # of the weight
    inflation: float = 1.0  # so many blocks tell as much as one independent block would

    def can_tell(self, tail: float) -> bool:
        """Whether winning every block would be rarer than this, with a little to spare."""
        return 2 * 0.5 ** int(np.count_nonzero(self.gains)) <= math.pow(tail, self.inflation)

    def exceeds(self, gap: float, tail: float) -> bool:
        """Whether the true gap is clearly above this one."""
        return chance_of_no_less(self.gains - gap * self.shares, tail) <= math.pow(tail, self.inflation)

    def lowest(self, tail: float) -> float:
        """The least gap that cannot be ruled out. It is above zero just where zero can be."""
        low, high = float((self.gains / self.shares).min()), float(self.gains.sum())
        if low < 0 < high:
            low, high = (0, high) if self.exceeds(0, tail) else (low, 0)
        for _ in range(HALVINGS):
            middle = low / 2 + high / 2
            low, high = (middle, high) if self.exceeds(middle, tail) else (low, middle)
        return low / 2 + high / 2

    def highest(self, tail: float) -> float:
        return -replace(self, gains=-self.gains).lowest(tail)


def chance_of_no_less(gains: Floats, of_interest: float = 1) -> float:
    """That random signs give these gains as large a sum. Where it is plainly far above `of_interest`, a lower bound.

    That happens where the gains that get a minus add up to no more than the losses do, which is counted on a grid.
    """
    lost = -float(gains[gains < 0].sum())
    if lost == 0:
        return 0.5 ** int(np.count_nonzero(gains))
    if gains.sum() <= 0 and of_interest < 0.5:
        return 0.5
    steps = np.rint(np.minimum(np.abs(gains) / lost, 2) * GRID).astype(np.int64)
    ways = np.zeros(int(steps[gains < 0].sum()) + 1)
    ways[0] = 1
    for step in steps[steps < len(ways)].tolist():
        ways[step:] += ways[: len(ways) - step]
    return math.ldexp(float(ways.sum()), -len(gains))


def in_blocks(values: Floats, count: int) -> Floats:
    """The sums of so many stretches of about equal length."""
    return np.asarray(np.bincount(np.arange(len(values)) * count // len(values), values), np.float64)


def inflation(of_errors: float, gains: Floats) -> float | None:
    """Of the variance of the gains' sum, given the errors' persistence. None where that is too high to allow for."""
    if of_errors > MOST_PERSISTENCE:
        return None
    # A loss follows its neighbour as the square of an error does. Spells of large errors show only in the gains.
    centred = (gains - gains.mean()) / (np.abs(gains).max() or 1.0)
    in_spells = max(persistence(gains), _autocorrelation(centred)) - 2 / math.sqrt(len(gains))
    of_gains = max(max(of_errors, 0) ** 2, in_spells)
    return (1 + of_gains) / (1 - of_gains)


def persistence(values: Floats) -> float:
    """How closely the ranks of neighbours agree."""
    return _autocorrelation(mid_ranks(values, None) - 0.5)


def _autocorrelation(centred: Floats) -> float:
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1.0))
