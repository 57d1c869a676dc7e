"""A label column whose groups differ so much that a pooled R² flatters every model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import Baseline, against
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.analysis.weak_spots.leaks import is_an_outcome
from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding, Remedy
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.metrics.families.agreement import R2
from regscope.metrics.metric import Metric

LEAST_EXPLAINED = 0.5
FEWEST_ROWS_PER_GROUP = 5
MOST_GROUPS = 1_500
PROBE_ROWS = 4_000


@dataclass(frozen=True)
class UnlikeGroups:
    column: str
    groups: int
    explained: float  # the R² of predicting each group's own mean
    model: str  # the leader
    pooled_r2: float
    baseline: Baseline | None
    is_forecast: bool  # then the means are known only with hindsight, and the naive forecast is the fair test

    @property
    def within_r2(self) -> float:
        """The leader's R² against each group's own mean."""
        return 1 - (1 - self.pooled_r2) / (1 - self.explained)

    @property
    def flatters(self) -> bool:
        return self.within_r2 <= 0 < self.pooled_r2


def unlike_groups(scoring: Scoring, estimates: Estimates, metric: Metric) -> UnlikeGroups | None:
    cohort, leader = scoring.cohort, scoring.reviewed(metric)
    actuals, r2 = cohort.actuals, scoring.scores[leader][R2.key].value
    if r2 is None or cohort.models[leader].in_sample:
        return None
    with np.errstate(all="ignore"):
        for column in _likely_columns(cohort):
            codes = cohort.of_scored(cohort.dataset.labels(column)[0])
            means, groups = _group_means(actuals.values, codes, actuals.weight)
            explained = 1 - actuals.mean_of(np.square((actuals.values - means) / actuals.deviation))
            fair = 1 < groups <= len(codes) / FEWEST_ROWS_PER_GROUP and _beyond_chance(explained, groups, len(codes))
            if (
                fair
                and explained < 1 - 1e-9
                and not (_are_bands(actuals.values, codes) or is_an_outcome(cohort, codes))
            ):
                baseline, is_forecast = against(means, scoring, estimates, metric), cohort.dataset.forecast is not None
                return UnlikeGroups(column, groups, explained, leader, r2, baseline, is_forecast)
    return None


def _likely_columns(cohort: Cohort) -> list[str]:
    """Going by a few rows, the one that explains most first."""
    dataset = cohort.dataset
    views = {name: dataset.views[name] for name in dataset.spare_columns}
    labelled = [
        name
        for name, view in views.items()
        if view.field.cells.kind == "text" or vocabulary.names_a_group(name) or vocabulary.names_a_unit(name)
    ]
    labelled = [name for name in labelled if views[name].may_hold_categories(MOST_GROUPS)]
    if not labelled:
        return []
    positions = cohort.of_scored(np.arange(len(dataset.rows), dtype=np.int32))
    if len(positions) > PROBE_ROWS:
        positions = np.sort(np.random.default_rng(0).choice(positions, PROBE_ROWS, replace=False))
    actual, shares = dataset.actual[positions], {}
    for name in labelled:
        checkpoint()
        means, groups = _group_means(actual, np.unique(views[name].texts(positions), return_inverse=True)[1], None)
        shares[name] = _adjusted(1 - np.square(actual - means).mean() / actual.var(), groups, len(actual))
    return sorted((name for name in shares if shares[name] > 0.8 * LEAST_EXPLAINED), key=lambda name: -shares[name])


def _group_means(values: Floats, codes: Ints, weight: Floats | None) -> tuple[Floats, int]:
    """For each row, the mean of its group, and how many groups there are."""
    totals = np.bincount(codes, weight)
    sums = np.bincount(codes, values if weight is None else values * weight)
    return np.nan_to_num(sums / totals)[codes], int(np.count_nonzero(totals))


def _adjusted(explained: float, groups: int, rows: int) -> float:
    return 1 - (1 - explained) * (rows - 1) / (rows - groups) if rows > groups else 0.0


def _beyond_chance(explained: float, groups: int, rows: int) -> bool:
    return rows >= 20 and _adjusted(explained, groups, rows) >= LEAST_EXPLAINED


def _are_bands(values: Floats, codes: Ints) -> bool:
    """Whether the groups were cut from the actuals themselves, as cheap and dear are. No model knows those."""
    low, high = np.full(codes.max() + 1, np.inf), np.full(codes.max() + 1, -np.inf)
    np.minimum.at(low, codes, values)
    np.maximum.at(high, codes, values)
    order = np.argsort(low)[: np.count_nonzero(low <= high)]
    gaps, widths = low[order][1:] - high[order][:-1], (high - low)[order]
    return bool((gaps >= 0).all() and np.median(gaps / np.maximum(widths[1:], widths[:-1])) < 0.25)


def _findings(found: UnlikeGroups | None) -> Iterator[Finding]:
    if found is not None and found.flatters:
        text = (
            f"The R² of {R2.show(found.pooled_r2)} comes from the differences in {found.column}: within each "
            f"{found.column} it is {R2.show(found.within_r2)}, so {found.model} does not beat each one's own mean."
        )
        remedy = Remedy(f"Split by {found.column}", "split_by", found.column)
        if found.is_forecast:
            text = f"{text.removesuffix('.')}, taken with hindsight."
            yield Finding("pooled_groups", text, found.model, remedy, 50, "check")
        else:
            yield Finding("pooled_groups", text, found.model, remedy, 90, "stop")


UNLIKE_GROUPS = Stage("Comparing groups", unlike_groups, ("metric",), (ESTIMATES,), _findings)
