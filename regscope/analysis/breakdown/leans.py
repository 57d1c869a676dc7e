"""Which segments clearly lean one way, and for how many periods in a row."""

from dataclasses import dataclass

import numpy as np

from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.base.arrays import Bools, Floats, Ints
from regscope.data.tables.keys import dense, ordered_codes
from regscope.metrics.by_group import Groups
from regscope.metrics.sample import Sample, inverse

FALSE_DISCOVERIES = 0.05
FEWEST_BLOCKS = 6
MOST_AUTOCORRELATION = 0.9


class Blocks:
    """Each segment's rows of one time or of one cluster."""

    def __init__(self, segments: Groups, codes: Ints | None, in_order: bool = False) -> None:
        """With no `codes`, each row is a block. `in_order` has them run by segment, and then by that code."""
        blocks = np.arange(len(segments.of_row))
        if codes is not None:
            keys = segments.of_row.astype(np.int64) * (int(codes.max()) + 1) + codes
            blocks = ordered_codes(keys) if in_order else dense(keys)[0]
        self._rows, self._count = Groups(segments.actuals, blocks), len(segments)
        self._is_live = self._rows.weights > 0
        self.segment = segments.of_row[inverse(self._rows.of_row)][self._is_live]
        self.counts = np.bincount(self.segment, minlength=self._count)

    def totals(self, values: Floats) -> Floats:
        return self._rows.totals(values)[self._is_live]

    def last_run(self, marked: Bools) -> Ints:
        """For each segment, how many of its last blocks are marked."""
        ends = np.cumsum(self.counts)
        starts, unmarked = ends - self.counts, np.flatnonzero(~marked)
        np.maximum.at(starts, self.segment[unmarked], unmarked + 1)
        return np.asarray(ends - starts)

    def p_values(self, errors: Floats, is_serial: bool) -> Floats:
        """Of Student's test that each segment's mean error is zero. NaN where it has too few blocks."""
        from scipy.special import stdtr

        def by_segment(values: np.ndarray) -> Floats:
            return np.asarray(np.bincount(self.segment, values, self._count))

        sums, weights = self.totals(errors), self._rows.weights[self._is_live]
        shares, totals = weights / by_segment(weights)[self.segment], by_segment(sums)
        effects = (sums - shares * totals[self.segment]) / np.sqrt(1 - shares)
        variances, is_tested = by_segment(np.square(effects)), self.counts >= FEWEST_BLOCKS
        freedom = np.maximum(1 / by_segment(np.square(shares)) - 1, 1)
        if is_serial and (is_known := is_tested & (variances > 0)).any():
            # One short series hides its autocorrelation, so all segments give it together, less its known bias.
            products = effects * np.append(np.where(np.diff(self.segment) == 0, effects[1:], 0), 0)
            lagged, counts = (by_segment(products) / variances)[is_known], self.counts[is_known]
            pooled = np.clip(np.mean((lagged * counts + 1) / (counts - 4)), 0, MOST_AUTOCORRELATION)
            inflation = (1 + pooled) / (1 - pooled)
            variances, freedom = variances * inflation, np.maximum(freedom / inflation, 1)
        return np.where(is_tested, 2 * stdtr(freedom, -np.abs(totals) / np.sqrt(variances)), np.nan)


@dataclass(frozen=True, eq=False)
class Leans:
    """For each segment. A positive sign means that the predictions are too low."""

    signs: Ints  # 0 unless the lean is clear
    streaks: Ints | None  # the last periods in a row on one side, signed
    unsold: Ints | None  # the last periods in a row with a forecast above zero and an actual of zero

    def at(self, places: Ints) -> "Leans":
        return Leans(
            self.signs[places], *(None if runs is None else runs[places] for runs in (self.streaks, self.unsold))
        )


class LeanFinder:
    def __init__(self, segments: Groups, times: Ints | None, independent: bool) -> None:
        """`times` rise with the time of each row."""
        self._segments, self._independent, clusters = segments, independent, segments.actuals.clusters
        self._in_time = None if times is None else Blocks(segments, times, in_order=True)
        self._others = [Blocks(segments, None), *([] if clusters is None else [Blocks(segments, clusters)])]

    def leans(self, sample: Sample) -> Leans:
        with np.errstate(all="ignore"):
            errors, in_time = sample.errors(), self._in_time
            # Rounding alone is no lean.
            errors[np.abs(errors) <= 1e-12 * np.abs(sample.predicted)] = 0
            tests = [blocks.p_values(errors, is_serial=False) for blocks in self._others]
            tests += [in_time.p_values(errors, is_serial=True)] if in_time and not self._independent else []
            p_values = np.fmax.reduce(tests)
            p_values[self._segments.live_counts < FEWEST_ROWS_FOR_A_VERDICT] = np.nan
            signs = np.where(discoveries(p_values), np.sign(self._segments.totals(errors)), 0).astype(np.int8)
            if in_time is None or in_time.counts.max() < 2:
                return Leans(signs, None, None)
            sums = in_time.totals(errors)
            is_unsold = (in_time.totals(np.abs(sample.actuals.values)) == 0) & (sums < 0)
            return Leans(signs, in_time.last_run(sums > 0) - in_time.last_run(sums < 0), in_time.last_run(is_unsold))


def discoveries(p_values: Floats) -> Bools:
    """The Benjamini-Hochberg procedure. A NaN is no test."""
    ascending = np.sort(p_values[np.isfinite(p_values)])
    passing = ascending[ascending * len(ascending) <= FALSE_DISCOVERIES * np.arange(1, len(ascending) + 1)]
    return np.asarray(p_values <= passing.max(initial=-1))
