"""A Result as plain text and as CSV."""

import csv
import io
import re
import textwrap

from regscope.study import tables
from regscope.study.headline import headline, remarks
from regscope.study.result import Result
from regscope.study.tables import Cell, Grid

WIDTH = 100


def as_text(result: Result) -> str:
    findings = result.findings
    if findings is None:
        return _grid(tables.metric_table(result))
    leader = [result.leader]
    grids = [
        tables.comparison_table(result) if findings.comparison else None,
        tables.requirement_table(result),
        tables.fit_table(result),
        result.scenarios and tables.scenario_table(result, leader),
        tables.without_table(result, leader) if result.impact and len(result.impact.without["both"].rows) else None,
        tables.segment_table(result),
        tables.ledger_table(result),
    ]
    notes = [
        *remarks(result),
        *tables.undefined_notes(result),
        *(notice.text for notice in findings.notices),
        tables.SIGN_NOTE,
    ]
    parts = [
        textwrap.fill(headline(result).text, WIDTH),
        _grid(tables.metric_table(result), details=False),
        "\n".join(textwrap.fill(note, WIDTH, initial_indent="- ", subsequent_indent="  ") for note in notes),
        *(_grid(grid) for grid in grids if grid),
    ]
    # Names come from the user's file, and must not steer the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n\n".join(parts))


def as_csv(result: Result) -> str:
    """Models by metrics at full precision, empty where a metric is undefined."""
    keys = list(result.scores[result.leader])
    counts = {"rows_scored": len(result.cohort.actuals), "rows_excluded": result.excluded}
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["model", *keys, *counts])
    for name, scores in result.scores.items():
        writer.writerow([inert(name), *(scores[key].value for key in keys), *counts.values()])
    return out.getvalue()


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def _grid(grid: Grid, details: bool = True) -> str:
    def text(cell: Cell) -> str:
        return "*" * cell.best + cell.text + (f" ({cell.detail})" if details and cell.detail else "")

    lines = [[text(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(cell.value is not None or cell.metric for cell in column) for column in zip(*grid.rows, strict=True)]
    body = [
        "  ".join(
            t.rjust(w) if right else t.ljust(w) for t, w, right in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in lines
    ]
    caption = grid.caption if details else grid.caption.replace(" Ranges are 95% intervals.", "")
    if any(cell.best for row in grid.rows for cell in row):
        caption += " * marks the best."
    return "\n".join([grid.title, *body, *textwrap.wrap(caption, WIDTH)])
