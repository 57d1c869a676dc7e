"""Conditions on a column, as `--where` writes them. One value serves a filter, a part, a target and a segment."""

import csv
import io
import math
import operator
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data.build.dataset import Dataset
from regscope.data.tables.column_view import natural_key
from regscope.data.tables.fields import PartField
from regscope.data.values import dates, numerals

BLANK = "(blank)"
_SIGN = re.compile(r"<=|>=|!=|==|<>|[=<>≤≥≠]")
_LAST = re.compile(r"last\s*(\d{1,9})?", re.IGNORECASE)
_PLAIN_SIGNS = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">="}
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER_WORDS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_DATE_WORDS = {"<": "is before", "<=": "is up to", ">": "is after", ">=": "is from"}
_EXAMPLES = "Write one as store=York, store=York|Leeds, store!=York, age>=70 or week<2025-03-01."


@dataclass(frozen=True)
class Among:
    """The column holds one of the labels or, if `negated`, none of them."""

    column: str
    labels: tuple[str, ...]
    negated: bool = False

    @property
    def text(self) -> str:
        cells = io.StringIO()
        csv.writer(cells, delimiter="|", lineterminator="\n").writerow(label or BLANK for label in self.labels)
        return f"{self.column}{'!=' if self.negated else '='}{cells.getvalue()[:-1]}"

    @property
    def words(self) -> str:
        labels = listing((label or "blank" for label in self.labels), 4, "or")
        return f"{self.column} is {'not ' if self.negated else ''}{labels}"

    def mask(self, dataset: Dataset) -> Bools:
        found = np.logical_or.reduce(list(self._masks(dataset)))
        return np.asarray(~found if self.negated else found)

    def unmatched(self, dataset: Dataset) -> list[str]:
        return [label for label, mask in zip(self.labels, self._masks(dataset), strict=True) if not mask.any()]

    def _masks(self, dataset: Dataset) -> Iterator[Bools]:
        kind, view = dataset.column(self.column).kind, dataset.view(self.column)
        cells = view.field.cells
        for label in self.labels:
            if kind == "number" and not label and cells.settled is not None and not len(cells.loose):
                yield np.isnan(view.take(cells.settled))  # which spares spelling every number as a label
            elif kind == "date":
                times = dataset.view(self.column).clock()
                start, end = _period(dataset, self.column, label) if label else (math.nan, math.nan)
                yield (times >= start) & (times < end) if label else np.isnan(times)
            else:
                codes, labels = dataset.labels(self.column)
                found = label_called(label, labels, kind == "number", dataset.view(self.column).field.is_id)
                if found is None and kind == "number":  # a 32-bit float, written with all its digits
                    same = codes[dataset.numbers(self.column) == numerals.parse(label, ".")]
                    found = labels[same[0]] if len(same) else None
                yield codes == (-1 if found is None else labels.index(found))


@dataclass(frozen=True)
class Beyond:
    """The column's number or date lies on one side of a limit. A gap lies on neither."""

    column: str
    relation: str
    limit: str
    is_date: bool = False

    @property
    def text(self) -> str:
        return f"{self.column}{self.relation}{self.limit}"

    @property
    def words(self) -> str:
        return f"{self.column} {(_DATE_WORDS if self.is_date else _NUMBER_WORDS)[self.relation]} {self.limit}"

    def mask(self, dataset: Dataset) -> Bools:
        view = dataset.view(self.column)
        if isinstance(view.field, PartField) and (part := view.field.part).read:
            if (step := part.read(self.limit)) is None:
                raise InputError(f'"{self.limit}" is not a value of {self.column}. Write it as {part.example}.')
            return np.asarray(_RELATIONS[self.relation](view.ranks(), step))
        if not self.is_date:
            shown = view.field.cells.shown(dataset.numbers(self.column))
            return np.asarray(_RELATIONS[self.relation](shown, _number(self.limit, self.column)))
        # A day or a month counts whole: "up to 2025-03" runs to the end of March.
        times, (start, end) = view.clock(), _period(dataset, self.column, self.limit)
        edge = start if self.relation in ("<", ">=") else end
        return times < edge if self.relation.startswith("<") else times >= edge


@dataclass(frozen=True)
class Latest:
    """The column's last few distinct times. Rows without an actual are no observations, so it rolls on with those."""

    column: str
    count: int
    since: str = ""  # the first of them, once a dataset has been seen

    @property
    def text(self) -> str:
        return f"{self.column}=last {self.count}"

    @property
    def words(self) -> str:
        which = "the latest" if self.count == 1 else f"among the last {self.count:,}"
        return f"{self.column} is {which}" + (f" ({'from ' * (self.count > 1)}{self.since})" if self.since else "")

    def mask(self, dataset: Dataset) -> Bools:
        times = _times(dataset, self.column)
        return np.isin(times, np.unique(times[np.isfinite(times)])[-self.count :])


Condition = Among | Beyond | Latest


