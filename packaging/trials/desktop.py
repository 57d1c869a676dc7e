"""A desktop with a window manager, where a trial opens RegScope, times it, looks at it and closes it."""

import os
import select
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import screen
from project import BUILD, NAME
from shell import Word, check, emptied, output, say, succeeds
from system_packages import install_tools

PATIENCE_SECONDS = 180
LAUNCHES = 5


def install() -> None:
    screen.install()
    install_tools({"openbox": "openbox", "xprop": "x11-utils", "wmctrl": "wmctrl", "import": "imagemagick"})


def trial_folder(name: str) -> Path:
    return emptied(BUILD / "trials" / name)


def wait_until(holds: Callable[[], object], failure: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        check(time.monotonic() < deadline, failure)
        time.sleep(0.2)


class Desktop:
    def __init__(self, display: str) -> None:
        self.env = {"DISPLAY": display}

    @contextmanager
    def window(self, *command: Word) -> Iterator[float]:
        """Start RegScope, and give the seconds until its window is on the screen. Close it as its ✕ button does."""
        with screen.background("xprop", "-root", "-spy", "_NET_CLIENT_LIST", env=self.env) as spy:
            self._next_change(spy)  # The list as it stands.
            start = time.perf_counter()
            with screen.background(*command, env=self.env) as app:
                while b"0x" not in self._next_change(spy):
                    pass
                yield time.perf_counter() - start
                self.wait_for_title(NAME)
                output("wmctrl", "-c", NAME, env=self.env)
                check(app.wait(PATIENCE_SECONDS) == 0, f"Closing the window gave status {app.returncode}.")
                wait_until(lambda: not self.titles(), "The window has not closed.")

    def titles(self) -> str:
        # One call can fail, when a window goes while it is being listed.
        return subprocess.run(["wmctrl", "-l"], env={**os.environ, **self.env}, capture_output=True, text=True).stdout

    def wait_for_title(self, text: str) -> None:
        wait_until(lambda: text in self.titles(), f"No window has {text!r} in its title.")

    def photograph(self, title: str, path: Path) -> None:
        """Save the screen once a window has this title and nothing on the screen has changed for two seconds."""
        self.wait_for_title(title)
        signatures: list[str] = []

        def at_rest() -> bool:
            time.sleep(1)
            output("import", "-window", "root", path, env=self.env)
            signatures.append(output("identify", "-format", "%#", path))
            return signatures[-3:].count(signatures[-1]) == 3

        wait_until(at_rest, "The window has not come to rest.")
        say(f"Screenshot: {path}")

    def time_launches(self, command: Sequence[Word]) -> None:
        times = []
        for _ in range(LAUNCHES):
            with self.window(*command) as seconds:
                times.append(seconds)
        spread = f"from {min(times):.2f} to {max(times):.2f} s, load average {os.getloadavg()[0]:.1f}"
        say(f"Time to a window: {statistics.median(times):.2f} s (median of {LAUNCHES}, {spread})")

    @staticmethod
    def _next_change(spy: "subprocess.Popen[str]") -> bytes:
        assert spy.stdout is not None
        ready, _, _ = select.select([spy.stdout.fileno()], [], [], PATIENCE_SECONDS)
        change = os.read(ready[0], 4096) if ready else b""
        check(change, "No window has appeared.")
        return change


@contextmanager
def started(display: str = "") -> Iterator[Desktop]:
    """A desktop on this display, or on a new one."""
    if not display:
        with screen.virtual_screen() as env, started(env["DISPLAY"]) as desktop:
            yield desktop
        return
    with screen.background("openbox", env={"DISPLAY": display}):
        wait_until(lambda: succeeds("env", f"DISPLAY={display}", "wmctrl", "-m"), "openbox has not started.")
        yield Desktop(display)
