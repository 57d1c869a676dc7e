"""The timeline of a dataset, from its own rows and whatever earlier actuals the files hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscope.base.arrays import Floats, Ints, infinities_as_gaps, joined
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data.build.dataset import Dataset
from regscope.data.build.derive import with_formulas
from regscope.data.forecast.steps import Times, steps_of
from regscope.data.forecast.timeline import Timeline
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, natural_key
from regscope.data.tables.fields import DateField, Field, FormulaField
from regscope.data.tables.keys import combined, data_rows
from regscope.data.tables.made import made_field


@dataclass(frozen=True)
class Entries:
    """Rows of one table that give an actual to a series and a time."""

    labels: Sequence[ColumnView]
    time: ColumnView
    actual: Floats
    is_history: bool = False


def timeline_of(dataset: Dataset) -> Timeline:
    roles = dataset.roles
    names = [*(roles.series or ()), *filter(None, [roles.target_column])]
    own = Entries([dataset.view(name) for name in names], dataset.view(roles.order or ""), dataset.actual)
    sources = [own, *_unscored(dataset, own), *_history(dataset, own)]
    series, count = _series(sources), len(dataset.rows)
    size = int(series[:count].max()) + 1
    actual = joined([source.actual for source in sources])
    is_history = np.concatenate([np.full(len(source.actual), source.is_history) for source in sources])
    times, labels = _times([source.time for source in sources], exact=dataset.history is not None)
    if not (kept := (series >= 0) & np.isfinite(actual)).all():
        series, actual, is_history = series[kept], actual[kept], is_history[kept]
        times = Times(times.clock[kept], times.instants[kept], times.are_dates)
    if dataset.history is not None and not is_history.any():
        key = listing(names) or dataset.actual_name
        raise InputError(f"{dataset.history.source.name} holds no earlier actual that goes with these rows' {key}.")
    if origins_in_doubt(dataset):
        steps = replace(steps_of(series, times, None), ahead=np.full(count, np.nan))
    else:
        steps = steps_of(series, times, _origins(dataset, own.time))
    if steps.ahead is None and roles.horizon and dataset.column(roles.horizon).kind == "number":
        steps = replace(steps, ahead=np.ceil(dataset.numbers(roles.horizon)))
    has_file = dataset.history is not None
    return Timeline(count, series, size, times.clock, times.are_dates, labels, steps, actual, is_history, has_file)


def origins_in_doubt(dataset: Dataset) -> bool:
    """Whether the day and the month could be swapped, so that no one can tell what was known when."""
    roles = dataset.roles
    return bool(roles.origin) and any(
        dataset.view(name or "").field.cells.doubt for name in (roles.origin, roles.order)
    )


def _unscored(dataset: Dataset, own: Entries) -> Iterator[Entries]:
    """The other rows of the actuals' table: those that a model has no prediction for."""
    catalog, actual = dataset.catalog, dataset.view(dataset.roles.actual or "")
    place = actual.field.place

    def there(field: Field) -> Field | None:
        if isinstance(field, DateField):
            parts = [own for part in field.parts if (own := there(part))]
            return catalog.date_of(parts) if len(parts) == len(field.parts) else None
        keyed = [key[place] for key in dataset.keys if field in key]
        return field if field.place == place else next(iter(keyed or catalog.matching(field.own_name, [place])), None)

    fields = [there(view.field) for view in (*own.labels, own.time)]
    if dataset.ledger and all(fields):
        unused = np.zeros(actual.field.table.count, np.bool_)
        unused[data_rows(actual.field.table)] = True
        unused[actual.picks] = False
        *labels, time = (ColumnView(field, np.flatnonzero(unused)) for field in fields if field)
        yield Entries(labels, time, actual.field.numbers()[unused], is_history=place != 0)


