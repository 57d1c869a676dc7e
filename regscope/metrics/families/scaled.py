"""Errors as multiples of how much each series usually changes. A series that has no scale is left out."""

import numpy as np

from regscope.base.arrays import BLOCK_ROWS, Bools, Floats, Ints
from regscope.base.formatting import counted
from regscope.base.parallel import for_spans, spans
from regscope.base.progress import checkpoint
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Actuals, Sample, Scales
from regscope.metrics.terms import Batch, Term, one, squared


def _scaling(actuals: Actuals) -> tuple[Ints, Floats]:
    assert actuals.series is not None and isinstance(actuals.scales, Scales)
    return actuals.series, actuals.scales.inverses


def _inverse_scale(batch: Batch) -> Floats:
    series, inverses = _scaling(batch.sample.actuals)
    return np.asarray(inverses[0].take(series[batch.span]))


def scaled_error(batch: Batch) -> Floats:
    return batch.absolute * _inverse_scale(batch)


def has_scale(batch: Batch) -> Floats:
    return np.sign(_inverse_scale(batch))


def some_series_changes(sample: Sample) -> str | None:
    actuals = sample.actuals
    if isinstance(actuals.scales, str):
        return actuals.scales
    series, inverses = _scaling(actuals)
    if inverses[0].all() or inverses[0][series if actuals.live is None else series[actuals.live]].any():
        return None
    return f"no {actuals.name} differs from that of its series {counted(sample.parameters.season, 'step')} before"


def series_sums(sample: Sample) -> Floats:
    """Each series' sum of squared errors, and its weight."""
    series, inverses = _scaling(sample.actuals)

    def add_up(span: slice) -> list[Floats]:
        batch, codes = Batch(sample, span), series[span].astype(np.intp)
        return [np.asarray(np.bincount(codes, batch.weighted(term), inverses.shape[1])) for term in (squared, one)]

    return np.asarray(np.sum(for_spans(add_up, len(sample), max(2**16, 8 * inverses.shape[1])), axis=0))


def scaled_roots(actuals: Actuals, series: Ints | slice, squares: Floats, weights: Floats) -> tuple[Floats, Bools]:
    """The RMSSE of these series from their sums, and whether each counts. It is 0 for one that does not."""
    inverses = _scaling(actuals)[1][:, series]
    scored = (weights > 0) & (inverses[0] > 0)
    # A change whose square has left 64-bit range gives NaN, and so no value.
    factors = np.where(inverses[1] > 0, inverses[1], np.nan)
    return np.where(scored, np.sqrt(squares / weights * factors), 0), scored


def root_mean_scaled(sample: Sample) -> float:
    roots, scored = scaled_roots(sample.actuals, slice(None), *series_sums(sample))
    return float(roots[scored].mean())


def _per_row(sample: Sample, term: Term) -> Floats:
    return np.concatenate([Batch(sample, span).weighted(term) for span in spans(len(sample))])


def rmsse_without_rows(sample: Sample) -> tuple[Floats, Bools]:
    actuals, sums = sample.actuals, series_sums(sample)
    series = _scaling(actuals)[0]
    roots, scored = scaled_roots(actuals, slice(None), *sums)
    squares = _rest_of_series(_per_row(sample, squared), series, sums[0])
    weights = _rest_of_series(_per_row(sample, one), series, sums[1])
    others = _rest_of_series(roots, np.zeros(len(roots), dtype=np.int32), roots.sum(keepdims=True))
    count, values = scored.sum() - scored, np.empty(len(sample))
    for span in spans(len(sample)):
        root, counts = scaled_roots(actuals, series[span], squares[span], weights[span])
        values[span] = (others[series[span]] + root) / (count[series[span]] + counts)
    return values, np.zeros(len(sample), dtype=np.bool_)


def _rest_of_series(values: Floats, series: Ints, totals: Floats) -> Floats:
    """For each value, the sum of the others of its series. It is added up afresh where that value swamps them."""
    rest = totals[series] - values
    dominant = np.flatnonzero(rest < values / 2)  # at most one in a series
    checkpoint()
    lesser = values.copy()
    lesser[dominant] = 0
    rest[dominant] = np.bincount(series, lesser)[series[dominant]]
    return rest


def rmsse_without_groups(sample: Sample, codes: Ints, count: int) -> Floats:
    """RMSSE without each group, from the sums of each series in each group."""
    series = _scaling(sample.actuals)[0]
    occurs = np.bincount(series) > 0
    present, places = np.flatnonzero(occurs), np.cumsum(occurs) - 1
    sums = np.zeros((2, count * len(present)))
    for span in spans(len(sample), max(BLOCK_ROWS, sums.shape[1])):
        batch, cells = Batch(sample, span), codes[span] * len(present) + places[series[span]]
        sums += [np.bincount(cells, batch.weighted(term), sums.shape[1]) for term in (squared, one)]
    roots, scored = scaled_roots(sample.actuals, present, *((1 - np.eye(count)) @ sums.reshape(2, count, -1)))
    return np.asarray(roots.sum(axis=1) / scored.sum(axis=1))


MASE = Metric(
    key="mase",
    label="MASE",
    title="Mean absolute scaled error",
    formula="mean of |error| / the mean absolute change of its series over one season",
    sentence="Errors are {value} times the usual change of their series (season {parameters.season}).",
    advice="Prefer it for forecasts of series that differ in size. Below 1, errors are smaller than the usual change.",
    unit="other",
    tier="request",
    domain=(some_series_changes,),
    terms=(scaled_error, has_scale),
    combine=lambda sums: sums[scaled_error] / sums[has_scale],
    loss=scaled_error,
    parameters=("season",),
)
RMSSE = Metric(
    key="rmsse",
    label="RMSSE",
    title="Root mean squared scaled error",
    formula="mean over series of √(MSE / the mean squared change over one season)",
    sentence="The RMSE of a series is on average {value} times its usual change (season {parameters.season}).",
    advice="Prefer it to MASE for series with many zeros, where always forecasting zero has a low MASE.",
    unit="other",
    tier="request",
    domain=(some_series_changes,),
    direct=root_mean_scaled,
    without_rows=rmsse_without_rows,
    without_groups=rmsse_without_groups,
    interval="jackknife",
    parameters=("season",),
)
