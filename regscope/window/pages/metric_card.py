"""The Overview's table of metrics, and the choice of which are shown."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from regscope.base.formatting import counted
from regscope.chapters.headline import scope
from regscope.chapters.summary import metric_table, undefined_everywhere
from regscope.metrics.families.agreement import ADJUSTED_R2
from regscope.qt.literal import explain
from regscope.study.result import Result
from regscope.window.pages.metrics import show_metric
from regscope.window.state.session import Session
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, empty, row

MOST_LINES, MOST_LINES_WHEN_SHORT = 5, 3


class MetricsCard(GridCard):
    def __init__(self, session: Session) -> None:
        super().__init__(session, titled=False)
        self._has_all_intervals = False
        self.view.chosen.connect(self._explain)
        explain(self.view, "Small print is a 95% interval, and ★ marks the best. Click a number to have it worked out.")
        self._absent = row(spacing=8)
        self.what_if = button("", lambda: session.page_wanted.emit("What if"), "link")
        explain(self.what_if, "How far the metrics would move if some actuals were outliers. Click to try it.")
        more = button("More metrics    ", lambda: None, "link")
        self.menu = QMenu(more)
        self.menu.aboutToShow.connect(self._list_metrics)
        more.setMenu(self.menu)
        self.footer.insertStretch(1)
        self.footer.setStretch(0, 100)
        self.footer.setSpacing(18)
        self.footer.addLayout(self._absent)
        for link in (self.what_if, more):
            self.footer.addWidget(link)

    def show_result(self, result: Result, is_short: bool = False) -> None:
        """Intervals other than the main metric's are in the tooltips, unless they are asked for."""
        grid, scored = metric_table(result), scope(result, named=False)
        rows = [
            [
                cell if cell.metric is result.metric or self._has_all_intervals else replace(cell, detail="")
                for cell in line
            ]
            for line in grid.rows
        ]
        is_plain = scored == f"Scored on {counted(len(result.dataset.whole.rows), 'row')}"  # as the Data panel says
        self.view.most_lines = MOST_LINES_WHEN_SHORT if is_short else MOST_LINES
        self.view.marked_model = self._session.focus if len(result.models) > 1 else ""
        self.show_grid(replace(grid, rows=rows, caption="" if is_plain else f"{scored}."))
        empty(self._absent)
        absent = [metric for metric in undefined_everywhere(result) if metric is not ADJUSTED_R2][:2]
        for metric in absent:
            link = button(f"No {metric.label}", partial(self._session.metric_wanted.emit, metric.key), "link")
            explain(link, f"{metric.label} is undefined: {result.scores[result.leader][metric.key].reason}.")
            self._absent.addWidget(link)

    def show_outlier_effect(self, text: str) -> None:
        self.what_if.setText(text)
        self.what_if.setVisible(bool(text))

    @Slot(int, int)
    def _explain(self, line: int, at: int) -> None:
        cells = self.view.grid.rows[line]
        if cells[0].model and cells[0].model != self._session.focus:
            self._session.set_focus(cells[0].model)
            self.view.setCurrentIndex(self.view.cells.index(line, at))
        if (metric := cells[at].metric) is not None and cells[0].model:
            self._session.metric_wanted.emit(metric.key)
        elif cells[at].passes is not None:
            self._session.page_wanted.emit("Compare")

    @Slot()
    def _list_metrics(self) -> None:
        result = self._session.result
        assert result is not None
        self.menu.clear()
        intervals = self.menu.addAction("Intervals for every metric", self._toggle_intervals)
        intervals.setCheckable(True)
        intervals.setChecked(self._has_all_intervals)
        self.menu.addSeparator()
        for metric in sorted(result.offered.values(), key=lambda metric: metric.tier != "default"):
            if metric.tier in ("default", "extra") or metric in result.shown:
                action = self.menu.addAction(metric.title)
                action.setCheckable(True)
                action.setChecked(metric in result.shown)
                action.setEnabled(metric is not result.metric)
                action.toggled.connect(partial(show_metric, self._session, metric.key))
        self.menu.addSeparator()
        self.menu.addAction("All Metrics…", partial(self._session.metric_wanted.emit, result.metric.key))

    def _toggle_intervals(self) -> None:
        self._has_all_intervals = not self._has_all_intervals
        assert self._session.result is not None
        self.show_result(self._session.result)
