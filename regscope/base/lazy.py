"""Attributes and sequences that are computed on use."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Python 3.11's `cached_property` holds one lock for a whole class, which would make models take turns."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> Value:
        if owner is None:
            raise AttributeError(self._compute.__name__)
        value = owner.__dict__[self._compute.__name__] = self._compute(owner)
        return value


class OnDemand(Sequence[Value]):
    """A sequence whose items are made each time that they are asked for."""

    def __init__(self, count: int, item_at: Callable[[int], Value]) -> None:
        self._places, self._item_at = range(count), item_at

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        return list(map(self._item_at, self._places[at])) if isinstance(at, slice) else self._item_at(self._places[at])
