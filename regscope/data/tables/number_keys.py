"""Keys that are one number written in two ways: 1.50 and 1.5, or 0.3 and what arithmetic or float32 made of it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.progress import checkpoint
from regscope.data.tables.fields import Field
from regscope.data.values import arrow
from regscope.data.values.arrow import Strings

# A leading zero makes a code. The ranges beyond ASCII are the full-width digits and point.
_PLAIN = r"^[-+]?(?:[0\x{ff10}]|[1-9\x{ff11}-\x{ff19}]\p{Nd}*)?(?:[.,\x{ff0e}]\p{Nd}*)?(?:[eE][-+]?\d+)?$"
_MANY_DIGITS = r"[.,]\d{12}"
_NOISE = 1e-12  # of a value's size: what a long sum of steps gathers
_WIDEST_NOISE = 1e-7  # less than any gap between two counts of seconds since 1970


def by_value(key: Sequence[Field], codes: Ints, texts: Strings) -> Ints:
    """The codes of the files' texts, with one code for the spellings of one number.

    Two keys that any one file tells apart stay apart.
    """
    if pc.all(pc.ascii_is_decimal(texts)).as_py():
        return codes
    rows = np.full((len(key), len(texts) + 1), -1, np.int32)
    for own, part in zip(rows, np.split(codes, np.cumsum([field.table.count for field in key])[:-1]), strict=True):
        own[part] = np.arange(len(part))
    present = rows[:, :-1] >= 0
    if present[1:, present[0]].all():
        return codes
    present &= arrow.matches(texts, _PLAIN)
    files, spellings = np.nonzero(present)
    values = np.concatenate([field.cells.values()[rows[place, :-1][present[place]]] for place, field in enumerate(key)])
    exact = np.abs(values) < 2**53
    files, spellings, values = files[exact], spellings[exact], values[exact]
    columns = [values[files == place] for place in range(len(key))]
    if not len(values) or any(len(np.unique(column)) < len(column) for column in columns):
        return codes  # with both 1.1 and 1.10 in one file, these are labels

    noise = np.minimum(_NOISE * np.abs(values), _WIDEST_NOISE)
    # Steps that cross zero leave a residue there, such as 5.551115123125783e-17.
    residues = (np.abs(values) <= noise.max()) & arrow.matches(texts, _MANY_DIGITS)[spellings]
    united = _unite(len(texts), spellings, files, _runs(np.where(residues, 0, values), noise))
    single = np.array([_is_float32(column) for column in columns])[files]
    if single.any():
        runs = _runs(values.astype(np.float32).astype(np.float64), np.zeros(len(values)))
        # Past 2**24, float32 cannot tell one id from the next.
        chosen = np.isin(runs, runs[single]) & (np.abs(values) < 2**24)
        united = _unite(len(texts), united[spellings[chosen]], files[chosen], runs[chosen])[united]
    result = np.where(codes < 0, codes, united[codes])
    for field in key:
        if field.cells.doubt and (result != codes).any():
            raise field.cells.doubt.question()
    return result


def _runs(values: Floats, reach: Floats) -> Ints:
    """A number for each value, shared by those within reach of the next."""
    checkpoint()
    order = np.argsort(values)
    runs = np.zeros(len(values), np.int64)
    runs[order[1:]] = np.cumsum(np.diff(values[order]) > reach[order[1:]])
    return runs


def _unite(size: int, spellings: Ints, files: Ints, runs: Ints) -> Ints:
    """For each code, the one that stands for its run. A run with two keys of one file is left alone."""
    checkpoint()
    crowded: Bools = np.zeros(runs.max(initial=0) + 1, np.bool_)
    for place in range(files.max(initial=0) + 1):
        crowded |= np.bincount(runs[files == place], minlength=len(crowded)) > 1
    leaders = np.zeros(len(crowded), np.int32)
    leaders[runs] = spellings
    united = np.arange(size, dtype=np.int32)
    clear = ~crowded[runs]
    united[spellings[clear]] = leaders[runs[clear]]
    return united


def _is_float32(values: Floats) -> bool:
    """Whether the whole column went through float32, and shows it: 0.10000000149011612, or 0.33333334."""
    checkpoint()
    single = pc.cast(arrow.from_numbers(values), pa.float32(), safe=False)
    spelled = pc.cast(single, pa.string())
    shortest = arrow.to_floats(pc.cast(spelled, pa.float64())) == values
    widened = np.isclose(values.astype(np.float32), values, rtol=1e-14, atol=0)  # R and Excel write 15 digits
    if widened.all():
        return not shortest.all()
    return bool(shortest.all() and (arrow.matches(spelled, r"[1-9](?:\.?\d){6}") & ~widened).any())
