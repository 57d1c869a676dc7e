"""What a plot shows. A Figure holds no Qt objects, so it can be built on any thread."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from regscope.base.arrays import BLOCK_ROWS, Floats, Ints, blocks
from regscope.figures.theme import Ink

Span = tuple[float, float]

MARGIN = 0.05
FARTHEST = 1e6  # in spans of an axis


@dataclass(frozen=True)
class Axis:
    label: str
    span: Span
    kind: Literal["number", "date", "percent", "log", "count"] = "number"
    names: Sequence[str] = ()  # of the categories at 0, 1, 2…

    def to_unit(self, values: Floats | Sequence[float] | float) -> Floats:
        """Places along the axis, on which its span runs from 0 to 1. Each is of a modest size, or NaN for no place.

        Charts draw in these, because Qt's transforms overflow at scales such as 1e-310 and then crash it.
        """
        low, high = self.span
        with np.errstate(all="ignore"):
            given = np.asarray(values, np.float64)
            return np.where(np.isfinite(given), np.clip((given - low) / (high - low), -FARTHEST, FARTHEST), np.nan)

    def from_unit(self, place: float) -> float:
        low, high = self.span
        return low + place * (high - low)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Rows as points, or as density where they would overlap."""

    x: Floats
    y: Floats
    rows: Ints  # ascending
    ink: Ink
    label: str = ""
    symbol: str = "o"
    emphasis: bool = False
    # A strip is not drawn. It lets a histogram take part in the selection, by x alone.
    strip: bool = False


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats
    ink: Ink
    label: str = ""
    width: float = 2.0
    dashed: bool = False
    marked: bool = False
    is_interval: bool = False  # upright strokes, whose ends are marked where they run off the plot


@dataclass(frozen=True, eq=False)
class Ribbon:
    """The area between two curves. It breaks where either is NaN."""

    x: Floats
    low: Floats
    high: Floats
    ink: Ink
    label: str = ""
    opacity: int = 55
    is_interval: bool = False  # its ends are marked where they run off the plot


@dataclass(frozen=True)
class Rule:
    direction: Literal["horizontal", "vertical", "diagonal"]
    at: float = 0.0
    ink: Ink = "muted"
    label: str = ""
    dashed: bool = True


@dataclass(frozen=True, eq=False)
class Bars:
    left: Floats
    right: Floats
    bottom: Floats
    top: Floats
    ink: Ink
    label: str = ""
    opacity: int = 200  # out of 255. A heat map has a layer of bars for each shade


@dataclass(frozen=True, eq=False)
class Whiskers:
    """Values along x, each with its interval. An end that is not known is NaN."""

    y: Floats
    value: Floats
    low: Floats
    high: Floats
    ink: Ink
    label: str = ""


Layer = Cloud | Curve | Ribbon | Rule | Bars | Whiskers


@dataclass(frozen=True)
class Viewport:
    x: Span
    y: Span
    width: int = 480
    height: int = 360


@dataclass(frozen=True, eq=False)
class BinnedCloud:
    """One cloud in one view: the rows that are drawn as points, over the shading of all of them."""

    cloud: Cloud
    view: Viewport
    points: Ints
    shade: NDArray[np.uint8] | None = None  # opacity by cell, bottom row first


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    caption: str = ""
    bands: Sequence[Ints] = ()  # the rows that a click on each category selects
    message: str = ""  # shown instead of the plot, when there is nothing to draw
    can_log: bool = False
    binned: Sequence[BinnedCloud] = ()  # its clouds in the full view, once `density.with_bins` has binned them
    outlines: Mapping[Curve | Ribbon, Curve | Ribbon] = field(default_factory=dict)  # of its long layers, likewise
    bands_along: Literal["x", "y"] = "y"  # the axis of those categories
    zooms: Literal["both", "x"] = "both"  # with "x", the y range follows the data in view
    square: bool = False
    scores: Sequence[str] = ()  # lines that a saved figure may show
    inset: Sequence[str] = ()  # lines that it does show

    @classmethod
    def blank(cls, title: str, message: str) -> Figure:
        return cls(title, Axis("", (0, 1)), Axis("", (0, 1)), (), message=message)

    @property
    def clouds(self) -> list[Cloud]:
        return [layer for layer in self.layers if isinstance(layer, Cloud)]

    def on_log_axes(self) -> Figure:
        """Each axis turns logarithmic only if all its rows lie above zero, so that no row is lost."""
        figure = self
        for name in ("x", "y") if self.can_log else ():
            axis, values = getattr(figure, name), [getattr(cloud, name) for cloud in figure.clouds]
            low, high = extent(values)
            if axis.kind == "number" and not axis.names and low > 0:
                span = padded(math.log10(low), math.log10(high))
                layers = [_logged(layer, name) for layer in figure.layers]
                figure = replace(figure, layers=layers, **{name: replace(axis, kind="log", span=span)})
        if figure.x.kind != figure.y.kind and any(getattr(r, "direction", "") == "diagonal" for r in self.layers):
            return self
        return figure


def extent(arrays: Iterable[Floats | Sequence[float]]) -> Span:
    """The lowest and the highest finite value."""
    low, high = math.inf, -math.inf
    for values in (np.asarray(array, np.float64) for array in arrays):
        for block in (values[span] for span in blocks(len(values), 2 * BLOCK_ROWS)):
            least, most = float(block.min()), float(block.max())
            if not math.isfinite(least + most):
                block = block[np.isfinite(block)]
                least, most = float(block.min(initial=math.inf)), float(block.max(initial=-math.inf))
            low, high = min(low, least), max(high, most)
    return (low, high) if low <= high else (0.0, 1.0)


def padded(low: float, high: float) -> Span:
    low, high = (min(max(end, -1e300), 1e300) for end in (low, high))
    size = max(abs(low), abs(high))
    room = (high - low) * MARGIN if high - low > max(1e-12 * size, 1e-320) else size * MARGIN if size > 1e-315 else 1.0
    return low - room, high + room


def span_of(*arrays: Floats | Sequence[float]) -> Span:
    return padded(*extent(arrays))


def _logged(layer: Layer, name: str) -> Layer:
    if not isinstance(layer, Cloud | Curve | Ribbon):
        return layer
    fields = ("low", "high") if isinstance(layer, Ribbon) and name == "y" else (name,)
    logarithms: dict[str, Any] = {}
    for own, values in ((own, getattr(layer, own)) for own in fields):
        logarithms[own] = np.log10(values, out=np.full(len(values), np.nan), where=values > 0)
    return replace(layer, **logarithms)
