"""An assessor's ratio study, of each prediction over its actual, and the Gini that pricing models are ranked by."""

import math

import numpy as np

from regscope.base.arrays import Floats
from regscope.metrics.domains import actuals_vary, positive_actuals
from regscope.metrics.medians import median_of, term_bracket
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.terms import Batch, actual_value, predicted_value


def ratio(batch: Batch) -> Floats:
    return batch.predicted / batch.actual


def _about_the_median(sample: Sample) -> tuple[float, Floats]:
    """The median ratio, and each ratio's departure from it as a share."""
    median = term_bracket(ratio, sample, 0.5, 0.5).median
    return median, ratio(Batch(sample, slice(None))) / median - 1


def _dispersion(sample: Sample) -> float:
    return 100 * sample.actuals.mean_of(np.abs(_about_the_median(sample)[1]))


def _price_related_bias(sample: Sample) -> float:
    actuals, (median, departures) = sample.actuals, _about_the_median(sample)
    worth = np.log2((sample.predicted / median + actuals.values) / 2)
    worth -= actuals.mean_of(worth)
    return actuals.mean_of(worth * departures) / (actuals.mean_of(np.square(worth)) or math.nan)


def _gini(sample: Sample) -> float:
    """The area under a Lorenz curve is a covariance with the ranks, and mid-ranks pool the ties."""
    actuals = sample.actuals
    centred = actuals.values - actuals.mean
    return actuals.mean_of(centred * sample.ranks) / (actuals.mean_of(centred * actuals.ranks) or math.nan)


def _median_above_zero(sample: Sample) -> str | None:
    if sample.extremes[0] > 0 or term_bracket(ratio, sample, 0.5, 0.5).median > 0:
        return None
    return f"half or more of the predictions of {sample.name} are not above 0"


def _worth_above_zero(sample: Sample) -> str | None:
    if sample.extremes[0] > 0:
        return None
    worth = sample.predicted / _about_the_median(sample)[0] + sample.actuals.values
    return None if sample.actuals.survey(worth)[0] > 0 else f"{sample.name} is too far below 0 to take a logarithm"


MEDIAN_RATIO = Metric(
    key="median_ratio",
    label="Median ratio",
    title="Median of prediction over actual",
    formula="median of predicted / actual",
    sentence="The typical prediction is {value} times its actual.",
    advice="It gives the level of a valuation, which a few odd sales cannot move.",
    direction="zero",
    centre=1.0,
    unit="other",
    tier="request",
    domain=(positive_actuals,),
    **median_of(ratio),
)
COD = Metric(
    key="cod",
    label="COD",
    title="Coefficient of dispersion",
    formula="100 × mean of |ratio − median ratio| / median ratio",
    sentence="Ratios of prediction to actual stray from their median by {value}% on average.",
    advice="It says how uniform a valuation is, whatever its level.",
    unit="other",
    tier="request",
    domain=(positive_actuals, _median_above_zero),
    direct=_dispersion,
    interval="jackknife",
)
PRD = Metric(
    key="prd",
    label="PRD",
    title="Price-related differential",
    formula="mean ratio / (sum of predicted / sum of actual)",
    sentence="The mean ratio of prediction to actual is {value} times the ratio of their totals.",
    advice="Above 1, cheap items are valued higher than dear ones for their price. A few very dear ones can sway it.",
    direction="zero",
    centre=1.0,
    unit="other",
    tier="request",
    domain=(positive_actuals, _median_above_zero),
    terms=(ratio, predicted_value, actual_value),
    combine=lambda sums: sums.mean(ratio) / (sums[predicted_value] / sums[actual_value]),
)
PRB = Metric(
    key="prb",
    label="PRB",
    title="Price-related bias",
    formula="slope of ratio / median ratio − 1 on log₂((predicted / median ratio + actual) / 2)",
    sentence="Each time the value doubles, the ratio of prediction to actual is {percent} {higher_or_lower}.",
    advice="Below 0, cheap items are valued higher than dear ones for their price. It is steadier than PRD.",
    direction="zero",
    unit="other",
    tier="request",
    domain=(positive_actuals, actuals_vary, _median_above_zero, _worth_above_zero),
    direct=_price_related_bias,
    interval="jackknife",
)
GINI = Metric(
    key="gini",
    label="Gini",
    title="Normalised Gini",
    formula="Gini of the actuals in the order of the predictions / that in their own order",
    sentence="The predictions sort {actual} with a Gini of {value}, where 1 is a perfect order and 0 is chance.",
    advice="Prefer it when the order matters, as in pricing risks. It says nothing of the predictions' level.",
    direction="high",
    unit="score",
    limits=(-1, 1),
    tier="request",
    domain=(actuals_vary,),
    direct=_gini,
    interval="jackknife",
)
