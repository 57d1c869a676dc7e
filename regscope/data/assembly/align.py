"""From tables and roles to observations: an actual with a prediction from each model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, row_listing
from regscope.base.progress import announce, checkpoint
from regscope.data import limits
from regscope.data.assembly.dataset import Dataset
from regscope.data.assembly.file_findings import (
    clock_findings,
    disputed_findings,
    other_actuals,
    set_aside_findings,
    unused_weights,
)
from regscope.data.assembly.forecasts import with_timeline
from regscope.data.assembly.gaps import GapFinder
from regscope.data.assembly.join import Join, join_tables
from regscope.data.assembly.layout import Layout, LayoutFinder, model_columns
from regscope.data.assembly.ledger import Screen
from regscope.data.assembly.long_models import all_but, ask_which
from regscope.data.assembly.matched_rows import MatchedRows
from regscope.data.assembly.observed_columns import ObservedColumns
from regscope.data.assembly.order import Order, guessed_order, is_plainly_series, named_order
from regscope.data.assembly.pivot import Pivot, Pivoter
from regscope.data.guessing import dependence
from regscope.data.guessing.date_parts import guess_joined_date
from regscope.data.guessing.evidence import sample_of
from regscope.data.guessing.roles import ChosenColumns, Guesser
from regscope.data.guessing.settings import is_parameter, names_a_setting
from regscope.data.guessing.splits import split_column
from regscope.data.guessing.targets import target_column
from regscope.data.source import Inputs, Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, as_picks, find_view, select, view_called
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, data_rows
from regscope.data.tables.table import Table


def align(inputs: Inputs, tables: Sequence[Table], roles: Roles, fitting: bool = False) -> Dataset:
    """`fitting` says that a fit is wanted even if there are predictions."""
    announce("Lining up rows")
    try:
        joined, history = (tables[:-1], tables[-1]) if inputs.history else (tables, None)
        catalog = Catalog(joined, inputs.truth is not None)
        dataset = with_timeline(_Alignment(catalog, roles, fitting).dataset(), history)
        # A year and a month may merely describe the rows, as they do for sales of houses.
        if roles.order is None and dataset.has_joined_date and not is_plainly_series(dataset, roles):
            return with_timeline(_Alignment(catalog, roles, fitting).dataset(joins_dates=False), history)
        return dataset
    except MemoryError:
        raise InputError(f"{inputs.main.name} is too large for the memory that is free.") from None


class _Alignment:
    def __init__(self, catalog: Catalog, roles: Roles, fitting: bool) -> None:
        self._catalog, self._roles = catalog, roles
        self._findings = [finding for table in catalog.tables for finding in table.findings]
        self._coder = coder = Coder()
        columns = model_columns(catalog, roles)
        self._join = join_tables(catalog, roles, columns, coder)
        self._findings += clock_findings(self._join)
        self._weight = catalog.find(roles.weight) if roles.weight else None
        self._split = split_column(catalog, roles)
        # A prediction's name that is no column's may be that of a model in a long layout.
        places = range(len(catalog.tables))
        self._wanted = [name for name in roles.predicted or () if not catalog.matching(name, places)]
        self._chosen = self._guess(columns, fitting)
        layout = self._layout(columns)
        if not set(layout.columns) <= set(columns):  # n.trees, now known for a setting, may have passed for a model
            self._chosen = self._guess(layout.columns, fitting)
        self._findings += self._chosen.findings
        self._pivot = self._arrange(layout)
        if self._wanted and not self._pivot:
            raise catalog.unknown(self._wanted[0], places)
        self._fitting = fitting or not self._chosen.predicted
        self._matched = MatchedRows(catalog, self._join, self._pivot)
        self._columns = ObservedColumns(catalog, self._chosen, self._weight, self._matched, self._pivot, coder)
        self._gaps = GapFinder(self._matched.screen)

    def _guess(self, columns: Sequence[Field], fitting: bool) -> ChosenColumns:
        catalog, roles = self._catalog, self._roles
        named = [catalog.find(name) for name in (roles.cluster, *(() if self._join.keys else roles.keys or ())) if name]
        taken = {
            *named,
            *columns,
            *filter(None, (self._weight, self._split)),
            *(field for key in self._join.keys for field in key),
        }
        sampler = _sampler(catalog, self._join)
        if self._wanted:
            roles = replace(roles, predicted=tuple(n for n in roles.predicted or () if n not in self._wanted) or None)
        try:
            return Guesser(catalog, sampler, taken).choose(roles, fitting, long=bool(roles.model_column))
        except InputError:
            if self._wanted and not columns:
                raise catalog.unknown(self._wanted[0], range(len(catalog.tables))) from None
            raise

    def _layout(self, columns: Sequence[Field]) -> Layout:
        catalog, roles, chosen = self._catalog, self._roles, self._chosen
        predicted = [field for field in chosen.predicted if field.place == 0]
        if roles.predicted is None or self._wanted:
            predicted = [field for field in predicted if not names_a_setting(field)] or predicted
        named = [catalog.find(name) for name in (roles.cluster, roles.order, roles.target_column) if name]
        taken = [
            *(source for field in named for source in field.sources),
            *chosen.features,
            *filter(None, (self._weight, self._split)),
        ]
        return LayoutFinder(catalog, self._coder, self._join, chosen.actual, predicted).find(roles, columns, taken)

    def _arrange(self, layout: Layout) -> Pivot | None:
        roles, chosen = self._roles, self._chosen
        predicted = [field for field in chosen.predicted if field.place == 0]
        if not layout.columns or not (predicted or roles.model_column):
            return None
        first = layout.columns[0]
        # With no search for settings, a number names its model as it stands.
        by_parameter = roles.model_settings != () and is_parameter(first)
        pivoter = Pivoter(self._catalog, layout, self._coder, by_parameter)
        pivot = pivoter.pivot(roles, self._join, chosen.actual, predicted)
        if pivot is None and pivoter.model_count > 1:
            text = f"Rows do not repeat for each {first.name}, so all of them are scored together."
            self._findings.append(Finding("models_pooled", text))
        return pivot

    def dataset(self, joins_dates: bool = True) -> Dataset:
        chosen, matched, screen = self._chosen, self._matched, self._matched.screen
        every_model = self._columns.models()
        hidden = self._roles.hidden_models if self._pivot else ()
        if self._wanted:
            hidden = all_but(self._wanted, every_model)
            self._roles = replace(self._roles, hidden_models=hidden)
        models = {name: view for name, view in every_model.items() if name not in hidden}
        if every_model and not models:
            raise InputError("Every model is hidden. Choose at least one.")
        if self._pivot and not hidden and not self._wanted and len(models) > limits.MAX_MODELS:
            raise ask_which(models, self._columns.shared(chosen.actual, models).numbers())
        limits.check_models(len(models))
        fitted_on = chosen.features if self._fitting else []
        shared_fields = [chosen.actual, *fitted_on, *filter(None, [self._weight])]
        used = [*shared_fields, *(view.field for view in models.values())]
        for field in used:
            if field.cells.kind == "date" and field not in fitted_on:
                raise InputError(f"{field.name} holds dates, and numbers are needed there.")
        times = [field for key in self._join.keys for field in key if field.cells.kind == "date"]
        matched.require_agreement([*used, *times, *filter(None, [self._split])])
        unpredicted = matched.require_partners({field.place for field in used})
        shared = {field: self._columns.shared(field, models) for field in shared_fields}
        actual = self._gaps.require(chosen.actual.name, shared[chosen.actual])
        predictions = {name: self._gaps.require(name, view) for name, view in models.items()}
        features, levels = {}, {}
        for field in fitted_on:
            if self._columns.is_categories(field):
                features[field.name], levels[field.name] = self._gaps.require_labels(field.name, shared[field])
            else:
                features[field.name] = self._gaps.require(field.name, shared[field])
        weight = self._gaps.require(self._weight.name, shared[self._weight]) if self._weight else None
        self._findings += other_actuals(self._catalog, chosen, matched, actual)
        if not screen.usable.any():
            raise self._nothing_left()
        everything = slice(0, len(screen.rows))
        kept = everything if screen.usable.all() else as_picks(np.flatnonzero(screen.usable).astype(np.int32))
        if self._weight and weight is not None:
            _check_weights(self._weight.name, weight, screen)
        unpredicted_actuals = np.isfinite(chosen.actual.numbers()[unpredicted]).sum() if len(unpredicted) else 0
        stated = self._columns.views(models, kept)
        views = {name: matched.undisputed(view) for name, view in stated.items()}
        disputed = [view.field for name, view in views.items() if view is not stated[name]]
        self._findings += disputed_findings(disputed)
        for field in chosen.features:
            find_view(views, self._catalog, field.name)  # refuses one that belongs to a model
        free = [view for view in views.values() if view.field not in (*used, *disputed, self._split)]
        self._findings += unused_weights(() if self._weight else free)
        split = find_view(views, self._catalog, self._split.name) if self._split else ""
        stacked = self._target_column(views, free, actual[kept])
        free = [view for view in free if view.field.name != stacked]
        order = self._order(views, free, joins_dates)
        self._findings += order.findings
        cluster_name, clusters = self._clusters(views, free)
        named = [self._catalog.find(name) for name in (stacked, order.column, cluster_name) if name]
        matched.require_agreement(source for field in named for source in field.sources)
        dataset = Dataset(
            roles=replace(self._resolved(order.column, cluster_name), split=split, target_column=stacked),
            actual_name=chosen.actual.own_name,
            actual=actual[kept],
            predictions={name: values[kept] for name, values in predictions.items()},
            features={name: values[kept] for name, values in features.items()},
            levels=levels,
            weight=None if weight is None else weight[kept],
            rows=screen.rows[kept],
            ledger=tuple(screen.entries),
            coverage=_coverage(actual, predictions, int(unpredicted_actuals)),
            coded_missing=self._gaps.coded,
            findings=tuple(dict.fromkeys((*self._findings, *self._gaps.findings, *set_aside_findings(self._catalog)))),
            model_choices=tuple(every_model) if self._pivot else self._choices(chosen.predicted, chosen.actual),
            actual_choices=self._actual_choices(),
            side_targets=chosen.targets,
            order=order.positions,
            clusters=clusters,
            catalog=self._catalog,
            views=views,
            leading_row=matched.leading_rows(),
            keys=self._join.keys,
            model_views={name: ColumnView(view.field, select(view.picks, kept)) for name, view in models.items()},
            passed_over=chosen.passed_over,
        )
        merged = [finding for name in levels for finding in dataset.label_findings(name)]
        return replace(dataset, findings=(*dataset.findings, *merged)) if merged else dataset

    def _choices(self, chosen: Sequence[Field], without: Field | None) -> tuple[str, ...]:
        keys = {field for key in self._join.keys for field in key}
        others = [
            field
            for field in self._catalog.fields
            if field.cells.kind == "number" and not field.is_id and field is not without and field not in keys
        ]
        return tuple(dict.fromkeys(field.name for field in (*chosen, *others)))

    def _actual_choices(self) -> tuple[str, ...]:
        catalog, chosen = self._catalog, self._chosen
        names = self._choices([chosen.actual], chosen.predicted[0] if len(chosen.predicted) == 1 else None)
        return tuple(name for name in names if catalog.find(name, catalog.truth).name == name)

    def _target_column(self, views: dict[str, ColumnView], free: Sequence[ColumnView], actual: Floats) -> str:
        if self._roles.target_column is None:
            found = target_column(free, self._chosen.actual.heading, actual)
            name = found.field.name if found else ""
        else:
            name = self._roles.target_column and find_view(views, self._catalog, self._roles.target_column)
        if name:  # it may have been taken for a column of models, whose rows are scored together
            self._findings = [n for n in self._findings if not (n.code == "models_pooled" and f" {name}," in n.text)]
        return name

    def _order(self, views: dict[str, ColumnView], free: Sequence[ColumnView], joins_dates: bool) -> Order:
        if self._roles.order:
            return named_order(view_called(views, self._catalog, self._roles.order))
        # For a fit the order decides which rows are held out, so it is the user's to name.
        if self._roles.order is not None or self._fitting:
            return Order()
        own = [view for view in free if not any(view.field in key[1:] for key in self._join.keys)]
        joined = guess_joined_date(own, self._catalog) if joins_dates else None
        guessed = dependence.guess_order(free)
        if joined is not None and (guessed is None or dependence.is_origin_of(guessed, joined)):
            guessed = joined
        return guessed_order(guessed or dependence.guess_period(own, list(self._columns.models())))

    def _clusters(self, views: dict[str, ColumnView], free: Sequence[ColumnView]) -> tuple[str, Ints | None]:
        if self._roles.cluster:
            view = view_called(views, self._catalog, self._roles.cluster)
            return view.field.name, view.clusters()
        found = dependence.guess_clusters(free) if self._roles.cluster is None else None
        return (found[0].field.name, found[1]) if found else ("", None)

    def _resolved(self, order: str, cluster: str) -> Roles:
        # Of a key's columns, the first that has a name finds the others again.
        keys = [next((field for field in key if field.heading), key[0]) for key in self._join.keys]
        names = [field.own_name for field in keys or (self._pivot.keys if self._pivot else ())]
        naming = [field.name for field in self._pivot.columns] if self._pivot else []
        return replace(
            self._roles,
            actual=self._chosen.actual.name,
            predicted=tuple(field.name for field in self._chosen.predicted),
            features=tuple(field.name for field in self._chosen.features),
            weight=self._weight.name if self._weight else "",
            cluster=cluster,
            order=order,
            model_column=naming[0] if naming else "",
            model_settings=tuple(naming[1:]) or (self._roles.model_settings and None),
            keys=self._roles.keys if self._roles.keys and self._join.keys else tuple(dict.fromkeys(names)),
        )

    def _nothing_left(self) -> InputError:
        entries = sorted(self._matched.screen.entries, key=lambda entry: -entry.count)
        reasons = "; ".join(f"{entry.reason} in {counted(entry.count, 'row')}" for entry in entries[:4])
        advice = [finding.text for finding in self._gaps.findings if finding.code == "uncalculated_formulas"]
        hint = "If that is a real value, use --missing none." if self._gaps.coded else ""
        return InputError(" ".join([f"No rows can be scored: {reasons}.", *advice[:1]]), hint)


def _sampler(catalog: Catalog, join: Join) -> Callable[[Field], Floats]:
    rows = data_rows(catalog.tables[0])
    if join.partners:
        matched = rows[np.all([partners[rows] >= 0 for partners in join.partners.values()], axis=0)]
        rows = matched if len(matched) else rows
    rows = sample_of(rows)

    @cache
    def sample(field: Field) -> Floats:
        checkpoint()
        picks = join.partners[field.place][rows] if field.place else rows
        return ColumnView(field, picks).take(field.numbers(ask=False))

    return sample


def _check_weights(name: str, weight: Floats, screen: Screen) -> None:
    negative = screen.rows[np.isfinite(weight) & (weight < 0)]
    if len(negative):
        raise InputError(
            f"A weight cannot be negative, and {name} is in {row_listing(negative[:5].tolist(), len(negative))}."
        )
    if not weight[screen.usable].any():
        raise InputError(f"The weight {name} is zero in every row, so there is nothing to score.")


def _coverage(actual: Floats, predictions: dict[str, Floats], unpredicted: int) -> dict[str, float]:
    known = np.isfinite(actual)
    total = int(np.count_nonzero(known)) + unpredicted
    return {name: int(np.count_nonzero(np.isfinite(values) & known)) / total for name, values in predictions.items()}
