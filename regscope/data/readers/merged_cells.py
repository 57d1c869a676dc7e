"""What merged cells mean. A label holds for every row that it covers, but one measurement never becomes two."""

from collections.abc import Sequence
from datetime import time, timedelta
from functools import cache, partial
from typing import Any

from regscope.base.progress import checkpoint
from regscope.data import vocabulary
from regscope.data.readers.header import Header, Records, find_header
from regscope.data.readers.sheet_layout import Block
from regscope.data.values.numerals import is_number

Rows = list[list[Any]]


def find_merged_header(head: Records, chosen: int | None, name: str, merged: Sequence[Block]) -> Header:
    """Under group headings the names are in the row below, and pandas puts those of the index lower still."""
    header = find_header(head, chosen, name)
    groups = [block for block in merged if block.width > 1 and block.top < len(head)]
    if chosen is None and not header.row:  # neither of two sparse rows may look like a header alone
        above = [block for block in groups if block.rows.stop < header.start]
        if tops := [block.rows.stop for block in above if _are_subheadings(head[block.rows.stop], [block])]:
            header = find_header(head, max(tops) + 1, name)
    while chosen is None and header.row < len(head):
        if not _are_subheadings(head[header.row], [block for block in groups if block.rows.stop == header.row]):
            break
        header = find_header(head, header.row + 1, name)
    own = [block.left for block in groups if block.rows.stop == header.row - 1]
    return _with_index_names(head, header, min(own)) if own and header.start < len(head) else header


def _with_index_names(head: Records, header: Header, first_group: int) -> Header:
    below = [cell.strip() for cell in head[header.start]]
    levels = [cell for cell in below if cell]
    if not 0 < len(levels) <= first_group or below[: len(levels)] != levels or any(map(is_number, levels)):
        return header
    # Over the last level stand the names of the heading rows, if they have any, and nothing over the others.
    *outer, last = head[header.row - 1][: len(levels)]
    if any(outer) or (last and not head[header.row - 2][len(outer)]):
        return header
    return Header(header.row, (*levels, *header.names[len(levels) :]), header.start + 1)


def _are_subheadings(record: Sequence[str], groups: Sequence[Block]) -> bool:
    parts = [record[block.left : block.left + block.width] for block in groups]
    return not any(map(is_number, record)) and any(len(set(part) - {""}) > 1 for part in parts)


def fill_down(rows: Rows, header: Header, merged: Sequence[Block]) -> list[int]:
    """Copy merged cells into the rows of data that they cover. Gives the columns where a number was not copied."""
    names = [*header.names, *[""] * (len(rows[0]) - len(header.names))]
    blocks = [b for b in merged if header.start <= b.top < len(rows) and b.left < len(names)]
    holds_labels = cache(partial(_holds_labels, names))
    models = [column for column, name in enumerate(names) if vocabulary.model_column_rank(name)]
    # Settled before anything is copied: a row with no number of its own is only the lower part of the one above.
    covered = [[row for row in rows[b.top + 1 : b.rows.stop] if any(map(_is_measured, row))] for b in blocks]
    withheld = set()
    for block, below in zip(blocks, covered, strict=True):
        checkpoint()
        column, first = block.left, rows[block.top]
        below = [row for row in below if row[column] == ""]
        if below and not holds_labels(column) and _is_measured(first[column]):
            shared = any(len({row[model] for row in (first, *below)} - {""}) > len(below) for model in models)
            if _names_predictions(names[column]) or not shared:
                withheld.add(column)
                continue
        for row in below:
            row[column] = first[column]
    return sorted(withheld)


def _is_measured(cell: Any) -> bool:
    return type(cell) in (float, int, timedelta, time) or (type(cell) is str and cell != "" and is_number(cell))


def _names_predictions(name: str) -> bool:
    return vocabulary.says_predicted(name) or vocabulary.names_a_model(name)


def _holds_labels(names: Sequence[str], column: int) -> bool:
    """Whether numbers in the column say which row it is, as an id, a year or the outer level of an index does."""
    name = names[column]
    if vocabulary.is_id(name) or vocabulary.names_a_period(name) or vocabulary.model_column_rank(name):
        return True
    if vocabulary.actual_rank(name) or _names_predictions(name):
        return False
    later = names[column + 1 :]
    if not name:
        return not any(names[:column]) and sum(map(bool, later)) >= 2
    return any(
        vocabulary.is_id(other) or vocabulary.names_a_period(other) or vocabulary.actual_rank(other) >= 2
        for other in later
    ) and not any(vocabulary.actual_rank(other) >= 2 for other in names[:column])
