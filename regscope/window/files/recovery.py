"""Keeping a copy of unsaved work, to offer back after a crash."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Slot

from regscope.base.errors import InputError
from regscope.qt.log import own_folder
from regscope.study.spec import PROJECT_SUFFIX, Spec
from regscope.window.state.session import PREPARE, Session
from regscope.window.widgets.status import Banner

MS_BEFORE_A_COPY = 1_000
PLACE_SUFFIX = ".path"  # of the file beside a copy that says which project it is of


class Recovery(QObject):
    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__(session)
        self._session, self._banner = session, banner
        self._copy = own_folder() / "recovery" / f"{os.urandom(12).hex()}{PROJECT_SUFFIX}"
        # A copy whose lock nobody holds was left by a window that crashed.
        self._lock = _lock_of(self._copy)
        self._copied: Spec | None = None
        self._failure_is_told = False
        self.copy_timer = QTimer(self, singleShot=True, interval=MS_BEFORE_A_COPY)
        self.copy_timer.timeout.connect(self._keep_copy)
        for signal in (session.changed, session.requested, session.drafted):
            signal.connect(self._schedule_copy)

    def abandoned_copies(self) -> list[Path]:
        """Newest first."""
        found = []
        for path in self._copy.parent.glob(f"*{PROJECT_SUFFIX}"):
            lock = _lock_of(path)
            if path != self._copy and lock.tryLock(0):
                lock.unlock()
                found.append(path)
        return sorted(found, key=lambda path: -path.stat().st_mtime)

    def adopt(self, abandoned: Path) -> None:
        """Recovered work is now open here, so its copy becomes this window's."""
        with suppress(OSError):
            self._lock.tryLock(0)
            abandoned.replace(self._copy)
            abandoned.with_suffix(PLACE_SUFFIX).replace(self._copy.with_suffix(PLACE_SUFFIX))

    def close(self) -> None:
        self.copy_timer.stop()
        self._drop_copy()
        self._lock.unlock()

    def _drop_copy(self) -> None:
        self._copied = None
        with suppress(OSError):
            self._copy.with_suffix(PLACE_SUFFIX).unlink(missing_ok=True)
            self._copy.unlink()

    @Slot()
    def _schedule_copy(self) -> None:
        if not self._session.has_unsaved_work:
            self._drop_copy()
        elif not self.copy_timer.isActive():  # so that steady typing cannot put it off
            self.copy_timer.start()

    @Slot()
    def _keep_copy(self) -> None:
        from regscope.project.storage import save_review

        session = self._session
        if session.worker.is_busy(PREPARE):
            self.copy_timer.start()  # the hashes are on their way
        elif session.has_unsaved_work and session.result is not None and session.proven_spec != self._copied:
            try:
                self._copy.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                self._lock.tryLock(0)
                save_review(session.proven_spec, session.result, self._copy)
                if session.document is not None and session.document.project is not None:
                    self._copy.with_suffix(PLACE_SUFFIX).write_bytes(os.fsencode(session.document.project))
                self._copied, self._failure_is_told = session.proven_spec, False
            except (InputError, OSError) as error:
                self._tell_failure(error)

    def _tell_failure(self, error: InputError | OSError) -> None:
        logging.getLogger("regscope").warning("No recovery copy could be kept: %s", error)
        if not self._failure_is_told:
            self._failure_is_told = True
            cause = error.message.rpartition(": ")[2].rstrip(".") if isinstance(error, InputError) else error.strerror
            self._banner.say(
                f"No recovery copy can be kept ({cause}), so a crash would lose your changes. Save the project."
            )


def project_behind(copy: Path) -> Path | None:
    """Where the work in a copy was last saved, if ever."""
    with suppress(OSError):
        return Path(os.fsdecode(copy.with_suffix(PLACE_SUFFIX).read_bytes()))
    return None


def discard(copy: Path) -> None:
    for path in (copy, copy.with_suffix(PLACE_SUFFIX)):
        path.unlink(missing_ok=True)


def review_in(copy: Path) -> str:
    """So that nobody has to discard work without knowing which it is."""
    from regscope.project.storage import load_project

    try:
        return f"the review of {load_project(copy).spec.inputs.main.name}"
    except InputError:
        return "a review"


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only a dead process makes it stale, never its age
    return lock
