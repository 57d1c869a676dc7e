"""From matched rows to observations: an actual with a prediction from at least one model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, row_listing
from regscope.data import limits
from regscope.data.build.dataset import Dataset
from regscope.data.build.file_findings import clock_findings, disputed_findings, other_actuals, set_aside_findings
from regscope.data.build.gaps import GapFinder
from regscope.data.build.join import Join
from regscope.data.build.ledger import LedgerEntry, Screen
from regscope.data.build.matched_rows import MatchedRows
from regscope.data.build.models import LEAST_IN_COMMON, Model, rows_lost
from regscope.data.build.observed_columns import ObservedColumns
from regscope.data.build.pivot import Pivot
from regscope.data.formulas import Expression
from regscope.data.plan import Plan
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, Picks, as_picks, find_view, select
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder


class Observations:
    """Those that a plan's rows and columns give. `dataset` screens them, and so may be called once."""

    def __init__(
        self,
        plan: Plan,
        catalog: Catalog,
        join: Join,
        pivot: Pivot | None,
        blends: Mapping[str, Expression],
        coder: Coder,
    ) -> None:
        self._plan, self._catalog, self._join, self._is_long = plan, catalog, join, pivot is not None
        self.matched = MatchedRows(catalog, join, pivot)
        self.columns = ObservedColumns(catalog, plan.roles, self.matched, pivot, coder)
        self.held_models = self.columns.models()
        self.blends = self.columns.blends(blends, self.held_models)
        self._gaps = GapFinder(self.matched.screen)

    def dataset(self) -> Dataset:
        """With no order, clusters, series or ranges yet."""
        columns, matched, screen = self.columns, self.matched, self.matched.screen
        scored, fitted_on = self._scored_models(), columns.features if self._plan.is_fit else []
        shared_fields = [columns.actual, *fitted_on, *filter(None, [columns.weight])]
        unpredicted = self._match(shared_fields, [view.field for view in scored.values()], fitted_on)
        shared = {field: columns.shared(field, scored) for field in shared_fields}
        actual = self._gaps.require(columns.actual.name, shared[columns.actual])
        models, of_coverage = self._models(scored, actual, unpredicted)
        features, levels = {}, {}
        for field in fitted_on:
            if columns.is_categories(field):
                features[field.name], levels[field.name] = self._gaps.require_labels(field.name, shared[field])
            else:
                features[field.name] = self._gaps.require(field.name, shared[field])
        weight = self._weights(shared)
        if not screen.usable.any():
            raise self._nothing_left(screen.entries)
        kept = (
            slice(0, len(actual)) if screen.usable.all() else as_picks(np.flatnonzero(screen.usable).astype(np.int32))
        )
        views, disputed = self._views(scored, kept)
        findings = (
            *(finding for table in self._catalog.tables for finding in table.findings),
            *clock_findings(self._join),
            *other_actuals(self._catalog, columns.actual, columns.predicted, matched, actual),
            *disputed_findings(list(disputed)),
            *self._gaps.findings,
            *of_coverage,
            *self._unpredicted_findings(unpredicted, len(screen.rows)),
            *set_aside_findings(self._catalog),
        )
        return Dataset(
            plan=self._plan,
            actual_name=columns.actual.own_name,
            actual=actual[kept],
            models={model.name: _among(model, screen, kept) for model in models},
            features={name: values[kept] for name, values in features.items()},
            levels=levels,
            weight=None if weight is None else weight[kept],
            rows=screen.rows[kept],
            ledger=tuple(screen.entries),
            coded_missing=self._gaps.coded,
            facts=tuple(dict.fromkeys(findings)),
            model_choices=(*self.held_models, *self.blends)
            if self._is_long
            else self._choices(columns.predicted, columns.actual),
            actual_choices=self._actual_choices(),
            catalog=self._catalog,
            views=views,
            leading_row=matched.leading_rows(),
            keys=self._join.keys,
            disputed=disputed,
        )

    def _scored_models(self) -> dict[str, ColumnView]:
        roles = self._plan.roles
        hidden = roles.hidden_models if self._is_long else ()
        scored = {name: view for name, view in self.held_models.items() if name not in hidden}
        scored |= {name: view for name, view in self.blends.items() if name in (roles.predicted or ())}
        if self.held_models and not scored:
            raise InputError("Every model is hidden. Choose at least one.")
        limits.check_models(len(scored))
        return scored

    def _match(self, shared: Sequence[Field], predicted: Sequence[Field], fitted_on: Sequence[Field]) -> int:
        """Screen out what the tables do not agree on or lack. Returns how many actuals have no row of predictions."""
        for field in (*shared, *predicted):
            if field.cells.kind == "date" and field not in fitted_on:
                raise InputError(f"{field.name} holds dates, and numbers are needed there.")
        used = [column for field in (*shared, *predicted) for column in field.inputs]
        times = [field for key in self._join.keys for field in key if field.cells.kind == "date"]
        self.matched.require_agreement([*used, *times])
        needed = {column.place for field in shared for column in field.inputs}
        if len(places := {field.place for field in predicted}) == 1 or self._plan.choices.common_rows:
            needed |= places
        for place in sorted(needed):
            self.matched.require_partner(place, self.matched.screen)
        unpredicted = self.matched.enter_unmatched({field.place for field in used})
        actual = self.columns.actual
        return int(np.isfinite(actual.numbers()[unpredicted]).sum()) if len(unpredicted) and actual.place else 0

    def _models(
        self, scored: Mapping[str, ColumnView], actual: Floats, unpredicted: int
    ) -> tuple[list[Model], list[Finding]]:
        """A row stays in while any model predicts it, as only the review's scope tells which models cover enough."""
        screen, known, models, counts = self.matched.screen, np.isfinite(actual), [], {}
        predicted_by_any = np.zeros(len(actual), np.bool_)
        for name, view in scored.items():
            gaps = screen.fork()
            self.matched.require_partner(view.field.place, gaps)
            values = self._gaps.require(name, view, gaps)
            coverage = int(np.count_nonzero(np.isfinite(values) & known)) / max(int(known.sum()) + unpredicted, 1)
            models.append(Model(name, values, coverage=coverage, gaps=tuple(gaps.entries), view=view))
            counts[name] = int(np.count_nonzero(gaps.usable))
            predicted_by_any |= gaps.usable
            if (
                not gaps.usable.any() and self._plan.choices.roles.predicted and not self._is_long
            ):  # it was asked for by name
                raise self._nothing_left([*screen.entries, *gaps.entries])
        is_strict = self._plan.choices.common_rows
        for model in models:
            screen.drop_among(model.gaps, screen.usable if is_strict else ~predicted_by_any)
        return models, rows_lost(counts, int(np.count_nonzero(screen.usable))) if is_strict and counts else []

    def _unpredicted_findings(self, unpredicted: int, count: int) -> Iterator[Finding]:
        """Over time, a file of actuals usually holds their history too."""
        is_timed = any(field.cells.kind == "date" or field.table.numbering for key in self._join.keys for field in key)
        if not is_timed and count < LEAST_IN_COMMON * (count + unpredicted):
            text = (
                f"Only {count:,} of the {count + unpredicted:,} actuals have a prediction. The others are not scored."
            )
            yield Finding("actuals_unpredicted", text, weight=75, severity="check")

    def _weights(self, shared: Mapping[Field, ColumnView]) -> Floats | None:
        if (field := self.columns.weight) is None:
            return None
        weight, screen = self._gaps.require(field.name, shared[field]), self.matched.screen
        if len(negative := screen.rows[np.isfinite(weight) & (weight < 0)]):
            rows = row_listing(negative[:5].tolist(), len(negative))
            raise InputError(f"A weight cannot be negative, and {field.name} is in {rows}.")
        if screen.usable.any() and not weight[screen.usable].any():
            raise InputError(f"The weight {field.name} is zero in every row, so there is nothing to score.")
        return weight

    def _views(
        self, scored: dict[str, ColumnView], kept: Picks
    ) -> tuple[dict[str, ColumnView], dict[Field, InputError]]:
        """Every column; and those in which rows with one key differ, each with why it can have no role."""
        stated = self.columns.views(self.blends | scored, kept)
        views = {name: self.matched.undisputed(view) for name, view in stated.items()}
        for field in self.columns.features:
            find_view(views, self._catalog, field.name)  # refuses one that belongs to a model
        disputed = (view.field for name, view in views.items() if view is not stated[name])
        return views, {field: self.matched.dispute(field) for field in disputed}

    def _choices(self, chosen: Sequence[Field], without: Field | None) -> tuple[str, ...]:
        catalog, keys = self._catalog, {field for key in self._join.keys for field in key}
        unfit = {without, *keys, *catalog.ignored}
        others = [
            field
            for field in catalog.fields
            if field.cells.kind == "number" and not field.is_id and field not in unfit
            if field.own_name not in field.table.looked_up
        ]
        return tuple(dict.fromkeys(field.name for field in (*chosen, *others)))

    def _actual_choices(self) -> tuple[str, ...]:
        catalog, predicted = self._catalog, self.columns.predicted
        names = self._choices([self.columns.actual], predicted[0] if len(predicted) == 1 else None)
        return tuple(name for name in names if catalog.find(name, catalog.truth).name == name)

    def _nothing_left(self, entries: Sequence[LedgerEntry]) -> InputError:
        entries = sorted(entries, key=lambda entry: -entry.count)
        reasons = "; ".join(f"{entry.reason} in {counted(entry.count, 'row')}" for entry in entries[:4])
        advice = [finding.text for finding in self._gaps.findings if finding.code == "uncalculated_formulas"]
        hint = "If that is a real value, use --missing none." if self._gaps.coded else ""
        return InputError(" ".join([f"No rows can be scored: {reasons}.", *advice[:1]]), hint)


def _among(model: Model, screen: Screen, kept: Picks) -> Model:
    """The model for the observations that are kept."""
    assert model.view is not None
    gaps = [replace(gap, rows=gap.rows[screen.usable[screen.rows.searchsorted(gap.rows)]]) for gap in model.gaps]
    return replace(
        model,
        predicted=model.predicted[kept],
        gaps=tuple(gap for gap in gaps if gap.count),
        view=ColumnView(model.view.field, select(model.view.picks, kept)),
    )
