"""The usable observations, and the way back from each to the cells that it came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import cast

import numpy as np

from regscope.base.arrays import Array, Bools, Floats, Ints, infinities_as_gaps, turns
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.lazy import lazy
from regscope.base.ranges import ModelRanges
from regscope.data.build.classes import abc_classes, classed_column
from regscope.data.build.ledger import LedgerEntry
from regscope.data.build.models import Model
from regscope.data.forecast.timeline import Timeline
from regscope.data.names import fold
from regscope.data.plan import Plan, Use
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Roles, Scope
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, Picks, as_picks, find_view, select, view_called
from regscope.data.tables.fields import DateField, Field
from regscope.data.tables.keys import Key, dense
from regscope.data.tables.table import Column, Files, Table


@dataclass(frozen=True, eq=False, repr=False)
class Extent:
    """Which of the file's usable observations a Dataset holds."""

    whole: Dataset
    positions: Picks  # in `whole`
    scope: Scope  # with each label as the file writes it; the part is None where there is no split
    conditions: tuple[str, ...]  # those of the filter, in words
    parts: Mapping[str, Use | None]  # that the filter and the target leave, least held out first
    targets: Sequence[str]  # that the filter leaves
    held_out: Bools | None  # for a fit that trains on the split's training part
    partial: tuple[str, ...] = ()  # the models that predict too few of these rows to be ranked with the others


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Arrays hold one value for each observation, in the main file's order, and cannot be written to."""

    plan: Plan
    actual_name: str
    actual: Floats
    models: Mapping[str, Model]  # once the scope has been applied, only those that predict every observation
    features: dict[str, Floats]  # one of categories holds places in its `levels`
    levels: Mapping[str, Sequence[str]]
    weight: Floats | None
    rows: Ints
    ledger: tuple[LedgerEntry, ...]
    coded_missing: bool
    facts: tuple[Finding, ...]  # what building it has shown
    model_choices: tuple[str, ...]
    actual_choices: tuple[str, ...]
    catalog: Catalog
    views: Mapping[str, ColumnView]  # in a long layout: what the models' rows share, and each model's prediction
    leading_row: Ints | None  # in a long layout, for each position of the main table, the row that numbers it
    keys: Sequence[Key]  # of a join
    disputed: Mapping[Field, InputError]  # the columns in which rows with one key differ, and that can have no role
    files: tuple[Files, ...] = ()  # one for each of `Inputs.sources`
    order: Ints | None = None
    clusters: Ints | None = None
    history: Table | None = None
    timeline: Timeline | None = None  # of `whole`
    extent: Extent | None = None  # set once the review's scope has been applied

    def __post_init__(self) -> None:
        optional = (self.weight, self.order, self.clusters)
        for array in (self.actual, self.rows, *self.predictions.values(), *self.features.values(), *optional):
            if array is not None:
                array.flags.writeable = False

    @property
    def roles(self) -> Roles:
        return self.plan.roles

    @property
    def pairing(self) -> RangeColumns:
        """The columns of `ranges`, guessed or given."""
        return self.plan.ranges.value

    @property
    def side_targets(self) -> Mapping[str, tuple[str, ...]]:
        return self.plan.side_targets

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.plan.findings, *self.facts)

    @lazy
    def predictions(self) -> dict[str, Floats]:
        return {name: model.predicted for name, model in self.models.items()}

    @lazy
    def ranges(self) -> dict[str, ModelRanges]:
        """Of `whole`, for the models that have any."""
        return {name: model.ranges for name, model in self.models.items() if model.ranges is not None}

    @property
    def stale_sources(self) -> list[str]:
        """The names of those that have changed or moved since they were read."""
        return [files.source.name for files in self.files if files.version.is_stale()]

    @property
    def read(self) -> int:
        return len(self.rows) + sum(entry.count for entry in self.ledger)

    @property
    def whole(self) -> Dataset:
        """Before any filter, part or target was chosen."""
        return self if self.extent is None else self.extent.whole

    @property
    def forecast(self) -> Timeline | None:
        """The timeline, if the rows are forecasts."""
        return self.timeline if self.timeline is not None and self.timeline.is_forecast else None

    def of_whole(self, values: Array) -> Array:
        """This dataset's share of what the timeline gives for each of its entries."""
        own = values[: len(self.whole.rows)]
        return cast(Array, own if self.extent is None else own[self.extent.positions])

    def take(self, chosen: Bools) -> Dataset:
        """Some of the observations. The caller enters the others in the ledger."""
        kept = as_picks(np.flatnonzero(chosen).astype(np.int32))
        order = None
        if self.order is not None:
            order = turns(chosen)[self.order[chosen[self.order]]]
        narrowed = cache(lambda own: select(next(v.picks for v in self.views.values() if id(v.picks) == own), kept))
        return replace(
            self,
            actual=self.actual[kept],
            models={name: replace(model, predicted=model.predicted[kept]) for name, model in self.models.items()},
            features={name: values[kept] for name, values in self.features.items()},
            weight=None if self.weight is None else self.weight[kept],
            rows=self.rows[kept],
            order=order,
            clusters=None if self.clusters is None else dense(self.clusters[kept])[0],
            views={name: replace(view, picks=narrowed(id(view.picks))) for name, view in self.views.items()},
        )

    @property
    def spare_columns(self) -> list[str]:
        """Those that describe the rows: not the actual, a model, its ranges, the weight or an ignored one."""
        roles = self.roles
        taken = {roles.actual, roles.weight, *(roles.predicted or ()), *self.pairing.columns, *self.ignored}
        return [name for name, view in self.views.items() if view.field.name not in taken]

    @property
    def guessable_columns(self) -> dict[str, ColumnView]:
        """The spare columns that the files themselves hold, and that a rule may therefore give a role."""
        views = {name: self.views[name] for name in self.spare_columns}
        return {name: view for name, view in views.items() if view.field in self.catalog.candidates}

    @property
    def ignored(self) -> list[str]:
        names = {fold(name) for name in self.roles.ignored}
        return [
            field.name for field in self.catalog.fields if field in self.catalog.ignored or fold(field.name) in names
        ]

    @property
    def time_columns(self) -> list[str]:
        """The order column, or those that give the date together."""
        if not self.roles.order:
            return []
        field = self.view(self.roles.order).field
        return [part.name for part in field.parts] if isinstance(field, DateField) else [field.name]

    @property
    def has_joined_date(self) -> bool:
        """Whether several columns give the order together."""
        return len(self.time_columns) > 1

    @property
    def taken_columns(self) -> set[str | None]:
        """Those of the time, the split, the target and a fit's features, which can be no series or cluster."""
        roles = self.roles
        return {*self.time_columns, roles.split, roles.target_column, *(roles.features or () if self.features else ())}

    @lazy
    def naming_columns(self) -> list[str]:
        """Those by which a person knows a row: its keys or id, its cluster and its date."""
        roles, spare = self.roles, self.spare_columns
        series = (roles.series or ()) if self.forecast else ()
        names = dict.fromkeys((*(series or (*(roles.keys or ()), *self.row_labels[:1])), roles.cluster, roles.order))
        shown = {*spare, *([roles.order] if self.has_joined_date else [])}
        return [name for name in names if name and name in shown][: max(3, len(series) + 1)]

    @lazy
    def row_labels(self) -> list[str]:
        """The columns of ids or, with none, a first column of text that names each row, as a chemical's name does."""
        views = self.guessable_columns
        texts = {name for name, view in views.items() if view.field.cells.kind == "text"}
        ids = [name for name, view in views.items() if view.field.is_id]
        ids = [
            name for name in ids if not views[name].field.counts_rows or (views[name].field.is_index and name in texts)
        ]
        return ids or [name for name in list(views)[:3] if name in texts and not views[name].may_hold_categories(1_500)]

    def row_names(self, rows: Ints) -> list[str]:
        """As in "K7077" or "A, York, 2025-01-06". Empty for a row that has only its number."""
        positions = np.searchsorted(self.rows, rows)
        columns = [self.cells(name, positions) for name in self.naming_columns]
        return [", ".join(filter(None, {cells[at].strip(): 0 for cells in columns})) for at in range(len(rows))]

    def series_names(self, rows: Ints) -> list[str]:
        """As in "A, York", for the series of each of these rows."""
        columns = [self.cells(name, np.searchsorted(self.rows, rows)) for name in self.roles.series or ()]
        return [", ".join(cells[at].strip() or "(blank)" for cells in columns) for at in range(len(rows))]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column(name, view.field.cells.kind) for name, view in self.views.items())

    def view(self, name: str) -> ColumnView:
        return self._classes(name) or view_called(self.views, self.catalog, name)

    def _classes(self, name: str) -> ColumnView | None:
        """For a name such as "abc(sku)". They are those of the whole file, so that no filter changes them."""
        if name in self.views or (column := classed_column(name)) is None:
            return None
        whole = self.whole
        if column not in whole._class_fields:
            amounts = whole.actual if whole.weight is None else whole.actual * whole.weight
            whole._class_fields[column] = abc_classes(whole.view(column).field, whole.labels(column)[0], amounts)
        positions = self.extent.positions if self.extent and whole.rows is not self.rows else slice(0, len(self.rows))
        return ColumnView(whole._class_fields[column], positions)

    @lazy
    def _class_fields(self) -> dict[str, Field]:
        return {}

    def calendar_columns(self, name: str) -> list[str]:
        """The names of those parts of a date column that vary over these rows, as in "month(week)"."""
        if name not in self._calendar_columns:
            self._calendar_columns[name] = [f"{part.name}({name})" for part in self.view(name).calendar_parts()]
        return self._calendar_columns[name]

    @lazy
    def _calendar_columns(self) -> dict[str, list[str]]:
        return {}

    def choosable_columns(self, *chosen: str | None) -> list[str]:
        """What a list of columns offers: each date is followed by its parts, and what is `chosen` is always there."""
        names = [
            own
            for name in (*self.views, *filter(None, [self.plan.spare_date]))
            for own in (name, *self.calendar_columns(name))
        ]
        classes = [f"abc({name})" for name in self.roles.series or ()]
        return list(dict.fromkeys([*names, *classes, *filter(None, chosen)]))

    def column(self, name: str) -> Column:
        name = classes.field.name if (classes := self._classes(name)) else find_view(self.views, self.catalog, name)
        return Column(name, self.view(name).field.cells.kind)

    def numbers(self, name: str) -> Floats:
        """NaN for gaps; dates as POSIX seconds. Raises a Question where the file leaves the values in doubt."""
        return infinities_as_gaps(self.view(name).numbers())

    def labels(self, name: str) -> tuple[Ints, tuple[str, ...]]:
        """A dense code for each observation, and the label of each code."""
        if (name := self.column(name).name) not in self._labels:
            codes, texts = self.view(name).labels()
            self._labels[name] = codes, tuple(texts.to_pylist())
        return self._labels[name]

    @lazy
    def _labels(self) -> dict[str, tuple[Ints, tuple[str, ...]]]:
        return {}

    def label_findings(self, name: str) -> list[Finding]:
        """What to say where this column's labels are used."""
        if self.column(name).kind != "text" or (variants := self.view(name).field.categories.case_variants) is None:
            return []
        text = f'Labels of {name} that differ only in case are one category: "{variants[0]}" counts as "{variants[1]}".'
        return [Finding("labels_merged", text, weight=30)]

    def load_text(self) -> None:
        """Fetch whatever `cells` would otherwise have to wait for."""
        for view in self._text_like():
            cells = view.field.cells
            # Ids that count upwards show the same as numbers, so the file need not be read again for them.
            values = cells.values() if cells.kind == "number" else None
            if values is None or not (values[1:] > values[:-1]).all():
                cells.text()

    def _text_like(self) -> list[ColumnView]:
        return [view for view in self.views.values() if view.field.cells.kind != "number" or view.field.is_id]

    def cells(self, name: str, positions: Ints) -> list[str]:
        return self.view(name).texts(np.asarray(positions, np.int64))

    def matching(self, text: str) -> Bools:
        """Which observations have the text, in any case, in a column of text, dates or ids."""
        found = np.full(len(self.rows), not text)
        for view in self._text_like() if text else ():
            found |= view.containing(text)
        return found

    def sort_key(self, name: str) -> Floats:
        view = self.view(name)
        cells = view.field.cells
        if cells.kind == "text" or (cells.kind == "date" and cells.doubt):
            return view.ranks()
        return view.take(view.field.numbers(ask=False))

    def observations(self, rows: Sequence[int]) -> Ints:
        """The observation that each of the main file's rows belongs to, or -1 for a row in the ledger."""
        table = self.catalog.tables[0]
        places = table.positions(np.array([row if 0 <= row < 2**31 else -1 for row in rows], np.int64))
        if len(strangers := np.flatnonzero((places < 0) | np.isin(places, table.skipped))):
            row = rows[strangers[0]]
            raise InputError(f"Row {row} of {table.source.name} is not a data row. {table.numbering_rule}")
        numbers = table.numbers(places) if self.leading_row is None else self.leading_row[places]
        numbers = numbers.astype(self.rows.dtype)
        slots = np.minimum(np.searchsorted(self.rows, numbers), len(self.rows) - 1)
        return np.where(self.rows[slots] == numbers, slots, -1)
