"""Saving the project, without blocking the window and without erasing what another window has saved."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from regscope.base.errors import InputError
from regscope.project.editing import with_work_of
from regscope.qt.literal import label
from regscope.study.spec import PROJECT_SUFFIX
from regscope.window.state.document import Document
from regscope.window.state.session import PREPARE, Session
from regscope.window.widgets import prompts
from regscope.window.widgets.status import Banner

if TYPE_CHECKING:
    from regscope.project.storage import Project

SAVE, DISCARD = "Save…", "Don't save"
KEEP_BOTH, ELSEWHERE, REPLACE = "Keep its exclusions and notes too", "Save under another name…", "Replace it"


class Saving(QObject):
    saved = Signal(object)  # the path
    postponed = Signal(object)  # likewise
    _ready = Signal()

    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner
        self._waiting: tuple[Document, Path] | None = None
        session.changed.connect(self._go_on)
        session.worker.job_ended.connect(self._go_on)

    def save(self, ask: bool = False, leaving: bool = False) -> bool:
        """Whether it is saved by now. While a change is being computed, saving follows when that is done."""
        session, document = self._session, self._session.document
        assert document is not None
        path = None if ask else document.project
        stem = Path(session.spec.inputs.main.name).stem
        path = path or prompts.file_to_save(self._window, "Save project", stem, {PROJECT_SUFFIX: "RegScope project"})
        if path is None:
            return False
        # Leaving a box enters what was typed in it. A project must then hold only settings that work.
        if (typing := self._window.focusWidget()) is not None:
            typing.clearFocus()
            typing.setFocus()
        self._waiting = None
        if self._must_wait and not leaving:
            self._waiting = (document, path)
            self.postponed.emit(path)
            return False
        return (not self._must_wait or self._wait()) and self._write(path)

    def may_leave(self) -> bool:
        if not self._session.has_unsaved_work and self._waiting is None:
            return True
        asked = f"The review of {self._session.spec.inputs.main.name} has changes that are not saved."
        if self._session.is_as_pasted:
            asked = "The pasted cells are not saved anywhere."
        answer = prompts.choose(self._window, asked, [SAVE, DISCARD])
        if answer == DISCARD:
            self._waiting = None
        return answer == DISCARD or (answer == SAVE and self.save(leaving=True))

    @property
    def _must_wait(self) -> bool:
        """For the verdict on a change, or for the hashes."""
        return self._session.is_unproven or self._session.worker.is_busy(PREPARE)

    def _wait(self) -> bool:
        """False if the user would rather go back to the review."""
        sheet = prompts.Sheet(self._window, "Saving")
        text = label("The project is saved as soon as your last change has been computed.", wrap=True)
        sheet.lay_out(text, accept="Save without that change")
        self._ready.connect(sheet.accept)
        return bool(sheet.exec())

    @Slot()
    def _go_on(self) -> None:
        if self._must_wait:
            return
        self._ready.emit()
        waiting, self._waiting = self._waiting, None
        if waiting is not None and waiting[0] is self._session.document:
            self._write(waiting[1])

    def _write(self, path: Path) -> bool:
        from regscope.project.storage import load_project, save_review

        session, document, result = self._session, self._session.document, self._session.result
        assert document is not None and result is not None
        ours = spec = session.proven_spec
        try:
            if path == document.project and path.is_file() and (theirs := _readable(path)) != document.stored:
                asked = f"{path.name} has been changed since you opened it, perhaps in another window."
                answers = [KEEP_BOTH] if theirs is not None else []
                answer = prompts.choose(self._window, asked, [*answers, ELSEWHERE, REPLACE])
                if answer in (None, ELSEWHERE):
                    return answer == ELSEWHERE and self.save(ask=True, leaving=True)
                if answer == KEEP_BOTH and theirs is not None:
                    spec = replace(spec, exclusions=result.identified(spec.exclusions))
                    spec = with_work_of(spec, theirs.spec, document.stored.spec if document.stored else None)
            save_review(spec, result, path)
            document.stored = load_project(path)
        except InputError as error:
            self._banner.report(error)
            return False
        document.project, document.unsaved, document.saved = path, False, spec
        if spec != ours:
            session.edit(exclusions=spec.exclusions, notes=spec.notes)
        self.saved.emit(path)
        session.changed.emit()
        return True


def _readable(path: Path) -> Project | None:
    from regscope.project.storage import load_project

    try:
        return load_project(path)
    except InputError:
        return None
