"""Per-row terms and their weighted sums.

Most metrics are a formula over a few such sums. They therefore share one pass over the rows, and the same formula
gives the value without a row, or its change per group of rows, when it is handed arrays of sums.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.base.arrays import BLOCK_ROWS, Bools, Floats, Ints
from regscope.base.lazy import lazy
from regscope.base.parallel import for_spans, spans
from regscope.base.quantiles import Sieve
from regscope.metrics.sample import Sample

MOST_RUNS = 2_048
# Subtracting a row that holds this much of a sum would lose the digits of what is left.
DOMINANT_SHARE = 0.4


class Batch:
    """A few rows of a sample. Terms are centred as those of `centre` are."""

    def __init__(self, sample: Sample, span: slice | Ints, centre: Sample | None = None) -> None:
        self.sample = sample
        self.span = span
        self.centre = sample if centre is None else centre
        self.actual = sample.actuals.values[span]
        self.predicted = sample.predicted[span]

    @lazy
    def error(self) -> Floats:
        return self.actual - self.predicted

    @lazy
    def absolute(self) -> Floats:
        return np.abs(self.error)

    @lazy
    def actual_centred(self) -> Floats:
        return self.actual - self.centre.actuals.mean

    @lazy
    def predicted_centred(self) -> Floats:
        return self.predicted - self.centre.mean

    def weighted(self, term: "Term") -> Floats:
        return self.sample.actuals.weighted(term(self), self.span)


# A term reads its own rows, the parameters and the centre, and nothing else: `revision` relies on that.
Term = Callable[[Batch], Floats]


def one(batch: Batch) -> Floats:
    return np.ones(len(batch.actual))


def actual_value(batch: Batch) -> Floats:
    return batch.actual


def predicted_value(batch: Batch) -> Floats:
    return batch.predicted


def error(batch: Batch) -> Floats:
    return batch.error


def absolute(batch: Batch) -> Floats:
    return batch.absolute


def squared(batch: Batch) -> Floats:
    return np.square(batch.error)


def actual_centred(batch: Batch) -> Floats:
    return batch.actual_centred


def actual_squares(batch: Batch) -> Floats:
    return np.square(batch.actual_centred)


@dataclass(frozen=True)
class Sums:
    """Weighted sums of terms: each a number, or an array with one entry per variation of the sample."""

    sample: Sample
    count: Any
    totals: Mapping[Term, Any]

    def __getitem__(self, term: Term) -> Any:
        return self.totals[term]

    def mean(self, term: Term) -> Any:
        return self[term] / self[one]

    def covariation(self, products: Term, first: Term, second: Term) -> Any:
        """A sum of products about the exact means. The terms are centred already, so little cancels."""
        return self[products] - self[first] * self.mean(second)

    @property
    def actual_variation(self) -> Any:
        return self.covariation(actual_squares, actual_centred, actual_centred)


def run_length(rows: int) -> int:
    return max(1, math.ceil(rows / MOST_RUNS))


def run_sums(sample: Sample, terms: Iterable[Term], sieve: Sieve | None = None) -> dict[Term, Floats]:
    """Each term's weighted sum in each run of neighbouring rows.

    The sample keeps them, so that scores, intervals and influence share one pass. A `sieve` for the absolute errors
    shares it too.
    """
    wanted, length, known = set(terms), run_length(len(sample)), sample.known.sums
    fresh = {term: np.empty(math.ceil(len(sample) / length)) for term in wanted if term not in known}

    def add_up(span: slice) -> None:
        batch = Batch(sample, span)
        for term, sums in fresh.items():
            sums[span.start // length : math.ceil(span.stop / length)] = sums_of_runs(batch.weighted(term), length)
        if sieve is not None:
            sieve.add(span, batch.absolute)

    if fresh or sieve is not None:
        for_spans(add_up, len(sample), math.ceil(BLOCK_ROWS / length) * length)
        known.update(fresh)
    return {term: known[term] for term in wanted}


def sums_of_runs(values: Floats | Bools, length: int) -> Floats:
    """The last run may be shorter. This is about twice as quick as `np.add.reduceat`."""
    whole = len(values) - len(values) % length
    sums = np.einsum("ij->i", values[:whole].reshape(-1, length), dtype=np.float64)
    return np.asarray(sums if whole == len(values) else np.append(sums, values[whole:].sum()))


def code_sums(
    sample: Sample, terms: Iterable[Term], codes_of: Callable[[slice], Ints], count: int
) -> dict[Term, Floats]:
    """Each term's weighted sum over the rows of each code."""
    sums = {term: np.zeros(count) for term in terms}
    for span in spans(len(sample)):
        batch, codes = Batch(sample, span), codes_of(span)
        # A cluster's rows often stand together, and summing stretches is several times quicker than adding each row.
        is_new = codes[1:] != codes[:-1]
        starts = np.append(0, np.flatnonzero(is_new) + 1) if 16 * np.count_nonzero(is_new) < len(codes) else None
        places = (codes if starts is None else codes[starts]).astype(np.intp, copy=False)
        for term, totals in sums.items():
            values = batch.weighted(term)
            np.add.at(totals, places, values if starts is None else np.add.reduceat(values, starts))
    return sums


def sum_terms(sample: Sample, terms: Iterable[Term], sieve: Sieve | None = None) -> Sums:
    """The sum of `one`, the total weight, is always included."""
    totals = {term: runs.sum() for term, runs in run_sums(sample, set(terms) - {one}, sieve=sieve).items()}
    return Sums(sample, len(sample), {**totals, one: np.float64(sample.actuals.total_weight)})
