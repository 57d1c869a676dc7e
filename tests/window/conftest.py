import gc
import threading
from collections import deque

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from regscope.base.errors import InputError
from regscope.qt import log
from regscope.window.files import recovery
from regscope.window.main_window import MainWindow
from regscope.window.widgets import prompts
from tests.window.driver import Driver


@pytest.fixture
def answers(monkeypatch):
    """What the user will answer to each blocking prompt and file dialog, in turn. `asked` keeps the questions."""

    class Answers(deque):
        asked = []  # noqa: RUF012

    queue = Answers()

    def answer(parent, text, *details):
        queue.asked.append(text)
        return queue.popleft()

    def paths(parent, text):
        chosen = answer(parent, text)
        return chosen if isinstance(chosen, list) else [chosen] * (chosen is not None)

    for name in ("choose", "file_to_open", "folder_to_open", "file_to_save"):
        monkeypatch.setattr(prompts, name, answer)
    monkeypatch.setattr(prompts, "files_to_open", paths)
    return queue


@pytest.fixture
def new_window(qtbot, tmp_path, monkeypatch, answers):
    """Opens windows with settings of their own, and fails a test that leaves a thread or a fault behind."""
    QCoreApplication.setOrganizationName("RegScope tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    for module in (log, recovery):
        monkeypatch.setattr(module, "own_folder", lambda: tmp_path / "own")
    gc.disable()  # as in the application, which collects on the GUI thread only
    windows, faults = [], []

    def open_window():
        window = MainWindow()
        window.worker.failed.connect(lambda error: faults.append(error))
        window.session.failed.connect(lambda error, _: faults.append(error))
        window.resize(1280, 720)
        window.show()
        qtbot.waitExposed(window)
        windows.append(window)
        return Driver(qtbot, window, tmp_path)

    open_window.faults = faults
    yield open_window
    for window in windows:
        assert window.worker.close(patience=30)
        window.recovery.close()
        window.deleteLater()
    windows.clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect()
    assert not [thread for thread in threading.enumerate() if thread.name == "regscope-job"]
    assert not [fault for fault in faults if not isinstance(fault, InputError)]


@pytest.fixture
def app(new_window):
    return new_window()


@pytest.fixture
def hold(monkeypatch):
    """Makes a function wait on the worker until `release` is called."""
    gate = threading.Event()

    def hold(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **named: (gate.wait(30), function(*args, **named))[1])

    hold.release = gate.set
    yield hold
    gate.set()
