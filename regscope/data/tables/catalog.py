"""Every column of every table under one set of names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy

from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.names import fold
from regscope.data.tables.fields import DateField, Field, PartField
from regscope.data.tables.table import Table
from regscope.data.values.calendar import CalendarPart, part_named


class UnknownColumn(InputError):
    """No table has a column of that name."""


class Catalog:
    def __init__(self, tables: Sequence[Table], has_truth: bool, ignored: Collection[str] = ()) -> None:
        self.tables = tuple(tables)
        self.truth = int(has_truth)  # the place of the table that holds the actuals
        self.predicting = [0, *range(self.truth + 1, len(tables))]
        labels = file_labels(tables)
        shared = Counter(name for place in self.predicting for name in set(map(fold, tables[place].cells)))
        self.fields: list[Field] = []
        earlier: set[str] = set()
        for place, table in enumerate(tables):
            for name, cells in table.cells.items():
                # Rival predictions of one name each say which file they are from, the main file's too.
                rival = shared[fold(name)] > 1 and cells.kind == "number" and not vocabulary.is_id(name)
                rival = rival and (has_truth or vocabulary.actual_rank(name) < 2)
                unique = f"{name} ({labels[place]})" if rival or fold(name) in earlier else name
                self.fields.append(Field(unique, name, table, place))
            earlier.update(map(fold, table.cells))
        self._parts: dict[str, PartField] = {}
        self._dates: dict[str, DateField] = {}
        self._named: dict[tuple[int, str], list[Field]] = {}
        for field in self.fields:
            for name in {fold(field.name), fold(field.own_name), fold(field.heading)} - {""}:
                self._named.setdefault((field.place, name), []).append(field)
        self.ignored = {field for name in ignored for field in self.matching(name, range(len(tables)))}
        # The columns that a rule may give a role. Those looked up or worked out have only what they are given.
        self.candidates = dict.fromkeys(
            field for field in self.fields if field not in self.ignored and field.own_name not in field.table.looked_up
        )

    def with_field(self, field: Field) -> Catalog:
        """A copy that also has a column which is worked out."""
        wider = copy(self)
        wider.fields = [*self.fields, field]
        wider._named = {**self._named, (field.place, fold(field.name)): [field]}
        return wider

    def within(self, place: int) -> list[Field]:
        """The candidates of one table."""
        return [field for field in self.candidates if field.place == place]

    def matching(self, name: str, places: Sequence[int]) -> list[Field]:
        """The column of that name in each of these tables that has one."""
        found = []
        for place in places:
            named = self._named.get((place, fold(name)), [])
            named = [field for field in named if name.strip() in (field.name, field.own_name)] or named
            if len(named) > 1:
                choices = listing((f'"{field.own_name}"' for field in named), joiner="or")
                file = named[0].table.source.name
                raise InputError(f'{file} has {len(named)} columns named "{name.strip()}". Choose {choices}.')
            found += named
        return found

    def find(self, name: str, first: int = 0) -> Field:
        """The column of that name, from table `first` if it has one, or else one that is worked out."""
        for place in dict.fromkeys((first, *range(len(self.tables)))):
            if found := self.matching(name, [place]):
                return found[0]
        if found_parts := re.fullmatch(r"date\s*\((.+,.+)\)", name.strip(), re.IGNORECASE):
            return self.date_of([self.find(part, first) for part in found_parts[1].split(",")])
        if named := part_named(name):
            return self._part(named[0], self.find(named[1], first))
        raise self.unknown(name, range(len(self.tables)))

    def find_or_none(self, name: str, first: int = 0) -> Field | None:
        try:
            return self.find(name, first)
        except UnknownColumn:
            return None

    def date_of(self, parts: Sequence[Field]) -> DateField:
        name, first = DateField.name_for(parts), parts[0]
        field = DateField(name, DateField.name_for(parts, own=True), first.table, first.place, tuple(parts))
        if len(parts) > (5 if field.unit == "month" else 2) or any(part.place != first.place for part in parts):
            raise InputError(
                f"{name} is no date. Name columns of one file: a year with a quarter or a week, or else a year, a "
                "month and any day, hour and minute."
            )
        return self._dates.setdefault(name, field)

    def _part(self, part: CalendarPart, dated: Field) -> Field:
        name = f"{part.name}({dated.name})"
        if real := self.matching(name, range(len(self.tables))):
            return real[0]
        if dated.cells.kind != "date":
            held = "numbers" if dated.cells.kind == "number" else "text"
            raise InputError(f"{name} needs a column of dates, and {dated.name} holds {held}.")
        if dated.cells.doubt:
            raise dated.cells.doubt.question()
        return self._parts.setdefault(name, PartField(name, name, dated.table, dated.place, dated, part))

    def unknown(self, name: str, places: Sequence[int]) -> InputError:
        lists = [
            f"The columns of {self.tables[place].source.name} are {listing(self.tables[place].cells, 40)}."
            for place in places
        ]
        hint = "If those are not its column names, use --header-row N." if self._looks_misread(places) else ""
        return UnknownColumn(f'There is no column "{name}". {" ".join(lists)}', hint)

    def _looks_misread(self, places: Sequence[int]) -> bool:
        return any(self.tables[place].reading.header_row not in (None, 1) for place in places)


def file_labels(tables: Sequence[Table]) -> list[str]:
    """Each file's name, with its sheet, its folder or a number where the name is not enough."""
    sources = [table.source for table in tables]
    for labels in (
        [source.name for source in sources],
        [f"{table.source.name}, {table.reading.sheet}" if table.sheets else table.source.name for table in tables],
        [f"{source.path.parent.name}/{source.name}" if source.path else source.name for source in sources],
    ):
        if len(set(labels)) == len(labels):
            return labels
    return [f"{source.name} {place}" for place, source in enumerate(sources, 1)]
