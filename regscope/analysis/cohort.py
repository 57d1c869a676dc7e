"""The rows of a review: which are excluded, trained on and scored, and what each model predicts for them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regscope.analysis.corrections import corrected, corrected_ranges, describe_correction
from regscope.analysis.repeats import seed_codes, shared_times
from regscope.analysis.sortedness import is_sorted
from regscope.base.arrays import Array, Bools, Floats, Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.base.lazy import lazy
from regscope.data.build.dataset import Dataset
from regscope.data.build.ledger import LedgerEntry, Screen
from regscope.data.build.models import Model
from regscope.data.plan import Use
from regscope.data.selection.scope import of_one_model
from regscope.data.source import ALL_PARTS
from regscope.fits.fitting import fit_line
from regscope.fits.line import Features, Levels, Line
from regscope.fits.settings import Fitting
from regscope.fits.split import held_out_rows
from regscope.metrics.parameters import Parameters
from regscope.metrics.range_rows import RangeRows, Shared, Stated
from regscope.metrics.sample import Actuals, Sample, Scales, inverse, subset


@dataclass(frozen=True, eq=False)
class Cohort:
    dataset: Dataset
    fitting: Fitting
    models: Mapping[str, Model]  # the dataset's as corrected, and the fits. They predict excluded rows too
    lines: Mapping[str, Line]  # of the fits
    kept: Bools | None  # of the dataset's observations; None when none is left out
    held_out: Bools | None  # of the kept rows; None without a split
    whole: Mapping[str, Sample]  # the kept rows
    scored: Mapping[str, Sample]  # the held-out rows, or all kept rows without a split
    corrections: tuple[tuple[str, str], ...]  # those that apply, each under its model's own name
    uncorrectable: Sequence[LedgerEntry]  # the rows that a correction leaves without a prediction
    excluded: Sequence[Ints]  # for each exclusion, the rows that it takes out
    again: Callable[..., Cohort]  # the same fits, corrections and exclusions on other rows of the file

    @property
    def actuals(self) -> Actuals:
        """Those of the scored rows."""
        return next(iter(self.scored.values())).actuals

    @property
    def whole_actuals(self) -> Actuals:
        return next(iter(self.whole.values())).actuals

    @property
    def least_squares(self) -> str | None:
        """The name of that fit. It is not "ols" where a column of predictions is called so."""
        return next((name for name, model in self.models.items() if model.method == "ols"), None)

    @lazy
    def is_from_a_sorted_file(self) -> bool:
        # The file's own predictions: it was sorted before any was corrected.
        models = [*self.dataset.predictions.values(), *(self.models[name].predicted for name in self.lines)]
        return is_sorted(self.dataset.actual, models)

    def of_kept(self, values: Array) -> Array:
        return subset(values, self.kept)

    def of_scored(self, values: Array) -> Array:
        return subset(self.of_kept(values), self.held_out)

    def scored_of_whole(self, values: Array) -> Array:
        """From values for the whole file, before any filter."""
        return self.of_scored(self.dataset.of_whole(values))

    def features(self, chosen: Bools | None = None) -> Features:
        """Those of the kept rows, or of the `chosen` ones among them."""
        return {name: subset(self.of_kept(values), chosen) for name, values in self.dataset.features.items()}

    def training(self, name: str) -> Sample:
        return self.whole[name] if self.held_out is None else self.whole[name].take(~self.held_out)

    def scoring_only(self, model: str) -> Cohort:
        lines = {name: line for name, line in self.lines.items() if name == model}
        return replace(self, lines=lines, scored={model: self.scored[model]})

    def only(self, chosen: Bools) -> Cohort:
        """Some of the scored rows. No line is fitted again."""
        kept, actuals = np.zeros(len(self.dataset.rows), np.bool_), self.actuals.take(chosen)
        kept[self.dataset.rows.searchsorted(actuals.rows)] = True
        scored = {name: sample.take(chosen, actuals) for name, sample in self.scored.items()}
        return replace(self, kept=kept, held_out=None, whole=scored, scored=scored)

    def on_own_rows(self, model: str) -> Cohort:
        """One of the file's models alone, on every row in scope that it predicts."""
        return self.again(of_one_model(self.dataset, model), fitting=Fitting())

    def fit(self, method: str, actual: Floats) -> Line:
        """Fit again, with these as the actuals of the kept rows."""
        actuals = replace(self.whole_actuals, values=actual)
        return _fit(method, self.fitting, self.features(), self.dataset.levels, actuals, self.held_out)

    def unseen_categories(self) -> list[Finding]:
        """Of the scored rows whose category the fits never met."""
        line = next(iter(self.lines.values()), None)
        if line is None or not line.basis.trained:
            return []
        features, findings = self.features(self.held_out), []
        for name, unseen in line.basis.unseen(features).items():
            if count := int(np.count_nonzero(unseen)):
                labels = (f'"{self.dataset.levels[name][int(code)]}"' for code in np.unique(features[name][unseen]))
                text = (
                    f"No training row has {name} {listing(labels, 5, joiner='or')}, so the fit uses the average "
                    f"effect of {name} for {counted(count, 'scored row')}."
                )
                findings.append(Finding("unseen_categories", text))
        return findings


