"""Which model is better: intervals, the paired gap, row against row, the REC curve and requirements."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from regscope.analysis.benchmark import BUILT_IN, NAIVE_NAME
from regscope.analysis.cohort import model_called
from regscope.analysis.outliers.curves import CURVES
from regscope.analysis.requirements import REQUIREMENTS
from regscope.analysis.targets import TARGETS
from regscope.analysis.uncertainty.versus import VERSUS
from regscope.analysis.value_added import VALUE_ADDED
from regscope.chapters.comparison import comparison_table, versus_table
from regscope.chapters.decision import pair_of, wins_table
from regscope.chapters.parts import parts_table
from regscope.chapters.requirements import requirement_table
from regscope.chapters.summary import remarks
from regscope.chapters.targets import target_table
from regscope.chapters.value_added import step_table
from regscope.figures import scatters, summaries
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.headline import HeadlineCard
from regscope.window.pages.page import Page
from regscope.window.state.session import Session
from regscope.window.widgets.controls import Picker, TickMenu, named
from regscope.window.widgets.grid_card import GridCard
from regscope.window.widgets.layouts import STRETCH, column, frame, labelled, row
from regscope.window.widgets.option_controls import OptionBox
from regscope.window.widgets.plot import Plot

PIXELS_PER_MODEL = 17
SEPARATOR = re.compile(r";|,(?!\s*\d)")


class ComparePage(Page):
    needs = (CURVES, REQUIREMENTS, TARGETS, VERSUS, VALUE_ADDED)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline = HeadlineCard(session)
        self.remarks = label(role="muted", wrap=True)
        self.intervals, self.gaps = Plot(session), Plot(session)
        self.duel, self.rec = Plot(session, captioned=True), Plot(session, captioned=True)
        self.table = GridCard(session, most_lines=8)
        self.parts, self.targets = GridCard(session, most_lines=6), GridCard(session, most_lines=8)
        self.incumbent = Picker("Current model", lambda name: session.edit(versus=name), 14)
        self.versus = GridCard(session, most_lines=8, titled=False)
        self.incumbent.setToolTip("The model to beat")
        self.candidate = Picker("Candidate", lambda name: session.edit(candidate=name), 14, "The model under review")
        self.margin = OptionBox(session, "margin", 1)
        self.margin.setSuffix("%")
        self.steps = TickMenu("Steps", self._choose_steps)
        self.added = GridCard(session, most_lines=6)
        deciding = row(*labelled(self.candidate, self.incumbent, self.margin, self.steps), STRETCH)
        deciding.setContentsMargins(14, 6, 12, 6)
        self.choosing = frame(deciding, "card")
        self.wins = GridCard(session, most_lines=6)
        self.benchmark = Picker("Benchmark", lambda name: session.edit(benchmark=name), 12, "What the best must beat")
        self.required = QLineEdit(placeholderText="such as  mae <= 300, r2 >= 0.8 in every region")
        self.required.setAccessibleName("Requirements")
        self.required.editingFinished.connect(self._require)
        self.requirements = GridCard(session, most_lines=8, titled=False)
        for plot in (self.duel, self.rec):
            plot.canvas.setMinimumHeight(220)
        asking = row(labelled(self.required)[0], (self.required, 1), *labelled(self.benchmark))
        asking.setContentsMargins(14, 6, 12, 6)
        self.lay_out(
            column(
                self.headline,
                self.table,
                self.choosing,
                self.versus,
                self.added,
                frame(asking, "card"),
                self.requirements,
                row((self.intervals, 1), (self.gaps, 1)),
                frame(column(self.remarks, margin=12), "card"),
                self.parts,
                (row((self.duel, 1), (self.rec, 1)), 1),
                self.wins,
                self.targets,
            )
        )

    @staticmethod
    def applies(result: Result) -> bool:
        spec, extent = result.spec, result.dataset.extent
        has_others = result.target is not None or bool(extent and (len(extent.parts) > 1 or extent.partial))
        return len(result.models) > 1 or has_others or any((spec.requirements, spec.benchmark, spec.versus, spec.steps))

    def show_settings(self) -> None:
        result, versus = self.session.result, self.session.spec.versus
        assert result is not None
        chosen = model_called(versus, result.models) or versus
        self.incumbent.fill([("None", ""), *named(filter(None, dict.fromkeys((*result.models, chosen))))], chosen)
        self.candidate.fill([("The leader", ""), *named(result.models)], result.scoring.candidate)
        self.choosing.setVisible(
            len(result.models) > 1 or bool(versus or result.scoring.candidate or result.spec.steps)
        )
        built_in = [name for name in BUILT_IN if name != NAIVE_NAME or result.dataset.forecast]
        benchmarks = dict.fromkeys(filter(None, (*built_in, *result.models, self.session.spec.benchmark)))
        self.benchmark.fill([("Automatic", ""), *named(benchmarks)], self.session.spec.benchmark)
        self.steps.fill([*([NAIVE_NAME] if result.dataset.forecast else []), *result.models], self.session.spec.steps)
        if not self.required.isModified():
            self.required.setText(", ".join(self.session.spec.requirements))

    def draw(self, result: Result) -> None:
        ranked, focus = result.ranked, self.session.focus
        self.headline.show_result(result, computing=False)
        self.remarks.setText("\n".join(f"•  {remark}" for remark in remarks(result)))
        self.headline.caveat.hide()  # it stands above every page but Overview
        several = len(ranked) > 1
        self.intervals.canvas.setMinimumHeight(max(110, 45 + PIXELS_PER_MODEL * len(ranked)))
        for widget in (self.gaps, self.duel):
            widget.setVisible(several)
        self.table.show_grid(comparison_table(result) if several else None)
        self.versus.show_grid(versus_table(result))
        self.added.show_grid(step_table(result))
        self.wins.show_grid(wins_table(result))
        self.parts.show_grid(parts_table(result))
        self.targets.show_grid(target_table(result))
        self.requirements.show_grid(requirement_table(result))
        self.plot(self.intervals, partial(summaries.interval_figure, result, focus))
        self.plot(self.rec, partial(summaries.rec_figure, result, focus))
        if several:
            self.plot(self.gaps, partial(summaries.gap_figure, result, focus))
            self.plot(self.duel, partial(scatters.error_against_error, result, *pair_of(result, focus)))

    def _choose_steps(self, ticked: Sequence[str]) -> None:
        """They come in the order in which they were ticked."""
        kept = [name for name in self.session.spec.steps if name in ticked]
        self.session.edit(steps=tuple(dict.fromkeys([*kept, *ticked])))

    def _require(self) -> None:
        # Only a comma before a name parts requirements, so "mae <= 1,500" is refused whole and not read as 1.
        parts = SEPARATOR.split(self.required.text())
        self.required.setModified(False)
        self.session.edit(requirements=tuple(part.strip() for part in parts if part.strip()))
