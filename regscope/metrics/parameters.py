"""The settings of the on-request metrics."""

import math
from dataclasses import dataclass

from regscope.errors import InputError


@dataclass(frozen=True)
class Parameters:
    quantile: float = 0.5
    huber_delta: float = 1.0
    tweedie_power: float = 1.5
    tolerance: float = 0.1
    tolerance_is_share: bool = True  # a share of the actual, or else an amount in its unit
    season: int = 1

    def __post_init__(self) -> None:
        if not 0 < self.quantile < 1:
            raise InputError("The quantile of the pinball loss must lie between 0 and 1.")
        if not 0 < self.huber_delta < math.inf:
            raise InputError("The delta of the Huber loss must be a finite number above 0.")
        if not (self.tweedie_power == 0 or 1 <= self.tweedie_power < math.inf):
            raise InputError("The Tweedie power must be 0, or 1 or more.")
        if not 0 <= self.tolerance < math.inf:
            raise InputError("The tolerance must be a finite number, 0 or more.")
        if self.season < 1:
            raise InputError("The season of MASE must be 1 row or more.")
