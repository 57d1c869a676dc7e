"""Short ways to build samples and reviews in a test, and the metrics as other libraries compute them."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn import metrics as sk

from regscope.chapters.contents import PAGE_STAGES
from regscope.metrics.parameters import Parameters
from regscope.metrics.registry import METRICS
from regscope.metrics.sample import Actuals, Sample, Scales
from regscope.metrics.scoring import as_float, score
from regscope.project.overrides import build_spec
from regscope.study import run as running

FIRST_ROW = 1  # a frame has no header line
PREDICTORS = 2
PARAMETERS = Parameters(quantile=0.8, huber_delta=1.5, tweedie_power=1.5, tolerance=0.15)

DEFAULTS = tuple(metric for metric in METRICS.values() if metric.tier == "default")


def samples_of(actual, *predictions, weight=None, clusters=None, predictors=PREDICTORS):
    """Models a, b… on shared actuals, numbered as the rows of a frame and in order of time."""
    count = len(actual)
    weight = None if weight is None else np.asarray(weight, float)
    values, rows = np.asarray(actual, float), np.arange(count)
    scales = Scales(lambda: [[np.sum(abs(np.diff(values)) ** power) / max(count - 1, 1)] for power in (1, 2)])
    actuals = Actuals("y", values, rows + FIRST_ROW, weight, rows, clusters, rows * 0, scales)
    return [
        Sample(actuals, chr(ord("a") + place), np.asarray(predicted, float), predictors, PARAMETERS)
        for place, predicted in enumerate(predictions)
    ]


def sample_of(actual, predicted, weight=None, **options):
    return samples_of(actual, predicted, weight=weight, **options)[0]


def values_of(sample, metrics=None):
    """NaN where a metric is undefined."""
    return {
        key: as_float(found) for key, found in score(sample, list(metrics or (METRICS[key] for key in ORACLES))).items()
    }


def ordinary(seed, count=40, weighted=False):
    """Positive actuals, predictions and weights, on which every metric is defined."""
    random = np.random.default_rng(seed)
    actual = random.lognormal(2, 0.6, count)
    return actual, actual * random.lognormal(0.05, 0.25, count), random.uniform(0.2, 3, count) if weighted else None


def run(spec, stages=PAGE_STAGES, **more):
    return running.run(spec, stages, **more)


def reviewed(columns, stages=PAGE_STAGES, **options):
    """A review of the column y. Unless it is a fit, the columns with one-letter names but w and x are the models."""
    frame = pd.DataFrame(columns)
    if "feature" not in options:
        options.setdefault("predicted", [name for name in frame if len(name) == 1 and name not in "wxy"])
    return run(build_spec(frame, {"actual": "y", **options}), stages=stages)


def rows_of(result, positions):
    return result.dataset.rows[positions].tolist()


def weighted_median(values, weight=None):
    """The midpoint of the values that minimise the weighted distance to all, found by trying each."""
    if weight is None:
        return float(np.median(values))
    values, weight = values[weight > 0], weight[weight > 0]
    cost = np.abs(values[:, None] - values) @ weight
    best = values[cost <= cost.min() * (1 + 1e-13)]
    return (best.min() + best.max()) / 2


def _sk(function, **options):
    return lambda y, p, w: function(y, p, sample_weight=w, **options)


def _concordance(y, p, w):
    (first, both), (_, second) = np.cov(y, p, aweights=w, bias=True)
    return 2 * both / (first + second + np.average(y - p, weights=w) ** 2)


def _correlation(y, p, w):
    (first, both), (_, second) = np.cov(y, p, aweights=w)
    return both / math.sqrt(first * second)


def _spearman(y, p, w):
    if w is None:
        return stats.spearmanr(y, p).statistic
    return _correlation(*(((v[:, None] > v) + (v[:, None] == v) / 2) @ w for v in (y, p)), w)


def _d2(loss):
    """Against the best constant, which for these losses is one of the actuals."""

    def saved(y, p, w):
        return 1 - np.average(loss(y - p), weights=w) / np.average(loss(y - y[:, None]), axis=1, weights=w).min()

    return saved


def _huber(y, p, w):
    return np.average(special.huber(PARAMETERS.huber_delta, y - p), weights=w)


def _mase(y, p, w):
    return np.average(abs(y - p), weights=w) / np.mean(abs(np.diff(y)))


def _kge(y, p, w):
    spread = np.sqrt(np.cov(p, aweights=w) / np.cov(y, aweights=w))
    return 1 - np.linalg.norm(
        [_correlation(y, p, w) - 1, spread - 1, np.average(p, weights=w) / np.average(y, weights=w) - 1]
    )


def _adjusted(y, p, w):
    return 1 - (1 - sk.r2_score(y, p, sample_weight=w)) * (len(y) - 1) / (len(y) - PREDICTORS - 1)


def _cod(y, p, w):
    median = weighted_median(p / y, w)
    return 100 * np.average(abs(p / y - median), weights=w) / median


def _prb(y, p, w):
    median = weighted_median(p / y, w)
    return np.polyfit(np.log2((p / median + y) / 2), p / y / median - 1, 1, w=None if w is None else np.sqrt(w))[0]


def _lorenz_gini(y, key, w):
    steps, w = np.unique(key, return_inverse=True)[1], np.ones(len(y)) if w is None else w
    rows, amounts = (np.append(0, np.cumsum(np.bincount(steps, part))) / part.sum() for part in (w, w * y))
    return 1 - 2 * np.trapezoid(amounts, rows)


def _cost(y, p, w):
    return np.average(np.where(y > p, PARAMETERS.cost_under * (y - p), PARAMETERS.cost_over * (p - y)), weights=w)


ORACLES = {
    "accuracy": lambda y, p, w: 1 - np.average(abs(y - p), weights=w) / np.average(abs(y), weights=w),
    "mdape": lambda y, p, w: weighted_median(abs(1 - p / y), w),
    "cv_rmse": lambda y, p, w: sk.root_mean_squared_error(y, p, sample_weight=w) / np.average(y, weights=w),
    "cost": _cost,
    "median_ratio": lambda y, p, w: weighted_median(p / y, w),
    "cod": _cod,
    "prd": lambda y, p, w: np.average(p / y, weights=w) * np.average(y, weights=w) / np.average(p, weights=w),
    "prb": _prb,
    "gini": lambda y, p, w: _lorenz_gini(y, p, w) / _lorenz_gini(y, y, w),
    "mae": _sk(sk.mean_absolute_error),
    "mse": _sk(sk.mean_squared_error),
    "rmse": _sk(sk.root_mean_squared_error),
    "medae": lambda y, p, w: weighted_median(abs(y - p), w),
    "rmsle": _sk(sk.root_mean_squared_log_error),
    "msle": _sk(sk.mean_squared_log_error),
    "r2": _sk(sk.r2_score),
    "adjusted_r2": _adjusted,
    "mean_error": lambda y, p, w: np.average(y - p, weights=w),
    "total_error": lambda y, p, w: np.sum((y - p) * (1 if w is None else w)),
    "max_error": lambda y, p, w: sk.max_error(y, p),
    "mape": _sk(sk.mean_absolute_percentage_error),
    "percent_bias": lambda y, p, w: np.average(y - p, weights=w) / np.average(abs(y), weights=w),
    "wape": lambda y, p, w: np.average(abs(y - p), weights=w) / np.average(abs(y), weights=w),
    "smape": lambda y, p, w: np.average(2 * abs(y - p) / (abs(y) + abs(p)), weights=w),
    "nrmse": lambda y, p, w: sk.root_mean_squared_error(y, p, sample_weight=w) / np.ptp(y),
    "nmae": lambda y, p, w: sk.mean_absolute_error(y, p, sample_weight=w) / np.ptp(y),
    "explained_variance": _sk(sk.explained_variance_score),
    "squared_correlation": lambda y, p, w: _correlation(y, p, w) ** 2,
    "concordance": _concordance,
    "spearman": _spearman,
    "pinball": _sk(sk.mean_pinball_loss, alpha=PARAMETERS.quantile),
    "huber": _huber,
    "tweedie": _sk(sk.mean_tweedie_deviance, power=PARAMETERS.tweedie_power),
    "poisson": _sk(sk.mean_poisson_deviance),
    "gamma": _sk(sk.mean_gamma_deviance),
    "d2_absolute_error": _d2(np.abs),
    "d2_pinball": _d2(lambda error: error * (PARAMETERS.quantile - (error < 0))),
    "d2_tweedie": _sk(sk.d2_tweedie_score, power=PARAMETERS.tweedie_power),
    "mase": _mase,
    "rmsse": lambda y, p, w: np.sqrt(np.average((y - p) ** 2, weights=w) / np.mean(np.diff(y) ** 2)),
    "kge": _kge,
    "within_tolerance": lambda y, p, w: np.average(abs(y - p) <= PARAMETERS.tolerance * abs(y), weights=w),
}


def in_full(result):
    """With every chapter of the report chosen."""
    return replace(result, spec=replace(result.spec, sections=("all",)))
