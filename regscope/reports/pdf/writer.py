"""A report as an A4 PDF. It uses QtGui alone, so it may run on any thread once the application exists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter, QPicture

from regscope.base.progress import announce
from regscope.chapters.blocks import Block, Bullets, Facts, Grid, Plots, Prose
from regscope.chapters.contents import Section
from regscope.reports import palette
from regscope.reports.document import PICTURE_ROW_WIDTH, PictureRow, Report, table_caption
from regscope.reports.pdf.pagination import Mark, Strip, gap, height_of, leading, paginate, together
from regscope.reports.pdf.tables import TableSetter
from regscope.reports.pdf.text import RESOLUTION, Face, Type, fill, shaded

LEFT, TOP, WIDTH, HEIGHT = 480, 500, 4990, 7280
FOOTER = TOP + HEIGHT + 160
# Anything shorter than this moves to the next page whole, rather than be cut.
SHORT_BLOCK = 0.36 * HEIGHT
BLOCK_GAP, PICTURE_GAP = 130, 90
LABEL_WIDTH = 450
LEAST_CHART_SCALE, LEAST_PAGE_SCALE = 0.6, 0.6  # below the latter it could not be read, and runs on


def write_pdf(report: Report, file: BinaryIO) -> None:
    setter = Setter(report)
    # The evidence starts on a new page, unless the first has run over.
    *pages, strips = paginate(setter.front_page(), HEIGHT)
    if not pages:
        pages, strips = [strips], []
    for section in report.sections[1:]:
        announce("Laying out the pages")
        strips += setter.section(section)
    pages += paginate(strips, HEIGHT)

    # Into memory, as Qt would not say that the disk is full.
    content = QBuffer()
    content.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setTitle(report.title)
    writer.setCreator(report.signature)
    writer.setResolution(RESOLUTION)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(0, 0, 0, 0))
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, page in enumerate(pages, 1):
            announce("Writing the PDF", number / len(pages))
            if number > 1:
                writer.newPage()
            _draw(painter, page, TOP)
            _draw(painter, [setter.footer(f"Page {number} of {len(pages)}")], FOOTER)
    file.write(content.data().data())


class Setter:
    """Turns the parts of a report into strips."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._tables = TableSetter(WIDTH)
        self._text, self._strong = Face(Type(92)), Face(Type(92, bold=True))
        self._quiet = Face(Type(76, palette.QUIET))

    def front_page(self) -> list[Strip]:
        """Always one page: its chart shrinks first, within reason, and then everything does."""
        blocks, opening = self._report.sections[0].blocks, self._opening()
        parts = [self._block(block) for block in blocks]
        excess = height_of(opening) + sum(BLOCK_GAP + height_of(part) for part in parts) - HEIGHT + 1
        strips = opening
        for block, part in zip(blocks, parts, strict=True):
            if isinstance(block, Plots) and part and excess > 0:
                part = [_lowered(part[0], min(excess, (1 - LEAST_CHART_SCALE) * part[0].height)), *part[1:]]
            strips += [gap(BLOCK_GAP), *part]
        if (scale := (HEIGHT - 1) / height_of(strips)) >= 1 or scale < LEAST_PAGE_SCALE:
            return strips
        return [_lowered(strip, (1 - scale) * strip.height) for strip in strips if strip.height]

    def _scored(self) -> list[Strip]:
        strips, quiet = [], Face(Type(92, palette.QUIET))
        for label, text in self._report.scored.pairs:
            first, *rest = self._text.strips(text, LABEL_WIDTH, WIDTH - LABEL_WIDTH)
            strips += [replace(first, marks=[quiet.mark(label, 0, quiet.baseline), *first.marks]), *rest]
        return strips

    def _opening(self) -> list[Strip]:
        report, headline = self._report, self._report.headline
        answer = [(headline.answer, Face(Type(120, bold=True))), (headline.support, self._text)]
        strips = [
            *Face(Type(180, bold=True)).strips(report.title, 0, WIDTH),
            gap(50),
            *self._scored(),
            gap(BLOCK_GAP),
            *_panel(answer, palette.ACCENT, palette.TINT),
        ]
        if headline.caveat:
            strips += [gap(50), *_panel([(headline.caveat, self._strong)], palette.WARNING, palette.WARNING_TINT)]
        return together(strips)

    def section(self, section: Section) -> list[Strip]:
        title = Face(Type(130, palette.ACCENT, bold=True)).strips(section.title, 0, WIDTH)
        strips = leading([gap(230), *title, Strip(110, [fill(0, 15, WIDTH, 10, palette.ACCENT)])])
        for place, block in enumerate(section.blocks):
            if place and isinstance(block, Prose) and block.quiet:  # a footnote to what stands above it
                strips[-1:] = [*leading(strips[-1:]), gap(35)]
            elif place:
                strips.append(gap(BLOCK_GAP))
            introduces = isinstance(block, Prose) and not block.quiet and place + 1 < len(section.blocks)
            strips += leading(self._block(block)) if introduces else self._block(block)
        return strips

    def footer(self, page: str) -> Strip:
        report, face, baseline = self._report, self._quiet, 140
        after = "".join(f"  ·  {part}" for part in (report.signature, report.reminder) if part)
        title = face.elided(report.title, WIDTH - face.width(after + page) - 200)
        marks = [face.mark(title + after, 0, baseline), face.mark(page, WIDTH - face.width(page), baseline)]
        return Strip(baseline, [fill(0, 0, WIDTH, 5, palette.RULE), *marks])

    def _block(self, block: Block) -> list[Strip]:
        match block:
            case Prose():
                return (self._quiet if block.quiet else self._text).strips(block.text, 0, WIDTH)
            case Bullets():
                return self._titled(block.title, [strip for item in block.items for strip in self._bullet(item)])
            case Facts():
                return self._titled(block.title, self._tables.facts(block))
            case Plots():
                rows = self._report.picture_rows(block)
                return [strip for row in rows for strip in (gap(BLOCK_GAP), *self._pictures(row))][1:]
            case Grid():
                return self._grid(block)

    def _titled(self, title: str, body: Sequence[Strip]) -> list[Strip]:
        strips = [*leading([*self._strong.strips(title, 0, WIDTH), gap(35)]), *body]
        return together(strips) if height_of(strips) < SHORT_BLOCK else strips

    def _bullet(self, text: str) -> list[Strip]:
        first, *rest = self._text.strips(text, 120, WIDTH - 120)
        return [gap(12), replace(first, marks=[self._text.mark("•", 25, self._text.baseline), *first.marks]), *rest]

    def _grid(self, grid: Grid) -> list[Strip]:
        parts = self._tables.parts(grid)
        parts[-1] = self._captioned(parts[-1], table_caption(grid))
        strips = self._titled(grid.title, parts[0])
        for part in parts[1:]:
            strips += [gap(BLOCK_GAP), *self._titled(f"{grid.title}, further columns", part)]
        return strips

    def _captioned(self, strips: list[Strip], caption: str) -> list[Strip]:
        if not caption:
            return strips
        return [*strips[:-1], *leading(strips[-1:]), gap(40), *together(self._quiet.strips(caption, 0, WIDTH))]

    def _pictures(self, row: PictureRow) -> list[Strip]:
        room = WIDTH - PICTURE_GAP * (len(row.pictures) - 1)
        tallest = max(picture.height for picture in row.pictures)
        across = max(sum(picture.width for picture in row.pictures), PICTURE_ROW_WIDTH)
        scale = min(room / across, 0.8 * HEIGHT / tallest)
        images, captions, left = [], [], 0.0
        for picture in row.pictures:
            images.append(_drawing(picture.drawing, left, scale))
            if picture.caption and not row.shared_caption:
                captions.append(self._quiet.strips(picture.caption, left, picture.width * scale))
            left += picture.width * scale + PICTURE_GAP
        # Drawn as one strip, caption after caption, so that the text is also read in that order.
        below = [_stacked(caption, tallest * scale + 40) for caption in captions]
        height = tallest * scale + max((40 + height_of(caption) for caption in captions), default=0)
        return self._captioned([Strip(height, [*images, *below])], row.shared_caption)