def parse_condition(text: str, dataset: Dataset) -> Condition:
    column, sign, value = _parts(text, dataset)
    kind = dataset.column(column).kind
    if sign == "=" and kind != "text" and value.startswith(("<", ">")):
        raise InputError(f'In "{text}", ={value[0]} is not a comparison. Write {value[0]}=.')
    if not value:
        raise InputError(f'"{text}" has no value after {sign}. For empty cells, write {column}={BLANK}.')
    if sign in _RELATIONS:
        if kind == "text" and not dataset.view(column).is_calendar_part:
            raise InputError(f'In "{text}", {sign} needs numbers or dates, and {column} holds text. Use = or !=.')
        return Beyond(column, sign, value, kind == "date")
    if sign == "=" and (last := _LAST.fullmatch(value)) and can_be_latest(dataset, column):
        return _latest(dataset, column, int(last.groups("1")[0]))
    known = () if kind == "date" else dataset.labels(column)[1]
    keep_case = dataset.view(column).field.is_id
    # A label may itself hold a bar or a quotation mark.
    whole = label_called(value, known, False, keep_case) is not None
    written = [value] if whole else [part.strip() for part in next(csv.reader([value], delimiter="|"))]
    if "" in written:
        raise InputError(f'"{text}" has an empty value beside a |. For empty cells, write {BLANK}.')
    labels = [label_called(label, known, kind == "number", keep_case) or label for label in written]
    return Among(
        column, tuple("" if label == BLANK and BLANK not in known else label for label in labels), sign == "!="
    )


def can_be_latest(dataset: Dataset, column: str) -> bool:
    """Whether the column's values have an order in time. Plain text has none: "Apr" would come before "Jan"."""
    field = dataset.view(column).field
    return bool(field.part.read) if isinstance(field, PartField) else dataset.column(column).kind != "text"


def _times(dataset: Dataset, column: str) -> Floats:
    view = dataset.view(column)
    if view.is_calendar_part:
        return view.ranks()
    return view.clock() if dataset.column(column).kind == "date" else dataset.numbers(column)


def _latest(dataset: Dataset, column: str, count: int) -> Latest:
    if count < 1:
        raise InputError(f'"{column}=last {count}" keeps no row. Give 1 or more.')
    times, kept = _times(dataset, column), Latest(column, count).mask(dataset)
    if not kept.any():
        return Latest(column, count)
    first = np.where(kept, times, np.inf).argmin(axis=0, keepdims=True)
    if dataset.view(column).is_calendar_part:
        codes, labels = dataset.labels(column)
        return Latest(column, count, labels[codes[first[0]]])
    return Latest(column, count, spelled(times[first], dataset.column(column).kind == "date")[0])


def label_called(wanted: str, labels: Sequence[str], numeric: bool = False, keep_case: bool = False) -> str | None:
    """The label that is meant, however it is typed."""
    wanted = unicodedata.normalize("NFC", wanted.strip())
    if numeric and "," not in wanted:
        wanted = numerals.spell(numerals.parse(wanted, ".") + 0.0) or wanted
    if wanted in labels or keep_case:
        return wanted if wanted in labels else None
    return next((label for label in labels if label.lower() == wanted.lower()), None)


def values_that_exist(dataset: Dataset, column: str, wanted: Sequence[str] = ()) -> str:
    """For a message about a condition that no row meets. Labels like the `wanted` ones come first."""
    kind = dataset.column(column).kind
    if kind != "text":
        values = dataset.view(column).clock() if kind == "date" else dataset.numbers(column)
        if np.isfinite(values).any() and (kind == "date" or not wanted or len(np.unique(values)) > 12):
            low, high = spelled(np.array([np.nanmin(values), np.nanmax(values)]), kind == "date")
            return f"{column} runs from {low} to {high}"
    labels = dataset.labels(column)[1][:5_000]
    ordered = labels if dataset.view(column).is_calendar_part else sorted(labels, key=natural_key)
    near = [found for label in wanted for found in get_close_matches(label, labels, 3)]
    return f"{column} holds {listing((n or BLANK for n in dict.fromkeys([*near, *ordered])), 12)}"


def spelled(values: Floats, as_dates: bool) -> list[str]:
    """Limits as a condition writes them."""
    if not as_dates:
        return list(map(numerals.spell, values.tolist()))
    moments = np.datetime_as_string(np.floor(values).astype("datetime64[s]")).tolist()
    return [moment.replace("T", " ").removesuffix(":00").removesuffix(" 00:00") for moment in moments]


def _parts(text: str, dataset: Dataset) -> tuple[str, str, str]:
    """A name may hold a sign too, so the last sign that has a column's name before it is the one."""
    signs = list(_SIGN.finditer(text))
    if not signs:
        raise InputError(f'"{text}" is not a condition: it has no =, !=, <, <=, > or >=. {_EXAMPLES}')
    if not text[: signs[0].start()].strip() and len(signs) == 1:
        raise InputError(f'"{text}" names no column before {signs[0][0]}. {_EXAMPLES}')

    def at(sign: re.Match[str]) -> tuple[str, str, str]:
        column = dataset.column(text[: sign.start()].strip()).name
        return column, _PLAIN_SIGNS.get(sign[0], sign[0]), text[sign.end() :].strip()

    for sign in reversed(signs[1:]):
        with suppress(InputError):
            return at(sign)
    return at(signs[0])


def _number(limit: str, column: str) -> float:
    if "," in limit:
        raise InputError(
            f'The limit "{limit}" of {column} has a comma. Write it with a decimal point and no thousands mark.'
        )
    if math.isnan(value := numerals.parse(limit, ".")):
        raise InputError(f'{column} holds numbers, and "{limit}" is not one.')
    return value


def _period(dataset: Dataset, column: str, limit: str) -> tuple[float, float]:
    readings = {found for first in (True, False) if not math.isnan((found := dates.period_of(limit, first))[0])}
    if not readings:
        raise InputError(f'{column} holds dates, and "{limit}" is not one. Write it as 2025-03-01.')
    if len(readings) > 1:
        if (day_first := dataset.view(column).field.table.reading.day_first) is None:
            raise InputError(f'In "{limit}", the day or the month may come first. Write it as 2025-03-01.')
        return dates.period_of(limit, day_first)
    return readings.pop()
