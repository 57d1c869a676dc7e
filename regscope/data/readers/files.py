"""Reading a source that may be a folder of separate files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from regscope.base.errors import InputError
from regscope.data import limits
from regscope.data.readers.load import read_table
from regscope.data.source import Source
from regscope.data.tables.parts import separate_files
from regscope.data.tables.table import Files, Table, Version


def members_of(source: Source) -> list[Source]:
    """The separate files of a folder, each read as the folder is; or else the source itself."""
    with suppress(OSError):  # reading it will say what is wrong
        if (folder := source.path) and folder.is_dir() and (paths := separate_files(folder)):
            return [replace(source, name=path.relative_to(folder).as_posix(), path=path) for path in paths]
    return [source]


def read_files(source: Source) -> Files:
    if (members := members_of(source)) == [source]:
        table = read_table(source)
        return Files(source, table.version, (table,))
    if len(members) > limits.MAX_FILES:
        raise InputError(f"{source.name} holds {len(members):,} files, and the limit is {limits.MAX_FILES:,}.")
    version, tables, rows = Version(source), [], 0
    for member in members:
        tables.append(read_table(member))
        rows += tables[-1].count
        limits.check_shape(source.name, rows)
    version.check()
    return Files(source, version, tuple(tables))


def read_alike(tables: Sequence[Table]) -> list[Table]:
    """Files of one kind. One that leaves its decimal mark or its dates in doubt is read again as the others are."""
    settled = {}
    for convention in ("decimal", "day_first"):
        told = {getattr(table.reading, convention) for table in tables if not _doubts(table, convention)} - {None}
        if len(told) == 1:
            settled[convention] = told.pop()
    alike = []
    for table in tables:
        choices = {name: value for name, value in settled.items() if _doubts(table, name)}
        if choices:
            table.version.check()
            table = read_table(replace(table.source, reading=replace(table.source.reading, **choices)))
        alike.append(table)
    return alike


def _doubts(table: Table, convention: str) -> bool:
    rests_on_custom = convention == "decimal" and bool(table.assumed)
    return rests_on_custom or any(cells.doubt and cells.doubt.topic == convention for cells in table.cells.values())
