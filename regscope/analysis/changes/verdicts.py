"""Whether a model has clearly become better or worse, and which requirements have flipped."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from regscope.analysis.breakdown.contrasts import badness_span
from regscope.analysis.changes.sides import Sides
from regscope.analysis.cohort import Cohort
from regscope.analysis.partial import OwnRows
from regscope.analysis.requirements import Judgement, Requirement, judged_on, parse_requirement
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT, counted_rows
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.gaps import Contender, Gap, contender, gap_between
from regscope.analysis.uncertainty.grouping import Grouping, groupings, joined
from regscope.analysis.uncertainty.intervals import Estimates, Interval
from regscope.base.errors import InputError
from regscope.metrics.metric import Metric


@dataclass(frozen=True)
class Change:
    now: float | None
    before: float | None
    interval: Interval | None  # of now minus before
    verdict: Literal["worse", "better", "unclear"]


@dataclass(frozen=True)
class Flip:
    requirement: Requirement
    model: str
    before: Judgement
    now: Judgement


def model_changes(sides: Sides, metric: Metric, independent: bool) -> dict[str, Change]:
    cohorts = sides.now.cohort, sides.before.cohort
    # The same series on both sides bring the same size and the same habits, which cancel in the change.
    recur = sides.kind in ("latest", "new_rows") and cohorts[0].dataset.forecast is not None
    ways = [_groupings(cohort, independent, with_clusters=not recur) for cohort in cohorts]
    ways[1] = ways[0] if sides.kind == "paired" else ways[1]
    changes = {}
    for model in sides.models:
        now, before = (contender(cohort.scored[model], metric, way) for cohort, way in zip(cohorts, ways, strict=True))
        values = [None if side is None else side.estimate.value for side in (now, before)]
        if (
            now is None
            or before is None
            or min(counted_rows(now.sample), counted_rows(before.sample)) < FEWEST_ROWS_FOR_A_VERDICT
        ):
            changes[model] = Change(values[0], values[1], None, "unclear")
            continue
        gap = (gap_between if sides.kind == "paired" else _gap_of_samples)(now, before, metric)
        verdict: Literal["worse", "better", "unclear"] = (
            "better" if gap.is_lead else "worse" if gap.is_deficit else "unclear"
        )
        changes[model] = Change(values[0], values[1], _of_the_difference(gap, metric, now, before), verdict)
    return changes


def _groupings(cohort: Cohort, independent: bool, with_clusters: bool) -> list[Grouping]:
    actuals = cohort.actuals if with_clusters else replace(cohort.actuals, clusters=None)
    return groupings(actuals, independent, unsorted_places(cohort, independent))


def _gap_of_samples(now: Contender, before: Contender, metric: Metric) -> Gap:
    """Positive where now is better. One period cannot show how periods vary, so it is taken to vary as those before."""
    ours, theirs = (metric.badness(side.estimate.value) for side in (now, before))
    if now.estimate.interval is None or before.estimate.interval is None:
        return Gap(theirs - ours, None)
    (our_low, our_high), (low, high) = (
        badness_span(metric, ends) for ends in (now.estimate.interval, before.estimate.interval)
    )
    scale = math.sqrt(before.sample.actuals.effective_rows / now.sample.actuals.effective_rows)
    # A few periods show none of the slow swings that widen the interval of a long history.
    slow, quick = (
        joined(
            [
                (way, replace(way, serial=serial and way.serial).half_width(effects))
                for way, effects in before.estimate.effects
            ]
        )
        for serial in (True, False)
    )
    scale *= quick / slow if slow > 0 else 1
    usual = _inherited(high - theirs, theirs - low, scale, metric.distance(before.estimate.value), metric)
    below = math.hypot(max(our_high - ours, usual[1]), theirs - low)
    above = math.hypot(max(ours - our_low, usual[0]), high - theirs)
    return Gap(theirs - ours, (theirs - ours - below, theirs - ours + above)).beyond(1e-9 * abs(theirs))


def _inherited(up: float, down: float, scale: float, distance: float, metric: Metric) -> tuple[float, float]:
    """How far up and down a sample strays whose scatter is `scale` times as large. It never passes a perfect value."""
    if metric.direction == "zero" or not 0 < down < distance:
        return max(up, down) * scale, max(up, down) * scale
    return up * scale, distance * (1 - (1 - down / distance) ** scale)


def _of_the_difference(gap: Gap, metric: Metric, now: Contender, before: Contender) -> Interval | None:
    """A gap's interval, as that of the value now minus the value before."""
    if gap.interval is None:
        return None
    difference, below, above = (
        now.estimate.value - before.estimate.value,
        gap.value - gap.interval[0],
        gap.interval[1] - gap.value,
    )
    rises_when_better = metric.direction == "high" or (
        metric.direction == "zero" and now.estimate.value < metric.perfect
    )
    return (difference - below, difference + above) if rises_when_better else (difference - above, difference + below)


def flips(sides: Sides, requirements: Sequence[str]) -> Iterator[Flip]:
    for wanted in map(parse_requirement, requirements):
        for model in sides.models:
            try:
                before, now = (
                    judged_on(wanted, OwnRows(side.cohort, side.scores[model], Estimates({model: {}}, ()), model))
                    for side in (sides.before, sides.now)
                )
            except InputError:
                break  # the baseline lacks the requirement's column, which the remarks say
            if before.passes != now.passes:
                yield Flip(wanted, model, before, now)
