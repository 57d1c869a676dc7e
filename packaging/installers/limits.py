"""An installer that outgrows its limit has usually picked up a library by accident."""

from pathlib import Path

from shell import check


def within_limit(installer: Path, megabytes: int) -> Path:
    size = installer.stat().st_size / 1e6
    check(size <= megabytes, f"{installer.name} is {size:.1f} MB, over its limit of {megabytes} MB.")
    return installer
