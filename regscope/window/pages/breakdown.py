"""Where a model does well or badly: its weak spots, its course along each column, and one table by any column."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from regscope.analysis.binning import SERIES, series_conditions
from regscope.analysis.breakdown.segments import Breakdown
from regscope.analysis.breakdown.stages import AUTOMATIC, PROFILES, SEGMENTS
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.chapters.breakdown import breakdown_finding
from regscope.chapters.breakdown_table import across_table, breakdown_table, further_metrics
from regscope.chapters.decision import pair_of
from regscope.data.selection.conditions import Condition
from regscope.figures.segments import MOST_BARS, MOST_MODELS_PER_SEGMENT, profile_figure, segment_figure
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.pages.weak_spots import WeakSpotsSection
from regscope.window.scope.bar import look_closer
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickMenu, named_columns
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, button, column, frame, labelled, row
from regscope.window.widgets.plot import Plot

PIXELS_PER_BAR, MOST_PROFILES, PROFILES_ACROSS = 9, 6, 3
BIN_COUNTS = (3, 5, 10, 20, 50)


class BreakdownPage(Page):
    needs = (SEGMENTS, AUTOMATIC, WEAK_SPOTS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._breakdown: Breakdown | None = None
        self._marked: int | None = None
        self._metric_labels: Sequence[str] | None = None  # those that the user has ticked
        self.by = Picker(
            "Break down by", lambda name: session.edit(by=name, across=session.spec.across * bool(name)), 18
        )
        self.across = Picker("Across", self._choose_across, 14, "The columns of a two-way table")
        self.bins = Picker("Bins", lambda count: session.edit(bins=count), 9, "Of equal count, for numbers and dates")
        self.metrics = TickMenu("Metrics", self._choose_metrics)
        controls = row(*labelled(self.by, self.across, self.bins, self.metrics), STRETCH)
        controls.setContentsMargins(14, 6, 12, 6)
        self.spots = WeakSpotsSection(session, self.plot)
        self.profiles, grid = [Plot(session) for _ in range(MOST_PROFILES)], QGridLayout()
        for place, plot in enumerate(self.profiles):
            plot.canvas.setMinimumHeight(140)
            grid.addWidget(plot, *divmod(place, PROFILES_ACROSS))
        self._along = frame(column(grid))
        self.only = button("Only these", self._keep_selected)
        self.only.setToolTip("Narrow the whole review to the selected segment")
        self.only.hide()
        session.selection_changed.connect(self._follow_selection)
        self.finding = FindingCard(self.only)
        self.table = GridCard(session, most_lines=10, sortable=True)
        self.table.add_tools()
        self.bars, self.profile = Plot(session, captioned=True), Plot(session, captioned=True)
        self._segments = frame(column(self.finding, self.table, row((self.bars, 1), (self.profile, 1))))
        self._sections = column(frame(controls, "card"), self.spots, self._along, self._segments, STRETCH)
        self.lay_out(self._sections)

    def show_settings(self) -> None:
        result, spec = self.session.result, self.session.spec
        assert result is not None
        chosen = breakdown.column if (breakdown := result.get(SEGMENTS)) and spec.by == result.spec.by else spec.by
        automatic = result.get(AUTOMATIC)
        columns = [SERIES] * (len(result.dataset.roles.series or ()) > 1) + result.dataset.choosable_columns()
        ratio = [" / ".join(pair_of(result, self.session.focus))] if result.models[1:] else []
        names = named_columns(filter(None, dict.fromkeys([*columns, *result.models, *ratio, chosen, spec.across])))
        self.by.fill([(f"Automatic: {automatic.column}" if automatic else "Automatic", ""), *names], chosen)
        self.across.fill([("None", ""), *names], spec.across * bool(spec.by))
        counts = sorted({*BIN_COUNTS, spec.bins} - {0})
        self.bins.fill([("Automatic", 0), *((str(count), count) for count in counts)], spec.bins)

    def draw(self, result: Result) -> None:
        self._breakdown = breakdown = result[SEGMENTS] or result[AUTOMATIC]
        focus, is_asked = self.session.focus, bool(result.spec.by) or bool(breakdown and breakdown.is_by_cost)
        self._sections.insertWidget(1 if is_asked else 3, self._segments)
        self.spots.show_result(result)
        profiles = result[PROFILES][:MOST_PROFILES]
        for place, plot in enumerate(self.profiles):
            plot.setVisible(place < len(profiles))
        self.plot_all(
            self.profiles[: len(profiles)], lambda: [profile_figure(result, each, focus) for each in profiles], False
        )
        self._segments.setVisible(breakdown is not None)
        if breakdown is None:
            return
        wanted = [m.label for m in further_metrics(result)] if self._metric_labels is None else self._metric_labels
        metrics = [m for m in result.shown if m.label in wanted and m is not result.metric]
        is_two_way = breakdown.across is not None
        metrics = metrics[-1:] * (self._metric_labels is not None) if is_two_way else metrics
        self.metrics.fill([m.label for m in result.shown if m is not result.metric], [m.label for m in metrics])
        self.finding.say(result, *breakdown_finding(breakdown, focus))
        self.table.keeps_own_order = breakdown.segments.own_order is not None
        self.table.show_grid(
            across_table(breakdown, focus, next(iter(metrics), None), newest_first=True)
            if is_two_way
            else breakdown_table(breakdown, focus, metrics, is_narrow=breakdown.is_by_cost)
        )
        thickness = max(18, PIXELS_PER_BAR * min(len(result.models), MOST_MODELS_PER_SEGMENT))
        bars = 0 if self.table.keeps_own_order else min(len(breakdown.segments.labels), MOST_BARS)
        self.bars.canvas.setMinimumHeight(max(170, 40 + bars * thickness))
        self.profile.setVisible(bool(result.spec.by) and not breakdown.is_by_cost)
        self.plot(self.profile, partial(profile_figure, result, breakdown.segments, focus), False)
        self._plot_segments(result)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_selection()

    def _forget(self) -> None:
        self._breakdown = self._marked = None
        self.spots.show_result(None)
        super()._forget()

    def _choose_across(self, name: str) -> None:
        self.session.edit(by=self.session.spec.by or (self._breakdown.column if self._breakdown else name), across=name)

    def _choose_metrics(self, labels: Sequence[str]) -> None:
        """A two-way table has room for one."""
        is_two_way = self._breakdown is not None and self._breakdown.across is not None
        self._metric_labels = [each for each in labels if not (is_two_way and each in self.metrics.values)]
        self.redraw()

    def _plot_segments(self, result: Result) -> None:
        self._marked = self._selected()
        self.only.setVisible(bool(self._conditions()))
        self.plot(self.bars, partial(segment_figure, result, self._breakdown, self.session.focus, self._marked), False)

    def _selected(self) -> int | None:
        """The segment whose rows are the selection."""
        rows = self.session.selection
        if self._breakdown is None or rows is None:
            return None
        groups = self._breakdown.segments.tally.groups
        places = groups.of_row[groups.actuals.positions(rows)]
        is_whole = len(places) == len(rows) == groups.counts[places[0]] if len(places) else False
        return int(places[0]) if is_whole and (places == places[0]).all() else None

    def _conditions(self) -> list[Condition]:
        if self._breakdown is None or self._marked is None:
            return []
        segments = self._breakdown.segments
        if segments.division.is_worked_out and segments.own_order is None and self._result is not None:
            return series_conditions(self._result.cohort, int(np.argmax(segments.tally.groups.of_row == self._marked)))
        return segments.division.conditions(int(segments.tally.groups.codes[self._marked]))

    @Slot()
    def _follow_selection(self) -> None:
        shown, latest = self._result, self.session.result
        is_current = shown is not None and latest is not None and shown.scoring is latest.scoring
        if shown is not None and is_current and self.isVisible() and self._selected() != self._marked:
            self._plot_segments(shown)

    def _keep_selected(self) -> None:
        conditions = self._conditions()
        self.session.select(None)
        look_closer(self.session, conditions)
