"""JSON records as columns."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.errors import InputError
from regscope.base.findings import Finding
from regscope.base.formatting import counted, listing
from regscope.base.progress import checkpoint
from regscope.data import limits, vocabulary
from regscope.data.values import arrow, typed
from regscope.data.values.cells import Cells

_RARE_SHARE = 0.01
_MOST_RARE_CELLS = 5_000_000
_BYTES_PER_CELL = 24  # with the copies that guessing makes
_PROBED_LINES = 200
_MOST_PLAIN_FIELDS = 500
_TYPES = {int: pa.float64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}
_DURATION = (
    r"^(?P<sign>-?)P(?:(?P<days>-?\d+)D)?T(?:(?P<hours>-?\d+)H)?(?:(?P<minutes>-?\d+)M)?"
    r"(?:(?P<seconds>-?\d+(?:\.\d+)?)S)?$"
)
_SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


def columns_of(rows: Iterable[Any], name: str) -> tuple[dict[str, Cells], list[Finding]]:
    fields: dict[str, tuple[list[int], list[object]]] = {}
    count = 0
    for row in rows:
        checkpoint()
        if not isinstance(row, dict | list):
            row = {"value": row}
        for key, value in flat(row if isinstance(row, dict) else {f"Column {i}": v for i, v in enumerate(row, 1)}):
            if key not in fields:
                fields[key] = [count], [value]
                limits.check_shape(name, columns=len(fields))
                continue
            places, values = fields[key]
            if places[-1] == count:
                raise InputError(f'A record in {name} has "{key}" twice.')
            places.append(count)
            values.append(value)
        count += 1
    rare = [key for key, (places, _) in fields.items() if len(places) < _RARE_SHARE * count]
    named = {key for key in rare if vocabulary.names_a_role(key)}
    rare = [key for key in rare if key not in named or len(named) > limits.MAX_MODELS]
    findings = []
    # Records that each bring their own field would make a vast table of blanks.
    if len(rare) * count > _MOST_RARE_CELLS:
        for key in rare:
            del fields[key]
        text = f"{name} has {counted(len(rare), 'field')} that fewer than 1% of its records have. They are left out"
        if not fields:
            raise InputError(f"The records of {name} share no fields, so they do not form a table.")
        findings.append(Finding("rare_fields", f"{text}: {listing(rare, 3)}."))
    limits.check_memory(name, _BYTES_PER_CELL * count * len(fields))
    return {key: _timed(Cells.of_values(_spread(*fields.pop(key), count))) for key in list(fields)}, findings


def flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.")
        else:
            # A model's output often arrives as a list of one.
            yield prefix + key, value[0] if isinstance(value, list) and len(value) == 1 else value


def plain_columns(blocks: Iterable[bytes], head: bytes) -> dict[str, Cells] | None:
    """By Arrow's parser, if each line is one flat record with the fields and types of the first lines."""
    from pyarrow import json as arrow_json

    tables = []
    try:
        schema = _plain_schema(head)
        parsing = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
        for block in blocks:
            reading = arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1)
            tables.append(arrow_json.read_json(pa.BufferReader(block), reading, parsing))
            lines = block.count(b"\n") + (not block.endswith(b"\n"))
            if not tables[-1].num_rows == lines == block.count(b"\n{") + block.startswith(b"{"):
                return None
            tables[-1].validate(full=True)
    except (ValueError, RecursionError, pa.ArrowNotImplementedError):
        return None
    table, columns = pa.concat_tables(tables), {}
    for field, column in zip(schema, table.columns, strict=True):
        if field.type == pa.bool_():
            cells = Cells(len(column), loose=pc.utf8_capitalize(typed.text_of(column.chunks)))
        else:
            cells = typed.cells_of(column.chunks, field)
        if cells.settled is not None and (np.abs(cells.settled) >= 2**53).any():
            return None  # perhaps a long id, which must keep its digits
        columns[field.name] = _timed(cells)
    return columns


def _plain_schema(head: bytes) -> Any:
    kinds: dict[str, Any] = {}
    for line in head.splitlines()[:_PROBED_LINES]:
        record = json.loads(line)
        if not isinstance(record, dict) or any(isinstance(value, dict | list) for value in record.values()):
            raise ValueError("not flat")
        for key, value in record.items():
            kinds[key] = _TYPES.get(type(value), kinds.get(key, pa.float64()))
    if not 0 < len(kinds) <= min(_MOST_PLAIN_FIELDS, 4 * len(record)):
        raise ValueError("sparse")
    return pa.schema(kinds.items())


def _spread(places: list[int], values: list[object], count: int) -> list[object]:
    if len(places) == count:
        return values
    cells: list[object] = [None] * count
    for place, value in zip(places, values, strict=True):
        cells[place] = value
    return cells


def _timed(cells: Cells) -> Cells:
    """In seconds, if every cell is an ISO duration such as P0DT1H30M0S."""
    sample = cells.sample() if cells.kind == "text" else []
    if not sample or not all(text.startswith(("P", "-P")) and text.endswith(("H", "M", "S")) for text in sample):
        return cells
    seconds = np.full(cells.count, np.nan)
    for place, strings in arrow.pieces(cells.text()):
        filled = np.flatnonzero(arrow.filled(strings))
        found = pc.extract_regex(arrow.picked(strings, filled), _DURATION)
        if found.null_count:
            return cells
        total = sum(typed.widened(pc.utf8_lpad(found.field(unit), 1, "0")) * size for unit, size in _SECONDS.items())
        seconds[place][filled] = np.where(arrow.filled(found.field("sign")), -1, 1) * total
    return typed.Durations(cells.count, seconds)
