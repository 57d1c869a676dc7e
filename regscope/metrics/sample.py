"""The rows that a metric is computed on."""

from __future__ import annotations

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np

from regscope.base.arrays import BLOCK_ROWS, Array, Bools, Floats, Ints, locate
from regscope.base.lazy import lazy
from regscope.base.parallel import for_spans, spans
from regscope.base.progress import checkpoint
from regscope.base.quantiles import MOST_ROWS_SORTED, Bracket, bracket
from regscope.metrics.parameters import Parameters
from regscope.metrics.range_rows import RangeRows
from regscope.metrics.ranks import Numbers, below_less_above, places_of

# Where gaps are rarer than this, copying the stretches between them is twice as quick as applying a mask.
ROWS_PER_GAP = 5_000
# Where they are commoner than this, the processor cannot foresee them, and listing the rows is up to 7 times quicker.
ROWS_PER_GAP_TO_LIST = 10

_SORTING = threading.RLock()

Column = TypeVar("Column", "Actuals", "Sample")


class Surveyed(ABC):
    """A column whose extremes and mean are found together, on first use."""

    @abstractmethod
    def _survey(self) -> tuple[float, float, float]: ...

    @lazy
    def _surveyed(self) -> tuple[float, float, float]:
        return self._survey()

    @property
    def extremes(self) -> tuple[float, float]:
        return self._surveyed[:2]

    @property
    def mean(self) -> float:
        return self._surveyed[2]


@dataclass(frozen=True, eq=False)
class Scales:
    """How much each series usually changes. No filter, exclusion or scenario moves them."""

    measure: Callable[[], tuple[Floats, Floats]]  # the mean absolute and the mean squared change, on first use

    @lazy
    def inverses(self) -> Floats:
        """Of both. 0 for a series that has no scale."""
        scales = np.array(self.measure())
        return np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)


@dataclass(frozen=True, eq=False)
class Actuals(Surveyed):
    """What every model is scored against."""

    name: str
    values: Floats
    rows: Ints
    weight: Floats | None = None
    sequence: Ints | None = None  # rises along the order column
    clusters: Ints | None = None
    series: Ints | None = None
    scales: Scales | str = "no column gives the time of each row"  # or why there are none
    times: Ints | None = None  # where rows share a time, its place among the times
    seeds: Ints | None = None  # where each model was trained several times, which time

    def __len__(self) -> int:
        return len(self.values)

    @lazy
    def total_weight(self) -> float:
        return float(len(self) if self.weight is None else self.weight.sum())

    @lazy
    def live(self) -> Bools | None:
        """The rows that carry weight, or None when all do."""
        return None if self.weight is None or self.weight.all() else self.weight > 0

    def _survey(self) -> tuple[float, float, float]:
        return self.survey(self.values)

    @lazy
    def deviation(self) -> float:
        """The population standard deviation."""
        low, high = self.extremes
        # A power of two scales without rounding, and keeps the squares in range.
        unit = math.ldexp(0.5, math.frexp(high / 2 - low / 2)[1])
        with np.errstate(all="ignore"):
            squares = sum(
                self.weighted(np.square((self.values[span] - self.mean) / unit), span).sum()
                for span in spans(len(self))
            )
            return unit * float(np.sqrt(squares / self.total_weight))

    @lazy
    def places(self) -> Ints:
        """Among the distinct values."""
        return self._once("places", lambda: places_of(self.values))

    @lazy
    def ranks(self) -> Numbers:
        return self._once("ranks", lambda: self.ranked(self.places))

    def ranked(self, places: Ints) -> Numbers:
        """Mid-ranks whose mean is 0. With weights they lie within ±1."""
        return below_less_above(places, None if self.weight is None else self.weight / self.total_weight)

    def _once(self, name: str, compute: Callable[[], Array]) -> Array:
        """Every model shares the result, so those that ask meanwhile wait for it."""
        with _SORTING:
            if name not in vars(self):
                vars(self)[name] = compute()
        return cast(Array, vars(self)[name])

    @lazy
    def effective_rows(self) -> float:
        """How many rows of equal weight would tell as much."""
        return len(self) if self.weight is None else 1 / float(np.square(self.weight / self.total_weight).sum())

    def survey(self, values: Floats) -> tuple[float, float, float]:
        """The lowest, the highest and the mean of `values` in the rows that carry weight, from one pass."""

        def survey_block(span: slice) -> tuple[float, float, float]:
            counted = values[span] if self.live is None else values[span][self.live[span]]
            total = self.weighted(values[span], span).sum()
            return counted.min(initial=math.inf), counted.max(initial=-math.inf), total

        with np.errstate(all="ignore"):
            lows, highs, totals = np.reshape(for_spans(survey_block, len(values), 2 * BLOCK_ROWS), (-1, 3)).T
            low, high = float(lows.min(initial=math.inf)), float(highs.max(initial=-math.inf))
            return low, high, float(low if low == high else totals.sum() / self.total_weight)

    def extreme_rows(self, values: Floats) -> Bools:
        """Marks one row with the lowest of `values` and one with the highest, among those that carry weight."""
        counted = values if self.live is None else np.where(self.live, values, np.nan)
        return ~all_but(np.array([np.nanargmin(counted), np.nanargmax(counted)]), len(values))

    def mean_of(self, values: Floats) -> float:
        return float(self.weighted(values).sum() / self.total_weight)

    def weighted(self, values: Floats, span: slice | Ints = slice(None)) -> Floats:
        """`values` times the weights of the rows in `span`. A row of no weight gives 0, whatever its value."""
        if self.weight is None:
            return values
        if self.live is None:
            return values * self.weight[span]
        return np.where(self.live[span], values, 0.0) * self.weight[span]

    def take(self, chosen: Bools | Ints | slice) -> Actuals:
        def part(array: Array | None) -> Any:
            return None if array is None else array[chosen] if isinstance(chosen, slice) else subset(array, chosen)

        arrays = (self.values, self.rows, self.weight, self.sequence, self.clusters, self.series)
        values, rows, weight, sequence, clusters, series = map(part, arrays)
        more = self.scales, part(self.times), part(self.seeds)
        return _placed_as(self, Actuals(self.name, values, rows, weight, sequence, clusters, series, *more), chosen)

    def positions(self, rows: Ints) -> Ints:
        """Where the given row numbers are. Those that are not here are left out."""
        return positions_in(self.rows, rows)


