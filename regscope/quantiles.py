"""Exact weighted quantiles. Where a level falls between two values they are averaged, as in the usual median."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.arrays import Floats, Ints
from regscope.parallel import checkpoint, spans

Reader = Callable[[slice | Ints], Floats]

PROBE_ROWS = 20_000
MOST_ROWS_SORTED = 5 * PROBE_ROWS
# Over four standard errors of a quantile of the probe, so that the bracket nearly always holds the answer.
BRACKET_MARGIN = 0.015


@dataclass(frozen=True, eq=False)
class Bracket:
    """All the values of some range, in order. It gives the quantiles that lie within that range."""

    ascending: Floats
    cumulative: Floats | None  # of their weights; None where each weighs 1
    below: float  # the weight of the values under the range
    total: float
    count: int  # of all the values, in the range or not
    whole: bool = False

    @property
    def slack(self) -> float:
        """How far a running sum of weights may miss a target through rounding alone."""
        return self.total * min(max(self.count, 16) * 2.3e-16, 0.01 / self.count)

    def covers(self, lowest: float, highest: float) -> bool:
        if self.whole or not len(self.ascending):
            return self.whole
        inside = len(self.ascending) if self.cumulative is None else float(self.cumulative[-1])
        return self.below + self.slack < lowest * self.total and highest * self.total < self.below + inside - self.slack

    def at(self, levels: Floats) -> Floats:
        return np.asarray(self.reaching(levels * self.total) / 2 + self.passing(levels * self.total) / 2)

    def reaching(self, weight: Any) -> Any:
        """The first value at which the running weight reaches `weight`."""
        target = weight - self.below - self.slack
        return self._value(np.ceil(target) - 1 if self.cumulative is None else self.cumulative.searchsorted(target))

    def passing(self, weight: Any) -> Any:
        """The first value at which the running weight exceeds `weight`."""
        target = weight - self.below + self.slack
        return self._value(target if self.cumulative is None else self.cumulative.searchsorted(target, "right"))

    def exchanged(self, removed: Floats, added: Floats) -> Bracket:
        """The same range once some of the values, which must be unweighted, are taken out and others put in."""
        assert self.cumulative is None
        low, high = (-np.inf, np.inf) if self.whole else self.ascending[[0, -1]]
        gone, new = (np.sort(values[(values >= low) & (values <= high)]) for values in (removed, added))
        # Equal values take up consecutive places.
        places = self.ascending.searchsorted(gone) + np.arange(len(gone)) - gone.searchsorted(gone)
        ascending = np.delete(self.ascending, places)
        ascending = np.insert(ascending, ascending.searchsorted(new), new)
        below = self.below + int(np.count_nonzero(added < low)) - int(np.count_nonzero(removed < low))
        count = self.count + len(added) - len(removed)
        return Bracket(ascending, None, below, count, count, self.whole)

    def _value(self, place: Any) -> Any:
        return self.ascending.take(np.asarray(place, dtype=np.int64), mode="clip")


def median(values: Floats, weight: Floats | None = None) -> float:
    return float(quantiles(values.__getitem__, len(values), weight, [0.5])[0])


def quantiles(read: Reader, count: int, weight: Floats | None, levels: Sequence[float] | Floats) -> Floats:
    """Quantiles of the `count` values that `read` gives."""
    wanted = np.asarray(levels, dtype=np.float64)
    return bracket(read, count, weight, wanted.min(), wanted.max()).at(wanted)


def bracket(read: Reader, count: int, weight: Floats | None, lowest: float, highest: float) -> Bracket:
    """One that covers these levels. Where they lie close, most values are never held or sorted."""
    total = float(count if weight is None else weight.sum())
    if count > MOST_ROWS_SORTED and highest - lowest < 0.25:
        low, high = _probed(read, count, weight, np.array([lowest - BRACKET_MARGIN, highest + BRACKET_MARGIN]))
        below, values, weights = _between(read, count, weight, low, high)
        found = Bracket(*_in_order(values, weights), below, total, count)
        if found.covers(lowest, highest):
            return found
    return Bracket(*_in_order(read(slice(0, count)), weight), 0, total, count, whole=True)


def _probed(read: Reader, count: int, weight: Floats | None, levels: Floats) -> Floats:
    """Rough quantiles, from a draw of the rows in proportion to their weight."""
    draws = np.sort(np.random.default_rng(0).random(PROBE_ROWS))
    if weight is None:
        probe = (draws * count).astype(np.int64)
    else:
        cumulative = np.cumsum(weight)
        probe = cumulative.searchsorted(draws * cumulative[-1])
    return quantiles(read(probe).__getitem__, PROBE_ROWS, None, levels)


def _between(
    read: Reader, count: int, weight: Floats | None, low: float, high: float
) -> tuple[float, Floats, Floats | None]:
    """The weight below a range, and the values and weights within it."""
    below = 0.0
    values, weights = [], []
    for span in spans(count):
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


def _in_order(values: Floats, weight: Floats | None) -> tuple[Floats, Floats | None]:
    checkpoint()
    if weight is None:
        return np.sort(values), None
    order = np.argsort(values)
    checkpoint()
    order = order[weight[order] > 0]
    return values[order], np.cumsum(weight[order])
