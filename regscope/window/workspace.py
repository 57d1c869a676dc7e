"""The working view: the toolbar, the list of pages over the Data panel, the pages and the row table."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal, Slot
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QSplitter, QStackedWidget, QWidget

from regscope.chapters.headline import caveat
from regscope.data.build.dataset import Dataset
from regscope.qt.literal import label
from regscope.study.result import Result
from regscope.window.pages.breakdown import BreakdownPage
from regscope.window.pages.calibration import CalibrationPage
from regscope.window.pages.changes import ChangesPage
from regscope.window.pages.compare import ComparePage
from regscope.window.pages.headline import badges
from regscope.window.pages.metrics import MetricsPage
from regscope.window.pages.outliers import OutliersPage
from regscope.window.pages.over_time import OverTimePage
from regscope.window.pages.overview import OverviewPage
from regscope.window.pages.page import Page
from regscope.window.pages.ranges import RangesPage
from regscope.window.pages.what_if import WhatIfPage
from regscope.window.rows.panel import RowsPanel
from regscope.window.scope.bar import ScopeBar, can_be_filtered
from regscope.window.sidebar.data import DataPanel
from regscope.window.sidebar.ledger import LedgerDialog
from regscope.window.sidebar.page_list import PageList
from regscope.window.state.session import PREPARE, Session
from regscope.window.story import StoryBar
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.layouts import STRETCH, button, column, frame, labelled, row
from regscope.window.widgets.plot import Plot
from regscope.window.widgets.prompts import Sheet

PAGES: dict[str, type[Page]] = {
    "Overview": OverviewPage,
    "Outliers": OutliersPage,
    "What if": WhatIfPage,
    "Compare": ComparePage,
    "Breakdown": BreakdownPage,
    "Calibration": CalibrationPage,
    "Over time": OverTimePage,
    "Changes": ChangesPage,
    "Ranges": RangesPage,
    "Metrics": MetricsPage,
}


class Workspace(QWidget):
    layout_changed = Signal()

    def __init__(self, session: Session, open_file: Callable[[], None], export: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self._prepared: Dataset | None = None
        self._wanted = ""  # a page that is to be shown as soon as it applies
        self._insisted = ""  # a page that is listed although it has nothing to say yet
        self.pages: dict[str, Page] = {}
        self.model = Picker("Model", session.set_focus, 17, "The model that single-model plots and tables show")
        self.main_metric = Picker(
            "Rank by", lambda key: session.edit(metric=key), 9, "The metric that ranks the models"
        )
        for picker in (self.model, self.main_metric):
            picker.setMinimumWidth(78)  # so that the window fits a small screen at 200%
        self._model_choice = frame(row(*labelled(self.model), spacing=6))
        self._filter = button("Filter", lambda: self.scope.add_filter())
        columns = button("Columns", lambda: session.columns_wanted.emit("Roles"))
        columns.setToolTip("How the data is read: its files, and the role of each column")
        opener = button("Open", open_file)
        opener.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it has the usual keys
        tools = [opener, columns, self._filter, button("Export report", export), STRETCH]
        bar = row(*tools, self._model_choice, *labelled(self.main_metric), button("Rows", self.toggle_rows), spacing=6)
        bar.setContentsMargins(10, 4, 10, 5)
        self.page_list = PageList(session, PAGES)
        self.data = DataPanel(session, self.show_ledger)
        self.scope, self.caveat = ScopeBar(session), label(role="caveat", wrap=True)
        self._stack, self.story = QStackedWidget(), StoryBar(session)
        self.rows = RowsPanel(session, self.toggle_rows)
        self.rows.hide()
        heading = column(self.scope, self.caveat, spacing=5)
        heading.setContentsMargins(10, 0, 10, 0)
        side = frame(column(self.page_list, frame(column(), "rule"), (self.data, 1), spacing=0), "side")
        self._down = _splitter(
            Qt.Orientation.Vertical, frame(column(self.story, heading, (self._stack, 1), spacing=0)), self.rows
        )
        self._across = _splitter(Qt.Orientation.Horizontal, side, self._down)
        self._across.setStretchFactor(1, 1)
        self._down.setStretchFactor(0, 1)
        self._across.setSizes([200, 1080])
        self._down.setSizes([480, 214])
        for name, splitter in self._splitters.items():
            if isinstance(state := QSettings().value(name), QByteArray):
                splitter.restoreState(state)
        self.setLayout(column(frame(bar, "toolbar"), (self._across, 1), spacing=0))
        self.page_list.currentRowChanged.connect(self._turn_page)
        session.changed.connect(self._refresh)
        session.opened.connect(self._start_over)
        session.page_wanted.connect(self.show_page)
        session.metric_wanted.connect(self._explain_metric)
        session.selection_changed.connect(self._reveal_rows)
        self._turn_page()
        self._refresh()

    @property
    def page(self) -> Page:
        page = self._stack.currentWidget()
        assert isinstance(page, Page)
        return page

    @property
    def shows_rows(self) -> bool:
        return not self.rows.isHidden()

    def is_settled(self) -> bool:
        return not any(plot.canvas.settling.isActive() for plot in self.page.findChildren(Plot))

    @Slot(str)
    def show_page(self, name: str) -> None:
        result = self._session.result
        self._wanted = name * (result is not None and not PAGES[name].applies(result) and name != self._insisted)
        if not self._wanted:
            self.page_list.setCurrentRow(list(PAGES).index(name))

    def edit_requirements(self) -> None:
        self._insisted = "Compare"
        self._refresh()
        self.show_page("Compare")
        assert isinstance(self.page, ComparePage)
        self.page.required.setFocus()

    def toggle_rows(self) -> None:
        self.rows.setVisible(not self.shows_rows)
        self.layout_changed.emit()

    def show_ledger(self) -> None:
        LedgerDialog(self, self._session).open()

    def edit_notes(self) -> None:
        sheet, editor = Sheet(self, "Notes"), QPlainTextEdit(self._session.spec.notes, tabChangesFocus=True)
        editor.setAccessibleName("Notes")
        sheet.lay_out(label("Notes are saved with the project and printed in every report.", "muted"), editor)
        # However it is closed: a stray Esc must not lose what was typed, and Undo takes it back.
        sheet.finished.connect(lambda _: self._session.edit(notes=editor.toPlainText()))
        sheet.finished.connect(lambda _: self._session.draft_notes(None))
        editor.textChanged.connect(lambda: self._session.draft_notes(editor.toPlainText()))
        sheet.resize(560, 320)
        sheet.open()

    def remember_layout(self) -> None:
        for name, splitter in self._splitters.items():
            QSettings().setValue(name, splitter.saveState())

    @property
    def _splitters(self) -> dict[str, QSplitter]:
        return {"across": self._across, "down": self._down}

    @Slot()
    def _turn_page(self) -> None:
        name, kind = list(PAGES.items())[self.page_list.currentRow()]
        if name not in self.pages:
            self.pages[name] = kind(self._session)
            self._stack.addWidget(self.pages[name])
        self._session.need((*kind.needs, *kind.later))
        self._stack.setCurrentWidget(self.pages[name])
        self._show_caveat()

    @Slot(str)
    def _explain_metric(self, key: str) -> None:
        self.show_page("Metrics")
        assert isinstance(self.page, MetricsPage)
        self.page.choose(key)

    @Slot()
    def _start_over(self) -> None:
        self.rows.hide()
        document = self._session.document
        self._insisted = ""
        self.show_page(document.first_page if document else "Overview")
        self.page_list.setFocus()
        for area in self.findChildren(QScrollArea):
            area.verticalScrollBar().setValue(0)

    @Slot()
    def _reveal_rows(self) -> None:
        if self._session.selection is not None and not self.shows_rows:
            self.toggle_rows()

    @Slot()
    def _refresh(self) -> None:
        result = self._session.result
        dataset = result.dataset if result else None
        if result is not None:
            self._model_choice.setVisible(len(result.models) > 1)
            self._filter.setVisible(can_be_filtered(result.dataset))
            self._list_pages(result)
            self.model.fill(named(result.ranked), self._session.focus)
            self.main_metric.fill([(metric.label, key) for key, metric in result.offered.items()], result.metric.key)
        self._show_caveat()
        if dataset is not self._prepared:
            self._prepared = dataset
            if dataset is not None:
                self._session.worker.submit(PREPARE, partial(_hash_sources, dataset), lambda _: None)

    def _list_pages(self, result: Result) -> None:
        applies = {name: kind.applies(result) or name == self._insisted for name, kind in PAGES.items()}
        if applies.get(self._wanted) or not applies[list(PAGES)[self.page_list.currentRow()]]:
            self.show_page(self._wanted if applies.get(self._wanted) else "Overview")
        self._wanted *= self._session.is_computing
        self.page_list.show_pages(applies, badges(result))

    def _show_caveat(self) -> None:
        """Overview has it in its headline. No other page may show a score without it either."""
        result = self._session.result
        text = caveat(result) if result is not None and self.page_list.currentRow() > 0 else ""
        self.caveat.setText(text)
        self.caveat.setVisible(bool(text))


def _hash_sources(dataset: Dataset) -> None:
    """At once, so that a project can still be saved if a file changes later."""
    for files in dataset.files:
        if not files.version.is_stale():
            files.version.digest()


def _splitter(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
