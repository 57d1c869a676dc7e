"""Whether each model adds anything to repeating the latest actual that was known."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.analysis.uncertainty.comparison import FEWEST_ROWS_FOR_A_VERDICT, if_fair
from regscope.analysis.uncertainty.gaps import Gap, contender, gaps_over
from regscope.analysis.uncertainty.grouping import groupings
from regscope.base.arrays import Floats
from regscope.base.draws import scattered
from regscope.base.findings import Finding
from regscope.base.formatting import counted
from regscope.data import vocabulary
from regscope.metrics.families.scaled import MASE, RMSSE
from regscope.metrics.metric import Metric
from regscope.metrics.sample import Scales

ROWS_PROBED, ECHO = 20_000, 0.15  # of the actuals' own change


@dataclass(frozen=True, eq=False)
class AgainstNaive:
    rows: int  # that have a naive forecast
    value: float  # its main metric
    values: Mapping[str, float]  # each model's, on those rows
    gaps: Mapping[str, Gap]  # positive where the model is better
    season: int
    seasonal: AgainstNaive | None = None  # with no season given, the same for the one that the actuals show


def naive_forecasts(cohort: Cohort, season: int) -> Floats:
    """For each scored row; NaN where no actual was known, or where the user has excluded that one."""
    dataset, timeline = cohort.dataset, cohort.dataset.timeline
    assert timeline is not None
    known = np.append(timeline.actual, np.nan)
    if cohort.excluded:
        points = timeline.points().of_entry
        wrong = dataset.whole.rows.searchsorted(np.concatenate(cohort.excluded))
        known[:-1][np.isin(points, points[wrong])] = np.nan
    return np.asarray(known[cohort.scored_of_whole(timeline.naive(season))])


def naive_season(cohort: Cohort) -> int:
    """Nobody forecasts the next hour alone, so with no lead known the naive forecast looks back a whole day."""
    season, timeline = next(iter(cohort.scored.values())).parameters.season, cohort.dataset.timeline
    return timeline.steps_in_a_day if timeline and season == 1 and timeline.ahead is None else season


def against_naive(scoring: Scoring, metric: Metric, independent: bool) -> AgainstNaive | None:
    if (timeline := scoring.cohort.dataset.forecast) is None:
        return None
    season = naive_season(scoring.cohort)
    found = _against(scoring, metric, independent, season)
    # Beating yesterday's actual is no feat where last week's is the better guess.
    if found is not None and season == 1 and timeline.evident_season:
        return replace(found, seasonal=_against(scoring, metric, independent, timeline.evident_season))
    return found


def _against(scoring: Scoring, metric: Metric, independent: bool, season: int) -> AgainstNaive | None:
    cohort = scoring.cohort
    forecasts = naive_forecasts(cohort, season)
    chosen = np.isfinite(forecasts)
    actuals = cohort.actuals.take(chosen)
    if not actuals.total_weight:
        return None
    groups = groupings(actuals, independent)
    field = scoring.by_model(lambda sample: contender(sample.take(chosen, actuals), metric, groups))
    sample = next(iter(cohort.scored.values())).as_benchmark(forecasts[chosen], actuals)
    if (naive := contender(sample, metric, groups)) is None:
        return None
    models = {name: own for name in scoring.ranked(metric) if (own := field[name]) is not None}
    gaps = {name: if_fair(gap, sample, cohort.models[name]) for name, gap in gaps_over(naive, models, metric).items()}
    values = {name: own.estimate.value for name, own in models.items()}
    return AgainstNaive(len(actuals), naive.estimate.value, values, gaps, season)


def unscaled(scoring: Scoring) -> Iterator[Finding]:
    """Of the series that MASE and RMSSE leave out."""
    actuals = scoring.cohort.actuals
    shown = [metric.label for metric in (MASE, RMSSE) if metric in scoring.shown]
    if shown and isinstance(actuals.scales, Scales) and actuals.series is not None:
        lacking = actuals.scales.inverses[0][actuals.series] == 0
        if lacking.any() and not lacking.all():
            series = counted(len(np.unique(actuals.series[lacking])), "series", "series")
            first = scoring.cohort.dataset.series_names(actuals.rows[lacking][:1])[0]
            text = (
                f"{' and '.join(shown)} {'leave' if len(shown) > 1 else 'leaves'} out {series} with no scale "
                f"({counted(int(lacking.sum()), 'row')}, from row {actuals.rows[lacking][0]}: {first}). "
                "Such a series never changes, or has no two times a season apart."
            )
            yield Finding("series_unscaled", text, weight=35)


def _repeaters(scoring: Scoring) -> Iterator[Finding]:
    cohort = scoring.cohort
    if cohort.dataset.forecast is None:
        return
    at = scattered(len(cohort.actuals), ROWS_PROBED)
    latest = naive_forecasts(cohort, 1)[at]
    at, latest = at[np.isfinite(latest)], latest[np.isfinite(latest)]
    with np.errstate(all="ignore"):
        change = np.abs(cohort.actuals.values[at] - latest).sum()
        for name, sample in cohort.scored.items() if len(at) >= FEWEST_ROWS_FOR_A_VERDICT else ():
            if np.abs(sample.predicted[at] - latest).sum() < ECHO * change and not vocabulary.names_a_benchmark(name):
                text = f"{name} merely repeats the latest actual, as the naive forecast does."
                yield Finding("is_naive", text, name, weight=80, severity="check", page="Over time", chapter="time")


NAIVE = Stage("Comparing with the naive forecast", against_naive, ("metric", "independent"))
SERIES_CHECKS: Stage[list[Finding]] = Stage(
    "Finding scales", lambda scoring: [*unscaled(scoring), *_repeaters(scoring)], findings=list
)
