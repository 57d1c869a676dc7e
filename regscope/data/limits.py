"""How much RegScope takes on, and the refusals past that."""

import sys
from contextlib import suppress
from pathlib import Path

from regscope.base.errors import InputError

MAX_ROWS = 100_000_000
MAX_COLUMNS = 10_000
MAX_MODELS = 100
MAX_FILES = 2_000
MAX_LINE_BYTES = 16 * 2**20

_ALWAYS_FITS = 128 * 2**20
_MEMORY_SHARE = 0.7  # scoring needs room of its own


def check_shape(name: str, rows: float = 0, columns: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS:
        raise InputError(f"{name} is too large: it has about {rows:,.0f} rows, and the limit is {MAX_ROWS:,}.")


def check_models(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(f"There are {count:,} models, and the limit is {MAX_MODELS}.", "Choose some with --predicted.")


def fits_in_memory(size: float) -> bool:
    return size <= _ALWAYS_FITS or size <= _MEMORY_SHARE * free_memory()


def check_memory(name: str, size: float, held: float = 0) -> None:
    """Refuse a table that needs `size` bytes in all, of which `held` are already in memory."""
    if not fits_in_memory(size - held):
        raise InputError(
            f"{name} is too large: it needs about {size / 1e9:,.1f} GB of memory, with more to work in, "
            f"and {(free_memory() + held) / 1e9:,.1f} GB is free. Keep only the rows and columns that you need."
        )


def free_memory() -> int:
    """Bytes that this process can still take, within any cap on it or its container."""
    import psutil

    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            cap = process.rlimit(resource)[0]
            if cap != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        with suppress(OSError, ValueError):  # absent, or "max"
            room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, min(room))
