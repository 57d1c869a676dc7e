"""Using the frozen app: every input format, every export, the fits, and real windows that paint each page."""

import base64
import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundle import backtest
from bundle.table import MAE, ROWS
from project import VERSION
from screen import virtual_screen
from shell import Word, check, output, say, write

INPUTS = "inputs"
PLAIN = f"{INPUTS}/plain.csv"
BACKTEST = "backtest.csv"
# All but Overview, on which a window opens.
PAGES = ("Outliers", "What if", "Compare", "Breakdown", "Calibration", "Over time", "Changes", "Ranges", "Metrics")
# A PDF's fonts show that Qt has drawn it. Plots of so few rows are shapes, so no export may hold a bitmap.
PDF, BITMAPS = (b"%PDF-", b"/FontFile"), (b"/Subtype /Image", b"data:image/png")
# Each export's name, the arguments that make it, and what it must contain.
EXPORTS: dict[str, tuple[Sequence[str], Sequence[bytes]]] = {
    "report.html": ([PLAIN], [b"predicted_forest", b"<svg"]),
    "report.pdf": ([PLAIN], PDF),
    "report.xlsx": ([PLAIN], [b"predicted_forest"]),
    "report.csv": ([PLAIN], [b"predicted_forest"]),
    "report.regscope": ([PLAIN], [b"plain.csv"]),
    "whole.html": ([BACKTEST, "--section=all"], [b"<svg", b">Where it fails<", b">Over time<", b">Ranges<"]),
    "whole.pdf": ([BACKTEST, "--section=all"], PDF),
    "changes.html": ([BACKTEST, "--latest=20", "--by=store", "--across=year(week)"], [b">What changed<", b">2024<"]),
    "baseline.pdf": ([BACKTEST, f"--baseline={BACKTEST}"], PDF),
    "figure.svg": ([BACKTEST, "--figure=over-time", "--figure-title=Sold"], [b"<svg", b"<path", b">Sold</text>"]),
    "figure.pdf": ([PLAIN, "--figure=qq"], PDF),
    "figure.png": ([PLAIN, "--figure=parity"], [b"\x89PNG"]),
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
    write(folder / BACKTEST, backtest.as_csv())
    _check_backtest(programs, folder)
    for name in EXPORTS:
        _check_export(programs, folder, name)
    check_score(programs, folder, "report.regscope")
    refusal = output(*programs.console, "score", "absent.csv", cwd=folder, status=2)
    check("absent.csv" in refusal and "Traceback" not in refusal, f"A missing file gave:\n{refusal}")
    check_window(programs, folder, "example.png")
    check_window(programs, folder, "project.png", "report.regscope")
    check_window(programs, folder, "backtest.png", BACKTEST, pages=PAGES)
    say(f"The smoke test has passed: {len(samples)} inputs, 3 fits, {len(EXPORTS)} exports and {len(PAGES) + 1} pages")


def check_score(programs: Programs, folder: Path, name: str) -> None:
    say(f"Scoring {name}")
    result = _score(programs, folder, name)
    found = {model: scores["metrics"]["mae"] for model, scores in result["models"].items()}
    check((found, result["rows"]["scored"]) == (MAE, len(ROWS)), f"{name} gave the wrong numbers: {found}")
    # Intervals are what loads scipy.
    check(all(scores["intervals"] for scores in result["models"].values()), f"{name} gave no intervals.")


def check_window(programs: Programs, folder: Path, screenshot: str, *file: str, pages: Sequence[str] = ()) -> None:
    say(f"Opening a window on {file[0] if file else 'an example'}: {folder / screenshot}")
    # Where the variables are heeded, they keep the test out of this user's settings and recent files.
    private = {f"XDG_{kind}_HOME": str(folder / "home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    with virtual_screen() as display:
        env = {**display, **private, "REGSCOPE_SMOKE_TEST": screenshot, "REGSCOPE_SMOKE_PAGES": ",".join(pages)}
        output(*programs.windowed, *file, env=env, cwd=folder, timeout=300)
    first = folder / screenshot
    for path in (first, *(first.with_stem(f"{first.stem} {page}") for page in pages)):
        check(path.is_file(), f"The window has not saved {path.name}.")


def _check_fits(programs: Programs, folder: Path) -> None:
    methods = ("ols", "huber", "theil-sen")
    say(f"Fitting {', '.join(methods)}")
    options = ["--actual=actual", "--feature=area", *(f"--fit={method}" for method in methods)]
    models = _score(programs, folder, PLAIN, *options)["models"]
    fitted = {name: scores["metrics"]["r2"] for name, scores in models.items() if name not in MAE}
    check(len(fitted) == len(methods) and min(fitted.values()) > 0.99, f"The fits gave R² of {fitted}.")


def _check_backtest(programs: Programs, folder: Path) -> None:
    say(f"Scoring {BACKTEST}")
    result = _score(programs, folder, BACKTEST)
    coverage = result["models"][backtest.MODEL]["ranges"]["80"]["coverage"]
    check(coverage == backtest.COVERAGE, f"The range covers {coverage}.")
    check(result["roles"]["series"] == ["store"], f"The roles are {result['roles']}.")
    check(backtest.WEAK_STORE in str(result["weak_spots"]), f"The weak spots are {result['weak_spots']}.")


def _check_export(programs: Programs, folder: Path, name: str) -> None:
    say(f"Exporting {name}")
    path, (arguments, contents) = folder / name, EXPORTS[name]
    output(*programs.console, "report", *arguments, "-o", name, cwd=folder)
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    content += b"".join(map(base64.b64decode, re.findall(rb"data:image/svg\+xml;base64,([\w+/=]+)", content)))
    for expected in contents:
        check(expected in content, f"{path} lacks {expected!r}.")
    check(not any(sign in content for sign in BITMAPS), f"{path} holds a bitmap.")


def _score(programs: Programs, folder: Path, *arguments: str) -> Any:
    return json.loads(output(*programs.console, "score", *arguments, "--format=json", cwd=folder))
