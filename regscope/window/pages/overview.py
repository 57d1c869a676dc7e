"""The answer, the metric table and the three plots."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.figures import placement, scatters
from regscope.study.result import Result
from regscope.window.pages.headline import FINDINGS_AT_FIRST, Findings, HeadlineCard
from regscope.window.pages.metric_card import MetricsCard
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.layouts import column, row
from regscope.window.widgets.plot import Plot

HISTOGRAM, QUANTILES = "\0histogram", "\0quantiles"
SHORT_PAGE = 520
LEAST_PLOT_HEIGHT = 150
MS_TO_LAY_OUT = 60


def place_options(result: Result, *special: str) -> list[tuple[str, str]]:
    """What a horizontal axis may show."""
    dataset = result.dataset
    columns = [found.name for found in dataset.columns if found.kind != "text"]
    columns = list(dict.fromkeys(filter(None, [*columns, dataset.roles.order])))
    if placement.PREDICTED in special:  # the residuals, which need no line through them
        columns = dataset.choosable_columns()
    return [*((placement.PLACE_NAMES[place], place) for place in special), *named(columns)]


def keep_choice(picker: Picker, options: list[tuple[str, str]], default: str, keep: bool) -> str:
    choice: str = picker.value if keep and picker.value in dict(options).values() else default
    picker.fill(options, choice)
    return choice


class OverviewPage(Page):
    waits = False
    later = (WEAK_SPOTS,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self.findings = HeadlineCard(session), Findings(session)
        self._is_short = False
        self.table = MetricsCard(session)
        self.plots = self.scatter, self.line, self.residuals = Plot(session), Plot(session), Plot(session)
        self.line_place = Picker("Axis of the prediction line", self.redraw, 13)
        self.residual_place = Picker("View of the residuals", self.redraw, 13)
        for plot, picker in ((self.line, self.line_place), (self.residuals, self.residual_place)):
            picker.setMinimumWidth(80)
            plot.header.addWidget(picker)
        self.scatter.canvas.setMinimumHeight(LEAST_PLOT_HEIGHT)
        self.lay_out(column(self.headline, self.findings, self.table, (row(*((plot, 1) for plot in self.plots)), 1)))

    def draw_later(self, result: Result) -> None:
        self.findings.show_result(result)

    def draw(self, result: Result) -> None:
        model = self.session.focus
        self.headline.show_result(result, self.session.is_computing)
        self.findings.show_result(result)
        self.table.show_result(result, self._is_short)
        options = place_options(result, placement.BY_PREDICTION, placement.FILE_ORDER)
        place = keep_choice(self.line_place, options, placement.default_place(result.cohort), self.has_same_rows)
        options = place_options(result, placement.PREDICTED, placement.FILE_ORDER)
        options = [
            *((f"by {text}", value) for text, value in options[:2]),
            ("histogram", HISTOGRAM),
            ("Q-Q plot", QUANTILES),
            *((f"by {text}", value) for text, value in options[2:]),
        ]
        view = keep_choice(self.residual_place, options, placement.PREDICTED, self.has_same_rows)
        special = {HISTOGRAM: scatters.error_histogram, QUANTILES: scatters.normal_quantiles}.get(view)
        self.plot(self.scatter, partial(scatters.actual_vs_predicted, result, model))
        self.plot(self.line, partial(scatters.prediction_line, result, model, place))
        self.plot(
            self.residuals,
            partial(special, result, model) if special else partial(scatters.residuals, result, model, view),
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A short page, as with the row table open, keeps its plots in view."""
        super().resizeEvent(event)
        self.table.view.fit()
        if self._is_short != (self.height() < SHORT_PAGE):
            self._is_short = not self._is_short
            self.findings.at_first = 1 if self._is_short else FINDINGS_AT_FIRST
            if (result := self.session.result) is not None:
                self.table.show_result(result, self._is_short)
                self.findings.show_result(result)
            QTimer.singleShot(MS_TO_LAY_OUT, self, self._show_plots)

    def _show_plots(self) -> None:
        area = self.findChild(QScrollArea)
        if area is not None:
            is_for_rows = self._is_short and self.session.selection is not None
            area.verticalScrollBar().setValue(area.verticalScrollBar().maximum() if is_for_rows else 0)
