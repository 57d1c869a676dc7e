"""The files of a folder: the parts of one table, as Spark, Dask, Polars and Arrow write it, or tables of their own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from regscope.base.errors import InputError
from regscope.data.suffixes import SUFFIXES

_PART = re.compile(r"part[-.]\d.*|part-[rm]-\d.*|[0-9a-f]{32}-\d+\.parquet", re.IGNORECASE)
_DATA = re.compile(r".*\.(?:parquet|pq|feather|arrow|ipc|csv|tsv|json|jsonl|ndjson)(?:\.gz)?|\d+_\d+", re.IGNORECASE)
_PARTITION = re.compile(r"[^=]+=.*")
_NO_DATA = re.compile(r"[._]|~\$|(?:readme|licen[cs]e|notes?)\.", re.IGNORECASE)  # Excel locks a file with ~$name
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")
_LOGS = ("_delta_log", ".hoodie")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def parts_of(folder: Path) -> list[Path]:
    """In the order of their names, part 9 before part 10. Empty for a folder of unrelated files."""
    files = list(_files(folder))
    # Experiment trackers also name folders lr=0.1, and the CSV files in those are tables of their own.
    numbered = [
        file for file in files if _PART.fullmatch(file.name) or (file.parent != folder and file.suffix == ".parquet")
    ]
    is_marked = folder.suffix.lower() in (".parquet", ".pq") or any((folder / name).exists() for name in _MARKERS)
    if not is_marked and len(numbered) < len(files):
        return []
    return sorted(files, key=lambda file: [_by_number(name) for name in file.relative_to(folder).parts])


def separate_files(folder: Path) -> list[Path]:
    """The data files of a folder that is no table in parts, or else those of its subfolders. In the order of names."""
    if parts_of(folder) or any((folder / name).is_dir() for name in (*_LOGS, "_temporary")):
        return []
    for pattern in ("*", "*/*"):
        files = [
            file
            for file in folder.glob(pattern)
            if file.suffix.lower() in SUFFIXES and file.is_file()
            if not any(map(_NO_DATA.match, file.relative_to(folder).parts))
        ]
        if files:
            # Without the suffix, a second download named "march (1).csv" comes after the first.
            return sorted(files, key=lambda file: [*map(_by_number, (*file.parent.parts, file.stem, file.suffix))])
    return []


def files_of(path: Path) -> list[Path]:
    """Every file that is read for this file or folder."""
    return (parts_of(path) or separate_files(path)) if path.is_dir() else [path]


def checked_parts(folder: Path, name: str) -> list[Path]:
    """The parts that hold anything, or the reason why the folder is not one table."""
    if any((folder / log).is_dir() for log in _LOGS):
        raise InputError(
            f"{name} is a Delta or Hudi table, whose parts may hold deleted rows. Export it as plain Parquet."
        )
    if (folder / "_temporary").is_dir() and not (folder / "_SUCCESS").exists():
        raise InputError(f"{name} is incomplete: the job that writes it has not finished.")
    parts = parts_of(folder)
    if not parts:
        raise InputError(f"{name} is a folder that holds no data file.")
    if not (filled := [part for part in parts if part.stat().st_size]):
        raise InputError(f"{name} is empty.")
    return filled


def folder_of(file: Path) -> Path | None:
    """The folder of which this file is one part among several."""
    folder = file.parent
    while _PARTITION.fullmatch(folder.name):
        folder = folder.parent
    try:
        parts = parts_of(folder)
        if _PART.fullmatch(file.name) and not parts:  # among other files
            parts = [other for other in _files(folder) if _PART.fullmatch(other.name)]
    except OSError:
        return None
    return folder if len(parts) > 1 and file in parts else None


def partitions(part: Path, folder: Path) -> dict[str, str]:
    """The cells that the path holds for every row of the part, as in split=test/."""
    pairs = (name.split("=", 1) for name in part.relative_to(folder).parts[:-1])
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _files(folder: Path) -> Iterator[Path]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                if _PARTITION.fullmatch(entry.name) and not entry.name.startswith("."):
                    yield from _files(folder / entry.name)
            elif entry.name.startswith(("_", ".")) or entry.name.endswith(".crc"):
                continue
            elif _PART.fullmatch(entry.name) or _DATA.fullmatch(entry.name):
                yield folder / entry.name


def _by_number(name: str) -> tuple[list[str | int], str]:
    return [int(run) if place % 2 else run for place, run in enumerate(re.split(r"([0-9]+)", name))], name
