"""A model's range as a band around its predictions."""

from collections.abc import Callable

import numpy as np

from regscope.base.arrays import Floats
from regscope.figures.figure import Ribbon
from regscope.figures.theme import Ink
from regscope.metrics.range_rows import range_name
from regscope.metrics.sample import Sample


def ribbons(sample: Sample, ink: Ink, along: Callable[[Floats], tuple[Floats, Floats]], note: str = "") -> list[Ribbon]:
    """Of the level that is nearest to the chosen one. `along` turns a value for each row into a curve."""
    if sample.ranges is None or not (levels := sample.ranges.stated.levels):
        return []
    level = min(levels, key=lambda own: abs((own or np.inf) - sample.parameters.range_level))
    bounds = sample.ranges.bounds(level, sample.predicted, slice(None))
    (x, low), (_, high) = (along(np.where(np.isfinite(bounds).all(axis=0), end, np.nan)) for end in bounds)
    return [Ribbon(x, low, high, ink, f"{range_name(level).capitalize()}{note}")] if len(x) > 1 else []
