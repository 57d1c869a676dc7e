"""Which columns are each model's bounds, quantiles and standard deviation: those given, and then those so named."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.build.dataset import Dataset
from regscope.data.build.model_ranges import view_for
from regscope.data.infer.profile import sample_of
from regscope.data.infer.range_owners import Claim, RangeGuesser, range_named
from regscope.data.names import fold
from regscope.data.plan import CHOSEN, Decision
from regscope.data.range_columns import RangeColumns
from regscope.data.tables.column_view import ColumnView, select
from regscope.data.tables.fields import Field

Claims = dict[tuple[str, float | None], Claim]


def infer_ranges(dataset: Dataset, given: RangeColumns) -> Decision[RangeColumns]:
    pairing, by_column = _as_columns(_Pairing(dataset).claims(given)), dict.fromkeys(given.columns, CHOSEN)
    return Decision(pairing, "named as part of a range", not given.guess_ranges, by_column=by_column)


class _Pairing:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._catalog = dataset, dataset.catalog
        self._fields = {name: model.view.field for name, model in dataset.models.items() if model.view}

    def claims(self, chosen: RangeColumns) -> dict[str, Claims]:
        given: dict[str, Claims] = {model: {} for model in self._fields}
        for model, claim in self._given(chosen):
            claim = _at_level(claim, chosen.level)
            if given[model].setdefault(claim.place, claim) != claim:
                names = listing(column.name for rival in (given[model][claim.place], claim) for column in rival.columns)
                raise InputError(f"{model} is given the same part of its range twice: {names}.")
        guessed = self._guessed() if chosen.guess_ranges and self._fields else {}
        claims = {}
        for model, field in self._fields.items():
            free = self._untaken(model, guessed.get(field, []), given)
            # A level in a name wins over the one that the user gives for bounds with none.
            levelled = [
                _at_level(claim, chosen.level) for claim in sorted(free, key=lambda claim: claim.level is not None)
            ]
            places = {claim.place: claim for claim in levelled} | given[model]
            if given[model] or self._has_values(model, places):
                claims[model] = dict(sorted(places.items(), key=lambda item: (item[0][0], item[0][1] or 0)))
        return claims

    def _untaken(self, model: str, guessed: list[Claim], given: Mapping[str, Claims]) -> list[Claim]:
        """The models of a long layout share their columns, so what one is given is not taken from the others."""
        takers = [other for other in given if other == model or self._fields[other] is not self._fields[model]]
        taken = {column for other in takers for claim in given[other].values() for column in claim.columns}
        return [claim for claim in guessed if taken.isdisjoint(claim.columns)]

    def _has_values(self, model: str, claims: Claims) -> bool:
        """In a long layout, a model that gives only points leaves the others' columns empty."""
        columns = (column for claim in claims.values() for column in claim.columns if column is not self._fields[model])
        return any(np.isfinite(view_for(self._dataset, model, column).numbers()).any() for column in columns)

    def _given(self, chosen: RangeColumns) -> Iterator[tuple[str, Claim]]:
        entries: list[tuple[str, str, float | None, tuple[str, ...]]] = [
            *((model, "bounds", level, (low, high)) for model, low, high, level in chosen.bounds),
            *((model, "quantile", level, (name,)) for model, name, level in chosen.quantile_columns),
            *((model, "sd", None, (name,)) for model, name in chosen.sd),
            *((model, "variance", None, (name,)) for model, name in chosen.variance),
        ]
        for called, kind, level, names in entries:
            for model in self._models_called(called):
                columns = tuple(self._catalog.find(name, self._fields[model].place) for name in names)
                for column in columns:
                    if column.cells.kind != "number":
                        raise InputError(f"{column.name} holds no numbers, so it cannot be part of a range.")
                yield model, Claim(kind, level, columns)

    def _models_called(self, name: str) -> list[str]:
        """None for one that is not scored now. A long layout's column of predictions stands for all its models."""
        if name in self._fields:
            return [name]
        found = [model for model in self._fields if fold(model) == fold(name)]
        found = found or [
            m for m, field in self._fields.items() if fold(name) in map(fold, (field.name, field.own_name))
        ]
        if found or fold(name) in map(fold, self._dataset.model_choices):
            return found
        models = f"The models are {listing(self._fields, 12)}." if self._fields else "The file holds no predictions."
        raise InputError(f'There is no model "{name}" to give a range to. {models}')

    def _guessed(self) -> dict[Field, list[Claim]]:
        dataset, catalog, roles = self._dataset, self._catalog, self._dataset.roles
        scored = [field for field in dict.fromkeys(self._fields.values()) if field in catalog.candidates]
        if not (named := range_named(catalog.candidates)) or not scored:
            return {}
        busy = {roles.actual, roles.weight, roles.model_column, *dataset.side_targets}
        busy.update(*filter(None, (roles.model_settings, roles.features, roles.keys)))
        spare = [field for field in catalog.candidates if field.name not in busy and field not in scored]
        sides = set[str]().union(*dataset.side_targets.values())
        unscored = [
            field for field in spare if field not in named and (field.name in sides or _is_named_as_a_model(field))
        ]
        free = {field: name for field, name in named.items() if field in spare or (name.is_median and field in scored)}
        rows = sample_of(np.arange(len(dataset.rows)))

        @cache
        def sample(owner: Field, field: Field) -> Floats | None:
            """Over the rows of the first few models that `owner` holds."""
            checkpoint()
            models = [model for model, own in self._fields.items() if own is owner][:20] or list(self._fields)[:1]
            try:
                views = [view_for(dataset, model, field) for model in models]
            except InputError:
                return None
            values = field.numbers(ask=False)
            return np.concatenate([ColumnView(field, select(view.picks, rows)).take(values) for view in views])

        return RangeGuesser(catalog.find(roles.actual or "", catalog.truth), scored + unscored, sample).pair(free)


def _is_named_as_a_model(field: Field) -> bool:
    name = field.heading
    named = field.cells.kind == "number" and (vocabulary.says_predicted(name) or vocabulary.is_only_a_model(name))
    return named and not vocabulary.is_by_product(name) and not vocabulary.describes_a_prediction(name, "")


def _at_level(claim: Claim, level: float | None) -> Claim:
    return replace(claim, level=level) if claim.kind == "bounds" and claim.level is None else claim


def _as_columns(claims: Mapping[str, Claims]) -> RangeColumns:
    def of(kind: str) -> list[tuple[str, list[str], float | None]]:
        every = ((model, claim) for model, own in claims.items() for claim in own.values() if claim.kind == kind)
        return [(model, [column.name for column in claim.columns], claim.level) for model, claim in every]

    return RangeColumns(
        tuple((model, names[0], names[1], level) for model, names, level in of("bounds")),
        tuple((model, names[0], level) for model, names, level in of("quantile") if level),
        tuple((model, names[0]) for model, names, _ in of("sd")),
        tuple((model, names[0]) for model, names, _ in of("variance")),
    )