@dataclass(eq=False)
class Known:
    """What passes over a sample have found so far."""

    sums: dict[Any, Floats] = field(default_factory=dict)  # by term, as `terms.run_sums` gives them
    brackets: dict[bool, Bracket] = field(default_factory=dict)  # of the errors, by whether they are signed
    median: float | None = None  # of the absolute errors
    largest: float | None = None  # likewise
    # By the key of a metric that has no formula. Its interval, the deciding rows and the influence all read this.
    without_each_row: dict[str, Floats] = field(default_factory=dict)
    persistence: dict[object, float] = field(default_factory=dict)  # of the errors, by grouping. Every metric shares it

    def keep(self, found: Bracket, signed: bool = False) -> None:
        """The last one serves again, as the median, its interval and the scenarios all lie close."""
        if len(found.ascending) <= max(MOST_ROWS_SORTED, found.count / 3):
            self.brackets[signed] = found
        if not signed and found.covers(0.5, 0.5):
            self.median = found.median


@dataclass(frozen=True, eq=False)
class Sample(Surveyed):
    """One model's predictions beside the actuals."""

    actuals: Actuals
    name: str
    predicted: Floats
    predictors: int | None = None
    parameters: Parameters = field(default_factory=Parameters)
    ranges: RangeRows | None = None

    def __len__(self) -> int:
        return len(self.predicted)

    def errors(self, span: slice | Ints = slice(None)) -> Floats:
        return self.actuals.values[span] - self.predicted[span]

    def absolute_errors(self, span: slice | Ints = slice(None)) -> Floats:
        errors = self.errors(span)
        return np.abs(errors, out=errors)

    @lazy
    def known(self) -> Known:
        return Known()

    @lazy
    def places(self) -> Ints:
        """Of the predictions, among the distinct ones."""
        return places_of(self.predicted)

    @lazy
    def ranks(self) -> Numbers:
        return self.actuals.ranked(self.places)

    def error_bracket(self, lowest: float, highest: float, signed: bool = False) -> Bracket:
        """Of the absolute errors, unless `signed`."""
        found = self.known.brackets.get(signed)
        if found is None or not found.covers(lowest, highest):
            read = self.errors if signed else self.absolute_errors
            found = bracket(read, len(self), self.actuals.weight, lowest, highest)
            self.known.keep(found, signed)
        return found

    def error_quantiles(self, levels: list[float] | Floats) -> Floats:
        """Quantiles of the absolute errors."""
        wanted = np.asarray(levels, dtype=np.float64)
        return self.error_bracket(wanted.min(), wanted.max()).at(wanted)

    @property
    def median_absolute_error(self) -> float:
        if self.known.median is None:
            self.known.median = self.error_bracket(0.5, 0.5).median
        return self.known.median

    @property
    def largest_error(self) -> float:
        if self.known.largest is None:
            live = self.actuals.live
            self.known.largest = max(
                float(self.absolute_errors(span).max(initial=0, where=True if live is None else live[span]))
                for span in spans(len(self))
            )
        return self.known.largest

    def _survey(self) -> tuple[float, float, float]:
        return self.actuals.survey(self.predicted)

    def take(self, chosen: Bools | Ints | slice, actuals: Actuals | None = None) -> Sample:
        """Some of the rows. Pass their `actuals` to share them among models."""
        actuals = self.actuals.take(chosen) if actuals is None else actuals
        predicted = self.predicted[chosen] if isinstance(chosen, slice) else subset(self.predicted, chosen)
        ranges = self.ranges and self.ranges.take(chosen, len(self))
        return _placed_as(self, replace(self, actuals=actuals, predicted=predicted, ranges=ranges), chosen)

    def against(self, actuals: Actuals) -> Sample:
        """The same predictions beside other actuals of the same rows and weights."""
        other = replace(self, actuals=actuals)
        vars(other).update({name: value for name, value in vars(self).items() if name in ("places", "ranks")})
        return other

    def as_benchmark(self, predicted: Floats, actuals: Actuals | None = None) -> Sample:
        """Other predictions, which have no predictors and no ranges, under the same parameters."""
        return replace(
            self, actuals=self.actuals if actuals is None else actuals, predicted=predicted, predictors=0, ranges=None
        )

    def without(self, positions: Ints) -> Sample:
        return self.take(all_but(positions, len(self)))


