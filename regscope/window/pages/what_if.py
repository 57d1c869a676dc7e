"""The three scenarios side by side, with live sliders."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSlider

from regscope.analysis.outliers.scenarios import SCENARIOS
from regscope.analysis.outliers.settings import DEFAULT_FACTOR
from regscope.analysis.outliers.sweeps import SWEEPS
from regscope.base.formatting import percent
from regscope.chapters.what_if import LESSON, scenario_table
from regscope.figures import scatters
from regscope.figures.summaries import sweep_figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox, Picker
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import column, row
from regscope.window.widgets.option_controls import OptionSwitch
from regscope.window.widgets.plot import Plot

TICKS_PER_UNIT, LEAST_PLOT_HEIGHT = 10, 220
EVERY = (1000, 500, 200, 100, 75, 50, 40, 30, 25, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3, 2)


class WhatIfControls(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self.kind = Picker("How actuals are moved", self._choose_kind, 15)
        self.size_slider = _slider("Size of the outliers", 10 * TICKS_PER_UNIT)
        self.amount = NumberBox("Size of the outliers", self._set_size, 0, 1e15, 0.5)
        self.share_slider = _slider("Share of rows moved", len(EVERY) - 1)
        self.share = label()
        self.share.setMinimumWidth(118)
        self.refit = OptionSwitch(session, "refit", "Fit again on the moved data")
        self.size_slider.valueChanged.connect(self._slide_size)
        self.share_slider.valueChanged.connect(lambda at: session.edit("share", what_if={"every": EVERY[at]}))
        for slider in (self.size_slider, self.share_slider):
            slider.sliderPressed.connect(session.end_gesture)
        parts = label("Size", "title"), (self.size_slider, 1), self.amount, self.kind, label("   Rows", "title")
        self.line = row(*parts, (self.share_slider, 1), self.share, self.refit)
        self.line.setContentsMargins(14, 6, 12, 6)
        self.setLayout(self.line)

    def show_settings(self) -> None:
        assert self._session.result is not None
        what_if = self._session.spec.what_if
        kind = "factor" if what_if.factor is not None else "shift" if what_if.shift is not None else "deviations"
        self.kind.fill(
            [("standard deviations", "deviations"), ("in its own unit", "shift"), ("times, as a factor", "factor")],
            kind,
        )
        size: float = getattr(what_if, kind)
        self.amount.show_value(size)
        units = size / self._deviation if kind == "shift" else size
        nearest = min(range(len(EVERY)), key=lambda at: abs(EVERY[at] - what_if.every))
        for slider, value in ((self.size_slider, round(min(units, 10) * TICKS_PER_UNIT)), (self.share_slider, nearest)):
            if not slider.isSliderDown():
                slider.blockSignals(True)
                slider.setValue(value)
                slider.blockSignals(False)
        self.share.setText(f"1 in {what_if.every:,} ({percent(1 / what_if.every)})")
        self.refit.setVisible(bool(self._session.result.cohort.lines))

    @property
    def _deviation(self) -> float:
        assert self._session.result is not None
        deviation = self._session.result.cohort.whole_actuals.deviation
        return deviation if 0 < deviation < 1e300 else 1.0

    def _choose_kind(self, kind: str) -> None:
        deviations = self._session.spec.what_if.deviations
        shift = float(f"{deviations * self._deviation:.3g}") if kind == "shift" else None
        self._session.edit(what_if={"shift": shift, "factor": DEFAULT_FACTOR if kind == "factor" else None})

    def _slide_size(self, ticks: int) -> None:
        units = ticks / TICKS_PER_UNIT
        self._set_size(float(f"{units * self._deviation:.3g}") if self.kind.value == "shift" else units)

    def _set_size(self, size: float) -> None:
        self._session.edit("size", what_if={self.kind.value: max(size, 1) if self.kind.value == "factor" else size})
        self.show_settings()


class WhatIfPage(Page):
    needs = (SCENARIOS,)
    later = (SWEEPS,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.controls = WhatIfControls(session)
        self.plots = [Plot(session) for _ in scatters.SCENARIO_NAMES]
        self.table = GridCard(session, most_lines=5, titled=False)
        self.by_size, self.by_share = Plot(session, captioned=True), Plot(session, captioned=True)
        self.down = OptionSwitch(session, "sweep_down", "Sweep negative outliers")
        self.by_share.header.addWidget(self.down)
        for plot in (*self.plots, self.by_size, self.by_share):
            plot.canvas.setMinimumHeight(LEAST_PLOT_HEIGHT)
        scenarios, sweeps = row(*((plot, 1) for plot in self.plots)), row((self.by_size, 1), (self.by_share, 1))
        self.lay_out(column(self.controls, (scenarios, 1), self.table, (sweeps, 1)))

    def show_settings(self) -> None:
        self.controls.show_settings()

    def draw(self, result: Result) -> None:
        model = self.session.focus
        grid = scenario_table(result, [model])
        self.table.show_grid(grid.without_first_column())
        self.table.caption.setText(f"{grid.caption} {LESSON}")
        self.plot_all(self.plots, partial(scatters.scenario_figures, result, model))

    def draw_later(self, result: Result) -> None:
        self.plot(self.by_size, partial(sweep_figure, result, self.session.focus, "size"))
        self.plot(self.by_share, partial(sweep_figure, result, self.session.focus, "share"))


def _slider(name: str, most: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setMaximum(most)
    slider.setAccessibleName(name)
    return slider
