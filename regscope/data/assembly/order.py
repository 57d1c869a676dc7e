"""Putting the observations in order of time, by a column that is named or guessed."""

from dataclasses import dataclass

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.data.assembly.dataset import Dataset
from regscope.data.guessing.date_parts import false_dates, may_be_a_finer_time
from regscope.data.source import Roles
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import DateField


@dataclass(frozen=True, eq=False)
class Order:
    column: str = ""
    positions: Ints | None = None
    findings: tuple[Finding, ...] = ()


def named_order(view: ColumnView) -> Order:
    field = view.field
    if isinstance(field, DateField) and len(false := view.positions(false_dates(view)[:1])):
        parts = ", ".join(part.cells.texts_at(false)[0].strip() for part in field.parts)
        where = f"row {field.table.numbers(false)[0]} of {field.table.source.name}"
        raise InputError(f"{field.name} is no date in {where}, which has {parts}.")
    positions = view.order()
    if positions is None and field.cells.doubt:
        raise field.cells.doubt.question()
    if field.cells.kind == "text" and not view.is_calendar_part:
        text = f"{field.name} holds neither dates nor numbers, so rows are ordered by its text."
        return Order(field.name, positions, (Finding("ordered_by_text", text),))
    return Order(field.name, positions)


def guessed_order(view: ColumnView | None) -> Order:
    if view is None:
        return Order()
    if (positions := view.order()) is None:
        text = f"{view.field.name} may have the day or the month first, so rows stay in the file's order."
        return Order(findings=(Finding("dates_ambiguous", text),))
    return Order(view.field.name, positions)


def is_plainly_series(dataset: Dataset, given: Roles) -> bool:
    """Whether the order makes the rows forecasts, in series that the user has named or that leave no doubt."""
    guessed = () if given.series else dataset.roles.series or ()
    return dataset.forecast is not None and not any(may_be_a_finer_time(dataset.view(name)) for name in guessed)
