"""A report as a workbook: a sheet for each section, with numbers that are numbers and text that is never a formula."""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter

from regscope.base.arrays import Floats
from regscope.base.progress import announce, checkpoint
from regscope.chapters.blocks import Bullets, Cell, Facts, Grid, Lines, Prose
from regscope.chapters.contents import Section
from regscope.reports import palette
from regscope.reports.document import Report
from regscope.reports.long_tables import CELL_LIMIT, LongTable, write_with

LEADING_WIDTHS, WIDTH = (30, 22), 16  # in characters; the first columns hold names
FONT_SIZE = 11
PROSE_COLUMNS = 7
# Text is cut into cells of this size, as a row cannot grow beyond some 27 lines.
MOST_CHARACTERS = 2_000
MOST_POINTS = 409
MOST_LINES_ONE_BY_ONE = 1_000

Style = dict[str, Any]
Entry = tuple[str | float | None, Style]
TITLE: Style = {"bold": True, "font_size": 14, "font_color": palette.ACCENT}
PLAIN: Style = {}
BOLD: Style = {"bold": True}
QUIET: Style = {"font_color": palette.QUIET}
ANSWER: Style = {"bold": True, "bg_color": palette.TINT}
CAVEAT: Style = {"bold": True, "bg_color": palette.WARNING_TINT}
HEADER: Style = {"bold": True, "bg_color": palette.BAND, "bottom": 1, "valign": "bottom"}


@dataclass(frozen=True)
class Column:
    label: str
    entries: Sequence[Entry]
    numeric: bool = True


def write_workbook(report: Report, file: BinaryIO) -> None:
    # Built in memory, so that no temporary file is left elsewhere and a full disk is met only in `file`.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties({"title": report.title, "comments": report.signature})
    long_tables = []
    for section in report.sections:
        announce("Writing the workbook")
        sheet = Sheet(book, section.title)
        first = section is report.sections[0]
        sheet.paragraph(report.title if first else section.title, TITLE)
        if first:
            sheet.paragraph(f"{report.subtitle} {report.signature}.", QUIET)
            sheet.paragraph(f"{report.headline.answer} {report.headline.support}".strip(), ANSWER)
        # On every sheet, as any of them may be copied out alone.
        sheet.paragraph(report.headline.caveat, CAVEAT)
        sheet.fill(section)
        long_tables += sheet.long_tables
    book.close()
    write_with(long_tables, content, file)


def write_table(grid: Grid, file: BinaryIO) -> None:
    """One table on a sheet of its own."""
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    sheet = Sheet(book, "Table")
    sheet.fill(Section("", [grid]))
    book.close()
    write_with(sheet.long_tables, content, file)


class Sheet:
    """Written from the top down."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self._sheet = book, book.add_worksheet(name)
        self._formats: dict[str, Any] = {}
        self._row = 0
        self.long_tables: list[LongTable] = []
        self._sheet.hide_gridlines(2)
        for place, width in enumerate(LEADING_WIDTHS):
            self._sheet.set_column(place, place, width)
        self._sheet.set_column(len(LEADING_WIDTHS), 255, WIDTH)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)

    def fill(self, section: Section) -> None:
        for block in section.blocks:
            checkpoint()
            if isinstance(block, Prose):
                self._row += not block.quiet
                self.paragraph(block.text, QUIET if block.quiet else {})
            elif isinstance(block, Grid | Bullets | Facts):
                self._row += 1
                self.paragraph(block.title, BOLD)
                self._body(block)

    def paragraph(self, text: str, style: Style, column: int = 0) -> None:
        size = style.get("font_size", FONT_SIZE)
        width = sum(map(_width, range(column, PROSE_COLUMNS))) * FONT_SIZE // size
        for line in text.splitlines():
            for part in textwrap.wrap(line, MOST_CHARACTERS) or [""]:
                self._sheet.merge_range(self._row, column, self._row, PROSE_COLUMNS - 1, "", self._format(style))
                self._text(column, part, style)
                self._end_row(len(textwrap.wrap(part, width)), size)

    def _body(self, block: Grid | Bullets | Facts) -> None:
        if isinstance(block, Grid):
            self._table(block)
        elif isinstance(block, Bullets):
            self.paragraph("\n".join(block.items), {})
        else:
            for label, value in block.pairs:
                self._text(0, label, QUIET)
                self.paragraph(value, {}, column=1)

    def _table(self, grid: Grid) -> None:
        if isinstance(grid.rows, Lines) and len(grid.rows) > MOST_LINES_ONE_BY_ONE:
            self._long_table(grid, grid.rows)
        else:
            columns = table_columns(grid)
            self._line([(column.label, HEADER) for column in columns], columns)
            for entries in zip(*(column.entries for column in columns), strict=True):
                self._line(entries, columns)
        self.paragraph(grid.caption, QUIET)

    def _long_table(self, grid: Grid, lines: Lines) -> None:
        values = [grid.keys(at) for at in range(len(lines.columns))]
        columns = [Column(column.heading.text, (), column.is_numeric) for column in lines.columns]
        self._line([(column.label, HEADER) for column in columns], columns)
        self.long_tables.append(LongTable(len(self._book.worksheets()), self._row + 1, values))
        for place, keys in enumerate(values):
            style = _long_style(lines, place, keys) | {"text_wrap": False, "quote_prefix": isinstance(keys, list)}
            for row in (self._row, self._row + len(lines) - 1):
                self._sheet.write_number(row, place, 0, self._format(style))
        self._row += len(lines)

    def _line(self, entries: Sequence[Entry], columns: Sequence[Column]) -> None:
        lines = 1
        for place, ((value, style), column) in enumerate(zip(entries, columns, strict=True)):
            if isinstance(value, str):
                # The last column has nothing to its right, so its words may run on.
                wraps = column.numeric or place < len(columns) - 1
                layout = {"align": "right"} if column.numeric else {"align": "left", "indent": min(place, 1)}
                self._text(place, value, style | layout | {"text_wrap": wraps})
                lines = max(lines, wraps * len(textwrap.wrap(value, _width(place) - 2)))
            elif value is not None and math.isfinite(value):
                self._sheet.write_number(self._row, place, value, self._format(style))
        self._end_row(lines)

    def _end_row(self, lines: int, font_size: int = FONT_SIZE) -> None:
        """A spreadsheet does not always fit a row to its text by itself, and never to a merged cell's."""
        self._sheet.set_row(self._row, min(max(lines, 1) * (font_size + 4) + 1, MOST_POINTS))
        self._row += 1

    def _text(self, column: int, text: str, style: Style) -> None:
        text = text.encode(errors="replace").decode()[:CELL_LIMIT]
        if text.startswith(("=", "+", "-", "@")):
            style = style | {"quote_prefix": True}  # so that it stays text if someone edits the cell
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:], self._format(style))
        elif text:
            self._sheet.write_string(self._row, column, text, self._format(style))

    def _format(self, style: Style) -> Any:
        key = repr(style)
        if key not in self._formats:
            self._formats[key] = self._book.add_format({"valign": "top", "text_wrap": True} | style)
        return self._formats[key]


