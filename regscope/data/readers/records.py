"""Reading JSON: a list of records, JSON Lines, or an object of columns. Rows count from 1."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.progress import announce, checkpoint
from regscope.data import limits
from regscope.data.readers.columnar import plain_reading
from regscope.data.readers.record_columns import columns_of, flat, plain_columns
from regscope.data.readers.stream import TextStream, row_blocks
from regscope.data.suffixes import JSON_SUFFIXES
from regscope.data.tables.table import RawTable

_BYTES_PER_SIGN = 10  # what Python's objects take, for each byte of JSON
_PLAIN_BYTES_PER_SIGN = 2  # what Arrow's columns take
_REMARK = re.compile(rb"^(?:```|//|# ).*", re.MULTILINE)  # left by a person or a chat, never inside a value
_OPENING = re.compile(rb'\s*(?:\{\s*"|\[\s*[{\[])')


def is_json(head: bytes, name: str) -> bool:
    head = _REMARK.sub(b"", head[:65_536])
    named = name.lower().removesuffix(".gz").endswith(JSON_SUFFIXES)
    return bool(_OPENING.match(head)) or (named and head.lstrip().startswith((b"[", b"{")))


def read_json(stream: TextStream, head: bytes, most: int | None) -> RawTable:
    name = stream.source.name

    def record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        checkpoint()  # also lets other threads run during one long parse
        fields = dict(pairs)
        if len(fields) < len(pairs):
            keys = [key for key, _ in pairs]
            raise InputError(f'A record in {name} has "{next(key for key in keys if keys.count(key) > 1)}" twice.')
        return fields

    decoder = json.JSONDecoder(object_pairs_hook=record, strict=False)
    blank: list[int] = []
    findings: list[Finding] = []
    try:
        if not _is_lines(_REMARK.sub(b"", head)):
            rows = _rows(decoder.decode(b"".join(_document(stream)).decode()), name)
            columns, findings = columns_of(islice(rows, most), name)
        elif most is None and (plain := plain_columns(row_blocks(_watched(stream, _PLAIN_BYTES_PER_SIGN), name), head)):
            columns = plain
        else:
            blocks = row_blocks(_watched(stream, _BYTES_PER_SIGN if most is None else 0), name)
            columns, findings = columns_of(islice(_lines(blocks, decoder, name, blank), most), name)
    except json.JSONDecodeError as error:
        raise _invalid(name, error.lineno, error) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} is JSON that holds no table.") from None
    reading = replace(
        plain_reading(stream.source), encoding=(stream.encoding or "utf-8") if stream.source.path else None
    )
    names = [key.strip() for key in columns]
    return RawTable(names, list(columns.values()), reading, blank_lines=np.array(blank, np.int32), findings=findings)


def _watched(stream: TextStream, bytes_per_sign: int = _BYTES_PER_SIGN) -> Iterator[bytes]:
    size = 0
    for turn, chunk in enumerate(stream.chunks()):
        announce(f"Reading {stream.source.name}", stream.share)
        size += len(chunk)
        if turn % 4 == 1:
            limits.check_memory(stream.source.name, bytes_per_sign * size / stream.share, size)
        yield chunk


def _document(stream: TextStream) -> list[bytes]:
    chunks = list(_watched(stream))
    for end in (0, -1):
        chunks[end] = re.sub(rb"(?<=\n)(?:```|//|# ).*" if end else _REMARK, b"", chunks[end])
    return chunks


def _is_lines(head: bytes) -> bool:
    lines = [line.strip() for line in head.lstrip().splitlines()[:50] if line.strip()]
    return len(lines) > 1 and lines[0].startswith(b"{") and lines[0].endswith((b"}", b"},")) and lines[1][:1] == b"{"


def _invalid(name: str, line: int, error: json.JSONDecodeError) -> InputError:
    return InputError(f"{name} is not valid JSON at line {line:,}: {error.msg.lower()}. It may be cut short.")


def _lines(blocks: Iterable[bytes], decoder: json.JSONDecoder, name: str, blank: list[int]) -> Iterator[Any]:
    for number, line in enumerate((line for block in blocks for line in _REMARK.sub(b" ", block).splitlines()), 1):
        if not line.strip():
            blank.append(number - 1)
        try:
            yield decoder.decode(line.decode().rstrip().removesuffix(",")) if line.strip() else {}
        except json.JSONDecodeError as error:
            raise _invalid(name, number, error) from None


def _rows(document: Any, name: str) -> Iterable[Any]:
    """The records, in whichever of the usual arrangements the document holds them."""
    if isinstance(document, list):
        if document and isinstance(document[0], list) and all(isinstance(cell, str) for cell in document[0]):
            return _rows({"columns": document[0], "data": document[1:]}, name)
        return document
    if not isinstance(document, dict):
        raise ValueError
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        if len(set(names)) < len(names):
            raise InputError(f"{name} gives the same name to several columns.")
        return (dict(zip(names, row, strict=True)) if isinstance(row, list) else row for row in document["data"])
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if tables:
        return document[max(tables, key=lambda key: len(lists[key]))]  # type: ignore[no-any-return]
    if lists:
        if len(set(map(len, lists.values()))) > 1:
            raise InputError(f"The lists in {name} differ in length, so they do not form a table.")
        count = len(next(iter(lists.values())))
        lists |= {key: value for key, value in flat(document) if isinstance(value, list) and len(value) == count}
        return (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
    if document and all(isinstance(value, dict) for value in document.values()):
        inner = list(dict.fromkeys(key for value in document.values() for key in value))
        # The labels of rows start with a digit or outnumber the names of columns.
        by_column = all(key[:1].isdigit() for key in inner) or (
            len(inner) > len(document) and not all(key[:1].isdigit() for key in document)
        )
        if by_column:
            return ({"index": label} | {key: cells.get(label) for key, cells in document.items()} for label in inner)
        return ({"index": label} | row for label, row in document.items())
    return [document]
