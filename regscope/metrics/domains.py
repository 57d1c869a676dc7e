"""Conditions under which a metric is undefined. Each gives its reason, naming the rows, or None."""

from collections.abc import Callable

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.base.formatting import brief, counted, row_listing
from regscope.metrics.metric import Condition
from regscope.metrics.sample import Sample


def offence(sample: Sample, name: str, values: Floats, offends: Callable[[Floats], Bools], rule: str) -> str | None:
    bad = offends(values)
    if sample.actuals.live is not None:
        bad &= sample.actuals.live
    found = np.flatnonzero(bad)
    if not len(found):
        return None
    rows = sample.actuals.rows[found[:6]].tolist()
    value = brief(float(values[found[0]]), 6)
    if (values[found] == values[found[0]]).all():
        return f"{name} is {value} in {row_listing(rows, len(found))}; {rule}"
    rest = f", and also out of range in {row_listing(rows[1:], len(found) - 1, 4)}"
    return f"{name} is {value} in row {rows[0]}{rest}; {rule}"


def above_minus_one(label: str) -> Condition:
    def condition(sample: Sample) -> str | None:
        actuals = sample.actuals
        for name, values, (lowest, _) in (
            (actuals.name, actuals.values, actuals.extremes),
            (sample.name, sample.predicted, sample.extremes),
        ):
            if lowest <= -1:
                return offence(sample, name, values, lambda v: v <= -1, f"{label} needs values above -1")
        return None

    return condition


def no_zero_actual(sample: Sample) -> str | None:
    if sample.actuals.extremes[0] > 0:
        return None
    rule = "MAPE divides by each actual, so use WAPE instead"
    return offence(sample, sample.actuals.name, sample.actuals.values, lambda v: v == 0, rule)


def positive_actuals(sample: Sample) -> str | None:
    if sample.actuals.extremes[0] > 0:
        return None
    actuals = sample.actuals
    return offence(sample, actuals.name, actuals.values, lambda v: v <= 0, "a ratio needs actuals above 0")


def positive_mean(sample: Sample) -> str | None:
    return None if sample.actuals.mean > 0 else f"the mean of {sample.actuals.name} is not above 0"


def some_nonzero_actual(sample: Sample) -> str | None:
    if sample.actuals.extremes != (0, 0):
        return None
    return f"{sample.actuals.name} is 0 in every row, so there is nothing to divide by"


def actuals_vary(sample: Sample) -> str | None:
    return _constant(sample.actuals.name, sample.actuals.extremes)


def predictions_vary(sample: Sample) -> str | None:
    return _constant(sample.name, sample.extremes)


def predictors_known(sample: Sample) -> str | None:
    if sample.predictors is None:
        return "the number of predictors is not known"
    if len(sample) <= sample.predictors + 1:
        needed = counted(sample.predictors + 2, "row")
        return f"with {counted(sample.predictors, 'predictor')} it needs at least {needed}, not {len(sample):,}"
    return None


def _constant(name: str, extremes: tuple[float, float]) -> str | None:
    low, high = extremes
    return f"{name} is {brief(low, 6)} in every row, so it has no spread to measure against" if low == high else None
