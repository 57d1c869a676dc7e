"""The outliers that are really there."""

from functools import partial

from regscope.formatting import brief, counted, listing, percent
from regscope.plots import scatters, summaries
from regscope.plots.literal import label
from regscope.study import tables
from regscope.study.result import Result
from regscope.window.controls import NumberBox
from regscope.window.grid_card import GridCard
from regscope.window.panels.page import Page, Plot
from regscope.window.session import Session
from regscope.window.widgets import button, column, frame, row

MOST_MODELS_NAMED = 3


class OutliersPage(Page):
    needs = ("findings", "impact", "shapes")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.finding, self.detail = label(role="answer", wrap=True), label(wrap=True)
        self.cutoff = NumberBox("Cut-off", lambda value: session.edit("cutoff", cutoff=value), 0.5, 100, 0.5)
        self.cutoff.setToolTip(
            "How many robust standard deviations from the typical error a row must lie to be flagged"
        )
        self.show_rows = button("Show those rows", self._select_flagged)
        top = row(
            (column(self.finding, self.detail, spacing=3), 1), label("Cut-off", "muted"), self.cutoff, self.show_rows
        )
        top.setContentsMargins(14, 8, 12, 8)
        self.without = GridCard(session, most_lines=4, titled=False)
        self.residuals, self.removal, self.pull = Plot(session), Plot(session), Plot(session)
        self.influence, self.leverage = GridCard(session), GridCard(session)
        for plot in (self.residuals, self.pull):
            plot.canvas.setMinimumHeight(180)
        self.influence.setMinimumWidth(260)  # a number that is cut off reads as another number
        self._for_fits = frame(row((self.pull, 2), (self.leverage, 1)))
        middle = row((self.residuals, 1), (self.removal, 1), (self.influence, 1))
        self.lay_out(column(frame(top, "card"), self.without, (middle, 1), self._for_fits))

    def show_settings(self) -> None:
        self.cutoff.show_value(self.session.spec.cutoff)

    def draw(self, result: Result) -> None:
        model = self.session.focus
        self._tell(result, model)
        grid = tables.without_table(result, [model])
        self.without.show_grid(grid.without_first_column() if len(grid.rows) > 1 else None)
        self.influence.show_grid(tables.influence_table(result, model))
        self.influence.title.setText("Most influential rows")
        self.influence.caption.setVisible(not self.influence.view.grid.rows)
        self.plot(self.residuals, partial(scatters.residuals, result, model))
        self.plot(self.removal, partial(summaries.removal_figure, result, model))
        pulling = tables.leverage_table(result)
        self._for_fits.setVisible(pulling is not None)
        if pulling is not None:
            self.leverage.show_grid(pulling)
            self.plot(self.pull, partial(scatters.leverage_figure, result))

    def _tell(self, result: Result, model: str) -> None:
        assert result.findings is not None
        flags, held = result.findings.flags[model], result.findings.concentration[model]
        sides = {"low": len(flags.positive), "high": len(flags.negative)}
        count, total = sum(sides.values()), len(result.cohort.whole_actuals)
        split = " and ".join(
            f"{'all' if number == count else f'{number:,}'} predicted far too {side}"
            for side, number in sides.items()
            if number
        ).removeprefix("all " * (count == 1))
        if count:
            self.finding.setText(f"{model} has {counted(count, 'outlier')} in {total:,} rows, {split}.")
        else:
            self.finding.setText(f"No error of {model} stands out from the rest.")
        kind = f"{'flagged' if held.flagged else 'worst'} {'held-out ' * (result.cohort.held_out is not None)}row"
        rows = f"{kind} holds" if len(held.rows) == 1 else f"{len(held.rows):,} {kind}s hold"
        share = f"The {rows} {percent(held.share)} of the squared error."
        counts = {name: len(found.rows) for name, found in result.findings.flags.items() if name != model}
        named = [f"{name} has {number:,}" for name, number in counts.items() if number]
        others = listing(named) if len(named) <= MOST_MODELS_NAMED else f"{len(named)} have outliers"
        rule = f"Rows are flagged beyond {brief(flags.limit)} from the median error."
        # Outliers that come in a group escape the flags, so "none" must not be the last word.
        masked = [n.text for n in result.findings.notices if (n.code, n.model) == ("robust_line_differs", model)]
        told = [share * (held.share > 0), rule, others and f"Of the other models, {others}.", *masked]
        self.detail.setText(" ".join(filter(None, told)))
        self.show_rows.setEnabled(bool(count))

    def _select_flagged(self) -> None:
        result = self.session.result
        if result is not None and result.findings is not None:
            self.session.select(result.findings.flags[self.session.focus].rows)
