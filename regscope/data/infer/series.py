"""The columns of a forecast file: its series, when each forecast was made, and how far ahead."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from regscope.base.arrays import Floats, Ints, turns
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.dependence import MOST_DISTINCT, is_origin_of, plainly_distinct
from regscope.data.infer.determines import differing_rows
from regscope.data.infer.hidden import is_hidden
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.keys import combined, dense, mixed

MOST_COLUMNS_TRIED = 16
PROBES, PROBED_ROWS = 4, 5_000
SLIPS = 0.01
# Where more rows than this share a time and differ in their actual, the file is no set of series.
MOST_CLASHES = 0.2


def guess_origin(views: Mapping[str, ColumnView], time: ColumnView) -> str:
    return next((name for name, view in views.items() if not is_hidden(view.field) and is_origin_of(view, time)), "")


def guess_horizon(views: Mapping[str, ColumnView]) -> str:
    named = (name for name, view in views.items() if vocabulary.names_a_horizon(view.field.heading))
    return next((name for name in named if views[name].field.cells.kind != "date"), "")


def guess_lag(views: Mapping[str, ColumnView], time: ColumnView, series: Sequence[str], actual: Floats) -> str:
    """A `lag` or a `lead_time` may describe a product. It is the horizon if it tells apart forecasts of one actual."""
    for name, view in views.items():
        if view.field.cells.kind == "number" and name not in series and vocabulary.may_be_a_horizon(view.field.heading):
            own = [time.clusters(), *(views[column].clusters() for column in series if column in views)]
            without, with_it = (int(combined(columns).max()) + 1 for columns in (own, [*own, view.clusters()]))
            if with_it > 1.5 * without and with_it > MOST_DISTINCT * len(actual):
                return name
    return ""


def guess_series(
    views: Mapping[str, ColumnView],
    when: Sequence[Floats | Ints],
    actual: Floats,
    order: Ints,
    single_rows: Collection[str],
) -> tuple[str, ...] | None:
    """The fewest columns that, with `when`, tell apart all rows that differ in their actual. None if none do.

    A column that differs in every row names series only if it is among `single_rows`.
    `order` sorts the first of `when`.
    """
    times = _time_codes(when[0], order)
    if times.max() + 1 == len(times):
        return ()
    starts = np.linspace(0, max(len(order) - PROBED_ROWS, 0), PROBES).astype(int)
    probe = np.unique(np.concatenate([order[start : start + PROBED_ROWS] for start in starts]))
    # Rows of one time lie together in `order`. A large file's probe may still miss a column, so all rows confirm it.
    for rows in (probe, np.arange(len(order))) if len(probe) < len(order) else (probe,):
        base = combined([dense(values[rows])[0] for values in (times, *when[1:])])
        found = _fewest(views, rows, base, actual[rows], single_rows) if _clashes([base], actual[rows]) else ()
        if found is None or len(rows) == len(order):
            return found
        every = [times, *(dense(values)[0] for values in when[1:])]
        every += [views[name].clusters() for name in found]
        if not _clashes(every, actual):
            return found
    return None


def _time_codes(times: Floats | Ints, order: Ints) -> Ints:
    """Equal times are neighbours in their order, which spares hashing them. A row with no time shares it with none."""
    if times.dtype.kind != "f":
        return dense(times)[0]
    ascending, codes = times[order], np.empty(len(order), np.int32)
    codes[order] = turns(np.append(True, ascending[1:] != ascending[:-1]))
    return codes


def _fewest(
    views: Mapping[str, ColumnView], rows: Ints, base: Ints, actual: Floats, single_rows: Collection[str]
) -> tuple[str, ...] | None:
    codes = {}
    for name in sorted(views, key=lambda name: -_likelihood(views[name]))[:MOST_COLUMNS_TRIED]:
        checkpoint()
        view = ColumnView(views[name].field, views[name].positions(rows))
        if _is_labels(view) and (name in single_rows or not plainly_distinct(view)):
            every = views[name].clusters()
            if every.any() and (name in single_rows or every.max() < MOST_DISTINCT * len(every)):
                codes[name] = dense(every[rows])[0]
    least = _clashes([base, *codes.values()], actual)
    if least > MOST_CLASHES * len(rows):
        return None
    kept = dict(codes)
    for name in sorted(codes, key=lambda name: (_likelihood(views[name]), -codes[name].max())):
        checkpoint()
        clashes = _clashes([base, *(own for other, own in kept.items() if other != name)], actual)
        # A measurement must not stay for telling a few duplicated rows apart by chance.
        if clashes <= least + (0 if _likelihood(views[name]) else SLIPS * len(rows)):
            least = max(least, clashes)
            del kept[name]
    if len(kept) > 1:
        count = combined(list(kept.values())).max()
        alone = [n for n, own in codes.items() if own.max() == count == combined([own, *kept.values()]).max()]
        if alone:
            return (alone[0],)
    return tuple(name for name in views if name in kept)


def _likelihood(view: ColumnView) -> int:
    field = view.field
    if vocabulary.may_cluster(field.heading) or vocabulary.names_a_unit(field.heading):
        return 2
    return int(field.cells.kind == "text")


def _is_labels(view: ColumnView) -> bool:
    cells = view.field.cells
    if cells.kind != "number":
        return cells.kind == "text"
    values = view.take(cells.values())
    return bool(((values == np.floor(values)) | np.isnan(values)).all())


def _clashes(columns: Sequence[Ints], actual: Floats) -> int:
    """How many rows differ in their actual from another with the same codes."""
    return differing_rows(mixed(columns)[0], actual)
