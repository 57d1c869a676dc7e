"""The rows of a long table, put into a finished workbook. XlsxWriter takes seconds over a million cells."""

import html
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regscope.base.arrays import Floats
from regscope.base.progress import checkpoint

LINES_AT_ONCE, CELL_LIMIT = 20_000, 32_767
# What XML cannot hold is spelled as _x0007_, and so is the underscore of any text that looks like that.
_UNFIT = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True, eq=False)
class LongTable:
    """The sheet holds stand-ins in its first and last line, whose styles the lines take."""

    sheet: int  # from 1
    first_row: int  # likewise
    columns: Sequence[Floats | list[str]]


def write_with(tables: Sequence[LongTable], workbook: BinaryIO, file: BinaryIO) -> None:
    with (
        zipfile.ZipFile(workbook) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            rest = source.read(name)
            with target.open(name, "w") as part:
                for table in (table for table in tables if name == f"xl/worksheets/sheet{table.sheet}.xml"):
                    start = rest.index(b'<row r="%d"' % table.first_row)
                    last = rest.index(b'<row r="%d"' % (table.first_row + len(table.columns[0]) - 1))
                    part.write(rest[:start])
                    part.writelines(_rows(table, re.findall(r'<c r="\w+" s="(\d+)"', rest[start:last].decode())))
                    rest = rest[last:].partition(b"</row>")[2]
                part.write(rest)


def _rows(table: LongTable, styles: Sequence[str]) -> Iterator[bytes]:
    count = len(table.columns[0])
    for start in range(0, count, LINES_AT_ONCE):
        checkpoint()
        end = min(start + LINES_AT_ONCE, count)
        numbers = pa.array(np.arange(start, end) + table.first_row).cast(pa.string())
        cells = [_cells(column[start:end], style) for column, style in zip(table.columns, styles, strict=True)]
        yield "".join(pc.binary_join_element_wise('<row r="', numbers, '">', *cells, "</row>", "").to_pylist()).encode()


def _escaped(text: str) -> str:
    text = html.escape(text.encode(errors="replace").decode()[:CELL_LIMIT], quote=False)
    return _UNFIT.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _cells(values: Floats | list[str], style: str) -> pa.Array:
    if isinstance(values, list):
        escaped = {text: _escaped(text) or None for text in set(values)}
        texts = pa.array([escaped[text] for text in values], pa.string())
        parts = f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"
    else:
        parts = f'<c s="{style}"><v>', pa.array(values, mask=~np.isfinite(values)).cast(pa.string()), "</v></c>"
    return pc.binary_join_element_wise(*parts, "").fill_null("<c/>")
