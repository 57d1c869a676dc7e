"""The script that PyInstaller freezes."""

import os
import sys
from pathlib import Path

from regscope.cli import program

# A windowed program on Windows has no streams, and libraries assume that there are some.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115

sys.exit(program())
