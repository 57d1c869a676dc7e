"""The scores of totals: what is best row by row need not be best for a store and a week."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.analysis.uncertainty.gaps import contender, gaps_over
from regscope.analysis.uncertainty.grouping import groupings
from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data.tables.keys import combined
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Actuals, Sample, inverse
from regscope.metrics.scoring import best_models, ranking, score


@dataclass(frozen=True, eq=False)
class Totals:
    by: Sequence[str]
    apart: str  # the origin or the horizon, across which nothing is summed; empty if there is none or it is in `by`
    count: int
    scores: Mapping[str, Scores]
    metric: Metric
    by_row: str  # the leader row by row
    is_clear: bool  # whether the leader on totals clearly beats that one
    has_page: bool

    @property
    def leader(self) -> str | None:
        best = best_models(self.scores, self.metric)
        return self.by_row if self.by_row in best else next(iter(best), None)

    @property
    def sentence(self) -> str:
        level, metric, leader = f"On totals by {listing(self.by)}", self.metric, self.leader
        if leader is None:
            return f"{level}, {metric.name} is undefined."
        ours, theirs = (metric.show(self.scores[name][metric.key].value, 3) for name in (leader, self.by_row))
        if len(self.scores) == 1:
            return f"{level}, the {metric.name} of {leader} is {ours}."
        if leader == self.by_row:
            return f"{level}, {leader} leads too ({metric.name} {ours})."
        last = ranking(self.scores, metric)[-1] == self.by_row and len(self.scores) > 2
        return (
            f"{level}, the leader changes: {leader} has {metric.name} {ours} against {theirs} for {self.by_row}"
            f"{', which comes last' if last else ''}.{'' if self.is_clear else ' That gap may be chance.'}"
        )


def totals(scoring: Scoring, metric: Metric, sum_to: tuple[str, ...], independent: bool) -> Totals | None:
    if not sum_to:
        return None
    cohort, dataset = scoring.cohort, scoring.cohort.dataset
    by = list(dict.fromkeys(dataset.column(name).name for name in sum_to))
    labels = {name: cohort.of_scored(dataset.labels(name)[0]) for name in by}
    apart = _kept_apart(cohort)
    codes = combined([*labels.values(), *([cohort.of_scored(dataset.labels(apart)[0])] if apart else [])])
    samples = _summed(cohort, codes, [own for name, own in labels.items() if name != dataset.roles.order])
    with np.errstate(all="ignore"):
        scores = {name: score(sample, scoring.shown) for name, sample in samples.items()}
    by_row, ranked = scoring.ranked(metric)[0], ranking(scores, metric)
    actuals, is_clear = samples[by_row].actuals, False
    if by_row in ranked[1:] and len(actuals) >= FEWEST_ROWS_FOR_A_VERDICT:
        groups = groupings(actuals, independent)
        field = {name: own for name in ranked if (own := contender(samples[name], metric, groups))}
        is_clear = gaps_over(field.pop(by_row), field, metric)[ranked[0]].is_lead
    apart = "" if apart in by else apart
    return Totals(by, apart, len(actuals), scores, metric, by_row, is_clear, dataset.forecast is not None)


def _kept_apart(cohort: Cohort) -> str:
    """The origin. Failing that the horizon, where a total would otherwise count a series and time twice."""
    dataset, timeline = cohort.dataset, cohort.dataset.timeline
    if dataset.roles.origin or not dataset.roles.horizon or timeline is None:
        return dataset.roles.origin or dataset.roles.horizon or ""
    keys = (cohort.of_scored(dataset.of_whole(key)) for key in (timeline.series, timeline.steps.of_row))
    points = combined([np.unique(key, return_inverse=True)[1] for key in keys])
    return dataset.roles.horizon if np.bincount(points).max() > 1 else ""


def _summed(cohort: Cohort, codes: Ints, labels: Sequence[Ints]) -> dict[str, Sample]:
    """A row of weight 2 is summed twice. A total whose rows all weigh nothing is left out."""
    rows = cohort.actuals
    kept = np.flatnonzero(np.bincount(codes, rows.weight))
    example = inverse(codes)[kept]

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(codes, rows.weighted(values))[kept])

    actuals = Actuals(
        rows.name,
        total(rows.values),
        np.arange(len(kept)),
        sequence=None if rows.sequence is None else rows.sequence[example],
        clusters=combined([own[example] for own in labels]) if labels else None,
        scales="a total has no scale",
    )
    return {
        name: replace(own, actuals=actuals, predicted=total(own.predicted), ranges=None)
        for name, own in cohort.scored.items()
    }


def _findings(found: Totals | None) -> Iterator[Finding]:
    if found is not None and found.leader not in (None, found.by_row):
        page = "Over time" if found.has_page else ""
        yield Finding("totals_leader", found.sentence, weight=75, severity="check", page=page, chapter="time")


TOTALS = Stage("Scoring totals", totals, ("metric", "sum_to", "independent"), findings=_findings)
