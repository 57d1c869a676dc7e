"""The hash by which a project knows its sources again."""

import hashlib

from regscope.base.errors import InputError
from regscope.base.progress import announce, checkpoint
from regscope.data.source import Source
from regscope.data.tables.parts import files_of, parts_of


def digest_of(source: Source, activity: str = "") -> str:
    """SHA-256 of the file's bytes or the pasted text; "" for a frame. An `activity` is announced meanwhile.

    A folder's hash covers its files in order, each with its size and name. Parts, whose names change with every run,
    go by their partition.
    """
    if source.path is None:
        return "" if source.text is None else hashlib.sha256(source.text.encode(errors="replace")).hexdigest()
    digest = hashlib.sha256()
    try:
        is_folder = source.path.is_dir()
        in_parts = is_folder and bool(parts_of(source.path))
        sizes = {path: path.stat().st_size for path in files_of(source.path)}
        done, total = 0, max(sum(sizes.values()), 1)
        for path, size in sizes.items():
            if is_folder:
                place = (path.parent if in_parts else path).relative_to(source.path).as_posix()
                digest.update(f"{place}\0{size}\0".encode(errors="replace"))
            with path.open("rb") as file:
                while block := file.read(2**22):
                    checkpoint()
                    done += len(block)
                    if activity:
                        announce(activity, min(done / total, 1))
                    digest.update(block)
    except OSError as error:
        raise InputError(f"{source.name} cannot be read: {error.strerror}.") from None
    return digest.hexdigest()
