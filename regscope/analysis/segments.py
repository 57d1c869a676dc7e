"""Metrics per category, or per quantile bin, of any column."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from regscope.analysis.binning import Division, division_by
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.telling_column import telling_division
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT, counted_rows
from regscope.analysis.uncertainty.file_order import unsorted_places
from regscope.analysis.uncertainty.gaps import Contender, Duel, level_among, pairs_among
from regscope.analysis.uncertainty.grouping import groupings
from regscope.analysis.uncertainty.intervals import Estimate, Interval, estimate, interval_at
from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.progress import checkpoint
from regscope.data.selection.conditions import Condition
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric, Scores
from regscope.metrics.scoring import as_float, ranking

MOST_SEGMENTS = 2_000


@dataclass(frozen=True, eq=False)
class Segment:
    label: str
    conditions: Sequence[Condition]
    rows: Ints
    scores: Mapping[str, Scores]
    intervals: Mapping[str, Interval | None]  # of the main metric, per model
    tiny: bool  # too few rows carry weight to rank it
    is_blank: bool
    share_of_actual: float | None  # of their total; None where actuals of both signs make that meaningless
    winner: str | None  # the model that is clearly ahead of every other here
    upset: str | None  # the best model here, where it is clearly ahead of the overall leader


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two segments in which one model's scores differ beyond chance."""

    worse: Segment
    better: Segment


@dataclass(frozen=True, eq=False)
class Segments:
    column: str
    metric: Metric
    segments: Sequence[Segment]  # as `arranged` for the leader
    is_ordered: bool
    contrasts: Mapping[str, Contrast | None]  # per model
    findings: Sequence[Finding]

    def arranged(self, model: str) -> list[Segment]:
        """In the column's own order, or else worst for this model first, with the unranked ones last."""
        ranked = self.ranked(model)
        return list(self.segments if self.is_ordered else dict.fromkeys((*ranked, *self.segments)))

    def ranked(self, model: str) -> list[Segment]:
        """Those with enough rows and a value, worst first."""
        values = {s: s.scores[model][self.metric.key].value for s in self.segments if not s.tiny}
        return sorted((s for s in values if values[s] is not None), key=lambda s: -self.metric.badness(values[s]))


def segments(scoring: Scoring, by: str, metric: Metric, independent: bool) -> Segments | None:
    return _divided(scoring, division_by(scoring.cohort, by), metric, independent) if by else None


def suggested_segments(scoring: Scoring, by: str, metric: Metric, independent: bool) -> Segments | None:
    """Where the user has chosen no column, those of the one that says most about the leader's errors."""
    division, tried = (None, 0) if by else telling_division(scoring.cohort, scoring.reviewed(metric))
    return None if division is None else _divided(scoring, division, metric, independent, tried)


def check_segment_count(division: Division) -> None:
    if (count := len(division.present)) > MOST_SEGMENTS:
        too_many = f"{division.column} has {count:,} different values"
        raise InputError(f"{too_many}, and segments are limited to {MOST_SEGMENTS:,}. Choose a coarser column.")


