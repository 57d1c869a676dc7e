"""The README's two commands on the last commit, in a chroot with only Python and git."""

import shutil
import time
from pathlib import Path

from bundle import smoke_test, table
from project import ROOT
from shell import output, run, say, write
from trials import chroot, desktop
from trials.chroot import HOME, USER, Chroot

CHECKOUT = f"{HOME}/my projects/regscope"
RUN = ("python3", "packaging/run.py")


def main() -> None:
    folder = desktop.trial_folder("readme")
    output("git", "clone", "--no-hardlinks", ROOT, folder / "clone")
    with chroot.bare(folder / "user") as system:
        say("As an ordinary user, who is told what to install")
        checkout = _clone(system, folder)
        program = system.command(*RUN, user=USER, cwd=CHECKOUT)
        chroot.follow_advice(system, output(*program, status=1))
        programs = smoke_test.Programs(program, program)
        write(checkout / smoke_test.PLAIN, table.as_csv())
        smoke_test.check_score(programs, checkout, smoke_test.PLAIN)
        smoke_test.check_window(programs, checkout, "example.png")
        shutil.copy(checkout / "example.png", folder)
        start = time.perf_counter()
        output(*program, "--version")
        say(f"Once set up, --version takes {time.perf_counter() - start:.2f} s")
    with chroot.bare(folder / "root") as system:
        say("As root, for whom it is installed")
        _clone(system, folder)
        run(*system.command(*RUN, "test", "-q", cwd=CHECKOUT))
    shutil.rmtree(folder / "clone")


def _clone(system: Chroot, folder: Path) -> Path:
    system.install("python3", "git")
    return system.give_to_user(folder / "clone", CHECKOUT)
