"""Where each observation's value of a column stands, in a wide layout or a long one."""

from collections.abc import Mapping

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.progress import checkpoint
from regscope.data.build.derive import evaluate, unknown_operand
from regscope.data.build.matched_rows import MatchedRows
from regscope.data.build.pivot import Pivot
from regscope.data.formulas import Expression, columns_in
from regscope.data.names import fold
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, Picks, select
from regscope.data.tables.fields import Field, FormulaField
from regscope.data.tables.keys import Coder


class ObservedColumns:
    def __init__(self, catalog: Catalog, roles: Roles, matched: MatchedRows, pivot: Pivot | None, coder: Coder) -> None:
        self._catalog, self._matched, self._pivot, self._coder = catalog, matched, pivot, coder
        self.actual = catalog.find(roles.actual or "", catalog.truth)
        self.weight = catalog.find(roles.weight) if roles.weight else None
        self.features = [catalog.find(name) for name in roles.features or ()]
        # A name that is no column's is that of a blend of a long layout's models.
        self.predicted = [field for name in roles.predicted or () if (field := catalog.find_or_none(name))]

    def models(self) -> dict[str, ColumnView]:
        """Every model that a column holds, hidden ones too."""
        models: dict[str, ColumnView] = {}
        long = [field for field in self.predicted if self._pivot and field.place == 0]
        for name, positions in self._pivot.positions.items() if self._pivot else ():
            models |= {
                name if len(long) == 1 else f"{name}: {field.name}": ColumnView(field, positions) for field in long
            }
        for field in self.predicted:
            if field not in long:
                name = f"{field.name} ({field.table.source.name})" if field.name in models else field.name
                models[name] = self._matched.view(field)
        return models

    def blends(self, formulas: Mapping[str, Expression], models: Mapping[str, ColumnView]) -> dict[str, ColumnView]:
        """The formulas that name models of a long layout, each with a value for every observation."""
        known, count = dict(models) if self._pivot else {}, len(self._matched.screen.rows)
        for name, expression in formulas.items():
            operands, by_fold = {}, {fold(model): view for model, view in known.items()}
            for column in columns_in(expression):
                field = self._catalog.find_or_none(column)
                if (view := by_fold.get(fold(column)) or (self._matched.view(field) if field else None)) is None:
                    raise unknown_operand(name, column, self._catalog, list(known))
                operands[column] = view
            if fold(name) in by_fold:
                raise InputError(f"There is a model {name} already, so the formula needs another name.")
            values = evaluate(name, expression, operands, count)
            known[name] = ColumnView(FormulaField(name, name, self._catalog.tables[0], 0, values, ()), slice(0, count))
        return {name: known[name] for name in formulas}

    def shared(self, field: Field, models: dict[str, ColumnView]) -> ColumnView:
        """A value that belongs to the observation and not to a model."""
        if self._pivot is None or field.place:
            return self._matched.view(field)
        values, exact = self._comparable(field) if self.is_categories(field) else (field.numbers(), False)
        source, differs = self._pivot.shared(values, _scored(self._pivot, models), exact)
        self._matched.screen.drop(f"{field.name} differs between the models' rows", differs)
        return ColumnView(field, source)

    def is_categories(self, field: Field) -> bool:
        return field.cells.kind == "text" and field in self.features

    def views(self, models: dict[str, ColumnView], kept: Picks) -> dict[str, ColumnView]:
        """Every column that has one value for each observation."""
        picks = {place: select(own, kept) for place, own in self._matched.picks.items()}
        pivot, views = self._pivot, {}
        for field in self._catalog.fields:
            if pivot is None or field.place:
                views[field.name] = ColumnView(field, picks[field.place])
            elif field not in pivot.columns and field not in self.predicted:
                values, exact = self._comparable(field)
                source, differs = pivot.shared(values, _scored(pivot, models), exact)
                if not differs[kept].any():
                    views[field.name] = ColumnView(field, source[kept])
        for name, view in models.items() if pivot else ():
            if view.field.place == 0:
                views[f"{name} ({view.field.name})" if name in views else name] = ColumnView(
                    view.field, select(view.picks, kept)
                )
        return views

    def _comparable(self, field: Field) -> tuple[Floats, bool]:
        """A column as numbers with NaN for gaps, and whether they must match exactly."""
        checkpoint()
        if self.is_categories(field):
            return ColumnView(field, slice(0, field.table.count)).ranks(), True
        measured = field in (self.actual, self.weight, *self.features)
        if measured or field.cells.kind != "text":
            return field.numbers(ask=False), not measured and (field.cells.kind == "date" or field.is_id)
        codes = self._coder.codes([[field]]).of[0]
        return np.where(codes < 0, np.nan, codes), True


def _scored(pivot: Pivot, models: dict[str, ColumnView]) -> list[str]:
    shown = [name for name, own in pivot.positions.items() if any(own is view.picks for view in models.values())]
    return shown or list(pivot.positions)
