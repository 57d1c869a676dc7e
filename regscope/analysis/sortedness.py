"""Whether the file was sorted by an actual, a prediction or an error, so that its order says nothing of time."""

import math
from collections.abc import Sequence

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.progress import checkpoint

FEWEST_ROWS = 10
FEWEST_ROWS_TO_SHOW_DEPENDENCE = 100
GLANCED_ROWS = 16_384
SHORTEST_GROUP = 8  # on average, where the rows are sorted within groups


def is_sorted(actual: Floats, predictions: Sequence[Floats]) -> bool:
    if len(actual) < FEWEST_ROWS:
        return False
    # Every so many rows of a sorted file are sorted too, which settles most files at a glance.
    strides = list(dict.fromkeys((math.ceil(len(actual) / GLANCED_ROWS), 1)))
    with np.errstate(all="ignore"):
        by_error = [all(_by_error(actual[::s], predicted[::s]) for s in strides) for predicted in predictions]
        by_value = [key for key in (actual, *predictions) if all(_in_order(key[::s], 0.0) for s in strides)]
        if all(map(_short_trend, by_value)):
            return any(by_error)
        # A running total, or a trend line, rises with time itself. Then the errors still follow one another.
        others = [predicted for predicted, ordered in zip(predictions, by_error, strict=True) if not ordered]
        return not others or not all(_follow_on(actual - predicted) for predicted in others)


def _by_error(actual: Floats, predicted: Floats) -> bool:
    """The sort may have seen more digits than the file has, or a rounded column of errors."""
    checkpoint()
    error, rounding = actual - predicted, _last_digit(actual) + _last_digit(predicted)
    exact = 1e-14 * float(np.abs(actual).max())
    share = (error / actual)[actual != 0]
    size = np.abs(actual[actual != 0])
    keys: list[tuple[Floats, Floats | float]] = [(error, 1.0), (share, (1 + np.abs(share)) / size)]
    for signed, scale in keys:
        for key in (signed, np.abs(signed)) if len(signed) >= FEWEST_ROWS else ():
            if _in_order(key, exact * scale) or _in_order(key, rounding * scale + 0.02 * np.abs(key).mean()):
                return True
    return False


def _last_digit(values: Floats) -> float:
    """The unit to which the values are rounded, or 0."""
    some = values[:: max(1, len(values) // 200)]
    return next((10.0**-digits for digits in range(7) if (np.round(some, digits) == some).all()), 0.0)


def _in_order(key: Floats, slack: Floats | float) -> bool:
    """Ascending or descending, give or take each row's `slack`, and perhaps starting afresh with each group."""
    steps = np.diff(key)
    allowed = slack if isinstance(slack, float) else np.maximum(slack[1:], slack[:-1])
    return _rises(steps, allowed) or _rises(-steps, allowed)


def _rises(steps: Floats, slack: Floats | float) -> bool:
    restarts = steps < -slack
    count = int(np.count_nonzero(restarts))
    if count * SHORTEST_GROUP > len(steps) - SHORTEST_GROUP:
        return False
    level = np.cumsum(np.where(restarts, 0.0, steps))
    if not level[-1] / (count + 1) > 3 * np.median(slack):
        return False
    if np.mean(np.maximum.accumulate(level) - level > 2 * slack) > 0.01:
        return False  # it wanders, in steps too small to count one by one
    if not count:
        return True
    # A new group gives up much of the climb, where a trend merely dips and a rare value falls straight back.
    climbs = np.count_nonzero(steps > 0) >= 2 * (count + 1)
    return bool(climbs and np.quantile(-steps[restarts], 0.2) > 0.25 * level[-1] / (count + 1))


def _short_trend(values: Floats) -> bool:
    """Where the errors are too few to tell, the steps do: a trend's are steady, and sorted values lie unevenly."""
    steps = np.diff(values[:FEWEST_ROWS_TO_SHOW_DEPENDENCE])
    return len(values) < FEWEST_ROWS_TO_SHOW_DEPENDENCE and bool(steps.std() < 0.6 * abs(steps.mean()))


def _follow_on(errors: Floats) -> bool:
    """Whether neighbours are clearly closer than rows four apart. Second differences take out what sorting adds."""
    near, far = (np.abs(errors[2 * lag :] - 2 * errors[lag:-lag] + errors[: -2 * lag]).mean() for lag in (1, 4))
    return bool(near < far * min(0.9, 1 - 2 / math.sqrt(len(errors))))
