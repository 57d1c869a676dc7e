"""The clusters that the rows in scope show by their values: things that are repeated, and subjects that err alike."""

import re
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.findings import Finding
from regscope.base.lazy import lazy
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.build.dataset import Dataset
from regscope.data.infer import alike
from regscope.data.infer.dependence import MOST_DISTINCT, label_recurs, plainly_distinct
from regscope.data.infer.determines import determines
from regscope.data.plan import Decision
from regscope.data.selection.scope import with_clusters
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import Field

FEWEST_SUBJECTS = 10
_FALSE_ALARMS = 0.005  # the share of files in which any irrelevant column is taken
_LEAST_INFLATION = 1.2
_PROBED_ROWS, _SAMPLED_ROWS = 6_000, 50_000  # the probe meets an id twice even among a million rows in pairs
_RESAMPLE = re.compile(r"(repeat|rep|fold|resample|bootstrap|seed|run)[\W_]*\d+([\W_]*(rep|fold)[\W_]*\d+)?", re.I)
_REPEATED, _ALIKE = "its repeats have the same actual", "errors are alike within each of its groups"


def clusters_in_scope(dataset: Dataset) -> Dataset:
    """Unless the user has chosen it, the cluster column is chosen again, now by the values of the rows in scope."""
    before = dataset.plan.decisions["cluster"]
    is_open = dataset.plan.choices.roles.cluster is None
    if dataset.clusters is not None and dataset.clusters.max() + 1 == len(dataset.clusters):
        dataset = replace(dataset, clusters=None, plan=dataset.plan.decide(cluster=Decision("") if is_open else before))
    if not is_open:
        return dataset
    with np.errstate(all="ignore"):
        name, reason = _Search(dataset).choice()
    if not name or (field := dataset.views[name].field).name == dataset.roles.cluster:
        return dataset
    reason = "its values repeat equally often" if field.name == dataset.roles.actual else reason
    clustered = with_clusters(dataset, name, Decision(field.name, reason, findings=cluster_findings(field, reason)))
    assert clustered.clusters is not None
    return dataset if clustered.clusters.max() + 1 > MOST_DISTINCT * len(clustered.clusters) else clustered


def cluster_findings(field: Field, reason: str) -> tuple[Finding, ...]:
    """Nothing need be said of a column that is named as an id."""
    text = f"Rows with the same {field.name} count as one cluster, because {reason}."
    return () if vocabulary.may_cluster(field.heading) else (Finding("clusters_found", text, weight=10),)