def assemble(
    dataset: Dataset,
    fitting: Fitting,
    predictors: tuple[tuple[str, int], ...],
    parameters: Parameters,
    corrections: tuple[tuple[str, str], ...],
    exclusions: Sequence[Sequence[int]],
) -> Cohort:
    """Each of `exclusions` holds row numbers. In `predictors`, the model "" stands for all."""
    _check_models(dataset, fitting, [model for model, _ in (*predictors, *corrections)])
    screen = Screen(dataset.rows)
    models, applied = _corrected(dataset, corrections, screen)
    excluded = [screen.take_out(dataset.observations(rows)) for rows in exclusions]
    kept = None if screen.usable.all() else screen.usable
    methods = fitting.methods or (() if models else ("ols",))
    # The split is drawn before exclusions, so that excluding a row moves no other.
    held_out = _held_out(dataset, fitting) if methods else None
    actuals = _with_scales(_actuals(dataset), dataset, parameters.season, held_out)
    if kept is not None:
        actuals = actuals.take(kept)
        held_out = None if held_out is None else held_out[kept]
    scored_actuals = actuals if held_out is None else actuals.take(held_out)
    if not scored_actuals.total_weight:
        raise InputError("No rows are left to score once the excluded ones and those of no weight are taken out.")

    features = {name: subset(values, kept) for name, values in dataset.features.items()}
    counts, lines = _predictor_counts(list(models), dict(predictors)), {}
    for method in methods:
        name = f"{method} (fit)" if method in dataset.models else method  # a column may already bear a fit's name
        lines[name] = line = _fit(method, fitting, features, dataset.levels, actuals, held_out)
        models[name] = Model(name, line.predict(dataset.features), method, in_sample=held_out is None)
        counts[name] = line.basis.predictors
    ranges = _ranges(dataset, applied, parameters, kept)
    whole = {
        name: Sample(actuals, name, subset(model.predicted, kept), counts[name], parameters, ranges.get(name))
        for name, model in models.items()
    }
    scored = whole if held_out is None else {name: s.take(held_out, scored_actuals) for name, s in whole.items()}
    again = partial(
        assemble,
        fitting=fitting,
        predictors=predictors,
        parameters=parameters,
        corrections=corrections,
        exclusions=exclusions,
    )
    return Cohort(
        dataset, fitting, models, lines, kept, held_out, whole, scored, applied, screen.entries, excluded, again
    )


def _actuals(dataset: Dataset) -> Actuals:
    sequence = None if dataset.order is None else inverse(dataset.order)
    actuals = Actuals(dataset.actual_name, dataset.actual, dataset.rows, dataset.weight, sequence, dataset.clusters)
    actuals = replace(actuals, times=shared_times(dataset), seeds=seed_codes(dataset))
    with np.errstate(over="ignore"):
        if np.isinf(actuals.total_weight):
            raise InputError("The weights are too large to add up. Divide them all by the same number.")
    return actuals


def _held_out(dataset: Dataset, fitting: Fitting) -> Bools | None:
    """The rows that a fit must not train on: the chosen part of the file's own split, or else a share of all."""
    extent = dataset.extent
    if extent and extent.scope.part not in (None, ALL_PARTS) and len(extent.parts) > 1:
        return extent.held_out
    return held_out_rows(len(dataset.actual), fitting, dataset.order, dataset.clusters)


