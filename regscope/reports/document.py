"""The chapters as one document, which the web page, the PDF and the workbook each draw."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from regscope.base.formatting import counted, harmless, shortened
from regscope.base.progress import announce
from regscope.base.version import VERSION
from regscope.chapters.blocks import Audience, Bullets, Cell, Facts, Grid, Plots, Prose
from regscope.chapters.contents import Section, sections
from regscope.chapters.front_page import what_was_scored
from regscope.chapters.headline import Headline, headline, reminder, scope
from regscope.chapters.names import ShortNames
from regscope.figures.density import with_bins
from regscope.figures.figure import Figure
from regscope.study.result import Result

PICTURE_ROW_WIDTH = 900  # in the logical pixels that pictures are measured in


@dataclass(frozen=True, eq=False)
class Illustration:
    """A figure of the report, ready to be drawn at its size."""

    block: Plots
    figure: Figure
    width: int
    height: int


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    drawing: bytes
    width: int
    height: int


@dataclass(frozen=True)
class PictureRow:
    pictures: Sequence[Picture]

    @property
    def shared_caption(self) -> str:
        """A caption that is the same for all is shown once, across the row."""
        captions = {picture.caption for picture in self.pictures}
        return captions.pop() if len(captions) == 1 else ""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    scored: Facts  # what the subtitle says, at the length of a first page
    headline: Headline
    sections: Sequence[Section]
    signature: str  # the version and the day
    reminder: str  # of exclusions and corrections, short enough for the foot of every page
    images: Mapping[Illustration, bytes] = field(default_factory=dict)  # once they are drawn

    def illustrations(self) -> list[Illustration]:
        """The figures are built and binned here, so that drawing them costs the GUI thread little."""
        announce("Drawing")
        return [
            Illustration(
                block, figure, block.size[0], max(block.size[1], 100 + len(figure.y.names) * block.pixels_per_category)
            )
            for section in self.sections
            for block in section.blocks
            if isinstance(block, Plots)
            for figure in with_bins([figure for figure in block.build() if not figure.message])
        ]

    def picture_rows(self, block: Plots) -> Iterator[PictureRow]:
        row: list[Picture] = []
        for drawn, drawing in self.images.items():
            if drawn.block is block:
                if row and sum(other.width for other in row) + drawn.width > 1.1 * PICTURE_ROW_WIDTH:
                    yield PictureRow(row)
                    row = []
                row.append(
                    Picture(
                        shortened(drawn.figure.title, 200),
                        shortened(drawn.figure.caption, 600),
                        drawing,
                        drawn.width,
                        drawn.height,
                    )
                )
        if row:
            yield PictureRow(row)


def compose(result: Result, audience: Audience) -> Report:
    subject = (
        result.reviewed if len(result.models) == 1 or result.spec.candidate else counted(len(result.models), "model")
    )
    return Report(
        title=f"Model review: {result.spec.inputs.main.name}",
        subtitle=ShortNames(result)(f"Predictions of {result.dataset.actual_name} by {subject}. {scope(result)}."),
        scored=what_was_scored(result),
        headline=headline(result),
        sections=list(sections(result, audience)),
        signature=f"RegScope {VERSION}, {date.today().isoformat()}",
        reminder=reminder(result),
    )


def outline(report: Report) -> str:
    """The answer and the findings in full, and then what each chapter holds."""
    lines = [report.title, "", report.headline.text]
    for section in report.sections:
        is_first = section is report.sections[0]
        lines += ["", section.title.upper()]
        for block in section.blocks:
            if isinstance(block, Bullets):
                lines += [f"• {item}" for item in block.items] if is_first else [f"• {block.title}"]
            elif isinstance(block, Prose):
                lines += [] if block.quiet else [f"• {textwrap.shorten(block.text, 110, placeholder='…')}"]
            else:
                lines.append("• Charts" if isinstance(block, Plots) else f"• Table: {block.title}")
    return harmless("\n".join(lines))


def row_groups(grid: Grid) -> list[list[Sequence[Cell]]]:
    """Consecutive rows about one model, which is named on the first of them only."""
    groups: list[list[Sequence[Cell]]] = []
    for row in grid.rows:
        if groups and row[0].model and row[0].model == groups[-1][0][0].model:
            groups[-1].append([Cell(""), *row[1:]])
        else:
            groups.append([row])
    return groups


def table_caption(grid: Grid) -> str:
    marked = any(cell.best for row in grid.rows for cell in row)
    return f"{grid.caption} The best value is in bold.".strip() if marked else grid.caption
