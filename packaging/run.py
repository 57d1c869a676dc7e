"""Set RegScope up in .venv, and run it.

python3 packaging/run.py [ARGUMENTS]         open the window, or pass the arguments to `regscope`
python3 packaging/run.py test [ARGUMENTS]    run the tests, passing the arguments to pytest
"""

import os
import subprocess
import sys

import environments
from project import ROOT, qt_libraries
from shell import finish
from system_packages import install_prerequisites


def qt_needs(arguments: list[str]) -> list[qt_libraries.Need]:
    if arguments[:1] in (["score"], ["columns"]) or {"-h", "--help", "--version"} & set(arguments):
        return []
    return qt_libraries.missing(display=arguments[:1] not in (["test"], ["report"]))


def main() -> int:
    arguments, folder = sys.argv[1:], ROOT / ".venv"
    testing = arguments[:1] == ["test"]
    install_prerequisites(qt_needs(arguments), venv=not environments.exists(folder))
    python = str(environments.prepare(folder, "dev" if testing else ""))
    if testing:
        os.chdir(ROOT)
    # -P keeps a stray random.py beside the user's data from hiding the real module.
    command = [python, "-P", "-m", *(["pytest", "-nauto", *arguments[1:]] if testing else ["regscope", *arguments])]
    if sys.platform == "win32":
        return subprocess.call(command)
    os.execv(python, command)


if __name__ == "__main__":
    finish(main)
