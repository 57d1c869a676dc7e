"""Dates in their usual spellings, as POSIX seconds. A time with no zone is taken as UTC."""

import math
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import for_spans
from regscope.base.progress import checkpoint
from regscope.data.values import arrow
from regscope.data.values.arrow import Strings, Text

_MONTH_NAMES = (
    "jan january januar janvier ene", "feb february februar février", "mar march mär märz mrz mars",
    "apr april avril abr", "may mai", "jun june juni juin", "jul july juli juillet", "aug august août ago",
    "sep sept september septembre", "oct october okt oktober octobre", "nov november novembre",
    "dec december dez dezember décembre dic",
)  # fmt: skip
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_NAME = rf"(?P<name>{'|'.join(MONTHS)})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
_compiled = cache(re.compile)  # as each is first needed: all together take a tenth of a small review's time
_SPELLINGS = [
    _WEEKDAY + spelling + _TIME
    for spelling in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)(?P<sign>[-/.])(?P<next>\d\d?)(?P=sign){_YEAR}",
        rf"{_DAY}[- /]?{_NAME}[-, /]*{_YEAR}",
        rf"{_NAME}[- /]{_DAY}[-, /]+{_YEAR}",
        rf"(?P<year>\d{{4}})[- /]{_NAME}(?:[- /]{_DAY})?",
        r"(?P<year>(?:1[89]|2[01])\d\d)[-/m](?P<month>\d\d?)",
        r"(?P<month>\d\d?)[-/](?P<year>(?:1[89]|2[01])\d\d)",
        rf"{_NAME}[- /]?(?P<year>\d{{4}})",
        rf"{_NAME}(?:-| ?')?(?P<year>\d\d)",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[- /](?P<year>\d{4})",
    )
]
_OPENING = re.compile(rf"{_WEEKDAY}(?:q?\d|{_NAME})")  # turns most other text away at once
_YEAR_LAST = r"^\D*{}[-/.]{}[-/.]\d\d"
_PAST_TWELVE = r"(?:1[3-9]|2\d|3[01])"
_ZONE = r"(?i)(:\d\d(?:[.,]\d+)?(?:\s?[ap]m)?) ?(?:(?:z|utc|gmt)?[-+]\d\d:?(?:\d\d)?|z|utc|gmt)\s*$"
_FRACTION = r"(?s)^.*?:\d\d:\d\d[.,](\d+).*$|^.*$"
EITHER_WAY = _YEAR_LAST.format(r"\d\d?", r"\d\d?")
DAY_FIRST = _YEAR_LAST.format(_PAST_TWELVE, r"\d\d?")
MONTH_FIRST = _YEAR_LAST.format(r"\d\d?", _PAST_TWELVE)
_NUMBERS = ("year", "month", "day", "hour", "minute", "second", "hours", "minutes")
_MOST_DIGITS = 15  # that a float holds exactly
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)


def parse(cell: str, day_first: bool, local: bool = False) -> float:
    """`local` gives the time as its own clock shows it, whatever the zone."""
    found = _match(cell)
    if found is None:
        return math.nan
    part = _parts(found, day_first)
    numbers = [int(re.sub("[.,]", "", found[part[name]][:16])) if name in part else 0 for name in _NUMBERS]
    return float(_seconds(numbers, _wording(found, part), local))


def is_date(cell: str) -> bool:
    return not (math.isnan(parse(cell, True)) and math.isnan(parse(cell, False)))


def parse_all(text: Text, day_first: bool, local: bool = False) -> Floats:
    seconds = np.empty(len(text))

    def fill(span: slice) -> None:
        for place, strings in arrow.joined_pieces(text[span]):
            iso = _parse_iso(strings, local)
            seconds[span][place] = _parse_by_shape(strings, day_first, local) if iso is None else iso

    for_spans(fill, len(text))
    return seconds


def _match(cell: str) -> re.Match[str] | None:
    cell = cell.strip().lower()
    if not _OPENING.match(cell):
        return None
    return next(filter(None, (spelling.fullmatch(cell) for spelling in map(_compiled, _SPELLINGS))), None)


def _parts(found: re.Match[str], day_first: bool) -> dict[str, str]:
    """The group that holds each part which is written."""
    part = {name: name for name, text in found.groupdict().items() if text}
    if "first" in part:
        part["day"], part["month"] = ("first", "next") if day_first else ("next", "first")
    return part


def _wording(found: re.Match[str], part: dict[str, str]) -> tuple[int, ...]:
    """What a date says apart from the digits of its numbers, in the order in which `_seconds` takes it."""
    return (
        len(found["year"]) == 2,
        MONTHS[found["name"]] if "name" in part else 3 * int(found["quarter"]) - 2 if "quarter" in part else 0,
        "day" not in part,
        (None, "am", "pm").index(found["half"]),
        10 ** len((found["second"] or "")[3:16]),
        -1 if found["east"] == "-" else 1,
    )


