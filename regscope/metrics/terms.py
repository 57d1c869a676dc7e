"""Per-row terms and their weighted sums.

Most metrics are a formula over a few such sums. They therefore share one pass over the rows, and the same formula
gives the value without a row, or its change per group of rows, when it is handed arrays of sums.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.arrays import Floats, Ints, blocks
from regscope.lazy import lazy
from regscope.metrics.sample import Sample


class Block:
    """A few rows of a sample. Terms are centred on the means of `centre`."""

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


Term = Callable[[Block], Floats]


def one(block: Block) -> Floats:
    return np.ones(len(block.actual))


def error(block: Block) -> Floats:
    return block.error


def absolute(block: Block) -> Floats:
    return block.absolute


def squared(block: Block) -> Floats:
    return np.square(block.error)


def actual_centred(block: Block) -> Floats:
    return block.actual_centred


def actual_squares(block: Block) -> Floats:
    return np.square(block.actual_centred)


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


def sum_terms(sample: Sample, terms: Iterable[Term]) -> Sums:
    """One pass over the rows. The sum of `one`, the total weight, is always included."""
    partial: dict[Term, list[Any]] = {term: [] for term in terms if term is not one}
    if partial:
        for span in blocks(len(sample)):
            block = Block(sample, span)
            for term, parts in partial.items():
                parts.append(block.weighted(term).sum())
    totals = {term: np.sum(parts) for term, parts in partial.items()}
    return Sums(sample, len(sample), {**totals, one: np.float64(sample.actuals.total_weight)})