def _placed_as(whole: Column, part: Column, chosen: Bools | Ints | slice) -> Column:
    """Where the whole has been sorted, most of it needs no sort of its own. Some places then stay empty."""
    if "places" in vars(whole) and 2 * len(part) > len(whole):
        vars(part)["places"] = whole.places[chosen] if isinstance(chosen, slice) else subset(whole.places, chosen)
    return part


def subset(values: Array, chosen: Bools | Ints | None) -> Array:
    """All of them where `chosen` is None."""
    checkpoint()
    if chosen is None:
        return values
    if chosen.dtype == np.bool_:
        gaps = len(chosen) - np.count_nonzero(chosen)
        if gaps * ROWS_PER_GAP < len(chosen):
            edges = [-1, *np.flatnonzero(~chosen).tolist(), len(chosen)]
            return cast(Array, np.concatenate([values[gap + 1 : stop] for gap, stop in pairwise(edges)]))
        if gaps * ROWS_PER_GAP_TO_LIST > len(chosen):
            kept, filled = np.empty(len(chosen) - gaps, values.dtype), 0
            for span in spans(len(chosen)):
                own = np.flatnonzero(chosen[span])
                values[span].take(own, out=kept[filled : filled + len(own)], mode="clip")  # other modes copy twice
                filled += len(own)
            return cast(Array, kept)
    return cast(Array, values[chosen])


def all_but(positions: Ints, count: int) -> Bools:
    kept = np.ones(count, dtype=np.bool_)
    kept[positions] = False
    return kept


def positions_in(ascending: Ints, rows: Ints) -> Ints:
    """The positions of those `rows` that `ascending` holds."""
    places, found = locate(ascending, rows)
    return places[found]


def inverse(order: Ints) -> Ints:
    """At each of these distinct numbers, its position in `order`. Other entries are arbitrary."""
    positions = np.empty(int(order.max(initial=-1)) + 1, dtype=np.int32)
    for span in spans(len(order)):
        positions[order[span]] = np.arange(span.start, span.stop, dtype=np.int32)
    return positions
