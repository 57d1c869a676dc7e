"""In how many series, folds or seeds each model is best, and how its score spreads over folds and seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.repeats import repeat_columns
from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import listing
from regscope.data.tables.keys import combined
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import TIE, ranking

MOST_GROUPS_SCORED = 2_000
CLEAR = 2.8  # standard deviations of a fair coin's count
LEAST_SHARE_LOST = 0.6


@dataclass(frozen=True, eq=False)
class Wins:
    by: Sequence[str]
    are_series: bool  # or else folds and seeds
    count: int  # of the groups in which every model has a score
    models: Mapping[str, int]  # best overall first. A tie counts for nobody
    spreads: Mapping[str, tuple[float, float]]  # over folds and seeds: the mean and the standard deviation
    upset: tuple[str, int] | None  # the rival to which the leader clearly loses most groups, and how many

    @property
    def groups(self) -> str:
        return "series" if self.are_series else f"runs by {listing(self.by)}"


def wins(scoring: Scoring, metric: Metric) -> Wins | None:
    cohort, dataset, ranked = scoring.cohort, scoring.cohort.dataset, ranking(scoring.scores, metric)
    repeats = repeat_columns(dataset) if ranked else []
    if repeats:
        by, codes = repeats, combined([cohort.of_scored(dataset.labels(name)[0]) for name in repeats])
    elif dataset.roles.series and cohort.actuals.series is not None and ranked[1:]:
        by, codes = list(dataset.roles.series), cohort.actuals.series
    else:
        return None
    with np.errstate(all="ignore"):
        values = _values([cohort.scored[name] for name in ranked], codes, metric, bool(repeats))
    if values is None or (values := values[:, np.isfinite(values).all(axis=0)]).shape[1] < 2:
        return None
    badness = values if metric.loss is not None and not repeats else metric.badness(values)
    is_best = np.isclose(badness, badness.min(axis=0), rtol=TIE, atol=0)
    counts = dict(zip(ranked, (is_best & (is_best.sum(axis=0) == 1)).sum(axis=1).tolist(), strict=True))
    spreads = {name: (float(row.mean()), float(row.std(ddof=1))) for name, row in zip(ranked, values, strict=True)}
    return Wins(by, not repeats, values.shape[1], counts, spreads if repeats else {}, _upset(ranked, badness))


def _values(samples: Sequence[Sample], codes: Ints, metric: Metric, needs_scores: bool) -> Floats | None:
    """Models by groups. Sums of the loss rank the models as the metric does."""
    groups, loss = Groups(samples[0].actuals, codes), metric.loss
    if loss is not None and not needs_scores:
        return np.array([groups.sums(sample, [loss])[loss] for sample in samples])[:, groups.weights > 0]
    if len(groups) > MOST_GROUPS_SCORED and not metric.combine:
        return None
    return np.array([groups.values(sample, [metric])[metric] for sample in samples])


def _upset(ranked: Sequence[str], badness: Floats) -> tuple[str, int] | None:
    differs = ~np.isclose(badness, badness[0], rtol=TIE, atol=0)
    lost, decided = (differs & (badness < badness[0])).sum(axis=1), differs.sum(axis=1)
    at = int(lost.argmax())
    is_clear = 2 * lost[at] - decided[at] > CLEAR * np.sqrt(decided[at])
    return (ranked[at], int(lost[at])) if is_clear and lost[at] >= LEAST_SHARE_LOST * badness.shape[1] else None


def _findings(tally: Wins | None) -> Iterator[Finding]:
    if tally is not None and tally.upset is not None:
        leader, (rival, lost) = next(iter(tally.models)), tally.upset
        text = (
            f"{leader} leads overall, but {rival} beats it in {lost:,} of the {tally.count:,} {tally.groups}. "
            "The lead comes from the others."
        )
        remedy = Remedy(f"Break down by {tally.by[0]}", "split_by", tally.by[0])
        yield Finding("loses_most", text, leader, remedy, 78, "check", chapter="comparison")


WINS = Stage("Counting wins", wins, ("metric",), findings=_findings)
