"""The columns that can be searched, as they stand in the searched rows, and the terms that pick rows by them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.weak_spots.evidence import names_subjects
from regscope.analysis.weak_spots.leaks import Leaks, named_as_a_leak
from regscope.analysis.weak_spots.limits import cut_points, round_limits
from regscope.base.arrays import Bools, Codes, Floats, Ints, bin_codes
from regscope.base.lazy import lazy
from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.infer.dependence import plainly_distinct
from regscope.data.infer.hidden import is_hidden
from regscope.data.selection.conditions import Among, Beyond, Condition, spelled
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import FormulaField
from regscope.data.values import numerals
from regscope.data.values.calendar import HOUR, WEEKDAY

COARSE_BINS, FINE_BINS = 9, 150
MOST_LABELS = 200  # the rarer ones share one code, which no spot names


@dataclass(frozen=True, eq=False)
class Searchable:
    name: str
    view: ColumnView
    observations: Ints
    codes: Codes  # of labels or coarse bins. The last code is for the rare labels, or for gaps
    size: int
    labels: tuple[str, ...] = ()
    values: Floats | None = None  # None for categories
    edges: Floats | None = None

    @property
    def dated(self) -> bool:
        return self.view.field.cells.kind == "date"

    @lazy
    def fine(self) -> tuple[Floats, Floats, Codes]:
        """The limits that a spot may have, how round each is, and each row's bin."""
        assert self.values is not None
        values = self.values if self.dated else self.view.field.cells.shown(self.values)
        limits, roundness = round_limits(values, FINE_BINS, self.dated)
        return limits, roundness, bin_codes(values, limits)


@dataclass(frozen=True)
class Term:
    """Some codes of one column (labels, or its gaps), or else the values from `low` up to below `high`."""

    column: Searchable
    codes: tuple[int, ...] = ()
    low: float = -math.inf
    high: float = math.inf

    @property
    def parts(self) -> int:
        """How many labels or limits a reader has to take in."""
        return len(self.codes) or math.isfinite(self.low) + math.isfinite(self.high)

    def mask(self) -> Bools:
        if self.codes:
            return np.asarray(np.isin(np.arange(self.column.size), self.codes)[self.column.codes])
        limits, _, bins = self.column.fine
        first, last = np.searchsorted(limits, self.low, "right"), np.searchsorted(limits, self.high)
        return np.asarray((bins >= int(first)) & (bins <= int(last)))

    def conditions(self) -> list[Condition]:
        column = self.column
        if column.values is None:
            return [Among(column.name, tuple(sorted(column.labels[code] for code in self.codes)))]
        if self.codes:
            written = [""] if column.dated else column.view.texts(column.observations[self.mask()][:500])
            labels = {numerals.spell(numerals.parse(text, ".")) or text.strip() for text in written}
            return [Among(column.name, tuple(sorted(labels)))]
        inside = column.values[self.mask()]
        if not column.dated and inside.min() == inside.max():
            return [Among(column.name, (numerals.spell(float(column.view.field.cells.shown(inside[:1])[0])),))]
        ends = [(sign, end) for sign, end in ((">=", self.low), ("<", self.high)) if math.isfinite(end)]
        return [
            Beyond(column.name, sign, spelled(np.array([end]), column.dated)[0], column.dated) for sign, end in ends
        ]


def candidate_names(cohort: Cohort) -> list[str]:
    """The columns that describe the rows, going by their roles, their names and a glance."""
    dataset = cohort.dataset
    taken = {dataset.actual_name, *dataset.predictions, *dataset.side_targets}
    taken.update(*dataset.side_targets.values())

    # A formula of the actual, such as an error in money, would explain the errors by themselves.
    actual = set(dataset.view(dataset.roles.actual or "").field.inputs)
    taken.update(
        name
        for name, view in dataset.views.items()
        if isinstance(view.field, FormulaField) and actual & set(view.field.inputs)
    )

    if dataset.roles.cluster and names_subjects(cohort):
        taken.add(dataset.roles.cluster)

    def describes(name: str) -> bool:
        view = dataset.view(name)
        field = view.field
        if name in dataset.features:
            return True
        if field.cells.doubt or is_hidden(field) or named_as_a_leak(field.heading, dataset.actual_name):
            return False
        if field.cells.kind == "date":
            return True
        if field.is_id and plainly_distinct(view):
            return False
        return not is_categorical(view) or view.may_hold_categories(min(1_000, field.cells.count // 4))

    names = [name for name in dataset.spare_columns if name not in taken and describes(name)]
    if (order := dataset.roles.order) and set(dataset.time_columns) & set(names):
        cycles = [f"{part.name}({order})" for part in (WEEKDAY, HOUR)]
        names += [
            name for name in dataset.calendar_columns(order) if name in cycles and dataset.view(name).is_calendar_part
        ]
    return names


def searchable_columns(cohort: Cohort, names: list[str], positions: Ints) -> list[Searchable]:
    """Those of `names` that vary over these scored rows, and are not worked out from the actual."""
    dataset, leaks, found = cohort.dataset, Leaks(cohort, positions), []
    observations = positions
    if cohort.kept is not None or cohort.held_out is not None:
        observations = cohort.of_scored(np.arange(len(dataset.rows)))[positions]
    for name in names:
        checkpoint()
        view = dataset.view(name)
        column = (_categories if is_categorical(view) else _bins)(name, view, observations)
        if column.codes.min() == column.codes.max():
            continue
        if name not in dataset.features and not view.is_calendar_part:
            if leaks.is_banded(column.codes.astype(float) if column.values is None else column.values):
                continue
            if column.values is not None and not column.dated and (leaks.follows(column.values) or _counts_rows(view)):
                continue
        found.append(column)
    numbers = {
        column.name: column.values
        for column in found
        if column.values is not None and not column.dated and not column.view.is_calendar_part
    }
    made = leaks.made_with_the_actual(numbers) - set(dataset.features)
    return [column for column in found if column.name not in made]


def is_categorical(view: ColumnView) -> bool:
    field = view.field
    numbered = field.is_id or vocabulary.names_a_unit(field.heading)
    return field.cells.kind == "text" or (field.cells.kind == "number" and numbered)


def _counts_rows(view: ColumnView) -> bool:
    steps = np.diff(view.field.cells.values()[:1_000])
    return bool((steps == 1).all()) and not vocabulary.names_a_period(view.field.heading)


def _categories(name: str, view: ColumnView, observations: Ints) -> Searchable:
    categories = view.field.categories
    codes = categories.codes[view.positions(observations)]
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: min(MOST_LABELS, np.count_nonzero(counts))]
    places = np.full(len(counts), len(common), np.uint8)
    places[common] = np.arange(len(common))
    labels = tuple(categories.labels[code].as_py() for code in common.tolist())
    return Searchable(name, view, observations, places[codes], len(common) + 1, labels)


def _bins(name: str, view: ColumnView, observations: Ints) -> Searchable:
    places = view.positions(observations)
    values = (view.field.clock if view.field.cells.kind == "date" else view.field.numbers())[places]
    values[(places < 0) | np.isinf(values)] = np.nan
    edges = cut_points(values, COARSE_BINS)[1]
    return Searchable(name, view, observations, bin_codes(values, edges), len(edges) + 2, (), values, edges)
