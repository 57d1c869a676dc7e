"""What a report is made of. The web page, the PDF and the workbook each draw these same parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from regscope.study.headline import Headline
from regscope.study.tables import Cell, Grid

PICTURE_ROW_WIDTH = 900  # in the logical pixels that pictures are measured in


class Picture(Protocol):
    """As `plots.picture.draw` gives it. Naming that class here would make the workbook load Qt."""

    @property
    def section(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def caption(self) -> str: ...
    @property
    def png(self) -> bytes: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...


@dataclass(frozen=True)
class Prose:
    text: str  # its line breaks are kept
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    title: str
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class PictureRow:
    pictures: Sequence[Picture]

    @property
    def shared_caption(self) -> str:
        """A caption that is the same for all is shown once, across the row."""
        captions = {picture.caption for picture in self.pictures}
        return captions.pop() if len(captions) == 1 else ""


Block = Prose | Bullets | Facts | Grid | PictureRow


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    headline: Headline
    sections: Sequence[Section]
    signature: str  # the version and the day
    reminder: str  # of exclusions and corrections, short enough for the foot of every page


def picture_rows(pictures: Sequence[Picture], *sections: str) -> Iterator[PictureRow]:
    for section in sections:
        row: list[Picture] = []
        for picture in (picture for picture in pictures if picture.section == section):
            if row and sum(other.width for other in row) + picture.width > 1.1 * PICTURE_ROW_WIDTH:
                yield PictureRow(row)
                row = []
            row.append(picture)
        if row:
            yield PictureRow(row)


def numeric_columns(grid: Grid) -> list[bool]:
    return [
        any(row[index].value is not None or row[index].metric is not None for row in grid.rows)
        for index in range(len(grid.header))
    ]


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
