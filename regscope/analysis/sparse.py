"""Actuals that are mostly zero or small counts, as claims are. An ordinary event among them is no outlier."""

from collections.abc import Iterator

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.base.draws import scattered
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import percent
from regscope.data import vocabulary
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Actuals

PROBED_ROWS, FEWEST_ROWS = 50_000, 30


def is_sparse(actuals: Actuals) -> bool:
    values = actuals.values[scattered(len(actuals), PROBED_ROWS)]
    zeros = np.count_nonzero(values == 0)
    if not len(values) >= FEWEST_ROWS or not 0 < zeros < len(values) or values.min() < 0:
        return False
    is_small = 5 * zeros >= len(values) and (values == np.floor(values)).all() and np.median(values) <= 2
    return bool(is_small or 2 * zeros > len(values))


def _offers(scoring: Scoring, metric: Metric) -> Iterator[Finding]:
    cohort, dataset = scoring.cohort, scoring.cohort.dataset
    if not is_sparse(cohort.actuals):
        return
    values = cohort.actuals.values
    # Whole numbers are counts, which hold their exposure already.
    if not dataset.roles.weight and (values != np.floor(values)).any():
        for name in filter(vocabulary.names_an_exposure, dataset.spare_columns):
            if dataset.column(name).kind == "number":
                text = f"Every row counts the same here, whatever its {name}. If the actuals are rates, weight by it."
                yield Finding("exposure_unused", text, "", Remedy(f"Weight by {name}", "weight_by", name), 56, "check")
    zeros = f"{percent(np.count_nonzero(values == 0) / len(values))} of the actuals are zero"
    if len(cohort.scored) > 1 and 2 * np.count_nonzero(values) < len(values):
        zeros += ", so MAE and WAPE favour a model that predicts next to nothing"
    if metric.tier == "default" and all(sample.extremes[0] > 0 for sample in cohort.scored.values()):
        text = f"{zeros}. Chance decides much of {metric.name}, and a deviance suits them better."
        yield Finding("sparse_actuals", text, "", Remedy("Rank by Poisson deviance", "rank_by", "poisson"), 30)
    elif metric.tier == "default":
        yield Finding("sparse_actuals", f"{zeros}.", weight=30)


SPARSE: Stage[list[Finding]] = Stage(
    "Looking at the actuals", lambda scoring, metric: [*_offers(scoring, metric)], ("metric",), findings=list
)
