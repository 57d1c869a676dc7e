"""Cells from Arrow's typed columns."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Floats, Ints
from regscope.data.values import arrow, periods
from regscope.data.values.arrow import Strings, Text
from regscope.data.values.cells import Cells

_TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_LONG_TEXT = 64  # mean bytes in a cell, past which recurring text is kept once


class Durations(Cells):
    """In seconds."""


class NarrowFloats(Cells):
    """Floats of 16 or 32 bits. Their values are the file's, and they show with the digits that the type holds."""

    def __init__(self, values: Floats, bits: int) -> None:
        super().__init__(len(values), values)
        self._bits = bits

    def shown(self, values: Floats) -> Floats:
        if self._bits == 32:
            short = widened(arrow.from_numbers(values).cast(pa.float32(), safe=False).cast(pa.string()))
        else:
            distinct, codes = np.unique(values, return_inverse=True)
            short = distinct.astype(np.float16).astype(str).astype(np.float64)[codes]
        return np.where(values == np.floor(values), values, short)  # an id keeps its last digits


class _Dates(Cells):
    """Typed dates. Their seconds need no parsing, and must not show in place of their text."""

    def __init__(self, column: Any) -> None:
        super().__init__(len(column), _seconds(column), fetch=partial(text_of, column.chunks), kind="date")
        self._column = column

    def values(self) -> Floats:
        assert self.settled is not None
        return self.settled

    def texts_at(self, positions: Ints) -> list[str]:
        if self.has_text or not len(positions):
            return super().texts_at(positions)
        return text_of(self._column.take(arrow.from_numbers(positions)).chunks).to_pylist()  # type: ignore[no-any-return]

    def typed_clock(self) -> Floats | None:
        if not _is_zoned(self._column.type):
            return self.values()
        try:
            return _seconds(pc.local_timestamp(self._column))
        except pa.ArrowInvalid:  # Arrow finds no table of zones, and Python has its own
            return None


def float_cells(values: Floats, bits: int) -> Cells:
    return NarrowFloats(values, bits) if bits < 64 else Cells(len(values), values)


def date_cells(seconds: Floats) -> Cells:
    """From whole seconds, with NaN for gaps."""
    buffers = np.packbits(~np.isnan(seconds), bitorder="little"), np.nan_to_num(seconds).astype(np.int64)
    column = pa.Array.from_buffers(pa.timestamp("s"), len(seconds), [*map(pa.py_buffer, buffers)])
    return _Dates(pa.chunked_array([column]))


def widened(array: Any) -> Floats:
    return arrow.to_floats(pc.cast(array, pa.float64(), safe=False))


def value_type(kind: Any) -> Any:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def cells_of(chunks: Sequence[Any], field: Any) -> Cells:
    """Each chunk has the field's type, one that widens to it, or a dictionary of either."""
    types, kind, count = pa.types, value_type(field.type), sum(map(len, chunks))
    if frequency := _frequency(field):
        counts = [chunk.storage if isinstance(chunk, pa.ExtensionArray) else chunk for chunk in chunks]
        return period_cells(pa.chunked_array(counts, pa.int64()), frequency)
    is_dated = types.is_timestamp(kind) or types.is_date(kind)
    is_number = types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)
    if not (is_dated or is_number or types.is_duration(kind)):
        return Cells(count, loose=text_of(chunks))
    column = pa.chunked_array([chunk if chunk.type == kind else chunk.cast(kind) for chunk in chunks], kind)
    if is_dated:
        return _Dates(column)
    if types.is_duration(kind):
        return Durations(count, _seconds(column))
    values = np.empty(count)
    for place, piece in arrow.pieces(column):
        # Through text, a decimal becomes the nearest float.
        values[place] = widened(pc.cast(piece, pa.string()) if types.is_decimal(kind) else piece)
    if types.is_integer(kind) and (np.abs(values) >= 2**53).any():
        return Cells(count, loose=text_of(column.chunks))
    return float_cells(values, kind.bit_width if types.is_floating(kind) else 64)


def period_cells(counts: Any, frequency: str) -> Cells:
    chunks = []
    for _, piece in arrow.pieces(counts):
        coded = piece.dictionary_encode()
        labels = arrow.from_texts(periods.spelled(arrow.to_ints(coded.dictionary), frequency))
        chunks.append(pa.DictionaryArray.from_arrays(coded.indices, labels))
    return Cells(len(counts), loose=text_of(chunks))


