"""Where each observation's value of a column stands, in a wide layout or a long one."""

from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.progress import checkpoint
from regscope.data.assembly.matched_rows import MatchedRows
from regscope.data.assembly.pivot import Pivot
from regscope.data.guessing.roles import ChosenColumns
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, Picks, select
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder


@dataclass
class ObservedColumns:
    _catalog: Catalog
    _chosen: ChosenColumns
    _weight: Field | None
    _matched: MatchedRows
    _pivot: Pivot | None
    _coder: Coder

    def models(self) -> dict[str, ColumnView]:
        """Every model, hidden ones too."""
        models: dict[str, ColumnView] = {}
        long = [field for field in self._chosen.predicted if self._pivot and field.place == 0]
        for name, positions in self._pivot.positions.items() if self._pivot else ():
            models |= {
                name if len(long) == 1 else f"{name}: {field.name}": ColumnView(field, positions) for field in long
            }
        for field in self._chosen.predicted:
            if field not in long:
                name = f"{field.name} ({field.table.source.name})" if field.name in models else field.name
                models[name] = self._matched.view(field)
        return models

    def shared(self, field: Field, models: dict[str, ColumnView]) -> ColumnView:
        """A value that belongs to the observation and not to a model."""
        if self._pivot is None or field.place:
            return self._matched.view(field)
        values, exact = self._comparable(field) if self.is_categories(field) else (field.numbers(), False)
        source, differs = self._pivot.shared(values, _scored(self._pivot, models), exact)
        self._matched.screen.drop(f"{field.name} differs between the models' rows", differs)
        return ColumnView(field, source)

    def is_categories(self, field: Field) -> bool:
        return field.cells.kind == "text" and field in self._chosen.features

    def views(self, models: dict[str, ColumnView], kept: Picks) -> dict[str, ColumnView]:
        """Every column that has one value for each observation."""
        picks = {place: select(own, kept) for place, own in self._matched.picks.items()}
        pivot, views = self._pivot, {}
        for field in self._catalog.fields:
            if pivot is None or field.place:
                views[field.name] = ColumnView(field, picks[field.place])
            elif field not in pivot.columns and field not in self._chosen.predicted:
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
        measured = field in (self._chosen.actual, self._weight, *self._chosen.features)
        if measured or field.cells.kind != "text":
            return field.numbers(ask=False), not measured and (field.cells.kind == "date" or field.is_id)
        codes = self._coder.codes([[field]]).of[0]
        return np.where(codes < 0, np.nan, codes), True


def _scored(pivot: Pivot, models: dict[str, ColumnView]) -> list[str]:
    shown = [name for name, own in pivot.positions.items() if any(own is view.picks for view in models.values())]
    return shown or list(pivot.positions)
