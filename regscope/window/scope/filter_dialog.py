"""Building a condition from a column's values or range, with no syntax to learn."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QDate, Slot
from PySide6.QtWidgets import QDateEdit, QLineEdit, QSpinBox, QWidget

from regscope.base.errors import InputError
from regscope.base.formatting import counted
from regscope.data.build.dataset import Dataset
from regscope.data.selection.conditions import (
    BLANK,
    Among,
    Beyond,
    Condition,
    Latest,
    can_be_latest,
    parse_condition,
    spelled,
)
from regscope.data.tables.column_view import natural_key
from regscope.qt.literal import label
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickList, named
from regscope.window.widgets.layouts import STRETCH, check_box, column, form, frame, row
from regscope.window.widgets.prompts import Sheet

LANE, COUNT_LANE = "filter column", "filter count"
MOST_LISTED, FEW_NUMBERS = 200, 24
DATE_FORMAT = "yyyy-MM-dd"


@dataclass(frozen=True)
class Offer:
    """What a column offers to filter by: its labels, or else the ends of its range."""

    column: str
    kind: str
    labels: Sequence[str] = ()
    ends: Sequence[str] = ("", "")


def offer_of(dataset: Dataset, name: str) -> Offer:
    view, kind = dataset.view(name), dataset.column(name).kind
    if view.is_calendar_part:
        return Offer(name, kind, dataset.labels(name)[1])
    if kind == "text" or view.may_hold_categories(FEW_NUMBERS):
        labels = dataset.labels(name)[1]
        return Offer(name, kind, sorted(labels, key=natural_key) if len(labels) <= 20_000 else labels)
    values = view.clock() if kind == "date" else dataset.numbers(name)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return (
        Offer(name, kind, [""])
        if math.isnan(low)
        else Offer(name, kind, ends=spelled(np.array([low, high]), kind == "date"))
    )


class FilterDialog(Sheet):
    def __init__(self, parent: QWidget, session: Session, apply: Callable[[Sequence[Condition]], None]) -> None:
        super().__init__(parent, "Filter")
        assert session.result is not None
        self._session, self._dataset, self._apply = session, session.result.dataset, apply
        self._offer: Offer | None = None
        self._ticked: set[str] = set()
        self.column = Picker("Column", self._load, 24)
        self.search = QLineEdit(placeholderText="Find a value", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a value")
        self.search.textChanged.connect(self._list_labels)
        self.values = TickList("Values", 9)
        self.values.ticked.connect(self._tick)
        self.negated = check_box("All but these", lambda _: self._count())
        self._labels = frame(column(self.search, self.values, self.negated, spacing=6))
        self.numbers = (QLineEdit(), QLineEdit())
        self.dates = (QDateEdit(), QDateEdit())
        for number, day, name in zip(self.numbers, self.dates, ("From", "Up to"), strict=True):
            number.setAccessibleName(name)
            day.setAccessibleName(name)
            day.setCalendarPopup(True)
            day.setDisplayFormat(DATE_FORMAT)
            number.textEdited.connect(self._count)
            day.dateChanged.connect(self._count)
        self._ranges = {
            kind: frame(form({"From": ends[0], "Up to": ends[1]}))
            for kind, ends in (("number", self.numbers), ("date", self.dates))
        }
        self.last = QSpinBox()
        self.last.setAccessibleName("Or only the last")
        self.last.setSpecialValueText("–")
        self.last.setRange(0, 9_999)
        self.last.setToolTip("So many of the latest times that have actuals. It moves on when rows are added")
        self.last.valueChanged.connect(self._count)
        self._rolling = frame(form({"Or only the last": self.last}))
        self.kept = label(role="muted", wrap=True)
        self._parts = (self._labels, *self._ranges.values(), self._rolling)
        top = row(label("Keep the rows by", "title"), (self.column, 1))
        self.ok = self.lay_out(top, *self._parts, STRETCH, self.kept, accept="Apply")
        self.resize(420, 380)
        roles = self._dataset.roles
        spare = [name for name in self._dataset.spare_columns if name not in (roles.split, roles.target_column)]
        spare.sort(key=lambda name: self._dataset.views[name].field.is_id and name != roles.cluster)
        aside = set(self._dataset.spare_columns) - set(spare)
        first = [own for name in spare for own in (name, *self._dataset.calendar_columns(name))]
        names = [name for name in dict.fromkeys([*first, *self._dataset.choosable_columns()]) if name not in aside]
        self.column.fill(named(names), names[0])
        self._load(names[0])
        session.opened.connect(self.reject)

    def accept(self) -> None:
        if self.ok.isEnabled():
            self._apply(self._conditions())
            super().accept()

    def _load(self, name: str) -> None:
        self._offer, self._ticked = None, set()
        for part in self._parts:
            part.hide()
        self._say("Reading the column…")
        self.submit(self._session.worker, LANE, partial(offer_of, self._dataset, name), self._show_offer, self._refuse)

    def _show_offer(self, offer: Offer) -> None:
        self._labels.setVisible(bool(offer.labels))
        self._ranges.get(offer.kind, self._labels).setVisible(not offer.labels or offer.kind == "text")
        is_a_time = offer.kind == "date" or offer.column == self._dataset.roles.order
        is_a_time = is_a_time or self._dataset.view(offer.column).is_calendar_part
        self._rolling.setVisible(is_a_time and can_be_latest(self._dataset, offer.column))
        self.last.setValue(0)
        self.search.clear()
        self.search.setVisible(len(offer.labels) > 9)
        for number, day, end in zip(self.numbers, self.dates, offer.ends, strict=True):
            number.clear()
            number.setPlaceholderText(end)
            day.setDate(QDate.fromString(end[:10], DATE_FORMAT))
        self._offer = offer
        self._list_labels()
        self._count()

    @Slot()
    def _list_labels(self) -> None:
        wanted = self.search.text().strip().lower()
        labels = [name or BLANK for name in (self._offer.labels if self._offer else ()) if wanted in name.lower()]
        self.values.fill(labels[:MOST_LISTED], self._ticked)

    def _tick(self, ticked: Sequence[str]) -> None:
        self._ticked = (self._ticked - set(self.values.names)) | set(ticked)
        self._count()

    def _conditions(self) -> list[Condition]:
        offer = self._offer
        if offer is None:
            return []
        if self.last.value():
            return [Latest(offer.column, self.last.value())]
        if offer.labels:
            chosen = tuple(name for name in offer.labels if (name or BLANK) in self._ticked)
            return [Among(offer.column, chosen, self.negated.isChecked())] if chosen else []
        if offer.kind == "date":
            # An end that is left where the data ends sets no limit, so that next month's file is not cut off there.
            days = [day.date().toString(DATE_FORMAT) for day in self.dates]
            limits = ["" if day == end[:10] else day for day, end in zip(days, offer.ends, strict=True)]
        else:
            limits = [number.text().strip() for number in self.numbers]
        pairs = zip((">=", "<="), limits, strict=True)
        return [Beyond(offer.column, relation, limit, offer.kind == "date") for relation, limit in pairs if limit]

    @Slot()
    def _count(self) -> None:
        if self._offer is None:
            return
        dataset, conditions = self._dataset, self._conditions()
        if not conditions:
            self._say("Tick the values to keep." if self._offer.labels else "Set either end. Both are included.")
            return

        def count() -> int:
            masks = [parse_condition(condition.text, dataset).mask(dataset) for condition in conditions]
            return int(np.logical_and.reduce(masks).sum())

        self.submit(self._session.worker, COUNT_LANE, count, self._show_count, self._refuse)

    def _show_count(self, count: int) -> None:
        self._say(f"This keeps {count:,} of {counted(len(self._dataset.rows), 'row')}.")
        self.ok.setEnabled(count > 0)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._say(error.message)

    def _say(self, text: str) -> None:
        self._session.worker.cancel(COUNT_LANE)
        self.kept.setText(text)
        self.ok.setEnabled(False)
