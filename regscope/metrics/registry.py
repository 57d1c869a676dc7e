"""Every metric, in the order in which they are shown."""

from collections.abc import Iterable

from regscope.base.errors import InputError
from regscope.metrics.families import agreement, losses, ranges, ratios, relative, scaled, sizes
from regscope.metrics.metric import Metric

METRICS = {
    metric.key: metric
    for metric in (
        sizes.MAE,
        sizes.MSE,
        sizes.RMSE,
        sizes.MEDAE,
        sizes.RMSLE,
        agreement.R2,
        agreement.ADJUSTED_R2,
        sizes.MEAN_ERROR,
        sizes.TOTAL_ERROR,
        sizes.MAX_ERROR,
        sizes.MSLE,
        relative.MAPE,
        relative.WAPE,
        relative.PERCENT_BIAS,
        relative.SMAPE,
        relative.NRMSE,
        relative.NMAE,
        agreement.EXPLAINED_VARIANCE,
        agreement.SQUARED_CORRELATION,
        agreement.CONCORDANCE,
        agreement.KLING_GUPTA,
        agreement.SPEARMAN,
        losses.PINBALL,
        losses.HUBER,
        losses.TWEEDIE,
        losses.POISSON,
        losses.GAMMA,
        losses.D2_ABSOLUTE,
        losses.D2_PINBALL,
        losses.D2_TWEEDIE,
        scaled.MASE,
        scaled.RMSSE,
        relative.WITHIN_TOLERANCE,
        relative.ACCURACY,
        relative.MDAPE,
        relative.CV_RMSE,
        losses.COST,
        ratios.MEDIAN_RATIO,
        ratios.COD,
        ratios.PRD,
        ratios.PRB,
        ratios.GINI,
        ranges.COVERAGE,
        ranges.WIDTH,
        ranges.INTERVAL_SCORE,
        ranges.QUANTILE_LOSS,
        ranges.WIS,
        ranges.CRPS,
    )
}
_TOPIC_KEYS = {
    "The main ones": "mae mse rmse medae rmsle r2",
    "Too high or too low": "mean_error percent_bias total_error",
    "In percent": "wape accuracy mape mdape smape cv_rmse nrmse nmae within_tolerance",
    "Against the usual change": "mase rmsse",
    "Agreement and order": "adjusted_r2 explained_variance squared_correlation concordance kge spearman gini",
    "Losses and costs": (
        "max_error msle cost pinball huber tweedie poisson gamma d2_absolute_error d2_pinball d2_tweedie"
    ),
    "Ratio studies": "median_ratio cod prd prb",
}
TOPICS = {topic: [METRICS[key] for key in keys.split()] for topic, keys in _TOPIC_KEYS.items()}
TOPICS["Ranges"] = [metric for metric in METRICS.values() if metric.tier == "range"]
FOR_FORECASTS = (relative.WAPE.key, relative.PERCENT_BIAS.key)


def find_metric(name: str) -> Metric:
    """By key or label, whatever the case."""
    wanted = name.strip().casefold()
    for metric in METRICS.values():
        if wanted in (metric.key, metric.key.replace("_", "-"), metric.label.casefold()):
            return metric
    raise InputError(f"There is no metric called {name!r}. The metrics are {', '.join(METRICS)}.")


def shown_metrics(chosen: Iterable[str]) -> tuple[Metric, ...]:
    """The defaults and the chosen ones."""
    extra = [find_metric(name) for name in chosen]
    return tuple(metric for metric in METRICS.values() if metric.tier == "default" or metric in extra)


def computed_metrics(shown: tuple[Metric, ...]) -> tuple[Metric, ...]:
    """All but the on-request metrics that nobody asked for."""
    return tuple(metric for metric in METRICS.values() if metric.tier in ("default", "extra") or metric in shown)
