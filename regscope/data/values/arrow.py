"""Passing values between Arrow and numpy.

Arrow's own conversions import pandas, which costs as much as reading a million rows, so these use the buffers.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Bools, Floats, Ints
from regscope.base.parallel import abandon_on_cancel
from regscope.base.progress import checkpoint

Strings: TypeAlias = Any  # an Arrow array of text with no nulls
Text: TypeAlias = Any  # a chunked Arrow array of the same, or one dictionary of it where long text recurs

PIECE_ROWS = 65_536
_PIECE_BYTES = 2**24


def _bits(array: Any, buffer: int) -> Bools:
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)
    return np.unpackbits(packed, count=array.offset + len(array), bitorder="little")[array.offset :].view(np.bool_)


def to_bools(array: Any) -> Bools:
    return _bits(array, 1) if len(array) else np.zeros(0, np.bool_)


def to_floats(array: Any) -> Floats:
    """NaN stands for null. The result may share the array's memory."""
    if not len(array):
        return np.zeros(0)
    values = np.frombuffer(array.buffers()[1], np.float64, len(array), array.offset * 8)
    return np.where(_bits(array, 0), values, np.nan) if array.null_count else values


def to_ints(array: Any) -> Ints:
    if not len(array):
        return np.zeros(0, np.int32)
    size = array.type.byte_width
    values: Ints = np.frombuffer(array.buffers()[1], f"i{size}", len(array), array.offset * size)
    return values


def from_numbers(values: Floats | Ints) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_texts(texts: Sequence[str]) -> Strings:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    return from_bytes(offsets, b"".join(encoded))


def from_bytes(offsets: Ints, content: bytes) -> Strings:
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(content)])


def bytes_of(strings: Strings) -> tuple[Ints, bytes]:
    """Where each cell starts and the last one ends, and all of them run together."""
    strings = pc.cast(strings, pa.string())
    _, ends, content = strings.buffers()
    offsets = np.frombuffer(ends, np.int32, len(strings) + 1, strings.offset * 4)
    return offsets - offsets[0], content[int(offsets[0]) : int(offsets[-1])].to_pybytes() if content else b""


def chained(chunks: Iterable[Strings]) -> Text:
    return pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.string())


def pieces(text: Text) -> Iterator[tuple[slice, Strings]]:
    """Runs short enough that a cancel is seen between them, each with its place in the whole."""
    start = 0
    for chunk in text.chunks:
        rows = piece_rows(chunk)
        for offset in range(0, len(chunk), rows):
            checkpoint()
            piece = chunk.slice(offset, rows)
            yield slice(start, start + len(piece)), piece.dictionary_decode() if is_coded(piece) else piece
            start += len(piece)


def joined_pieces(text: Text) -> Iterator[tuple[slice, Strings]]:
    """The same with short runs joined, for work that has a cost of its own in each, as compiling a pattern has."""
    waiting: list[Strings] = []
    start = size = 0
    for place, strings in pieces(text):
        waiting.append(strings)
        size += strings.nbytes
        if place.stop - start >= PIECE_ROWS // 2 or size >= _PIECE_BYTES or place.stop == len(text):
            yield slice(start, place.stop), pa.concat_arrays(waiting) if len(waiting) > 1 else strings
            waiting, start, size = [], place.stop, 0


def piece_rows(array: Any, most: int = PIECE_ROWS) -> int:
    """How many cells may be written out at once."""
    return min(most, _PIECE_BYTES // int(lengths(array.dictionary).max(initial=1)) + 1) if is_coded(array) else most


def compact(text: Text) -> tuple[Text, Ints | slice]:
    """Plain text, with a dictionary's entries only once, and the place of each cell in it."""
    if not is_coded(text):
        return text, slice(None)
    codes, distinct = encode(text)
    return chained([distinct]), codes


def expanded(values: Ints, columns: Sequence[tuple[Text, Ints | slice]]) -> Ints:
    """From a value for each text of these compact columns to one for each of their cells."""
    parts = np.split(values, np.cumsum([len(text) for text, _ in columns])[:-1])
    return np.concatenate([part[places] for part, (_, places) in zip(parts, columns, strict=True)])


def is_coded(text: Text) -> bool:
    return bool(pa.types.is_dictionary(text.type))


def each(text: Text, function: Callable[[Strings], Any], dtype: Any = None) -> Any:
    """What the function gives for each cell of one array or a chunked one. It sees a dictionary's texts only once."""
    text = text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
    if not len(text):
        return np.zeros(0, dtype)
    if is_coded(text):
        found = each(text.chunk(0).dictionary, function)
        return np.concatenate([found[to_ints(chunk.indices)] for chunk in text.chunks])
    return np.concatenate([function(strings) for _, strings in pieces(text)])


def lengths(strings: Strings) -> Ints:
    return to_ints(pc.binary_length(strings))


def picked(strings: Strings, positions: Ints) -> Strings:
    return strings.take(from_numbers(positions))


def texts_at(text: Text, positions: Ints) -> list[str]:
    """Chunk by chunk, as Arrow's own `take` would first join them all."""
    if len(positions) <= text.num_chunks:
        return [text[position].as_py() for position in positions.tolist()]
    starts, texts = np.cumsum([0, *map(len, text.chunks)]), np.empty(len(positions), object)
    owners = starts.searchsorted(positions, "right") - 1
    for owner in np.unique(owners).tolist():
        texts[owners == owner] = picked(text.chunk(owner), positions[owners == owner] - starts[owner]).to_pylist()
    return list(texts)


def matches(strings: Strings, pattern: str, ignore_case: bool = False) -> Bools:
    return to_bools(pc.match_substring_regex(strings, pattern, ignore_case=ignore_case))


def filled(strings: Strings) -> Bools:
    if is_coded(strings):
        return filled(strings.dictionary)[to_ints(strings.indices)]
    return lengths(pc.utf8_trim_whitespace(strings)) > 0


def encode(text: Text) -> tuple[Ints, Strings]:
    """A code for each cell, and the distinct texts in order of first appearance."""
    if not len(text):
        return np.zeros(0, np.int32), from_texts([])
    if is_coded(text):
        codes, used = encode(pa.chunked_array([chunk.indices for chunk in text.chunks]))
        return codes, text.chunk(0).dictionary.take(used)
    encoded = abandon_on_cancel(text.dictionary_encode) if len(text) > PIECE_ROWS else text.dictionary_encode()
    return np.concatenate([to_ints(chunk.indices) for chunk in encoded.chunks]), encoded.chunks[-1].dictionary
