"""The window: its menus, and the empty or the working view beneath them."""

from __future__ import annotations

import gc
import importlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSettings, Qt, QUrl, Slot
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.project.examples import Example
from regscope.qt.literal import no_mnemonic
from regscope.window import style
from regscope.window.files.opening import Opening
from regscope.window.files.recovery import Recovery, discard, project_behind, review_in
from regscope.window.files.saving import Saving
from regscope.window.menus import EXPORTS, RECENT_MENU, Command, Menu, menus
from regscope.window.state.document import Document
from regscope.window.state.session import Session
from regscope.window.state.worker import Worker
from regscope.window.welcome import Welcome
from regscope.window.widgets import prompts
from regscope.window.widgets.layouts import button, column, frame, tab_stops
from regscope.window.widgets.status import Activity, Banner

if TYPE_CHECKING:
    from regscope.window.workspace import Workspace

STATUS_MS = 5_000
WAIT, ABANDON = "Finish, then quit", "Quit without it"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.session = Session(self.worker)
        self.theme_choice = str(QSettings().value("theme", "system"))
        self._follow_theme()
        self.banner = Banner()
        self.saving = Saving(self, self.session, self.banner)
        self.recovery = Recovery(self.session, self.banner)
        self.opening = Opening(self, self.session, self.banner, self.saving.may_leave)
        self.welcome = Welcome(
            self.opening.choose_file,
            self.opening.choose_folder,
            self.opening.type_numbers,
            self.open_example,
            self.opening.open_path,
        )
        self.activity = Activity(self.worker, self.cancel)
        self._workspace: Workspace | None = None
        self._exports: list[Path] = []  # that are being written
        self._quit_after_exports = False
        self._recovered: tuple[Document, Path] | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(frame(column(self.banner, (self._stack, 1), spacing=0)))
        self._written = Path()
        self._open_written = button(
            "Open it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._written))), "link"
        )
        self.statusBar().addPermanentWidget(self._open_written)
        self.statusBar().messageChanged.connect(self._open_written.hide)
        self._open_written.hide()
        self.session.opened.connect(self.statusBar().clearMessage)
        self.statusBar().setContentsMargins(6, 0, 10, 0)
        self.statusBar().addPermanentWidget(self.activity)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(26)
        self.setAcceptDrops(True)

        self.commands: dict[QAction, Command] = {}
        self._recent_menu = QMenu(self)
        for menu in menus(self):
            self._fill(self.menuBar().addMenu(menu.text), menu)
        self.session.changed.connect(self._refresh)
        self.session.requested.connect(self._refresh)
        self.session.opened.connect(self._adopt_recovered)
        self.session.selection_changed.connect(self._refresh_commands)
        self.worker.failed.connect(self.banner.report)
        self.opening.recent_changed.connect(self._show_recent)
        self.saving.saved.connect(self._note_saved)
        self.session.exported.connect(self._note_written)
        self.saving.postponed.connect(self._note_postponed)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        self._show_recent()
        self._refresh()
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(style.FIRST_SIZE))

    @property
    def workspace(self) -> Workspace:
        """Built on first use, as it brings in numpy and pyqtgraph."""
        if self._workspace is None:
            from regscope.window.workspace import Workspace

            self._workspace = Workspace(self.session, self.opening.choose_file, partial(self.export, ".pdf"))
            self._workspace.layout_changed.connect(self._refresh_commands)
            self._stack.addWidget(self._workspace)
        return self._workspace

    def warm_up(self) -> None:
        """Load the libraries while the user is still choosing a file."""
        self.worker.submit("imports", lambda: importlib.import_module("regscope.reports.export"), self._build_workspace)

    def offer_recovery(self) -> None:
        for path in self.recovery.abandoned_copies()[:1]:
            offers = {"Restore it": partial(self._recover, path), "Discard it": partial(discard, path)}
            self.banner.say(f"RegScope closed before {review_in(path)} was saved.", offers, dismiss="Later")

    def is_settled(self) -> bool:
        """Whether all work is done and drawn."""
        return self.worker.is_idle and not self._exports and (self._workspace is None or self._workspace.is_settled())

    def open_example(self, example: Example) -> None:
        self.opening.open_example(example)

    def close_review(self) -> None:
        if self.saving.may_leave():
            self.banner.hide()
            self.session.close_review()

    def cancel(self) -> None:
        self.worker.interrupt()
        self.session.cancel()

    def export(self, suffix: str) -> None:
        """A report's contents are chosen before its name."""
        from regscope.window.files.report_dialog import ReportDialog

        if suffix in (".pdf", ".html"):
            dialog = ReportDialog(self, self.session, suffix)
            dialog.accepted.connect(lambda: self._export_as(dialog.format.value))
            dialog.open()
        else:
            self._export_as(suffix)

    def _export_as(self, suffix: str) -> None:
        from regscope.window.files.exporting import Exporting

        stem = f"{Path(self.session.spec.inputs.main.name).stem} {'errors' if suffix == '.csv' else 'review'}"
        path = prompts.file_to_save(self, "Export", stem, {suffix: EXPORTS[suffix].replace("&", "")})
        if path is not None and path in self._exports:
            self.banner.say(f"{path.name} is still being written. Export it again once that is done.")
        elif path is not None:
            self._exports.append(path)
            Exporting(self.session, path).ended.connect(partial(self._note_exported, path))

    def _note_exported(self, path: Path, written: bool) -> None:
        self._exports.remove(path)
        self._quit_after_exports &= written  # a failure must be seen
        if self._quit_after_exports and not self._exports:
            self._quit_after_exports = False
            self.close()

    def _may_end_exports(self) -> bool:
        if not self._exports:
            return True
        names = listing(path.name for path in self._exports)
        asked = f"{names} {'is' if len(self._exports) == 1 else 'are'} still being written."
        answer = prompts.choose(self, asked, [WAIT, ABANDON])
        self._quit_after_exports = answer == WAIT and bool(self._exports)
        return answer == ABANDON or (answer == WAIT and not self._exports)

    def copy(self) -> None:
        widget = QApplication.focusWidget()
        while widget is not None and not hasattr(widget, "copy_to_clipboard"):
            widget = widget.parentWidget()
        if widget is not None and hasattr(widget, "copy_to_clipboard"):
            widget.copy_to_clipboard()
        self.statusBar().showMessage("Copied." if widget else "Click a table or a plot first.", STATUS_MS)

    def set_theme(self, choice: str) -> None:
        self.theme_choice = choice
        QSettings().setValue("theme", choice)
        self._follow_theme()

    def toggle_log_axes(self) -> None:
        self.session.set_look(self.session.theme, not self.session.log_axes)
        if self.session.log_axes:
            self.statusBar().showMessage(
                "An axis turns logarithmic only where all its values are above zero.", STATUS_MS
            )

    def show_manual(self) -> None:
        from regscope.window.help import Manual

        Manual(self).show()

    def show_about(self) -> None:
        from regscope.window.help import About

        About(self).open()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        stops, focused = (
            [*tab_stops(self.centralWidget()), *tab_stops(self._open_written), *tab_stops(self.activity)],
            self.focusWidget(),
        )
        at = next(
            (at for at, stop in enumerate(stops) if focused and (stop is focused or stop.isAncestorOf(focused))), None
        )
        if stops:
            stop = stops[0 if at is None else (at + (1 if forwards else -1)) % len(stops)]
            stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        return bool(stops)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.opening.notice_changes()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Asking now would keep the file manager waiting for the drop to end.
        self.worker.submit("drop", lambda: paths, self.opening.drop)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_end_exports() and self.saving.may_leave()):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        if self._workspace is not None:
            self._workspace.remember_layout()
        self.worker.close(patience=0)
        self.recovery.close()
        event.accept()

    def _fill(self, widget: QMenu, menu: Menu) -> None:
        for entry in menu.entries:
            if entry is None:
                widget.addSeparator()
            elif isinstance(entry, Menu):
                submenu = widget.addMenu(entry.text)
                self._recent_menu = submenu if entry.text == RECENT_MENU else self._recent_menu
                self._fill(submenu, entry)
            else:
                action = widget.addAction(entry.text)
                if isinstance(entry.keys, str):
                    action.setShortcut(QKeySequence(entry.keys))
                else:
                    action.setShortcuts(entry.keys)
                action.setMenuRole(entry.role)
                action.setCheckable(entry.checked is not None)
                action.triggered.connect(lambda _=False, command=entry: command.run())
                self.commands[action] = entry

    def _build_workspace(self, _: object) -> None:
        self.workspace.ensurePolished()
        # The libraries stay for good, and walking them would stall each full collection. Users' rows must not stay.
        if self.session.result is None and not self.session.is_computing:
            gc.freeze()

    def _recover(self, path: Path) -> None:
        if self.saving.may_leave():
            self._recovered = (Document(project_behind(path), unsaved=True), path)
            try:
                self.opening.open_project(path, self._recovered[0])
            except InputError as error:
                self.banner.report(error)

    @Slot()
    def _adopt_recovered(self) -> None:
        if self._recovered is not None and self._recovered[0] is self.session.document:
            self.recovery.adopt(self._recovered[1])
        self._recovered = None

    @Slot()
    def _follow_theme(self) -> None:
        theme = style.theme_for(self.theme_choice)
        style.apply_theme(theme)
        self.session.set_look(theme, self.session.log_axes)

    @Slot()
    def _refresh(self) -> None:
        document = self.session.document
        self._stack.setCurrentWidget(self.welcome if document is None else self.workspace)
        if document is None:
            self.setWindowTitle("RegScope")
        else:
            name = document.spec.inputs.main.name
            name = f"{document.project.name} ({name})" if document.project else name
            self.setWindowTitle(f"{name}{' •' if self.session.has_unsaved_work else ''} - RegScope")
        self._refresh_commands()

    @Slot()
    def _refresh_commands(self) -> None:
        for action, command in self.commands.items():
            action.setEnabled(command.enabled())
            if command.checked is not None:
                action.setChecked(command.checked())

    @Slot()
    def _show_recent(self) -> None:
        paths = self.opening.recent
        self.welcome.show_recent(paths)
        self._recent_menu.clear()
        self._recent_menu.setEnabled(bool(paths))
        for path in paths:
            self._recent_menu.addAction(no_mnemonic(path.name), partial(self.opening.open_path, path))

    @Slot(object)
    def _note_saved(self, path: Path) -> None:
        self.opening.remember(path)
        self.statusBar().showMessage(f"{path.name} is saved.", STATUS_MS)

    @Slot(object)
    def _note_written(self, path: Path) -> None:
        self._written = path
        self.statusBar().showMessage(f"{path.name} is saved.")
        self._open_written.show()

    @Slot(object)
    def _note_postponed(self, path: Path) -> None:
        self.statusBar().showMessage(f"{path.name} is saved as soon as your last change has been computed.")