def _history(dataset: Dataset, own: Entries) -> Iterator[Entries]:
    if dataset.history is None:
        return
    catalog, rows = Catalog([dataset.history], False), data_rows(dataset.history)
    if isinstance(dataset.view(dataset.roles.actual or "").field, FormulaField):
        catalog = with_formulas(catalog, dataset.roles.derived, {})[0]

    def like(view: ColumnView, otherwise: str = "") -> ColumnView:
        """A history that had its periods across the columns gives them, and its amounts, plain names."""
        name = view.field.own_name
        found = catalog.matching(name, [0]) or catalog.matching(
            "" if isinstance(view.field, FormulaField) else otherwise, [0]
        )
        return ColumnView(found[0] if found else catalog.find(name), rows)

    labels, time = [like(view) for view in own.labels], like(own.time, "period")
    actual = like(dataset.view(dataset.roles.actual or ""), "actual").numbers()
    if time.field.cells.kind != own.time.field.cells.kind:
        raise InputError(f"{time.field.name} is written in another way in {dataset.history.source.name}.")
    if dataset.roles.order == dataset.roles.horizon:  # as in M4, whose horizons follow each series' last period
        series, periods = _series([Entries(labels, time, actual)]), time.numbers()
        last = np.full(series.max() + 1, -np.inf)
        np.maximum.at(last, series, np.where(np.isnan(actual), -np.inf, periods))
        time = ColumnView(made_field(time.field.name, periods - last[series], time.field), slice(0, len(rows)))
    yield Entries(labels, time, actual, is_history=True)


def _series(sources: Sequence[Entries]) -> Ints:
    """Dense codes for those of the first source, and -1 for any other."""
    columns = [_shared_labels(views)[0] for views in zip(*(source.labels for source in sources), strict=True)]
    if not columns:
        return np.zeros(sum(len(source.actual) for source in sources), np.int32)
    codes = combined(columns)
    if len(sources) == 1:
        return codes
    numbers = np.full(codes.max() + 1, -1, np.int32)
    used = np.flatnonzero(np.bincount(codes[: len(sources[0].actual)]))
    numbers[used] = np.arange(len(used))
    return numbers[codes]


def _shared_labels(views: Sequence[ColumnView]) -> tuple[Ints, list[str]]:
    """Codes that hold across the tables, and their labels."""
    places: dict[str, int] = {}
    labels: list[str] = []
    parts = []
    for view in views:
        codes, texts = view.labels()
        own = []
        for text in texts.to_pylist():
            own.append(places.setdefault(text if views[0].field.is_id else text.casefold(), len(places)))
            if len(labels) < len(places):
                labels.append(text)
        parts.append(np.array(own, np.int32)[codes])
    return joined(parts), labels


def _times(views: Sequence[ColumnView], exact: bool) -> tuple[Times, list[str]]:
    """Dates whose day and month are in doubt have an order all the same, which will do unless they must be `exact`."""
    cells = views[0].field.cells
    if cells.kind == "text":
        codes, labels = _shared_labels(views)
        ordered = sorted(filter(None, labels), key=natural_key)
        place = {label: float(at) for at, label in enumerate(ordered)}
        ranks = np.array([place.get(label, np.nan) for label in labels])[codes]
        return Times(ranks, ranks, False), ordered
    instants = infinities_as_gaps(joined([view.take(view.field.numbers(ask=exact)) for view in views]))
    if cells.kind == "date" and cells.doubt:
        _, first, turns = np.unique(instants, return_index=True, return_inverse=True)
        codes, labels = _shared_labels(views)
        ranks = np.where(np.isnan(instants), np.nan, turns)
        return Times(ranks, ranks, False), [labels[code] for code in codes[first]]
    clock = joined([view.clock() for view in views]) if cells.kind == "date" else instants
    mixed = cells.kind == "date" and len({view.field.has_zone for view in views}) > 1
    return Times(clock, clock if mixed else instants, cells.kind == "date"), []


def _origins(dataset: Dataset, time: ColumnView) -> Times | None:
    if not dataset.roles.origin:
        return _origins_by_horizon(dataset, time)
    origin, kind = dataset.view(dataset.roles.origin), time.field.cells.kind
    if kind == "text" or origin.field.cells.kind != kind:
        raise InputError(
            f"The origin {origin.field.name} and the time {time.field.name} must both be dates, or numbers."
        )
    found = _times([origin], exact=True)[0]
    if kind == "date" and origin.field.has_zone != time.field.has_zone:  # then both keep one local clock
        return replace(found, instants=found.clock + time.numbers() - time.clock())
    return found


def _origins_by_horizon(dataset: Dataset, time: ColumnView) -> Times | None:
    """Where the horizon is a span of time and no count of steps: 14 in `horizon_days` is two weekly steps."""
    if not (unit := dataset.plan.horizon_seconds):
        return None
    spans = dataset.view(dataset.roles.horizon or "").numbers() * unit
    return Times(time.clock() - spans, time.numbers() - spans, True)
