"""Layouts and buttons that every part of the window uses."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFormLayout,
    QFrame,
    QLayout,
    QPushButton,
    QScrollArea,
    QWidget,
)

from regscope.qt.literal import label, no_mnemonic, rich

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
        layout.addRow(label(name, "muted"), field)
    return layout


def labelled(*controls: QWidget) -> list[QWidget]:
    """Each control after a label that says its name, which a screen reader then says too."""
    parts: list[QWidget] = []
    for control in controls:
        title = label(no_mnemonic(control.accessibleName()), "muted")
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


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(no_mnemonic(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: clicked())
    return widget


def check_box(text: str, clicked: Callable[[bool], object], tip: str = "") -> QCheckBox:
    """Only the user's own clicks call back."""
    widget = QCheckBox(no_mnemonic(text))
    widget.setToolTip(rich(tip))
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


def spare_lines(widget: QWidget, line_height: int) -> int:
    """How many more lines a list may show in a window that is taller than a small laptop's."""
    return max(widget.window().height() - SMALL_WINDOW_HEIGHT, 0) * 9 // 10 // max(line_height, 1)
