"""How far a statistic may stray by chance when rows depend on each other.

Rows are summed into groups: runs of neighbours, or clusters. A statistic's `effects` are the amounts by which each
group moves it, and their scatter gives the half-width of its 95% interval.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regscope.arrays import BLOCK_ROWS, Floats, Ints, blocks
from regscope.lazy import lazy
from regscope.metrics.sample import Actuals, Sample
from regscope.metrics.terms import Block, Term, one

MOST_RUNS = 2_048
FEWEST_RUNS_FOR_COSINES = 10
FEWEST_COSINES, MOST_COSINES = 3, 40


@dataclass(frozen=True, eq=False)
class Grouping:
    actuals: Actuals
    count: int
    codes: Ints | None  # None: runs of `run_length` rows as they stand
    run_length: int = 1
    serial: bool = False

    def sums(self, sample: Sample, terms: Iterable[Term]) -> dict[Term, Floats]:
        """Each term's weighted sum in each group."""
        sums = {term: np.zeros(self.count) for term in terms}
        for span in blocks(len(sample), math.ceil(BLOCK_ROWS / self.run_length) * self.run_length):
            block = Block(sample, span)
            starts = np.arange(0, span.stop - span.start, self.run_length)
            first = span.start // self.run_length
            for term, totals in sums.items():
                if self.codes is None:
                    totals[first : first + len(starts)] = np.add.reduceat(block.weighted(term), starts)
                else:
                    np.add.at(totals, self.codes[span], block.weighted(term))
        return sums

    @lazy
    def weights(self) -> Floats:
        return self.sums(Sample(self.actuals, "", self.actuals.values), [one])[one]

    @lazy
    def shares(self) -> Floats:
        return self.weights / self.actuals.total_weight

    def merged(self, most: int) -> Grouping:
        """At most `most` groups, each made of neighbouring ones."""
        codes = np.arange(len(self.actuals)) // self.run_length if self.codes is None else self.codes
        count = min(most, self.count)
        return Grouping(self.actuals, count, codes.astype(np.int64) * count // self.count, serial=self.serial)

    def half_width(self, effects: Floats) -> float:
        """Of the 95% interval. Allowing for serial dependence only ever widens it."""
        shares = self.shares[self.shares > 0]
        if len(shares) < 2 or shares.max() >= 1 or not np.isfinite(effects).all():
            return math.nan
        # A large group pulls the estimate towards itself, and so understates its own effect.
        effects = (effects[self.shares > 0] - shares * effects.sum()) / np.sqrt(1 - shares)
        size = float(np.abs(effects).max())
        if size == 0:
            return 0.0
        effects /= size
        freedom = max(1.0, 1 / float(shares @ shares) - 1)
        width = critical_value(freedom) * math.sqrt(effects @ effects)
        if self.serial and len(effects) >= FEWEST_RUNS_FOR_COSINES:
            cosines = _cosine_count(effects, len(self.actuals))
            width = max(width, critical_value(min(cosines, freedom)) * _long_run_deviation(effects, cosines))
        return width * size


def groupings(actuals: Actuals, independent: bool) -> list[Grouping]:
    """The ways in which rows may depend on each other. An interval is the widest that any of them gives."""
    count = len(actuals)
    length = math.ceil(count / MOST_RUNS)
    codes = None
    if actuals.sequence is not None and not independent and (np.diff(actuals.sequence) < 0).any():
        codes = np.empty(count, dtype=np.int32)
        codes[np.argsort(actuals.sequence)] = np.arange(count) // length
    found = [Grouping(actuals, math.ceil(count / length), codes, length if codes is None else 1, not independent)]
    if actuals.clusters is not None:
        present = np.bincount(actuals.clusters, actuals.weight) > 0
        if present.sum() > 1:
            # Clusters that are absent here are empty groups, which `half_width` passes over.
            found.insert(0, Grouping(actuals, len(present), actuals.clusters))
    return found


def critical_value(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def _cosine_count(effects: Floats, rows: int) -> int:
    """As many as keep the variance's bias near 10% for an AR(1) series one standard error more persistent than this."""
    count = len(effects)
    persistence = float(effects[1:] @ effects[:-1] / (effects @ effects)) + 1 / math.sqrt(count)
    persistence = min(max(persistence, 0.1), 1.0)
    unbiased = 0.174 * count * (1 - persistence) / math.sqrt(persistence)
    return max(FEWEST_COSINES, int(min(unbiased, rows ** (2 / 3), MOST_COSINES)))


def _long_run_deviation(effects: Floats, cosines: int) -> float:
    """The equal-weighted cosine estimator: the series' slowest waves tell how much its sum varies."""
    waves = np.arange(1, cosines + 1)
    spectrum = np.fft.rfft(effects, 2 * len(effects))[waves] * np.exp(-0.5j * np.pi * waves / len(effects))
    return math.sqrt(2 * np.mean(np.square(spectrum.real)))
