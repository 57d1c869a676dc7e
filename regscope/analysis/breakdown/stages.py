"""The breakdowns that a review makes: by the chosen column, by series, and along each telling column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from regscope.analysis.binning import SERIES, Division, division_by
from regscope.analysis.breakdown.contrasts import Contrasts, contrasts
from regscope.analysis.breakdown.courses import horizons_of
from regscope.analysis.breakdown.prices import price_column
from regscope.analysis.breakdown.segments import (
    MOST_DESCRIPTIONS,
    MOST_RANKED_BY_METRIC,
    Across,
    Breakdown,
    Segments,
    Tally,
    benchmark_of,
    costs_of,
    descriptions_of,
)
from regscope.analysis.breakdown.telling import telling_divisions
from regscope.analysis.cohort import Cohort
from regscope.analysis.stage import Scoring, Stage
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.metrics.metric import Metric

MOST_SEGMENTS, MOST_ACROSS, MOST_CELLS = 1_000_000, 120, 3_000_000
MOST_TESTED, MOST_MODELS = 2_000, 4


def break_down(
    scoring: Scoring,
    division: Division,
    models: Sequence[str],
    metric: Metric,
    price: str,
    benchmark: str,
    independent: bool,
    tried: int = 1,
    most_tested: int = MOST_RANKED_BY_METRIC,
) -> Breakdown:
    """`tried` counts the columns that this one was picked from. Beyond `most_tested` segments, there are no tests."""
    cohort, price = scoring.cohort, price_column(scoring.cohort.dataset, price)
    _check_count(division, MOST_SEGMENTS, "segments")
    segments = Segments.of(cohort, division, models, scoring.shown)
    groups = segments.tally.groups
    return Breakdown(
        cohort,
        metric,
        segments,
        costs_of(cohort, segments, metric, price, independent),
        price,
        benchmark_of(cohort, groups, metric, benchmark),
        dict(islice(descriptions_of(cohort, segments), MOST_DESCRIPTIONS)),
        contrasts(cohort, groups, models, metric, independent, tried) if len(groups) <= most_tested else Contrasts(),
        adds_horizons=bool(price) and len(horizons_of(cohort)) > 1,
    )


def _check_count(division: Division, most: int, what: str) -> None:
    if (count := len(division.present)) > most:
        too_many = f"{division.column} has {count:,} different values"
        raise InputError(f"{too_many}, and {what} are limited to {most:,}. Choose a coarser column.")


def _with_across(breakdown: Breakdown, scoring: Scoring, across: str, bins: int) -> Breakdown:
    if not across:
        return breakdown
    cohort, lines, models = scoring.cohort, breakdown.segments.tally.groups, list(breakdown.costs)
    division = division_by(cohort, across, bins)
    _check_count(division, min(MOST_ACROSS, MOST_CELLS // len(lines)), "the columns of this table")
    columns = Segments.of(cohort, division, models, [breakdown.metric])
    codes = lines.of_row.astype(np.int32) * len(columns.labels) + columns.tally.groups.of_row
    return replace(breakdown, across=Across(columns, Tally.of(cohort, codes, models, scoring.shown)))


def leading_models(scoring: Scoring, metric: Metric, focus: str | None) -> list[str]:
    """A few of the best, with the one on show."""
    return list(dict.fromkeys([*scoring.ranked(metric)[:MOST_MODELS], focus or scoring.reviewed(metric)]))


def has_several_series(cohort: Cohort) -> bool:
    series = cohort.actuals.series
    return cohort.dataset.forecast is not None and series is not None and series.min() < series.max()


def series_division(cohort: Cohort) -> Division:
    columns = cohort.dataset.roles.series or ()
    return division_by(cohort, columns[0] if len(columns) == 1 else SERIES)


def _chosen(scoring: Scoring, by: str, across: str, bins: int, metric: Metric, **settings: Any) -> Breakdown | None:
    if not by:
        return None
    division, models = division_by(scoring.cohort, by, bins), scoring.ranked(metric)
    breakdown = break_down(scoring, division, models, metric, most_tested=MOST_TESTED, **settings)
    return _with_across(breakdown, scoring, across, bins)


def by_series(
    scoring: Scoring, metric: Metric, focus: str | None, price: str, benchmark: str, independent: bool
) -> Breakdown | None:
    if not has_several_series(scoring.cohort):
        return None
    models = leading_models(scoring, metric, focus)
    return break_down(scoring, series_division(scoring.cohort), models, metric, price, benchmark, independent)


def _profiles(scoring: Scoring, metric: Metric, focus: str | None, bins: int) -> list[Segments]:
    cohort, model = scoring.cohort, focus or scoring.reviewed(metric)
    return [Segments.of(cohort, division, [model], []) for division in telling_divisions(cohort, model, bins)]


def _automatic(
    scoring: Scoring,
    series: Breakdown | None,
    profiles: list[Segments],
    by: str,
    metric: Metric,
    focus: str | None,
    **settings: Any,
) -> Breakdown | None:
    """With no column chosen: by series, or else by the column that says most about the errors."""
    if by or series or not profiles:
        return None if by else series
    models = leading_models(scoring, metric, focus)
    return break_down(scoring, profiles[0].division, models, metric, tried=len(profiles), **settings)


def _findings(breakdown: Breakdown | None) -> Iterator[Finding]:
    if breakdown is not None and not breakdown.segments.division.is_worked_out:
        yield from breakdown.cohort.dataset.label_findings(breakdown.column)


SETTINGS = ("metric", "price", "benchmark", "independent")
SEGMENTS = Stage("Scoring segments", _chosen, ("by", "across", "bins", *SETTINGS), findings=_findings)
BY_SERIES = Stage("Scoring each series", by_series, ("focus", *SETTINGS))
PROFILES = Stage("Following each column", _profiles, ("metric", "focus", "bins"))
AUTOMATIC = Stage("Choosing segments", _automatic, ("by", "focus", *SETTINGS), (BY_SERIES, PROFILES))
