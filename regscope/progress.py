"""How long work reports its progress and learns that it is no longer wanted."""

from collections.abc import Callable


class Cancelled(Exception):
    """Raised inside a job that was cancelled."""


class Progress:
    """Long work calls `step` or `check` at least every few tenths of a second."""

    def __init__(self, listener: Callable[[str, float | None], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self._cancelled:
            raise Cancelled

    def step(self, activity: str, fraction: float | None = None) -> None:
        """Say what is being done and, where it is known, what share of it is finished."""
        self.check()
        if self._listener is not None:
            self._listener(activity, fraction)
