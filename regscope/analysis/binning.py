"""Dividing the scored rows by a column: into its categories, or into bins of equal count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from regscope.analysis.cohort import Cohort, model_called
from regscope.base.arrays import Floats, Ints, infinities_as_gaps
from regscope.base.errors import InputError
from regscope.base.formatting import brief
from regscope.base.lazy import lazy
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.data.build.dataset import Dataset
from regscope.data.names import fold
from regscope.data.selection.conditions import BLANK, Among, Beyond, Condition, spelled
from regscope.data.tables.fields import ClassField
from regscope.data.tables.keys import combined
from regscope.metrics.sample import inverse

BINS = 5
SERIES = "series"
# A numeric column with this few values, or with this few whole numbers that repeat, holds categories.
FEW_VALUES, FEW_CODES = 10, 60
MOST_ORDERED = 2_000
# Names that come in an order. Their first three letters or more stand for them too.
CALENDARS = (
    "january february march april may june july august september october november december",
    "monday tuesday wednesday thursday friday saturday sunday",
    "spring summer autumn fall winter",
)
# Words that make a number beside them a step in time or on a scale, where "store 9" or "fold 3" is only a name.
STEP_WORDS = {
    *("h", "hr", "hour", "d", "day", "w", "wk", "week", "mo", "month", "q", "qtr", "quarter", "y", "yr", "fy", "year"),
    *("t", "min", "minute", "horizon", "step", "lead", "lag", "period"),
    *("age", "level", "grade", "stage", "tier", "decile", "quartile", "quintile", "to", "under", "over"),
}
NUMBER = re.compile(r"((?:(?<![\w.])[-−])?\d+(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Division:
    column: str
    codes: Ints  # for each scored row
    labels: Sequence[str]  # a blank one for gaps
    starts: Sequence[str] = ()  # of each bin, as a condition writes it; empty for categories
    is_date: bool = False
    tops: Floats | None = None  # the largest value in each bin
    is_worked_out: bool = False  # no one column holds it, so no filter can name it

    def label(self, code: int) -> str:
        blank = BLANK
        while not self.labels[code] and blank in self.labels:
            blank = f"({blank})"
        return self.labels[code] or blank

    @lazy
    def present(self) -> list[int]:
        """The codes that occur."""
        return list(np.flatnonzero(np.bincount(self.codes)).tolist())

    def own_order(self, dataset: Dataset) -> list[int] | None:
        """The codes that occur in the order of their values, with gaps last. None where the values have no order."""
        if self.starts or self.is_worked_out:
            return self.present if self.starts else None
        if dataset.view(self.column).is_calendar_part:
            return self.present
        if isinstance(dataset.view(self.column).field, ClassField):
            return sorted(self.present, key=self.labels.__getitem__)
        filled = [code for code in self.present if self.labels[code]]
        kind, keys = dataset.column(self.column).kind, None
        if kind == "text":
            keys = _places([self.labels[code] for code in filled])
        elif kind == "date" or not _names_things(dataset, self.column):
            values = np.empty(len(self.labels))
            values[dataset.labels(self.column)[0]] = dataset.sort_key(self.column)
            keys = [(value,) for value in values[filled].tolist()]
        if keys is None or len(filled) < 2:
            return None
        ordered = [code for _, code in sorted(zip(keys, filled, strict=True))]
        return ordered + [code for code in self.present if not self.labels[code]]

    def conditions(self, code: int) -> list[Condition]:
        """The filter that keeps just these rows. Empty where none can."""
        if self.is_worked_out:
            return []
        if code >= len(self.starts):
            return [Among(self.column, (self.labels[code],))]
        limits = zip((">=", "<"), self.starts[code : code + 2], strict=False)
        return [Beyond(self.column, relation, limit, self.is_date) for relation, limit in limits]

    def applied_to(self, cohort: Cohort) -> "Division":
        """The same bins or categories in other rows. Categories that only those have get further codes."""
        if self.tops is not None:
            return replace(self, codes=_bin_codes(_numbers(cohort, self.column), self.tops))
        theirs, codes = _categories(cohort, self.column), {label: code for code, label in enumerate(self.labels)}
        recoded = np.array([codes.setdefault(label, len(codes)) for label in theirs.labels])
        return replace(self, codes=recoded[theirs.codes], labels=list(codes))


def division_by(cohort: Cohort, name: str, bins: int = 0) -> Division:
    """Besides columns, `name` may be "series", a model for its predictions, or "a / b" for two models' ratio.

    With no number of `bins`, a forecast's periods stay apart if they are few.
    """
    dataset = cohort.dataset
    if _is_series(cohort, name):
        columns = dataset.roles.series or ()
        return _categories(cohort, columns[0] if len(columns) == 1 else SERIES)
    if is_worked_out := bool(_models_named(cohort, name)):
        column, kind = name.strip(), "number"
    else:
        column, kind = dataset.column(name).name, dataset.column(name).kind
        is_label = column in (dataset.roles.cluster, *(dataset.roles.series or ()))
        if kind == "text" or is_label or dataset.view(column).is_calendar_part:
            return _categories(cohort, column)
    values = _numbers(cohort, column)
    checkpoint()
    ascending = np.sort(values)
    ascending = ascending[: ascending.searchsorted(np.nan)]  # gaps sort last
    checkpoint()
    distinct = np.append(ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]])
    is_few = len(distinct) <= min(FEW_CODES, len(ascending) / 2) and not bins
    is_coded = len(distinct) <= FEW_VALUES or (is_few and kind != "date" and (distinct == distinct.round()).all())
    if not len(distinct) and is_worked_out:
        raise InputError(f"{column} has no value in any row.")
    if is_coded and not is_worked_out:
        return _categories(cohort, column)
    # Each bin ends on a value that occurs, so equal values stay together.
    tops = np.unique(ascending[-(-np.arange(1, (bins or BINS) + 1) * len(ascending) // (bins or BINS)) - 1])
    tops = distinct if is_few and dataset.forecast and column == dataset.roles.order else tops
    return replace(_bins(column, values, ascending, tops, kind == "date"), is_worked_out=is_worked_out)


def series_conditions(cohort: Cohort, position: int) -> list[Condition]:
    """The filter that keeps the series of one scored row."""
    dataset = cohort.dataset
    observation = int(dataset.rows.searchsorted(cohort.actuals.rows[position]))
    columns = {name: dataset.labels(name) for name in dataset.roles.series or ()}
    return [Among(name, (labels[codes[observation]],)) for name, (codes, labels) in columns.items()]


def _is_series(cohort: Cohort, name: str) -> bool:
    dataset = cohort.dataset
    return fold(name) == SERIES and bool(dataset.roles.series) and dataset.catalog.find_or_none(name) is None


def _models_named(cohort: Cohort, name: str) -> list[str]:
    """The one or two models in a name that is no column's. Empty for any other name."""
    if name in cohort.dataset.views:
        return []
    parts = [[name], *([name[:at], name[at + 1 :]] for at, letter in enumerate(name) if letter == "/")]
    named = ([model_called(part, cohort.scored) or "" for part in option] for option in parts)
    return next(filter(all, named), [])


