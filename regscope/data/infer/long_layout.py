"""Where an observation stands in several rows: which columns tell the models apart, and which only the repeats."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.lazy import lazy
from regscope.data import vocabulary
from regscope.data.build.join import Join
from regscope.data.infer.determines import determines
from regscope.data.infer.settings import marks_repeats, names_a_setting, names_a_vantage
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, combinations, data_rows, group_count

_PROBE_ROWS = 2000
# The share of the observations that a setting's values cover on average. Racing drops candidates early.
_COVER_IF_NAMED, _COVER_OTHERWISE = 0.2, 0.8


@dataclass(frozen=True)
class LongLayout:
    columns: Sequence[Field] = ()  # together they name a row's model
    keys: Sequence[Field] = ()  # empty where they are still to be found


def model_columns(catalog: Catalog, roles: Roles) -> list[Field]:
    """The columns that are said to name the models, or the one whose name suggests it."""
    if roles.model_column == "":
        return []
    given = []
    for name in filter(None, (roles.model_column, *(roles.model_settings or ()))):
        if not (fields := catalog.matching(name, [0])):
            raise catalog.unknown(name, [0])
        given.append(fields[0])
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


class SettingRules:
    """Finds the columns that tell an observation's rows apart. Those `taken` have another role, and are no setting."""

    def __init__(
        self,
        catalog: Catalog,
        coder: Coder,
        join: Join,
        roles: Roles,
        actual: Field,
        predicted: Sequence[Field],
        taken: Collection[Field],
    ) -> None:
        self._coder, self._roles, self._predicted, self._taken = coder, roles, predicted, taken
        self._given = [key[0] for key in join.keys] or [catalog.find(name) for name in roles.keys or ()]
        fields = [
            field
            for field in catalog.within(0)
            if field not in (actual, *predicted) and field.own_name != field.table.file_column
        ]
        self._repeats = list(filter(marks_repeats, fields))
        self._fields = [field for field in fields if field not in (*self._repeats, *self._given)]
        self._actual, self._join, self._main = actual, join, catalog.tables[0]

    def find(self, columns: Sequence[Field]) -> LongLayout:
        """`columns` are known or thought to name the models."""
        free = [field for field in self._fields if field not in columns]
        marks = list(filter(_identifies, free))
        others = [field for field in free if field not in (*marks, *self._taken)]
        is_complete = self._roles.model_column and self._roles.model_settings
        settings = [] if is_complete else list(filter(_has_few_values, others))
        if not (settings or columns) or not _recurs(self._actuals, self._rows, self._given or marks):
            return LongLayout(columns)
        for attempt in [self._given] if self._given else _key_attempts(marks, free, self._taken):
            keys, groups = self._telling(attempt)
            if keys and 4 * group_count(groups) <= 3 * len(groups) and determines(groups, self._actuals[self._rows]):
                groups = self._codes(filterfalse(_is_an_id, marks) if self._given else (), groups)
                naming = self._naming(columns, [field for field in settings if field not in keys], groups)
                return self._with_keys(naming, columns, self._given or keys, groups)
        return LongLayout(columns or list(filter(self._has_the_same_actuals, filter(names_a_setting, settings))))

    @lazy
    def _actuals(self) -> Floats:
        """One for each row of the main table."""
        values, place = self._actual.numbers(ask=False), self._actual.place
        return np.append(values, np.nan)[self._join.partners[place]] if place else values

    @lazy
    def _rows(self) -> Ints:
        """The positions of those that have an actual."""
        rows = data_rows(self._main)
        return rows[np.isfinite(self._actuals[rows])]

    def _codes(self, fields: Iterable[Field], within: Ints | None = None) -> Ints:
        return combinations(self._coder, list(fields), self._rows, within)

    def _count(self, fields: Iterable[Field], within: Ints | None = None) -> int:
        """How many groups these columns make, `within` earlier ones."""
        return group_count(self._codes(fields, within))

    def _telling(self, fields: Sequence[Field]) -> tuple[list[Field], Ints]:
        """Those that tell more rows apart than the ones before, though not all, and the groups that they make."""
        kept, groups = [], self._codes(())
        for field in fields:
            finer = self._codes([field], groups)
            numbers_rows = field.is_id and self._count([field]) == len(self._rows)
            if group_count(finer) > group_count(groups) and not numbers_rows:
                kept.append(field)
                groups = finer
        return kept, groups

    def _naming(self, columns: Sequence[Field], settings: Sequence[Field], groups: Ints) -> list[Field]:
        """The columns that tell the rows of each of these observations apart as models."""
        observations = group_count(groups)
        # The model of a car is the same in all of the car's rows.
        guessed = [] if self._roles.model_column else [f for f in columns if vocabulary.model_column_rank(f.heading)]
        naming = [field for field in columns if field not in guessed or self._count([field], groups) > observations]
        if all(determines(groups, field.numbers(ask=False)[self._rows], 1) for field in self._predicted):
            return naming  # the rows are copies
        has_name = bool(naming)
        for field in sorted(settings, key=_plainness, reverse=True):
            is_known = names_a_setting(field)
            cover = _COVER_IF_NAMED if is_known else _COVER_OTHERWISE
            if self._count([field], groups) < max(cover * self._count([field]), 1.2) * observations:
                continue
            # A time or a score of each run tells no more than the run's seed does.
            beside = naming if is_known else [*naming, *self._repeats]
            if self._count([*beside, field], groups) > self._count(beside, groups) or (is_known and not has_name):
                naming.append(field)
                has_name = has_name or bool(vocabulary.model_column_rank(field.heading))
        return naming

    def _with_keys(
        self, naming: list[Field], columns: Sequence[Field], keys: Sequence[Field], groups: Ints
    ) -> LongLayout:
        """Where a model has several rows for an observation, the folds and seeds that all share join the keys."""
        if not naming:
            return LongLayout(columns)
        if self._count(naming, groups) == len(groups):
            is_plain = naming == list(columns) and len(naming) == 1 and not any(map(names_a_vantage, keys))
            return LongLayout(naming, () if is_plain else keys)
        repeats, runs = [], groups
        for field in self._repeats:
            finer = self._codes([field], runs)
            before, after = self._count(naming, runs), self._count(naming, finer)
            # Where each model has seeds or folds of its own, they cannot match one model's rows to another's.
            if after > before and group_count(finer) / group_count(runs) <= 1.1 * after / before:
                repeats.append(field)
                runs = finer
        return LongLayout(naming, [*keys, *repeats])

    def _has_the_same_actuals(self, setting: Field) -> bool:
        """With no key to go by: whether the very same actuals stand under each value of a tuning parameter."""
        codes, values = self._codes([setting]), self._actuals[self._rows]
        first, last = (np.unique(values[codes == code]) for code in (0, group_count(codes) - 1))
        is_varied = len(first) >= max(5, 0.02 * np.count_nonzero(codes == 0))
        return group_count(codes) > 1 and is_varied and np.array_equal(first, last)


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


def _key_attempts(marks: Sequence[Field], free: Sequence[Field], taken: Collection[Field]) -> Iterator[list[Field]]:
    """The marks with any split or target, and then with one more column of labels."""
    texts = [field for field in free if field.cells.kind == "text"]
    base = [*sorted(marks, key=lambda field: not _is_an_id(field)), *(field for field in texts if field in taken)]
    yield base
    labels = [field for field in texts if field not in base and not names_a_setting(field)]
    yield from ([*base, label] for label in labels[:4])
    # Of two ids, one may number the models, as that of a submission does.
    ids = [field for field in marks if field.is_id and not field.counts_rows]
    yield from ([field for field in base if field is not left_out] for left_out in (ids[:4] if ids[1:] else ()))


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
        if len(twins) > 1 and (not numbered or any(np.count_nonzero(id_[twins] == id_[row]) > 1 for id_ in numbered)):
            return True
    return False
