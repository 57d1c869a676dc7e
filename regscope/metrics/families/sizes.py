"""Metrics of how large the errors are, and which way they lean."""

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.metrics.domains import above_minus_one
from regscope.metrics.medians import median_of
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, absolute, error, squared


def squared_log(batch: Batch) -> Floats:
    # One logarithm of the ratio keeps the digits of a small miss, which a difference of two would lose.
    ratio = np.minimum(batch.actual, batch.predicted)
    ratio += 1
    np.divide(batch.absolute, ratio, out=ratio)
    return np.square(np.log1p(ratio, out=ratio), out=ratio)


def largest_without_rows(sample: Sample) -> tuple[Floats, Bools]:
    return np.full(len(sample), sample.largest_error), sample.actuals.extreme_rows(sample.absolute_errors())


MAE = Metric(
    key="mae",
    label="MAE",
    title="Mean absolute error",
    formula="mean of |error|",
    sentence="Predictions are off by {value} on average{of_range}.",
    advice="Prefer it when a miss twice as large costs twice as much. An outlier moves it only in proportion.",
    tier="default",
    terms=(absolute,),
    combine=lambda sums: sums.mean(absolute),
    loss=absolute,
)
MSE = Metric(
    key="mse",
    label="MSE",
    title="Mean squared error",
    formula="mean of error²",
    sentence="The average squared error is {value}, in squared units of {actual}.",
    advice="It ranks models exactly as RMSE does. It is smaller than MAE when errors are below 1, which comes from "
    "the unit alone: compare metrics by their relative change, never by their size.",
    unit="squared",
    tier="default",
    terms=(squared,),
    combine=lambda sums: sums.mean(squared),
    loss=squared,
)
RMSE = Metric(
    key="rmse",
    label="RMSE",
    title="Root mean squared error",
    formula="√(mean of error²)",
    sentence="With large misses counting extra, predictions are off by {value}{of_range}.",
    advice="Prefer it when one large miss is worse than several small ones. Far above MAE, it says that a few rows "
    "hold much of the error.",
    tier="default",
    terms=(squared,),
    combine=lambda sums: np.sqrt(sums.mean(squared)),
    loss=squared,
)
MEDAE = Metric(
    key="medae",
    label="MedAE",
    title="Median absolute error",
    formula="median of |error|",
    sentence="Half of the predictions are within {value} of the actual.",
    advice="Prefer it for the typical row, or when the data has faults. It is blind to the worse half, however bad.",
    tier="default",
    sweep_loss=absolute,
    **median_of(absolute),
)
RMSLE = Metric(
    key="rmsle",
    label="RMSLE",
    title="Root mean squared logarithmic error",
    formula="√(mean of (ln(1 + actual) − ln(1 + predicted))²)",
    sentence="After adding 1 to both, predictions are typically off by a factor of {factor}.",
    advice="Prefer it for prices and counts that span orders of magnitude. It punishes predicting too low more than "
    "predicting too high by the same amount.",
    unit="other",
    tier="default",
    domain=(above_minus_one("RMSLE"),),
    terms=(squared_log,),
    combine=lambda sums: np.sqrt(sums.mean(squared_log)),
    loss=squared_log,
)
MSLE = Metric(
    key="msle",
    label="MSLE",
    title="Mean squared logarithmic error",
    formula="mean of (ln(1 + actual) − ln(1 + predicted))²",
    sentence="The average squared error on the log scale is {value}.",
    advice="It is RMSLE squared. Tutorials often print it under the name RMSLE.",
    unit="other",
    domain=(above_minus_one("MSLE"),),
    terms=(squared_log,),
    combine=lambda sums: sums.mean(squared_log),
    loss=squared_log,
)
MEAN_ERROR = Metric(
    key="mean_error",
    label="Mean error",
    title="Mean error (bias)",
    formula="mean of (actual − predicted)",
    sentence="On average, predictions are {leaning} by {size}.",
    advice="It shows which way a model leans: positive means that it predicts too low. Misses of opposite sign "
    "cancel, so read it beside MAE.",
    direction="zero",
    tier="default",
    terms=(error,),
    combine=lambda sums: sums.mean(error),
)
TOTAL_ERROR = Metric(
    key="total_error",
    label="Total error",
    title="Total error",
    formula="sum of (actual − predicted)",
    sentence="Added up, predictions are {leaning} by {size}.",
    advice="Prefer it when only the total matters, as in a budget. Equal totals can hide very different models.",
    direction="zero",
    terms=(error,),
    combine=lambda sums: sums[error],
)
MAX_ERROR = Metric(
    key="max_error",
    label="Max error",
    title="Largest error",
    formula="largest |error|",
    sentence="The worst prediction is off by {value}.",
    advice="Prefer it when there is a hard limit. It rests on one row, and grows with the number of rows.",
    direct=lambda sample: sample.largest_error,
    without_rows=largest_without_rows,
    interval="none",  # the rows say nothing of how much larger the next error could be
)
