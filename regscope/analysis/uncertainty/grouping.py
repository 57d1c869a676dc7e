"""How far a statistic may stray by chance when rows depend on each other.

Rows are summed into groups: runs of neighbours, or clusters. A statistic's `effects` are the amounts by which each
group moves it, and their scatter gives the half-width of its 95% interval.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints, sums_at
from regscope.base.lazy import lazy
from regscope.data.tables.keys import ordered_codes
from regscope.metrics.sample import Actuals, Sample, inverse
from regscope.metrics.terms import Term, code_sums, one, run_length, run_sums, sums_of_runs

LEVEL = 0.95
NORMAL_CRITICAL_VALUE = 1.959963984540054
FEWEST_RUNS_FOR_COSINES = 10
FEWEST_COSINES, MOST_COSINES = 3, 40
FEWEST_TIMES = 8
DIAGONALS = 2_039  # a prime, so that each holds many clusters and many times


@dataclass(frozen=True, eq=False)
class Grouping:
    actuals: Actuals
    count: int
    codes: Ints | None  # None: runs of `run_length` rows as they stand
    run_length: int = 1
    serial: bool = False
    clusters: int = 0  # how many the groups hold, where they are made of clusters
    crosses: Literal["", "clusters", "times", "seeds"] = ""  # what the groups are, unless they are just rows
    part: Floats | None = None  # for a statistic of some of the rows, each group's share of their weight

    def sums(self, sample: Sample, terms: Iterable[Term]) -> dict[Term, Floats]:
        """Each term's weighted sum in each group."""
        return run_sums(sample, terms) if self.codes is None else code_sums(sample, terms, self.codes_of, self.count)

    def totals(self, values: Floats | Bools) -> Floats:
        """The sum in each group of one value for each row."""
        if self.codes is None:
            return sums_of_runs(values, self.run_length)
        return sums_at(self.codes, values, self.count)

    @lazy
    def weights(self) -> Floats:
        if self.codes is None and self.actuals.weight is None:
            return np.diff(np.minimum(np.arange(self.count + 1.0) * self.run_length, len(self.actuals)))
        return self.sums(Sample(self.actuals, "", self.actuals.values), [one])[one]

    @lazy
    def shares(self) -> Floats:
        return self.weights / self.actuals.total_weight if self.part is None else self.part

    def codes_of(self, span: slice) -> Ints:
        if self.codes is not None:
            return self.codes[span]
        first, skipped = divmod(span.start, self.run_length)
        runs = np.arange(first, (span.stop - 1) // self.run_length + 1)
        return np.repeat(runs, self.run_length)[skipped:][: span.stop - span.start]

    def coarser(self, most: int) -> Grouping:
        """Longer runs, where the groups are runs as they stand."""
        if self.codes is not None or self.count <= most:
            return self
        length = math.ceil(len(self.actuals) / (most // 4))
        return replace(self, count=math.ceil(len(self.actuals) / length), run_length=length)

    def merged(self, most: int) -> Grouping:
        """At most `most` groups, each made of neighbouring ones."""
        codes = np.arange(len(self.actuals)) // self.run_length if self.codes is None else self.codes
        count = min(most, self.count)
        codes = codes.astype(np.int64) * count // self.count
        return Grouping(self.actuals, count, codes, serial=self.serial, crosses=self.crosses)

    @lazy
    def _live_shares(self) -> tuple[Floats, float]:
        """The shares of the groups that carry weight, and their degrees of freedom: 0 where there is no interval."""
        shares = self.shares[self.shares > 0]
        return shares, 0 if len(shares) < 2 or shares.max() >= 1 else max(1.0, 1 / float(shares @ shares) - 1)

    def half_width(self, effects: Floats, level: float = LEVEL) -> float:
        """Of the interval at this level. Allowing for serial dependence only ever widens it."""
        shares, freedom = self._live_shares
        if not freedom or not np.isfinite(effects).all():
            return math.nan
        # A large group pulls the estimate towards itself, and so understates its own effect.
        live = effects if len(shares) == len(effects) else effects[self.shares > 0]
        effects = (live - shares * effects.sum()) / np.sqrt(1 - shares)
        size = float(np.abs(effects).max())
        if size == 0:
            return 0.0
        effects /= size
        squares, count = float(effects @ effects), len(effects)
        width = critical_value(freedom, level) * math.sqrt(squares)
        if self.serial and count >= FEWEST_RUNS_FOR_COSINES:
            persistence = float(effects[1:] @ effects[:-1]) / squares
            cosines = _cosine_count(persistence, count, len(self.actuals))
            width = max(width, critical_value(min(cosines, freedom), level) * _long_run_deviation(effects, cosines))
        return width * size


def groupings(actuals: Actuals, independent: bool, places: Ints | None = None) -> list[Grouping]:
    """The ways in which rows may depend on each other: any clusters first, and any order last. See `joined`.

    In a sorted file, `places` say which rows count as neighbours.
    """
    ways = [_by_rows(actuals, independent, places)]
    clusters = None if actuals.clusters is None else ordered_codes(actuals.clusters)
    clusters = clusters if clusters is not None and clusters.any() else None
    if actuals.times is not None and not independent:
        if clusters is not None:  # numbered by their totals, which no shuffling of the rows changes
            clusters = inverse(np.argsort(np.bincount(clusters, actuals.values), kind="stable"))[clusters]
        ways = _by_times(actuals, ordered_codes(actuals.times), clusters, ways[0])
    if actuals.seeds is not None and (seeds := ordered_codes(actuals.seeds)).any():
        pooled = run_length(count := int(seeds.max()) + 1)
        ways.insert(0, Grouping(actuals, math.ceil(count / pooled), seeds // pooled, crosses="seeds"))
    if clusters is not None:
        present = int(clusters.max()) + 1
        # Clusters are numbered by value or by place in the file, and those that get pooled must not be alike.
        codes = np.random.default_rng(0).permutation(present).astype(np.int32)[clusters]
        # Pooling clusters leaves the groups independent, and keeps their sums small.
        pooled = run_length(present)
        live = present if actuals.live is None else int(ordered_codes(codes[actuals.live]).max()) + 1
        if live > 1:
            count = math.ceil(present / pooled)
            ways.insert(0, Grouping(actuals, count, codes // pooled, clusters=live, crosses="clusters"))
    return ways


def joined(widths: Sequence[tuple[Grouping, float]]) -> float:
    """One half-width from that of each grouping. Each holds the rows' own scatter, which must count only once."""
    if any(math.isnan(width) for _, width in widths):
        return math.nan
    if not 0 < (widest := max(width for _, width in widths)) < math.inf or len(widths) < 3:
        return widest
    shares = [(bool(grouping.crosses), (width / widest) ** 2) for grouping, width in widths]
    of_rows = max(share for crosses, share in shares if not crosses)
    return widest * math.sqrt(of_rows + sum(max(share - of_rows, 0) for _, share in shares))


def _by_rows(actuals: Actuals, independent: bool, places: Ints | None) -> Grouping:
    length, sequence, codes = run_length(len(actuals)), actuals.sequence, None
    serial = not independent and (places is None or sequence is not None)
    if places is not None:
        codes = ordered_codes(places) // length
    elif sequence is not None and actuals.times is None and not independent and (sequence[1:] < sequence[:-1]).any():
        codes = ordered_codes(sequence) // length
    return Grouping(actuals, math.ceil(len(actuals) / length), codes, length if codes is None else 1, serial)


def _by_times(actuals: Actuals, times: Ints, clusters: Ints | None, rows: Grouping) -> list[Grouping]:
    """Rows of one time may err alike, and their order within it means nothing."""
    count, rows = int(times.max()) + 1, replace(rows, serial=False)
    if clusters is not None and rows.count < len(actuals):
        rows = Grouping(actuals, DIAGONALS, (clusters.astype(np.int64) * count + times) % DIAGONALS)
    if count < FEWEST_TIMES:
        return [rows]
    length = run_length(count)
    in_time = Grouping(actuals, math.ceil(count / length), times // length, serial=True, crosses="times")
    return [replace(in_time, crosses="")] if clusters is None else [rows, in_time]


@lru_cache(maxsize=4_096)
def critical_value(freedom: float, level: float = LEVEL) -> float:
    """Student's t for a two-sided interval."""
    from scipy.special import stdtrit  # not before it is needed: the import takes as long as a small review

    return float(stdtrit(freedom, 0.5 + level / 2))


def _long_run_deviation(effects: Floats, cosines: int) -> float:
    """The equal-weighted cosine estimator: the series' slowest waves tell how much its sum varies."""
    waves = np.vecdot(_slowest_waves(len(effects))[:cosines], effects)
    return math.sqrt(2 * (waves @ waves) / cosines)


@lru_cache(maxsize=16)
def _slowest_waves(count: int) -> Floats:
    """One in each row. The cosine of a multiple of an angle is a Chebyshev polynomial of the angle's own."""
    slowest = np.cos((np.arange(count) + 0.5) * (np.pi / count))
    return np.asarray(np.polynomial.chebyshev.chebvander(slowest, MOST_COSINES).T[1:], np.float64)


def _cosine_count(persistence: float, count: int, rows: int) -> int:
    """As many as keep the variance's bias near 10% for an AR(1) series one standard error more persistent than this."""
    persistence = min(max(persistence + 1 / math.sqrt(count), 0.1), 1.0)
    unbiased = 0.174 * count * (1 - persistence) / math.sqrt(persistence)
    return max(FEWEST_COSINES, int(min(unbiased, rows ** (2 / 3), MOST_COSINES)))
