"""A column seen through the observations: one value for each, wherever in its table that value stands."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from regscope.base.arrays import Bools, Floats, Ints, renumbered
from regscope.base.errors import InputError
from regscope.base.parallel import abandon_on_cancel
from regscope.base.progress import checkpoint
from regscope.data.names import fold
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field, PartField
from regscope.data.tables.keys import dense
from regscope.data.values import arrow, dates
from regscope.data.values.arrow import Strings
from regscope.data.values.calendar import CalendarPart, telling_parts

Picks = Ints | slice  # a slice spares a clean file every copy; -1 says that the table has no such row

_MOST_SORTED_BY_EYE = 20_000
_PROBED_DATES = 2_000


def as_picks(positions: Ints) -> Picks:
    """Ascending positions, as a slice if they leave no gap."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def select(picks: Picks, chosen: Picks) -> Picks:
    if not isinstance(picks, slice):
        return picks[chosen]
    if isinstance(chosen, slice):
        return slice(picks.start + chosen.start, picks.start + chosen.stop)
    return chosen + picks.start if picks.start else chosen


@dataclass(frozen=True, eq=False)
class ColumnView:
    field: Field
    picks: Picks

    def positions(self, observations: Ints) -> Ints:
        return observations + self.picks.start if isinstance(self.picks, slice) else self.picks[observations]

    def take(self, values: Floats) -> Floats:
        taken = values[self.picks]
        if not isinstance(self.picks, slice):
            taken[self.picks < 0] = np.nan
        return taken

    def numbers(self) -> Floats:
        return self.take(self.field.numbers())

    def clock(self) -> Floats:
        """Dates in the file's own local time."""
        if self.field.cells.doubt:
            raise self.field.cells.doubt.question()
        return self.take(self.field.clock)

    @property
    def is_calendar_part(self) -> bool:
        """Then its labels come in the calendar's order."""
        return isinstance(self.field, PartField)

    def calendar_parts(self) -> list[CalendarPart]:
        """The parts worth offering. A few thousand rows decide, so that the column need not be parsed."""
        cells, picks = self.field.cells, self.picks
        if cells.kind != "date" or cells.doubt:
            return []
        count = picks.stop - picks.start if isinstance(picks, slice) else len(picks)
        probe = np.arange(min(count, _PROBED_DATES))
        if count > _PROBED_DATES:
            probe = np.append(np.random.default_rng(0).integers(count, size=_PROBED_DATES), [0, count - 1])
        texts = arrow.chained([arrow.from_texts(self.texts(probe))])
        return telling_parts(dates.parse_all(texts, cells.day_first, local=True))

    def texts(self, observations: Ints) -> list[str]:
        positions = self.positions(observations)
        texts = self.field.cells.texts_at(np.maximum(positions, 0))
        return [text if position >= 0 else "" for text, position in zip(texts, positions.tolist(), strict=True)]

    def labels(self) -> tuple[Ints, Strings]:
        """Dense codes, and the text of each."""
        categories = self.field.categories
        codes, distinct = categories.codes[self.picks], categories.labels
        checkpoint()
        codes, used = renumbered(codes, len(distinct))
        return codes, arrow.picked(distinct, used)

    def containing(self, text: str) -> Bools:
        def holds(strings: Strings) -> Bools:
            return arrow.to_bools(pc.match_substring(strings, text, ignore_case=True))

        return np.append(arrow.each(self.field.cells.text(), holds), False)[self.picks]

    def may_hold_categories(self, most: int) -> bool:
        """A cheap look that spares a large file the coding of its ids and measurements: do a few values recur?"""
        cells = self.field.cells
        if cells.kind == "date" or (cells.kind == "text" and cells.settled is None and not cells.has_text):
            return False
        probe = np.unique(np.random.default_rng(0).integers(cells.count, size=min(4 * cells.count, 2_000)))
        if cells.kind == "text":
            distinct = len(set(cells.texts_at(probe)))
        else:
            values = cells.values()[probe]
            values = values[np.isfinite(values)]
            distinct = len(np.unique(values)) if (values == np.floor(values)).all() else len(probe)
        return 0 < distinct <= most and distinct < len(probe)

    def ranks(self) -> Floats:
        """Each text's place in sorted order, "week 9" before "week 10"; NaN for a blank."""
        if isinstance(self.field, PartField):
            return self.take(self.field.steps)
        codes, distinct = self.labels()
        if len(distinct) <= _MOST_SORTED_BY_EYE:
            keys = list(map(natural_key, distinct.to_pylist()))
            order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
        else:
            order = arrow.to_ints(abandon_on_cancel(lambda: pc.sort_indices(pc.utf8_lower(distinct))))
        ranks = np.empty(len(distinct))
        ranks[order] = np.arange(len(distinct))
        return np.where(arrow.filled(distinct), ranks, np.nan)[codes]

    def order(self) -> Ints | None:
        """The stable sort, with gaps last. None if it depends on whether the day or the month is first."""
        cells = self.field.cells
        if cells.kind == "date" and cells.doubt:
            text = cells.text()
            readings = (self.take(dates.parse_all(text, day_first)) for day_first in (True, False))
            first, second = (_sort(values) for values in readings)
            return first if np.array_equal(first, second) else None
        return _sort(self.ranks() if cells.kind == "text" else self.numbers())

    def clusters(self) -> Ints:
        """Dense codes. A row with no label is a cluster of its own."""
        cells = self.field.cells
        if cells.kind == "number" and not cells.has_text and not len(cells.loose):
            values = self.take(cells.values())
            if (np.abs(values) < 2**53).all():
                return dense(values)[0]
        codes, distinct = self.labels()
        named = arrow.filled(distinct)
        if named.all():
            return codes
        return dense(np.where(named[codes], codes, -1 - np.arange(len(codes), dtype=np.int32)))[0]


def find_view(views: Mapping[str, ColumnView], catalog: Catalog, name: str) -> str:
    """The name under which `views` has that column, or that model of a long layout. See also `view_called`."""
    if name in views:
        return name
    if len(alike := [known for known in views if fold(known) == fold(name)]) == 1:
        return alike[0]
    field = catalog.find(name)
    if any(source.name not in views for source in field.sources):
        raise InputError(
            f"{field.name} differs between the models' rows in {field.table.source.name}, so it describes a model and "
            "not an observation. Choose a column that is the same for every model."
        )
    return field.name


def view_called(views: Mapping[str, ColumnView], catalog: Catalog, name: str) -> ColumnView:
    """A column that is worked out is not among the `views`. It is seen through the rows of what it is made of."""
    if (name := find_view(views, catalog, name)) in views:
        return views[name]
    field = catalog.find(name)
    return ColumnView(field, views[field.sources[0].name].picks)


def natural_key(text: str) -> list[str | int]:
    text = text.strip().casefold()
    if text in dates.MONTHS:
        return ["", dates.MONTHS[text]]
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d{1,30})", text))]


def _sort(values: Floats) -> Ints:
    if (values[1:] >= values[:-1]).all():
        return np.arange(len(values), dtype=np.int32)
    return abandon_on_cancel(lambda: np.argsort(values, kind="stable").astype(np.int32))
