"""Columns that a sheet hides. Whoever hid one does not expect to see it scored or fitted."""

from collections.abc import Collection, Iterator, Sequence

from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.tables.fields import Field


def is_hidden(field: Field) -> bool:
    return field.own_name in field.table.hidden


def possible_actuals(hidden: Sequence[Field], visible: Sequence[Field]) -> list[Field]:
    """The hidden columns that are better named for the actual than any in view, which would pass for it in error."""
    stems = [vocabulary.stem(field.heading) for field in visible if vocabulary.says_predicted(field.heading)]

    def claim(field: Field) -> int:
        paired = not vocabulary.says_predicted(field.heading) and vocabulary.stem(field.heading) in filter(None, stems)
        return min(3, max(vocabulary.actual_rank(field.heading), 2 if paired else 0))

    best = max([1, *map(claim, visible)])
    return [field for field in hidden if claim(field) > best]


def hidden_findings(columns: Sequence[Field], used: Collection[Field], actual: Field) -> Iterator[Finding]:
    if is_hidden(actual):
        yield Finding("hidden_actual", f"The actuals are from {actual.name}, which is hidden in the sheet.")
    if names := [field.name for field in columns if is_hidden(field) and field not in used]:
        yield Finding("hidden_columns", f"Hidden in the sheet, and so not scored: {listing(names, 20)}.")
