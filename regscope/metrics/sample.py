"""The rows that a metric is computed on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from regscope.arrays import Bools, Floats, Ints, blocks
from regscope.lazy import lazy
from regscope.metrics.parameters import Parameters
from regscope.quantiles import quantiles

Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True, eq=False)
class Actuals:
    """What every model is scored against."""

    name: str
    values: Floats
    rows: Ints
    weight: Floats | None = None
    sequence: Ints | None = None  # rises along the order column
    clusters: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    @lazy
    def total_weight(self) -> float:
        return float(len(self) if self.weight is None else self.weight.sum())

    @lazy
    def live(self) -> Bools | None:
        """The rows that carry weight, or None when all do."""
        return None if self.weight is None or self.weight.all() else self.weight > 0

    @lazy
    def extremes(self) -> tuple[float, float]:
        return self.extremes_of(self.values)

    @lazy
    def mean(self) -> float:
        low, high = self.extremes
        return low if low == high else self.mean_of(self.values)

    @lazy
    def deviation(self) -> float:
        """The population standard deviation."""
        squares = sum(self.weighted(np.square(self.values[span] - self.mean), span).sum() for span in blocks(len(self)))
        return float(np.sqrt(squares / self.total_weight))

    def extremes_of(self, values: Floats) -> tuple[float, float]:
        counted = values if self.live is None else values[self.live]
        return float(counted.min()), float(counted.max())

    def mean_of(self, values: Floats) -> float:
        return float(self.weighted(values).sum() / self.total_weight)

    def weighted(self, values: Floats, span: slice | Ints = slice(None)) -> Floats:
        """`values` times the weights of the rows in `span`. A row of no weight gives 0, whatever its value."""
        if self.weight is None:
            return values
        if self.live is None:
            return values * self.weight[span]
        return np.where(self.live[span], values, 0.0) * self.weight[span]

    def take(self, chosen: Bools | Ints) -> Actuals:
        def part(array: Array | None) -> Any:
            return None if array is None else array[chosen]

        parts = (part(self.weight), part(self.sequence), part(self.clusters))
        return Actuals(self.name, self.values[chosen], self.rows[chosen], *parts)

    def positions(self, rows: Ints) -> Ints:
        """Where the given row numbers are. Those that are not here are left out."""
        return positions_in(self.rows, rows)


@dataclass(frozen=True, eq=False)
class Sample:
    """One model's predictions beside the actuals."""

    actuals: Actuals
    name: str
    predicted: Floats
    predictors: int | None = None
    parameters: Parameters = field(default_factory=Parameters)

    def __len__(self) -> int:
        return len(self.predicted)

    def errors(self, span: slice | Ints = slice(None)) -> Floats:
        return self.actuals.values[span] - self.predicted[span]

    def absolute_errors(self, span: slice | Ints = slice(None)) -> Floats:
        errors = self.errors(span)
        return np.abs(errors, out=errors)

    def error_quantiles(self, levels: list[float] | Floats) -> Floats:
        """Quantiles of the absolute errors."""
        return quantiles(self.absolute_errors, len(self), self.actuals.weight, levels)

    @lazy
    def median_absolute_error(self) -> float:
        return float(self.error_quantiles([0.5])[0])

    @lazy
    def extremes(self) -> tuple[float, float]:
        return self.actuals.extremes_of(self.predicted)

    @lazy
    def mean(self) -> float:
        return self.actuals.mean_of(self.predicted)

    def take(self, chosen: Bools | Ints, actuals: Actuals | None = None) -> Sample:
        """Some of the rows. Pass their `actuals` to share them among models."""
        actuals = self.actuals.take(chosen) if actuals is None else actuals
        return replace(self, actuals=actuals, predicted=self.predicted[chosen])

    def without(self, positions: Ints) -> Sample:
        return self.take(all_but(positions, len(self)))


def all_but(positions: Ints, count: int) -> Bools:
    kept = np.ones(count, dtype=np.bool_)
    kept[positions] = False
    return kept


def positions_in(ascending: Ints, rows: Ints) -> Ints:
    """The positions of those `rows` that `ascending` holds."""
    if not len(ascending):
        return np.empty(0, dtype=np.int64)
    wanted = rows.astype(ascending.dtype, copy=False)
    found = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return np.asarray(found[ascending[found] == wanted])