def _seconds(numbers: Any, wording: Any, local: bool) -> Any:
    """For one date or for arrays of them. NaN where the calendar has no such day."""
    year, month, day, hour, minute, second, zone_hours, zone_minutes = numbers
    is_short_year, named_month, lacks_day, half, per_second, east = wording
    year = year + is_short_year * (1900 + 100 * (year < 69))
    month, day = month + named_month, day + lacks_day
    hour = np.where(half, hour % 12 + 12 * (half - 1), hour)
    starts = _month_starts()
    months = year * 12 + np.minimum(month, 12) - 1
    days = starts[months] + day - 1
    minutes = hour * 60 + minute - (0 if local else east * (zone_hours * 60 + zone_minutes))
    exists = (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (days < starts[months + 1])
    return np.where(exists, days * 86_400 + minutes * 60 + second / per_second, np.nan)


@lru_cache(1)
def _month_starts() -> Ints:
    """In days since 1970, for every month from the year 0 to the year 10000."""
    return (np.arange(120_001) - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _parse_by_shape(strings: Strings, day_first: bool, local: bool) -> Floats:
    """Cells that differ only in their digits have one shape, which tells where each number stands in all of them."""
    offsets, content = arrow.bytes_of(strings)
    shapes = arrow.from_bytes(offsets, content.translate(_ZEROED)).dictionary_encode()
    layouts = [_layout(shape, day_first) for shape in shapes.dictionary.to_pylist()]
    codes = arrow.to_ints(shapes.indices).astype(np.intp)
    is_known = np.array([layout is not None for layout in layouts])
    seconds, rows = np.empty(len(strings)), np.flatnonzero(is_known[codes])
    if len(rows):
        table = np.array([layout for layout in layouts if layout is not None]).T
        own = (np.cumsum(is_known) - 1)[codes[rows]]
        digits = np.frombuffer(content, np.uint8) - np.uint8(ord("0"))
        starts = offsets[rows].astype(np.intp)

        def of_rows(values: Ints) -> Any:
            return values[0] if (values == values[0]).all() else values[own]

        numbers = []
        for places in np.split(table[: len(_NUMBERS) * _MOST_DIGITS], len(_NUMBERS)):
            number: Any = np.int64(0)
            for place in map(of_rows, places[(places >= 0).any(axis=1)]):
                number = number * 10 + digits[starts + place] * (place >= 0)
            numbers.append(number)
        seconds[rows] = _seconds(numbers, list(map(of_rows, table[len(_NUMBERS) * _MOST_DIGITS :])), local)
    if len(others := np.flatnonzero(~is_known[codes])):
        encoded = arrow.picked(strings, others).dictionary_encode()
        distinct = np.empty(len(encoded.dictionary))
        for index, cell in enumerate(encoded.dictionary.to_pylist()):
            checkpoint()
            distinct[index] = parse(cell, day_first, local)
        seconds[others] = distinct[arrow.to_ints(encoded.indices)]
    return seconds


@lru_cache(4096)
def _layout(shape: str, day_first: bool) -> Ints | None:
    """The bytes that hold each number's digits, padded with -1 in front, and then the wording.

    None where the shape does not tell: 2025-03 and 2025Q1 are dates only with some digits.
    """
    found = _match(shape)
    if found is None or re.search(r"[^\D0]|0{14}", shape):
        return None
    part, zeros = _parts(found, day_first), [at for at, byte in enumerate(shape.encode()) if byte == ord("0")]
    places = []
    for name in _NUMBERS:
        first, last = (found.string.count("0", 0, end) for end in (found.span(part[name]) if name in part else (0, 0)))
        places += [-1] * (_MOST_DIGITS - last + first) + zeros[first:last]
    return np.array([*places, *_wording(found, part)], np.int64)


def has_zone(cell: str) -> bool:
    return re.search(_ZONE, cell) is not None


def fine_fractions(text: Text) -> Floats | None:
    """Each time's fraction of a second, if any is finer than the microseconds that `parse` keeps."""
    if not any(arrow.matches(strings, r"[.,]\d{7}").any() for _, strings in arrow.pieces(text)):
        return None
    fractions = np.empty(len(text))
    for place, strings in arrow.pieces(text):
        spelled = pc.replace_substring_regex(strings, _FRACTION, r"0.\10", max_replacements=1)
        fractions[place] = arrow.to_floats(pc.cast(spelled, pa.float64()))
    return fractions


def period_of(cell: str, day_first: bool) -> tuple[float, float]:
    """The start of the year, quarter, month, day, minute or second that the text names, and that of the next."""
    cell = cell.strip()
    is_year = re.fullmatch(r"[12]\d{3}", cell) is not None
    start = parse(f"{cell}-01" if is_year else cell, day_first)
    if math.isnan(start):
        return start, start
    found = _match(cell)
    part = _parts(found, day_first) if found else {}
    if "day" in part:
        return start, start + (1 if "second" in part else 60 if "hour" in part else 86_400)
    months = 12 if is_year else 3 if "quarter" in part else 1
    following = np.datetime64(int(start), "s").astype("datetime64[M]") + months
    return start, float(following.astype("datetime64[s]").astype(np.int64))


def _parse_iso(strings: Strings, local: bool) -> Floats | None:
    for zone in (None,) if local else (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            # A few cells go first, because each one that fails costs time.
            pc.cast(arrow.picked(strings, np.arange(0, len(strings), 256)), pa.timestamp("us", zone))
            return arrow.to_ints(pc.cast(strings, pa.timestamp("us", zone))) / 1e6
    return None
