"""Showing the user's text as it is. Qt and pyqtgraph would read `age<30` as HTML and `R&D` as a mnemonic."""

import html
import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from regscope.base.formatting import harmless, shortened

# Qt lays text out on the GUI thread, and takes seconds over one word of many thousand letters.
LONGEST_TEXT, LONGEST_LINE = 1_500, 300


def _capped(text: str) -> str:
    text = harmless(text)
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(_capped(text))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` picks its look in the style sheet."""
    widget = _Label()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def rich(text: str) -> str:
    """For a tooltip, or anything else that takes HTML."""
    return f"<span style='white-space: pre-wrap'>{html.escape(_capped(text))}</span>" if text else ""


def explain(widget: QWidget, text: str) -> None:
    """As its tooltip, and without the tooltip's markup for a screen reader."""
    widget.setToolTip(rich(text))
    widget.setAccessibleDescription(_capped(text))


class Sentence(QLabel):
    """Prose in which the names of models and columns are set apart."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setProperty("role", role)
        self._plain = ""

    def say(self, text: str, names: re.Pattern[str] | None = None) -> None:
        """The pattern's one group matches a name."""
        self._plain = _capped(text)
        parts = map(html.escape, names.split(self._plain) if names else [self._plain])
        self.setText(
            "".join(f"<i>{part}</i>" if at % 2 else part for at, part in enumerate(parts)).replace("\n", "<br>")
        )
        self.setAccessibleName(self._plain)
        self.setVisible(bool(text))

    def text(self) -> str:
        return self._plain


def no_mnemonic(text: str) -> str:
    """For a button, a tab or a menu entry."""
    return text.replace("&", "&&")


class OneLine(QLabel):
    """A label that is cut short instead of widening its window."""

    def __init__(self, role: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        super().setText(shortened(text, LONGEST_LINE))
        explain(self, text)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
