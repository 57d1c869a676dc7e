"""The chips above every page: the part of the split, and each condition of the filter."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QSizePolicy

from regscope.analysis.breakdown.courses import HORIZONS
from regscope.analysis.breakdown.prices import PRICE
from regscope.base.formatting import shortened
from regscope.chapters.headline import share_of_rows
from regscope.data.build.dataset import Dataset
from regscope.data.build.series import HORIZON
from regscope.data.selection.conditions import Among, Condition
from regscope.data.source import ALL_PARTS
from regscope.qt.literal import explain, label
from regscope.study.result import Result
from regscope.window.scope.filter_dialog import FilterDialog
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker
from regscope.window.widgets.layouts import STRETCH, button, empty, row

LONGEST_CHIP = 60


def keep_only(session: Session, conditions: Sequence[Condition]) -> None:
    """Add these to the filter, as one step of undo."""
    session.edit(scope={"where": tuple(dict.fromkeys((*session.spec.scope.where, *(c.text for c in conditions))))})


def look_closer(session: Session, conditions: Sequence[Condition]) -> None:
    """The model on show stays so, though another may lead on these rows."""
    session.set_focus(session.focus)
    keep_only(session, conditions)


def can_be_filtered(dataset: Dataset) -> bool:
    """A file of an id, an actual and predictions has nothing to choose rows by."""
    return any(not dataset.views[name].field.is_id or name == dataset.roles.cluster for name in dataset.spare_columns)


def _horizon_column(dataset: Dataset) -> str:
    return dataset.roles.horizon or HORIZON


class ScopeBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.part = Picker(
            "Part scored", lambda part: session.edit(scope={"part": part}), 16, "The rows that are scored"
        )
        self.part.setProperty("role", "chip")
        self.horizon = Picker("Horizon", self._keep_horizon, 13, "How far ahead the scored forecasts were made")
        self.unit = Picker(
            "Unit",
            lambda weight: session.edit(roles={"weight": weight}),
            14,
            "Weighted by price, WAPE, accuracy and bias are those in money",
        )
        for picker in (self.horizon, self.unit):
            picker.setProperty("role", "chip")
        self._chips = row(spacing=6)
        self.count = label(role="muted")
        self.setLayout(row(self.part, self.horizon, self.unit, self._chips, STRETCH, self.count, spacing=6))
        self.setContentsMargins(0, 6, 0, 0)
        session.changed.connect(self._refresh)
        self._refresh()

    def add_filter(self) -> None:
        FilterDialog(self, self._session, partial(keep_only, self._session)).open()

    @Slot()
    def _refresh(self) -> None:
        result = self._session.result
        if result is None or (extent := result.dataset.extent) is None:
            return
        dataset, split = result.dataset, result.dataset.roles.split
        self.part.setVisible(bool(split))
        parts = [*((f"{split}: {part}", part) for part in extent.parts), (f"{split}: all together", ALL_PARTS)]
        self.part.fill(parts, extent.scope.part)
        self._show_forecast_choices(result)
        if (chips := list(zip(extent.conditions, result.spec.scope.where, strict=True))) != self._shown:
            self._shown = chips
            empty(self._chips)
            for words, text in chips:
                chip = button(f"{shortened(words, LONGEST_CHIP)}  ×", partial(self._remove, text), "chip")
                explain(chip, f"{words}. Click to take this out of the filter.")
                chip.setAccessibleName(f"Remove the filter {words}")
                # Many chips are cut short rather than widen the window.
                chip.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
                chip.setMinimumWidth(50)
                self._chips.addWidget(chip)
        narrowed = len(dataset.rows) < len(dataset.whole.rows)
        self.count.setText(share_of_rows(result) if narrowed else "")
        self.setVisible(bool(chips) or not all(picker.isHidden() for picker in (self.part, self.horizon, self.unit)))

    def _show_forecast_choices(self, result: Result) -> None:
        dataset, horizons, price = result.dataset, result.get(HORIZONS) or (), result.get(PRICE)
        self.horizon.setVisible(len(horizons) > 1 and _horizon_column(dataset) in dataset.views)
        self.horizon.fill([("All horizons", None), *((f"{ahead:g} ahead", ahead) for ahead in horizons)], None)
        self.unit.setVisible(bool(price) and dataset.roles.weight in ("", price))
        self.unit.fill([("In units", ""), ("Weighted by price", price)], dataset.roles.weight)

    def _keep_horizon(self, ahead: float | None) -> None:
        result = self._session.result
        if (
            result is not None
            and ahead is not None
            and (timeline := result.dataset.forecast)
            and timeline.ahead is not None
        ):
            column = _horizon_column(result.dataset)
            codes, labels = result.dataset.labels(column)
            keep_only(
                self._session,
                [
                    Among(
                        column,
                        tuple(
                            labels[code] for code in np.unique(codes[result.dataset.of_whole(timeline.ahead) == ahead])
                        ),
                    )
                ],
            )

    def _remove(self, text: str) -> None:
        self._session.edit(scope={"where": tuple(other for other in self._session.spec.scope.where if other != text)})
