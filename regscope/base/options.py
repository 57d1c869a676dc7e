"""Settings that are declared once, on their fields.

The command line's arguments, Python's keywords, the window's controls, the settings in a report, the project format
and "use on another file" all read these declarations.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache, reduce
from typing import Any, Literal, TypeVar

from regscope.base.errors import InputError
from regscope.base.formatting import brief, listing

Record = TypeVar("Record")


@dataclass(frozen=True)
class Range:
    """The finite numbers from `low` to `high`. With `above` or `below`, that end is left out."""

    low: float
    high: float = math.inf
    above: bool = False
    below: bool = False

    def __contains__(self, value: float) -> bool:
        at_open_end = (self.above and value == self.low) or (self.below and value == self.high)
        return self.low <= value <= self.high and value != math.inf and not at_open_end

    def __str__(self) -> str:
        low = f"above {self.low:,}" if self.above else f"{self.low:,} or more"
        if self.high == math.inf:
            return f"finite and {low}"
        return f"{low} and below {self.high:,}" if self.below else f"from {self.low:,} to {self.high:,}"


def number(given: Any) -> float:
    try:
        return float(given)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("a number") from None


def whole(given: Any) -> int:
    # As text, because True would pass for row 1, which is never what a mask of rows means.
    try:
        return int(str(given).removesuffix(".0"))
    except ValueError:
        raise ValueError("a whole number") from None


def column_or_none(given: Any) -> str:
    return "" if given == "none" else str(given)


def one_of(choices: Collection[str]) -> Callable[[Any], str]:
    def read(given: Any) -> str:
        if given not in choices:
            raise ValueError(listing(choices, len(choices), "or"))
        return str(given)

    return read


def pair(given: Any) -> tuple[str, str]:
    """From an item of a dictionary, or from text such as "forest=12" and "12"."""
    name, value = given if isinstance(given, tuple) else str(given).rpartition("=")[::2]
    return str(name), str(value).strip()


def plainly(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(plainly, value))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return brief(value, 12) if isinstance(value, float) else "" if value is None else str(value)


@dataclass(frozen=True)
class Option:
    label: str  # in reports, messages and the window
    help: str = ""  # of the flag. Without it, only the window and projects set the field
    metavar: str = ""  # without it, the flag is a switch
    # A value as given to the field's value, or to a dictionary of several fields. Its ValueError says what it takes.
    read: Callable[[Any], Any] = str
    keyword: str = ""  # where it is not the field's name. The flag is the keyword with hyphens
    opposite: str = ""  # a flag that turns the switch off
    repeated: bool = False  # the field is a tuple of what `read` gives, without repeats and without None
    once: bool = False  # given twice, it is refused, where otherwise the last one holds
    append: Callable[[tuple[Any, ...]], Any] | None = None  # makes one more entry of those, beside a project's own
    clears: str = ""  # the field that this one takes the place of
    allowed: Range | None = None
    show: Callable[[Any], str] | None = plainly  # None: it is not listed among a report's settings
    always_shown: bool = False  # otherwise only where it differs from the default
    names: Literal["", "columns"] = ""  # models count as columns
    one_file: bool = False  # it is about one file's content, and so does not carry over to another
    since: int = 1  # the first project format that holds it

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the values that one use of the flag takes."""
        return tuple(self.metavar.split())


def option(default: Any, label: str, *details: Any, **more: Any) -> Any:
    """A dataclass field with its Option."""
    return field(default=default, metadata={"option": Option(label, *details, **more)})


def section(kind: Callable[[], Record], title: str) -> Record:
    """A field that holds further options, which the command line's help lists under `title`."""
    return field(default_factory=kind, metadata={"section": title})


@dataclass(frozen=True)
class Setting:
    """An option, and the way to its field from the record that holds it."""

    path: tuple[str, ...]
    option: Option
    default: Any
    section: str

    @property
    def keyword(self) -> str:
        return self.option.keyword or self.path[-1]

    def of(self, record: Any) -> Any:
        return reduce(getattr, self.path, record)

    def change(self, value: Any) -> dict[str, Any]:
        """The changes that set it, as `changed` takes them."""
        changes = value if isinstance(value, dict) else {self.path[-1]: value}
        return {self.path[0]: changes} if len(self.path) > 1 else changes


def settings_of(record: Any) -> dict[str, Setting]:
    """Every option of a dataclass, or of an instance of one, and of its sections. The keys are field names."""
    kind: Any = record if isinstance(record, type) else type(record)
    return _declared(kind)


@cache
def _declared(kind: Any) -> dict[str, Setting]:
    def found(kind: Any, path: tuple[str, ...], title: str) -> Iterator[Setting]:
        for own in fields(kind):
            if "option" in own.metadata:
                yield Setting((*path, own.name), own.metadata["option"], own.default, title)
            elif "section" in own.metadata:
                yield from found(own.default_factory, (own.name,), own.metadata["section"])

    return {setting.path[-1]: setting for setting in found(kind, (), "")}


def changed(record: Record, *changes: dict[str, Any]) -> Record:
    """A copy with all the changes made at once. A dictionary stands for changes within that field."""
    merged: dict[str, Any] = {}
    for name, value in (item for change in changes for item in change.items()):
        merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    assert is_dataclass(record) and not isinstance(record, type)
    values = {k: replace(getattr(record, k), **v) if isinstance(v, dict) else v for k, v in merged.items()}
    return replace(record, **values)


def with_defaults(record: Record, chosen: Callable[[Option], object]) -> Record:
    """A copy in which the chosen options are back at their defaults."""
    settings = settings_of(record).values()
    return changed(record, *(setting.change(setting.default) for setting in settings if chosen(setting.option)))


def check_ranges(record: Any) -> None:
    for setting in settings_of(record).values():
        value, allowed = setting.of(record), setting.option.allowed
        if allowed is not None and value is not None and value not in allowed:
            raise InputError(f"{setting.option.label} must be {allowed}.")
