"""Finding the column names among titles, export details, group names and units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from regscope.base.errors import InputError
from regscope.data import vocabulary
from regscope.data.values.dates import is_date
from regscope.data.values.numerals import is_gap, is_number, parse

Records = Sequence[Sequence[str]]

HEAD_ROWS = 3000

_COLUMNS_JUDGED = 200
_ENOUGH_ROWS = 60
_YEAR = re.compile(r"(?:19|20)\d\d")
_THOUSANDS = re.compile(r"[($£€'’ ]+000s?\)?")
_UNIT = re.compile(
    r"[(\[<].*[)\]>]|:?-+:?|.*[%°$£€²³µ].*|\w{1,4}\d?/\w{1,4}\d?|units?|[kmcn]?[mgsl]\d?|[kmg]?wh?|[hkm]?pa"
    r"|usd|eur|gbp|pcs|ppm|ppb|days?|hours?|years?|min|h|t|lbs?|ft|deg ?[cf]?|count|text|number|string"
    r"|float\d*|int\d*|[ymd/.-]{6,}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    row: int  # as a spreadsheet numbers it; 0 if there is none
    names: tuple[str, ...]  # blank for a column that has no name
    start: int  # how many rows stand above the data


@dataclass(frozen=True)
class _Line:
    """Which of a row's cells hold what."""

    values: frozenset[int]  # numbers
    words: frozenset[int]
    filled: frozenset[int]

    @classmethod
    def of(cls, record: Sequence[str]) -> "_Line":
        filled = frozenset(index for index, cell in enumerate(record[:_COLUMNS_JUDGED]) if cell.strip())
        values = frozenset(index for index in filled if is_number(record[index]))
        return cls(values, frozenset(index for index in filled - values if not is_gap(record[index])), filled)


def find_header(records: Records, chosen: int | None, name: str) -> Header:
    if not any(map(str.strip, chain.from_iterable(records))):
        raise InputError(f"{name} is empty." if len(records) < HEAD_ROWS else f"{name} starts with no table.")
    if chosen == 0:
        return Header(0, (), 0)
    lines = _judge(records[chosen:])
    numeric, used = _usual_columns(lines)
    if chosen:
        if not (0 < chosen <= len(records) and any(map(str.strip, records[chosen - 1]))):
            raise InputError(f"Row {chosen} of {name} holds no column names.", "Give another --header-row.")
        return _header_at(records, chosen - 1, numeric)
    if not numeric:
        widths = [len(line.filled) for line in lines]
        return _header_at(records, widths.index(max(widths)), numeric)
    first = _first_data_row(records, lines, numeric, used)
    candidates = [index for index in range(first) if _could_name(lines[index], numeric, used)]
    # Under dates across the columns, a row with numbers is data, even if one of its cells holds a word.
    dated = next((index for index in candidates if _has_dates_across(records[index], lines[index], numeric)), first)

    def rank(index: int) -> tuple[float, ...]:
        may_name = index <= dated or not lines[index].values & numeric
        return may_name, *_merit(records[index], lines[index], numeric, used), index

    if candidates:
        return _header_at(records, max(candidates, key=rank), numeric)
    start = next((index for index, line in enumerate(lines) if line.values & numeric and _is_wide(line, used)), first)
    if _names_with_numbers(records[start], lines[start], records[start + 1 : start + 20], numeric):
        return _header_at(records, start, numeric)
    return Header(0, (), start)


