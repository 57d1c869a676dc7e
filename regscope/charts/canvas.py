"""The plotting area: it draws a Figure, and bins its rows afresh as the view changes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, QTimer, Slot
from PySide6.QtGui import QFont, QPaintEvent, QResizeEvent

from regscope.base.arrays import Ints
from regscope.charts.axes import ReadableAxis
from regscope.charts.items import binned_items, cloud_items, layer_items, overrun_items
from regscope.figures import density, thinning
from regscope.figures.figure import FARTHEST, BinnedCloud, Cloud, Figure, Viewport
from regscope.figures.theme import LIGHT, Theme

Value = TypeVar("Value")

SETTLE_MS = 60
MARGINS = (0, 7, 12, 4)
NO_ROWS: Ints = np.empty(0, dtype=np.int32)


class Submit(Protocol):
    """Run a job off the GUI thread and hand back its value, unless a later job in its lane overtakes it."""

    def __call__(self, lane: Hashable, work: Callable[[], Value], done: Callable[[Value], None], /) -> None: ...


def at_once(lane: Hashable, job: Callable[[], Value], done: Callable[[Value], None]) -> None:
    done(job())


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, submit: Submit) -> None:
        self.figure = Figure.blank("", "")
        self.theme = LIGHT
        self.binned: Sequence[BinnedCloud] = ()
        self.selection = NO_ROWS
        self.zoomed = False
        self._submit = submit
        self._items: dict[str, list[Any]] = {}
        self._axes = {side: ReadableAxis(side) for side in ("bottom", "left")}
        super().__init__(background=self.theme.card)
        self._resized = QTimer(self, singleShot=True, interval=0)
        self._resized.timeout.connect(self._fit_to_size)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        plot = pg.PlotItem(viewBox=self.box, axisItems=self._axes, enableMenu=False)
        plot.hideButtons()
        self._grid = plot.layout
        self._grid.setContentsMargins(*MARGINS)
        self.box.setZValue(1)  # over the grid
        self.setCentralItem(plot)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self.settling.timeout.connect(self._rebin)

    @property
    def view(self) -> Viewport:
        (left, right), (bottom, top) = (
            map(axis.from_unit, ends)
            for axis, ends in zip((self.figure.x, self.figure.y), self.box.viewRange(), strict=True)
        )
        return Viewport((left, right), (bottom, top), max(int(self.box.width()), 16), max(int(self.box.height()), 16))

    def show_figure(self, figure: Figure, theme: Theme, keep_view: bool = False) -> None:
        """The figure must be `density.with_bins`."""
        same_axes = all(
            (a.label, a.kind) == (b.label, b.kind) for a, b in ((figure.x, self.figure.x), (figure.y, self.figure.y))
        )
        if theme is not self.theme:
            self.setBackground(theme.card)
        view, self.figure, self.theme = self.view, figure, theme
        if figure.message:  # which the chart shows in place of this canvas
            self.binned, self.zoomed = (), False
            for group in list(self._items):
                self._replace(group, [])
            return
        self._dress_axes()
        others = [layer for layer in figure.layers if not isinstance(layer, Cloud) and layer not in figure.outlines]
        self._replace("layers", [item for layer in others for item in layer_items(layer, figure, theme, self._scale)])
        self._replace("selection", [])
        self._show_clouds(figure.binned)
        if not (self.zoomed and keep_view and same_axes and self.look_at(view)):
            self.zoomed = False
            self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
            self._follow_view()
        self.box.prepareForPaint()  # left to the paint, this would ask for a second one
        self.show_selection(self.selection)

    def show_selection(self, rows: Ints) -> None:
        self.selection = rows
        figure, view = self.figure, self.view

        def show(binned: Sequence[BinnedCloud]) -> None:
            if figure is self.figure and rows is self.selection:
                self._replace(
                    "selection",
                    [item for f in binned for item in cloud_items(f, figure, self.theme, self._scale, selected=True)],
                )

        if len(rows):
            self.compute("selection", lambda: density.bin_selection(figure, rows, view), show)
        else:
            show([])

    def look_at(self, view: Viewport) -> bool:
        """False for a view that is too close or too wide to be drawn."""
        if self.figure.zooms == "x":
            layers = [layer for layer in self.figure.layers if layer not in self.figure.outlines]
            layers += thinning.long_layers(self.figure, view.x)
            view = replace(view, y=thinning.height_within(layers, view.x) or self.view.y)
        x, y = self.figure.x.to_unit(view.x).tolist(), self.figure.y.to_unit(view.y).tolist()
        spans = (view.x, view.y, x, y)
        if not all(1e-13 * max(abs(low), abs(high)) < high - low < 1e305 for low, high in spans):
            return False
        if not all(-FARTHEST < low < low + 1e-13 < high < FARTHEST for low, high in (x, y)):
            return False
        self.zoomed = True
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self._axes["left"].fit_width(*view.y)
        self._follow_view()
        if density.is_dense(self.figure):
            self.settling.start()
        return True

    @Slot()
    def reset_view(self) -> None:
        self.settling.stop()
        self.show_figure(self.figure, self.theme)

    def compute(self, lane: str, job: Callable[[], Value], done: Callable[[Value], None]) -> None:
        """Small figures need no thread."""
        submit: Submit = self._submit if density.is_dense(self.figure) else at_once
        submit((id(self), lane), job, done)

    @property
    def _scale(self) -> float:
        return float(self.devicePixelRatioF())

    def sizeHint(self) -> QSize:
        """Small, so that a page gives its plots the room that is left instead of scrolling."""
        return QSize(160, 110)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """A page settles its layout in several steps, so a plot that is on show follows only the last of them."""
        if event is None:  # from pyqtgraph itself
            super().resizeEvent(event)
        elif self.isVisible() and self._items:
            self._resized.start()
        else:
            self._fit_to_size()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._resized.isActive():
            self._fit_to_size()
        super().paintEvent(event)

    @Slot()
    def _fit_to_size(self) -> None:
        self._resized.stop()
        self._set_margins()  # first, or those of a larger size would keep the plot from shrinking
        super().resizeEvent(None)
        if self._items:
            self._dress_axes()
            self._axes["left"].fit_width(*self.view.y)
            self._follow_view()

    def _follow_view(self) -> None:
        """Redo what depends on the view: the margins, the arrowheads and the thinning of long layers."""
        self._set_margins()
        self._replace("overruns", overrun_items(self.figure, self.view, self.theme, self._scale))
        pixels = round(max(self.width(), 16) * self._scale)
        layers = [
            thinning.thinned(layer, self.view.x, pixels) for layer in thinning.long_layers(self.figure, self.view.x)
        ]
        self._replace(
            "long",
            [
                item
                for layer in layers
                for item in layer_items(layer, self.figure, self.theme, self._scale, smooth=False)
            ],
        )

    @Slot()
    def _rebin(self) -> None:
        figure, view = self.figure, self.view

        def show(binned: Sequence[BinnedCloud]) -> None:
            if figure is self.figure and self.zoomed:
                self._show_clouds(binned)

        self.compute("binned", lambda: density.bin_clouds(figure, view), show)
        self.show_selection(self.selection)

    def _show_clouds(self, binned: Sequence[BinnedCloud]) -> None:
        self.binned = binned
        self._replace("binned", binned_items(binned, self.figure, self.theme, self._scale))

    def _dress_axes(self) -> None:
        font = QFont(self.font())
        font.setPixelSize(11)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # hinting spoils upright text
        across, up = self.width() - 70, self.height() - 45
        self._axes["bottom"].show_axis(self.figure.x, self.theme, font, across, self.height())
        self._axes["left"].show_axis(
            self.figure.y, self.theme, font, min(across, up) if self.figure.square else up, self.width()
        )

    def _set_margins(self) -> None:
        """A square plot stands in the middle of the room."""
        left, top, right, bottom = MARGINS
        across = self.width() - left - right - self._axes["left"].maximumWidth()
        up = self.height() - top - bottom - self._axes["bottom"].maximumHeight()
        spare = (across - up) / 2 if self.figure.square else 0
        beside, above = max(spare, 0), max(-spare, 0)
        self._grid.setContentsMargins(left + beside, top + above, right + beside, bottom + above)
        self._grid.activate()

    def _replace(self, group: str, items: list[Any]) -> None:
        for item in self._items.get(group, ()):
            self.box.removeItem(item)
        self._items[group] = items
        for item in items:
            self.box.addItem(item, ignoreBounds=True)
