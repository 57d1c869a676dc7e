"""Where a model does well or badly."""

from functools import partial

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent

from regscope.analysis.segments import SEGMENTS, SUGGESTED_SEGMENTS, Segment, Segments
from regscope.chapters.segments import segment_finding, segment_table
from regscope.figures.segments import MOST_BARS, MOST_MODELS_PER_SEGMENT, segment_figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.scope.bar import keep_only
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, column
from regscope.window.widgets.plot import Plot

PIXELS_PER_BAR = 9
INVITATION = (
    "Does the model do worse in some part of the data?",
    "Text is split into its categories, and numbers and dates into five bins of equal count.",
)


class SegmentsPage(Page):
    needs = (SEGMENTS, SUGGESTED_SEGMENTS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._found: Segments | None = None
        self._marked: Segment | None = None
        self.by = Picker("Split by", lambda name: session.edit(by=name), 20)
        self.only = button("Only these", self._keep_selected)
        self.only.setToolTip("Narrow the whole review to the selected segment")
        self.only.hide()
        session.selection_changed.connect(self._follow_selection)
        top = FindingCard(self.only, label("Split by", "muted"), self.by)
        self.finding, self.detail = top.answer, top.support
        self.bars = Plot(session, captioned=True)
        self.table = GridCard(session, most_lines=8, titled=False, sortable=True)
        self.lay_out(column(top, (self.bars, 1), self.table))

    def show_settings(self) -> None:
        result, by = self.session.result, self.session.spec.by
        assert result is not None
        chosen = found.column if (found := result.get(SEGMENTS)) and by == result.spec.by else by
        suggested = result.get(SUGGESTED_SEGMENTS)
        automatic = f"Automatic: {suggested.column}" if suggested else "Automatic"
        self.by.fill([(automatic, ""), *named(result.dataset.choosable_columns(chosen))], chosen)

    def draw(self, result: Result) -> None:
        self._found = found = result[SEGMENTS] or result[SUGGESTED_SEGMENTS]
        focus, height = self.session.focus, 200
        answer, detail = INVITATION if found is None else segment_finding(result, found, focus)
        if found is not None:
            hint = f"Click a {'point' if found.is_ordered else 'bar'} to select its rows."
            detail = " ".join([detail, *(finding.text for finding in found.findings), hint]).strip()
            self.table.keeps_own_order = found.is_ordered
            if not found.is_ordered:
                thickness = max(18, PIXELS_PER_BAR * min(len(result.models), MOST_MODELS_PER_SEGMENT))
                height = max(150, 40 + min(len(found.segments), MOST_BARS) * thickness)
        self.finding.setText(answer)
        self.detail.setText(detail)
        self.table.show_grid(None if found is None else segment_table(result, found, focus))
        self.bars.canvas.setMinimumHeight(height)
        self._plot_segments(result)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_selection()

    def _forget(self) -> None:
        self._found = self._marked = None
        super()._forget()

    def _plot_segments(self, result: Result) -> None:
        self._marked = self._selected()
        self.only.setVisible(self._marked is not None)
        self.plot(self.bars, partial(segment_figure, result, self._found, self.session.focus, self._marked))

    def _selected(self) -> Segment | None:
        rows = self.session.selection
        if self._found is None or rows is None:
            return None
        return next((s for s in self._found.segments if np.array_equal(s.rows, rows)), None)

    @Slot()
    def _follow_selection(self) -> None:
        shown, latest = self._result, self.session.result
        is_current = shown is not None and latest is not None and shown.scoring is latest.scoring
        if shown is not None and is_current and self.isVisible() and self._selected() is not self._marked:
            self._plot_segments(shown)

    def _keep_selected(self) -> None:
        if (segment := self._selected()) is not None:
            self.session.select(None)
            keep_only(self.session, segment.conditions)
