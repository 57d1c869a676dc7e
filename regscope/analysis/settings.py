"""What the user sets about the analysis. Plain values: importing this does not load numpy."""

import math
from dataclasses import dataclass

from regscope.errors import InputError

DEFAULT_CUTOFF = 3.5
DEFAULT_DEVIATIONS = 2.5
DEFAULT_FACTOR = 3.0


@dataclass(frozen=True)
class WhatIf:
    """The outlier scenarios. Without a shift or a factor, actuals move by `deviations` standard deviations."""

    deviations: float = DEFAULT_DEVIATIONS
    shift: float | None = None
    factor: float | None = None
    every: int = 15
    refit: bool = False

    def __post_init__(self) -> None:
        if self.shift is not None and self.factor is not None:
            raise InputError("Outliers are made by a shift or by a factor, not by both.")
        if not 0 <= self.deviations < math.inf or not 0 <= (self.shift or 0) < math.inf:
            raise InputError("The shift must be a finite number, 0 or more. It is applied both up and down.")
        if self.factor is not None and not 1 <= self.factor < math.inf:
            raise InputError("The factor must be 1 or more. Actuals are both multiplied and divided by it.")
        if self.every < 1:
            raise InputError("Outliers are put on every k-th row, so k must be 1 or more.")
