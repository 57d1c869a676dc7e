"""The Windows installer under wine, in a prefix with no Python: upgrade, use, uninstall."""

import os
import shutil
from pathlib import Path

from bundle import smoke_test
from installers import windows, wine
from project import NAME, VERSION, work_folder
from shell import check, output, say, write
from trials import desktop

CLASSES = r"HKCU\Software\Classes"
UNINSTALL_KEY = rf"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\{NAME}"


def main() -> None:
    check(windows.installer_path().exists(), f"There is no {windows.installer_path()}.")
    wine.install()
    folder = desktop.trial_folder("windows")
    drive = folder / "prefix/drive_c"
    with wine.session(drive.parent), desktop.started(os.environ["DISPLAY"]) as screen:
        # Another program's claims on a data file, which must outlive RegScope.
        output("wine", "reg", "add", rf"{CLASSES}\.csv", "/ve", "/d", "Other.Sheet")
        output("wine", "reg", "add", rf"{CLASSES}\.xlsx\OpenWithProgids", "/v", "Other.Sheet")
        before = _registry(CLASSES)
        home = _upgrade(drive, folder)
        _use(screen, home, folder)
        _uninstall(drive, home, before)
    shutil.rmtree(drive.parent)


def _upgrade(drive: Path, folder: Path) -> Path:
    say("Installing over an older version")
    write(folder / "older/_internal/obsolete/file.txt", "Only the older version has this file.\n")
    write(folder / "older/regscopew.exe", "")
    windows.compile_installer(folder / "older", "0.0.1", folder / "older.exe")
    output("wine", folder / "older.exe", "/S")
    (home,) = drive.glob(f"users/*/AppData/Local/Programs/{NAME}")
    write(home / "notes.txt", "The user's own file.\n")
    output("wine", windows.installer_path(), "/S")
    check(not (home / "_internal/obsolete").exists(), "The upgrade has left files of the older version.")
    check(_files(home) == _files(wine.BUNDLE) | {"notes.txt", "uninstall.exe"}, "The wrong files are installed.")
    check(VERSION in _registry(UNINSTALL_KEY), "Installed apps shows the wrong version.")
    check(len(_shortcuts(drive)) == 1, "The Start menu has no entry.")
    check(f"{NAME}.Data" in _registry(rf"{CLASSES}\.csv\OpenWithProgids"), "Open with does not offer RegScope.")
    check("Other.Sheet" in _registry(rf"{CLASSES}\.csv"), "RegScope has taken over CSV files.")
    return home


def _use(screen: desktop.Desktop, home: Path, folder: Path) -> None:
    documents = folder / "documents"
    shutil.copytree(work_folder("win32") / "smoke" / smoke_test.INPUTS, documents / smoke_test.INPUTS)
    programs = smoke_test.Programs(["wine", home / "regscope.exe"], ["wine", home / "regscopew.exe"])
    smoke_test.run_all(programs, documents)
    say("Opening a project as a double-click does")
    # Windows lays a user's file types over the machine's. Wine reads only the machine's.
    output("wine", "reg", "copy", CLASSES, r"HKLM\Software\Classes", "/s", "/f")
    with screen.window("wine", "start", "/wait", "/unix", documents / "report.regscope"):
        screen.photograph("report", folder / "installed.png")
        output("wine", windows.installer_path(), "/S", status=2)
        check(_files(wine.BUNDLE) <= _files(home), "Setup has removed files from under a running RegScope.")
    say("Starting from the Start menu")
    # Wine gives no process for a shortcut, so this one cannot be waited for.
    with screen.window("wine", "start", "/unix", *_shortcuts(folder / "prefix/drive_c")):
        screen.photograph(NAME, folder / "start-menu.png")
    screen.time_launches(programs.windowed)


def _uninstall(drive: Path, home: Path, registry_before: str) -> None:
    say("Uninstalling")
    output("wine", home / "uninstall.exe", "/S")
    # The uninstaller hands over to a copy of itself, and returns at once.
    desktop.wait_until(lambda: NAME not in _registry(r"HKCU\Software\Microsoft"), "RegScope is still listed.")
    left = sorted(path.name for path in home.iterdir())
    check(left == ["notes.txt"], f"The uninstaller should leave only the user's file, and has left {left}.")
    check(not _shortcuts(drive), "The Start menu still has an entry.")
    after = _registry(CLASSES)
    check(after == registry_before, f"The file types were:\n{registry_before}\nand are now:\n{after}")


def _registry(key: str) -> str:
    return output("wine", "reg", "query", key, "/s")


def _shortcuts(drive: Path) -> list[Path]:
    return list(drive.glob(f"users/*/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/{NAME}.lnk"))


def _files(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
