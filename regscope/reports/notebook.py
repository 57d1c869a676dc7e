"""A review as a notebook shows it, and its tables as DataFrames."""

from typing import TYPE_CHECKING

from regscope.base.formatting import harmless
from regscope.chapters.blocks import Audience, Grid
from regscope.chapters.cells import undefined_notes
from regscope.chapters.contents import sections
from regscope.chapters.front_page import finding_lines, requirement_lines
from regscope.chapters.headline import headline
from regscope.chapters.names import ShortNames
from regscope.chapters.summary import metric_table
from regscope.reports.html import templates
from regscope.reports.workbook import table_columns
from regscope.study.result import Result

if TYPE_CHECKING:
    import pandas as pd


def as_fragment(result: Result) -> str:
    """HTML to stand within another page, whose colours it takes."""
    short = ShortNames(result)
    return harmless(
        templates()
        .get_template("notebook.html")
        .render(
            headline=headline(result),
            findings=map(short, [*finding_lines(result), *requirement_lines(result)]),
            grid=short.within(metric_table(result), cells=True),
            undefined=map(short, undefined_notes(result)),
        )
    )


def as_frames(result: Result) -> "dict[str, pd.DataFrame]":
    """The workbook's tables, by title."""
    blocks = (block for section in sections(result, Audience.WORKBOOK) for block in section.blocks)
    return {block.title: _frame(block) for block in blocks if isinstance(block, Grid)}


def _frame(grid: Grid) -> "pd.DataFrame":
    import pandas as pd

    series = []
    for column in table_columns(grid):
        values = [value for value, _ in column.entries]
        if column.numeric:  # where a dash or a word stands for no number
            values = [float("nan") if isinstance(value, str | None) else value for value in values]
        series.append(pd.Series(values, name=column.label))
    return pd.concat(series, axis="columns")
