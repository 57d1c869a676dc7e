"""The .deb and the .tar.gz in a chroot with no Python: upgrade, use as an ordinary user, purge."""

import re
import shutil
from pathlib import Path

from bundle import smoke_test
from installers import linux
from project import IDENTIFIER, VERSION, work_folder
from shell import check, output, say, write
from trials import chroot, desktop
from trials.chroot import HOME, USER, Chroot

DOCUMENTS = f"{HOME}/documents"
PORTABLE = f"{HOME}/regscope-{VERSION}/regscope"
OBSOLETE = f"/{linux.HOME}/obsolete.txt"


def main() -> None:
    check(linux.deb_path().exists(), f"There is no {linux.deb_path()}.")
    folder = desktop.trial_folder("linux")
    with chroot.bare(folder / "portable") as system:
        _try_portable(system, folder)
    with chroot.bare(folder / "system") as system:
        _upgrade(system, folder)
        _use(system, folder)
        _check_desktop_integration(system)
        _purge(system)


def _documents(system: Chroot) -> Path:
    system.path(DOCUMENTS).mkdir()
    return system.give_to_user(work_folder() / "smoke" / smoke_test.INPUTS, f"{DOCUMENTS}/{smoke_test.INPUTS}").parent


def _try_portable(system: Chroot, folder: Path) -> None:
    say("Unpacking the portable archive where Qt's libraries are missing")
    documents = _documents(system)
    shutil.copy(linux.archive_path(), system.path("/tmp/regscope.tar.gz"))
    system.output("tar", "xzf", "/tmp/regscope.tar.gz", user=USER, cwd=HOME)
    program = system.command(PORTABLE, user=USER, cwd=DOCUMENTS)
    programs = smoke_test.Programs(program, program)
    smoke_test.check_score(programs, documents, smoke_test.PLAIN)
    chroot.follow_advice(system, output(*program, status=2))
    smoke_test.check_window(programs, documents, "portable.png", smoke_test.PLAIN)
    shutil.copy(documents / "portable.png", folder)


def _upgrade(system: Chroot, folder: Path) -> None:
    say("Installing the .deb over an older version")
    older = folder / "older"
    fields = output("dpkg-deb", "--field", linux.deb_path(), "Package", "Architecture", "Maintainer", "Description")
    write(older / "DEBIAN/control", f"Version: 0.0.1\n{fields}")
    write(older / OBSOLETE.lstrip("/"), "Only the older version has this file.\n")
    output("dpkg-deb", "--build", older, system.path("/tmp/older.deb"))
    system.install("/tmp/older.deb")
    shutil.copy(linux.deb_path(), system.path("/tmp/regscope.deb"))
    system.install("/tmp/regscope.deb")
    check(not system.path(OBSOLETE).exists(), "The upgrade has left a file of the older version.")
    check(not list(system.path("/usr/bin").glob("python*")), "The package has brought Python with it.")
    unresolved = system.output(
        "sh", "-c", f"cd /{linux.HOME}/_internal; LD_LIBRARY_PATH=$PWD ldd $(find -name '*.so*')"
    )
    check("not found" not in unresolved, f"Dependencies are missing: {set(re.findall('.*not found', unresolved))}")


def _use(system: Chroot, folder: Path) -> None:
    documents = _documents(system)
    program = system.command("regscope", user=USER, cwd=DOCUMENTS)
    smoke_test.run_all(smoke_test.Programs(program, program), documents)
    with desktop.started() as screen:
        with screen.window(*program, smoke_test.PLAIN):
            screen.photograph("plain", folder / "installed.png")
        screen.time_launches(program)


def _check_desktop_integration(system: Chroot) -> None:
    say("Asking the desktop's own tools about the menu entry and the file type")
    system.install("appstream", "desktop-file-utils", "libglib2.0-bin", "shared-mime-info")
    complaints = system.output("desktop-file-validate", "/usr/share/applications/regscope.desktop")
    check(not complaints, complaints)
    check(IDENTIFIER in system.output("appstreamcli", "get", IDENTIFIER), "AppStream does not list RegScope.")
    found = system.output("gio", "info", "--attributes=standard::content-type", f"{DOCUMENTS}/report.regscope")
    check(linux.PROJECT_TYPE in found, f"A project has the wrong type:\n{found}")
    for media_type in (linux.PROJECT_TYPE, "text/csv"):
        check("regscope.desktop" in system.output("gio", "mime", media_type), f"RegScope is not offered {media_type}.")


def _purge(system: Chroot) -> None:
    say("Purging")
    system.output("apt-get", "purge", "-y", "regscope")
    left = system.output("find", "/etc", "/opt", "/usr", "-iname", "*regscope*")
    check(not left, f"The purge has left:\n{left}")
    check(system.path(f"{DOCUMENTS}/report.regscope").exists(), "The purge has removed the user's project.")
