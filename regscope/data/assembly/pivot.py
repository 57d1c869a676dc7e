"""The long layout: one row for each key and model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.errors import InputError, Question
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data import limits, vocabulary
from regscope.data.assembly.join import Join, combinations, forecast_codes, key_sets
from regscope.data.assembly.layout import Layout, agree, share_alike
from regscope.data.guessing.settings import marks_repeats
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Key, data_rows, dense, first_repeat, occurrences, repeat_error
from regscope.data.values.numerals import is_gap

_SPARSEST = 50  # cells of the table of observations by models, for each row that fills one


@dataclass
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


class Pivoter:
    """`by_parameter` says that even the first column is a setting, whose value alone would be no name."""

    def __init__(self, catalog: Catalog, layout: Layout, coder: Coder, by_parameter: bool) -> None:
        self._catalog, self._columns, self._keys, self._coder = catalog, layout.columns, layout.keys, coder
        self._by_parameter = by_parameter
        self._rows = data_rows(catalog.tables[0])
        codes = coder.codes([[self._columns[0]]])
        self._models, self._size = codes.of[0], codes.size
        if len(self._columns) > 1 or self._by_parameter:
            # A model need not have every setting, but one that has a name must give it.
            named = self._rows if self._by_parameter else self._rows[self._models[self._rows] >= 0]
            self._models[named] = combinations(coder, self._columns, named)
            self._size = int(self._models.max(initial=0)) + 1
        self._sizes = np.bincount(self._models[self._models >= 0], minlength=self._size)
        self.model_count = int(np.count_nonzero(self._sizes))

    def pivot(self, roles: Roles, join: Join, actual: Field, predicted: Sequence[Field]) -> Pivot | None:
        """None where the column was only guessed, and the rows turn out not to repeat for each model."""
        insisted = bool(roles.model_column or roles.model_settings)
        if not insisted and self.model_count < 2:
            return None
        if join.codes is not None:
            keys, codes = [key[0] for key in join.keys], forecast_codes(self._catalog, self._coder, join.codes)
        elif roles.by_position:
            keys, codes = [], np.full(len(self._models), -1, np.int32)
            codes[self._rows] = occurrences(self._models[self._rows])
            if join.partners:
                codes = next(iter(join.partners.values()))
        else:
            keys = list(self._keys) or [self._catalog.find(name) for name in roles.keys or ()]
            keys = keys or self._guess_keys(actual, predicted)
            if not keys and (insisted or self._share_actuals(actual)):
                raise self._ask_for_keys(actual, predicted)
            if not keys:
                return None
            codes = self._coder.codes([[key] for key in keys]).of[0]
        if not insisted and not len(first_repeat(codes, 0)):
            return None
        return self._arrange(keys, self._in_turns(codes, actual, joined=join.codes is not None))

    def _in_turns(self, codes: Ints, actual: Field, joined: bool) -> Ints:
        """Where the models predict most keys several times, their first rows go together, then their second ones.

        A few repeats are slips, and repeats with other actuals lack a key: both are left to be refused.
        """
        pairs, size = self._pairs(codes)
        rows = np.flatnonzero(pairs >= 0)
        counts = np.bincount(pairs[rows], minlength=size)
        if 2 * np.count_nonzero(counts > 1) <= np.count_nonzero(counts):
            return codes
        if actual.place == 0:
            if share_alike(actual.numbers(ask=False)[rows], dense(pairs[rows])[0]) < 1:
                return codes
        elif not (joined and any(map(marks_repeats, self._catalog.within(0)))):
            return codes
        turned = codes.copy()
        turned[rows] = dense(codes[rows].astype(np.int64) * counts.max() + occurrences(pairs[rows]))[0]
        return turned

    def _candidates(self, actual: Field, predicted: Sequence[Field]) -> list[Field]:
        return [field for field in self._catalog.within(0) if field not in (*self._columns, actual, *predicted)]

    def _pairs(self, codes: Ints) -> tuple[Ints, int]:
        checkpoint()
        pairs: Ints = codes.astype(np.int64) * self._size + self._models
        size = int(pairs.max(initial=0)) + 1
        if size > 4 * len(pairs):
            pairs, size = dense(pairs)
        return np.where((codes < 0) | (self._models < 0), -1, pairs), size

    def _guess_keys(self, actual: Field, predicted: Sequence[Field]) -> list[Field]:
        """Columns that stand once for each model, and under which the models have the same actual."""
        candidates = [
            field for field in self._candidates(actual, predicted) if vocabulary.model_column_rank(field.heading) < 2
        ]
        counters: list[list[Key]] = [
            [[field]] for field in candidates if field.is_index or vocabulary.is_row_counter(field.heading)
        ]
        values = actual.numbers(ask=False)
        for keys in chain(key_sets([[field] for field in candidates]), counters):
            codes = self._coder.codes(keys)
            rows = np.flatnonzero((codes.of[0] >= 0) & np.isfinite(values))
            own = codes.of[0][rows]
            if not len(rows) or len(first_repeat(*self._pairs(codes.of[0]))):
                continue
            checkpoint()
            example = np.full(codes.size, np.nan)
            example[own] = values[rows]
            repeats = len(rows) - np.count_nonzero(~np.isnan(example))
            differing = np.count_nonzero(~agree(values[rows], example[own]))
            if self.model_count == 1 or (4 * repeats >= len(rows) and 2 * differing <= repeats):
                return [key[0] for key in keys]
        return []

    def _share_actuals(self, actual: Field) -> bool:
        values = actual.numbers(ask=False)
        first, second = (np.unique(values[self._models == model]) for model in np.argsort(self._sizes)[-2:])
        return len(np.intersect1d(first, second)) >= 0.8 * max(len(first), len(second), 2)

    def _ask_for_keys(self, actual: Field, predicted: Sequence[Field]) -> Question:
        choices = [field.name for field in self._candidates(actual, predicted)]
        return Question(
            f"Each row of {self._catalog.tables[0].source.name} is for one "
            f"{listing(column.own_name for column in self._columns)}. Which columns tell "
            "which rows are the same observation? "
            + (f"The candidates are {listing(choices, 12)}." if choices else "It has no column left for that."),
            "Name them with --key, or use --by-position if every model has its rows in the same order.",
            "keys",
            choices,
        )

    def _arrange(self, keys: Sequence[Field], codes: Ints) -> Pivot:
        if len(repeats := first_repeat(*self._pairs(codes))):
            raise repeat_error([*keys, *self._columns], repeats)
        checkpoint()
        keyless = self._rows[codes[self._rows] < 0]
        nameless = self._rows[(codes[self._rows] >= 0) & (self._models[self._rows] < 0)]
        placed = self._rows[(codes[self._rows] >= 0) & (self._models[self._rows] >= 0)]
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
        models = self._models[placed]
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
            if column is self._columns[0] and not self._by_parameter:
                parts.append(text)
            elif text and not (column.cells.kind == "number" and is_gap(text)):
                text = text.removesuffix(".0") if column.cells.kind == "number" else text
                parts.append(text if vocabulary.model_column_rank(column.heading) else f"{column.own_name}={text}")
        return ", ".join(parts) or f"no {self._columns[0].own_name}"


def blank_key(keys: Sequence[Field]) -> str:
    return f"the key {listing((key.own_name for key in keys), joiner='or')} is empty"
