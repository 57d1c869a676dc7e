"""Forecasts along their time: one series or the total, the error by period and by horizon, and totals."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QKeySequence, QShortcut

from regscope.analysis.binning import series_conditions
from regscope.analysis.breakdown.courses import HORIZONS
from regscope.analysis.breakdown.stages import BY_SERIES
from regscope.analysis.forecasts.totals import TOTALS
from regscope.chapters.forecasts import drift_finding, series_figure, shape, totals_table
from regscope.chapters.naive import naive_sentence, naive_table
from regscope.figures.time import CUTS, Cut, horizon_figure, period_figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.pages.series_list import SeriesList
from regscope.window.scope.bar import look_closer
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickMenu
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, column, frame, row
from regscope.window.widgets.option_controls import OptionBox
from regscope.window.widgets.plot import Plot

STEPS = {"]": 1, "[": -1}


class OverTimePage(Page):
    needs = (BY_SERIES, CUTS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cuts: dict[str, Cut] = {}
        self.season = OptionBox(session, "season")
        self.season.setToolTip("The steps in one season, such as 7 for days or 12 for months")
        self.finding = FindingCard(label("Season", "muted"), self.season)
        self.series = SeriesList(session)
        self.series.setToolTip("Press ] for the next series and [ for the one before")
        self.series.chosen.connect(self._plot_series)
        for key, lines in STEPS.items():
            QShortcut(
                QKeySequence(key), self, partial(self.series.step, lines), context=Qt.ShortcutContext.WindowShortcut
            )
        self.chart, self.periods, self.horizons = Plot(session), Plot(session), Plot(session)
        self.cut = Picker("Forecasts drawn", self._plot_series, 15, "Forecasts overlap, so one set is drawn at a time")
        self.only = button("Only this series", self._keep_series, "link")
        for widget in (self.only, self.cut):
            self.chart.header.addWidget(widget)
        self.chart.canvas.setMinimumHeight(230)
        self.periods.canvas.setMinimumHeight(130)
        self.naive, self.totals = GridCard(session, most_lines=8), GridCard(session, most_lines=8)
        self.sum_to = TickMenu("Sum to", lambda names: session.edit(sum_to=tuple(names)), "Sum to…")
        self.summed = FindingCard(self.sum_to)
        top, courses = row(self.series, (self.chart, 1)), row((self.periods, 1), (self.horizons, 1))
        self._sums = frame(column(self.summed, self.totals))
        self._parts = column(self.finding, (top, 2), (courses, 1), self.naive, self._sums)
        self.lay_out(self._parts)

    @staticmethod
    def applies(result: Result) -> bool:
        return result.dataset.forecast is not None

    def show_settings(self) -> None:
        result = self.session.result
        assert result is not None
        dataset, roles = result.dataset, result.dataset.roles
        names = [name for name in dataset.spare_columns if dataset.column(name).kind == "text"]
        parts = [name for name in dataset.choosable_columns() if name.endswith(f"({roles.order})")]
        self.sum_to.fill([*(roles.series or ()), *names, roles.order or "", *parts], self.session.spec.sum_to)

    def draw(self, result: Result) -> None:
        focus, totals = self.session.focus, result[TOTALS]
        if result.dataset.forecast is None:
            return
        verdict = naive_sentence(result, focus) or f"No naive forecast can be scored on {result.metric.name} here."
        self.finding.say(result, verdict, f"{drift_finding(result, focus)} {shape(result)}")
        self._cuts = {cut.label: cut for cut in result[CUTS]}
        kept = self.cut.value if self.cut.value in self._cuts else next(iter(self._cuts), "")
        self.cut.fill([(text, text) for text in self._cuts], kept)
        self.cut.setVisible(bool(self._cuts))
        self.series.show_series(result[BY_SERIES], focus, self.has_same_rows)
        self.horizons.setVisible(len(result[HORIZONS]) > 1)
        self._plot_series()
        self.naive.show_grid(naive_table(result))
        self.summed.say(result, totals.sentence if totals else "Does the leader hold for totals, as by store and week?")
        self.totals.show_grid(totals_table(result))
        # Totals that were asked for come first, and the offer of them last.
        self._parts.removeWidget(self._sums)
        self._parts.insertWidget(1 if totals else -1, self._sums)

    @Slot()
    def _plot_series(self, *_: object) -> None:
        if (result := self._result) is None or (codes := result.cohort.actuals.series) is None:
            return
        position, focus = self.series.position, self.session.focus
        series = None if position is None else int(codes[position])
        self.only.setVisible(position is not None)
        self.plot(self.chart, partial(series_figure, result, focus, position, self._cuts.get(self.cut.value)), False)
        self.plot(self.periods, partial(period_figure, result, focus, series), False)
        self.plot(self.horizons, partial(horizon_figure, result, focus, series), False)

    def _keep_series(self) -> None:
        if self._result is not None and (position := self.series.position) is not None:
            look_closer(self.session, series_conditions(self._result.cohort, position))
