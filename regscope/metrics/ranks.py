"""Mid-ranks, found band by band: a band sorts within the processor's cache, and Cancel is heard between bands."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from regscope.base.arrays import BLOCK_ROWS, Array, Floats, Ints, sums_at
from regscope.base.parallel import abandon_on_cancel, for_spans, spans
from regscope.base.progress import checkpoint

Numbers = NDArray[Any]

LONGEST_SORT_WAITED_FOR = 16 * BLOCK_ROWS


def places_of(values: Floats) -> Ints:
    """Each value's place among the distinct ones. It serves any weights and any subset, with no further sort."""
    places, below = np.empty(len(values), dtype=np.int32), 0
    for band in _bands(values):
        checkpoint()
        ascending = values.take(band)
        if (ascending[1:] < ascending[:-1]).any():
            order = np.argsort(ascending, kind="stable")  # which is quick where they are nearly in order
            band, ascending = band[order], ascending[order]
        own = np.cumsum(np.append(False, ascending[1:] != ascending[:-1]), dtype=np.int32) + below
        places[band], below = own, int(own[-1]) + 1
    return places


def mid_ranks(values: Floats, weight: Floats | None) -> Floats:
    """As shares of the whole, where a row of weight 2 ranks as two rows."""
    total = len(values) if weight is None else weight.sum()
    return np.asarray((below_less_above(places_of(values), weight) + total) / (2 * total))


def below_less_above(places: Ints, values: Floats | None) -> Numbers:
    """For each row, the sum of the values at lower places less that at higher ones. With no values, their count."""
    sums = sums_by_place(places, values)
    balance = np.cumsum(sums, dtype=sums.dtype)
    total = balance[-1]
    for span in spans(len(sums)):
        balance[span] -= sums[span] + (total - balance[span])
    return looked_up(balance, places)


def sums_by_place(places: Ints, values: Floats | None) -> Numbers:
    """Counts are kept narrow, since the time goes into fetching them from memory."""
    if values is not None:
        return sums_at(places, values, places.max() + 1)
    counts = np.zeros(places.max() + 1, np.int32)
    for span in spans(len(places)):
        np.add.at(counts, places[span], np.int32(1))
    return counts


def looked_up(table: Array, places: Ints) -> Array:
    found: Any = np.empty(len(places), table.dtype)
    for_spans(lambda span: table.take(places[span], out=found[span], mode="clip"), len(places))
    return cast(Array, found)


def rough_order(values: Floats) -> Ints:
    """A stable sort that heeds only the first seven digits or so."""
    keys, last_bits = _sorted_keys(values)
    keys &= last_bits
    return keys


def _sorted_keys(values: Floats) -> tuple[Ints, int]:
    """Each position written over the last bits of its value: sorting numbers is many times quicker than `argsort`."""
    keys, last_bits = np.empty(len(values), np.int64), 2 ** len(values).bit_length() - 1
    for span in spans(len(values)):
        sizes = np.abs(values[span], dtype=np.float64).view(np.int64) & ~last_bits
        keys[span] = np.where(values[span] < 0, -sizes, sizes) | np.arange(span.start, span.stop)
    if len(keys) > LONGEST_SORT_WAITED_FOR:
        abandon_on_cancel(keys.sort)
    else:
        keys.sort()
    return keys, last_bits


def _bands(values: Floats) -> Iterator[Ints]:
    """The positions in each of a rising series of ranges, roughly in order. Equal values share one."""
    start, (keys, last_bits) = 0, _sorted_keys(values)
    while start < len(keys):
        stop = int(keys.searchsorted(keys[start : start + BLOCK_ROWS][-1] | last_bits, "right"))
        yield keys[start:stop] & last_bits
        start = stop