class _Search:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        count = len(dataset.rows)
        self._sample = np.random.default_rng(0).choice(count, min(count, _SAMPLED_ROWS), replace=False)

    def choice(self) -> tuple[str, str]:
        """The column and the reason, or no name to leave things as they are."""
        dataset, named = self._dataset, self._named()
        repeated, things = self._repeats()
        may_yield = dataset.order is None or (repeated and dataset.views[repeated].field.is_id)
        if may_yield and named is not None and things is not None and not determines(things, named):
            named = None  # it numbers the repeats
        if named is not None and dataset.order is not None:
            return "", ""  # the series of a panel
        if (subjects := self._erring_alike(repeated, things, named)) is not None:
            return subjects, _ALIKE
        return (repeated if named is None else ""), _REPEATED

    def _erring_alike(self, repeated: str, things: Ints | None, named: Ints | None) -> str | None:
        """The column whose groups widen the verdict's interval most: "" for the one that is `named`, None for none."""
        # One row of each thing, or any label of the things would seem to make errors alike.
        once = np.arange(len(self._sample)) if things is None else np.unique(things, return_index=True)[1]
        groups = {
            name: _dense(codes[once])
            for name, codes in self._columns.items()
            if name != repeated and (things is None or determines(things, codes)) and self._may_be_subjects(name, codes)
        }
        groups = {name: codes for name, codes in groups.items() if FEWEST_SUBJECTS <= codes.max() + 1 < len(once) - 4}
        if not groups:
            return None
        errors = alike.Errors(
            self._errors(self._sample[once]), len(self._dataset.rows) * len(once) // len(self._sample)
        )
        widths = {} if named is None else {"": errors.likeness(_dense(named[once])).width}
        for name, codes in groups.items():
            checkpoint()
            likeness = errors.likeness(codes)
            if likeness.chance * len(groups) < _FALSE_ALARMS and likeness.inflation >= _LEAST_INFLATION:
                widths[name] = likeness.width
        for name in filter(self._is_a_number, [*widths]):
            # A subject's weight errs alike through the subject, and a floor area through a misfit along it.
            if (named is not None and determines(named, self._columns[name], 1)) or errors.are_smooth(groups[name]):
                del widths[name]
        return max(widths, key=widths.__getitem__, default=None)

    def _is_a_number(self, name: str) -> bool:
        field = self._dataset.views[name].field if name else None
        return field is not None and field.cells.kind == "number" and not (field.is_id or vocabulary.names_a_unit(name))

    def _named(self) -> Ints | None:
        """The codes of the column that was taken for its name, unless it has one group or labels folds."""
        dataset = self._dataset
        if dataset.clusters is None or not dataset.clusters.any():
            return None
        view = dataset.view(dataset.roles.cluster or "")
        if view.field.cells.kind == "text" and all(map(_RESAMPLE.fullmatch, view.texts(self._sample[:20]))):
            return None
        return _dense(dataset.clusters[self._sample])

    @lazy
    def _columns(self) -> dict[str, Ints]:
        """The sample's codes in each column of labels, dates or whole numbers in which some recur."""
        dataset, taken = self._dataset, self._dataset.taken_columns
        taken.update(name for actual, models in dataset.side_targets.items() for name in (actual, *models))
        found = {}
        taken.add(dataset.catalog.tables[0].file_column)
        for name, view in dataset.guessable_columns.items():
            checkpoint()
            if view.field.name not in taken and _recurs(view, self._sample[:_PROBED_ROWS]):
                found[name] = _codes(view, self._sample)
        return found

    def _repeats(self) -> tuple[str, Ints | None]:
        """The column that names the things that are scored more than once, and its codes."""
        dataset, found = self._dataset, []
        evenly = dataset.order is None and alike.repeated_evenly(dataset.actual)
        if not (self._columns or evenly):
            return "", None
        actual = _dense(dataset.actual[self._sample])
        for name, codes in self._columns.items():
            checkpoint()
            is_id = dataset.views[name].field.is_id
            # A rating in words has no more values than the rating itself.
            if (is_id or evenly or codes.max() > actual.max()) and alike.agree(codes, actual):
                found.append((not is_id, int(codes.max()), name))
        if found:
            name = min(found)[2]
            return name, self._columns[name]
        own = [name for name, view in dataset.views.items() if view.field.name == dataset.roles.actual]
        return (own[0], actual) if evenly and own else ("", None)

    def _may_be_subjects(self, name: str, codes: Ints) -> bool:
        dataset, view = self._dataset, self._dataset.views[name]
        if dataset.order is not None:
            # Stretches of time are allowed for as such.
            if view.field.cells.kind == "date" or vocabulary.names_a_period(view.field.heading):
                return False
            in_time = np.full(len(dataset.rows), -1, np.int32)
            in_time[self._sample] = codes
            in_time = in_time[dataset.order]
            if np.count_nonzero(np.diff(in_time[in_time >= 0])) == codes.max():
                return False
        if 2 * np.bincount(codes).max() > len(codes) and not view.field.is_id:
            return False  # one value for most rows, and a few exceptions
        if view.field.cells.kind != "number" or view.field.is_id:
            return True
        if vocabulary.names_a_measure(view.field.heading):
            return False
        # A rounded copy of the actual or of an error makes errors alike by definition.
        rows = self._sample[:_PROBED_ROWS]
        values, actual = _numbers(view, rows), dataset.actual[rows]
        errors = [actual - predicted[rows] for predicted in dataset.predictions.values()]
        known = np.isfinite(values)
        return known.sum() > 1 and not any(
            abs(np.corrcoef(values[known], other[known])[0, 1]) > 0.95
            for other in (actual, *errors, *map(np.abs, errors))
        )

    def _errors(self, rows: Ints) -> list[Floats]:
        """Those of a plain least-squares line stand in for a fit that is yet to be made."""
        dataset = self._dataset
        actual = dataset.actual[rows]
        errors = [actual - predicted[rows] for predicted in dataset.predictions.values()]
        if dataset.features or not errors:
            scaled = [(values[rows] - values[rows].mean()) / values[rows].std() for values in dataset.features.values()]
            design = np.column_stack([np.ones(len(rows)), *(values for values in scaled if np.isfinite(values).all())])
            left = actual - design @ np.linalg.lstsq(design, actual, rcond=None)[0]
            errors.append(np.where(np.abs(left) > 1e-10 * np.abs(actual).max(), left, 0.0))
        return errors


def _recurs(view: ColumnView, rows: Ints) -> bool:
    if view.field.cells.kind == "number":
        values = _numbers(view, rows)
        values = values[np.isfinite(values)]
        return bool((values == np.floor(values)).all()) and len(np.unique(values)) < len(values)
    return not plainly_distinct(view) and label_recurs(view, rows)


def _numbers(view: ColumnView, rows: Ints) -> Floats:
    return ColumnView(view.field, view.positions(rows)).take(view.field.cells.values())


def _codes(view: ColumnView, rows: Ints) -> Ints:
    """A row with no label is a group of its own."""
    if view.field.cells.kind == "number":
        return np.unique(_numbers(view, rows), return_inverse=True, equal_nan=False)[1]
    return _dense(ColumnView(view.field, view.positions(rows)).clusters())


def _dense(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]
