"""The weak spots of one model: proposed by half of the rows, confirmed by the others, and measured on all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.weak_spots.columns import Searchable, candidate_names, searchable_columns
from regscope.analysis.weak_spots.evidence import Evidence, gather
from regscope.analysis.weak_spots.measure import Measurer, Spot
from regscope.analysis.weak_spots.search import LEAST_ROWS, Candidate, Search
from regscope.base.arrays import Bools, Floats
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.data.build.dataset import Dataset
from regscope.data.selection.conditions import Condition, parse_condition
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample

FEWEST_ROWS = 100
MOST_SPOTS = 5
MOST_TRIED = 4  # candidates in each round
MOST_OVERLAP = 0.15  # intersection over union


@dataclass(frozen=True, eq=False)
class WeakSpots:
    model: str
    spots: Sequence[Spot] = ()
    columns: Sequence[str] = ()  # that were searched
    searched_rows: int = 0
    obstacle: str = ""  # why there was no search, in a sentence
    strata: Floats = field(default_factory=lambda: np.zeros(0))


def weak_spots(scoring: Scoring, focus: str | None, metric: Metric, independent: bool) -> WeakSpots | None:
    """None where the file has no column to search."""
    cohort, model = scoring.cohort, focus or scoring.reviewed(metric)
    sample, names = cohort.scored[model], candidate_names(cohort)
    if not names:
        return None
    count = len(sample) if sample.actuals.live is None else int(np.count_nonzero(sample.actuals.live))
    if count < FEWEST_ROWS:
        text = f"Too few rows to search for weak spots: that takes {FEWEST_ROWS}, and there are {count}."
        return WeakSpots(model, obstacle=text)
    with np.errstate(all="ignore"):
        if (evidence := gather(cohort, sample, independent)) is None:
            return WeakSpots(model, obstacle=f"The errors of {model} are too small or too large to search.")
        if min(np.count_nonzero(evidence.finding), np.count_nonzero(~evidence.finding)) < 2 * LEAST_ROWS:
            return WeakSpots(model, obstacle="The rows depend on each other too closely to confirm any weak spot.")
        columns = searchable_columns(cohort, names, evidence.positions)
        if evidence.has_subjects:
            columns = [own for own in columns if own.name != cohort.dataset.roles.cluster or own.values is not None]
        if not columns:
            return None
        spots = list(_spots(cohort, sample, evidence, columns, metric))
    return WeakSpots(model, spots, [column.name for column in columns], len(evidence.positions), "", evidence.strata)


def _spots(
    cohort: Cohort, sample: Sample, evidence: Evidence, columns: Sequence[Searchable], metric: Metric
) -> Iterator[Spot]:
    """Each round leaves out the rows of earlier spots, so that no spot is an echo of another."""
    free = np.ones(len(evidence.positions), np.bool_)
    taken: list[Bools] = []
    measurer = None
    while len(taken) < MOST_SPOTS and np.count_nonzero(free & evidence.finding) >= 2 * LEAST_ROWS:
        for candidate in _confirmed(evidence, columns, free):
            inside = candidate.mask()
            terms = sorted(candidate.terms, key=lambda term: (not term.codes, columns.index(term.column)))
            conditions = [condition for term in terms for condition in term.conditions()]
            if any(_overlap(inside, other) for other in taken) or not _reads_back(conditions, cohort.dataset):
                continue
            measurer = measurer or Measurer(sample, evidence.strata, evidence.expected is not None)
            mask = cohort.of_scored(np.logical_and.reduce([own.mask(cohort.dataset) for own in conditions]))
            if spot := measurer.spot(candidate.kind, conditions, mask, metric):
                yield spot
                taken.append(inside)
                free &= ~inside
                break
        else:
            return


def _confirmed(evidence: Evidence, columns: Sequence[Searchable], free: Bools) -> Iterator[Candidate]:
    """Once a spot is confirmed, both halves settle its limits."""
    for candidate in Search(evidence, free & evidence.finding).candidates(columns)[:MOST_TRIED]:
        if evidence.confirms(candidate.kind, candidate.mask(), free):
            settled = Search(evidence, free).refined(candidate)
            yield settled if evidence.confirms(settled.kind, settled.mask(), free) else candidate


def _overlap(first: Bools, second: Bools) -> bool:
    shared, sizes = np.count_nonzero(first & second), (np.count_nonzero(first), np.count_nonzero(second))
    return bool(shared > MOST_OVERLAP * (sum(sizes) - shared) or shared > 0.6 * min(sizes))


def _reads_back(conditions: Sequence[Condition], dataset: Dataset) -> bool:
    """A label such as "=1" cannot be written as a filter, which would then keep other rows."""
    try:
        return all(
            parse_condition(own.text, dataset) == own for own in conditions if dataset.column(own.column).kind == "text"
        )
    except InputError:
        return False


def _findings(found: WeakSpots | None) -> list[Finding]:
    return [
        Finding(
            "weak_spot", spot.sentence, spot.model, weight=60, severity="check", page="Breakdown", chapter="weak-spots"
        )
        for spot in (found.spots[:1] if found else ())
    ]


WEAK_SPOTS = Stage("Searching for weak spots", weak_spots, ("focus", "metric", "independent"), findings=_findings)