def text_of(chunks: Sequence[Any]) -> Text:
    """Long text that recurs stays a dictionary, as it could fill the memory if it were written out."""
    texts, dictionary, labels = [], None, None
    for chunk in chunks:
        if pa.types.is_dictionary(chunk.type):
            # The batches of a file mostly share one dictionary, which must not be copied for each.
            if dictionary is None or not chunk.dictionary.equals(dictionary):
                dictionary, labels = chunk.dictionary, _labels(chunk)
            texts.append(_coded(chunk, labels))
            continue
        for _, piece in arrow.pieces(pa.chunked_array([chunk])):
            if _has_long_views(piece):
                encoded = piece.dictionary_encode()
                texts.append(_coded(encoded, _labels(encoded)))
            else:
                texts.append(_strings(piece))
    coded = [text for text in texts if arrow.is_coded(text)]
    if sum(int(arrow.each(text, arrow.lengths).sum()) for text in coded) > _LONG_TEXT * sum(map(len, texts)):
        every = [text if arrow.is_coded(text) else text.dictionary_encode() for text in texts if len(text)]
        return pa.chunked_array(every).unify_dictionaries()
    return arrow.chained(piece for text in texts for _, piece in arrow.pieces(pa.chunked_array([text])))


def _labels(array: Any) -> Strings:
    """The dictionary as plain text, and a blank for null."""
    return pa.concat_arrays([_strings(array.dictionary), arrow.from_texts([""])])


def _coded(array: Any, labels: Strings) -> Any:
    codes = array.indices.cast(pa.int32())
    if codes.null_count:
        codes = pc.coalesce(codes, arrow.from_numbers(np.array([len(labels) - 1], np.int32))[0])
    return pa.DictionaryArray.from_arrays(codes, labels)


def _has_long_views(array: Any) -> bool:
    """Views may all point at one text. Each takes 16 bytes, and starts with its length."""
    if not pa.types.is_string_view(array.type):
        return False
    lengths = np.frombuffer(array.buffers()[1], np.int32, 4 * len(array), 16 * array.offset)[::4]
    return bool(lengths.mean() > _LONG_TEXT)


def _frequency(field: Any) -> str | None:
    """Of a column of periods. Arrow knows the type only once pandas has registered it."""
    notes = field.metadata or {}
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(json.loads(field.type.__arrow_ext_serialize__())["freq"])
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None


def _seconds(column: Any) -> Floats:
    seconds = np.empty(len(column))
    for place, piece in arrow.pieces(column):
        ticks = pc.cast(piece, pa.timestamp("ms")) if pa.types.is_date(piece.type) else piece
        seconds[place] = widened(ticks.view(pa.int64())) / _TICKS[ticks.type.unit]
    return seconds


def _is_zoned(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind) and kind.tz not in (None, "UTC"))


def _strings(array: Any) -> Strings:
    try:
        strings = _zoned_strings(array) if _is_zoned(array.type) else pc.cast(array, pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        return arrow.from_texts(["" if value is None else str(value) for value in array.to_pylist()])
    if pa.types.is_timestamp(array.type) and not _is_zoned(array.type):
        strings = pc.replace_substring_regex(strings, r"(?: 00:00:00(?:\.0+)?$)|\.0+(Z|)$", r"\1")
    return pc.coalesce(strings, arrow.from_texts([""])[0]) if strings.null_count else strings


def _zoned_strings(array: Any) -> Any:
    """The local time and its offset. Arrow's own cast is several times slower."""
    local = pc.local_timestamp(array)
    ahead = np.nan_to_num(_seconds(pa.chunked_array([local])) - _seconds(pa.chunked_array([array])))
    minutes, codes = np.unique(np.round(ahead / 60).astype(np.int64), return_inverse=True)
    offsets = [f"{'-' if east < 0 else '+'}{abs(east) // 60:02}:{abs(east) % 60:02}" for east in minutes.tolist()]
    try:
        times = local.cast(pa.timestamp("s")).cast(pa.string())
    except pa.ArrowInvalid:  # some have a fraction of a second
        times = pc.replace_substring_regex(local.cast(pa.string()), r"\.0+$", "")
    return pc.binary_join_element_wise(times, arrow.picked(arrow.from_texts(offsets), codes), arrow.from_texts([""])[0])
