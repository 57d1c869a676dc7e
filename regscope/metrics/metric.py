"""What a metric knows about itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from regscope.base import formatting
from regscope.base.arrays import Bools, Floats, Ints
from regscope.metrics.range_rows import range_name
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Sums, Term

Condition = Callable[[Sample], str | None]

LARGE_NUMBERS = ((1e9, "B"), (1e6, "M"))  # from ten million, as eleven digits mean no more than four
LISTED_ROWS = 20  # how many influential rows are shown, each with an exact value


@dataclass(frozen=True)
class Score:
    """A value, or the reason why there is none."""

    value: float | None
    reason: str = ""


Scores = dict[str, Score]


@dataclass(frozen=True, eq=False)
class Metric:
    key: str
    label: str
    title: str
    formula: str
    # One plain sentence; `explain` lists the fields that it may use.
    sentence: str
    advice: str
    direction: Literal["low", "high", "zero"] = "low"
    centre: float = 0.0  # the best value of a metric whose direction is "zero"
    # "score" is for R² and its kin, whose changes are told in points.
    unit: Literal["actual", "squared", "share", "score", "other"] = "actual"
    # Bounds beyond those that the direction implies, which are 0 for an error and 1 for a score.
    limits: tuple[float, float] = (-math.inf, math.inf)
    tier: Literal["default", "extra", "request", "range"] = "extra"  # the last two are computed only when chosen
    # Each condition gives the reason why the metric is undefined, or None.
    domain: tuple[Condition, ...] = ()
    # Either a formula over the sums of `terms`, or a function of the whole sample.
    terms: tuple[Term, ...] = ()
    combine: Callable[[Sums], Any] | None = None
    direct: Callable[[Sample], float] | None = None
    # Set where the model with the lower sum of this term is always the better one.
    loss: Term | None = None
    loss_at_equal_predictors: Term | None = None  # a loss only between models with as many predictors
    sweep_loss: Term | None = None  # where there is no loss: a model that is lower on this in every row is ahead
    median_of: Term | None = None  # set by `medians.median_of`, and gives Woodruff's interval
    reads_extremes: bool = False  # `combine` reads the range of the actuals, which no sum follows
    # Quicker ways than scoring afresh. The first gives the value without each row, and marks the few rows where that
    # cannot be trusted. The second gives the value without each group, from the rows' codes and the number of groups.
    without_rows: Callable[[Sample], tuple[Floats, Bools]] | None = None
    without_groups: Callable[[Sample, Ints, int], Floats] | None = None
    # By default, the delta method for `combine` and half-samples for `direct`. "share" adds the binomial bound.
    # "jackknife" leaves out groups, and "row_jackknife" single rows instead once the sample is large.
    interval: Literal["default", "share", "jackknife", "row_jackknife", "none"] = "default"
    parameters: tuple[str, ...] = ()  # the fields of Parameters that it reads

    @property
    def perfect(self) -> float:
        return 1.0 if self.direction == "high" else self.centre

    @property
    def is_signed(self) -> bool:
        return self.direction == "zero" and not self.centre

    def distance(self, value: float) -> float:
        """From a perfect value."""
        return abs(value - self.perfect)

    def badness(self, value: Any) -> Any:
        """Lower is better, whatever the direction."""
        if self.direction == "zero":
            return abs(value - self.centre)
        return -value if self.direction == "high" else value

    def show(self, value: float | None, digits: int = 4) -> str:
        if self.unit == "share" and value is not None and not math.isnan(value):
            text = formatting.number(value * 100, digits - 1, signed=self.is_signed)
            # Nearly all must not read as all.
            return formatting.percent(value) if value < 1 and text.startswith("100") else f"{text}%"
        if self.unit == "score" and value is not None and 0.9995 <= value < 1 - 1e-12:
            # Keep enough digits that an imperfect score never reads as 1.
            digits = 1 - math.floor(math.log10(1 - value))
        elif self.unit == "score" and value is not None and abs(value) < 1:
            return f"{round(value, 3) + 0.0:.3f}".replace("-", formatting.MINUS)
        for size, letter in LARGE_NUMBERS:
            if value is not None and size <= abs(value) < 1e12 and abs(value) >= 1e7:
                return formatting.number(value / size, digits, signed=self.is_signed) + letter
        return formatting.number(value, digits, signed=self.is_signed)

    def change(self, before: Any, after: Any) -> Any:
        """Relative change, which no rescaling alters; for a score, the difference. NaN where there is none."""
        if before is None or after is None:
            return math.nan
        if self.unit == "score":
            return after - before
        with np.errstate(over="ignore"):
            return (after - before) / abs(before) if before else after * math.nan

    def show_change(self, before: float | None, after: float | None) -> str:
        change = self.change(before, after)
        # A ratio to a value that should be zero says nothing.
        if math.isnan(change) or self.direction == "zero":
            return ""
        if abs(change) < 1e-9:
            return "no change"
        if self.unit == "score":
            return f"{formatting.brief(change * 100, 2, signed=True)} pts"
        return f"×{formatting.brief(1 + change)}" if change >= 9 else formatting.percent(change, signed=True)

    @property
    def name(self) -> str:
        """The label as it stands within a sentence."""
        proper = self.label.startswith(("Adj.", "Spearman", "Huber", "Tweedie", "Poisson", "Gini"))
        return self.label if proper or not self.label[1:].islower() or "²" in self.label else self.label.lower()

    @property
    def best(self) -> str:
        return {"low": "lowest", "high": "highest", "zero": "best" if self.centre else "smallest"}[self.direction]

    def explain(self, sample: Sample, value: float) -> str:
        """The metric's sentence with the user's numbers in it."""
        low, high = sample.actuals.extremes
        name, parameters = sample.actuals.name, sample.parameters
        tolerance = parameters.tolerance
        return self.sentence.format(
            value=self.show(value, 3),
            size=formatting.brief(abs(value)),
            percent=formatting.percent(abs(value)),
            actual=name,
            of_range=f", {formatting.percent(value / (high - low))} of the range of {name}" if high > low else "",
            factor=formatting.brief(math.exp(min(value, 700))),
            leaning="too low" if value > 0 else "too high" if value < 0 else "off",
            less_or_more="less" if value >= 0 else "more",
            higher_or_lower="higher" if value >= 0 else "lower",
            predictors=formatting.counted(sample.predictors or 0, "predictor"),
            tolerance=formatting.percent(tolerance) if parameters.tolerance_is_share else formatting.brief(tolerance),
            parameters=parameters,
            total=formatting.brief(value * sample.actuals.total_weight, 4),
            range=range_name(sample.ranges.shared.levels[0]) if sample.ranges and sample.ranges.shared.levels else "",
        )
