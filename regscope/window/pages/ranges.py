"""Whether a model's ranges hold as many actuals as they promise, and where they do not."""

from functools import partial

from PySide6.QtCore import Slot

from regscope.analysis.coverage import COVERAGES, Bounded, Coverage
from regscope.chapters.ranges import quantile_table, range_finding, range_lines, range_table, with_ranges
from regscope.figures.figure import Figure
from regscope.figures.placement import PREDICTED
from regscope.figures.ranges import part_figures, promise_figure
from regscope.metrics.range_rows import Level
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.overview import keep_choice
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, button, column, row
from regscope.window.widgets.plot import Plot

USUAL_LEVELS = (50, 68, 80, 90, 95, 99)


class RangesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lines: list[tuple[str, Coverage]] = []
        self._shown: tuple[str, Coverage] | None = None
        self._levels: list[Level] = []  # the one that the user has chosen, if any
        self.level = Picker("Level of the range", lambda level: session.set_option("level", float(level)), 12)
        self.level.setPlaceholderText("Its level is…")
        self.finding = FindingCard(self.level)
        self.outside = button("Show the rows outside", partial(self._select, crossed=False), "link")
        self.crossed = button("Show the crossed rows", partial(self._select, crossed=True), "link")
        self.table, self.quantiles = GridCard(session, most_lines=6, titled=False), GridCard(session, most_lines=12)
        self.table.view.chosen.connect(self._choose)
        self.by = Picker("Coverage and width by", self.redraw, 16)
        self.promise, self.held, self.widths = Plot(session), Plot(session), Plot(session)
        self.promise.canvas.setMinimumHeight(170)
        pairing = button("Columns…", lambda: session.columns_wanted.emit("Ranges"), "link")
        tools = row(
            self.outside, self.crossed, pairing, STRETCH, label("Coverage and width by", "muted"), self.by, spacing=14
        )
        plots = row((self.promise, 1), (self.held, 1), (self.widths, 1))
        self.lay_out(column(self.finding, self.table, tools, (plots, 1), self.quantiles))

    @staticmethod
    def applies(result: Result) -> bool:
        return any(sample.ranges for sample in result.cohort.scored.values())

    def draw(self, result: Result) -> None:
        if not (models := with_ranges(result)):
            return
        focus, self._lines = self.session.focus, range_lines(result)
        model = focus if focus in models else models[0]
        honesty, levels = result[COVERAGES][model], self._levels if self.has_same_rows else []
        chosen = [honesty.ranges[level] for level in (*levels, None) if level in honesty.ranges]
        found = chosen[0] if chosen else honesty.at_fault or honesty.main
        self._shown = (model, found) if found else None
        answer, support = (
            range_finding(result, model, found) if found else (f"{model} has quantiles, but no range.", "")
        )
        self.finding.say(result, answer, support if model == focus else f"{focus} has no ranges. {support}")
        self.level.fill([(f"{level}%", level) for level in USUAL_LEVELS], None)
        self.level.setVisible(None in honesty.ranges)
        self.outside.setVisible(found is not None and found.share < 1)
        self.crossed.setVisible(found is not None and len(found.crossed) > 0)
        self.table.show_grid(range_table(self._lines))
        self.quantiles.show_grid(quantile_table(result, model))
        dataset = result.dataset
        columns = [name for name in dataset.choosable_columns() if name in dataset.spare_columns or "(" in name]
        by = keep_choice(self.by, [("size of prediction", PREDICTED), *named(columns)], PREDICTED, self.has_same_rows)
        self.plot(self.promise, partial(promise_figure, result, model))
        nothing = [Figure.blank("", "There is no range.")] * 2
        self.plot_all(
            [self.held, self.widths], lambda: part_figures(result, model, found.level, by) if found else nothing, False
        )

    def _forget(self) -> None:
        self._lines, self._shown, self._levels = [], None, []
        super()._forget()

    @Slot(int, int)
    def _choose(self, line: int, _: int) -> None:
        model, found = self._lines[line]
        self._levels, self._drawn = [found.level], None
        self.session.set_focus(model)

    def _select(self, crossed: bool) -> None:
        if self._result is not None and self._shown is not None:
            model, found = self._shown
            sample = self._result.cohort.scored[model]
            rows = Bounded.of(sample, found.level)
            self.session.select(sample.actuals.rows[rows.crossed if crossed else rows.known & ~rows.covered])
