"""Seeing the observations as series over time, and saying which rows do not fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.findings import Finding
from regscope.base.formatting import row_listing
from regscope.data.build.dataset import Dataset
from regscope.data.build.known_actuals import origins_in_doubt
from regscope.data.forecast.timeline import Timeline
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.made import made_field

HORIZON = "horizon"


def with_timeline(dataset: Dataset, timeline: Timeline) -> Dataset:
    """Where the origins give each row's horizon and no column does, it gets one."""
    views, roles = dict(dataset.views), dataset.roles
    if timeline.ahead is not None and not roles.horizon and HORIZON not in views and not origins_in_doubt(dataset):
        beside = dataset.view(roles.order or "").field
        views[HORIZON] = ColumnView(made_field(HORIZON, timeline.ahead, beside), slice(0, len(dataset.rows)))
    findings = _findings(dataset, timeline) if timeline.is_forecast else ()
    return replace(dataset, timeline=timeline, views=views, facts=(*dataset.facts, *findings))


def _findings(dataset: Dataset, timeline: Timeline) -> Iterator[Finding]:
    roles, own = dataset.roles, slice(timeline.observations)
    if origins_in_doubt(dataset):
        text = (
            f"{roles.origin} may have the day or the month first, so there is no horizon and no naive forecast. "
            "Say which in Columns, or with --day-first or --month-first."
        )
        yield Finding("dates_ambiguous", text)
    if len(disputed := timeline.disputed):
        text = (
            f"In {_rows(dataset, disputed)}, one series has different actuals for the same {roles.order}. "
            "They are scored, but make no scale or naive forecast."
        )
        yield Finding("times_repeated", text)
    if len(undated := np.flatnonzero(np.isnan(timeline.clock[own]))):
        text = f"{roles.order} is missing in {_rows(dataset, undated)}: scored, but with no place in time."
        yield Finding("times_missing", text, weight=30)
    if timeline.ahead is not None and len(late := np.flatnonzero(timeline.ahead < 0)):
        what = f"{roles.origin} is after {roles.order}" if roles.origin else f"{roles.horizon} is negative"
        text = f"{what} in {_rows(dataset, late)}: those are scored, but were made in hindsight."
        yield Finding("origin_after_time", text, weight=75, severity="check")


def _rows(dataset: Dataset, positions: Ints) -> str:
    return row_listing(dataset.rows[positions[:5]].tolist(), len(positions))
