"""Frozen settings to JSON values and back, checked against their type annotations."""

import math
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from regscope.base.errors import InputError

_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


class Malformed(Exception):
    """Says which entry is wrong, and how."""


def to_json(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    return value.item() if hasattr(value, "item") else value  # a numpy scalar


def from_json(kind: Any, value: Any, where: str) -> Any:
    """`value` as a `kind`: a dataclass, a tuple, a plain type, or one of those or None."""
    if isinstance(kind, UnionType):
        return None if value is None else from_json(get_args(kind)[0], value, where)
    if isinstance(kind, type) and is_dataclass(kind):
        return record(kind, value, where)
    if get_origin(kind) is tuple:
        return _items(get_args(kind), value, where)
    if kind is float and type(value) is int and abs(value) < 1e308:
        return float(value)
    # The exact type, as to Python true is a whole number.
    if type(value) is not kind or (kind is float and not math.isfinite(value)):
        raise Malformed(f"{where} should be {_KINDS[kind]}")
    return value


def record(kind: type, value: Any, where: str, **known: Any) -> Any:
    """A dataclass from an object that holds each of its fields except the `known` ones, and nothing else."""
    if not isinstance(value, dict):
        raise Malformed(f"{where} should be an object")
    kinds = {name: hint for name, hint in get_type_hints(kind).items() if name not in known}
    # A default in place of a lost or misspelt setting would change the numbers without a word.
    if lacking := [name for name in kinds if name not in value]:
        raise Malformed(f"{where} lacks {lacking[0]}")
    if strangers := [name for name in value if name not in kinds]:
        raise Malformed(f"{where} has the unknown entry {strangers[0][:40]!r}")
    parts = {name: from_json(hint, value[name], f"{where}.{name}") for name, hint in kinds.items()}
    try:
        return kind(**parts, **known)
    except InputError as error:
        raise Malformed(f"{where} is not allowed. {error.message.removesuffix('.')}") from None


def _items(kinds: tuple[Any, ...], value: Any, where: str) -> tuple[Any, ...]:
    if not isinstance(value, list):
        raise Malformed(f"{where} should be a list")
    if kinds in ((int, ...), (str, ...)) and set(map(type, value)) <= {kinds[0]}:
        return tuple(value)  # there may be a million excluded rows
    if kinds[-1] is ...:
        kinds = kinds[:1] * len(value)
    if len(kinds) != len(value):
        raise Malformed(f"{where} should hold {len(kinds)} values")
    return tuple(from_json(kind, value[index], f"{where}[{index}]") for index, kind in enumerate(kinds))
