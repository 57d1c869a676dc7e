"""What differs beyond chance: one model between segments, and the models within a segment."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.gaps import Contender, Duel, contender, level_among, pairs_among
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import Interval, interval_at
from regscope.base.progress import checkpoint
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Segments go by their place among the groups."""

    intervals: Mapping[str, dict[int, Interval]] = field(default_factory=dict)  # of the main metric, by model
    winners: dict[int, str] = field(default_factory=dict)  # the model that is clearly ahead of every other there
    upsets: dict[int, str] = field(default_factory=dict)  # the best one there, if it is clearly ahead of the leader
    pairs: dict[str, tuple[int, int]] = field(default_factory=dict)  # for a model, a clearly worse and better segment


def contrasts(
    cohort: Cohort, groups: Groups, models: Sequence[str], metric: Metric, independent: bool, tried: int
) -> Contrasts:
    """The first of `models` is the leader. `tried` counts the columns among which this one was picked."""
    places = unsorted_places(cohort, independent)
    ranked = np.flatnonzero(groups.live_counts >= FEWEST_ROWS_FOR_A_VERDICT).tolist()

    def contenders(at: int, names: Sequence[str]) -> dict[str, Contender]:
        checkpoint()
        positions = groups.positions[at]
        actuals = cohort.actuals.take(positions)
        ways = groupings(actuals, independent, None if places is None else places[positions])
        scored = {name: contender(cohort.scored[name].take(positions, actuals), metric, ways) for name in names}
        return {name: entry for name, entry in scored.items() if entry is not None}

    result, level = Contrasts({name: {} for name in models}), level_among(len(ranked) * (len(models) - 1))
    values: dict[str, dict[int, float]] = {name: {} for name in models}
    for at in ranked:
        rivals = contenders(at, models)
        for name, entry in rivals.items():
            values[name][at] = metric.badness(entry.estimate.value)
            result.intervals[name].update({at: entry.estimate.interval} if entry.estimate.interval else {})
        if len(rivals) > 1 and not cohort.models[best := min(rivals, key=lambda name: values[name][at])].in_sample:
            beats = cache(partial(_is_clearly_ahead, metric, rivals, level, best))
            result.upsets.update({at: best} if best != models[0] and beats(models[0]) else {})
            result.winners.update({at: best} if all(map(beats, {*models} - {best})) else {})
    for name, badness in values.items():
        level = level_among(pairs_among(len(badness)) * tried)
        for pair in _likeliest_pairs(metric, badness, result.intervals[name]):
            ends = [interval_at(metric, contenders(at, [name])[name].estimate, level) for at in pair]
            if _are_apart(metric, badness[pair[0]], badness[pair[1]], *ends):
                result.pairs[name] = pair
                break
    return result


def _is_clearly_ahead(metric: Metric, rivals: Mapping[str, Contender], level: float, best: str, other: str) -> bool:
    return other in rivals and Duel(metric, rivals[best], rivals[other]).is_lead(level)


def _likeliest_pairs(
    metric: Metric, badness: dict[int, float], intervals: dict[int, Interval]
) -> list[tuple[int, int]]:
    """The worst and the best segment, and then the two whose intervals lie furthest apart."""
    spans = {at: badness_span(metric, interval) for at, interval in intervals.items()}
    if len(spans) < 2:
        return []
    extremes = max(badness, key=badness.__getitem__), min(badness, key=badness.__getitem__)
    return list(
        dict.fromkeys([extremes, (max(spans, key=lambda at: spans[at][0]), min(spans, key=lambda at: spans[at][1]))])
    )


def _are_apart(metric: Metric, worse: float, better: float, first: Interval | None, second: Interval | None) -> bool:
    if first is None or second is None or math.isclose(worse, better, rel_tol=1e-6):
        return False
    return worse - better > math.hypot(worse - badness_span(metric, first)[0], badness_span(metric, second)[1] - better)


def badness_span(metric: Metric, interval: Interval) -> Interval:
    """The interval of a metric's badness, from that of its value."""
    low, high = sorted(map(metric.badness, interval))
    return 0.0 if metric.direction == "zero" and interval[0] < metric.perfect < interval[1] else low, high
