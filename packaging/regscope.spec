"""The one PyInstaller spec, for every system. packaging/build.py runs it."""

import re
import sys

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.depend.bindepend import get_imports

from bundle import contents, icons, notices
from installers import macos, windows
from project import IDENTIFIER, NAME, PACKAGING, ROOT, VERSION, work_folder
from shell import output


def imports_of(path):
    """The libraries that a binary names itself. On Linux, PyInstaller's own answer includes all that they load."""
    if sys.platform == "linux":
        return re.findall(r"NEEDED +(\S+)", output("objdump", "--private-headers", path))
    return [name for name, _ in get_imports(path)]


work = work_folder()
analysis = Analysis(
    [str(PACKAGING / "launcher.py")],
    pathex=[str(ROOT)],
    datas=contents.DATA,
    hiddenimports=contents.hidden_imports(),
    excludes=contents.EXCLUDED_MODULES,
)
files = contents.needed([*analysis.binaries, *analysis.datas], imports_of)
files.append(notices.entry(files, work))
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, name=name, exclude_binaries=True, upx=False, **options)


if sys.platform == "win32":
    # A windowed program has no standard output, so the command line is a second program in the same folder.
    branding = {"icon": str(icons.ico(work)), "version": str(windows.version_resource(work))}
    programs = [program("regscope", console=True, **branding), program("regscopew", console=False, **branding)]
elif sys.platform == "darwin":
    programs = [program("regscope", console=False, **macos.signing_options(work))]
else:
    programs = [program("regscope")]

folder = COLLECT(*programs, files, name="regscope", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=str(icons.icns(work)),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist=macos.info_plist(),
    )
