"""Running other programs, and ending with a plain message when one fails."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

Word = str | Path


class Failure(Exception):
    """A step has failed, and the message says all that there is to say."""


def say(message: str) -> None:
    # Standard output belongs to the program that is being set up.
    print(f"==> {message}", file=sys.stderr, flush=True)


def check(holds: object, failure: str) -> None:
    if not holds:
        raise Failure(failure)


def run(*command: Word, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> None:
    """Run a command, showing what it prints. `env` adds to the environment."""
    # Passed on through a pipe: Python under wine cannot start with a terminal or a file as its output.
    with subprocess.Popen(
        command,
        env=environment(env),
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
    # Only the program is named, because the arguments can hold a signing password.
    check(process.returncode == 0, f"{Path(command[0]).name} ended with status {process.returncode}.")


def output(
    *command: Word, env: Mapping[str, str] | None = None, cwd: Path | None = None, status: int = 0, timeout: int = 1800
) -> str:
    """What a command prints on standard output, or on standard error when it is expected to fail with `status`."""
    done = subprocess.run(
        command, env=environment(env), cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
    )
    printed, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    ended = f"{shlex.join(map(str, command))} ended with status {done.returncode}, not {status}."
    check(done.returncode == status, f"{printed[-4000:]}{errors[-4000:]}{ended}")
    return errors if status else printed


def succeeds(*command: Word) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def environment(additions: Mapping[str, str] | None) -> dict[str, str]:
    return {**os.environ, **(additions or {})}


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def finish(main: Callable[[], int | None]) -> NoReturn:
    try:
        sys.exit(main())
    except (Failure, subprocess.TimeoutExpired) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
