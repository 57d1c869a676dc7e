"""Keys as integer codes that are comparable between tables. 007 is not 7."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Bools, Floats, Ints, renumbered
from regscope.base.errors import InputError
from regscope.base.formatting import listing, row_listing
from regscope.base.parallel import spans
from regscope.base.progress import announce, checkpoint
from regscope.data.tables.fields import Field
from regscope.data.tables.number_keys import by_value
from regscope.data.tables.table import Table
from regscope.data.tables.time_keys import clock_keeper, comparable_seconds
from regscope.data.values import arrow, dates

Key = Sequence[Field]  # one key column, as each table has it
TABLE_ROOM = 4  # entries for each row, up to which a table is quicker than hashing


@dataclass(frozen=True)
class Codes:
    """For each table, a code below `size` for each row; -1 where the key is blank or the row is not data."""

    of: list[Ints]
    size: int
    clock_repeats: bool = False  # some rows match none, as their local time came twice


def data_rows(table: Table) -> Ints:
    """The positions of a table's rows, without blanks, notes, totals and misfits."""
    positions = np.arange(table.count, dtype=np.int32)
    others = np.concatenate([table.skipped, *table.set_aside.values()])
    return np.delete(positions, others) if len(others) else positions


def dense(values: Ints | Floats) -> tuple[Ints, int]:
    """Codes from 0 in order of first appearance, and how many there are."""
    if len(values) < 2 or _counts_up(values):
        return np.arange(len(values), dtype=np.int32), len(values)
    if values.dtype.kind == "i" and int(values.max()) - int(values.min()) < TABLE_ROOM * len(values):
        return _dense_by_table(values)
    codes, distinct = arrow.encode(pa.chunked_array([arrow.from_numbers(values)]))
    return codes, len(distinct)


def _dense_by_table(values: Any) -> tuple[Ints, int]:
    """Whole numbers that lie close together need no hashing."""
    least, count = int(values.min()), 0
    code_of = np.full(int(values.max()) - least + 1, -1, np.int32)
    codes = np.empty(len(values), np.int32)
    for span in spans(len(values)):
        slots = values[span].astype(np.intp) - least
        codes[span] = code_of[slots]
        if len(fresh := slots[codes[span] < 0]):
            turns = np.arange(len(fresh), dtype=np.int32)
            code_of[fresh] = len(fresh)
            np.minimum.at(code_of, fresh, turns)
            firsts = fresh[code_of[fresh] == turns]
            code_of[firsts] = np.arange(count, count + len(firsts))
            count += len(firsts)
            codes[span] = code_of[slots]
    return codes, count


def ordered_codes(codes: Ints) -> Ints:
    """The same order, counted from 0 with no gaps."""
    size = int(codes.max()) + 1
    return np.unique(codes, return_inverse=True)[1] if size > 20 * len(codes) else renumbered(codes, size)[0]


def distinct_values(values: Floats) -> tuple[Ints, Floats]:
    """Dense codes and the value of each, in order of first appearance. Hashing beats sorting where values recur."""
    codes, count = dense(values + 0.0)
    distinct = np.empty(count)
    distinct[codes] = values
    return codes, distinct


def mixed(columns: Sequence[Ints]) -> tuple[Ints, int]:
    """A code for each row's combination of these codes, none of which is negative, and a limit above them all.

    The limit is at most a few times the rows, so that a table of that size can stand in for hashing.
    """
    codes, size, room = columns[0], int(columns[0].max(initial=0)) + 1, TABLE_ROOM * len(columns[0])
    for column in columns[1:]:
        count = int(column.max(initial=0)) + 1
        if size <= room < size * count:
            codes, used = renumbered(codes, size)
            size = len(used)
        elif size * count >= 2**62:
            codes, size = dense(codes)
        size *= count
        codes = np.multiply(codes, count, dtype=np.int32 if size < 2**31 else np.int64)
        codes += column
    return dense(codes) if size > room else (codes, size)


def combined(columns: Sequence[Ints]) -> Ints:
    """Dense codes of the same."""
    return renumbered(*mixed(columns))[0]


