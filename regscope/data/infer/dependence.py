"""The columns that say how rows depend on one another: their order in time, and their clusters."""

import re
from collections.abc import Sequence

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.hidden import is_hidden
from regscope.data.tables.categories import categories_of
from regscope.data.tables.column_view import ColumnView
from regscope.data.values import arrow
from regscope.data.values.cells import Cells

MOST_DISTINCT = 0.9  # an id that repeats in fewer rows than this leaves is a row's own, with a few slips
_DRAWN = 50_000
_PERIOD = re.compile(r"\s*(\d{4}\W?)?[^\W\d]{1,6}[\W_]?\d{1,4}\s*")  # 2025-W03, 2024Q1, week 7, d_1914


def guess_order(views: Sequence[ColumnView]) -> ColumnView | None:
    """The finest of the date columns that agree in order, or else the one whose name stands out."""
    dated = [view for view in views if _holds_dates(view) and not is_hidden(view.field)]
    ranks = {view: vocabulary.time_rank(view.field.heading) for view in dated}
    named = list(filter(ranks.__getitem__, dated))
    times = [view for view in named if not any(is_origin_of(view, other) for other in named)]
    best = [view for view in times if ranks[view] == max(map(ranks.__getitem__, times))]
    best = [view for view in best if view.field.place == best[0].field.place]
    rivals = [view for view in times if not view.field.cells.doubt]
    if len(rivals) > 1 and set(best) <= set(rivals):
        steps = {view: _steps(view, best) for view in dict.fromkeys((*best, *rivals))}
        if any(steps.values()):
            return max(steps, key=steps.__getitem__)
    return best[0] if len(best) == 1 else None


def guess_period(views: Sequence[ColumnView], models: Sequence[str]) -> ColumnView | None:
    """In a file of forecasts with no dates, the one column that counts or names its periods, or else the horizon."""
    headings = {view: view.field.heading for view in views if not is_hidden(view.field)}
    horizons = [view for view, name in headings.items() if vocabulary.names_a_horizon(name)]
    origins = [view for view, name in headings.items() if vocabulary.names_an_origin(name)]
    if not (horizons or origins or any(map(vocabulary.names_a_forecast, models))):
        return None
    periods = [
        view for view, name in headings.items() if vocabulary.names_a_time(name) and view not in (*horizons, *origins)
    ]
    found = periods or ([] if origins else horizons)
    if len(found) != 1:
        return None
    # Weekdays and "March 2025" do not sort as they read.
    cells = found[0].field.cells
    return found[0] if cells.kind == "number" or all(map(_PERIOD.fullmatch, cells.sample())) else None


def is_origin_of(origin: ColumnView, time: ColumnView) -> bool:
    """`forecast_date` may be when a forecast was made or what it is for. The earlier date is the origin."""
    kinds = {origin.field.cells.kind, time.field.cells.kind}
    if origin is time or kinds not in ({"date"}, {"number"}):
        return False
    is_plain_date = kinds == {"date"} and vocabulary.fold(origin.field.heading) == "date"
    if not vocabulary.names_an_origin((time if is_plain_date else origin).field.heading):
        return False
    if kinds == {"number"} and not vocabulary.names_a_time(time.field.heading):
        return False
    made, due = (view.take(view.field.numbers(ask=False)) for view in (origin, time))
    return bool(np.count_nonzero(made <= due) > len(due) / 2 and (made < due).any())


def _steps(view: ColumnView, others: Sequence[ColumnView]) -> int:
    """How many different times the column holds; 0 if sorting by it leaves one of the others out of order."""
    order = view.order()
    for other in others:
        checkpoint()
        times = other.numbers()[order]
        if (np.diff(times[~np.isnan(times)]) < 0).any():
            return 0
    return 1 + int(np.count_nonzero(np.diff(view.numbers()[order]) > 0))


def _holds_dates(view: ColumnView) -> bool:
    """Serial days, 20240131 and epoch seconds are numbers, and sort as their dates do."""
    cells = view.field.cells
    if cells.kind == "number" and vocabulary.fold(view.field.heading) in ("date", "datetime", "timestamp", "ds"):
        return not cells.doubt
    return cells.kind == "date"


def guess_clusters(views: Sequence[ColumnView]) -> ColumnView | None:
    """The first id that repeats."""
    ids = [view for view in views if vocabulary.may_cluster(view.field.heading) and not is_hidden(view.field)]
    for view in sorted(ids, key=lambda view: vocabulary.fold(view.field.heading) != "unique_id"):
        if not (plainly_distinct(view) or _none_drawn_twice(view)):
            codes = view.clusters()
            if 2 <= codes.max() + 1 <= MOST_DISTINCT * len(codes):
                return view
    return None


def plainly_distinct(view: ColumnView) -> bool:
    """A cheap look that spares a large file the hashing of all its ids."""
    cells = view.field.cells
    if cells.kind == "number":
        values = cells.values()
        if (values[1:] > values[:-1]).all():
            return True
        return len(values) > 2 * _DRAWN and _all_differ(values[_drawn(len(values))])
    return cells.settled is None and not cells.has_text and len(cells.loose.unique()) >= len(cells.loose) - 2


def _none_drawn_twice(view: ColumnView) -> bool:
    """The same look at the observations alone, for ids that a join or a long layout has made the rows' own."""
    cells, picks = view.field.cells, view.picks
    count = picks.stop - picks.start if isinstance(picks, slice) else len(picks)
    if count <= 2 * _DRAWN:
        return False
    if cells.kind == "number":
        positions = view.positions(_drawn(count))
        return _all_differ(cells.values()[positions[positions >= 0]])
    return not label_recurs(view, _drawn(count))


def label_recurs(view: ColumnView, observations: Ints) -> bool:
    """Whether two of these observations share a label. The rest of a long column is not coded for that."""
    cells, positions = view.field.cells, view.positions(observations)
    if cells.count <= 2 * _DRAWN or arrow.is_coded(cells.text()):
        return len(np.unique(ColumnView(view.field, positions).clusters())) < len(positions)
    positions = np.sort(positions[positions >= 0])
    texts = arrow.chained(
        arrow.picked(strings, positions[slice(*positions.searchsorted((place.start, place.stop)))] - place.start)
        for place, strings in arrow.pieces(cells.text())
    )
    found = categories_of(Cells(len(positions), loose=texts, kind="text"), keep_case=view.field.is_id)
    return bool((np.bincount(found.codes)[arrow.filled(found.labels)] > 1).any())


def _drawn(count: int) -> Ints:
    chosen = np.zeros(count, np.bool_)
    chosen[np.random.default_rng(0).integers(count, size=_DRAWN)] = True
    return np.flatnonzero(chosen)


def _all_differ(values: Floats) -> bool:
    return len(np.unique(values)) == len(values)
