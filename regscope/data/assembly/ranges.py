"""Giving each model of a dataset its bounds, quantiles and standard deviation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from regscope.base.arrays import Floats
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.base.ranges import Given, ModelRanges
from regscope.data import vocabulary
from regscope.data.assembly.dataset import Dataset
from regscope.data.guessing.evidence import passed_over_findings, sample_of
from regscope.data.guessing.ranges import Claim, RangeGuesser, range_named
from regscope.data.range_columns import RangeColumns
from regscope.data.tables.column_view import ColumnView, select
from regscope.data.tables.fields import Field
from regscope.data.vocabulary import fold

Claims = dict[tuple[str, float | None], Claim]


def with_ranges(dataset: Dataset, chosen: RangeColumns) -> Dataset:
    """For a whole dataset. It is returned as it is if no model has any."""
    claims = _Pairing(dataset).claims(chosen)
    if not claims:
        return dataset
    paired = {column for own in claims.values() for claim in own.values() for column in claim.columns}
    unscored = {field: reason for field, reason in dataset.passed_over.items() if field not in paired}
    findings = [
        new
        for finding in dataset.findings
        for new in (passed_over_findings(unscored) if finding.code == "columns_passed_over" else [finding])
    ]
    ranges = {model: _read(dataset, model, own) for model, own in claims.items()}
    return replace(dataset, ranges=ranges, pairing=_as_columns(claims), findings=tuple(findings))


class _Pairing:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._catalog = dataset, dataset.catalog
        self._fields = {model: view.field for model, view in dataset.model_views.items()}

    def claims(self, chosen: RangeColumns) -> dict[str, Claims]:
        given: dict[str, Claims] = {model: {} for model in self._fields}
        for model, claim in self._given(chosen):
            claim = _at_level(claim, chosen.level)
            if given[model].setdefault(claim.place, claim) != claim:
                names = listing(column.name for own in (given[model][claim.place], claim) for column in own.columns)
                raise InputError(f"{model} is given the same part of its range twice: {names}.")
        guessed = self._guessed() if chosen.guess_ranges and self._fields else {}
        found = {}
        for model, field in self._fields.items():
            # The models of a long layout share their columns, so what one is given is not taken from the others.
            takers = [own for other, own in given.items() if other == model or self._fields[other] is not field]
            taken = {column for own in takers for claim in own.values() for column in claim.columns}
            free = [claim for claim in guessed.get(field, ()) if taken.isdisjoint(claim.columns)]
            stated = {claim.place: claim for claim in free if claim.level is not None}
            levelled = (_at_level(claim, chosen.level) for claim in free)
            if own := {claim.place: claim for claim in levelled} | stated | given[model]:
                found[model] = dict(sorted(own.items(), key=lambda item: (item[0][0], item[0][1] or 0)))
        return {model: own for model, own in found.items() if given[model] or self._has_values(model, own)}

    def _has_values(self, model: str, claims: Claims) -> bool:
        """In a long layout, a model that gives only points leaves the others' columns empty."""
        columns = (column for claim in claims.values() for column in claim.columns if column is not self._fields[model])
        return any(np.isfinite(_view(self._dataset, model, column).numbers()).any() for column in columns)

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
        named = range_named(catalog.fields)
        if not named:
            return {}
        scored = list(dict.fromkeys(self._fields.values()))
        busy = {roles.actual, roles.weight, roles.model_column, *(roles.model_settings or ()), *dataset.side_targets}
        busy |= {*(roles.features or ()), *(roles.keys or ())}
        sides = {name for own in dataset.side_targets.values() for name in own}
        unscored = [
            field
            for field in catalog.fields
            if field.cells.kind == "number" and field not in named and field not in scored and field.name not in busy
            if field.name in sides or _is_named_as_a_model(field.heading)
        ]
        free = {f: name for f, name in named.items() if f.name not in busy and (name.is_median or f not in scored)}
        rows = sample_of(np.arange(len(dataset.rows)))

        @cache
        def sample(owner: Field, field: Field) -> Floats | None:
            """Over the rows of the first few models that `owner` holds."""
            checkpoint()
            models = [model for model, own in self._fields.items() if own is owner][:20] or list(self._fields)[:1]
            try:
                views = [_view(dataset, model, field) for model in models]
            except InputError:
                return None
            values = field.numbers(ask=False)
            return np.concatenate([ColumnView(field, select(view.picks, rows)).take(values) for view in views])

        return RangeGuesser(catalog.find(roles.actual or "", catalog.truth), scored + unscored, sample).pair(free)


def _is_named_as_a_model(name: str) -> bool:
    named = vocabulary.says_predicted(name) or vocabulary.is_only_a_model(name)
    return named and not vocabulary.is_by_product(name) and not vocabulary.describes_a_prediction(name, "")


def _at_level(claim: Claim, level: float | None) -> Claim:
    return replace(claim, level=level) if claim.kind == "bounds" and claim.level is None else claim


def _view(dataset: Dataset, model: str, column: Field) -> ColumnView:
    own = dataset.model_views[model]
    if dataset.roles.model_column and own.field.place == column.place == 0:
        return ColumnView(column, own.picks)
    return dataset.view(column.name)


def _read(dataset: Dataset, model: str, claims: Claims) -> ModelRanges:
    def given(column: Field, kind: str) -> Given:
        checkpoint()
        values = _view(dataset, model, column).numbers()
        if kind == "variance":  # a negative one stays negative, to be reported
            values = np.sign(values) * np.sqrt(np.abs(values))
        values = values.view()
        values.flags.writeable = False
        return Given(column.name, values)

    read = [(claim, [given(column, claim.kind) for column in claim.columns]) for claim in claims.values()]
    return ModelRanges(
        {claim.level: (own[0], own[1]) for claim, own in read if claim.kind == "bounds"},
        {claim.level: own[0] for claim, own in read if claim.kind == "quantile" and claim.level},
        next((own[0] for claim, own in read if claim.kind in ("sd", "variance")), None),
    )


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
