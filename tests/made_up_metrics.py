"""Metrics that the registry lacks. All but the declared medians say nothing more than how they are computed."""

import numpy as np

from regscope.metrics.families.relative import share_of_actual
from regscope.metrics.medians import median_of
from regscope.metrics.metric import Metric
from regscope.metrics.terms import error


def made_up(key, **fields):
    return Metric(key, key, key, "", "", "", **fields)


def weights_of(sample):
    return sample.actuals.weighted(np.ones(len(sample)))


def quantile(values, sample, level):
    """The middle of the first value whose running weight reaches the level and the first that passes it."""
    order = np.argsort(values)
    running = np.cumsum(weights_of(sample)[order])
    return float(values[order[running.searchsorted(level * running[-1] + np.array([-1e-9, 1e-9]))]].mean())


def gini(sample):
    """Of the actuals, with the rows in the order of their predictions."""
    order = np.argsort(sample.predicted)
    weight, actual = weights_of(sample)[order], sample.actuals.values[order]
    ranks = (np.cumsum(weight) - weight / 2) / weight.sum()
    return float((weight * actual) @ (2 * ranks - 1) / (weight @ actual))


def ratio(batch):
    return batch.predicted / batch.actual


P90 = made_up("p90", direct=lambda sample: quantile(sample.absolute_errors(), sample, 0.9))
MEDIAN_APE = made_up("mdape", direct=lambda s: quantile(s.absolute_errors() / s.actuals.values, s, 0.5))
GINI = made_up("gini", direct=gini, direction="high", limits=(-1, 1))
DIRECT = {metric.key: metric for metric in (P90, MEDIAN_APE, GINI)}

DECLARED_MEDIAN_APE = made_up("declared_mdape", **median_of(share_of_actual))
MEDIAN_RATIO = made_up("median_ratio", direction="high", **median_of(ratio))
MEDIAN_ERROR = made_up("median_error", direction="zero", **median_of(error))
