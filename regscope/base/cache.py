"""What has been computed for one review, so that a change repeats only the steps that read it."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


class Cache:
    """The last value of each step, with the settings that it was computed from."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, Hashable], tuple[object, Any]] = {}
        self._section = ""

    def fork(self) -> "Cache":
        """A copy for another thread, whose work then never displaces what is held here."""
        other = copy(self)
        other._entries = self._entries.copy()
        return other

    def within(self, section: str) -> "Cache":
        """A part of this cache whose names do not meet the others."""
        part = copy(self)
        part._section = section
        return part

    def holds(self, name: Hashable, key: object) -> bool:
        return (entry := self._entries.get((self._section, name))) is not None and entry[0] == key

    def keep_only(self, is_kept: Callable[[Hashable], bool]) -> None:
        for section, name in list(self._entries):
            if section == self._section and not is_kept(name):
                del self._entries[section, name]

    def get(self, name: Hashable, key: object, compute: Callable[[], Value]) -> Value:
        if not self.holds(name, key):
            self._entries.pop((self._section, name), None)
            self._entries[self._section, name] = (key, compute())
        return cast(Value, self._entries[self._section, name][1])
