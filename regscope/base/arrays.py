"""Array types, and the slicing that keeps long passes inside the processor's cache."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from regscope.base.progress import checkpoint

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Codes = NDArray[np.uint8]

Array = TypeVar("Array", bound=NDArray[Any])

BLOCK_ROWS = 65_536

# glibc hands freed memory back to the system until it has seen one large block freed. Without this, each block of a
# mid-sized file is paged in anew, which takes a third of the time with many models.
np.empty(2**20)


def blocks(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Consecutive slices that cover `count` rows."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def joined(parts: Sequence[Array]) -> Array:
    """One after another. A single part is not copied."""
    return parts[0] if len(parts) == 1 else cast(Array, np.concatenate(parts))


def locate(ascending: Ints, rows: Ints) -> tuple[Ints, Bools]:
    """For each of `rows`, a position in `ascending`, and whether it is to be found there."""
    if not len(ascending):
        return np.zeros(len(rows), dtype=np.int64), np.zeros(len(rows), dtype=np.bool_)
    places = np.minimum(np.searchsorted(ascending, rows.astype(ascending.dtype, copy=False)), len(ascending) - 1)
    return places, np.asarray(ascending[places] == rows)


def union(row_sets: Sequence[Ints]) -> Ints:
    """The ascending rows that any of the sets holds."""
    rows = np.sort(np.concatenate(row_sets))
    return rows[np.concatenate([[True], rows[1:] != rows[:-1]])] if len(rows) else rows


def turns(marked: Bools) -> Ints:
    """At each place, the number from 0 of the latest marked one. In blocks, as numpy holds up other threads for it."""
    found, before = np.empty(len(marked), np.int32), -1
    for block in blocks(len(marked)):
        checkpoint()
        found[block] = np.cumsum(marked[block], dtype=np.int32) + before
        before = int(found[block.stop - 1])
    return found


def renumbered(codes: Ints, size: int) -> tuple[Ints, Ints]:
    """Codes below `size` in the same order but with no gaps, and the old code of each."""
    used = np.zeros(size, np.bool_)
    for block in blocks(len(codes)):
        checkpoint()
        used[codes[block]] = True
    if used.all():
        return codes, np.arange(size)
    return turns(used)[codes], np.flatnonzero(used)


def bin_codes(values: Floats, limits: Floats) -> Codes:
    """How many of the ascending limits each value reaches. A gap gets the code after the last bin."""
    codes = np.zeros(len(values), np.uint8)
    for block in blocks(len(values)):
        checkpoint()
        own, part = codes[block], values[block]
        for limit in limits:  # for so few limits, quicker than a binary search
            own += (part >= limit).view(np.uint8)
        own[np.isnan(part)] = len(limits) + 1
    return codes


def sums_at(places: Ints, values: Floats | Bools, size: int) -> Floats:
    """The sum of the values at each place. Unlike `np.bincount`, it copies no places."""
    sums = np.zeros(size)
    for block in blocks(len(places)):
        checkpoint()
        np.add.at(sums, places[block], values[block].astype(np.float64, copy=False))
    return sums


def infinities_as_gaps(values: Floats) -> Floats:
    """Copied only if there are any."""
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
