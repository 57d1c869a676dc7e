"""Reading NumPy's npy and npz files, never with pickles. Their rows count from 1."""

import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import listing
from regscope.base.parallel import abandon_on_cancel
from regscope.data import limits, vocabulary
from regscope.data.readers.columnar import plain_reading
from regscope.data.readers.formats import as_damage
from regscope.data.readers.frames import series_cells
from regscope.data.source import Source
from regscope.data.tables.table import RawTable


@dataclass(frozen=True)
class _Stored:
    """An array of which only the header has been read."""

    name: str
    file: IO[bytes]
    shape: tuple[int, ...]  # without axes of length 1, so that a column vector is a vector
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, name: str, file: IO[bytes]) -> "_Stored":
        npy = np.lib.format
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        file.seek(0)
        return cls(name, file, tuple(size for size in shape if size != 1), dtype)

    def load(self) -> Any:
        return np.lib.format.read_array(self.file, allow_pickle=False).reshape(self.shape)

    def __str__(self) -> str:
        return f"{self.name} ({' × '.join(f'{size:,}' for size in self.shape) or 'one value'})"


def read_numpy(source: Source, path: Path, most: int | None) -> RawTable:
    with as_damage(source.name, "a NumPy file"), ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        # An array with no name takes the file's, so that pred.npy holds predictions and gbm.npy names a model.
        if file.peek(2).startswith(b"PK"):
            archive = zipfile.ZipFile(file)
            members = [member for member in archive.namelist() if member.endswith(".npy")]
            names = [path.stem] if members == ["arr_0.npy"] else [member.removesuffix(".npy") for member in members]
            stored = list(map(_Stored.of, names, map(archive.open, members)))
        else:
            stored = [_Stored.of(path.stem, file)]
        kept = _table_arrays(stored, source.name)
        rows = kept[0].shape[0]
        width = sum(math.prod(array.shape[1:]) * len(array.dtype.names or [""]) for array in kept)
        limits.check_shape(source.name, rows, width)
        limits.check_memory(source.name, sum(math.prod(a.shape) * a.dtype.itemsize for a in kept) + 8 * rows * width)
        columns = [column for array in kept for column in _columns(array.name, abandon_on_cancel(array.load)[:most])]
        cells = [series_cells(series) for _, series in columns]
    findings = []
    if unread := [str(array) for array in stored if array.shape and array not in kept]:
        text = f"Not read from {source.name}, whose table has {rows:,} rows: {listing(unread)}."
        findings.append(Finding("arrays_left_out", text))
    return RawTable([name.strip() for name, _ in columns], cells, plain_reading(source), findings=findings)


def _table_arrays(stored: Sequence[_Stored], file_name: str) -> list[_Stored]:
    """The vectors and matrices of one length. An archive may also hold training data, coefficients and settings."""
    by_length: dict[int, list[_Stored]] = {}
    for array in stored:
        if len(array.shape) in (1, 2):
            by_length.setdefault(array.shape[0], []).append(array)
    kept = max(by_length.values(), key=_promise, default=[])
    # A pickled dictionary of arrays is one object, and has no length.
    if pickled := [array.name for array in kept or stored if array.dtype.hasobject]:
        raise InputError(
            f"{file_name} holds Python objects in {listing(pickled)}, and loading those could run code. "
            "Save arrays of numbers or text, as in np.savez(file, y_true=y.astype(float), y_pred=p)."
        )
    if not kept:
        raise InputError(f"{file_name} holds no vector or matrix, only {listing(map(str, stored))}.")
    actuals = [array for array in stored if array.shape and vocabulary.actual_rank(array.name) >= 2]
    if actuals and not any(array in kept for array in actuals):
        raise InputError(f"The arrays in {file_name} do not form a table: {listing(map(str, [*actuals, *kept]))}.")
    return kept


def _promise(arrays: Sequence[_Stored]) -> tuple[bool, int, int, int]:
    """Ranks arrays of one length: those with predictions, then with the plainest actual, the most, the longest."""
    predicts = any(vocabulary.says_predicted(array.name) for array in arrays)
    return predicts, max(vocabulary.actual_rank(array.name) for array in arrays), len(arrays), arrays[0].shape[0]


def _columns(name: str, values: Any) -> Iterator[tuple[str, Any]]:
    if values.ndim > 1:
        for index in range(values.shape[1]):
            yield from _columns(name if values.shape[1] == 1 else f"{name}_{index}", values[:, index])
    elif values.dtype.names:
        for field in values.dtype.names:
            yield from _columns(field, values[field])
    elif values.dtype.kind == "S":
        yield name, pd.Series(np.strings.decode(values, "utf-8", "replace"))
    else:
        yield name, pd.Series(values.astype(values.dtype.newbyteorder("="), copy=False), copy=False)
