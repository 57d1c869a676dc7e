"""Virtual environments that hold the checkout and its pinned dependencies."""

import hashlib
import sys
from pathlib import Path

from project import CONSTRAINTS, ROOT
from shell import Failure, output, run, say


def program(folder: Path, name: str = "python") -> Path:
    return folder / "Scripts" / f"{name}.exe" if sys.platform == "win32" else folder / "bin" / name


def exists(folder: Path) -> bool:
    # An interrupted attempt leaves a Python and no pip. A removed Python leaves a broken link.
    return program(folder).exists() and program(folder, "pip").exists()


def prepare(folder: Path, extra: str = "") -> Path:
    """Bring the environment up to date, and return its Python. Nothing is run when it already is."""
    python, stamp = program(folder), folder / f"installed-{extra or 'app'}.sha256"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()).hexdigest()
    if not exists(folder):
        say(f"Creating {folder}")
        output(sys.executable, "-m", "venv", "--clear", folder)
    if not stamp.exists() or stamp.read_text() != wanted:
        say("Installing the pinned Python packages. This needs a network, once.")
        target = f".[{extra}]" if extra else "."
        try:
            run(python, "-m", "pip", "install", "--constraint", CONSTRAINTS, "--editable", target, cwd=ROOT)
        except Failure:
            raise Failure("The packages could not be installed, for the reason that pip gives above.") from None
        stamp.write_text(wanted)
    return python
