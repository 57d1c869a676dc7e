"""A model's ranges at a sample's rows. Bounds, quantiles and a standard deviation each stand in for the others."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import cast

import numpy as np

from regscope.base.arrays import Array, Bools, Floats, Ints
from regscope.base.lazy import lazy
from regscope.base.ranges import Given, ModelRanges

Level = float | None  # in percent; None where it is not known
NORMAL_LEVELS = (50.0, 80.0, 95.0)


def ends_of(level: float) -> tuple[float, float]:
    """The quantiles that bound a central range."""
    return round(0.5 - level / 200, 8), round(0.5 + level / 200, 8)


def range_name(level: Level) -> str:
    return "range" if level is None else f"{level:g}% range"


@dataclass(frozen=True, eq=False)
class Stated:
    """All that follows from what one model gives."""

    given: ModelRanges

    @lazy
    def quantiles(self) -> dict[float, Given]:
        """Those that a column holds, ascending."""
        bounds = {level: pair for level, pair in self.given.bounds.items() if level is not None}
        found = {at: own for level, pair in bounds.items() for at, own in zip(ends_of(level), pair, strict=True)}
        return dict(sorted((found | {round(at, 8): own for at, own in self.given.quantiles.items()}).items()))

    @lazy
    def bounds(self) -> dict[Level, tuple[Given, Given]]:
        quantiles = self.quantiles
        pairs = {at: round(1 - at, 8) for at in quantiles if at < 0.5 and round(1 - at, 8) in quantiles}
        found: dict[Level, tuple[Given, Given]]
        found = {round(100 - 200 * low, 6): (quantiles[low], quantiles[high]) for low, high in pairs.items()}
        return found | {level and round(level, 6): pair for level, pair in self.given.bounds.items()}

    @lazy
    def sd(self) -> Floats | None:
        """A negative one is a gap."""
        sd = self.given.sd
        return None if sd is None else np.where(sd.values < 0, np.nan, sd.values)

    @property
    def levels(self) -> list[Level]:
        """Ascending, with an unknown one last."""
        return sorted({*self.bounds, *(() if self.sd is None else NORMAL_LEVELS)}, key=lambda level: level or 100)

    @property
    def quantile_levels(self) -> list[float]:
        normal = () if self.sd is None else (0.5, *(end for level in NORMAL_LEVELS for end in ends_of(level)))
        return sorted({*self.quantiles, *normal})

    def columns(self, quantiles: Iterable[float]) -> list[Floats]:
        """What these quantiles are read from."""
        found = (self.quantiles[at].values if at in self.quantiles else self.sd for at in quantiles)
        return list({id(values): values for values in found if values is not None}.values())


@dataclass(frozen=True, eq=False)
class Shared:
    """What the models that have ranges are compared on: the levels that all have, in the rows where all have them."""

    models: Mapping[str, Stated]
    wanted_level: float
    wanted_quantile: float

    @lazy
    def levels(self) -> list[Level]:
        """The one that the metrics use comes first."""
        every = {level for own in self.models.values() for level in own.levels}
        every |= {self.wanted_level}
        common = [
            level
            for level in every
            if all(level in own.bounds or (level and own.sd is not None) for own in self.models.values())
        ]
        return sorted(common, key=lambda level: (abs(level - self.wanted_level), -level) if level else (100, 0))

    @lazy
    def quantiles(self) -> list[float]:
        """A normal distribution has any quantile, so it takes those of the others."""
        listed = [set(own.quantiles) for own in self.models.values() if own.sd is None]
        return sorted(set.intersection(*listed or [set(own.quantile_levels) for own in self.models.values()]))

    @lazy
    def with_bounds(self) -> Bools | None:
        level = self.levels[0]
        pairs = (
            [own.sd] if level not in own.bounds else [end.values for end in own.bounds[level]]
            for own in self.models.values()
        )
        return _complete(values for pair in pairs for values in pair)

    @lazy
    def with_quantiles(self) -> Bools | None:
        return _complete(values for own in self.models.values() for values in own.columns(self.quantiles))

    @lazy
    def with_wanted_quantile(self) -> Bools | None:
        return _complete(values for own in self.models.values() for values in own.columns([self.wanted_quantile]))

    @lazy
    def with_sd(self) -> Bools | None:
        return _complete(own.sd for own in self.models.values())


def _complete(columns: Iterable[Floats | None]) -> Bools | None:
    """None where no row has a gap."""
    gaps = [~np.isnan(values) for values in columns if values is not None and np.isnan(values.min(initial=0))]
    return np.logical_and.reduce(gaps) if gaps else None


@dataclass(frozen=True, eq=False)
class RangeRows:
    """The columns stay whole, since most samples that are cut from a review never read them."""

    stated: Stated
    shared: Shared
    positions: Ints | None  # in the whole dataset; None for all of it

    def take(self, chosen: Bools | Ints | slice, count: int) -> RangeRows:
        positions = np.arange(count, dtype=np.int32) if self.positions is None else self.positions
        return replace(self, positions=positions[chosen])

    def read(self, values: Array, span: slice | Ints) -> Array:
        return cast(Array, values[span] if self.positions is None else values[self.positions[span]])

    def quantile(self, at: float, predicted: Floats, span: slice | Ints) -> Floats:
        """`predicted` is that of the rows in `span`."""
        stated = self.stated
        if at in stated.quantiles:
            return self.read(stated.quantiles[at].values, span)
        assert stated.sd is not None
        return predicted + NormalDist().inv_cdf(at) * self.read(stated.sd, span)

    def bounds(self, level: Level, predicted: Floats, span: slice | Ints) -> tuple[Floats, Floats]:
        if level in self.stated.bounds:
            low, high = (self.read(end.values, span) for end in self.stated.bounds[level])
        else:
            assert level is not None
            low, high = (self.quantile(at, predicted, span) for at in ends_of(level))
        return low, high
