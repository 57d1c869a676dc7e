"""Turning a Figure's layers into pyqtgraph items."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from regscope.base.arrays import Floats, locate
from regscope.charts.marks import Marks
from regscope.figures.density import at_the_edge
from regscope.figures.figure import Bars, BinnedCloud, Cloud, Curve, Figure, Ribbon, Rule, Viewport, Whiskers
from regscope.figures.theme import Theme, symbol_of

# What is drawn over what.
RULES, BARS, CLOUDS, CURVES, EMPHASIS, SELECTION = range(6)
# Smoothing a longer curve makes a pan stutter.
MOST_SMOOTHED_POINTS = 2_500
# More bold marks than this would make one row in a hundred look like the bulk of the data.
MOST_BOLD_MARKS = 400
ARROW_SIZE = 10


def layer_items(
    layer: Curve | Ribbon | Rule | Bars | Whiskers, figure: Figure, theme: Theme, scale: float, smooth: bool = True
) -> list[Any]:
    """`scale` is the device's pixels per logical one, which pens that ignore the zoom must be told."""
    colour, across, up = theme.colour(layer.ink), figure.x.to_unit, figure.y.to_unit
    if isinstance(layer, Rule):
        at = figure.x.span[0] if layer.direction == "diagonal" else layer.at
        # A diagonal is drawn only between axes of one span.
        angle = {"horizontal": 0, "vertical": 90, "diagonal": 45}[layer.direction]
        place = (0.0 if angle == 0 else float(across(at)), 0.0 if angle == 90 else float(up(at)))
        line = pg.InfiniteLine(place, angle, _pen(colour, scale, layer.dashed)) if np.isfinite(place).all() else None
        return _stacked(RULES, line) if line else []
    if isinstance(layer, Ribbon):
        return _stacked(BARS, _area(across(layer.x), up(layer.low), up(layer.high), _faded(colour, layer.opacity)))
    if isinstance(layer, Bars):
        ends = np.array([across(layer.left), across(layer.right), up(layer.bottom), up(layer.top)])
        x0, x1, y0, y1 = ends[:, np.isfinite(ends).all(axis=0)]
        look = {"brush": _faded(colour, layer.opacity), "pen": _pen(theme.card, scale)}
        return _stacked(BARS, pg.BarGraphItem(x0=x0, x1=x1, y0=y0, y1=y1, **look)) if len(x0) else []
    if isinstance(layer, Whiskers):
        x, y = across(np.column_stack([layer.low, layer.high])), up(np.column_stack([layer.y, layer.y]))
        known = np.isfinite(x).all(axis=1)
        pen = _pen(colour, scale * (2 if np.isfinite(layer.value).any() else 1.2))
        line = pg.PlotCurveItem(x[known].ravel(), y[known].ravel(), pen=pen, connect="pairs", antialias=True)
        return _stacked(CURVES, line, Marks(across(layer.value), up(layer.y), symbol_of(layer.ink), 10, colour, scale))
    x, y = across(layer.x), up(layer.y)
    known = np.isfinite(x) & np.isfinite(y)
    pen, joined = _pen(colour, scale * layer.width, layer.dashed), np.append(known[1:], False)[known]
    items = [
        pg.PlotCurveItem(
            x[known], y[known], pen=pen, connect=joined, antialias=smooth and len(x) <= MOST_SMOOTHED_POINTS
        )
    ]
    if layer.marked:
        items.append(Marks(x, y, symbol_of(layer.ink), 7, colour, scale))
    return _stacked(CURVES, *items) if known.any() else []


def cloud_items(drawn: BinnedCloud, figure: Figure, theme: Theme, scale: float, selected: bool = False) -> list[Any]:
    cloud, count = drawn.cloud, len(drawn.points)
    colour = theme.colour(cloud.ink)
    x, y = figure.x.to_unit(cloud.x[drawn.points]), figure.y.to_unit(cloud.y[drawn.points])
    size = 4.0 if drawn.shade is not None else 7.0 if count < 100 else 5.5 if count < 1_500 else 3.5
    if selected:
        items = [Marks(x, y, "ring", size + 6 if count < 1_500 else size, colour, scale)]
    elif cloud.symbol != "o" and count > MOST_BOLD_MARKS:
        items = [Marks(x, y, cloud.symbol, size + 0.5, _faded(colour, 130), scale)]
    elif cloud.emphasis or cloud.symbol != "o":
        items = [Marks(x, y, cloud.symbol, size + 3.5, colour, scale)]
    else:
        items = [
            Marks(x, y, "o", size, _faded(colour, 190 if count < 1_500 or drawn.shade is not None else 110), scale)
        ]
    if drawn.shade is not None:
        pixels = np.empty((*drawn.shade.shape, 4), dtype=np.uint8)
        tone = QColor(colour)
        pixels[..., :3], pixels[..., 3] = (tone.red(), tone.green(), tone.blue()), drawn.shade
        image = pg.ImageItem(pixels, axisOrder="row-major", levels=None, autoLevels=False)
        (left, right), (bottom, top) = figure.x.to_unit(drawn.view.x), figure.y.to_unit(drawn.view.y)
        image.setRect(QRectF(left, bottom, right - left, top - bottom))
        items.insert(0, image)
    return _stacked(SELECTION if selected else EMPHASIS if cloud.emphasis else CLOUDS, *items)