def _numbers(cohort: Cohort, name: str) -> Floats:
    """For each scored row, with NaN for a gap."""
    dataset, predictions = cohort.dataset, [cohort.scored[model].predicted for model in _models_named(cohort, name)]
    if predictions:
        with np.errstate(all="ignore"):
            return infinities_as_gaps(reduce(np.divide, predictions))
    is_date = dataset.column(name).kind == "date"
    return cohort.of_scored(dataset.view(name).clock() if is_date else dataset.numbers(name))


def _categories(cohort: Cohort, name: str) -> Division:
    dataset = cohort.dataset
    if not _is_series(cohort, name):
        codes, labels = dataset.labels(name)
        return Division(name, cohort.of_scored(codes), labels)
    codes = combined([cohort.of_scored(dataset.labels(column)[0]) for column in dataset.roles.series or ()])
    return Division(SERIES, codes, dataset.series_names(cohort.actuals.rows[inverse(codes)]), is_worked_out=True)


def _names_things(dataset: Dataset, column: str) -> bool:
    """Whether a column's numbers are ids, which have no order to speak of."""
    if column == dataset.roles.order or STEP_WORDS.intersection(re.findall(r"[a-z]{3,}", column.casefold())):
        return False
    return column in (dataset.roles.cluster, *(dataset.roles.series or ())) or dataset.view(column).field.is_id


def _places(labels: Sequence[str]) -> list[tuple[float, ...]] | None:
    """A sort key for each label, where all are months, weekdays, seasons, or numbered steps and ranges."""
    if len(labels) > MOST_ORDERED:
        return None
    texts = [label.strip().casefold() for label in labels]
    for names in map(str.split, CALENDARS):
        keys = [key for text in texts if (key := _calendar_place(text, names)) is not None]
        if len(keys) == len(texts):
            return keys
    words = {word.removesuffix("s") for text in texts for word in re.findall(r"[^\W\d_]+", text)}
    numbers = [[float(number.replace("−", "-")) for number in NUMBER.findall(_ungrouped(text))] for text in texts]
    if not (words <= STEP_WORDS and all(numbers)):
        return None
    keys = []
    for text, own in zip(texts, numbers, strict=True):
        # In "Q1 2024" the year counts first, and "<18" comes before "18-25".
        year_last = len(own) == 2 and own[0] <= 53 and 1900 <= own[1] <= 2100
        first, *rest = own[::-1] if year_last else own
        keys.append((first, not text.startswith(("<", "≤", "under")), *rest))
    return keys


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)


def _calendar_place(text: str, names: Sequence[str]) -> tuple[float, ...] | None:
    """Of "tue", "march" or "mar 2024"."""
    if (match := re.fullmatch(r"([a-z]{3,})\.?(?:[ /-]*(\d{4}|\d{2}))?", text)) is None:
        return None
    return next(((int(match[2] or 0), at) for at, name in enumerate(names) if name.startswith(match[1])), None)


def _bins(column: str, values: Floats, ascending: Floats, tops: Floats, dates: bool) -> Division:
    bottoms = ascending[np.append(0, np.searchsorted(ascending, tops[:-1], side="right"))]
    ends = np.column_stack([bottoms, tops]).ravel()
    for digits in range(3, 18):
        texts = spelled(ends, True) if dates else [brief(end, digits) for end in ends.tolist()]
        texts = [text[:10] for text in texts] if dates and digits == 3 else texts
        if all(top != bottom for top, bottom in list(pairwise(texts))[1::2]):
            break
    labels = [low if low == high else f"{low} to {high}" for low, high in zip(texts[::2], texts[1::2], strict=True)]
    return Division(column, _bin_codes(values, tops), [*labels, ""], spelled(bottoms, dates), dates, tops)


def _bin_codes(values: Floats, tops: Floats) -> Ints:
    """The last bin is open above. A gap sorts past it, into a segment of its own."""
    tops = np.append(tops[:-1], np.inf)
    return np.concatenate([tops.searchsorted(values[span]).astype(np.int8) for span in spans(len(values))])
