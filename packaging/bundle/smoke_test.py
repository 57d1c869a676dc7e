"""Using the frozen app: every input format, every export, the fits, and a real window that paints a plot."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundle.table import MAE, ROWS
from project import VERSION
from screen import virtual_screen
from shell import Word, check, output, say

INPUTS = "inputs"
PLAIN = f"{INPUTS}/plain.csv"
# What each export must contain. A PDF's pictures and fonts show that Qt has drawn it.
EXPORTS = {
    "html": (b"predicted_forest", b"data:image/"),
    "pdf": (b"%PDF-", b"/Image", b"/FontFile"),
    "xlsx": (b"predicted_forest",),
    "csv": (b"predicted_forest",),
    "regscope": (b"plain.csv",),
}


@dataclass(frozen=True)
class Programs:
    """How to start RegScope. The two differ on Windows."""

    console: Sequence[Word]
    windowed: Sequence[Word]


def run_all(programs: Programs, folder: Path) -> None:
    """`folder` holds the samples. Paths stay relative to it, so that they mean the same in a chroot and under wine."""
    check(output(*programs.console, "--version").split() == ["RegScope", VERSION], "The version is wrong.")
    samples = sorted((folder / INPUTS).iterdir())
    for path in samples:
        check_score(programs, folder, f"{INPUTS}/{path.name}")
    _check_fits(programs, folder)
    for suffix in EXPORTS:
        _check_export(programs, folder, suffix)
    check_score(programs, folder, "report.regscope")
    refusal = output(*programs.console, "score", "absent.csv", cwd=folder, status=2)
    check("absent.csv" in refusal and "Traceback" not in refusal, f"A missing file gave:\n{refusal}")
    check_window(programs, folder, "example.png")
    check_window(programs, folder, "project.png", "report.regscope")
    say(f"The smoke test has passed: {len(samples)} inputs, 3 fits, {len(EXPORTS)} exports and 2 windows")


def check_score(programs: Programs, folder: Path, name: str) -> None:
    say(f"Scoring {name}")
    result = _score(programs, folder, name)
    found = {model: scores["metrics"]["mae"] for model, scores in result["models"].items()}
    check((found, result["rows"]["scored"]) == (MAE, len(ROWS)), f"{name} gave the wrong numbers: {found}")
    # Intervals are what loads scipy.
    check(all(scores["intervals"] for scores in result["models"].values()), f"{name} gave no intervals.")


def check_window(programs: Programs, folder: Path, screenshot: str, *file: str) -> None:
    say(f"Opening a window on {file[0] if file else 'an example'}: {folder / screenshot}")
    # Where the variables are heeded, they keep the test out of this user's settings and recent files.
    private = {f"XDG_{kind}_HOME": str(folder / "home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    with virtual_screen() as display:
        env = {**display, **private, "REGSCOPE_SMOKE_TEST": screenshot}
        output(*programs.windowed, *file, env=env, cwd=folder, timeout=300)
    check((folder / screenshot).is_file(), "The window saved no screenshot.")


def _check_fits(programs: Programs, folder: Path) -> None:
    methods = ("ols", "huber", "theil-sen")
    say(f"Fitting {', '.join(methods)}")
    options = ["--actual=actual", "--feature=area", *(f"--fit={method}" for method in methods)]
    models = _score(programs, folder, PLAIN, *options)["models"]
    fitted = {name: scores["metrics"]["r2"] for name, scores in models.items() if name not in MAE}
    check(len(fitted) == len(methods) and min(fitted.values()) > 0.99, f"The fits gave R² of {fitted}.")


def _check_export(programs: Programs, folder: Path, suffix: str) -> None:
    say(f"Exporting {suffix}")
    path = folder / f"report.{suffix}"
    output(*programs.console, "report", PLAIN, "-o", path.name, cwd=folder)
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    for expected in EXPORTS[suffix]:
        check(expected in content, f"{path} lacks {expected!r}.")


def _score(programs: Programs, folder: Path, *arguments: str) -> Any:
    return json.loads(output(*programs.console, "score", *arguments, "--format=json", cwd=folder))
