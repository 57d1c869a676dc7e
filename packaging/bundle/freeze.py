"""Running PyInstaller."""

import sys
from pathlib import Path

from bundle.smoke_test import Programs
from project import NAME, PACKAGING, work_folder
from shell import emptied, run, say


def freeze() -> Path:
    say("Freezing the app")
    frozen, scratch = emptied(work_folder() / "frozen"), emptied(work_folder() / "pyinstaller")
    options = [f"--distpath={frozen}", f"--workpath={scratch}", "--noconfirm", "--log-level=WARN"]
    run(sys.executable, "-m", "PyInstaller", *options, PACKAGING / "regscope.spec", env={"PYTHONPATH": str(PACKAGING)})
    return frozen / (f"{NAME}.app" if sys.platform == "darwin" else "regscope")


def programs(bundle: Path) -> Programs:
    if sys.platform == "win32":
        return Programs([bundle / "regscope.exe"], [bundle / "regscopew.exe"])
    program = bundle / "Contents/MacOS/regscope" if sys.platform == "darwin" else bundle / "regscope"
    return Programs([program], [program])
