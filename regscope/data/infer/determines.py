"""The one test of whether some columns determine another: do the rows of a group hold one value?"""

from collections.abc import Callable
from typing import Any

import numpy as np

from regscope.base.arrays import Floats, Ints
from regscope.base.parallel import spans
from regscope.data.infer.profile import sample_of
from regscope.data.tables.keys import agree, group_count

USUAL_AGREEMENT = 0.9  # a few things may share an id, or have been measured twice


def differing_rows(groups: Ints, values: Floats | Ints) -> int:
    """How many rows hold another value than the last of their group. The codes of `groups` may leave gaps."""
    example = np.empty(group_count(groups))
    for span in spans(len(values)):
        example[groups[span]] = values[span]
    same: Callable[..., Any] = agree if values.dtype.kind == "f" else np.equal
    with np.errstate(over="ignore"):
        return sum(int(np.count_nonzero(~same(values[span], example[groups[span]]))) for span in spans(len(values)))


def chance_of_agreeing(values: Floats | Ints) -> float:
    """That two rows drawn at random hold the same value. Among mostly zeros, nearly any two do."""
    counts = np.unique(values[sample_of(np.arange(len(values)))], return_counts=True)[1]
    return float(np.square(counts / max(counts.sum(), 1)).sum())


def determines(groups: Ints, values: Floats | Ints, least: float = USUAL_AGREEMENT) -> bool:
    """Whether the rows that repeat a group repeat its value too, in this share of those not owed to chance."""
    repeats = len(groups) - int(np.count_nonzero(np.bincount(groups)))
    return differing_rows(groups, values) <= (1 - least) * (1 - chance_of_agreeing(values)) * repeats + 1e-9
