"""Where an observation stands in several rows: which columns tell the models apart, and which only the repeats."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import spans
from regscope.data import vocabulary
from regscope.data.assembly.join import Join, combinations
from regscope.data.guessing.settings import marks_repeats, names_a_setting, names_a_vantage
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, data_rows

_PROBE_ROWS = 2000
# The share of the observations that a setting's values cover on average. Racing drops candidates early.
_COVER_IF_NAMED, _COVER_OTHERWISE = 0.2, 0.8


@dataclass(frozen=True)
class Layout:
    columns: Sequence[Field] = ()  # together they name a row's model
    keys: Sequence[Field] = ()  # empty where they are still to be found


def agree(first: Floats, second: Floats) -> Bools:
    return np.isclose(first, second, rtol=1e-6, atol=0, equal_nan=True)  # one model may have gone through float32


def model_columns(catalog: Catalog, roles: Roles) -> list[Field]:
    """The columns that are said to name the models, or the one whose name suggests it."""
    if roles.model_column == "":
        return []
    given = []
    for name in filter(None, (roles.model_column, *(roles.model_settings or ()))):
        if not (found := catalog.matching(name, [0])):
            raise catalog.unknown(name, [0])
        given.append(found[0])
    if roles.model_column:
        return list(dict.fromkeys(given))
    named = [field for field in catalog.within(0) if vocabulary.model_column_rank(field.heading)]
    # What the truth has too describes the observation, as the model of a car does.
    named = [field for field in named if not (catalog.truth and catalog.matching(field.own_name, [catalog.truth]))]
    named.sort(key=lambda field: -vocabulary.model_column_rank(field.heading))
    named = [field for field in named if field.cells.kind == "text" and not field.cells.is_empty()] or [
        field for field in named if field.is_id
    ]
    return list(dict.fromkeys((*named[:1], *given)))


def _count(codes: Ints) -> int:
    return int(codes.max(initial=-1)) + 1


def share_alike(values: Floats, groups: Ints) -> float:
    """Of the rows that repeat a group, the share that repeat its value too."""
    example = np.empty(_count(groups))
    example[groups] = values
    differing = sum(int(np.count_nonzero(~agree(values[span], example[groups[span]]))) for span in spans(len(values)))
    return 1 - differing / max(len(groups) - len(example), 1)


class LayoutFinder:
    def __init__(self, catalog: Catalog, coder: Coder, join: Join, actual: Field, predicted: Sequence[Field]) -> None:
        self._catalog, self._coder, self._join, self._predicted = catalog, coder, join, predicted
        self._actual = actual
        self._fields = [field for field in catalog.within(0) if field is not actual and field not in predicted]
        self._repeats = [field for field in self._fields if marks_repeats(field)]

    def find(self, roles: Roles, columns: Sequence[Field], taken: Collection[Field]) -> Layout:
        """`columns` are known or thought to name the models. Those `taken` have another role, and are no setting."""
        if roles.model_column == "" or roles.model_settings == () or roles.by_position or not self._predicted:
            return Layout(columns)
        given = [key[0] for key in self._join.keys] or [self._catalog.find(name) for name in roles.keys or ()]
        free = [field for field in self._fields if field not in (*columns, *self._repeats, *given)]
        marks = [field for field in free if _identifies(field)]
        others = [field for field in free if field not in marks and field not in taken]
        complete = roles.model_column and roles.model_settings
        settings = [] if complete else [field for field in others if _has_few_values(field)]
        if not settings and not columns:
            return Layout()
        rows, values = data_rows(self._catalog.tables[0]), self._actuals()
        rows = rows[np.isfinite(values[rows])]
        if not _recurs(values, rows, given or marks):
            return Layout(columns)
        splits = [field for field in free if field in taken and field.cells.kind == "text"]
        for attempt in [given] if given else _key_attempts(marks, splits, others):
            keys, groups = self._telling(attempt, rows)
            if keys and 4 * _count(groups) <= 3 * len(rows) and share_alike(values[rows], groups) >= 0.9:
                vantages = [field for field in marks if given and not _is_an_id(field)]
                groups = combinations(self._coder, vantages, rows, groups)
                rest = [field for field in settings if field not in keys]
                return self._layout(roles, columns, rest, given or keys, groups, rows)
        return Layout(columns or self._without_keys(settings, values, rows))

    def _actuals(self) -> Floats:
        """One for each row of the main table."""
        values, place = self._actual.numbers(ask=False), self._actual.place
        return np.append(values, np.nan)[self._join.partners[place]] if place else values

    def _telling(self, fields: Sequence[Field], rows: Ints) -> tuple[list[Field], Ints]:
        """Those that tell more rows apart than the ones before, though not all, and the groups that they make."""
        kept, groups = [], np.zeros(len(rows), np.int32)
        for field in fields:
            finer = combinations(self._coder, [field], rows, groups)
            numbers_rows = field.is_id and _count(combinations(self._coder, [field], rows)) == len(rows)
            if _count(finer) > _count(groups) and not numbers_rows:
                kept.append(field)
                groups = finer
        return kept, groups

    def _layout(
        self,
        roles: Roles,
        columns: Sequence[Field],
        settings: Sequence[Field],
        keys: Sequence[Field],
        groups: Ints,
        rows: Ints,
    ) -> Layout:
        def told(*fields: Field) -> int:
            return _count(combinations(self._coder, fields, rows, groups))

        # The model of a car is the same in all of the car's rows.
        guessed = [] if roles.model_column else [f for f in columns if vocabulary.model_column_rank(f.heading)]
        naming = [field for field in columns if field not in guessed or told(field) > told()]
        has_name = bool(naming)
        copies = all(share_alike(field.numbers(ask=False)[rows], groups) == 1 for field in self._predicted)
        for field in () if copies else sorted(settings, key=_plainness, reverse=True):
            known, values = names_a_setting(field), _count(combinations(self._coder, [field], rows))
            cover = _COVER_IF_NAMED if known else _COVER_OTHERWISE
            if told(field) < max(cover * values, 1.2) * told():
                continue
            # A time or a score of each run tells no more than the run's seed does.
            beside = naming if known else [*naming, *self._repeats]
            if told(*beside, field) > told(*beside) or (known and not has_name):
                naming.append(field)
                has_name = has_name or bool(vocabulary.model_column_rank(field.heading))
        if not naming:
            return Layout(columns)
        if told(*naming) == len(rows):
            plain = naming == list(columns) and len(naming) == 1 and not any(map(names_a_vantage, keys))
            return Layout(naming, () if plain else keys)
        repeats, runs = [], groups
        for field in self._repeats:
            finer = combinations(self._coder, [field], rows, runs)
            before, after = (_count(combinations(self._coder, naming, rows, codes)) for codes in (runs, finer))
            # Where each model has seeds or folds of its own, they cannot match one model's rows to another's.
            if after > before and _count(finer) / _count(runs) <= 1.1 * after / before:
                repeats.append(field)
                runs = finer
        return Layout(naming, [*keys, *repeats])

    def _without_keys(self, settings: Sequence[Field], values: Floats, rows: Ints) -> list[Field]:
        """Tuning parameters under whose every value stand the very same actuals."""
        found = []
        for field in filter(names_a_setting, settings):
            codes = combinations(self._coder, [field], rows)
            first, last = (np.unique(values[rows[codes == code]]) for code in (0, _count(codes) - 1))
            varied = len(first) >= max(5, 0.02 * np.count_nonzero(codes == 0))
            if _count(codes) > 1 and varied and np.array_equal(first, last):
                found.append(field)
        return found


def _plainness(field: Field) -> tuple[int, bool]:
    return vocabulary.model_column_rank(field.heading), names_a_setting(field)


def _is_an_id(field: Field) -> bool:
    return field.is_id or vocabulary.names_a_unit(field.heading) or vocabulary.may_count_rows(field.heading)


def _identifies(field: Field) -> bool:
    """Whether the column says what is predicted or from when, and so cannot be a setting."""
    if names_a_setting(field):
        return False
    timed = field.cells.kind == "date" or vocabulary.names_a_period(field.heading)
    return _is_an_id(field) or timed or names_a_vantage(field)


def _key_attempts(marks: Sequence[Field], splits: Sequence[Field], others: Sequence[Field]) -> Iterator[list[Field]]:
    base = [*sorted(marks, key=lambda field: not _is_an_id(field)), *splits]
    yield base
    labels = [field for field in others if field.cells.kind == "text" and not names_a_setting(field)]
    yield from ([*base, label] for label in labels[:4])


def _has_few_values(field: Field) -> bool:
    """A cheap look that passes over measurements."""
    cells = field.cells
    if cells.kind == "text":
        return names_a_setting(field) or 2 * len(set(cells.sample())) <= len(cells.sample())
    values = cells.values()[:: cells.count // _PROBE_ROWS + 1]
    return 2 * len(np.unique(values)) <= len(values)


def _recurs(values: Floats, rows: Ints, marks: Sequence[Field]) -> bool:
    """A cheap look that spares a large file the coding of its ids: do a few rows' actuals stand again, under one id?"""
    ids = [field for field in marks if field.is_id and not field.is_index]
    numbered = [field.cells.values() for field in ids] if all(field.cells.kind == "number" for field in ids) else []
    for row in rows[:: len(rows) // 8 + 1]:
        twins = np.flatnonzero(np.abs(values - values[row]) <= 1e-6 * abs(values[row]))
        if len(twins) > 1 and (not numbered or any(np.count_nonzero(own[twins] == own[row]) > 1 for own in numbered)):
            return True
    return False