class Coder:
    """Remembers each column's codes, because guessing tries several sets of keys."""

    def __init__(self) -> None:
        self._known: dict[tuple[Field, ...], tuple[Ints, int]] = {}

    def codes(self, keys: Sequence[Key]) -> Codes:
        combined, size = self._column(keys[0])
        for key in keys[1:]:
            codes, count = self._column(key)
            blank = (combined < 0) | (codes < 0)
            combined, size = dense(combined.astype(np.int64) * count + codes)
            combined[blank] = -1
        parts = np.split(combined.copy(), np.cumsum([field.table.count for field in keys[0]])[:-1])
        for part, field in zip(parts, keys[0], strict=True):
            part[np.concatenate([field.table.skipped, *field.table.set_aside.values()])] = -1
        codes_of_rows = Codes(parts, size)
        for key in keys:
            if clock_keeper(key):
                codes_of_rows = _without_repeated_hour(codes_of_rows, key)
        return codes_of_rows

    def _column(self, key: Key) -> tuple[Ints, int]:
        if tuple(key) not in self._known:
            announce("Matching rows")
            # Within one file, the same day is written the same way; between files it need not be.
            dated = len(key) > 1 and all(field.cells.kind == "date" for field in key)
            self._known[tuple(key)] = self._instants(key) if dated else self._texts(key)
        return self._known[tuple(key)]

    def _texts(self, key: Key) -> tuple[Ints, int]:
        if len(key) == 1 and (values := key[0].cells.settled) is not None and _counts_up(values):
            return np.arange(len(values), dtype=np.int32), len(values)  # no text need be read to tell these apart
        chunks = []
        compact = [arrow.compact(field.cells.text()) for field in key]
        for field, (text, _) in zip(key, compact, strict=True):
            for _, strings in arrow.pieces(text):
                strings = pc.utf8_trim_whitespace(strings)
                if field.cells.kind == "number":  # one gap makes pandas write every id as 7.0
                    if pc.any(pc.ends_with(strings, ".0")).as_py():
                        strings = pc.replace_substring_regex(strings, r"^(-?\d+)\.0$", r"\1")
                elif not pc.all(pc.string_is_ascii(strings)).as_py():
                    strings = arrow.from_texts([unicodedata.normalize("NFC", text) for text in strings.to_pylist()])
                chunks.append(strings)
        codes, distinct = arrow.encode(arrow.chained(chunks))
        codes = arrow.expanded(codes, compact)
        codes = np.where(arrow.filled(distinct)[codes], codes, -1)
        if len(key) > 1 and all(field.cells.kind == "number" for field in key):
            codes = by_value(key, codes, distinct)
        return codes, len(distinct)

    def _instants(self, key: Key) -> tuple[Ints, int]:
        seconds = comparable_seconds(key)
        fractions = dates.fine_fractions(arrow.chained(chunk for field in key for chunk in field.cells.text().chunks))
        if fractions is None:
            codes, size = dense(np.round(seconds, 6))
        else:
            parts, count = dense(fractions)
            codes, size = dense(dense(np.round(seconds - fractions) + 0.0)[0].astype(np.int64) * count + parts)
        return np.where(np.isnan(seconds), -1, codes), size


def _counts_up(values: Ints | Floats) -> bool:
    return len(values) > 1 and bool((values[1:] > values[:-1]).all())


def _without_repeated_hour(codes: Codes, key: Key) -> Codes:
    """When clocks go back, a time with no zone may be either of two instants. Such rows get codes that match none."""
    twice = np.zeros(codes.size + 1, np.bool_)
    for field, own in zip(key, codes.of, strict=True):
        if field.has_zone:
            rows = np.flatnonzero(own >= 0)
            instants, example = field.cells.values()[rows], np.zeros(codes.size)
            example[own[rows]] = instants
            twice[own[rows][np.abs(example[own[rows]] - instants) >= 1]] = True
    unsure = [twice[own] for own in codes.of]
    count = sum(map(np.count_nonzero, unsure))
    # Where most times come twice, the rows are of places in several zones, and a key column is missing.
    if not count or 2 * count > sum(map(len, codes.of)):
        return codes
    size = codes.size
    for own, rows_unsure in zip(codes.of, unsure, strict=True):
        fresh = int(np.count_nonzero(rows_unsure))
        own[rows_unsure] = np.arange(size, size + fresh)
        size += fresh
    return Codes(codes.of, size, clock_repeats=True)


def combinations(coder: Coder, fields: Sequence[Field], rows: Ints, within: Ints | None = None) -> Ints:
    """Dense codes of what these rows hold in the fields, `within` earlier codes. A blank is a value like any other."""
    codes = np.zeros(len(rows), np.int32) if within is None else within
    for field in fields:
        checkpoint()
        column = coder.codes([[field]])
        codes = dense(codes.astype(np.int64) * (column.size + 1) + column.of[0][rows] + 1)[0]
    return codes


def group_count(codes: Ints) -> int:
    """How many groups dense codes make."""
    return int(codes.max(initial=-1)) + 1


def agree(first: Floats, second: Floats) -> Bools:
    return np.isclose(first, second, rtol=1e-6, atol=0, equal_nan=True)  # one may have gone through float32


def occurrences(codes: Ints) -> Ints:
    """How many earlier rows have the same code."""
    order = np.argsort(codes, kind="stable")
    turns = np.empty(len(codes), np.int32)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns


def first_repeat(codes: Ints, size: int) -> Ints:
    """The positions that share the earliest repeated code; none if all differ."""
    repeated = np.append(np.bincount(codes[codes >= 0], minlength=size) > 1, False)[codes]
    return np.flatnonzero(codes == codes[repeated.argmax()]) if repeated.any() else np.zeros(0, np.int32)


def repeat_error(fields: Sequence[Field], positions: Ints) -> InputError:
    table = fields[0].table
    values = listing(f'{field.own_name} "{field.cells.texts_at(positions[:1])[0].strip()}"' for field in fields)
    rows = row_listing(table.numbers(positions[:5]).tolist(), len(positions))
    return InputError(
        f"{table.source.name} has a duplicate key: {values} stands in {rows}. Add a key column that tells them apart.",
        "--key may be given more than once. For a table that many rows share, use --lookup.",
    )
