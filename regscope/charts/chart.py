"""A card that holds one plot, with its title, its legend and room for controls."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from regscope.charts.canvas import Submit, at_once
from regscope.charts.legend import Legend
from regscope.charts.pointer import PointerCanvas
from regscope.figures.figure import Figure
from regscope.figures.theme import Theme
from regscope.qt.literal import OneLine, explain, label


class Chart(QFrame):
    def __init__(self, submit: Submit = at_once) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.canvas = PointerCanvas(submit)
        self.canvas.installEventFilter(self)
        self.title = OneLine()
        self.legend = Legend()
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.hide()
        for widget, size, weight in ((self.title, 13, QFont.Weight.DemiBold), (self.legend, 11, QFont.Weight.Normal)):
            font = widget.font()
            font.setPixelSize(size)
            font.setWeight(weight)
            widget.setFont(font)
        self.title.setMinimumHeight(24)

        self.header = QHBoxLayout()
        self.header.addWidget(self.title, 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(10, 6, 6, 6)
        self.column.setSpacing(2)
        self.corner = QHBoxLayout()  # stays to the right of whatever is added to the header
        self.corner.setSpacing(2)
        self.corner.addLayout(self.header, 1)
        self.column.addLayout(self.corner)
        self.column.addWidget(self.canvas, 1)
        self.column.addWidget(self.message, 1)
        self.column.addWidget(self.legend)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The card's border shows which plot the keys go to."""
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.setProperty("focused", event.type() == QEvent.Type.FocusIn)
            self.style().polish(self)
            self.update()
        return False

    def show_figure(self, figure: Figure, theme: Theme, keep_view: bool = False) -> None:
        self.title.setText(figure.title)
        explain(self.title, figure.caption)
        palette = self.title.palette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(theme.text))
        self.title.setPalette(palette)
        self.message.setText(figure.message)
        self.message.setVisible(bool(figure.message))
        self.canvas.setVisible(not figure.message)
        self.canvas.setAccessibleName(f"Plot: {figure.title}")
        self.canvas.setAccessibleDescription(figure.caption)
        self.canvas.show_figure(figure, theme, keep_view)
        self.legend.show_figure(figure, theme)
