"""The main metric by period and by horizon, of all series or of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.analysis.breakdown.segments import Tally
from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Stage
from regscope.base.arrays import Floats
from regscope.data.forecast.steps import DAY
from regscope.data.forecast.timeline import Timeline
from regscope.data.tables.keys import distinct_values
from regscope.metrics.metric import Metric

MOST_PERIODS, MOST_HORIZONS = 40, 200
# A period of one row says little about a metric.
FEWEST_ROWS_PER_PERIOD = 4


@dataclass(frozen=True, eq=False)
class Course:
    """The main metric of some models at each of some places."""

    by: str
    places: Floats
    values: Mapping[str, Floats]


def by_period(cohort: Cohort, models: Sequence[str], metric: Metric) -> Course | None:
    if (timeline := cohort.dataset.forecast) is None:
        return None
    return _course(
        cohort, models, metric, *_periods(timeline, cohort.scored_of_whole(timeline.clock)), MOST_PERIODS + 1
    )


def by_horizon(cohort: Cohort, models: Sequence[str], metric: Metric) -> Course | None:
    if (timeline := cohort.dataset.forecast) is None or timeline.ahead is None:
        return None
    return _course(cohort, models, metric, "horizon", cohort.scored_of_whole(timeline.ahead), MOST_HORIZONS)


def _course(cohort: Cohort, models: Sequence[str], metric: Metric, by: str, places: Floats, most: int) -> Course | None:
    codes, distinct = distinct_values(places)
    order = np.argsort(distinct)[: np.count_nonzero(np.isfinite(distinct))]
    if not 1 < len(order) <= most:
        return None
    values = Tally.of(cohort, codes, models, [metric]).values
    return Course(by, distinct[order], {name: values[name][metric][order] for name in models})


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


def horizons_of(cohort: Cohort) -> list[float]:
    """Those that the scores pool, in steps."""
    timeline = cohort.dataset.forecast
    if timeline is None or timeline.ahead is None:
        return []
    distinct = distinct_values(cohort.scored_of_whole(timeline.ahead))[1]
    return sorted(distinct[np.isfinite(distinct)].tolist())


HORIZONS = Stage("Listing the horizons", lambda scoring: horizons_of(scoring.cohort))
