"""Metrics of a model's ranges, on the levels and in the rows that every model with ranges has."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.metrics.metric import Condition, Metric
from regscope.metrics.range_rows import RangeRows, Shared
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Term


def interval_scores(actual: Floats, low: Floats, high: Floats, level: float) -> Floats:
    return np.asarray(high - low + (np.maximum(low - actual, 0) + np.maximum(actual - high, 0)) * 200 / (100 - level))


def pinball_losses(actual: Floats, quantile: Floats, at: float) -> Floats:
    errors = actual - quantile
    losses = errors * at
    losses -= np.minimum(errors, 0, out=errors)
    return losses


def _ranges(batch: Batch) -> RangeRows:
    assert batch.sample.ranges is not None
    return batch.sample.ranges


def _bounds(batch: Batch) -> tuple[Floats, Floats]:
    return _ranges(batch).bounds(_ranges(batch).shared.levels[0], batch.predicted, batch.span)


def covered(batch: Batch) -> Floats:
    low, high = _bounds(batch)
    return np.asarray((low <= batch.actual) & (batch.actual <= high), np.float64)


def missed(batch: Batch) -> Floats:
    return 1 - covered(batch)


def width(batch: Batch) -> Floats:
    low, high = _bounds(batch)
    return high - low


def interval_score(batch: Batch) -> Floats:
    return interval_scores(batch.actual, *_bounds(batch), _ranges(batch).shared.levels[0] or math.nan)


def _pinball(batch: Batch, at: float) -> Floats:
    return pinball_losses(batch.actual, _ranges(batch).quantile(at, batch.predicted, batch.span), at)


def quantile_loss(batch: Batch) -> Floats:
    return _pinball(batch, _ranges(batch).shared.wanted_quantile)


def weighted_score(batch: Batch) -> Floats:
    levels, total = _ranges(batch).shared.quantiles, np.zeros(len(batch.actual))
    for at in levels:
        total += _pinball(batch, at)
    return total * (2 / len(levels))


def ranked_score(batch: Batch) -> Floats:
    draws = _ranges(batch).stated.given.draws
    return (
        _normal_crps(batch) if draws is None else _crps_of_draws(batch.actual, _ranges(batch).read(draws, batch.span))
    )


def _crps_of_draws(actual: Floats, draws: Floats) -> Floats:
    """Among n ascending draws, the one at place i lies above i others and below n − 1 − i."""
    counts = np.count_nonzero(~np.isnan(draws), axis=1)
    misses = np.nan_to_num(draws - actual[:, None])
    half_spread = (2 * misses @ np.arange(draws.shape[1]) - (counts - 1) * misses.sum(axis=1)) / counts**2
    return np.asarray(np.abs(misses).sum(axis=1) / counts - half_spread)


def _normal_crps(batch: Batch) -> Floats:
    from scipy.special import erf  # slow to import, and few reviews need it here

    ranges = _ranges(batch)
    assert ranges.stated.sd is not None
    sd = ranges.read(ranges.stated.sd, batch.span)
    z = np.where(sd > 0, batch.absolute / sd, np.inf)  # with no spread, it is the absolute error
    spread = math.sqrt(2 / math.pi) * np.exp(-np.square(z) / 2) - 1 / math.sqrt(math.pi)
    return np.asarray(batch.absolute * erf(z / math.sqrt(2)) + sd * spread)


@dataclass(frozen=True)
class Where:
    """A term in the rows that have no gap for any model, and 0 in the others. With no term, it counts those rows."""

    rows: Callable[[Shared], Bools | None]
    term: Term | None = None

    def __call__(self, batch: Batch) -> Floats:
        ranges, values = _ranges(batch), np.ones(len(batch.actual)) if self.term is None else self.term(batch)
        complete = self.rows(ranges.shared)
        return values if complete is None else np.where(ranges.read(complete, batch.span), values, 0.0)


def _mean(term: Term, rows: Callable[[Shared], Bools | None], lacks: Condition, loss: Term | None = None) -> Any:
    """The fields of a metric that is the mean of `term`."""
    values, counts = Where(rows, term), Where(rows)

    def some_row_has_them(sample: Sample) -> str | None:
        assert sample.ranges is not None
        complete, live = rows(sample.ranges.shared), sample.actuals.live
        found = complete is None or (sample.ranges.read(complete, slice(None)) & (True if live is None else live)).any()
        return None if found else "no row has the ranges of every model"

    return {
        "tier": "range",
        "domain": (has_ranges, lacks, some_row_has_them),
        "terms": (values, counts),
        "combine": lambda sums: sums[values] / sums[counts],
        "loss": values if loss is None else Where(rows, loss),
    }


def has_ranges(sample: Sample) -> str | None:
    return None if sample.ranges else f"{sample.name} has no ranges"


def level_in_common(sample: Sample) -> str | None:
    return None if sample.ranges and sample.ranges.shared.levels else "the models have no range at the same level"


def known_level(sample: Sample) -> str | None:
    reason = level_in_common(sample)
    return reason or (None if sample.ranges and sample.ranges.shared.levels[0] else "the ranges' level is not known")


def quantiles_in_common(sample: Sample) -> str | None:
    if sample.ranges and set(sample.ranges.shared.quantiles) - {0.5}:
        return None
    return known_level(sample) or "the models have no quantile in common"


def has_the_quantile(sample: Sample) -> str | None:
    assert sample.ranges is not None
    stated, at = sample.ranges.stated, sample.ranges.shared.wanted_quantile
    return None if stated.sd is not None or at in stated.quantiles else f"{sample.name} has no {at:g} quantile"


def has_a_deviation(sample: Sample) -> str | None:
    assert sample.ranges is not None
    given = sample.ranges.stated.given
    return f"{sample.name} has no standard deviation or draws" if given.sd is None and given.draws is None else None


def _with_bounds(shared: Shared) -> Bools | None:
    return shared.with_bounds


COVERAGE = Metric(
    key="coverage",
    label="Coverage",
    title="Coverage of the range",
    formula="share of rows with low ≤ actual ≤ high",
    sentence="The {range} holds {value} of the actuals.",
    advice="It should match the range's level. Use it in a requirement; as a ranking, it rewards needless width.",
    direction="high",
    unit="share",
    limits=(0, 1),
    parameters=("range_level",),
    **_mean(covered, _with_bounds, level_in_common, missed),
)
WIDTH = Metric(
    key="width",
    label="Width",
    title="Mean width of the range",
    formula="mean of high − low",
    sentence="The {range} is {value} wide on average.",
    advice="Narrow is good only where the coverage holds.",
    parameters=("range_level",),
    **_mean(width, _with_bounds, level_in_common),
)
INTERVAL_SCORE = Metric(
    key="interval_score",
    label="Interval score",
    title="Interval score",
    formula="mean of the width, plus 2/α times the distance by which the actual lies outside",
    sentence="Its width and its misses together give the {range} a score of {value}.",
    advice="Prefer it to rank ranges of one level. Neither widening nor narrowing an honest range improves it.",
    parameters=("range_level",),
    **_mean(interval_score, _with_bounds, known_level),
)
QUANTILE_LOSS = Metric(
    key="quantile_loss",
    label="Quantile loss",
    title="Pinball loss of a predicted quantile",
    formula="the pinball loss of the model's own quantile at that level",
    sentence="The predicted {parameters.quantile} quantile has a pinball loss of {value}.",
    advice="Prefer it when one quantile drives the decision, as with safety stock.",
    parameters=("quantile",),
    **_mean(quantile_loss, lambda shared: shared.with_wanted_quantile, has_the_quantile),
)
WIS = Metric(
    key="wis",
    label="WIS",
    title="Weighted interval score",
    formula="twice the mean pinball loss over the quantiles that all models have",
    sentence="Over all its quantiles, the forecast is off by {value}, in the unit of {actual}.",
    advice="Prefer it to rank forecasts that give several quantiles. It reads like an MAE.",
    **_mean(weighted_score, lambda shared: shared.with_quantiles, quantiles_in_common),
)
CRPS = Metric(
    key="crps",
    label="CRPS",
    title="Continuous ranked probability score",
    formula="that of the draws, or of a normal distribution with the predicted mean and standard deviation",
    sentence="The predicted distribution is off by {value}, in the unit of {actual}.",
    advice="Prefer it to rank models that give draws or a standard deviation. With no spread, it is the MAE.",
    **_mean(ranked_score, lambda shared: shared.with_sd, has_a_deviation),
)
