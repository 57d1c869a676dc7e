"""Dividing the scored rows by a column: into its categories, or into bins of equal count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.base.arrays import Floats, Ints
from regscope.base.formatting import brief
from regscope.base.lazy import lazy
from regscope.base.parallel import spans
from regscope.base.progress import checkpoint
from regscope.data.build.dataset import Dataset
from regscope.data.selection.conditions import BLANK, Among, Beyond, Condition, spelled

BINS = 5
# A numeric column with this few values, or with this few whole numbers that repeat, holds categories.
FEW_VALUES, FEW_CODES = 10, 60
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

    def label(self, code: int) -> str:
        blank = BLANK
        while not self.labels[code] and blank in self.labels:
            blank = f"({blank})"
        return self.labels[code] or blank

    @lazy
    def present(self) -> list[int]:
        """The codes that occur."""
        return [int(code) for code in np.flatnonzero(np.bincount(self.codes))]

    def own_order(self, dataset: Dataset) -> list[int] | None:
        """The codes that occur in the order of their values, with gaps last. None where the values have no order."""
        if self.starts or dataset.view(self.column).is_calendar_part:
            return self.present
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
        """The filter that keeps just these rows."""
        if code >= len(self.starts):
            return [Among(self.column, (self.labels[code],))]
        limits = zip((">=", "<"), self.starts[code : code + 2], strict=False)
        return [Beyond(self.column, relation, limit, self.is_date) for relation, limit in limits]


def division_by(cohort: Cohort, name: str) -> Division:
    dataset = cohort.dataset
    column, kind = dataset.column(name).name, dataset.column(name).kind
    if kind != "text" and column != dataset.roles.cluster and not dataset.view(column).is_calendar_part:
        values = cohort.of_scored(dataset.view(column).clock() if kind == "date" else dataset.numbers(column))
        checkpoint()
        ascending = np.sort(values)
        ascending = ascending[: ascending.searchsorted(np.nan)]  # gaps sort last
        checkpoint()
        distinct = np.append(ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]])
        coded = len(distinct) <= min(FEW_CODES, len(ascending) / 2) and (distinct == distinct.round()).all()
        if len(distinct) > FEW_VALUES and (kind == "date" or not coded):
            return _bins(column, values, ascending, kind == "date")
    codes, labels = dataset.labels(column)
    return Division(column, cohort.of_scored(codes), labels)


def _names_things(dataset: Dataset, column: str) -> bool:
    """Whether a column's numbers are ids, which have no order to speak of."""
    if column == dataset.roles.order or STEP_WORDS.intersection(re.findall(r"[a-z]{3,}", column.casefold())):
        return False
    return column == dataset.roles.cluster or dataset.view(column).field.is_id


def _places(labels: Sequence[str]) -> list[tuple[float, ...]] | None:
    """A sort key for each label, where all are months, weekdays, seasons, or numbered steps and ranges."""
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


def _bins(column: str, values: Floats, ascending: Floats, dates: bool) -> Division:
    # Each bin ends on a value that occurs, so equal values stay together.
    tops = np.unique(ascending[-(-np.arange(1, BINS + 1) * len(ascending) // BINS) - 1])
    bottoms = ascending[np.append(0, np.searchsorted(ascending, tops[:-1], side="right"))]
    ends = np.column_stack([bottoms, tops]).ravel()
    for digits in range(3, 18):
        texts = spelled(ends, True) if dates else [brief(end, digits) for end in ends.tolist()]
        texts = [text[:10] for text in texts] if dates and digits == 3 else texts
        if all(top != bottom for top, bottom in list(pairwise(texts))[1::2]):
            break
    labels = [low if low == high else f"{low} to {high}" for low, high in zip(texts[::2], texts[1::2], strict=True)]
    # A gap sorts past every top, into the last segment.
    codes = np.concatenate([tops.searchsorted(values[span]).astype(np.int8) for span in spans(len(values))])
    return Division(column, codes, [*labels, ""], spelled(bottoms, dates), dates)
