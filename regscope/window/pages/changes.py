"""The latest period beside the earlier ones, or this file beside a baseline."""

from functools import partial

from regscope.analysis.changes.stages import COSTLIEST, SHOWN_CHANGES, cause_sentence
from regscope.base.formatting import counted
from regscope.chapters.changes import (
    change_remarks,
    change_sentence,
    costliest_table,
    mover_table,
    period_table,
    turns_of,
    verdict_table,
)
from regscope.figures.changes import mover_figure
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import FindingCard
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, column, labelled
from regscope.window.widgets.plot import Plot

LATEST = (1, 2, 3, 4, 6, 12, 13)
CHOOSE, KEEP = -1, -2


class ChangesPage(Page):
    needs = (COSTLIEST,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sides = Picker(
            "Compare", self._choose, 20, "What counts as now. Any choice but Automatic goes into reports"
        )
        self.finding = FindingCard(*labelled(self.sides))
        self.turns = label(role="caveat", wrap=True)
        self.verdicts, self.periods = GridCard(session, most_lines=5), GridCard(session, most_lines=6)
        self.costliest, self.movers = (GridCard(session, most_lines=10, sortable=True) for _ in range(2))
        for table in (self.costliest, self.movers):
            table.add_tools()
        self.chart = Plot(session)
        self.chart.canvas.setMinimumHeight(190)
        self.lay_out(
            column(
                self.finding, self.turns, self.costliest, self.verdicts, self.periods, self.chart, self.movers, STRETCH
            )
        )

    @staticmethod
    def applies(result: Result) -> bool:
        return bool(result.spec.baseline or result.spec.latest or result.dataset.forecast)

    def show_settings(self) -> None:
        result, spec = self.session.result, self.session.spec
        assert result is not None
        timeline = result.dataset.timeline
        period = timeline.steps.period.replace("step", "period") if timeline else "period"
        counts = sorted({*LATEST, spec.latest} - {0}) if result.dataset.roles.order else []
        options = [("Automatic" if result.dataset.forecast else "Nothing", 0)]
        options += [(f"The last {counted(count, period) if count > 1 else period}", count) for count in counts]
        options += [(f"With {spec.baseline.name}", KEEP)] if spec.baseline else []
        self.sides.fill(
            [*options, ("With an earlier file or project…", CHOOSE)], KEEP if spec.baseline else spec.latest
        )

    def draw(self, result: Result) -> None:
        changes, costliest = result[SHOWN_CHANGES], result[COSTLIEST]
        if changes is not None and self.session.suggest_focus(changes.subject):
            return
        for widget in (self.turns, self.verdicts, self.periods, self.costliest, self.movers, self.chart):
            widget.setVisible(changes is not None)
        if changes is None:
            self.finding.say(
                result, "The scored rows are of one time.", "Add earlier rows, or compare with an earlier file."
            )
            return
        self.finding.say(
            result,
            change_sentence(changes),
            " ".join(filter(None, [cause_sentence(changes), *change_remarks(changes)])),
        )
        self.turns.setText("\n".join(turns := turns_of(changes)))
        self.turns.setVisible(bool(turns))
        self.verdicts.show_grid(verdict_table(changes))
        self.periods.show_grid(period_table(result, changes))
        self.costliest.show_grid(costliest_table(result, changes, costliest, is_narrow=True) if costliest else None)
        self.movers.show_grid(mover_table(changes))
        self.plot(self.chart, partial(mover_figure, result, changes), False)

    def _choose(self, count: int) -> None:
        if count == CHOOSE:
            self.session.baseline_wanted.emit()
            self.show_settings()
        elif count != KEEP:
            self.session.edit(latest=count, baseline=None)
