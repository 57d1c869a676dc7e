"""What several files with the same columns are: more rows, the same rows again, or other models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError, Question
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.data import vocabulary
from regscope.data.build.append import file_codes, repeated_rows
from regscope.data.infer.determines import determines
from regscope.data.infer.keys import key_sets
from regscope.data.infer.long_layout import model_columns
from regscope.data.infer.profile import Profiles
from regscope.data.infer.roles import RoleRules
from regscope.data.infer.settings import dates_a_forecast, marks_repeats, names_a_setting
from regscope.data.names import fold
from regscope.data.plan import Decision, chosen
from regscope.data.source import FILES_AS, Purpose, Roles
from regscope.data.steps import Append
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, combinations, data_rows, group_count
from regscope.data.tables.table import Table

_MOSTLY = 0.5
_NEARLY_ALL = 0.9


def free_name(tables: Sequence[Table]) -> str:
    """For the column that says which file each row is from."""
    return "file (RegScope)" if any(fold(name) == "file" for table in tables for name in table.cells) else "file"


def odd_file(tables: Sequence[Table]) -> Table | None:
    """The first whose columns are not those of the first file, nor merely more or fewer of them."""
    first, *others = map(_headings, tables)
    pairs = zip(tables[1:], others, strict=True)
    return next((table for table, names in pairs if not (names <= first or first <= names) or not names & first), None)


def each_has_a_model(tables: Sequence[Table]) -> bool:
    """Whether every file has a column of predictions that no other has, so that they are to be joined."""
    names = [name for table in tables for name in _headings(table)]
    return all(
        any(
            names.count(name) == 1 and (vocabulary.says_predicted(name) or vocabulary.names_a_model(name))
            for name in _headings(table)
        )
        for table in tables
    )


def unlike_columns(first: Table, odd: Table) -> InputError:
    ours, theirs = (
        listing(name for name in table.cells if fold(name) not in _headings(other))
        for table, other in ((first, odd), (odd, first))
    )
    return InputError(
        f"{odd.source.name} cannot be appended to {first.source.name}: it has {theirs or 'no named column'}, "
        f"and lacks {ours}.",
        "Give a file of actuals with --truth, other predictions with --join, and further columns with --lookup.",
    )


def _headings(table: Table) -> set[str]:
    return {fold(name) for name, heading in table.headings.items() if heading}


class FileRules:
    """`stacked` holds every row of the `tables`."""

    def __init__(
        self, stacked: Table, tables: Sequence[Table], roles: Roles, purpose: Purpose, has_truth: bool
    ) -> None:
        self._table, self._tables, self._roles = stacked, tables, roles
        self._catalog, self._coder = Catalog([stacked], False, roles.ignored), Coder()
        self._has_actuals, self._has_predictions = purpose != "rows" or not has_truth, purpose == "rows"
        self._fields = [field for field in self._catalog.within(0) if field.own_name != stacked.file_column]
        self._rows, self._files = data_rows(stacked), file_codes(stacked)

    def infer(self, given: str | None) -> Decision[Append]:
        step = Append(len(self._tables), self._table.file_column)
        if given == "separate":
            decision = chosen(step)
        elif given:
            decision = chosen(replace(step, files_as=given, keys=next(self._identities(), ()) or self._every_cell()))
        else:
            decision = self._guess(step)
        return replace(decision, alternatives=tuple(FILES_AS), findings=tuple(self._lacking_columns()))

    def _guess(self, step: Append) -> Decision[Append]:
        for keys in self._identities():
            earlier, later = repeated_rows(self._table, keys)
            if not len(earlier):
                return Decision(replace(step, files_as="rows", keys=keys), "no row stands in two of them")
            is_timed = any(vocabulary.names_a_period(name) or self._table.cells[name].kind == "date" for name in keys)
            if verdict := self._verdict(earlier, later, is_timed):
                return Decision(replace(step, files_as=verdict[0], keys=keys), verdict[1])
        if not any(self._identities()) and (verdict := self._verdict_with_no_key()):
            keys = self._every_cell() if verdict[0] == "rows" else ()
            return Decision(replace(step, files_as=verdict[0], keys=keys), verdict[1])
        return Decision(step, "their rows differ")

    def _identities(self) -> Iterator[tuple[str, ...]]:
        """Sets of columns that tell apart nearly all rows within each file, likeliest first."""
        fields, roles = self._fields, self._roles
        given = [field for name in roles.keys or () for field in self._catalog.matching(name.partition("=")[0], [0])]
        # When a file was exported says nothing of which row is which.
        usable = [field for field in fields if field.cells.kind != "date" or vocabulary.time_rank(field.heading)]
        named = {fold(name) for name in (roles.origin, roles.horizon, roles.model_column, roles.target_column) if name}
        always = [
            field
            for field in fields
            if dates_a_forecast(field)
            or fold(field.name) in named
            or marks_repeats(field)
            or vocabulary.model_column_rank(field.heading) == 2
        ]
        settings = [field for field in fields if names_a_setting(field)]
        attempts = [given] if given else [[key[0] for key in keys] for keys in key_sets([[field] for field in usable])]
        for attempt in (*attempts, *([*attempt, *settings] for attempt in attempts if settings)):
            keys = list(dict.fromkeys((*attempt, *always)))
            if self._distinct_share(keys) >= _NEARLY_ALL:
                yield tuple(field.own_name for field in keys)

    def _distinct_share(self, fields: Sequence[Field]) -> float:
        return group_count(combinations(self._coder, fields, self._rows, self._files[self._rows])) / len(self._rows)

    def _every_cell(self) -> tuple[str, ...]:
        return tuple(field.own_name for field in self._fields if not field.counts_rows)

    def _verdict(self, earlier: Ints, later: Ints, is_timed: bool) -> tuple[str, str] | None:
        """What files are whose rows share keys. None where those only seem to be the same rows."""
        actual, predicted = self._measures()
        same_actual = self._agree(actual, earlier, later)
        same_predictions = self._agree(predicted, earlier, later)
        if same_actual is False and is_timed and not self._has_predictions:
            return "rows", "some rows stand again, with revised values"
        if same_actual is False:  # an item's next month, unless it is the same forecast for the same time
            return ("rows", "some rows stand again, with revised actuals") if same_predictions and is_timed else None
        if same_predictions is not False:
            return "rows", "some rows stand in several of them"
        if same_actual is None and self._has_actuals:  # forecasts that had no actuals yet
            return None
        if self._cover_the_same_rows(len(earlier)):
            return "models", "they have the same rows, with other predictions"
        raise Question(
            f"{counted(len(earlier), 'row')} of {self._table.source.name} stand in several files with other "
            "predictions. What do the files hold?",
            "Use --files-as rows to let the later file win, separate to count every row, or models.",
            "files_as",
            ["rows", "models", "separate"] if is_timed else ["models", "rows", "separate"],
        )

    def _verdict_with_no_key(self) -> tuple[str, str] | None:
        """Only rows that hardly ever repeat within a file are the same where they stand in two."""
        cells = [self._catalog.find(name) for name in self._every_cell()]
        sizes = np.bincount(self._files[self._rows], minlength=len(self._tables))
        earlier = repeated_rows(self._table, self._every_cell())[0]
        repeated = np.bincount(self._files[earlier], minlength=len(sizes))
        is_cumulative = (repeated == sizes) & (sizes >= 10)
        if is_cumulative.any() or (self._distinct_share(cells) >= 0.99 and (repeated > _MOSTLY * sizes).any()):
            return "rows", "the same cells stand in several of them"
        if np.ptp(sizes) == 0 and self._has_predictions and self._has_actuals:
            by_file = self._rows.reshape(len(sizes), -1)
            if self._agree(self._measures()[0], by_file[:-1].ravel(), by_file[1:].ravel(), _NEARLY_ALL):
                return "models", "they have the same actuals in the same order"
        return None

    def _cover_the_same_rows(self, repeats: int) -> bool:
        return repeats >= _NEARLY_ALL * (len(self._rows) - int(np.bincount(self._files[self._rows]).min()))

    def _measures(self) -> tuple[list[Field], list[Field]]:
        """The actual and the predictions, as far as these files hold them."""
        amounts = [field for field in self._fields if field.cells.kind == "number" and not field.is_id]
        if not (self._has_actuals and self._has_predictions):
            amounts = [field for field in amounts if not vocabulary.names_a_period(field.heading)]
            return (amounts, []) if self._has_actuals else ([], amounts)
        catalog, known = self._catalog, {fold(field.name) for field in amounts}
        roles = Roles(
            actual=self._roles.actual if fold(self._roles.actual or "") in known else None,
            predicted=tuple(name for name in self._roles.predicted or () if fold(name) in known) or None,
            features=tuple(name for name in self._roles.features or () if fold(name) in known) or None,
        )
        columns = RoleRules(Profiles(catalog, {}), model_columns(catalog, Roles()), roles, fitting=False).infer()
        return [catalog.find(columns.actual.value)], list(map(catalog.find, columns.predicted.value))

    def _agree(self, fields: Sequence[Field], earlier: Ints, later: Ints, least: float = _MOSTLY) -> bool | None:
        """Whether all these columns mostly hold the same in both rows of each pair. None where no pair has both."""
        verdicts = []
        for field in fields:
            before, after = field.numbers(ask=False)[earlier], field.numbers(ask=False)[later]
            if (both := np.isfinite(before) & np.isfinite(after)).any():
                pairs = np.tile(np.arange(np.count_nonzero(both)), 2)
                verdicts.append(determines(pairs, np.concatenate([before[both], after[both]]), least))
        return all(verdicts) if verdicts else None

    def _lacking_columns(self) -> Iterator[Finding]:
        headings = {table.source.name: _headings(table) for table in self._tables}
        everywhere = set.intersection(*headings.values())
        if columns := [
            field.own_name for field in self._fields if field.heading and fold(field.own_name) not in everywhere
        ]:
            lacking = [name for name, names in headings.items() if not names.issuperset(map(fold, columns))]
            text = f"Not every file has {listing(columns, 4)}, so cells are empty in the rows of {listing(lacking, 3)}."
            yield Finding("columns_differ", text, weight=45)
