"""Rows to judge a long column by: one from each stretch, at random, so that no cycle in the file is picked out.

The draws are the same on every run. They are kept, since every model asks for the same ones, so do not change them.
"""

from functools import cache, lru_cache

import numpy as np

from regscope.base.arrays import Floats, Ints


@cache
def scattered_shares(count: int) -> Floats:
    """So many ascending numbers between 0 and 1."""
    return (np.arange(count) + np.random.default_rng(0).random(count)) / count


@lru_cache(maxsize=8)
def scattered(count: int, most: int) -> Ints:
    """Ascending positions among `count` rows: all of them, or `most`."""
    return np.arange(count) if count <= most else (scattered_shares(most) * count).astype(np.int64)
