"""The working view: the Data panel, the pages and the row table."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QSplitter, QStackedWidget, QTabBar, QWidget

from regscope.analysis.weak_spots.spots import FEWEST_ROWS
from regscope.chapters.headline import caveat
from regscope.data.build.dataset import Dataset
from regscope.qt.literal import label
from regscope.window.pages import TABS
from regscope.window.pages.calibration import CalibrationPage
from regscope.window.pages.compare import ComparePage
from regscope.window.pages.guide import GuidePage
from regscope.window.pages.outliers import OutliersPage
from regscope.window.pages.over_time import OverTimePage
from regscope.window.pages.overview import OverviewPage
from regscope.window.pages.page import Page
from regscope.window.pages.ranges import RangesPage
from regscope.window.pages.segments import SegmentsPage
from regscope.window.pages.sweeps import SweepsPage
from regscope.window.pages.weak_spots import WeakSpotsPage
from regscope.window.pages.what_if import WhatIfPage
from regscope.window.rows.panel import RowsPanel
from regscope.window.scope.bar import ScopeBar
from regscope.window.sidebar.data import DataPanel
from regscope.window.sidebar.ledger import LedgerDialog
from regscope.window.state.session import PREPARE, Session
from regscope.window.widgets.controls import Picker, named
from regscope.window.widgets.layouts import STRETCH, button, column, frame, row
from regscope.window.widgets.plot import Plot
from regscope.window.widgets.prompts import Sheet

PAGES: dict[str, dict[str, type[Page]]] = {
    "Overview": {"Overview": OverviewPage},
    "Outliers": {"In your data": OutliersPage, "What if": WhatIfPage, "Sweeps": SweepsPage},
    "Compare": {"Compare": ComparePage},
    "Diagnose": {"Weak spots": WeakSpotsPage, "Segments": SegmentsPage, "Calibration": CalibrationPage},
    "Over time": {"Over time": OverTimePage},
    "Ranges": {"Ranges": RangesPage},
    "Guide": {"Guide": GuidePage},
}


class Workspace(QWidget):
    layout_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._prepared: Dataset | None = None
        self.pages: dict[str, Page] = {}
        self._last_page: dict[str, int] = {}  # of each tab
        self.tabs, self.sub_tabs = _tab_bar("Views", TABS), _tab_bar("Parts of this view", ())
        self.sub_tabs.setProperty("role", "pills")
        self.sub_tabs.hide()
        self.model = Picker("Model shown", session.set_focus, 17, "The model that single-model plots and tables show")
        self.main_metric = Picker(
            "Main metric", lambda key: session.edit(metric=key), 9, "The metric that ranks the models"
        )
        for picker in (self.model, self.main_metric):
            picker.setMinimumWidth(78)  # so that the window fits a small screen at 200%
        self.caveat = label(role="caveat", wrap=True)
        self._stack = QStackedWidget()
        self.data = DataPanel(session, self.show_ledger)
        self.rows = RowsPanel(session, self.toggle_rows)
        self.rows.hide()
        self._rows_button = button("Rows", self.toggle_rows)
        self._model_title = label("Model", "muted")

        bar = row(
            self.tabs,
            STRETCH,
            self._model_title,
            self.model,
            label("Rank by", "muted"),
            self.main_metric,
            self._rows_button,
        )
        bar.setSpacing(6)
        self.scope = ScopeBar(session)
        heading = column(bar, self.scope, row(self.sub_tabs, STRETCH), self.caveat, spacing=5)
        heading.setContentsMargins(10, 2, 10, 0)
        self._across = _splitter(
            Qt.Orientation.Horizontal, self.data, frame(column(heading, (self._stack, 1), spacing=0))
        )
        self._down = _splitter(Qt.Orientation.Vertical, self._across, self.rows)
        self._across.setStretchFactor(1, 1)
        self._down.setStretchFactor(0, 1)
        self._across.setSizes([236, 1044])
        self._down.setSizes([480, 214])
        for name, splitter in self._splitters.items():
            if isinstance(state := QSettings().value(name), QByteArray):
                splitter.restoreState(state)
        self.setLayout(column(self._down))

        self.tabs.currentChanged.connect(self._turn_tab)
        self.sub_tabs.currentChanged.connect(self._turn_page)
        session.changed.connect(self._refresh)
        session.opened.connect(self._start_over)
        session.page_wanted.connect(self.show_page)
        session.selection_changed.connect(self._reveal_rows)
        self._turn_tab()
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
        tab = next(tab for tab, pages in PAGES.items() if name in pages)
        self._last_page[tab] = list(PAGES[tab]).index(name)
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(list(TABS).index(tab))
        self._turn_tab()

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
    def _turn_tab(self) -> None:
        tab = list(TABS)[self.tabs.currentIndex()]
        with QSignalBlocker(self.sub_tabs):
            while self.sub_tabs.count():
                self.sub_tabs.removeTab(0)
            for name in PAGES[tab]:
                self.sub_tabs.addTab(name)
            self.sub_tabs.setCurrentIndex(self._last_page.get(tab, 0))
        self.sub_tabs.setVisible(len(PAGES[tab]) > 1)
        self._turn_page()

    @Slot()
    def _turn_page(self) -> None:
        tab = list(TABS)[self.tabs.currentIndex()]
        self._last_page[tab] = self.sub_tabs.currentIndex()
        name, kind = list(PAGES[tab].items())[self.sub_tabs.currentIndex()]
        if name not in self.pages:
            self.pages[name] = kind(self._session)
            self._stack.addWidget(self.pages[name])
        self._session.need((*kind.needs, *kind.later))
        self._stack.setCurrentWidget(self.pages[name])
        self._show_caveat()

    @Slot()
    def _start_over(self) -> None:
        self.rows.hide()
        self.tabs.setCurrentIndex(0)
        if (result := self._session.result) is not None:
            # Diagnose opens where there is something to read.
            can_search = result.dataset.spare_columns and len(result.cohort.actuals) >= FEWEST_ROWS
            self._last_page["Diagnose"] = list(PAGES["Diagnose"]).index("Weak spots" if can_search else "Calibration")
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
            for widget in (self._model_title, self.model):
                widget.setVisible(len(result.models) > 1)
            if not type(self.page).applies(result):
                self.tabs.setCurrentIndex(0)
            for index, tab in enumerate(TABS):
                # Told what it already knows, Qt forgets that another tab has left a gap.
                if any(page.applies(result) for page in PAGES[tab].values()) != self.tabs.isTabVisible(index):
                    self.tabs.setTabVisible(index, not self.tabs.isTabVisible(index))
                    self.tabs.updateGeometry()
            self.model.fill(named(result.ranked), self._session.focus)
            self.main_metric.fill([(metric.label, key) for key, metric in result.offered.items()], result.metric.key)
        self._show_caveat()
        if dataset is not self._prepared:
            self._prepared = dataset
            if dataset is not None:
                self._session.worker.submit(PREPARE, partial(_hash_sources, dataset), lambda _: None)

    def _show_caveat(self) -> None:
        """Overview has it in its headline. No other page may show a score without it either."""
        result = self._session.result
        text = caveat(result) if result is not None and self.tabs.currentIndex() > 0 else ""
        self.caveat.setText(text)
        self.caveat.setVisible(bool(text))


def _hash_sources(dataset: Dataset) -> None:
    """At once, so that a project can still be saved if a file changes later."""
    for files in dataset.files:
        if not files.version.is_stale():
            files.version.digest()


def _tab_bar(name: str, titles: Iterable[str]) -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    bar.setAccessibleName(name)
    for title in titles:
        bar.addTab(title)
    return bar


def _splitter(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
