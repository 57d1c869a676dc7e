"""Choosing the held-out rows."""

import math

import numpy as np

from regscope.arrays import Bools, Ints
from regscope.errors import InputError
from regscope.fits.settings import Fitting
from regscope.formatting import counted, percent
from regscope.parallel import checkpoint

ROWS_FOR_A_SPLIT = 100
DEFAULT_SHARE = 0.25


def held_out_rows(count: int, fitting: Fitting, order: Ints | None, clusters: Ints | None) -> Bools | None:
    """The last rows in `order`, or whole clusters, or scikit-learn's `train_test_split`. None for no split."""
    share = fitting.holdout
    if share is None:
        share = DEFAULT_SHARE if count >= ROWS_FOR_A_SPLIT else 0
    if share == 0:
        return None
    held_out = np.zeros(count, dtype=np.bool_)
    if order is not None:
        held_out[order[count - math.ceil(share * count) :]] = True
    elif clusters is not None and clusters.max() > 0:
        held_out = np.isin(clusters, _drawn(int(clusters.max()) + 1, share, fitting.seed))
    else:
        held_out[_drawn(count, share, fitting.seed)] = True
    if held_out.all():
        message = f"Holding out {percent(share)} of {counted(count, 'row')} leaves none to fit on."
        raise InputError(message, "Lower --holdout.")
    return held_out


def _drawn(count: int, share: float, seed: int) -> Ints:
    drawn = np.arange(count, dtype=np.int32)
    checkpoint()
    # The same as `permutation(count)`, in half the memory.
    np.random.RandomState(seed).shuffle(drawn)
    checkpoint()
    return drawn[: math.ceil(share * count)]
