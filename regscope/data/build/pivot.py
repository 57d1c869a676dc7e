"""The long layout: one row for each key and model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data import limits
from regscope.data.build.join import Join, forecast_codes
from regscope.data.steps import PivotModels
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import (
    Coder,
    agree,
    combinations,
    data_rows,
    dense,
    first_repeat,
    occurrences,
    repeat_error,
)
from regscope.data.values.numerals import is_gap

_SPARSEST = 50  # cells of the table of observations by models, for each row that fills one


@dataclass(eq=False)
class Pivot:
    columns: Sequence[Field]  # together they name a row's model
    keys: Sequence[Field]
    first: Ints  # each observation's first position in the main table
    observation_at: Ints  # for each position; -1 for a row that belongs to none
    positions: dict[str, Ints]  # for each model, its position in each observation, or -1
    unplaced: dict[str, Ints]  # rows with a blank key or model, by their reason in the ledger

    def shared(self, values: Floats, models: Sequence[str], exact: bool = False) -> tuple[Ints, Bools]:
        """Where to read a value that an observation's rows should agree on, and where they do not."""
        source = self.first.copy()
        known, differs = np.zeros((2, len(source)), np.bool_)
        for model in models:
            own = self.positions[model]
            present = (own >= 0) & np.isfinite(values[own])
            ours, theirs = values[own], values[source]
            differs |= present & known & ~(ours == theirs if exact else agree(ours, theirs))
            source = np.where((own >= 0) & ~known, own, source)
            known |= present
        return source, differs


class ModelRows:
    """Which model each row of the main table is for, and which observation under any keys."""

    def __init__(self, catalog: Catalog, step: PivotModels, join: Join, coder: Coder) -> None:
        self._catalog, self._join, self._coder = catalog, join, coder
        self._columns = [catalog.find(name) for name in step.columns]
        self._parameters = [catalog.find(name) for name in step.parameters]
        self._rows = data_rows(catalog.tables[0])
        codes, is_named = coder.codes([[self._columns[0]]]), self._columns[0] not in self._parameters
        self.models, self._size = codes.of[0], codes.size
        if is_named and self._columns[0].cells.kind == "text":  # R writes NA where a row has no model
            categories = self._columns[0].categories
            unnamed = [code for code, label in enumerate(categories.labels.to_pylist()) if label in ("NA", "<NA>")]
            self.models = np.where(np.isin(categories.codes[:-1], unnamed), -1, self.models) if unnamed else self.models
        if len(self._columns) > 1 or not is_named:
            # A model need not have every setting, but one that has a name must give it.
            named = self._rows[self.models[self._rows] >= 0] if is_named else self._rows
            self.models[named] = combinations(coder, self._columns, named)
            self._size = int(self.models.max(initial=0)) + 1
        self.sizes = np.bincount(self.models[self.models >= 0], minlength=self._size)
        self.model_count = int(np.count_nonzero(self.sizes))

    def observations(self, keys: Sequence[Field]) -> Ints:
        """A code for each row's observation, or -1: by the join, or else by these keys, or else by position."""
        join = self._join
        if join.codes is not None:
            return forecast_codes(self._coder, join.codes, join.vantages)
        if keys:
            return self._coder.codes([[key] for key in keys]).of[0]
        if join.partners:
            return next(iter(join.partners.values()))
        codes = np.full(len(self.models), -1, np.int32)
        codes[self._rows] = occurrences(self.models[self._rows])
        return codes

    def pairs(self, observations: Ints) -> tuple[Ints, int]:
        """A code for each row's observation and model together, or -1; and a limit above them all."""
        checkpoint()
        pairs: Ints = observations.astype(np.int64) * self._size + self.models
        size = int(pairs.max(initial=0)) + 1
        if size > 4 * len(pairs):
            pairs, size = dense(pairs)
        return np.where((observations < 0) | (self.models < 0), -1, pairs), size

    def pivot(self, step: PivotModels) -> Pivot:
        keys = [key[0] for key in self._join.keys] or [self._catalog.find(name) for name in step.keys]
        codes = self.observations(keys)
        if step.in_turns:
            pairs = self.pairs(codes)[0]
            rows, codes = np.flatnonzero(pairs >= 0), codes.copy()
            turns = occurrences(pairs[rows])
            codes[rows] = dense(codes[rows].astype(np.int64) * (int(turns.max()) + 1) + turns)[0]
        return self._arrange(keys, codes)

    def _arrange(self, keys: Sequence[Field], codes: Ints) -> Pivot:
        if len(repeats := first_repeat(*self.pairs(codes))):
            raise repeat_error([*keys, *self._columns], repeats)
        checkpoint()
        keyless = self._rows[codes[self._rows] < 0]
        nameless = self._rows[(codes[self._rows] >= 0) & (self.models[self._rows] < 0)]
        placed = self._rows[(codes[self._rows] >= 0) & (self.models[self._rows] >= 0)]
        observations, count = dense(codes[placed])
        if self.model_count > limits.MAX_MODELS and self.model_count * count > _SPARSEST * len(placed):
            raise InputError(
                f"{listing(column.name for column in self._columns)} would name {self.model_count:,} models "
                "that have few rows in common.",
                "If the rows are one model's, use --model-column none.",
            )
        observation_at = np.full(len(codes), -1, np.int32)
        observation_at[placed] = observations
        checkpoint()
        first = np.full(count, len(codes), np.int32)
        np.minimum.at(first, observations, placed)
        positions: dict[str, Ints] = {}
        models = self.models[placed]
        by_model = np.argsort(models, kind="stable")
        for own in np.split(by_model, np.flatnonzero(np.diff(models[by_model])) + 1) if len(placed) else ():
            checkpoint()
            name = self._name(placed[own[:1]])
            if name in positions:  # a label with a comma in it can spell another model's name
                name = f"{name} ({len(positions) + 1})"
            positions[name] = np.full(count, -1, np.int32)
            positions[name][observations[own]] = placed[own]
        unplaced = {blank_key(keys): keyless, f"{self._columns[0].name} is empty": nameless}
        return Pivot(self._columns, keys, first, observation_at, positions, unplaced)

    def _name(self, row: Ints) -> str:
        """Such as "forest", "mtry=2" or "forest, mtry=2"."""
        parts = []
        for column in self._columns:
            text = column.cells.texts_at(row)[0].strip()
            if column not in self._parameters:
                parts.append(text)
            elif text and not (column.cells.kind == "number" and is_gap(text)):
                parts.append(f"{column.own_name}={text.removesuffix('.0') if column.cells.kind == 'number' else text}")
        return ", ".join(filter(None, parts)) or f"no {self._columns[0].own_name}"


def blank_key(keys: Sequence[Field]) -> str:
    return f"the key {listing((key.own_name for key in keys), joiner='or')} is empty"
