"""The formulas of new columns. Projects pass between people, so a formula is parsed and never run as Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from regscope.base.errors import InputError
from regscope.base.formatting import listing, shortened

MOST_CHARACTERS, MOST_LEVELS, MOST_FORMULAS = 2_000, 50, 100
# The fewest and the most arguments of each.
FUNCTIONS = {
    **dict.fromkeys(("abs", "sqrt", "log", "log10", "exp"), (1, 1)),
    **dict.fromkeys(("min", "max", "mean"), (2, MOST_CHARACTERS)),
    "where": (3, 3),
}
_COMPARING, _ADDING, _MULTIPLYING, _POWER = range(1, 5)
_BINDING = {
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARING),
    **dict.fromkeys("+-", _ADDING),
    **dict.fromkeys("*/%", _MULTIPLYING),
    "**": _POWER,
}
_SPELLINGS = {"=": "==", "<>": "!=", "^": "**", "−": "-", "×": "*", "≤": "<=", "≥": ">="}
_PLAIN_NAME = r"\.?[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{_PLAIN_NAME})"
    r"|`(?P<quoted>[^`]+)`|(?P<sign>\*\*|[<>=!]=|<>|\S)"
)


@dataclass(frozen=True)
class Call:
    """An operator or a function. An operand that is text names a column."""

    operation: str
    operands: tuple[Expression, ...]


Expression = Call | str | float


def parse_formula(name: str, text: str) -> Expression:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The formula of {name} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    return _Parser(name, text).formula()


def columns_in(expression: Expression) -> Iterator[str]:
    waiting = [expression]
    while waiting:
        if isinstance(part := waiting.pop(), Call):
            waiting += reversed(part.operands)
        elif isinstance(part, str):
            yield part


def as_written(column: str) -> str:
    """A column's name as a formula must spell it."""
    return column if re.fullmatch(_PLAIN_NAME, column) else f"`{column}`"


class _Parser:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._tokens = list(_TOKEN.finditer(text))[::-1]

    def formula(self) -> Expression:
        expression = self._expression(_COMPARING, 0)
        if self._tokens:
            raise self._unexpected("an operator such as + or *")
        return expression

    def _expression(self, binding: int, level: int) -> Expression:
        """All that follows, up to an operator that binds less tightly than `binding`."""
        left, compared = self._operand(level), False
        while _BINDING.get(sign := self._next_sign(), 0) >= binding:
            if compared:
                raise self._fault("it has two comparisons in a row. Multiply them instead, as in (1 < x) * (x < 5)")
            self._tokens.pop()
            level, compared = level + (sign == "**"), _BINDING[sign] == _COMPARING
            left = Call(sign, (left, self._expression(_BINDING[sign] + (sign != "**"), level + 1)))
        return left

    def _operand(self, level: int) -> Expression:
        if level > MOST_LEVELS:
            raise self._fault(f"it is nested more than {MOST_LEVELS} deep")
        if (sign := self._next_sign()) in ("+", "-"):
            self._tokens.pop()
            return Call(sign, (0.0, self._expression(_POWER, level + 1)))
        if self._took("("):
            return self._bracketed(level, several=False)[0]
        if sign or not self._tokens:
            raise self._unexpected("a number or a column")
        token = self._tokens.pop()
        if token["name"] and self._took("("):
            return self._call(token["name"].lower(), level)
        return float(token["number"]) if token["number"] else str(token["name"] or token["quoted"])

    def _call(self, function: str, level: int) -> Call:
        if function not in FUNCTIONS:
            raise self._fault(f"{function} is no function. There are {listing(FUNCTIONS, len(FUNCTIONS))}")
        operands, (fewest, most) = self._bracketed(level, several=True), FUNCTIONS[function]
        if not fewest <= len(operands) <= most:
            wanted = "one value" if most == 1 else f"{fewest} values" if most == fewest else "two or more values"
            raise self._fault(f"{function} works row by row on {wanted}, and has {len(operands)}")
        return Call(function, operands)

    def _bracketed(self, level: int, several: bool) -> tuple[Expression, ...]:
        operands = [self._expression(_COMPARING, level + 1)]
        while several and self._took(","):
            operands.append(self._expression(_COMPARING, level + 1))
        if not self._took(")"):
            raise self._unexpected("a closing bracket")
        return tuple(operands)

    def _next_sign(self) -> str:
        sign = (self._tokens[-1]["sign"] or "") if self._tokens else ""
        return _SPELLINGS.get(sign, sign)

    def _took(self, sign: str) -> bool:
        return self._next_sign() == sign and bool(self._tokens.pop())

    def _unexpected(self, wanted: str) -> InputError:
        if not self._tokens:
            return self._fault(f"it ends where {wanted} should follow")
        token = self._tokens[-1]
        advice = "" if token["sign"] else ". Put a name with spaces or signs in backticks, as in `net sales`"
        return self._fault(f'it has "{shortened(self._text[token.start() :], 30)}" where {wanted} should stand{advice}')

    def _fault(self, what: str) -> InputError:
        return InputError(f"The formula of {self._name} cannot be read: {what}.")
