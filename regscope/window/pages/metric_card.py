"""The Overview's table of metrics: what each number means, and which are shown."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from regscope.chapters.headline import scope
from regscope.chapters.summary import metric_table, undefined_everywhere
from regscope.metrics.families.agreement import ADJUSTED_R2
from regscope.metrics.metric import Metric
from regscope.qt.literal import label, rich
from regscope.study.result import Result
from regscope.window.pages.guide import show_metric
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import button, check_box, empty, row
from regscope.window.widgets.prompts import Sheet

MOST_LINES_WITH_INTERVALS = 4
MOST_LINES, MOST_LINES_WHEN_SHORT = 6, 3
WIDTH_WITH_INTERVAL, USUAL_WIDTH = 105, 1_000
ASK_COUNT = "Set…"


class MetricsCard(GridCard):
    def __init__(self, session: Session) -> None:
        super().__init__(session, titled=False)
        self.view.chosen.connect(self._explain)
        self._absent = row(spacing=8)
        self._absent.setContentsMargins(0, 0, 18, 0)
        more = QPushButton("More metrics    ")
        more.setProperty("role", "link")
        self.menu = QMenu(more)
        self.menu.aboutToShow.connect(self._list_metrics)
        more.setMenu(self.menu)
        self.footer.addLayout(self._absent)
        self.footer.addWidget(more)

    def show_result(self, result: Result, is_short: bool) -> None:
        """On a short page the plots need the room, and the intervals move into the tooltips."""
        grid = metric_table(result)
        unknown = [name for name, sample in result.cohort.scored.items() if sample.predictors is None]
        rows = [
            [
                replace(cell, text=ASK_COUNT) if cell.metric is ADJUSTED_R2 and line[0].model in unknown else cell
                for cell in line
            ]
            for line in grid.rows
        ]
        intervals = len(rows) <= MOST_LINES_WITH_INTERVALS and not is_short
        intervals &= len(grid.header) * WIDTH_WITH_INTERVAL < max(self.width(), USUAL_WIDTH)
        hints = ["Ranges are 95% intervals."] if intervals else []
        if len(result.models) > 1:
            hints.append("★ marks the best.")
        caption = " ".join([f"{scope(result, named=False)}.", *hints, "Click a number to have it explained."])
        grid = replace(grid, rows=rows, caption=caption)
        self.view.most_lines = MOST_LINES_WHEN_SHORT if is_short else MOST_LINES
        self.view.marked_model = self._session.focus if len(result.models) > 1 else ""
        self.show_grid(grid, details=intervals)
        empty(self._absent)
        if absent := undefined_everywhere(result)[:3]:
            self._absent.addWidget(label("Undefined:", "small"))
        for metric in absent:
            why = f"{metric.label} is undefined: {result.scores[result.leader][metric.key].reason}."
            link = button(metric.label, partial(self._explain_absent, metric, why), "link")
            link.setToolTip(rich(why))
            self._absent.addWidget(link)

    def _explain_absent(self, metric: Metric, why: str) -> None:
        result, model = self._session.result, self._session.focus
        self.caption.setText(why)
        if metric is ADJUSTED_R2 and result is not None and result.cohort.scored[model].predictors is None:
            ask_predictors(self, self._session, model)

    @Slot(int, int)
    def _explain(self, line: int, at: int) -> None:
        cells = self.view.grid.rows[line]
        model, cell = cells[0].model, cells[at]
        if model and model != self._session.focus:
            self._session.set_focus(model)
            self.view.setCurrentIndex(self.view.cells.index(line, at))
        if cell.metric is not None and cell.note:
            undefined = f"{cell.metric.label} is undefined: {cell.note}."
            self.caption.setText(undefined if cell.value is None else f"{cell.metric.label} of {model}: {cell.note}")
        elif cell.note:
            self.caption.setText(f"{model}: {cell.note}.")
        if cell.text == ASK_COUNT:
            ask_predictors(self, self._session, model)

    @Slot()
    def _list_metrics(self) -> None:
        result = self._session.result
        assert result is not None
        self.menu.clear()
        for metric in sorted(result.offered.values(), key=lambda metric: metric.tier != "default"):
            action = self.menu.addAction(metric.title)
            action.setCheckable(True)
            action.setChecked(metric in result.shown)
            action.setEnabled(metric is not result.metric)
            action.toggled.connect(partial(show_metric, self._session, metric.key))


def ask_predictors(parent: QWidget, session: Session, model: str) -> None:
    assert session.result is not None
    sheet, count = Sheet(parent, "Adjusted R²"), NumberBox("Predictors", lambda _: None, 0, 1_000_000)
    count.show_value(1)
    for_all = check_box("The same for every model", lambda _: None)
    for_all.setChecked(True)
    asked = label(f"How many predictors does {model} use, not counting the intercept?", wrap=True)
    sheet.lay_out(asked, row(count, for_all, None), accept="Set")
    for_all.setVisible(len(session.result.models) > 1)

    def apply() -> None:
        count.interpretText()
        given = {**dict(session.spec.predictors), "" if for_all.isChecked() else model: int(count.value())}
        session.edit(predictors=tuple(given.items()))

    sheet.accepted.connect(apply)
    sheet.open()
    count.setFocus()
    count.selectAll()
