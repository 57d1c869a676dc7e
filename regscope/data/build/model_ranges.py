"""Giving each model its bounds, quantiles and standard deviation."""

from dataclasses import replace

import numpy as np

from regscope.base.progress import checkpoint
from regscope.base.ranges import Given, ModelRanges
from regscope.data.build.dataset import Dataset
from regscope.data.build.draws import Pooled
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import Field


def with_ranges(dataset: Dataset) -> Dataset:
    pairing = dataset.pairing
    owners = {str(entry[0]) for entry in (*pairing.bounds, *pairing.quantile_columns, *pairing.sd, *pairing.variance)}
    ranged = {name: replace(dataset.models[name], ranges=_ranges(dataset, name)) for name in owners}
    return replace(dataset, models={**dataset.models, **ranged})


def view_for(dataset: Dataset, model: str, column: Field) -> ColumnView:
    """A column as one model has it. In a long layout, each has rows of its own."""
    view = dataset.models[model].view
    assert view is not None
    if dataset.roles.model_column and view.field.place == column.place == 0 and view.field in dataset.catalog.fields:
        return ColumnView(column, view.picks)
    return dataset.view(column.name)


def _ranges(dataset: Dataset, model: str) -> ModelRanges:
    pairing, view = dataset.pairing, dataset.models[model].view
    assert view is not None

    def given(name: str, is_variance: bool = False) -> Given:
        checkpoint()
        values = view_for(dataset, model, dataset.catalog.find(name, view.field.place)).numbers()
        # A negative variance stays negative, to be reported.
        values = np.sign(values) * np.sqrt(np.abs(values)) if is_variance else values.view()
        values.flags.writeable = False
        return Given(name, values)

    deviation, variance = dict(pairing.sd).get(model), dict(pairing.variance).get(model)
    return ModelRanges(
        {level: (given(low), given(high)) for owner, low, high, level in pairing.bounds if owner == model},
        {level: given(name) for owner, name, level in pairing.quantile_columns if owner == model},
        given(deviation) if deviation else given(variance, is_variance=True) if variance else None,
        cells.draws[view.picks] if isinstance(cells := view.field.cells, Pooled) else None,
    )
