"""The content of a `.regscope` file. docs/projects-and-reports.md describes it."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from regscope.base.errors import InputError
from regscope.base.version import VERSION
from regscope.data.source import Inputs, Purpose, Reading, Source
from regscope.project.strict_json import Malformed, from_json, record, to_json
from regscope.project.upgrades import FORMAT, upgrade
from regscope.study.spec import Baseline, Spec, numbering_stamp

APPLICATION = "RegScope"


@dataclass(frozen=True)
class SavedSource:
    name: str
    path: str | None
    sha256: str
    reading: Reading
    text: str | None


@dataclass(frozen=True)
class SavedSources:
    main: SavedSource
    truth: SavedSource | None
    others: tuple[SavedSource, ...]
    history: SavedSource | None
    more: tuple[SavedSource, ...]
    lookups: tuple[SavedSource, ...]


def encode(spec: Spec, digests: Sequence[str], path: Path) -> bytes:
    document = _document(spec, digests, path)
    try:
        _parse(document, path)  # what would not open again must not replace what does
    except Malformed as fault:
        raise InputError(f"{path.name} cannot be saved: {fault}.") from None
    # The escape for half a surrogate pair, which a file's name can hold, is the same in JSON as in Python.
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def _document(spec: Spec, digests: Sequence[str], path: Path) -> dict[str, Any]:
    saved: dict[Purpose, list[SavedSource]] = defaultdict(list)
    for (purpose, source), digest in zip(spec.inputs.entries, digests, strict=True):
        saved[purpose].append(_saved(source, digest, _folder(path)))
    (main, *more), (truth, history) = (
        saved["rows"],
        (next(iter(of_one), None) for of_one in (saved["actuals"], saved["history"])),
    )
    sources = SavedSources(main, truth, tuple(saved["predictions"]), history, tuple(more), tuple(saved["lookup"]))
    settings = {
        field.name: to_json(getattr(spec, field.name))
        for field in fields(spec)
        if field.name not in ("inputs", "baseline")
    }
    # A baseline is a project within the project, so that it does not depend on another project's file.
    earlier = spec.baseline
    settings["baseline"] = earlier and {"name": earlier.name, "project": _document(earlier.spec, earlier.digests, path)}
    return {
        "application": APPLICATION,
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "sources": to_json(sources),
    }


def decode(content: bytes, path: Path) -> tuple[Spec, tuple[str, ...]]:
    """The Spec, with its paths resolved from the project's own `path`, and each source's hash."""
    try:
        try:
            document = json.loads(content, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError):
            raise Malformed("it is not complete JSON") from None
        return _parse(document, path)
    except Malformed as fault:
        raise InputError(f"{path.name} is damaged, or is not a RegScope project: {fault}.") from None


def _parse(document: Any, path: Path, is_within: bool = False) -> tuple[Spec, tuple[str, ...]]:
    if not isinstance(document, dict) or document.get("application") != APPLICATION:
        raise Malformed("it does not name RegScope as its application")
    number = from_json(int, document.get("format"), "format")
    if number > FORMAT:
        raise InputError(
            f"{path.name} was saved by a newer version of RegScope, in format {number}. "
            f"This version, {VERSION}, reads formats up to {FORMAT}. Update RegScope to open it."
        )
    if number < 1:
        raise Malformed(f"there is no format {number}")
    upgrade(document, number)
    from_json(str, document.get("version"), "version")
    if strangers := sorted(document.keys() - {"application", "format", "version", "settings", "sources"}):
        raise Malformed(f"it has the unknown entry {strangers[0][:40]!r}")
    saved: SavedSources = record(SavedSources, document.get("sources"), "sources")
    serving: dict[Purpose, Sequence[SavedSource | None]] = {
        "rows": (saved.main, *saved.more),
        "actuals": [saved.truth],
        "predictions": saved.others,
        "lookup": saved.lookups,
        "history": [saved.history],
    }
    entries = [(purpose, source) for purpose, sources in serving.items() for source in sources if source]
    inputs = Inputs.of((purpose, _source(source, _folder(path))) for purpose, source in entries)
    settings, digests = document.get("settings"), [source.sha256 for _, source in entries]
    if not isinstance(settings, dict) or "baseline" not in settings:
        raise Malformed("settings lacks baseline" if isinstance(settings, dict) else "settings should be an object")
    others = {name: value for name, value in settings.items() if name != "baseline"}
    spec = record(Spec, others, "settings", inputs=inputs, baseline=_baseline(settings["baseline"], path, is_within))
    # Bare row numbers hold only in the files as they were when the project was saved.
    stamp = numbering_stamp(inputs, digests)
    exclusions = (one if one.marks or one.numbered_in else replace(one, numbered_in=stamp) for one in spec.exclusions)
    return replace(spec, exclusions=tuple(exclusions)), tuple(digests)


def _baseline(entry: Any, path: Path, is_within: bool) -> Baseline | None:
    if entry is None:
        return None
    if is_within or not isinstance(entry, dict) or entry.keys() != {"name", "project"}:
        raise Malformed("settings.baseline should hold a name and a project, which has no baseline itself")
    return Baseline(from_json(str, entry["name"], "settings.baseline.name"), *_parse(entry["project"], path, True))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise Malformed("an entry is given twice")
    return entries


def _folder(project: Path) -> Path:
    """With links followed, so that ".." means the same however the project is reached."""
    return Path(os.path.realpath(project)).parent


def _saved(source: Source, digest: str, folder: Path) -> SavedSource:
    if source.frame is not None:
        raise InputError("A review of a DataFrame cannot be saved as a project. Write the data to a file first.")
    if source.path is None:
        return SavedSource(source.name, None, digest, source.reading, source.text)
    place = Path(os.path.realpath(source.path.parent), source.path.name)
    try:
        written = Path(os.path.relpath(place, folder))
    except ValueError:  # on Windows, no relative path leads to another drive
        written = place
    return SavedSource(source.name, written.as_posix(), digest, source.reading, None)


def _source(saved: SavedSource, folder: Path) -> Source:
    if not re.fullmatch("[0-9a-f]{64}", saved.sha256):
        raise Malformed(f"the hash of {saved.name} is not a SHA-256")
    if (saved.path is None) == (saved.text is None):
        raise Malformed(f"{saved.name} should have either a path or its text")
    if saved.path is None:
        return Source(saved.name, text=saved.text, reading=saved.reading)
    if not PureWindowsPath(saved.path).name or "\0" in saved.path:
        raise Malformed(f"the path of {saved.name} names no file")
    return Source(saved.name, Path(os.path.normpath(folder / saved.path)), reading=saved.reading)