def _lowered(strip: Strip, by: float) -> Strip:
    scale = 1 - by / strip.height

    def draw(painter: QPainter) -> None:
        painter.save()
        painter.scale(scale, scale)
        _draw(painter, [strip], 0, left=0)
        painter.restore()

    return replace(strip, height=strip.height - by, marks=[draw])


def _panel(texts: Sequence[tuple[str, Face]], edge: str, tint: str) -> list[Strip]:
    lines = [strip for text, face in texts if text for strip in [gap(20), *face.strips(text, 140, WIDTH - 260)]]
    return shaded(shaded([gap(55), *lines, gap(75)], 28, edge), WIDTH, tint)


def _drawing(recorded: bytes, left: float, scale: float) -> Mark:
    def play(painter: QPainter) -> None:
        recording, source = QPicture(), QBuffer()
        source.setData(recorded)
        source.open(QIODevice.OpenModeFlag.ReadOnly)
        recording.load(source)
        painter.save()
        painter.translate(left, 0)
        # Playing enlarges it by the ratio of the resolutions.
        painter.scale(scale * recording.logicalDpiX() / RESOLUTION, scale * recording.logicalDpiY() / RESOLUTION)
        recording.play(painter)
        painter.restore()

    return play


def _stacked(strips: Sequence[Strip], top: float) -> Mark:
    return lambda painter: _draw(painter, strips, top, left=0)


def _draw(painter: QPainter, strips: Sequence[Strip], top: float, left: float = LEFT) -> None:
    painter.save()
    painter.translate(left, top)
    for strip in strips:
        for mark in strip.marks:
            mark(painter)
        painter.translate(0, strip.height)
    painter.restore()
