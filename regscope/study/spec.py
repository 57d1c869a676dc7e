"""Everything that decides a review. Plain values: importing this does not load numpy."""

import math
from dataclasses import dataclass, field

from regscope.analysis.settings import DEFAULT_CUTOFF, WhatIf
from regscope.data.source import Inputs, Roles
from regscope.errors import InputError
from regscope.fits.settings import Fitting
from regscope.metrics.parameters import Parameters

PROJECT_SUFFIX = ".regscope"


@dataclass(frozen=True)
class Exclusion:
    rows: tuple[int, ...]  # row numbers in the main file
    reason: str = ""


@dataclass(frozen=True)
class Spec:
    inputs: Inputs
    roles: Roles = field(default_factory=Roles)
    fitting: Fitting = field(default_factory=Fitting)
    what_if: WhatIf = field(default_factory=WhatIf)
    parameters: Parameters = field(default_factory=Parameters)
    metric: str = "rmse"
    also: tuple[str, ...] = ()
    predictors: tuple[tuple[str, int], ...] = ()  # model and count; the model "" stands for all
    requirements: tuple[str, ...] = ()
    by: str = ""
    cutoff: float = DEFAULT_CUTOFF
    independent: bool = False  # do not allow for dependence between neighbouring rows
    sweep_down: bool = False
    corrections: tuple[tuple[str, str], ...] = ()  # model and kind, as in `analysis.corrections`
    exclusions: tuple[Exclusion, ...] = ()
    notes: str = ""

    def __post_init__(self) -> None:
        if not 0 < self.cutoff < math.inf:
            raise InputError("The cut-off for outliers must be above 0.")
        if any(count < 0 for _, count in self.predictors):
            raise InputError("A predictor count cannot be negative.")
