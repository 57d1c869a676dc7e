"""What has been computed for one review, so that a change repeats only the steps that read it."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


class Cache:
    """The last value of each step, with the settings that it was computed from."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}

    def fork(self) -> "Cache":
        """A copy for another thread, whose work then never displaces what is held here."""
        copy = Cache()
        copy._entries = self._entries.copy()
        return copy

    def holds(self, name: Hashable, key: object) -> bool:
        return name in self._entries and self._entries[name][0] == key

    def keep_only(self, is_kept: Callable[[Hashable], bool]) -> None:
        self._entries = {name: entry for name, entry in self._entries.items() if is_kept(name)}

    def get(self, name: Hashable, key: object, compute: Callable[[], Value]) -> Value:
        if not self.holds(name, key):
            self._entries.pop(name, None)
            self._entries[name] = (key, compute())
        return cast(Value, self._entries[name][1])