def _has_dates_across(record: Sequence[str], line: _Line, numeric: frozenset[int]) -> bool:
    return sum(is_date(record[index]) for index in line.words & numeric) > max(1, len(numeric) // 2)


def _judge(records: Records) -> list[_Line]:
    """The rows down to the point where a table is plainly under way."""
    lines: list[_Line] = []
    run = 0
    for record in records:
        lines.append(_Line.of(record))
        run = run + 1 if lines[-1].values and len(lines[-1].filled) == len(lines[max(0, len(lines) - 2)].filled) else 0
        if run >= _ENOUGH_ROWS and len(lines) >= 2 * _ENOUGH_ROWS:
            break
    return lines


def _usual_columns(lines: Sequence[_Line]) -> tuple[frozenset[int], frozenset[int]]:
    """The columns that usually hold numbers, and those that usually hold anything."""
    data = [line for line in lines if line.values]
    # Wide rows weigh more, so that a list of export details cannot outvote a short table.
    numbers: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for line in data:
        numbers.update(dict.fromkeys(line.values, len(line.filled) ** 2))
        filled.update(dict.fromkeys(line.filled, len(line.filled) ** 2))
    numeric, used = (
        frozenset(index for index, count in counts.items() if 2 * count >= max(counts.values()))
        for counts in (numbers, filled)
    )
    return numeric, used


def _is_wide(line: _Line, used: frozenset[int]) -> bool:
    return 2 * len(line.filled & used) > len(used)


def _could_name(line: _Line, numeric: frozenset[int], used: frozenset[int]) -> bool:
    if not line.words:
        return False
    # An index column has no name, and R leaves out even its place.
    if len(line.filled) == 1 and len(used) > 1:
        return len(used) == 2 and line.words == {max(used)}
    named = len(line.words & numeric) or len(line.words) == len(used) - 1 == len(line.filled) > max(line.filled)
    return bool(named) and 2 * len(line.filled) >= len(used)


def _first_data_row(records: Records, lines: Sequence[_Line], numeric: frozenset[int], used: frozenset[int]) -> int:
    typical = [
        index
        for index, line in enumerate(lines)
        if 2 * len(line.values & numeric) >= len(numeric) and not line.words & numeric and _is_wide(line, used)
    ] or [max(index for index, line in enumerate(lines) if line.values)]
    # A few rows of details or results may stand above the real table, which then has names of its own.
    for before, index in enumerate(typical[:30]):
        if before and index >= 2 and lines[index - 1].words >= (numeric - {0} or numeric):
            names = records[index - 1]
            set_apart = not lines[index - 2].filled
            roles = _role_names(names)
            earlier = max(map(_role_names, records[: typical[0]]), default=0)
            if roles > earlier or (set_apart and roles == earlier and len(typical) > 2 * before):
                return typical[0] if names in records[: typical[0]] else index
    return typical[0]


def _role_names(record: Sequence[str]) -> int:
    return min(2, sum(map(vocabulary.names_a_role, record[:_COLUMNS_JUDGED])))


def _merit(record: Sequence[str], line: _Line, numeric: frozenset[int], used: frozenset[int]) -> tuple[float, ...]:
    cells = [record[index].strip() for index in line.filled & numeric]
    covers = len((line.words | line.values) & used) + (min(used) not in line.filled or len(record) == max(used))
    dated = any(is_date(record[index]) for index in line.words)
    plain = not _is_units(record, numeric) and not dated and not record[min(line.filled)].rstrip().endswith(":")
    varied = len(set(cells)) > 1 or len(cells) <= 1
    roles = _role_names(record) if covers >= len(used) else 0
    return 4 * covers >= 3 * len(used), roles == 2, plain, varied, covers, roles, -len(line.values)


def _is_units(record: Sequence[str], numeric: frozenset[int]) -> bool:
    cells = [record[index].strip() for index in numeric if index < len(record) and not is_gap(record[index])]
    units = sum(bool(_UNIT.fullmatch(cell)) and not vocabulary.names_a_role(cell) for cell in cells)
    return 2 * units > len(cells) and not any(map(is_number, cells))


def _are_years(record: Sequence[str], numeric: frozenset[int]) -> bool:
    return all(index < len(record) and _YEAR.fullmatch(record[index].strip()) for index in numeric)


def _is_subheading(record: Sequence[str], below: Records, numeric: frozenset[int]) -> bool:
    """Rows under the names that look like numbers: `$000`, the `(1) (2) (3)` of official tables, a year for each."""
    cells = [cell.strip() for cell in record if cell.strip()]
    if len(cells) > 1 and cells == [f"({place})" for place in range(1, len(cells) + 1)]:
        return 0 not in numeric or len(cells) > 2
    if any(map(_THOUSANDS.fullmatch, cells)) and not any(map(_THOUSANDS.fullmatch, chain.from_iterable(below))):
        return all(_THOUSANDS.fullmatch(cell) or not is_number(cell) for cell in cells)
    unlabelled = len(cells) == len(numeric) > 1 and bool(below) and sum(map(bool, below[0])) > len(cells)
    values = [abs(parse(row[index], ".") - 2000) for row in below for index in numeric if index < len(row)]
    return unlabelled and _are_years(record, numeric) and not any(distance < 500 for distance in values)


def _names_with_numbers(record: Sequence[str], line: _Line, below: Records, numeric: frozenset[int]) -> bool:
    """Headers such as `store,2023,2024`, and the `,0,1` of a frame whose columns have no names."""
    cells = [cell.strip() for cell in record]
    if any(vocabulary.is_heading(cells[index]) for index in line.words):
        return not any(cells[index] == row[index] for row in below for index in line.words if index < len(row))
    counted = cells[1:] if cells[0] == "" else cells
    years = [int(cells[index]) for index in sorted(numeric)] if _are_years(record, numeric) else []
    if len(years) > 1 and years == list(range(years[0], years[0] + len(years))):
        return bool(below) and not any(_are_years(row, numeric) for row in below)
    fractions = any("." in row[index] for row in below for index in numeric if index < len(row))
    return counted == [str(index) for index in range(len(counted))] and (fractions or cells[0] == "")


def _tells_apart(record: Sequence[str], names: Sequence[str]) -> bool:
    """A further level of names, as pandas writes them: it stands under the equal names, and under no others."""
    counts = Counter(filter(None, names))
    is_repeated = [counts[name] > 1 for name in names]
    return any(is_repeated) and not all(is_repeated) and [bool(cell.strip()) for cell in record] == is_repeated


def _header_at(records: Records, index: int, numeric: frozenset[int]) -> Header:
    names = [" ".join(cell.replace("\ufeff", "").split()) for cell in records[index]]
    names[0] = names[0].removeprefix("# ") if len(names[0].split()) == 2 and " of " not in names[0] else names[0]
    above = [cell.strip() for cell in records[index - 1]] if index else []
    counts = Counter(names)
    if sum(map(bool, above)) > 1:
        # Group names, each merged over several columns, tell equal names apart.
        group = ""
        for column, (name, heading) in enumerate(zip(names, above + [""] * len(names), strict=False)):
            group = heading or group
            if name and counts[name] > 1:
                names[column] = f"{group} {name}".strip()
            elif not name and not any(is_number(cell) or is_date(cell) or ":" in cell for cell in above):
                names[column] = heading  # merged over both rows
    start = index + 1
    while start < len(records) and _tells_apart(records[start], names):
        names = [f"{name} {level.strip()}".strip() for name, level in zip(names, records[start], strict=True)]
        start += 1
    above_units = start
    while start < min(len(records), above_units + 2) and (
        _is_units(records[start], numeric) or _is_subheading(records[start], records[start + 1 : start + 20], numeric)
    ):
        start += 1
    return Header(index + 1, tuple(names), start)
