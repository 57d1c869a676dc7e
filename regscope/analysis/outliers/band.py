"""The limits beyond which an error is flagged, where they change with the prediction."""

from dataclasses import dataclass

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import for_spans
from regscope.metrics.sample import Sample

# A prediction's cell is the leading 16 bits of its float, so each cell spans at most a sixteenth of its size.
CELLS, CELL_SHIFT = 2**16, np.uint64(48)


@dataclass(frozen=True, eq=False)
class Band:
    """The lowest and highest ordinary error at some predictions. It is straight between them and level beyond."""

    predicted: Floats  # ascending
    low: Floats
    high: Floats
    reason: str = "Errors grow with the size of the prediction"

    def at(self, predicted: Floats) -> tuple[Floats, Floats]:
        return np.interp(predicted, self.predicted, self.low), np.interp(predicted, self.predicted, self.high)

    def candidates(self, sample: Sample) -> Ints:
        """Positions that include every row outside. Looking up a cell is far quicker than interpolating."""
        if len(sample) < CELLS // 4:
            return np.arange(len(sample))
        low, high = self._narrowest_by_cell(*sample.extremes)

        def outside(span: slice) -> Ints:
            cells, errors = _cells(sample.predicted[span]), sample.errors(span)
            found = np.flatnonzero((errors < low.take(cells)) | (errors > high.take(cells)))
            return np.asarray(found + span.start)

        return np.concatenate(for_spans(outside, len(sample)))

    def _narrowest_by_cell(self, least: float, most: float) -> tuple[Floats, Floats]:
        """In a cell outside those predictions, every error is a candidate."""
        ends = _cells(np.array([least, most]))
        used = np.arange(ends.min(), ends.max() + 1) if least > 0 or most < 0 else np.arange(CELLS)
        first = used.astype(np.uint64) << CELL_SHIFT
        last = first | ((np.uint64(1) << CELL_SHIFT) - np.uint64(1))
        lows, highs = zip(self.at(first.view(np.float64)), self.at(last.view(np.float64)), strict=True)
        low, high = np.full(CELLS, np.inf), np.full(CELLS, -np.inf)
        low[used], high[used] = np.maximum(*lows), np.minimum(*highs)
        np.maximum.at(low, _cells(self.predicted), self.low)
        np.minimum.at(high, _cells(self.predicted), self.high)
        return low, high


def _cells(values: Floats) -> Ints:
    return (values.view(np.uint64) >> CELL_SHIFT).view(np.int64)
