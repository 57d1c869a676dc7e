"""A Result as plain text and as CSV."""

import csv
import io
import shutil
import textwrap
from collections.abc import Sequence

from regscope.base.formatting import harmless, inert
from regscope.chapters.blocks import Audience, Block, Bullets, Cell, Grid, Plots, Prose
from regscope.chapters.contents import sections
from regscope.chapters.headline import headline
from regscope.study.result import Result

WIDTH, NARROWEST = 100, 40


def width() -> int:
    return min(max(shutil.get_terminal_size((WIDTH, 0)).columns, NARROWEST), WIDTH)


def as_text(result: Result) -> str:
    blocks = (block for section in sections(result, Audience.TERMINAL) for block in section.blocks)
    parts = [textwrap.fill(headline(result).text, width()), *map(_block, blocks)]
    parts += [] if result.spec.sections else ["For the evidence, add --section all, or name a chapter."]
    return harmless("\n\n".join(parts))


def _one_line(text: str) -> str:
    return harmless(text).replace("\n", " ")


def as_csv(result: Result) -> str:
    """Models by metrics at full precision, empty where a metric is undefined."""
    keys = list(result.scores[result.leader])
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["model", *keys, "rows_scored", "rows_excluded"])
    for name, (scores, count) in result.every_score.items():
        writer.writerow([inert(_one_line(name)), *(scores[key].value for key in keys), count, result.excluded])
    return out.getvalue()


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return grid_text(block)
    if isinstance(block, Prose):
        return "\n".join(textwrap.fill(line, width()) for line in block.text.splitlines())
    assert not isinstance(block, Plots)
    items = block.items if isinstance(block, Bullets) else [f"{label}: {value}" for label, value in block.pairs]
    return "\n".join(
        [block.title, *(textwrap.fill(i, width(), initial_indent="- ", subsequent_indent="  ") for i in items)]
    )


def _bands(widths: Sequence[int], numeric: Sequence[bool]) -> list[list[int]]:
    """The columns that stand side by side. A table that is too wide goes on below, with its naming columns again."""
    naming = list(range(numeric.index(True) if any(numeric) else len(widths)))
    bands = [[*naming]]
    for at in range(len(naming), len(widths)):
        if len(bands[-1]) > len(naming) and sum(widths[column] + 2 for column in bands[-1]) + widths[at] > width():
            bands.append([*naming])
        bands[-1].append(at)
    return bands


def grid_text(grid: Grid) -> str:
    def text(cell: Cell) -> str:
        return ("*" if cell.best else "") + cell.text + (f" ({cell.detail})" if cell.detail else "")

    lines = [[_one_line(text(cell)) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = grid.numeric
    body = [
        "  ".join(line[at].rjust(widths[at]) if numeric[at] else line[at].ljust(widths[at]) for at in band).rstrip()
        for band in _bands(widths, numeric)
        for line in lines
    ]
    caption = grid.caption
    if any(cell.best for row in grid.rows for cell in row):
        caption += " * marks the best."
    return "\n".join([_one_line(grid.title), *body, *textwrap.wrap(caption, width())])
