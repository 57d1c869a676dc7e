"""Which rows count as neighbours in a file whose own order says nothing of time."""

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.base.arrays import Ints
from regscope.base.progress import checkpoint
from regscope.metrics.sample import inverse


def unsorted_places(cohort: Cohort, independent: bool) -> Ints | None:
    """For a sorted file, each scored row's place after a shuffle that keeps the order column's order. Else None."""
    dataset, count = cohort.dataset, len(cohort.actuals)
    if not cohort.is_from_a_sorted_file:
        return None
    shuffled = np.random.default_rng(0).permutation(count)
    if dataset.order is None or independent:
        return shuffled
    times = cohort.of_scored(dataset.sort_key(dataset.roles.order or ""))
    checkpoint()
    return inverse(shuffled[np.argsort(times[shuffled], kind="stable")])