def _width(column: int) -> int:
    return LEADING_WIDTHS[column] if column < len(LEADING_WIDTHS) else WIDTH


def table_columns(grid: Grid) -> list[Column]:
    """The values stand side by side as on the page, and their intervals and changes follow."""
    if isinstance(lines := grid.rows, Lines):
        return [_long_column(grid, lines, at) for at in range(len(lines.columns))]
    groups = [
        _columns(grid.header[index].text, [row[index] for row in grid.rows], numeric)
        for index, numeric in enumerate(grid.numeric)
    ]
    return [*(group[0] for group in groups), *(column for group in groups for column in group[1:])]


def _long_column(grid: Grid, lines: Lines, at: int) -> Column:
    """Its values alone."""
    heading, keys = lines.columns[at].heading.text, grid.keys(at)
    style, is_text = _long_style(lines, at, keys), isinstance(keys, list)
    return Column(
        heading, [(value, style) for value in (keys if isinstance(keys, list) else keys.tolist())], not is_text
    )


def _long_style(lines: Lines, at: int, keys: Floats | list[str]) -> Style:
    """That of the first number in the column."""
    if isinstance(keys, list) or not len(keys):
        return PLAIN
    return _number_style(lines.columns[at].cell_at(int(lines.order[np.isfinite(keys).argmax()])).text)


def _columns(label: str, cells: Sequence[Cell], numeric: bool) -> list[Column]:
    """What a page shows in small print under a number gets columns of its own."""
    if not numeric:
        return [Column(label, [(f"{c.text} ({c.detail})" if c.detail else c.text, {}) for c in cells], False)]
    values = [(c.text if c.value is None else c.value, _number_style(c.text) | (BOLD if c.best else {})) for c in cells]
    # A score changes by a difference, and any other metric by a share of itself.
    by_difference = any(cell.metric and cell.metric.unit == "score" for cell in cells)
    style = QUIET | {"num_format": "+0.000;-0.000;0" if by_difference else "+0.0%;-0.0%;0%"}
    extras = [
        Column(f"{label} 95% low", [_interval_end(cell, 0) for cell in cells]),
        Column(f"{label} 95% high", [_interval_end(cell, 1) for cell in cells]),
        Column(f"{label} change", [(cell.change, style) for cell in cells]),
        Column("Remark", [("" if c.interval or c.change is not None else c.detail, QUIET) for c in cells], False),
    ]
    filled = [column for column in extras if any(value not in (None, "") for value, _ in column.entries)]
    return [Column(label, values), *filled]


def _interval_end(cell: Cell, end: int) -> Entry:
    if cell.interval is None:
        return None, {}
    return cell.interval[end], _number_style(cell.detail.split(" to ")[end]) | QUIET


def _number_style(text: str) -> Style:
    """A format that shows a number as `text` does, so that the workbook reads like the other reports."""
    text = text.partition(" too ")[0]
    digits = text.removesuffix(" points").removesuffix("%")
    if digits.endswith(("M", "B")):
        return {"num_format": "#,##0"}
    if "e" in digits:
        return {"num_format": "0.000E+00"}
    decimals = len(digits.partition(".")[2])
    pattern = ("#,##0" if "," in digits else "0") + ("." + "0" * decimals if decimals else "")
    return {"num_format": pattern if digits == text else f"{pattern}%"}
