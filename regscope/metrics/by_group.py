"""Metrics for each group of a sample's rows. They stay quick among 100,000 groups."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints, renumbered, sums_at
from regscope.base.lazy import lazy
from regscope.base.parallel import abandon_on_cancel, spans
from regscope.base.progress import checkpoint
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Actuals, Sample, Surveyed
from regscope.metrics.scoring import value_of
from regscope.metrics.terms import Batch, Sums, Term, absolute, one, squared

Column = TypeVar("Column", bound=Surveyed)

# Near the limits of 64-bit arithmetic, `score` decides what is still a number.
SMALLEST_PLAIN_MEAN = 1e-140
MOST_GROUPS_IN_TURN = 500


def group_positions(codes: Ints) -> dict[int, Ints]:
    """The ascending positions of each code that occurs."""
    counts = np.bincount(codes)
    checkpoint()
    # Sixteen-bit codes sort in linear time.
    order = np.argsort(codes.astype(np.uint16) if len(counts) <= 2**16 else codes, kind="stable")
    stops = np.cumsum(counts)
    return {code: order[stops[code] - counts[code] : stops[code]] for code in np.flatnonzero(counts).tolist()}


class Groups:
    """Rows grouped by a code. Every array that it gives has one entry for each code that occurs, in ascending order."""

    def __init__(self, actuals: Actuals, codes: Ints) -> None:
        self.actuals = actuals
        self.of_row, self.codes = renumbered(codes, int(codes.max()) + 1)
        self.counts = np.bincount(self.of_row)
        self.weights = self.counts * 1.0 if actuals.weight is None else sums_at(self.of_row, actuals.weight, len(self))

    def __len__(self) -> int:
        return len(self.codes)

    @lazy
    def positions(self) -> list[Ints]:
        """Those of each group's rows."""
        return list(group_positions(self.of_row).values())

    @lazy
    def live_counts(self) -> Ints:
        """How many of each group's rows carry weight."""
        live = self.actuals.live
        return self.counts if live is None else np.bincount(self.of_row[live], minlength=len(self))

    def totals(self, values: Floats) -> Floats:
        """The weighted sums of one value for each row."""
        return sums_at(self.of_row, self.actuals.weighted(values), len(self))

    def means(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.totals(values) / self.weights

    def sums(self, sample: Sample, terms: Iterable[Term], means: Floats | None = None) -> dict[Term, Floats]:
        """Each term's weighted sums. Centred terms need the `means` of the predictions."""
        sums = {term: np.zeros(len(self)) for term in terms}
        for span in spans(len(sample)):
            codes, centre = self.of_row[span].astype(np.intp), None
            if means is not None:
                # Each row is centred on its group, or a group far from the others would lose the digits of its spread.
                actuals = _knowing(replace(sample.actuals), None, None, self._survey_of_actuals[2][codes])
                centre = _knowing(replace(sample, actuals=actuals), None, None, means[codes])
            batch = Batch(sample, span, centre)
            for term, totals in sums.items():
                np.add.at(totals, codes, batch.weighted(term))
        return sums

    def values(self, sample: Sample, metrics: Sequence[Metric]) -> dict[Metric, Floats]:
        """What `value_of` gives on each group's rows alone: NaN where a metric is undefined."""
        with np.errstate(all="ignore"):
            survey = self._survey(sample.predicted)
            possible = [metric for metric in metrics if self._is_possible(sample, metric, survey)]
            terms = {absolute, *(term for metric in possible if metric.combine for term in metric.terms)}
            totals = self.sums(sample, terms, survey[2])
            every = replace(sample, actuals=_knowing(replace(sample.actuals), *self._survey_of_actuals))
            sums = Sums(every, self.counts, {**totals, one: self.weights})
            values = {metric: self._values(sample, metric, sums, survey) for metric in possible}
        return {metric: values.get(metric, np.full(len(self), np.nan)) for metric in metrics}

    def _is_possible(self, sample: Sample, metric: Metric, survey: Floats) -> bool:
        """The terms of a metric that no group has may not even be computable, as without any ranges."""
        return not any(condition(sample) for condition in metric.domain) or bool(
            self._in_domain(sample, metric, survey).any()
        )

    def _values(self, sample: Sample, metric: Metric, sums: Sums, survey: Floats) -> Floats:
        is_plain, values = np.zeros(len(self), np.bool_), np.full(len(self), np.nan)
        if metric.combine is not None:
            values = np.array(metric.combine(sums), np.float64)
            is_plain = np.all([self._is_plain(term, sums) for term in metric.terms], axis=0)
        elif metric.median_of and len(self) > MOST_GROUPS_IN_TURN and sample.actuals.weight is None:
            terms = metric.median_of(Batch(sample, slice(None)))
            values, is_plain = self._medians(terms), np.isfinite(self.totals(terms))
        is_defined = self._in_domain(sample, metric, survey, is_plain, np.isfinite(values))
        for group in np.flatnonzero(is_defined & ~is_plain).tolist():
            values[group] = value_of(sample.take(self.positions[group]), metric)
        return np.where(is_defined & np.isfinite(values), values + 0.0, np.nan)

    def _is_plain(self, term: Term, sums: Sums) -> Bools:
        """Whether each sum lies well within the range of 64-bit numbers."""
        vanished = (sums[term] == 0) & (sums[absolute] == 0 if term is squared else True)
        is_large = np.abs(sums[term] / np.maximum(self.weights, 1)) > SMALLEST_PLAIN_MEAN
        return np.asarray(np.isfinite(sums[term]) & (is_large | vanished))

    def _medians(self, values: Floats) -> Floats:
        ascending = values[abandon_on_cancel(lambda: np.lexsort((values, self.of_row)))]
        starts = np.cumsum(self.counts) - self.counts
        return np.asarray(ascending[starts + (self.counts - 1) // 2] / 2 + ascending[starts + self.counts // 2] / 2)

    def _in_domain(self, sample: Sample, metric: Metric, survey: Floats, *marks: Bools) -> Bools:
        """A domain turns on signs, constancy and the number of rows, so one of many groups speaks for those like it."""
        is_defined = self.weights > 0
        if not metric.domain:
            return is_defined
        kinds = np.arange(len(self))
        if len(self) > MOST_GROUPS_IN_TURN:
            kinds = np.minimum(self.counts, (sample.predictors or 0) + 2)
            traits = [is_defined, *marks]
            for low, high, mean in (self._survey_of_actuals, survey):
                traits += [low == high, low > -1, low >= 0, low > 0, high > 0, mean > 0, mean == 0]
            for trait in traits:
                kinds = 2 * kinds + trait
            if metric.tier == "request":  # these may ask which side of zero the typical prediction is on
                kinds = np.where((survey[0] <= 0) & (survey[1] > 0), -1 - np.arange(len(self)), kinds)
        _, examples, kinds = np.unique(kinds, return_index=True, return_inverse=True)

        def applies(group: int) -> bool:
            part = sample.take(self.positions[group] if len(examples) > 30 else self.of_row == group)
            return bool(is_defined[group]) and not any(condition(part) for condition in metric.domain)

        return np.asarray(np.array(list(map(applies, examples.tolist())))[kinds])

    @lazy
    def _survey_of_actuals(self) -> Floats:
        return self._survey(self.actuals.values)

    def _survey(self, values: Floats) -> Floats:
        """Each group's lowest, highest and mean value, in the rows that carry weight."""
        low, high, live = np.full(len(self), np.inf), np.full(len(self), -np.inf), self.actuals.live
        for span in spans(len(values)):
            counted = slice(None) if live is None else live[span]
            np.minimum.at(low, self.of_row[span][counted], values[span][counted])
            np.maximum.at(high, self.of_row[span][counted], values[span][counted])
        return np.array([low, high, np.where(low == high, low, self.means(values))])


def _knowing(column: Column, low: Any, high: Any, mean: Any) -> Column:
    """The column, spared the pass that finds its extremes and mean."""
    vars(column)["_surveyed"] = low, high, mean
    return column
