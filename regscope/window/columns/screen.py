"""The one place for how the data is read. Changes are tried on a draft, and the review takes them in one step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabBar, QWidget

from regscope.base.arrays import Ints
from regscope.base.cache import Cache
from regscope.base.errors import InputError, Question
from regscope.base.formatting import brief, counted, listing, shortened
from regscope.base.options import changed
from regscope.chapters.reading import ColumnLine, column_lines
from regscope.data.names import fold
from regscope.data.plan import COLUMN_ROLES
from regscope.data.range_columns import RangeColumns
from regscope.data.readers.files import members_of
from regscope.data.readers.load import Preview, preview
from regscope.data.source import Purpose, Source
from regscope.data.tables.keys import data_rows
from regscope.data.values.numerals import is_number, parse
from regscope.project.assigning import holders, with_formula, with_role
from regscope.project.command import command_line
from regscope.project.editing import with_source, without_columns, without_source
from regscope.qt.literal import label
from regscope.study.proposal import Proposal, answered, propose
from regscope.study.spec import Spec
from regscope.window.columns.formula import FormulaDialog
from regscope.window.columns.questions import Questions
from regscope.window.columns.ranges import RangesEditor
from regscope.window.columns.reading import ReadingPanel
from regscope.window.columns.scoring import ScoringPanel
from regscope.window.columns.sources import SourceList
from regscope.window.columns.table import ColumnTable
from regscope.window.state.document import Document
from regscope.window.state.session import Session
from regscope.window.widgets import prompts
from regscope.window.widgets.layouts import STRETCH, button, column, frame, row

LANE = "columns"
ROLES, RANGES, READING, SCORING = TABS = ("Roles", "Ranges", "Reading", "Scoring")
ADDING: dict[Purpose, tuple[str, str]] = {
    "rows": ("Add rows…", "More files with the same columns, such as next month's"),
    "actuals": ("Add actuals…", "A file that holds the true values"),
    "predictions": ("Add predictions…", "A file with further models for the same rows"),
    "lookup": ("Look up columns…", "A table that describes the rows, such as an item master. It adds no model"),
    "history": ("Add history…", "Earlier actuals, for the naive forecast and for MASE"),
}
SAMPLE_CELLS, SAMPLED_ROWS = 4, 200


@dataclass(frozen=True, eq=False)
class Tried:
    """A proposal, with all that the screen shows of it and that takes a look at the rows."""

    proposal: Proposal
    lines: Sequence[ColumnLine]
    samples: dict[str, str]
    stand_ins: dict[str, list[str]]  # for a column, the dates and calendar parts that can be made of it
    preview: Preview | str


class ColumnsScreen(prompts.Sheet):
    corrected = Signal(object)  # the Proposal that was accepted, where the user has decided something in it

    def __init__(self, parent: QWidget, session: Session, document: Document, spec: Spec, tab: str = ROLES) -> None:
        super().__init__(parent, "Columns")
        self._session, self._document, self._start = session, document, spec
        self._cache = (document.cache or Cache()).fork()
        self.spec = spec
        self.tried: Tried | None = None
        self._is_stale, self._accepts_when_tried = True, False  # while the draft is being tried
        self.title, self.problem = label(role="answer", wrap=True), label(role="caveat", wrap=True)
        self.outcome = label(role="muted")
        self.questions = Questions(self._answer)
        on_source = {"Change": self._show_file, "Remove": lambda place: self._reread(without_source(self.spec, place))}
        on_formula = {
            "Change": self._write_formula,
            "Remove": lambda name: self._try(with_formula(self.spec, name, None, name)),
        }
        self.sources = SourceList(on_source, on_formula)
        adders = [button(text, partial(self._add, purpose)) for purpose, (text, _) in ADDING.items()]
        for adder, (_, tip) in zip(adders, ADDING.values(), strict=True):
            adder.setToolTip(tip)
        self.table = ColumnTable(session.theme, self._assign, self._add_to_range)
        self.ranges = RangesEditor(lambda: self._try(replace(self.spec, ranges=RangeColumns())))
        self.reading = ReadingPanel(session, self._reread, self._show_file)
        self.scoring = ScoringPanel(lambda changes: self._try(changed(self.spec, changes)))
        self.tabs, self._pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setProperty("role", "pills")
        self.tabs.setAccessibleName("Parts of this screen")
        for name, page in zip(TABS, (self.table, self.ranges, self.reading, self.scoring), strict=True):
            self.tabs.addTab(name)
            self._pages.addWidget(page)
        self.tabs.currentChanged.connect(self._turn)
        self._again = button("Guess again", lambda: self._reread(without_columns(self.spec)), "link")
        self._again.setToolTip("Forget every choice of columns")
        self._copy = button("Copy as command", self._copy_command, "link")
        self.ok = self.lay_out(
            self.title,
            self.problem,
            self.questions,
            frame(
                column(self.sources, row(*adders, button("New column…", self._write_formula), STRETCH), margin=10),
                "card",
            ),
            row(self.tabs, STRETCH, self._again, self._copy, spacing=16),
            (frame(column(self._pages, margin=6), "card"), 1),
            accept="Show results",
            extra=[self.outcome],
        )
        self.problem.hide()
        self.title.setText(f"How {shortened(spec.inputs.main.name, 60)} is read")
        self.resize(980, 680)
        self.show_tab(tab)
        self._try(spec)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(name))

    def accept(self) -> None:
        self.reading.read_missing()
        if not self._take_ranges() or not self.ok.isEnabled():
            return
        if self._is_stale or self.tried is None:
            self._accepts_when_tried = True
            return
        proposal = self.tried.proposal
        if proposal.spec != self._start:
            self.corrected.emit(proposal)
        self._session.retry(self._document, proposal.spec, self._cache)
        super().accept()

    def _try(self, spec: Spec) -> None:
        self.spec, self._is_stale, self._accepts_when_tried = spec, True, False
        self.reading.show_spec(spec)
        self.scoring.show_spec(spec)
        self.outcome.setText("Reading…")
        self.ok.setEnabled(True)
        work = partial(_tried, spec, self._cache, self.reading.place)
        self.submit(self._session.worker, LANE, work, self._show, self._show_fault)

    def _reread(self, spec: Spec) -> None:
        self.questions.forget()
        self._try(spec)

    def _show(self, tried: Tried) -> None:
        proposal, is_first = tried.proposal, self.tried is None
        self.tried, self._is_stale = tried, False
        plan, dataset = proposal.plan, proposal.dataset
        self._say(proposal.problem.message if proposal.problem else "")
        self.questions.show_questions(proposal.questions)
        self.sources.show_plan(self.spec, plan)
        self.table.show_lines(
            tried.lines, tried.samples, tried.stand_ins, {role: holders(plan.roles, role) for role in COLUMN_ROLES}
        )
        self.ranges.show_dataset(dataset, self.spec.ranges)
        hosts = [
            line.name
            for line in tried.lines
            if line.field.place == 0 and line.field.own_name not in line.field.table.looked_up
        ]
        self.reading.show_preview(tried.preview, plan, hosts)
        self._again.setVisible(without_columns(self.spec) != self.spec)
        self._copy.setEnabled(dataset is not None)
        self.ok.setEnabled(dataset is not None and not self.questions.needs_an_answer)
        self.outcome.setText(_outcome(proposal))
        if is_first and proposal.catalog is None:
            self.show_tab(READING)
        if self._accepts_when_tried and not proposal.questions:
            self.accept()

    def _show_fault(self, error: Exception) -> None:
        self.reject()
        self._session.failed.emit(error, None)

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    @Slot(int)
    def _turn(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._take_ranges()

    def _take_ranges(self) -> bool:
        """Whether the lines of ranges are complete."""
        try:
            ranges = self.ranges.chosen()
        except InputError as error:
            self._say(error.message)
            return False
        if (
            self.tried is not None
            and self.tried.proposal.dataset is not None
            and not self._is_stale
            and ranges != self.spec.ranges
        ):
            self._try(replace(self.spec, ranges=ranges))
        return True

    def _answer(self, question: Question, answer: Sequence[str]) -> None:
        self._try(answered(self.spec, question, answer))

    def _assign(self, name: str, role: str, has_it: bool) -> None:
        assert self.tried is not None
        self._reread(with_role(self.spec, self.tried.proposal.plan.roles, name, role, has_it))

    def _add_to_range(self, name: str) -> None:
        self.show_tab(RANGES)
        self.ranges.add(name)

    def _show_file(self, place: int) -> None:
        self.reading.place = place
        self.show_tab(READING)
        self._try(self.spec)

    def _add(self, purpose: Purpose) -> None:
        spec = self.spec
        for path in prompts.files_to_open(self, ADDING[purpose][0].rstrip("…")):
            spec = with_source(spec, Source.of_file(path), purpose)
        if spec is not self.spec:
            self._reread(spec)

    def _write_formula(self, name: str = "") -> None:
        if self.tried is None:
            return
        dataset = self.tried.proposal.dataset
        columns = [line.name for line in self.tried.lines if line.field.cells.kind == "number" and line.name != name]
        former = (name, dict(self.spec.roles.derived).get(name, ""))
        FormulaDialog(
            self, columns, list(dataset.models) if dataset else [], partial(self._keep_formula, name), former
        ).open()

    def _keep_formula(self, former_name: str, name: str, formula: str, is_a_model: bool) -> None:
        assert self.tried is not None
        if fold(name) != fold(former_name) and any(fold(name) == fold(line.name) for line in self.tried.lines):
            raise InputError(f"There is a column {name} already. Choose another name.")
        spec, shown = with_formula(self.spec, name, formula, former_name), self.tried.proposal.plan.roles
        shown = replace(shown, predicted=tuple(model for model in shown.predicted or () if model != former_name))
        if is_a_model or name in (spec.roles.predicted or ()):
            spec = with_role(
                spec, replace(shown, predicted=(*(shown.predicted or ()), name)), name, "predicted", is_a_model
            )
        self._try(spec)

    def _copy_command(self) -> None:
        assert self.tried is not None
        QApplication.clipboard().setText(command_line(self.tried.proposal))
        self.outcome.setText("The command is on the clipboard.")


def _tried(spec: Spec, cache: Cache, place: int) -> Tried:
    proposal = propose(spec, cache)
    catalog, dataset, plan = proposal.catalog, proposal.dataset, proposal.plan
    lines = column_lines(plan, catalog) if catalog else []
    first_rows = {table: data_rows(table)[:SAMPLED_ROWS] for table in (catalog.tables if catalog else ())}
    samples = {line.name: _sample(line, first_rows[line.field.table]) for line in lines}
    stand_ins: dict[str, list[str]] = {}
    for name in dataset.choosable_columns() if dataset else ():
        if dataset and name not in dataset.views:
            stand_ins.setdefault(dataset.view(name).field.sources[0].name, []).append(name)
    try:
        shown: Preview | str = preview(members_of(spec.inputs.sources[place])[0])
    except InputError as error:
        shown = error.message
    return Tried(proposal, lines, samples, stand_ins, shown)


def _sample(line: ColumnLine, rows: Ints) -> str:
    distinct = list(dict.fromkeys(line.field.cells.texts_at(rows)))
    return "  ·  ".join(_brief(line, text) for text in distinct[:SAMPLE_CELLS])


def _brief(line: ColumnLine, text: str) -> str:
    is_long_number = line.field.cells.kind == "number" and len(text) > 9 and is_number(text) and not line.field.is_id
    return brief(parse(text, line.field.cells.mark), 6) if is_long_number else shortened(text, 24) or "(blank)"


def _outcome(proposal: Proposal) -> str:
    if (dataset := proposal.dataset) is None:
        return ""
    models = listing((shortened(name, 18) for name in dataset.whole.models), 3) or "a fitted line"
    return f"{counted(len(dataset.rows), 'row')}: {shortened(dataset.actual_name, 18)} against {models}"
