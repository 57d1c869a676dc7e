"""The .deb and the portable .tar.gz."""

import hashlib
import os
import platform
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from bundle.contents import HOST_LIBRARIES
from bundle.notices import NOTICES_IN_BUNDLE
from bundle.oldest_system import oldest_glibc
from installers.limits import within_limit
from project import (
    DATA_TYPES,
    DESCRIPTION,
    DIST,
    IDENTIFIER,
    NAME,
    PROJECT_SUFFIX,
    SUMMARY,
    VERSION,
    qt_libraries,
    work_folder,
)
from shell import emptied, output, say, write

HOME = "usr/lib/regscope"
PROJECT_TYPE = "application/x-regscope"
MEDIA_TYPES = list(dict.fromkeys([PROJECT_TYPE, *DATA_TYPES.values()]))


def package(bundle: Path) -> Iterator[Path]:
    yield _archive(bundle)
    if shutil.which("dpkg-deb"):
        yield within_limit(_deb(bundle), megabytes=100)
    else:
        say("There is no dpkg-deb here, so no .deb is built")


def archive_path() -> Path:
    return DIST / f"regscope-{VERSION}-linux-{platform.machine()}.tar.gz"


def deb_path() -> Path:
    return DIST / f"regscope_{VERSION}_{_architecture()}.deb"


def desktop_entry() -> str:
    return f"""\
[Desktop Entry]
Type=Application
Name={NAME}
GenericName=Regression model review
Comment={SUMMARY}
Exec=regscope %f
Icon=regscope
Terminal=false
Categories=Science;Math;
Keywords=regression;metrics;residuals;outliers;statistics;
MimeType={";".join(MEDIA_TYPES)};
StartupWMClass={NAME}
"""


def metainfo() -> str:
    media_types = "".join(f"    <mediatype>{name}</mediatype>\n" for name in MEDIA_TYPES)
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>{IDENTIFIER}</id>
  <name>{NAME}</name>
  <summary>{escape(SUMMARY)}</summary>
  <description><p>{escape(DESCRIPTION)}</p></description>
  <icon type="stock">regscope</icon>
  <launchable type="desktop-id">regscope.desktop</launchable>
  <categories><category>Science</category><category>Math</category></categories>
  <pkgname>regscope</pkgname>
  <provides>
    <binary>regscope</binary>
{media_types}  </provides>
  <content_rating type="oars-1.1"/>
</component>
"""


def file_type() -> str:
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{PROJECT_TYPE}">
    <comment>{NAME} project</comment>
    <icon name="regscope"/>
    <glob pattern="*{PROJECT_SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def _archive(bundle: Path) -> Path:
    say("Packing the portable archive")

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive_path(), "w:gz", compresslevel=6) as archive:
        archive.add(bundle, f"regscope-{VERSION}", filter=anonymous)
    return archive_path()


def _deb(bundle: Path) -> Path:
    from bundle.icons import hicolor  # Needs Pillow, which the trials do without.

    say("Packing the .deb")
    root = emptied(work_folder() / "deb")
    share = root / "usr/share"
    shutil.copytree(bundle, root / HOME, symlinks=True)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/regscope").symlink_to("../lib/regscope/regscope")
    hicolor(share / "icons/hicolor")
    # The desktop's own packages watch these folders, so there is no install script.
    write(share / "applications/regscope.desktop", desktop_entry())
    write(share / f"metainfo/{IDENTIFIER}.metainfo.xml", metainfo())
    write(share / "mime/packages/regscope.xml", file_type())
    write(share / "doc/regscope/copyright", (bundle / "_internal" / NOTICES_IN_BUNDLE).read_text(encoding="utf-8"))
    files = list(_files(root))
    sums = (f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files)
    write(root / "DEBIAN/md5sums", "".join(sums))
    write(root / "DEBIAN/control", _control(bundle, sum(path.stat().st_size for path in files)))
    for path in (root, *root.rglob("*")):
        if not path.is_symlink():  # Whatever the builder's umask, every user can run it.
            path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)
    output("dpkg-deb", "--root-owner-group", "-Zxz", "-z6", "--build", root, deb_path())
    return deb_path()


def _control(bundle: Path, size: int) -> str:
    libraries = sorted({need.debian for need in HOST_LIBRARIES})
    font = f"{qt_libraries.FONT.debian} | fonts-liberation | fonts-noto-core"
    return f"""\
Package: regscope
Version: {VERSION}
Architecture: {_architecture()}
Maintainer: {NAME}
Installed-Size: {size // 1024}
Depends: libc6 (>= {oldest_glibc(bundle)}), {", ".join(libraries)}, {font}
Recommends: hicolor-icon-theme, shared-mime-info, xdg-utils
Section: science
Priority: optional
Description: {SUMMARY}
 {DESCRIPTION}
"""


def _architecture() -> str:
    return output("dpkg", "--print-architecture").strip()


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
