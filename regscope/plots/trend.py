"""The trend through a cloud of rows: their means in bins of about equal count."""

from collections.abc import Hashable
from dataclasses import dataclass
from weakref import ReferenceType, WeakKeyDictionary, ref

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.arrays import Floats, blocks
from regscope.data.dataset import Dataset
from regscope.parallel import checkpoint
from regscope.quantiles import PROBE_ROWS

MOST_BINS = 24
FEWEST_ROWS_IN_A_BIN = 8


@dataclass(frozen=True, eq=False)
class _Memory:
    """The sums of each block of a dataset, by its first position and the rows that were left out of it."""

    predictions: ReferenceType[Floats]
    edges: Floats
    sums: dict[tuple[int, bytes], Floats]


# With these, an exclusion sums only the blocks that it touches, and a slider none.
_MEMORIES: WeakKeyDictionary[Dataset, dict[Hashable, _Memory]] = WeakKeyDictionary()


def trend(cohort: Cohort, model: str, x: Floats, y: Floats, subject: Hashable | None) -> tuple[Floats, Floats]:
    """Of the kept rows. Every row counts; a probe only sets the bins' edges.

    `subject` names what `x` and `y` show, if a row's place follows from the dataset and the model's predictions alone.
    """
    total, predictions, weight = len(cohort.dataset.rows), cohort.predictions[model], cohort.whole_actuals.weight
    # The same rows are probed after an exclusion, so that the edges stay where they are.
    probed = np.arange(0, total, min(total, 2 * len(x)) // PROBE_ROWS + 1)
    probed = probed if cohort.kept is None else probed[cohort.kept[probed]]
    edges = _edges(x[probed - cohort.left_out.searchsorted(probed)])
    if not len(edges):
        return np.empty(0), np.empty(0)

    memories = {} if subject is None else _MEMORIES.setdefault(cohort.dataset, {})
    last = memories.get((model, subject))
    known = last.sums if last and last.predictions() is predictions and np.array_equal(last.edges, edges) else {}
    sums = {}
    for block in blocks(total):
        checkpoint()
        before, through = cohort.left_out.searchsorted([block.start, block.stop])
        key, span = (
            (block.start, cohort.left_out[before:through].tobytes()),
            slice(block.start - before, block.stop - through),
        )
        sums[key] = (
            known[key] if key in known else _sums(x[span], y[span], None if weight is None else weight[span], edges)
        )
    memories[model, subject] = _Memory(ref(predictions), edges, sums)
    with np.errstate(all="ignore"):
        mass, x_sums, y_sums = np.sum(list(sums.values()), axis=0)
        return x_sums[mass > 0] / mass[mass > 0], y_sums[mass > 0] / mass[mass > 0]


def _edges(probe: Floats) -> Floats:
    probe = np.sort(probe[np.isfinite(probe)])
    count = min(MOST_BINS, len(probe) // FEWEST_ROWS_IN_A_BIN, round(len(probe) ** 0.4))
    if count < 2:
        return np.empty(0)
    return np.asarray(np.interp(np.linspace(0, len(probe) - 1, count + 1)[1:-1], np.arange(len(probe)), probe))


def _sums(x: Floats, y: Floats, weight: Floats | None, edges: Floats) -> Floats:
    """Each bin's weight, and its weighted sums of x and of y."""
    if not (known := np.isfinite(x)).all():
        x, y, weight = x[known], y[known], None if weight is None else weight[known]
    # Counting the edges below each row is several times faster than a binary search among so few.
    bins = np.add.reduce((x > edges[:, None]).view(np.uint8), axis=0, dtype=np.uint8).astype(np.intp)
    with np.errstate(all="ignore"):
        parts = (None, x, y) if weight is None else (weight, x * weight, y * weight)
        return np.array([np.bincount(bins, part, len(edges) + 1) for part in parts], dtype=np.float64)
