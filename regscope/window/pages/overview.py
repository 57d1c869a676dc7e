"""The answer, the findings, a few large figures, the table of metrics and three plots."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.sparse import is_sparse
from regscope.analysis.weak_spots.spots import WEAK_SPOTS
from regscope.chapters.blocks import Cell
from regscope.chapters.key_figures import MOST_FIGURES, key_figures, outlier_effect
from regscope.chapters.main_figures import BINNED, main_figure, rows_or_bins
from regscope.figures import placement, scatters
from regscope.qt.literal import OneLine, explain
from regscope.study.result import Result
from regscope.window.pages.headline import FINDINGS_AT_FIRST, Findings, HeadlineCard
from regscope.window.pages.metric_card import MetricsCard
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, named_columns
from regscope.window.widgets.layouts import STRETCH, column, frame, row
from regscope.window.widgets.plot import Plot

HISTOGRAM, QUANTILES = "\0histogram", "\0quantiles"
SHORT_PAGE = 480
LEAST_PLOT_HEIGHT, TALLEST_PLOT = 150, 1.15  # the latter as a share of its width
MS_TO_LAY_OUT = 60


def place_options(result: Result, *special: str) -> list[tuple[str, str]]:
    """What a horizontal axis may show."""
    dataset = result.dataset
    columns = [column.name for column in dataset.columns if column.kind != "text"]
    columns = list(dict.fromkeys(filter(None, [*columns, dataset.roles.order])))
    if placement.PREDICTED in special:  # the residuals, which need no line through them
        columns = dataset.choosable_columns()
    return [*((placement.PLACE_NAMES[place], place) for place in special), *named_columns(columns)]


def keep_choice(picker: Picker, options: list[tuple[str, str]], default: str, keep: bool) -> str:
    choice: str = picker.value if keep and picker.value in dict(options).values() else default
    picker.fill(options, choice)
    return choice


class KeyFigure(QFrame):
    """A click has it explained, as one on the table does."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._session, self._key = session, ""
        self.name, self.value = OneLine("muted"), OneLine("figure")
        layout = row(self.name, self.value, STRETCH, spacing=10)
        layout.setContentsMargins(14, 5, 8, 5)
        self.setLayout(layout)

    def show_figure(self, name: str, cell: Cell) -> None:
        self._key = cell.metric.key if cell.metric else ""
        for part, text in ((self.name, name), (self.value, cell.text)):
            part.setText(text)
            explain(part, cell.note or (cell.metric.title if cell.metric else ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.metric_wanted.emit(self._key)


class OverviewPage(Page):
    waits = False
    later = (WEAK_SPOTS, SCENARIOS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self.findings = HeadlineCard(session), Findings(session)
        self._is_short = False
        self.figures = [KeyFigure(session) for _ in range(MOST_FIGURES)]
        self._figure_row = frame(row(*((figure, 1) for figure in self.figures)))
        self.table = MetricsCard(session)
        self.plots = self.scatter, self.line, self.residuals = Plot(session), Plot(session), Plot(session)
        self.line_place = Picker("Axis of the prediction line", self.redraw, 13)
        self.residual_place = Picker("View of the residuals", self.redraw, 13)
        for plot, picker in ((self.line, self.line_place), (self.residuals, self.residual_place)):
            picker.setMinimumWidth(80)
            plot.header.addWidget(picker)
        self.scatter.canvas.setMinimumHeight(LEAST_PLOT_HEIGHT)
        self._plot_row = frame(row(*((plot, 1) for plot in self.plots)))
        layout = column(self.headline, self.findings, self._figure_row, self.table, (self._plot_row, 1), spacing=6)
        layout.addStretch()
        self.lay_out(layout)

    def draw_later(self, result: Result) -> None:
        self.findings.show_result(result)
        self.table.show_outlier_effect(outlier_effect(result, self.session.focus))

    def _show_answer(self, result: Result) -> None:
        """What a short page gives more briefly."""
        self.headline.show_result(result, self.session.is_computing, with_figures=self._is_short)
        self.findings.show_result(result)
        self.table.show_result(result, self._is_short)

    def draw(self, result: Result) -> None:
        model, is_binned = self.session.focus, is_sparse(result.cohort.actuals)
        self._show_answer(result)
        figures = list(key_figures(result, model).items())
        for at, tile in enumerate(self.figures):
            tile.setVisible(at < len(figures))
            if at < len(figures):
                tile.show_figure(*figures[at])
        self.table.show_outlier_effect("")
        options = [("in bins", BINNED), *place_options(result, placement.BY_PREDICTION, placement.FILE_ORDER)]
        usual = BINNED if is_binned else placement.default_place(result.cohort)
        place = keep_choice(self.line_place, options, usual, self.has_same_rows)
        options = [
            (f"by {text}", value) for text, value in place_options(result, placement.PREDICTED, placement.FILE_ORDER)
        ]
        options[2:2] = [("in bins", BINNED), ("histogram", HISTOGRAM), ("Q-Q plot", QUANTILES)]
        view = keep_choice(
            self.residual_place, options, BINNED if is_binned else placement.PREDICTED, self.has_same_rows
        )
        special = {HISTOGRAM: scatters.error_histogram, QUANTILES: scatters.normal_quantiles}.get(view)
        self.plot(self.scatter, partial(main_figure, result, model))
        self.plot(self.line, partial(rows_or_bins, result, model, place, False))
        self.plot(
            self.residuals,
            partial(special, result, model) if special else partial(rows_or_bins, result, model, view, True),
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A short page, as with the row table open, keeps its plots in view."""
        super().resizeEvent(event)
        self.table.view.fit()
        self._plot_row.setMaximumHeight(round(self.width() / len(self.plots) * TALLEST_PLOT))
        if self._is_short != (self.height() < SHORT_PAGE):
            self._is_short = not self._is_short
            self._figure_row.setVisible(not self._is_short)
            self.findings.at_first = 1 if self._is_short else FINDINGS_AT_FIRST
            if (result := self.session.result) is not None and self._result is not None:
                self._show_answer(result)
            QTimer.singleShot(MS_TO_LAY_OUT, self, self._show_plots)

    def _show_plots(self) -> None:
        """Selected rows are ringed in the plots, so those come into view."""
        area = self.findChild(QScrollArea)
        if area is not None:
            bar, is_for_rows = area.verticalScrollBar(), self._is_short and self.session.selection is not None
            bar.setValue(bar.maximum() if is_for_rows and bar.maximum() > self.headline.height() // 2 else 0)