def _divided(scoring: Scoring, division: Division, metric: Metric, independent: bool, tried: int = 1) -> Segments:
    """`tried` counts the columns among which this one was picked for its differences."""
    cohort, column, leader = scoring.cohort, division.column, scoring.ranked(metric)[0]
    check_segment_count(division)
    groups, places = Groups(cohort.actuals, division.codes), unsorted_places(cohort, independent)
    scored = {name: groups.scored(sample, scoring.shown) for name, sample in cohort.scored.items()}
    positions = list(groups.positions.values())
    tiny = [counted_rows(sample) < FEWEST_ROWS_FOR_A_VERDICT for sample in scored[leader][0]]

    def contenders(at: int, names: Sequence[str]) -> dict[str, Contender]:
        checkpoint()
        ways = groupings(groups.actuals[at], independent, None if places is None else places[positions[at]])
        field = {}
        for name in names:
            sample, scores = replace(scored[name][0][at]), scored[name][1][at]  # a copy, whose sums are not kept
            field[name] = Contender(sample, scores, estimate(sample, scores, [metric], ways)[metric.key])
        return field

    level, shares = level_among(tiny.count(False) * (len(scored) - 1)), _shares_of_actual(groups)
    by_code = {}
    for at, code in enumerate(groups.positions):
        scores = {name: by_segment[at] for name, (_, by_segment) in scored.items()}
        field = {} if tiny[at] else contenders(at, ranking(scores, metric))
        best = next(iter(field), "")
        beats = cache(partial(_is_clearly_ahead, metric, field, level, best))
        fair = len(field) > 1 and not cohort.models[best].in_sample
        upset = fair and best != leader and beats(leader)
        wins = fair and all(map(beats, scores.keys() - {best}))
        by_code[code] = Segment(
            division.label(code),
            division.conditions(code),
            groups.actuals[at].rows,
            scores,
            {name: field[name].estimate.interval if name in field else None for name in scores},
            tiny[at],
            not division.labels[code],
            shares[at],
            best if wins else None,
            best if upset else None,
        )
    natural_order = division.own_order(cohort.dataset)
    listed = [by_code[code] for code in natural_order or by_code]
    whole = Segments(column, metric, listed, natural_order is not None, {}, cohort.dataset.label_findings(column))

    def estimate_in(name: str, segment: Segment) -> Estimate:
        return contenders(list(by_code.values()).index(segment), [name])[name].estimate

    contrasts = {name: _contrast(whole, name, partial(estimate_in, name), tried) for name in scored}
    return replace(whole, segments=whole.arranged(leader), contrasts=contrasts)


def _is_clearly_ahead(metric: Metric, field: Mapping[str, Contender], level: float, best: str, rival: str) -> bool:
    return rival in field and Duel(metric, field[best], field[rival]).is_lead(level)


def _shares_of_actual(groups: Groups) -> Sequence[float | None]:
    totals = [part.mean * part.total_weight if part.total_weight else 0.0 for part in groups.actuals]
    if any(part.extremes[0] < 0 for part in groups.actuals) or not 0 < (whole := sum(totals)) < math.inf:
        return [None] * len(totals)
    return [total / whole for total in totals]


def _contrast(found: Segments, model: str, estimate_in: Callable[[Segment], Estimate], tried: int) -> Contrast | None:
    """The worst and the best segment if they clearly differ, or else the two whose intervals lie furthest apart."""
    metric, ranked = found.metric, found.ranked(model)
    spans = {s: _badness_span(metric, interval) for s in ranked if (interval := s.intervals[model])}
    if len(spans) < 2:
        return None
    level = level_among(pairs_among(len(ranked)) * tried)
    surest = max(spans, key=lambda s: spans[s][0]), min(spans, key=lambda s: spans[s][1])
    for pair in dict.fromkeys([(ranked[0], ranked[-1]), surest]):
        worse, better = (metric.badness(as_float(s.scores[model][metric.key])) for s in pair)
        first, second = (interval_at(metric, estimate_in(s), level) for s in pair)
        if first is None or second is None or math.isclose(worse, better, rel_tol=1e-6):
            continue
        reach = math.hypot(worse - _badness_span(metric, first)[0], _badness_span(metric, second)[1] - better)
        if worse - better > reach:
            return Contrast(*pair)
    return None


def _badness_span(metric: Metric, interval: Interval) -> Interval:
    low, high = sorted(map(metric.badness, interval))
    return 0.0 if metric.direction == "zero" and interval[0] < metric.perfect < interval[1] else low, high


SETTINGS = ("by", "metric", "independent")
SEGMENTS = Stage("Scoring segments", segments, SETTINGS, findings=lambda found: found.findings if found else ())
# For the window alone: no chapter reads it, so it reaches neither the JSON nor a report.
SUGGESTED_SEGMENTS = Stage("Choosing segments", suggested_segments, SETTINGS)
