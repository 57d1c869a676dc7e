"""The few questions that must be answered before anything else can happen."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QPushButton, QWidget

from regscope.data.suffixes import SUFFIXES
from regscope.qt.literal import no_mnemonic
from regscope.study.spec import PROJECT_SUFFIX
from regscope.window.state.worker import Worker
from regscope.window.widgets.layouts import STRETCH, Part, button, column, row

Value = TypeVar("Value")

OPENABLE = f"Data and projects ({' '.join(f'*{s}' for s in (*SUFFIXES, PROJECT_SUFFIX))});;All files (*)"


def choose(parent: QWidget, text: str, answers: Sequence[str]) -> str | None:
    """The first answer is the default. None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "RegScope", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = {box.addButton(no_mnemonic(answer), QMessageBox.ButtonRole.ActionRole): answer for answer in answers}
    default = next(iter(buttons))
    default.setProperty("role", "primary")
    default.style().polish(default)
    box.setDefaultButton(default)
    box.exec()
    box.deleteLater()
    return next((answer for pressed, answer in buttons.items() if pressed is box.clickedButton()), None)


def file_to_open(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), OPENABLE)[0])


def files_to_open(parent: QWidget, title: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), OPENABLE)[0]
    return [path for name in names if (path := _remembered(name))]


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def file_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each suffix to its description."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    safe_stem = " ".join(re.sub(r'[<>:"/\\|?*]', " ", stem).split())
    proposal = _last_folder() / f"{safe_stem}{next(iter(kinds))}"
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(proposal), ";;".join(filters))
    path = _remembered(name)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    # The dialog has only asked about the name without its suffix.
    return None if path.exists() and not choose(parent, f"{path.name} exists already.", ["Replace it"]) else path


class Sheet(QDialog):
    """A dialog that lets the worker's results keep arriving while it is open."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._is_done = False

    def submit(
        self,
        worker: Worker,
        lane: str,
        work: Callable[[], Value],
        done: Callable[[Value], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """A job that ends with the dialog. Closing starts none, though boxes then announce their text."""
        if not self._is_done:
            worker.submit(lane, work, done, failed)
            self.finished.connect(lambda _: worker.cancel(lane))

    def done(self, result: int) -> None:
        self._is_done = True
        super().done(result)

    def showEvent(self, event: QShowEvent) -> None:
        """On a small screen, its buttons would otherwise lie beyond the edge."""
        self.resize(self.size().boundedTo(self.screen().availableSize() - QSize(20, 40)))
        super().showEvent(event)

    def lay_out(self, *parts: Part, accept: str = "", extra: Sequence[Part] = ()) -> QPushButton:
        """Gives the main button. Without `accept`, that only closes."""
        main = button(accept or "Close", self.accept, "primary")
        main.setDefault(True)
        cancel = [button("Cancel", self.reject)] if accept else []
        self.setLayout(column(*parts, row(*extra, STRETCH, *cancel, main), spacing=10, margin=16))
        return main


def _last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)