def binned_items(binned: Sequence[BinnedCloud], figure: Figure, theme: Theme, scale: float) -> list[Any]:
    items = [item for drawn in binned for item in cloud_items(drawn, figure, theme, scale)]
    return [*items, *_lone_flags(binned, figure, theme, scale)]


def overrun_items(figure: Figure, view: Viewport, theme: Theme, scale: float) -> list[Any]:
    """An arrowhead wherever an interval runs out of the view, or a flagged row lies beyond the full view."""
    items = [mark for cloud in figure.clouds if cloud.emphasis for mark in _far_rows(cloud, figure, view, theme, scale)]
    for layer in figure.layers:
        if isinstance(layer, Whiskers):
            places, low, high = layer.y, layer.low, layer.high
        elif isinstance(layer, Ribbon) and layer.is_interval:
            places, low, high = layer.x, layer.low, layer.high
        elif isinstance(layer, Curve) and layer.is_interval:
            places, low, high = layer.x, layer.y, layer.y
        else:
            continue
        is_level = isinstance(layer, Whiskers)
        (start, end), pixels = (view.x, view.width) if is_level else (view.y, view.height)
        inset = (end - start) / pixels * ARROW_SIZE / 2
        sides = ("left", "right") if is_level else ("down", "up")
        for side, beyond, at in zip(sides, (low < start, high > end), (start + inset, end - inset), strict=True):
            if beyond.any():
                edge = np.full(np.count_nonzero(beyond), at)
                x, y = (edge, places[beyond]) if is_level else (places[beyond], edge)
                colour = theme.colour(layer.ink)
                items.append(Marks(figure.x.to_unit(x), figure.y.to_unit(y), side, ARROW_SIZE, colour, scale))
    return _stacked(EMPHASIS, *items)


def _far_rows(cloud: Cloud, figure: Figure, view: Viewport, theme: Theme, scale: float) -> list[Any]:
    shown, sides = at_the_edge(cloud, figure, view)
    x, y, colour = figure.x.to_unit(shown.x), figure.y.to_unit(shown.y), theme.colour(cloud.ink)
    marks = zip(("left", "down", "right", "up"), sides, strict=True)
    return [Marks(x[far], y[far], side, 2 * ARROW_SIZE, colour, scale) for side, far in marks if far.any()]


def _lone_flags(binned: Sequence[BinnedCloud], figure: Figure, theme: Theme, scale: float) -> list[Any]:
    """Bold marks for the flagged rows that stand apart from a shaded cloud, whose dots a faint mark would not cover."""
    shaded = [drawn for drawn in binned if drawn.shade is not None and not drawn.cloud.emphasis]
    faint = [drawn.cloud for drawn in binned if drawn.cloud.emphasis and len(drawn.cloud.rows) > MOST_BOLD_MARKS]
    items = []
    for flagged, drawn in product(faint, shaded):
        places, found = locate(flagged.rows, drawn.cloud.rows[drawn.points])
        at = places[found & (flagged.y[places] == drawn.cloud.y[drawn.points])]
        if len(at):
            x, y = figure.x.to_unit(flagged.x[at]), figure.y.to_unit(flagged.y[at])
            items.append(Marks(x, y, flagged.symbol, 7.5, theme.colour(flagged.ink), scale))
    return _stacked(EMPHASIS, *items)


def _area(x: Floats, low: Floats, high: Floats, colour: QColor) -> QGraphicsPathItem:
    known, outline = np.flatnonzero(np.isfinite(x + low + high)), QPainterPath()
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else ():
        outline.addPath(pg.arrayToQPath(np.append(x[run], x[run[::-1]]), np.append(low[run], high[run[::-1]])))
    item = QGraphicsPathItem(outline)
    item.setBrush(colour)
    item.setPen(QPen(Qt.PenStyle.NoPen))
    return item


def _pen(colour: str, width: float, dashed: bool = False) -> QPen:
    pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


def _faded(colour: str, alpha: int) -> QColor:
    faded = QColor(colour)
    faded.setAlpha(alpha)
    return faded


def _stacked(level: int, *items: Any) -> list[Any]:
    for item in items:
        item.setZValue(level)
    return list(items)
