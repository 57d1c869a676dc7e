"""A line for each of the file's targets, of which the review covers one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.base.errors import InputError
from regscope.data.other_targets import SideTargets
from regscope.data.plan import Decision
from regscope.data.selection.scope import narrow
from regscope.metrics.by_group import group_positions
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.sample import Sample
from regscope.metrics.scoring import score


@dataclass(frozen=True, eq=False)
class TargetScores:
    count: int
    scores: Mapping[str, Scores]  # empty where no row of it can be scored


def targets(scoring: Scoring) -> dict[str, TargetScores] | None:
    cohort, extent = scoring.cohort, scoring.cohort.dataset.extent
    assert extent is not None
    if len(extent.targets) > 1:
        # A fit is made for each target, and each has its own common rows.
        in_turn = cohort.lines or any(model.gaps for model in extent.whole.models.values())
        names, samples = extent.targets, dict(_one_by_one(cohort) if in_turn else _stacked(cohort))
    elif cohort.dataset.side_targets:
        names, samples = list(cohort.dataset.side_targets), dict(_side_by_side(scoring))
    else:
        return None
    return {name: _scored(samples.get(name, {}), scoring.shown) for name in names}


def _scored(samples: Mapping[str, Sample], metrics: tuple[Metric, ...]) -> TargetScores:
    count = len(next(iter(samples.values()))) if samples else 0
    return TargetScores(count, {name: score(sample, metrics) for name, sample in samples.items()})


def _stacked(cohort: Cohort) -> Iterator[tuple[str, Mapping[str, Sample]]]:
    """All at once, because there may be hundreds."""
    extent, roles = cohort.dataset.extent, cohort.dataset.whole.roles
    assert extent is not None and roles.target_column
    pooled = replace(extent.whole, plan=extent.whole.plan.decide(target_column=Decision("")))
    every = cohort.again(narrow(pooled, replace(extent.scope, target=None), fitting=False))
    codes, labels = every.dataset.labels(roles.target_column)
    for code, positions in group_positions(every.of_scored(codes)).items():
        actuals = every.actuals.take(np.asarray(positions))
        yield labels[code], {name: sample.take(positions, actuals) for name, sample in every.scored.items()}


def _one_by_one(cohort: Cohort) -> Iterator[tuple[str, Mapping[str, Sample]]]:
    extent = cohort.dataset.extent
    assert extent is not None
    for target in extent.targets:
        with suppress(InputError):
            yield (
                target,
                cohort.again(narrow(extent.whole, replace(extent.scope, target=target), bool(cohort.lines))).scored,
            )


def _side_by_side(scoring: Scoring) -> Iterator[tuple[str, Mapping[str, Sample]]]:
    cohort, dataset = scoring.cohort, scoring.cohort.dataset
    assert dataset.extent is not None
    targets = SideTargets(dataset, needs_ranges=any(metric.tier == "range" for metric in scoring.shown))
    for actual in dataset.side_targets:
        with suppress(InputError):
            is_reviewed = actual == dataset.roles.actual
            yield actual, (cohort if is_reviewed else cohort.again(targets.dataset(actual))).scored


TARGETS = Stage("Scoring the other targets", targets)
