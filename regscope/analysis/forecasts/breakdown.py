"""The error by series, by period and by horizon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.stage import Scoring, Stage
from regscope.base.arrays import Floats, Ints
from regscope.data.forecast.steps import DAY
from regscope.data.forecast.timeline import Timeline
from regscope.data.tables.keys import distinct_values
from regscope.metrics.by_group import Groups
from regscope.metrics.metric import Metric
from regscope.metrics.sample import inverse
from regscope.metrics.scoring import as_float
from regscope.metrics.terms import absolute, code_sums, error, one

MOST_PERIODS, MOST_HORIZONS, MOST_MODELS = 40, 200, 6
# A period of one row says little about a metric.
FEWEST_ROWS_PER_PERIOD = 4


@dataclass(frozen=True, eq=False)
class BySeries:
    """Those that have scored rows, by their share of the model's error, largest first."""

    model: str
    codes: Ints
    names: Sequence[str]
    counts: Ints
    shares: Floats
    mae: Floats
    mean_error: Floats


@dataclass(frozen=True, eq=False)
class Course:
    """The main metric of the leading models at each of some places."""

    by: str
    places: Floats
    values: Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Courses:
    periods: Course | None
    horizons: Course | None


def by_series(scoring: Scoring, metric: Metric, focus: str | None) -> BySeries | None:
    """Errors count as they do in the main metric: squared for RMSE, and scaled for MASE."""
    cohort = scoring.cohort
    actuals, sample = cohort.actuals, cohort.scored[focus or scoring.reviewed(metric)]
    if cohort.dataset.forecast is None or actuals.series is None:
        return None
    defined = scoring.scores[sample.name][metric.key].value is not None
    series = actuals.series
    with np.errstate(all="ignore"):
        loss = metric.loss if defined and metric.loss else absolute
        sums = code_sums(sample, {loss, absolute, error, one}, series.__getitem__, int(series.max()) + 1)
        losses, sizes, leans, weights = (sums[term] for term in (loss, absolute, error, one))
        counts = weights.astype(np.int64) if actuals.weight is None else np.bincount(series)
        codes = np.flatnonzero(counts)
        codes = codes[np.argsort(-losses[codes], kind="stable")]
        names = cohort.dataset.series_names(actuals.rows[inverse(series)[codes]])
        figures = (np.nan_to_num(losses / losses.sum()), sizes / weights, leans / weights)
    return BySeries(sample.name, codes, names, counts[codes], *(values[codes] for values in figures))


def courses(scoring: Scoring, metric: Metric, focus: str | None) -> Courses | None:
    cohort, timeline = scoring.cohort, scoring.cohort.dataset.forecast
    if timeline is None:
        return None
    models = scoring.ranked(metric)[:MOST_MODELS]
    models[-1] = focus if focus and focus not in models else models[-1]

    def course(by: str, places: Floats, most: int) -> Course | None:
        codes, distinct = distinct_values(places)
        order = np.argsort(distinct)[: np.count_nonzero(np.isfinite(distinct))]
        if not 1 < len(order) <= most:
            return None
        groups = Groups(cohort.actuals, codes)
        scores = {name: groups.scored(cohort.scored[name], [metric])[1] for name in models}
        values = {name: np.array([as_float(own[at][metric.key]) for at in order]) for name, own in scores.items()}
        return Course(by, distinct[order], values)

    period, starts = _periods(timeline, cohort.scored_of_whole(timeline.clock))
    ahead = None if timeline.ahead is None else cohort.scored_of_whole(timeline.ahead)
    return Courses(
        course(period, starts, MOST_PERIODS + 1), None if ahead is None else course("horizon", ahead, MOST_HORIZONS)
    )


def _periods(timeline: Timeline, clock: Floats) -> tuple[str, Floats]:
    """The finest period of which there are not too many, and the start of each row's."""
    codes, times = distinct_values(clock)
    most = max(min(MOST_PERIODS, len(clock) // FEWEST_ROWS_PER_PERIOD), 2)
    if len(times) <= most:
        return timeline.steps.period.replace("step", "period"), clock
    days = np.floor(np.nan_to_num(times) / DAY) if timeline.are_dates else None
    if days is not None:
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        calendar = {"day": days, "week": days - (days + 3) % 7}
        for name, size in (("month", 1), ("quarter", 3), ("year", 12)):
            calendar[name] = (months // size * size).astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)
        for name, starts in calendar.items():
            if 1 < len(np.unique(starts[np.isfinite(times)])) <= most:
                return name, np.where(np.isnan(times), np.nan, starts * DAY)[codes]
    low, width = np.nanmin(times), (np.nanmax(times) - np.nanmin(times)) / min(most, 24)
    return "period", (low + np.minimum((times - low) // width, min(most, 24) - 1) * width)[codes]


BY_SERIES = Stage("Scoring each series", by_series, ("metric", "focus"))
COURSES = Stage("Scoring each period", courses, ("metric", "focus"))