def _with_scales(actuals: Actuals, dataset: Dataset, season: int, held_out: Bools | None) -> Actuals:
    timeline, whole = dataset.timeline, dataset.whole
    if timeline is None:
        return replace(actuals, scales=dataset.plan.no_series)

    def measure() -> tuple[Floats, Floats]:
        training = None
        if whole.roles.split:
            codes, labels = whole.labels(whole.roles.split)
            training = np.array([whole.plan.part_uses.get(label) is Use.TRAINING for label in labels])[codes]
        elif held_out is not None:
            training = np.isin(whole.rows, dataset.rows[~held_out])
        return timeline.scales(season, training if training is not None and training.any() else None)

    return replace(actuals, series=dataset.of_whole(timeline.series), scales=Scales(measure))


def _ranges(
    dataset: Dataset, corrections: Sequence[tuple[str, str]], parameters: Parameters, kept: Bools | None
) -> dict[str, RangeRows]:
    given = dict(dataset.ranges)
    for model, kind in corrections:
        if model in given:
            given[model] = corrected_ranges(given[model], dataset.whole.rows, kind)
    stated = {name: own for name, ranges in given.items() if (own := Stated(ranges)).quantile_levels or own.levels}
    count = len(dataset.whole.rows)
    is_whole = not stated or (kept is None and len(dataset.rows) == count)
    positions = None if is_whole else subset(dataset.of_whole(np.arange(count, dtype=np.int32)), kept)
    shared = Shared(stated, parameters.range_level, round(parameters.quantile, 8))
    return {name: RangeRows(own, shared, positions) for name, own in stated.items()}


def _fit(
    method: str, fitting: Fitting, features: Features, levels: Levels, actuals: Actuals, held_out: Bools | None
) -> Line:
    if held_out is not None:
        rows = np.flatnonzero(~held_out)
        actuals = actuals.take(rows)
        features = {name: subset(values, rows) for name, values in features.items()}
    return fit_line(method, fitting, features, levels, actuals.values, actuals.weight)


def _check_models(dataset: Dataset, fitting: Fitting, named: Sequence[str]) -> None:
    known = ["", *dataset.predictions, *dataset.model_choices, *fitting.methods, "ols"]
    for model in named:
        if model_called(model, known) is None:
            models = ", ".join(dataset.predictions) or "ols"
            raise InputError(f"There is no model called {model!r}. The models are {models}.")


def _corrected(
    dataset: Dataset, corrections: Sequence[tuple[str, str]], screen: Screen
) -> tuple[dict[str, Model], tuple[tuple[str, str], ...]]:
    """The models, and the corrections that apply to a scored model."""
    # On the whole file, because a row's neighbour there may lie outside the scope.
    whole, own = dataset.whole, dataset.extent.positions if dataset.extent else slice(None)
    models, mended, applied = dict(dataset.models), dict(whole.predictions), []
    for wanted, kind in corrections:
        remedy = describe_correction(kind)
        if not wanted.strip():
            raise InputError("A correction must name its model.", f"Use --correct COL={kind}.")
        if (model := model_called(wanted, models)) is not None:
            mended[model] = corrected(mended[model], whole.rows, kind)
            models[model] = replace(models[model], predicted=mended[model][own])
            screen.drop(f"{model} has no value once {remedy}", ~np.isfinite(models[model].predicted))
            applied.append((model, kind))
    return models, tuple(applied)


def _predictor_counts(models: Sequence[str], given: Mapping[str, int]) -> dict[str, int | None]:
    counts: dict[str, int | None] = dict.fromkeys(models, given.get(""))
    for wanted, count in given.items():
        if wanted and (name := model_called(wanted, models)) is not None:
            counts[name] = count
    return counts


def chosen_model(cohort: Cohort, wanted: str, purpose: str) -> str:
    """The ranked model of that name, or "" where none is wanted. Judging another in its place would be a false pass."""
    if not wanted.strip():
        return ""
    if name := model_called(wanted, cohort.scored):
        return name
    if name := model_called(wanted, cohort.dataset.whole.models):
        raise InputError(f"{name} predicts too few of the rows {purpose}. Score on the rows that all models share.")
    raise InputError(f"There is no model called {wanted!r} {purpose}. The models are {listing(cohort.scored, 12)}.")


def model_called(wanted: str, models: Collection[str]) -> str | None:
    """The model of that name, whatever its case or surrounding spaces. An exact match comes first."""
    alike = (name for name in models if name.strip().casefold() == wanted.strip().casefold())
    return wanted if wanted in models else next(alike, None)
