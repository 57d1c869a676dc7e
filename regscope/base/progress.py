"""How long work reports its progress and learns that it is no longer wanted.

The job is held beside the thread and never passed down, because passes over the rows also start from formulas and
from lazy attributes. Outside a job, `checkpoint` and `announce` do nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

Listener = Callable[[str, float | None], None]

LONGEST_WAIT = 0.2  # seconds


class Cancelled(Exception):
    """Raised inside a job that was cancelled."""


class Job:
    """While `may_run` is clear, the job gives way at its checkpoints."""

    def __init__(self, listener: Listener | None = None, may_run: Event | None = None) -> None:
        self.listener = listener
        self._may_run = may_run
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self._may_run is not None and not self._may_run.is_set() and not self._may_run.wait(LONGEST_WAIT):
            self._may_run.set()  # whoever wanted the way is blocked, perhaps by waiting for this very job
        if self._cancelled:
            raise Cancelled

    @contextmanager
    def running(self) -> Iterator[None]:
        """Make this the current job of the thread, and of the helper threads that `parallel` starts for it."""
        token = current_job.set(self)
        try:
            yield
        finally:
            current_job.reset(token)


current_job: ContextVar[Job | None] = ContextVar("job", default=None)


def checkpoint() -> None:
    """Raise Cancelled if the current job is. Long work calls this at least every few tenths of a second."""
    if (job := current_job.get()) is not None:
        job.check()


def announce(activity: str, fraction: float | None = None) -> None:
    """A checkpoint that also says what is being done and, where it is known, what share of it is finished."""
    checkpoint()
    if (job := current_job.get()) is not None and job.listener is not None:
        job.listener(activity, fraction)
