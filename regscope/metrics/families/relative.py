"""Metrics that relate the errors to the size or the range of the actuals."""

from typing import Any

import numpy as np

from regscope.base.arrays import Floats
from regscope.metrics.domains import actuals_vary, no_zero_actual, positive_mean, some_nonzero_actual
from regscope.metrics.medians import median_of
from regscope.metrics.metric import Metric
from regscope.metrics.terms import Batch, Sums, absolute, actual_value, error, squared


def actual_size(batch: Batch) -> Floats:
    return np.abs(batch.actual)


def share_of_actual(batch: Batch) -> Floats:
    return batch.absolute / np.abs(batch.actual)


def share_of_both(batch: Batch) -> Floats:
    both = np.abs(batch.actual) + np.abs(batch.predicted)
    both[both == 0] = 1  # the error is 0 there, and so is the term
    return np.asarray(2 * batch.absolute / both)


def within(batch: Batch) -> Floats:
    parameters, size = batch.sample.parameters, np.abs(batch.actual)
    limit = parameters.tolerance * size if parameters.tolerance_is_share else parameters.tolerance
    # 1.1 − 1.0 is a hair above 0.1 in binary, yet is within 0.1.
    rounding = np.finfo(np.float64).eps * (size + np.abs(batch.predicted))
    return np.asarray(batch.absolute <= limit + rounding, dtype=np.float64)


def outside(batch: Batch) -> Floats:
    return 1 - within(batch)


def actual_range(sums: Sums) -> Any:
    low, high = sums.sample.actuals.extremes
    return high - low


MAPE = Metric(
    key="mape",
    label="MAPE",
    title="Mean absolute percentage error",
    formula="mean of |error| / |actual|",
    sentence="Predictions are off by {value} of the actual on average.",
    advice="Easy to quote, but small actuals dominate it and it favours models that predict too low.",
    unit="share",
    domain=(no_zero_actual,),
    terms=(share_of_actual,),
    combine=lambda sums: sums.mean(share_of_actual),
    loss=share_of_actual,
)
WAPE = Metric(
    key="wape",
    label="WAPE",
    title="Weighted absolute percentage error",
    formula="sum of |error| / sum of |actual|",
    sentence="The errors add up to {value} of all {actual}.",
    advice="Prefer it to MAPE when some actuals are zero or small. It ranks models exactly as MAE does.",
    unit="share",
    domain=(some_nonzero_actual,),
    terms=(absolute, actual_size),
    combine=lambda sums: sums[absolute] / sums[actual_size],
    loss=absolute,
)
ACCURACY = Metric(
    key="accuracy",
    label="Accuracy",
    title="Forecast accuracy",
    formula="1 − WAPE",
    sentence="After the errors are taken off, {value} of all {actual} is left.",
    advice="Planners quote it. It ranks models exactly as WAPE does, and can be negative.",
    direction="high",
    unit="share",
    tier="request",
    domain=(some_nonzero_actual,),
    terms=(absolute, actual_size),
    combine=lambda sums: 1 - sums[absolute] / sums[actual_size],
    loss=absolute,
)
MDAPE = Metric(
    key="mdape",
    label="MdAPE",
    title="Median absolute percentage error",
    formula="median of |error| / |actual|",
    sentence="Half of the predictions are within {value} of the actual.",
    advice="Prefer it to MAPE for the typical row: a few small actuals cannot dominate it.",
    unit="share",
    tier="request",
    domain=(no_zero_actual,),
    sweep_loss=share_of_actual,
    **median_of(share_of_actual),
)
CV_RMSE = Metric(
    key="cv_rmse",
    label="CV(RMSE)",
    title="RMSE as a share of the mean",
    formula="RMSE / mean actual",
    sentence="RMSE is {value} of the mean of {actual}.",
    advice="It says whether an RMSE is a lot, where the actuals are amounts. It ranks models exactly as RMSE does.",
    unit="share",
    tier="request",
    domain=(positive_mean,),
    terms=(squared, actual_value),
    combine=lambda sums: np.sqrt(sums.mean(squared)) / sums.mean(actual_value),
    loss=squared,
)
PERCENT_BIAS = Metric(
    key="percent_bias",
    label="Bias %",
    title="Bias as a share of the actuals",
    formula="sum of error / sum of |actual|",
    sentence="Overall, the predictions are {leaning} by {percent} of all {actual}.",
    advice="Prefer it to say whether totals can be trusted. Misses in opposite directions cancel.",
    direction="zero",
    unit="share",
    domain=(some_nonzero_actual,),
    terms=(error, actual_size),
    combine=lambda sums: sums[error] / sums[actual_size],
)
SMAPE = Metric(
    key="smape",
    label="sMAPE",
    title="Symmetric mean absolute percentage error",
    formula="mean of 2|error| / (|actual| + |predicted|), taken as 0 where both are 0",
    sentence="Predictions are off by {value} of the mean of actual and prediction.",
    advice="It stays between 0% and 200%. Any miss on an actual of zero counts the full 200%.",
    unit="share",
    limits=(0, 2),
    terms=(share_of_both,),
    combine=lambda sums: sums.mean(share_of_both),
    loss=share_of_both,
)
NRMSE = Metric(
    key="nrmse",
    label="NRMSE",
    title="RMSE as a share of the range",
    formula="RMSE / (largest actual − smallest actual)",
    sentence="RMSE is {value} of the range of {actual}.",
    advice="It says whether an RMSE is a lot. One extreme actual widens the range and flatters it.",
    unit="share",
    domain=(actuals_vary,),
    terms=(squared,),
    combine=lambda sums: np.sqrt(sums.mean(squared)) / actual_range(sums),
    reads_extremes=True,
    loss=squared,
)
NMAE = Metric(
    key="nmae",
    label="NMAE",
    title="MAE as a share of the range",
    formula="MAE / (largest actual − smallest actual)",
    sentence="MAE is {value} of the range of {actual}.",
    advice="It says whether an MAE is a lot. One extreme actual widens the range and flatters it.",
    unit="share",
    domain=(actuals_vary,),
    terms=(absolute,),
    combine=lambda sums: sums.mean(absolute) / actual_range(sums),
    reads_extremes=True,
    loss=absolute,
)
WITHIN_TOLERANCE = Metric(
    key="within_tolerance",
    label="Within tolerance",
    title="Share within tolerance",
    formula="share of rows with |error| ≤ tolerance",
    sentence="{value} of the predictions are within {tolerance} of the actual.",
    advice="Prefer it when a prediction is either good enough or not.",
    direction="high",
    unit="share",
    limits=(0, 1),
    tier="request",
    terms=(within,),
    combine=lambda sums: sums.mean(within),
    loss=outside,
    interval="share",
    parameters=("tolerance", "tolerance_is_share"),
)
