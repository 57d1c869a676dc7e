"""Layouts and buttons that every part of the window uses."""

from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFormLayout,
    QFrame,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QWidget,
)

from regscope.qt.literal import explain, label, no_mnemonic

STRETCH = None
SMALL_WINDOW_HEIGHT = 760
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    """A part may come with its stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin)


def form(fields: dict[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    for name, field in fields.items():
        layout.addRow(title := label(name, "muted"), field)
        title.setBuddy(field)
    return layout


def labelled(*controls: QWidget, role: str = "muted") -> list[QWidget]:
    """Each control after a label that says its name, which a screen reader then says too."""
    parts: list[QWidget] = []
    for control in controls:
        title = label(no_mnemonic(control.accessibleName()), role)
        title.setBuddy(control)
        parts += [title, control]
    return parts


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


class Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt presses the focused button on Space alone."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    widget = Button(no_mnemonic(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: clicked())
    return widget


def check_box(text: str, clicked: Callable[[bool], object], tip: str = "") -> QCheckBox:
    """Only the user's own clicks call back."""
    widget = QCheckBox(no_mnemonic(text))
    explain(widget, tip)
    widget.clicked.connect(lambda: clicked(widget.isChecked()))
    return widget


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _box(direction: QBoxLayout.Direction, parts: Iterable[Part], spacing: int, margin: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    """In the order in which they are laid out. Qt's own order is that in which they were made."""
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from tab_stops(item.widget() or item.layout())
    elif part is not None and part.isVisible() and part.isEnabled():
        if part.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
            yield part
        elif isinstance(part, QSplitter):
            yield from (stop for at in range(part.count()) for stop in tab_stops(part.widget(at)))
        else:
            yield from tab_stops(part.widget() if isinstance(part, QScrollArea) else part.layout())


def spare_lines(widget: QWidget, line_height: int) -> int:
    """How many more lines a list may show in a window that is taller than a small laptop's."""
    return max(widget.window().height() - SMALL_WINDOW_HEIGHT, 0) * 9 // 10 // max(line_height, 1)
