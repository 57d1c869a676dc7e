"""Whether a model predicts too high or too low overall, in words."""

from dataclasses import dataclass

from regscope.analysis.calibration import Calibration
from regscope.analysis.uncertainty.intervals import ESTIMATES
from regscope.base.formatting import brief, percent
from regscope.metrics.families.relative import PERCENT_BIAS
from regscope.metrics.families.sizes import MAE, MEAN_ERROR
from regscope.study.result import Result

LARGE_SHARE = 0.1
# A smaller share is large too where it makes up half of the average miss.
NOTABLE_SHARE = 0.03
SLIGHT_SHARE, SLIGHT_PART_OF_MAE = 0.01, 0.05


@dataclass(frozen=True)
class Lean:
    bias: float
    mae: float
    share: float | None  # of the actuals, without sign
    is_clear: bool

    @classmethod
    def of(cls, result: Result, model: str) -> "Lean | None":
        bias, mae, share = (result.scores[model][metric.key].value for metric in (MEAN_ERROR, MAE, PERCENT_BIAS))
        if bias is None or mae is None or result.cohort.models[model].in_sample:
            return None
        interval = result[ESTIMATES].interval(model, MEAN_ERROR)
        return cls(bias, mae, share and abs(share), interval is not None and not interval[0] <= 0 <= interval[1])

    @property
    def is_large(self) -> bool:
        share = self.share or 0
        return share >= LARGE_SHARE or (share >= NOTABLE_SHARE and abs(self.bias) >= self.mae / 2)

    @property
    def is_slight(self) -> bool:
        return (self.share or 0) < SLIGHT_SHARE and abs(self.bias) < SLIGHT_PART_OF_MAE * self.mae

    @property
    def way(self) -> str:
        return "too low" if self.bias > 0 else "too high"

    @property
    def of_actuals(self) -> str:
        return f", {percent(self.share)} of the actuals" if self.share else ""

    @property
    def words(self) -> str:
        return f"tends to predict {self.way}, by {brief(abs(self.bias))}{self.of_actuals}"

    def clause(self, calibration: Calibration) -> str:
        """To end a sentence about the size of the errors."""
        amount = f"({brief(abs(self.bias), 2)} {self.way}{self.of_actuals})"
        if self.is_clear and not self.is_slight:
            return f", and it {self.words}."
        if self.is_large:
            return f", with a large but uncertain bias {amount}."
        if calibration.is_tilted:
            return ". Its total is about right, but it errs one way at low predictions and the other way at high ones."
        if calibration.can_judge and calibration.bend >= LARGE_SHARE:
            return ". Its total is about right, but its errors follow a curve."
        if abs(self.bias) <= 1e-9 * self.mae:
            return ", with no bias."
        return f", with {'next to no' if self.is_clear else 'no clear'} bias."
