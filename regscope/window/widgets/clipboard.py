"""Tables on the clipboard: as cells for a sheet, and as a formatted table for a slide."""

import csv
import io
import re
from collections.abc import Iterable
from html import escape

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from regscope.base.formatting import MINUS, inert
from regscope.chapters.blocks import Cell, Grid

_SIGNED_NUMBER = re.compile(r"[+-][\d,.]+(e[+-]\d+)?%?")


def copy_cells(lines: Iterable[Iterable[str]]) -> None:
    QApplication.clipboard().setText(_as_cells(lines))


def copy_as_shown(grid: Grid, details: bool) -> None:
    """Intervals and changes get columns of their own, so that a sheet still takes the values for numbers."""
    detailed = [details and any(line[at].detail for line in grid.rows) for at in range(len(grid.header))]
    lines = [
        [
            own
            for cell, has_detail in zip(line, detailed, strict=True)
            for own in ((cell, Cell(cell.detail)) if has_detail else (cell,))
        ]
        for line in (grid.header, *grid.rows)
    ]
    data = QMimeData()
    data.setText(_as_cells([[inert(grid.title)], *([_text(cell) for cell in line] for line in lines)]))
    title = f'<tr><th colspan="{len(lines[0])}" align="left">{escape(inert(grid.title))}</th></tr>'
    rows = ("".join(_html(cell, "td" if at else "th") for cell in line) for at, line in enumerate(lines))
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    data.setHtml(f'<meta charset="utf-8"><table cellpadding="4" style="border-collapse:collapse">{title}{body}</table>')
    QApplication.clipboard().setMimeData(data)


def _text(cell: Cell) -> str:
    """A sheet knows only the hyphen as a minus."""
    is_a_bias = cell.metric is not None and cell.value is not None and " too " in cell.text
    plain = (cell.metric.show(cell.value) if cell.metric and is_a_bias else cell.text).replace(MINUS, "-")
    return plain if cell.value is not None and _SIGNED_NUMBER.fullmatch(plain) else inert(cell.text)


def _html(cell: Cell, tag: str) -> str:
    text, side = escape(_text(cell)), "left" if cell.value is None and cell.metric is None else "right"
    return (
        f'<{tag} align="{side}" style="border-bottom:1px solid #ccc">{f"<b>{text}</b>" if cell.best else text}</{tag}>'
    )


def _as_cells(lines: Iterable[Iterable[str]]) -> str:
    out = io.StringIO()
    csv.writer(out, dialect="excel-tab", lineterminator="\n").writerows(lines)
    return out.getvalue()
