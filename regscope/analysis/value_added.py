"""What each step of a process adds, as from a statistical forecast to an override and then to a consensus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regscope.analysis.benchmark import NAIVE_NAME
from regscope.analysis.cohort import chosen_model, model_called
from regscope.analysis.forecasts.naive import NAIVE, AgainstNaive, naive_forecasts
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import if_fair
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.gaps import Gap, contender, gap_between
from regscope.analysis.uncertainty.grouping import groupings
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import percent
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Sample


@dataclass(frozen=True)
class Step:
    model: str
    before: str  # the step that it starts from
    metric: Metric
    rows: int  # that both predict
    values: tuple[float, float] | None  # the main metric before it and after. None where either is undefined
    gap: Gap | None  # positive where it is an improvement
    changed: int  # rows
    helped: float | None  # the share of those that came closer


def value_added(
    scoring: Scoring, naive: AgainstNaive | None, metric: Metric, steps: tuple[str, ...], independent: bool
) -> list[Step]:
    samples = [_sample_of(scoring, naive, name) for name in steps]
    if len({name for name, _ in samples}) < len(samples):
        raise InputError("A model can be only one of the steps.")
    return [_step(scoring, before, after, metric, independent) for before, after in pairwise(samples)]


def _sample_of(scoring: Scoring, naive: AgainstNaive | None, name: str) -> tuple[str, Sample]:
    cohort = scoring.cohort
    if name.strip().casefold() != NAIVE_NAME or model_called(name, cohort.scored):
        if not (model := chosen_model(cohort, name, "to serve as a step")):
            raise InputError("A step needs the name of a model.")
        return model, cohort.scored[model]
    if naive is None:
        raise InputError("These rows have no naive forecast to serve as a step. That takes a series over time.")
    return NAIVE_NAME, next(iter(cohort.scored.values())).as_benchmark(naive_forecasts(cohort, naive.season))


def _step(
    scoring: Scoring, start: tuple[str, Sample], end: tuple[str, Sample], metric: Metric, independent: bool
) -> Step:
    names, cohort = (end[0], start[0]), scoring.cohort
    known = np.isfinite(start[1].predicted) & np.isfinite(end[1].predicted)
    actuals, places = cohort.actuals.take(known), unsorted_places(cohort, independent)
    before, after = (sample.take(known, actuals) for _, sample in (start, end))
    changed = before.predicted != after.predicted
    changed = changed if actuals.live is None else changed & actuals.live
    with np.errstate(all="ignore"):
        closer = (after.absolute_errors() < before.absolute_errors())[changed]
        ways = groupings(actuals, independent, None if places is None else places[known])
        first, second = contender(before, metric, ways), contender(after, metric, ways)
    counts = len(closer), float(closer.mean()) if len(closer) else None
    if first is None or second is None:
        return Step(*names, metric, len(actuals), None, None, *counts)
    gap = if_fair(gap_between(second, first, metric), after, *map(cohort.models.get, names))
    return Step(*names, metric, len(actuals), (first.estimate.value, second.estimate.value), gap, *counts)


def _findings(steps: Sequence[Step]) -> Iterator[Finding]:
    for step in steps:
        if step.gap is not None and step.gap.is_deficit and step.values is not None:
            before, after = (step.metric.show(value, 3) for value in step.values)
            helped = "" if step.helped is None else f" It brings {percent(step.helped)} of the rows it changes closer."
            harm = f"{step.metric.name} goes from {before} to {after}"
            text = f"The step from {step.before} to {step.model} clearly does harm: {harm}."
            yield Finding(
                "step_harms",
                text + helped,
                step.model,
                weight=74,
                severity="check",
                page="Compare",
                chapter="comparison",
            )


VALUE_ADDED = Stage("Following the steps", value_added, ("metric", "steps", "independent"), (NAIVE,), _findings)
