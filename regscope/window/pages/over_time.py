"""Forecasts along their time: one series or the total, the error by period and by horizon, and totals."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QKeySequence, QShortcut

from regscope.analysis.forecasts.breakdown import BY_SERIES, COURSES
from regscope.analysis.forecasts.totals import TOTALS
from regscope.chapters.forecasts import drift_finding, shape, totals_table
from regscope.chapters.naive import naive_sentence, naive_table
from regscope.data.selection.conditions import Among
from regscope.figures.time import CUTS, Cut, horizon_figure, period_figure, time_figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.pages.series_list import SeriesList
from regscope.window.scope.bar import keep_only
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickMenu
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, column, row
from regscope.window.widgets.option_controls import OptionBox
from regscope.window.widgets.plot import Plot

STEPS = {"]": 1, "[": -1}


class OverTimePage(Page):
    needs = (BY_SERIES, COURSES, CUTS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cuts: dict[str, Cut] = {}
        self.season = OptionBox(session, "season")
        self.season.setToolTip("The steps in one season, such as 7 for days or 12 for months")
        self.finding = FindingCard(label("Season", "muted"), self.season)
        self.series = SeriesList()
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
        self.lay_out(column(self.finding, (top, 2), (courses, 1), self.naive, self.summed, self.totals))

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
        found, focus, totals = result[BY_SERIES], self.session.focus, result[TOTALS]
        if found is None:
            return
        verdict = naive_sentence(result, focus) or f"No naive forecast can be scored on {result.metric.name} here."
        self.finding.say(result, verdict, f"{drift_finding(result, focus)} {shape(result)}")
        self._cuts = {cut.label: cut for cut in result[CUTS]}
        kept = self.cut.value if self.cut.value in self._cuts else next(iter(self._cuts), "")
        self.cut.fill([(text, text) for text in self._cuts], kept)
        self.cut.setVisible(bool(self._cuts))
        self.series.show_series(found, self.has_same_rows)
        self._plot_series()
        self.plot(self.periods, partial(period_figure, result, focus))
        by_horizon = horizon_figure(result, focus)
        self.horizons.setVisible(by_horizon is not None)
        if by_horizon is not None:
            self.plot(self.horizons, lambda: by_horizon)
        self.naive.show_grid(naive_table(result))
        self.summed.say(result, totals.sentence if totals else "Does the leader hold for totals, as by store and week?")
        self.totals.show_grid(totals_table(result))

    @Slot()
    def _plot_series(self, *_: object) -> None:
        if (result := self._result) is not None:
            series, cut = self.series, self._cuts.get(self.cut.value)
            self.only.setVisible(series.code is not None and not series.isHidden())
            self.plot(
                self.chart, partial(time_figure, result, self.session.focus, series.code, series.name, cut), False
            )

    def _keep_series(self) -> None:
        result = self._result
        if result is not None and result.cohort.actuals.series is not None:
            dataset, actuals = result.dataset, result.cohort.actuals
            at = int(np.searchsorted(dataset.rows, actuals.rows[np.argmax(actuals.series == self.series.code)]))
            columns = {name: dataset.labels(name) for name in dataset.roles.series or ()}
            keep_only(self.session, [Among(name, (labels[codes[at]],)) for name, (codes, labels) in columns.items()])
