"""Background jobs in lanes. The latest job in a lane wins, and lanes never cancel each other."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal, Slot

from regscope.base.progress import Cancelled, Job, current_job

Value = TypeVar("Value")

NICENESS = 10
# Laying out and painting take several turns of the event loop. They are over once a timer ticks on time.
MS_PER_TICK, MS_ON_TIME = 2, 6


@dataclass(frozen=True, eq=False)
class _Order:
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    interrupted: Callable[[], None] | None
    job: Job


class Worker(QObject):
    """Every method but `post` belongs to the GUI thread, and so does every callback."""

    activity_changed = Signal()
    job_ended = Signal()  # after its own callback
    failed = Signal(object)  # the exception of a job that has no handler of its own
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.activities: dict[Hashable, tuple[str, float | None]] = {}
        self._wanted: dict[Hashable, _Order] = {}
        self._threads: dict[Hashable, threading.Thread] = {}
        self._closed = False
        self._may_run = threading.Event()
        self._may_run.set()
        self._resuming = QTimer(self, interval=MS_PER_TICK, timerType=Qt.TimerType.PreciseTimer)
        self._resuming.timeout.connect(self._resume_if_quiet)
        self._since_tick = QElapsedTimer()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._threads

    def is_busy(self, lane: Hashable) -> bool:
        return lane in self._wanted

    def submit(
        self,
        lane: Hashable,
        work: Callable[[], Value],
        done: Callable[[Value], None],
        failed: Callable[[Exception], None] | None = None,
        interrupted: Callable[[], None] | None = None,
    ) -> None:
        if self._closed:
            return
        self.cancel(lane)
        self._wanted[lane] = _Order(
            work, done, failed or self.failed.emit, interrupted, Job(partial(self._heard, lane), self._may_run)
        )
        if lane not in self._threads:
            self._start(lane)

    def post(self, callback: Callable[[], None]) -> None:
        """From inside a job: call back on the GUI thread, if the job is still wanted by then."""
        self._send(partial(self._call_if_wanted, current_job.get(), callback))

    def give_way(self) -> None:
        """Hold every job until what is about to be shown is painted, which takes three times as long beside them."""
        self._may_run.clear()
        self._since_tick.start()
        self._resuming.start()

    def cancel(self, lane: Hashable) -> None:
        if order := self._wanted.pop(lane, None):
            order.job.cancel()
        if self.activities.pop(lane, None):
            self.activity_changed.emit()

    def interrupt(self) -> None:
        """The user's Cancel: stop every job that has said what it is doing."""
        for lane in list(self.activities):
            order = self._wanted[lane]
            self.cancel(lane)
            if order.interrupted is not None:
                order.interrupted()

    def close(self, patience: float = 2.0) -> bool:
        """Cancel everything. False if some library call is still running after `patience` seconds."""
        self._closed = True
        for lane in list(self._wanted):
            self.cancel(lane)
        deadline = time.monotonic() + patience
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads.values())

    @Slot()
    def _resume_if_quiet(self) -> None:
        if self._since_tick.restart() <= MS_ON_TIME or self._may_run.is_set():
            self._resuming.stop()
            self._may_run.set()

    def _start(self, lane: Hashable) -> None:
        order = self._wanted[lane]
        # The thread gets no callbacks: they hold widgets, which must not be released there.
        thread = threading.Thread(
            target=self._run, args=(lane, order.work, order.job), name="regscope-job", daemon=True
        )
        thread.start()
        self._threads[lane] = thread

    def _run(self, lane: Hashable, work: Callable[[], Any], job: Job) -> None:
        value, error = None, None
        if sys.platform == "linux":
            # This sets the thread's own priority, so that many busy jobs on few cores leave the window its turn.
            with suppress(OSError):
                os.nice(NICENESS)
        try:
            with job.running():
                value = work()
        except Exception as raised:
            # The frames would keep a failed job's arrays alive, which matters most when memory ran out.
            traceback.clear_frames(raised.__traceback__)
            error = raised
        self._send(partial(self._finish, lane, job, value, error))

    def _send(self, callback: Callable[[], None]) -> None:
        if not self._closed:
            self._posted.emit(callback)

    def _heard(self, lane: Hashable, activity: str, fraction: float | None) -> None:
        self._send(partial(self._note_activity, lane, activity, fraction))

    @Slot(object)
    def _call(self, callback: Callable[[], None]) -> None:
        if not self._closed:
            callback()

    def _call_if_wanted(self, job: Job | None, callback: Callable[[], None]) -> None:
        if any(order.job is job for order in self._wanted.values()):
            callback()

    def _note_activity(self, lane: Hashable, activity: str, fraction: float | None) -> None:
        if lane in self._wanted:
            self.activities[lane] = (activity, fraction)
            self.activity_changed.emit()

    def _finish(self, lane: Hashable, job: Job, value: Any, error: Exception | None) -> None:
        self._threads.pop(lane).join()
        order = self._wanted.get(lane)
        if order is not None and order.job is not job:
            self._start(lane)
        elif order is not None:
            self.cancel(lane)
            if error is None:
                order.done(value)
            elif not isinstance(error, Cancelled):
                order.failed(error)
            self.job_ended.emit()
