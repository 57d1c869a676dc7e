"""A canvas that answers the mouse and the keyboard."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QRubberBand, QToolTip

from regscope.base.arrays import Ints
from regscope.charts.axes import describe
from regscope.charts.canvas import NO_ROWS, Canvas, Submit
from regscope.figures import density
from regscope.figures.figure import Span, Viewport
from regscope.qt.literal import rich

DRAG_PIXELS = 4
ZOOM_PER_NOTCH = 0.8
ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
KEY_PANS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
KEY_ZOOMS = {Qt.Key.Key_Plus: ZOOM_PER_NOTCH, Qt.Key.Key_Equal: ZOOM_PER_NOTCH, Qt.Key.Key_Minus: 1 / ZOOM_PER_NOTCH}


class PointerCanvas(Canvas):
    """Click or drag to select, drag with another button to pan, scroll to zoom, double-click to reset."""

    picked = Signal(object, bool)  # the rows, and whether they add to the selection
    menu_wanted = Signal(QPoint)

    def __init__(self, submit: Submit) -> None:
        super().__init__(submit)
        self.name_row: Callable[[int], str] = lambda _: ""
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._pressed: QPoint | None = None
        self._last = QPoint()
        self._dragged = False

    def pixel_of(self, x: float, y: float) -> QPoint:
        view, area = self.view, self.box.sceneBoundingRect()
        across, up = (x - view.x[0]) / (view.x[1] - view.x[0]), (y - view.y[0]) / (view.y[1] - view.y[0])
        return QPoint(round(area.left() + across * area.width()), round(area.bottom() - up * area.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position().toPoint()
        self._dragged = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._pressed is None:
            QToolTip.showText(event.globalPosition().toPoint(), rich(self.hover_text(at)), self)
            return
        self._dragged |= (at - self._pressed).manhattanLength() >= DRAG_PIXELS
        if self._dragged and event.buttons() & Qt.MouseButton.LeftButton:
            self._band.setGeometry(QRect(self._pressed, at).normalized())
            self._band.show()
        elif self._dragged:
            self._pan(at - self._last)
        self._last = at

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, at = self._pressed, None, event.position().toPoint()
        self._band.hide()
        if pressed is not None and event.button() == Qt.MouseButton.LeftButton:
            self._select(pressed, at, bool(event.modifiers() & ADDING))
        elif event.button() == Qt.MouseButton.RightButton and not self._dragged:
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        # The mouse's menu waits for the release, as the press may start a pan.
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            self.menu_wanted.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._page_scrolls() and not self.hasFocus() and not event.modifiers() & ADDING:
            event.ignore()
            return
        self._zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), *self._value_at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view = Qt.Key(event.key()), self.view
        if key in KEY_PANS:
            self._pan(QPoint(*KEY_PANS[key]) * 30)
        elif key in KEY_ZOOMS:
            self._zoom(KEY_ZOOMS[key], sum(view.x) / 2, sum(view.y) / 2)
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.reset_view()
        else:
            event.ignore()

    def hover_text(self, at: QPoint) -> str:
        drawn = [
            replace(f.cloud, x=f.cloud.x[f.points], y=f.cloud.y[f.points], rows=f.cloud.rows[f.points])
            for f in self.binned
        ]
        drawn += [cloud for cloud in self.figure.clouds if cloud.emphasis]
        shown = [density.at_the_edge(cloud, self.figure, self.view)[0] for cloud in drawn]
        if (hit := density.nearest(shown, *self._value_at(at), self.view)) is None:
            return ""
        cloud, index = next(cloud for cloud, same in zip(drawn, shown, strict=True) if same is hit[0]), hit[1]
        places = ((self.figure.x, cloud.x[index]), (self.figure.y, cloud.y[index]))
        row = int(cloud.rows[index])
        return "\n".join(
            [
                f"Row {row}: {name}" if (name := self.name_row(row)) else f"Row {row}",
                *(f"{axis.label}: {describe(axis, float(v))}" for axis, v in places),
            ]
        )

    def _select(self, start: QPoint, end: QPoint, adding: bool) -> None:
        figure, view, dragged = self.figure, self.view, self._dragged
        (x0, y0), (x1, y1) = self._value_at(start), self._value_at(end)
        box = Viewport((min(x0, x1), max(x0, x1)), (min(y0, y1), max(y0, y1)))

        def find() -> Ints:
            if figure.bands:
                low, high = box.x if figure.bands_along == "x" else box.y
                bands = figure.bands[max(round(low), 0) : max(round(high) + 1, 0)]
                return np.sort(np.concatenate([NO_ROWS, *bands]))
            shown = [density.at_the_edge(cloud, figure, view)[0] for cloud in figure.clouds]
            if dragged:
                return density.rows_within(shown, box)
            hit = density.nearest(shown, x1, y1, view)
            return NO_ROWS if hit is None else hit[0].rows[hit[1] : hit[1] + 1].copy()

        def announce(rows: Ints) -> None:
            if figure is self.figure:
                self.picked.emit(rows, adding)

        if figure.bands or figure.clouds:
            self.compute("pick", find, announce)

    def _value_at(self, pixel: QPoint) -> tuple[float, float]:
        view, area = self.view, self.box.sceneBoundingRect()
        across, up = (pixel.x() - area.left()) / area.width(), (area.bottom() - pixel.y()) / area.height()
        return view.x[0] + across * (view.x[1] - view.x[0]), view.y[0] + up * (view.y[1] - view.y[0])

    def _pan(self, pixels: QPoint) -> None:
        view = self.view
        x, y = -pixels.x() * (view.x[1] - view.x[0]) / view.width, pixels.y() * (view.y[1] - view.y[0]) / view.height
        self.look_at(Viewport((view.x[0] + x, view.x[1] + x), (view.y[0] + y, view.y[1] + y)))

    def _zoom(self, factor: float, x: float, y: float) -> None:
        def scaled(span: Span, centre: float) -> Span:
            return centre + (span[0] - centre) * factor, centre + (span[1] - centre) * factor

        self.look_at(Viewport(scaled(self.view.x, x), scaled(self.view.y, y)))

    def _page_scrolls(self) -> bool:
        """Then the wheel belongs to the page, until the plot is clicked."""
        parent = self.parentWidget()
        while parent is not None and not isinstance(parent, QAbstractScrollArea):
            parent = parent.parentWidget()
        return parent is not None and parent.verticalScrollBar().maximum() > 0
