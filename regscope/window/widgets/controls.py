"""Controls that edit a setting. Each calls back on the user's own changes only."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale, QSize, Qt, Signal, Slot
from PySide6.QtGui import QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from regscope.base.formatting import shortened
from regscope.data.values.calendar import part_named
from regscope.qt.literal import LONGEST_LINE, explain, rich
from regscope.window.widgets.layouts import button, column, frame, spare_lines

# Qt ignores the style sheet's left padding in a spin box, and in a button with a menu.
INDENT = "\N{EN SPACE}"


class Picker(QComboBox):
    """A choice among values."""

    def __init__(self, name: str, chosen: Callable[[Any], object], letters: int = 10, tip: str = "") -> None:
        super().__init__()
        self._chosen = chosen
        self._options: list[tuple[str, Any]] = []
        self.setAccessibleName(name)
        explain(self, tip)
        self.setAccessibleDescription(f"{name}. {tip}".strip())  # on Linux, Qt gives its value as its name
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setIconSize(QSize(0, 0))
        self.setMaxVisibleItems(18)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._announce)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def fill(self, options: Iterable[tuple[str, Any]], current: Any) -> None:
        """Pairs of text and value."""
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([shortened(text, LONGEST_LINE) for text, _ in options])
        self.setCurrentIndex(next((i for i, (_, value) in enumerate(options) if value == current), -1))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 520))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's own, but a long name ends in an ellipsis instead of being cut off."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() - 32)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change the review

    @Slot(int)
    def _announce(self, index: int) -> None:
        self._chosen(self._options[index][1])


def named_columns(names: Iterable[str]) -> list[tuple[str, str]]:
    """A part of a date reads "Month of ordered", where a formula would say month(ordered)."""
    return [
        (f"{part[0].name.capitalize()} of {part[1]}" if (part := part_named(name)) else name, name) for name in names
    ]


def named(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class NumberBox(QDoubleSpinBox):
    """It shows as many decimals as the value has."""

    def __init__(self, name: str, changed: Callable[[float], object], low: float, high: float, step: float = 1) -> None:
        super().__init__()
        self.lineEdit().setTextMargins(self.fontMetrics().horizontalAdvance(INDENT), 0, 0, 0)
        self.setAccessibleName(name)
        self.setDecimals(0 if isinstance(step, int) else 12)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(98)
        # With thousands marks allowed, a typed "2,5" would be read as 25.
        locale = QLocale.c()
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator | QLocale.NumberOption.OmitGroupSeparator)
        self.setLocale(locale)
        self.valueChanged.connect(changed)

    def show_value(self, value: float) -> None:
        if value != self.value():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def textFromValue(self, value: float) -> str:
        rounded = float(f"{value:.6g}") if abs(value) < 1e6 else value
        return f"{rounded:.12f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        typed = text.removeprefix(self.prefix()).removesuffix(self.suffix())
        # Leaving the box untouched must not round its value to what it shows.
        return (
            self.value() if typed == self.textFromValue(self.value()) else super().valueFromText(text.replace(",", "."))
        )

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class TickList(QListWidget):
    ticked = Signal(object)  # the names that are ticked now, after the user has changed one

    def __init__(self, name: str, most_lines: int = 7) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self._most_lines = most_lines
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemChanged.connect(self._announce)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(name for i, name in enumerate(self.names) if self.item(i).checkState() == Qt.CheckState.Checked)

    def fill(self, names: Sequence[str], ticked: Collection[str]) -> None:
        self.blockSignals(True)
        # The same names keep their places, so that a list does not shuffle under the mouse.
        if set(names) != set(self.names):
            self.names = names
            self.clear()
            for name in names:
                QListWidgetItem(shortened(name, LONGEST_LINE), self).setToolTip(rich(name))
        for index, name in enumerate(self.names):
            self.item(index).setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
        self.blockSignals(False)
        self.fit()

    def fit(self) -> None:
        self.ensurePolished()
        height = max(self.sizeHintForRow(0), 0)
        self.setFixedHeight(height * min(len(self.names), self._most_lines + spare_lines(self, height)) + 8)

    @Slot()
    def _announce(self) -> None:
        self.ticked.emit(self.values)


class TickMenu(QPushButton):
    """A choice of several names, in the room of one."""

    def __init__(self, name: str, ticked: Callable[[Sequence[str]], object], nothing: str = "None") -> None:
        super().__init__()
        self._ticked, self._nothing = ticked, nothing
        self._names: list[str] = []
        self.values: Sequence[str] = ()
        self.setAccessibleName(name)
        self.setProperty("role", "menu")
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._list)

    def fill(self, names: Iterable[str], ticked: Sequence[str]) -> None:
        self._names, self.values = list(dict.fromkeys([*filter(None, names), *ticked])), ticked
        self.setText(INDENT + (shortened(", ".join(ticked), 24).replace("&", "&&") or self._nothing))
        explain(self, ", ".join(ticked))

    @Slot()
    def _list(self) -> None:
        self.menu().clear()
        for name in self._names:
            action = self.menu().addAction(shortened(name, 60).replace("&", "&&"), partial(self._toggle, name))
            action.setCheckable(True)
            action.setChecked(name in self.values)

    def _toggle(self, name: str) -> None:
        self._ticked([own for own in self._names if (own in self.values) != (own == name)])


class Section(QWidget):
    """A heading that folds its content away."""

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self._title = title
        self.body = frame(content)
        self.heading = button(title, lambda: self.set_open(self.body.isHidden()), "section")
        self.setLayout(column(self.heading, self.body, spacing=4))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.heading.setText(f"{'▾' if is_open else '▸'} {self._title}")
