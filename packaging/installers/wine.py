"""The Windows build on Debian: a Windows Python under wine runs the same build.py that Windows would."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import screen
from installers import windows
from project import DIST, PACKAGING, work_folder
from shell import Word, check, emptied, output, run, say, write
from system_packages import install_tools

TOOLS = {
    "wine": "wine",
    "/usr/lib/wine/wine64": "wine64",
    "makensis": "nsis",
    "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32",
    "/usr/share/fonts/truetype/liberation": "fonts-liberation",
}
WORK = work_folder("wine")
PYTHON, ICU = WORK / "python", WORK / "icu"
ICU_VERSION = 78
BUNDLE = work_folder("win32") / "frozen/regscope"

PROCESS_PRNG = """\
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
"""
# Wine's services and desktop start with the first program that needs them, and hold its pipes open while they run.
# This is that program, so that every other command ends when its own work does.
KEEPER = """\
#include <stdio.h>
#include <windows.h>
int main(void) { GetDesktopWindow(); puts("ready"); fflush(stdout); Sleep(INFINITE); }
"""


def build() -> list[Path]:
    install()
    # conda's Python keeps its libraries here, and expects an activated environment to name the folder.
    libraries = {"WINEPATH": windows_path(PYTHON / "Library/bin")}
    with session(WORK / "prefix"):
        run("wine", PYTHON / "python.exe", windows_path(PACKAGING / "build.py"), "--bundle-only", env=libraries)
    DIST.mkdir(exist_ok=True)
    return list(windows.package(BUNDLE))


def install() -> None:
    screen.install()
    install_tools(TOOLS)
    _fetch("python=3.11", PYTHON)
    _fetch(f"icu={ICU_VERSION}", ICU)


@contextmanager
def session(prefix: Path) -> Iterator[None]:
    """Within the block, `wine` means this prefix on a screen of its own. Whatever still runs there is then ended."""
    before = dict(os.environ)
    with screen.virtual_screen() as display:
        os.environ.update(
            DISPLAY=display["DISPLAY"],
            LC_ALL="C.UTF-8",  # Wine reads file names in the locale's encoding.
            WINEPREFIX=str(prefix),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
        )
        try:
            _prepare(prefix)
            with screen.background("wine", prefix / "drive_c/keeper.exe") as keeper:
                check(keeper.stdout and keeper.stdout.readline(), "Wine has not started.")
                yield
        finally:
            _stop()
            os.environ.clear()
            os.environ.update(before)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _fetch(package: str, folder: Path) -> None:
    if (done := folder / "fetched").exists():
        return
    check(shutil.which("micromamba"), "The wine build takes a Windows Python from conda-forge: install micromamba.")
    say(f"Fetching {package} for Windows")
    shutil.rmtree(folder, ignore_errors=True)
    channel = ("--override-channels", "--channel=conda-forge", "--platform=win-64")
    output("micromamba", "create", "--yes", f"--prefix={folder}", *channel, package)
    # Pure-Python packages land in lib/, as on Linux, and wine would confuse that with Lib/.
    shutil.rmtree(folder / "lib", ignore_errors=True)
    done.touch()


def _prepare(prefix: Path) -> None:
    """Give wine the three system libraries that Windows 10 has and it lacks. None of them enters the bundle."""
    if (done := prefix / "prepared").exists():
        return
    say(f"Preparing wine in {prefix}")
    emptied(prefix)
    _quietly("wine", "wineboot", "--init")
    _quietly("wine", "winecfg", "-v", "win10")
    _stop()
    system, scratch = prefix / "drive_c/windows/system32", emptied(WORK / "shims")
    # numpy needs the C runtime's complex functions.
    (system / "ucrtbase.dll").unlink()
    shutil.copy(PYTHON / "ucrtbase.dll", system)
    # Extensions written in Rust ask for random bytes here.
    _compile(system / "bcryptprimitives.dll", "-shared", write(scratch / "prng.c", PROCESS_PRNG), "-ladvapi32")
    # Qt calls Windows' ICU, whose functions have no version in their names.
    for name in ("icuuc", "icudt"):
        shutil.copy(ICU / f"Library/bin/{name}{ICU_VERSION}.dll", system)
    exports = (system / f"icuuc{ICU_VERSION}.dll").read_bytes().decode("latin-1")
    names = sorted(set(re.findall(rf"(?<=\0)(ucnv_\w+)_{ICU_VERSION}(?=\0)", exports)))
    forwards = "".join(f"{name} = icuuc{ICU_VERSION}.{name}_{ICU_VERSION}\n" for name in names)
    _compile(system / "icuuc.dll", "-shared", write(scratch / "icuuc.def", f"LIBRARY icuuc.dll\nEXPORTS\n{forwards}"))
    _compile(prefix / "drive_c/keeper.exe", write(scratch / "keeper.c", KEEPER))
    done.touch()


def _compile(target: Path, *arguments: Word) -> None:
    output("x86_64-w64-mingw32-gcc", "-o", target, *arguments)


def _quietly(*command: str) -> int:
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _stop() -> None:
    """End the server of the current prefix, and with it that prefix's programs."""
    _quietly("wineserver", "--kill")
    _quietly("wineserver", "--wait")
