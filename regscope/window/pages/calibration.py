"""Whether the model's predictions mean what they say."""

from functools import partial

from regscope.analysis.calibration import CALIBRATION_BINS
from regscope.chapters.calibration import bin_table, calibration_finding, calibration_table
from regscope.figures.calibration import calibration_figure, spread_figure
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import column, row
from regscope.window.widgets.plot import Plot

LEAST_PLOT_HEIGHT = 250


class CalibrationPage(Page):
    needs = (CALIBRATION_BINS,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.finding = FindingCard()
        self.means, self.spreads = Plot(session, captioned=True), Plot(session, captioned=True)
        self.means.canvas.setMinimumHeight(LEAST_PLOT_HEIGHT)
        self.models, self.bins = GridCard(session, most_lines=6), GridCard(session, most_lines=10)
        self.lay_out(column(self.finding, (row((self.means, 1), (self.spreads, 1)), 1), self.models, self.bins))

    def draw(self, result: Result) -> None:
        model = self.session.focus
        self.finding.say(result, *calibration_finding(result, model))
        self.models.show_grid(calibration_table(result) if len(result.models) > 1 else None)
        self.bins.show_grid(bin_table(result, model))
        self.plot(self.means, partial(calibration_figure, result, model))
        self.plot(self.spreads, partial(spread_figure, result, model))
