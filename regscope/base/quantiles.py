"""Exact weighted quantiles, and the largest values, of columns too long to sort.

Where a level falls between two values they are averaged, as in the usual median.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.draws import scattered, scattered_shares
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint

Reader = Callable[[slice | Ints], Floats]

PROBE_ROWS = 20_000
MOST_ROWS_SORTED = 2 * PROBE_ROWS
# In standard errors of a quantile of the probe, so that the bracket nearly always holds the answer.
BRACKET_MARGIN = 4.25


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

    @property
    def median(self) -> float:
        return float(self.at(np.array(0.5)))

    def reaching(self, weight: Any) -> Any:
        """The first value at which the running weight reaches `weight`."""
        target = weight - self.below - self.slack
        return self._value(np.ceil(target) - 1 if self.cumulative is None else self.cumulative.searchsorted(target))

    def passing(self, weight: Any) -> Any:
        """The first value at which the running weight exceeds `weight`."""
        target = weight - self.below + self.slack
        return self._value(target if self.cumulative is None else self.cumulative.searchsorted(target, "right"))

    def without(self, values: Floats) -> Bracket:
        """The same range once these are taken out. The values must be unweighted."""
        gone, under = self._sifted(values)
        # Equal values take up consecutive places.
        turn = np.arange(len(gone))
        places = np.maximum.accumulate(self.ascending.searchsorted(gone) - turn) + turn
        count = self.count - len(values)
        return Bracket(np.delete(self.ascending, places), None, self.below - under, count, count, self.whole)

    def joined_by(self, values: Floats) -> Bracket:
        """The same range once these are put in. The values must be unweighted."""
        new, under = self._sifted(values)
        ascending, count = np.insert(self.ascending, self.ascending.searchsorted(new), new), self.count + len(values)
        return Bracket(ascending, None, self.below + under, count, count, self.whole)

    def _sifted(self, values: Floats) -> tuple[Floats, int]:
        """Those within the range, in order, and how many lie under it."""
        assert self.cumulative is None
        low, high = (-np.inf, np.inf) if self.whole else self.ascending[[0, -1]]
        under = values < low
        return np.sort(values[np.flatnonzero((values <= high) ^ under)]), int(np.count_nonzero(under))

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
    sieve = Sieve(read, count, weight, lowest, highest)
    if sieve.is_narrow:
        for span in spans(count):
            sieve.add(span, read(span))
    return sieve.bracket()


def largest(read: Callable[[slice], Floats], count: int, most: int) -> Ints:
    """Positions of the largest values, largest first and earlier rows first among equals."""
    positions, values = np.empty(0, dtype=np.int64), np.empty(0)
    for span in spans(count):
        block = read(span)
        if 0 < most == len(values):
            found = np.flatnonzero(block > values[-1])
        elif 0 < most <= len(some := block[::32]):
            found = np.flatnonzero(block >= np.sort(some)[-most])  # the largest of all lie no lower than those of some
        else:
            found = np.arange(len(block))
        if len(found) > most > 0:
            found = found[block[found] >= np.partition(block[found], -most)[-most]]
        if len(found):
            positions, values = np.append(positions, found + span.start), np.append(values, block[found])
            order = np.argsort(-values, kind="stable")[:most]
            positions, values = positions[order], values[order]
    return positions


class Sieve:
    """Gathers a Bracket during a pass that is made anyway. It must be given every block once, in any order."""

    def __init__(self, read: Reader, count: int, weight: Floats | None, lowest: float, highest: float) -> None:
        self._read, self._count, self._weight, self._levels = read, count, weight, (lowest, highest)
        # By each block's first row: the weight below the range, and the values and weights within it.
        self._parts: dict[int, tuple[float, Floats, Floats | None]] = {}
        self.is_narrow = count > MOST_ROWS_SORTED and highest - lowest < 0.25
        ends = _probed(read, count, weight, lowest, highest) if self.is_narrow else np.array([-np.inf, np.inf])
        self.low, self.high = float(ends[0]), float(ends[1])

    def add(self, span: slice, values: Floats) -> None:
        if not self.is_narrow:
            return
        under = values < self.low
        within = np.flatnonzero((values <= self.high) ^ under)
        if self._weight is None:
            self._parts[span.start] = int(np.count_nonzero(under)), values[within], None
        else:
            weight = self._weight[span]
            self._parts[span.start] = float((weight * under).sum()), values[within], weight[within]

    def bracket(self) -> Bracket:
        count, weight = self._count, self._weight
        total = float(count if weight is None else weight.sum())
        if self.is_narrow:
            below, values, weights = zip(*(self._parts[start] for start in sorted(self._parts)), strict=True)
            inside = _in_order(np.concatenate(values), None if weight is None else np.concatenate(weights))
            found = Bracket(*inside, sum(below), total, count)
            if found.covers(*self._levels):
                return found
        return Bracket(*_in_order(self._read(slice(0, count)), weight), 0, total, count, whole=True)


def _probed(read: Reader, count: int, weight: Floats | None, lowest: float, highest: float) -> Floats:
    """Values a little beyond these quantiles, from a draw of the rows in proportion to their weight."""
    size = PROBE_ROWS if count > 16 * PROBE_ROWS else PROBE_ROWS // 4
    if weight is None:
        probe = scattered(count, size)
    else:
        cumulative = np.cumsum(weight)
        probe = cumulative.searchsorted(scattered_shares(size) * cumulative[-1])
    margin = BRACKET_MARGIN * 0.5 / math.sqrt(size)
    return quantiles(read(probe).__getitem__, size, None, [lowest - margin, highest + margin])


def _in_order(values: Floats, weight: Floats | None) -> tuple[Floats, Floats | None]:
    checkpoint()
    if weight is None:
        return np.sort(values), None
    order = np.argsort(values)
    checkpoint()
    order = order[weight[order] > 0]
    return values[order], np.cumsum(weight[order])
