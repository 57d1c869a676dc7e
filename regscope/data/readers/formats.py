"""Which kind of file this is. Its first bytes decide, because exports often carry the wrong suffix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from regscope.base.errors import InputError
from regscope.base.progress import Cancelled

Format = Literal["text", "workbook", "parquet", "feather", "numpy", "stata", "sas"]

GZIP = b"\x1f\x8b"
STREAM = b"\xff\xff\xff\xff"  # opens each message of an Arrow stream

_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"ARROW1": "feather",
    STREAM: "feather",
    b"FEA1\x00": "feather",
    b"\x93NUMPY": "numpy",
    b"<stata_dta>": "stata",
    bytes(12) + b"\xc2\xea\x81\x60": "sas",
}
_OLD_STATA = re.compile(rb"[\x66-\x73][\x00-\x02]\x01\x00")  # up to Stata 12: the release, the byte order, 1 and 0
_UNREADABLE = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
    b"\x89HDF": "an HDF5 file",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
}


def format_of(path: Path, name: str) -> Format:
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        raise InputError(f"{name} is empty.")
    for signature, description in _UNREADABLE.items():
        if start.startswith(signature):
            raise InputError(f"{name} is {description}, which RegScope does not read. Save the table as CSV.")
    # The name of a zip archive's first member stands at byte 30, and its length at byte 26.
    if start.startswith(b"PK\x03\x04") and start[30:][: int.from_bytes(start[26:28], "little")].endswith(b".npy"):
        return "numpy"
    if _OLD_STATA.match(start):
        return "stata"
    for signature, file_format in _SIGNATURES.items():
        if start.startswith(signature):
            return file_format
    return "parquet" if start.startswith(b"PAR1") and path.suffix.lower() in (".parquet", ".pq") else "text"


def damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} cannot be read as {kind}: it is damaged or cut short. Save or copy it again.")


@contextmanager
def as_damage(name: str, kind: str) -> Iterator[None]:
    """For a library that raises errors of any type on a garbled file."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except Exception:
        raise damaged(name, kind) from None
