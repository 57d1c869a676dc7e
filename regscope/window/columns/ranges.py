"""Which columns hold each model's bounds, quantiles and standard deviation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame

from regscope.base.errors import InputError
from regscope.data.build.dataset import Dataset
from regscope.data.names import fold
from regscope.data.range_columns import RangeColumns
from regscope.qt.literal import label
from regscope.window.widgets.controls import NumberBox, Picker, named
from regscope.window.widgets.layouts import STRETCH, button, column, empty, frame, row, scrolling

# By the field of RangeColumns that holds them.
KINDS = {"bounds": "Bounds", "quantile_columns": "Quantile", "sd": "Standard deviation", "variance": "Variance"}


@dataclass(eq=False)
class Entry:
    model: str
    kind: str
    column: str = ""
    upper: str = ""
    percent: float = 0  # 0: not known

    def as_setting(self) -> tuple[Any, ...]:
        if not self.column or (self.kind == "bounds" and not self.upper):
            raise InputError(f"Choose a column in each line of {self.model}, or remove the line.")
        if self.kind == "bounds":
            return self.model, self.column, self.upper, self.percent or None
        if self.kind != "quantile_columns":
            return self.model, self.column
        if not self.percent:
            raise InputError(f"Give the level of the quantile {self.column}.")
        return self.model, self.column, round(self.percent / 100, 10)


def _entries(pairing: RangeColumns) -> Iterator[Entry]:
    yield from (Entry(model, "bounds", low, high, level or 0) for model, low, high, level in pairing.bounds)
    for model, name, level in pairing.quantile_columns:
        yield Entry(model, "quantile_columns", name, percent=round(100 * level, 8))
    yield from (Entry(model, "sd", name) for model, name in pairing.sd)
    yield from (Entry(model, "variance", name) for model, name in pairing.variance)


class EntryLine(QFrame):
    def __init__(self, entry: Entry, columns: Sequence[str], remove: Callable[[], None]) -> None:
        super().__init__()
        self._entry = entry
        self.kind = Picker("Kind", self._choose_kind, 16)
        self.kind.fill([(text, kind) for kind, text in KINDS.items()], entry.kind)
        self.column = Picker("Column", partial(setattr, entry, "column"), 16)
        self.upper = Picker("Upper bound", partial(setattr, entry, "upper"), 16)
        for picker, chosen in ((self.column, entry.column), (self.upper, entry.upper)):
            picker.fill([("Choose…", ""), *named(dict.fromkeys(filter(None, (*columns, chosen))))], chosen)
        self.level = NumberBox("Level", partial(setattr, entry, "percent"), 0, 100, 5.0)
        self.level.setSuffix("%")
        self.level.setSpecialValueText("Level?")
        self.level.show_value(entry.percent)
        self._to = label("to")
        self.remove = button("Remove", remove, "link")
        self.setLayout(row(self.kind, self.column, self._to, self.upper, self.level, STRETCH, self.remove))
        self._choose_kind(entry.kind)

    def _choose_kind(self, kind: str) -> None:
        self._entry.kind = kind
        self._to.setVisible(kind == "bounds")
        self.upper.setVisible(kind == "bounds")
        self.level.setVisible(kind in ("bounds", "quantile_columns"))


class RangesEditor(QFrame):
    """It follows the proposal until the user changes a line. `guess_again` drops all that was given."""

    def __init__(self, guess_again: Callable[[], None]) -> None:
        super().__init__()
        self._models: list[str] = []
        self._columns: list[str] = []
        self._entries: list[Entry] = []
        self._given = self._before = RangeColumns()
        self._shown: set[str] = set()
        self.model = Picker("Model", lambda _: self._show_model(), 24)
        self.lines: list[EntryLine] = []
        self._list = column(spacing=6)
        self._add_button, self._again = button("Add a line", self.add, "link"), button("Guess again", guess_again)
        lines = frame(column(self._list, row(self._add_button, STRETCH), STRETCH))
        explained = "The columns that say how sure a model is. Bounds at 80% should hold 80% of the actuals."
        heading = row(label("Model", "title"), self.model, STRETCH, self._again)
        self.setLayout(column(label(explained, wrap=True), heading, scrolling(lines), margin=6))

    def show_dataset(self, dataset: Dataset | None, given: RangeColumns) -> None:
        self._again.setVisible(given != RangeColumns())
        self._add_button.setEnabled(dataset is not None and bool(dataset.whole.models))
        if dataset is None or (dataset.pairing, given, list(dataset.whole.models)) == (
            self._before,
            self._given,
            self._models,
        ):
            return
        self._models, self._before, self._given = list(dataset.whole.models), dataset.pairing, given
        self._shown = set(map(fold, (*self._models, *(dataset.roles.predicted or ()))))
        self._entries = list(_entries(dataset.pairing))
        numbers = (field.name for field in dataset.catalog.fields if field.cells.kind == "number" and not field.is_id)
        self._columns = [name for name in numbers if name != dataset.roles.actual]
        self.model.fill(
            named(self._models),
            self.model.value if self.model.value in self._models else next(iter(self._models), None),
        )
        self._show_model()

    def chosen(self) -> RangeColumns:
        """Raises InputError for a line that is not complete."""
        given = self._given
        now = {kind: [entry.as_setting() for entry in self._entries if entry.kind == kind] for kind in KINDS}
        places = [
            (entry.model, entry.kind, entry.percent) if entry.kind in ("bounds", "quantile_columns") else (entry.model,)
            for entry in self._entries
        ]
        if twice := [place[0] for place in places if places.count(place) > 1]:
            raise InputError(f"{twice[0]} can have one line for each level, and one standard deviation or variance.")
        if all(set(now[kind]) == set(getattr(self._before, kind)) for kind in KINDS):
            return given
        # What is shown is now the whole pairing, so a removed guess stays away. Unticked models keep what they had.
        changes: dict[str, Any] = {
            kind: (*(own for own in getattr(given, kind) if fold(own[0]) not in self._shown), *now[kind])
            for kind in KINDS
        }
        return replace(given, **changes, level=None, guess_ranges=False)

    def add(self, column: str = "") -> None:
        """A line for the column, unless it has one."""
        if not self._models:
            return
        if known := [entry for entry in self._entries if column and column in (entry.column, entry.upper)]:
            self.model.fill(named(self._models), known[0].model)
        else:
            self._entries.append(Entry(self.model.value, "bounds", column))
        self._show_model()
        self.lines[-1].kind.setFocus()

    def _remove(self, entry: Entry) -> None:
        self._entries.remove(entry)
        self._show_model()

    def _show_model(self) -> None:
        empty(self._list)
        own = [entry for entry in self._entries if entry.model == self.model.value]
        self.lines = [EntryLine(entry, self._columns, partial(self._remove, entry)) for entry in own]
        for line in self.lines:
            self._list.addWidget(line)
        if not own:
            self._list.addWidget(label("This model has no ranges.", "small"))
