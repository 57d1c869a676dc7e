"""The layout of one sheet of an xlsx file, from its XML."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from regscope.base.progress import checkpoint
from regscope.data.readers.sheet_layout import Block, SheetLayout, Written, column_letters

_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*)</v>|<v ?/>)?\s*</c>'
)
_MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_HIDDEN = re.compile(rb'hidden="(?:1|true)"')
_NO_WIDTH = re.compile(rb'\swidth="0(?:\.0*)?"')
_COLUMN = re.compile(rb"<(?:\w+:)?col\s[^>]*>")
_ROW = re.compile(rb"<(?:\w+:)?row\b([^>]*)>")
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(?:row\b([^>]*)>|c\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?c>))", re.DOTALL)
_PLACE = re.compile(rb'\sr="([A-Z]*)(\d+)"')
_ROW_ENDS = 2**16  # so many bytes at the end of a run usually hold the start of its last row


def survey(runs: Iterable[bytes], left_to_calculate: bool) -> SheetLayout:
    """One quick pass over runs of whole rows. `left_to_calculate` says that a zero may stand in for a result."""
    layout = SheetLayout()
    zeros, calculated = [], set()
    for xml in runs:
        if not layout.height:
            layout.hidden_columns += _hidden_columns(xml.partition(b"sheetData")[0])
        if _HIDDEN.search(xml):
            layout.hidden_rows += _hidden_rows(xml, layout.height)
        layout.height = _last_row(xml, layout.height)
        layout.width = max([layout.width, *map(_column_number, set(_beyond(layout.width).findall(xml)))])
        if b"mergeCell" in xml:
            layout.merged += [_block(*corners) for corners in _MERGED.findall(xml)]
        for letters, row, attributes, value in _FORMULA.findall(xml) if b"<f" in xml else ():
            place = int(row) - 1, _column_number(letters) - 1
            if value == b"0":
                zeros.append(place)
            elif value or b't="str"' in attributes:
                calculated.add(place[1])
            else:
                layout.uncalculated.append(place)
    layout.uncalculated += [place for place in zeros if left_to_calculate and place[1] not in calculated]
    counts = Counter(column for _, column in zeros if not left_to_calculate and column not in calculated)
    layout.zero_formulas = [column for column, count in counts.items() if count >= 3]
    return layout


def filled_cells(xml: bytes) -> Iterator[Written]:
    row = column = 0
    for match in _ROW_OR_CELL.finditer(xml):
        if match[1] is not None:
            checkpoint()
            row, column = _row_number(match[1], row), 0
            continue
        place = _PLACE.search(match[2])
        row, column = (int(place[2]), _column_number(place[1])) if place else (row, column + 1)
        if match[3]:
            yield Written(Block(row - 1, column - 1), *match.span())


def _row_number(attributes: bytes, above: int) -> int:
    place = _PLACE.search(attributes)
    return int(place[2]) if place else above + 1


def _last_row(xml: bytes, above: int) -> int:
    last = _ROW.findall(xml[-_ROW_ENDS:])[-1:]
    for attributes in last if last and _PLACE.search(last[0]) else _ROW.findall(xml):
        above = _row_number(attributes, above)
    return above


def _hidden_rows(xml: bytes, row: int) -> Iterator[range]:
    for attributes in _ROW.findall(xml):
        row = _row_number(attributes, row)
        if _HIDDEN.search(attributes):
            yield range(row - 1, row)


def _hidden_columns(xml: bytes) -> Iterator[range]:
    for tag in _COLUMN.findall(xml):
        ends = dict(re.findall(rb'\s(min|max)="(\d+)"', tag))
        if len(ends) == 2 and (_HIDDEN.search(tag) or _NO_WIDTH.search(tag)):
            yield range(int(ends[b"min"]) - 1, int(ends[b"max"]))


def _beyond(width: int) -> re.Pattern[bytes]:
    """Finds the letters of the cells to the right of so many columns, and so passes quickly over all others."""
    last = column_letters(width) if width else ""
    later = [
        f"{last[:place]}[{chr(ord(letter) + 1)}-Z][A-Z]{{{len(last) - place - 1}}}"
        for place, letter in enumerate(last)
        if letter != "Z"
    ]
    longer = f"[A-Z]{{{len(last) + 1},3}}" if len(last) < 3 else "[A-Z]{4}"
    return re.compile(f'r="({"|".join([longer, *later])})[0-9]'.encode())


def _block(left: bytes, top: bytes, right: bytes, bottom: bytes) -> Block:
    first = _column_number(left) - 1
    return Block(int(top) - 1, first, int(bottom) - int(top) + 1, _column_number(right) - first)


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
