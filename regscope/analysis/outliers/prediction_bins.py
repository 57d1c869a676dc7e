"""Rows in order of prediction, divided into bins, with each statistic taken for all the bins at once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.draws import scattered
from regscope.base.lazy import lazy
from regscope.base.quantiles import median
from regscope.metrics.sample import Sample


@dataclass(frozen=True, eq=False)
class Bins:
    predicted: Floats  # ascending
    actual: Floats
    weight: Floats | None
    cuts: tuple[int, ...] = ()  # where each bin but the first starts

    @classmethod
    def drawn_from(cls, sample: Sample, most: int) -> Bins:
        """One bin, of rows that carry weight."""
        actuals = sample.actuals
        if actuals.live is None:
            at = scattered(len(sample), most)
        else:
            live = np.flatnonzero(actuals.live)
            at = live[scattered(len(live), most)]
        at = at[np.argsort(sample.predicted[at])]
        return cls(sample.predicted[at], actuals.values[at], None if actuals.weight is None else actuals.weight[at])

    def between(self, lowest: float, highest: float) -> Bins:
        """One bin, of the rows with such predictions."""
        span = slice(self.predicted.searchsorted(lowest), self.predicted.searchsorted(highest, "right"))
        return Bins(self.predicted[span], self.actual[span], None if self.weight is None else self.weight[span])

    def divided(self, count: int) -> Bins:
        """Into up to so many of about equal size. Equal predictions stay together."""
        total, edges = len(self.actual), [0]
        ends = self.predicted[np.arange(1, count) * total // count]
        for edge in np.union1d(self.predicted.searchsorted(ends), self.predicted.searchsorted(ends, "right")).tolist():
            if min(edge - edges[-1], total - edge) >= 0.6 * total / count:
                edges.append(edge)
        return replace(self, cuts=tuple(edges[1:]))

    @lazy
    def edges(self) -> Ints:
        return np.array([0, *self.cuts, len(self.actual)])

    @lazy
    def counts(self) -> Ints:
        return np.diff(self.edges)

    @property
    def effective_rows(self) -> Floats:
        if self.weight is None:
            return self.counts.astype(np.float64)
        return 1 / self.sums(np.square(self.weight / self.repeated(self.sums(self.weight))))

    def repeated(self, of_bins: Floats) -> Floats:
        """For each row, the value of its bin."""
        return of_bins.repeat(self.counts)

    def sums(self, values: Floats | Bools) -> Floats:
        return np.add.reduceat(values, self.edges[:-1], dtype=np.float64)

    def means(self, values: Floats) -> Floats:
        if self.weight is None:
            return self.sums(values) / self.counts
        return self.sums(values * self.weight) / self.sums(self.weight)

    def medians(self, values: Floats) -> Floats:
        if self.weight is not None:
            return np.array([median(values[span], self.weight[span]) for span in self._spans])
        ascending, starts = self._sorted(values), self.edges[:-1]
        return np.asarray(ascending[starts + (self.counts - 1) // 2] / 2 + ascending[starts + self.counts // 2] / 2)

    def middles(self, values: Floats) -> Floats:
        """The value in the middle of each bin, whatever the weights."""
        return np.asarray(self._sorted(values)[self.edges[:-1] + self.counts // 2])

    def _sorted(self, values: Floats) -> Floats:
        ascending = values.copy()
        for span in self._spans:
            ascending[span].sort()
        return ascending

    @lazy
    def _spans(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.edges.tolist())]
