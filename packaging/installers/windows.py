"""The per-user NSIS installer."""

import base64
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from installers.limits import within_limit
from project import DATA_TYPES, DIST, NAME, PACKAGING, PROJECT_SUFFIX, SUMMARY, VERSION, work_folder
from shell import Failure, check, run, say, succeeds, write


def installer_path() -> Path:
    return DIST / f"{NAME}-{VERSION}-windows-x64-setup.exe"


def package(bundle: Path) -> Iterator[Path]:
    say("Packing the installer")
    compile_installer(bundle, VERSION, installer_path())
    _sign(installer_path())
    yield within_limit(installer_path(), megabytes=100)


def sign(bundle: Path) -> None:
    _sign(*bundle.glob("*.exe"))


def compile_installer(bundle: Path, version: str, installer: Path) -> None:
    work = work_folder("win32")
    defines = {
        "NAME": NAME,
        "VERSION": version,
        "SUMMARY": SUMMARY,
        "PROJECT_SUFFIX": PROJECT_SUFFIX,
        "BUNDLE": bundle,
        "KILOBYTES": sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file()) // 1024,
        "ICON": work / "regscope.ico",
        "LISTS": write(work / "lists.nsh", generated_macros(bundle)),
        "OUTPUT": installer,
        # NSIS for Windows has only the 32-bit stub, and a 64-bit wine runs only the other.
        "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
    }
    options = [f"-D{name}={value}" for name, value in defines.items()]
    run(_makensis(), "-V2", "-WX", "-INPUTCHARSET", "UTF8", *options, PACKAGING / "installers/regscope.nsi")


def generated_macros(bundle: Path) -> str:
    """Each file is removed by name, so that whatever a user has put in the folder stays."""
    removals = []
    for path in sorted(bundle.rglob("*"), reverse=True):  # A folder's contents before the folder.
        name = str(PureWindowsPath(path.relative_to(bundle))).replace("$", "$$")
        removals.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"')
    suffixes = [f'!insertmacro ${{ACTION}} "{suffix}"' for suffix in DATA_TYPES]
    macros = ["!macro RemoveFiles", *removals, "!macroend", "!macro ForDataSuffixes ACTION", *suffixes, "!macroend"]
    return "\n".join(macros) + "\n"


def version_resource(folder: Path) -> Path:
    """What Explorer shows for the programs, in Properties and under "Open with"."""
    numbers = (*map(int, VERSION.split(".")), 0)
    strings = {"FileDescription": NAME, "FileVersion": VERSION, "ProductName": NAME, "ProductVersion": VERSION}
    table = ", ".join(f"StringStruct({key!r}, {value!r})" for key, value in strings.items())
    return write(
        folder / "version.txt",
        f"VSVersionInfo(ffi=FixedFileInfo(filevers={numbers}, prodvers={numbers}), kids=["
        f"StringFileInfo([StringTable('040904B0', [{table}])]), "
        "VarFileInfo([VarStruct('Translation', [1033, 1200])])])",
    )


def _makensis() -> str:
    folders = os.pathsep.join([os.environ["PATH"], str(_program_files() / "NSIS")])
    if sys.platform == "win32" and not shutil.which("makensis", path=folders):
        say("Installing NSIS")
        if not succeeds("winget", "install", "--exact", "--id", "NSIS.NSIS", "--disable-interactivity"):
            succeeds("choco", "install", "--yes", "nsis")
    if found := shutil.which("makensis", path=folders):
        return found
    raise Failure("NSIS is missing. Run this line, then the same command again:\n\n    winget install NSIS.NSIS\n")


def _sign(*paths: Path) -> None:
    certificate = os.environ.get("WINDOWS_CERTIFICATE")
    if not certificate:
        return
    tools = sorted(_program_files().glob("Windows Kits/10/bin/*/x64/signtool.exe"))
    check(tools, "Signing needs signtool, from the Windows SDK.")
    clock = os.environ.get("WINDOWS_TIMESTAMP_URL")
    check(clock, "Set WINDOWS_TIMESTAMP_URL. Without a timestamp, a signature expires with its certificate.")
    with tempfile.TemporaryDirectory() as folder:
        (key := Path(folder, "certificate.pfx")).write_bytes(base64.b64decode(certificate))
        password = os.environ.get("WINDOWS_CERTIFICATE_PASSWORD", "")
        run(tools[-1], "sign", "/f", key, "/p", password, "/fd", "SHA256", "/tr", str(clock), "/td", "SHA256", *paths)


def _program_files() -> Path:
    return Path(os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)"))
