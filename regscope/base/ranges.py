"""What a model says of its own uncertainty. The data layer finds it, and the metrics score it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from regscope.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Given:
    """One column, with a value for each observation of the whole dataset and NaN for a gap."""

    name: str
    values: Floats


@dataclass(frozen=True, eq=False)
class ModelRanges:
    """As the file gives them: nothing is derived, swapped or clipped."""

    # By level in percent, or None where that is not known.
    bounds: Mapping[float | None, tuple[Given, Given]] = field(default_factory=dict)
    # By level from 0 to 1. The model's own column stands at 0.5 if it is named as the median.
    quantiles: Mapping[float, Given] = field(default_factory=dict)
    sd: Given | None = None
    draws: Floats | None = None  # a row for each observation, ascending, with any gaps last
