"""Models that predict too few rows to be ranked: their scores on those rows, and their gap to the leader there."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.analysis.uncertainty.gaps import Gap, contender, gap_between
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import ESTIMATES, Estimates
from regscope.base.errors import InputError
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import counted, listing
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Sample


@dataclass(frozen=True, eq=False)
class OwnRows:
    """One model on every row in scope that it predicts."""

    cohort: Cohort
    scores: Scores
    estimates: Estimates
    model: str

    @property
    def sample(self) -> Sample:
        return self.cohort.scored[self.model]


@dataclass(frozen=True, eq=False)
class Partial:
    rows: OwnRows
    leader: str
    shared: int  # how many rows both predict
    values: tuple[float, float] | None  # the main metric there: its own, and the leader's
    gap: Gap | None  # positive where the leader is better
    metric: Metric


def on_own_rows(scoring: Scoring, model: str, independent: bool) -> OwnRows:
    alone = Scoring.of(scoring.cohort.on_own_rows(model), scoring.shown)
    return OwnRows(alone.cohort, alone.scores[model], ESTIMATES.compute(alone, independent), model)


def partial_models(scoring: Scoring, metric: Metric, independent: bool) -> dict[str, Partial]:
    cohort, leader = scoring.cohort, scoring.ranked(metric)[0]
    if cohort.dataset.extent is None or not cohort.dataset.extent.partial:
        return {}
    leading = (cohort if cohort.models[leader].is_fit else cohort.on_own_rows(leader)).scored[leader]
    partials = {}
    for name in cohort.dataset.extent.partial:
        with suppress(InputError):  # all its rows are excluded, or weigh nothing
            partials[name] = _against(on_own_rows(scoring, name, independent), leading, metric, independent)
    return partials


def _against(rows: OwnRows, leader: Sample, metric: Metric, independent: bool) -> Partial:
    shared, ours, theirs = np.intersect1d(rows.sample.actuals.rows, leader.actuals.rows, True, return_indices=True)
    actuals = rows.sample.actuals.take(ours)
    if len(shared) and actuals.total_weight:
        groups = groupings(actuals, independent)
        partial, leading = (
            contender(s.take(at, actuals), metric, groups) for s, at in ((rows.sample, ours), (leader, theirs))
        )
        if partial and leading:
            gap = gap_between(partial, leading, metric).reversed()
            gap = gap if len(shared) >= FEWEST_ROWS_FOR_A_VERDICT else Gap(gap.value, None)
            return Partial(
                rows, leader.name, len(shared), (partial.estimate.value, leading.estimate.value), gap, metric
            )
    return Partial(rows, leader.name, len(shared), None, None, metric)


def standing(partial: Partial) -> str:
    """As in "clearly better than forest on the 80 rows that they share (RMSE 1.8 against 5.6)"."""
    gap, metric = partial.gap, partial.metric
    if gap is None or partial.values is None:
        return f"cannot be compared with {partial.leader}" + ("" if partial.shared else ", as they share no row")
    side = "worse than" if gap.value > 0 else "better than" if gap.value < 0 else "level with"
    clearly = "clearly " if gap.is_lead or gap.is_deficit else ""
    ours, theirs = (metric.show(value, 3) for value in partial.values)
    doubt = "" if clearly or not gap.value else ", which may be chance"
    where = f"on the {counted(partial.shared, 'row')} that they share"
    return f"is {clearly}{side} {partial.leader} {where} ({metric.name} {ours} against {theirs}){doubt}"


def _findings(partials: Mapping[str, Partial]) -> Iterator[Finding]:
    if len(partials) == 1:
        ((name, partial),) = partials.items()
        rows = counted(len(partial.rows.sample), "row")
        text = f"{name} predicts only {rows}, so it is not ranked. It {standing(partial)}."
    elif partials:
        counts = listing((f"{name} ({len(partial.rows.sample):,})" for name, partial in partials.items()), 4)
        text = f"{counts} predict too few rows to be ranked. Each is scored on its own."
    else:
        return
    remedy = (
        Remedy("Rank all on common rows", "common_rows")
        if all(partial.shared for partial in partials.values())
        else None
    )
    yield Finding("partial_models", text, remedy=remedy, weight=72, severity="check", chapter="scores")


PARTIAL = Stage("Scoring the partial models", partial_models, ("metric", "independent"), findings=_findings)
