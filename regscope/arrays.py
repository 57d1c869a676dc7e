"""Array types, and the slicing that keeps long passes inside the processor's cache."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

BLOCK_ROWS = 32_768


def blocks(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Consecutive slices that cover `count` rows."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
