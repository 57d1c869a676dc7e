"""A Plan in words: each source's steps, and each column's role with its reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regscope.base.options import plainly
from regscope.data.plan import CHOSEN, COLUMN_ROLES, Decision, Plan
from regscope.data.steps import Unpivot
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field, FormulaField

NO_ROLE, IGNORED = "none", "ignored"
RANGE_ROLES = ("lower bound", "upper bound", "quantile", "standard deviation", "variance")


@dataclass(frozen=True)
class ColumnLine:
    field: Field
    roles: tuple[str, ...]  # the weightiest first; empty for a column that only describes the rows
    reason: str
    sure: bool = True

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def role(self) -> str:
        return self.roles[0] if self.roles else NO_ROLE


def steps_of(plan: Plan, place: int) -> list[Decision[Any]]:
    """What is done with the input at this place. Steps that several inputs share go with the first."""
    steps: list[Decision[Any] | None] = []
    for turn, source in enumerate(plan.sources):
        shapes = {
            _gist(shape): shape
            for (at, _), shape in reversed(list(zip(source.files, source.shapes, strict=True)))
            if at == place
        }
        steps += [shape for shape in shapes.values() if shape.value]
        if source.files[0][0] == place:
            steps += [
                source.append,
                source.lookup,
                plan.pivot if turn == 0 else plan.join if source in plan.joined else None,
            ]
    return list({str(step.value): step for step in steps if step}.values())


def _gist(shape: Decision[Any]) -> object:
    """The sheets of a folder differ in their periods, and are unpivoted alike all the same."""
    return (shape.value.layout, shape.value.column) if isinstance(shape.value, Unpivot) else str(shape.value)


def column_lines(plan: Plan, catalog: Catalog) -> list[ColumnLine]:
    """One for every column, in the order of the files."""
    held: dict[Field, list[tuple[str, str, bool]]] = {}
    for field, role, reason, sure in (*_decided(plan, catalog), *_in_ranges(plan, catalog)):
        held.setdefault(field, []).append((role, reason, sure))
    left_out = {name: why for decision in plan.decisions.values() for name, why in decision.by_column.items()}
    ignored = {catalog.find_or_none(name) for name in plan.roles.ignored}
    lines = []
    for field in catalog.fields:
        roles, reasons, certainties = zip(*held.get(field, [(IGNORED, CHOSEN, True)]), strict=True)
        if field in held or field in ignored:
            lines.append(
                ColumnLine(field, tuple(dict.fromkeys(roles)), _origin(plan, field) + reasons[0], all(certainties))
            )
        else:
            lines.append(
                ColumnLine(field, (), _origin(plan, field) + left_out.get(field.name, "it describes the rows"))
            )
    return lines


def _decided(plan: Plan, catalog: Catalog) -> Iterator[tuple[Field, str, str, bool]]:
    for role, called in COLUMN_ROLES.items():
        if (decision := plan.decisions.get(role)) is None or not decision.value:
            continue
        if role == "keys" and plan.join is not None:
            fields = [catalog.find(name, place) for key in plan.join.value.keys for place, name in enumerate(key)]
        else:
            names = [decision.value] if isinstance(decision.value, str) else decision.value
            known = (catalog.find_or_none(name, catalog.truth if role == "actual" else 0) for name in names)
            fields = [source for field in known if field for source in field.sources]
        for field in fields:
            yield (
                field,
                called,
                decision.by_column.get(field.name, decision.reason) if decision.sure else decision.reason,
                decision.sure,
            )


def _in_ranges(plan: Plan, catalog: Catalog) -> Iterator[tuple[Field, str, str, bool]]:
    ranges, (low, high, quantile, deviation, variance) = plan.ranges.value, RANGE_ROLES
    parts = [
        (model, name, role, f" at {plainly(level)}%" if level else "")
        for model, *ends, level in ranges.bounds
        for name, role in zip(ends, (low, high), strict=True)
    ]
    parts += [(model, name, quantile, f" at {plainly(level)}") for model, name, level in ranges.quantile_columns]
    parts += [
        (model, name, role, "")
        for role, pairs in ((deviation, ranges.sd), (variance, ranges.variance))
        for model, name in pairs
    ]
    for model, name, role, level in parts:
        owner = "each model" if plan.pivot else model
        yield (
            catalog.find(str(name)),
            role,
            f"{plan.ranges.by_column.get(str(name), plan.ranges.reason)}; of {owner}{level}",
            True,
        )


def _origin(plan: Plan, field: Field) -> str:
    """Where a column that no file of rows holds is from."""
    if isinstance(field, FormulaField):
        return f"= {dict(plan.roles.derived)[field.name]}; "
    if field.own_name == field.table.file_column:
        return "the file that each row is from; "
    return f"from {table}; " if (table := field.table.looked_up.get(field.own_name)) else ""
