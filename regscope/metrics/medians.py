"""The weighted median of any per-row term, as a metric."""

from functools import partial
from typing import Any

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.base.parallel import spans
from regscope.base.quantiles import Bracket, bracket
from regscope.metrics.sample import Sample
from regscope.metrics.terms import DOMINANT_SHARE, Batch, Term, absolute


def median_of(term: Term) -> dict[str, Any]:
    """The fields of a metric that is the median of `term`."""
    return {"median_of": term, "direct": partial(_median, term), "without_rows": partial(_without_rows, term)}


def term_bracket(term: Term, sample: Sample, lowest: float, highest: float) -> Bracket:
    """The term's values between these two quantiles. The sample keeps those of the absolute errors."""
    if term is absolute:
        return sample.error_bracket(lowest, highest)
    return bracket(lambda span: term(Batch(sample, span)), len(sample), sample.actuals.weight, lowest, highest)


def _median(term: Term, sample: Sample) -> float:
    return sample.median_absolute_error if term is absolute else term_bracket(term, sample, 0.5, 0.5).median


def _without_rows(term: Term, sample: Sample) -> tuple[Floats, Bools]:
    """Without a row, the median moves by half of that row's weight, away from the side on which the row lies."""
    weight, total = sample.actuals.weight, sample.actuals.total_weight
    reach = (1 if weight is None else float(weight.max())) / total / 2
    middle = term_bracket(term, sample, 0.5 - reach, 0.5 + reach)
    medians = np.zeros(len(sample))
    for span in spans(len(sample)):
        values, lost = term(Batch(sample, span)), 1 if weight is None else weight[span]
        for find in (middle.reaching, middle.passing):
            lower = find((total - lost) / 2)
            medians[span] += np.where(values > lower, lower, find((total + lost) / 2)) / 2
    return medians, np.zeros(len(sample), np.bool_) if weight is None else weight > DOMINANT_SHARE * total
