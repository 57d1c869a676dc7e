"""The offline manual, and About."""

from PySide6.QtCore import Qt, QUrl, Slot
from PySide6.QtGui import QFontDatabase, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QTextBrowser, QWidget

from regscope.base.bundled import licence_notices, manual_page
from regscope.base.version import VERSION
from regscope.qt.literal import label
from regscope.qt.log import log_path
from regscope.window.widgets.layouts import row
from regscope.window.widgets.prompts import Sheet

PAGES = {
    "getting-started.md": "Score a model",
    "choosing.md": "Choose between models",
    "outliers.md": "Find outliers",
    "breakdown.md": "Find where a model fails",
    "monthly-review.md": "Review a model each month",
    "columns.md": "How your data is read",
    "files.md": "Files",
    "layouts.md": "Joins and layouts",
    "rows.md": "Which rows are scored",
    "forecasts.md": "Forecasts",
    "ranges.md": "Prediction ranges",
    "methods.md": "Metrics and methods",
    "reliability.md": "How far to trust a finding",
    "projects-and-reports.md": "Projects and reports",
    "command-line.md": "Command line and Python",
    "installing.md": "Installing",
}
PICTURE_WIDTH = 720


class Manual(Sheet):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "RegScope Manual")
        self.contents = QListWidget()
        self.contents.addItems(list(PAGES.values()))
        self.contents.setFixedWidth(200)
        self.contents.setAccessibleName("Pages")
        self.page = QTextBrowser(openLinks=False)
        self.page.setAccessibleName("Manual page")
        self.page.document().setDocumentMargin(14)
        self.lay_out((row(self.contents, (self.page, 1)), 1))
        self.resize(1030, 660)
        self.page.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.contents.setCurrentRow(0)

    @Slot(int)
    def _turn_to(self, index: int) -> None:
        if index >= 0:
            self._show(list(PAGES)[index])

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        """Only links between pages are followed: the application never uses the network."""
        name = link.path()
        if link.isRelative() and name.endswith(".md") and manual_page(name).is_file():
            self.contents.setCurrentRow(list(PAGES).index(name) if name in PAGES else -1)
            self._show(name)

    def _show(self, name: str) -> None:
        document = self.page.document()
        document.setMarkdown(manual_page(name).read_text(encoding="utf-8"))
        block = document.begin()
        while block.isValid():
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if cursor.currentTable() is None and not spacing.nonBreakableLines():
                spacing.setTopMargin(16 if spacing.headingLevel() else 4)
                spacing.setBottomMargin(6)
                cursor.setBlockFormat(spacing)
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            if cursor.charFormat().isImageFormat():
                self._fit_picture(cursor)
            block = block.next()
        for table in (frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)):
            look = table.format()
            look.setBorderCollapse(True)
            look.setBorderBrush(self.palette().mid())
            look.setCellPadding(5)
            table.setFormat(look)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)

    def _fit_picture(self, cursor: QTextCursor) -> None:
        picture = cursor.charFormat().toImageFormat()
        width = round(PICTURE_WIDTH * self.devicePixelRatioF())
        image = QImage(str(manual_page(picture.name()))).scaledToWidth(
            width, Qt.TransformationMode.SmoothTransformation
        )
        self.page.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), image)
        picture.setWidth(PICTURE_WIDTH)
        cursor.setCharFormat(picture)


class About(Sheet):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About RegScope")
        self.notices = QPlainTextEdit(licence_notices(), readOnly=True)
        self.notices.setAccessibleName("Third-party licences")
        self.notices.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.lay_out(
            label(f"RegScope {VERSION}", "answer"),
            label(f"It reviews regression models offline. Its log is at {log_path()}", wrap=True),
            label("It is built on Qt, under the LGPL, and on the other libraries below.", "muted"),
            (self.notices, 1),
        )
        self.resize(760, 540)
