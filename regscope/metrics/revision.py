"""Scores of a large sample in which a few rows are dropped or moved, found from those rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import for_spans
from regscope.base.quantiles import MOST_ROWS_SORTED, Bracket
from regscope.metrics.families.agreement import ADJUSTED_R2
from regscope.metrics.families.relative import PERCENT_BIAS, WAPE
from regscope.metrics.families.scaled import MASE
from regscope.metrics.families.sizes import MEDAE
from regscope.metrics.metric import Metric, Score, Scores
from regscope.metrics.sample import Actuals, Known, Sample
from regscope.metrics.scoring import score
from regscope.metrics.terms import Batch, Sums, Term, absolute, actual_centred, error, one, sum_terms

# Beyond this, scoring afresh costs no more.
LARGEST_SHARE_CHANGED = 0.2
# Subtracting more of a sum than this would lose digits of what is left.
LARGEST_SHARE_SUBTRACTED = 0.9


@dataclass(eq=False)
class _Part:
    """The rows that are revised, as they were, and what the sample is without them."""

    positions: Ints
    rows: Sample
    sums: dict[Term, float] = field(default_factory=dict)
    middle_of_others: Bracket | None = None


# The last one of each sample: both scenarios move the same rows, and so does every step of the size slider.
_PARTS: WeakKeyDictionary[Known, _Part] = WeakKeyDictionary()


class Revision:
    """The rows at `positions` get the actuals `moved`, or are dropped where that is None.

    `afresh` gives a model's sample as revised. It is called only where the shortcut does not serve.
    """

    def __init__(
        self, actuals: Actuals, positions: Ints, moved: Floats | None, afresh: Callable[[Sample], Sample]
    ) -> None:
        self._positions, self._afresh = positions, afresh
        worthwhile = len(actuals) > MOST_ROWS_SORTED and 0 < len(positions) <= LARGEST_SHARE_CHANGED * len(actuals)
        self._old = self._new = actuals.take(positions) if worthwhile else None
        if self._old is not None:  # dropped rows are replaced by no rows
            self._new = self._old.take(slice(0)) if moved is None else replace(self._old, values=moved)

    def score(self, sample: Sample, metrics: Sequence[Metric]) -> Scores:
        scores: Scores = {}
        if self._old is not None and self._new is not None:
            with np.errstate(all="ignore"):
                part = _PARTS.get(sample.known)
                if part is None or not np.array_equal(part.positions, self._positions):
                    part = _PARTS[sample.known] = _Part(self._positions, sample.take(self._positions, self._old))
                new = part.rows.take(slice(len(self._new)), self._new)
                scores = _shortcut(sample, part, new, [metric for metric in metrics if _is_revisable(metric)])
        if rest := [metric for metric in metrics if metric.key not in scores]:
            scores |= score(self._afresh(sample), rest)
        return {metric.key: scores[metric.key] for metric in metrics}


def _shortcut(sample: Sample, part: _Part, new: Sample, metrics: Sequence[Metric]) -> Scores:
    """The scores that follow from the sample's sums and its middle errors. The others are left out."""
    old, lost, before = part.rows, part.sums, score(sample, metrics)
    defined = [metric for metric in metrics if before[metric.key].value is not None]
    terms = {one, absolute, *(term for metric in defined for term in metric.terms)}
    whole = sum_terms(sample, terms)
    lost.update(_sums(old, terms - set(lost), sample))
    gained = _sums(new, terms, sample)
    totals = {term: whole[term] - lost[term] + gained[term] for term in terms}
    sums = Sums(sample, len(sample) - len(old) + len(new), totals)
    values = {}
    if all(lost[term] <= LARGEST_SHARE_SUBTRACTED * whole[term] for term in terms - {error, actual_centred}):
        # A row moved out of a metric's domain makes a sum infinite or NaN.
        values = {
            metric.key: metric.combine(sums)
            for metric in defined
            if metric.combine is not None and np.isfinite([totals[term] for term in metric.terms]).all()
        }
    if MEDAE in defined and sample.actuals.weight is None:
        if part.middle_of_others is None:
            reach = len(old) / len(sample) / 2
            part.middle_of_others = sample.error_bracket(0.5 - reach, 0.5 + reach).without(old.absolute_errors())
        middle = part.middle_of_others.joined_by(new.absolute_errors())
        if middle.covers(0.5, 0.5):
            values[MEDAE.key] = middle.median
    scores = {key: Score(float(value)) for key, value in values.items() if np.isfinite(value)}
    if ADJUSTED_R2 in metrics and sample.predictors is None:
        scores[ADJUSTED_R2.key] = before[ADJUSTED_R2.key]
    return scores


def _sums(rows: Sample, terms: set[Term], whole: Sample) -> dict[Term, float]:
    """Of some rows, with the terms centred as those of the whole are."""

    def add_up(span: slice) -> list[float]:
        batch = Batch(rows, span, whole)
        return [batch.weighted(term).sum() for term in terms]

    return dict(zip(terms, np.sum([[0.0] * len(terms), *for_spans(add_up, len(rows))], axis=0), strict=True))


def _is_revisable(metric: Metric) -> bool:
    """Others read the actuals' extremes, or may come back into their domain when a row goes."""
    return metric.tier == "default" or metric in (WAPE, PERCENT_BIAS, MASE)
