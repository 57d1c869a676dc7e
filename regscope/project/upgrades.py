"""From each project format to the next, on the JSON document, before the strict reader sees it."""

from collections.abc import Callable
from typing import Any

from regscope.base.options import settings_of
from regscope.data.plan import COLUMN_ROLES
from regscope.data.source import ALL_PARTS, Reading
from regscope.project.strict_json import Malformed, to_json
from regscope.study.spec import Spec

Document = dict[str, Any]


def _to_format_2(document: Document) -> None:
    # Format 1 scored every row of the file. With all parts chosen it still does, but the headline says so.
    _add_section(document, "scope")
    _add_section(document, "ranges")
    _add_settings(document, since=2, part=ALL_PARTS, target_column="", model_settings=())
    _add_reading_options(document, since=2, reshape=False)
    _put(_within(document, "sources"), "history", None)


def _to_format_3(document: Document) -> None:
    # Format 2 scored every model on the rows that all of them predict, and did not say which roles were guesses.
    _add_settings(document, since=3, common_rows=True, guessed=[role for role in COLUMN_ROLES if role != "weight"])
    sources = _within(document, "sources")
    # One file that was read as it stands kept all from being reshaped.
    joined = [source for source in _saved_sources(document) if source is not sources.get("history")]
    if any(_within(source, "reading").get("reshape") is False for source in joined):
        for reading in (_within(source, "reading") for source in joined):
            if reading.get("reshape", False) is None or reading.get("reshape") is True:
                reading["reshape"] = False
    _add_reading_options(document, since=3, layout="earlier")
    _put(sources, "more", [])
    _put(sources, "lookups", [])
    exclusions = _within(document, "settings").get("exclusions")
    for exclusion in exclusions if isinstance(exclusions, list) else ():
        _put(_within({"exclusion": exclusion}, "exclusion"), "marks", None)
        _put(exclusion, "numbered_in", "")


# By the format that each one reads. It changes the document in place.
UPGRADES: dict[int, Callable[[Document], None]] = {1: _to_format_2, 2: _to_format_3}
FORMAT = len(UPGRADES) + 1


def upgrade(document: Document, saved_format: int) -> None:
    for number in range(saved_format, FORMAT):
        UPGRADES[number](document)


def _add_section(document: Document, name: str) -> None:
    _add(document, (name,), {})


def _add_settings(document: Document, since: int, **earlier: Any) -> None:
    """Add what is new in a format: at its default or, where that would change the numbers, as given."""
    for name, setting in settings_of(Spec).items():
        if setting.option.since == since:
            _add(document, setting.path, to_json(earlier.get(name, setting.default)))


def _add_reading_options(document: Document, since: int, **earlier: Any) -> None:
    for source in _saved_sources(document):
        for name, setting in settings_of(Reading).items():
            if setting.option.since == since:
                _put(_within(source, "reading"), name, to_json(earlier.get(name, setting.default)))


def _saved_sources(document: Document) -> list[Any]:
    sources = _within(document, "sources")
    others = sources.get("others")
    singles = (sources.get(name) for name in ("main", "truth", "history"))
    return list(filter(None, (*singles, *(others if isinstance(others, list) else ()))))


def _add(document: Document, path: tuple[str, ...], value: Any) -> None:
    _put(_within(document, "settings", *path[:-1]), path[-1], value)


def _within(holder: Any, *keys: str) -> Document:
    for key in keys:
        if not isinstance(holder, dict) or not isinstance(holder := holder.get(key), dict):
            raise Malformed(f"{key} should be an object")
    inner: Document = holder
    return inner


def _put(holder: Document, key: str, value: Any) -> None:
    if key in holder:
        raise Malformed(f"it has the unknown entry {key!r}")
    holder[key] = value
