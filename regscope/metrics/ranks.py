"""Mid-ranks, found band by band: a band sorts within the processor's cache, and Cancel is heard between bands."""

import numpy as np

from regscope.base.arrays import BLOCK_ROWS, Floats, Ints, sums_at
from regscope.base.parallel import for_spans
from regscope.base.progress import checkpoint

MOST_BANDS = 256  # so that a band's number fits in a byte, and sorts in linear time
PROBES_PER_BAND = 64


def places_of(values: Floats) -> Ints:
    """Each value's place among the distinct ones. It serves any weights and any subset, with no further sort."""
    places, below = np.empty(len(values), dtype=np.int32), 0
    for band in _bands(values):
        checkpoint()
        distinct, own = np.unique(values[band], return_inverse=True)
        places[band] = own + below
        below += len(distinct)
    return places


def mid_ranks(values: Floats, weight: Floats | None) -> Floats:
    """As shares of the whole, where a row of weight 2 ranks as two rows."""
    return ranks_at(places_of(values), weight)


def ranks_at(places: Ints, weight: Floats | None) -> Floats:
    """The mid-ranks of the values that have these places."""
    sizes = sums_at(places, weight, places.max() + 1)
    running = np.cumsum(sizes)
    return looked_up((running - sizes / 2) / running[-1], places)


def looked_up(table: Floats, places: Ints) -> Floats:
    found = np.empty(len(places))
    for_spans(lambda span: table.take(places[span], out=found[span], mode="clip"), len(places))
    return found


def _bands(values: Floats) -> list[Ints]:
    """The positions in each of a rising series of ranges. Equal values share one."""
    count = min(len(values) // BLOCK_ROWS, MOST_BANDS)
    if count < 2:
        return [np.arange(len(values))]
    probe = np.sort(values[np.random.default_rng(0).integers(len(values), size=count * PROBES_PER_BAND)])
    edges = probe[PROBES_PER_BAND::PROBES_PER_BAND]

    def split(span: slice) -> list[Ints]:
        numbers = edges.searchsorted(values[span]).astype(np.uint8)
        stops = np.cumsum(np.bincount(numbers, minlength=count))
        return np.split(np.argsort(numbers, kind="stable") + span.start, stops[:-1])

    return [np.concatenate(parts) for parts in zip(*for_spans(split, len(values)), strict=True)]
