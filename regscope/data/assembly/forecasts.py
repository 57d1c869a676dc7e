"""Seeing the observations as series over time, and saying which rows do not fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing, row_listing
from regscope.base.progress import announce
from regscope.data.assembly.dataset import Dataset
from regscope.data.assembly.known_actuals import origins_in_doubt, timeline_of
from regscope.data.forecast.timeline import Timeline
from regscope.data.guessing.dependence import plainly_distinct
from regscope.data.guessing.series import MOST_CLASHES, guess_horizon, guess_lag, guess_origin, guess_series
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.keys import data_rows
from regscope.data.tables.made import made_field
from regscope.data.tables.table import Table
from regscope.data.vocabulary import names_a_unit

HORIZON = "horizon"


def with_timeline(dataset: Dataset, history: Table | None) -> Dataset:
    roles = dataset.roles
    if not roles.order:
        if history is not None or roles.series or roles.origin:
            wanted = "History" if history is not None else "A series" if roles.series else "An origin"
            raise InputError(f"{wanted} needs the time of each row, and no column was taken for that.", "Use --order.")
        return replace(dataset, roles=replace(roles, series=(), origin="", horizon=""))
    announce("Following the series")
    dataset = replace(dataset, history=history)
    dataset = replace(dataset, roles=_roles(dataset))
    timeline = timeline_of(dataset) if dataset.roles.series is not None else None
    dataset = replace(dataset, roles=replace(dataset.roles, series=dataset.roles.series or ()))
    if timeline is None or len(timeline.disputed) > 2 * MOST_CLASHES * len(dataset.rows):
        return _without_timeline(dataset, timeline)
    views = dict(dataset.views)
    if (
        timeline.ahead is not None
        and not dataset.roles.horizon
        and HORIZON not in views
        and not origins_in_doubt(dataset)
    ):
        beside = dataset.view(roles.order).field
        views[HORIZON] = ColumnView(made_field(HORIZON, timeline.ahead, beside), slice(0, len(dataset.rows)))
    findings = [*_findings(dataset, timeline)] if timeline.is_forecast else []
    return replace(dataset, timeline=timeline, views=views, findings=(*dataset.findings, *findings))


def _roles(dataset: Dataset) -> Roles:
    """With the series as None where no columns tell them apart."""
    roles, time = dataset.roles, dataset.view(dataset.roles.order or "")
    taken = dataset.taken_columns | {field.name for key in dataset.keys for field in key[1:]}
    free = {name: dataset.views[name] for name in dataset.spare_columns if name not in taken}
    origin = guess_origin(free, time) if roles.origin is None else roles.origin and dataset.column(roles.origin).name
    if roles.horizon is None:
        horizon = guess_horizon({**free, time.field.name: time})
    elif roles.horizon == HORIZON and origin and HORIZON not in dataset.views:
        horizon = ""  # the one that is worked out
    else:
        horizon = roles.horizon and dataset.column(roles.horizon).name
    series: tuple[str, ...] | None
    if roles.series is None:
        assert dataset.order is not None
        when = [
            _comparable(dataset.view(name)) for name in (roles.order, origin or horizon, roles.target_column) if name
        ]
        labels = {name: view for name, view in free.items() if name not in (origin, horizon)}
        earlier = dataset.history or (dataset.tables[1] if dataset.catalog.truth else None)
        several = [name for name, view in labels.items() if earlier and _names_several(earlier, view.field.own_name)]
        series = guess_series(labels, when, dataset.actual, dataset.order, several)
        if series is not None:
            # The scored rows may be of one store, and the history of all.
            series += tuple(name for name in several if not labels[name].clusters().any())
        if series == () and roles.cluster in labels:
            series = (roles.cluster,)  # customers whose times never coincide are still series of their own
    else:
        series = tuple(dataset.column(name).name for name in roles.series)
    if roles.horizon is None and series is not None and not (origin or horizon):
        horizon = guess_lag(free, time, series, dataset.actual)
    return replace(roles, series=series, origin=origin, horizon=horizon)


def _names_several(table: Table, name: str) -> bool:
    """Whether that table has such a column, with several labels that each recur."""
    for field in Catalog([table], False).matching(name, [0]):
        view = ColumnView(field, data_rows(table))
        if field.cells.kind == "text" or field.is_id or names_a_unit(name):
            return not plainly_distinct(view) and 0 < view.clusters().max(initial=0) < table.count / 2
    return False


def _comparable(view: ColumnView) -> Floats | Ints:
    return view.clusters() if view.field.cells.kind == "text" else view.take(view.field.numbers(ask=False))


def _without_timeline(dataset: Dataset, timeline: Timeline | None) -> Dataset:
    """Several rows of each time, and nothing that says which of them follows which."""
    roles = dataset.roles
    rows = "several rows" if timeline is None else _rows(dataset, timeline.disputed)
    same = listing([*(roles.series or ()), roles.order or ""])
    why = f"{rows} share a {same} but differ in {dataset.actual_name}, so they are no series"
    if dataset.history is not None or roles.series:
        raise InputError(f"{why[0].upper()}{why[1:]}.", "Name every column that tells series apart with --series.")
    return replace(dataset, no_timeline=why, roles=replace(roles, origin="", horizon=""))


def _findings(dataset: Dataset, timeline: Timeline) -> Iterator[Finding]:
    roles, own = dataset.roles, slice(timeline.observations)
    if origins_in_doubt(dataset):
        text = (
            f"{roles.origin} may have the day or the month first, so there is no horizon and no naive forecast. "
            "Say which under Reading options, or with --day-first or --month-first."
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
