"""Working out the columns that formulas give."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.parallel import spans
from regscope.data.formulas import MOST_FORMULAS, Call, Expression, columns_in, parse_formula
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import Field, FormulaField


def _keeping_gaps(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))


_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    **{
        sign: _keeping_gaps(function)
        for sign, function in (_COMPARISONS | {"!=": np.not_equal, "**": np.power}).items()
    },
    **{name: getattr(np, name) for name in ("abs", "sqrt", "log", "log10", "exp")},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "mean": lambda *values: reduce(np.add, values) / len(values),
    "where": lambda test, then, otherwise: np.where(np.isnan(test), np.nan, np.where(test != 0, then, otherwise)),
}


def with_formulas(
    catalog: Catalog, formulas: Sequence[tuple[str, str]], partners: Mapping[int, Ints]
) -> tuple[Catalog, dict[str, Expression]]:
    """The catalog with a column for each formula of columns, and the other formulas, which may be of models.

    `partners` holds, for each further table, the position that goes with each row of the first.
    """
    if len(formulas) > MOST_FORMULAS:
        raise InputError(f"There are {len(formulas):,} formulas, and the limit is {MOST_FORMULAS}.")
    of_models: dict[str, Expression] = {}
    for name, text in formulas:
        expression = parse_formula(name, text)
        if name in of_models or catalog.matching(name, range(len(catalog.tables))):
            raise InputError(f"There is a column {name} already, so the formula needs another name.")
        operands = {column: catalog.find_or_none(column, catalog.truth) for column in columns_in(expression)}
        known = {column: field for column, field in operands.items() if field}
        if len(known) < len(operands):
            of_models[name] = expression
        else:
            catalog = catalog.with_field(_column(catalog, name, expression, known, partners))
    return catalog, of_models


def _column(
    catalog: Catalog, name: str, expression: Expression, operands: Mapping[str, Field], partners: Mapping[int, Ints]
) -> FormulaField:
    """It stands in its operands' table or, where they are of several, in the first."""
    places = {field.place for field in operands.values()}
    place = places.pop() if len(places) == 1 else 0
    table = catalog.tables[place]
    views = {
        column: ColumnView(field, slice(0, table.count) if field.place == place else partners[field.place])
        for column, field in operands.items()
    }
    return FormulaField(name, name, table, place, evaluate(name, expression, views, table.count), (*operands.values(),))


def evaluate(name: str, expression: Expression, operands: Mapping[str, ColumnView], count: int) -> Floats:
    """The formula in each of `count` rows. A gap in an operand that a row needs is a gap in the result."""
    for column, view in operands.items():
        if view.field.cells.kind != "number":
            held = "dates" if view.field.cells.kind == "date" else "text"
            raise InputError(f"The formula of {name} needs numbers, and {column} holds {held}.")
    columns, values = {column: view.numbers() for column, view in operands.items()}, np.empty(count)
    with np.errstate(all="ignore"):
        for span in spans(count):
            values[span] = _value(expression, columns, span)
    return values


def _value(expression: Expression, columns: Mapping[str, Floats], span: slice) -> Any:
    # A long sum is as deep as it is long, so first operands are followed in a loop.
    calls = []
    while isinstance(expression, Call):
        calls.append(expression)
        expression = expression.operands[0]
    value = columns[expression][span] if isinstance(expression, str) else np.float64(expression)
    for call in reversed(calls):
        value = _OPERATIONS[call.operation](value, *(_value(operand, columns, span) for operand in call.operands[1:]))
    return value


def unknown_operand(name: str, column: str, catalog: Catalog, models: Sequence[str] = ()) -> InputError:
    unknown = catalog.unknown(column, range(len(catalog.tables))).message
    named = f" Its models are {listing(models, 12)}." if models else ""
    return InputError(f"The formula of {name} cannot be worked out. {unknown}{named}")
