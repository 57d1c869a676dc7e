"""Scores of how much of the actuals' variation a model captures. 1 is perfect."""

from typing import Any

import numpy as np

from regscope.base.arrays import Floats
from regscope.metrics.domains import actuals_vary, predictions_vary, predictors_known
from regscope.metrics.families import spearman
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, Sums, absolute, actual_centred, actual_squares, actual_value, error, squared


def predicted_centred(batch: Batch) -> Floats:
    return batch.predicted_centred


def predicted_squares(batch: Batch) -> Floats:
    return np.square(batch.predicted_centred)


def products(batch: Batch) -> Floats:
    return batch.actual_centred * batch.predicted_centred


def error_centred(batch: Batch) -> Floats:
    return batch.error - (batch.centre.actuals.mean - batch.centre.mean)


def error_squares(batch: Batch) -> Floats:
    return np.square(error_centred(batch))


ACTUAL_TERMS = (actual_centred, actual_squares)
CORRELATION_TERMS = (*ACTUAL_TERMS, predicted_centred, predicted_squares, products)


def unexplained(sums: Sums) -> Any:
    return sums[squared] / sums.actual_variation


def adjusted(sums: Sums) -> Any:
    freedom = sums.count - (sums.sample.predictors or 0) - 1
    return 1 - unexplained(sums) * (sums.count - 1) / np.where(freedom > 0, freedom, np.nan)


def covariation(sums: Sums) -> Any:
    return sums.covariation(products, actual_centred, predicted_centred)


def correlation(sums: Sums) -> Any:
    predicted_variation = sums.covariation(predicted_squares, predicted_centred, predicted_centred)
    return _within_one(covariation(sums) / np.sqrt(sums.actual_variation) / np.sqrt(predicted_variation))


def _within_one(found: Any) -> Any:
    """Only rounding is clipped away. A variation that has underflowed to 0 must not pass for a perfect correlation."""
    return np.where(np.isfinite(found), np.clip(found, -1, 1), np.nan)


def kling_gupta(sums: Sums) -> Any:
    predicted_variation = sums.covariation(predicted_squares, predicted_centred, predicted_centred)
    spread, balance = np.sqrt(predicted_variation / sums.actual_variation), sums[error] / sums[actual_value]
    return 1 - np.sqrt((correlation(sums) - 1) ** 2 + (spread - 1) ** 2 + balance**2)


def mean_is_not_zero(sample: Sample) -> str | None:
    actuals = sample.actuals
    return f"the mean of {actuals.name} is 0" if abs(actuals.mean) <= 1e-12 * actuals.deviation else None


def rank_correlation(sample: Sample) -> float:
    joint, ours, theirs = spearman.rank_products(sample)
    return float(_within_one(joint / np.sqrt(ours * theirs)))


def either_varies(sample: Sample) -> str | None:
    return actuals_vary(sample) if sample.extremes == sample.actuals.extremes else None


R2 = Metric(
    key="r2",
    label="R²",
    title="Coefficient of determination",
    formula="1 − sum of error² / sum of (actual − mean actual)²",
    sentence="The squared error is {percent} {less_or_more} than that of always predicting the mean of {actual}.",
    advice="Prefer it to compare with doing nothing: 1 is perfect, 0 is no better than the mean, and below 0 is "
    "worse. An extreme but well-predicted row raises it.",
    direction="high",
    unit="score",
    tier="default",
    domain=(actuals_vary,),
    terms=(squared, *ACTUAL_TERMS),
    combine=lambda sums: 1 - unexplained(sums),
    loss=squared,
)
ADJUSTED_R2 = Metric(
    key="adjusted_r2",
    label="Adj. R²",
    title="Adjusted R²",
    formula="1 − (1 − R²)(n − 1)/(n − p − 1), for n rows and p predictors",
    sentence="Allowing for {predictors}, R² becomes {value}.",
    advice="Prefer it to R² when models with different numbers of predictors are scored on the rows that they were "
    "fitted to. It differs from R² even with one predictor.",
    direction="high",
    unit="score",
    tier="default",
    domain=(actuals_vary, predictors_known),
    terms=R2.terms,
    combine=adjusted,
    loss_at_equal_predictors=squared,
    sweep_loss=absolute,
)
EXPLAINED_VARIANCE = Metric(
    key="explained_variance",
    label="Explained variance",
    title="Explained variance",
    formula="1 − variance of error / variance of actual",
    sentence="The errors vary {percent} {less_or_more} than {actual} itself.",
    advice="It is R² with the model's constant bias forgiven. Well above R², it says that an offset would help.",
    direction="high",
    unit="score",
    domain=(actuals_vary,),
    terms=(error_centred, error_squares, *ACTUAL_TERMS),
    combine=lambda sums: 1 - sums.covariation(error_squares, error_centred, error_centred) / sums.actual_variation,
)
SQUARED_CORRELATION = Metric(
    key="squared_correlation",
    label="Squared correlation",
    title="Squared correlation",
    formula="Pearson's correlation of actual and predicted, squared",
    sentence="The best straight-line rescaling of the predictions would capture {percent} of the variance.",
    advice="It is not R²: it forgives any offset, scale and even sign. Some tools print it under that name.",
    direction="high",
    unit="score",
    limits=(0, 1),
    domain=(actuals_vary, predictions_vary),
    terms=CORRELATION_TERMS,
    combine=lambda sums: correlation(sums) ** 2,
)
CONCORDANCE = Metric(
    key="concordance",
    label="Concordance",
    title="Lin's concordance correlation",
    formula="2 covariance / (both variances + squared mean error)",
    sentence="Agreement with the line actual = predicted is {value}, where 1 is perfect.",
    advice="Prefer it to correlation when predictions must match the actuals, not just move with them.",
    direction="high",
    unit="score",
    limits=(-1, 1),
    tier="request",
    domain=(either_varies,),
    terms=(squared, *CORRELATION_TERMS),
    combine=lambda sums: 2 * covariation(sums) / (sums[squared] + 2 * covariation(sums)),
)
KLING_GUPTA = Metric(
    key="kge",
    label="KGE",
    title="Kling–Gupta efficiency",
    formula="1 − √((correlation − 1)² + (ratio of standard deviations − 1)² + (ratio of means − 1)²)",
    sentence="Timing, spread and volume together agree with {actual} to {value}, where 1 is perfect.",
    advice="Prefer it in hydrology, where it is the custom. It depends on where the actuals' zero lies.",
    direction="high",
    unit="score",
    tier="request",
    domain=(actuals_vary, predictions_vary, mean_is_not_zero),
    terms=(error, actual_value, *CORRELATION_TERMS),
    combine=kling_gupta,
)
SPEARMAN = Metric(
    key="spearman",
    label="Spearman",
    title="Spearman's rank correlation",
    formula="correlation of the ranks of actual and predicted",
    sentence="The order of the predictions agrees with that of {actual} to {value}, where 1 is perfect.",
    advice="Prefer it when only the ranking matters.",
    direction="high",
    unit="score",
    limits=(-1, 1),
    tier="request",
    domain=(actuals_vary, predictions_vary),
    direct=rank_correlation,
    without_rows=spearman.without_rows,
    without_groups=spearman.without_groups,
    interval="row_jackknife",
)
